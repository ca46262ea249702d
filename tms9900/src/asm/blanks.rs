//! Where an operand field ends. Editor/Assembler's ends at a blank, and xas99's may have single blanks within it.

/// What follows the first blank of an operand field.
pub enum Blanks<'a> {
    /// There is none, or a comment follows it.
    EndField,
    /// The whole field as xas99 has it, without its blanks.
    Within(String),
    /// A comment, which starts with an operator and this term.
    Doubtful { operator: char, term: &'a str },
}

const OPERATORS: &str = "+-*/%&|^<";

fn is_in_term(c: char) -> bool {
    c.is_alphanumeric() || "_.$#?!'\"".contains(c)
}

/// Whether an operand is a register or goes through one, so that no arithmetic is meant after it.
fn is_register(operand: &str) -> bool {
    let number = operand.strip_prefix(['R', 'r']).and_then(|digits| digits.parse::<u8>().ok());
    operand.starts_with('*') || number.is_some_and(|number| number < 16)
}

/// The stretches between single blanks, up to a `;`, a tab or two blanks.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut quote) = (Vec::new(), 0, None);
    for (at, c) in text.char_indices().chain([(text.len(), ';')]) {
        match (c, quote) {
            _ if quote == Some(c) => quote = None,
            ('\'' | '"', None) => quote = Some(c),
            (' ', None) if at > start => {
                words.push(&text[start..at]);
                start = at + 1;
            }
            (' ' | '\t' | ';', _) if quote.is_none() || at == text.len() => {
                words.extend(Some(&text[start..at]).filter(|word| !word.is_empty()));
                break;
            }
            _ => {}
        }
    }
    words
}

pub fn read(text: &str) -> Blanks<'_> {
    if !text.contains(' ') {
        return Blanks::EndField;
    }
    let (words, mut field, mut doubt) = (words(text), String::new(), None);
    let mut operand_start = 0;
    for (at, word) in words.iter().enumerate() {
        let operand = &field[operand_start..];
        let is_new_term = word.starts_with(is_in_term) || word.starts_with(['>', '@', ':']) && !word.starts_with(">>");
        let is_prose = operand.ends_with(|c| is_in_term(c) || c == ')') && is_new_term;
        if is_prose || is_register(operand) && !word.starts_with(',') {
            return match doubt {
                Some(doubt) if is_prose => doubt,
                _ if at > 1 && doubt.is_some() => Blanks::Within(field),
                _ => Blanks::EndField,
            };
        }
        if let Some(operator) = word.chars().next().filter(|&c| !operand.is_empty() && OPERATORS.contains(c)) {
            let term = Some(word.trim_start_matches(|c| OPERATORS.contains(c))).filter(|term| !term.is_empty());
            let term = term.or(words.get(at + 1).copied()).and_then(|term| term.split(',').next());
            doubt = doubt.or(term.map(|term| Blanks::Doubtful { operator, term }));
        }
        operand_start = word.rfind(',').map_or(operand_start, |comma| field.len() + comma + 1);
        field += word;
    }
    if words.len() > 1 { Blanks::Within(field) } else { Blanks::EndField }
}
