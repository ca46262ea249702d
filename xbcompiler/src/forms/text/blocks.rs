//! Lowers IF ... ENDIF, BEGIN ... END, WHILE and CASE to lines that jump to labels of their own.

use super::labels::Draft;
use super::phrases::{is_string, made, one_of, split_outside_parentheses, without_remark};
use crate::diagnostic::{Report, Span};
use crate::syntax::Keyword::{self, Colon, Else, End, Equal, Goto, If, Separator, Then};
use crate::syntax::{Lexeme, MAX_NESTING, Token};

/// Starts the labels that are made here, and none that can be written.
pub const MADE: char = '#';
/// Holds what a CASE tests. One is enough, since nothing else runs between its tests.
const SELECTOR: &str = "@CASE";

enum Kind {
    If,
    /// `is_then` if an ELSE may follow its END.
    Begin {
        is_then: bool,
    },
    While {
        top: Token,
    },
    Case {
        selector: Vec<Lexeme>,
        has_arm: bool,
    },
}

struct Block {
    kind: Kind,
    span: Span,
    /// Of the row that an ELSE of its own lines up with.
    indent: usize,
    /// Where the last test goes when it fails. There is none after ELSE.
    otherwise: Option<Token>,
    end: Token,
    /// The ends of the blocks whose last branch it is.
    also: Vec<Token>,
}

#[derive(Default)]
pub struct Blocks {
    drafts: Vec<Draft>,
    /// For the next line.
    pub labels: Vec<(String, Span)>,
    pub number: Option<u16>,
    open: Vec<Block>,
    made: usize,
    span: Span,
    indent: usize,
    has_end_if: bool,
}

type Outcome = Result<(), String>;

impl Blocks {
    /// Whether the next row starts with a CASE's value, and so with no number or label.
    pub fn is_in_case(&self) -> bool {
        matches!(self.open.last(), Some(Block { kind: Kind::Case { .. }, .. }))
    }

    /// Whether a row that starts with ELSE at `indent` is the rest of the line before it, which is at `own`.
    pub fn else_joins(&self, has_if: bool, is_end: bool, own: usize, indent: usize) -> bool {
        match self.open.last() {
            Some(Block { kind: Kind::Begin { is_then }, .. }) if is_end => *is_then && indent >= own,
            Some(Block { kind: Kind::Case { .. }, .. }) => has_if && indent > own,
            Some(Block { kind: Kind::If, indent: block, .. }) => has_if && indent > *block,
            Some(_) => has_if,
            None => true,
        }
    }

    pub fn is_too_deep(&self) -> bool {
        self.open.len() > MAX_NESTING
    }

    pub fn is_in_if(&self) -> bool {
        matches!(self.open.last(), Some(Block { kind: Kind::If, .. }))
    }

    /// `has_end_if` if the line is an IF that an ENDIF closes.
    pub fn add(&mut self, lexemes: &[Lexeme], span: Span, indent: usize, has_end_if: bool, report: &mut Report) {
        (self.span, self.indent, self.has_end_if) = (span, indent, has_end_if);
        let outcome = if self.is_in_case() { self.in_case(lexemes) } else { self.line(lexemes) };
        if let Err(why) = outcome {
            report.error(span, why);
        }
    }

    pub fn finish(mut self, report: &mut Report) -> Vec<Draft> {
        let is_cut_off = self.is_too_deep();
        while let Some(block) = self.open.last() {
            let (opener, closer) = block.kind.words();
            if !is_cut_off {
                report.error(block.span, format!("this {opener} has no {closer}"));
            }
            self.close();
        }
        if let Some(&(_, span)) = self.labels.first() {
            self.span = span;
            self.emit(Vec::new());
        }
        self.drafts
    }

    pub fn end_if(&mut self, span: Span, report: &mut Report) {
        self.span = span;
        if let Err(why) = self.close_a("IF", "ENDIF") {
            report.error(span, why);
        }
    }

