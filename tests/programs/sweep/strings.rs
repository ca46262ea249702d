//! The string functions, and comparing and joining strings.

use super::{Sweep, around, each};

const SETUP: &str = "A$=\"ABRACADABRA\" :: FOR I=1 TO 255 :: L$=L$&CHR$(256-I):: NEXT I";

#[test]
fn functions() {
    Sweep::new("strings")
        .setup(SETUP)
        .cases(["FOR I=1 TO 13 :: FOR J=0 TO 13 STEP 3 :: PRINT SEG$(A$,I,J);\"/\";:: NEXT J :: GOSUB 9 :: NEXT I"])
        .cases(["FOR I=250 TO 257 :: PRINT LEN(SEG$(L$,I,4));LEN(SEG$(L$,2,I));:: NEXT I :: PRINT"])
        .cases(around("PRINT \"[\";SEG$(A$,%,3)", 1, 32767))
        .cases(around("PRINT \"[\";SEG$(A$,9,%)", 0, 32767))
        .cases(around("PRINT \"[\";SEG$(\"\",%,1)=\"\"", 1, 32767))
        .cases(around("PRINT ASC(SEG$(A$,%,1))", 1, 11))
        .cases(each("PRINT POS(A$,\"A\",%)", ["-1", "0", ".49", ".5", "11.49", "11.5", "256", "32768"]))
        .cases(each(
            "FOR I=1 TO 13 :: PRINT POS(A$,%,I);:: NEXT I :: PRINT",
            ["\"\"", "\"A\"", "\"ABRA\"", "\"RAC\"", "A$", "A$&\"A\"", "\"Z\""],
        ))
        .cases(each(
            "PRINT POS(%)",
            ["\"\",\"\",1", "\"\",A$,1", "L$,CHR$(1),255", "L$,L$,1", "L$,\"\",255", "L$,\"\",256"],
        ))
        .cases(each(
            "X=% :: PRINT POS(A$,\"Z\",X);POS(A$,\"\",X);POS(\"\",\"\",X);POS(A$,\"Z\",%)+32000",
            ["256.4", "256.5", "267", "268", "512", "513", "1000", "16384", "32767"],
        ))
        .cases(["H=0 :: FOR I=1 TO 32767 STEP 61 :: H=H+POS(\"A\",CHR$(0),I OR 2):: NEXT I :: PRINT H :: H=0"])
        .cases(["FOR I=1 TO 255 :: H=H+I*POS(L$,CHR$(I),1)+ASC(CHR$(I+256)):: NEXT I :: PRINT H"])
        .cases(around("PRINT ASC(CHR$(%))", 0, 32767))
        .cases(around("PRINT LEN(RPT$(\"AB\",%))", 0, 127))
        .cases(around("PRINT LEN(RPT$(\"\",%))", 0, 32767))
        .cases(each(
            "B$=% :: PRINT LEN(B$);SEG$(B$,250,9)",
            ["RPT$(A$,24)", "RPT$(\"A\",255)", "RPT$(\"A\",256)", "RPT$(A$,32767)"],
        ))
        .cases(each("B$=% :: PRINT LEN(B$);ASC(SEG$(B$,255,1))", ["L$&\"\"", "L$&A$", "A$&L$", "L$&L$&L$", "B$&B$"]))
        .cases(each(
            "PRINT %",
            ["ASC(\"\")", "LEN(\"\")", "LEN(L$)", "ASC(L$)", "LEN(5)", "CHR$(A$)", "SEG$(A$,1)", "LEN(A$,1)"],
        ))
        .check();
}

#[test]
fn numbers_as_text() {
    let texts = [
        "",
        " ",
        "1",
        " 1",
        "1 ",
        " 1 2",
        "+1",
        "-1",
        "--1",
        "+-1",
        "-",
        "+",
        ".",
        "-.",
        ".5",
        "5.",
        "1.2.3",
        "007",
        "1E",
        "1E+",
        "1E2",
        "1E-2",
        "1e2",
        "E",
        "E5",
        ".E5",
        "1E2.5",
        "1E 2",
        "1,2",
        "1A",
        "A",
        "32767",
        "32768",
        "-32768",
        "-32769",
        "1E127",
        "9.9999999999999E127",
        "1E128",
        "-1E128",
        "1E-128",
        "1E-129",
        "1E999",
        "1E-999",
        "0E999",
        "1E99999",
        "12345678901234567890",
        ".000000000000000000012345678901234567",
        "99999999999999.5",
        "- 1",
        "\"\"1\"\"",
    ];
    let numbers = [
        "0",
        "-0",
        "1/3",
        "-2/3",
        "1E10",
        "9999999999",
        "9999999999.5",
        "1E-10",
        "1E-11",
        "1.5E100",
        "-32768",
        "123456.789",
    ];
    Sweep::new("val-str")
        .cases(each("V=7 :: V=VAL(\"%\"):: PRINT V", texts))
        .cases(each("PRINT \"[\";STR$(%);\"]\"", numbers))
        .cases(["FOR I=-14 TO 14 :: X=VAL(\"1.23456789012345E\"&STR$(I)):: PRINT STR$(X);STR$(-X):: GOSUB 9 :: NEXT I"])
        .cases(each(
            "PRINT VAL(%)",
            ["RPT$(\"1\",100)", "RPT$(\"0\",253)&\"1\"", "RPT$(\"0\",254)&\"1\"", "RPT$(\" \",200)&\"1\""],
        ))
        .check();
}

#[test]
fn comparisons() {
    let setup = "S$(1)=\"A\" :: S$(2)=\"AB\" :: S$(3)=\"B\" :: S$(4)=CHR$(0):: S$(5)=CHR$(127):: S$(6)=CHR$(128)
S$(7)=\"A\"&CHR$(255):: S$(8)=RPT$(\"C\",127):: S$(9)=S$(8)&\"A\" :: S$(10)=RPT$(\"D\",255)";
    let pairs = "FOR I=1 TO 10 :: FOR J=1 TO 10 :: IF I+J<>17 THEN PRINT CHR$(49+(S$(I)%S$(J)));
NEXT J :: NEXT I :: PRINT";
    Sweep::new("comparisons").untrapped().setup(setup).cases(each(pairs, ["=", "<>", "<", "<=", ">", ">="])).check();
}
