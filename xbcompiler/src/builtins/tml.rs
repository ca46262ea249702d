//! The CALL LINK names of Harry Wilhelm's The Missing Link.

use super::builtin::Table;
use super::params::{BACKGROUND, COLOUR, FOREGROUND};
use super::xb256::{FREEZE, THAW};
use super::{Builtin, Kind, MAX, MIN, Op, Param, fixed, int, op, out, param, text};

const fn any(name: &'static str) -> Param {
    int(name, MIN, MAX)
}

const ROW: Param = param("row", Kind::Clamped);
const COLUMN: Param = param("column", Kind::Clamped);
const ENDS: &[Param] = &[ROW, COLUMN, ROW, COLUMN];
const RADIUS: Param = any("radius");
const SCREEN_ROW: Param = int("row", 1, 192);
const SCREEN_COLUMN: Param = int("column", 1, 240);
const FRAME_ROW: Param = int("row", 0, 193);
const FRAME_COLUMN: Param = int("column", 0, 241);
const PEN_ROW: Param = int("row", 0, 192);
const PEN_COLUMN: Param = int("column", 0, 240);
const FLAG: Param = any("flag");
const NAME: Param = text("name");
const LOAD: Param = fixed(0x500);
const SAVE: Param = fixed(0x600);

const SPRITE: Param = int("sprite", 1, 32);
const SPRITES: Param = int("sprite", 0, MAX).target();
const PATTERN: Param = int("pattern", 0, 32);
const SPRITE_COLOUR: Param = int(COLOUR.name, 0, MAX);
const VELOCITY: Param = any("velocity");
const SAME: Param = fixed(0);
const SAME_VELOCITY: Param = fixed(MIN);
const SQUARE: Param = out("square", 0, MAX);
const GIVEN_TEXT: Param = param("text", Kind::OutText);

const HUE: &[Param] = &[FOREGROUND, BACKGROUND];
const SET_HUE: &Op = &op!(SET_HUE, HUE, STATE);

pub const TABLE: Table = Table {
    title: "The Missing Link",
    links: LINKS,
    refused: REFUSED,
    loader: "TML",
    flags: &["BITMAP_MODE"],
    video_end: 0x4000,
    ..Table::EMPTY
};

