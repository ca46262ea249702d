//! The CALL LINK names of Stefan Bauch's Multicolor library.

use super::builtin::Table;
use super::t40xb::STANDARD_MODE;
use super::{Builtin, MAX, MIN, Op, Param, fixed, int, op, out, text};

const ROW: Param = int("row", MIN, MAX).target();
const COLUMN: Param = int("column", MIN, MAX).target();
const COLOUR: Param = int("colour", MIN, MAX);
const COUNT: Param = int("count", MIN, MAX);
const MODE: Param = int("mode", MIN, MAX);
const DIGITS: Param = text("digits").extent();

#[rustfmt::skip]
pub const TABLE: Table = Table {
    title: "The Multicolor library",
    links: &[
        Builtin::new("BLIT", "Draws a shape by its top left block.", &[op!(DRAW_SHAPE, &[int("shape", MIN, MAX), ROW, COLUMN], DRAWS | PEEKS)]),
        Builtin::new("GETPIX", "Reads a block of the buffer.", &[op!(GET_BLOCK, &[ROW, COLUMN, out("variable", 0, 15)], STATE)]),
        Builtin::new("HLINE", "Draws blocks to the right; a count of 0 is the whole row.", &[op!(BLOCK_ROW, &[ROW, COLUMN, COLOUR, COUNT], DRAWS)]),
        Builtin::new("LINE", "Draws a line.", &[op!(BLOCK_LINE, &[ROW, COLUMN, ROW, COLUMN, COLOUR], DRAWS)]),
        Builtin::new("MCCLR", "Fills the whole buffer.", &[op!(CLEAR_BLOCKS, &[COLOUR], DRAWS)]),
        Builtin::new("MCDONE", "Shows Extended BASIC's own screen.", &[const { *STANDARD_MODE }]),
        Builtin::new("MCMAG", "Sets the size of all sprites, in place of CALL MAGNIFY.", &[op!(MAGNIFY_IN_MULTICOLOUR, &[int("factor", 1, 4)], CHANGES_SPRITES)]),
        Builtin::new("MCMODE", "Mode 0 draws in the buffer alone, and mode 1 on the screen too.", &[op!(SET_BLOCK_MODE, &[MODE], STATE)]),
        Builtin::new("MCOLOR", "Shows 48 rows of 64 blocks in one colour, 0-15. Forgets the viewport and the shapes.", &[
            op!(START_MULTICOLOUR, &[COLOUR, fixed(0)], CLEARS | RESTYLES),
            op!(START_MULTICOLOUR, &[COLOUR, MODE], CLEARS | RESTYLES),
        ]),
        Builtin::special("MCON", "Does nothing: only the interpreter needs it.", ""),
        Builtin::new("MCSYNC", "Copies the buffer to the screen.", &[op!(SHOW_BLOCKS, &[], DRAWS)]),
        Builtin::new("PUTPIX", "Draws one block.", &[op!(PUT_BLOCK, &[ROW, COLUMN, COLOUR], DRAWS)]),
        Builtin::special("SHAPE", "Stores a shape, a digit a block and column by column, and gives its address.", "variable,rows,columns,digits$"),
        Builtin::new("SHAPE2", "Adds digits to the last shape.", &[op!(EXTEND_SHAPE, &[DIGITS], OUTSIDE | FAILS)]),
        Builtin::new("SQUARE", "Fills a rectangle.", &[op!(FILL_BLOCKS, &[ROW, COLUMN, ROW, COLUMN, COLOUR], DRAWS)]),
        Builtin::new("VLINE", "Draws blocks downward; a count of 0 is the whole column.", &[op!(BLOCK_COLUMN, &[ROW, COLUMN, COLOUR, COUNT], DRAWS)]),
        Builtin::new("VPORT", "Sets the rectangle that drawing is clipped to.", &[op!(SET_VIEWPORT, &[ROW, COLUMN, ROW, COLUMN], STATE)]),
    ],
    loader: "MULTI",
    flags: &["MULTICOLOUR_MODE"],
    video_end: 0x1600,
    ..Table::EMPTY
};

pub const DEFINE_SHAPE: &Op =
    &op!(DEFINE_SHAPE, &[int("rows", 0, 255), int("columns", 0, 255), DIGITS, out("", MIN, MAX)], OUTSIDE | FAILS);
