//! XB256, The Missing Link, speech and the integer dialect, where the recorded cases don't reach.

use std::fs;
use std::path::Path;

use disks::{Disk, Folder};
use xb99::run::{Ending, Machine, Session, Step, rgb};
use xbcompiler::builtins::{CALLS, GEM_CALLS, Kind, Package, Param};
use xbcompiler::diagnostic::Report;
use xbcompiler::{Colours, Optimisation, Options, forms};

use crate::harness::{LEVELS, at_level, compile, cycles, run_basic, run_with, start, text_of};

fn project_file(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn finished(source: &str, options: &Options, machine: &Machine) -> Session {
    let mut session = start(&compile(source.as_bytes(), options), machine);
    assert_ne!(session.run_to_end().unwrap(), Ending::Error, "{}", session.screen());
    session.steps(&[Step::Frames(3)]).unwrap();
    session.finish().unwrap();
    session
}

fn picture(source: &str) -> Vec<u8> {
    rgb(finished(source, &Options::default(), &Machine::default()).console.picture())
}

/// The first thing that the compiler says.
fn complaint(source: &str) -> String {
    let mut report = Report::default();
    xbcompiler::check(&forms::read(source.as_bytes(), &mut report), &Options::default(), &mut report);
    report.diagnostics().first().map(|said| format!("{:?}: {}", said.severity, said.message)).unwrap_or_default()
}

#[test]
fn the_reference_page_is_current() {
    let (path, page) = (project_file("docs/calls.md"), xbcompiler::builtins::reference_page());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run this test with UPDATE_DOCS=1");
}

/// Alone in a program, a routine is pasted into the stub that fetches its operands, where labels could clash.
#[test]
fn every_form_of_every_call_assembles() {
    let links = Package::ALL.iter().flat_map(|package| package.links().iter().map(move |link| (Some(*package), link)));
    for (package, builtin) in links.chain(CALLS.iter().chain(GEM_CALLS).map(|call| (None, call))) {
        for form in builtin.forms {
            let argument = |param: &Param| match param.kind {
                Kind::Fixed(_) => None,
                Kind::All => Some("ALL"),
                Kind::Sprite => Some("#N"),
                kind => Some(if kind.is_string() { "A$" } else { "N" }),
            };
            let name = package.map(|_| format!("\"{}\"", builtin.name));
            let list = name.as_deref().into_iter().chain(form.params.iter().filter_map(argument)).collect::<Vec<_>>();
            let list = if list.is_empty() { String::new() } else { format!("({})", list.join(",")) };
            let loader = package.map(Package::loader).filter(|it| !it.is_empty()).map(|it| format!("5 CALL {it}\n"));
            let call = package.map_or(builtin.name, |_| "LINK");
            let source = format!("{}10 INPUT N,A$ :: CALL {call}{list}", loader.unwrap_or_default());
            let mut options = at_level(Optimisation::Size);
            if builtin.name == "PLAYHM" {
                options.linked.add(&[" DEF A".into(), "A BYTE 1,>9F,0".into()], &|_| unreachable!()).unwrap();
            }
            let compiled = compile(source.as_bytes(), &options);
            assert!(compiled.listing().contains(form.routine), "{source}");
        }
    }
}

#[test]
fn wrong_links_are_told_with_the_right_form_or_name() {
    for (statement, said) in [
        (r#"CALL LINK("SCRLLT")"#, "Warning: there is no routine SCRLLT; the nearest name is SCRLLF"),
        (r#"CALL LINK("HILITE",1,2)"#, r#"Warning: the form is CALL LINK("HILITE",row,column,length)"#),
        (r#"CALL LINK("SAVEIV","DSK1.X")"#, "Error: SAVEIV can't be compiled"),
        (r#"CALL LINK("SCRN2"):: CALL LINK("PD")"#, "Error: PD is The Missing Link's, but SCRN2 is XB256's"),
        (r#"CALL LINK("PD",1)"#, "Warning: this argument is ignored"),
        (r#"CALL LINK(A$)"#, "Error: this name is worked out as the program runs"),
        (r#"CALL LINK("circle",9,9,5)"#, ""),
        (r#"CALL LINK("T40"):: CALL LINK("T80")"#, "Error: T80 is T80XB's, but T40 is T40XB's"),
        (r#"CALL LINK("WRAP")"#, "Warning: WRAP is T40XB's, whose screen the program never shows"),
        (r#"CALL LINK("MODE40")"#, "Warning: there is no routine MODE40: it is XXB's, which is not built in"),
        (r#"CALL LINK("PLAYHM","TUNE")"#, "Warning: no sound list of this name is linked; --link adds one"),
        (r#"CALL INIT :: CALL LOAD("DSK2.HWFLICKER.OBJ"):: CALL LINK("FLICK")"#, ""),
    ] {
        assert_eq!(complaint(&format!("10 {statement}")), said);
    }
}

/// Only the fastest level keeps the window in CPU memory, so the levels agree only if its copy stays true.
#[test]
fn scrolls_of_a_kept_window_see_every_other_write() {
    run_basic(
        r#"10 CALL LINK("SCRN2"):: FOR T=1 TO 500 :: R=1+INT(RND*24):: C=1+INT(RND*32):: K=65+INT(RND*26)
20 IF RND<.9 THEN CALL LINK("WINDOW",3,1,20,32)ELSE CALL LINK("WINDOW",R,1,MIN(24,R+C/4),32-(T AND 1))
30 D=INT(RND*4):: IF D=0 THEN CALL LINK("SCRLLF",1)ELSE IF D=1 THEN CALL LINK("SCRLRT")ELSE IF D=2 THEN CALL LINK("SCRLUP",1)ELSE CALL LINK("SCRLDN",1)
40 D=INT(RND*9):: IF D=0 THEN CALL HCHAR(R,C,K,RND*70)ELSE IF D<3 THEN CALL VCHAR(R,C,K,RND*9)ELSE IF D=3 THEN CALL HCHAR(R,C,K)
50 IF D=4 THEN CALL LINK("DISPLY",R,C,STR$(T))ELSE IF D=5 THEN DISPLAY AT(R,1)SIZE(4):T ELSE IF D=6 THEN GOSUB 90
60 IF (T AND 7)=0 THEN FOR I=1 TO 24 :: CALL GCHAR(I,C,G):: H=(H*3+G)AND 4095 :: NEXT I
70 NEXT T :: PRINT H :: END
90 CALL LINK("VWRITE",R*20,CHR$(K+96)):: CALL HCHAR(R,C,K):: RETURN"#,
    );
}

#[test]
fn long_routines_lose_no_frame() {
    for statements in [
        r#"CALL LINK("SCRN2"):: CALL LINK("CHSETL"):: CALL LINK("SCRLLF"):: CALL LINK("CRAWL"):: CALL LINK("SCPXLF",1,33,7):: CALL LINK("SCRN1")"#,
        r#"CALL LINK("CLEAR"):: CALL LINK("LINE",1,1,192,300):: CALL LINK("CIRCLE",90,90,99):: CALL LINK("FILL",1,3,99,99):: CALL LINK("PRINT",1,1,"A B")"#,
    ] {
        let source = format!(
            "10 CALL LOAD(-31879,0):: CALL LOAD(-31744,222):: FOR I=1 TO 5 :: {statements} :: NEXT I :: CALL LOAD(-31744,221)\n20 GOTO 20"
        );
        let mut session = start(&compile(source.as_bytes(), &Options::default()), &Machine::default());
        session.steps(&[Step::Done]).unwrap();
        let frames = session.cycles().unwrap() / 50_064;
        assert!((20..250).contains(&frames), "{frames}");
        let counted = session.console.board.peek(0x8379);
        assert!((frames..=frames + 2).contains(&counted.into()), "{counted} of {frames}");
    }
}

#[test]
fn flicker_shows_every_sprite_of_a_crowded_row() {
    check_flicker(r#"CALL CHAR(96,"FF"):: FOR I=1 TO 8 :: CALL SPRITE(#I,96,2,9,I*16,0,0)"#);
    check_flicker(r#"CALL LINK("CHAR",1,"FF"):: FOR I=1 TO 8 :: CALL LINK("SPRITE",I,1,2,9,I*16-8,0,0)"#);
}

fn check_flicker(sprites: &str) {
    let source = format!("10 {sprites}:: NEXT I :: CALL LINK(\"FLICK\")\n20 GOTO 20");
    let mut session = finished(&source, &Options::default(), &Machine::default());
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..2 {
        session.steps(&[Step::Frames(1)]).unwrap();
        let row = rgb(session.console.picture())[8 * 256 * 3..][..256 * 3].to_vec();
        seen.extend((1..=8).filter(|sprite| row[sprite * 16 * 3 + 1] == 0));
    }
    assert_eq!(seen.len(), 8);
}

#[test]
fn cat_lists_a_disk() {
    let folder = tempfile::tempdir().unwrap();
    Folder::open(folder.path())
        .unwrap()
        .write(&"GAME".parse().unwrap(), &disks::TiFile::program(&[0; 300]).unwrap())
        .unwrap();
    let machine = Machine { disks: vec![folder.path().into()], ..Machine::default() };
    let mut session = start(&compile(b"10 CALL LINK(\"CAT\"):: PRINT \"DONE\"", &Options::default()), &machine);
    session.steps(&["wait:DRIVE", "type:1\\n", "wait:DONE"].map(|step| step.parse().unwrap())).unwrap();
    assert!(text_of(&session.screen()).ends_with("GAME       3   PROGRAM\nDONE"), "{}", session.screen());
}

#[test]
fn files_and_pictures_work_in_bitmap_mode_with_a_cf7() {
    let folder = tempfile::tempdir().unwrap();
    let machine = Machine { disks: vec![folder.path().into()], cf7: true, ..Machine::default() };
    let drawing = r#"10 CALL LINK("PIXEL",1,1,7,16):: CALL LINK("BOX",9,9,192,240)"#;
    let source = format!(
        r#"{drawing}
20 CALL LINK("SAVEP","DSK1.P"):: OPEN #1:"DSK1.F" :: PRINT #1:42 :: RESTORE #1 :: CALL LINK("CLEAR"):: INPUT #1:N :: CLOSE #1
30 ON ERROR 50 :: CALL LINK("LOADP","DSK1.NONE"):: IF N=43 THEN CALL LINK("LOADP","DSK1.P")
40 GOTO 40
50 N=N+1 :: RETURN NEXT"#
    );
    assert!(rgb(finished(&source, &Options::default(), &machine).console.picture()) == picture(drawing));
    let saved =
        |name: &str| Folder::open(folder.path()).unwrap().read(&name.parse().unwrap()).unwrap().bytes().to_vec();
    let (pixels, colours) = (saved("P_P"), saved("P_C"));
    assert_eq!((pixels.len(), pixels[8], colours[8], pixels[6135], pixels[6143]), (6144, 0x80, 0x6F, 0xFF, 0));
}

#[test]
fn two_colours_ignore_the_hue_and_reach_the_margins() {
    let source = r#"10 CALL PEEK(14918,M):: CALL LINK("COLOR",16,2):: CALL LINK("PIXEL",1,M,7,5)"#;
    let options = Options { tml: Some(Colours::Two), ..Options::default() };
    let picture = rgb(finished(source, &options, &Machine::default()).console.picture());
    let lit: Vec<_> = picture.chunks(3).enumerate().filter(|(_, dot)| *dot != [0; 3]).collect();
    assert_eq!(lit, [(9 + 7, &[255u8; 3][..])]);
}

#[test]
fn the_text_switches_change_how_cells_are_drawn() {
    let printing = |pokes: &str, times: usize| {
        let print = r#":: CALL LINK("PRINT",1,1,"AB")"#.repeat(times);
        picture(&format!(r#"10 CALL LINK("LINE",4,1,4,20):: CALL LOAD({pokes}){print}"#))
    };
    let (line, plain) = (printing("11110,64,72", 0), printing("11110,64,72", 1));
    assert!(plain != line && printing("11110,16,0", 1) != plain);
    assert!(printing("11110,16,0,40", 1) != line && printing("11110,16,0,40", 2) == line);
    assert!(printing(r#"11110,16,0,40,"",11110,64,72,224"#, 1) == plain);
}

#[test]
fn dump_sends_epson_graphics() {
    let folder = tempfile::tempdir().unwrap();
    let machine = Machine { pio: Some(folder.path().join("paper")), ..Machine::default() };
    finished(r#"10 CALL LINK("LINE",9,2,11,2):: CALL LINK("DUMP")"#, &Options::default(), &machine);
    let paper = fs::read(folder.path().join("paper")).unwrap();
    assert_eq!(paper.len(), 24 * 249);
    assert_eq!(paper[249..][..10], [27, b'A', 8, 27, b'K', 240, 0, 0, 0xE0, 0]);
}

#[test]
fn speech_is_silent_without_a_synthesizer() {
    let source = r#"10 CALL LOAD(-31744,222):: A$="X" :: CALL SPGET("HELLO",A$):: CALL SAY("HELLO. THERE",A$):: CALL LOAD(-31744,221):: PRINT LEN(A$)"#;
    assert_eq!(run_basic(source), "84");
    assert!(cycles(source, &Options::default()) < 50_000);
}

#[test]
fn the_integer_dialect_has_its_own_calls_and_limits() {
    let source =
        "10 FOR I=32766 TO 32767 :: NEXT I :: FOR J=-32765 TO -32768 STEP -2 :: NEXT J :: READ A$,N :: PRINT I;J;N:A$
20 CALL POKEV(5000,1,2,3):: CALL MOVE(2,5000,12288,3):: CALL MOVE(4,12288,12300,3):: CALL MOVE(3,12300,6000,3)
30 CALL MOVE(1,6000,7000,3):: CALL PEEKV(7000,X,Y,Z):: CALL LDCR(3,18,5):: CALL STCR(3,18,V):: PRINT X;Y;Z;V
40 DATA 03051118110503,40000";
    for level in LEVELS {
        let (screen, _) = run_with(source, &Options { integer: true, ..at_level(level) });
        assert_eq!(screen, "-32768  32767 -25536\n03051118110503\n1  2  3  5", "{level:?}");
    }
}

#[test]
fn the_example_game_plays_its_tune_and_starts_at_a_key() {
    let compiled = compile(&fs::read(project_file("examples/crystal-cave.bas")).unwrap(), &Options::default());
    let mut session = start(&compiled, &Machine::default());
    session.steps(&["wait:CRYSTAL CAVE", "sleep:1", "type: ", "sleep:1"].map(|step| step.parse().unwrap())).unwrap();
    assert!(session.screen().contains("SCORE 0") && !session.screen().contains("CRYSTAL"));
    assert!(session.sound().len() > 60);
}
