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

/// TI's interpreter gives these words, and starts the others.
#[test]
fn what_the_interpreter_refuses_to_start_is_warned_of() {
    for (text, words) in [
        ("1 PRINT F(3)\n2 DEF F(X)=X*2", "IMPROPERLY USED NAME"),
        ("1 A(3)=1\n2 DIM A(20)", "IMPROPERLY USED NAME"),
        ("1 DIM A(3)\n2 OPTION BASE 1", "OPTION BASE ERROR"),
        ("1 CALL A\n2 SUB A\n3 PRINT 1", "MISSING SUBEND"),
        ("1 CALL A\n2 SUB A\n3 SUBEND\n4 PRINT 2", "ILLEGAL AFTER SUBPROGRAM"),
        ("1 IF 1 THEN FOR I=1 TO 2\n2 NEXT I", "SYNTAX ERROR"),
    ] {
        assert!(said(text).contains(&format!("XB refuses to start with {words}")), "{text}");
    }
    for text in [
        "1 DEF F(A)=A\n2 DIM A(3)\n3 CALL B\n4 DIM B(2)\n5 SUB B\n6 DIM A(4)\n7 SUBEND\n8 REM\n9 END",
        "1 A=1\n2 OPTION BASE 1",
        "1 CALL A\n2 SUB A\n3 SUBEND\n4 !@P-\n5 PRINT 2",
    ] {
        assert_eq!(said(text), "", "{text}");
    }
}

#[test]
fn a_variable_of_the_wrong_type_is_an_incorrect_argument() {
    assert_eq!(run_basic("1 CALL A(X$)\n2 SUB A(N):: SUBEND"), "* INCORRECT ARGUMENT LIST\nIN 1");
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
