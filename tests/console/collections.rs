//! The forms in which collections hold their programs.

use std::io::{Cursor, Write};

use disks::SECTOR;
use emu::{Banking, Cartridge, Expansion};
use xb99::run::{Machine, Session};

use crate::cli::Folder;
use crate::harness::{Bench, hex, on_each_firmware};
use crate::menus::{disk_of, greeter};

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A GROM whose program is called `title`, and shows the text at >6100 in ROM.
fn grom(title: &str) -> Vec<u8> {
    let name = format!("TEXT >{:02X},'{title}'", title.len());
    let source = format!(" AORG >6000\n DATA >AA01,0,0,A,0,0\nA DATA 0,GO\n {name}\nGO MOVE 5,@>6100,V@0\nSTAY B STAY");
    gpl::assemble(&source, &[]).unwrap().image().1
}

fn rom() -> Vec<u8> {
    [&[0; 0x100][..], b"HELLO"].concat()
}

fn shown(name: &str, bytes: &[u8]) -> String {
    let run = format!("run --headless {name} --do sleep:2 --do screen");
    Folder::with(&[(name, bytes)]).xb99(&run).unwrap_or_else(|error| error).trim().into()
}

fn hello_disk() -> Vec<u8> {
    let [first, second] = greeter();
    disk_of(&[("HI1", &first), ("HI2", &second)])
}

#[test]
fn a_zip_file_is_its_cartridge_or_its_disk() {
    let (grom, rom) = (grom("GAME"), rom());
    assert_eq!(shown("a.zip", &zipped(&[("set/gameG.bin", &grom), ("set/gameC.bin", &rom), ("notes", b"")])), "HELLO");
    assert_eq!(shown("a.zip", &zipped(&[("phm1g3.bin", &grom), ("phm1c.bin", &rom)])), "HELLO");
    assert_eq!(shown("a.zip", &zipped(&[("hi.dsk", &hello_disk())])), "HELLO");
    assert!(shown("a.zip", &zipped(&[("aG.bin", &grom), ("bG.bin", &grom)])).contains("it holds 2 cartridges"));
    assert!(shown("a.zip", &zipped(&[("../aG.bin", &grom)])).contains("it holds no cartridge"));
    let names: Vec<String> = (0..257).map(|number| number.to_string()).collect();
    let many: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &[][..])).collect();
    assert!(shown("a.zip", &zipped(&many)).contains("more than 256 files"));
    assert!(shown("a.zip", &zipped(&[("big8.bin", &vec![0; (64 << 20) + 1])])).contains("more than 64 MB"));
}

#[test]
fn a_ctg_of_each_version_runs_and_a_cut_one_is_refused() {
    let file =
        |parts: &[&[u8]]| [format!("{:\0<80}", "TI-99/4A Module - GAME\n\x1A").as_bytes(), &parts.concat()].concat();
    let grom = grom("GAME");
    let runs = |bytes: &[u8], size: usize| {
        let [literal, repeat] = [bytes.len(), size - bytes.len() + 0x8000].map(|count| (count as u16).to_le_bytes());
        [&literal[..], bytes, &repeat, &[0]].concat()
    };
    let (rom_runs, grom_runs) = (runs(&rom(), 0x1000), runs(&grom, 0x2000));
    // Clear, 22 codes for ever longer runs of zeros, three more zeros, the text, and the end
    let codes = [256, 0].into_iter().chain(258..279).chain([259]).chain(b"HELLO".map(u16::from)).chain([257]);
    let bits: Vec<u8> = codes.flat_map(|code| (0..9).rev().map(move |bit| (code >> bit & 1) as u8)).collect();
    let lzw: Vec<u8> =
        bits.chunks(8).map(|bits| bits.iter().zip((0..8).rev()).map(|(bit, at)| bit << at).sum()).collect();
    let bank = [&[2, 0, lzw.len() as u8], &lzw[..]].concat();
    let versions = [
        file(&[
            &[0x86, 1, 1, 0, 0x10, 0, 0, 0, 0, 0, 0],
            &rom_runs,
            &[0x93, 1, 1, 0, 0x20, 0, 0, 0, 0, 0, 0],
            &grom_runs,
        ]),
        file(&[&[0x10, 0, 0, 6, 1, 2], &rom_runs, &[19, 1, 2], &grom_runs]),
        file(&[&[0x20, 0, 0, 6, 1, 2, 0, lzw.len() as u8], &lzw, &[19, 1, 2, 0x80, grom.len() as u8], &grom]),
        // Four banks, by their count and by its length in bits
        file(&[&[0x20, 0, 0, 6, 4], &bank.repeat(4), &[19, 1, 2, 0x80, grom.len() as u8], &grom]),
        file(&[&[0x20, 0, 0, 6, 3], &bank.repeat(4), &[19, 1, 2, 0x80, grom.len() as u8], &grom]),
    ];
    for bytes in versions {
        assert_eq!(shown("a.ctg", &bytes), "HELLO");
        assert!(shown("a.ctg", &bytes[..bytes.len() - 2]).contains("it is damaged"));
    }
}

