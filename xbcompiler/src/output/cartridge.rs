//! A ROM for a 378 board. Any bank may be chosen at power-up, so each starts with the same header and start-up code.

use tms9900::Op;
use tms9900::asm::Segment;
use tms9900::listing::Statement;
use tms9900::symbolic::{Instruction, Operand, Word};

use super::member::{Member, OutputError, ROM, autostart, distinct, first};
use crate::image::{RECORD, RECORDS_IN_BANK};
use crate::standalone::{At, standalone};

const BANK: usize = 0x2000;
const MOST_BANKS: usize = 64;
/// The menu's keys are 1 to 9, and the firmware has the first.
const MENU_ENTRIES: usize = 8;
const PART_HEADER: usize = 6;

/// Where the next part of a program is.
#[derive(Clone, Copy)]
enum Next {
    Nowhere = 0,
    StraightAfter = 1,
    InNextBank = -1,
}

/// The menu has an entry for each of the first programs, and RUN finds them all.
///
/// The programs' stores end the first banks, and the code that runs in place the next. What is copied to CPU memory fills
/// all the rest, with no gaps.
pub fn cartridge(members: &[Member]) -> Result<Vec<u8>, OutputError> {
    distinct(members.iter().map(|member| member.name))?;
    if members.len() > MOST_BANKS {
        return Err(OutputError::CartridgeFull);
    }
    let start_size = start(members, &vec![(0, 0); members.len()]).len();
    let records: Vec<&[u8]> = members.iter().flat_map(|member| member.store.chunks(RECORD)).collect();
    let mut ends: Vec<Vec<u8>> = records
        .chunks(RECORDS_IN_BANK)
        .map(|records| records.iter().rev().copied().flatten().copied().collect())
        .collect();
    ends.extend(members.iter().flat_map(|member| member.banks.iter().cloned()));
    let end = |bank: usize| ends.get(bank).map_or(&[][..], Vec::as_slice);
    if ends.iter().any(|end| start_size + PART_HEADER + 2 + end.len() > BANK) {
        return Err(OutputError::CartridgeFull);
    }

    // What follows the start-up code in each bank.
    let mut banks: Vec<Vec<u8>> = vec![Vec::new()];
    let room = |banks: &[Vec<u8>]| {
        let last = banks.len() - 1;
        (BANK - start_size - end(last).len() - banks[last].len()).saturating_sub(PART_HEADER)
    };
    let mut firsts = Vec::new();
    for segments in cartridge_segments(members) {
        firsts.push((banks.len() - 1, banks[banks.len() - 1].len()));
        let mut segments = segments.iter().filter(|segment| !segment.bytes.is_empty()).peekable();
        while let Some(segment) = segments.next() {
            let mut bytes = segment.bytes.clone();
            bytes.resize(bytes.len().next_multiple_of(2), 0);
            let mut done = 0;
            while done < bytes.len() {
                let (length, bank) = (room(&banks).min(bytes.len() - done), banks.len() - 1);
                let is_full = room(&banks) - length <= PART_HEADER;
                let next = match done + length == bytes.len() && segments.peek().is_none() {
                    true => Next::Nowhere,
                    false if is_full => Next::InNextBank,
                    false => Next::StraightAfter,
                };
                let header = [next as u16, length as u16, segment.address.wrapping_add(done as u16)];
                banks[bank].extend(header.into_iter().flat_map(u16::to_be_bytes));
                banks[bank].extend(&bytes[done..done + length]);
                done += length;
                if is_full {
                    banks.push(Vec::new());
                }
            }
        }
    }
    let count = banks.iter().filter(|bank| !bank.is_empty()).count().max(ends.len());
    if count > MOST_BANKS {
        return Err(OutputError::CartridgeFull);
    }
    let start = start(members, &firsts);
    let mut rom = Vec::new();
    for bank in 0..count.next_power_of_two() {
        rom.extend(start.iter().chain(banks.get(bank).into_iter().flatten()));
        rom.resize((bank + 1) * BANK - end(bank).len(), 0xFF);
        rom.extend(end(bank));
    }
    Ok(rom)
}

/// What each program has in CPU memory, which says where its records and its banks are.
pub fn cartridge_segments(members: &[Member]) -> Vec<Vec<Segment>> {
    let records = |member: &Member| member.store.len() / RECORD;
    let (mut record, mut bank) = (0, members.iter().map(records).sum::<usize>().div_ceil(RECORDS_IN_BANK));
    let placed = |member: &Member| {
        let source = [record + 1, ROM + 2 * bank].map(|word| (word as u16).to_be_bytes());
        (record, bank) = (record + records(member), bank + member.banks.len());
        member.segments_with(source.as_flattened())
    };
    members.iter().map(placed).collect()
}

/// The menu shows a list from its end backwards, so each entry leads to the one before.
fn start(members: &[Member], firsts: &[(usize, usize)]) -> Vec<u8> {
    let names = members.iter().map(|member| member.name).zip(0..).chain([(autostart(), first(members))]);
    let entry = |number: usize| if number == 0 { Word::number(0) } else { Word::named(format!("ENTRY_{number}")) };
    let mut header = [0xAA01, 0x0100, 0, 0, 0, 0, 0, 0].map(Word::number);
    header[3] = entry(members.len().min(MENU_ENTRIES));
    let mut all = vec![Statement::Words(header.into()), Statement::Bytes(b"XB99".into())];
    all.push(Statement::Words(vec![entry(members.len() + 1)]));
    for (index, (name, member)) in names.enumerate() {
        all.extend([
            Statement::Label(entry(index + 1).to_string()),
            Statement::Words(vec![entry(index), Word::named(format!("CHOSEN_{member}"))]),
            Statement::Bytes([&[name.as_bytes().len() as u8], name.as_bytes()].concat()),
        ]);
    }
    for (member, &(bank, offset)) in firsts.iter().enumerate() {
        let load =
            |register: u8, word: Word| Instruction::new(Op::Li, [Operand::Register(register), Operand::Plain(word)]);
        let code = [
            Instruction::new(Op::Lwpi, [Operand::Plain(Word::named("WS"))]),
            Instruction::new(Op::Clr, [Operand::Register(9)]),
            load(1, Word::named("CARTRIDGE_PART").plus(offset as i16)),
            load(2, Word::number(ROM + 2 * bank)),
            Instruction::new(Op::B, [Operand::at("CARTRIDGE_START")]),
        ];
        all.push(Statement::Label(format!("CHOSEN_{member}")));
        all.extend(code.map(Statement::Instruction));
    }
    standalone("CARTRIDGE_START", At::Address(ROM as u16), &all, &[Statement::label("CARTRIDGE_PART")]).1
}
