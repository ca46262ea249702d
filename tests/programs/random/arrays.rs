//! Hot loops over arrays, where native code has the most to remember and the ranges the most to prove. The unoptimised
//! build, which does neither, is the reference.

use xbcompiler::Optimisation;

use super::generator::Generator;
use crate::harness::{at_level, run_with};

const SUBSCRIPTS: [&str; 4] = ["I", "J", "K", "R"];
const BODY: u64 = 9;

impl Generator {
    fn index(&mut self) -> String {
        let (a, b) = (self.pick(&SUBSCRIPTS), self.pick(&SUBSCRIPTS[..3]));
        match self.below(14) {
            0..=5 => a.into(),
            6..=8 => self.pick(&["I+J", "J+K", "I+J+1"]).into(),
            9 => format!("{a}-{b}+9"),
            10 => format!("{a}+1"),
            11 => format!("14-{a}"),
            12 => format!("2*{a}+{b}"),
            _ if self.chance(self.carelessness) => self.pick(&["J-K", "I-J", "K+C(I)"]).into(),
            _ => "I".into(),
        }
    }

    fn cell(&mut self) -> String {
        match self.below(7) {
            0 => format!("D({},{})", self.index(), self.pick(&["I", "K", "2"])),
            _ => format!("{}({})", self.pick(&["A", "A", "B", "C"]), self.index()),
        }
    }

    fn amount(&mut self) -> String {
        match self.below(12) {
            _ if self.chance(self.wildness) => self.pick(&[".5", "9000", "-20000", "1.25"]).into(),
            0..=4 => self.cell(),
            5 | 6 => self.pick(&SUBSCRIPTS).into(),
            7 => format!("{}*SGN({}-2)", self.pick(&["3", "-2", "1"]), self.cell()),
            8 => format!("{}*({})", self.pick(&["3", "-1", "5"]), self.test()),
            _ => self.pick(&["0", "1", "1", "2", "-1", "7"]).into(),
        }
    }

    fn test(&mut self) -> String {
        let left = match self.below(5) {
            0 | 1 => self.cell(),
            2 => self.pick(&["I+J", "J-K", "K+C(I)"]).into(),
            _ => self.pick(&SUBSCRIPTS).into(),
        };
        format!("{left}{}{}", self.pick(&["<", ">", "=", "<>", "<=", ">="]), self.pick(&["0", "1", "3", "6", "J", "K"]))
    }

    fn change(&mut self, may_call: bool) -> String {
        let (cell, amount, var) = (self.cell(), self.amount(), self.pick(&["J", "K"]));
        match self.below(19) {
            0..=2 => format!("{cell}={amount}"),
            3 | 4 => format!("{cell}={cell}{}({amount})", self.pick(&["+", "-"])),
            5 => format!("{cell}=-{cell}"),
            6 => format!("H=(H*{}+{cell})AND 1023", self.pick(&[3, 5, 7, 10])),
            7 => format!("W=W{}{}", self.pick(&["+", "-"]), self.pick(&["H", "30000", "1", "2", "I*900"])),
            8 => format!("{var}=({amount})AND 7"),
            9 => format!("{var}={}", self.pick(&["0", "3", "I", "INT(J/2)"])),
            10 if self.chance(self.wildness * 5) => format!("{var}={}", self.pick(&["I/2", "2.5"])),
            10 => format!("IF {var}<8 THEN {var}={var}+1"),
            11 => "IF J>K THEN J=J-K".into(),
            12 => "IF K+C(I)>0 THEN IF K+C(I)<9 THEN K=K+C(I)".into(),
            13 if may_call => format!("GOSUB {}", self.pick(&[500, 510, 520])),
            15 => {
                let tests =
                    ["V>8 THEN V=0", "V>=9 THEN V=V-9", "V<0 THEN V=7", "V<-3 THEN H=H+V :: V=1", "V>20 THEN H=V"];
                format!("V=V{} :: IF {}", self.pick(&["+1", "+I", "-2", "*2+1"]), self.pick(&tests))
            }
            16 => format!("H=H+{}", self.pick(&["V", "(V>8)", "(V<0)", "(V=9)", "(V<-3)"])),
            14 if may_call => "ON (H AND 3)+1 GOSUB 500,510,500,530".into(),
            _ => format!("H=H+({amount})"),
        }
    }

    fn changes(&mut self, may_call: bool) -> String {
        let changes: Vec<String> = (0..=self.below(2)).map(|_| self.change(may_call)).collect();
        let condition = if self.chance(40) { format!("IF {} THEN ", self.test()) } else { String::new() };
        condition + &changes.join(" :: ")
    }
}

pub fn source(seed: u64) -> String {
    let mut dice = Generator::new(seed);
    (dice.wildness, dice.carelessness) = (dice.pick(&[0, 0, 2, 8]), dice.pick(&[0, 0, 60]));
    let mut text = String::from("10 DIM A(26),B(26),C(26),D(26,8)\n20 FOR R=0 TO 8 :: FOR I=0 TO 8\n");
    for line in (0..BODY).map(|row| 100 + 10 * row) {
        text += &match dice.below(8) {
            0 => format!("{line} IF {} THEN {}\n", dice.test(), line + 10 + 10 * dice.below(BODY - (line - 100) / 10)),
            _ => format!("{line} {}\n", dice.changes(true)),
        };
    }
    text += "190 NEXT I :: PRINT H;J;K;W :: NEXT R
200 FOR I=0 TO 26 :: S=S+(I+1)*(A(I)+3*B(I)+5*C(I)):: FOR J=0 TO 8 :: S=S+J*D(I,J):: NEXT J :: NEXT I :: PRINT S :: END\n";
    for line in [500, 510, 530] {
        text += &format!("{line} {}\n{} RETURN\n", dice.changes(false), line + 1);
    }
    text + &format!("520 N=N+1 :: IF N<3 THEN GOSUB 520\n521 {}\n522 N=N-1 :: RETURN\n", dice.changes(false))
}

/// `SEEDS=17..18` chooses others.
#[test]
fn fast_builds_agree_with_unoptimised_ones() {
    for seed in super::seeds(0..120) {
        let source = source(seed);
        let [plain, fast] = [Optimisation::None, Optimisation::Speed].map(|level| run_with(&source, &at_level(level)));
        assert!(plain == fast, "seed {seed}\n{source}\nunoptimised:\n{}\nfast:\n{}", plain.0, fast.0);
    }
}
