//! Assembles the firmware: the ROM from `asm` and the runtime's arithmetic, and the GROM from `gpl` and `font.txt`.

#[path = "build/entries.rs"]
mod entries;
#[path = "build/font.rs"]
mod font;
#[path = "build/rom.rs"]
mod rom;

use std::path::Path;
use std::{env, fs};

use tms9900::asm::{Options, Program, Segment, assemble_with};

const ROM_SOURCES: &str = "addresses console xml interrupt motion sound_list kscan key_codes cards groms lacking \
                           arithmetic conversions parse value_stack \
                           gpl/flow gpl/operands gpl/cell gpl/general gpl/move gpl/format gpl/io gpl/guests";
const GROM_SOURCES: &str = "vectors services screens title menu disk_menu loader lacking functions exponential power \
                            trigonometry series number_text digits basic line_editor line_cells guests";
/// What fills the GROM space that isn't used, so that a jump there ends in a message.
const UNKNOWN_OPCODE: u8 = 0x14;

fn main() {
    for input in ["asm", "gpl", "font.txt"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let sources: Vec<String> = ROM_SOURCES.split_whitespace().map(|name| read(&format!("asm/{name}.a99"))).collect();
    let console = rom::link(&sources);
    let image = filled(&console, rom::SIZE, 0);
    save("console", &image);
    save("entries", format!("{:?}", entries::of(&console, &image)).as_bytes());
    for name in ["XML_RETURN", "UNKNOWN_ROUTINE", "FAC"] {
        save(name, &console.symbols[name].to_be_bytes());
    }

    let externals: Vec<(&str, u16)> = console.symbols.iter().map(|(name, &value)| (name.as_str(), value)).collect();
    let source: String = GROM_SOURCES.split_whitespace().map(|name| read(&format!("gpl/{name}.gpl"))).collect();
    let grom = gpl::assemble(&(source + &font::source()), &externals).unwrap_or_else(|error| panic!("\n{error}"));
    save("grom", &filled(&grom, 0x6000, UNKNOWN_OPCODE));

    for name in ["host_card", "launcher", "utilities", "call_link"] {
        let options = Options { copy: Some(&|name| Ok(read(&format!("asm/{name}")).into())), ..Options::default() };
        let program = assemble_with(&format!(" COPY \"{name}.a99\""), &options);
        save(name, &program.unwrap_or_else(|errors| panic!("\n{errors}")).image().1);
    }
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn save(name: &str, bytes: &[u8]) {
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join(name), bytes).expect("OUT_DIR can be written");
}

fn filled(program: &Program, size: usize, filler: u8) -> Vec<u8> {
    let mut image = vec![None; size];
    for Segment { address, bytes } in &program.segments {
        for (at, &byte) in (usize::from(*address)..).zip(bytes) {
            assert!(image[at].replace(byte).is_none(), "two things lie at >{at:04X}");
        }
    }
    image.into_iter().map(|byte| byte.unwrap_or(filler)).collect()
}
