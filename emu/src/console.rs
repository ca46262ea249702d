//! The whole machine, as its user handles it.

use std::collections::BTreeSet;

use disks::{Disk, Name};
use tms9900::{Cpu, Cycles};

use crate::disk::Devices;
use crate::memory::Mapping;
use crate::observer::Observed;
use crate::sound::{Mixer, Oscillators};
use crate::tms9901::Tms9901;
use crate::{Board, Clock, Config, Drive, FirmwareError, Keyboard, Observer, Output, Picture, Scan, Sink, Stops};

pub struct Console {
    pub cpu: Cpu,
    pub board: Board,
    pub(crate) config: Config,
    pub(crate) fingerprint: u32,
    pub(crate) paused_at: Option<Cycles>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// A picture is complete.
    Frame,
    /// The clock has reached the time given.
    Time,
    /// The observer asked for it.
    Stop,
}

impl Console {
    /// A console that has just been switched on. It draws and voices nothing until asked to.
    pub fn new(config: &Config) -> Result<Console, FirmwareError> {
        config.firmware.check()?;
        let (board, fingerprint) = (Board::new(config), config.fingerprint());
        let mut console = Console { cpu: Cpu::default(), board, config: config.clone(), fingerprint, paused_at: None };
        console.reset();
        Ok(console)
    }

    /// The reset line. Memory keeps its contents.
    pub fn reset(&mut self) {
        let chips = &mut self.board.chips;
        (chips.mapping, chips.tms9901) = (Mapping::default(), Tms9901::default());
        self.board.memory.map(&chips.mapping);
        self.cpu.reset(&mut self.board);
    }

    /// Runs to the end of the next picture.
    pub fn run_frame(&mut self) {
        self.run_until(Cycles::MAX);
    }

    /// Runs to the end of the next picture or until the clock reaches `time`. One cycle on is one instruction.
    pub fn run_until(&mut self, time: Cycles) -> Pause {
        self.run_with(time, |cpu, board, _| cpu.run(board))
    }

    /// As [`Console::run_until`], but pauses before an instruction at one of `stops`.
    pub fn run_to(&mut self, time: Cycles, mut stops: &Stops) -> Pause {
        self.run_with(time, |cpu, board, paused_at| cpu.run(&mut Observed { board, observer: &mut stops, paused_at }))
    }

    /// As [`Console::run_until`], showing `observer` every instruction and access.
    pub fn run_observed(&mut self, time: Cycles, observer: &mut dyn Observer) -> Pause {
        self.run_with(time, |cpu, board, paused_at| cpu.run(&mut Observed { board, observer, paused_at }))
    }

    fn run_with(&mut self, time: Cycles, mut run: impl FnMut(&mut Cpu, &mut Board, Option<Cycles>) -> bool) -> Pause {
        let Console { cpu, board, paused_at, .. } = self;
        board.sound_writes.clear();
        let frame_end = board.vdp().next_frame_at();
        let pause = loop {
            if cpu.clock >= frame_end {
                break Pause::Frame;
            } else if cpu.clock >= time {
                break Pause::Time;
            }
            board.update_interrupt(cpu.clock);
            board.deadline = board.chips.tms9901.next_interrupt(cpu.clock).unwrap_or(time).min(time).min(frame_end);
            if run(cpu, board, *paused_at) {
                *paused_at = Some(cpu.clock);
                break Pause::Stop;
            }
            board.refuse_stray(cpu);
        };
        board.catch_up_video(cpu.clock);
        pause
    }

    /// The time since power-up.
    pub fn now(&self) -> Cycles {
        self.cpu.clock
    }

    pub fn set_keyboard(&mut self, keyboard: Keyboard) {
        self.board.chips.keyboard = keyboard;
    }

    /// What has been read since the last call.
    pub fn take_scan(&mut self) -> Scan {
        std::mem::take(&mut self.board.scan)
    }

    /// Whether to make pictures. The program can't tell.
    pub fn set_drawing(&mut self, drawing: bool) {
        self.board.drawing = drawing;
    }

    /// Draws the picture that video memory holds now, without any time passing.
    pub fn draw_still(&mut self) {
        self.board.picture = self.board.vdp().still();
    }

    /// The lines as they were last drawn.
    pub fn picture(&self) -> &Picture {
        &self.board.picture
    }

    /// Whether to make samples, which then have to be taken. The program can't tell.
    pub fn set_audible(&mut self, audible: bool) {
        let now = self.now();
        if audible != self.board.audio.is_some() {
            self.board.catch_up_audio(now);
            self.board.audio = audible.then(|| (Oscillators::starting_at(now), Mixer::starting_at(now)));
        }
    }

    /// Appends the sound since the last call: one channel, at [`crate::SAMPLE_RATE`].
    pub fn take_samples(&mut self, samples: &mut Vec<i16>) {
        self.board.catch_up_audio(self.cpu.clock);
        if let Some((_, mixer)) = &mut self.board.audio {
            mixer.drain(self.cpu.clock, samples);
        }
    }

    /// The bytes that the sound chip got during the last run, and when.
    pub fn sound_writes(&self) -> &[(Cycles, u8)] {
        &self.board.sound_writes
    }

    /// Puts a disk into one of DSK1 to DSK4, for `unit` 0 to 3.
    pub fn insert_disk(&mut self, unit: usize, drive: Drive) {
        self.flush_disks();
        self.board.devices.insert(unit, drive);
    }

    /// Gives the cassette a folder, for when no drive has one.
    pub fn attach_tape(&mut self, folder: Box<dyn Disk + Send>) {
        self.board.devices.insert(Devices::TAPE, Drive::files(folder));
    }

    /// Gives a device somewhere to print to.
    pub fn attach_printer(&mut self, output: Output, printer: Sink) {
        self.board.devices.outputs[output as usize] = Some(printer);
    }

    pub fn attach_clock(&mut self, clock: Clock) {
        self.board.devices.clock = Some(clock);
    }

    /// Writes out what the program has written to files that it has not closed.
    pub fn flush_disks(&mut self) {
        self.board.chips.host_card.flush(&mut self.board.devices);
        self.board.devices.save_images();
    }

    /// Rises whenever a disk or the printer may have been used, which no snapshot undoes. Built files don't count.
    pub fn device_uses(&self) -> u64 {
        self.board.devices.uses
    }

    /// The files that were to be read since the last call and are not there, each with its drive from 0.
    pub fn take_missing_files(&mut self) -> BTreeSet<(usize, Name)> {
        std::mem::take(&mut self.board.devices.missing)
    }

    /// What the host could not do for the disks and the printer since the last call.
    pub fn take_host_errors(&mut self) -> Vec<String> {
        std::mem::take(&mut self.board.devices.host_errors)
    }
}
