//! The CALL LINK names of Harry Wilhelm's XB256.

use super::builtin::Table;
use super::params::{BACKGROUND, COLOUR, COLUMN, FOREGROUND, ROW};
use super::{Builtin, Kind, MAX, MIN, Op, Param, fixed, int, op, out, param, text};

const CODE: Param = int("code", 0, 255).target();
const ADDRESS: Param = int("address", 0, 16383).target();
const STRIP: &[Param] = &[CODE, int("count", 1, 33).extent(), int("pixels", 1, 7)];
const STEP: Param = int("step", MIN, MAX);
const TEXT: Param = text("text").extent();

/// Any argument makes a scroll circular, so lowering passes 0 or 1.
const CIRCULAR: &[Param] = &[int("circular", 0, 1)];

pub const FREEZE: Builtin = Builtin::new("FREEZE", "Stops all sprites' motion.", &[op!(FREEZE, &[], SETS_MOTION)]);
pub const THAW: Builtin = Builtin::new("THAW", "Lets sprites move again.", &[op!(THAW, &[], SETS_MOTION)]);

pub const TABLE: Table = Table {
    title: "XB256",
    links: LINKS,
    refused: REFUSED,
    loader: "XB256",
    flags: &["XB256_MODE"],
    video_end: 0x1820,
    ..Table::EMPTY
};

#[rustfmt::skip]
const LINKS: &[Builtin] = &[
    Builtin::special("CAT", "Asks for a drive, and lists its disk. Holding a key pauses the list.", ""),
    Builtin::repeating("CHAR2", "Defines Screen2 patterns, from 16 hex digits each.", &[
        const { *DEFINE_CHARACTERS2 },
    ]),
    Builtin::repeating("CHPAT2", "Reads a Screen2 pattern as 16 hex digits.", &[
        op!(CHARPAT2, &[CODE, param("pattern", Kind::OutText)], STATE),
    ]),
    Builtin::new("CHSET2", "Loads the standard font into 32-127, and its inverse into 160-255.", &[op!(STANDARD_FONT2, &[], RESTYLES)]),
    Builtin::new("CHSETD", "Loads a font with true lower case, and its inverse.", &[op!(DESCENDING_FONT2, &[], RESTYLES)]),
    Builtin::new("CHSETL", "Loads the font with large capitals, and its inverse.", &[op!(LARGE_FONT2, &[], RESTYLES)]),
    Builtin::repeating("COLOR2", "Colours a set of eight Screen2 characters; set 81 is all of them.", &[
        op!(SET_COLOUR2, &[int("set", MIN, MAX).target(), FOREGROUND, BACKGROUND], RESTYLES),
    ]),
    Builtin::new("CRAWL", "Moves the window's text up a pixel. Every 16th call passes a new line.", &[
        op!(CRAWL, &[fixed(0), fixed(-1)], WRITES_CELLS | SCROLLS),
        op!(CRAWL, &[TEXT], WRITES_CELLS | SCROLLS),
    ]),
    Builtin::new("DELAY", "Waits, while sprites and sound go on.", &[op!(DELAY, &[int("milliseconds", 1, 30000)], WAITS)]),
    Builtin::new("DISPLY", "Writes text over all 32 columns, each character `step` cells after the last.", &[
        const { *DISPLAY_TEXT },
        op!(DISPLAY_STEPPED, &[ROW, COLUMN, TEXT, STEP, fixed(1)], WRITES_CELLS | KEEPS_COPY),
        op!(DISPLAY_STEPPED, &[ROW, COLUMN, TEXT, STEP, int("times", 1, MAX)], WRITES_CELLS | KEEPS_COPY),
    ]).written("row,column,text$[,step[,times]]"),
    Builtin::repeating("EARLYC", "Shows a sprite 32 pixels further left.", &[op!(EARLY_CLOCK, &[int("sprite", 1, 28)], CHANGES_SPRITES)]),
    FREEZE,
    Builtin::new("HILITE", "Toggles inverse video in a run of cells.", &[op!(HIGHLIGHT, &[ROW, COLUMN, int("length", 1, 256)], WRITES_CELLS | KEEPS_COPY)]),
    Builtin::repeating("IRND", "Gives a random integer from 0 to limit-1.", &[
        op!(INT_RANDOM, &[int("limit", 1, MAX), out("variable", 0, MAX - 1)], RANDOM),
    ]),
    Builtin::new("PLAY", "Starts the sound list at a video address; 0 stops both players.", &[const { *PLAY_LIST }]),
    Builtin::new("RECALL", "xb99's own, which INCLUDE MUSIC writes: lets sound lists recall earlier passages.", &[op!(ALLOW_RECALLS, &[], SOUNDS)]),
    Builtin::special("RUN", "Runs another compiled program, and keeps the screens.", "file$"),
    Builtin::special("RUNL1", "Goes to the first line of another program, and keeps the variables.", "file$"),
    Builtin::repeating("SCPXDN", "Rotates a stack of Screen2 patterns down.", &[op!(PIXELS_DOWN, STRIP, RESTYLES)]),
    Builtin::repeating("SCPXLF", "Rotates a row of Screen2 patterns left.", &[op!(PIXELS_LEFT, STRIP, RESTYLES)]),
    Builtin::repeating("SCPXRT", "Rotates a row of Screen2 patterns right.", &[op!(PIXELS_RIGHT, STRIP, RESTYLES)]),
    Builtin::repeating("SCPXUP", "Rotates a stack of Screen2 patterns up.", &[op!(PIXELS_UP, STRIP, RESTYLES)]),
    Builtin::new("SCREEN", "Sets the backdrop of the screen that shows.", &[op!(SCREEN_COLOUR, &[COLOUR], RESTYLES)]),
    Builtin::new("SCRLDN", "Scrolls the window down.", &[op!(SCROLL_DOWN, CIRCULAR, SCROLLS | KEEPS_COPY)]).written("[circular]"),
    Builtin::new("SCRLLF", "Scrolls the window left.", &[op!(SCROLL_LEFT, CIRCULAR, SCROLLS | KEEPS_COPY)]).written("[circular]"),
    Builtin::new("SCRLRT", "Scrolls the window right.", &[op!(SCROLL_RIGHT, CIRCULAR, SCROLLS | KEEPS_COPY)]).written("[circular]"),
    Builtin::new("SCRLUP", "Scrolls the window up.", &[op!(SCROLL_UP, CIRCULAR, SCROLLS | KEEPS_COPY)]).written("[circular]"),
    Builtin::new("SCRN1", "Shows Extended BASIC's own screen.", &[op!(SWITCH_SCREEN, &[fixed(0x100)], CLEARS | RESTYLES)]),
    Builtin::new("SCRN2", "Shows the screen that has 256 characters.", &[op!(SWITCH_SCREEN, &[fixed(0x200)], CLEARS | RESTYLES)]),
    Builtin::new("SYNC", "Waits until the frames poked at -1 have passed since the last SYNC.", &[op!(SYNC, &[], WAITS | KEEPS_TIME)]),
    THAW,
    Builtin::repeating("VREAD", "Reads bytes from video memory.", &[
        const { *READ_VIDEO },
    ]),
    Builtin::repeating("VWRITE", "Writes bytes to video memory.", &[const { *WRITE_VIDEO }]),
    Builtin::new("WINDOW", "Sets the rectangle that scrolls.", &[
        op!(SET_WINDOW, &[fixed(1), fixed(1), fixed(24), fixed(32)], STATE),
        op!(SET_WINDOW, &[int("top", 1, 24), int("left", 1, 32), int("bottom", 1, 24), int("right", 1, 32)], STATE),
    ]),
    Builtin::special("XB256", "Does nothing: XB256 is always there.", "[bytes]"),
    Builtin::special("XB256A", "Does nothing: XB256 is always there.", "[bytes]"),
];

