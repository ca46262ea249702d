//! What the compiler says, and the listing that it writes.

use std::path::Path;

use annotate_snippets::Renderer;
use xbcompiler::diagnostic::Report;
use xbcompiler::{Optimisation, Options, forms};

use crate::harness::{at_level, compile, run_basic};

fn said(text: &str) -> String {
    let mut report = Report::default();
    let source = forms::read(text.as_bytes(), &mut report);
    xbcompiler::compile(&source, &Options::default(), &mut report);
    xb99::report::render(&report, Path::new("p.bas"), &source.text, &Renderer::plain())
}

#[test]
fn every_fault_is_named_in_one_run() {
    insta::assert_snapshot!(said(
        "100 IF K=5 THEN 900\n110 A$=5\n120 CALL HCHAR(1,2)\n130 CALL HPUT(1)\n140 DIM A(3),A(4)\n150 X=A(1,2)\n\
         160 CALL LOAD(-31952,0)\n170 CALL S(1,2)\n180 FOR I=1 TO 2\n190 SUB S(N):: SUBEND\n"
    ));
}

#[test]
fn a_program_that_cannot_fit_is_told_by_how_much() {
    insta::assert_snapshot!(said("100 DIM A(5000):: INPUT I,A(I)").replace(|c: char| c.is_ascii_digit(), "9"));
}

#[test]
fn the_listing_has_each_line_above_its_thread() {
    let listing = compile(b"100 FOR I=1 TO 3\n110 PRINT \"N\";I\n120 NEXT I", &at_level(Optimisation::Size)).listing();
    insta::assert_snapshot!(listing[listing.find("\nTHREAD").unwrap()..listing.find("\nTHREAD_END EVEN").unwrap()]);
}

#[test]
fn the_deepest_expressions_that_are_read_also_compile() {
    let check = || {
        let (open, close) = ("ABS(A+".repeat(120), ")".repeat(120));
        assert_eq!(run_basic(&format!("10 FOR A=1 TO 2 :: X={open}1{close} :: NEXT A :: PRINT X")), "241");
        assert_eq!(run_basic(&format!("10 FOR A=1 TO 2 :: X={}0 :: NEXT A :: PRINT X", "A+".repeat(250))), "500");
    };
    // As much stack as the command has. An unoptimised parser needs about all that a test thread has.
    std::thread::Builder::new().stack_size(8 << 20).spawn(check).unwrap().join().unwrap();
}
