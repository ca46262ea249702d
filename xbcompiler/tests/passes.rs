//! What each pass makes of a small program, read from the intermediate form that is built.

use xbcompiler::diagnostic::Report;
use xbcompiler::ir::{Frequencies, Graph, InstrKind, Program};
use xbcompiler::{Compiled, Options, Pace, forms};

fn built(text: &str) -> Compiled {
    let report = &mut Report::default();
    let source = forms::read(text.as_bytes(), report);
    xbcompiler::compile(&source, &Options { pace: Some(Pace::Off), ..Options::default() }, report).unwrap()
}

fn program(text: &str) -> Program {
    built(text).program
}

/// Each scaled variable, with its denominator and whether it takes two words.
fn scales(text: &str) -> Vec<(String, i32, bool)> {
    let program = program(text);
    program.scales.iter().map(|(&var, scale)| (program.name_of(var), scale.denominator, scale.is_wide)).collect()
}

fn native_lines(text: &str) -> Vec<u16> {
    let mut lines: Vec<u16> =
        built(text).debug.sites.iter().filter(|(_, it)| it.is_native).map(|(_, it)| it.line).collect();
    lines.dedup();
    lines
}

#[test]
fn loops_nest_however_they_are_written() {
    let program = program("1 FOR I=1 TO 9\n2 J=0\n3 J=J+1 :: IF J<I THEN 3\n4 NEXT I\n5 PRINT J");
    let depths: Vec<usize> = Graph::of(&program).loops.iter().map(|it| it.depth).collect();
    assert_eq!(depths, [1, 2]);
}

#[test]
fn a_game_loop_is_hotter_than_a_set_up_loop() {
    let program =
        program("1 FOR I=1 TO 40 :: CALL HCHAR(1,1,I):: NEXT I\n2 CALL JOYST(1,X,Y):: CALL HCHAR(9+X,9+Y,42):: GOTO 2");
    let graph = Graph::of(&program);
    let frequencies = Frequencies::of(&program, &graph);
    let runs =
        |line| frequencies.of_block(graph.block_at(program.code.iter().rposition(|it| it.line == line).unwrap()));
    assert!(runs(2) > 5.0 * runs(1), "{} and {}", runs(2), runs(1));
}

#[test]
fn an_inlined_sub_works_on_the_variable_that_was_passed() {
    let text =
        program("1 FOR I=1 TO 50 :: CALL BUMP(N):: NEXT I :: PRINT N\n2 SUB BUMP(K)\n3 K=(K+3)AND 255\n4 SUBEND")
            .to_string();
    assert!(text.contains("N = And(Add(N, 3), 255)") && !text.contains("gosub"), "{text}");
}

#[test]
fn a_sub_that_calls_itself_or_is_trapped_is_not_inlined() {
    for text in [
        "1 FOR I=1 TO 50 :: GOSUB 3 :: NEXT I :: END\n3 N=N+1 :: IF N<I THEN GOSUB 3\n4 RETURN",
        "1 ON ERROR 4 :: FOR I=1 TO 50 :: GOSUB 3 :: NEXT I :: END\n3 A(I)=1 :: RETURN\n4 RETURN NEXT",
    ] {
        assert!(program(text).inlined.is_empty(), "{text}");
    }
}

#[test]
fn a_remainder_keeps_a_growing_variable_small() {
    let compiled = built("1 FOR I=1 TO 50 :: Z=Z*29+71 :: Z=Z-INT(Z/1024)*1024 :: NEXT I :: PRINT Z");
    assert!(compiled.ranges.floats(&compiled.program).is_empty());
}

#[test]
fn short_decimals_get_the_coarsest_scale_that_holds_them() {
    let text = "1 FOR I=1 TO 99 :: V=V+.4 :: Y=Y+V+.25 :: S=S+50*I :: CALL LOCATE(#1,Y,1):: NEXT I :: PRINT S";
    assert_eq!(scales(text), [("V".into(), 5, false), ("Y".into(), 20, false), ("S".into(), 1, true)]);
}

#[test]
fn a_long_fraction_gets_no_scale_nor_does_what_it_is_added_to() {
    assert_eq!(scales("1 INPUT N :: D=1/N\n2 FOR I=1 TO 99 :: X=X+D :: X=X+.5 :: NEXT I :: PRINT X"), []);
}

