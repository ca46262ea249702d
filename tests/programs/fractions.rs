//! Tables, estimates and fused routines give what the plain operations do, and in less time.

use xbcompiler::{Optimisation, Options, Pace};

use crate::harness::{compile, cycles, marked, run_with};

fn unpaced() -> Options {
    Options { pace: Some(Pace::Off), ..Options::default() }
}

/// Runs it with and without optimisation. The quick build has these routines, and lacks those after a minus.
fn assert_alike(source: &str, routines: &str) -> String {
    let source = format!("{source}\n990 PRINT \"DONE\"\n999 GOTO 999");
    let compiled = compile(source.as_bytes(), &Options { optimisation: Optimisation::Speed, ..unpaced() });
    for routine in routines.split_whitespace() {
        let is_linked = compiled.symbols.keys().any(|symbol| symbol.starts_with(routine.trim_start_matches('-')));
        assert_eq!(is_linked, !routine.starts_with('-'), "{routine}");
    }
    let [plain, screen] = [Optimisation::None, Optimisation::Speed]
        .map(|optimisation| run_with(&source, &Options { optimisation, ..unpaced() }).0);
    assert_eq!(plain, screen);
    assert!(screen.ends_with("DONE"), "{screen}");
    screen
}

#[test]
fn tables_have_the_runtimes_every_digit() {
    let source = "
100 W=.07 :: CALL SPRITE(#1,42,2,9,9):: FOR I=1 TO 90 :: T=T+1 :: IF T>40 THEN T=0
110 A=T/8 :: X=128+60*COS(A):: CALL LOCATE(#1,96+40*SIN(T*W),X):: CALL POSITION(#1,R,C):: H=H+R*I+C
120 S=S+X+SQR(ABS(T-20))+EXP((I AND 7)-4)+SIN(1):: NEXT I :: PRINT H;S;(S-INT(S))*1E6";
    assert_alike(source, "-FSIN -FSQR -FEXP");
}

#[test]
fn a_counter_that_leaves_its_table_is_worked_out_in_full() {
    let source = "
100 DIM P(2):: FOR I=1 TO 70 :: T=T+1 :: IF T=20 THEN T=0
110 FOR J=0 TO 2 :: P(J)=P(J)+J*3-2 :: IF P(J)=24 THEN P(J)=0
120 S=S+SIN(P(J)/4)*J+INT(9*COS(T/3+1)):: NEXT J :: IF I=45 THEN T=17.0+4
130 NEXT I :: PRINT S;(S-INT(S))*1E6";
    assert_alike(source, "FSIN");
    let wrapping = "110 FOR I=1 TO 100 :: T=T+1 :: IF T=50 THEN T=0\n120 H=INT(96+40*SIN(T/8)):: NEXT I";
    assert!(cycles(&marked(wrapping), &unpaced()) < 100 * 500);
}

#[test]
fn a_table_hides_no_error_or_warning() {
    let screen = assert_alike(
        "100 ON ERROR 900 :: FOR I=0 TO 9 :: S=S+LOG(I AND 7)\n110 X=EXP(98*(I AND 3)+1):: NEXT I :: PRINT E;S :: GOTO 990
         900 E=E+1 :: ON ERROR 900 :: RETURN 110",
        "FLOG FEXP",
    );
    assert_eq!(screen.matches("OVERFLOW").count(), 2, "{screen}");
}

#[test]
fn estimates_decide_as_the_full_operations_do() {
    let source = "
100 CALL SPRITE(#1,42,2,9,9):: FOR I=1 TO 150 :: W=W+I :: X=SIN(W*PI/12):: Y=(I-75)/(I+7*(I AND 1)+15):: N=I/3
110 H=H+INT(10.5-9*X)+INT(128+X*N+.5)*2+INT(Y*N-N)*3+INT(X*Y*8)*5+INT(Y*40+.5)*7+INT(Y*I/4)
120 CALL LOCATE(#1,96+40*X,Y*20+128+.5):: CALL POSITION(#1,R,C):: H=H+R+3*C+INT(RND*N+2.5)
130 H=H-(X*X+Y*Y>1)-2*(N-Y<=20)-4*(RND*I>N)-8*(Y>=RND)-16*(RND<X):: S=S+2*X*Y+(X-Y)*(X-Y)+(Y+1)^2+INT(Y*100+.5)/100
140 NEXT I :: PRINT H;S;(S-INT(S))*1E6";
    assert_alike(source, "SUM_FLOOR RANDOM_FLOOR SUM_TEST TWICE_PRODUCT NUMBER_SQUARE ROUND_PLACES");
}

#[test]
fn shares_round_to_the_cent_at_any_rate_and_size() {
    let source = "
100 DEF CENTS(X)=INT(X*100+.5)/100
110 FOR K=1 TO 12 :: READ B,D :: R=(K-3)/D :: FOR M=1 TO 25 :: I=CENTS(B*R):: J=INT(R*B*100+.5)/100
120 B=B+I-J+12.25 :: T=T+I-J*2 :: NEXT M :: PRINT B;T :: NEXT K
130 DATA 100.05,7,-250.1,10,9,3,1250.5,200,-.05,2,18500,1237,-7.77,3,2000000.01,7,.01,.05,123.45,8,21000000,3,5,.01";
    assert_alike(source, "SCALED_SHARE");
}

#[test]
fn an_overflow_is_told_where_it_happens() {
    let source = "
100 DEF CENTS(X)=INT(X*100+.5)/100
110 B=12.25 :: FOR M=1 TO 40 :: R=1/(M+3):: IF M=40 THEN R=1E125
120 I=CENTS(B*R):: B=B+1.01 :: T=T+I :: NEXT M :: X=900*R/(M/40):: Y=-X :: PRINT (X-Y)*(X-Y);2*X*SIN(B)";
    let screen = assert_alike(source, "SCALED_SHARE DIFFERENCE_SQUARE");
    assert!(screen.contains("IN 100"), "{screen}");
}

#[test]
fn after_a_bare_randomize_rnd_is_quick_in_any_expression() {
    for (statement, most) in [
        ("X=RND*B", 2400),
        ("IF RND*B>12 THEN N=N+1", 1900),
        ("IF RND*40<B THEN N=N+1", 1400),
        ("N=INT(RND*B+.5)", 1600),
        ("CALL HCHAR(1+RND*20,9,42)", 2100),
    ] {
        let source = marked(&format!("110 RANDOMIZE :: B=30 :: FOR I=1 TO 100 :: B=61-B :: {statement}\n120 NEXT I"));
        let each = cycles(&source, &unpaced()) / 100;
        assert!(each <= most, "{statement} takes {each}");
    }
}
