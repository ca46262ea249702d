//! The warnings of `xb99 check` about programs that compile.

use xbcompiler::diagnostic::Report;
use xbcompiler::{Options, forms};

fn warnings(text: &str) -> Vec<String> {
    let mut report = Report::default();
    xbcompiler::lint(&forms::read(text.as_bytes(), &mut Report::default()), &Options::default(), &mut report);
    report.diagnostics().iter().map(|it| it.message.clone()).collect()
}

#[test]
fn a_name_that_nothing_sets_is_named() {
    assert_eq!(warnings("1 SCORE=1 :: PRINT SCROE"), ["SCROE is read, but never set"]);
    assert_eq!(warnings("1 A=1 :: CALL S\n2 SUB S :: PRINT A :: SUBEND"), ["A is read, but never set"]);
    assert!(warnings("1 CALL KEY(0,K,S):: READ A :: INPUT B$ :: PRINT K;S;A;B$").is_empty());
}

#[test]
fn a_next_of_another_variable_is_named() {
    assert_eq!(warnings("1 FOR I=1 TO 4\n2 NEXT J"), ["no FOR counts J"]);
    assert!(warnings("1 FOR I=1 TO 4 :: FOR J=1 TO 4\n2 NEXT J :: NEXT I").is_empty());
}

#[test]
fn an_argument_that_must_fail_is_named() {
    assert_eq!(warnings("1 FOR R=25 TO 30 :: CALL HCHAR(R,1,42):: NEXT R"), ["the row is never from 1 to 24 here"]);
    assert!(warnings("1 FOR R=24 TO 30 :: CALL HCHAR(R,1,42):: NEXT R").is_empty());
}
