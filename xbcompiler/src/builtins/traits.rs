//! The families that routines belong to. Unlike an effect, a trait leaves a function pure.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// `^`, SIN or their kin: slow, and right only to about the last digit.
        const ELEMENTARY = 1 << 0;
        /// Its result uses all of a number's digits, as a rule.
        const LONG = 1 << 1;
        /// Gives the number that a text spells, which is as likely to be whole as not.
        const PARSES = 1 << 2;
        /// Takes the next item of DATA.
        const READS_DATA = 1 << 3;
        /// Draws a whole number below its argument.
        const DRAWS_INT = 1 << 4;
        /// Gives the value of a variable that has a scale.
        const UNSCALES = 1 << 5;
        /// Gives what such a variable stores for a value.
        const RESCALES = 1 << 6;
        /// Its first argument is such a variable's slot, as it is stored.
        const TAKES_SCALED = 1 << 7;
        /// Prints one item, with no USING.
        const PRINTS_ITEM = 1 << 8;
        /// Uses IP as a place in the thread, or must be seen there.
        const UNMOVABLE = 1 << 9;
        /// Native code's registers may not outlive it: the user's machine code may spoil the scratchpad, and a SUBEXIT
        /// may return past its subroutine's caller.
        const SPOILS_NATIVE = 1 << 10;
    }
}
