//! Random programs that always end: their parts, and their loops and jumps.

use emu::{Chord, Key, Keyboard};

use super::generator::{COUNTERS, Generator, NUMBERS};
use crate::oracle::{END_CASE, LOOK, NOTE_ERROR, PROLOGUE, Script, numbered};

pub const IMAGE_LINE: usize = 2;
pub const HANDLER_LINE: usize = 4;
const ARRAYS: &str = "Q(8),M(4,4),Z$(4)";

/// Prints the variables, with the digits that PRINT leaves out.
const REPORT: [&str; 4] = [
    "ON WARNING NEXT :: PRINT A;B;C;D;X;Y;K;I;J;L;H;U",
    "FOR I=% TO 8 :: PRINT P(I);Q(I);:: NEXT I",
    "FOR I=% TO 4 :: FOR J=% TO 4 :: V=V/2+M(I,J):: NEXT J :: PRINT SEG$(Z$(I),1,6);:: NEXT I",
    "PRINT V;(A-INT(A*1E5)/1E5)*1E9;(X-INT(X*1E5)/1E5)*1E9;LEN(S$);SEG$(S$,1,20);LEN(T$);SEG$(T$,1,9);RND",
];

pub fn subroutine_line(index: u64) -> usize {
    10000 + 1000 * index as usize
}

pub fn script(seed: u64) -> Script {
    let mut it = Generator::new(seed);
    it.traps_errors = it.chance(35);
    it.wildness = it.pick(&[0, 0, 2, 8, 25]);
    it.carelessness = it.pick(if it.traps_errors { &[0, 1, 5, 10] } else { &[0, 0, 1, 3] });
    it.base = it.chance(15).into();
    it.has_devices = it.chance(50);
    it.has_files = it.chance(20);
    it.subs = it.pick(&[0, 2]);
    let keyboard = it.keyboard();
    let source = [it.head(), it.main(), it.subroutines(), it.subs()].concat();
    Script { source, keys: vec![vec![(keyboard, 0.0)]], hears: true, ..Script::default() }
}

impl Generator {
    /// What is held down all the while.
    fn keyboard(&mut self) -> Keyboard {
        let letter = Chord::for_char(self.pick(&['e', 'k', '3', ' '])).unwrap().key;
        let keys = self.pick(&[&[][..], &[letter], &[letter, Key::LEFT[0]], &[Key::UP[1], Key::FIRE[1]]]).to_vec();
        Keyboard::holding(keys, false)
    }

    fn numbered(&mut self, first: usize) -> String {
        numbered(std::mem::take(&mut self.lines), first)
    }

    fn head(&mut self) -> String {
        // In a SUB, XB can't read the main program's variables, so a handler that may run there names none.
        let handler = match self.subs {
            0 => format!("{NOTE_ERROR} :: CALL ERR(E,T,T,W):: H=H+W :: {}", self.pick(&["K=K+1", "A=.5", "T$=S$"])),
            _ => "PRINT \"E\";".into(),
        };
        self.lines.extend([format!("OPTION BASE {}", self.base), "IMAGE ####.# ####".into(), "GOTO 6".into()]);
        // RETURN runs the statement again.
        let retry = if self.subs == 0 && self.chance(40) { "Z=1-Z :: IF Z THEN RETURN ELSE " } else { "" };
        match self.traps_errors {
            true => self.lines.extend([handler, format!("ON ERROR {HANDLER_LINE} :: {retry}RETURN NEXT")]),
            false => self.lines.extend(["REM".into(), "REM".into()]),
        }
        let warnings = self.pick(&["NEXT", "NEXT", "PRINT"]);
        self.lines.push(format!("DIM P(8),{ARRAYS}:: {PROLOGUE} :: ON WARNING {warnings}"));
        self.line(|it| format!("DATA {},{},WORD,{}", it.literal(), it.literal(), it.literal()));
        // Each may call those before it.
        self.lines.push("DEF R(N)=INT(RND*N)".into());
        self.defs = 1;
        self.line(|it| format!("DEF F(N)=N{}{}", it.pick(&["+", "*2-", "*"]), it.number(1)));
        self.defs = 2;
        self.line(|it| format!("DEF G={}", it.number(2)));
        self.defs = 3;
        self.line(|it| format!("DEF W$(N$)=SEG$(N$,2,3)&{}", it.string(1)));
        self.defs = 4;
        if self.has_devices {
            self.lines.push("CALL CHAR(128,RPT$(\"18\",32)):: CALL DELSPRITE(ALL)".into());
        }
        self.lines.push(END_CASE.into());
        if self.has_files {
            self.lines.push("OPEN #1:\"DSK1.A\",INTERNAL,RELATIVE,FIXED 40 :: OPEN #2:\"DSK1.B\",OUTPUT".into());
            self.lines.push("FOR I=0 TO 3 :: PRINT #1:I,I/2,\"AB\" :: NEXT I".into());
        }
        if self.traps_errors {
            self.lines.push(format!("ON ERROR {HANDLER_LINE}"));
        }
        self.numbered(1)
    }

