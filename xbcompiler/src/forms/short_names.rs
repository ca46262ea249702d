//! Names that TI's interpreter takes, in place of those that are too long for it.

use foldhash::{HashMap, HashSet};

use crate::syntax::{Keyword, Token, TokenLine};

/// With its `$`. One more is NAME TOO LONG.
const LONGEST: usize = 15;

/// The same program, in which each name that is too long is cut, and numbered if that would make it another's.
pub fn with_short_names(lines: &[TokenLine]) -> Vec<TokenLine> {
    let mut lines = lines.to_vec();
    let mut taken = HashSet::default();
    rename(&mut lines, |name| {
        taken.insert(name.to_owned());
        None
    });
    let mut chosen: HashMap<String, String> = HashMap::default();
    rename(&mut lines, |name| {
        (name.len() > LONGEST).then(|| chosen.entry(name.into()).or_insert_with(|| shorten(name, &mut taken)).clone())
    });
    lines
}

fn shorten(name: &str, taken: &mut HashSet<String>) -> String {
    let sign = if name.ends_with('$') { "$" } else { "" };
    let mut end = sign.to_owned();
    loop {
        let short: String = name.chars().take(LONGEST - end.len()).chain(end.chars()).collect();
        if taken.insert(short.clone()) {
            return short;
        }
        // Counting on from here would be quadratic in the names that start alike.
        let number = end.trim_end_matches('$').parse().map_or(taken.len(), |last: usize| last + 1);
        end = format!("{number}{sign}");
    }
}

/// Offers the name of each variable, DEF and subprogram to `new_name`.
fn rename(lines: &mut [TokenLine], mut new_name: impl FnMut(&str) -> Option<String>) {
    for line in lines {
        let mut names_sub = false;
        for lexeme in &mut line.lexemes {
            let renamed = match &lexeme.token {
                Token::Name(name) => new_name(name).map(Token::Name),
                Token::Unquoted(name) if names_sub => {
                    new_name(&String::from_utf8_lossy(name)).map(|name| Token::Unquoted(name.into()))
                }
                _ => None,
            };
            names_sub = lexeme.token.is(Keyword::Call) || lexeme.token.is(Keyword::Sub);
            if let Some(token) = renamed {
                lexeme.token = token;
            }
        }
    }
}
