//! Machine code as option 5 files.

use tms9900::asm::Segment;

/// A file of this length can be loaded above XB256's tables, and after CALL FILES(9) it still fits elsewhere.
pub(super) const LONGEST_FILE: usize = 0x1F40;

/// Option 5 files. The program starts at the first segment's address.
pub fn option5(segments: &[Segment]) -> Vec<Vec<u8>> {
    cut(segments, LONGEST_FILE)
}

pub(super) fn cut(segments: &[Segment], longest_file: usize) -> Vec<Vec<u8>> {
    disks::option5::write(segments.iter().map(|segment| (segment.address, &segment.bytes[..])), longest_file)
}
