//! What a routine may do, besides giving its results. Passes ask this, and never a routine's name.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u32 {
        /// Raises an error or a warning, though its arguments are within their bounds.
        const FAILS = 1 << 0;
        /// Reads or changes state that no other effect here names.
        const STATE = 1 << 1;
        /// Draws from a random sequence.
        const RANDOM = 1 << 2;
        /// Looks at the GOSUB stack.
        const STACK = 1 << 3;

        /// Is part of a PRINT or a DISPLAY.
        const PRINTS = 1 << 4;
        /// Chooses where the rest of a DISPLAY goes.
        const AIMS = 1 << 5;
        /// Ends a row of a PRINT.
        const ENDS_ROW = 1 << 6;
        const READS_CELLS = 1 << 7;
        const WRITES_CELLS = 1 << 8;
        const CLEARS = 1 << 9;
        /// Moves the cells of XB256's window.
        const SCROLLS = 1 << 10;
        /// Changes patterns or colours.
        const RESTYLES = 1 << 11;
        /// Changes The Missing Link's bitmap.
        const DRAWS = 1 << 12;
        const CHANGES_SPRITES = 1 << 13;
        const SETS_MOTION = 1 << 14;
        const SOUNDS = 1 << 15;

        const READS_KEYS = 1 << 16;
        const READS_JOYSTICK = 1 << 17;
        const WATCHES_SPRITES = 1 << 18;
        /// Waits until the user has typed an answer.
        const ASKS = 1 << 19;
        /// May wait, for time to pass or a sound to end.
        const WAITS = 1 << 20;
        /// Holds a loop to so many frames a turn.
        const KEEPS_TIME = 1 << 21;

        /// Reads any memory or port.
        const PEEKS = 1 << 22;
        /// May change any memory or port, by a poke, a device or the user's machine code.
        const OUTSIDE = 1 << 23;
        /// Starts another program.
        const RUNS = 1 << 24;

        /// Works on the cells also while a batch has them in CPU memory.
        const IN_BATCH = 1 << 25;
        /// Looks after the copy of its window that XB256's scrolls keep.
        const KEEPS_COPY = 1 << 26;
        /// Holds a delay or an animation to its time, so quicker code around it would only wait the longer.
        const SLOWS = 1 << 27;
        /// Comes before a delay, an animation or a wait for a key.
        const PAUSES = 1 << 28;
        /// Counts the time of the program's own machine, and may wait for it.
        const PACES = 1 << 31;
    }
}

impl Effects {
    /// What a person sees or hears.
    pub const OUTPUT: Effects =
        effects!(PRINTS | WRITES_CELLS | CLEARS | SCROLLS | RESTYLES | DRAWS | CHANGES_SPRITES | SETS_MOTION | SOUNDS);
    /// What may leave other characters on the screen.
    pub const CHANGES_CELLS: Effects = effects!(PRINTS | WRITES_CELLS | CLEARS | SCROLLS | ASKS | OUTSIDE);
}

/// `effects!(A | B)`, in a constant.
macro_rules! effects {
    ($($name:ident)|*) => {
        $crate::builtins::Effects::empty()$(.union($crate::builtins::Effects::$name))*
    };
}
pub(crate) use effects;
