//! Comparing two runs' screens without regard to time: each screen that the interpreter shows between two lines
//! must also appear, in the same order, in the compiled run.

use std::ops::Range;

use emu::{Access, Board, Cycles, Vdp};
use xbcompiler::syntax::ast::LineNumber;

use super::ports::{self, Port};

/// What counts of XB's video memory: the characters, their patterns, and their colours.
const NAMES: Range<usize> = 0..0x300;
const LOOKS: [Range<usize>; 2] = [0x400..0x780, 0x80F..0x81F];
/// TI BASIC has no sprites and two more sets, and keeps its stack where the patterns above 127 have not been defined.
const TI_BASIC_LOOKS: [Range<usize>; 2] = [0x400..0x700, 0x80F..0x820];
/// The colour table of XB and of every compiled program, and that of TI BASIC's interpreter.
const COLOURS: usize = 0x800;
const TI_BASIC_COLOURS: usize = 0x300;
/// Where a sprite is depends on time, so only its pattern and colour count.
const SPRITES: Range<usize> = 0x300..0x370;
pub const MOTIONS: Range<usize> = 0x780..0x7F0;
const HIDDEN_ROWS: [u8; 2] = [0xC0, 0xD0];
/// Two more cells hold the backdrop's colour and the sprites' size.
const BACKDROP: usize = 0x820;
const MAGNIFY: usize = 0x821;
const CELLS: usize = 0x822;
/// It blinks, so the character under it counts instead.
pub const CURSOR: u8 = 30 + BIAS;
const BIAS: u8 = 96;
/// A screen as near as the nearest so far replaces it for this long, so that the wrong statement gets to finish.
const STATEMENT_CYCLES: Cycles = 60_000;

type Change = (u16, u8);

/// What an access does to the cells.
fn changes(port: Port, is_ti_basic: bool, colours: usize, board: &Board) -> impl Iterator<Item = (usize, u8)> {
    let (vdp, cell) = (board.vdp(), usize::from(ports::written_address(board)));
    let byte = vdp.vram()[cell];
    let cell = match cell.checked_sub(colours) {
        Some(set @ ..32) => COLOURS + set,
        _ if cell >= COLOURS => CELLS,
        _ => cell,
    };
    let looks = if is_ti_basic { TI_BASIC_LOOKS } else { LOOKS };
    let is_plain = NAMES.contains(&cell) && byte != CURSOR || looks.iter().any(|table| table.contains(&cell));
    let pair = match port {
        Port::VdpAddress => [(BACKDROP, vdp.registers()[7] & 15), (MAGNIFY, vdp.registers()[1] & 3)].map(Some),
        Port::VdpWrite if !is_ti_basic && SPRITES.contains(&cell) => sprite(cell & !3, board).map(Some),
        Port::VdpWrite if !is_ti_basic && MOTIONS.contains(&cell) => {
            sprite((cell & !3) - MOTIONS.start + SPRITES.start, board).map(Some)
        }
        _ => [(port == Port::VdpWrite && is_plain).then_some((cell, byte)), None],
    };
    pair.into_iter().flatten()
}

/// What is left in a deleted sprite's entry doesn't count. A moving one only passes the hidden rows.
fn sprite(entry: usize, board: &Board) -> [(usize, u8); 2] {
    let vram = board.vdp().vram();
    let is_deleted = HIDDEN_ROWS.contains(&vram[entry]) && vram[entry - SPRITES.start + MOTIONS.start] == 0;
    [entry + 2, entry + 3].map(|cell| (cell, if is_deleted { 0 } else { vram[cell] }))
}

fn cells(colours: usize, board: &Board) -> Vec<u8> {
    let mut cells = board.vdp().vram()[..CELLS].to_vec();
    cells[COLOURS..][..32].copy_from_slice(&board.vdp().vram()[colours..][..32]);
    let sprites = SPRITES.step_by(4).flat_map(|entry| sprite(entry, board));
    changes(Port::VdpAddress, false, colours, board).chain(sprites).for_each(|(cell, byte)| cells[cell] = byte);
    cells
}

