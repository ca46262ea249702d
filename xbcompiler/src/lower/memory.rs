//! CALL LOAD and CALL PEEK, and their kin for video memory.

use std::ops::RangeInclusive;

use super::arguments::{is_string, literal};
use super::{Lowered, Lowering};
use crate::builtins::{Package, ops, tml, xb256};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Relation, XbError};
use crate::linked::needs_no_file;
use crate::syntax::ast;

const LINK_VECTOR: [u16; 2] = [0x2000, 0x2001];

/// Where a poke means what it does in XB, with no help from the runtime.
const PLAIN: [RangeInclusive<u16>; 6] =
    [0..=0x7FFF, 0x8374..=0x837B, 0x83C0..=0x83C3, 0x83C6..=0x83D5, 0x8400..=0x9FFF, 0xFFE8..=0xFFFF];

impl<'a> Lowering<'a> {
    pub(super) fn load(&mut self, values: &[&'a ast::Expr]) -> Lowered<()> {
        let mut values = values.iter().copied().peekable();
        while let Some(first) = values.next() {
            let address = self.expr(first)?;
            if self.program.is_string(&address) {
                if !matches!(&address.kind, ExprKind::Text(name) if needs_no_file(name))
                    && self.program.linked.is_empty()
                {
                    (self.report.error(first.span, "this object file is not linked"))
                        .help("put it beside the program, or name it with --link");
                }
                continue;
            }
            let bytes: Vec<_> = std::iter::from_fn(|| values.next_if(|value| !is_string(value))).collect();
            let known = address.as_int().map(i16::cast_unsigned);
            let addresses: Vec<u16> =
                known.iter().flat_map(|&start| (0..bytes.len()).map(move |n| start.wrapping_add(n as u16))).collect();
            if self.package == Some(Package::Tml) && self.poke_switches(&addresses, &bytes, first.span)? {
                continue;
            }
            // HMLOADER's look-up routine goes on into the interpreter's, and its names are in the runtime's table.
            if addresses == LINK_VECTOR && self.program.linked.embedded_size() > 0 {
                continue;
            }
            if self.poke_interpreter(&addresses, &bytes, first.span) {
                continue;
            }
            let is_plain = known.is_some() && addresses.iter().all(|at| PLAIN.iter().any(|area| area.contains(at)));
            if !is_plain {
                self.keep_run_line();
                self.call(ops::SET_ADDRESS, [whole(address)]);
            }
            for (n, byte) in bytes.into_iter().enumerate() {
                let byte = whole(self.number(byte)?);
                match is_plain {
                    true => self.call(ops::POKE_AT, [Expr::int(addresses[n].cast_signed()), byte]),
                    false => self.call(ops::POKE_NEXT, [byte]),
                }
            }
        }
        Ok(())
    }

    /// The pokes that patch The Missing Link. Gives whether this is one.
    fn poke_switches(&mut self, addresses: &[u16], bytes: &[&'a ast::Expr], span: Span) -> Lowered<bool> {
        if let Some((_, what)) = tml::OTHER_SWITCHES.iter().find(|(address, _)| addresses.contains(address)) {
            (self.report.warn(span, format!("this poke changes {what} in The Missing Link's own code")))
                .help("it has no effect in a compiled program");
            return Ok(true);
        }
        let mut is_switch = false;
        for (offset, (address, on)) in (0..).step_by(2).zip(tml::SWITCHES) {
            if let Some(at) = addresses.iter().position(|&poked| poked == address) {
                let is_on = Expr::compare(Relation::Equal, whole(self.number(bytes[at])?), Expr::int(on));
                self.call(tml::SET_SWITCH, [Expr::int(offset), is_on]);
                is_switch = true;
            }
        }
        Ok(is_switch)
    }

    pub(super) fn peek_video(&mut self, start: &'a ast::Expr, targets: &'a [ast::Argument], span: Span) -> Lowered<()> {
        for (address, target) in self.video_addresses(start)?.zip(targets) {
            let place = self.result_place(target, false, span)?;
            self.assign(place, Expr::call(xb256::PEEK_VIDEO, [address]));
        }
        Ok(())
    }

    pub(super) fn poke_video(&mut self, start: &'a ast::Expr, bytes: &[&'a ast::Expr]) -> Lowered<()> {
        for (address, byte) in self.video_addresses(start)?.zip(bytes) {
            let byte = self.number(byte)?;
            self.call(xb256::POKE_VIDEO, [address, byte]);
        }
        Ok(())
    }

    fn video_addresses(&mut self, start: &'a ast::Expr) -> Lowered<impl Iterator<Item = Expr> + use<>> {
        self.program.flags.insert("VIDEO_ACCESS");
        let start = self.number(start).map(|start| self.kept(start))?;
        let start = self.kept(Expr::binary(Binary::And, start, Expr::int(0x3FFF)));
        Ok((0..).map(move |offset| Expr::binary(Binary::Add, start.clone(), Expr::int(offset))))
    }

    pub(super) fn move_bytes(&mut self, values: &[&'a ast::Expr]) -> Lowered<()> {
        self.program.flags.insert("VIDEO_ACCESS");
        let values = self.operands(values.iter().map(|&value| (value, Some(false))))?;
        let values: Vec<_> = values.into_iter().map(|value| self.kept(value)).collect();
        // Naming both ends of each run in CPU memory, as a poke would, keeps the runtime out of them.
        for (start, video_modes) in [(&values[1], [1, 2]), (&values[2], [1, 3])] {
            if values[0].as_int().is_none_or(|mode| !video_modes.contains(&mode)) {
                self.call(ops::SET_ADDRESS, [start.clone()]);
                self.call(ops::SET_ADDRESS, [whole(Expr::binary(Binary::Add, start.clone(), values[3].clone()))]);
            }
        }
        self.call(xb256::MOVE_BYTES, values);
        Ok(())
    }

    pub(super) fn peek(&mut self, address: &'a ast::Expr, targets: &'a [ast::Argument], span: Span) -> Lowered<()> {
        let asks_mode = self.package == Some(Package::Tml) && literal(address) == Some(tml::MODE_ADDRESS.into());
        self.peek_interpreter(address, targets.len());
        let address = whole(self.number(address)?);
        if let [target] = targets {
            let place = self.result_place(target, false, span)?;
            let mode = Expr::int(if self.program.flags.contains("TWO_COLOURS") { 9 } else { 24 });
            self.assign(place, if asks_mode { mode } else { Expr::call(ops::PEEK_AT, [address]) });
            return Ok(());
        }
        self.call(ops::SET_ADDRESS, [address]);
        for target in targets {
            let place = self.result_place(target, false, span)?;
            self.assign(place, Expr::call(ops::PEEK_NEXT, []));
        }
        Ok(())
    }
}

fn whole(value: Expr) -> Expr {
    Expr::round(value, XbError::Overflow)
}