#[test]
fn a_batch_ends_on_every_way_out_of_its_loop() {
    let text =
        program("1 FOR I=1 TO 50 :: PRINT I :: IF RND<.01 THEN 3\n2 NEXT I :: CALL CLEAR\n3 CALL VCHAR(1,1,42,9)")
            .to_string();
    assert_eq!([text.matches("BEGIN_BATCH").count(), text.matches("END_BATCH").count()], [1, 2], "{text}");
}

#[test]
fn only_what_repeats_is_native_however_long_the_loop() {
    let body: String = (10..210).map(|line| format!("{line} A=(A+{line})AND 255\n")).collect();
    let lines = native_lines(&format!("1 A=ASC(STR$(RND))\n2 I=I+1\n{body}300 IF I<99 THEN 2\n310 PRINT A"));
    assert!(lines.len() > 200 && !lines.contains(&1), "{lines:?}");
}

#[test]
fn halving_and_negating_keep_a_variable_small() {
    let compiled = built("1 G=70 :: S=1 :: DIM A(70)\n2 G=INT(G/2):: S=-S :: A(G)=S :: IF RND<.9 THEN 2");
    assert!(compiled.ranges.floats(&compiled.program).is_empty() && has_only_good_subscripts(&compiled.program));
}

fn has_only_good_subscripts(program: &Program) -> bool {
    program.code.iter().all(|it| !matches!(&it.kind, InstrKind::Assign(place, _) if !program.is_within_bounds(place)))
}

#[test]
fn a_test_bounds_a_difference_a_sum_or_an_element_until_it_changes() {
    let is_proved = |body: &str| {
        let start = "1 DIM A(30),B(9):: FOR I=0 TO 9 :: B(I)=INT(RND*90)-40 :: J=INT(RND*30):: G=INT(RND*30)";
        has_only_good_subscripts(&program(&format!("{start}\n2 {body}\n3 NEXT I :: PRINT A(J);B(5)")))
    };
    for (test, change, element) in [
        ("J>G", "G=G+1", "J-G"),
        ("J+G<=30", "J=G", "J+G"),
        ("B(I)>=0 AND B(I)<31", "B(3)=-1", "B(I)"),
        ("J+B(I)>0 AND J+B(I)<25", "B(3)=-1", "J+B(I)"),
    ] {
        assert!(is_proved(&format!("IF {test} THEN A({element})=1")), "{test}");
        assert!(!is_proved(&format!(
            "IF {test} THEN {change} :: A({element}{})=1",
            if test == "J>G" { "-1" } else { "" }
        )));
    }
}

#[test]
fn a_scan_is_short_and_a_loop_with_many_ways_back_is_long() {
    let runs = |rest: &str| {
        let program = program(&format!("1 A(RND)=1\n2 {rest}\n9 PRINT I"));
        let graph = Graph::of(&program);
        Frequencies::of(&program, &graph).of_block(graph.loops[0].header)
    };
    let usual = runs("IF A(I)<1 THEN I=I+1 :: GOTO 2");
    assert!(runs("IF A(I)=1 THEN I=I+1 :: GOTO 2") < usual);
    assert!(runs("IF A(I)<1 THEN I=I+1 :: GOTO 2\n3 IF RND<.5 THEN 2") > usual);
}

#[test]
fn the_short_subroutines_of_a_hot_on_gosub_are_inlined() {
    let text =
        "1 FOR I=1 TO 50 :: ON (I AND 1)+1 GOSUB 2,3 :: NEXT I :: PRINT X :: END\n2 X=X+1 :: RETURN\n3 X=X-3 :: RETURN";
    assert!(program(text).code.iter().all(|instr| instr.kind.calls().is_empty()));
}

#[test]
fn a_counter_that_is_set_back_at_once_is_bounded_wherever_it_is_changed() {
    let floats = |change: &str| {
        let compiled = built(&format!("1 GOSUB 3 :: PRINT X :: GOSUB 3 :: END\n3 {change}\n6 RETURN"));
        compiled.ranges.floats(&compiled.program).len()
    };
    assert_eq!(floats("X=X+1 :: IF X>32 THEN X=1"), 0);
    assert_eq!(floats("X=X+INT(RND*3)-1 :: Y=X\n4 IF X<1 THEN X=1\n5 IF X>32 THEN X=32"), 0);
    assert_eq!(floats("X=X+1 :: IF X>32 THEN PRINT"), 1);
}

