//! Random statements that go on to the next.

use super::generator::{COUNTERS, Generator, NUMBERS};
use super::program::{IMAGE_LINE, subroutine_line};

impl Generator {
    pub fn simple(&mut self) -> String {
        match self.below(30) {
            0..=3 => format!("{0}={0}{1}{2}", self.place(1), self.pick(&["+", "+", "-", "*"]), self.number(0)),
            4 | 5 => format!("{}={}", self.string_place(), self.string(2)),
            6 => format!("{0}={0}&{1}&{2}", self.pick(&["S$", "T$"]), self.string(1), self.string(0)),
            7 | 8 if self.subroutines > 0 => format!("GOSUB {}", subroutine_line(self.below(self.subroutines as u64))),
            9 if self.subroutines > 1 => {
                format!("ON {} GOSUB {},{}", self.half_doable(1, 1), subroutine_line(0), subroutine_line(1))
            }
            10 | 11 if self.subs > 0 => self.call(),
            12 => format!("RESTORE :: READ {},{}", self.place(1), self.place(0)),
            13 => format!("{},{}={}", self.place(0), self.place(1), self.number(1)),
            14 if self.depth > 0 && (self.traps_errors || self.chance(15)) => self.copy(),
            24 if self.wildness > 0 => {
                format!("{0}=MAX(-32768,{0}*2-16384):: {1}=-{0}", self.pick(&NUMBERS), self.place(0))
            }
            15..=17 => self.screen(),
            18..=20 if self.has_devices => self.device(),
            21 | 22 if self.has_files => self.file(),
            // After a negative seed of many digits, XB's RND is garbage, and may exceed 1.
            23 if self.chance(10) => self.pick(&["RANDOMIZE ABS(X)", "RANDOMIZE INT(MAX(-9999,K*29))"]).into(),
            _ => format!("{}={}", self.place(1), self.number(2)),
        }
    }

    /// A guarded value for a statement that XB leaves half done if it fails, which shows if the error is trapped.
    pub fn half_doable(&mut self, low: u64, mask: u64) -> String {
        match self.traps_errors {
            true => self.sure(low as i64, (low + mask) as i64),
            false => self.guarded(low, mask, 0),
        }
    }

    fn call(&mut self) -> String {
        let (sub, first) = (self.below(self.subs as u64), self.place(1));
        let second = if self.chance(50) { self.place(1) } else { format!("({})", self.number(1)) };
        format!("CALL S{sub}({first},{second},{}(),{})", self.pick(&["P", "Q"]), self.string_place())
    }

    /// Arrays of two sizes, with one subscript that may be beyond either.
    pub fn copy(&mut self) -> String {
        let form = self.pick(&["P(%)=Q(%)", "Q(%)=P(%)+Q(%)", "M(%,%)=P(%)", "P(%)=M(1,%)", "Z$(%)=STR$(Q(%))"]);
        form.replace('%', self.pick(&[COUNTERS[self.depth - 1], COUNTERS[self.depth - 1], "K"]))
    }

    fn screen(&mut self) -> String {
        let (row, column) = (self.guarded(21, 3, 0), self.guarded(7, 3, 0));
        match self.below(11) {
            0 | 1 => format!("CALL HCHAR({row},{column},{})", self.half_doable(64, 15)),
            2 => format!("CALL {}({row},{column},42,{})", self.pick(&["HCHAR", "VCHAR"]), self.sure(0, 9)),
            3 | 4 if self.traps_errors => format!("CALL GCHAR({row},{column},{})", self.sure_place()),
            3 | 4 => format!("CALL GCHAR({row},{column},{})", self.place(1)),
            5 => format!("PRINT {}{}", self.number(1), self.pick(&[";", "", ","])),
            6 => format!("PRINT {};{}:{}", self.pick(&COUNTERS), self.string(0), self.pick(&NUMBERS)),
            7 | 8 => format!("DISPLAY AT({row},3){}:{};", self.pick(&["", "SIZE(4)"]), self.pick(&NUMBERS)),
            9 => format!("PRINT USING {}", self.formatted()),
            _ => format!("DISPLAY AT({row},{column}):USING {}", self.formatted()),
        }
    }

