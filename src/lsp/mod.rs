//! `xb99 lsp`: the compiler's knowledge, for editors that speak the Language Server Protocol.

mod document;
mod help;
mod renumber;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use document::{Document, Mention, Symbol};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::compiler::CompilerArgs;

const RENUMBER: &str = "xb99.renumber";
const FIRST_NUMBER: u64 = 100;
const STEP: u64 = 10;
/// The editor sends the whole text at each change.
const FULL_SYNC: u8 = 1;
// The protocol's kinds of symbol.
const FUNCTION: u8 = 12;
const KEY: u8 = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 lsp
  xb99 lsp --integer
An editor starts it, and talks to it on standard input and output.")]
pub struct Args {
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

struct Server {
    connection: Connection,
    compiler: CompilerArgs,
    documents: HashMap<String, Document>,
    requests_sent: i32,
}

pub fn run(args: &Args) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    connection.initialize(json!({
        "textDocumentSync": FULL_SYNC,
        "hoverProvider": true,
        "completionProvider": {"triggerCharacters": ["\""]},
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "codeActionProvider": {"codeActionKinds": ["source"]},
        "executeCommandProvider": {"commands": [RENUMBER]},
    }))?;
    Server { connection, compiler: args.compiler.clone(), documents: HashMap::new(), requests_sent: 0 }.serve()?;
    Ok(threads.join()?)
}

/// Where a file is, for finding the machine code that it loads.
fn path_of(uri: &str) -> PathBuf {
    let path = uri.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" }).unwrap_or(uri);
    percent_decode_str(path).decode_utf8_lossy().as_ref().into()
}

impl Server {
    fn serve(mut self) -> Result<()> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => break,
                Message::Request(Request { id, method, params }) => {
                    let response = match self.answer(&method, &params) {
                        Ok(Some(result)) => Response::new_ok(id, result),
                        Ok(None) => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no {method}")),
                        Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, format!("{error:#}")),
                    };
                    self.send(response)?;
                }
                Message::Notification(Notification { method, params }) => self.notice(&method, &params)?,
                Message::Response(_) => {}
            }
        }
        Ok(())
    }

    fn send(&self, message: impl Into<Message>) -> Result<()> {
        Ok(self.connection.sender.send(message.into())?)
    }

    fn notice(&mut self, method: &str, params: &Value) -> Result<()> {
        let named = &params["textDocument"];
        let uri = named["uri"].as_str().unwrap_or_default();
        let changed = params["contentChanges"].as_array().and_then(|changes| changes.last());
        let diagnostics = match (method, changed.unwrap_or(named)["text"].as_str()) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                let document =
                    self.documents.entry(uri.into()).insert_entry(Document::read(&path_of(uri), text, &self.compiler));
                document.get().diagnostics(uri)
            }
            ("textDocument/didClose", _) if self.documents.remove(uri).is_some() => Vec::new(),
            _ => return Ok(()),
        };
        let mut params = json!({"uri": uri, "diagnostics": diagnostics});
        if let Some(version) = named.get("version") {
            params["version"] = version.clone();
        }
        self.send(Notification::new("textDocument/publishDiagnostics".into(), params))
    }

    fn document(&self, uri: &Value) -> Result<&Document> {
        uri.as_str().and_then(|uri| self.documents.get(uri)).context("the file is not open")
    }

    /// `None` for a method that is not offered.
    fn answer(&mut self, method: &str, params: &Value) -> Result<Option<Value>> {
        if method == "workspace/executeCommand" && params["command"] == RENUMBER {
            return self.renumber(&params["arguments"]).map(|()| Some(Value::Null));
        }
        let Some(question) = method.strip_prefix("textDocument/") else { return Ok(None) };
        let uri = &params["textDocument"]["uri"];
        let document = self.document(uri)?;
        let before = document.before(&params["position"]);
        let mention = document.mention_at(before.end);
        let location = |mention: &Mention| json!({"uri": uri, "range": document.range(mention.span)});
        Ok(Some(match question {
            "hover" => json!(mention.and_then(|mention| {
                let contents = json!({"kind": "markdown", "value": document.help(&mention.symbol)?});
                Some(json!({"contents": contents, "range": document.range(mention.span)}))
            })),
            "completion" => document.completions(before).into(),
            "definition" => json!(mention.and_then(|mention| document.definition(&mention.symbol)).map(location)),
            "references" => {
                let all = mention.into_iter().flat_map(|mention| document.mentions_of(&mention.symbol));
                let wanted = |it: &&Mention| !it.declares || params["context"]["includeDeclaration"] == true;
                all.filter(|it| it.span.start < it.span.end).filter(wanted).map(location).collect()
            }
            "documentSymbol" => {
                let symbol = |mention: &Mention| {
                    let name = document.text(mention.span);
                    let kind = match mention.symbol {
                        Symbol::Subprogram(_) => FUNCTION,
                        Symbol::Line(_) if name.contains(char::is_alphabetic) => KEY,
                        _ => return None,
                    };
                    Some(json!({"name": name, "kind": kind, "location": location(mention)}))
                };
                document.mentions.iter().filter(|mention| mention.declares).filter_map(symbol).collect()
            }
            "codeAction" => {
                let title = format!("Renumber from {FIRST_NUMBER} by {STEP}");
                let command = json!({"title": title, "command": RENUMBER, "arguments": [uri]});
                json!([{"title": title, "kind": "source", "command": command}])
            }
            _ => return Ok(None),
        }))
    }

    /// The arguments are the file, and if wanted the first number and the step.
    fn renumber(&mut self, arguments: &Value) -> Result<()> {
        let document = self.document(&arguments[0])?;
        let (first, step) = (arguments[1].as_u64().unwrap_or(FIRST_NUMBER), arguments[2].as_u64().unwrap_or(STEP));
        let edits = document.renumbering(first, step).context("cannot renumber")?.into_iter();
        let edits: Value =
            edits.map(|(span, it)| json!({"range": document.range(span), "newText": it.to_string()})).collect();
        let edit =
            json!({"label": "Renumber", "edit": {"changes": {arguments[0].as_str().unwrap_or_default(): edits}}});
        self.requests_sent += 1;
        self.send(Request::new(self.requests_sent.into(), "workspace/applyEdit".into(), edit))
    }
}