/// In BASIC's terms, with what the interpreter and the compiled program have there if a picture wouldn't tell.
fn name_of(cell: usize, bytes: [u8; 2]) -> String {
    match cell {
        _ if NAMES.contains(&cell) => format!("row {}, column {}", cell / 32 + 1, cell % 32 + 1),
        _ if SPRITES.contains(&cell) => sprite_part(cell, bytes),
        _ if LOOKS[0].contains(&cell) => format!("the pattern of character {}", (cell - SPRITES.start) / 8),
        BACKDROP => "the screen's colour".into(),
        MAGNIFY => "the sprites' size".into(),
        _ => format!("the colours of set {}", cell - LOOKS[1].start),
    }
}

fn sprite_part(cell: usize, bytes: [u8; 2]) -> String {
    let (number, is_character) = ((cell - SPRITES.start) / 4 + 1, cell % 4 == 2);
    let [theirs, ours] = bytes.map(|byte| match is_character {
        true if byte == 0 => "no sprite".into(),
        true => format!("character {}", byte.wrapping_sub(BIAS)),
        false => format!("colour {}", (byte & 15) + 1),
    });
    format!("sprite #{number}: the interpreter has {theirs}, and the compiled program {ours}")
}

/// The first sprite that the interpreter and the compiled program have left in different places.
pub fn misplaced_sprite(video: &[Vdp; 2]) -> Option<String> {
    SPRITES.step_by(4).zip(1..).find_map(|(entry, number)| {
        let [theirs, ours] = video.each_ref().map(|vdp| match vdp.vram()[entry..] {
            [row, column, ..] if !HIDDEN_ROWS.contains(&row) => {
                format!("at dot-row {}, dot-column {}", u16::from(row.wrapping_add(1)) + 1, u16::from(column) + 1)
            }
            _ => "out of sight".into(),
        });
        (theirs != ours)
            .then(|| format!("sprite #{number}: the interpreter has it {theirs}, and the compiled program {ours}"))
    })
}

/// A screen that the interpreter showed.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    /// The line that made it.
    pub line: LineNumber,
    pub at: Cycles,
    /// How many of the film's changes lead to it.
    end: usize,
}

/// The interpreter's screens, as changes from the first.
#[derive(Clone, Default)]
pub struct Film {
    is_ti_basic: bool,
    colours: usize,
    first: Vec<u8>,
    now: Vec<u8>,
    changes: Vec<Change>,
    last_line: LineNumber,
    pub shown: Vec<Shown>,
    /// Whether only the characters of the last screen count.
    pub ends_in_other_looks: bool,
}

impl Film {
    pub fn starting(is_ti_basic: bool, board: &Board) -> Film {
        let colours = if is_ti_basic { TI_BASIC_COLOURS } else { COLOURS };
        Film { is_ti_basic, colours, first: cells(colours, board), now: cells(colours, board), ..Film::default() }
    }

    pub fn note(&mut self, port: Port, line: LineNumber, board: &Board) {
        for (cell, byte) in changes(port, self.is_ti_basic, self.colours, board) {
            if std::mem::replace(&mut self.now[cell], byte) != byte {
                self.changes.push((cell as u16, byte));
                self.last_line = line;
            }
        }
    }

    /// Keeps the screen as it is, if it has changed.
    pub fn take(&mut self, at: Cycles) {
        if self.changes.len() > self.shown.last().map_or(0, |shown| shown.end) {
            self.shown.push(Shown { line: self.last_line, at, end: self.changes.len() });
        }
    }
}