#[rustfmt::skip]
const LINKS: &[Builtin] = &[
    Builtin::new("BITMAP", "Shows the bitmap again, in its starting colours.", &[op!(BITMAP_SCREEN, &[], CLEARS)]),
    Builtin::new("BOX", "Draws a rectangle.", &[op!(BOX, ENDS, DRAWS)]).written("row,column,row,column[,foreground,background]").then(SET_HUE),
    Builtin::new("CHAR", "Defines up to 15 patterns: 1-32 are for sprites, 33-127 for text.", &[
        const { *DEFINE_BITMAP_CHARACTERS },
    ]),
    Builtin::new("CHSIZE", "Sets the size of a character's cell.", &[op!(SET_CELL_SIZE, &[int("width", 1, 8), int("height", 1, 12)], STATE)]),
    Builtin::new("CIRCLE", "Draws a circle, less the arcs that add up to `hide`.", &[
        op!(CIRCLE, &[ROW, COLUMN, RADIUS, fixed(0)], DRAWS),
        op!(CIRCLE, &[ROW, COLUMN, RADIUS, int("hide", 0, 255)], DRAWS),
    ]).written("row,column,radius[,hide[,foreground,background]]").then(SET_HUE),
    Builtin::new("CLEAR", "Turns every pixel off.", &[op!(CLEAR_BITMAP, &[], CLEARS)]),
    Builtin::new("COLOR", "Colours the whole screen, and sets the pen's hue.", &[op!(COLOUR_BITMAP, HUE, RESTYLES)]),
    Builtin::new("DECHEX", "Defines character 127 from eight decimal numbers, and gives its hex digits.", &[
        op!(DECIMAL_PATTERN, &[text("numbers"), GIVEN_TEXT], RESTYLES | FAILS),
    ]).written("numbers$[,digits$]"),
    Builtin::new("DELSPR", "Takes sprites off the screen; 0 is all of them.", &[op!(DELETE_BITMAP_SPRITES, &[SPRITES], CHANGES_SPRITES)]),
    Builtin::new("DSTNCE", "Gives the square of a distance, at most 32767.", &[
        op!(BITMAP_SPRITES_DISTANCE, &[SPRITE, SPRITE, SQUARE], WATCHES_SPRITES),
        op!(BITMAP_DISTANCE_TO, &[SPRITE, ROW, COLUMN, SQUARE], WATCHES_SPRITES),
    ]),
    Builtin::new("DUMP", "Prints the pixels on an Epson printer at PIO.", &[op!(DUMP, &[], OUTSIDE)]),
    Builtin::new("FILL", "Touches every pixel of the window, or of a rectangle in it.", &[
        op!(FILL, &[fixed(1), fixed(1), fixed(192), fixed(240)], DRAWS),
        op!(FILL, &[SCREEN_ROW, SCREEN_COLUMN, SCREEN_ROW, SCREEN_COLUMN], DRAWS),
    ]),
    Builtin::new("FORMAT", "Sets how PRINT shows numbers.", &[
        op!(SET_FORMAT, &[fixed(0), fixed(-1)], STATE),
        op!(SET_FORMAT, &[any("code"), fixed(-1)], STATE),
        op!(SET_FORMAT, &[any("code"), int("before", 0, 32), int("after", 0, 32)], STATE),
    ]).written("[code[,before,after]]"),
    FREEZE,
    Builtin::new("FWD", "Moves the turtle ahead, then turns it. With the 1 it comes back.", &[
        op!(FORWARD, &[any("distance"), fixed(0), fixed(0)], DRAWS),
        op!(FORWARD, &[any("distance"), any("angle"), fixed(0)], DRAWS),
        op!(FORWARD, &[any("distance"), any("angle"), FLAG], DRAWS),
    ]).written("distance[,angle[,1]]"),
    Builtin::new("GETPAT", "Reads 8x8 pixels as eight decimal numbers, and into character 127.", &[
        op!(GET_PATTERN, &[SCREEN_ROW, SCREEN_COLUMN, GIVEN_TEXT], STATE),
    ]),
    Builtin::new("GETPEN", "Reads the turtle's place and heading.", &[
        op!(GET_PEN, &[out("row", -1024, 1023), out("column", -1024, 1023), out("heading", 0, 359)], STATE),
    ]),
    Builtin::new("GETPIX", "Reads a pixel, and its strip's colours.", &[
        op!(GET_PIXEL, &[SCREEN_ROW, SCREEN_COLUMN, out("on", 0, 1), out("foreground", 1, 16), out("background", 1, 16)], STATE),
    ]).written("row,column,on[,foreground,background]"),
    Builtin::new("GRAFIX", "Shows Extended BASIC's text screen. The bitmap's pixels are kept.", &[op!(TEXT_SCREEN, &[], CLEARS)]),
    Builtin::special("INPUT", "Reads a string or a number from the keyboard.", "row,column,variable[,length[,offer$]]"),
    Builtin::new("LINE", "Draws a line.", &[op!(LINE, ENDS, DRAWS)]).written("row,column,row,column[,foreground,background]").then(SET_HUE),
    Builtin::new("LOADP", "Loads a TI-Artist picture; with the 1, only its pixels.", &[
        op!(MOVE_PICTURE, &[NAME, fixed(0), LOAD], DRAWS | OUTSIDE),
        op!(MOVE_PICTURE, &[NAME, FLAG, LOAD], DRAWS | OUTSIDE),
    ]).written("name$[,1]"),
    Builtin::new("PD", "Pen down: pixels are turned on.", &[op!(SET_PEN, &[fixed(0)], STATE)]),
    Builtin::new("PE", "Pen erase: pixels are turned off.", &[op!(SET_PEN, &[fixed(2)], STATE)]),
    Builtin::new("PENHUE", "Sets the colours of the strips that the pen touches; 1,1 keeps theirs.", &[op!(SET_HUE, HUE, STATE)]),
    Builtin::new("PIXEL", "Touches one pixel.", &[op!(PIXEL, &[ROW, COLUMN], DRAWS)]).written("row,column[,foreground,background]").then(SET_HUE),
    Builtin::new("PR", "Pen reverse: pixels are inverted.", &[op!(SET_PEN, &[fixed(4)], STATE)]),
    Builtin::special("PRINT", "Prints in the window with word wrap, and moves row and column variables on.", "row,column,value[,rest$]"),
    Builtin::new("PU", "Pen up: only colours change.", &[op!(SET_PEN, &[fixed(6)], STATE)]),
    Builtin::new("PUTPEN", "Puts the turtle somewhere; a 0 keeps that coordinate.", &[
        op!(PUT_PEN, &[PEN_ROW, PEN_COLUMN, fixed(0), fixed(0)], STATE),
        op!(PUT_PEN, &[PEN_ROW, PEN_COLUMN, any("heading"), fixed(1)], STATE),
    ]).written("row,column[,heading]"),
    Builtin::new("REVWIN", "Toggles drawing outside the window instead of inside.", &[op!(REVERSE_WINDOW, &[], STATE)]),
    Builtin::new("SAVEP", "Saves a TI-Artist picture; with the 1, only its pixels.", &[
        op!(MOVE_PICTURE, &[NAME, fixed(0), SAVE], DRAWS | OUTSIDE),
        op!(MOVE_PICTURE, &[NAME, FLAG, SAVE], DRAWS | OUTSIDE),
    ]).written("name$[,1]"),
    Builtin::new("SPRITE", "Makes or changes sprites. 100*count+first is a range, and a 0 keeps a value.", &[
        op!(SET_SPRITES, &[SPRITES, PATTERN, SAME, SAME, SAME, SAME_VELOCITY, SAME_VELOCITY], CHANGES_SPRITES | SETS_MOTION),
        op!(SET_SPRITES, &[SPRITES, PATTERN, SPRITE_COLOUR, SAME, SAME, SAME_VELOCITY, SAME_VELOCITY], CHANGES_SPRITES | SETS_MOTION),
        op!(SET_SPRITES, &[SPRITES, PATTERN, SPRITE_COLOUR, ROW, SAME, SAME_VELOCITY, SAME_VELOCITY], CHANGES_SPRITES | SETS_MOTION),
        op!(SET_SPRITES, &[SPRITES, PATTERN, SPRITE_COLOUR, ROW, COLUMN, SAME_VELOCITY, SAME_VELOCITY], CHANGES_SPRITES | SETS_MOTION),
        op!(SET_SPRITES, &[SPRITES, PATTERN, SPRITE_COLOUR, ROW, COLUMN, VELOCITY, SAME_VELOCITY], CHANGES_SPRITES | SETS_MOTION),
        op!(SET_SPRITES, &[SPRITES, PATTERN, SPRITE_COLOUR, ROW, COLUMN, VELOCITY, VELOCITY], CHANGES_SPRITES | SETS_MOTION),
    ]).written("sprite,pattern[,colour[,row,column[,row-velocity,column-velocity]]]"),
    Builtin::new("SPRPOS", "Reads where a sprite is.", &[
        op!(BITMAP_SPRITE_POSITION, &[SPRITE, out("row", 1, 256), out("column", 1, 256)], WATCHES_SPRITES),
    ]),
    THAW,
    Builtin::new("TML16", "Chooses 16 colours, and shows the bitmap.", &[op!(BITMAP_SCREEN, &[], CLEARS)]),
    Builtin::new("TML2", "Chooses 2 colours for the whole program, and shows the bitmap.", &[op!(BITMAP_SCREEN, &[], CLEARS)]),
    Builtin::new("TURN", "Turns the turtle clockwise.", &[op!(TURN, &[any("angle")], STATE)]),
    Builtin::new("WINDOW", "Sets the window by its frame, which the 1 draws.", &[
        op!(SET_FRAME, &[fixed(0), fixed(0), fixed(193), fixed(241), fixed(0)], DRAWS),
        op!(SET_FRAME, &[FRAME_ROW, FRAME_COLUMN, FRAME_ROW, FRAME_COLUMN, fixed(0)], DRAWS),
        op!(SET_FRAME, &[FRAME_ROW, FRAME_COLUMN, FRAME_ROW, FRAME_COLUMN, FLAG], DRAWS),
    ]).written("[top,left,bottom,right[,1]]"),
];

