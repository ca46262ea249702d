//! Tables, estimates and fused routines give what the plain operations do, and in less time.

use fastrand::Rng;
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

#[test]
fn unpacked_numbers_have_the_same_digits() {
    let source = "
100 READ A,B :: FOR R=1 TO 5 :: FOR C=1 TO 7 :: U=(C-4)/2.3 :: V=(R-3)/1.7 :: K=0
110 T=U*U-V*V+A :: V=2*U*V+B :: U=T :: K=K+1 :: IF U>V THEN W=-W*U+.3
120 IF K<12 AND U^2+V^2<4 THEN 110
130 S=S+K+U*C :: NEXT C :: NEXT R :: PRINT S;U;V;W;(S-INT(S))*1E6 :: FOR I=1 TO 9 :: U=U*U*V+2.5 :: V=V*V+U :: NEXT I
140 PRINT U;V
150 DATA -.745,.113";
    assert_alike(&source.replace("TO 9", "TO 1"), "UNPACKED_SQUARE UNPACKED_SUM_TEST");
    let screen = assert_alike(source, "UNPACKED_MULTIPLY");
    assert!(screen.contains("OVERFLOW"), "{screen}");
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn statement(rng: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| pick(rng, &["X", "Y", "U", "V", "X", "Y", "A(J)"]));
    let k = pick(rng, &["2", "-3", ".5", "10.5", "100", ".37", "(1/3)", "J", "(T-9)", "0"]);
    let (relation, function) = (pick(rng, &["<", ">", "<=", ">=", "="]), pick(rng, &["SIN", "COS", "ATN", "EXP"]));
    match rng.u8(..22) {
        0..3 => format!("{a}={b}*{c}+({k})"),
        3 | 4 => format!("{a}={b}*{b}-{c}^2+{a}/7"),
        5 => format!("{a}=2*{b}*{c}-({k})*{a}"),
        6 => format!("{a}=({a}-{b})*({a}-{b})+{}", pick(rng, &["0", ".1", "I"])),
        7 => format!("{a}=-{b}*I"),
        8 => format!("{a}={b}"),
        9 => format!("{a}={k}"),
        10 => format!("IF {a}*{a}+{b}*{b}{relation}{k} THEN H=H+1"),
        11 => format!("IF {a}{}{b}{relation}{} THEN H=H+3", pick(rng, &["+", "-", "*"]), pick(rng, &[k, c])),
        12 => format!("H=H+INT({k}{}{a}*{b}{})", pick(rng, &["+", "-"]), pick(rng, &["", "+.5"])),
        13 => format!("H=H+INT({a}*({k})+.5)+INT({b}/8)"),
        14 => format!("{a}=INT({b}*{c}*100+.5)/100"),
        15 => format!("W=T/8 :: {a}={b}*{function}(W)+({k})*{function}(T/9)"),
        16 => format!("{a}={function}({b})*({k})"),
        17 => format!("IF ABS({a})<3 THEN CALL LOCATE(#1,90+{a}*20,{a}*9+99.5):: CALL POSITION(#1,R,C):: H=H+R*C"),
        18 => format!("IF RND*({k}){relation}{a} THEN H=H+INT(RND*{b}+{k})"),
        19 => format!("M=M+INT(M*{a}*100+.5)/100+1.25 :: IF ABS(M)>9999 THEN M=7.05"),
        20 => format!("{a}=FN({b})"),
        _ => format!("CALL S({a},({b}))"),
    }
}

fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let limit = pick(&mut rng, &["9", "9", "999", "1E9"]);
    let mut text = format!(
        "1 DEF FN(Z)=Z*Z*.9-Z
         2 ON WARNING NEXT :: CALL SPRITE(#1,65,2,9,9):: X=1/7 :: Y=-.61 :: U=SQR(2):: V=1.5
         3 FOR I=1 TO 12 :: FOR J=1 TO 3 :: T=T+1 :: IF T{}20 THEN T=0\n",
        pick(&mut rng, &["=", ">"])
    );
    let bounded = |it: &str| format!("IF {it}>{limit} OR {it}<-{limit} THEN {it}=.7");
    for line in 0..rng.usize(2..9) {
        text += &format!("{} {}\n", 10 + line, statement(&mut rng));
    }
    let shown = ["X", "Y", "U", "V", "A(J)"];
    text.extend((50..).zip(shown).map(|(line, it)| format!("{line} {}\n", bounded(it))));
    text += "90 NEXT J :: NEXT I :: J=2 :: PRINT H;M\n";
    text.extend((91..).zip(shown).map(|(line, it)| format!("{line} PRINT {it};{it}*1E6-INT({it}*1E6)\n")));
    text + "99 SUB S(P,Q):: P=P*Q+P*P :: SUBEND\n"
}

#[test]
fn seeded_mixes_of_these_forms_give_the_plain_results() {
    let mut unpacked = 0;
    for source in (0..40).map(program) {
        let [plain, fast] = [Optimisation::None, Optimisation::Speed]
            .map(|optimisation| run_with(&source, &Options { optimisation, ..unpaced() }));
        assert_eq!(plain, fast, "{source}");
        unpacked += usize::from(compile(source.as_bytes(), &unpaced()).symbols.contains_key("UNPACKED_PRODUCT"));
    }
    assert!(unpacked >= 3, "only {unpacked} are unpacked");
}
