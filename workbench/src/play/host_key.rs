//! The keys of the host's keyboard, by their places.

/// USB's number for a key, which is also SDL's scancode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostKey(pub u16);

/// Runs of numbers, with the names that browsers give them.
const NAMES: [(u16, &str); 4] = [
    (
        4,
        "KeyA KeyB KeyC KeyD KeyE KeyF KeyG KeyH KeyI KeyJ KeyK KeyL KeyM KeyN KeyO KeyP KeyQ KeyR KeyS KeyT KeyU KeyV \
         KeyW KeyX KeyY KeyZ Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 Digit0 Enter Escape \
         Backspace Tab Space Minus Equal BracketLeft BracketRight Backslash",
    ),
    (
        51,
        "Semicolon Quote Backquote Comma Period Slash CapsLock F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 PrintScreen \
         ScrollLock Pause Insert Home PageUp Delete End PageDown ArrowRight ArrowLeft ArrowDown ArrowUp NumLock \
         NumpadDivide NumpadMultiply NumpadSubtract NumpadAdd NumpadEnter Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 \
         Numpad6 Numpad7 Numpad8 Numpad9 Numpad0 NumpadDecimal IntlBackslash",
    ),
    (135, "IntlRo KanaMode IntlYen"),
    (224, "ControlLeft ShiftLeft AltLeft MetaLeft ControlRight ShiftRight AltRight MetaRight"),
];

fn all() -> impl Iterator<Item = (u16, &'static str)> {
    NAMES.into_iter().flat_map(|(first, names)| (first..).zip(names.split(' ')))
}

impl HostKey {
    /// In either case, and with or without `Key`, `Digit` or `Arrow` before it.
    pub fn named(wanted: &str) -> Option<HostKey> {
        let is_wanted = |name: &str| {
            let mut spellings = ["", "Key", "Digit", "Arrow"].into_iter().filter_map(|start| name.strip_prefix(start));
            spellings.any(|spelling| spelling.eq_ignore_ascii_case(wanted))
        };
        all().find(|(_, name)| is_wanted(name)).map(|(number, _)| HostKey(number))
    }

    pub fn name(self) -> &'static str {
        all().find(|&(number, _)| number == self.0).map_or("", |(_, name)| name)
    }

    /// The letter or digit that an American keyboard has in this place.
    pub(super) fn legend(self) -> Option<char> {
        ["Key", "Digit"].into_iter().find_map(|start| self.name().strip_prefix(start))?.chars().next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_have_usbs_numbers() {
        let numbers =
            ["z", "0", "Backslash", "F1", "up", "Numpad0", "AltRight"].map(|it| HostKey::named(it).unwrap().0);
        assert_eq!(numbers, [29, 39, 49, 58, 82, 98, 230]);
    }
}
