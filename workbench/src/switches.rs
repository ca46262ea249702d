//! The TI's keys and joystick contacts, by name.

use std::str::FromStr;

use anyhow::{Context, Error, Result};
use emu::{Chord, Key};

pub(crate) const CONTACTS: [(&str, [Key; 2]); 5] =
    [("up", Key::UP), ("down", Key::DOWN), ("left", Key::LEFT), ("right", Key::RIGHT), ("fire", Key::FIRE)];

/// Those that are held together, written as `left1+fire1`, `space` or `fctn+8`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Switches(pub Vec<Key>);

fn named(name: &str) -> Option<Vec<Key>> {
    let typing = |character| Some(Chord::for_char(character)?.keys().collect());
    if let Ok(character) = name.parse() {
        return typing(character);
    }
    match name.to_ascii_lowercase().as_str() {
        "space" => typing(' '),
        "enter" => typing('\n'),
        "fctn" => Some(vec![Key::FCTN]),
        "shift" => Some(vec![Key::SHIFT]),
        "ctrl" => Some(vec![Key::CTRL]),
        name => {
            let (contact, number) = name.split_at_checked(name.len().checked_sub(1)?)?;
            let joystick = ["1", "2"].iter().position(|&it| it == number)?;
            CONTACTS.iter().find(|(it, _)| *it == contact).map(|(_, keys)| vec![keys[joystick]])
        }
    }
}

impl FromStr for Switches {
    type Err = Error;

    fn from_str(text: &str) -> Result<Switches> {
        let keys = |name: &str| {
            named(name).with_context(|| {
                format!(
                    "the TI has no key {name:?}: give a character, space, enter, fctn, shift, ctrl, \
                     or up, down, left, right or fire with 1 or 2 after it"
                )
            })
        };
        Ok(Switches(text.split('+').map(keys).collect::<Result<Vec<_>>>()?.concat()))
    }
}

/// The joystick, from 0, that a switch is a contact of.
pub(crate) fn joystick_of(key: Key) -> Option<usize> {
    CONTACTS.iter().find_map(|(_, keys)| keys.iter().position(|&contact| contact == key))
}
