//! The tables of `docs/performance.md`: compiled programs' cycles and sizes, beside their peers'.
//!
//!     cargo bench --bench compiled
//!
//! With `TI_ROMS` set (the console's ROMs and `extended_basic.rpk`), it runs on TI's firmware, and also times the
//! programs in `benches/programs` and the statements in `benches/statements.txt` beside the interpreter. With `XB256`
//! and `TML` set too (the TIFILES programs that load those packages), it times `benches/xb256.txt` and `benches/tml.txt`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use disks::{Disk, Folder};
use xb99::run::{Machine, Program, Session, Step};
use xbcompiler::diagnostic::Report;
use xbcompiler::{Compiled, Optimisation, Options, Pace, forms, output};

/// The statement runs 50 times on line 120, on values that the compiler can't know.
const STATEMENT_LOOP: &str = r#"10 DIM V(9),W(9,9):: DEF D(N)=N
20 A=VAL("3"):: B=VAL("65"):: F=VAL("1.2345678"):: G=VAL("2.7182818")
30 A$=SEG$("ABCDEFG",A-2,9):: B$=STR$(B+58):: H$=SEG$("0123456789ABCDEF",A-2,16):: L$=RPT$(H$,A*4):: M$=L$&B$
100 CALL LOAD(-31744,222)
110 FOR I=1 TO 50
130 Z=Z+1 :: NEXT I :: CALL LOAD(-31744,221):: PRINT X;X$;Y;Z;V(1):: END
950 RETURN
960 DATA 12
970 SUB S(P):: SUBEND
"#;

/// Each list of statements, with the statement that comes first and the variable that names its package's loader.
const LISTS: [(&str, &str, Option<&str>); 3] = [
    ("statements.txt", "CALL INIT", None),
    ("xb256.txt", "CALL LINK(\"SCRN2\")", Some("XB256")),
    ("tml.txt", "CALL LINK(\"CLEAR\")", Some("TML")),
];

fn roms() -> Option<PathBuf> {
    std::env::var_os("TI_ROMS").map(PathBuf::from)
}

/// With no pacing, since a game or a timing loop would keep the interpreter's time.
fn compile(text: &[u8], optimisation: Optimisation) -> Result<Compiled> {
    let report = &mut Report::default();
    xbcompiler::compile(
        &forms::read(text, report),
        &Options { optimisation, pace: Some(Pace::Off), ..Options::default() },
        report,
    )
    .context("it doesn't compile")
}

/// The cycles between the marks, and the screen.
fn finish(mut session: Session, steps: &[Step]) -> Result<(f64, String)> {
    session.set_limit(1000.0);
    session.steps(steps)?;
    Ok((session.cycles().context("no marks")? as f64, session.screen()))
}

fn compiled(text: &[u8], optimisation: Optimisation) -> Result<(f64, String)> {
    let mut session = Session::new(Machine { roms: roms(), ..Machine::default() }.build()?);
    session.start(&Program::from(&compile(text, optimisation)?))?;
    finish(session, &[Step::Done])
}

fn interpreted(text: &[u8], roms: &Path, package: Option<&Path>) -> Result<(f64, String)> {
    let disk = tempfile::tempdir()?;
    let file = forms::save(&forms::read(text, &mut Report::default()).tokens, &[], forms::SaveAs::Program)?;
    Folder::open(disk.path())?.write(&if package.is_some() { "PROGRAM" } else { "LOAD" }.parse()?, &file)?;
    let mut steps = vec!["boot:2"];
    if let Some(loader) = package {
        fs::copy(loader, disk.path().join("PACKAGE"))?;
        steps.extend(["wait:READY", "sleep:1", "type:RUN \"DSK1.PACKAGE\"\n", "sleep:12", "type:\n", "sleep:3"]);
        steps.push("type:RUN \"DSK1.PROGRAM\"\n");
    }
    let steps: Vec<Step> = steps.iter().chain(&["done"]).map(|step| step.parse()).collect::<Result<_, _>>()?;
    let (cart, disks) = (Some(roms.join("extended_basic.rpk")), vec![disk.path().into()]);
    let machine = Machine { roms: Some(roms.into()), cart, disks, ..Machine::default() };
    finish(Session::new(machine.build()?), &steps)
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = ratios.map(f64::ln).collect();
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}

