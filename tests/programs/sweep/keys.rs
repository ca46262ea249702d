//! CALL KEY and CALL JOYST.

use emu::{Chord, Key, Keyboard};

use super::{Sweep, around, each};
use crate::oracle::Strokes;

const LEGENDS: &str = "1234567890=qwertyuiop/asdfghjkl;\nzxcvbnm,. ";
/// Time for the keys to go down.
const PAUSE: &str = "CALL SOUND(20,110,30):: CALL SOUND(1,110,30)";

fn holding(keys: impl IntoIterator<Item = Key>, alpha_lock: bool) -> Strokes {
    vec![(Keyboard::holding(keys, alpha_lock), 0.0)]
}

fn key(legend: char) -> Key {
    Chord::for_char(legend).unwrap().key
}

#[test]
fn every_key_in_every_unit() {
    let ask =
        format!("{PAUSE} :: FOR U=5 TO 0 STEP -1 :: CALL KEY(U,K,S):: PRINT STR$(K);CHR$(44+S);:: NEXT U :: PRINT");
    let mut sweep = Sweep::new("keys").setup(&format!("ON BREAK NEXT :: GOTO 12\n{ask} :: RETURN"));
    for modifier in [None, Some(Key::SHIFT), Some(Key::CTRL), Some(Key::FCTN)] {
        // FCTN-= is QUIT.
        for legend in LEGENDS.chars().filter(|&legend| (modifier, legend) != (Some(Key::FCTN), '=')) {
            sweep = sweep.pressing("GOSUB 11", holding(modifier.into_iter().chain([key(legend)]), false));
        }
        sweep = sweep.pressing("GOSUB 11", holding(modifier, false));
    }
    for keys in [[key('a'), key('l')], [key('q'), Key::FIRE[1]], [Key::FIRE[0], key('y')], [Key::UP[0], Key::LEFT[1]]] {
        sweep = sweep.pressing("GOSUB 11", holding(keys, true)).cases(["GOSUB 11"]);
    }
    sweep.check();
}

#[test]
fn units_and_results() {
    let mut sweep = Sweep::new("key-units");
    let twice = |form: &str| format!("{PAUSE} :: {form} :: PRINT K;S;:: {form} :: PRINT K;S;A(1)");
    let forms =
        [around("CALL KEY(%,K,S)", 0, 5), each("CALL KEY(%)", ["0,K", "0,K,K", "0,K$,S", "0,S,A(S-64)", "3,K,S,S"])];
    for case in forms.concat() {
        let release = format!("{PAUSE} :: CALL KEY(5,K,S):: CALL KEY(1,K,S):: CALL KEY(2,K,S)");
        sweep = sweep.cases([release]).pressing(twice(&case), holding([key('a')], true));
    }
    sweep
        .cases(each("X,Y=9 :: CALL JOYST(%,X,Y):: PRINT X;Y", ["0", ".49", ".5", "2.49", "4.5", "5", "32768"]))
        .check();
}

#[test]
fn joysticks() {
    let ask =
        format!("{PAUSE} :: FOR U=1 TO 2 :: CALL JOYST(U,X,Y):: PRINT X;Y;:: NEXT U :: CALL KEY(1,K,S):: PRINT K;S");
    let mut sweep = Sweep::new("joysticks").setup(&format!("GOTO 12\n{ask} :: RETURN"));
    for stick in 0..2 {
        for across in [None, Some(Key::LEFT), Some(Key::RIGHT)] {
            for up in [None, Some(Key::UP), Some(Key::DOWN)] {
                for fire in [None, Some(Key::FIRE)] {
                    let keys = [across, up, fire].into_iter().flatten().map(|contacts| contacts[stick]);
                    sweep = sweep.pressing("GOSUB 11", holding(keys, false));
                }
            }
        }
    }
    for places in ["X,X", "X,A(X+4)"] {
        let case = format!("X=0 :: {PAUSE} :: CALL JOYST(1,{places}):: PRINT X;A(0);A(4)");
        sweep = sweep.pressing(case, holding([Key::UP[0], Key::LEFT[0]], false));
    }
    sweep.pressing("GOSUB 11", holding([Key::UP[0], Key::LEFT[0]], true)).check();
}
