//! A line of a library's source, in its fields.

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub label: &'a str,
    pub mnemonic: &'a str,
    pub operands: &'a str,
    pub condition: Condition<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition<'a> {
    Always,
    If(&'a str),
    Unless(&'a str),
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Option<Line<'a>> {
        if text.starts_with('*') {
            return None;
        }
        let (code, comment) = text.split_at(outside_quotes(text, b';').next().unwrap_or(text.len()));
        let (label, rest) = first_field(code);
        let (mnemonic, operands) = first_field(rest);
        let mut last_words = comment.rsplit(';').next().unwrap_or_default().split(' ');
        let condition = match (last_words.next(), last_words.next(), last_words.next()) {
            (Some("if"), Some(name), None) => Condition::If(name),
            (Some("unless"), Some(name), None) => Condition::Unless(name),
            _ => Condition::Always,
        };
        (!label.is_empty() || !mnemonic.is_empty()).then_some(Line { label, mnemonic, operands, condition })
    }

    pub fn is_global(&self) -> bool {
        !self.label.is_empty() && !self.label.starts_with('.')
    }

    /// Whether its label stays when its condition fails.
    pub fn keeps_label(&self) -> bool {
        !self.label.is_empty() && self.mnemonic != "EQU"
    }

    pub fn write(&self, unit: &str, text: &mut String) {
        let start = text.len();
        let pad = |text: &mut String, column: usize| {
            text.extend(std::iter::repeat_n(' ', (start + column).saturating_sub(text.len()).max(1)));
        };
        write_with_locals(self.label, unit, text);
        pad(text, 7);
        text.push_str(if self.mnemonic.is_empty() { "EVEN" } else { self.mnemonic });
        if !self.operands.is_empty() {
            pad(text, 12);
            write_with_locals(self.operands, unit, text);
        }
        text.push('\n');
    }
}

/// What comes before the first blank, and the rest, trimmed.
fn first_field(text: &str) -> (&str, &str) {
    let (field, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (field, rest.trim_ascii())
}

/// Writes `.loop` in unit `COPY` as `COPY__loop`.
fn write_with_locals(field: &str, unit: &str, text: &mut String) {
    let mut done = 0;
    for at in outside_quotes(field, b'.') {
        text.extend([&field[done..at], unit, "__"]);
        done = at + 1;
    }
    text.push_str(&field[done..]);
}

/// Where the `wanted` character is.
fn outside_quotes(text: &str, wanted: u8) -> impl Iterator<Item = usize> {
    let mut quoted = false;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        quoted ^= byte == b'\'';
        (byte == wanted && !quoted).then_some(at)
    })
}

/// The global symbols in an operand field.
pub fn symbols(operands: &str) -> impl Iterator<Item = &str> {
    operands
        .split('\'')
        .step_by(2)
        .flat_map(|code| code.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '>'))))
        .map(|word| word.split('>').next().unwrap_or_default())
        .filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
}
