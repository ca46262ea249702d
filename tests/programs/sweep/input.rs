//! INPUT, LINPUT and ACCEPT, and their editor.

use emu::{Chord, Key, Keyboard};
use xb99::run::keystrokes;

use super::Sweep;

const FILL: &str = "CALL HCHAR(22,1,35,96)";

impl Sweep {
    /// As `typing`, where `d`, `i`, `x`, `<`, `>`, `^` and `v` stand for DEL, INS, ERASE and the arrows.
    fn editing(self, case: impl Into<String>, keys: &str) -> Sweep {
        let mut strokes = vec![(Keyboard::default(), 1.0)];
        for key in keys.chars() {
            match "dix<>^v".find(key) {
                Some(at) => {
                    let chord = Chord::with(Key::FCTN, char::from(b"123SDEX"[at])).unwrap();
                    strokes.extend([2, 0].map(|count| (Keyboard::holding(chord.keys().take(count), false), 0.15)));
                }
                None => strokes.extend(keystrokes(&key.to_string()).unwrap()),
            }
            if key == '\n' {
                strokes.push((Keyboard::default(), 1.0));
            }
        }
        self.pressing(case, strokes)
    }
}

const EDITS: [&str; 14] = [
    "ABC<<X\n",
    "ABC<<d\n",
    "ABC<<iXY\n",
    "ABC<<iX>Y\n",
    "ABC<xD\n",
    "<<A>>B\n",
    "A>>\n",
    "A  \n",
    "ABCDEFG<<<<<iXY\n",
    "AB<<ddd\n",
    "ABCDEFG<d\n",
    ">>iA\n",
    "AB^\n",
    "ABv\n",
];

#[test]
fn input() {
    let mut sweep = Sweep::new("input");
    let numbers =
        ["", " ", "1", " -1.5 ", "+2", "1E3", "1E", "E", "-", ".", "1 2", "1,2", "1,", "\"1\"", "1E999", "1E-999", "A"];
    for text in numbers {
        sweep = sweep.typing("A=5 :: INPUT A :: PRINT A", &format!("{text}\n7\n"));
    }
    let strings = [
        ",",
        " A B , C ",
        "\"A,B\",\" C \"",
        "\"A\"\"B\",C",
        "A\"B,C",
        "\"A\"B,C",
        "\"A,B",
        "A",
        "A,B,",
        " \"A\" ,\"\"",
    ];
    for text in strings {
        sweep = sweep.typing("INPUT \"TWO:\":A$,B$ :: PRINT \"[\";A$;\"][\";B$;\"]\"", &format!("{text}\nY,Z\n"));
    }
    for text in ["", " A, \"B\" "] {
        sweep = sweep.typing("LINPUT A$ :: PRINT \"[\";A$;\"]\"", &format!("{text}\n"));
    }
    for keys in EDITS {
        sweep = sweep.editing("LINPUT A$ :: PRINT \"[\";A$;\"]\"", keys);
    }
    for column in [0, 24, 25, 26, 27, 28] {
        for statement in ["INPUT A$", "INPUT \"AB\":A$", "INPUT \"\":A$", "LINPUT A$", "INPUT A"] {
            let case = format!("PRINT RPT$(\"-\",{column});:: {FILL} :: {statement} :: PRINT A$;A");
            sweep = sweep.typing(&case, "X\n1\n").typing(&case, "\n1\n");
        }
    }
    for prompt in [0, 2, 27, 28, 40] {
        let case = format!("LINPUT RPT$(\"-\",{prompt}):A$ :: PRINT LEN(A$);SEG$(A$,LEN(A$)-2,3)");
        sweep = sweep.typing(case, &format!("{}\n", "ABCDEFGHIJ".repeat(27)));
    }
    sweep
        .typing("INPUT \"\":A$ :: PRINT LEN(A$)", &format!("{}\n", "A".repeat(28)))
        .editing("INPUT A$ :: PRINT A$", &format!("{}<<<<<<\n", "A".repeat(30)))
        .editing("INPUT A$ :: PRINT A$", &format!("{}xB\n", "A".repeat(30)))
        .editing("INPUT A$ :: PRINT A$", &format!("{}<<<iXYZ\n", "A".repeat(25)))
        .typing("INPUT I,B(I):: PRINT I;B(2)", "2,3\n")
        .typing("INPUT I,B(I):: PRINT I", "11,3\n1,1\n")
        .typing("ON WARNING NEXT :: INPUT A :: ON WARNING PRINT :: PRINT A", "X\n1\n")
        .typing("INPUT \"\":A :: PRINT A", "X\n1\n")
        .typing("INPUT \"\":A$,B$ :: PRINT A$", "X\n")
        .typing("INPUT \"\"&\"\":A :: PRINT A", "X\n1\n")
        .typing("INPUT \"\"&\"AB\":A :: PRINT A", "X\n1\n")
        .typing("INPUT \"AB\"&\"\":A :: PRINT A", "X\n1\n")
        .typing("INPUT (\"\"):A :: PRINT A", "X\n1\n")
        .typing("P$=\"\" :: INPUT P$:A :: PRINT A", "X\n1\n")
        .typing("INPUT #0:A$ :: PRINT A$", "X\n")
        .check();
}

