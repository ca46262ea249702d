//! Structured sources in several files, with their assets, as they run.

use std::io::Read;
use std::path::Path;

use workbench::editor::Document;
use workbench::{Launch, MemoryFiles, Message, Part, Session, Settings, Setup, Source, explain};

fn files(all: &[(&str, &[u8])]) -> MemoryFiles {
    let files = MemoryFiles::default();
    all.iter().for_each(|(path, bytes)| files.write(path, *bytes));
    files
}

fn run(all: &[(&str, &[u8])]) -> Result<Session, String> {
    let files = files(all);
    let launch = Launch::open(&files, Path::new(all[0].0), &Settings::default(), Setup::default(), &mut Vec::new());
    let mut session = launch.map_err(|error| explain(&error))?.start(&files).unwrap();
    session.set_limit(60.0);
    session.run_to_end().unwrap();
    Ok(session)
}

fn words(all: &[(&str, &[u8])]) -> String {
    run(all).map_or_else(|error| error, |it| it.screen().split_whitespace().collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_has(all: &[(&str, &[u8])], part: &str) {
    let said = words(all);
    assert!(said.contains(part), "{said}");
}

/// Appends random statements to `text`, and to `trace` the letters that they print for this N.
fn random_blocks(seed: &mut u32, depth: usize, runs: bool, text: &mut String, trace: &mut String) {
    let pad = "  ".repeat(depth);
    for _ in 0..2 {
        *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (kind, n) = (if depth > 2 { 9 } else { (*seed >> 20) % 7 }, (*seed >> 12) % 3);
        let letter = char::from(b'A' + (*seed >> 24) as u8 % 26);
        let parts: Vec<(String, Option<bool>)> = match kind {
            0 => vec![(format!("IF {n}=1 THEN"), Some(n == 1)), ("ENDIF".into(), None)],
            1 => vec![
                (format!("IF {n}=0 THEN"), Some(n == 0)),
                (format!("ELSEIF {n}=1 THEN"), Some(n == 1)),
                ("ELSE".into(), Some(n == 2)),
                ("END IF".into(), None),
            ],
            2 => vec![
                (format!("IF {n} THEN BEGIN"), Some(n > 0)),
                (format!("END\n{pad}ELSE BEGIN"), Some(n == 0)),
                ("END".into(), None),
            ],
            3 => vec![
                (format!("W{depth}={n}>0\n{pad}WHILE W{depth}\n{pad}  W{depth}=0"), Some(n > 0)),
                ("ENDWHILE".into(), None),
            ],
            4 => vec![
                (format!("CASE {n}+1 OF\n{pad}1,7: BEGIN"), Some(n == 0)),
                (format!("END\n{pad}2: N=0\n{pad}ELSE BEGIN"), Some(n == 2)),
                (format!("END\n{pad}ENDCASE"), None),
            ],
            _ => {
                trace.extend(runs.then_some(letter));
                vec![(format!("T$=T$&\"{letter}\""), None)]
            }
        };
        for (row, body) in parts {
            *text += &format!("{pad}{row}\n");
            body.into_iter().for_each(|is_taken| random_blocks(seed, depth + 1, runs && is_taken, text, trace));
        }
    }
}

#[test]
fn blocks_within_blocks_take_the_branches_that_they_show() {
    for mut seed in 0..12 {
        let (mut text, mut trace) = (String::new(), String::new());
        random_blocks(&mut seed, 0, true, &mut text, &mut trace);
        text += "PRINT \"<\";T$;\">\"";
        assert_eq!(words(&[("p", text.as_bytes())]).replace(' ', ""), format!("<{trace}>"), "{text}");
    }
}

#[test]
fn a_case_takes_strings_and_an_inner_if_keeps_its_own_else() {
    let text =
        b"A$=\"B\"\nCASE A$&\"C\" OF\n \"A\": PRINT 1\n \"BC\": IF 0 THEN PRINT 2 ELSE PRINT 3\n ELSE PRINT 4\nENDCASE
IF 0 THEN\n  IF 1 THEN PRINT 5\nELSE\n  IF 0 THEN PRINT 6\n  ELSE PRINT 7\nENDIF";
    assert_eq!(words(&[("p", text)]), "3 7");
}

#[test]
fn an_error_is_at_the_row_of_the_file_that_has_it() {
    let main = ("game/p", &b"GOSUB Draw :: END\nINCLUDE \"lib/a\""[..]);
    let (a, b) = (("game/lib/a", &b"INCLUDE \"../b\""[..]), "game/b");
    let session = run(&[main, a, (b, b"Draw:\n\nR=25\nCALL HCHAR(R,1,65)")]).unwrap();
    assert_eq!(session.place_of_error().map(Path::new), Some(Path::new("game/b:4")));
    assert_has(&[main, a, (b, b"Draw:\nGOTO Nowhere")], "Row 2 of game");
}

#[test]
fn includes_stay_in_the_folder_and_never_go_round() {
    assert_has(&[("game/p", b"INCLUDE \"../secret\""), ("secret", b"PRINT 1")], "outside the program's folder");
    assert_has(&[("p", b"INCLUDE \"/a\""), ("/a", b"PRINT 1")], "outside the program's folder");
    assert_has(&[("p", b"INCLUDE \"a\""), ("a", b"INCLUDE \"./a\"")], "a includes itself");
    assert_has(&[("p", b"INCLUDE \"a\""), ("a", b"INCLUDE \"p\"")], "p includes itself");
    let many = |name: &str| format!("INCLUDE \"{name}\"\n").repeat(99).into_bytes();
    assert_has(&[("p", &many("a")), ("a", &many("b")), ("b", &many("c")), ("c", b"A=1")], "can include 256 files");
}

fn png(width: u32, height: u32, dot: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let dots: Vec<u8> = (0..width * height).flat_map(|at| dot(at % width, at / width)).collect();
    encoder.write_header().unwrap().write_image_data(&dots).unwrap();
    bytes
}

fn vgm() -> Vec<u8> {
    let mut bytes = b"Vgm ".to_vec();
    bytes.resize(0x40, 0);
    bytes[0x0C..0x10].copy_from_slice(&3_579_545_u32.to_le_bytes());
    bytes[0x1C] = 0x40 - 0x1C;
    [&bytes[..], &[0x50, 0x8E, 0x50, 0x0F, 0x50, 0x92, 0x62, 0x62, 0x50, 0x9F, 0x62, 0x66]].concat()
}

const MAP: &[u8] =
    b"CR:64|255\nCC:1|15\nCH:0000000000000000\nCH:FF00000000000001\nMC:1\nM+\nMS:2|1\nMB:3\nMP:65|66\nM-\n";

#[test]
fn a_sheet_gives_its_patterns_and_colours() {
    let sheet = png(32, 16, |x, y| if (x, y) == (24, 1) { [255; 4] } else { [0; 4] });
    let text = b"INCLUDE SPRITES \"s\" AS S\nCALL S(96) :: CALL CHARPAT(102,P$) :: PRINT P$;S_COUNT;S_2_COLOR";
    assert_eq!(words(&[("p", text), ("s", &sheet)]), "0080000000000000 2 16");
}

#[test]
fn a_map_is_drawn_with_its_own_characters() {
    let text = b"INCLUDE MAP \"m\" AS M\nCALL M :: CALL M_1 :: CALL GCHAR(1,2,C) :: CALL LINK(\"CHPAT2\",65,P$)
CALL LINK(\"SCRN1\") :: PRINT C;P$;M_1_WIDTH";
    assert_eq!(words(&[("p", text), ("m", MAP)]), "66 FF00000000000001 2");
}

#[test]
fn the_main_program_may_follow_subs() {
    let subs = b"SUB HI\nGOTO %On\nPRINT 0\n%On: PRINT 2\nSUBEND :: SUB HO\n%On: PRINT 4\nSUBEND ! the last";
    let main = b"INCLUDE \"s\"\nPRINT 1 :: CALL HI\nIF 1 THEN\n GOSUB Three\nENDIF\nSUB NO\nSUBEND\nCALL HO :: END
Three: READ N :: PRINT N :: RETURN\nDATA 3";
    assert_eq!(words(&[("p", main), ("s", subs)]), "1 2 3 4");
}

/// The colours of the top left dots, at the end.
fn dots(all: &[(&str, &[u8])], y: usize) -> Vec<u8> {
    run(all).unwrap().console.board.vdp().still().rows[y][..10].into()
}

#[test]
fn a_map_may_have_colours_for_each_row_of_dots() {
    let map = |rows: usize| {
        let cells = "MP:1|0\n".repeat(rows);
        format!(
            "CH:{:016}\nCH:F0F0{:012}\nCO:{}\nCO:2345{:012}\nMC:1\nM+\nMS:2|{rows}\nMB:1\n{cells}M-\n",
            0,
            0,
            "66".repeat(8),
            0
        )
    };
    for (rows, call) in [(24, "M_1"), (30, "M_1(3,1)")] {
        let (text, map) = (format!("INCLUDE MAP \"m\" AS M\nCALL M :: CALL {call}"), map(rows));
        let all = [("p", text.as_bytes()), ("m", map.as_bytes())];
        assert_eq!([dots(&all, 0), dots(&all, 185)], [[2, 2, 2, 2, 3, 3, 3, 3, 6, 6], [4, 4, 4, 4, 5, 5, 5, 5, 6, 6]]);
    }
}

#[test]
fn a_screen_is_shown_dot_for_dot() {
    let colour = |x: u32, y: u32| [1, 15, 4, 6][((x / 2 + y) % 2 + x / 8 % 2 * 2) as usize];
    let screen = png(256, 192, |x, y| [&emu::PALETTE[colour(x, y)][..], &[255]].concat().try_into().unwrap());
    let picture =
        run(&[("p", b"INCLUDE SCREEN \"s\" AS S\nCALL S"), ("s", &screen)]).unwrap().console.board.vdp().still();
    assert!((0..).zip(picture.rows.as_flattened()).all(|(at, &dot)| usize::from(dot) == colour(at % 256, at / 256)));
}

#[test]
fn packed_music_that_repeats_a_passage_keeps_its_time() {
    let bar = [0x50, 0x8E, 0x50, 0x0F, 0x50, 0x92, 0x62, 0x50, 0x81, 0x62, 0x50, 0x9F, 0x62];
    let mut tune = [&vgm()[..0x40], &bar.repeat(900), &[0x66]].concat();
    tune[0x1C] = 0;
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(&tune[..], flate2::Compression::default()).read_to_end(&mut packed).unwrap();
    let text = b"INCLUDE MUSIC \"t\" AS T\nCALL T :: CALL PLAY(T) :: CALL WAIT(2800)";
    let session = run(&[("p", text), ("t", &packed)]).unwrap();
    let notes: Vec<f64> = session.sound().iter().filter(|&&(_, byte)| byte == 0x92).map(|&(at, _)| at).collect();
    assert_eq!((notes.len(), ((notes[899] - notes[0]) * 59.92 / 3.0).round()), (900, 899.0));
    assert_has(&[("p", text), ("t", &packed[..packed.len() - 9])], "cannot include t");
}

#[test]
fn long_music_recalls_its_passages_in_time_and_starts_again() {
    // Eight bars in an order that never repeats. Each frame has another volume than the last.
    let hash = |n: u32| (n * n).wrapping_mul(2_654_435_761) >> 29;
    let bar = |bar| (0..8).map(move |beat| 0x90 | (hash(8 * bar + beat) << 1 | beat & 1) as u8);
    let volumes: Vec<u8> = (0..300).map(hash).flat_map(bar).collect();
    let frames: Vec<u8> = volumes.iter().flat_map(|&volume| [0x50, volume, 0x62]).collect();
    let tune = [&vgm()[..0x40], &frames, &[0x66]].concat();
    let text = b"INCLUDE MUSIC \"t\" AS T\nCALL T :: CALL PLAY(T) :: CALL WAIT(500) :: CALL PLAY(T) :: CALL WAIT(2600)";
    let session = run(&[("p", text), ("t", &tune)]).unwrap();
    let (times, written): (Vec<f64>, Vec<u8>) = session.sound().iter().copied().unzip();
    let wanted = [&volumes, &volumes[..100]].concat();
    let start = written.windows(wanted.len()).position(|it| it == wanted).unwrap();
    assert_eq!(((times[start + 2400] - times[start]) * 59.92).round(), 2400.0);
}

#[test]
fn music_that_never_repeats_may_be_too_long() {
    let volumes = (0..8000_u32).map(|frame| (frame.wrapping_mul(frame).wrapping_mul(2_654_435_761) >> 28) as u8);
    let frames: Vec<u8> = volumes.flat_map(|volume| [0x50, 0x90 | volume, 0x62]).collect();
    let tune = [&vgm()[..0x40], &frames, &[0x66]].concat();
    assert_has(&[("p", b"INCLUDE MUSIC \"t\" AS T"), ("t", &tune)], "6000 are left for music");
}

#[test]
fn music_plays_alike_from_each_of_its_forms() {
    let text = b"INCLUDE MUSIC \"t\" AS T\nCALL T :: CALL LINK(\"PLAY\",T) :: CALL LINK(\"DELAY\",500)";
    let forms: [&[u8]; 3] = [
        &vgm(),
        b"Top: CALL SOUND(33,440,4) :: CALL SOUND(16,440,30) :: GOTO Top",
        b"CALL LABEL(\"A\") :: CALL SOUND(33,440,4) :: CALL SOUND(16,440,30) :: CALL GOTO(\"A\")",
    ];
    for tune in forms {
        let session = run(&[("p", text), ("t", tune)]).unwrap();
        let written: Vec<u8> = session.sound().iter().map(|&(_, byte)| byte).collect();
        let notes = written.windows(3).filter(|it| *it == [0x8E, 0x0F, 0x92]).count();
        assert!((9..=11).contains(&notes), "{written:x?}");
    }
}

#[test]
fn an_asset_that_is_cut_short_is_refused() {
    let screen = png(256, 192, |x, y| if (x / 4 + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let tiles = png(8, 8, |_, _| [255; 4]);
    for (kind, whole) in [("SCREEN", screen), ("TILES", tiles), ("MAP", MAP.into()), ("MUSIC", vgm())] {
        let text = format!("INCLUDE {kind} \"a\" AS A\nPRINT \"RAN\"");
        assert_eq!(words(&[("p", text.as_bytes()), ("a", &whole)]), "RAN");
        for length in (4..whole.len() - 20).step_by(whole.len() / 12) {
            assert_has(&[("p", text.as_bytes()), ("a", &whole[..length])], "cannot include a");
        }
    }
}

#[test]
fn a_check_finds_what_must_fail_and_what_is_never_set() {
    let text = b"10 FOR I=25 TO 30 :: CALL HCHAR(I,1,65) :: NEXT I\n20 CALL CHAR(96,\"O0\")\n30 CALL SOUND(9,50,0)
40 SCORE=5 :: PRINT SOCRE\n50 CALL KEY(0,K,S) :: CALL MAGNIFY(K) :: READ A(S) :: PRINT A(1)";
    let (files, mut messages) = (files(&[("p", text)]), Vec::new());
    let (source, settings) =
        (Source::read(&files, Path::new("p"), None).unwrap(), Settings { lints: true, ..Settings::default() });
    Part::compile(&files, source, &settings, &mut messages).unwrap();
    let Message::Report { report, text, .. } = &messages[0] else { panic!() };
    let rows: Vec<_> =
        report.diagnostics().iter().map(|it| text[..it.span.unwrap().start].matches('\n').count()).collect();
    assert_eq!(rows, [0, 1, 2, 3], "{report:?}");
}

#[test]
fn the_editor_explains_and_renames_a_constant() {
    let text = "CONST TOP=3\nCONST LAST=Top+1\nX=TOP :: CALL S\nSUB S\nY=1 IN[TOP,LAST] :: PRINT \"TOP\"\nSUBEND\n";
    let document = Document::read(&files(&[]), Path::new("p"), text, &Settings::default());
    let at = |part| document.mention_at(text.find(part).unwrap()).unwrap();
    let renaming = |part, name| document.renaming(&at(part).symbol, at(part).span, name);
    assert!(document.help(&at("TOP,").symbol).unwrap().contains("CONST TOP=3"));
    let starts: Vec<_> = renaming("TOP ::", "HIGH").unwrap().iter().map(|span| span.start).collect();
    assert_eq!(starts, ["TOP=", "Top", "TOP ::", "TOP,"].map(|part| text.find(part).unwrap()));
    for (part, name) in [("TOP=", "Y"), ("TOP=", "LAST"), ("X=", "TOP")] {
        assert_eq!(renaming(part, name).unwrap_err().to_string(), format!("the name {name} is taken"));
    }
    assert!(renaming("X=", "Y").is_ok());
}

#[test]
fn gems_calls_keep_fractions_and_yield_to_a_sub() {
    let text = b"10 CALL XB256 :: CALL POKEV(0,161) :: CALL MOVE(1,0,1,32) :: CALL PEEKV(32,A) :: CALL CLEAR
20 CALL HCHAR(1,3,65,1,1,4,66,1) :: CALL GCHAR(1,3,B,1,4,C) :: CALL CLEAR :: CALL COLOR(ALL,16,5) :: CALL PEEKV(2063,D)
30 CALL SPROF :: CALL QUITOF :: CALL SPRON :: CALL PEEK(-31806,E) :: CALL WAIT(2) :: CALL HONK
40 CALL RESTORE(B-10) :: READ F :: PRINT A/2;B;C;D;E;F :: CALL BEEP
50 DATA 1\n60 DATA 2\n70 SUB BEEP :: PRINT \"OWN\" :: SUBEND";
    assert_eq!(words(&[("p", text)]), "80.5 65 66 244 16 2 OWN");
}

#[test]
fn a_load_finds_a_file_whose_name_has_an_extension() {
    let text = b"10 CALL INIT :: CALL LOAD(\"DSK1.TINY.A99\") :: CALL LINK(\"BACK\") :: PRINT \"BACK\"";
    assert_eq!(words(&[("p", text), ("TINY.A99", b" DEF BACK\nBACK RT\n END\n")]), "BACK");
}

#[test]
fn a_mistake_in_a_linked_source_is_told_once() {
    let said = words(&[("p", b"10 CALL INIT :: CALL LOAD(\"DSK1.A\") :: CALL LINK(\"B\")"), ("A", b" .ifdef X\n")]);
    assert_eq!(said.matches("expected .endif").count(), 1, "{said}");
}

#[test]
fn a_short_block_means_what_it_looks_like() {
    for (rows, expected) in [
        ("IF 1 THEN\n GOSUB G\nELSE\n PRINT 1 :: PRINT 2\nENDIF", "G"),
        ("IF 0 THEN\n DATA 1,2\nELSE\n PRINT 3\nENDIF", "3"),
        ("IF 0 THEN\n FOR I=1 TO 2 :: NEXT I\nELSE H\nENDIF", "H"),
    ] {
        let text = format!("{rows}\nEND\nG: PRINT \"G\" :: RETURN\nH: PRINT \"H\"");
        assert_eq!(words(&[("p", text.as_bytes())]), expected, "{rows}");
    }
}

#[test]
fn a_computed_constant_is_a_bound_but_no_parameter() {
    assert_eq!(words(&[("p", b"CONST W=8,N=W*(W-4)\nDIM A(N)\nA(32)=N :: PRINT A(N)")]), "32");
    assert_has(&[("p", b"CONST X=5\nCALL F(1)\nSUB F(X)\nSUBEND")], "X is a constant");
}

#[test]
fn an_underlined_title_and_prompts_are_left_out() {
    for text in [
        "STAR WARS\n=========\n100 PRINT 1\n110 PRINT 2",
        ">LIST\n>100 PRINT 1\n>110 PRINT 2\n>RUN",
        "STAR QUIZ\n>100 PRINT 1\n>110 PRINT 2",
    ] {
        assert_eq!(words(&[("p", text.as_bytes())]), "1 2", "{text}");
    }
}

#[test]
fn run_looks_in_the_folder_that_it_names() {
    let menu = ("menu.bas", &b"10 RUN \"TIPI.GAMES.MAZE\""[..]);
    assert_eq!(words(&[menu, ("maze.bas", b"10 PRINT 1"), ("GAMES/maze.bas", b"10 PRINT 2")]), "2");
}
