//! The calls of the XB 2.9 G.E.M. cartridge that are made of XB's own operations, and the calls of other cartridges.

use super::{Lowered, Lowering};
use crate::builtins::{Builtin, CALLS, GEM_CALLS, gem, ops};
use crate::ir::{Binary, Expr, InstrKind, Relation};
use crate::syntax::ast;
use crate::syntax::search::calls_of;

/// Its bits turn parts of the console's interrupt routine off.
const INTERRUPT_SWITCHES: u16 = 0x83C2;
const TONE_FRAMES: i16 = 10;

/// The hook that resets the console, as programs poke it.
const QUIT_HOOK: (i16, [i16; 2]) = (-31804, [0, 36]);

pub fn why_missing(name: &str) -> String {
    match gem::LACKING_CALLS.iter().find(|(_, names)| names.contains(&name)) {
        Some((dialect, _)) => format!("there is no subprogram {name}: it is one of {dialect}'s that is not built in"),
        None => format!("there is no subprogram {name}"),
    }
}

/// Whether the program has a form that G.E.M. takes and Extended BASIC doesn't.
pub fn has_gem_form(source: &ast::Program) -> bool {
    let is_repeated = |call: &Builtin| {
        let lengths = call.forms.iter().map(|form| form.supplied().count());
        let two_groups = lengths.clone().max().unwrap_or(0) + lengths.min().unwrap_or(0);
        calls_of(source, call.name).iter().any(|arguments| arguments.len() >= two_groups)
    };
    GEM_CALLS.iter().any(|call| !calls_of(source, call.name).is_empty())
        || calls_of(source, "COLOR").iter().any(|arguments| matches!(arguments, [ast::Argument::All(_), ..]))
        || CALLS.iter().any(|call| call.repeats_in_gem && is_repeated(call))
}

impl<'a> Lowering<'a> {
    pub(super) fn is_gem(&self) -> bool {
        self.program.flags.contains("GEM")
    }

    pub(super) fn quit(&mut self) -> Lowered<()> {
        let (address, bytes) = QUIT_HOOK;
        self.call(ops::SET_ADDRESS, [Expr::int(address)]);
        for byte in bytes {
            self.call(ops::POKE_NEXT, [Expr::int(byte)]);
        }
        Ok(())
    }

    pub(super) fn load_memory(&mut self, name: &'a ast::Expr, mode: Option<&'a ast::Expr>) -> Lowered<()> {
        let name = self.string(name).map(|name| self.kept(name))?;
        if let Some(mode) = mode {
            let condition = Expr::compare(Relation::Equal, self.number(mode)?, Expr::int(1));
            let only_loads = self.program.new_label();
            self.emit(InstrKind::Branch { condition, when: false, target: only_loads });
            self.run_file(name.clone());
            self.emit(InstrKind::Label(only_loads));
        }
        self.call(gem::LOAD_MEMORY, [name]);
        Ok(())
    }

    /// A stock tone, or a switch of the interrupt routine.
    pub(super) fn gem_switch(&mut self, name: &str) -> Lowered<()> {
        let address = Expr::int(INTERRUPT_SWITCHES.cast_signed());
        let changed = |how, bits| {
            let now = Expr::call(ops::PEEK_AT, [address.clone()]);
            (ops::POKE_AT, [address.clone(), Expr::binary(how, now, Expr::int(bits))])
        };
        let tone = |bytes: [u8; 3]| (ops::PLAY_SOUND, [Expr::int(-TONE_FRAMES), Expr::text(bytes)]);
        let (op, arguments) = match name {
            "BEEP" => tone([0x80, 0x05, 0x92]),
            "HONK" => tone([0x80, 0x20, 0x90]),
            "SPROF" => changed(Binary::Or, 0x40),
            "SPRON" => changed(Binary::And, !0x40),
            "QUITOF" => changed(Binary::Or, 0x10),
            _ => changed(Binary::And, !0x10),
        };
        self.call(op, arguments);
        Ok(())
    }

    pub(super) fn colour_all(&mut self, colours: &[&'a ast::Expr]) -> Lowered<()> {
        let colours = self.operands(colours.iter().map(|&colour| (colour, Some(false))))?;
        let colours: Vec<_> = colours.into_iter().map(|colour| self.kept(colour)).collect();
        for set in 0..=14 {
            self.call(ops::SET_COLOUR, [Expr::int(set), colours[0].clone(), colours[1].clone()]);
        }
        Ok(())
    }

    pub(super) fn restore_computed(&mut self, line: &'a ast::Expr) -> Lowered<()> {
        let mut line = self.number(line)?;
        self.require(&mut line, (1, i16::MAX), crate::ir::XbError::BadValue);
        let (part, done) = (&self.parts[self.part], self.program.new_label());
        let (lines, end) = (part.data_lines.clone(), part.data.end);
        for (number, item) in lines {
            self.emit(InstrKind::Restore(item));
            let condition = Expr::compare(Relation::Greater, line.clone(), Expr::int(number.cast_signed()));
            self.emit(InstrKind::Branch { condition, when: false, target: done });
        }
        self.emit(InstrKind::Restore(end));
        self.emit(InstrKind::Label(done));
        Ok(())
    }
}
