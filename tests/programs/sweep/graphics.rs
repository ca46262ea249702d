//! The screen, characters and colours.

use super::{Sweep, around, each};

#[test]
fn hchar_and_vchar() {
    let mut sweep = Sweep::new("hchar").setup("C=40");
    for call in ["HCHAR", "VCHAR"] {
        let form = |arguments: &str| format!("C=C+1 :: CALL {call}({arguments})");
        sweep = sweep
            .cases(around(&form("%,5,C"), 1, 24))
            .cases(around(&form("5,%,C,2"), 1, 32))
            .cases(around(&form("7,7,%"), 0, 32767))
            .cases(around(&form("9,9,C,%"), 0, 32767))
            .cases(each(&form("%"), ["24,32,C,2", "24,1,C,33", "1,32,C,25", "23,31,C,767", "2,2,C,768", "3,3,C,769"]))
            .cases(each(&form("%"), ["1,1", "1,1,\"A\"", "\"A\",1,C", "1,1,C,\"A\"", "1,1,C,0"]))
            .cases([format!("FOR I=0 TO 767 :: CALL {call}(INT(I/32)+1,(I AND 31)+1,I*7):: NEXT I")])
            .cases([format!("FOR I=1 TO 70 :: CALL {call}(24-(I AND 3),32-(I AND 7),I,I):: GOSUB 9 :: NEXT I")]);
    }
    sweep.check();
}
