//! The second pass: works out the operands and writes the bytes.

use std::ops::RangeInclusive;

use super::banks::{self, Saved};
use super::layout::{Item, Layout};
use super::pieces::pieces;
use super::symbols::Symbols;
use super::syntax::{Argument, Expr, Statement};
use super::{Errors, Problem, Program, Segment};
use crate::{Format, Instruction, Op, Operand, Operands};

const MOST_SAVES: usize = 16;

pub fn emit(mut layout: Layout) -> Result<Program, Errors> {
    let (mut bytes, mut saved) = (Vec::new(), Vec::new());
    for Item { position, statement, here, destination, bank } in std::mem::take(&mut layout.items) {
        bytes.clear();
        let scope = Scope { symbols: &layout.symbols, here };
        match (scope.emit(&statement, &mut bytes, &mut saved, &mut layout.program), destination) {
            (Err(problem), _) => layout.report(position, problem),
            (Ok(()), Some(address)) if !bytes.is_empty() => match bank {
                Some(bank) => append(layout.program.banks.entry(bank).or_default(), address, &bytes),
                None => append(&mut layout.program.segments, address, &bytes),
            },
            (Ok(()), _) => {}
        }
    }
    if !layout.errors.is_empty() {
        return Err(Errors(layout.errors));
    }
    let mut program = Program { symbols: layout.symbols.into_map(), ..layout.program };
    program.pieces = pieces(&program, &layout.reserved, &saved);
    banks::finish(&mut program, &saved);
    Ok(program)
}

/// Continues the last segment if it ends at `address`, or at the odd byte before it.
fn append(segments: &mut Vec<Segment>, address: u16, bytes: &[u8]) {
    if let Some(last) = segments.last_mut() {
        let end = usize::from(last.address) + last.bytes.len();
        if [end, end.next_multiple_of(2)].contains(&address.into()) {
            last.bytes.resize(usize::from(address - last.address), 0);
            last.bytes.extend_from_slice(bytes);
            return;
        }
    }
    segments.push(Segment { address, bytes: bytes.to_vec() });
}

/// What expressions mean on one line.
struct Scope<'a> {
    symbols: &'a Symbols,
    here: u16,
}

impl Scope<'_> {
    fn emit(
        &self,
        statement: &Statement,
        bytes: &mut Vec<u8>,
        saved: &mut Vec<Saved>,
        program: &mut Program,
    ) -> Result<(), Problem> {
        match statement {
            Statement::Instruction(op, arguments) => {
                let instruction = Instruction { op: *op, operands: self.operands(*op, arguments)? };
                instruction.encode().for_each(|word| bytes.extend(word.to_be_bytes()));
            }
            Statement::Data(values) => {
                for value in values {
                    bytes.extend(self.item(value, bytes.len())?.to_be_bytes());
                }
            }
            Statement::Byte(values) => {
                for value in values {
                    bytes.push(self.item(value, bytes.len())? as u8);
                }
            }
            Statement::Text(text) => bytes.extend_from_slice(text),
            Statement::Equ(label) => drop(self.value(label)?),
            Statement::Def(names) => {
                for &name in names {
                    self.value(&Expr::Symbol(name))?;
                    program.definitions.push(self.symbols.name(name));
                }
            }
            Statement::Save(from, to) => {
                if saved.len() == MOST_SAVES {
                    return Err(Problem::Expected("at most 16 SAVEs"));
                }
                let [from, to] = [from, to].map(|address| address.as_ref().map(|it| self.value(it)).transpose());
                saved.push([from?, to?]);
            }
            Statement::End(Some(entry)) => program.entry = Some(self.value(entry)?),
            _ => {}
        }
        Ok(())
    }

    fn value(&self, expr: &Expr) -> Result<u16, Problem> {
        self.symbols.evaluate(expr, self.here)
    }

    /// In a list, `$` is the address of each item in turn.
    fn item(&self, expr: &Expr, offset: usize) -> Result<u16, Problem> {
        self.symbols.evaluate(expr, self.here.wrapping_add(offset as u16))
    }

    fn register(&self, expr: &Expr) -> Result<u8, Problem> {
        Ok(within("a register", 0..=15, self.value(expr)?)? as u8)
    }

    fn general(&self, argument: &Argument) -> Result<Operand, Problem> {
        Ok(match argument {
            Argument::Plain(n) => Operand::Register(self.register(n)?),
            Argument::Indirect(n) => Operand::Indirect(self.register(n)?),
            Argument::Increment(n) => Operand::Increment(self.register(n)?),
            Argument::Symbolic(address) => Operand::Symbolic(self.value(address)?),
            Argument::Indexed(address, n) => {
                Operand::Indexed(self.value(address)?, within("an index register", 1..=15, self.value(n)?)? as u8)
            }
        })
    }

    fn operands(&self, op: Op, [first, second]: &[Argument; 2]) -> Result<Operands, Problem> {
        let plain = |argument: &Argument| match argument {
            Argument::Plain(expr) => self.value(expr),
            _ => Err(Problem::Expected("a value")),
        };
        let register = |argument| Ok::<_, Problem>(within("a register", 0..=15, plain(argument)?)? as u8);
        Ok(match op.spec().format {
            Format::TwoGeneral => Operands::TwoGeneral(self.general(first)?, self.general(second)?),
            Format::GeneralRegister => Operands::GeneralRegister(self.general(first)?, register(second)?),
            Format::GeneralCount => {
                let most = if op == Op::Xop { 15 } else { 16 };
                Operands::GeneralCount(self.general(first)?, within("the count", 0..=most, plain(second)?)? as u8 & 15)
            }
            Format::General => Operands::General(self.general(first)?),
            Format::Jump => {
                let distance = plain(first)?.wrapping_sub(self.here);
                if distance & 1 != 0 {
                    return Err(Problem::OddTarget);
                }
                Operands::Jump((within("a jump's distance in bytes", -254..=256, distance)? / 2 - 1) as i8)
            }
            Format::CruBit => Operands::CruBit(within("the displacement", -128..=127, plain(first)?)? as i8),
            Format::Shift => Operands::Shift(register(first)?, within("the count", 0..=15, plain(second)?)? as u8),
            Format::RegisterImmediate => Operands::RegisterImmediate(register(first)?, plain(second)?),
            Format::Register => Operands::Register(register(first)?),
            Format::Immediate => Operands::Immediate(plain(first)?),
            Format::Bare => Operands::Bare,
        })
    }
}

fn within(what: &'static str, range: RangeInclusive<i32>, word: u16) -> Result<i32, Problem> {
    let (value, least, most) = (i32::from(word as i16), *range.start(), *range.end());
    if range.contains(&value) { Ok(value) } else { Err(Problem::OutOfRange { what, least, most, value }) }
}