#[test]
fn a_set_runs_from_its_rom_though_the_header_is_in_its_grom() {
    let folder = Folder::with(&[("GAMEC.BIN", &rom()), ("GAMEG.BIN", &grom("GAME"))]);
    assert_eq!(folder.xb99("run --headless GAMEC.BIN --do sleep:2 --do screen").unwrap().trim(), "HELLO");
}

#[test]
fn js99ers_files_run() {
    let cartridge = format!(r#"{{"rom": ["{}"], "grom": ["{}"]}}"#, hex(&rom()), hex(&grom("GAME")));
    assert_eq!(shown("a.json", cartridge.as_bytes()), "HELLO");
    let [code, text] = greeter().map(|file| hex(&file[6..]));
    let blocks =
        format!(r#"[{{"address": "0x2000", "data": ["{text}"]}}, {{"address": "0xA000", "data": ["{code}"]}}]"#);
    assert_eq!(
        shown("a.json", format!(r#"{{"startAddress": "0xA000", "memoryBlocks": {blocks}}}"#).as_bytes()),
        "HELLO"
    );
}

/// Each byte of a single-density track, with its clock bits.
fn track(number: usize, sectors: &[u8]) -> Vec<(u8, u8)> {
    let mut track = Vec::new();
    for sector in [0, 7, 5, 3, 1, 8, 6, 4, 2] {
        let fields = [(0xFE, &[number as u8, 0, sector as u8, 1][..]), (0xFB, &sectors[sector * SECTOR..][..SECTOR])];
        for (mark, bytes) in fields {
            track.extend([(0, 0xFF); 6].into_iter().chain([(mark, 0xC7)]));
            // The checksum looks like marks.
            track.extend(bytes.iter().chain(&[0xFE, 0xFB]).chain(&[0xFF; 11]).map(|&byte| (byte, 0xFF)));
        }
    }
    track.resize(3253, (0xFF, 0xFF));
    track
}

#[test]
fn track_images_are_read_and_never_written() {
    let tracks: Vec<_> = hello_disk().chunks(9 * SECTOR).enumerate().map(|(number, it)| track(number, it)).collect();
    let pc99: Vec<u8> = tracks.iter().flatten().map(|&(byte, _)| byte).collect();
    let mut hfe = b"HXCPICFE\0\x28\x01\x02\xFA\0\0\0\x07\0\x01\0".to_vec();
    hfe.resize(512, 0xFF);
    hfe.extend((0..40).flat_map(|track| [2 + 51 * track, 51 * 512]).flat_map(u16::to_le_bytes));
    hfe.resize(1024, 0xFF);
    for track in &tracks {
        let cells = |&(data, clock): &(u8, u8)| {
            let pair = move |bit: u8| (clock >> bit & 1) << 1 | (data >> bit & 1) << 3;
            [7, 5, 3, 1].map(|bit| pair(bit) | pair(bit - 1) << 4)
        };
        for block in track.iter().flat_map(cells).collect::<Vec<_>>().chunks(256) {
            hfe.extend(block);
            hfe.resize(hfe.len().next_multiple_of(512), 0);
        }
    }
    let short_gaps = tracks.iter().flat_map(|track| &track[..3202]).map(|&(byte, _)| byte).collect();
    let twice =
        hello_disk().chunks(9 * SECTOR).flat_map(|sectors| [sectors.to_vec(), sectors.to_vec()]).collect::<Vec<_>>();
    let doubled = twice.iter().enumerate().flat_map(|(number, it)| track(number, it)).map(|(byte, _)| byte).collect();
    for bytes in [pc99, short_gaps, doubled, hfe] {
        assert_eq!(shown("a.dsk", &bytes), "HELLO");
        let folder = Folder::with(&[("a.dsk", &bytes), ("p.bas", b"1 OPEN #1:\"DSK1.NEW\"")]);
        for command in ["disk add a.dsk p.bas", "run --headless p.bas --disk a.dsk", "build p.bas -o a.dsk"] {
            assert!(folder.xb99(command).is_err() && folder.read("a.dsk") == bytes, "{command}");
        }
    }
}

#[test]
fn object_code_runs_with_editor_assemblers_utilities() {
    // LI R0,0 / LI R1,TEXT / LI R2,5 / BLWP @VMBW / JMP $, and the text
    let records = [
        "00018        A0000B0200B0000B0201C0012B0202B0005B0420B0000B10FFB4845B4C4CB4F20F",
        "50000START 3000EVMBW  F",
        ":",
    ];
    assert_eq!(shown("a.obj", records.map(|record| format!("{record:80}")).concat().as_bytes()), "HELLO");
    assert!(shown("a.obj", records.join("\n").replace("VMBW", "ELSE").as_bytes()).contains("refers to ELSE"));
}

#[test]
fn our_own_xb_files_run() {
    let folder =
        Folder::with(&[("a.bas", b"1 PRINT \"ALONE\""), ("b.bas", b"1 PRINT \"FIRST\" :: STOP :: RUN \"DSK1.A\"")]);
    for (name, text) in [("a", "ALONE"), ("b", "FIRST")] {
        folder.xb99(&format!("build {name}.bas --format xb -o {name}")).unwrap();
        assert!(folder.xb99(&format!("run --headless {name}/{}", name.to_uppercase())).unwrap().contains(text));
    }
}

fn xb_file() -> Vec<u8> {
    let folder = Folder::with(&[("a.bas", b"1 PRINT \"ALONE\"")]);
    folder.xb99("build a.bas --format xb -o a").unwrap();
    folder.read("a/A")
}

fn altered_xb_file(call: &[u8; 4], other: &[u8; 4]) -> Vec<u8> {
    let mut file = xb_file();
    let at = file.windows(4).position(|name| name == call).unwrap();
    file[at..][..4].copy_from_slice(other);
    file
}

#[test]
fn code_in_an_xb_file_finds_xbs_screen_and_its_video_utilities() {
    let mut file = xb_file();
    let entry = xbcompiler::forms::wrapped(&file).unwrap();
    let (program, at) = (&entry.segments[0], usize::from(entry.entry - entry.segments[0].address));
    let at = file.windows(32).position(|bytes| bytes == &program.bytes[..32]).unwrap() + at;
    let source = format!(" AORG {}\n LI R0,33\n LI R1,'H'+>60*256\n BLWP @>2020\n JMP $", entry.entry);
    let code = tms9900::asm::assemble(&source).unwrap().image().1;
    file[at..][..code.len()].copy_from_slice(&code);
    let folder = Folder::with(&[("A", &file)]);
    let screen = folder.xb99("run --headless A --do sleep:1 --do screen --state s.json").unwrap();
    assert_eq!(screen.trim_end(), "\n H");
    let state: serde_json::Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
    assert_eq!(state["registers"], serde_json::json!([0, 0xE0, 0, 0x20, 0, 6, 0, 7]));
    let vram = |from: usize, to: usize| state["vram"].as_str().unwrap()[2 * from..2 * to].to_uppercase();
    assert_eq!((vram(0x541, 0x548), vram(0x80E, 0x810)), (hex(roms_open::glyph('H')), "0010".into()));
}

/// As xas99's --embed-xb writes it.
#[test]
fn an_xb_file_runs_as_long_records_without_a_header() {
    let program = disks::Headed::read(&xb_file()).unwrap().unwrap().file;
    let (head, memory) = program.bytes().split_at(8);
    let head = [&[0xAB, 0xCD], &head[4..6], &head[2..4], &head[..2], &head[6..]].concat();
    let records = [&head[..]].into_iter().chain(memory.chunks(254));
    let long: Vec<u8> = records.flat_map(|record| [&[record.len() as u8], record].concat()).collect();
    assert!(Folder::with(&[("a.iv254", &long)]).xb99("run --headless a.iv254").unwrap().contains("ALONE"));
}

#[test]
fn an_xb_file_that_counts_on_an_earlier_loader_says_so() {
    let folder = Folder::with(&[("A", &xb_file()), ("B", &altered_xb_file(b"INIT", b"PEEK"))]);
    // Only a run that fails gives its messages.
    let messages = |file| folder.xb99(&format!("run --headless {file} --limit 1 --do wait:NEVER")).unwrap_err();
    assert!(messages("B").contains("has no CALL INIT") && !messages("A").contains("CALL INIT"));
}

#[test]
fn an_xb_file_whose_way_into_its_code_is_unknown_asks_for_xb() {
    let file = altered_xb_file(b"LOAD", b"PEEK");
    assert!(Folder::with(&[("A", &file)]).xb99("run --headless A").unwrap_err().contains("needs Extended BASIC"));
}

#[test]
fn a_disk_of_basic_programs_has_a_menu() {
    let folder = Folder::with(&[("a.bas", b"1 PRINT \"THE FIRST\""), ("b.bas", b"1 PRINT \"THE SECOND\"")]);
    for command in [
        "list a.bas --format program -o ONE",
        "list b.bas --format program -o TWO",
        "disk new g.dsk",
        "disk add g.dsk ONE TWO",
    ] {
        folder.xb99(command).unwrap();
    }
    let screens =
        folder.xb99("run --headless g.dsk --do sleep:1 --do screen --do type:b --do sleep:2 --do screen").unwrap();
    assert!(["A ONE", "B TWO", "THE SECOND"].iter().all(|text| screens.contains(text)), "{screens}");
}

#[test]
fn two_cartridges_are_known_to_have_ram() {
    for (title, expected) in [("MINI MEMORY", "48FF"), ("EDITOR/ASSEMBLER", "FFFF"), ("OTHER", "4800")] {
        let folder = Folder::with(&[("aG.bin", &grom(title)), ("aC.bin", &rom())]);
        let machine = Machine { cart: Some(folder.0.path().join("aG.bin")), ..Machine::default() };
        let mut bench = Bench::new(&machine, " SETO @>6100\n SETO @>7000");
        bench.run();
        assert_eq!(hex(&[bench.ram(0x6100, 1), bench.ram(0x7000, 1)].concat()), expected, "{title}");
    }
}

#[test]
fn other_video_chips_are_named() {
    let signs = [(0xB91C, 0x8C02, "looks for an F18A"), (0x8006, 0x8C02, "V9938"), (0, 0x8C06, "port of the V9938")];
    for (register, port, named) in signs {
        let source = format!(" LI R0,{register}\n SWPB R0\n MOVB R0,@{port}\n SWPB R0\n MOVB R0,@{port}");
        let mut console = Bench::new(&Machine::default(), &source).session.console;
        console.run_frame();
        assert!(console.take_host_errors().concat().contains(named));
    }
}

#[test]
fn a_built_cartridge_starts_from_its_grom_and_asks_for_the_32k() {
    let folder = Folder::with(&[("p.bas", b"1 PRINT \"STARTED\"")]);
    folder.xb99("build p.bas -o gameG.bin").unwrap();
    let screens = |machine: &Machine, expansion| {
        let mut config = machine.setup().unwrap().config;
        config.cartridge =
            Cartridge::new(folder.read("gameC.bin"), Banking::Forward, folder.read("gameG.bin")).unwrap();
        let mut session = Session::new(emu::Console::new(&emu::Config { expansion, ..config }).unwrap());
        session.steps(&["boot:x", "screen", "type:2", "sleep:3", "screen"].map(|step| step.parse().unwrap())).unwrap();
        ["2 FOR P", "3 FOR", "STARTED", "NEEDS THE 32K MEMORY"].map(|text| session.output.contains(text))
    };
    let seen = on_each_firmware(|machine| {
        format!("{:?}", [Expansion::Standard, Expansion::Absent].map(|it| screens(&machine, it)))
    });
    assert_eq!(seen, "[[true, false, true, false], [true, false, false, true]]");
}
