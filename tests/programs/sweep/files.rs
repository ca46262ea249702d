//! The file statements.

use super::{Sweep, around, each, to_first_code, to_first_error};

const TYPES: [&str; 6] = [
    "DISPLAY,VARIABLE 20",
    "DISPLAY,FIXED 20",
    "DISPLAY,RELATIVE,FIXED 20",
    "INTERNAL,VARIABLE 30",
    "INTERNAL,FIXED 30",
    "INTERNAL,RELATIVE,FIXED 30",
];

#[test]
fn opening() {
    let open =
        |rest: &str| format!("OPEN #1:\"DSK1.A\"{rest} :: PRINT #1:\"X\" :: CLOSE #1 :: GOSUB 9 :: DELETE \"DSK1.A\"");
    let options = [
        "",
        ",INTERNAL",
        ",FIXED",
        ",VARIABLE",
        ",RELATIVE",
        ",SEQUENTIAL",
        ",RELATIVE 5",
        ",SEQUENTIAL 5",
        ",PERMANENT",
        ",INPUT",
        ",OUTPUT",
        ",UPDATE",
        ",APPEND",
        ",APPEND,FIXED",
        ",RELATIVE,VARIABLE",
        ",INPUT,OUTPUT",
        ",FIXED,FIXED",
        ",DISPLAY,INTERNAL",
        ",FIXED,VARIABLE",
        ",RELATIVE,SEQUENTIAL",
        ",RELATIVE,APPEND",
        ",OUTPUT,OUTPUT",
    ];
    let names = [
        "\"\"",
        "\"DSK1\"",
        "\"DSK1.\"",
        "\"DSK9.A\"",
        "\".A\"",
        "\"DSK1.A.B\"",
        "\"DSK1.A B\"",
        "\"dsk1.A\"",
        "\"LONGNAME.A\"",
    ];
    let long = [10, 11, 75, 76, 122, 123, 140].map(|length| format!("\"DSK1.\"&RPT$(\"N\",{length})"));
    Sweep::new("open")
        .cases(options.map(open))
        .cases(around(&open(",FIXED %"), 1, 255))
        .cases(around(&open(",VARIABLE %"), 1, 254))
        .cases(each(&open(",RELATIVE %"), ["-1", "0", "32768"]))
        .cases(around("OPEN #%:\"DSK1.B\" :: CLOSE #%:DELETE", 1, 255))
        .cases(each("OPEN #1:% :: CLOSE #1 :: GOSUB 9 :: DELETE %", names))
        .cases(each("OPEN #1:% :: CLOSE #1 :: GOSUB 9 :: DELETE %", long))
        .cases([
            "OPEN #1:\"DSK1.C\" :: OPEN #1:\"DSK1.D\" :: CLOSE #1 :: CLOSE #1",
            "OPEN #1:\"DSK1.C\",FIXED :: CLOSE #1",
        ])
        .cases([
            "OPEN #1:\"DSK1.C\" :: OPEN #2:\"DSK1.C\" :: CLOSE #2 :: CLOSE #1",
            "DELETE \"DSK1.C\" :: DELETE \"DSK1.C\"",
        ])
        .cases(["FOR I=1 TO 4 :: OPEN #I:\"DSK1.F\"&STR$(I):: NEXT I :: FOR I=1 TO 4 :: CLOSE #I :: NEXT I"])
        .cases(each(
            "%",
            ["PRINT #3:1", "INPUT #3:X", "LINPUT #3:X$", "RESTORE #3", "X=EOF(3)", "X=REC(3)", "X=EOF(0)", "X=REC(0)"],
        ))
        .cases(each(
            "%",
            ["CLOSE #0", "RESTORE #0", "X=EOF(256)", "X=REC(-1)", "X=0 :: PRINT #X:5", "PRINT #0,REC 1:5"],
        ))
        .cases(["OPEN #-1:\"DSK1.A\"", "PRINT #-1:1", "LINPUT #0:X$", "X=0 :: LINPUT #X:X$"])
        .cases(["DATA 1,2,3\nREAD X :: RESTORE #0 :: READ Y :: Z=VAL(\".4\"):: RESTORE #Z :: READ Z :: PRINT X;Y;Z"])
        .typing("INPUT #0:X :: PRINT X", "12\n")
        .typing("Z=VAL(\"0\"):: INPUT #Z:X,X$ :: PRINT X;X$", "3,4\n")
        .half_done(to_first_code, ["INPUT #0,REC 1:X"])
        .check();
}

