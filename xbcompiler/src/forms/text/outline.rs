//! Tells an IF that is a block, closed by ENDIF, from one that only goes on in the next row, as in TidBit.

use super::phrases::without_remark;
use super::row::Row;
use crate::diagnostic::Report;
use crate::syntax::lexer::{self, Vocabulary, is_blank};
use crate::syntax::{Keyword, Token};

const TAB: usize = 8;
const NOT_IN_IF: [Keyword; 8] = {
    use Keyword::*;
    [For, Next, Dim, Def, Data, Image, Option, SubEnd]
};
/// What can be typed as one line.
const LONGEST_LINE: usize = 140;

/// A row, with what decides whether it is joined to its neighbours.
pub struct Outlined {
    pub row: Row,
    pub indent: usize,
    pub has_label: bool,
    pub first: Option<Token>,
    /// Before any remark.
    pub last: Option<Token>,
    pub has_remark: bool,
    pub has_if: bool,
    has_separator: bool,
    /// It has a statement that XB doesn't allow in an IF, or that takes the rest of its line.
    needs_own_line: bool,
    /// It is the IF or the ENDIF of a block.
    pub is_block: bool,
}

impl Outlined {
    /// `statements` is the row without its label.
    pub fn new(row: Row, statements: Option<&Row>) -> Outlined {
        let blanks = row.text.chars().take_while(|&c| is_blank(c));
        let indent = blanks.fold(0, |column, c| if c == '\t' { (column / TAB + 1) * TAB } else { column + 1 });
        let whole = lexer::lex(&statements.unwrap_or(&row).text, Vocabulary::Extended).lexemes;
        let own = without_remark(&whole);
        let [first, last] = [own.first(), own.last()].map(|it| it.map(|it| it.token.clone()));
        let is_end_if = match own {
            [only] => only.token.name() == Some("ENDIF"),
            [end, word] => end.token.is(Keyword::End) && word.token.is(Keyword::If),
            _ => false,
        };
        Outlined {
            indent,
            has_label: statements.is_some(),
            first: if is_end_if { Some(Token::Name("ENDIF".into())) } else { first },
            last: last.filter(|_| !is_end_if),
            has_remark: own.len() < whole.len(),
            has_if: !is_end_if && own.iter().any(|it| it.token.is(Keyword::If)),
            has_separator: own.iter().any(|it| it.token.is(Keyword::Separator)),
            needs_own_line: own.iter().any(|it| it.token.keyword().is_some_and(|word| NOT_IN_IF.contains(&word))),
            is_block: false,
            row,
        }
    }

    pub fn is_end_if(&self) -> bool {
        self.starts_with_word("ENDIF") && self.last.is_none()
    }

    pub fn starts_with_word(&self, word: &str) -> bool {
        self.first.as_ref().and_then(Token::name) == Some(word)
    }

    pub fn starts_with(&self, keyword: Keyword) -> bool {
        self.first.as_ref().is_some_and(|it| it.is(keyword))
    }

    pub fn ends_with(&self, keyword: Keyword) -> bool {
        self.last.as_ref().is_some_and(|it| it.is(keyword))
    }

    /// Whether it can't be the end of a line.
    pub fn is_unfinished(&self) -> bool {
        !self.has_remark && [Keyword::Separator, Keyword::Then, Keyword::Else].into_iter().any(|it| self.ends_with(it))
    }

    pub fn is_else(&self) -> bool {
        self.starts_with(Keyword::Else) || self.starts_with_word("ELSEIF")
    }
}

