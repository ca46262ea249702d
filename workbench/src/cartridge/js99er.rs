//! js99er's JSON files, which hold a cartridge, or blocks of memory with a start.

use anyhow::{Context, Result, ensure};
use emu::{Banking, Cartridge, CartridgeRam};
use serde::Deserialize;
use serde_json::Value;
use tms9900::asm::Segment;

use crate::program::Program;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Title {
    rom: Vec<String>,
    grom: Vec<String>,
    groms: Vec<Value>,
    inverted: bool,
    ram_at_6000: bool,
    ram_at_7000: bool,
    start_address: Option<String>,
    memory_blocks: Vec<Block>,
}

#[derive(Deserialize)]
struct Block {
    address: String,
    data: Vec<String>,
}

fn bytes(rows: &[String]) -> Result<Vec<u8>> {
    let digits = rows.concat();
    let byte = |pair: &[u8]| u8::from_str_radix(std::str::from_utf8(pair).ok()?, 16).ok();
    digits.as_bytes().chunks(2).map(byte).collect::<Option<_>>().context("its bytes are not hexadecimal")
}

fn address(text: &str) -> Result<u16> {
    u16::from_str_radix(text.trim_start_matches("0x"), 16).with_context(|| format!("{text:?} is no address"))
}

impl Title {
    pub fn read(file: &[u8]) -> Option<Title> {
        let title: Title = serde_json::from_slice(file).ok()?;
        (title.start_address.is_some() || !title.rom.is_empty() || !title.grom.is_empty()).then_some(title)
    }

    pub fn cartridge(&self) -> Result<Cartridge> {
        ensure!(self.groms.len() <= 1, "it has several sets of GROMs, which is not emulated");
        let banking = if self.inverted { Banking::Inverted } else { Banking::Forward };
        let ram = match (self.ram_at_6000, self.ram_at_7000) {
            (true, _) => CartridgeRam::SuperCart,
            (false, true) => CartridgeRam::MiniMemory,
            (false, false) => CartridgeRam::None,
        };
        Ok(Cartridge::new(bytes(&self.rom)?, banking, bytes(&self.grom)?)?.with_ram(ram))
    }

    /// `None` for a cartridge.
    pub fn program(&self) -> Result<Option<Program>> {
        let Some(start) = &self.start_address else { return Ok(None) };
        let segment = |block: &Block| Ok(Segment { address: address(&block.address)?, bytes: bytes(&block.data)? });
        let segments = self.memory_blocks.iter().map(segment).collect::<Result<Vec<_>>>()?;
        Program::starting_at(address(start)?, &segments).map(Some)
    }
}
