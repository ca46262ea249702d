//! The parameters that many routines have.

use super::{Kind, MAX, Param, int, out, param, text};

pub const ROW: Param = int("row", 1, 24).target();
pub const COLUMN: Param = int("column", 1, 32).target();
pub const CODE: Param = int("code", 0, MAX);
pub const COUNT: Param = int("count", 0, MAX).extent();
pub const CHARACTER: Param = int("character", 32, 143);
pub const COLOUR: Param = int("colour", 1, 16);
pub const FOREGROUND: Param = int("foreground", 1, 16);
pub const BACKGROUND: Param = int("background", 1, 16);
pub const SPRITE: Param = param("sprite", Kind::Sprite).target();
pub const DOT_ROW: Param = int("dot-row", 1, 256);
pub const DOT_COLUMN: Param = int("dot-column", 1, 256);
pub const DOWN: Param = int("row-velocity", -128, 127);
pub const ACROSS: Param = int("column-velocity", -128, 127);
pub const TOLERANCE: Param = int("tolerance", 0, 255);
pub const PATTERN: Param = text("pattern").extent();
pub const HIT: Param = out("hit", -1, 0);
