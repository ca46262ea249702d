//! Main loops with a short FOR over sprites, which is written out turn by turn. The unoptimised build is the reference.

use xb99::run::Machine;
use xbcompiler::{Optimisation, Options, Pace};

use super::generator::Generator;
use crate::harness::{at_level, compile, start};

const BODY: u64 = 5;
/// The screen and the sprites, and the colours.
const SHOWN: [std::ops::Range<usize>; 2] = [0..0x370, 0x80F..0x81E];

impl Generator {
    fn own(&mut self) -> String {
        format!("{}({})", self.pick(&["X", "Y", "D"]), self.pick(&["E", "E", "E", "E+1", "J"]))
    }

    fn speed(&mut self) -> String {
        match self.below(6) {
            _ if self.chance(self.wildness) => self.pick(&[".5", "20000", "J/3"]).into(),
            0..=2 => self.own(),
            _ => self.pick(&["1", "3", "J", "E", "F", "W"]).into(),
        }
    }

    fn dot(&mut self) -> String {
        let own = self.own();
        match self.chance(self.carelessness) {
            true => own,
            false => format!("1+ABS({own})-INT(ABS({own})/200)*200"),
        }
    }

    fn action(&mut self, line: u64) -> String {
        let (own, speed, sprite) = (self.own(), self.speed(), self.pick(&["#E+1", "#E+3", "#9", "#J+1"]));
        match self.below(17) {
            0 | 1 => format!("{own}={own}+{speed}"),
            2 => format!("{own}={speed} :: W={own}"),
            3 => format!("IF {own}<3 OR {own}>40 THEN D(E)=-D(E)"),
            4 => format!("W={own}-{speed} :: H=H+SGN(W):: IF ABS(W)<9 THEN J=W AND 7"),
            5 => format!("CALL LOCATE({sprite},{},{})", self.dot(), self.dot()),
            6 => format!("CALL PATTERN({sprite},{}+F)", self.pick(&[32, 104, 142])),
            7 => format!("CALL COINC(#2,{sprite},30,W):: IF W THEN GOSUB {}", self.pick(&[500, 510])),
            8 => format!("CALL POSITION({sprite},W,V):: H=H+W-V"),
            9 => format!("IF {own}>{speed} THEN CALL DELSPRITE({sprite})"),
            10 => format!("CALL COLOR({sprite},E+F+1)"),
            11 => format!("CALL SPRITE({sprite},96+E,E+2,{},9)", self.dot()),
            12 | 13 => format!("IF {own}={speed} THEN {}", line + 10 + 10 * self.below(BODY - (line - 100) / 10)),
            14 => format!("IF {own}>{} THEN {}", self.pick(&[9, 90]), self.pick(&[30, 160])),
            15 => format!("IF W>{speed} THEN V=W ELSE V={own}"),
            _ => "H=H+V+W".into(),
        }
    }
}

pub fn source(seed: u64) -> String {
    let mut dice = Generator::new(seed);
    (dice.wildness, dice.carelessness) = (dice.pick(&[0, 0, 10, 30]), dice.pick(&[0, 0, 0, 30]));
    let turns = dice.pick(&["1 TO 3", "0 TO 3", "2 TO 1 STEP -1", "1 TO 6 STEP 2", "1 TO 4"]);
    let mut text = format!(
        "10 FOR E=0 TO 9 :: X(E)=E*7+5 :: Y(E)=30-E :: D(E)=E-3 :: CALL SPRITE(#E+1,65,2,X(E),Y(E)):: NEXT E
30 T=T+1 :: F=1-F :: CALL KEY(0,K,S):: CALL COLOR(J+F,7,4):: IF T>25 THEN 170\n40 FOR E={turns}\n"
    );
    for line in (0..BODY).map(|row| 100 + 10 * row) {
        text += &format!("{line} {}\n", dice.action(line));
    }
    text + "150 NEXT E\n160 H=H+E :: GOTO 30
170 FOR E=0 TO 9 :: H=H+(E+1)*(X(E)+3*Y(E)+5*D(E)):: NEXT E :: PRINT H;J;V;W\n180 GOTO 180
500 D(E)=D(E)+1 :: J=(J+E)AND 7 :: RETURN\n510 IF T=7 THEN T=8 :: E=1\n520 RETURN\n"
}

/// `SEEDS=17..18` chooses others.
#[test]
fn fast_builds_agree_with_unoptimised_ones() {
    let (seeds, mut unrolled) = (super::seeds(0..150), 0);
    for seed in seeds.clone() {
        let source = source(seed);
        let [plain, fast] = [Optimisation::None, Optimisation::Speed].map(|level| {
            let compiled = compile(source.as_bytes(), &Options { pace: Some(Pace::Off), ..at_level(level) });
            unrolled += u64::from(compiled.program.inlined.iter().any(|copy| copy.callers.is_empty()));
            let mut session = start(&compiled, &Machine::default());
            session.run_to_end().unwrap();
            (session.screen(), SHOWN.map(|part| session.console.board.vdp().vram()[part].to_vec()))
        });
        assert!(plain == fast, "seed {seed}\n{source}\nunoptimised:\n{}\nfast:\n{}", plain.0, fast.0);
    }
    assert!(unrolled >= (seeds.end - seeds.start) / 3, "{unrolled}");
}
