//! The probe cartridges, against the screens, pictures and cycles recorded under MAME.
//! The screen of `vram4k` is worked out from the video chip's published table of addresses, which MAME lacks.

use std::fs;
use std::path::{Path, PathBuf};

use tms9900::asm::{Options, assemble_with};
use xb99::run::{Machine, Session, Step, rgb};

fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/console/probes").join(name)
}

fn dots(png: &Path) -> Vec<u8> {
    let mut reader = png::Decoder::new(fs::File::open(png).unwrap()).read_info().unwrap();
    let mut dots = vec![0; reader.output_buffer_size()];
    reader.next_frame(&mut dots).unwrap();
    dots
}

fn check(name: &str) {
    let read = |name: &str| fs::read(recorded(name)).map_err(|error| error.to_string());
    let result = |kind: &str| fs::read_to_string(recorded(&format!("{name}.{kind}"))).ok();
    let program = assemble_with(&result("a99").unwrap(), &Options { copy: Some(&read), ..Options::default() }).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let cart = folder.path().join("probe8.bin");
    fs::write(&cart, program.image().1).unwrap();

    let mut session = Session::new(Machine { cart: Some(cart), ..Machine::default() }.build().unwrap());
    session.set_limit(60.0);
    let steps = format!("boot:2\n{}frames:6", result("steps").unwrap_or("done\n".into()));
    session.steps(&steps.lines().map(|step| step.parse().unwrap()).collect::<Vec<Step>>()).unwrap();

    match result("screen") {
        Some(screen) => assert_eq!(session.screen(), screen),
        None => assert!(rgb(session.console.picture()) == dots(&recorded(&format!("{name}.png")))),
    }
    if let Some(expected) = result("cycles").map(|text| text.trim().parse::<u64>().unwrap()) {
        assert!(session.cycles().unwrap().abs_diff(expected) * 2000 <= expected, "{:?}", session.cycles());
    }
}

macro_rules! probes {
    ($($name:ident)*) => {
        $(#[test] fn $name() { check(stringify!($name)) })*
    };
}

probes!(alu banks bitmap graphics grom keys modes multi sprites tapein text timer timerzero timing vdpport vram4k waits);