    fn formatted(&mut self) -> String {
        match self.below(3) {
            0 => format!("{IMAGE_LINE}:{},{}", self.pick(&NUMBERS), self.pick(&["S$", "T$", "K"])),
            _ => format!("\"{}\":{}", self.pick(&["###", "-##.##", "#.##^^^^", "<#####>"]), self.number(1)),
        }
    }

    fn device(&mut self) -> String {
        let sprite = self.guarded(1, 3, 0);
        match self.below(15) {
            0 | 1 => {
                let look = format!("{},{}", self.half_doable(64, 15), self.half_doable(1, 15));
                let motion = if self.chance(40) { format!(",{},-3", self.sure(-128, 127)) } else { String::new() };
                format!("CALL SPRITE(#{sprite},{look},{},{}{motion})", self.sure(1, 256), self.half_doable(1, 255))
            }
            2 => format!("CALL LOCATE(#{sprite},{},{})", self.guarded(1, 255, 1), self.guarded(1, 255, 0)),
            3 => format!("CALL MOTION(#{sprite},{},{})", self.sure(-128, 127), self.guarded(0, 127, 0)),
            4 => match self.below(4) {
                0 => format!("CALL PATTERN(#{sprite},{})", self.guarded(64, 15, 1)),
                1 => format!("CALL COLOR(#{sprite},{})", self.guarded(1, 15, 1)),
                2 => format!("CALL DELSPRITE(#{sprite})"),
                _ => self.pick(&["CALL DELSPRITE(ALL)", "CALL MAGNIFY(2)"]).into(),
            },
            5 => format!("CALL POSITION(#{sprite},{},{})", self.place(1), self.place(1)),
            6 => format!("CALL DISTANCE(#{sprite},{},{})", self.pick(&["#1", "#2", "9,200"]), self.place(1)),
            7 => {
                let other = self.pick(&["#1", "#2", "9,9"]);
                format!("CALL COINC(#{sprite},{other},{},{})", self.guarded(0, 255, 0), self.place(1))
            }
            8 | 9 => {
                let (length, noise) = (self.pick(&[1, 20, -99]), self.pick(&["", "", ",-3,9", ",440,4"]));
                format!("CALL SOUND({length},{},{}{noise})", self.guarded(110, 1023, 1), self.below(31))
            }
            10 | 11 => format!("CALL KEY({},{},{})", self.pick(&[0, 0, 1, 2, 3, 5]), self.place(1), self.place(1)),
            12 => format!("CALL JOYST({},{},{})", 1 + self.below(2), self.place(1), self.place(1)),
            13 => format!("CALL COLOR({},{},{})", self.guarded(1, 7, 0), self.guarded(1, 15, 0), self.sure(1, 16)),
            _ if self.chance(50) => format!("CALL CHAR({},STR$({}))", self.guarded(128, 3, 0), self.pick(&["77", "U"])),
            _ => format!("CALL CHARPAT({},{})", self.sure(128, 131), self.string_place()),
        }
    }

    /// File 1 has four INTERNAL records of two numbers and a string, and file 2 takes text.
    fn file(&mut self) -> String {
        let record = self.sure(0, 3);
        match self.below(7) {
            0 | 1 => {
                let (first, second) = (self.number(1), self.number(0));
                format!("PRINT #1,REC {record}:{first},{second},SEG$({},1,20)", self.string(1))
            }
            // A DEF in a subscript would make XB lose its place in the record.
            2 | 3 => {
                let (first, second) = (self.sure_place(), self.sure_place());
                format!("INPUT #1,REC {record}:{first},{second},{}", self.pick(&["S$", "T$", "Z$(2)"]))
            }
            4 => format!("{}=REC(1)+EOF(1)*10", self.place(1)),
            5 => format!("PRINT #2:{};{}{}", self.number(1), self.string(1), self.pick(&["", ";", ","])),
            _ => format!("PRINT #2,USING {}", self.formatted()),
        }
    }
}
