//! Commands from a keyboard or a pipe. They are read on a thread of their own, so that the window stays alive.

use std::io::{IsTerminal, stdin};
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

const PROMPT: &str = "(xb99) ";

pub struct Prompt {
    /// A line is read only when asked for, so the terminal is in its usual mode while the program runs.
    asks: Sender<()>,
    pub lines: Receiver<String>,
    pub is_interactive: bool,
}

impl Prompt {
    pub fn open() -> Result<Prompt> {
        let mut editor = DefaultEditor::with_config(Config::builder().auto_add_history(true).build())?;
        let ((asks, asked), (replies, lines)) = (channel(), channel());
        let is_interactive = stdin().is_terminal();
        std::thread::spawn(move || {
            for () in asked {
                let line = match editor.readline(if is_interactive { PROMPT } else { "" }) {
                    Ok(line) => line,
                    Err(ReadlineError::Interrupted) => "#".into(),
                    Err(_) => return,
                };
                replies.send(line).ok();
            }
        });
        Ok(Prompt { asks, lines, is_interactive })
    }

    pub fn ask(&self) {
        // If the reader has gone, `lines` says so.
        self.asks.send(()).ok();
    }
}
