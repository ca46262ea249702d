//! Extended BASIC's own subprograms.

use super::{Effect, Kind, MAX, Op, Param, int, out, param, text};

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

pub(super) const fn device(routine: &'static str, params: &'static [Param]) -> Op {
    Op::new(routine, params, Effect::Device)
}

pub(super) const ROW: Param = int("row", 1, 24);
pub(super) const COLUMN: Param = int("column", 1, 32);
const CODE: Param = int("code", 0, MAX);
const COUNT: Param = int("count", 0, MAX);
const CHARACTER: Param = int("character", 32, 143);
pub(super) const COLOUR: Param = int("colour", 1, 16);
pub(super) const FOREGROUND: Param = int("foreground", 1, 16);
pub(super) const BACKGROUND: Param = int("background", 1, 16);
const SPRITE: Param = param("sprite", Kind::Sprite);
const ALL: Param = param("ALL", Kind::All);
const DOT_ROW: Param = int("dot-row", 1, 256);
const DOT_COLUMN: Param = int("dot-column", 1, 256);
const DOWN: Param = int("row-velocity", -128, 127);
const ACROSS: Param = int("column-velocity", -128, 127);
const TOLERANCE: Param = int("tolerance", 0, 255);
pub const SCREEN_RUN: &[Param] = &[ROW, COLUMN, CODE, COUNT];
const HIT: Param = out("hit", -1, 0);
const SQUARE: Param = out("square", 0, MAX);

/// TI BASIC has two more sets of characters, where Extended BASIC keeps its sprites' motion.
pub const TI_BASIC_CALLS: &[Builtin] = &[
    Builtin::repeating("CHAR", "", &[device("DEFINE_CHARACTERS", &[int("character", 32, 159), text("pattern")])]),
    Builtin::repeating("COLOR", "", &[device("SET_COLOUR", &[int("set", 0, 16), FOREGROUND, BACKGROUND])]),
];

#[rustfmt::skip]
pub const CALLS: &[Builtin] = &[
    Builtin::repeating("CHAR", "Defines up to four patterns, from 16 hex digits each.", &[
        device("DEFINE_CHARACTERS", &[CHARACTER, text("pattern")]),
    ]),
    Builtin::repeating("CHARPAT", "Reads a character's pattern as 16 hex digits.", &[
        device("CHARPAT", &[CHARACTER, param("pattern", Kind::OutText)]),
    ]),
    Builtin::new("CHARSET", "Restores the patterns of characters 32 to 95, and all colours.", &[device("CHARSET", &[])]),
    Builtin::new("CLEAR", "Fills the screen with spaces.", &[device("CLEAR", &[])]),
    Builtin::new("COINC", "Gives -1 if sprites are within the tolerance of each other or of a place, else 0.", &[
        device("SPRITES_COINCIDE", &[SPRITE, SPRITE, TOLERANCE, HIT]),
        device("COINCIDES_WITH", &[SPRITE, DOT_ROW, DOT_COLUMN, TOLERANCE, HIT]),
        device("ANY_COINCIDE", &[ALL, HIT]),
    ]),
    Builtin::repeating("COLOR", "Colours a set of eight characters, or a sprite.", &[
        device("SET_COLOUR", &[int("set", 0, 14), FOREGROUND, BACKGROUND]),
        device("SPRITE_COLOUR", &[SPRITE, COLOUR]),
    ]),
    Builtin::repeating("DELSPRITE", "Takes sprites off the screen.", &[
        device("DELETE_SPRITE", &[SPRITE]),
        device("DELETE_SPRITES", &[ALL]),
    ]),
    Builtin::new("DISTANCE", "Gives the square of a distance, at most 32767.", &[
        device("SPRITES_DISTANCE", &[SPRITE, SPRITE, SQUARE]),
        device("DISTANCE_TO", &[SPRITE, DOT_ROW, DOT_COLUMN, SQUARE]),
    ]),
    Builtin::special("ERR", "Describes the error that is being handled.", "code,type[,severity,line]"),
    Builtin::new("GCHAR", "Reads a cell of the screen.", &[device("GET_CHARACTER", &[ROW, COLUMN, out("code", 0, 255)])]),
    Builtin::new("HCHAR", "Puts a character on the screen, repeated to the right.", &[
        device("PUT_CHARACTER", &[ROW, COLUMN, CODE]),
        device("HCHAR", SCREEN_RUN),
    ]),
    Builtin::special("INIT", "Prepares low memory for machine code.", ""),
    Builtin::new("JOYST", "Reads a joystick, as -4, 0 or 4 each way.", &[
        device("JOYST", &[int("unit", 1, 4), out("x", -4, 4), out("y", -4, 4)]),
    ]),
    Builtin::new("KEY", "Reads the keyboard. The status is 1 for a new key, -1 for the same one, 0 for none.", &[
        device("KEY", &[int("unit", 0, 5), out("key", -1, 255), out("status", -1, 1)]),
    ]),
    Builtin::special("LINK", "Calls machine code by name.", "name$[,argument,...]"),
    Builtin::special("LOAD", "Stores bytes in memory.", "address,byte,...[,\"\",address,byte,...]"),
    Builtin::repeating("LOCATE", "Moves a sprite to a place.", &[device("LOCATE", &[SPRITE, DOT_ROW, DOT_COLUMN])]),
    Builtin::new("MAGNIFY", "Sets the size of all sprites.", &[device("MAGNIFY", &[int("factor", 1, 4)])]),
    Builtin::repeating("MOTION", "Sets a sprite's velocity.", &[device("MOTION", &[SPRITE, DOWN, ACROSS])]),
    Builtin::repeating("PATTERN", "Gives a sprite another character.", &[device("SPRITE_PATTERN", &[SPRITE, CHARACTER])]),
    Builtin::special("PEEK", "Reads bytes from memory.", "address,variable,..."),
    Builtin::repeating("POSITION", "Reads where a sprite is.", &[
        device("POSITION", &[SPRITE, out("dot-row", 0, 256), out("dot-column", 0, 256)]),
    ]),
    Builtin::special("SAY", "Speaks words, or data from SPGET.", "words$[,data$,...]"),
    Builtin::new("SCREEN", "Sets the colour of the backdrop.", &[device("SCREEN_COLOUR", &[COLOUR])]),
    Builtin::special("SOUND", "Plays up to three tones and a noise.", "duration,frequency,volume,..."),
    Builtin::special("SPGET", "Fetches the speech data of a word.", "word$,data$"),
    Builtin::repeating("SPRITE", "Makes a sprite.", &[
        device("SPRITE", &[SPRITE, CHARACTER, COLOUR, DOT_ROW, DOT_COLUMN]),
        device("MOVING_SPRITE", &[SPRITE, CHARACTER, COLOUR, DOT_ROW, DOT_COLUMN, DOWN, ACROSS]),
    ]),
    Builtin::new("VCHAR", "Puts a character on the screen, repeated downward.", &[
        device("PUT_CHARACTER", &[ROW, COLUMN, CODE]),
        device("VCHAR", SCREEN_RUN),
    ]),
    Builtin::special("VERSION", "Gives 110.", "variable"),
];

pub const LAST_ERROR: &Op = &Op::new(
    "LAST_ERROR",
    &[out("code", 0, 255), out("type", -1, 255), out("severity", 0, 9), out("line", 0, MAX)],
    Effect::State,
);
