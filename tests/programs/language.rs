//! Behaviour that the recorded cases don't reach.

use emu::{Chord, Key, Keyboard};
use xb99::run::{Machine, Session, Step};
use xbcompiler::Options;

use crate::harness::{LEVELS, at_level, compile, run_basic, run_with, start, text_of};

#[test]
fn an_error_leaves_room_for_five_digits_after_its_words() {
    assert_eq!(run_basic("1 RETURN"), "* RETURN WITHOUT GOSUB\nIN 1");
}

#[test]
fn an_integer_overflows_into_a_float() {
    assert_eq!(run_basic("10 A=32767 :: A=A+1 :: PRINT A;1/3"), "32768  .3333333333");
}

#[test]
fn a_bad_subscript_names_its_line() {
    assert_eq!(run_basic("10 FOR I=1 TO 20\n20 A(I)=I :: NEXT I"), "* BAD SUBSCRIPT IN 20");
}

#[test]
fn return_goes_on_at_the_next_separator_even_past_else() {
    assert_eq!(run_basic("10 IF 1 THEN GOSUB 30 ELSE PRINT \"A\" :: PRINT \"B\"\n20 END\n30 RETURN"), "B");
}

#[test]
fn a_warning_in_an_inlined_sub_names_its_callers() {
    let source = "10 FOR I=1 TO 3 :: CALL S(I):: NEXT I\n20 SUB S(N):: X=1/(N-2):: SUBEND";
    assert_eq!(run_basic(source), "* WARNING\nNUMERIC OVERFLOW IN 20\nIN  S\nCALLED FROM  10");
}

#[test]
fn adding_to_an_element_checks_its_subscripts() {
    assert_eq!(
        run_basic("10 C=VAL(\"11\"):: C=INT(C)\n20 FOR L=1 TO 2 :: M(C,L)=M(C,L)+1 :: NEXT L"),
        "* BAD SUBSCRIPT IN 20"
    );
}

#[test]
fn a_counter_outgrows_its_register() {
    assert_eq!(run_basic("10 FOR I=1 TO 40000 :: N=N+1 :: S=S+I :: NEXT I :: PRINT N;S;I"), "40000  800020000  40001");
}

#[test]
fn products_of_integers_take_up_to_five_digits() {
    let source = "10 DATA 32767,32767,-32768,32767,-32768,-32768,-128,256,128,256,0,-5,1000,1000
20 FOR I=1 TO 7 :: READ A,B :: PRINT A*B :: NEXT I";
    assert_eq!(run_basic(source), "1073676289\n-1073709056\n1073741824\n-32768\n32768\n0\n1000000");
}

#[test]
fn the_integer_dialect_wraps_and_rounds_down() {
    let source =
        "10 READ A,B,C :: PRINT A+1;C/B;-C/B;C/-B;C/0;-C/0;200*200;B^15;SQR(15);VAL(\"12.7\");40000\n20 DATA 32767,2,7";
    let printed = run_with(source, &Options { integer: true, ..Options::default() }).0;
    assert_eq!(
        printed.split_whitespace().collect::<Vec<_>>().join(" "),
        "-32768 3 -4 -4 0 -1 -25536 32767 3 12 -25536"
    );
}

#[test]
fn the_catalog_reads_as_a_relative_file() {
    let disk = tempfile::tempdir().unwrap();
    let source = "10 OPEN #1:\"DSK1.NOTES\" :: CLOSE #1
20 OPEN #1:\"DSK1.\",INPUT,RELATIVE,INTERNAL :: INPUT #1:A$ :: INPUT #1:A$,T,S,L :: PRINT A$;T;L";
    let mut session = start(
        &compile(source.as_bytes(), &Options::default()),
        &Machine { disks: vec![disk.path().into()], ..Machine::default() },
    );
    session.run_to_end().unwrap();
    assert_eq!(text_of(&session.screen()), "NOTES 2  80");
}

/// Holds keys for a fifth of a second, and lets them go.
fn press(session: &mut Session, keys: &[Key]) {
    for held in [keys, &[]] {
        session.console.set_keyboard(Keyboard::holding(held.iter().copied(), false));
        session.steps(&[Step::Sleep(0.2)]).unwrap();
    }
}

#[test]
fn fctn_4_breaks_any_loop_and_a_key_goes_on() {
    for level in LEVELS {
        let source = "10 FOR I=1 TO 300 :: FOR J=1 TO 200 :: H=(H+J)AND 255 :: NEXT J :: NEXT I :: PRINT H";
        let mut session = start(&compile(source.as_bytes(), &at_level(level)), &Machine::default());
        session.steps(&[Step::Sleep(0.3)]).unwrap();
        press(&mut session, &function_key('4'));
        assert_eq!(text_of(&session.screen()), "* BREAKPOINT IN 10");
        session.steps(&[Step::Type(" ".into())]).unwrap();
        session.run_to_end().unwrap();
        assert_eq!(text_of(&session.screen()), format!("* BREAKPOINT IN 10\n{}", 300 * 20100 % 256));
    }
}

