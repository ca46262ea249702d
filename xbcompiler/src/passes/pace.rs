//! `--pace`.
use crate::{Pace, ir::Program};
pub fn hold(_: &mut Program, _: Pace) {}
