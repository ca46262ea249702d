//! What is kept of the sprites from one line to the next.

pub const HEIGHT: usize = 192;
pub const LAST_SPRITE: u8 = 31;

/// Which sprites cover each line. Positions change far less often than lines are drawn, so this is kept.
#[derive(Clone)]
pub struct SpriteLines {
    pub valid: bool,
    pub covering: [u32; HEIGHT],
    /// The number at which the chip's search ends.
    pub last_examined: u8,
}

impl Default for SpriteLines {
    fn default() -> SpriteLines {
        SpriteLines { valid: false, covering: [0; HEIGHT], last_examined: LAST_SPRITE }
    }
}

impl SpriteLines {
    #[inline(always)]
    pub fn invalidate(&mut self) {
        self.valid = false;
    }
}