    fn line(&mut self, whole: &[Lexeme]) -> Outcome {
        let line = without_remark(whole);
        let Some((first, rest)) = line.split_first() else { return self.plain(whole) };
        let assigns = is_assignment(line);
        match (first.token.name().filter(|_| !assigns), first.token.keyword(), rest) {
            (Some("WHILE"), _, [_, ..]) => {
                let (top, end) = (self.label(), self.label());
                self.place(&top);
                let (condition, body) =
                    rest.split_at(rest.iter().position(|it| it.token.is(Separator)).unwrap_or(rest.len()));
                self.test([&self.words([If]), condition, &self.words([Then])].concat(), &end);
                self.push(Kind::While { top }, None, end)?;
                if let [_, body @ ..] = body { self.line(body) } else { Ok(()) }
            }
            (Some(word @ ("ENDWHILE" | "WEND")), _, []) => self.close_a("WHILE", word),
            (Some("CASE"), _, [selector @ .., of]) if of.token.name() == Some("OF") && !selector.is_empty() => {
                let (otherwise, end) = (self.label(), self.label());
                self.push(Kind::Case { selector: selector.into(), has_arm: false }, Some(otherwise), end)
            }
            (Some("ELSEIF"), ..) => self.else_if(&[&self.words([If]), rest].concat()),
            (_, Some(Else), _) if self.is_in_if() => match rest {
                [first, .., last] if first.token.is(If) && last.token.is(Then) => self.else_if(rest),
                [only] if only.token.name().is_some_and(|name| name != "REPEAT") => {
                    self.next_branch().map(|()| self.jump(&only.token))
                }
                _ => self.next_branch().and_then(|()| if rest.is_empty() { Ok(()) } else { self.line(rest) }),
            },
            (_, Some(End), _) if matches!(self.open.last(), Some(Block { kind: Kind::Begin { .. }, .. })) => {
                self.end(rest)
            }
            _ => self.statements(whole),
        }
    }

    fn statements(&mut self, whole: &[Lexeme]) -> Outcome {
        let line = without_remark(whole);
        match line {
            [.., last] if last.token.is(Then) && self.has_end_if => self.open_branch(line, Kind::If),
            [.., last] if last.token.is(Then) => Err("this IF has neither a statement nor an ENDIF".into()),
            [.., before, last] if last.token.name() == Some("BEGIN") && before.token.is(Then) => {
                self.open_branch(&line[..line.len() - 1], Kind::Begin { is_then: true })
            }
            [.., before, last] if last.token.name() == Some("BEGIN") && before.token.is(Else) => {
                let (body, end) = (self.label(), self.label());
                self.emit([&line[..line.len() - 1], &made([body.clone()], self.span)].concat());
                self.jump(&end);
                self.place(&body);
                self.push(Kind::Begin { is_then: false }, None, end)
            }
            [body @ .., separator, last]
                if separator.token.is(Separator)
                    && matches!(last.token.name(), Some("ENDWHILE" | "WEND"))
                    && !body.iter().any(|it| it.token.is(If)) =>
            {
                self.emit(body.into());
                self.line(std::slice::from_ref(last))
            }
            _ => self.plain(whole),
        }
    }

    fn plain(&mut self, line: &[Lexeme]) -> Outcome {
        if line.first().is_some_and(|first| first.token.is(Keyword::Sub)) {
            if let Some(block) = self.open.last() {
                return Err(format!("this SUB starts before the {} that is due", block.kind.words().1));
            }
            // The end of a block is not a part of the SUB after it.
            if self.labels.iter().any(|(name, _)| name.starts_with(MADE)) {
                let (number, (made, own)) =
                    (self.number.take(), self.labels.drain(..).partition(|(name, _)| name.starts_with(MADE)));
                self.labels = made;
                self.emit(Vec::new());
                (self.number, self.labels) = (number, own);
            }
        }
        self.emit(line.into());
        Ok(())
    }

