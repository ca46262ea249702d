//! Text with labels.

use crate::{assert_reads, assert_says};

#[test]
fn a_label_stands_wherever_a_line_number_can() {
    assert_reads(
        "Top:\n ON N GOTO top,@END_ :: GO SUB TOP :: RESTORE TOP :: ON ERROR TOP :: PRINT USING TOP:1 :: RETURN TOP\nEND_:",
        "100 ON N GOTO 100,110 :: GO SUB 100 :: RESTORE 100 :: ON ERROR 100 :: PRINT USING 100:1 :: RETURN 100\n110 REM",
        &[],
    );
}

#[test]
fn a_label_may_share_a_variables_name_and_never_a_keywords() {
    assert_reads("N: IF N THEN N ELSE N=1\nPRINT:N", "100 IF N THEN 100 ELSE N=1\n110 PRINT :N", &[]);
    assert_reads("N: IF N THEN N(1)=2 ELSE N,M=1", "100 IF N THEN N(1)=2 ELSE N,M=1", &[]);
}

#[test]
fn a_local_label_belongs_to_its_subprogram() {
    let listing = "100 SUB A\n110 GOTO 110\n120 SUB B\n130 GOTO 130";
    assert_reads("SUB A\n%L:\nGOTO %L\nSUB B\n%L: GOTO %l", listing, &[]);
    assert_reads("SUB A\n%L: SUBEND :: SUB B\n%L: GOTO %L", "100 SUB A\n110 SUBEND :: SUB B\n120 GOTO 120", &[]);
    assert_says("SUB A\n%L: SUBEND\nSUB B\nGOTO %L", &["Error [%L] there is no label %L"]);
}

#[test]
fn rows_go_on_as_in_tidbit() {
    assert_reads(
        "IF A THEN // why\n  PRINT \"//\"; ..\n B ::\n\n C=1 ::\nELSE\n D$=\"X..\n Y\"\nEND IF\nREM wait..\nDATA 1,..\n2",
        "100 IF A THEN PRINT \"//\";B :: C=1 ELSE D$=\"XY\"\n110 REM wait..\n120 DATA 1,2",
        &[],
    );
}

#[test]
fn repeat_and_until_nest() {
    assert_reads(
        "repeat\nrepeat :: A=A+1 :: until A>5 OR B :: UNTIL=1\nuntil (C)",
        "100 REM\n110 A=A+1 :: IF NOT (A>5 OR B) THEN 110 :: UNTIL=1\n120 IF NOT ((C)) THEN 100",
        &[],
    );
}

#[test]
fn given_numbers_are_kept_and_the_others_fit_between() {
    assert_reads("A=1\nL: A=2\n103 A=3\nA=4\n500 GOTO L", "10 A=1\n20 A=2\n103 A=3\n113 A=4\n500 GOTO 20", &[]);
    assert_says("L: A=1\n200 A=2\nA=3\n201 A=4", &["Error [201 A=4] there are too few line numbers"]);
    let long = assert_says("A=1\n".repeat(5000), &[]);
    assert_eq!((long.tokens.len(), long.tokens[4999].number), (5000, 30000));
}

#[test]
fn unknown_labels_and_blocks_stop_the_program() {
    assert_says("GOTO NOWHERE", &["Error [NOWHERE] there is no label"]);
    assert_says("L: A=1\nl: A=2", &["Error [l] the label L is defined twice"]);
    assert_says("REPEAT\nA=1", &["Error [REPEAT] this REPEAT has no UNTIL"]);
    assert_says("UNTIL A", &["Error [UNTIL]", "Warning"]);
    assert_says("DO A\nCASE=1\nLOOP A", &["Error [DO]", "Warning", "Error [LOOP]", "Warning"]);
}

#[test]
fn a_label_may_have_hyphens() {
    let listing = "100 ON A GOSUB 110,100 :: X=DRAW-FRAME\n110 RETURN";
    assert_reads("next-level: ON A GOSUB draw-frame,next-level :: X=draw-frame\ndraw-frame: RETURN", listing, &[]);
}

#[test]
fn constants_sets_and_hexadecimal_are_written_out() {
    assert_reads("A=N*2 :: B$=T$\nCONST M=$1F,N=M+1,T$=BIN$(\"4142\")", "100 A=32*2 :: B$=\"AB\"", &[]);
    assert_reads("A=$FFFF :: B=IN[1]", "100 A=(-1) :: B=IN[1]", &[]);
    assert_reads("A=B+1 IN[$A,C TO D]", "100 A=((B+1)=10 OR (B+1)>=C AND (B+1)<=D)", &[]);
    assert_reads("A=B$ NOT IN [\"]\",C$]", "100 A=(NOT (B$=\"]\" OR B$=C$))", &[]);
    assert_reads(
        "CALL SCRN2 :: CALL DELAY(5)\n#PRINT 1",
        "100 CALL LINK(\"SCRN2\") :: CALL LINK(\"DELAY\",5)\n110 !PRINT 1",
        &[],
    );
    assert_says("CONST N=1\nN=2", &["Error [N] N is a constant"]);
    assert_says("A=RND IN[1,2]", &["Error [IN] RND would be drawn again"]);
}

#[test]
fn a_block_that_is_not_what_it_looks_like_is_an_error() {
    assert_says("IF A THEN\n  B=1\n  C=1\nD=1", &["Error [C=1] this row is indented as a part of the IF"]);
    assert_says("A=1\nB=1\nENDIF", &["Error [ENDIF] this ENDIF has no IF"]);
    assert_says("WHILE A\nB=1", &["Error [WHILE A] this WHILE has no ENDWHILE"]);
    assert_says("CASE A OF\nB=1\nENDCASE", &["Error [B=1] a row of a CASE"]);
    assert_says("WHILE A\n".repeat(100_000), &["Error [WHILE A] more than 255 blocks"]);
}

#[test]
fn a_first_row_that_goes_on_is_no_title_and_a_last_one_is_cut_short() {
    assert_reads("CALL HCHAR(1, ..\n2,42)", "100 CALL HCHAR(1,2,42)", &[]);
    assert_reads("LOADING...\n10 END", "10 END", &["Note [LOADING...]"]);
    assert_says("END\nDATA 1,2, ..", &["Warning [DATA 1,2, ..] this row ends in `..`"]);
}
