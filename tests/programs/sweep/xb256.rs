//! XB256's links, against XB256 itself, with arguments that its manual allows. It checks few of them.

use std::ops::Range;

use super::{Sweep, each};

const SCREEN2: Range<usize> = 0x1000..0x1820;
const FREE: Range<usize> = 0x0980..0x0C00;
const FILL: &str = "FOR I=0 TO 23 :: FOR J=0 TO 31 :: A$=A$&CHR$((I*37+J*3)AND 255):: NEXT J
CALL LINK(\"VWRITE\",I*32,A$):: A$=\"\" :: NEXT I";

fn sweep(name: &'static str) -> Sweep {
    Sweep::new(name).with_xb256(&[SCREEN2, FREE]).setup("CALL LINK(\"SCRN2\")")
}

fn links<const N: usize>(lists: [&str; N]) -> Vec<String> {
    let link = |list: &str| match list.split_once(',') {
        Some((name, arguments)) => format!("CALL LINK(\"{name}\",{arguments})"),
        None => format!("CALL LINK(\"{list}\")"),
    };
    lists.map(link).into()
}

#[test]
fn patterns_and_colours() {
    sweep("xb256-patterns")
        .setup("D$=RPT$(\"0123456789ABCDEF1\",15):: FOR I=0 TO 255 :: CALL LINK(\"CHAR2\",I,\"7E\"):: NEXT I")
        .cases(["FOR I=0 TO 255 :: CALL LINK(\"CHAR2\",I,STR$(I*I+1)):: NEXT I"])
        .cases(["FOR I=0 TO 255 :: CALL LINK(\"CHPAT2\",I,P$):: H=H+I*VAL(SEG$(P$,1,7))+LEN(P$):: NEXT I :: PRINT H"])
        .cases(["FOR I=1 TO 255 STEP 9 :: CALL LINK(\"CHAR2\",100,SEG$(D$,1,I)):: GOSUB 9 :: NEXT I"])
        .cases(each("CALL LINK(\"CHAR2\",%,SEG$(D$,2,64))", [158, 254]))
        .cases(links(["CHAR2,159,\"0123456789ABCDEF123\"", "CHAR2,1,\"1\",2,\"2\"", "CHAR2,3,\"\""]))
        .cases(["FOR I=0 TO 31 :: CALL LINK(\"COLOR2\",I,1+(I AND 15),16-INT(I/2)):: NEXT I"])
        .cases(links([
            "COLOR2,81,3,4",
            "COLOR2,81,3,4",
            "COLOR2,1,5,6,2,7,8",
            "SCREEN,5",
            "SCRN1",
            "SCRN1",
            "SCREEN,9",
        ]))
        .cases(links(["CHAR2,65,\"55\"", "COLOR2,5,2,3", "SCRN2", "SCRN2", "SCRN1", "SCRN2"]))
        .cases(["FOR I=0 TO 250 STEP 10 :: CALL LINK(\"CHAR2\",I,SEG$(D$,1+(I AND 7),160)):: NEXT I"])
        .cases(["SCPXLF", "SCPXRT", "SCPXUP", "SCPXDN"].into_iter().flat_map(|name| {
            let calls =
                each(&format!("CALL LINK(\"{name}\",%)"), ["40,1,1", "40,1,1", "0,32,7", "224,32,3", "60,2,1,70,3,2"]);
            calls.into_iter().chain([format!("FOR I=1 TO 7 :: CALL LINK(\"{name}\",100,I,I):: GOSUB 9 :: NEXT I")])
        }))
        .check();
}

#[test]
fn windows_and_text() {
    let windows = ["", ",5,6,9,20", ",1,1,2,2", ",23,31,24,32", ",1,1,24,3", ",3,1,4,32", ",7,7,7,12", ",7,7,12,7"];
    let mut sweep = sweep("xb256-windows").setup(FILL);
    for window in windows {
        sweep = sweep.cases([format!("CALL LINK(\"WINDOW\"{window})")]);
        for name in ["SCRLUP", "SCRLDN", "SCRLLF", "SCRLRT"] {
            sweep = sweep.cases(each(&format!("CALL LINK(\"{name}\"%)"), [",1", ",1", ""]));
            sweep = sweep.cases([format!("FOR I=1 TO 3 :: CALL LINK(\"{name}\",0):: CALL HCHAR(7,7,I):: NEXT I")]);
        }
        sweep = sweep.cases(links(["DISPLY,7,7,\"THE WINDOW WRAPS THIS ROUND\",0,2"])).cases([FILL]);
    }
    for place in ["1,1", "24,32", "24,1", "1,32", "12,30"] {
        sweep = sweep
            .cases(each(
                &format!("N=N+1 :: CALL LINK(\"DISPLY\",{place},STR$(N)&\"AB\"%)"),
                ["", ",1,3", ",32", ",-1", ",-32", ",33,9", ",2"],
            ))
            .cases(each(&format!("CALL LINK(\"HILITE\",{place},%)"), [1, 1, 5, 33, 255]));
    }
    sweep.cases(links(["DISPLY,5,5,\"\"", "DISPLY,20,5,RPT$(\"XYZ\",85)", "DISPLY,1,1,\"AB\",1,500"])).check();
}

#[test]
fn memory_and_sprites() {
    sweep("xb256-memory")
        .setup("FOR I=2432 TO 3071 STEP 128 :: CALL LINK(\"VWRITE\",I,RPT$(\"-\",128)):: NEXT I")
        .cases(["FOR I=1 TO 255 :: A$=A$&CHR$(I):: NEXT I :: CALL LINK(\"VWRITE\",2432,A$)"])
        .cases(links(["VWRITE,2700,\"\"", "VWRITE,3071,\"Z\"", "VWRITE,2700,\"AB\",2710,\"CD\"", "VWRITE,767,\"Q\""]))
        .cases(each("CALL LINK(\"VREAD\",2432,%,B$):: PRINT LEN(B$);B$=SEG$(A$,1,%)", [1, 2, 8, 9, 128, 255]))
        .cases(["CALL LINK(\"VREAD\",2700,2,B$,2710,2,C$(1)):: PRINT B$;C$(1)"])
        .cases(each(
            "CALL LINK(\"CWRITE\",CHR$(10)&CHR$(200)&%)",
            ["CHR$(2)&\"AB\"", "CHR$(131)&\"C\"", "CHR$(255)&\"D\"&CHR$(1)&\"E\""],
        ))
        .cases(["CALL SPRITE(#1,42,2,9,9,#2,43,3,9,9,#28,44,4,9,9)"])
        .cases(links(["EARLYC,1", "EARLYC,1", "EARLYC,2,28"]))
        .cases(["CALL COLOR(#1,5)", "CALL SPRITE(#2,45,6,1,1)", "CALL DELSPRITE(#2):: CALL LINK(\"EARLYC\",2)"])
        .cases(each(
            "CALL LINK(\"VWRITE\",1920,\"ABCD\"):: CALL % :: CALL LINK(\"VREAD\",1922,2,B$):: PRINT B$",
            [
                "MOTION(#1,5,6)",
                "MOTION(#1,0,0)",
                "LOCATE(#1,5,5)",
                "SPRITE(#1,42,2,7,7)",
                "SPRITE(#1,42,2,7,7,3,3)",
                "DELSPRITE(#1)",
                "DELSPRITE(ALL)",
            ],
        ))
        .cases(["FOR I=1 TO 200 :: CALL LINK(\"IRND\",I,R):: B=B-(R<0 OR R>=I OR R<>INT(R)):: NEXT I :: PRINT B"])
        .cases(each("CALL LINK(\"%\"):: CALL PEEK(-31806,P):: PRINT P AND 64", ["THAW", "THAW", "FREEZE", "FREEZE"]))
        .check();
}
