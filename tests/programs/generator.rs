//! Random XB programs that always end: numbers near the 16-bit edges, fractions, strings, arrays, SUBs and jumps.

const NUMBERS: [&str; 7] = ["A", "B", "C", "D", "X", "Y", "K"];
const COUNTERS: [&str; 3] = ["I", "J", "L"];
const EDGES: [&str; 16] = [
    "32767", "32766", "32768", "-32768", "-32767", "16384", "255", "256", "181", "182", "65535", "1000", "100", "-1",
    "40000", "1E10",
];
const FRACTIONS: [&str; 8] = [".5", "1.5", "-.5", ".1", "2.25", "32767.5", "-32768.5", ".001"];
const RELATIONS: [&str; 6] = ["=", "<>", "<", ">", "<=", ">="];

pub struct Generator {
    state: u64,
    lines: Vec<String>,
    /// Out of 100: how often a number is large or a fraction, and how often a subscript or argument goes unguarded.
    wildness: u64,
    carelessness: u64,
    depth: usize,
    /// How many subroutines and SUBs the code in hand may call.
    subroutines: usize,
    subs: usize,
    has_def: bool,
}

/// Subroutine n starts at this plus 1000 n.
const SUBROUTINES: usize = 10000;

pub fn program(seed: u64) -> String {
    let state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
    let mut it = Generator {
        state,
        lines: Vec::new(),
        wildness: 0,
        carelessness: 0,
        depth: 0,
        subroutines: 2,
        subs: 0,
        has_def: true,
    };
    (it.wildness, it.carelessness, it.subs) = (it.pick(&[0, 2, 8, 25]), it.pick(&[0, 0, 1, 5]), it.pick(&[0, 2, 2]));
    let (subs, traps) = (it.subs, it.chance(25));
    // In a SUB, XB can't read the main program's variables, so a handler that may run there names none.
    let handler = if subs == 0 { "CALL ERR(E,T,T,W):: H=E+W" } else { "PRINT \"E\";" };
    let warnings = it.pick(&["NEXT", "NEXT", "PRINT"]);
    let mut text = format!("1 DIM P(7),Q(7),M(3,4),Z$(3):: CALL CLEAR :: ON WARNING {warnings}\n2 DEF F(N)=N*2-B\n");
    text +=
        &format!("3 DATA {},{},{},{},WORD,{}\n", it.literal(), it.literal(), it.literal(), it.literal(), it.literal());
    if traps {
        text += &format!("4 ON ERROR 5 :: GOTO 6\n5 {handler} :: ON ERROR 5 :: RETURN NEXT\n6 REM\n");
    }
    for name in NUMBERS {
        let value = it.literal();
        it.lines.push(format!("{name}={value}"));
    }
    it.block(9);
    it.lines.extend(REPORT.map(String::from));
    text += &it.numbered(100);
    for subroutine in (0..2).rev() {
        (it.subroutines, it.depth) = (subroutine, 2);
        it.block(2);
        it.lines.push("RETURN".into());
        text += &it.numbered(SUBROUTINES + 1000 * subroutine);
    }
    for sub in 0..subs {
        (it.subroutines, it.subs, it.depth, it.has_def) = (0, sub, 1, false);
        it.lines.extend([format!("SUB S{sub}(A,B,P(),S$)"), "DIM Q(7),M(3,4),Z$(3)".into()]);
        it.block(2);
        it.lines.push("SUBEND".into());
        text += &it.numbered(20000 + 1000 * sub);
    }
    text
}

/// Prints the variables, with the digits that PRINT leaves out.
const REPORT: [&str; 6] = [
    "ON WARNING NEXT :: PRINT A;B;C;D;X;Y;K;I;J;L;H",
    "FOR I=0 TO 7 :: PRINT P(I);Q(I);:: NEXT I",
    "FOR I=0 TO 3 :: FOR J=0 TO 4 :: V=V/2+M(I,J):: NEXT J :: PRINT SEG$(Z$(I),1,6);:: NEXT I",
    "PRINT V;(A-INT(A*1E5)/1E5)*1E9;(X-INT(X*1E5)/1E5)*1E9;LEN(S$);SEG$(S$,1,20);LEN(T$);SEG$(T$,1,9)",
    "CALL GCHAR(1,9,G):: PRINT G",
    "END",
];

impl Generator {
    fn below(&mut self, limit: u64) -> u64 {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 7;
        self.state ^= self.state << 17;
        (self.state >> 20) % limit
    }

