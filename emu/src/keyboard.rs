//! The keyboard matrix and the joysticks (facts 24 and 25).

use serde::{Deserialize, Serialize};

/// What each key types alone, with SHIFT and with FCTN: a string a column, from CRU bit 3 down. `\0` is nothing.
const PLAIN: [&[u8; 8]; 6] = [b"= \n\0\0\0\0\0", b".lo92swx", b",ki83dec", b"mju74frv", b"nhy65gtb", b"/;p01aqz"];
const SHIFTED: [&[u8; 8]; 6] = [b"+\0\0\0\0\0\0\0", b">LO(@SWX", b"<KI*#DEC", b"MJU&$FRV", b"NHY^%GTB", b"-:P)!AQZ"];
const WITH_FCTN: [&[u8; 8]; 6] =
    [&[0; 8], b"\0\0'\0\0\0~\0", b"\0\0?\0\0\0\0`", b"\0\0_\0\0{[\0", b"\0\0\0\0\0}]\0", b"\0\0\"\0\0|\0\\"];

const KEY_COLUMNS: usize = 6;
/// Alpha lock shares this row with the joysticks' "up".
const ALPHA_LOCK_ROW: u8 = 1 << 4;

/// A switch in the matrix: a key, or a joystick's contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    column: u8,
    row: u8,
}

impl Key {
    pub const FCTN: Key = Key { column: 0, row: 4 };
    pub const SHIFT: Key = Key { column: 0, row: 5 };
    pub const CTRL: Key = Key { column: 0, row: 6 };
    // Each of these has joystick 1's contact, then joystick 2's.
    pub const FIRE: [Key; 2] = Key::joysticks(0);
    pub const LEFT: [Key; 2] = Key::joysticks(1);
    pub const RIGHT: [Key; 2] = Key::joysticks(2);
    pub const DOWN: [Key; 2] = Key::joysticks(3);
    pub const UP: [Key; 2] = Key::joysticks(4);

    const fn joysticks(row: u8) -> [Key; 2] {
        [Key { column: 6, row }, Key { column: 7, row }]
    }
}

/// A key, and the one that is held down with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chord {
    pub modifier: Option<Key>,
    pub key: Key,
}

impl Chord {
    /// What types a printable ASCII character or `\n`, with alpha lock up.
    pub fn for_char(character: char) -> Option<Chord> {
        let wanted = u8::try_from(character).ok().filter(|&byte| byte != 0)?;
        [(None, PLAIN), (Some(Key::SHIFT), SHIFTED), (Some(Key::FCTN), WITH_FCTN)].into_iter().find_map(
            |(modifier, columns)| {
                let at = columns.into_iter().flatten().position(|&byte| byte == wanted)? as u8;
                Some(Chord { modifier, key: Key { column: at / 8, row: at % 8 } })
            },
        )
    }

    /// `modifier` with the key that has `legend` on it.
    pub fn with(modifier: Key, legend: char) -> Option<Chord> {
        Some(Chord { modifier: Some(modifier), key: Chord::for_char(legend)?.key })
    }

    pub fn keys(self) -> impl Iterator<Item = Key> {
        self.modifier.into_iter().chain([self.key])
    }
}

/// What a program has read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scan {
    /// The look for QUIT doesn't count.
    pub keys: bool,
    /// The fire buttons alone don't count.
    pub joysticks: [bool; 2],
}

/// Everything that is held down.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keyboard {
    /// The rows that each column pulls low.
    columns: [u8; 8],
    alpha_lock: bool,
}

impl Keyboard {
    pub fn holding(keys: impl IntoIterator<Item = Key>, alpha_lock: bool) -> Keyboard {
        let mut columns = [0_u8; 8];
        keys.into_iter().for_each(|key| columns[usize::from(key.column)] |= 1 << key.row);
        // The keys have no diodes: two columns that share a closed row pull each other's rows low too.
        for first in 0..KEY_COLUMNS {
            for second in 0..KEY_COLUMNS {
                if columns[first] & columns[second] != 0 {
                    columns[second] |= columns[first];
                }
            }
        }
        if alpha_lock {
            columns[KEY_COLUMNS..].iter_mut().for_each(|joystick| *joystick &= !ALPHA_LOCK_ROW);
        }
        Keyboard { columns, alpha_lock }
    }

    /// The rows that are low.
    pub(crate) fn rows(&self, column: u8, alpha_lock_selected: bool) -> u8 {
        self.columns[usize::from(column & 7)] | if self.alpha_lock && alpha_lock_selected { ALPHA_LOCK_ROW } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held(text: &str) -> Keyboard {
        Keyboard::holding(text.chars().map(|character| Chord::for_char(character).unwrap().key), false)
    }

    #[test]
    fn every_printable_character_can_be_typed() {
        assert_eq!((' '..='~').find(|&character| Chord::for_char(character).is_none()), None);
        assert_eq!(Chord::for_char('é'), None);
    }

    #[test]
    fn three_keys_show_a_fourth() {
        assert_eq!(held("swd"), held("swde"));
        assert_ne!(held("se"), held("swde"));
    }

    #[test]
    fn alpha_lock_holds_the_joysticks_down() {
        assert_eq!(Keyboard::holding([Key::UP[0], Key::FIRE[0]], true).rows(6, false), 1);
    }
}
