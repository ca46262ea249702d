//! What the XB 2.9 G.E.M. cartridge adds to Extended BASIC, and the names of the dialects that are not built in.

use super::params::{BACKGROUND, FOREGROUND, PATTERN};
use super::{Builtin, Kind, MAX, MIN, Op, Param, fixed, int, op, out, param, text};

const CRU_BITS: Param = int("bits", 1, 16);
const CRU_ADDRESS: Param = int("address", 0, 4096);
const FILE: Param = text("file");
pub(super) const CHARACTER: Param = int("character", 30, 159);

pub const LOAD_FONT_FILE: &Op = &op!(LOAD_FONT_FILE, &[FILE], RESTYLES | OUTSIDE);
pub const SAVE_FONT_FILE: &Op = &op!(SAVE_FONT_FILE, &[FILE], RESTYLES | OUTSIDE);
pub const LOAD_MEMORY: &Op = &op!(LOAD_MEMORY, &[FILE], OUTSIDE);

/// Any program may call these.
#[rustfmt::skip]
pub const GEM_CALLS: &[Builtin] = &[
    Builtin::special("BEEP", "Starts the tone of a prompt.", ""),
    Builtin::special("BYE", "Ends the program, and goes to the title screen.", ""),
    Builtin::new("CLSALL", "Closes all files.", &[op!(CLOSE_FILES, &[], OUTSIDE)]),
    Builtin::special("HONK", "Starts the tone of an error.", ""),
    Builtin::new("LDCR", "Writes bits to the CRU, lowest first.", &[op!(WRITE_CRU, &[CRU_BITS, CRU_ADDRESS, int("value", MIN, MAX)], OUTSIDE)]),
    Builtin::new("LFONT", "Loads characters 32-127 and the cursor from a file.", &[const { *LOAD_FONT_FILE }]),
    Builtin::special("MLOAD", "Loads a memory image into low memory; with mode 1, runs an option 5 program.", "file$[,mode]"),
    Builtin::special("MOVE", "Copies bytes: mode 1 video to video, 2 video to CPU, 3 CPU to video, 4 CPU to CPU.", "mode,from,to,count"),
    Builtin::new("MSAVE", "Saves memory as an image.", &[op!(SAVE_MEMORY, &[FILE, int("address", MIN, MAX), int("count", 1, 8100)], OUTSIDE)]),
    Builtin::special("MULTI", "Asks for the Multicolor library.", "[files]"),
    Builtin::special("NEW", "Ends the program.", ""),
    Builtin::special("PEEKV", "Reads bytes from video memory.", "address,variable,..."),
    Builtin::special("POKEV", "Stores bytes in video memory.", "address,byte,..."),
    Builtin::special("QUIT", "Is another name for BYE.", ""),
    Builtin::special("QUITOF", "Turns the QUIT key off.", ""),
    Builtin::special("QUITON", "Turns the QUIT key on.", ""),
    Builtin::special("RESTORE", "Goes to the DATA at or after a computed line.", "line"),
    Builtin::special("RUN", "Runs another compiled program, whose name may be computed.", "file$"),
    Builtin::special("RUNL1", "Goes to the first line of another program, and keeps the variables.", "file$"),
    Builtin::new("SCREENOF", "Blanks the picture.", &[op!(SWITCH_PICTURE, &[fixed(0)], RESTYLES)]),
    Builtin::new("SCREENON", "Shows the picture again.", &[op!(SWITCH_PICTURE, &[fixed(0x40)], RESTYLES)]),
    Builtin::new("SFONT", "Saves characters 32-127, with the cursor as the last.", &[const { *SAVE_FONT_FILE }]),
    Builtin::special("SPROF", "Holds all sprites still.", ""),
    Builtin::special("SPRON", "Lets sprites move again.", ""),
    Builtin::new("STCR", "Reads bits from the CRU, lowest first.", &[op!(READ_CRU, &[CRU_BITS, CRU_ADDRESS, out("variable", MIN, MAX)], PEEKS)]),
    Builtin::special("T40XB", "Asks for T40XB.", "[files]"),
    Builtin::special("T80XB", "Asks for T80XB.", "[files]"),
    Builtin::special("TML", "Asks for The Missing Link, with mode 1 for 16 colours or 2 for 2.", "[mode,files]"),
    Builtin::new("WAIT", "Waits, while sprites and sound go on.", &[op!(WAIT_FRAMES, &[int("frames", 0, 16382)], WAITS)]),
    Builtin::special("XB", "Asks for no package. A compiled program has those that it uses.", "[files]"),
    Builtin::special("XB256", "Asks for XB256.", "[files]"),
];

/// XB's calls with the cartridge's ranges, for a program that has a form which XB lacks.
#[rustfmt::skip]
pub const WIDER_CALLS: &[Builtin] = &[
    Builtin::repeating("CHAR", "", &[op!(DEFINE_CHARACTERS, &[CHARACTER.target(), PATTERN], RESTYLES | FAILS)]),
    Builtin::repeating("CHARPAT", "", &[op!(CHARPAT, &[CHARACTER, param("pattern", Kind::OutText)], STATE)]),
    Builtin::repeating("COLOR", "", &[op!(SET_COLOUR, &[int("set", 0, 31).target(), FOREGROUND, BACKGROUND], RESTYLES)]),
];

/// The CALLs of other dialects.
#[rustfmt::skip]
pub const LACKING_CALLS: [(&str, &[&str]); 2] = [
    ("XB 2.9 G.E.M.", &["CAT", "CHIME", "CRASH", "FONT", "INITG", "NYANYA", "PEEKG", "TMLGA", "XXB"]),
    ("RXB", &["HGET", "HPUT", "INVERSE", "JOYMOTION", "MOVES", "ONKEY", "RMOTION", "SWAPCHAR", "SWAPCOLOR", "VGET", "VPUT"]),
];

/// The CALL LINK names of other packages.
#[rustfmt::skip]
pub const LACKING_LINKS: [(&str, &[&str]); 2] = [
    ("XXB", &[
        "ACCEPT", "BAT", "BEEP", "BEGIN", "BL1314", "BYE", "CHANGE", "CHARST", "CHRSET", "CLRTXT", "CLS", "CLSALL", "COLORS", "CPEEK",
        "CPOKE", "DISPLA", "DSPLA", "DSPLAY", "DSPLY", "EA5", "GOSPRT", "GPEEK", "GRAPH", "GRPCOL", "HEXDEC", "HONK", "INIT", "KEYR",
        "LGCAPS", "LOW", "MODE28", "MODE32", "MODE40", "MOVE", "NEW", "NEWCLR", "NEWSET", "NOMOVE", "NOQUIT", "NULLIT", "OKQUIT",
        "PEEKC", "PEEKG", "PEEKV", "POKEC", "POKEV", "PROTEC", "READ", "RELOAD", "RENAME", "RSEC", "SCROFF", "SCRON", "SMCAPS",
        "STSPRT", "TEXT", "TXTCOL", "VDPREG", "VDPWTR", "VPEEK", "VPOKE", "WRITE", "WSEC", "XXB",
    ]),
    ("TMLGA", &["LOAD23", "OFFSET", "SAVE23", "SINPUT"]),
];