#[test]
fn input_has_the_editing_keys() {
    let mut session = start(&compile(b"10 INPUT A$ :: PRINT \"[\";A$;\"]\"", &Options::default()), &Machine::default());
    let typed =
        |session: &mut Session, text: &str| session.steps(&[Step::Sleep(0.2), Step::Type(text.into())]).unwrap();
    typed(&mut session, "JUNK");
    press(&mut session, &function_key('3'));
    typed(&mut session, "AXCD");
    "SSS12".chars().for_each(|key| press(&mut session, &function_key(key)));
    typed(&mut session, "BB\n");
    assert_eq!(text_of(&session.screen()), "? ABBCD\n[ABBCD]");
}

fn function_key(key: char) -> Vec<Key> {
    [Key::FCTN].into_iter().chain(Chord::for_char(key).unwrap().keys().last()).collect()
}

#[test]
fn spget_gives_silence_without_a_synthesizer() {
    assert_eq!(
        run_basic("10 CALL SPGET(\"HELLO\",A$):: PRINT LEN(A$);ASC(A$);ASC(SEG$(A$,3,1));ASC(SEG$(A$,84,1))"),
        "84  96  81  0"
    );
}

#[test]
fn a_loop_to_32767_ends_in_the_integer_dialect() {
    let source = "10 FOR I=32765 TO 32767 :: N=N+1 :: NEXT I :: PRINT N;I";
    assert_eq!(run_with(source, &Options { integer: true, ..Options::default() }).0, "3 -32768");
}

#[test]
fn at_takes_anything_below_one_as_one() {
    let source = r#"10 DISPLAY AT(-3,0):"A"; :: DISPLAY AT(26,-1):"B"; :: DISPLAY AT(0,30):"C";
20 CALL GCHAR(1,3,A):: CALL GCHAR(2,3,B):: CALL GCHAR(1,4,C):: CALL CLEAR :: PRINT A;B;C"#;
    assert_eq!(run_basic(source), "65  66  67");
}

#[test]
fn a_bad_subscript_leaves_every_target_as_it_was() {
    let source = "10 I=11 :: ON ERROR 30 :: C,P(I)=5\n30 PRINT C";
    assert_eq!(run_basic(source), "0");
}

#[test]
fn an_empty_item_follows_a_word_that_is_read_as_a_number() {
    let source = "10 ON ERROR 90 :: FOR I=1 TO 4 :: READ D :: PRINT D;:: NEXT I :: END
20 DATA 1,WORD,3
90 CALL ERR(E,T):: PRINT E;:: ON ERROR 90 :: RETURN NEXT";
    assert_eq!(run_basic(source), "1  84  1  24  1  3");
}

#[test]
fn there_is_room_for_as_many_files_as_open_has_numbers_for() {
    let room = |source: &str| compile(source.as_bytes(), &Options::default()).symbols["FILE_COUNT"];
    assert_eq!(room("1 OPEN #7:\"A\" :: OPEN #200:\"B\" :: OPEN #7:\"C\""), 2);
    assert_eq!(room("1 FOR I=1 TO 5 :: OPEN #I:\"A\" :: NEXT I"), 5);
    assert_eq!(room("1 INPUT N :: OPEN #N:\"A\" :: GOTO 1"), 9);
}

#[test]
fn an_error_restores_the_patterns_of_lower_case() {
    let patterns = |source: &str| {
        let mut session = start(&compile(source.as_bytes(), &Options::default()), &Machine::default());
        session.run_to_end().unwrap();
        session.console.board.vdp().vram()[0x400..0x6F8].to_vec()
    };
    assert_eq!(patterns("1 FOR I=32 TO 126 :: CALL CHAR(I,\"FF\"):: NEXT I :: A=LOG(0)"), patterns("1 END"));
}

#[test]
fn a_sub_that_has_jumped_out_lacks_the_main_program_s_names_and_is_still_running() {
    let after_jump = |line: &str| run_basic(&format!("10 Y=5 :: CALL A\n20 {line}\n30 SUB A :: GOTO 20\n40 SUBEND"));
    assert!(after_jump("PRINT Y").contains("SYNTAX ERROR IN 20"));
    assert!(after_jump("CALL A").contains("RECURSIVE SUBPROGRAM CALL"));
}

#[test]
fn a_sub_s_handler_that_traps_an_error_of_the_main_program_goes_back_to_its_variables() {
    let main = "10 Y=5 :: CALL ARM :: Y=LOG(0)\n20 PRINT \"Y IS\";Y :: END\n";
    let sub = "30 SUB ARM :: ON ERROR 40 :: SUBEXIT\n40 PRINT \"TRAPPED\"\n50 GOTO 20\n60 SUBEND";
    assert!(run_basic(&format!("{main}{sub}")).contains("Y IS 5"));
}

#[test]
fn digits_past_the_last_character_are_not_looked_at() {
    assert_eq!(run_basic("10 CALL CHAR(143,\"1111111111111111X\"):: CALL CHARPAT(143,A$):: PRINT A$"), "1".repeat(16));
}