/// Follows a compiled run through a film.
pub struct Follower {
    film: Film,
    /// How many of its screens have been seen.
    seen: usize,
    /// The next one. What the interpreter has never changed may hold anything, the characters aside.
    wanted: Vec<Option<u8>>,
    now: Vec<u8>,
    /// The cells in which those two differ.
    distance: usize,
    /// The least distance from this screen, and when it was.
    nearest: (usize, Cycles),
    /// The cells as they were then.
    nearest_cells: Vec<u8>,
}

impl Follower {
    pub fn new(film: Film, board: &Board) -> Follower {
        let wanted = (0..CELLS).map(|cell| NAMES.contains(&cell).then(|| film.first[cell])).collect();
        let mut follower = Follower {
            film,
            seen: 0,
            wanted,
            now: cells(COLOURS, board),
            distance: 0,
            nearest: (0, 0),
            nearest_cells: cells(COLOURS, board),
        };
        follower.distance = (0..CELLS).filter(|&cell| follower.differs(cell)).count();
        follower.aim(0);
        follower
    }

    fn differs(&self, cell: usize) -> bool {
        self.wanted[cell].is_some_and(|wanted| wanted != self.now[cell])
    }

    fn change(&mut self, cell: usize, change: impl FnOnce(&mut Follower)) {
        self.distance -= usize::from(self.differs(cell));
        change(self);
        self.distance += usize::from(self.differs(cell));
    }

    /// Makes the next screen the wanted one.
    fn aim(&mut self, at: Cycles) {
        let Some(next) = self.film.shown.get(self.seen) else { return };
        for index in self.seen.checked_sub(1).map_or(0, |last| self.film.shown[last].end)..next.end {
            let (cell, byte) = self.film.changes[index];
            self.change(cell.into(), |follower| follower.wanted[usize::from(cell)] = Some(byte));
        }
        if self.film.ends_in_other_looks && self.seen + 1 == self.film.shown.len() {
            (NAMES.end..CELLS).for_each(|cell| self.change(cell, |follower| follower.wanted[cell] = None));
        }
        self.nearest = (self.distance, at);
        self.nearest_cells.copy_from_slice(&self.now);
    }

    pub fn note(&mut self, port: Port, access: Access, board: &Board) {
        for (cell, byte) in changes(port, self.film.is_ti_basic, COLOURS, board) {
            if self.now[cell] == byte {
                continue;
            }
            self.change(cell, |follower| follower.now[cell] = byte);
            let (least, since) = self.nearest;
            if self.distance < least || self.distance == least && access.at < since + STATEMENT_CYCLES {
                self.nearest = (self.distance, access.at);
                self.nearest_cells.copy_from_slice(&self.now);
            }
        }
        while self.distance == 0 && self.seen < self.film.shown.len() {
            self.seen += 1;
            self.aim(access.at);
        }
    }

    /// The first screen that has not appeared, when the compiled run came nearest to it, and what differed then.
    pub fn missed(&self) -> Option<(Shown, Cycles, String)> {
        let shown = *self.film.shown.get(self.seen)?;
        Some((shown, self.nearest.1, self.first_wrong(&self.nearest_cells).unwrap_or_default()))
    }

    fn first_wrong(&self, cells: &[u8]) -> Option<String> {
        let bytes = |cell: usize| Some([self.wanted[cell]?, cells[cell]]).filter(|[theirs, ours]| theirs != ours);
        (0..CELLS).find_map(|cell| Some(name_of(cell, bytes(cell)?)))
    }

