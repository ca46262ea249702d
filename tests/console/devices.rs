//! The devices that programs open besides DSK1 to DSK3, and the names of their files on the host.

use std::fs;

use crate::cli::Folder;

/// The screen's words, after a program has run with the folder `d` as a disk.
fn run(folder: &Folder, program: &str, options: &str) -> String {
    fs::create_dir_all(folder.0.path().join("d")).unwrap();
    fs::write(folder.0.path().join("p.bas"), program).unwrap();
    let screen = folder
        .xb99(format!("run --headless p.bas --do sleep:7 --do screen --disk d {options}").trim_end())
        .unwrap_or_else(|error| error);
    screen.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn what_goes_to_tape_comes_back_in_a_later_run() {
    let folder = Folder::with(&[]);
    let load = "1 OPEN #1:\"CS1\",INPUT,INTERNAL,FIXED 100 :: INPUT #1:A,B$ :: INPUT #1:C :: CLOSE #1 :: PRINT A;B$;C";
    assert!(run(&folder, load, "").contains("I/O ERROR 06"));
    assert!(folder.xb99("run --headless p.bas --disk d").unwrap_err().contains("the cassette, which is blank"));
    run(&folder, "1 OPEN #1:\"CS2\",OUTPUT,INTERNAL,FIXED 100 :: PRINT #1:12,\"ACE\" :: PRINT #1:.5 :: CLOSE #1", "");
    assert!(run(&folder, load, "").starts_with("12 ACE .5"));
    let text = "1 OPEN #1:\"CS1\",OUTPUT,FIXED :: PRINT #1:\"HELLO\" :: CLOSE #1\n2 OPEN #1:\"CS1\",INPUT,FIXED :: INPUT #1:A$ :: PRINT A$";
    assert!(run(&folder, text, "").starts_with("HELLO"));
}

#[test]
fn beside_a_disk_image_the_tape_is_in_a_folder_of_its_own() {
    let program = b"1 OPEN #1:\"CS1\",OUTPUT,FIXED :: PRINT #1:\"HELLO\" :: CLOSE #1\n\
                    2 OPEN #1:\"CS1\",INPUT,FIXED :: INPUT #1:A$ :: PRINT A$";
    let roms = std::env::var("TI_ROMS").map(|roms| format!(" --roms {roms}"));
    for roms in [String::new()].into_iter().chain(roms) {
        let folder = Folder::with(&[("p.bas", program)]);
        folder.xb99("disk new a.dsk").unwrap();
        let blank = folder.read("a.dsk");
        assert!(folder.xb99(&format!("run --headless p.bas --disk a.dsk{roms}")).unwrap().contains("HELLO"));
        assert!(folder.read("a.saves/CS1").starts_with(b"\x07TIFILES") && folder.read("a.dsk") == blank);
    }
}

#[test]
fn the_clock_follows_the_consoles_time() {
    let program = "1 OPEN #1:\"CLOCK\" :: INPUT #1:W$,D$,T$ :: PRINT W$;\" \";D$;\" \";T$\n\
                   2 CALL SOUND(4000,110,30):: CALL SOUND(1,110,30):: INPUT #1:W$,D$,T$ :: PRINT T$";
    let screen = run(&Folder::with(&[]), program, "");
    let seconds: Vec<u8> = screen.split(' ').filter_map(|word| word.strip_prefix("00:00:")?.parse().ok()).collect();
    assert!(screen.starts_with("1 06/01/81") && (4..=5).contains(&(seconds[1] - seconds[0])), "{screen}");
}

#[test]
fn rs232_prints_to_its_own_file() {
    let folder = Folder::with(&[]);
    let program = "1 OPEN #1:\"RS232/2.BA=9600.LF\" :: PRINT #1:\"OUT\" :: CLOSE #1";
    assert!(run(&folder, program, "").contains("I/O ERROR"));
    run(&folder, program, "--rs232 serial");
    assert_eq!(folder.read("serial"), b"OUT\r");
}

#[test]
fn paths_lead_into_subfolders_and_never_out() {
    let folder = Folder::with(&[("SECRET", b"7\n")]);
    fs::create_dir_all(folder.0.path().join("d/games/DEEP")).unwrap();
    let program = "1 OPEN #1:\"DSK1.GAMES.DEEP.BEST\" :: PRINT #1:42 :: CLOSE #1\n\
                   2 OPEN #1:\"TIPI.GAMES.DEEP.BEST\",INPUT :: INPUT #1:A :: CLOSE #1\n\
                   3 OPEN #1:\"TIPI.GAMES.DEEP.\",INPUT,RELATIVE,INTERNAL :: INPUT #1:D$ :: INPUT #1:N$ :: PRINT A;N$";
    assert!(run(&folder, program, "").starts_with("42 BEST"));
    assert!(folder.read("d/games/DEEP/BEST").starts_with(b"\x07TIFILES"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.0.path(), folder.0.path().join("d/UP")).unwrap();
    for path in ["DSK1.UP.SECRET", "TIPI...SECRET", "DSK1.//.SECRET", "DSK1./.SECRET", "DSK1.///SECRET"] {
        let screen = run(&folder, &format!("1 OPEN #1:\"{path}\",INPUT :: INPUT #1:A :: PRINT A"), "");
        assert!(screen.contains("I/O ERROR"), "{path}: {screen}");
    }
}

#[test]
fn there_is_a_fourth_drive() {
    let folder = Folder::with(&[]);
    folder.xb99("disk new four.dsk").unwrap();
    run(&folder, "1 OPEN #1:\"DSK4.NOTE\" :: PRINT #1:1 :: CLOSE #1", "--disk d --disk d --disk four.dsk");
    assert!(folder.xb99("disk list four.dsk").unwrap().contains("NOTE"));
}

#[test]
fn a_slash_is_a_period_on_the_host_and_other_spellings_are_still_read() {
    let folder = Folder::with(&[]);
    let write = |name: &str, value: u8| format!("OPEN #1:\"DSK1.{name}\",OUTPUT :: PRINT #1:{value} :: CLOSE #1");
    run(&folder, &format!("1 {}\n2 {}\n3 {}", write("LEVEL/1", 1), write("LEVEL", 2), write("OLD/1", 3)), "");
    let disk = folder.0.path().join("d");
    assert!(disk.join("LEVEL.1").is_file() && disk.join("LEVEL").is_file());
    // As 0.1.0 spelt it
    fs::rename(disk.join("OLD.1"), disk.join("OLD%2F1")).unwrap();
    fs::write(disk.join("scores"), "4\n").unwrap();
    fs::write(disk.join("BARE.5"), "5\n").unwrap();
    let program = "1 FOR I=1 TO 5 :: READ N$ :: OPEN #1:\"DSK1.\"&N$,INPUT :: INPUT #1:A :: CLOSE #1 :: PRINT A;:: NEXT I\n\
                   2 DATA LEVEL/1,LEVEL,OLD/1,SCORES,BARE/5";
    assert!(run(&folder, program, "").starts_with("1 2 3 4 5"));
}
