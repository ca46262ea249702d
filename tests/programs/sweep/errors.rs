//! CALL ERR and CALL VERSION, and what a statement has done by the time that it fails.

use super::{Sweep, each, to_first_code, to_first_error};

#[test]
fn err_and_version() {
    let handled = |statement: &str| {
        format!("ON ERROR @1@ :: {statement} :: GOTO @2@\nCALL ERR(C,T,S,L):: PRINT C;T;S;L :: RETURN NEXT\nON ERROR 3")
    };
    let failing = [
        "X=LOG(0)",
        "X=A(11)",
        "GOTO 77",
        "RETURN",
        "X=\"A\"",
        "CALL NONE",
        "READ X",
        "CLOSE #1",
        "X=ASC(\"\")",
        "X=+",
        "OPEN #7:\"NONE\"",
        "DELETE \"NONE\"",
        "ON 3 GOTO 1",
        "PRINT USING 1:X",
    ];
    Sweep::new("err")
        .cases(["C,T,S,L=5 :: CALL ERR(C,T,S,L):: PRINT C;T;S;L"])
        .cases(each("C,T,S,L=5 :: CALL ERR(%):: PRINT C;T;S;L", ["C,T", "C", "C,T,S", "C,T,S,L,L", "C$,T", "1,2"]))
        .cases(failing.map(handled))
        .cases(each("V=1 :: CALL VERSION% :: PRINT V;A(1)", ["(V)", "(A(V))", "", "(V$)", "(V,V)", "(1)"]))
        .check();
}

#[test]
fn work_before_a_fault() {
    let whole = [
        "BREAK 7 :: PRINT 1",
        "UNBREAK 7 :: PRINT 2",
        "BREAK 7,6 :: PRINT 3",
        "GOTO @3@\nFOR I=1 TO(N-1\nNEXT I\nPRINT 4",
        "GOTO @3@\nFOR I=1 TO 2\nNEXT I,\nPRINT 5",
        "I=7 :: FOR I=1 TO 2 STEP 0 :: PRINT I :: NEXT I :: PRINT I",
        "ON A(11)GOSUB 9,9 :: PRINT 5",
        "RESTORE @1@ :: FOR I=1 TO 5 :: READ X :: PRINT X;:: NEXT I :: PRINT\nDATA 1,,3,4,5,6",
        "CALL HCHAR(5+SGN(1/0),5,66)",
        "CALL HCHAR(5,5+SGN(1/0),67)",
        "CALL GCHAR(5,5+SGN(1/0),G):: PRINT G",
        "ON WARNING NEXT :: CALL HCHAR(5,5,65+SGN(1/0)):: CALL VCHAR(7,7,68,1+SGN(1/0)):: ON WARNING PRINT",
        "CALL HCHAR(1,1,65,A(11))",
        "CALL HCHAR(0,1+RND,65):: PRINT RND",
        "FOR J=1 TO 2 :: FOR I=1 TO 3 :: IF I=2 THEN @2@\nNEXT I\nNEXT J :: PRINT I;J",
    ];
    let half_done = [
        "FOR I=1 TO A(11):: NEXT I",
        "FOR I=A(11)TO 2 :: NEXT I",
        "FOR I=1 TO \"A\" :: NEXT I",
        "FOR I=1 TO(2\nNEXT I",
        "ON 3 GOSUB 9,9",
        "ON 1 GOSUB 7",
        "GOSUB 7",
        "RESTORE @1@ :: READ X,X,X\nDATA 1,\"2\",3",
    ];
    let two_faults = ["CALL HCHAR(0,A(11),65)", "CALL SOUND(0,A(11),1)", "X$=SEG$(\"A\",0,A(11))"];
    Sweep::new("faults").cases(whole).half_done(to_first_error, two_faults).half_done(to_first_code, half_done).check();
}

