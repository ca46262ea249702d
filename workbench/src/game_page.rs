//! A game as one HTML file: the player's page, with a title and a disk put into it.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

/// How the player's page begins, and so every game's.
pub const GAME_PAGE_HEADING: &str = "<!doctype html>\n<!-- A game from xb99 -->";

/// `player` is the `player.html` that `web/` builds.
pub fn game_page(player: &str, title: &str, disk: &[u8]) -> Result<String> {
    let split = |text, mark| str::split_once(text, mark).context("this is not the player's page");
    let (head, rest) = split(player, "{{title}}")?;
    let (middle, tail) = split(rest, "{{disk}}")?;
    Ok([head, &html_escape::encode_text(title), middle, &BASE64_STANDARD.encode(disk), tail].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_stays_text() {
        let page = game_page("<title>{{title}}</title>{{disk}}", "</title>&{{disk}}", b"abc").unwrap();
        assert_eq!(page, "<title>&lt;/title&gt;&amp;{{disk}}</title>YWJj");
    }
}
