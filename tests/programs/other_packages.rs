//! T40XB, T80XB, G.E.M. and HMLOADER's programs, where the recorded cases don't reach.

use disks::{Disk, Folder};
use tms9900::asm;
use xb99::run::{Machine, Session, Step, rgb};
use xbcompiler::Options;
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, SaveAs};

use crate::harness::{compile, run_basic, start, text_of};

fn finished(source: &[u8], machine: &Machine) -> Session {
    let mut session = start(&compile(source, &Options::default()), machine);
    session.run_to_end().unwrap();
    session.steps(&[Step::Frames(3)]).unwrap();
    session
}

#[test]
fn eighty_columns_have_half_dots() {
    let source = br#"10 CALL LINK("T80"):: CALL LINK("CHAR",1,"84"):: CALL LINK("HCHAR",1,80,1)
20 CALL LINK("PRINTI",2,76,"RIGHT",5):: CALL LINK("COLOR",16,2)"#;
    let session = finished(source, &Machine::default());
    let picture = session.console.picture();
    let lit: Vec<_> = (0..picture.width()).filter(|&x| picture.row(0)[x] == 15).collect();
    assert_eq!((lit, rgb(picture).len()), (vec![12 + 79 * 6, 12 + 79 * 6 + 5], 512 * 384 * 3));
    assert_eq!(session.screen().lines().nth(1), Some(&*format!("{:>80}", "RIGHT")));
}

#[test]
fn an_error_brings_back_extended_basics_screen() {
    for opener in ["\"T40\"", "\"T80\"", "\"MCOLOR\",4"] {
        assert_eq!(run_basic(&format!("10 CALL LINK({opener}):: PRINT LOG(A)")), "* BAD ARGUMENT IN 10");
    }
}

#[test]
fn fonts_and_memory_come_back_from_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let source = br#"10 CALL LINK("T40"):: CALL LINK("CHAR",4,"44",65,"11"):: CALL LINK("SFONTA","DSK1.F")
20 CALL LINK("CHAR",65,""):: CALL LINK("LFONTA","DSK1.F"):: CALL PEEKV(2304+8*161,A):: CALL LINK("G32")
30 CALL LOAD(12288,7,8):: CALL MSAVE("DSK1.M",12288,2):: CALL LOAD(12289,0):: CALL MLOAD("DSK1.M"):: CALL PEEK(12289,B)
40 OPEN #1:"DSK1.D" :: PRINT #1:9 :: CALL CLSALL :: OPEN #1:"DSK1.D" :: INPUT #1:C :: CALL PEEKV(2304+8*4,D)
50 CALL SFONT("DSK1.G"):: CALL LFONT("DSK1.F"):: CALL CHARPAT(65,P$):: CALL LFONT("DSK1.G"):: PRINT A;B;C;D:P$"#;
    let session = finished(source, &Machine { disks: vec![folder.path().into()], ..Machine::default() });
    assert_eq!(text_of(&session.screen()), "238  8  9  68\n1100000000000000");
    let image = Folder::open(folder.path()).unwrap().read(&"M".parse().unwrap()).unwrap();
    assert_eq!(image.bytes(), [0, 0, 0, 2, 0x30, 0, 7, 8]);
}

#[test]
fn gems_ranges_hold_only_beside_one_of_its_forms() {
    let wide = "10 C=150 :: CALL CHAR(C,RPT$(\"1\",80)):: CALL CHARPAT(C+4,A$):: CALL VERSION(V):: PRINT A$:V";
    assert_eq!(run_basic(wide), "* BAD VALUE IN 10");
    assert_eq!(run_basic(&format!("5 CALL SCREENON\n{wide}")), "1111111111111111\n2.920240206");
    assert_eq!(run_basic(&format!("5 CALL SCREENON\n{wide}\n20 SUB SCREENON :: SUBEND")), "* BAD VALUE IN 10");
}

#[test]
fn a_poke_of_the_sprite_table_moves_the_sprite() {
    let source = "10 CALL SPRITE(#1,65,2,9,9):: CALL POKEV(768,48,69):: CALL POSITION(#1,R,C):: PRINT R;C";
    assert_eq!(run_basic(source), "50  70");
}

/// The code, its table of names, a word and a look-up routine lie as HMLOADER leaves them.
#[test]
fn code_and_sound_lists_that_are_saved_in_a_program_run() {
    let code = " AORG >FF70\nTUNE BYTE 3,>8E,>0F,>92,2,>FE\n DATA TUNE\n BYTE 2,2,0,0,1,>9F,0,0
SEVEN MOV @VALUE,@>3000\n RT\nVALUE DATA 7\n BSS >FF98-$
 TEXT 'TUNE  '\n DATA TUNE\n TEXT 'PLAYHM'\n DATA SEVEN\n TEXT 'SEVEN '\n DATA SEVEN,0\n BSS >FFE6-$\n DATA 0\n";
    let (_, hidden) = asm::assemble(code).unwrap().image();
    let text = br#"3 CALL INIT :: CALL LOAD(8192,255,178)
10 CALL LINK("PLAYHM","TUNE"):: CALL LINK("SEVEN"):: CALL PEEK(12289,A):: CALL WAIT(9):: PRINT A"#;
    let saved = forms::save(&forms::read(text, &mut Report::default()).tokens, &hidden, SaveAs::Program).unwrap();
    let session = finished(saved.bytes(), &Machine::default());
    assert_eq!(text_of(&session.screen()), "7");
    assert_eq!(session.sound().iter().filter(|&&(_, byte)| byte == 0x92).count(), 2);
}
