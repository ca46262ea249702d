//! Whether a program has machine code of the user's, and by what names.

use foldhash::HashSet;

use super::arguments::{LOW_MEMORY, literal, values};
use crate::Options;
use crate::builtins::Package;
use crate::syntax::ast::{self, StatementKind};
use crate::syntax::search::{calls_of, each_statement, link_name};

/// The words that say where CALL LINK goes, and where its table of names starts.
const LINK_POINTERS: std::ops::Range<i32> = 0x2000..0x2006;
const INTERRUPT_HOOK: i32 = -31804;

pub struct UserCode {
    pub is_present: bool,
    /// Whether the program brings in none itself, by pokes or MLOAD.
    pub is_all_linked: bool,
    /// Every six bytes in a row that the program may poke, and the names that are linked.
    pub names: HashSet<Vec<u8>>,
}

impl UserCode {
    pub fn of(sources: &[&ast::Program], options: &Options) -> UserCode {
        let calls = |name| sources.iter().flat_map(|source| calls_of(source, name)).collect::<Vec<_>>();
        let loads: Vec<_> = calls("LOAD").into_iter().filter_map(values).collect();
        let has_init = !calls("INIT").is_empty();
        let installs = |values: &Vec<&ast::Expr>| {
            let starts = (0..values.len()).filter(|&at| at == 0 || super::arguments::is_string(values[at - 1]));
            starts.map(|at| literal(values[at])).any(|address| match address {
                Some(address) => LINK_POINTERS.contains(&address) || has_init && LOW_MEMORY.contains(&address),
                None => has_init,
            })
        };
        let is_poked = loads.iter().any(installs);
        let mut bytes: Vec<u8> = Vec::new();
        if is_poked {
            bytes.extend(loads.iter().flatten().filter_map(|value| Some(literal(value)? as u8)));
            for line in sources.iter().flat_map(|source| &source.lines) {
                each_statement(&line.statements, &mut |statement| {
                    if let StatementKind::Data(items) = &statement.kind {
                        bytes.extend(
                            items.iter().filter_map(|item| str::from_utf8(&item.text).ok()?.parse::<u8>().ok()),
                        );
                    }
                });
            }
        }
        let names: HashSet<_> = bytes.windows(6).map(Vec::from).chain(options.linked.names().map(padded)).collect();
        let is_built_in = |name: &str| {
            !names.contains(&padded(name)) && Package::ALL.iter().any(|package| package.find(name).is_some())
        };
        let links = calls("LINK");
        let is_reached = links.into_iter().any(|call| link_name(call).is_none_or(|(name, _)| !is_built_in(&name)))
            || loads.iter().flatten().any(|value| literal(value) == Some(INTERRUPT_HOOK));
        let moves_memory = ["MLOAD", "MSAVE"].into_iter().any(|name| !calls(name).is_empty());
        let is_present = is_poked && is_reached || moves_memory || !options.linked.is_empty();
        UserCode { is_present, is_all_linked: !is_poked && !moves_memory, names }
    }
}

pub fn padded(name: &str) -> Vec<u8> {
    format!("{name:6}").into_bytes()
}
