//! Open firmware for the TI-99/4A, written from documented interfaces and observed behaviour.

macro_rules! assembled {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

/// The 8K at >0000: the GPL interpreter, arithmetic, the interrupt routine and the keyboard scan.
pub const CONSOLE_ROM: &[u8] = assembled!("console");

/// Where programs may enter that ROM, in order. One that goes elsewhere in it is to be sent to [`UNKNOWN_ROUTINE`], with
/// the address at [`FAC`]; and so is one whose table of XML routines leads there, from just before [`XML_RETURN`].
pub const ENTRIES: &[u16] = &include!(concat!(env!("OUT_DIR"), "/entries"));
pub const UNKNOWN_ROUTINE: u16 = u16::from_be_bytes(*assembled!("UNKNOWN_ROUTINE"));
pub const FAC: u16 = u16::from_be_bytes(*assembled!("FAC"));
pub const XML_RETURN: u16 = u16::from_be_bytes(*assembled!("XML_RETURN"));

/// GROMs 0 to 2, at 8K intervals: the title, the menus, the loader, the routines that programs call, and the fonts.
pub const CONSOLE_GROM: &[u8] = assembled!("grom");

/// The DSR of the emulator's host card: the disks, the printers, the clock and the cassette.
pub const HOST_CARD: &[u8] = assembled!("host_card");

/// The same three as release 0.1.0 had them. Its saved states have none of their own, and may be anywhere in these.
pub const RELEASE_0_1_0: [&[u8]; 3] =
    [include_bytes!("../0.1.0/console"), include_bytes!("../0.1.0/grom"), include_bytes!("../0.1.0/host_card")];

/// Code that leaves the machine as Editor/Assembler's option 5 does, under this firmware or TI's.
/// It runs from [`LAUNCHER_START`], and then loops at [`LAUNCHER_DONE`].
pub const LAUNCHER: &[u8] = assembled!("launcher");
pub const LAUNCHER_START: u16 = 0xA000;
pub const LAUNCHER_DONE: u16 = LAUNCHER_START + 8;

/// Editor/Assembler's utilities for object code. They start the program whose address is at [`UTILITIES_ENTRY`], when
/// they are themselves started at the word after that.
pub const UTILITIES: &[u8] = assembled!("utilities");
pub const UTILITIES_PLACE: u16 = 0x2100;
pub const UTILITIES_ENTRY: u16 = 0x2124;

/// Code that gives a program Extended BASIC's screen, and its vectors to those [`UTILITIES`] that it shares. Its first
/// word is for the program's address, and it starts at its second.
pub const CALL_LINK: &[u8] = assembled!("call_link");
pub const CALL_LINK_PLACE: u16 = 0x2300;

/// The workspace in which a loader enters a program. The launcher leaves a way to the title screen in its R11.
pub const GPL_WORKSPACE: u16 = 0x83E0;

/// A character's seven rows of dots, in the small font. A `?` stands in for any that it lacks.
pub fn glyph(character: char) -> &'static [u8] {
    const SMALL_FONT: usize = 0x06B4;
    let code = if (' '..='~').contains(&character) { character } else { '?' };
    &CONSOLE_GROM[SMALL_FONT + 7 * (code as usize - usize::from(b' '))..][..7]
}

/// How many bytes of [`CONSOLE_ROM`] are free.
pub fn spare_rom() -> u16 {
    u16::from_be_bytes(*assembled!("spare"))
}
