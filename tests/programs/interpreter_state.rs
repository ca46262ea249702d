//! The well-known PEEKs and pokes that are aimed at the interpreter.

use xb99::run::{Machine, Step};
use xbcompiler::diagnostic::Report;
use xbcompiler::{Options, forms};

use crate::harness::{compile, run_basic, start};
use crate::scratch::Scratch;

fn messages(source: &str) -> Vec<String> {
    let mut report = Report::default();
    xbcompiler::check(&forms::read(source.as_bytes(), &mut report), &Options::default(), &mut report);
    report.diagnostics().iter().map(|it| it.message.clone()).collect()
}

fn screen_after_a_while(source: &str) -> String {
    let mut session = start(&compile(source.as_bytes(), &Options::default()), &Machine::default());
    session.steps(&["sleep:3".parse::<Step>().unwrap()]).unwrap();
    session.screen()
}

#[test]
fn call_init_leaves_its_pointers_and_its_signature() {
    let source =
        "1 CALL PEEK(8198,A,B):: PRINT A;B :: CALL INIT\n2 FOR I=8194 TO 8199 :: CALL PEEK(I,A):: PRINT A;:: NEXT I";
    assert_eq!(run_basic(source), "0  0\n36  244  64  0  170  85");
    assert_eq!(run_basic("1 CALL INIT :: READ X :: CALL PEEK(X,A,B):: PRINT A;B\n2 DATA 8198"), "170  85");
}

#[test]
fn the_checks_for_memory_find_the_expansion() {
    let source = "1 CALL PEEK(-31868,A,B):: CALL PEEK(-31863,C):: PRINT A;B;C
                  2 CALL PEEK(-31974,A,B):: CALL PEEK(-31866,C,D):: PRINT A*256+B-2487>11000;C*256+D-41023>24000
                  3 CALL PEEK(-31931,A):: CALL PEEK(-32699,B):: PRINT A;B";
    assert_eq!(run_basic(source), "255  231  231\n-1 -1\n0  0");
    assert_eq!(messages(source), [""; 0]);
}

#[test]
fn no_interrupt_hook_is_seen_but_the_programs_own() {
    let source = "1 CALL PEEK(-31804,A,B):: X=VAL(\"-31803\"):: CALL PEEK(X,C):: PRINT A;B;C
                  2 CALL INIT :: CALL LOAD(9460,4,91):: CALL LOAD(-31804,36,244):: CALL PEEK(-31804,A,B):: PRINT A;B
                  3 CALL LOAD(-31804,0,0):: CALL PEEK(-31804,A,B):: PRINT A;B";
    assert_eq!(run_basic(source), "0  0  0\n36  244\n0  0");
}

#[test]
fn the_exits_reach_the_title_screen() {
    let at_once = ["-31804,0,36", "-31803,35", "VAL(\"-31804\"),0,36"].map(|poke| (poke, "GOTO 2"));
    let at_the_end = ["-31961,51", "-31962,32", "-32730,32", "-31962,255"].map(|poke| (poke, "END"));
    for (poke, rest) in at_once.into_iter().chain(at_the_end) {
        let screen = screen_after_a_while(&format!("1 CALL INIT :: CALL LOAD({poke})\n2 {rest}"));
        assert!(screen.contains("PRESS ANY KEY"), "{poke}\n{screen}");
    }
    assert!(screen_after_a_while("1 CALL LOAD(-31961,51,\"\",-31804,0,32):: PRINT \"ON\"\n2 GOTO 2").contains("ON"));
}

#[test]
fn the_poke_that_acts_as_new_ends_the_program_with_its_line() {
    let source = "1 FOR I=1 TO 3\n2 IF I=2 THEN CALL LOAD(-31952,255,231,255,231):: PRINT \"NEW\"\n3 PRINT I :: NEXT I";
    assert_eq!(run_basic(source), "1\nNEW");
}

#[test]
fn a_menu_finds_its_own_run_statement() {
    let show = "FOR I=0 TO 7 :: CALL PEEK(P+I,A):: PRINT A;:: NEXT I :: END";
    let by_table = "CALL PEEK(-31952,H,L):: CALL PEEK(H*256+L-65534,H,L):: P=H*256+L-65534";
    for place in [by_table, "P=-41"] {
        let source = format!("1 {place} :: CALL LOAD(P+6,65):: {show}\n2 RUN \"DSKX.1234567890\"");
        assert_eq!(run_basic(&source), "15  68  83  75  88  46  65\n50");
        assert_eq!(messages(&source), [""; 0]);
    }
}

#[test]
fn a_menu_runs_the_program_whose_name_it_pokes() {
    let menu = "1 READ F$ :: CALL LOAD(-41,LEN(F$))
                2 FOR I=1 TO LEN(F$):: CALL LOAD(I-41,ASC(SEG$(F$,I,1))):: NEXT I :: CALL LOAD(I-41,0)
                3 DATA DSK1.TWO
                4 RUN \"DSKX.1234567890\"";
    let scratch = Scratch::with(&[("menu.bas", menu.as_bytes()), ("two.bas", b"1 PRINT \"SECOND\"")]);
    assert!(scratch.run("run --headless menu.bas").unwrap().contains("SECOND"));
}

#[test]
fn any_other_peek_at_the_interpreter_is_warned_of() {
    let peeks = ["-31952,A", "-31936,A,B,C", "-32000,A", "-32720,A", "-100,A", "24576,A", "X+2,A", "33584-65536,A"];
    for peek in peeks {
        let messages = messages(&format!("1 X=-31952 :: CALL PEEK({peek})"));
        assert!(matches!(&messages[..], [only] if only.starts_with("this peeks at")), "{peek}: {messages:?}");
    }
    for peek in ["-31880,A", "-31808,A,B", "-31877,A", "-28672,A", "-1,A", "10000,A", "-31888,A,B"] {
        assert_eq!(messages(&format!("1 CALL PEEK({peek})")), [""; 0], "{peek}");
    }
}

#[test]
fn a_sub_called_load_or_link_is_only_a_sub() {
    let source = b"1 CALL LOAD(\"DSK1.CODE\"):: CALL LINK(\"SCRN2\")
                   2 SUB LOAD(A$):: PRINT A$; :: SUBEND
                   3 SUB LINK(A$):: PRINT A$ :: SUBEND";
    assert!(Scratch::with(&[("p.bas", source)]).run("run --headless p.bas").unwrap().contains("DSK1.CODESCRN2"));
}
