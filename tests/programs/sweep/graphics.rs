//! The screen, characters and colours.

use super::{Sweep, around, each, to_first_code};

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
            .cases(each(&form("%"), ["1,1", "1,1,C,1,1", "1,1,\"A\"", "\"A\",1,C", "1,1,C,\"A\"", "1,1,C,0"]))
            .cases([format!("FOR I=0 TO 767 :: CALL {call}(INT(I/32)+1,(I AND 31)+1,I*7):: NEXT I")])
            .cases([format!("FOR I=1 TO 70 :: CALL {call}(24-(I AND 3),32-(I AND 7),I,I):: GOSUB 9 :: NEXT I")]);
    }
    sweep.check();
}

#[test]
fn gchar() {
    Sweep::new("gchar")
        .setup("FOR I=0 TO 767 :: CALL HCHAR(INT(I/32)+1,(I AND 31)+1,MAX(1,I*7 AND 255)):: NEXT I")
        .cases(["FOR I=0 TO 767 :: CALL GCHAR(INT(I/32)+1,(I AND 31)+1,G):: H=H+G*I :: NEXT I :: DISPLAY AT(12,9):H;"])
        .cases(around("G=-5 :: CALL GCHAR(%,5,G):: DISPLAY AT(12,9):G", 1, 24))
        .cases(around("G=.5 :: CALL GCHAR(5,%,G):: DISPLAY AT(12,9):G", 1, 32))
        .cases(each(
            "CALL GCHAR(%):: DISPLAY AT(12,9):G;A(2)",
            ["1,1", "1,2,G$", "1,3,A(2)", "1,4,A(11)", "1,5,G,G", "1,6,7"],
        ))
        .cases([
            "CALL CLEAR",
            "PRINT \"A\":\"B\";",
            "CALL GCHAR(24,1,G):: CALL CLEAR :: CALL CLEAR :: PRINT G",
            "CALL CLEAR(1)",
        ])
        .check();
}

#[test]
fn patterns() {
    let digits = "0123456789ABCDEF".repeat(2) + "FEDCBA9876543210" + &"5A".repeat(12);
    Sweep::new("patterns")
        .setup(&format!("D$=\"{digits}\" :: FOR I=32 TO 140 STEP 4 :: CALL CHAR(I,RPT$(\"7E\",32)):: NEXT I"))
        .cases(["FOR I=32 TO 143 :: CALL CHAR(I,STR$(I*I)):: NEXT I"])
        .cases(["FOR I=32 TO 143 :: CALL CHARPAT(I,P$):: H=H+I*VAL(SEG$(P$,1,7))+LEN(P$):: NEXT I :: PRINT H"])
        .cases(["FOR I=0 TO 72 :: CALL CHAR(100,SEG$(D$,1,I)):: GOSUB 9 :: NEXT I"])
        .cases(
            [0, 1, 15, 16, 17, 33, 63, 64, 65, 72]
                .map(|length| format!("CALL CHAR(60,\"{}\")", &digits[72 - length..])),
        )
        .cases([
            "FOR I=139 TO 144 :: CALL CHAR(I,D$):: GOSUB 9 :: NEXT I".into(),
            format!("CALL CHAR(141,\"{digits}\")"),
        ])
        .cases(["FOR I=0 TO 127 :: CALL CHAR(70,\"1\"&CHR$(I)):: GOSUB 9 :: NEXT I"])
        .cases(each("CALL CHAR(80,%)", ["\"G\"", "\"ff\"", "\" 1\"", "SEG$(D$,2,64)&\"G\"", "5"]))
        .cases(each(
            "CALL CHAR(%)",
            ["90,\"1\",91,\"2\",90,\"3\"", "92,\"4\",31,\"5\"", "93,\"6\",94", "95", "96,\"7\",\"8\",9"],
        ))
        .cases(around("N=N+1 :: CALL CHAR(%,STR$(N))", 32, 143))
        .cases(around("P$=\"-\" :: CALL CHARPAT(%,P$):: PRINT P$", 32, 143))
        .cases(each(
            "CALL CHARPAT(%):: PRINT P$;Q$(1)",
            ["60,P$,61,Q$(1)", "62,P$,1,Q$(1)", "63,P", "63,P$,64", "100,Q$(11)"],
        ))
        .half_done(to_first_code, ["CALL CHAR(80,SEG$(D$,1,20)&\"G\")"])
        .check();
}

#[test]
fn colours() {
    Sweep::new("colours")
        .cases(["FOR F=1 TO 16 :: FOR B=1 TO 16 :: CALL COLOR(F+B-INT((F+B)/15)*15,F,B):: GOSUB 9 :: NEXT B :: NEXT F"])
        .cases(around("CALL CHARSET :: CALL COLOR(%,3,4)", 0, 14))
        .cases(around("CALL COLOR(5,5,5):: GOSUB 9 :: CALL COLOR(5,%,4)", 1, 16))
        .cases(around("CALL COLOR(5,5,5):: GOSUB 9 :: CALL COLOR(5,4,%)", 1, 16))
        .cases(each(
            "CALL COLOR(%)",
            ["1,2,3,4,5,6", "1,7,8,15,1,1", "2,9,9,3", "2,3", "2,10,11,#1,5", "#1,6,2,12,13", "15,2,2"],
        ))
        .cases(["FOR I=1 TO 16 :: CALL SCREEN(I):: GOSUB 9 :: NEXT I", "CALL SCREEN", "CALL SCREEN(\"A\")"])
        .cases(around("CALL SCREEN(7):: GOSUB 9 :: CALL SCREEN(%)", 1, 16))
        .cases([
            "FOR I=32 TO 143 :: CALL CHAR(I,\"1234\"):: NEXT I :: CALL COLOR(0,4,5,14,6,7)",
            "CALL CHARSET",
            "CALL CHARSET",
        ])
        .half_done(to_first_code, ["CALL SCREEN(2,3)"])
        .check();
}
