//! The quick variants of the runtime's routines, against the plain ones that `--opt size` links.

use emu::{Chord, Key, Keyboard};
use xb99::run::{Ending, Machine};
use xbcompiler::{Optimisation, Options, Pace};

use crate::harness::{compile, cycles, run_with, start, text_of};
use crate::oracle::{END_CASE, Script, compiled, numbered};

pub fn unpaced(optimisation: Optimisation) -> Options {
    Options { optimisation, pace: Some(Pace::Off), ..Options::default() }
}

/// Runs a program with the plain routines and with those that have this label, on TI's firmware too if it is there.
fn assert_alike(source: &str, label: &str) {
    let tis = std::env::var_os("TI_ROMS").map(|roms| Machine { roms: Some(roms.into()), ..Machine::default() });
    for machine in tis.into_iter().chain([Machine::default()]) {
        let [plain, quick] = [Optimisation::Size, Optimisation::Speed].map(|level| {
            let compiled = compile(source.as_bytes(), &unpaced(level));
            assert_eq!(compiled.symbols.contains_key(label), level == Optimisation::Speed, "{label}");
            let mut session = start(&compiled, &machine);
            session.run_to_end().unwrap();
            (text_of(&session.screen()), session.console.board.vdp().vram()[..0x370].to_vec())
        });
        assert!(plain.0.contains("DONE"), "{}", plain.0);
        assert_eq!(plain, quick);
    }
}

#[test]
fn every_character_is_a_digit_of_a_pattern_or_a_bad_value_alike() {
    let source = "
100 FOR T=0 TO 1023 :: P=T*5 AND 15 :: A$=\"0123456789ABCDEF0123456789ABCDEF\" :: A$=SEG$(A$,1+(T AND 7),P)&CHR$(T AND 255)&SEG$(A$,3,15-P)
110 IF T>767 THEN A$=A$&A$
120 ON ERROR 160 :: CALL CHAR(128,A$)
130 CALL CHARPAT(128,B$,129,C$):: FOR I=1 TO 16 :: H=(H*3+ASC(SEG$(B$,I,1))+ASC(SEG$(C$,I,1)))AND 4095 :: NEXT I
140 NEXT T :: PRINT H;E;\"DONE\"
150 GOTO 150
160 E=E+1 :: RETURN 130";
    assert_alike(source, "HIGH_DIGITS");
}

