use proptest::prelude::*;
use tms9900::Instruction;
use tms9900::asm::{Options, Placed, assemble, assemble_with};

fn hex(source: &str) -> String {
    assemble(source).unwrap().image().1.iter().map(|byte| format!("{byte:02X}")).collect()
}

fn error(source: &str) -> String {
    assemble(source).unwrap_err().to_string()
}

#[test]
fn every_instruction_assembles_from_its_own_text() {
    for word in 0..=u16::MAX {
        let Some(instruction) = Instruction::decode([word, 0x1234, 0xFEDC]) else { continue };
        assert_eq!(Instruction::decode(instruction.encode()), Some(instruction));
        if word % 7 == 0 {
            let expected: String = instruction.encode().map(|word| format!("{word:04X}")).collect();
            assert_eq!(hex(&format!(" {instruction}")), expected, "{instruction}");
        }
    }
}

#[test]
fn expressions_go_from_left_to_right() {
    assert_eq!(hex(" DATA 1+2*3,1+(2*3),-1,'AB','''',>F0&>3C|1,:101,~0,2*-3"), "00090007FFFF4142002700310005FFFFFFFA");
}

#[test]
fn division_is_signed_unless_doubled() {
    assert_eq!(hex(" DATA >A000/256,>A000//256,-7%3,-7%%3"), "FFA000A000010000");
}

#[test]
fn dollar_follows_a_list_and_a_colon_labels_the_next_statement() {
    assert_eq!(hex(" BYTE $,$,$\nA\nB:\n DATA $,$,A,B"), "000102000004000600030004");
}

#[test]
fn comments_follow_a_blank_or_a_semicolon() {
    assert_eq!(hex("* all\n; all\n RT back, now\n CLR R1;x\n TEXT 'A; B' c\n"), "045B04C1413B2042");
}

#[test]
fn words_are_aligned_and_bytes_are_not() {
    assert_eq!(
        hex(" BYTE 1\nA DATA A\n TEXT >0a1B,-'AB'\nB BYTE B\n EVEN\nC BSS 2\nD BES 2\n DATA C,D"),
        "010000020A1B41BE080000000000000A000E"
    );
}

#[test]
fn equ_may_look_ahead() {
    assert_eq!(hex("A EQU B+1\n DATA A\nB EQU C*2\nC DATA 0"), "00050000");
}

#[test]
fn origins_move_code_and_labels() {
    let source =
        "R DATA OUT\n DORG >8300\nV BSS 2\nW DATA 7\n AORG >A000\nX XORG >8310\nL JMP L\n AORG\nM RORG\nS DATA W";
    let options = Options { relocation_base: 0x2000, externals: &[("OUT", 9)], ..Options::default() };
    let program = assemble_with(source, &options).unwrap();
    let values = ["R", "W", "L", "S"].map(|name| program.symbol(name).unwrap());
    assert_eq!(values, [0x2000, 0x8302, 0x8310, 0x2002]);
    assert_eq!(program.segments.iter().map(|segment| segment.address).collect::<Vec<_>>(), [0x2000, 0xA000, 0x2002]);
    assert_eq!(program.lines[6], Placed { address: 0x8310, size: 2 });
    assert_eq!(program.relocatable_size, 4);
}

#[test]
fn errors_name_their_line() {
    assert_eq!(error(" NOP\n FROB R1"), "line 2: `FROB` is not an instruction or directive");
    assert_eq!(error(" B @NOWHERE"), "line 1: `NOWHERE` is not defined");
    assert_eq!(error("A NOP\nA NOP"), "line 2: `A` is defined twice");
    assert_eq!(error(" MOV @2(R0),R1"), "line 1: an index register must be from 1 to 15, not 0");
    assert_eq!(error(" JMP $+258"), "line 1: a jump's distance in bytes must be from -254 to 256, not 258");
    assert_eq!(error(" MOV R1"), "line 1: expected a source and a destination");
    assert_eq!(error(" BSS N\nN EQU 2"), "line 1: `N` must be defined before it is used here");
    assert_eq!(error("A EQU A"), "line 1: `A` is defined by itself, or through too many other symbols");
    assert_eq!(error(" AORG >FFFE\n DATA 1,2"), "line 2: the code runs past >FFFF");
}

#[test]
fn a_file_that_copies_itself_is_refused() {
    let source = " COPY \"SELF\"\n COPY \"SELF\"";
    let options = Options { copy: Some(&|_| Ok(source.into())), ..Options::default() };
    assert!(assemble_with(source, &options).unwrap_err().to_string().starts_with("SELF, line 1: cannot copy"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(9900), ..Default::default() })]

    #[test]
    fn any_text_gives_a_program_or_a_placed_error(
        source in "([AB]? (MOV|JMP|DATA|TEXT|EQU|AORG|XORG|BSS|LDCR) [-+*/@()>',$AB0-9é]{0,6}\n){1,4}"
    ) {
        match assemble(&source) {
            Ok(program) => prop_assert_eq!(program.lines.len(), source.lines().count()),
            Err(errors) => prop_assert!(errors.0.iter().all(|error| (1..=4).contains(&error.line))),
        }
    }
}
