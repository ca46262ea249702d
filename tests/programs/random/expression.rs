//! Random expressions: numbers near the 16-bit edges, fractions, strings, elements and DEFs.

use super::generator::{COUNTERS, Generator, NUMBERS};

const EDGES: [&str; 16] = [
    "32767", "32766", "32768", "-32768", "-32767", "16384", "255", "256", "181", "182", "65535", "1000", "100", "-1",
    "40000", "1E10",
];
const FRACTIONS: [&str; 8] = [".5", "1.5", "-.5", ".1", "2.25", "32767.5", "-32768.5", ".001"];
const RELATIONS: [&str; 6] = ["=", "<>", "<", ">", "<=", ">="];

impl Generator {
    pub fn literal(&mut self) -> String {
        match (self.chance(self.wildness), self.chance(60)) {
            (true, true) => self.pick(&EDGES).into(),
            (true, false) => self.pick(&FRACTIONS).into(),
            (false, _) => (self.below(14) as i64 - 3).to_string(),
        }
    }

    /// A value from `low` to `low + mask`, unless it is careless.
    pub fn guarded(&mut self, low: u64, mask: u64, depth: usize) -> String {
        match self.below(9) {
            _ if self.chance(self.carelessness) => self.number(depth),
            0 | 1 => (low + self.below(mask + 1)).to_string(),
            2 | 3 if self.wildness == 0 => format!("({} AND {mask})+{low}", self.pick(&COUNTERS)),
            4 if self.wildness == 0 => format!("({} AND {mask})+{low}", self.number(depth)),
            5 if self.defs > 0 && self.chance(50) => format!("R({})+{low}", mask + 1),
            5 => format!("INT(RND*{})+{low}", mask + 1),
            _ => format!("MIN({},MAX({low},{}))", low + mask, self.number(depth)),
        }
    }

    /// The same, but it can't fail. For the places where XB leaves a failed statement half done.
    pub fn sure(&mut self, low: i64, high: i64) -> String {
        match self.below(4) {
            0 => (low + self.below((high - low + 1) as u64) as i64).to_string(),
            1 => format!("INT(RND*{})+{low}", high - low + 1),
            _ => format!("MIN({high},MAX({low},{}))", self.pick(&[&NUMBERS[..], &COUNTERS].concat())),
        }
    }

    /// A place that is found without fail, and without a DEF.
    pub fn sure_place(&mut self) -> String {
        if self.chance(30) { format!("P({})", self.sure(1, 8)) } else { self.pick(&NUMBERS).into() }
    }

    pub fn place(&mut self, depth: usize) -> String {
        let base = self.base;
        match self.below(10) {
            0 | 1 if depth > 0 => format!("{}({})", self.pick(&["P", "Q"]), self.guarded(base, 7, depth - 1)),
            2 if depth > 0 => format!("M({},{})", self.guarded(base, 3, 0), self.guarded(1, 3, 0)),
            3 if self.depth > 0 && (self.traps_errors || self.chance(20)) => {
                format!("{}(ABS({})+{})", self.pick(&["P", "Q"]), self.pick(&COUNTERS), base + self.below(2))
            }
            _ => self.pick(&NUMBERS).into(),
        }
    }

