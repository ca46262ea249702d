//! How far a program is optimised.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimisation {
    /// Threaded code with nothing inferred, which tests compare the others with.
    None,
    /// Threaded code alone.
    Size,
    /// Native code too, as far as memory allows.
    #[default]
    Speed,
}
