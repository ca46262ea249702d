//! The Debug Adapter Protocol's messages on standard input and output.

use std::io::{BufRead, Read, Write, stdin, stdout};
use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result, ensure};
use dapts::{Event, IEvent, Request, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const LONGEST_HEADER: u64 = 1 << 10;
const LONGEST_MESSAGE: usize = 16 << 20;

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> Result<Option<Request>> {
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
    serde_json::from_slice(&body).context("a message is no request")
}

/// The requests, read on a thread of their own so that one can come while the program runs.
pub fn requests() -> Receiver<Result<Request>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut input = stdin().lock();
        std::iter::from_fn(|| read(&mut input).transpose()).try_for_each(|message| sender.send(message))
    });
    receiver
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Message<'a> {
    Event(Event),
    Response {
        seq: i64,
        command: &'a str,
        #[serde(flatten)]
        response: Response,
    },
}

#[derive(Default)]
pub struct Output {
    sent: i64,
    /// To be sent after the response.
    events: Vec<Event>,
}

fn send(message: &Message) -> Result<()> {
    let (text, mut output) = (serde_json::to_string(message)?, stdout().lock());
    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
    Ok(output.flush()?)
}

impl Output {
    pub fn queue<E: IEvent>(&mut self, body: E::Body) {
        self.events.push(Event::new(0, E::EVENT.into(), body));
    }

    pub fn send_events(&mut self) -> Result<()> {
        for event in std::mem::take(&mut self.events) {
            self.sent += 1;
            send(&Message::Event(Event { seq: self.sent, ..event }))?;
        }
        Ok(())
    }

    pub fn respond(&mut self, request: &Request, outcome: Result<Value>) -> Result<()> {
        let response = match outcome {
            Ok(body) => Response::new(request.seq, true, None, Some(body).filter(|body| !body.is_null())),
            Err(error) => Response::error(request.seq, Some(workbench::explain(&error)), None),
        };
        self.sent += 1;
        send(&Message::Response { seq: self.sent, command: &request.command, response })
    }
}

/// Answers a request of one kind, with that kind's types.
pub fn handle<R: dapts::IRequest>(
    request: &Request,
    answer: impl FnOnce(R::Arguments) -> Result<R::Response>,
) -> Result<Value> {
    let arguments = R::Arguments::deserialize(&request.arguments).context("the request's arguments are wrong")?;
    Ok(serde_json::to_value(answer(arguments)?)?)
}
