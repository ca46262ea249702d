//! What keeps the interpreter from starting a program whose meaning is plain. It compiles, with a warning.

use foldhash::{HashMap, HashSet};

use crate::diagnostic::{Report, Span};
use crate::forms::Source;
use crate::syntax::Keyword;
use crate::syntax::ast::{Name, Statement, StatementKind};
use crate::syntax::search::each_statement;

pub fn warn_of_refusals(source: &Source, report: &mut Report) {
    let mut scan = Scan {
        first_uses: first_uses(source),
        scope: 0,
        subs: HashSet::default(),
        open_sub: None,
        is_past_sub: false,
        report,
    };
    for statement in source.program.lines.iter().flat_map(|line| &line.statements) {
        // Programs that turn the pre-scan off hide such things from it on purpose.
        if statement.kind == StatementKind::Prescan(false) {
            return;
        }
        scan.statement(statement);
    }
    if let Some(span) = scan.open_sub {
        scan.warn(span, "this SUB has no SUBEND".into(), "MISSING SUBEND");
    }
}

/// By scope, which each SUB starts.
struct FirstUses<'a> {
    names: HashMap<(usize, &'a str), Span>,
    /// Of an array, or of OPTION BASE.
    base: Option<Span>,
}

fn first_uses(source: &Source) -> FirstUses<'_> {
    let (mut uses, mut scope) = (FirstUses { names: HashMap::default(), base: None }, 0);
    for statement in source.tokens.iter().flat_map(|line| line.lexemes.split(|it| it.token.is(Keyword::Separator))) {
        let keyword = |at: usize| statement.get(at).and_then(|it| it.token.keyword());
        scope += usize::from(keyword(0) == Some(Keyword::Sub));
        let parameter = statement.get(3).filter(|_| keyword(0) == Some(Keyword::Def)).and_then(|it| it.token.name());
        let parameter = parameter.filter(|_| keyword(2) == Some(Keyword::LeftParen));
        for (at, lexeme) in statement.iter().enumerate() {
            let is_subprogram = at > 0 && matches!(keyword(at - 1), Some(Keyword::Call | Keyword::Sub));
            if let Some(name) = lexeme.token.name().filter(|&name| !is_subprogram && Some(name) != parameter) {
                uses.names.entry((scope, name)).or_insert(lexeme.span);
            }
            if matches!(keyword(at), Some(Keyword::Dim | Keyword::Option)) {
                uses.base.get_or_insert(lexeme.span);
            }
        }
    }
    uses
}

struct Scan<'a> {
    first_uses: FirstUses<'a>,
    scope: usize,
    subs: HashSet<String>,
    open_sub: Option<Span>,
    /// Between a SUBEND and the next SUB, until that is warned of.
    is_past_sub: bool,
    report: &'a mut Report,
}

impl Scan<'_> {
    fn statement(&mut self, statement: &Statement) {
        let (span, is_past_sub) = (statement.span, std::mem::take(&mut self.is_past_sub));
        match &statement.kind {
            StatementKind::Sub { name, .. } => {
                (self.scope, self.open_sub) = (self.scope + 1, Some(span));
                if !self.subs.insert(name.text.clone()) {
                    self.report.warn(name.span, format!("there is a SUB {name} already, and CALL goes to that"));
                }
            }
            StatementKind::End | StatementKind::Prescan(_) => self.is_past_sub = is_past_sub,
            _ if is_past_sub => {
                let why = "this follows a SUBEND, and the main program ends at the first SUB";
                self.warn(span, why.into(), "ILLEGAL AFTER SUBPROGRAM");
            }
            StatementKind::SubEnd => self.is_past_sub = self.open_sub.take().is_some(),
            StatementKind::Def { name, .. } => self.declaration(name),
            StatementKind::Dim(arrays) => {
                arrays.iter().filter(|it| !it.bounds.is_empty()).for_each(|it| self.declaration(&it.name))
            }
            StatementKind::OptionBase(_) if self.first_uses.base.is_some_and(|first| first.start < span.start) => {
                self.warn(span, "this comes after a DIM or another OPTION BASE".into(), "OPTION BASE ERROR")
            }
            StatementKind::If { then, otherwise, .. } => {
                for arm in [then, otherwise] {
                    each_statement(arm, &mut |inner| self.conditional(inner));
                }
            }
            _ => {}
        }
    }

    fn conditional(&mut self, statement: &Statement) {
        use StatementKind::*;
        if matches!(statement.kind, For { .. } | Next(_) | Dim(_) | Def { .. } | OptionBase(_) | SubEnd) {
            self.warn(statement.span, "this statement can't be part of an IF".into(), "SYNTAX ERROR");
            self.open_sub.take_if(|_| statement.kind == SubEnd);
        }
    }

    fn declaration(&mut self, name: &Name) {
        if self.first_uses.names.get(&(self.scope, &name.text)).is_some_and(|first| first.start < name.span.start) {
            self.warn(name.span, format!("{name} is used before this"), "IMPROPERLY USED NAME");
        }
    }

    fn warn(&mut self, span: Span, why: String, words: &str) {
        self.report.warn(span, why).help(format!("it compiles, but XB refuses to start with {words}"));
    }
}