    fn chance(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Numbers the lines so far. `@n@` stands for the number of the line with that index.
    fn numbered(&mut self, first: usize) -> String {
        let number = |(index, line): (usize, String)| {
            let part = |(n, part): (usize, &str)| {
                if n % 2 == 1 { (first + part.parse::<usize>().unwrap()).to_string() } else { part.into() }
            };
            format!("{} {}\n", first + index, line.split('@').enumerate().map(part).collect::<String>())
        };
        std::mem::take(&mut self.lines).into_iter().enumerate().map(number).collect()
    }

    fn literal(&mut self) -> String {
        match (self.chance(self.wildness), self.chance(60)) {
            (true, true) => self.pick(&EDGES).into(),
            (true, false) => self.pick(&FRACTIONS).into(),
            (false, _) => (self.below(14) as i64 - 3).to_string(),
        }
    }

    /// A value from `low` to `low + mask`, unless it is careless.
    fn guarded(&mut self, low: u64, mask: u64, depth: usize) -> String {
        match self.below(8) {
            _ if self.chance(self.carelessness) => self.number(depth),
            0 | 1 => (low + self.below(mask + 1)).to_string(),
            2 | 3 if self.wildness == 0 => format!("({} AND {mask})+{low}", self.pick(&COUNTERS)),
            4 if self.wildness == 0 => format!("({} AND {mask})+{low}", self.number(depth)),
            _ => format!("MIN({},MAX({low},{}))", low + mask, self.number(depth)),
        }
    }

    fn place(&mut self, depth: usize) -> String {
        match self.below(10) {
            0 | 1 if depth > 0 => format!("{}({})", self.pick(&["P", "Q"]), self.guarded(0, 7, depth - 1)),
            2 if depth > 0 => format!("M({},{})", self.guarded(0, 3, 0), self.guarded(1, 3, 0)),
            3 if self.depth > 0 && self.chance(50 + self.carelessness) => {
                format!("P(ABS({})+{})", self.pick(&COUNTERS), self.below(2))
            }
            _ => self.pick(&NUMBERS).into(),
        }
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(inner) = depth.checked_sub(1) else {
            return match self.below(5) {
                0 | 1 => format!("({})", self.literal()),
                2 => self.pick(&COUNTERS).into(),
                _ => self.place(0),
            };
        };
        let other = self.below(depth as u64) as usize;
        let (a, b) = (self.number(inner), self.number(other));
        match self.below(28) {
            0..=4 => format!("({a}+{b})"),
            5..=7 => format!("({a}-{b})"),
            8 | 9 => format!("{a}*{b}"),
            10 => format!("{a}*{}", self.pick(&[2, 3, 4, 5, 7, 10, 29, 100, 256])),
            11 if self.wildness > 0 => format!("({a}/{b})"),
            12 => format!("INT({a}/{})", self.pick(&["2", "3", "8", "10", "K", "(ABS(K)+1)", "-2"])),
            13 if a.len() < 14 => format!("({a}-INT({a}/{0})*{0})", self.pick(&["2", "7", "16", "1000", "D"])),
            14 if self.wildness < 5 => format!("({a} {} {b})", self.pick(&["AND", "OR", "XOR"])),
            15 => format!("({a}{}{b})", self.pick(&RELATIONS)),
            16 => format!("{}({a})", self.pick(&["ABS", "SGN", "INT", "-"])),
            17 => format!("{}({a},{b})", self.pick(&["MAX", "MIN"])),
            18 => format!("LEN({})", self.string(inner)),
            19 => format!("POS({},{},{})", self.string(0), self.string(0), self.guarded(1, 3, 0)),
            20 => format!("ASC(SEG$({}&\"ABCD\",{},1))", self.pick(&["S$", "\"\""]), self.guarded(1, 3, 0)),
            21 => format!("INT(RND*{})", self.pick(&["6", "100", "K"])),
            22 if self.has_def => format!("F({a})"),
            23 if self.wildness > 0 => format!("({a}/2)"),
            _ => self.place(depth),
        }
    }

    fn string_place(&mut self) -> String {
        if self.chance(25) { format!("Z$({})", self.guarded(0, 3, 0)) } else { self.pick(&["S$", "T$"]).into() }
    }

    fn string(&mut self, depth: usize) -> String {
        match (self.below(8), depth.checked_sub(1)) {
            (0 | 1, Some(inner)) => format!("({}&{})", self.string(inner), self.string(inner)),
            (2, Some(inner)) => {
                format!("SEG$({},{},{})", self.string(inner), self.guarded(1, 3, 0), self.guarded(0, 7, 0))
            }
            (3, Some(inner)) => format!("STR$({})", self.number(inner)),
            (4, Some(_)) => format!("CHR$({})", self.guarded(64, 15, 0)),
            (5, Some(inner)) => format!("RPT$({},{})", self.string(inner), self.guarded(0, 3, 0)),
            (0..=2 | 6, _) => self.pick(&["\"\"", "\"A\"", "\"B\"", "\"ABBA\"", "\"12\""]).into(),
            _ => self.string_place(),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.below(9) {
            0 | 1 if depth > 0 => {
                format!("({}){}({})", self.condition(0), self.pick(&["AND", "OR", "*", "+"]), self.condition(0))
            }
            2 if depth > 0 => format!("NOT({})", self.condition(0)),
            3 if self.chance(50) => format!("{}{}{}", self.string(depth), self.pick(&RELATIONS[..2]), self.string(0)),
            // To order a string of 128 characters and a shorter one, XB reads past the shorter's end.
            3 => format!("SEG$({},1,127){}SEG$({},1,127)", self.string(depth), self.pick(&RELATIONS), self.string(0)),
            4 => format!("SEG$(S$,{},1)={}", self.guarded(1, 3, 0), self.string(0)),
            5 => format!("{0}/{1}=INT({0}/{1})", self.pick(&NUMBERS), self.pick(&[2, 3])),
            _ => format!("{}{}{}", self.number(depth), self.pick(&RELATIONS), self.number(0)),
        }
    }

    fn simple(&mut self) -> String {
        match self.below(24) {
            0..=3 => format!("{0}={0}{1}{2}", self.place(1), self.pick(&["+", "+", "-", "*"]), self.number(0)),
            4 | 5 => format!("{}={}", self.string_place(), self.string(2)),
            6 => format!("{0}={0}&{1}&{2}", self.pick(&["S$", "T$"]), self.string(1), self.string(0)),
            7 | 8 if self.subroutines > 0 => {
                format!("GOSUB {}", SUBROUTINES + 1000 * self.below(self.subroutines as u64) as usize)
            }
            9 if self.subroutines > 1 => {
                format!(
                    "ON {} GOSUB {SUBROUTINES},{}",
                    format_args!("MIN(2,MAX(1,{}))", self.number(0)),
                    SUBROUTINES + 1000
                )
            }
            10 | 11 if self.subs > 0 => {
                let second = if self.chance(50) { self.place(1) } else { format!("({})", self.number(1)) };
                format!(
                    "CALL S{}({},{second},{}(),{})",
                    self.below(self.subs as u64),
                    self.place(1),
                    self.pick(&["P", "Q"]),
                    self.string_place()
                )
            }
            12 => format!("RESTORE :: READ {},{}", self.place(1), self.place(0)),
            13 => {
                format!("CALL HCHAR({},{},{})", self.guarded(21, 3, 0), self.guarded(7, 3, 0), self.guarded(64, 15, 0))
            }
            14 => format!("CALL GCHAR({},{},{})", self.guarded(21, 3, 0), self.guarded(7, 3, 0), self.place(0)),
            15 if self.chance(40) => format!("PRINT {}{}", self.number(1), self.pick(&[";", "", ","])),
            17 if self.chance(30) => {
                format!("PRINT {};{}:{}", self.pick(&COUNTERS), self.string(0), self.pick(&NUMBERS))
            }
            18 if self.chance(40) => format!(
                "DISPLAY AT({},3){}:{};",
                self.guarded(17, 7, 0),
                self.pick(&["", "SIZE(4)"]),
                self.pick(&NUMBERS)
            ),
            19 if self.chance(20) => format!("CALL VCHAR({},{},42,2)", self.guarded(17, 3, 0), self.guarded(7, 3, 0)),
            16 => format!("{},{}={}", self.place(0), self.place(1), self.number(1)),
            _ => format!("{}={}", self.place(1), self.number(2)),
        }
    }

    /// A line that the console could have taken.
    fn line(&mut self, make: impl Fn(&mut Generator) -> String) {
        let line = std::iter::repeat_with(|| make(self)).find(|line| line.len() < 130).unwrap();
        self.lines.push(line);
    }

    fn block(&mut self, length: u64) {
        for _ in 0..1 + self.below(length) + length / 2 {
            let start = self.lines.len();
            match self.below(12) {
                0..=2 if self.depth < COUNTERS.len() && (self.depth < 2 || self.subroutines == 0) => {
                    let counter = COUNTERS[self.depth];
                    self.line(|it| match it.below(6) {
                        0 => format!("FOR {counter}={} TO 0 STEP -{}", faultless(it.guarded(0, 3, 0)), 1 + it.below(2)),
                        1 if it.wildness > 0 => {
                            format!("FOR {counter}={}", it.pick(&["0 TO 2 STEP .5", "32765 TO 32769", ".5 TO 3"]))
                        }
                        2 => format!("FOR {counter}=1 TO 4 STEP MAX(1,{})", faultless(it.number(0))),
                        _ => format!("FOR {counter}={} TO MIN(6,{})", it.below(2), faultless(it.number(0))),
                    });
                    self.depth += 1;
                    self.block(3);
                    self.depth -= 1;
                    if self.chance(20) {
                        let after = self.lines.len() + 2;
                        self.line(|it| format!("IF {} THEN @{after}@", it.condition(0)));
                    }
                    self.lines.extend([format!("NEXT {counter}"), "REM".into()]);
                }
                3 if self.depth < 2 => {
                    self.depth += 1;
                    self.block(2);
                    self.depth -= 1;
                    self.line(|it| {
                        format!("U=U+1 :: IF U<{} AND({})THEN @{start}@", 3 + it.below(20), it.condition(0))
                    });
                }
                4 => {
                    self.line(|it| format!("IF {} THEN @{}@", it.condition(1), start + 2));
                    self.line(Generator::simple);
                    self.lines.push("REM".into());
                }
                5 | 6 => self.line(|it| format!("IF {} THEN {} ELSE {}", it.condition(1), it.simple(), it.simple())),
                _ => self.line(Generator::simple),
            }
        }
    }
}

/// For a FOR, which XB leaves half begun if it fails.
fn faultless(number: String) -> String {
    if number.contains("ABS(") || number.contains("AND") { "2".into() } else { number }
}
