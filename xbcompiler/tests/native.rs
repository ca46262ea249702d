//! What native code is made of small loops, read from the listing.

use xbcompiler::diagnostic::Report;
use xbcompiler::{Options, Pace, forms};

/// The instructions of a line, slow ways aside, with one blank in each and `; ` between them.
fn code(text: &str, line: u16) -> String {
    let report = &mut Report::default();
    let source = forms::read(text.as_bytes(), report);
    let options = Options { pace: Some(Pace::Off), ..Options::default() };
    let listing = xbcompiler::compile(&source, &options, report).unwrap().listing();
    let heading = format!("* {line} ");
    let rows = listing.lines().skip_while(|row| !row.starts_with(&heading));
    let rows = rows.take_while(|row| !row.starts_with('*') || row.starts_with(&heading));
    let words = |row: &str| row.split_whitespace().collect::<Vec<_>>().join(" ");
    let code: Vec<String> = rows.filter(|row| row.starts_with(' ')).map(words).collect();
    assert!(!code.is_empty(), "{listing}");
    code.join("; ")
}

/// Of line 3, which runs for each I and J from 1 to 20.
fn in_loops(body: &str) -> String {
    let rest = "4 NEXT J :: NEXT I :: PRINT A(I);B(I);H;W :: END";
    code(&format!("1 DIM A(50),B(50)\n2 FOR I=1 TO 20 :: FOR J=1 TO 20\n3 {body}\n{rest}"), 3)
}

#[test]
fn a_sum_of_subscripts_is_worked_out_once() {
    let code = in_loops("A(I*2-J+9)=J :: B(I*2-J+9)=I");
    assert_eq!([code.matches("SLA").count(), code.matches("CI ").count()], [2, 1], "{code}");
}

#[test]
fn a_sum_of_subscripts_is_the_sum_of_their_offsets() {
    let code = in_loops("A(I)=B(J):: B(I)=A(J):: A(I+J)=J");
    assert!(!code.contains("SLA"), "{code}");
}

#[test]
fn a_loop_over_one_array_steps_a_pointer() {
    let code = code("1 DIM A(99)\n2 FOR I=0 TO 99\n3 A(I)=0\n4 NEXT I :: A(RND)=1 :: PRINT A(RND)", 3);
    assert!(code.starts_with("CLR *R") && code.ends_with('+'), "{code}");
}

#[test]
fn a_constant_that_is_stored_again_is_loaded_once() {
    // A handler may look at any variable, so nothing has a register through the loop.
    let code = code("1 ON ERROR 5\n2 FOR I=1 TO 99\n3 A=7 :: B=7 :: C=7\n4 NEXT I\n5 PRINT A;B;C", 3);
    assert_eq!(code.matches("LI ").count(), 1, "{code}");
}

#[test]
fn a_variable_that_was_just_stored_is_tested_in_its_register() {
    // The subroutine names it, so it stays in memory.
    let text = "1 GOSUB 5\n2 FOR I=1 TO 99 :: GOSUB 5 :: GOSUB 5\n3 A=I AND 7 :: IF A=3 THEN B=I\n4 NEXT I :: END\n5 IF A>B THEN B=A :: GOSUB 5\n6 RETURN";
    let code = code(text, 3);
    assert!(code.contains(",@V_A") && !code.contains("MOV @V_A") && code.contains("CI "), "{code}");
}

#[test]
fn a_subscript_is_checked_once_in_a_statement() {
    let text = "1 DIM A(9),B(9)\n2 FOR I=1 TO 20 :: K=I*I AND 15 :: FOR J=1 TO 20\n3 A(K)=B(K)XOR J\n4 B(K)=J :: NEXT J :: NEXT I";
    let code = code(text, 3);
    assert_eq!(code.matches("CI ").count(), 1, "{code}");
}

#[test]
fn a_variable_is_multiplied_in_its_own_register() {
    let code = in_loops("H=(H*3+J)AND 1023");
    assert_eq!(code.matches("MOV").count(), 1, "{code}");
}

#[test]
fn a_multiple_of_a_sign_or_a_truth_is_loaded_as_it_is() {
    let code = in_loops("H=5*SGN(I-J)+3*(I>J)");
    assert!(!code.contains("SLA") && !code.contains("SRA") && code.contains(",-5") && code.contains(",-3"), "{code}");
}

#[test]
fn a_long_sum_is_increased_where_it_is() {
    let code = in_loops("W=W+500");
    assert!(code.contains("INC @V_W") && !code.contains("MOV @V_W"), "{code}");
}

#[test]
fn a_return_is_direct_unless_it_may_have_no_gosub() {
    let text =
        |end: &str| format!("1 FOR I=1 TO 99 :: GOSUB 3 :: NEXT I\n2 {end}\n3 N=N+1 :: IF N<I THEN GOSUB 3\n4 RETURN");
    let [direct, checked] = ["END", "N=0"].map(|end| code(&text(end), 4));
    assert!(!direct.contains("RETURN") && checked.contains("RETURN"), "{direct}\n{checked}");
}

#[test]
fn a_test_of_both_bounds_loads_its_element_once() {
    let code = in_loops("A(J)=I*J :: IF A(7)<17 OR A(7)>233 THEN H=H+1");
    assert_eq!(code.matches("MOV @V_A").count(), 1, "{code}");
}
