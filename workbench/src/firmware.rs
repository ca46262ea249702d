//! The open firmware, as the emulator takes it.

use emu::{Entries, Firmware};

pub fn open() -> Firmware {
    Firmware {
        rom: roms_open::CONSOLE_ROM.into(),
        grom: roms_open::CONSOLE_GROM.into(),
        host_card: roms_open::HOST_CARD.into(),
        disk_controller: None,
        speech: None,
        is_open: true,
        entries: Some(Entries {
            addresses: roms_open::ENTRIES,
            table_call: roms_open::XML_RETURN,
            refusal: roms_open::UNKNOWN_ROUTINE,
            cell: roms_open::FAC,
        }),
    }
}

pub fn of_0_1_0() -> Firmware {
    let [rom, grom, host_card] = roms_open::RELEASE_0_1_0.map(Vec::from);
    Firmware { rom, grom, host_card, entries: None, ..open() }
}
