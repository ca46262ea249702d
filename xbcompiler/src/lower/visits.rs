//! Jumps into and out of a SUB. XB looks a name up among those of whatever was last called, wherever the line stands.
//! So lines that are visited from outside are lowered once more, with the visitor's names.

use foldhash::{HashMap, HashSet};

use super::Lowering;
use crate::ir::Label;
use crate::syntax::ast::{self, LineNumber, StatementKind, Target};
use crate::syntax::search::each_statement;

#[derive(Default)]
pub struct Visits {
    /// The scope that each line of the first program is written in.
    pub owners: HashMap<LineNumber, usize>,
    /// A visitor's scope, and its host's.
    pairs: Vec<(usize, usize)>,
    /// By the visitor's scope.
    labels: HashMap<(usize, LineNumber), Label>,
    /// The lines that a handler may come to. They run in whatever scope had the error, so their jumps go by the text.
    handling: HashSet<LineNumber>,
    pub is_visiting: bool,
}

impl Visits {
    pub fn of(source: &ast::Program) -> Visits {
        let (mut onward, mut waiting) = (HashMap::<LineNumber, Vec<LineNumber>>::default(), Vec::new());
        for (at, line) in source.lines.iter().enumerate() {
            let lines = onward.entry(line.number).or_default();
            each_statement(&line.statements, &mut |statement| match &statement.kind {
                StatementKind::OnError(Some(handler)) => waiting.push(handler.line),
                StatementKind::Goto(to) | StatementKind::Gosub(to) | StatementKind::ReturnTo(to) => lines.push(to.line),
                StatementKind::OnGoto { targets, .. } | StatementKind::OnGosub { targets, .. } => {
                    lines.extend(targets.iter().map(|to| to.line));
                }
                _ => {}
            });
            if !line.statements.iter().any(leaves_for_good) {
                lines.extend(source.lines.get(at + 1).map(|next| next.number));
            }
        }
        let mut handling = HashSet::default();
        while let Some(line) = waiting.pop() {
            handling.insert(line);
            waiting.extend(onward.remove(&line).into_iter().flatten());
        }
        Visits { handling, ..Visits::default() }
    }
}

fn leaves_for_good(statement: &ast::Statement) -> bool {
    use StatementKind::{End, Goto, OnGoto, Return, ReturnNext, ReturnTo, Stop, SubEnd, SubExit};
    matches!(
        statement.kind,
        Goto(_) | OnGoto { .. } | Return | ReturnNext | ReturnTo(_) | End | Stop | SubExit | SubEnd
    )
}

impl<'a> Lowering<'a> {
    /// Where a jump to a line of another scope leads. JUWEL7 goes by the text.
    pub(super) fn visit(&mut self, target: Target) -> Option<Label> {
        let host = *self.visits.owners.get(&target.line)?;
        let is_scope_known = self.visits.is_visiting || !self.visits.handling.contains(&self.line);
        if host == self.scope || self.part > 0 || !is_scope_known || self.program.integer_dialect {
            return None;
        }
        if !self.visits.pairs.contains(&(self.scope, host)) {
            self.visits.pairs.push((self.scope, host));
        }
        let [host, visitor] = [host, self.scope].map(|scope| match scope.checked_sub(1) {
            Some(sub) => format!("SUB {}", self.program.subs[sub].name),
            None => "the main program".into(),
        });
        (self.report.warn(target.span, format!("line {} is in {host}", target.line)))
            .help(format!("from here it runs with the variables of {visitor}, and any other is a SYNTAX ERROR"));
        Some(self.visitors_label(target.line))
    }

    pub(super) fn visitors_label(&mut self, line: LineNumber) -> Label {
        *self.visits.labels.entry((self.scope, line)).or_insert_with(|| self.program.new_label())
    }

    /// Comes after all other lines, when each scope's names are known.
    pub(super) fn visited_lines(&mut self, source: &'a ast::Program) {
        // Their faults have been reported once.
        let report = std::mem::take(self.report);
        (self.visits.is_visiting, self.part) = (true, 0);
        let mut done = 0;
        while let Some(&(visitor, host)) = self.visits.pairs.get(done) {
            done += 1;
            self.scope = visitor;
            for line in &source.lines {
                if self.visits.owners[&line.number] == host {
                    self.line(line);
                }
            }
            self.end_program();
        }
        self.visits.is_visiting = false;
        *self.report = report;
    }
}
