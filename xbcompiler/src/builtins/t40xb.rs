//! The CALL LINK names of Harry Wilhelm's T40XB and T80XB, which differ in their width.

use super::builtin::Table;
use super::gem::{LOAD_FONT_FILE, SAVE_FONT_FILE};
use super::params::{BACKGROUND, FOREGROUND};
use super::{Builtin, Kind, Op, Param, fixed, int, op, param, text};

const ROW: Param = int("row", 1, 24).target();
/// One below the last scrolls.
const ROW_OR_BELOW: Param = int("row", 1, 25).target();
const CODE: Param = int("code", 0, 223);
const COUNT: Param = int("count", 1, 1920).extent();
const TIMES: Param = int("times", 1, 24);
const FILE: Param = text("file");
const SPACE: Param = fixed(32);
const INVERSE_SPACE: Param = fixed(128);
const LOAD: Param = fixed(0x500);
const SAVE: Param = fixed(0x600);
const PRINTED: &str = "row,column,value[,length],...";
const ASKED: &str = "row,column,variable[,length[,offer$]]";
const NO_STOCK_FONTS: &str = "the cartridge's fonts are not built in; LFONTA and LFONTI load them from files";

#[rustfmt::skip]
macro_rules! table {
    ($width:literal, $show:literal, $name:literal, $flags:expr) => {{
        const COLUMN: Param = int("column", 1, $width).target();
        Table {
            title: $name,
            links: &[
                Builtin::special("CAT", "Shows Extended BASIC's screen, asks for a drive, and lists its disk.", ""),
                Builtin::repeating("CHAR", "Defines patterns, from 16 hex digits each. Codes 32-127 also get their inverse, 96 further on.", &[
                    op!(DEFINE_TEXT_CHARACTERS, &[CODE.target(), text("patterns").extent()], RESTYLES | FAILS),
                ]),
                Builtin::new("CLS", "Fills the text screen with spaces.", &[op!(CLEAR_TEXT, &[SPACE], CLEARS)]),
                Builtin::new("CLSI", "Fills the text screen with inverse spaces.", &[op!(CLEAR_TEXT, &[INVERSE_SPACE], CLEARS)]),
                Builtin::new("CLW", "Fills the window with spaces.", &[op!(CLEAR_TEXT_WINDOW, &[SPACE], DRAWS)]),
                Builtin::new("CLWI", "Fills the window with inverse spaces.", &[op!(CLEAR_TEXT_WINDOW, &[INVERSE_SPACE], DRAWS)]),
                Builtin::new("COLOR", "Sets the two colours of the text screen.", &[op!(COLOUR_TEXT, &[FOREGROUND, BACKGROUND], RESTYLES)]),
                Builtin::new("G32", "Shows Extended BASIC's own screen.", &[const { *STANDARD_MODE }]),
                Builtin::repeating("HCHAR", "Puts a character on the text screen, repeated to the right.", &[
                    op!(REPEAT_TEXT, &[ROW_OR_BELOW, COLUMN, CODE, fixed(1), fixed(1)], DRAWS),
                    op!(REPEAT_TEXT, &[ROW_OR_BELOW, COLUMN, CODE, COUNT, fixed(1)], DRAWS),
                ]),
                Builtin::special("INPUT", "Reads a string or a number in the window. A negative length keeps what the cells hold.", ASKED),
                Builtin::special("INPUTI", "Is INPUT in the inverse font.", ASKED),
                Builtin::repeating("INVERT", "Toggles inverse video in a run of cells.", &[
                    op!(INVERT_TEXT, &[ROW, COLUMN, int("length", 1, 1920).extent()], DRAWS),
                ]),
                Builtin::new("LFONT", "Loads the font of Extended BASIC's screen from a file.", &[const { *LOAD_FONT_FILE }]),
                Builtin::new("LFONTA", "Loads codes 32-127 from a file, and their inverse.", &[op!(MOVE_TEXT_FONT, &[FILE, LOAD, fixed(32)], RESTYLES | OUTSIDE)]),
                Builtin::new("LFONTI", "Loads codes 128-223 from a file.", &[op!(MOVE_TEXT_FONT, &[FILE, LOAD, fixed(128)], RESTYLES | OUTSIDE)]),
                Builtin::new("NOWRAP", "Turns word wrap off, as it is at first.", &[op!(SET_TEXT_WRAP, &[fixed(0)], STATE)]),
                Builtin::special("OFF", "Does nothing: the package is always there.", ""),
                Builtin::special("PRINT", "Prints in the window. With no length, it clears the rest of the row.", PRINTED),
                Builtin::special("PRINTI", "Is PRINT in the inverse font.", PRINTED),
                Builtin::new("SCROLI", "Scrolls the window up, and inverse spaces come in.", &[
                    op!(SCROLL_TEXT, &[fixed(1), INVERSE_SPACE], DRAWS),
                    op!(SCROLL_TEXT, &[TIMES, INVERSE_SPACE], DRAWS),
                ]),
                Builtin::new("SCROLL", "Scrolls the window up.", &[
                    op!(SCROLL_TEXT, &[fixed(1), SPACE], DRAWS),
                    op!(SCROLL_TEXT, &[TIMES, SPACE], DRAWS),
                ]),
                Builtin::new("SFONT", "Saves the font of Extended BASIC's screen.", &[const { *SAVE_FONT_FILE }]),
                Builtin::new("SFONTA", "Saves codes 32-127.", &[op!(MOVE_TEXT_FONT, &[FILE, SAVE, fixed(32)], OUTSIDE)]),
                Builtin::new($show, "Shows the text screen. The first call clears it and loads its font.", &[op!(SHOW_TEXT, &[], CLEARS | RESTYLES)]),
                Builtin::special($name, "Does nothing: the package is always there.", "[bytes]"),
                Builtin::repeating("VCHAR", "Puts a character on the text screen, repeated downward.", &[
                    op!(REPEAT_TEXT, &[ROW_OR_BELOW, COLUMN, CODE, fixed(1), fixed($width)], DRAWS),
                    op!(REPEAT_TEXT, &[ROW_OR_BELOW, COLUMN, CODE, COUNT, fixed($width)], DRAWS),
                ]),
                Builtin::new("WINDOW", "Sets the rectangle for PRINT, INPUT, SCROLL and CLW.", &[
                    op!(SET_TEXT_WINDOW, &[fixed(1), fixed(1), fixed(24), fixed($width)], STATE),
                    op!(SET_TEXT_WINDOW, &[int("top", 1, 24), int("left", 1, $width), int("bottom", 1, 24), int("right", 1, $width)], STATE | FAILS),
                ]),
                Builtin::new("WRAP", "Turns word wrap on.", &[op!(SET_TEXT_WRAP, &[fixed(1)], STATE)]),
            ],
            refused: &[("FONTA", NO_STOCK_FONTS), ("FONTI", NO_STOCK_FONTS)],
            loader: $name,
            openers: &[$show, $name],
            flags: $flags,
            video_end: 0x1900,
        }
    }};
}

pub const FORTY: Table = table!(40, "T40", "T40XB", &["TEXT_MODE"]);
pub const EIGHTY: Table = table!(80, "T80", "T80XB", &["TEXT_MODE", "WIDE_TEXT"]);

pub const STANDARD_MODE: &Op = &op!(STANDARD_MODE, &[], CLEARS | RESTYLES);

// The routines check a place against the window. Their last parameter is what the font adds to a code.
const COLUMN: Param = int("column", 1, 80).target();
const LENGTH: Param = int("length", 0, 255);
const FONT: Param = int("", 0, 96);
pub const PRINT_STRING: &Op =
    &op!(PRINT_IN_WINDOW, &[ROW_OR_BELOW, COLUMN, text("").extent(), LENGTH, FONT], DRAWS | FAILS);
pub const PRINT_NUMBER: &Op =
    &op!(PRINT_NUMBER_IN_WINDOW, &[ROW_OR_BELOW, COLUMN, param("", Kind::Number), LENGTH, FONT], DRAWS | FAILS);
pub const INPUT: &Op =
    &op!(INPUT_IN_WINDOW, &[ROW_OR_BELOW, COLUMN, int("length", -255, 255), text(""), FONT], DRAWS | ASKS | FAILS);
