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

#[test]
fn any_other_value_that_must_fail_is_named_and_its_neighbour_is_not() {
    for (statements, refused, taken, why) in [
        ("N=# :: V(N)=1", "6", "5.4", "the subscript of V is never from 0 to 5 here"),
        ("PRINT 1+V(#)", "-1", "-.4", "the subscript of V is never from 0 to 5 here"),
        ("CALL S(V(#))", "6", "5", "the subscript of V is never from 0 to 5 here"),
        ("N=# :: ON N GOSUB 3,3", "3", "2", "the value after ON is never from 1 to 2 here"),
        ("FOR I=1 TO 2 STEP # :: NEXT I", "0", ".1", "the STEP is 0"),
        ("PRINT SEG$(\"A\",#,1)", "0", "1", "the start is never from 1 to 32767 here"),
        ("PRINT CHR$(#)", "-1", "0", "the code is never from 0 to 32767 here"),
        ("PRINT SQR(#-ABS(Q))", "-1", "0", "SQR's argument is always below 0 here"),
        ("PRINT LOG(#)", "0", "1E-120", "LOG's argument is never above 0 here"),
        ("A$=\"#\" :: PRINT ASC(A$)", "", "A", "ASC's string is always empty here"),
        ("F=# :: CALL SOUND(9,F,0)", "109", "110", "the frequency is never from 110 to 44733"),
        ("CALL SOUND(9,#,0)", "44734", "44733", "the frequency is never from 110 to 44733"),
        ("CALL SOUND(9,440,0,#,0)", "-9", "-8", "the frequency is never from 110 to 44733"),
        ("CALL SOUND(9,440,#)", "31", "30", "the volume is never from 0 to 30 here"),
    ] {
        let with = |value| {
            let statements = statements.replace('#', value);
            warnings(&format!("1 DIM V(5) :: INPUT Q,V(1)\n2 {statements}\n3 END\n4 SUB S(X) :: X=1 :: SUBEND"))
        };
        assert!(matches!(&with(refused)[..], [only] if only.starts_with(why)), "{statements}: {:?}", with(refused));
        assert_eq!(with(taken), [""; 0], "{statements}");
    }
}
