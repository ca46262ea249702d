//! Which of the host's keys and buttons close which of the TI's switches.

use std::str::FromStr;

use anyhow::{Context, Error, Result};

use super::host_key::HostKey;
use crate::switches::Switches;

const USUAL: &str = "Up=up1 Down=down1 Left=left1 Right=right1 Tab=fire1 \
    Numpad8=up2 Numpad2=down2 Numpad5=down2 Numpad4=left2 Numpad6=right2 Numpad0=fire2 Button9=space Button10=enter";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trigger {
    Key(HostKey),
    /// On any controller, from 0.
    Button(u32),
}

/// Written as `W=up2`, `Space=fire1` or `Button2=fctn+8`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(super) trigger: Trigger,
    pub(super) switches: Switches,
}

impl Binding {
    pub(super) fn usual() -> impl Iterator<Item = Binding> {
        USUAL.split(' ').map(|text| text.parse().expect("it is a binding"))
    }
}

impl FromStr for Binding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Binding> {
        let (name, switches) = text.split_once('=').context("the form is KEY=TI, such as Space=fire1")?;
        let name = name.trim();
        let button = name.to_ascii_lowercase().strip_prefix("button").and_then(|number| number.parse().ok());
        let button = button.filter(|number| (1..=u32::BITS).contains(number)).map(|number| Trigger::Button(number - 1));
        let trigger = button.or_else(|| HostKey::named(name).map(Trigger::Key)).with_context(|| {
            format!("there is no key {name:?}: give one such as W, 5, Space, Left, ShiftRight, Numpad8 or Button2")
        })?;
        Ok(Binding { trigger, switches: switches.trim().parse()? })
    }
}
