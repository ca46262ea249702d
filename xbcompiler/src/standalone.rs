//! Routines of the runtime that run by themselves, outside any program.

use std::collections::HashSet;
use std::sync::LazyLock;

use tms9900::asm;
use tms9900::link::Linker;
use tms9900::listing::Statement;

use crate::runtime::RUNTIME;

/// Where a routine is assembled.
#[derive(Clone, Copy)]
pub enum At<'a> {
    Address(u16),
    /// The value of one of the runtime's symbols.
    Symbol(&'a str),
}

/// Assembles one routine of the runtime by itself, between `before` and `after`, and gives its address and bytes.
pub fn standalone(routine: &str, at: At, before: &[Statement], after: &[Statement]) -> (u16, Vec<u8>) {
    let place = if let At::Symbol(symbol) = at { Some(symbol) } else { None };
    let roots = [routine].into_iter().chain(place).chain(before.iter().chain(after).flat_map(Statement::symbols));
    let linker = Linker::new(&RUNTIME, roots, &HashSet::new());
    let (storage, mut code): (Vec<_>, Vec<_>) = linker.reached().partition(|&unit| linker.unit(unit).is_storage());
    code.sort_by_key(|&unit| !linker.unit(unit).starts_at(routine));
    let address = match at {
        At::Address(address) => address,
        At::Symbol(symbol) => linker.value(symbol, &|_| None).expect("the runtime gives the place"),
    };
    let [storage, code] =
        [storage, code].map(|units| Statement::Source(units.into_iter().map(|unit| linker.source(unit)).collect()));
    let all = [&[storage, Statement::origin(address)], before, &[code], after].concat();
    asm::assemble_statements(&all).unwrap_or_else(|errors| panic!("{routine} doesn't assemble: {errors}")).image()
}

/// The bytes of the loader of option 5 files, which belong at LOADER_PLACE.
pub static LOADER: LazyLock<Vec<u8>> = LazyLock::new(|| standalone("LOADER", At::Symbol("LOADER_PLACE"), &[], &[]).1);
