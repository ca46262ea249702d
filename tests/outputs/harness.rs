use disks::{Disk, FileKind, Image, TiFile};
use xb99::host::Host;
use xb99::run::{Machine, Program, Session};

use crate::scratch::Scratch;

pub const HELLO: &[u8] = b"10 PRINT \"HELLO\";1/4\n";

/// The program, made so much longer by DATA that it reads last.
pub fn padded(program: &[u8], bytes: usize) -> Vec<u8> {
    let data: String = (0..bytes / 100).map(|row| format!("{} DATA {}\n", 2000 + row, "X".repeat(99))).collect();
    [b"1 READ P$\n", program, data.as_bytes()].concat()
}

pub fn words(screen: &str) -> String {
    screen.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn image(scratch: &Scratch, name: &str) -> Image {
    let image = Image::from_bytes(scratch.read(name)).unwrap();
    assert!(image.check().is_empty());
    image
}

pub fn names(disk: &dyn Disk) -> String {
    disk.catalog().unwrap().iter().map(|entry| entry.name.to_string()).collect::<Vec<_>>().join(" ")
}

pub fn shows(scratch: &Scratch, arguments: &str) -> String {
    words(&scratch.run(&format!("run {arguments} --headless --limit 60")).unwrap())
}

/// Does what XB does with a program that hides code: loads it to end at >FFE7, and goes where it pokes >2000.
pub fn start_as_xb(file: &TiFile, machine: &Machine) -> Session {
    let memory = match file.kind() {
        FileKind::Program => file.bytes()[8..].to_vec(),
        _ => file.records().unwrap()[1..].concat(),
    };
    let line = memory.windows(4).position(|text| text == b"8192").unwrap();
    let numbers = memory[line..].split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let entry = numbers.skip(1).take(2).map(|digits| str::from_utf8(digits).unwrap().parse::<u8>().unwrap());
    let jump = [0, 0, 0, 10, 0x3F, 0xFC, 0x04, 0x60].into_iter().chain(entry).collect();
    let mut session = Session::new(machine.build().unwrap());
    session.start(&Program { files: vec![jump], ..Program::default() }).unwrap();
    session.console.board.poke((0xFFE8 - memory.len()) as u16, &memory);
    session.set_limit(60.0);
    session
}

/// As `xb99 run` starts it.
pub fn started(scratch: &Scratch, file: &str, machine: &Machine) -> Session {
    let launch = machine.launch(Some(&scratch.0.path().join(file)), &Default::default(), false).unwrap();
    let mut session = launch.start(&Host).unwrap();
    session.set_limit(60.0);
    session
}