    fn main(&mut self) -> String {
        self.subroutines = 2;
        for name in NUMBERS {
            self.line(|it| format!("{name}={}", it.literal()));
        }
        for _ in 0..3 {
            self.block(3);
            let shown = [(); 3].map(|()| self.pick(&NUMBERS));
            self.lines.push(format!("PRINT {};:: {LOOK}", shown.join(";")));
        }
        self.lines.extend(REPORT.map(|line| line.replace('%', &self.base.to_string())));
        if self.has_files {
            self.lines.push("CLOSE #1 :: CLOSE #2".into());
        }
        self.lines.push(format!("{END_CASE} :: END"));
        self.numbered(100)
    }

    fn subroutines(&mut self) -> String {
        let mut text = String::new();
        self.exit = Some("RETURN");
        for index in 0..2 {
            (self.subroutines, self.depth) = (index as usize, 2);
            self.block(2);
            self.lines.push("RETURN".into());
            text += &self.numbered(subroutine_line(index));
        }
        text
    }

    fn subs(&mut self) -> String {
        let mut text = String::new();
        (self.exit, self.subroutines, self.defs) = (Some("SUBEXIT"), 0, 0);
        for index in 0..self.subs {
            (self.subs, self.depth) = (index, 1);
            self.lines.push(format!("SUB S{index}(A,B,P(),S$)"));
            self.lines.push(format!("DIM {ARRAYS}"));
            self.block(2);
            self.lines.push("SUBEND".into());
            text += &self.numbered(20000 + 1000 * index);
        }
        text
    }

    fn block(&mut self, length: u64) {
        for _ in 0..1 + self.below(length) + length / 2 {
            let start = self.lines.len();
            match self.below(27) {
                0..=5 if self.depth < COUNTERS.len() && (self.depth < 2 || self.subroutines == 0) => self.for_loop(),
                6 | 7 if self.depth < 2 => {
                    self.depth += 1;
                    self.block(2);
                    self.depth -= 1;
                    self.line(|it| {
                        format!("U=U+1 :: IF U<{} AND({})THEN @{start}@", 3 + it.below(20), it.condition(0))
                    });
                }
                8 | 9 => {
                    self.line(|it| format!("IF {} THEN @{}@", it.condition(2), start + 2));
                    self.line(Generator::simple);
                    self.lines.push("REM".into());
                }
                10..=13 => {
                    self.line(|it| format!("IF {} THEN {} ELSE {}", it.condition(1), it.simple(), it.simple()));
                }
                14 => {
                    let targets = [1, 3, 2, 3].map(|by| format!("@{}@", start + by)).join(",");
                    self.line(|it| format!("ON {} GOTO {targets}", it.guarded(1, 3, 1)));
                    self.line(Generator::simple);
                    self.line(Generator::simple);
                    self.lines.push("REM".into());
                }
                15 if let Some(exit) = self.exit => self.line(|it| format!("IF {} THEN {exit}", it.condition(0))),
                16 | 17 => self.line(|it| format!("{} :: {}", it.simple(), it.simple())),
                _ => self.line(Generator::simple),
            }
        }
    }

    fn for_loop(&mut self) {
        let counter = COUNTERS[self.depth];
        let has_moving_limit = self.chance(12);
        self.line(|it| match it.below(8) {
            _ if has_moving_limit => format!("O={} :: FOR {counter}=1 TO O :: O=O-1", it.sure(0, 5)),
            5 if it.traps_errors || it.chance(25) => format!("FOR {counter}=6 TO 9"),
            0 => format!("FOR {counter}={} TO 0 STEP -{}", it.half_doable(0, 3), 1 + it.below(2)),
            1 if it.wildness > 0 => {
                let range = it.pick(&["0 TO 2 STEP .5", "32765 TO 32769", ".5 TO 3", "-32767 TO -32770 STEP -1"]);
                format!("FOR {counter}={range}")
            }
            2 => format!("FOR {counter}=1 TO 4 STEP {}", it.sure(1, 3)),
            3 if it.depth == 0 => format!("FOR {counter}=1 TO {}", 5 + it.below(6)),
            4 if !it.traps_errors => format!("FOR {counter}=1 TO MIN(6,{})", it.number(1)),
            _ => format!("FOR {counter}={} TO {}", it.below(2), it.sure(0, 5)),
        });
        self.depth += 1;
        if self.chance(10) {
            self.line(Generator::copy);
        }
        self.block(3);
        self.depth -= 1;
        if self.chance(20) {
            let after = self.lines.len() + 2;
            self.line(|it| format!("IF {} THEN @{after}@", it.condition(0)));
        }
        self.lines.extend([format!("NEXT {counter}"), "REM".into()]);
    }
}
