//! The dice, and what they have settled for the program in hand.

pub const NUMBERS: [&str; 7] = ["A", "B", "C", "D", "X", "Y", "K"];
pub const COUNTERS: [&str; 3] = ["I", "J", "L"];
/// The console takes no longer line.
const LONGEST_LINE: usize = 130;

#[derive(Default)]
pub struct Generator {
    state: u64,
    pub lines: Vec<String>,
    /// Out of 100: how often a number is large or a fraction, and how often a subscript or argument goes unguarded.
    pub wildness: u64,
    pub carelessness: u64,
    /// OPTION BASE.
    pub base: u64,
    pub traps_errors: bool,
    pub has_devices: bool,
    pub has_files: bool,
    /// How many loops are open.
    pub depth: usize,
    /// How many DEFs, subroutines and SUBs the code in hand may call.
    pub defs: usize,
    pub subroutines: usize,
    pub subs: usize,
    /// The statement that leaves the subroutine or SUB in hand.
    pub exit: Option<&'static str>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { state: (seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15), ..Generator::default() }
    }

    /// By xorshift, and not by a library's generator, since the recording holds only while the programs stay the same.
    pub fn below(&mut self, limit: u64) -> u64 {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 7;
        self.state ^= self.state << 17;
        (self.state >> 20) % limit
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Adds the first line made that is short enough.
    pub fn line(&mut self, make: impl Fn(&mut Generator) -> String) {
        let line = std::iter::repeat_with(|| make(self)).find(|line| line.len() < LONGEST_LINE).unwrap();
        self.lines.push(line);
    }
}
