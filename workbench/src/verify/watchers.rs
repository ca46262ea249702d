//! What is noted of each run. The interpreter is watched from outside, through a few cells of its scratchpad.

use emu::{Access, Board, CYCLES_PER_SECOND, Cycles, Observer, Stops};
use tms9900::Op;
use xbcompiler::syntax::ast::LineNumber;

use super::interpreter::Interpreter;
use super::lint::Lint;
use super::ports::{DEVICE_ROM, INTERRUPT_ENTRY, POWER_UP_ENTRY, Port};
use super::screens::{Film, Follower};
use super::sound::{self, State};
use crate::program::{Ending, Program};
use crate::screen::screen_text;
use crate::session::{START_MARK, STOP_MARK};

/// Points just past the current line's number in the line table.
const LINE_POINTER: u16 = 0x832E;
/// Points past the token that is being looked at. These are END and STOP.
const TEXT_POINTER: u16 = 0x832C;
const END_TOKENS: [u8; 2] = [0x8B, 0x98];
/// The length of a called device's name, and the video address just past that name.
const DEVICE_NAME: [u16; 2] = [0x8354, 0x8356];
const SOUND_LIST: u16 = 0x83CC;
const PAB_HEADER: u16 = 10;
const WRITE_RECORD: u8 = 3;

#[derive(Default)]
pub struct Sounds(Vec<(f64, u8)>);

impl Sounds {
    /// Whether the write counts.
    fn note(&mut self, access: Access) -> bool {
        let byte = (access.word >> 8) as u8;
        let counts = ![START_MARK, STOP_MARK].contains(&byte);
        self.0.extend(counts.then_some((access.at as f64 / CYCLES_PER_SECOND as f64, byte)));
        counts
    }

    pub fn time(&self, write: usize) -> Cycles {
        self.0.get(write).map_or(0, |&(seconds, _)| (seconds * CYCLES_PER_SECOND as f64) as Cycles)
    }

    /// Up to the time `end`.
    pub fn states(&self, end: Cycles) -> Vec<State> {
        sound::states(&[&self.0[..], &[(end as f64 / CYCLES_PER_SECOND as f64, 0)]].concat())
    }
}

pub struct Interpreted {
    pub interpreter: Interpreter,
    pub film: Film,
    pub sounds: Sounds,
    /// The line that was running at each of the sounds' writes.
    pub sound_lines: Vec<LineNumber>,
    /// Each record that was written to a file, with its line.
    pub records: Vec<(Vec<u8>, LineNumber)>,
    pub line: LineNumber,
    /// When the program ended, while no other has started.
    pub ended: Option<Cycles>,
    statement_ended: Cycles,
    is_in_device: bool,
    is_in_interrupt: bool,
    /// The line that last gave the interrupt routine a sound list.
    list_line: LineNumber,
}

impl Interpreted {
    pub fn new(interpreter: Interpreter, board: &Board) -> Interpreted {
        let (film, sounds) = (Film::starting(interpreter.is_ti_basic(), board), Sounds::default());
        let (sound_lines, records) = (Vec::new(), Vec::new());
        Interpreted {
            interpreter,
            film,
            sounds,
            sound_lines,
            records,
            line: 0,
            ended: None,
            statement_ended: 0,
            is_in_device: false,
            is_in_interrupt: false,
            list_line: 0,
        }
    }

    fn find_line(&mut self, board: &Board) -> LineNumber {
        let at = board.peek_word(LINE_POINTER);
        if self.ended.is_none() {
            self.line =
                u16::from_be_bytes([2, 1].map(|back| self.interpreter.program_byte(at.wrapping_sub(back), board)));
        }
        self.line
    }

    fn end_statement(&mut self, at: Cycles, board: &Board) {
        if self.ended.is_none() {
            self.film.take(at);
            self.statement_ended = at;
            self.find_line(board);
        }
    }

    fn note_record(&mut self, board: &Board) {
        let [length, past] = DEVICE_NAME.map(|cell| board.peek_word(cell));
        let vram = board.vdp().vram();
        let pab = vram.get(usize::from(past.wrapping_sub(length).wrapping_sub(PAB_HEADER))..);
        if let Some(&[WRITE_RECORD, _, high, low, _, count, ..]) = pab {
            let bytes = vram.iter().skip(u16::from_be_bytes([high, low]).into()).take(count.into()).copied().collect();
            let line = self.find_line(board);
            self.records.push((bytes, line));
        }
    }
}

