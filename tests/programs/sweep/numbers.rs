//! The numeric functions.

use super::{Sweep, each};
use crate::harness::run_basic;

const ARGUMENTS: &str = "0 1 -1 .5 -.5 2 -2.5 3.99 .002 -.002 1E-10 1E-120 -1E-120 10 100 -100 181 294 295 -290 -296 \
                         32767 32768 -32768 -32768.5 123456.789 1E9 1.5E10 1.6E10 -99999999999.5 1E14 1E127 -1E127";

/// Six digits of any size, as the last digits of a function are not the interpreter's.
const SHOW: &str = "PRINT USING \"##.#####^^^^^\":";

#[test]
fn functions() {
    let mut sweep = Sweep::new("functions");
    for argument in ARGUMENTS.split_whitespace() {
        let exact =
            format!("PRINT ABS({argument});INT({argument});SGN({argument});MAX({argument},1);MIN({argument},1)");
        sweep = sweep
            .cases([exact, format!("X=VAL(\"{argument}\"):: PRINT ABS(X);INT(X);SGN(X);MAX(X,1);MIN(X,1);-X")])
            .cases(each(&format!("{SHOW}%(X)"), ["SQR", "EXP", "LOG", "SIN", "COS", "TAN", "ATN"]))
            .cases(each(&format!("{SHOW}%"), ["X^2", "X^-3", "X^.5", "X^-1.5", "2^X", "(-2)^X", "0^X", ".5^X", "X^X"]));
    }
    let angles = ["100", "-123.456", "5000", "-1E5", "1E6", "123456789"];
    sweep = sweep.cases(each("PRINT USING \"##.########\":SIN(%),COS(%)", angles));
    let seeds = ["0", "1", "2", "1.5", "-1", "99", "100", "12345", "1E20", "1E-20", "3.14159265359"];
    sweep.cases(each("RANDOMIZE % :: PRINT RND;INT(RND*6);INT(RND*32767);INT(1E5*RND);INT(RND*-6)", seeds)).check();
}

#[test]
fn functions_at_the_small_end_of_the_range() {
    let bases = ["1E-126", "99E-128", "1E-127", "1E-128", "-1E-127"];
    let powers = bases.map(|base| each(&format!("X={base} :: {SHOW}X^%"), [".5", ".01", "(-.5)", "1", "40000"]));
    let exponents = ["-199.9", "-200", "-290.126", "-292.428", "-292.429", "-294", "-299.9", "200", "294.7"];
    Sweep::new("small-end")
        .cases(powers.concat())
        .cases(each(&format!("X=% :: {SHOW}EXP(X),EXP(X)*1E-99^SGN(X)"), exponents))
        .cases(each(&format!("{SHOW}1E-100^%*1E99"), ["1.26", "1.269", "1.271"]))
        .check();
}

/// What is near a whole number, and is not one, stays so.
#[test]
fn near_misses() {
    let cases = [
        "PRINT INT(LOG(1000)/LOG(10));INT(LOG(999999999)/LOG(10));INT(LOG(9999999999)/LOG(10))",
        "PRINT INT(SQR(1E12-1));INT(SQR(99999999)/2);INT(EXP(1E-9)*1E9);INT(100*SIN(PI/6))",
        "PRINT INT(4/3*3);1/3*3;INT(SQR(16))/3*3;2^2/3*3",
    ];
    Sweep::new("near-misses").cases(cases).check();
}

/// The interpreter has each of these right for some N, so here they must be right for all.
#[test]
fn identities_give_whole_and_short_numbers() {
    let identities = [
        "EXP(LOG(N))=N",
        "EXP(LOG(N*997))=N*997",
        "EXP(LOG(N/100))=N/100",
        "LOG(EXP(N/100))=N/100",
        "EXP(L)=N",
        "R*R=N",
        "EXP(3*LOG(N))=N^3",
        "EXP(LOG(N)+LOG(7))=N*7",
        "INT(LOG(10^N)/LOG(10))=N",
        "LOG(2^N)/LOG(2)=N",
        "INT(F(3^N))=N",
        "SQR(N)^2=N",
        "SQR(N)*SQR(4*N)-2*N=0",
        "(N^(1/3))^3=N",
        "TAN(ATN(N))=N",
        "ATN(TAN(N*PI/180))*180/PI=N",
        "SIN(N)^2+COS(N)^2=1",
        "SQR((N*COS(N))^2+(N*SIN(N))^2)=N",
        "-N*SIN(PI/6)=-N/2",
        "TAN(45*PI/180)=1",
    ];
    let mut source = String::from("1 DEF F(X)=LOG(X)/LOG(3)\n2 FOR N=1 TO 80 :: L=LOG(N):: R=SQR(N)\n");
    for (line, identity) in (10..).zip(identities) {
        source += &format!("{line} IF NOT({identity})THEN PRINT \"{identity}\";N\n");
    }
    assert_eq!(run_basic(&(source + "99 NEXT N :: PRINT \"DONE\"")), "DONE");
}
