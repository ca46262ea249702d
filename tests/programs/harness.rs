use xb99::run::{Ending, Machine, Program, Session, Step};
use xbcompiler::diagnostic::Report;
use xbcompiler::output::{Member, cartridge};
use xbcompiler::{Compiled, Optimisation, Options, forms};

pub const LEVELS: [Optimisation; 3] = [Optimisation::None, Optimisation::Size, Optimisation::Speed];

pub fn at_level(optimisation: Optimisation) -> Options {
    Options { optimisation, ..Options::default() }
}

pub fn compile(source: &[u8], options: &Options) -> Compiled {
    let mut report = Report::default();
    let source = forms::read(source, &mut report);
    xbcompiler::compile(&source, options, &mut report).unwrap_or_else(|| panic!("{:?}", report.diagnostics()))
}

pub fn start(compiled: &Compiled, machine: &Machine) -> Session {
    let member = || Member::compiled("PROG".parse().unwrap(), compiled);
    let rom = (!compiled.store.is_empty() || !compiled.banks.is_empty()).then(|| cartridge(&[member()]).unwrap());
    let mut session = Session::new(Machine { rom, ..machine.clone() }.build().unwrap());
    session.start(&Program::from(compiled)).unwrap();
    session.set_limit(600.0);
    session
}

/// The screen's rows that have any text, without their margins.
pub fn text_of(screen: &str) -> String {
    screen.lines().map(str::trim).filter(|row| !row.is_empty()).collect::<Vec<_>>().join("\n")
}

pub fn run_with(source: &str, options: &Options) -> (String, Ending) {
    let mut session = start(&compile(source.as_bytes(), options), &Machine::default());
    let ending = session.run_to_end().unwrap_or_else(|error| panic!("{error}\n{source}\n{}", session.screen()));
    (text_of(&session.screen()), ending)
}

/// What a program leaves on the screen, which must be the same at every level of optimisation.
pub fn run_basic(source: &str) -> String {
    let [plain, rest @ ..] = LEVELS.map(|level| run_with(source, &at_level(level)));
    for (other, level) in rest.iter().zip(&LEVELS[1..]) {
        assert!(*other == plain, "{source}\nunoptimised:\n{}\n{level:?}:\n{}", plain.0, other.0);
    }
    plain.0
}

/// Lines from 110 to 890, between the two marks.
pub fn marked(body: &str) -> String {
    format!("10 CALL INIT\n100 CALL LOAD(-31744,222)\n{body}\n900 CALL LOAD(-31744,221)\n910 GOTO 910\n")
}

/// The cycles between a program's marks.
pub fn cycles(source: &str, options: &Options) -> u64 {
    let mut session = start(&compile(source.as_bytes(), options), &Machine::default());
    session.steps(&[Step::Done]).unwrap();
    session.cycles().unwrap()
}