fn beside_peers(folder: &Path) -> Result<()> {
    println!(
        "| program | cycles | XB | JUWEL7 | CVBasic | `--opt size`: JUWEL7 | its bytes / JUWEL7's |\n|-|-:|-:|-:|-:|-:|-:|"
    );
    let mut rows = Vec::new();
    for line in fs::read_to_string(folder.join("peers.tsv"))?.lines().skip(1) {
        let cells: Vec<&str> = line.split('\t').collect();
        let [xb, juwel, cvbasic, bytes] = [1, 2, 3, 4].map(|column| cells[column].parse::<f64>().ok());
        let text = fs::read(folder.join(cells[0]).with_extension("bas"))?;
        let (fast, small) = (compiled(&text, Optimisation::Speed)?.0, compiled(&text, Optimisation::Size)?.0);
        let member = output::Member::compiled(output::AUTOSTART.parse()?, &compile(&text, Optimisation::Size)?);
        let size = output::option5(&member.segments).concat().len() as f64;
        let over = |peer: Option<f64>, ours: f64| peer.map(|peer| peer / ours);
        let ratios = [over(xb, fast), over(juwel, fast), over(cvbasic, fast), over(juwel, small)];
        let shown = ratios.map(|ratio| ratio.map_or(String::new(), |ratio| format!("{ratio:.1}x"))).join(" | ");
        println!(
            "| {} | {fast} | {shown} | {} |",
            cells[0],
            bytes.map_or(String::new(), |bytes| format!("{:.2}", size / bytes))
        );
        rows.push(ratios);
    }
    let means = [0, 1, 2, 3].map(|column| format!("{:.1}x", geometric_mean(rows.iter().filter_map(|row| row[column]))));
    println!("| geometric mean | | {} | |\n", means.join(" | "));
    Ok(())
}

fn beside_interpreter(folder: &Path, roms: &Path) -> Result<()> {
    println!("| program | cycles | XB |\n|-|-:|-:|");
    let mut paths =
        fs::read_dir(folder.join("programs"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let text = fs::read(&path)?;
        let (ours, theirs) = (compiled(&text, Optimisation::Speed)?, interpreted(&text, roms, None)?);
        ensure!(ours.1 == theirs.1, "{} gives\n{}and not\n{}", path.display(), ours.1, theirs.1);
        println!("| {} | {} | {:.1}x |", path.file_stem().unwrap_or_default().display(), ours.0, theirs.0 / ours.0);
    }
    Ok(())
}

fn statements(list: &Path, first: &str, roms: &Path, package: Option<&Path>) -> Result<()> {
    println!("\n| statement | XB's cycles | compiled | XB |\n|-|-:|-:|-:|");
    let time = |statement: &str| -> Result<[f64; 2]> {
        let text = format!("{STATEMENT_LOOP}5 {first}\n120 {statement}\n").into_bytes();
        Ok([interpreted(&text, roms, package)?.0 / 50.0, compiled(&text, Optimisation::Speed)?.0 / 50.0])
    };
    let idle = time("REM")?;
    for statement in fs::read_to_string(list)?.lines() {
        let [theirs, ours] = time(statement)?;
        let (theirs, ours) = (theirs - idle[0], (ours - idle[1]).max(1.0));
        println!("| `{statement}` | {theirs:.0} | {ours:.0} | {:.1}x |", theirs / ours);
    }
    Ok(())
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    beside_peers(&root.join("tests/conformance/bench"))?;
    let Some(roms) = roms() else { return Ok(()) };
    beside_interpreter(&root.join("benches"), &roms)?;
    for (list, first, variable) in LISTS {
        let package = variable.and_then(std::env::var_os).map(PathBuf::from);
        if variable.is_some() == package.is_some() {
            statements(&root.join("benches").join(list), first, &roms, package.as_deref())?;
        }
    }
    Ok(())
}
