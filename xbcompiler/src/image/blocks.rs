//! What is placed beside the program's own code: its stubs and constants, the runtime, and the variables.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use tms9900::Op;
use tms9900::link::UnitId;
use tms9900::listing::Statement;
use tms9900::symbolic::{Instruction, Operand};

use crate::ir::{Shape, Var};
use crate::storage::Storage;
use crate::thread::{Stub, TEMPORARIES, Temporaries};

/// A routine of no more lines than this is pasted into its stubs.
const LONGEST_PASTED: usize = 5;
const RUNTIME: &str = "the runtime";

pub type Linker = tms9900::link::Linker<'static, 'static>;

/// Something to place, of an even size.
#[derive(Default)]
pub struct Block {
    /// As the user is told of it.
    pub name: String,
    pub size: usize,
    pub statements: Vec<Statement>,
    /// What follows the statements.
    pub units: Vec<UnitId>,
    /// The stub that the unit is copied into, if it is.
    pub pasted_in: Option<String>,
    /// What a profile counts it as.
    pub routine: Option<&'static str>,
}

impl Block {
    pub fn of(name: &str, statements: Vec<Statement>) -> Block {
        Block { name: name.into(), size: statements.iter().map(Statement::size).sum(), statements, ..Block::default() }
    }

    pub fn into_statements(self, linker: &Linker) -> Vec<Statement> {
        let source = |&unit: &UnitId| match &self.pasted_in {
            Some(stub) => Statement::Source(linker.pasted(unit, stub)),
            None => Statement::Source(linker.source(unit)),
        };
        let sources: Vec<Statement> = self.units.iter().map(source).collect();
        self.statements.into_iter().chain(sources).collect()
    }
}

/// The runtime's code with the stubs, and its variables. A routine's commonest stub lies just before it and runs into it.
pub fn runtime(linker: &Linker, mut stubs: Vec<Stub>, constants: &[(String, u16)]) -> (Vec<Block>, Block) {
    let constant = |wanted: &str| constants.iter().find(|(name, _)| name == wanted).map(|&(_, value)| value);
    let add = |block: &mut Block, unit: UnitId| {
        block.units.push(unit);
        block.size += linker.size(unit, &constant);
    };
    stubs.sort_by_key(|stub| Reverse(stub.uses));
    let (mut leading, mut others) = (HashMap::default(), Vec::new());
    for Stub { name, routine, mut statements, .. } in stubs {
        let unit = linker.provider(routine).filter(|&unit| linker.unit(unit).starts_at(routine));
        let is_short = |&id: &UnitId| linker.unit(id).line_count() <= LONGEST_PASTED && linker.unit(id).can_be_pasted();
        if let Some(unit) = unit.filter(|unit| !leading.contains_key(unit)) {
            leading.insert(unit, statements);
        } else if let Some(unit) = unit.filter(is_short) {
            let block = Block { routine: Some(routine), pasted_in: Some(name), ..Block::of(RUNTIME, statements) };
            add(others.push_mut(block), unit);
        } else {
            statements.push(Statement::Instruction(Instruction::new(Op::B, [Operand::at(routine)])));
            others.push(Block { routine: Some(routine), ..Block::of(RUNTIME, statements) });
        }
    }
    let (mut code, mut variables) = (Vec::new(), Block::of("the runtime's variables", Vec::new()));
    for unit in linker.reached() {
        if linker.unit(unit).is_storage() {
            add(&mut variables, unit);
        } else {
            let block = Block::of(RUNTIME, leading.remove(&unit).unwrap_or_default());
            add(code.push_mut(Block { routine: Some(linker.unit(unit).name), ..block }), unit);
        }
    }
    code.extend(others);
    (code, variables)
}

pub fn constants(numbers: Vec<Vec<Statement>>) -> impl Iterator<Item = Block> {
    numbers.into_iter().map(|number| Block::of(RUNTIME, number))
}

/// The temporaries, and the variables that the code has `named`.
pub fn variables(storage: &Storage, temporaries: Temporaries, named: &HashSet<&str>) -> Vec<Block> {
    let (mut blocks, mut scalars) = (Vec::new(), Vec::new());
    for (var, symbol) in (0..storage.first_register.0).map(|var| (Var(var), storage.symbol(Var(var)))) {
        match storage.program.variable(var).shape {
            _ if !named.contains(&*symbol) || storage.program.tables.contains_key(&var) => {}
            Shape::Array { .. } => {
                let name = format!("the array {}", storage.program.name_of(var));
                blocks.push(Block::of(&name, vec![Statement::Reserve(symbol, storage.size(var))]));
            }
            _ => scalars.push(Statement::Reserve(symbol, storage.size(var))),
        }
    }
    for ((prefix, size), count) in TEMPORARIES.into_iter().zip(temporaries) {
        scalars.extend((1..=count).map(|number| Statement::Reserve(format!("{prefix}_{number}"), size)));
    }
    blocks.push(Block::of("the plain variables", scalars));
    blocks
}
