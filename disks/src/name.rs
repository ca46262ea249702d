//! The name of a file or a disk, and its safe spelling on the host.

use std::fmt;
use std::str::FromStr;

const LENGTH: usize = 10;
/// Besides letters and digits, these mean nothing special in a file name on any host.
const HOST_PUNCTUATION: &[u8] = b"!#$&'()+,-;=@[]^_{}~";
/// Windows takes these for devices, in every folder.
const DEVICES: [&str; 4] = ["CON", "PRN", "AUX", "NUL"];
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];

/// One to ten bytes, with no blank or period. Names sort as a disk's directory does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name([u8; LENGTH]);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is no TI name, which has 1 to 10 characters and no blank or period")]
pub struct BadName(String);

impl Name {
    pub fn new(bytes: &[u8]) -> Result<Name, BadName> {
        if bytes.is_empty() || bytes.len() > LENGTH || bytes.iter().any(|byte| b" .\0".contains(byte)) {
            return Err(BadName(String::from_utf8_lossy(bytes).into_owned()));
        }
        let mut padded = [b' '; LENGTH];
        padded[..bytes.len()].copy_from_slice(bytes);
        Ok(Name(padded))
    }

    /// The name in a descriptor. Disks hold names that no program could open, to hide files, so any are taken.
    pub(crate) fn from_field(field: &[u8]) -> Option<Name> {
        let padded: [u8; LENGTH] = field.get(..LENGTH)?.try_into().ok()?;
        (!matches!(padded[0], 0 | b' ')).then_some(Name(padded))
    }

    pub fn as_bytes(&self) -> &[u8] {
        let length = self.0.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
        &self.0[..length]
    }

    /// Whether it is the same but for the case of its letters.
    pub fn is_like(&self, other: &Name) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }

    pub fn padded(&self) -> &[u8; LENGTH] {
        &self.0
    }

    /// One harmless path component. A slash between two other characters is a period, as on TIPI. Any other byte
    /// that a host could take for more than a letter is spelt `%HH`.
    pub fn to_host(&self) -> String {
        let stem = self.as_bytes().split(|&byte| byte == b'/').next().unwrap_or_default();
        let upper = String::from_utf8_lossy(stem).to_ascii_uppercase();
        let numbered = upper.strip_suffix(|last: char| last.is_ascii_digit());
        let is_device = DEVICES.contains(&upper.as_str()) || numbered.is_some_and(|s| NUMBERED_DEVICES.contains(&s));
        // Only such a name is told by its header.
        let is_printable = self.as_bytes().iter().all(u8::is_ascii_graphic);
        let spell = |(at, &byte): (usize, &u8)| {
            let is_between = |side: Option<&u8>| side.is_some_and(|&side| side != b'/');
            if byte == b'/'
                && is_printable
                && at > 0
                && is_between(self.0.get(at - 1))
                && is_between(self.as_bytes().get(at + 1))
            {
                return ".".into();
            }
            let plain = byte.is_ascii_alphanumeric() || HOST_PUNCTUATION.contains(&byte);
            if plain && !(is_device && at == 0) { char::from(byte).to_string() } else { format!("%{byte:02X}") }
        };
        self.as_bytes().iter().enumerate().map(spell).collect()
    }

    /// The inverse of [`Name::to_host`]. `LEVEL.1` is `LEVEL/1` if its header, which `start` gives, says so.
    pub fn of_host_file(host: &str, start: impl FnOnce() -> Vec<u8>) -> Result<Name, BadName> {
        let slashed = host.contains('.').then(|| Name::from_host(&host.replace('.', "/")).ok()).flatten();
        match slashed {
            Some(name) if crate::header::name_in(&start()) == Some(name) => Ok(name),
            _ => Name::from_host(host),
        }
    }

    /// The same without a look at the file. A host name with an extension, such as `maze.tfi`, stands for `MAZE`.
    pub fn from_host(host: &str) -> Result<Name, BadName> {
        let stem = host.split_once('.').map_or(host.to_owned(), |(stem, _)| stem.to_ascii_uppercase());
        let (mut rest, mut bytes) = (stem.as_bytes(), Vec::new());
        while let [first, after @ ..] = rest {
            let digit = |at: usize| char::from(*after.get(at)?).to_digit(16);
            match (first, digit(0), digit(1)) {
                (b'%', Some(high), Some(low)) => {
                    bytes.push((high * 16 + low) as u8);
                    rest = &after[2..];
                }
                _ => {
                    bytes.push(*first);
                    rest = after;
                }
            }
        }
        Name::new(&bytes)
    }
}

impl FromStr for Name {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Name, BadName> {
        Name::new(text.as_bytes())
    }
}

impl fmt::Display for Name {
    /// Control characters are shown as escapes, so that a name can't drive the terminal.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let show = |&byte: &u8| match byte {
            b' '..=b'~' => char::from(byte).to_string(),
            _ => format!("\\x{byte:02X}"),
        };
        f.pad(&self.as_bytes().iter().map(show).collect::<String>())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Name({self})")
    }
}
