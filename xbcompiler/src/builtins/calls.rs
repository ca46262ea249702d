//! Extended BASIC's own subprograms.

use std::slice::from_ref;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::params::{ACROSS, BACKGROUND, CHARACTER, COLOUR, DOT_COLUMN, DOT_ROW, DOWN, FOREGROUND, PATTERN, SPRITE};
use super::{Builtin, Kind, MAX, Op, Package, Param, int, op, ops, out, param};

const ALL: Param = param("ALL", Kind::All);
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
    ]).or(&[ops::SET_PATTERNS]),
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
    Builtin::repeating("COLOR", "Colours a set of eight characters, or a sprite.", const { &[
        *ops::SET_COLOUR,
        *ops::SPRITE_COLOUR,
    ] }),
    Builtin::repeating("DELSPRITE", "Takes sprites off the screen.", &[
        const { *ops::DELETE_SPRITE },
        op!(DELETE_SPRITES, &[ALL], CHANGES_SPRITES),
    ]),
    Builtin::new("DISTANCE", "Gives the square of a distance, at most 32767.", &[
        op!(SPRITES_DISTANCE, &[SPRITE, SPRITE, SQUARE], WATCHES_SPRITES),
        op!(DISTANCE_TO, &[SPRITE, DOT_ROW, DOT_COLUMN, SQUARE], WATCHES_SPRITES),
    ]),
    Builtin::special("ERR", "Describes the error that is being handled.", "code,type[,severity,line]"),
    Builtin::new("GCHAR", "Reads a cell of the screen.", &[const { *ops::GET_CHARACTER }]).repeating_in_gem(),
    Builtin::new("HCHAR", "Puts a character on the screen, repeated to the right.", &[
        const { *ops::PUT_CHARACTER },
        const { *ops::HCHAR },
    ]).repeating_in_gem(),
    Builtin::special("INIT", "Prepares low memory for machine code.", ""),
    Builtin::new("JOYST", "Reads a joystick, as -4, 0 or 4 each way.", from_ref(ops::JOYST)),
    Builtin::new("KEY", "Reads the keyboard. The status is 1 for a new key, -1 for the same one, 0 for none.", from_ref(ops::KEY)),
    Builtin::special("LINK", "Calls machine code by name.", "name$[,argument,...]"),
    Builtin::special("LOAD", "Stores bytes in memory.", "address,byte,...[,\"\",address,byte,...]").or(&[ops::POKE_AT]),
    Builtin::repeating("LOCATE", "Moves a sprite to a place.", from_ref(ops::LOCATE)),
    Builtin::new("MAGNIFY", "Sets the size of all sprites.", &[op!(MAGNIFY, &[int("factor", 1, 4)], CHANGES_SPRITES)]),
    Builtin::repeating("MOTION", "Sets a sprite's velocity.", from_ref(ops::MOTION)),
    Builtin::repeating("PATTERN", "Gives a sprite another character.", from_ref(ops::SPRITE_PATTERN)),
    Builtin::special("PEEK", "Reads bytes from memory.", "address,variable,..."),
    Builtin::repeating("POSITION", "Reads where a sprite is.", from_ref(ops::POSITION)),
    Builtin::special("SAY", "Speaks words, or data from SPGET.", "words$[,data$,...]"),
    Builtin::new("SCREEN", "Sets the colour of the backdrop.", &[op!(SCREEN_COLOUR, &[COLOUR], RESTYLES)]),
    Builtin::special("SOUND", "Plays up to three tones and a noise.", "duration,frequency,volume,...")
        .or(&[ops::PLAY_SOUND, ops::ADD_ANY_VOICE]),
    Builtin::special("SPGET", "Fetches the speech data of a word.", "word$,data$"),
    Builtin::repeating("SPRITE", "Makes a sprite.", &[
        const { *ops::SHOW_SPRITE },
        op!(MOVING_SPRITE, &[SPRITE, CHARACTER, COLOUR, DOT_ROW, DOT_COLUMN, DOWN, ACROSS], CHANGES_SPRITES | SETS_MOTION),
    ]),
    Builtin::new("VCHAR", "Puts a character on the screen, repeated downward.", &[
        const { *ops::PUT_CHARACTER },
        const { *ops::VCHAR },
    ]).repeating_in_gem(),
    Builtin::special("VERSION", "Gives 110, or 2.920240206 in a program for G.E.M.", "variable"),
];

pub const LAST_ERROR: &Op = &op!(
    LAST_ERROR,
    &[out("code", 0, 255), out("type", -1, 255), out("severity", 0, 9), out("line", 0, MAX)],
    STATE | STACK
);

impl Op {
    /// The name after CALL in a statement that comes to this routine.
    pub fn subprogram(&self) -> Option<&'static str> {
        static NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
            let links = Package::ALL.into_iter().flat_map(Package::links).map(|link| (link, "LINK"));
            let all = links.chain(CALLS.iter().map(|call| (call, call.name)));
            all.flat_map(|(builtin, name)| builtin.routines().map(move |op| (op.routine, name))).collect()
        });
        NAMES.get(self.routine).copied()
    }
}