const ENEMIES: &str = "1 CALL KEY(0,K,S):: X(K)=K\n2 FOR E=1 TO 4\n3 CALL LOCATE(#E,9,X(E))\n4 NEXT E :: GOTO 1";

#[test]
fn a_short_loop_over_sprites_is_written_out_with_constants() {
    let text = program(ENEMIES).to_string();
    assert!((1..=4).all(|turn| text.contains(&format!("LOCATE({turn}, 9, X[{turn}])"))), "{text}");
    assert_eq!(Graph::of(&program(&ENEMIES.replace("TO 4", "TO 9"))).loops.len(), 2);
}

#[test]
fn a_menu_that_the_main_loop_calls_is_no_hotter_for_that() {
    let program = program(
        "1 CALL JOYST(1,X,Y):: CALL HCHAR(9+X,9+Y,42):: IF X THEN GOSUB 3\n2 GOTO 1
         3 CALL KEY(0,K,S):: CALL HCHAR(1,1,K+1):: IF S=0 THEN 3\n4 IF K=81 THEN 1 ELSE RETURN",
    );
    let graph = Graph::of(&program);
    let frequencies = Frequencies::of(&program, &graph);
    let runs = |line| {
        frequencies
            .of_block(graph.block_at(program.code.iter().rposition(|it| program.source_line(it) == line).unwrap()))
    };
    assert!(runs(3) <= 4.0 * runs(1), "{} and {}", runs(3), runs(1));
}

#[test]
fn the_ranges_settle_where_a_loop_tests_an_array_that_it_adds_to() {
    let compiled = built(
        "1 FOR E=0 TO 9 :: X(E)=E*7+5 :: Y(E)=30-E :: D(E)=E-3 :: NEXT E
         2 CALL KEY(0,K,S):: FOR E=1 TO 4 :: CALL COINC(#2,#E+3,30,W):: IF W THEN GOSUB 6
         3 Y(E)=Y(E)+D(J):: IF Y(J)>X(J)THEN CALL DELSPRITE(#J+1)
         4 IF X(E)>90 THEN 2
         5 NEXT E :: GOTO 2
         6 IF K=7 THEN E=1
         7 RETURN",
    );
    assert_eq!(compiled.ranges.floats(&compiled.program).len(), 1);
}

#[test]
fn a_remainder_that_outgrows_its_scale_gets_none() {
    let text = |divisor| format!("1 FOR I=1 TO 99 :: H=H*3+I/4 :: H=H-INT(H/{divisor})*{divisor} :: NEXT I :: PRINT H");
    let is_scaled = |divisor: u16| scales(&text(divisor)).iter().any(|(name, ..)| name == "H");
    assert_eq!([is_scaled(97), is_scaled(9973)], [true, false]);
}

#[test]
fn sums_and_products_of_comparisons_become_branches() {
    let is_split = |condition: &str| {
        let text = program(&format!("1 CALL KEY(0,K,S):: IF {condition} THEN PRINT K")).to_string();
        !text.contains("Add(") && !text.contains("Multiply(")
    };
    assert!(is_split("(K=1)+(K=5)+(K=9)+(S=1)"));
    assert!(is_split("(K>1)*(K<9)*((S=1)+(S=0))"));
    assert!(!is_split("(K=1)*(S=1)+(K=1)"), "these may cancel");
}

#[test]
fn a_sound_is_worked_out_once_all_its_values_are_known() {
    let plays = |voices: &str| {
        let program = program(&format!("1 D=-50 :: F=440 :: CALL KEY(0,K,S):: CALL SOUND(D,{voices})"));
        program.code.iter().any(|it| it.kind.is_call_of(xbcompiler::builtins::ops::PLAY_SOUND))
    };
    assert!(plays("F,2,F*2,4,-3,0"));
    assert!(!plays("K+200,2,F,4") && !plays("F,2,INT(RND*9)+200,4") && !plays("F,2,F,31"));
}

#[test]
fn the_console_times_the_sounds_of_a_program_that_may_give_it_a_list() {
    let has_own = |poke: &str| {
        program(&format!("1 CALL INIT :: CALL KEY(0,K,S):: CALL LOAD({poke}):: CALL SOUND(9,440,0)"))
            .flags
            .contains("OWN_SOUND")
    };
    assert!(has_own("-31961,51") && has_own("12000+K,1,2") && has_own("-31794,1"));
    assert!(!has_own("-31796,9,0,1") && !has_own("-31797,0,9") && !has_own("-32052,9") && !has_own("K-31900,1"));
}