/// Names that only the interpreter has a use for.
const REFUSED: &[(&str, &str)] = &[
    ("FILES", "it belongs to The Missing Link's loader"),
    ("HILOW", "it belongs to The Missing Link's loader"),
    ("LOWHI", "it belongs to The Missing Link's loader"),
    ("MONO", "it belongs to The Missing Link's loader; give --tml 2"),
    ("MULTI", "it belongs to The Missing Link's loader"),
];

// The parts of PRINT, INPUT and CHAR
pub const TEXT_AT: &Op = &op!(TEXT_AT, &[SCREEN_ROW, SCREEN_COLUMN], STATE);
pub const WRAP_TEXT: &Op = &op!(WRAP_TEXT, &[text("").extent()], DRAWS);
pub const WRAP_NUMBER: &Op = &op!(WRAP_NUMBER, &[param("", Kind::Number)], DRAWS);
pub const NEXT_TEXT_ROW: &Op = &op!(NEXT_TEXT_ROW, &[out("", 1, 205)], STATE);
pub const NEXT_TEXT_COLUMN: &Op = &op!(NEXT_TEXT_COLUMN, &[out("", 1, 240)], STATE);
pub const TEXT_LEFT_OVER: &Op = &op!(TEXT_LEFT_OVER, &[GIVEN_TEXT], STATE);
pub const EDIT_FIELD: &Op = &op!(EDIT_FIELD, &[int("length", 1, 255), text(""), FLAG], DRAWS | ASKS);
pub const FIELD_AS_STRING: &Op = &op!(FIELD_AS_STRING, &[GIVEN_TEXT], STATE);
pub const FIELD_AS_NUMBER: &Op = &op!(FIELD_AS_NUMBER, &[param("", Kind::OutNumber)], STATE | FAILS);
pub const DEFINE_BITMAP_CHARACTERS: &Op =
    &op!(DEFINE_BITMAP_CHARACTERS, &[int("code", 1, 127).target(), text("patterns")], RESTYLES | FAILS);