pub const DEFINE_CHARACTERS2: &Op = &op!(DEFINE_CHARACTERS2, &[CODE, text("patterns").extent()], RESTYLES | FAILS);
pub const PLAY_LIST: &Op = &op!(PLAY_LIST, &[ADDRESS], SOUNDS);
pub const DISPLAY_TEXT: &Op = &op!(DISPLAY_TEXT, &[ROW, COLUMN, TEXT], WRITES_CELLS | KEEPS_COPY);
pub const DISPLAY_LABELLED: &Op = &op!(DISPLAY_LABELLED, &[ROW, COLUMN, TEXT, TEXT], WRITES_CELLS | KEEPS_COPY);
pub const READ_VIDEO: &Op =
    &op!(READ_VIDEO, &[ADDRESS, int("count", 1, 255).extent(), param("bytes", Kind::OutText)], READS_CELLS);
pub const FLICKER: &Op = &op!(FLICKER, &[], CHANGES_SPRITES);
pub const WRITE_VIDEO: &Op =
    &op!(WRITE_VIDEO, &[ADDRESS, text("bytes").extent()], WRITES_CELLS | RESTYLES | KEEPS_COPY);
pub const WRITE_COMPRESSED: &Op = &op!(WRITE_COMPRESSED, &[text("packed").target()], WRITES_CELLS | RESTYLES);
pub const SET_PATTERNS2: &Op = &op!(SET_PATTERNS2, &[CODE, TEXT], RESTYLES);

/// Names that only the interpreter has a use for, each with the reason.
const REFUSED: &[(&str, &str)] = &[
    ("FIXSND", "it serves XB256's own utilities"),
    ("OFF", "it is for the interpreter's command line"),
    ("SAVEIV", "it is for the interpreter's command line"),
    ("ST2VDP", "it is for the interpreter's command line; `xb99 soundlist` makes sound lists"),
];

const ANY: Param = int("address", MIN, MAX).target();

pub const PEEK_VIDEO: &Op = &op!(PEEK_VIDEO, &[ANY, out("byte", 0, 255)], PEEKS);
pub const POKE_VIDEO: &Op = &op!(POKE_VIDEO, &[ANY, int("byte", MIN, MAX)], WRITES_CELLS | RESTYLES);
pub const MOVE_BYTES: &Op =
    &op!(MOVE_BYTES, &[int("mode", 1, 4), int("from", MIN, MAX), int("to", MIN, MAX), int("count", 0, MAX)], OUTSIDE);
