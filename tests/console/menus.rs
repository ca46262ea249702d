//! The open firmware's menu of disks and its loader, and the fonts.

use disks::{Disk, Geometry, Image, TiFile};
use xb99::run::{Machine, Session, Step};

use crate::harness::{Bench, ea5, on_each_firmware};

/// A program in two files, of which the second has the text that the first shows.
pub fn greeter() -> [Vec<u8>; 2] {
    let mut first = ea5(" LI R0,>0040\n MOVB R0,@>8C02\n SWPB R0\n MOVB R0,@>8C02\n LI R1,>2000\n\
                         L MOVB *R1+,@>8C00\n CI R1,>2005\n JNE L\n JMP $");
    first[..2].fill(0xFF);
    [first, b"\0\0\0\x0B\x20\0HELLO".to_vec()]
}

pub fn disk_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut image = Image::format(&"GAMES".parse().unwrap(), Geometry::SSSD);
    files
        .iter()
        .for_each(|(name, bytes)| image.write(&name.parse().unwrap(), &TiFile::program(bytes).unwrap()).unwrap());
    image.into_bytes()
}

#[test]
fn the_disk_menu_lists_and_starts_only_first_files() {
    let folder = tempfile::tempdir().unwrap();
    let (disk, [first, second]) = (folder.path().join("games.dsk"), greeter());
    let files: [(&str, &[u8]); 4] =
        [("BASIC", b"\x12\x34 and so on"), ("HI1", &first), ("HI1A", &first), ("HI2", &second)];
    std::fs::write(&disk, disk_of(&files)).unwrap();
    // With TI's ROMs at hand, the open console also runs TI's disk DSR.
    let seen = on_each_firmware(|machine| {
        let mut config = machine.setup().unwrap().config;
        config.firmware =
            emu::Firmware { disk_controller: config.firmware.disk_controller, ..workbench::firmware::open() };
        let mut session = Session::new(emu::Console::new(&config).unwrap());
        let image = Image::from_bytes(std::fs::read(&disk).unwrap()).unwrap();
        session.console.insert_disk(1, emu::Drive::image(image, |_: &[u8]| Ok(())));
        session.set_limit(120.0);
        let steps = "boot:1 wait:programs type:2 wait:DSK2 sleep:1 type:b wait:Cannot screen type:x wait:DSK2 sleep:1 type:a wait:HELLO";
        session.steps(&steps.split(' ').map(|step| step.parse().unwrap()).collect::<Vec<Step>>()).unwrap();
        session
            .output
            .lines()
            .map(|row| row.trim_matches([' ', '~']))
            .filter(|row| !row.is_empty())
            .collect::<Vec<_>>()
            .join("|")
    });
    assert_eq!(seen, "PROGRAMS ON DSK2|A HI1|B HI1A|Cannot load HI1B|1 2 3: DRIVE    SPACE: MORE");
}

#[test]
fn the_vectors_lead_to_the_fonts_usual_places() {
    let word = |at: u16| u16::from_be_bytes([0, 1].map(|half| roms_open::CONSOLE_GROM[usize::from(at + half)]));
    assert_eq!([0x16, 0x18, 0x4A].map(|vector| word((word(vector) & 0x1FFF) + 3)), [0x04B4, 0x06B4, 0x0874]);
    assert_eq!(Bench::new(&Machine::default(), "").vram(0x0A08, 8), [&[0], roms_open::glyph('A')].concat());
}

#[test]
fn the_launcher_may_start_between_the_halves_of_an_address() {
    let mut bench = Bench::new(&Machine::default(), " MOVB R0,@>9C02\n MOVB R0,@>8C02");
    bench.run();
    bench.poke_vram(0, &[0xFF; 0x1000]);
    bench.poke(roms_open::LAUNCHER_START, roms_open::LAUNCHER);
    bench.session.console.cpu.pc = roms_open::LAUNCHER_START;
    bench.session.steps(&["sleep:1".parse().unwrap()]).unwrap();
    assert_eq!(bench.vram(0, 768), [b' '; 768]);
    assert_eq!(bench.vram(0x0A08, 8), [&[0], roms_open::glyph('A')].concat());
}

#[test]
fn a_gpllnk_loads_a_font_and_returns() {
    on_each_firmware(|machine| {
        let mut bench = Bench::new(&machine, include_str!("gpllnk.a99"));
        let stack = bench.ram(0x8373, 1);
        bench.run();
        assert_eq!((bench.vram(0x1108, 8), bench.ram(0x8373, 1)), (bench.vram(0x0A08, 8), stack));
        String::new()
    });
}
