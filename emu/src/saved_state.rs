//! A snapshot as a file that later releases load too.
//!
//! The processor may be anywhere in the firmware or in a program's overlays, and those change from release to release.
//! So a state carries all the code that xb99 supplied. Of the user's own ROMs it has only a fingerprint.

use disks::Headed;
use serde::{Deserialize, Serialize};

use crate::disk::Devices;
use crate::disk::buffers::BufferedFile;
use crate::{Banking, Cartridge, Config, Console, Firmware, OtherMachine, Snapshot};

const MAGIC: &[u8] = b"xb99 state\n";
const VERSION: u16 = 2;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error("it is not a saved state")]
    NotAState,
    #[error("it has format version {0}, and this xb99 reads up to version {VERSION}")]
    Version(u16),
    #[error("the saved state is damaged")]
    Damaged,
    #[error(transparent)]
    OtherMachine(#[from] OtherMachine),
    #[error(
        "it is from xb99 0.1.0, which left the program's overlays out of it. \
         Give --cart NAME8.bin in place of the program: the cartridge that 0.1.0 builds of it"
    )]
    OverlaysLeftOut,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    snapshot: Snapshot,
    buffered_files: Vec<BufferedFile>,
    supplied: Supplied,
}

#[derive(Serialize, Deserialize)]
struct Supplied {
    /// The ROM and the GROM, if they were the open ones.
    console: Option<[Vec<u8>; 2]>,
    host_card: Vec<u8>,
    cartridge: Option<Vec<u8>>,
    /// With V9T9 headers.
    files: Vec<Vec<u8>>,
}

impl Supplied {
    fn of(config: &Config) -> Supplied {
        let Firmware { rom, grom, host_card, is_open, .. } = &config.firmware;
        Supplied {
            console: is_open.then(|| [rom.clone(), grom.clone()]),
            host_card: host_card.clone(),
            cartridge: config.is_cartridge_built.then(|| config.cartridge.rom.clone()),
            files: config.built_files.iter().map(|(name, file)| file.to_v9t9(name)).collect(),
        }
    }

    /// `None` if a part is damaged.
    fn put_into(self, mut config: Config) -> Option<Config> {
        if let (Some([rom, grom]), true) = (self.console, config.firmware.is_open) {
            config.firmware.replace_console(rom, grom);
        }
        config.firmware.host_card = self.host_card;
        if config.is_cartridge_built || config.cartridge == Cartridge::default() {
            config.is_cartridge_built = self.cartridge.is_some();
            config.cartridge = match self.cartridge {
                Some(rom) => Cartridge::new(rom, Banking::Forward, Vec::new()).ok()?,
                None => Cartridge::default(),
            };
        }
        let named = |bytes: &Vec<u8>| Headed::read(bytes).ok()?.and_then(|headed| Some((headed.name?, headed.file)));
        config.built_files = self.files.iter().map(named).collect::<Option<_>>()?;
        Some(config)
    }
}

pub fn is_saved_state(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

impl Console {
    /// The magic text, the version, a checksum of the rest, and the state. Open files are written out first.
    pub fn save_state(&mut self) -> Vec<u8> {
        self.flush_disks();
        let snapshot = self.snapshot();
        let buffered_files = snapshot.buffered_files.clone();
        let saved = Saved { snapshot, buffered_files, supplied: Supplied::of(&self.config) };
        let body = postcard::to_stdvec(&saved).expect("every part of the state can be serialised");
        [MAGIC, &VERSION.to_be_bytes(), &crc32fast::hash(&body).to_be_bytes(), &body].concat()
    }

    /// The console keeps the state's code from then on. `first_firmware` is the open firmware of version 1's states.
    pub fn load_state(&mut self, bytes: &[u8], first_firmware: &Firmware) -> Result<(), StateError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(StateError::NotAState)?;
        let (version, rest) = rest.split_first_chunk().ok_or(StateError::Damaged)?;
        let body = match rest.split_first_chunk() {
            Some((checksum, body)) if u32::from_be_bytes(*checksum) == crc32fast::hash(body) => Ok(body),
            _ => Err(StateError::Damaged),
        };
        let (snapshot, config) = match u16::from_be_bytes(*version) {
            1 => migrate_version_1(decode(body?)?, &self.config, first_firmware)?,
            VERSION => {
                let Saved { mut snapshot, buffered_files, supplied } = decode(body?)?;
                snapshot.buffered_files = buffered_files;
                let config = supplied.put_into(self.config.clone()).ok_or(StateError::Damaged)?;
                (snapshot, config)
            }
            other => return Err(StateError::Version(other)),
        };
        let mut console = Console::new(&config).map_err(|_| StateError::Damaged)?;
        console.check_fit(&snapshot)?;
        self.flush_disks();
        let built_files = config.built_files;
        console.board.devices = Devices { built_files, ..std::mem::take(&mut self.board.devices) };
        *self = console;
        Ok(self.restore(&snapshot)?)
    }
}

fn decode<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, StateError> {
    postcard::from_bytes(body).map_err(|_| StateError::Damaged)
}

/// Version 1 is the snapshot alone. Its fingerprint also covers a cartridge that `xb99 run` made for overlays and for
/// the programs that are RUN. Those programs are as good compiled anew, and overlays are not.
fn migrate_version_1(mut snapshot: Snapshot, now: &Config, first: &Firmware) -> Result<(Snapshot, Config), StateError> {
    /// How 0.1.0's RUN looks for its cartridge, and how its programs say that their overlays are in one.
    const RUNS: &[u8] = b"\xC0\x20\x60\x10\x02\x80XB";
    const HAS_OVERLAYS: &[u8] = b"\x60\0\0\0DSK1.          ";

    let mut config = now.clone();
    config.firmware.host_card.clone_from(&first.host_card);
    if config.firmware.is_open {
        config.firmware.replace_console(first.rom.clone(), first.grom.clone());
    }
    let is_compiled = config.is_cartridge_built || !config.built_files.is_empty();
    let mut bare = Config { built_files: Default::default(), ..config.clone() };
    if config.is_cartridge_built {
        bare.cartridge = Cartridge::default();
    }
    if snapshot.fingerprint != bare.fingerprint() {
        let ram: Vec<u8> = snapshot.ram.iter().flat_map(|word| word.to_be_bytes()).collect();
        let holds = |code: &[u8]| ram.windows(code.len()).any(|bytes| bytes == code);
        if holds(HAS_OVERLAYS) && bare.cartridge == Cartridge::default() {
            return Err(StateError::OverlaysLeftOut);
        } else if !(is_compiled && holds(RUNS)) {
            return Err(OtherMachine.into());
        }
    }
    snapshot.fingerprint = config.fingerprint();
    Ok((snapshot, config))
}
