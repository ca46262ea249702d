//! Stands in for the window where it is left out of the build.

use anyhow::{Error, Result, bail};
use workbench::Session;
use workbench::debug::Monitor;
use workbench::play::Binding;

use super::args::Args;
use super::watch::Watch;

pub enum Display {}

impl Display {
    pub fn find() -> Result<Display> {
        bail!("this xb99 was built without its window; --headless runs without one")
    }
}

pub fn play(display: Display, _: &Args, _: &mut Session, _: Option<Watch>, _: Option<Error>) -> Result<()> {
    match display {}
}

pub fn open_monitor(_: &[Binding]) -> Result<Box<dyn Monitor>> {
    match Display::find()? {}
}