#[test]
fn writing_and_reading() {
    let lists = [
        "1;2",
        "1,2",
        "1;\",\";2:3:4:\nPRINT #1:5",
        "\"A\";\"B\":\"C\"",
        "\"A,B\";\",\";-1.5E20",
        "\"\"\"Q,\"\"\"\"R\"\"\";\",\";\" S \"",
        "TAB(5);\"T\";TAB(3);\"U\";TAB(45);\"V\"",
        "RPT$(\"L\",20):RPT$(\"M\",29):RPT$(\"N\",45)",
        "1/3;2/3;1E99;4",
        "\"P\";:: PRINT #1:\"Q\",",
        "\"\"::\"\"",
    ];
    let mut sweep = Sweep::new("records");
    for kind in TYPES {
        let open = |mode: &str| format!("OPEN #1:\"DSK1.A\",{kind},{mode}");
        for list in lists {
            sweep = sweep.cases([
                format!("{} :: PRINT #1:{list} :: CLOSE #1", open("OUTPUT")),
                format!(
                    "{} :: FOR I=1 TO 3 :: A$=\"-\" :: INPUT #1:A$ :: PRINT A$;EOF(1);REC(1):: NEXT I :: CLOSE #1",
                    open("INPUT")
                ),
                format!(
                    "{} :: X=7 :: INPUT #1:X :: PRINT X :: RESTORE #1 :: LINPUT #1:A$ :: PRINT A$ :: CLOSE #1",
                    open("INPUT")
                ),
            ]);
            // XB gathers all the fields of a DISPLAY file before it looks at any.
            let several = ["INPUT #1:X,Y :: PRINT X;Y", "INPUT #1:A$,:: INPUT #1:B$,C$ :: PRINT A$;\"/\";B$;\"/\";C$"];
            let form = format!("{} :: % :: CLOSE #1 :: GOSUB 9 :: CALL CLEAR", open("INPUT"));
            sweep = sweep.half_done(to_first_error, each(&form, several));
        }
        sweep = sweep.cases([format!("{} :: PRINT #1,USING \"##.# <##\":1.25,3,4 :: CLOSE #1:DELETE", open("OUTPUT"))]);
    }
    sweep.check();
}

#[test]
fn modes_and_places() {
    let uses = [
        "PRINT #1:\"N\"",
        "INPUT #1:A$ :: PRINT #1:\"N\" :: INPUT #1:A$",
        "PRINT #1:\"N\";:: INPUT #1:A$",
        "PRINT #1:\"N\";:: RESTORE #1 :: INPUT #1:A$",
        "PRINT #1,REC 1:\"N\" :: INPUT #1,REC 2:A$",
        "RESTORE #1,REC 2 :: INPUT #1:A$",
        "INPUT #1,REC 9:A$",
        "INPUT #1,REC -1:A$",
        "INPUT #1:A$,:: PRINT EOF(1);:: PRINT #1:\"N\"",
        "INPUT #1:A$,A$,A$ :: PRINT EOF(1);:: INPUT #1:A$",
    ];
    let mut sweep = Sweep::new("file-modes");
    for kind in TYPES {
        for mode in ["INPUT", "OUTPUT", "UPDATE", "APPEND"] {
            let make =
                format!("OPEN #1:\"DSK1.A\",{kind},OUTPUT :: FOR I=1 TO 3 :: PRINT #1:STR$(I):: NEXT I :: CLOSE #1");
            let open = format!("A$=\"-\" :: OPEN #1:\"DSK1.A\",{kind},{mode}");
            let close = "PRINT A$;EOF(1);REC(1):: CLOSE #1 :: GOSUB 9 :: DELETE \"DSK1.A\"";
            sweep = sweep.cases(each(&format!("{make}\n{open} :: %\n{close}"), uses));
        }
    }
    sweep.check();
}
