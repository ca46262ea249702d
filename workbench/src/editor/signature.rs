//! The forms of the call that the cursor is in.

use std::ops::Range;

use xbcompiler::builtins::Builtin;
use xbcompiler::diagnostic::Span;

use super::help::{calls, links, word_row};
use super::{Document, Symbol};

pub struct Signature {
    pub form: String,
    pub help: String,
    /// Where each of its parameters is in the form.
    pub parameters: Vec<Range<usize>>,
    /// The one that the cursor is at, which may be past the last.
    pub active: usize,
}

/// Where the innermost parentheses that are open start, and the commas that they have had.
fn open_lists(row: &str) -> Vec<(usize, usize)> {
    let (mut open, mut in_string) = (Vec::<(usize, usize)>::new(), false);
    for (at, c) in row.char_indices() {
        match (c, open.last_mut()) {
            ('"', _) => in_string ^= true,
            _ if in_string => {}
            ('(', _) => open.push((at, 0)),
            (')', _) => drop(open.pop()),
            (',', Some((_, commas))) => *commas += 1,
            ('!', _) => return Vec::new(),
            _ => {}
        }
    }
    open
}

fn signature(form: String, help: &str, commas: usize) -> Signature {
    let (start, end) = (form.find('(').map_or(0, |at| at + 1), form.rfind(')').unwrap_or(0));
    let (mut parameters, mut at) = (Vec::new(), start);
    for piece in form.get(start..end).unwrap_or_default().split_inclusive(',') {
        let name = piece.trim_matches([',', '[', ']', ' ']);
        let first = at + piece.find(name).unwrap_or(0);
        if !matches!(name, "" | "...") {
            parameters.push(first..first + name.len());
        }
        at += piece.len();
    }
    // A link's name is not among what repeats.
    let named = usize::from(form.starts_with("CALL LINK(\""));
    let active = match parameters.len().saturating_sub(named) {
        count @ 1.. if form.contains("...") && commas >= named => named + (commas - named) % count,
        _ => commas,
    };
    Signature { form, help: help.into(), parameters, active }
}

impl Document {
    /// For a cursor at the end of `before`, which is the start of its row.
    pub fn signatures(&self, before: Span) -> Vec<Signature> {
        let row = self.text(before).to_ascii_uppercase();
        let of = |(at, commas): (usize, usize)| {
            let head = row[..at].trim_end();
            let lead = head.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_@$".contains(c));
            let (name, is_call) = (&head[lead.len()..], lead.trim_end().ends_with("CALL"));
            let forms = if is_call { self.forms_of_call(name, &row[at + 1..]) } else { forms_of_word(name) };
            forms.into_iter().map(|(form, help)| signature(form, help, commas)).collect::<Vec<_>>()
        };
        open_lists(&row).into_iter().rev().map(of).find(|all| !all.is_empty()).unwrap_or_default()
    }

    /// Each with its help.
    fn forms_of_call(&self, name: &str, arguments: &str) -> Vec<(String, &'static str)> {
        let with_help =
            |builtin: &Builtin, forms: Vec<String>| forms.into_iter().map(|it| (it, builtin.help)).collect();
        let named = |name: &str, forms: fn(&Builtin) -> Vec<String>| {
            let mut all: Vec<(String, &str)> = Vec::new();
            links()
                .filter(|(_, link)| link.name == name)
                .for_each(|(_, link)| all.append(&mut with_help(link, forms(link))));
            all.dedup();
            all
        };
        let linked = arguments.split('"').nth(1).filter(|_| name == "LINK").map(|link| named(link, Builtin::as_link));
        if let Some(sub) = self.definition(&Symbol::Subprogram(name.into())) {
            let heading = self.source.text[sub.span.start..].split_inclusive([')', '\n']);
            let mut form = String::from("CALL ");
            for piece in heading {
                form += piece.trim_end();
                if piece.ends_with('\n') || form.matches('(').count() <= form.matches(')').count() {
                    break;
                }
            }
            vec![(form, "")]
        } else if let Some(forms) = linked.filter(|forms| !forms.is_empty()) {
            forms
        } else if let Some(call) = calls().find(|call| call.name == name) {
            with_help(call, call.as_call())
        } else {
            named(name, Builtin::as_call)
        }
    }
}

fn forms_of_word(word: &str) -> Vec<(String, &'static str)> {
    let Some((forms, meaning)) = word_row(word) else { return Vec::new() };
    let is_function = |form: &&str| form.strip_prefix(word).is_some_and(|rest| rest.starts_with('('));
    forms.split(" | ").filter(is_function).map(|form| (form.into(), meaning)).collect()
}
