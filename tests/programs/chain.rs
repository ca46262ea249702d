//! Programs that XB256's RUNL1 joins.

use xbcompiler::chain::{Chain, Chained};
use xbcompiler::diagnostic::Report;
use xbcompiler::{Options, forms};

use crate::harness::{LEVELS, at_level, run_with};

/// The first program is ONE, and `others` are TWO and THREE.
fn chain(others: &[&str]) -> Chain {
    let chained = |(text, name): (&&str, &str)| {
        let mut report = Report::default();
        let source = forms::read(text.as_bytes(), &mut report);
        Chained { name: name.parse().unwrap(), path: name.into(), source, report }
    };
    let programs = others.iter().zip(["TWO", "THREE"]).map(chained).collect();
    Chain { first_names: vec!["ONE".parse().unwrap()], programs }
}

fn assert_shows(first: &str, others: &[&str], wanted: &str) {
    for level in LEVELS {
        let (screen, _) = run_with(first, &Options { chain: chain(others), ..at_level(level) });
        assert_eq!(screen.split_whitespace().collect::<Vec<_>>().join(" "), wanted, "{level:?}");
    }
}

const TO_TWO: &str = "CALL LINK(\"RUNL1\",\"DSK1.TWO\")";

#[test]
fn variables_are_shared_and_lines_are_not() {
    let first = format!(
        "10 DIM A(20):: N=N+1 :: GOSUB 50 :: IF N<3 THEN {TO_TWO}\n20 PRINT USING 30:A(20):: END\n30 IMAGE ONE#.#\n\
         50 S$=S$&\"A\" :: RETURN"
    );
    let two = "10 DIM A(20):: GOSUB 50 :: PRINT USING 30:S$\n20 CALL LINK(\"RUNL1\",\"DSK2.ONE\")\n30 IMAGE TWO####\n\
               50 S$=S$&\"B\" :: FOR I=1 TO 3 :: A(20)=A(20)+.25 :: NEXT I :: RETURN";
    assert_shows(&first, &[two], "TWOAB TWOABAB ONE1.5");
}

#[test]
fn each_program_has_its_own_data() {
    let first = format!("10 READ A :: PRINT A :: {TO_TWO}\n20 DATA 1,2");
    let two = "10 RESTORE :: READ A,B :: RESTORE 30 :: READ C :: PRINT A;B;C\n20 DATA 3\n30 DATA 400\n40 READ D";
    assert_shows(&first, &[two, "10 DATA 5"], "1 3 400 400 * DATA ERROR IN 40");
    assert_shows(&format!("10 READ A :: {TO_TWO}"), &["10 DATA 5"], "* DATA ERROR IN 10");
}

#[test]
fn a_program_does_not_run_on_into_the_next() {
    assert_shows(&format!("10 {TO_TWO}"), &["10 PRINT 2", "10 PRINT 3"], "2");
}

#[test]
fn a_computed_name_is_looked_up_when_it_runs() {
    let first = "10 READ N$ :: CALL LINK(\"RUNL1\",\"DSK1.\"&N$)\n20 DATA THREE";
    let others =
        ["5 PRINT 2 :: CALL LINK(\"RUNL1\",N$&\"S\")", "7 PRINT 3 :: N$=\"DSK.A.TWO\" :: CALL LINK(\"RUNL1\",N$)"];
    assert_shows(first, &others, "3 2 * I/O ERROR 50 IN 5");
}

#[test]
fn an_error_names_a_sub_only_in_the_first_program() {
    let first = format!("10 CALL S(N):: N=-1 :: {TO_TWO}\n20 SUB S(N):: X=SQR(N):: SUBEND");
    assert_shows(&first, &["500 X=SQR(N)"], "* BAD ARGUMENT IN 500");
    assert_shows(&first, &["500 RUN 510\n510 READ A :: X=SQR(A)\n520 DATA -1"], "* BAD ARGUMENT IN 510");
    assert_shows(&first, &["5 CALL LINK(\"RUNL1\",\"DSK1.ONE\")"], "* BAD ARGUMENT IN 20 IN S CALLED FROM 10");
}

#[test]
fn a_handler_belongs_to_its_program() {
    let first = format!("10 ON ERROR 20 :: {TO_TWO}\n20 PRINT \"WRONG\"");
    assert_shows(&first, &["1 X=SQR(-1)"], "* BAD ARGUMENT IN 1");
    let two = "10 ON ERROR 20 :: CALL LINK(\"RUNL1\",\"DSK1.NONE\")\n20 CALL ERR(C,T,S,L):: PRINT C;L";
    assert_shows(&first, &[two], "130 10");
}
