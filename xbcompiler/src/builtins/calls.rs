//! Extended BASIC's own subprograms.

use std::slice::from_ref;

use super::{Kind, MAX, Op, Param, int, op, ops, out, param, text};

/// A name for CALL or CALL LINK.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub help: &'static str,
    /// The argument lists that it takes, each with its routine. With none, the compiler has code of its own for it.
    pub forms: &'static [Op],
    /// Whether one call may hold several such lists.
    pub repeats: bool,
    /// How its arguments are written, where the forms don't say.
    pub special: &'static str,
}

impl Builtin {
    pub const fn new(name: &'static str, help: &'static str, forms: &'static [Op]) -> Builtin {
        Builtin { name, help, forms, repeats: false, special: "" }
    }

    pub const fn repeating(name: &'static str, help: &'static str, forms: &'static [Op]) -> Builtin {
        Builtin { name, help, forms, repeats: true, special: "" }
    }

    pub const fn special(name: &'static str, help: &'static str, special: &'static str) -> Builtin {
        Builtin { name, help, forms: &[], repeats: false, special }
    }

    /// The same, with its arguments written in one line.
    pub const fn written(self, special: &'static str) -> Builtin {
        Builtin { special, ..self }
    }

    /// Each way to write it as a CALL.
    pub fn as_call(&self) -> Vec<String> {
        let call = |list: String| match list.as_str() {
            "" => format!("CALL {}", self.name),
            list => format!("CALL {}({list})", self.name),
        };
        self.argument_lists().into_iter().map(call).collect()
    }

    /// Each way to write it as a CALL LINK.
    pub fn as_link(&self) -> Vec<String> {
        let link = |list: String| match list.strip_prefix('[') {
            Some(optional) => format!("CALL LINK(\"{}\"[,{optional})", self.name),
            None if list.is_empty() => format!("CALL LINK(\"{}\")", self.name),
            None => format!("CALL LINK(\"{}\",{list})", self.name),
        };
        self.argument_lists().into_iter().map(link).collect()
    }

    /// Its argument lists as a manual writes them.
    pub fn argument_lists(&self) -> Vec<String> {
        let written = |param: &Param| match param.kind {
            Kind::Fixed(_) => None,
            Kind::Sprite => Some(format!("#{}", param.name)),
            Kind::Text | Kind::OutText => Some(format!("{}$", param.name)),
            _ => Some(param.name.to_string()),
        };
        let list = |form: &Op| {
            let more = (self.repeats && !form.params.is_empty()).then(|| "...".to_string());
            form.params.iter().filter_map(written).chain(more).collect::<Vec<_>>().join(",")
        };
        match self.forms.is_empty() || !self.special.is_empty() {
            true => vec![self.special.into()],
            false => self.forms.iter().map(list).collect(),
        }
    }
}

pub(super) const ROW: Param = int("row", 1, 24).target();
pub(super) const COLUMN: Param = int("column", 1, 32).target();
pub(super) const CODE: Param = int("code", 0, MAX);
pub(super) const COUNT: Param = int("count", 0, MAX).extent();
pub(super) const CHARACTER: Param = int("character", 32, 143);
pub(super) const COLOUR: Param = int("colour", 1, 16);
pub(super) const FOREGROUND: Param = int("foreground", 1, 16);
pub(super) const BACKGROUND: Param = int("background", 1, 16);
pub const SPRITE: Param = param("sprite", Kind::Sprite).target();
const ALL: Param = param("ALL", Kind::All);
pub const DOT_ROW: Param = int("dot-row", 1, 256);
pub const DOT_COLUMN: Param = int("dot-column", 1, 256);
pub const DOWN: Param = int("row-velocity", -128, 127);
pub const ACROSS: Param = int("column-velocity", -128, 127);
pub const TOLERANCE: Param = int("tolerance", 0, 255);
pub(super) const PATTERN: Param = text("pattern").extent();
pub const HIT: Param = out("hit", -1, 0);
const SQUARE: Param = out("square", 0, MAX);

/// TI BASIC lacks set 0, which a program that may be either dialect has.
pub const TI_BASIC_COLOUR: &Op = &op!(SET_COLOUR, &[int("set", 1, 16).target(), FOREGROUND, BACKGROUND], RESTYLES);

/// TI BASIC has two more sets of characters, where Extended BASIC keeps its sprites' motion.
pub const TI_BASIC_CALLS: &[Builtin] = &[
    Builtin::repeating(
        "CHAR",
        "",
        &[op!(DEFINE_CHARACTERS, &[int("character", 32, 159).target(), PATTERN], RESTYLES | FAILS)],
    ),
    Builtin::repeating(
        "COLOR",
        "",
        &[op!(SET_COLOUR, &[int("set", 0, 16).target(), FOREGROUND, BACKGROUND], RESTYLES)],
    ),
];