    /// `line` ends in THEN.
    fn open_branch(&mut self, line: &[Lexeme], kind: Kind) -> Outcome {
        let (otherwise, end) = (self.label(), self.label());
        self.test(line.into(), &otherwise);
        // An earlier IF in the line may pass the whole block by.
        if line.iter().filter(|it| it.token.is(If)).count() > 1 {
            let body = std::mem::take(&mut self.labels);
            self.jump(&end);
            self.labels = body;
        }
        self.push(kind, Some(otherwise), end)
    }

    fn else_if(&mut self, line: &[Lexeme]) -> Outcome {
        self.innermost("IF", "ELSEIF")?;
        let then = line.iter().position(|it| it.token.is(Then)).ok_or("this ELSEIF has no THEN")?;
        self.next_branch()?;
        let otherwise = self.label();
        self.test(line[..=then].into(), &otherwise);
        self.innermost("IF", "ELSEIF")?.otherwise = Some(otherwise);
        match &line[then + 1..] {
            [] => Ok(()),
            [.., last] if last.token.is(Then) => Err("put the inner IF on a row of its own".into()),
            rest => self.statements(rest),
        }
    }

    /// Leaves the branch that has been read, and starts the one that its test fails to.
    fn next_branch(&mut self) -> Outcome {
        let block = self.open.last_mut().ok_or("this ELSE has no IF")?;
        let (otherwise, end) = (block.otherwise.take().ok_or("this comes after the block's ELSE")?, block.end.clone());
        if !matches!(block.kind, Kind::Case { has_arm: false, .. }) {
            self.jump(&end);
        }
        self.place(&otherwise);
        Ok(())
    }

    fn end(&mut self, rest: &[Lexeme]) -> Outcome {
        let [first, rest @ ..] = rest else { return self.close_a("BEGIN", "END") };
        if !first.token.is(Else) || rest.is_empty() {
            return Err("only ELSE can follow a block's END; STOP ends the program".into());
        }
        self.next_branch()?;
        let block = self.open.pop().ok_or("this END has no BEGIN")?;
        self.body(rest, block.also.into_iter().chain([block.end]).collect())
    }

    /// What follows an ELSE or a CASE's value. `ends` are to follow all of it, even if it opens a block.
    fn body(&mut self, line: &[Lexeme], ends: Vec<Token>) -> Outcome {
        let depth = self.open.len();
        match line {
            [only] if only.token.name() == Some("BEGIN") => {
                let own = self.label();
                self.push(Kind::Begin { is_then: false }, None, own)?;
            }
            [only] if matches!(only.token, Token::Name(_) | Token::Line(_)) => self.jump(&only.token),
            _ => self.line(line)?,
        }
        match self.open.get_mut(depth) {
            Some(inner) => inner.also = ends,
            None => ends.iter().for_each(|end| self.place(end)),
        }
        Ok(())
    }

    fn in_case(&mut self, whole: &[Lexeme]) -> Outcome {
        let line = without_remark(whole);
        let (values, body) = match line {
            [] => return Ok(()),
            [only] if only.token.name() == Some("ENDCASE") => return self.close_a("CASE", "ENDCASE"),
            [first, body @ ..] if first.token.is(Else) => (&[][..], body),
            _ => match line.iter().position(|it| it.token.is(Colon)) {
                Some(colon @ 1..) => (&line[..colon], &line[colon + 1..]),
                _ => return Err("a row of a CASE is `value: statement`; put BEGIN and END around several".into()),
            },
        };
        self.next_branch()?;
        let (span, otherwise) = (self.span, self.label());
        let Some(Block { kind: Kind::Case { selector, has_arm }, otherwise: next, .. }) = self.open.last_mut() else {
            return Ok(());
        };
        *has_arm = true;
        if !values.is_empty() {
            *next = Some(otherwise.clone());
            let name = Token::Name(format!("{SELECTOR}{}", if is_string(values) { "$" } else { "" }));
            let is_plain = matches!(selector[..], [Lexeme { token: Token::Name(_), .. }]);
            let value = (!is_plain).then(|| std::mem::replace(selector, made([name], span)));
            let selector = selector.clone();
            if let Some(value) = value {
                self.emit([selector.clone(), self.words([Equal]), value].concat());
            }
            let condition = one_of(&selector, &split_outside_parentheses(values), span)?;
            self.test([self.words([If]), condition, self.words([Then])].concat(), &otherwise);
        }
        if body.is_empty() { Ok(()) } else { self.body(body, Vec::new()) }
    }