/// Each subscript is checked, though another array has just been given the same one.
#[test]
fn subscripts() {
    let copies = [
        "A(I)=B(I)",
        "B(I)=A(I)",
        "A(I)=A(I)+B(I)",
        "A(I)=C(I)",
        "C(I)=A(I)",
        "X=C(I)+A(I)",
        "M(I,I)=C(I)",
        "A$(I)=B$(I)",
        "A(I),C(I)=B(I)",
        "X=X+(A(I)=B(I))",
        "CALL HCHAR(1,1+C(I),65+A(I))",
    ];
    Sweep::new("subscripts")
        .setup("DIM A(10),B(10),C(12),M(11,10),A$(10),B$(10)")
        .cases(each("X=0 :: FOR I=-1 TO 13 :: % :: NEXT I :: PRINT X", copies))
        .check();
}

/// XB works from left to right, through DEFs too.
#[test]
fn order_of_work() {
    let cases = [
        "CALL HCHAR(INT(RND*20)+1,R(28)+2,65)",
        "CALL SPRITE(#1,INT(RND*20)+40,R(15),INT(RND*99)+1,R(99))",
        "CALL SHOW(RND,R(99))",
        "CALL SHOW(A(INT(RND*9)),R(99))",
        "A(INT(RND*9))=R(99):: PRINT A(1);A(2);A(3);A(4);A(5);A(6)",
        "PRINT SEG$(STR$(RND),INT(RND*3)+1,R(5))",
        "DISPLAY AT(INT(RND*20)+1,R(20)):RND;",
        "FOR I=INT(RND*3)TO R(5):: PRINT I;:: NEXT I :: PRINT",
        "CALL GCHAR(INT(RND*20)+1,5,A(R(9))):: PRINT A(1);A(2);A(3);A(4);A(5);A(6)",
        "OPEN #INT(RND*9)+1:\"DSK1.A\"&STR$(R(99)),OUTPUT :: FOR I=1 TO 9 :: CLOSE #I :: NEXT I",
    ];
    Sweep::new("order")
        .setup("DEF R(X)=INT(RND*X)+1\nFOR I=0 TO 10 :: A(I)=I :: NEXT I")
        .subs("SUB SHOW(X,Y):: PRINT X;Y :: SUBEND")
        .cases(cases.repeat(3))
        .check();
}

/// Lines run with the variables of whatever was last called, wherever they are written.
#[test]
fn jumps_into_and_out_of_subs() {
    let subs = "SUB HOST\nX=X+1 :: PRINT X :: RETURN\nFOR I=1 TO X :: A(I)=A(I)+I :: NEXT I :: PRINT A(2):: RETURN\n\
                PRINT X :: GOSUB 12 :: RETURN\nPRINT X+100 :: SUBEND\n\
                SUB GUEST(X):: GOSUB 12 :: GOSUB 30001 :: ON 2 GOSUB 12,30003 :: SUBEND\n\
                SUB LEAVER(X):: IF X THEN 30004\nSUBEND";
    let cases = [
        "X=5 :: GOSUB 30001 :: PRINT X",
        "X=3 :: A(2)=7 :: GOSUB 30002 :: PRINT I;A(3)",
        "X=4 :: GOSUB 30003 :: PRINT X",
        "X=1 :: Y=10 :: CALL GUEST(Y):: PRINT X;Y",
        "X=1 :: CALL LEAVER(8):: PRINT X",
    ];
    let setup = "DIM A(5)\nGOTO 13\nX=X*2 :: PRINT X :: RETURN";
    Sweep::new("visits").untrapped().setup(setup).subs(subs).cases(cases).check();
    let failing = ["X=-2 :: GOSUB 30002 :: X=7 :: GOSUB 30002 :: PRINT X;I"];
    Sweep::new("trapped-visits").setup(setup).subs(subs).cases(cases).cases(failing).check();
}

#[test]
fn warnings_in_defs_keep_the_column_of_a_print() {
    let items =
        ["\"A\";G;\"B\"", "\"AB\";:: PRINT USING \"X-##.##\":G", "1;1/L+G;2", "\"A\";:: X=G :: PRINT X", "1,W$;2"];
    let defs = "DEF G=SGN(1/L)\nDEF W$=STR$(G)";
    Sweep::new("def-warnings").untrapped().setup(defs).cases(each("PRINT %", items)).check();
}
