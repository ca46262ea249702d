//! Cartridges, and the files that they come in (fact 19).

use std::io::{Cursor, Read};

pub(crate) const BANK: usize = 0x2000;
/// A bank is chosen by a word address in the 8K, so no board can have more.
const MOST_BANKS: usize = 4096;
/// GROMs 3 to 7.
const GROM_SPACE: usize = 5 * 0x2000;

/// Which bank of the file a write to >6000 + 2n selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Banking {
    /// Bank n: the 378 board, `NAME8.bin`.
    Forward,
    /// Bank n from the end: the 379 board, `NAME9.bin` or `NAME3.bin`.
    Inverted,
}

/// It starts with what the cartridge's files have there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CartridgeRam {
    #[default]
    None,
    /// 4K at >7000.
    MiniMemory,
    /// All of >6000 to >7FFF. The CRU chooses among its banks, as on the Super Space.
    SuperCart,
}

/// The default is an empty slot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cartridge {
    /// A power of two of banks, in the order of their selecting addresses.
    pub(crate) rom: Vec<u8>,
    /// From GROM address >6000 on.
    pub(crate) grom: Vec<u8>,
    pub(crate) ram: CartridgeRam,
}

#[derive(Debug, thiserror::Error)]
pub enum CartridgeError {
    #[error("it is empty")]
    Empty,
    #[error("its {0} is larger than a cartridge can be")]
    TooLarge(&'static str),
    #[error("it is not a readable .rpk: {0}")]
    Archive(#[from] zip::result::ZipError),
    #[error("its layout.xml is damaged: {0}")]
    Layout(String),
    #[error("its board type `{0}` is not emulated")]
    Board(String),
}

impl Cartridge {
    /// Either part may be empty.
    pub fn new(mut rom: Vec<u8>, banking: Banking, grom: Vec<u8>) -> Result<Cartridge, CartridgeError> {
        match (rom.len(), grom.len()) {
            (0, 0) => return Err(CartridgeError::Empty),
            (size, _) if size > MOST_BANKS * BANK => return Err(CartridgeError::TooLarge("ROM")),
            (_, size) if size > GROM_SPACE => return Err(CartridgeError::TooLarge("GROM")),
            (0, _) => {}
            (size, _) => rom.resize(size.div_ceil(BANK).next_power_of_two() * BANK, 0),
        }
        if banking == Banking::Inverted {
            rom = rom.rchunks(BANK).flatten().copied().collect();
        }
        Ok(Cartridge { rom, grom, ram: CartridgeRam::None })
    }

    pub fn with_ram(mut self, ram: CartridgeRam) -> Cartridge {
        if ram == CartridgeRam::SuperCart && self.rom.is_empty() {
            self.rom.resize(BANK, 0);
        }
        Cartridge { ram, ..self }
    }

    pub fn rom_size(&self) -> usize {
        self.rom.len()
    }

    pub fn grom(&self) -> &[u8] {
        &self.grom
    }

    /// From the files `NAMEC.bin`, `NAMED.bin` and `NAMEG.bin`, any of which may be empty.
    pub fn from_set(mut first: Vec<u8>, second: &[u8], grom: Vec<u8>) -> Result<Cartridge, CartridgeError> {
        if !second.is_empty() {
            first.resize(first.len().max(BANK), 0);
            first.extend_from_slice(second);
        }
        Cartridge::new(first, Banking::Forward, grom)
    }

    /// From MAME's format: a zip archive in which `layout.xml` names the board and the file in each socket.
    pub fn from_rpk(bytes: &[u8]) -> Result<Cartridge, CartridgeError> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        let mut member = |name: &str| -> Result<Vec<u8>, zip::result::ZipError> {
            let mut contents = Vec::new();
            archive.by_name(name)?.take((MOST_BANKS * BANK) as u64 + 1).read_to_end(&mut contents)?;
            Ok(contents)
        };
        let text = String::from_utf8_lossy(&member("layout.xml")?).into_owned();
        let layout = roxmltree::Document::parse(&text).map_err(|error| CartridgeError::Layout(error.to_string()))?;
        let attribute = |tag: &str, id: Option<&str>, name: &str| {
            let mut elements = layout.descendants().filter(|node| node.has_tag_name(tag));
            elements.find(|node| id.is_none() || node.attribute("id") == id)?.attribute(name)
        };
        let mut socket = |id| match attribute("socket", Some(id), "uses") {
            None => Ok(Vec::new()),
            Some(resource) => match attribute("rom", Some(resource), "file") {
                Some(file) => Ok(member(file)?),
                None => Err(CartridgeError::Layout(format!("no file is given for `{resource}`"))),
            },
        };
        let (rom, second, grom) = (socket("rom_socket")?, socket("rom2_socket")?, socket("grom_socket")?);
        match attribute("pcb", None, "type").ok_or(CartridgeError::Layout("it names no board".into()))? {
            // Extended BASIC's board: a fixed 4K, and two that take turns above it.
            "paged" | "paged12k" if rom.len() == BANK / 2 && second.len() == BANK => {
                let (low, high) = second.split_at(BANK / 2);
                Cartridge::new([&rom, low, &rom, high].concat(), Banking::Forward, grom)
            }
            "standard" | "paged" | "paged12k" | "paged16k" | "paged377" | "paged378" | "gromemu" => {
                Cartridge::from_set(rom, &second, grom)
            }
            "paged379i" => Cartridge::new(rom, Banking::Inverted, grom),
            "minimem" => Ok(Cartridge::new(rom, Banking::Forward, grom)?.with_ram(CartridgeRam::MiniMemory)),
            "super" => {
                let ram = if rom.is_empty() { vec![0; 4 * BANK] } else { rom };
                Ok(Cartridge::new(ram, Banking::Forward, grom)?.with_ram(CartridgeRam::SuperCart))
            }
            other => Err(CartridgeError::Board(other.into())),
        }
    }
}