#[rustfmt::skip]
pub const CALLS: &[Builtin] = &[
    Builtin::repeating("CHAR", "Defines up to four patterns, from 16 hex digits each.", &[
        const { *ops::DEFINE_CHARACTERS },
    ]),
    Builtin::repeating("CHARPAT", "Reads a character's pattern as 16 hex digits.", &[
        const { *ops::CHARPAT },
    ]),
    Builtin::new("CHARSET", "Restores the patterns of characters 32 to 95, and all colours.", &[op!(CHARSET, &[], RESTYLES)]),
    Builtin::new("CLEAR", "Fills the screen with spaces.", &[op!(CLEAR, &[], CLEARS)]),
    Builtin::new("COINC", "Gives -1 if sprites are within the tolerance of each other or of a place, else 0.", const { &[
        *ops::SPRITES_COINCIDE,
        *ops::COINCIDES_WITH,
        const { *ops::ANY_COINCIDE },
    ] }),
    Builtin::repeating("COLOR", "Colours a set of eight characters, or a sprite.", &[
        op!(SET_COLOUR, &[int("set", 0, 14).target(), FOREGROUND, BACKGROUND], RESTYLES),
        op!(SPRITE_COLOUR, &[SPRITE, COLOUR], CHANGES_SPRITES),
    ]),
    Builtin::repeating("DELSPRITE", "Takes sprites off the screen.", &[
        op!(DELETE_SPRITE, &[SPRITE], CHANGES_SPRITES),
        op!(DELETE_SPRITES, &[ALL], CHANGES_SPRITES),
    ]),
    Builtin::new("DISTANCE", "Gives the square of a distance, at most 32767.", &[
        op!(SPRITES_DISTANCE, &[SPRITE, SPRITE, SQUARE], WATCHES_SPRITES),
        op!(DISTANCE_TO, &[SPRITE, DOT_ROW, DOT_COLUMN, SQUARE], WATCHES_SPRITES),
    ]),
    Builtin::special("ERR", "Describes the error that is being handled.", "code,type[,severity,line]"),
    Builtin::new("GCHAR", "Reads a cell of the screen.", &[const { *ops::GET_CHARACTER }]),
    Builtin::new("HCHAR", "Puts a character on the screen, repeated to the right.", &[
        const { *ops::PUT_CHARACTER },
        const { *ops::HCHAR },
    ]),
    Builtin::special("INIT", "Prepares low memory for machine code.", ""),
    Builtin::new("JOYST", "Reads a joystick, as -4, 0 or 4 each way.", from_ref(ops::JOYST)),
    Builtin::new("KEY", "Reads the keyboard. The status is 1 for a new key, -1 for the same one, 0 for none.", from_ref(ops::KEY)),
    Builtin::special("LINK", "Calls machine code by name.", "name$[,argument,...]"),
    Builtin::special("LOAD", "Stores bytes in memory.", "address,byte,...[,\"\",address,byte,...]"),
    Builtin::repeating("LOCATE", "Moves a sprite to a place.", from_ref(ops::LOCATE)),
    Builtin::new("MAGNIFY", "Sets the size of all sprites.", &[op!(MAGNIFY, &[int("factor", 1, 4)], CHANGES_SPRITES)]),
    Builtin::repeating("MOTION", "Sets a sprite's velocity.", from_ref(ops::MOTION)),
    Builtin::repeating("PATTERN", "Gives a sprite another character.", from_ref(ops::SPRITE_PATTERN)),
    Builtin::special("PEEK", "Reads bytes from memory.", "address,variable,..."),
    Builtin::repeating("POSITION", "Reads where a sprite is.", from_ref(ops::POSITION)),
    Builtin::special("SAY", "Speaks words, or data from SPGET.", "words$[,data$,...]"),
    Builtin::new("SCREEN", "Sets the colour of the backdrop.", &[op!(SCREEN_COLOUR, &[COLOUR], RESTYLES)]),
    Builtin::special("SOUND", "Plays up to three tones and a noise.", "duration,frequency,volume,..."),
    Builtin::special("SPGET", "Fetches the speech data of a word.", "word$,data$"),
    Builtin::repeating("SPRITE", "Makes a sprite.", &[
        const { *ops::SHOW_SPRITE },
        op!(MOVING_SPRITE, &[SPRITE, CHARACTER, COLOUR, DOT_ROW, DOT_COLUMN, DOWN, ACROSS], CHANGES_SPRITES | SETS_MOTION),
    ]),
    Builtin::new("VCHAR", "Puts a character on the screen, repeated downward.", &[
        const { *ops::PUT_CHARACTER },
        const { *ops::VCHAR },
    ]),
    Builtin::special("VERSION", "Gives 110, or 2.920240206 in a program for G.E.M.", "variable"),
];

pub const LAST_ERROR: &Op = &op!(
    LAST_ERROR,
    &[out("code", 0, 255), out("type", -1, 255), out("severity", 0, 9), out("line", 0, MAX)],
    STATE | STACK
);
