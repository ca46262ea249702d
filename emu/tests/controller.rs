//! The FD1771, driven as a DSR drives it.

use std::sync::{Arc, Mutex};

use disks::{Geometry, Image, SECTOR};
use emu::{Config, Console, Drive, Firmware};
use tms9900::Bus;

const STATUS: u16 = 0x5FF0;
const DATA_OUT: u16 = 0x5FF6;
const COMMAND: u16 = 0x5FF8;
const SECTOR_IN: u16 = 0x5FFC;
const DATA_IN: u16 = 0x5FFE;
const ROM_BIT: u16 = 0x1100 / 2;

/// The card switched on, with its motor running, wait states on and DSK1 selected.
struct Card {
    console: Console,
    saved: Arc<Mutex<Vec<u8>>>,
}

impl Card {
    fn new() -> Card {
        let rom = vec![0; 0x2000];
        let firmware =
            Firmware { rom: rom.clone(), grom: rom.clone(), disk_controller: Some(rom), ..Firmware::default() };
        let mut card =
            Card { console: Console::new(&Config { firmware, ..Config::default() }).unwrap(), saved: Arc::default() };
        let saved = card.saved.clone();
        let save = move |bytes: &[u8]| {
            bytes.clone_into(&mut saved.lock().unwrap());
            Ok(())
        };
        card.console.insert_disk(0, Drive::image(Image::format(&"WORK".parse().unwrap(), Geometry::SSSD), save));
        [0, 1, 2, 4].into_iter().for_each(|bit| card.set(bit, true));
        card
    }

    fn set(&mut self, bit: u16, value: bool) {
        self.console.board.write_cru(ROM_BIT + bit, value, self.console.cpu.clock);
    }

    fn write(&mut self, port: u16, bytes: &[u8]) {
        bytes
            .iter()
            .for_each(|&byte| self.console.board.write(port, u16::from(!byte) << 8, &mut self.console.cpu.clock));
    }

    fn read(&mut self, port: u16, count: usize) -> Vec<u8> {
        (0..count).map(|_| !(self.console.board.read(port, &mut self.console.cpu.clock) >> 8) as u8).collect()
    }

    fn seek(&mut self, track: u8) {
        self.write(DATA_IN, &[track]);
        self.write(COMMAND, &[0x12]);
        self.read(STATUS, 1);
    }

    /// The image that reaches the host when the card is switched off.
    fn finish(mut self) -> Vec<u8> {
        assert_eq!(self.read(STATUS, 1), [0]);
        assert!(self.saved.lock().unwrap().is_empty());
        self.set(0, false);
        self.saved.lock().unwrap().clone()
    }
}

#[test]
fn a_sector_comes_at_64_microseconds_a_byte() {
    let mut card = Card::new();
    card.write(COMMAND, &[0x88]);
    assert_eq!(card.read(DATA_OUT, 4), b"WORK");
    let start = card.console.now();
    card.read(DATA_OUT, SECTOR - 4);
    assert_eq!((card.console.now() - start, card.read(STATUS, 1)[0]), (252 * 192, 0));
}

#[test]
fn a_missing_sector_is_not_found() {
    let mut card = Card::new();
    card.write(SECTOR_IN, &[9]);
    card.write(COMMAND, &[0x88]);
    assert_eq!(card.read(STATUS, 1), [0x10]);
}

#[test]
fn a_written_sector_reaches_the_host_when_the_call_ends() {
    let mut card = Card::new();
    card.seek(3);
    card.write(SECTOR_IN, &[2]);
    card.write(COMMAND, &[0xA8]);
    card.write(DATA_IN, &[7; SECTOR]);
    assert_eq!(card.finish()[(3 * 9 + 2) * SECTOR..][..SECTOR], [7; SECTOR]);
}

#[test]
fn formatting_the_second_side_doubles_the_image_even_with_sector_0_wiped() {
    let mut card = Card::new();
    card.write(COMMAND, &[0xA8]);
    card.write(DATA_IN, &[0xE5; SECTOR]);
    card.set(7, true);
    card.write(COMMAND, &[0xF4]);
    let mut track = [&[0, 0xFE, 0, 1, 8, 1, 0xF7, 0xFF, 0, 0xFB][..], &[9; SECTOR], &[0xF7]].concat();
    track.resize(3125, 0xFF);
    card.write(DATA_IN, &track);
    assert_eq!(card.finish()[719 * SECTOR..], [9; SECTOR]);
}

#[test]
fn a_multiple_read_or_write_goes_on_to_the_tracks_end() {
    let mut card = Card::new();
    card.write(SECTOR_IN, &[7]);
    card.write(COMMAND, &[0xB8]);
    card.write(DATA_IN, &[[7; SECTOR], [8; SECTOR]].concat());
    assert_eq!(card.read(STATUS, 1), [0x10]);
    card.write(SECTOR_IN, &[6]);
    card.write(COMMAND, &[0x98]);
    assert_eq!(card.read(DATA_OUT, 3 * SECTOR), [[0xE5; SECTOR], [7; SECTOR], [8; SECTOR]].concat());
    assert_eq!(card.read(STATUS, 1), [0x10]);
}