/// Marks the blocks. An IF whose rows all join anyway stays one line, and its ENDIF is left to be dropped.
pub fn find_blocks(rows: &mut [Outlined], report: &mut Report) {
    let mut open: Vec<usize> = Vec::new();
    // The first row of those that are joined to the one before this, and the last of them with an IF of its own.
    let (mut line, mut last_if) = (0, None);
    for at in 0..rows.len() {
        let row = &rows[at];
        let has_left = |&mut opener: &mut usize| {
            let (own, is_closer) = (rows[opener].indent, row.is_end_if() || row.is_else());
            let is_indented = rows[opener + 1].indent > own;
            row.starts_with(Keyword::Sub)
                || is_indented
                    && !row.has_label
                    && row.first.is_some()
                    && (row.indent < own || row.indent == own && !is_closer)
        };
        // An ENDIF that is merely out of line still closes the only IF that it can.
        while let Some(opener) = (open.len() > 1 || !row.is_end_if()).then(|| open.pop_if(has_left)).flatten() {
            refuse_false_block(&rows[opener..], report);
        }
        if row.is_end_if() {
            let follows_own_if = last_if.is_some_and(|it: usize| it >= line && it + 1 < at && open.last() != Some(&it))
                && open.last().is_none_or(|&opener| rows[opener].indent < row.indent);
            match open.pop_if(|_| !follows_own_if) {
                Some(opener) if opener >= line && last_if == Some(opener) && is_one_line(&rows[opener..at]) => {}
                Some(opener) => (rows[opener].is_block, rows[at].is_block) = (true, true),
                None if last_if.is_some_and(|it| it >= line) || at > 0 && rows[at - 1].is_end_if() => {}
                None => drop(
                    report.error(row.row.span(), "this ENDIF has no IF").help("a block's IF ends its row with THEN"),
                ),
            }
            line = at;
            continue;
        }
        let before = at.checked_sub(1).map(|before| &rows[before]).filter(|it| !it.is_end_if() && !it.has_remark);
        let is_joined = before.is_some_and(|it| it.is_unfinished() || row.starts_with(Keyword::Else));
        if !is_joined || row.has_label || is_structure(row) {
            line = at;
        }
        if row.has_if && !row.is_else() {
            last_if = Some(at);
            let begins = rows.get(at + 1).is_none_or(|next| next.starts_with_word("BEGIN"));
            open.extend((row.ends_with(Keyword::Then) && !begins).then_some(at));
        }
    }
    open.into_iter().for_each(|opener| refuse_false_block(&rows[opener..], report));
}

/// Whether an IF's rows mean as one line what they look like. RETURN goes on at the next `::`, even beyond an ELSE.
fn is_one_line(rows: &[Outlined]) -> bool {
    !rows.iter().any(|row| row.needs_own_line)
        && !rows.iter().skip_while(|row| !row.is_else()).any(|row| row.has_separator)
        && rows.iter().map(|row| row.row.text.trim().len()).sum::<usize>() <= LONGEST_LINE
}

fn is_structure(row: &Outlined) -> bool {
    ["WHILE", "CASE", "REPEAT", "ELSEIF"].into_iter().any(|word| row.starts_with_word(word))
}

/// For an IF with no ENDIF, which takes only the rows that are joined to it.
fn refuse_false_block(rows: &[Outlined], report: &mut Report) {
    let ends_line = |pair: &[Outlined]| !pair[0].is_unfinished() && !pair[1].starts_with(Keyword::Else);
    let Some([last, next]) = rows.windows(2).find(|pair| ends_line(pair)) else { return };
    let opens_block = last.is_block || last.last.as_ref().and_then(Token::name) == Some("BEGIN");
    if next.indent > rows[0].indent
        && next.indent >= last.indent
        && next.first.is_some()
        && !opens_block
        && !next.is_end_if()
    {
        report
            .error(next.row.span(), "this row is indented as a part of the IF, which has ended")
            .related(rows[0].row.span(), "this IF has no ENDIF")
            .help("close the block with ENDIF, or line this row up with the IF");
    }
}

pub fn opens_block(row: &Row) -> bool {
    let row = Outlined::new(without_comment(row.clone()), None);
    row.starts_with_word("WHILE")
        || row.starts_with_word("REPEAT")
        || row.starts_with(Keyword::If)
        || row.starts_with_word("CASE") && row.last.as_ref().and_then(Token::name) == Some("OF")
}

pub fn without_comment(mut row: Row) -> Row {
    let mut in_string = false;
    let comment = row.text.as_bytes().windows(2).position(|pair| {
        in_string ^= pair[0] == b'"';
        !in_string && pair == b"//"
    });
    row.text.truncate(comment.unwrap_or(row.text.len()));
    row.text.truncate(row.text.trim_end_matches(is_blank).len());
    row
}