    /// What differs now from the film's last screen.
    pub fn wrong_at_last(&mut self) -> Option<String> {
        while self.seen < self.film.shown.len() {
            self.seen += 1;
            self.aim(0);
        }
        self.first_wrong(&self.now)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use emu::Observer;

    use super::super::runs::{Run, Trial};
    use super::*;
    use crate::launch::Launch;
    use crate::memory_files::MemoryFiles;

    /// A compiled program stands in for the interpreter: a write to the sound chip ends the line of that number.
    enum Watcher {
        Filming(Film, LineNumber),
        Following(Follower),
    }

    impl Observer for Watcher {
        fn before_instruction(&mut self, _: u16, _: u16, _: Cycles, _: &Board) -> bool {
            false
        }

        fn after_access(&mut self, access: Access, board: &Board) {
            match (self, Port::of(access)) {
                (Watcher::Filming(film, line), Some(Port::Sound)) if access.word >> 8 == *line => {
                    film.take(access.at);
                    *line += 1;
                }
                (Watcher::Filming(film, line), Some(port)) => film.note(port, *line, board),
                (Watcher::Following(follower), Some(port)) => follower.note(port, access, board),
                (_, None) => {}
            }
        }
    }

    fn watch(lines: &[&str], watcher: impl FnOnce(&Board) -> Watcher) -> Watcher {
        run(lines, watcher).watcher
    }

    fn run(lines: &[&str], watcher: impl FnOnce(&Board) -> Watcher) -> Run<Watcher> {
        let text: String = (1..).zip(lines).map(|(n, line)| format!("{n} {line} :: CALL LOAD(-31744,{n})\n")).collect();
        let files = &MemoryFiles::default();
        files.write("test", text);
        let launch = Launch::open(files, Path::new("test"), &Default::default(), Default::default(), &mut Vec::new());
        Trial { files, launch: launch.unwrap(), interpreted: None, steps: &[], limit: 10.0 }.run(watcher).unwrap()
    }

    #[test]
    fn the_first_screen_that_never_appears_is_named_though_it_is_soon_cleared() {
        let lines = ["PRINT 1", "CALL HCHAR(5,6,65)", "CALL COLOR(2,7,1)", "CALL CLEAR"];
        let Watcher::Filming(film, _) = watch(&lines, |it| Watcher::Filming(Film::starting(false, it), 1)) else {
            panic!()
        };
        let missed = |at: usize, line| {
            let mut lines = lines;
            lines[at] = line;
            let watcher = watch(&lines, |board| Watcher::Following(Follower::new(film.clone(), board)));
            let Watcher::Following(follower) = watcher else { panic!() };
            follower.missed().map(|(shown, _, place)| format!("{}: {place}", shown.line))
        };
        assert_eq!(missed(1, "CALL HCHAR(5,6,66):: CALL VCHAR(5,6,65)"), None);
        assert_eq!(missed(1, "CALL HCHAR(5,6,66)").unwrap(), "2: row 5, column 6");
        assert_eq!(missed(2, "CALL COLOR(2,8,1)").unwrap(), "3: the colours of set 2");
    }

    #[test]
    fn a_sprite_that_differs_is_described_on_both_sides() {
        let first = "CALL SPRITE(#2,65,7,9,9)";
        let Watcher::Filming(film, _) = watch(&[first], |it| Watcher::Filming(Film::starting(false, it), 1)) else {
            panic!()
        };
        for (line, how) in [
            ("CALL SPRITE(#2,66,7,9,9)", "character 65, and the compiled program character 66"),
            ("CALL SPRITE(#2,65,8,9,9)", "colour 7, and the compiled program colour 8"),
            ("X=1", "character 65, and the compiled program no sprite"),
        ] {
            let watcher = watch(&[line], |it| Watcher::Following(Follower::new(film.clone(), it)));
            let Watcher::Following(mut follower) = watcher else { panic!() };
            assert_eq!(follower.wrong_at_last().unwrap(), format!("sprite #2: the interpreter has {how}"));
        }
        let video = [first, "CALL SPRITE(#2,65,7,1,200)"].map(|line| {
            run(&[line], |it| Watcher::Filming(Film::starting(false, it), 1)).session.console.board.vdp().clone()
        });
        assert_eq!(
            misplaced_sprite(&video).unwrap(),
            "sprite #2: the interpreter has it at dot-row 9, dot-column 9, and the compiled program at dot-row 1, dot-column 200"
        );
    }
}