/// Random changes to the sprites, each made while they are held, and then some whole frames of motion.
#[test]
fn sprites_move_to_the_consoles_dots() {
    let source = "
100 CALL INIT :: CALL LOAD(-31806,64):: FOR T=1 TO 350 :: N=1+INT(RND*7)*INT(RND*2)*4 :: R=1+INT(RND*256)
110 C=1+INT(RND*256):: V=INT(RND*256)-128 :: W=INT(RND*5)-2
120 ON 1+INT(RND*12)GOTO 130,140,150,160,170,180,190,200,202,204,206,210
130 CALL SPRITE(#N,65,2,R,C,V,W):: GOTO 220
140 CALL LOCATE(#N,R,C):: GOTO 220
150 CALL LOCATE(#N,192+(R AND 3)+32*(C AND 1),C):: GOTO 220
160 CALL MOTION(#N,W,V):: GOTO 220
170 CALL MOTION(#N,0,0,#5,W*(W>0),7,#13,0,W*(W<0)):: GOTO 220
180 CALL DELSPRITE(#N):: GOTO 220
190 CALL LOAD(-31878,N+W*(W>0)*(N>2)):: GOTO 220
200 CALL SPRITE(#N,66,3,200,C):: GOTO 220
202 CALL LINK(\"VWRITE\",763+4*N+(C AND 3),CHR$(R AND 127)&CHR$(C-1)&CHR$(R-1)):: GOTO 220
204 CALL LINK(\"VWRITE\",1916+4*N,CHR$(R-1)&CHR$(C-1)&CHR$(C AND 15)&CHR$(R AND 15)):: GOTO 220
206 CALL LINK(\"CWRITE\",CHR$(7)&CHR$(128)&CHR$(N)&CHR$(134)&CHR$(C AND 15)&CHR$(1)&CHR$(3)):: GOTO 220
210 IF R<40 THEN CALL DELSPRITE(ALL)
220 GOSUB 300 :: CALL LOAD(-31806,0):: FOR F=0 TO R AND 3 :: GOSUB 300 :: NEXT F :: A=-31806 :: CALL LOAD(A+F*0,80)
230 FOR I=1 TO 25 STEP 4 :: CALL POSITION(#I,Y,X):: CALL COINC(#I,#N,R-1,HIT):: CALL DISTANCE(#I,R,C,D)
240 CALL COINC(#I,R,C,90,NEAR):: CALL COINC(#I,#1,70,A):: H=(H*3-4*A+Y+X*5-HIT-2*NEAR+(D AND 255))AND 8191 :: NEXT I :: NEXT T
250 CALL PEEK(-31806,A):: PRINT H;A;\"DONE\"
260 GOTO 260
300 CALL PEEK(-31879,A)
310 CALL PEEK(-31879,B):: IF A=B THEN 310 ELSE RETURN";
    assert_alike(source, "MOVE_SPRITES");
}

#[test]
fn a_sprite_that_stands_takes_no_time() {
    let timed = |sprites: &str| {
        let source = format!(
            "100 CALL INIT :: {sprites} :: CALL SOUND(50,110,30):: CALL SOUND(1,110,30):: CALL LOAD(-31744,222)
             110 FOR I=1 TO 9000 :: H=(H+I)AND 255 :: NEXT I :: CALL LOAD(-31744,221):: PRINT H\n120 GOTO 120"
        );
        cycles(&source, &unpaced(Optimisation::Speed)) as f64
    };
    let (first, last) = (timed("CALL SPRITE(#1,65,2,9,9,5,5)"), timed("CALL SPRITE(#28,65,2,9,9,5,5)"));
    assert!(last < 1.002 * first && first < 1.02 * timed("CALL SPRITE(#1,65,2,9,9)"), "{first} {last}");
}

#[test]
fn a_headless_run_ends_at_a_loop_while_sprites_move() {
    let source = "100 CALL SPRITE(#1,65,2,9,9,7,13,#5,66,2,40,40,-3,11)\n110 CALL SCREEN(3):: GOTO 110";
    assert_eq!(run_with(source, &unpaced(Optimisation::Speed)).1, Ending::Loop);
}

#[test]
fn a_large_program_gets_the_variants_that_its_hot_code_calls() {
    let cold: String = (0..420)
        .map(|n| format!("{} PRINT \"THIS LINE IS NUMBER {n:03}, AND FILLS THE MEMORY\"\n", 1000 + n))
        .collect();
    let source = format!(
        "100 CALL VCHAR(1,1,42,9):: FOR I=1 TO 99 :: FOR J=1 TO 9 :: CALL HCHAR(J,3,I,J):: NEXT J :: NEXT I\n{cold}"
    );
    let symbols = compile(source.as_bytes(), &unpaced(Optimisation::Speed)).symbols;
    assert_eq!(["PLAIN_HCHAR", "FILL_RUN", "PLAIN_VCHAR"].map(|it| symbols.contains_key(it)), [true, true, false]);
}

#[test]
fn run_with_a_line_number_leaves_sprites_where_they_are() {
    let source =
        "100 CALL SPRITE(#2,65,2,40,50):: RUN 110\n110 CALL POSITION(#2,Y,X):: PRINT Y;X;\"DONE\"\n120 GOTO 120";
    assert_alike(source, "SPRITE_PLACES");
}

/// Each unit's scan changes what is new to the others.
#[test]
fn held_keys_give_the_consoles_answers_in_any_order_of_units() {
    let key = |legend| Chord::for_char(legend).unwrap().key;
    let held = [vec![], vec![key('a')], vec![key('l')], vec![key('a'), key('l')], vec![Key::FIRE[0], Key::UP[0]]];
    let keys: Vec<_> = (0..40)
        .map(|case: usize| vec![(Keyboard::holding(held[case * case / 3 % 5].clone(), case % 7 == 3), 0.0)])
        .collect();
    let lines = [
        &format!("{END_CASE} :: FOR T=1 TO {} :: CALL SOUND(20,110,30):: CALL SOUND(1,110,30)", keys.len()),
        "FOR I=0 TO 2 :: U(I)=INT(RND*8):: NEXT I :: FOR I=0 TO 11 :: V=U(I-3*INT(I/3))",
        "IF V=0 THEN CALL KEY(0,K,S):: GOTO @4@ ELSE IF V=6 THEN CALL JOYST(1,K,S):: GOTO @4@",
        "IF V>5 THEN CALL JOYST(V-5,K,S)ELSE CALL KEY(V,K,S)",
        &format!("PRINT K;S;:: NEXT I :: PRINT :: {END_CASE} :: NEXT T"),
    ];
    let script = Script { source: numbered(lines, 100), keys, ..Script::default() };
    let plain = compiled(&script, Optimisation::Size);
    assert!(plain.iter().any(|case| case.contains("97 -1")), "{plain:?}");
    assert_eq!(compiled(&script, Optimisation::Speed), plain);
}

#[test]
fn strings_of_every_length_and_alignment() {
    let source = "
100 DIM S$(5):: FOR T=1 TO 1500 :: A=INT(RND*6):: B=INT(RND*6):: P=1+INT(RND*20):: N=INT(RND*40)
110 ON 1+INT(RND*7)GOTO 120,130,130,140,150,160,170
120 S$(A)=SEG$(S$(B),P,N*3):: GOTO 180
130 IF LEN(S$(A))+N<250 THEN S$(A)=S$(A)&SEG$(S$(B)&\"12\",P,N)&CHR$(48+(N AND 3)):: GOTO 180
140 S$(A)=\"\" :: GOTO 180
150 S$(A)=RPT$(STR$(N*P*7),P):: GOTO 180
160 S$(A)=\"0123\" :: GOTO 180
170 T$=T$&SEG$(S$(B),P,N):: IF LEN(T$)>200 THEN S$(A)=T$ :: T$=\"\"
180 H=(H*3+LEN(S$(A))+POS(S$(A),SEG$(S$(B),N+1,P AND 3),P)+POS(S$(A)&\"X\",\"X\",1))AND 4095
190 IF LEN(S$(A))>=P THEN H=(H+(VAL(SEG$(S$(A),P,1+(N AND 3)))AND 255))AND 4095
200 NEXT T :: PRINT S$(0):S$(5):H;\"DONE\"
210 GOTO 210";
    assert_alike(source, "JOIN_WITH_ROOM");
}

/// The heap is slid together many times, with blocks that several cells point to.
#[test]
fn shared_strings_stay_apart_when_one_changes() {
    let source = "
100 DIM S$(9):: FOR T=1 TO 4000 :: A=INT(RND*10):: B=INT(RND*10):: N=INT(RND*90)
110 ON 1+INT(RND*9)GOTO 120,120,130,140,150,160,170,175,177
120 S$(A)=S$(B):: GOTO 180
130 K$=S$(A):: S$(A)=S$(B):: S$(B)=K$ :: GOTO 180
140 IF LEN(S$(A))<250 THEN S$(A)=S$(A)&CHR$(33+N):: GOTO 180
150 S$(A)=SEG$(K$,1+(N AND 3),N)&RPT$(CHR$(48+B),N):: GOTO 180
160 S$(A)=\"\" :: GOTO 180
170 S$(A)=SEG$(S$(A),2,255):: GOTO 180
175 CALL LONGER(S$(A),K$):: GOTO 180
177 S$(A)=\"CONSTANT\"
180 H=(H*3+LEN(S$(B))+ASC(SEG$(S$(B)&\"?\",1+INT(LEN(S$(B))/2),1))-(S$(A)=K$))AND 4095
200 NEXT T :: PRINT S$(0):S$(9):H;\"DONE\"
210 GOTO 210
300 SUB LONGER(P$,Q$):: L$=P$ :: P$=SEG$(Q$,1,99)&SEG$(L$,1,99):: Q$=L$ :: SUBEND";
    assert_alike(source, "THREAD_CELLS");
}

#[test]
fn loops_along_a_string_read_it_as_it_is() {
    let source = "
100 FOR T=0 TO 23 :: A$=SEG$(\"ABRACADABRA, ALAKAZAM!\",1+(T AND 3),T):: R$=\"\" :: Y=T+1
110 FOR I=1 TO LEN(A$):: CALL HCHAR(Y,I+2,ASC(SEG$(A$,I,1))):: CALL HCHAR(Y,(I AND 3)+28,64+I):: NEXT I
120 FOR I=2 TO LEN(A$)STEP 3 :: R$=SEG$(A$,I,1)&R$&STR$(I*I*(T-12)*6):: H=H-(SEG$(A$,I,1)=\"A\"):: NEXT I
130 FOR I=1 TO LEN(A$):: C$=SEG$(A$,I,1):: H=H+POS(R$,C$,1)+POS(A$,SEG$(A$,I,1),I+1):: A$=SEG$(A$,2,99):: NEXT I
140 FOR I=1 TO LEN(R$):: H=(H*3+ASC(SEG$(R$,I,1))+POS(R$,CHR$(48+I),I)-(SEG$(R$,I+1,1)=\"1\"))AND 4095 :: NEXT I
150 FOR I=1 TO LEN(R$):: I=I+1 :: H=H+LEN(SEG$(R$,I,1)):: NEXT I :: NEXT T :: DISPLAY AT(1,9):H;\"DONE\"
160 GOTO 160";
    assert_alike(source, "NATIVE_FIND");
}

#[test]
fn rows_that_scroll_by_are_blanked_where_they_have_been_written() {
    let source = "
100 FOR T=1 TO 60 :: PRINT T;:: IF T AND 1 THEN CALL HCHAR(24,9+(T AND 15),42)
110 IF (T AND 7)=2 THEN DISPLAY AT(24,12):\"SHOWN\";
120 PRINT TAB(11);\"A\",\"B\" :: FOR C=1 TO 32 :: CALL GCHAR(23,C,G):: H=(H*3+G)AND 8191 :: NEXT C :: PRINT :: NEXT T
130 FOR T=1 TO 9 :: PRINT T;:: CALL HCHAR(24,20,42):: PRINT TAB(24);T :: NEXT T :: PRINT :H :: FOR T=1 TO 3 :: PRINT T :: NEXT T
140 PRINT \"DONE\"
150 GOTO 150";
    assert_alike(source, "BATCH_FRESH");
}

#[test]
fn fractions_round_and_compare_alike() {
    let source = "
100 FOR T=1 TO 600 :: X=(INT(RND*2000)-200)/4*10^(INT(RND*4)-2)+1E-9*INT(RND*3-1):: N=INT(RND*120)-5
110 H=(H*3+(X AND 255)+(INT(X)AND 255)-(X<N)-2*(X=N)-4*(X>H/7))AND 4095 :: CALL HCHAR(1,1,ABS(X))
120 CALL GCHAR(1,1,G):: S=S+G+SIN(X)*COS(X)+COS(0*X):: NEXT T :: PRINT H;S;\"DONE\"
130 GOTO 130";
    assert_alike(source, "LAST_ANGLE");
}

#[test]
fn a_half_is_added_alike_beside_every_edge() {
    let source = "
100 FOR T=1 TO 13 :: READ B :: FOR F=-2 TO 2 :: FOR E=-3 TO 3 :: X=(B+F*.25+E*10^(-8-(T AND 1)*3-ABS(E)))/SGN(T)
110 CALL HCHAR(1,1,ABS(X)+.5):: CALL GCHAR(1,1,G):: H=(H*3+G+(INT(X+.5)AND 255))AND 4095
120 NEXT E :: NEXT F :: NEXT T :: PRINT H;INT(1E9/T+.5);\"DONE\"
130 GOTO 130
140 DATA 0,1,1,-1,-99,98,99,99,100,9899,9999,9999,32000";
    assert_alike(source, "HALF_MORE");
}

#[test]
fn a_label_and_a_number_are_displayed_alike_whether_they_fit_or_not() {
    let source = "
100 FOR I=0 TO 33 :: A$=RPT$(CHR$(65+I),I):: N=I*I*(I-9):: X=N/8 :: PRINT I;
110 DISPLAY AT(2,9):A$;N :: DISPLAY AT(5,20)SIZE(12):A$;X :: DISPLAY AT(7,3)SIZE(5):I :: DISPLAY AT(24,27):A$
120 DISPLAY AT(9,1)SIZE(20):A$ :: DISPLAY AT(11,24):X :: DISPLAY AT(13,5):\"SCORE\";I :: DISPLAY AT(14,2):\"\"
122 Y=15+(I AND 7):: Z=1+(I*7 AND 15):: M=(I-17)*(I-17)*(I-17)*6 :: DISPLAY AT(Y,Z):A$;M; :: DISPLAY AT(3,Z)SIZE(15):A$;M
124 DISPLAY AT(23,Z):M; :: DISPLAY AT(Y,22)SIZE(5):M :: DISPLAY AT(4,Z):A$; :: DISPLAY AT(6,23):M; :: DISPLAY AT(Y-7,Z):\"X\";-I
130 FOR R=1 TO 24 :: FOR C=1 TO 32 :: CALL GCHAR(R,C,G):: H=(H*3+G)AND 8191 :: NEXT C :: NEXT R :: NEXT I
140 PRINT H;\"DONE\"
150 GOTO 150";
    assert_alike(source, "DISPLAY_ITEMS");
}

/// Sums the screen after each turn of some statements, in which N has every length and both signs, and SC outgrows a word.
fn displaying(statements: &str) -> String {
    format!(
        "100 FOR I=0 TO 47 :: N=INT(RND*10^(I AND 7)/80)*SGN(RND-.2):: SC=SC+I*I*3 :: M=I*I*(I AND 15):: Y=I-9 :: Z=(I*7 AND 31)-1
         105 A$=RPT$(CHR$(65+I),I AND 15):: CALL HCHAR(1,1,46,768):: PRINT I;
         {statements}
         200 FOR R=1 TO 24 :: FOR C=1 TO 32 :: CALL GCHAR(R,C,G):: H=(H*3+G)AND 8191 :: NEXT C :: NEXT R :: NEXT I
         210 PRINT H;\"DONE\"
         220 GOTO 220"
    )
}

#[test]
fn native_code_displays_numbers_of_every_length_alike() {
    let source = displaying(
        r#"110 DISPLAY AT(1,1)SIZE(10):"SCORE";SC :: DISPLAY AT(2,24):M :: DISPLAY AT(4,23):M; :: DISPLAY AT(6,1):M
           120 DISPLAY AT(7,3)SIZE(2):I :: DISPLAY AT(8,1):"ABCDEFGHIJKLMNOPQRSTUVWXYZ";I :: DISPLAY AT(10,5):"N";N;
           130 DISPLAY AT(11,1):"" :: DISPLAY AT(12,1):"ABCDEFGHIJKLMNOPQRSTUVWXYZ12" :: DISPLAY AT(13,27):"ABC"
           140 DISPLAY AT(15,9):SC :: DISPLAY AT(16,9)SIZE(30):"~"&CHR$(200);M :: DISPLAY AT(17,2):I/2"#,
    );
    assert_alike(&source, "ROW_NUMBER");
}

#[test]
fn items_between_tabs_are_displayed_alike_though_they_run_past_them() {
    let source = displaying(
        r#"110 DISPLAY AT(1,1):"SCORE";SC;TAB(13);"HI";M;TAB(21);RPT$("*",I AND 15)
           120 DISPLAY AT(5,3):A$;TAB(11);N;TAB(16);"END"; :: DISPLAY AT(9,1):TAB(4);I;TAB(8);"ABCD";TAB(12);M;TAB(28);
           130 DISPLAY AT(24,20):M;TAB(25);I :: DISPLAY AT(Y,2):"AB";M;TAB(9);A$&"!";TAB(20);N/8
           140 DISPLAY AT(13,9):"NAME ";A$&A$ :: DISPLAY AT(16,21):"R";INT(RND*N):: DISPLAY AT(18,1):"A";"B";STR$(N);TAB(7);"C"
           150 DISPLAY AT(21,26):"AB";A$ :: DISPLAY AT(22,27):"AB";CHR$(65+I)"#,
    );
    assert_alike(&source, "ROW_NUMBER");
}

#[test]
fn a_place_that_wraps_round_is_displayed_at_alike() {
    let source = displaying(
        r#"110 DISPLAY AT(Y,Z):"AB"; :: DISPLAY AT(Y+2,Z):M; :: DISPLAY AT(Y+4,Z)SIZE(5):M :: DISPLAY AT(Y+6,20):"L";I
           120 DISPLAY AT(Y+8,Z):A$;N :: DISPLAY AT(Y+10.5,Z*3)SIZE(9):A$ :: DISPLAY AT(Y+12,Z):""; :: DISPLAY AT(Y+13,Z)SIZE(4):"X"
           130 DISPLAY AT((I AND 15)+1,29):SEG$(A$,INT(RND*3)+1,I AND 7):: DISPLAY AT(INT(RND*24)+1,30)SIZE(3):I"#,
    );
    assert_alike(&source, "PLACE_ROW");
}

#[test]
fn a_row_is_blanked_alike_from_any_column() {
    let source = displaying(
        r#"110 DISPLAY AT(1,Z):M :: DISPLAY AT(4,Z):"SCORE";I :: DISPLAY AT(7,Z):"ABC" :: DISPLAY AT(10,(I AND 15)+1):N
           120 DISPLAY AT(13,Z):"" :: DISPLAY AT((I AND 7)+15,Z):"ABCDEFGHIJKLMNOPQRSTUVWXYZ12""#,
    );
    assert_alike(&source, "ROW_NUMBER");
}

#[test]
fn sprites_are_placed_and_met_alike_at_every_edge() {
    for motion in ["REM", "CALL INIT :: CALL LOAD(-31806,64):: CALL MOTION(#9,0,0)"] {
        let source = format!(
            "90 {motion}
             100 FOR T=0 TO 700 :: R=T*37 AND 255 :: C=T*11 AND 255 :: N=T AND 3 :: CALL SPRITE(#N+2,65+N,N+1,C+1,R+1)
             110 CALL LOCATE(#1,R+1,C+1):: CALL PATTERN(#1,96+N):: CALL PATTERN(#N+6,40):: CALL LOCATE(#N+6,256-R,256)
             120 CALL COINC(#1,1,256,60,A):: CALL COINC(#1,200,3,200,B):: CALL COINC(#N+2,R+1,C+1,70,D):: CALL COINC(#1,#N+2,90,E)
             130 CALL COINC(#1,128,128,0,F):: CALL COINC(#1,256-C,9,255,G):: CALL POSITION(#N+6,Y,X)
             135 CALL COINC(#1,#N+6,T*7 AND 255,J):: CALL POSITION(#N+2,K,K)
             140 H=(H*3-A-2*B-4*D-8*E-16*F-32*G-64*J+K+Y+X)AND 8191 :: NEXT T :: PRINT H;\"DONE\"
             150 GOTO 150"
        );
        assert_alike(&source, "SPRITE_PLACES");
    }
}

#[test]
fn whole_numbers_fill_a_field_alike() {
    let source = "
100 FOR I=1 TO 18 :: N=INT(1.8^I)-2 :: PRINT USING \"# ### ##### -### ##.#\":N,N,N,N,N :: NEXT I :: PRINT \"DONE\"
110 GOTO 110";
    assert_alike(source, "PLAIN_FUSING");
}

#[test]
fn random_fractions_are_even_in_every_digit() {
    let source = "
100 RANDOMIZE :: FOR I=1 TO 1000 :: X=RND :: BAD=BAD OR X<=0 OR X>=1 :: FOR D=0 TO 5 :: S(D)=S(D)+X
110 X=X*100 :: X=X-INT(X):: NEXT D :: NEXT I :: FOR D=0 TO 5 :: BAD=BAD OR ABS(S(D)-500)>45 :: NEXT D
120 IF NOT BAD THEN PRINT \"DONE\"
130 GOTO 130";
    assert_alike(source, "PLAIN_FRND");
}

#[test]
fn narrow_windows_scroll_beside_other_writing() {
    let source = "
100 CALL LINK(\"WINDOW\",3,5,20,9):: FOR T=1 TO 700 :: R=1+INT(RND*24):: C=1+INT(RND*32):: N=1+INT(RND*6)
110 IF R=1 THEN CALL LINK(\"WINDOW\",N,INT(C/2)+1,24-(C AND 1),INT(C/2)+N*2+4)
120 IF N<3 THEN CALL LINK(\"SCRLLF\",1)ELSE IF N<5 THEN CALL LINK(\"SCRLUP\",1)ELSE CALL LINK(\"SCRLRT\")
130 CALL VCHAR(R,C,65+N,N):: CALL HCHAR(R,33-C,48+N,N*2)
140 IF C=3 THEN CALL LINK(\"HILITE\",R,N*5,9)ELSE IF C=4 THEN CALL LINK(\"VWRITE\",R*30,\"abc\")
150 CALL GCHAR(12,12,G):: H=(H*3+G)AND 8191 :: NEXT T :: DISPLAY AT(1,1)SIZE(12):H;\"DONE\"
160 GOTO 160";
    assert_alike(source, "KEPT_WIDTH");
}

#[test]
fn a_chance_keeps_its_odds_after_a_bare_randomize_and_its_sequence_before() {
    let source = "
100 FOR I=1 TO 50 :: A=A-(RND<.3)-2*(.8<=RND):: NEXT I :: RANDOMIZE
110 FOR I=1 TO 2000 :: B=B-(RND<.3):: C=C-(RND>.9):: NEXT I :: IF ABS(B-600)<90 AND ABS(C-200)<60 THEN PRINT A;\"DONE\"
120 GOTO 120";
    assert_alike(source, "RANDOM_AGAINST");
}

#[test]
fn a_branch_on_a_chance_keeps_its_odds_and_its_sequence() {
    let source = "
100 FOR T=1 TO 2 :: B,C,D=0 :: FOR I=1 TO 3000 :: IF RND<.3 THEN B=B+1
110 IF RND>=.9 THEN C=C+1
120 IF .5>RND THEN 130 ELSE D=D+1
130 NEXT I :: IF T=1 THEN PRINT B;C;D :: RANDOMIZE
140 NEXT T :: IF ABS(B-900)<100 AND ABS(C-300)<70 AND ABS(D-1500)<110 THEN PRINT \"DONE\"
150 GOTO 150";
    assert_alike(source, "RANDOM_AGAINST");
}

/// Each turn's picture counts. Runs of one direction are long enough for spans to be found, dropped and found again.
#[test]
fn wide_windows_scroll_sideways_beside_other_writing() {
    let source = "
100 FOR T=0 TO 1100 :: R=1+INT(RND*24):: C=1+INT(RND*32):: N=1+INT(RND*6):: K=INT(RND*40)
105 IF K=0 AND N<4 OR T=0 THEN D=INT(RND*4):: W=INT(RND*3):: CALL LINK(\"WINDOW\",1+W,1+W,24-W*4,32-W*3):: CALL CLEAR
110 IF D=0 THEN CALL LINK(\"SCRLLF\")ELSE IF D=1 THEN CALL LINK(\"SCRLLF\",1)ELSE IF D=2 THEN CALL LINK(\"SCRLRT\")ELSE CALL LINK(\"SCRLRT\",1)
120 IF D<2 THEN E=32-W*3 ELSE E=1+W
130 IF K<14 THEN CALL VCHAR(3+N,E,65+(N AND 1),N)ELSE IF K=14 THEN CALL HCHAR(R,C,48+N,N*2)ELSE IF K=15 THEN CALL VCHAR(N+3,C,42,N)
140 IF K=16 THEN CALL LINK(\"HILITE\",R,C,9)ELSE IF K=17 THEN CALL LINK(\"VWRITE\",R*30,\"abc\")ELSE IF K=18 THEN CALL LINK(\"DISPLY\",R,C,\"XY\")
150 IF K=19 THEN CALL LINK(\"DISPLY\",N*3,E,\"COLUMN\",32)ELSE IF K=20 THEN CALL LINK(\"DISPLY\",N+3,C,\"AB\",32)
160 IF K=21 AND N=1 THEN CALL LINK(\"SCRLUP\",1):: CALL LINK(\"SCRLDN\")ELSE IF K=22 AND N<3 THEN CALL LINK(\"DISPLY\",R,C,\"PQR\",N*N,C)
165 IF K=23 THEN CALL LINK(\"DISPLY\",N*3,C,\"AT \"&STR$(R)):: CALL LINK(\"DISPLY\",24,C,\"END\"&RPT$(\"!\",N-1))
166 IF K=24 THEN CALL LINK(\"DISPLY\",N,C,\"<\"&RPT$(\"=\",N-1)):: CALL HCHAR(R,1+W,63):: CALL HCHAR(N*2,32-W*3,62)
170 FOR I=0 TO 3 :: CALL LINK(\"VREAD\",I*192,192,A$):: H=(H*3+POS(A$,CHR$(161),1)+POS(A$,CHR$(162),C)+ASC(SEG$(A$,C*N,1)))AND 4095 :: NEXT I
180 NEXT T :: DISPLAY AT(1,1)SIZE(12):H;\"DONE\"
190 GOTO 190";
    assert_alike(source, "FIND_CHANGES");
}

#[test]
fn lines_dots_and_letters_fall_on_the_same_pixels() {
    let source = "
100 FOR T=1 TO 700 :: Y=INT(RND*194):: X=INT(RND*242):: S=2^(1+(T AND 7)):: CALL LINK(\"PENHUE\",1+(T AND 15),1)
110 R=Y+INT(RND*S-S/2)*SGN(T AND 24):: C=X+INT(RND*S-S/2)*SGN(T AND 96):: IF T=300 THEN CALL LINK(\"CLEAR\")
120 CALL LINK(\"LINE\",Y,X,R,C):: CALL LINK(\"PIXEL\",R,X):: IF T=600 THEN CALL LINK(\"WINDOW\",30,41,150,199)
130 IF (T AND 31)=5 THEN CALL LINK(\"BOX\",Y,X,R,C):: CALL LINK(\"LINE\",1,X,192,X+191*SGN(120-X)*SGN(T AND 32))
135 IF T<600 AND(T AND 7)=3 THEN CALL LINK(\"CHSIZE\",1+(X AND 7),8-(Y AND 1)):: CALL LINK(\"PRINT\",1+(Y AND 127),1+(X AND 127),\"Wg #\")
140 NEXT T :: CALL SOUND(1,110,30)
150 GOTO 150";
    let [plain, quick] = [Optimisation::Size, Optimisation::Speed].map(|level| {
        let compiled = compile(source.as_bytes(), &unpaced(level));
        assert_eq!(compiled.symbols.contains_key("STEEP_PART"), level == Optimisation::Speed);
        let mut session = start(&compiled, &Machine::default());
        assert_eq!(session.run_to_end().unwrap(), Ending::Loop);
        session.console.board.vdp().vram().to_vec()
    });
    assert_eq!((0..plain.len()).find(|&at| plain[at] != quick[at]), None);
}
