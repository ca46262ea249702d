//! The compressed strings that CWRITE unpacks, as DATA lines.

use std::fmt::Write;

/// A line of this much data fits a record of a MERGE file.
const LONGEST_STRING: usize = 150;
const LONGEST_RUN: usize = 127;
const REPEATED: u8 = 0x80;
/// Shorter repeats cost no more as they are.
const SHORTEST_REPEAT: usize = 3;
/// A string for this address has a third byte in its header.
const MOTION_TABLE: usize = 1920;

/// Bytes of video memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    pub address: u16,
    pub bytes: Vec<u8>,
}

/// The statements `DATA "..."`, and the empty one that ends them, with escapes for what a listing can't hold.
pub fn data_lines(areas: &[Area], moving_sprites: u8) -> Vec<String> {
    let strings = packed_strings(areas, moving_sprites).into_iter().chain([Vec::new()]);
    let line = |string: Vec<u8>| {
        let mut line = String::from("DATA \"");
        for byte in string {
            match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => line.push(byte.into()),
                _ => drop(write!(line, "\\x{byte:02X}")),
            }
        }
        line + "\""
    };
    strings.map(line).collect()
}

pub fn packed_strings(areas: &[Area], moving_sprites: u8) -> Vec<Vec<u8>> {
    areas.iter().flat_map(|area| pack(area, moving_sprites)).collect()
}

fn pack(area: &Area, moving_sprites: u8) -> Vec<Vec<u8>> {
    let (mut strings, mut rest) = (Vec::new(), &area.bytes[..]);
    while !rest.is_empty() {
        let address = usize::from(area.address) + area.bytes.len() - rest.len();
        let mut string = Vec::from((address as u16).to_be_bytes());
        string.extend((address == MOTION_TABLE).then_some(moving_sprites));
        while !rest.is_empty() && string.len() + 2 <= LONGEST_STRING {
            let repeats = |at: usize| rest[at..].iter().take(LONGEST_RUN).take_while(|&&byte| byte == rest[at]).count();
            let mut count = repeats(0);
            if count >= SHORTEST_REPEAT {
                string.extend([REPEATED | count as u8, rest[0]]);
            } else {
                let most = rest.len().min(LONGEST_RUN).min(LONGEST_STRING - string.len() - 1);
                count = (1..most).find(|&at| repeats(at) >= SHORTEST_REPEAT).unwrap_or(most);
                string.push(count as u8);
                string.extend(&rest[..count]);
            }
            rest = &rest[count..];
        }
        strings.push(string);
    }
    strings
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn unpack(string: &[u8], memory: &mut [u8]) {
        let mut address = usize::from(u16::from_be_bytes([string[0], string[1]]));
        let mut rest = &string[if address == MOTION_TABLE { 3 } else { 2 }..];
        while let [first, tail @ ..] = rest {
            let count = usize::from(first & !REPEATED);
            let (bytes, taken) =
                if first & REPEATED != 0 { (vec![tail[0]; count], 1) } else { (tail[..count].into(), count) };
            memory[address..][..count].copy_from_slice(&bytes);
            (address, rest) = (address + count, &tail[taken..]);
        }
    }

    #[test]
    fn the_manuals_example_packs_to_its_string() {
        let area = Area { address: 2560, bytes: vec![65, 66, 170, 170, 170, 67] };
        assert_eq!(pack(&area, 0), [[10, 0, 2, 65, 66, 131, 170, 1, 67]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn strings_unpack_to_their_bytes(address in 1700u16..1921, runs in prop::collection::vec((any::<u8>(), prop_oneof![9 => 1usize..4, 1 => 1usize..300]), 0..200)) {
            let bytes: Vec<u8> = runs.into_iter().flat_map(|(byte, count)| vec![byte; count]).collect();
            let mut memory = vec![0; usize::from(address) + bytes.len()];
            for string in pack(&Area { address, bytes: bytes.clone() }, 3) {
                prop_assert!(string.len() <= LONGEST_STRING);
                unpack(&string, &mut memory);
            }
            prop_assert_eq!(&memory[address.into()..], bytes);
        }
    }
}
