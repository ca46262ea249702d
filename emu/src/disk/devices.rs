//! The host card's devices that are no disks: the printers, the clock and the cassette.

use super::drive::{Devices, Output};
use super::host_card::{HostCard, Machine};
use super::pab::{Fault, Mode, Operation, Pab, read_vram, write_vram};
use crate::CYCLES_PER_SECOND;

const USUAL_LINE: u8 = 80;
/// The file that stands for the cassette, whichever recorder it is in.
const TAPE: &[u8] = b"CS1";
const BLANK_TAPE: &str =
    "the program reads the cassette, which is blank: there is no file CS1 in the first --disk folder, or in NAME.saves";
/// A cassette's records are whole blocks, up to three.
const TAPE_BLOCK: u8 = 64;

/// Each record ends with CR and LF, unless the name has the switch `.CR` (neither) or `.LF` (no LF).
pub(super) fn print(output: Output, pab: &mut Pab, switches: &[u8], machine: &mut Machine) -> Result<(), Fault> {
    let sink = machine.devices.outputs[output as usize].as_mut().ok_or(Fault::Device)?;
    let has = |switch: &[u8]| switches.split(|&byte| byte == b'.').any(|given| given == switch);
    match pab.operation() {
        Operation::Open => pab.record_length = pab.format(USUAL_LINE).length,
        Operation::Close | Operation::Restore => {}
        Operation::Write => {
            let mut line = read_vram(machine.vdp, pab.buffer, pab.count.into());
            line.extend_from_slice(if has(b"CR") {
                b""
            } else if has(b"LF") {
                b"\r"
            } else {
                b"\r\n"
            });
            if let Err(why) = sink(&line) {
                machine.devices.report(why);
                return Err(Fault::Device);
            }
        }
        _ => return Err(Fault::IllegalOperation),
    }
    Ok(())
}

/// CLOCK. It can't be set.
pub(super) fn tell_time(pab: &mut Pab, machine: &mut Machine) -> Result<(), Fault> {
    let clock = machine.devices.clock.as_ref().ok_or(Fault::Device)?;
    match pab.operation() {
        Operation::Open if pab.format(USUAL_LINE).internal => return Err(Fault::BadAttributes),
        Operation::Open => pab.record_length = pab.format(USUAL_LINE).length,
        Operation::Close | Operation::Restore => {}
        Operation::Status => pab.status = 0,
        Operation::Read => {
            let mut record = clock(machine.now / CYCLES_PER_SECOND).into_bytes();
            record.truncate(pab.record_length.into());
            pab.count = record.len() as u8;
            write_vram(machine.vdp, pab.buffer, &record);
        }
        _ => return Err(Fault::IllegalOperation),
    }
    Ok(())
}

impl HostCard {
    /// CS1 and CS2 are one file, in a folder. A tape has no file types, so its records are
    /// always kept as INTERNAL and FIXED.
    pub(super) fn tape_request(&mut self, pab: &mut Pab, machine: &mut Machine) -> Result<(), Fault> {
        let spare = machine.devices.drives[Devices::TAPE].is_some().then_some(Devices::TAPE);
        let Some(unit) = machine.devices.first_folder().or(spare) else {
            machine.devices.report("the program uses the cassette; --disk FOLDER gives that a place to be kept".into());
            return Err(Fault::Device);
        };
        let asked = pab.format(TAPE_BLOCK);
        let mut on_disk = pab.as_internal();
        match (pab.operation(), pab.mode()) {
            (Operation::Open, _) if asked.variable || asked.length > 3 * TAPE_BLOCK => {
                return Err(Fault::BadAttributes);
            }
            (Operation::Open, Mode::Input) => on_disk.record_length = 0,
            (Operation::Open, Mode::Output) => on_disk.record_length = asked.length.next_multiple_of(TAPE_BLOCK),
            (Operation::Open, _) | (Operation::Status, _) => return Err(Fault::IllegalOperation),
            (Operation::Delete, _) => return Ok(()),
            _ => {}
        }
        let outcome = self.disk_request(unit, TAPE, &mut on_disk, machine);
        (pab.record_length, pab.count, pab.record) = (on_disk.record_length, on_disk.count, on_disk.record);
        if outcome.is_err() && pab.wants_old_file() && matches!(machine.devices.file(unit, TAPE), Ok(None)) {
            machine.devices.report(BLANK_TAPE.into());
        }
        outcome.map_err(|fault| match fault {
            // There is nothing to hear.
            Fault::BadAttributes | Fault::File | Fault::PastTheEnd => Fault::Device,
            _ => fault,
        })
    }
}
