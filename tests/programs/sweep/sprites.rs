//! Sprites, which stand still unless a case lets them go.

use super::{Sweep, around, each, to_first_code};

const RESET: &str = "GOSUB 9 :: CALL SPRITE(#5,50,5,55,55,5,5,#6,60,6,66,66,6,6)";

#[test]
fn making_and_changing() {
    let mut sweep = Sweep::new("sprites")
        .cases(["FOR I=1 TO 28 :: CALL SPRITE(#I,31+I*4,1+(I AND 15),I*9,257-I*9,I*9-129,128-I*9):: NEXT I"])
        .cases(["FOR I=1 TO 256 :: CALL LOCATE(#2,I,257-I):: CALL MOTION(#3,I-129,128-I):: GOSUB 9 :: NEXT I"])
        .cases(["FOR I=1 TO 256 :: CALL SPRITE(#2,42,2,I,257-I):: GOSUB 9 :: NEXT I"])
        .cases(["FOR I=32 TO 143 :: CALL PATTERN(#4,I):: CALL COLOR(#6,1+(I AND 15)):: GOSUB 9 :: NEXT I"])
        .cases(around("CALL MAGNIFY(2):: GOSUB 9 :: CALL MAGNIFY(%)", 1, 4))
        .cases(["CALL MAGNIFY(3)", "CALL MAGNIFY(3)", "CALL MAGNIFY(1,2)", "CALL MAGNIFY"]);
    for (form, low, high) in [
        ("SPRITE(#%,42,2,10,10)", 1, 28),
        ("SPRITE(#5,%,2,10,10)", 32, 143),
        ("SPRITE(#5,42,%,10,10)", 1, 16),
        ("SPRITE(#5,42,2,%,10)", 1, 256),
        ("SPRITE(#5,42,2,10,%)", 1, 256),
        ("SPRITE(#5,42,2,10,10,%,1)", -128, 127),
        ("SPRITE(#5,42,2,10,10,1,%)", -128, 127),
        ("LOCATE(#%,20,20)", 1, 28),
        ("LOCATE(#5,%,20)", 1, 256),
        ("LOCATE(#5,20,%)", 1, 256),
        ("MOTION(#%,2,2)", 1, 28),
        ("MOTION(#5,%,2)", -128, 127),
        ("MOTION(#5,2,%)", -128, 127),
        ("PATTERN(#5,%)", 32, 143),
        ("COLOR(#5,%)", 1, 16),
        ("DELSPRITE(#%)", 1, 28),
    ] {
        sweep = sweep.half_done(to_first_code, around(&format!("CALL {form} :: {RESET}"), low, high));
    }
    let lists = [
        "SPRITE(#5,42,2,1,1,#6,43,3,2,2,7,7,#7,44,4,3,3)",
        "SPRITE(#5,42,2,1,1,#6,1,3,2,2)",
        "SPRITE(#5,42,2,1)",
        "SPRITE(5,42,2,1,1)",
        "MOTION(#5,1,1,#6,2,2,#5,3,3)",
        "MOTION(#5,1,1,#6)",
        "LOCATE(#5,1,1,#6,2,2)",
        "LOCATE(#5,1,1,6,2,2)",
        "PATTERN(#5,60,#6,61)",
        "COLOR(#5,9,#6,10)",
        "DELSPRITE(#5,#6)",
        "DELSPRITE(#5,ALL)",
        "DELSPRITE(ALL,#5)",
        "DELSPRITE(5)",
    ];
    sweep.half_done(to_first_code, each(&format!("CALL % :: {RESET}"), lists)).check();
}

#[test]
fn deleted_and_never_made() {
    let uses = [
        "LOCATE(#%,100,100)",
        "MOTION(#%,3,4)",
        "PATTERN(#%,65)",
        "COLOR(#%,7)",
        "SPRITE(#%,66,8,30,30)",
        "DELSPRITE(#%)",
        "POSITION(#%,Y,X):: PRINT Y;X",
        "DISTANCE(#%,#3,D):: PRINT D",
        "DISTANCE(#%,190,3,D):: PRINT D",
        "COINC(#%,#2,0,C):: PRINT C",
        "COINC(#%,194,1,0,C):: PRINT C",
    ];
    let mut sweep = Sweep::new("deleted-sprites");
    for (sprite, call) in (10..).zip(uses) {
        sweep = sweep.cases(each(&format!("CALL {call}"), [sprite, sprite]));
    }
    for deletion in ["#1,#2", "ALL"] {
        let before =
            format!("CALL SPRITE(#1,96,16,50,50,1,2,#2,97,7,50,90,3,4):: CALL DELSPRITE({deletion}):: GOSUB 9");
        for call in uses {
            sweep = sweep.cases(each(&format!("{before}\nCALL SPRITE(#3,98,5,20,200)\nCALL {call}"), [1]));
        }
    }
    sweep.check();
}

