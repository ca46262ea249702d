//! Short decimals and long sums are held as integers, and give the results of radix-100 numbers even when they outgrow that.

use fastrand::Rng;
use xbcompiler::{Optimisation, Options};

use crate::harness::{at_level, compile, cycles, marked, run_basic, run_with};

const VARIABLES: [&str; 7] = ["X", "Y", "U", "V", "S", "A(J)", "A(2)"];
const CONSTANTS: [&str; 14] =
    [".5", ".25", "-.4", "1.5", ".1", "2", "3", "-7", "100", "12.75", "1000", "32000", ".05", "54321"];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn statement(rng: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| pick(rng, &VARIABLES));
    let [k, l] = [(); 2].map(|()| pick(rng, &CONSTANTS));
    let relation = pick(rng, &["<", ">", "=", "<=", ">=", "<>"]);
    match rng.u8(..20) {
        0..3 => format!("{a}={a}+{b}"),
        3..6 => format!("{a}={a}+({k})"),
        6 => format!("{a}={a}-{b}+({k})*I"),
        7 => format!("{a}={b}*{}", pick(rng, &["2", "-1", "3", "10"])),
        8 | 9 => format!("IF {a}{relation}({k})THEN {b}={l}"),
        10 => format!("IF {a}-{b}{relation}{c} THEN H=H+1"),
        11 => format!("{a}={}({b},{k})", pick(rng, &["MIN", "MAX"])),
        12 => format!("IF ABS({a})>({k})THEN {a}=({l})*SGN({a})"),
        13 => format!("N=INT(({a}+({k}))/{}):: T=T+N", pick(rng, &["8", "3", "10", ".5"])),
        14 => format!("IF {a}=INT({a})THEN H=H+100"),
        15 => format!("IF ABS({a})<200 THEN CALL LOCATE(#1,ABS({a})+1,9):: CALL POSITION(#1,R,C):: H=H+R"),
        16 => format!("{a}=I/{}", pick(rng, &["4", "8", "5", "20"])),
        17 => format!("{a}={b}-INT({b}/7)*7"),
        18 => format!("IF I=17 THEN {a}=VAL(\"{}\")", pick(rng, &[".333", "1E9", "-40000", "7", "1.000000000001"])),
        _ => format!("{a}=-{b}"),
    }
}

fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = String::from("1 ON WARNING NEXT :: CALL SPRITE(#1,65,2,9,9)\n2 FOR I=1 TO 30 :: FOR J=1 TO 3\n");
    for line in 0..rng.usize(3..12) {
        text += &format!("{} {}\n", 10 + line, statement(&mut rng));
    }
    let shown =
        ["X", "Y", "U", "V", "S", "A(1)", "A(2)", "A(3)", "T", "H"].map(|it| format!("{it};{it}*1E4-INT({it}*1E4)"));
    text + "90 NEXT J :: NEXT I\n"
        + &(91..).zip(shown).map(|(line, it)| format!("{line} PRINT {it}\n")).collect::<String>()
}

#[test]
fn scaled_variables_give_the_results_of_plain_ones() {
    let mut scaled = 0;
    for source in (0..150).map(program) {
        let [plain, fast] = [Optimisation::None, Optimisation::Speed].map(|level| run_with(&source, &at_level(level)));
        assert_eq!(plain, fast, "{source}");
        scaled += usize::from(!compile(source.as_bytes(), &Options::default()).program.scales.is_empty());
    }
    assert!(scaled > 75, "only {scaled} have a scale");
}

#[test]
fn a_long_sum_carries_and_then_leaves_the_integers() {
    let source = "1 FOR I=1 TO 100 :: FOR J=1 TO 3 :: S=S+30000*I :: D=D-12345.67 :: G=G+I*I*I*999 :: NEXT J :: NEXT I\n2 PRINT S:D:G";
    assert_eq!(run_basic(source), "454500000\n-3703701\n7.6431E+10");
}

#[test]
fn gravity_runs_at_the_speed_of_integers() {
    let fall = |step: &str, floor: &str| {
        let body = format!(
            "200 FOR I=1 TO 200 :: V=V+{step} :: Y=Y+V :: IF Y>{floor} THEN Y={floor} :: V=-V\n210 NEXT I :: CALL HCHAR(1,1,Y/999+65)"
        );
        cycles(&marked(&body), &Options::default())
    };
    let (fractions, integers) = (fall(".25", "150"), fall("1", "600"));
    assert!(fractions < 2 * integers, "{fractions} and {integers}");
}
