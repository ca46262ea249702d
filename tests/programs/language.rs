//! Behaviour that the recorded cases don't reach.

use crate::harness::run_basic;

#[test]
fn an_integer_overflows_into_a_float() {
    assert_eq!(run_basic("10 A=32767 :: A=A+1 :: PRINT A;1/3"), "32768  .3333333333");
}

#[test]
fn a_bad_subscript_names_its_line() {
    assert_eq!(run_basic("10 FOR I=1 TO 20\n20 A(I)=I :: NEXT I"), "* BAD SUBSCRIPT IN 20");
}
