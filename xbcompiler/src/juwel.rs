//! Tells a program that was written for Harry Wilhelm's compiler, JUWEL7.

use crate::Options;
use crate::builtins::Package;
use crate::diagnostic::{Report, Span};
use crate::forms::Source;
use crate::lower::has_gem_form;
use crate::syntax::ast::{Argument, Dialect, Expr, ExprKind};
use crate::syntax::dialect::extra_character;
use crate::syntax::search::{calls_of, link_name};
use crate::syntax::{Keyword, Token};

/// The errors that JUWEL7's programs run past, or that come of a fraction which they would not have.
pub const UNCHECKED: [&str; 4] = ["BAD SUBSCRIPT", "BAD VALUE", "BAD ARGUMENT", "NUMERIC OVERFLOW"];
/// JUWEL7 drops these, or can't build them.
const UNSUPPORTED: [Keyword; 9] = [
    Keyword::Def,
    Keyword::Image,
    Keyword::Using,
    Keyword::Sin,
    Keyword::Cos,
    Keyword::Tan,
    Keyword::Atn,
    Keyword::Log,
    Keyword::Exp,
];
/// JUWEL7 takes these packages' names in lower case.
const LINKED: [Package; 4] = [Package::Tml, Package::T40, Package::T80, Package::Multicolour];
/// The calls by which The Missing Link is started in a compiled program.
const STARTERS: [&str; 2] = ["TML16", "TML2"];

/// Whether the program has something that only JUWEL7 accepts, and nothing that it doesn't. It is noted if so.
pub fn is_written_for(source: &Source, report: &mut Report) -> bool {
    let Some((span, what)) = sign(source).filter(|_| could_build(source)) else { return false };
    (report.note(span, format!("this is compiled as JUWEL7 would, because only JUWEL7 has {what}")))
        .help("it gets 16-bit arithmetic and JUWEL7's speed; --no-integer gives Extended BASIC's");
    true
}

/// Whether the program keeps to JUWEL7's numbers and statements.
pub fn could_build(source: &Source) -> bool {
    source.tokens.iter().all(|line| {
        let is_data = line.tokens().any(|token| token.is(Keyword::Data));
        line.tokens().all(|token| match token {
            Token::Unquoted(text) => {
                let text = String::from_utf8_lossy(text);
                // An item such as 1E18 may be a pattern.
                let is_number = text.parse::<f64>().is_ok()
                    && (text.contains('.') || !is_data && !text.starts_with(char::is_alphabetic));
                !is_number || text.parse::<u16>().is_ok()
            }
            token => token.keyword().is_none_or(|keyword| !UNSUPPORTED.contains(&keyword)),
        })
    })
}

/// Adds a note if the integer dialect would have fewer than these faults.
pub(crate) fn suggest(source: &Source, options: &Options, faults: usize, report: &mut Report) {
    if faults > 0 && !options.integer && could_build(source) {
        let trial = &mut Report::default();
        crate::lower::lower(&source.program, &Options { integer: true, ..options.clone() }, trial);
        if trial.fault_count() < faults {
            report.note(None, "JUWEL7 accepts this").help("if the program was written for it, give --integer");
        }
    }
}

fn sign(source: &Source) -> Option<(Span, &'static str)> {
    let link = calls_of(&source.program, "LINK").into_iter().find_map(|arguments| {
        let (name, span) = link_name(arguments)?;
        let Argument::Value(Expr { kind: ExprKind::String(written), .. }) = &arguments[0] else { return None };
        match written.iter().any(u8::is_ascii_lowercase) {
            true => LINKED.iter().find_map(|package| package.find(&name)).map(|_| (span, "this name in lower case")),
            false => STARTERS.contains(&name.as_str()).then_some((span, "this call")),
        }
    });
    let is_plain = || source.program.dialect == Dialect::Extended && !has_gem_form(&source.program);
    let character = || extra_character(&source.program.lines).filter(|_| is_plain());
    link.or_else(|| Some((character()?, "these characters beside Extended BASIC's statements")))
}
