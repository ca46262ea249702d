//! Setting variables.

use anyhow::{Context, Result, bail, ensure};
use emu::{CYCLES_PER_SECOND, Pause, Stops};
use runtime9900::Real;
use tms9900::Status;
use xbcompiler::debug_info::Form;
use xbcompiler::syntax::ast::{ExprKind, LineNumber};

use super::engine::Debugger;
use super::tracker::Event;
use super::view::{Place, Spot, Value};

/// The start and length of each part of the 32K.
const EXPANSION: [(u16, u16); 2] = [(0x2000, 0x2000), (0xA000, 0x6000)];
const NEXT: u16 = 13;

impl Debugger {
    /// Assigns one expression's value to the variable or element that another names, as `line` sees them.
    pub fn set(&mut self, target: &str, value: &str, line: LineNumber) -> Result<Value> {
        let ExprKind::Variable(variable) = self.map().parse(target)?.kind else { bail!("`{target}` is no variable") };
        let scope = self.view().scope(line);
        let (place, value) = (scope.place(&variable)?, scope.evaluate(&self.map().parse(value)?)?);
        ensure!(place.dimensions.is_empty(), "an array is set an element at a time");
        ensure!(!self.tracker.is_in_device, "the program is using a device; step first");
        match (&value, place.form) {
            (Value::Text(text), Form::Cell) => self.set_string(&place, text)?,
            (Value::Number(number), Form::Word | Form::Tagged | Form::Slot) => self.set_number(&place, *number)?,
            _ => bail!("STRING-NUMBER MISMATCH"),
        }
        self.history.note(&self.session.console, &self.tracker, true);
        Ok(value)
    }

    fn set_number(&mut self, place: &Place, number: Real) -> Result<()> {
        ensure!(
            !self.map().is_optimised,
            "optimised code relies on what was proved about its numbers; debug with --opt none to set one"
        );
        let words = number.to_slot();
        let words = match place.form {
            Form::Slot => &words[..],
            _ if words[0] != 0 => bail!("it holds only 16-bit integers"),
            Form::Word => &words[1..],
            _ => &words[..],
        };
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        match self.view().locate(place) {
            Spot::Cpu(address) => self.session.console.board.poke(address, &bytes),
            Spot::Video(address) => self.session.console.board.poke_vram(address, &bytes),
        }
        Ok(())
    }

    /// The runtime's own routine does it, outside the program's time: only its changes to the 32K and the heap are kept.
    fn set_string(&mut self, place: &Place, text: &[u8]) -> Result<()> {
        let is_between_statements = matches!(self.tracker.event, Some(Event::LineStart | Event::Error));
        ensure!(is_between_statements, "the strings may be in use part-way through a line; step first");
        let symbol =
            |name| self.map().symbol(name).with_context(|| format!("the image has no {name}; debug with --opt none"));
        let far_heap = symbol("FAR_HEAP").ok();
        let (routine, buffer, done) = (
            symbol(if far_heap.is_some() { "FAR_SET" } else { "STRING_SET" })?,
            symbol("SPARE_TEXT")?,
            symbol("START")?,
        );
        let stops: Stops = [done, symbol("RAISE")?].into_iter().collect();
        self.session.set_outputs(false, false);
        let (workspace, console) = (self.map().workspace, &mut self.session.console);
        let snapshot = console.snapshot();
        console.board.poke(buffer, text);
        for (register, word) in [(1, buffer), (2, text.len() as u16), (3, place.address), (NEXT, done)] {
            console.board.poke(workspace + 2 * register, &word.to_be_bytes());
        }
        (console.cpu.pc, console.cpu.wp, console.cpu.status) = (routine, workspace, Status::default());
        let deadline = console.now() + 10 * CYCLES_PER_SECOND;
        while console.run_to(deadline, &stops) == Pause::Frame {}
        let has_room = console.cpu.pc == done;
        let far_strings = far_heap.map(|start| (start, console.board.vdp().vram()[start.into()..].to_vec()));
        let memory = EXPANSION.map(|(start, length)| (start, self.view().bytes(start, length)));
        self.session.console.restore(&snapshot)?;
        ensure!(has_room, "MEMORY FULL");
        memory.iter().for_each(|(start, bytes)| self.session.console.board.poke(*start, bytes));
        far_strings.iter().for_each(|(start, bytes)| self.session.console.board.poke_vram(*start, bytes));
        Ok(())
    }
}
