//! PRINT, DISPLAY and USING.

use super::{Sweep, around, each};

/// Fills the screen, so that a blank that is written shows.
const FILL: &str = "CALL HCHAR(1,1,35,768):: GOSUB 9";

const NUMBERS: &str = "0 1 -1 .5 -.5 .05 .005 -.004 9.5 9.995 99.5 -99.5 123.456 1/3 -2/3 1/3*3 32767 32768 -32768 \
                       99999.5 1234567890 9999999999 9999999999.5 1E10 12345678901 .1234567890123 .00000000005 1E-10 \
                       1.5E-10 1E-11 123456.5E-15 9.999995E20 1E99 9.999995E99 1E100 -1E-100 1E127 1E-128";

#[test]
fn print() {
    let mut sweep = Sweep::new("print").cases(each("PRINT %;STR$(%)", NUMBERS.split_whitespace()));
    for column in [0, 1, 13, 14, 15, 24, 25, 26, 27, 28] {
        let form = format!("CALL HCHAR(24,1,35,32):: PRINT RPT$(\"-\",{column});% :: PRINT \"!\"");
        let lists = ["", "12", "12;", "-1.5;3", "\"\"", "\"\";", "\"AB\";", "\"\",", "\"\",,\"A\"", "\"\":", "1: :2"];
        sweep = sweep
            .cases(each(&form, lists))
            .cases(each(&form, [1, 14, 15, 16, 27, 28, 29].map(|to| format!("TAB({to});"))))
            .cases(each(&form, [28, 29, 56, 255].map(|length| format!("RPT$(\"X\",{length});"))))
            .cases(each(&form, ["1/0;2", "SQR(-1);2", "TAB(3)"]));
    }
    sweep
        .cases(around("PRINT \"AB\";TAB(%);\"C\"", 1, 32767))
        .cases(["FOR I=0 TO 255 :: PRINT CHR$(I);:: NEXT I :: PRINT", "FOR I=1 TO 40 :: PRINT I,-I;:: NEXT I :: PRINT"])
        .cases(["PRINT \"A\";:: CALL CLEAR :: PRINT \"B\"", "PRINT \"A\";:: A=1/0 :: PRINT \"B\"", "PRINT #0:1;2,3"])
        .check();
}

#[test]
fn display() {
    let mut sweep = Sweep::new("display");
    let lists = [
        "",
        ":\"AB\"",
        ":\"AB\";",
        ":1,2,",
        ":\"A\":\"B\"",
        ":\"A\":",
        ":TAB(9);-5",
        ":RPT$(\"X\",30)",
        ":\"ABC\";1234;",
    ];
    let lists = lists.into_iter().chain([":USING \"A## B##\":1,2", ":USING \"##\":1,2,3;", ":\"A\";1/0;\"B\""]);
    let options = [
        "",
        "ERASE ALL",
        "BEEP",
        "SIZE(30)",
        "AT(5,3)",
        "AT(24,25)",
        "AT(23,28)",
        "SIZE(6)",
        "SIZE(-6)",
        "AT(5,3)SIZE(7)",
    ];
    let options =
        options.into_iter().chain(["AT(5,3)SIZE(-7)", "AT(24,25)SIZE(9)", "ERASE ALL AT(2,2)", "ERASE ALL SIZE(3)"]);
    for option in options {
        for list in lists.clone() {
            let list = if option.is_empty() { list.trim_start_matches(':') } else { list };
            sweep = sweep.cases([format!("PRINT \"P\";:: {FILL}\nDISPLAY {option}{list}\nGOSUB 9 :: PRINT \"!\"")]);
        }
    }
    sweep
        .cases(around("C=C+1 :: DISPLAY AT(%,3):C", 1, 255))
        .cases(around("C=C+1 :: DISPLAY AT(3,%):C", 1, 255))
        .cases(around("C=C+1 :: DISPLAY AT(3,3)SIZE(%):C;C;C", -255, 255))
        .cases(each("PRINT RPT$(\"-\",%);:: DISPLAY SIZE(4):\"ABCDEF\";:: PRINT \"!\"", [0, 23, 24, 25, 27, 28]))
        .cases(each("DISPLAY AT(22,%):RPT$(\"Y\",255)", [1, 2]))
        .cases(each("DISPLAY AT(7,%):12;\"AB\",3;TAB(4);4", 12..=28))
        .cases(each("DISPLAY AT(9,%):\"ABCDE\"", 23..=28))
        .check();
}

#[test]
fn using() {
    let images = "# ## ###.## .## #. -##.# +##.# ##.#- #.#^^^^ ##.##^^^^^ -#^^^^ +.##^^^^ ##^^^ ############## \
                  .############## #######.########";
    let mut sweep = Sweep::new("using").setup("IMAGE A ## \"B\" #.#\nIMAGE \"  ## X\"\nIMAGE");
    for image in images.split_whitespace() {
        let numbers: Vec<_> = NUMBERS.split_whitespace().collect();
        let case = |some: &[&str]| format!("PRINT USING \"{image}\":{}", some.join(","));
        sweep = sweep.cases(numbers.chunks(10).map(case)).cases([case(&["\"\"", "\"A\"", "\"ABCDE\""])]);
    }
    let forms = [
        "\"\":1",
        "\"A\":1",
        "\"A\"",
        "\"#A#B\":1",
        "\"#A#B\":1,2,3",
        "\"#.#.#\":1,2",
        "\"#-#+#\":1,2,3",
        "\"..#\":.5",
    ];
    sweep = sweep.cases(each("PRINT USING %", forms)).cases(each("PRINT USING %:1,2,3", [10, 11, 12, 1, 99]));
    for column in [0, 1, 14, 20, 21, 27, 28] {
        let forms = ["\"ITEM ###\":1", "\"## AND ##\":1,2;", "\"######## X\":1,2", "RPT$(\"AB ##\",9):1,2,3,4,5,6,7,8"];
        sweep = sweep
            .cases(each(&format!("PRINT RPT$(\"-\",{column});:: PRINT USING % :: PRINT \"!\""), forms))
            .cases(each(&format!("PRINT RPT$(\"-\",{column});:: DISPLAY USING % :: PRINT \"!\""), forms))
            .cases(each(&format!("{FILL} :: DISPLAY AT(24,{column}):USING %"), forms))
            .cases(each(&format!("{FILL} :: DISPLAY AT(5,{column})SIZE(9):USING %"), forms));
    }
    let to_file = "OPEN #1:\"DSK1.F\",% :: PRINT #1:\"ABCDE\";:: PRINT #1,USING \"ITEM ### OF ###\":1,2,3 :: CLOSE #1";
    sweep = sweep.cases(each(to_file, ["OUTPUT,VARIABLE 10", "OUTPUT,VARIABLE 20", "OUTPUT,FIXED 7"]));
    sweep.cases(["PRINT USING \"A## B##\":1,1/0", "PRINT USING \"A## B##\":1,SQR(-1)\nPRINT \"!\""]).check();
}
