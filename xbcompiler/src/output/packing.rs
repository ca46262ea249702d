//! Packs an image, for a smaller file. The runtime's expand.a99 has the format, and undoes it as the program starts.

use foldhash::HashMap;
use tms9900::Op;
use tms9900::asm::Segment;
use tms9900::listing::Statement;
use tms9900::symbolic::{Instruction, Operand};

use crate::standalone::{At, standalone};

/// The least bits of a distance, for a copy of one byte and for a longer one.
const NEAR_BITS: u32 = 1;
const FAR_BITS: u32 = 5;
const LITERAL_BITS: u32 = 9;
/// So many of the nearest places that start alike are tried, for copies of up to this length.
const MOST_TRIED: usize = 64;
const LONGEST_COPY: usize = 256;
/// Where XB's loader lies.
const LAST_END: usize = 0xFD20;
const JUMP: usize = 4;

/// A byte, if the distance is 0, or a copy from so many words back.
#[derive(Clone, Copy, Default)]
struct Step {
    length: usize,
    distance: usize,
}

impl Step {
    /// Each with its least count of bits.
    fn numbers(self) -> impl Iterator<Item = (usize, u32)> {
        let least = if self.length == 1 { NEAR_BITS } else { FAR_BITS };
        let length = (self.length > 1).then_some((self.length - 1, 0));
        length.into_iter().chain([(self.distance - 1 + (1 << least), least)])
    }

    fn bits(self) -> u32 {
        match self.distance {
            0 => LITERAL_BITS,
            _ => 2 + self.numbers().map(|(number, least)| 2 * number.ilog2() + 1 - least).sum::<u32>(),
        }
    }
}

/// The cheapest steps that give these bytes.
fn steps(bytes: &[u8]) -> Vec<Step> {
    let mut best = vec![(u32::MAX, Step::default()); bytes.len() + 1];
    best[0].0 = 0;
    let (mut singles, mut pairs) = (HashMap::default(), HashMap::<_, Vec<usize>>::default());
    for at in 0..bytes.len() {
        let so_far = best[at].0;
        let mut offer = |length: usize, from: usize| {
            let step = Step { length, distance: (at - from) / 2 };
            if so_far + step.bits() < best[at + length].0 {
                best[at + length] = (so_far + step.bits(), step);
            }
        };
        offer(1, at);
        if let Some(from) = singles.insert((bytes[at], at % 2), at) {
            offer(1, from);
        }
        let Some(pair) = bytes.get(at..at + 2) else { continue };
        let (earlier, mut longest) = (pairs.entry((pair, at % 2)).or_default(), 1);
        for &from in earlier.iter().rev().take(MOST_TRIED) {
            let length = bytes[at..].iter().zip(&bytes[from..]).take(LONGEST_COPY).take_while(|(a, b)| a == b).count();
            (longest + 1..=length).for_each(|length| offer(length, from));
            longest = longest.max(length);
        }
        earlier.push(at);
    }
    let (mut steps, mut end) = (Vec::new(), bytes.len());
    while end > 0 {
        steps.push(best[end].1);
        end -= best[end].1.length;
    }
    steps.reverse();
    steps
}

#[derive(Default)]
struct Stream {
    bytes: Vec<u8>,
    /// The byte that takes the next bits, and how many it has room for.
    open: usize,
    room: u32,
}

impl Stream {
    fn bit(&mut self, is_set: bool) {
        if self.room == 0 {
            (self.open, self.room) = (self.bytes.len(), 8);
            self.bytes.push(0);
        }
        self.room -= 1;
        self.bytes[self.open] |= u8::from(is_set) << self.room;
    }

    fn number(&mut self, number: usize, least: u32) {
        (least..=number.ilog2()).for_each(|digits| self.bit(digits < number.ilog2()));
        (0..number.ilog2()).rev().for_each(|digit| self.bit(number >> digit & 1 == 1));
    }
}

/// A segment that gives this one and starts it, if that is smaller. The two overlap as far as they safely can.
pub fn pack(segment: &Segment) -> Option<Segment> {
    let (mut stream, mut done, mut lead) = (Stream::default(), 0usize, 0);
    for step in steps(&segment.bytes) {
        stream.bit(step.distance > 0);
        if step.distance == 0 {
            stream.bytes.push(segment.bytes[done]);
        } else {
            stream.bit(step.length > 1);
            step.numbers().for_each(|(number, least)| stream.number(number, least));
        }
        done += step.length;
        lead = lead.max(done.saturating_sub(stream.bytes.len()));
    }
    let (start, end) = (usize::from(segment.address), usize::from(segment.address) + segment.bytes.len());
    let address = (start + lead.max(2)).next_multiple_of(2);
    if address + JUMP + stream.bytes.len() > LAST_END - 0x100 {
        return None;
    }
    let before = [
        Statement::equate("EXPAND_TO", start as u16),
        Statement::equate("EXPAND_END", end as u16),
        Statement::Instruction(Instruction::new(Op::B, [Operand::at("EXPAND")])),
        Statement::label("PACKED"),
        Statement::Bytes(stream.bytes),
    ];
    let (address, bytes) = standalone("EXPAND", At::Address(address as u16), &before, &[]);
    (bytes.len() < segment.bytes.len()).then_some(Segment { address, bytes })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tms9900::{Cpu, FlatMemory};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_is_packed_expands_to_itself(
            words in prop::collection::vec(prop::collection::vec(any::<u8>(), 1..20), 1..40),
            choices in prop::collection::vec(any::<prop::sample::Index>(), 600..700),
            tail in prop::collection::vec(any::<u8>(), 0..100),
        ) {
            let bytes: Vec<u8> = choices.iter().flat_map(|choice| choice.get(&words)).chain(&tail).copied().collect();
            let packed = pack(&Segment { address: 0xA000, bytes: bytes.clone() }).unwrap();
            let mut memory = FlatMemory::new(0x8300..=0x83FF, 4);
            memory.bytes[packed.address.into()..][..packed.bytes.len()].copy_from_slice(&packed.bytes);
            let mut cpu = Cpu { pc: packed.address, wp: 0x8300, ..Cpu::default() };
            memory.step(&mut cpu);
            prop_assert!(memory.run_to(&mut cpu, &[0xA000], 20_000_000).is_some());
            prop_assert_eq!(&memory.bytes[0xA000..][..bytes.len()], &bytes[..]);
        }
    }
}
