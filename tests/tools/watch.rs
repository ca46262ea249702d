//! `xb99 run --watch` as a process.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::harness::{Folder, Peer};

#[test]
fn each_save_starts_the_program_again_and_an_error_ends_nothing() {
    let folder = Folder::with("100 PRINT \"FIRST\"");
    let mut command = folder.command(&["run", "game.bas", "--watch", "--headless"]);
    command.stderr(Stdio::piped());
    let mut peer = Peer::start(command);
    let mut complaints = BufReader::new(peer.child.stderr.take().unwrap()).lines();
    peer.wait_for_row("FIRST");
    folder.write("game.bas", "100 NEXT I");
    assert!(complaints.any(|row| row.unwrap().contains("this NEXT has no FOR")));
    folder.write("new.tmp", "100 PRINT \"SECOND\"");
    std::fs::rename(folder.path("new.tmp"), folder.path("game.bas")).unwrap();
    peer.wait_for_row("SECOND");
    folder.write("game.bas", "100 PRINT \"THIRD\"");
    peer.wait_for_row("THIRD");
}

#[test]
fn an_included_file_is_followed_before_it_is_there() {
    let folder = Folder::with("INCLUDE \"lib/part\"");
    let mut command = folder.command(&["run", "game.bas", "--watch", "--headless"]);
    command.stderr(Stdio::piped());
    let mut peer = Peer::start(command);
    let mut complaints = BufReader::new(peer.child.stderr.take().unwrap()).lines();
    assert!(complaints.any(|row| row.unwrap().contains("there is no file")));
    std::fs::create_dir(folder.path("lib")).unwrap();
    for word in ["FIRST", "SECOND"] {
        folder.write("lib/part", &format!("PRINT \"{word}\""));
        peer.wait_for_row(word);
    }
}
