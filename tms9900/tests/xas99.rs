//! xas99's additions to Editor/Assembler's syntax, each against the plain source that it stands for.

use tms9900::asm::{Problem, assemble};

#[track_caller]
fn assert_same(source: &str, plain: &str) {
    assert_eq!(assemble(source).unwrap().image(), assemble(plain).unwrap().image());
}

#[test]
fn local_labels_count_forwards_and_backwards() {
    assert_same(
        "! JMP !\n! JMP -!!\n JMP !!\n!x JMP -!\n! B @-!X\n!\n RT",
        "A JMP B\nB JMP A\n JMP E\nX JMP B\n B @X\nE RT",
    );
}

#[test]
fn conditionals_choose_lines() {
    let source = "n:\n equ 3\n .ifeq n,3\n .ifdef m\n data 1\n .else\n data 2\n .endif\n .else\n .ifne ?\n junk\n .endif\n .endif";
    assert_same(source, " DATA 2");
    assert_same(" .ifeq cart,1\n data 1\n .else\n data 2\n .endif", " DATA 2");
}

#[test]
fn macros_and_repeats_expand() {
    let source = " .defm put\n li #1,#2\n! jmp -!\n .endm\ntop .put r1, ','\n .rept 2\n .put r2,top\n .endr";
    assert_same(source, " LI R1,44\n JMP $\n LI R2,0\n JMP $\n LI R2,0\n JMP $");
}

#[test]
fn what_never_ends_is_refused() {
    let problem = |source| assemble(source).unwrap_err().0.remove(0).problem;
    assert_eq!(problem(" .defm m\n .m\n .m\n .endm\n .m"), Problem::TooMuchExpansion);
    assert_eq!(problem(" .rept 60000\n .rept 60000\n even\n .endr\n .endr"), Problem::TooMuchExpansion);
    assert_eq!(problem(" .ifdef x\n data 1"), Problem::Expected(".endif"));
}

#[test]
fn a_division_may_have_blanks_and_a_comment_may_look_like_a_product() {
    assert_same(
        " BYTE >1234 // 256,>1234 %% 256 ; both\n A R1,R1 * 2\n DATA 8 // 2 bytes",
        " DATA >1234\n A R1,R1\n DATA 8",
    );
}