    fn innermost(&mut self, opener: &str, word: &str) -> Result<&mut Block, String> {
        match self.open.last_mut() {
            Some(block) if block.kind.words().0 == opener => Ok(block),
            Some(block) => Err(format!("{} is due before this {word}", block.kind.words().1)),
            None => Err(format!("this {word} has no {opener}")),
        }
    }

    fn push(&mut self, kind: Kind, otherwise: Option<Token>, end: Token) -> Outcome {
        self.open.push(Block { kind, span: self.span, indent: self.indent, otherwise, end, also: Vec::new() });
        match self.is_too_deep() {
            true => Err(format!("more than {MAX_NESTING} blocks are within each other")),
            false => Ok(()),
        }
    }

    fn close_a(&mut self, opener: &str, word: &str) -> Outcome {
        self.innermost(opener, word)?;
        self.close();
        Ok(())
    }

    fn close(&mut self) {
        let Some(block) = self.open.pop() else { return };
        if let Kind::While { top } = &block.kind {
            self.jump(top);
        }
        block.otherwise.iter().chain([&block.end]).chain(&block.also).for_each(|label| self.place(label));
    }

    /// Completes a line that ends in THEN, so that it goes on in the next line or else at `otherwise`.
    fn test(&mut self, mut line: Vec<Lexeme>, otherwise: &Token) {
        let body = self.label();
        line.extend(made([body.clone(), Token::Keyword(Else), otherwise.clone()], self.span));
        self.emit(line);
        self.place(&body);
    }

    fn jump(&mut self, label: &Token) {
        self.emit(made([Token::Keyword(Goto), label.clone()], self.span));
    }

    fn emit(&mut self, lexemes: Vec<Lexeme>) {
        let labels = std::mem::take(&mut self.labels);
        self.drafts.push(Draft { number: self.number.take(), labels, span: self.span, lexemes });
    }

    fn label(&mut self) -> Token {
        self.made += 1;
        Token::Name(format!("{MADE}{}", self.made))
    }

    fn place(&mut self, label: &Token) {
        self.labels.extend(label.name().map(|name| (name.into(), self.span)));
    }

    fn words<const N: usize>(&self, words: [Keyword; N]) -> Vec<Lexeme> {
        made(words.map(Token::Keyword), self.span)
    }
}

impl Kind {
    fn words(&self) -> (&'static str, &'static str) {
        match self {
            Kind::If => ("IF", "ENDIF"),
            Kind::Begin { .. } => ("BEGIN", "END"),
            Kind::While { .. } => ("WHILE", "ENDWHILE"),
            Kind::Case { .. } => ("CASE", "ENDCASE"),
        }
    }
}

/// A block's word is also a fine name for a variable. `WHILE (A)=1` is a loop by its blank.
fn is_assignment(line: &[Lexeme]) -> bool {
    match line {
        [_, next, ..] if next.token.is(Equal) || next.token.is(Keyword::Comma) => true,
        [name, next, ..] if next.token.is(Keyword::LeftParen) && name.span.end == next.span.start => {
            let mut depth = 0;
            let closes = |it: &Lexeme| {
                depth += i32::from(it.token.is(Keyword::LeftParen)) - i32::from(it.token.is(Keyword::RightParen));
                depth == 0
            };
            line[1..].iter().position(closes).and_then(|at| line.get(at + 2)).is_some_and(|it| it.token.is(Equal))
        }
        _ => false,
    }
}