/// One moves while another crosses 160 pixels, and is given its velocity again all the while.
#[test]
fn velocities_given_again() {
    let case = "CALL SPRITE(#1,42,2,90,120,#2,42,2,20,1,0,16):: CALL LOAD(-31806,0)
CALL MOTION(#1,0,%):: CALL POSITION(#2,Y,T):: IF T<161 THEN @1@
CALL POSITION(#1,Y,X):: CALL LOAD(-31806,64):: CALL DELSPRITE(ALL):: PRINT ABS(X-120-10*(%))<=2*ABS(%)";
    Sweep::new("motion").cases(each(case, [1, 2, 5, 11, -1, -7])).check();
}

#[test]
fn asking() {
    const SUM: &str = "H=H*.99+D";
    let grid = |call: &str| {
        format!(
            "H=0 :: FOR Y=1 TO 256 STEP 17 :: FOR X=1 TO 256 STEP 15\n{call} :: {SUM} :: NEXT X :: NEXT Y :: PRINT H"
        )
    };
    let mut sweep = Sweep::new("sprite-places")
        .setup("CALL SPRITE(#1,42,2,1,1,#2,42,2,9,9)")
        .cases(["FOR I=1 TO 256 :: CALL LOCATE(#1,I,257-I):: CALL POSITION(#1,Y,X):: PRINT Y;X;:: GOSUB 9 :: NEXT I"])
        .cases(["FOR I=190 TO 195 :: CALL LOCATE(#1,I,1):: CALL POSITION(#1,Y,X):: PRINT Y;X :: NEXT I"]);
    for place in ["1,1", "256,256", "100,128", "192,1", "2,250"] {
        sweep = sweep.cases([format!("CALL LOCATE(#1,{place})")]).cases([
            grid("CALL DISTANCE(#1,Y,X,D)"),
            grid("CALL LOCATE(#2,Y,X):: CALL DISTANCE(#1,#2,D)"),
            grid("CALL COINC(#1,Y,X,X-1,D)"),
            grid("CALL LOCATE(#2,Y,X):: CALL COINC(#2,#1,Y-1,D)"),
        ]);
    }
    let far =
        ["1,182", "1,183", "182,1", "183,1", "1,256", "256,1", "256,256", "129,129", "130,250", "250,130", "200,200"];
    sweep
        .cases(each("CALL LOCATE(#1,1,1):: CALL DISTANCE(#1,%,D):: PRINT D", far))
        .cases(["CALL LOCATE(#1,9,9,#2,12,7):: FOR I=0 TO 4 :: CALL COINC(#1,#2,I,C):: PRINT C;:: NEXT I :: PRINT"])
        .cases(around("C=5 :: CALL COINC(#1,#2,%,C):: PRINT C", 0, 255))
        .cases(around("C=5 :: CALL COINC(#1,%,9,9,C):: PRINT C", 1, 256))
        .cases(around("C=5 :: CALL COINC(#1,#%,9,C):: PRINT C", 1, 28))
        .cases(around("D=5 :: CALL DISTANCE(#1,9,%,D):: PRINT D", 1, 256))
        .cases(around("Y=5 :: CALL POSITION(#%,Y,X):: PRINT Y", 1, 28))
        .cases(each(
            "CALL POSITION(%):: PRINT Y;X;A(9)",
            ["#1,Y,X,#2,X,Y", "#2,Y,Y", "#1,Y,A(Y)", "#2,X", "#1,X,A(12)", "#2,A(X),X"],
        ))
        .cases(["CALL POSITION(#1,X$,X)", "CALL DISTANCE(#1,#2,X$)", "CALL COINC(ALL,X$)", "CALL COINC(ALL,5)"])
        .cases(each(
            "CALL LOCATE(#2,%):: CALL SOUND(50,110,30):: CALL SOUND(1,110,30):: CALL COINC(ALL,C):: PRINT C",
            ["9,9", "99,99"],
        ))
        .check();
}
