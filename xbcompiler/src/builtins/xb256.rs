//! The CALL LINK names of Harry Wilhelm's XB256, and the calls that his compiler adds.

use super::calls::{BACKGROUND, COLOUR, COLUMN, FOREGROUND, ROW, device};
use super::{Builtin, Effect, Kind, MAX, MIN, Op, Param, fixed, int, out, param, text};

const CODE: Param = int("code", 0, 255);
const ADDRESS: Param = int("address", 0, 16383);
const STRIP: &[Param] = &[CODE, int("count", 1, 33), int("pixels", 1, 7)];
const STEP: Param = int("step", MIN, MAX);
const TEXT: Param = text("text");

/// Any argument makes a scroll circular, so lowering passes 0 or 1.
const CIRCULAR: &[Param] = &[int("circular", 0, 1)];

pub const FREEZE: Builtin = Builtin::new("FREEZE", "Stops all sprites' motion.", &[device("FREEZE", &[])]);
pub const THAW: Builtin = Builtin::new("THAW", "Lets sprites move again.", &[device("THAW", &[])]);

#[rustfmt::skip]
pub const XB256_LINKS: &[Builtin] = &[
    Builtin::special("CAT", "Asks for a drive, and lists its disk. Holding a key pauses the list.", ""),
    Builtin::repeating("CHAR2", "Defines Screen2 patterns, from 16 hex digits each.", &[
        device("DEFINE_CHARACTERS2", &[CODE, text("patterns")]),
    ]),
    Builtin::repeating("CHPAT2", "Reads a Screen2 pattern as 16 hex digits.", &[
        device("CHARPAT2", &[CODE, param("pattern", Kind::OutText)]),
    ]),
    Builtin::new("CHSET2", "Loads the standard font into 32-127, and its inverse into 160-255.", &[device("STANDARD_FONT2", &[])]),
    Builtin::new("CHSETD", "Loads a font with true lower case, and its inverse.", &[device("DESCENDING_FONT2", &[])]),
    Builtin::new("CHSETL", "Loads the font with large capitals, and its inverse.", &[device("LARGE_FONT2", &[])]),
    Builtin::repeating("COLOR2", "Colours a set of eight Screen2 characters; set 81 is all of them.", &[
        device("SET_COLOUR2", &[int("set", MIN, MAX), FOREGROUND, BACKGROUND]),
    ]),
    Builtin::new("CRAWL", "Moves the window's text up a pixel. Every 16th call passes a new line.", &[
        device("CRAWL", &[fixed(0), fixed(-1)]),
        device("CRAWL", &[TEXT]),
    ]),
    Builtin::repeating("CWRITE", "Unpacks a compressed string into video memory.", &[device("WRITE_COMPRESSED", &[text("packed")])]),
    Builtin::new("DELAY", "Waits, while sprites and sound go on.", &[device("DELAY", &[int("milliseconds", 1, 30000)])]),
    Builtin::new("DISPLY", "Writes text over all 32 columns, each character `step` cells after the last.", &[
        device("DISPLAY_TEXT", &[ROW, COLUMN, TEXT]),
        device("DISPLAY_STEPPED", &[ROW, COLUMN, TEXT, STEP, fixed(1)]),
        device("DISPLAY_STEPPED", &[ROW, COLUMN, TEXT, STEP, int("times", 1, MAX)]),
    ]).written("row,column,text$[,step[,times]]"),
    Builtin::repeating("EARLYC", "Shows a sprite 32 pixels further left.", &[device("EARLY_CLOCK", &[int("sprite", 1, 28)])]),
    Builtin::new("FLICK", "Rotates the moving sprites' priorities, so that a fifth on a row flickers.", &[device("FLICKER", &[])]),
    Builtin::new("FLICKX", "Ends FLICK.", &[device("END_FLICKER", &[])]),
    FREEZE,
    Builtin::new("HILITE", "Toggles inverse video in a run of cells.", &[device("HIGHLIGHT", &[ROW, COLUMN, int("length", 1, 256)])]),
    Builtin::repeating("IRND", "Gives a random integer from 0 to limit-1.", &[
        Op::new("INT_RANDOM", &[int("limit", 1, MAX), out("variable", 0, MAX - 1)], Effect::State),
    ]),
    Builtin::new("PLAY", "Starts the sound list at a video address; 0 stops both players.", &[device("PLAY_LIST", &[ADDRESS])]),
    Builtin::special("RUN", "Runs another compiled program, and keeps the screens.", "file$"),
    Builtin::special("RUNL1", "Goes to the first line of another program, and keeps the variables.", "file$"),
    Builtin::repeating("SCPXDN", "Rotates a stack of Screen2 patterns down.", &[device("PIXELS_DOWN", STRIP)]),
    Builtin::repeating("SCPXLF", "Rotates a row of Screen2 patterns left.", &[device("PIXELS_LEFT", STRIP)]),
    Builtin::repeating("SCPXRT", "Rotates a row of Screen2 patterns right.", &[device("PIXELS_RIGHT", STRIP)]),
    Builtin::repeating("SCPXUP", "Rotates a stack of Screen2 patterns up.", &[device("PIXELS_UP", STRIP)]),
    Builtin::new("SCREEN", "Sets the backdrop of the screen that shows.", &[device("SCREEN_COLOUR", &[COLOUR])]),
    Builtin::new("SCRLDN", "Scrolls the window down.", &[device("SCROLL_DOWN", CIRCULAR)]).written("[circular]"),
    Builtin::new("SCRLLF", "Scrolls the window left.", &[device("SCROLL_LEFT", CIRCULAR)]).written("[circular]"),
    Builtin::new("SCRLRT", "Scrolls the window right.", &[device("SCROLL_RIGHT", CIRCULAR)]).written("[circular]"),
    Builtin::new("SCRLUP", "Scrolls the window up.", &[device("SCROLL_UP", CIRCULAR)]).written("[circular]"),
    Builtin::new("SCRN1", "Shows Extended BASIC's own screen.", &[device("SWITCH_SCREEN", &[fixed(0x100)])]),
    Builtin::new("SCRN2", "Shows the screen that has 256 characters.", &[device("SWITCH_SCREEN", &[fixed(0x200)])]),
    Builtin::new("SYNC", "Waits until the frames poked at -1 have passed since the last SYNC.", &[device("SYNC", &[])]),
    THAW,
    Builtin::repeating("VREAD", "Reads bytes from video memory.", &[
        device("READ_VIDEO", &[ADDRESS, int("count", 1, 255), param("bytes", Kind::OutText)]),
    ]),
    Builtin::repeating("VWRITE", "Writes bytes to video memory.", &[device("WRITE_VIDEO", &[ADDRESS, text("bytes")])]),
    Builtin::new("WINDOW", "Sets the rectangle that scrolls.", &[
        device("SET_WINDOW", &[fixed(1), fixed(1), fixed(24), fixed(32)]),
        device("SET_WINDOW", &[int("top", 1, 24), int("left", 1, 32), int("bottom", 1, 24), int("right", 1, 32)]),
    ]),
    Builtin::special("XB256", "Does nothing: XB256 is always there.", "[bytes]"),
    Builtin::special("XB256A", "Does nothing: XB256 is always there.", "[bytes]"),
];

