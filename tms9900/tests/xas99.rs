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
fn single_blanks_may_stand_within_an_operand_field() {
    let spaced =
        "X EQU 2 + 3 * 4  a comment\n MOVB @X + 2(R1) , *R2+ ; more\n DATA ( X -1 ) // 2, ' ' + 1, X >> 1\n LI R1,X *X";
    assert_same(spaced, " MOVB @22(R1),*R2+\n DATA 9,33,10\n LI R1,400");
}

#[test]
fn the_preprocessors_operands_may_have_blanks_too() {
    let source = "N EQU 2\n .defm put\n data #1,#2\n .endm\n .ifeq N * N, 4\n .rept N + 1  thrice\n .put N - 1, 7\n .endr\n .endif";
    assert_same(source, " DATA 1,7,1,7,1,7");
}

#[test]
fn editor_assemblers_comments_stay_comments() {
    let commented = "X EQU 11 * X LOW BYTE\n A R1,R1 * 2\n MOV *1+,*2+ COPY\n LI R0,X - five more\n DATA 1, 2 two's (B)\n RT + 1 level";
    assert_same(commented, " A R1,R1\n MOV *1+,*2+\n LI R0,11\n DATA 1,2\n RT");
    for doubtful in [" DATA 8 // 2 bytes", "X RT\n DATA X + X twice", " LI R1,8 * 9 is too big"] {
        assert_eq!(assemble(doubtful).unwrap_err().0[0].problem, Problem::DoubtfulBlank, "{doubtful}");
    }
}

#[test]
fn modifiers_give_sizes_and_constants() {
    assert_same(
        " MOV w#2 ** 8,R1\n CB R1,b#'A'\n CB R1,b#65\n DATA s#T,s#U,x#T\nT STRI 'AB'\nU:\n DATA 0\nV AUTO",
        " MOV @W,R1\n CB R1,@V\n CB R1,@V\n DATA 3,2,T\nT BYTE 2,65,66\n DATA 0\nV BYTE 65\nW DATA 256",
    );
    assert_eq!(assemble(" CB R1,b#1").unwrap_err().0[0].problem, Problem::Expected("an AUTO after the last b# or w#"));
}

#[test]
fn banks_share_code_and_save_keeps_its_addresses() {
    let source = " SAVE >6000,>600A\n BANK ALL,>6000\n BYTE 1\n BANK 0\n BYTE 2,3\n BANK 1\n BYTE 4\n BANK ALL\n DATA $\n BANK 1\n BYTE 5,6,7,8,9";
    let banks: Vec<_> = assemble(source).unwrap().banks.into_values().map(|mut it| it.remove(0).bytes).collect();
    assert_eq!(banks, [[1, 2, 3, 0, 0x60, 4, 0, 0, 0, 0], [1, 4, 0, 0, 0x60, 4, 5, 6, 7, 8]]);
}

#[test]
fn dxop_names_an_extended_operation() {
    assert_same(" DXOP SHOW,3\n SHOW @>1234\n show *R1+", " XOP @>1234,3\n XOP *R1+,3");
}

#[test]
fn floa_stores_radix_100_numbers() {
    let plain = " DATA >4101,>172D,>4359,>0117,>C0CE,0,0,0,>3E0A,0,0,0,0,0,0,0";
    assert_same(" FLOA 123.456789012345678,-0.5\n FLOA .001,0", plain);
    assert!(assemble(" FLOA 1E3").is_err());
}

#[test]
fn wequ_gives_way_to_any_later_definition() {
    assert_same("A WEQU 1\nB EQU A\nA WEQU A+1\nC WEQU 3\nC EQU 4\nC WEQU 5\n DATA A,B,C", " DATA 2,1,4");
}

#[test]
fn an_image_holds_what_lies_together_or_what_is_named() {
    let pieces = |source| Vec::from_iter(assemble(source).unwrap().pieces.iter().map(|it| (it.start, it.end)));
    assert_eq!(pieces(" AORG 20\n DATA 1\n BSS 8\n AORG 2\n BYTE 1\n AORG 4\n BYTE 2"), [(2, 5), (20, 26)]);
    assert_eq!(pieces(" DATA 1\nSLOAD\nSFIRST DATA 2,3\nSLAST DATA 4"), [(2, 6)]);
    assert_eq!(pieces(" SAVE 30,40\n SAVE 0,20\n AORG 4\n DATA 1\n AORG 38\n DATA 2,3"), [(38, 40), (4, 6)]);
}