pub const SET_BITMAP_PATTERNS: &Op = &op!(SET_BITMAP_PATTERNS, &[int("code", 1, 127).target(), text("")], RESTYLES);
pub const SET_SWITCH: &Op = &op!(SET_SWITCH, &[any(""), any("")], STATE);

/// The pokes of the manual that work, as an address and the byte that turns it on, in the runtime's order.
pub const SWITCHES: [(u16, i16); 7] =
    [(11080, 16), (11110, 16), (11112, 64), (11112, 40), (11324, 16), (11338, 16), (15116, 7)];

/// The manual's other pokes, each with what it would change.
pub const OTHER_SWITCHES: [(u16, &str); 14] = [
    (9578, "the cursor's rate"),
    (9584, "the rate at which keys repeat"),
    (9624, "whether keys repeat"),
    (9649, "the keys that INPUT takes"),
    (9782, "whether a number may have spaces"),
    (9794, "where INPUT ends by itself"),
    (11540, "the limits of CHSIZE"),
    (13325, "the sprites' early clock"),
    (14840, "what RUN keeps"),
    (14842, "which screen shows"),
    (15001, "the starting backdrop"),
    (15114, "how much CLEAR clears"),
    (15497, "the command line's backdrop"),
    (15680, "the starting hue"),
];

/// Programs peek this to learn the mode: 24 for 16 colours, 9 for 2.
pub const MODE_ADDRESS: i16 = 14918;
