//! A ROM for a 378 board. Any bank may be chosen at power-up, so each starts with the same header and start-up code.

use std::fmt::Write;
use std::iter::repeat;

use super::member::{Member, OutputError, autostart, distinct, first};
use super::pieces::{cut, standalone};
use crate::image::OVERLAY_SIZE;
use crate::thread::bytes_directive;

const BANK: usize = 0x2000;
const MOST_BANKS: usize = 64;
/// The menu's keys are 1 to 9, and the firmware has the first.
const MENU_ENTRIES: usize = 8;

/// The menu has an entry for each of the first programs, and RUN finds them all.
pub fn cartridge(members: &[Member]) -> Result<Vec<u8>, OutputError> {
    distinct(members.iter().map(|member| member.name))?;
    if members.len() > MOST_BANKS {
        return Err(OutputError::CartridgeFull);
    }
    let room = BANK - start(members, &vec![0; members.len()]).len();
    // What follows the start-up code in each bank.
    let (mut banks, mut first_banks): (Vec<Vec<u8>>, _) = (Vec::new(), Vec::new());
    for member in members {
        let source = (0x6000 + 2 * banks.len()) as u16;
        for pair in member.overlays.chunks(2) {
            let mut bank = vec![0xFF; room.checked_sub(2 * OVERLAY_SIZE).ok_or(OutputError::CartridgeFull)?];
            pair.iter().for_each(|overlay| bank.extend(overlay.iter().chain(repeat(&0xFF)).take(OVERLAY_SIZE)));
            banks.push(bank);
        }
        first_banks.push(banks.len());
        banks.extend(cut(&member.segments_with(&source.to_be_bytes()), room));
    }
    if banks.len() > MOST_BANKS {
        return Err(OutputError::CartridgeFull);
    }
    let start = start(members, &first_banks);
    let mut rom = Vec::new();
    for bank in 0..banks.len().next_power_of_two() {
        rom.extend(start.iter().chain(banks.get(bank).into_iter().flatten()));
        rom.resize((bank + 1) * BANK, 0xFF);
    }
    Ok(rom)
}

/// The menu shows a list from its end backwards, so each entry leads to the one before.
fn start(members: &[Member], first_banks: &[usize]) -> Vec<u8> {
    let names = members.iter().map(|member| member.name).zip(0..).chain([(autostart(), first(members))]);
    let mut text = format!(
        "ENTRY_0 EQU 0\n AORG >6000\n DATA >AA01,>0100,0,ENTRY_{},0,0,0,0\n DATA 'XB','99',ENTRY_{}\n",
        members.len().min(MENU_ENTRIES),
        members.len() + 1
    );
    for (index, (name, member)) in names.enumerate() {
        let name = bytes_directive(&[&[name.as_bytes().len() as u8], name.as_bytes()].concat());
        let _ = write!(text, "ENTRY_{} DATA ENTRY_{index},CHOSEN_{member}\n{name}", index + 1);
    }
    for (member, bank) in first_banks.iter().enumerate() {
        let _ = writeln!(text, "CHOSEN_{member} LWPI WS\n CLR R9\n LI R2,>6000+{}\n B @CARTRIDGE_START", 2 * bank);
    }
    standalone("CARTRIDGE_START", &text, "CARTRIDGE_PART EVEN\n").1
}