    pub fn number(&mut self, depth: usize) -> String {
        let Some(inner) = depth.checked_sub(1) else {
            return match self.below(5) {
                0 | 1 => format!("({})", self.literal()),
                2 => self.pick(&COUNTERS).into(),
                _ => self.place(0),
            };
        };
        let other = self.below(depth as u64) as usize;
        let (a, b) = (self.number(inner), self.number(other));
        match self.below(33) {
            0..=4 => format!("({a}+{b})"),
            5..=7 => format!("({a}-{b})"),
            8 | 9 => format!("{a}*{b}"),
            10 => format!("{a}*{}", self.pick(&[2, 3, 4, 5, 7, 10, 29, 100, 256])),
            11 if self.wildness > 0 => format!("({a}/{b})"),
            12 => format!("INT({a}/{})", self.pick(&["2", "3", "8", "10", "K", "(ABS(K)+1)", "-2"])),
            13 if a.len() < 14 => format!("({a}-INT({a}/{0})*{0})", self.pick(&["2", "7", "16", "1000", "D"])),
            14 if self.wildness < 5 || self.traps_errors => format!("({a} {} {b})", self.pick(&["AND", "OR", "XOR"])),
            15 => format!("({a}{}{b})", self.pick(&RELATIONS)),
            16 => format!("{}({a})", self.pick(&["ABS", "SGN", "INT", "-"])),
            17 => format!("{}({a},{b})", self.pick(&["MAX", "MIN"])),
            18 => format!("LEN({})", self.string(inner)),
            19 => format!("POS({},{},{})", self.string(0), self.string(0), self.guarded(1, 3, 0)),
            20 => format!("ASC(SEG$({}&\"ABCD\",{},1))", self.pick(&["S$", "\"\""]), self.guarded(1, 3, 0)),
            21 => format!("INT(RND*{})", self.pick(&["6", "100", "K"])),
            22 if self.defs > 0 => format!("R({a})"),
            23 if self.defs > 1 => format!("F({a})"),
            24 if self.defs > 2 => "G".into(),
            25 if self.wildness > 0 => format!("({a}/2)"),
            26 if self.wildness > 0 => format!("({a}*{})", self.pick(&["RND", ".1", "1.5", ".25"])),
            27 if self.wildness == 0 => format!("VAL(STR$({}))", self.pick(&COUNTERS)),
            _ => self.place(depth),
        }
    }

    pub fn string_place(&mut self) -> String {
        match self.chance(25) {
            true => format!("Z$({})", self.guarded(self.base, 3, 0)),
            false => self.pick(&["S$", "T$"]).into(),
        }
    }

    pub fn string(&mut self, depth: usize) -> String {
        match (self.below(9), depth.checked_sub(1)) {
            (0 | 1, Some(inner)) => format!("({}&{})", self.string(inner), self.string(inner)),
            (2, Some(inner)) => {
                format!("SEG$({},{},{})", self.string(inner), self.guarded(1, 3, 0), self.guarded(0, 7, 0))
            }
            (3, Some(inner)) => format!("STR$({})", self.number(inner)),
            (4, Some(_)) => format!("CHR$({})", self.guarded(64, 15, 0)),
            (5, Some(inner)) => format!("RPT$({},{})", self.string(inner), self.guarded(0, 3, 0)),
            (7, Some(inner)) if self.defs > 3 => format!("W$({})", self.string(inner)),
            (0..=2 | 6, _) => self.pick(&["\"\"", "\"A\"", "\"B\"", "\"ABBA\"", "\"12\""]).into(),
            _ => self.string_place(),
        }
    }

    pub fn condition(&mut self, depth: usize) -> String {
        match self.below(11) {
            9 => format!("INT(RND*4)<{}", self.pick(&NUMBERS)),
            10 => format!("{}{}{}", self.place(1), self.pick(&RELATIONS), self.number(0)),
            0 | 1 if depth > 0 => {
                let (first, join) = (self.condition(depth - 1), self.pick(&["AND", "OR", "*", "+"]));
                format!("({first}){join}({})", self.condition(depth - 1))
            }
            2 if depth > 0 => format!("NOT({})", self.condition(0)),
            3 if self.chance(50) => format!("{}{}{}", self.string(depth), self.pick(&RELATIONS[..2]), self.string(0)),
            // XB orders a string of 128 characters and a shorter one by whatever lies past the shorter's end.
            3 => format!("SEG$({},1,127){}SEG$({},1,127)", self.string(depth), self.pick(&RELATIONS), self.string(0)),
            4 => format!("SEG$(S$,{},1)={}", self.guarded(1, 3, 0), self.string(0)),
            5 => format!("{0}/{1}=INT({0}/{1})", self.pick(&NUMBERS), self.pick(&[2, 3])),
            _ => format!("{}{}{}", self.number(depth), self.pick(&RELATIONS), self.number(0)),
        }
    }
}
