//! What the host needs in order to follow a running program. None of it is in the image.

use std::collections::{BTreeMap, HashMap};

pub use crate::ir::fixed::Scale;
use crate::ir::{Shape, Var};
pub use crate::storage::Form;
use crate::storage::Storage;
use crate::syntax::ast::LineNumber;

#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    /// By overlay, then by address. Each reaches to the next.
    pub sites: Vec<(u16, Site)>,
    /// The variables that have a name in the source.
    pub variables: Vec<Home>,
    /// Where each routine of the runtime starts, by rising address. An operand fetch counts as its routine.
    pub routines: Vec<(u16, String)>,
}

/// A place from which the code belongs to a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub line: LineNumber,
    /// If the line begins here: the bytes to skip first, which only hand over to native code.
    pub start: Option<u16>,
    /// What the runtime's table of lines has for it.
    pub listed: u16,
    /// Tells apart the copies of a line that has been inlined or unrolled.
    pub copy: LineNumber,
    pub is_native: bool,
    /// Whether code that runs into it does so natively.
    pub follows_native: bool,
    /// The lines of the open calls that were inlined, and so are not on the stack; the outermost first.
    pub callers: Vec<LineNumber>,
    /// The parameters of inlined SUBs that have become the variables that were passed.
    pub aliases: Vec<(Var, Var)>,
    /// A variable is in its register of NATIVE_WS unless its home holds a number that is no integer.
    pub registers: Vec<(Var, u8)>,
    /// From 1, or 0 for resident code.
    pub overlay: usize,
}

/// A variable, and how it lies in memory.
#[derive(Clone, Debug)]
pub struct Home {
    pub name: String,
    pub var: Var,
    /// The SUB whose text names it.
    pub sub: Option<usize>,
    /// For a DEF's parameter, the DEF's line.
    pub def: Option<LineNumber>,
    pub shape: Shape,
    pub form: Form,
    pub scale: Option<Scale>,
    /// `None` if no code uses it.
    pub address: Option<u16>,
    /// Whether that is an offset in the pool of arrays, which goes on in video memory.
    pub is_pooled: bool,
    /// For each dimension of an array: the lowest subscript, the count, and the bytes from one to the next.
    pub dimensions: Vec<[usize; 3]>,
}

impl DebugInfo {
    pub(crate) fn new(
        storage: &Storage,
        pool: &BTreeMap<Var, usize>,
        sites: Vec<(u16, Site)>,
        routines: Vec<(u16, String)>,
        symbols: &HashMap<String, u16>,
    ) -> Self {
        DebugInfo { sites, variables: homes(storage, pool, symbols), routines }
    }
}

fn homes(storage: &Storage, pool: &BTreeMap<Var, usize>, symbols: &HashMap<String, u16>) -> Vec<Home> {
    let program = storage.program;
    let defs: HashMap<Var, LineNumber> = program.def_parameters.iter().copied().collect();
    // A SUB's first variables are its parameters, and one that is always given the same array has become that array.
    let mut parameters: Vec<_> = program.subs.iter().map(|sub| sub.parameters.iter()).collect();
    let named = program.variables.iter().enumerate().filter(|(_, variable)| !variable.name.is_empty());
    let home = |(index, variable): (usize, &crate::ir::Variable)| {
        let var = variable.sub.and_then(|sub| parameters[sub].next().copied()).unwrap_or(Var(index));
        Home {
            name: variable.name.clone(),
            var,
            sub: variable.sub,
            def: defs.get(&var).copied(),
            shape: program.variable(var).shape.clone(),
            form: storage.form(var),
            scale: program.scales.get(&var).copied(),
            address: pool.get(&var).map(|&offset| offset as u16).or(symbols.get(&storage.symbol(var)).copied()),
            is_pooled: pool.contains_key(&var),
            dimensions: storage.dimensions(var),
        }
    };
    named.map(home).collect()
}