#[test]
fn accept() {
    let mut sweep = Sweep::new("accept");
    let options = ["", "AT(22,3):", "AT(24,26):", "SIZE(4):", "SIZE(-4):", "AT(22,3)SIZE(4):", "AT(22,3)SIZE(-4):"];
    for option in options.into_iter().chain(["AT(23,27)SIZE(5):", "ERASE ALL:", "VALIDATE(DIGIT):"]) {
        let case = |target| {
            format!("PRINT \"P\";:: {FILL} :: ACCEPT {option}{target} :: GOSUB 9 :: PRINT \"[\";{target};\"]\"")
        };
        for text in ["\n", " A \n", "12345678\n"] {
            sweep = sweep.typing(case("A$"), text);
        }
        for text in ["\n", " \n", "1\n", "X\n", "1,2\n", "\"1\"\n", "-\n"] {
            sweep = sweep.editing(case("A"), &format!("{text}x7\n"));
        }
        sweep = sweep.editing(case("A"), "X\n7\nx8\n").editing(case("A"), "x1E999\nx8\n");
    }
    for keys in EDITS {
        for size in [5, -5] {
            let case = format!("DISPLAY AT(3,1):\"WXYZ\" :: ACCEPT AT(3,2)SIZE({size}):A$ :: PRINT \"[\";A$;\"]\"");
            sweep = sweep.editing(case, keys);
        }
    }
    for valid in ["UALPHA", "DIGIT", "NUMERIC", "\"b,\"", "DIGIT,\"b\",UALPHA", "\"\""] {
        sweep = sweep.typing(format!("ACCEPT VALIDATE({valid}):A$ :: PRINT A$"), "A 1.+-E,b@[/:\n");
    }
    for column in [24, 25, 26, 27] {
        for option in ["", "SIZE(3):"] {
            let case = format!("PRINT RPT$(\"-\",{column});:: {FILL} :: ACCEPT {option}A$ :: PRINT A$");
            sweep = sweep.typing(case, "ABCD\n");
        }
    }
    sweep
        .typing("PRINT RPT$(\"-\",28);:: ACCEPT SIZE(3):A$ :: PRINT A$", "AB\n")
        .typing("CALL HCHAR(1,1,35,768):: ACCEPT AT(5,5)SIZE(-.5):A$ :: PRINT A$", "\n")
        .typing("ON WARNING NEXT :: ACCEPT AT(5,5):A :: ON WARNING PRINT :: PRINT A", "\nX\n7\n")
        .typing("ACCEPT A$ :: PRINT LEN(A$)", &format!("{}\n", "ABCDEFGHIJ".repeat(27)))
        .typing("CALL HCHAR(5,3,200,2):: ACCEPT AT(5,1)SIZE(-6):A$ :: PRINT LEN(A$)", "\n")
        .editing("CALL HCHAR(24,1,35,32):: ACCEPT A$ :: PRINT A$", "A>>B\n")
        .typing("ACCEPT AT(5,5)SIZE(0):A$", "\n")
        .check();
}
