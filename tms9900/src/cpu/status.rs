//! The status register, and the arithmetic that sets it.

/// The status register, a field a flag: setting one is then a single store.
///
/// A byte is handled as the high half of a word whose low half is 0, which gives it the right flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    pub logical_greater: bool,
    pub arithmetic_greater: bool,
    pub equal: bool,
    pub carry: bool,
    pub overflow: bool,
    /// The parity flag is this byte's, worked out only when it is asked for.
    parity_of: u8,
    pub xop: bool,
    pub interrupt_mask: u8,
}

impl Status {
    #[inline(always)]
    pub fn from_word(word: u16) -> Status {
        Status {
            logical_greater: word & 0x8000 != 0,
            arithmetic_greater: word & 0x4000 != 0,
            equal: word & 0x2000 != 0,
            carry: word & 0x1000 != 0,
            overflow: word & 0x0800 != 0,
            parity_of: u8::from(word & 0x0400 != 0),
            xop: word & 0x0200 != 0,
            interrupt_mask: (word & 15) as u8,
        }
    }

    #[inline]
    pub fn word(&self) -> u16 {
        u16::from(self.logical_greater) << 15
            | u16::from(self.arithmetic_greater) << 14
            | u16::from(self.equal) << 13
            | u16::from(self.carry) << 12
            | u16::from(self.overflow) << 11
            | u16::from(self.odd_parity()) << 10
            | u16::from(self.xop) << 9
            | u16::from(self.interrupt_mask)
    }

    #[inline(always)]
    pub fn odd_parity(&self) -> bool {
        self.parity_of.count_ones() & 1 == 1
    }

    #[inline(always)]
    pub(super) fn note_parity(&mut self, byte_in_high_half: u16) {
        self.parity_of = (byte_in_high_half >> 8) as u8;
    }

    #[inline(always)]
    pub(super) fn compare(&mut self, left: u16, right: u16) {
        self.logical_greater = left > right;
        self.arithmetic_greater = left as i16 > right as i16;
        self.equal = left == right;
    }

    /// Compares a result with 0 and hands it on.
    #[inline(always)]
    pub(super) fn result(&mut self, value: u16) -> u16 {
        self.compare(value, 0);
        value
    }

    #[inline(always)]
    pub(super) fn add(&mut self, left: u16, right: u16) -> u16 {
        let (sum, carry) = left.overflowing_add(right);
        self.carry = carry;
        self.overflow = (left as i16).overflowing_add(right as i16).1;
        self.result(sum)
    }

    /// Carry means that there was no borrow.
    #[inline(always)]
    pub(super) fn subtract(&mut self, left: u16, right: u16) -> u16 {
        self.carry = left >= right;
        self.overflow = (left as i16).overflowing_sub(right as i16).1;
        self.result(left.wrapping_sub(right))
    }

    #[inline(always)]
    pub(super) fn shift_left(&mut self, value: u16, count: u16) -> u16 {
        let wide = i32::from(value as i16) << count;
        self.carry = wide & 0x1_0000 != 0;
        self.overflow = wide != i32::from(wide as i16);
        self.result(wide as u16)
    }

    /// Shifts `value` right, with the bits of `fill` coming in from the left.
    #[inline(always)]
    pub(super) fn shift_right(&mut self, fill: u16, value: u16, count: u16) -> u16 {
        let all_but_one = (u32::from(fill) << 16 | u32::from(value)) >> (count - 1);
        self.carry = all_but_one & 1 != 0;
        self.result((all_but_one >> 1) as u16)
    }
}