pub const SET_PATTERNS2: &Op = &device("SET_PATTERNS2", &[CODE, TEXT]);

/// Names that only the interpreter has a use for, each with the reason.
pub const XB256_REFUSED: &[(&str, &str)] = &[
    ("FIXSND", "it serves XB256's own utilities"),
    ("OFF", "it is for the interpreter's command line"),
    ("SAVEIV", "it is for the interpreter's command line"),
    ("ST2VDP", "it is for the interpreter's command line; `xb99 soundlist` makes sound lists"),
];

const ANY: Param = int("address", MIN, MAX);
const CRU_BITS: Param = int("bits", 1, 16);
const CRU_ADDRESS: Param = int("address", 0, 4096);

pub const PEEK_VIDEO: &Op = &device("PEEK_VIDEO", &[ANY, out("byte", 0, 255)]);
pub const POKE_VIDEO: &Op = &device("POKE_VIDEO", &[ANY, int("byte", MIN, MAX)]);
pub const MOVE_BYTES: &Op =
    &device("MOVE_BYTES", &[int("mode", 1, 4), int("from", MIN, MAX), int("to", MIN, MAX), int("count", 0, MAX)]);

/// Subprograms of the XB 2.9 G.E.M. cartridge, which the integer dialect has.
#[rustfmt::skip]
pub const INTEGER_CALLS: &[Builtin] = &[
    Builtin::new("LDCR", "Writes bits to the CRU, lowest first.", &[device("WRITE_CRU", &[CRU_BITS, CRU_ADDRESS, int("value", MIN, MAX)])]),
    Builtin::special("MOVE", "Copies bytes: mode 1 video to video, 2 video to CPU, 3 CPU to video, 4 CPU to CPU.", "mode,from,to,count"),
    Builtin::special("PEEKV", "Reads bytes from video memory.", "address,variable,..."),
    Builtin::special("POKEV", "Stores bytes in video memory.", "address,byte,..."),
    Builtin::new("STCR", "Reads bits from the CRU, lowest first.", &[device("READ_CRU", &[CRU_BITS, CRU_ADDRESS, out("variable", MIN, MAX)])]),
];
