//! The CALL LINK names that HMLOADER adds to a program, and the object files that have them.

use super::builtin::Table;
use super::xb256::{FLICKER, WRITE_COMPRESSED};
use super::{Builtin, Op, op, text};

#[rustfmt::skip]
pub const TABLE: Table = Table {
    title: "Beside any package",
    links: &[
        Builtin::repeating("CWRITE", "Unpacks a compressed string into video memory.", &[const { *WRITE_COMPRESSED }]),
        Builtin::new("FLICK", "Rotates the moving sprites' priorities, so that a fifth on a row flickers.", &[const { *FLICKER }]),
        Builtin::new("FLICKX", "Ends FLICK.", &[op!(END_FLICKER, &[], CHANGES_SPRITES)]),
        Builtin::new("PLAYHM", "Starts a sound list that is linked with the program, or saved in it.", &[const { *PLAY_NAMED_LIST }]),
        Builtin::repeating("WRITEC", "Is another name for CWRITE.", &[const { *WRITE_COMPRESSED }]),
    ],
    ..Table::EMPTY
};

pub const PLAY_NAMED_LIST: &Op = &op!(PLAY_NAMED_LIST, &[text("name")], SOUNDS | FAILS);

/// Without another package, these use XB256's map of video memory.
pub const IN_XB256: [&str; 4] = ["CWRITE", "FLICK", "FLICKX", "WRITEC"];

/// What programs CALL LOAD in order to get routines that are built in.
pub const OBJECT_FILES: [&str; 5] = ["HMSOUND", "HWFLICKER", "MCOLOR", "MCOLORC", "TMLCWRITE"];
