//! Stands in for the window where it is left out of the build.

use anyhow::{Error, Result, bail};
use emu::{Console, Keyboard};

use super::{Args, Session, Watch};

pub enum Display {}

impl Display {
    pub fn find() -> Result<Display> {
        bail!("this xb99 was built without its window; --headless runs without one")
    }

    pub fn play(self, _: &Args, _: &mut Session, _: Option<Watch>, _: Option<Error>) -> Result<()> {
        match self {}
    }
}

pub enum Monitor {}

impl Monitor {
    pub fn open() -> Result<Monitor> {
        match Display::find()? {}
    }

    pub fn keys(&mut self, _: &mut Console) -> Option<Keyboard> {
        match *self {}
    }

    pub fn play(&mut self, _: &Session, _: bool) -> Result<()> {
        match *self {}
    }

    pub fn rest(&mut self, _: &mut Console, _: &str) -> Result<bool> {
        match *self {}
    }
}