impl Observer for Interpreted {
    fn before_instruction(&mut self, pc: u16, _: u16, _: Cycles, board: &Board) -> bool {
        let goes_on = self.is_in_interrupt && board.peek_word(pc) != Op::Rtwp.spec().opcode;
        self.is_in_interrupt = goes_on || pc == board.peek_word(INTERRUPT_ENTRY);
        if DEVICE_ROM.contains(&pc) != self.is_in_device {
            self.is_in_device = !self.is_in_device;
            if self.is_in_device {
                self.note_record(board);
            }
        }
        false
    }

    fn after_access(&mut self, access: Access, board: &Board) {
        let sets_mode = access.is_write && access.address & !1 == self.interpreter.mode_cell();
        match (Port::of(access), access.address & !1) {
            (Some(Port::Sound), _) if self.sounds.note(access) => {
                let line = if self.is_in_interrupt { self.list_line } else { self.find_line(board) };
                self.sound_lines.push(line);
            }
            (None, SOUND_LIST) if access.is_write && !self.is_in_interrupt => self.list_line = self.find_line(board),
            (Some(port @ (Port::VdpWrite | Port::VdpAddress)), _) => {
                let line = self.find_line(board);
                self.film.note(port, line, board);
            }
            (None, LINE_POINTER) if access.is_write => self.end_statement(access.at, board),
            (None, TEXT_POINTER)
                if access.is_write
                    && END_TOKENS.contains(&self.interpreter.program_byte(access.word.wrapping_sub(1), board)) =>
            {
                self.end_statement(access.at, board);
            }
            _ if sets_mode && self.interpreter.is_running(board) => self.ended = None,
            _ if sets_mode && self.ended.is_none() => {
                // An error's message is the program's. READY and DONE are not.
                let screen = screen_text(board.vdp());
                if !["* READY *", "** DONE **"].iter().any(|words| screen.trim_end().ends_with(words)) {
                    // TI BASIC goes back to its own colours and patterns for the message.
                    self.film.ends_in_other_looks = self.interpreter.is_ti_basic();
                    self.end_statement(access.at, board);
                }
                self.ended = Some(self.statement_ended);
            }
            _ => {}
        }
    }
}

pub struct Native {
    pub lint: Lint,
    pub follower: Option<Follower>,
    pub sounds: Sounds,
    /// When it reached END or an error.
    pub ended: Option<Cycles>,
    /// A key after its end leads to the title screen, whose beep is not the program's.
    has_quit: bool,
    program: Program,
    endings: Stops,
}

impl Native {
    pub fn new(program: &Program, lint: Lint, follower: Option<Follower>) -> Native {
        let endings = program.all().flat_map(|program| &program.endings).map(|&(address, _)| address).collect();
        Native {
            lint,
            follower,
            sounds: Sounds::default(),
            ended: None,
            has_quit: false,
            program: program.clone(),
            endings,
        }
    }
}

impl Observer for Native {
    fn before_instruction(&mut self, pc: u16, wp: u16, now: Cycles, board: &Board) -> bool {
        if (&self.endings).before_instruction(pc, wp, now, board)
            && matches!(self.program.ending_at(pc, board), Some(Ending::End | Ending::Error))
        {
            self.ended.get_or_insert(now);
        }
        self.has_quit |= self.ended.is_some() && pc == board.peek_word(POWER_UP_ENTRY);
        self.lint.before_instruction(pc, wp, now, board)
    }

    fn after_access(&mut self, access: Access, board: &Board) {
        self.lint.after_access(access, board);
        match (Port::of(access), self.follower.as_mut().filter(|_| self.ended.is_none())) {
            (Some(Port::Sound), _) if !self.has_quit => drop(self.sounds.note(access)),
            (Some(port @ (Port::VdpWrite | Port::VdpAddress)), Some(follower)) => follower.note(port, access, board),
            _ => {}
        }
    }
}
