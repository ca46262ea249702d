//! The Debug Adapter Protocol's messages on standard input and output.

use std::io::{BufRead, Read, Write, stdin, stdout};
use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const LONGEST_HEADER: u64 = 1 << 10;
const LONGEST_MESSAGE: usize = 16 << 20;

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> Result<Option<Value>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.take(LONGEST_HEADER).read_line(&mut header)? == 0 {
            return Ok(None);
        }
        match header.trim_end().split_once(':') {
            Some(("Content-Length", count)) => length = count.trim().parse::<usize>().ok(),
            Some(_) => {}
            None => break,
        }
    }
    let length = length.context("a message has no Content-Length")?;
    ensure!(length <= LONGEST_MESSAGE, "a message has more than {} MB", LONGEST_MESSAGE >> 20);
    let mut body = vec![0; length];
    input.read_exact(&mut body).context("a message is cut short")?;
    serde_json::from_slice(&body).context("a message is not JSON")
}

/// The requests, read on a thread of their own so that one can come while the program runs.
pub fn requests() -> Receiver<Result<Value>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut input = stdin().lock();
        std::iter::from_fn(|| read(&mut input).transpose()).try_for_each(|message| sender.send(message))
    });
    receiver
}

#[derive(Default)]
pub struct Output {
    sent: u64,
}

impl Output {
    fn send(&mut self, mut message: Value) -> Result<()> {
        self.sent += 1;
        message["seq"] = self.sent.into();
        let (text, mut output) = (message.to_string(), stdout().lock());
        write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        Ok(output.flush()?)
    }

    pub fn event(&mut self, name: &str, body: Value) -> Result<()> {
        self.send(json!({"type": "event", "event": name, "body": body}))
    }

    pub fn respond(&mut self, request: &Value, outcome: Result<Value>) -> Result<()> {
        let mut response = match outcome {
            Ok(body) => json!({"success": true, "body": body}),
            Err(error) => json!({"success": false, "message": workbench::explain(&error)}),
        };
        response["type"] = "response".into();
        (response["request_seq"], response["command"]) = (request["seq"].clone(), request["command"].clone());
        self.send(response)
    }
}
