//! `xb99 lsp`: the compiler's knowledge, for editors that speak the Language Server Protocol.

mod answers;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{
    ApplyWorkspaceEditParams, CodeAction, CodeActionKind, CodeActionOptions, Command, CompletionOptions,
    DocumentSymbolParams, ExecuteCommandOptions, ExecuteCommandParams, OneOf, PublishDiagnosticsParams,
    ReferenceContext, ServerCapabilities, SignatureHelpOptions, TextDocumentContentChangeEvent,
    TextDocumentPositionParams, TextDocumentSyncKind, TextEdit, Uri, WorkspaceEdit,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, from_value, to_value};
use workbench::Settings;
use workbench::editor::{Document, Edited};

use crate::compiler::CompilerArgs;
use crate::host::Host;
use answers::Open;

const RENUMBER: &str = "xb99.renumber";
const FIRST_NUMBER: u64 = 100;
const STEP: u64 = 10;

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
    settings: Settings,
    /// By their URIs.
    documents: HashMap<String, Document>,
    texts: BTreeMap<PathBuf, String>,
    requests_sent: i32,
}

/// What is used of opening, changing and closing a document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    text_document: Versioned,
    #[serde(default)]
    content_changes: Vec<TextDocumentContentChangeEvent>,
}

#[derive(Deserialize)]
struct Versioned {
    uri: Uri,
    version: Option<i32>,
    text: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    connection.initialize(to_value(capabilities())?)?;
    Server {
        connection,
        settings: args.compiler.settings(),
        documents: HashMap::new(),
        texts: BTreeMap::new(),
        requests_sent: 0,
    }
    .serve()?;
    Ok(threads.join()?)
}

fn capabilities() -> ServerCapabilities {
    let actions = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::SOURCE]), ..Default::default() };
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec!["\"".into()]),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(vec!["(".into(), ",".into()]),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions { commands: vec![RENUMBER.into()], ..Default::default() }),
        ..ServerCapabilities::default()
    }
}

/// Where a file is, for finding the machine code that it loads.
fn path_of(uri: &str) -> PathBuf {
    let path = uri.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" }).unwrap_or(uri);
    percent_decode_str(path).decode_utf8_lossy().as_ref().into()
}

fn uri_of(path: &std::path::Path) -> Option<Uri> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = path.to_str()?.replace('\\', "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).parse().ok()
}

fn renumber_action(uri: &Uri) -> CodeAction {
    let title = format!("Renumber from {FIRST_NUMBER} by {STEP}");
    let command = Command::new(title.clone(), RENUMBER.into(), Some(vec![uri.as_str().into()]));
    CodeAction { title, kind: Some(CodeActionKind::SOURCE), command: Some(command), ..CodeAction::default() }
}

impl Server {
    fn serve(mut self) -> Result<()> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => break,
                Message::Request(Request { id, method, params }) => {
                    let response = match self.answer(&method, params) {
                        Ok(Some(result)) => Response::new_ok(id, result),
                        Ok(None) => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no {method}")),
                        Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, format!("{error:#}")),
                    };
                    self.send(response)?;
                }
                Message::Notification(Notification { method, params }) => self.notice(&method, params)?,
                Message::Response(_) => {}
            }
        }
        Ok(())
    }

    fn send(&self, message: impl Into<Message>) -> Result<()> {
        Ok(self.connection.sender.send(message.into())?)
    }

    fn notice(&mut self, method: &str, params: Value) -> Result<()> {
        let Ok(Change { text_document: Versioned { uri, version, text }, mut content_changes }) = from_value(params)
        else {
            return Ok(());
        };
        let path = path_of(uri.as_str());
        match (method, content_changes.pop().map(|change| change.text).or(text)) {
            (notification::DidOpenTextDocument::METHOD | notification::DidChangeTextDocument::METHOD, Some(text)) => {
                self.texts.insert(path.clone(), text);
                self.read(uri.clone(), version)?;
            }
            (notification::DidCloseTextDocument::METHOD, _) if self.documents.remove(uri.as_str()).is_some() => {
                self.texts.remove(&path);
                self.publish(PublishDiagnosticsParams { uri: uri.clone(), diagnostics: Vec::new(), version })?;
            }
            _ => return Ok(()),
        }
        // The program's other open files must agree with it, or a rename would miss its places.
        let others =
            self.documents.iter().filter(|&(other, document)| other != uri.as_str() && document.has_file(&path));
        let others: Vec<Uri> = others.filter_map(|(other, _)| other.parse().ok()).collect();
        others.into_iter().try_for_each(|other| self.read(other, None))
    }

    fn read(&mut self, uri: Uri, version: Option<i32>) -> Result<()> {
        let (path, files) = (path_of(uri.as_str()), Edited { files: &Host, texts: &self.texts });
        let text = self.texts.get(&path).map_or("", String::as_str);
        self.documents.insert(uri.as_str().into(), Document::read(&files, &path, text, &self.settings));
        let diagnostics = self.open(&uri)?.diagnostics();
        self.publish(PublishDiagnosticsParams { uri, diagnostics, version })
    }

    fn publish(&self, params: PublishDiagnosticsParams) -> Result<()> {
        self.send(Notification::new(notification::PublishDiagnostics::METHOD.into(), params))
    }

    fn open<'a>(&'a self, uri: &'a Uri) -> Result<Open<'a>> {
        Ok(Open { uri, document: self.documents.get(uri.as_str()).context("the file is not open")? })
    }

    /// `None` for a method that is not offered.
    fn answer(&mut self, method: &str, params: Value) -> Result<Option<Value>> {
        Ok(Some(match method {
            request::HoverRequest::METHOD
            | request::Completion::METHOD
            | request::SignatureHelpRequest::METHOD
            | request::GotoDefinition::METHOD => {
                let TextDocumentPositionParams { text_document, position } = from_value(params)?;
                let open = self.open(&text_document.uri)?;
                match method {
                    request::HoverRequest::METHOD => to_value(open.hover(position))?,
                    request::Completion::METHOD => to_value(open.completions(position))?,
                    request::SignatureHelpRequest::METHOD => to_value(open.signatures(position))?,
                    _ => to_value(open.definition(position))?,
                }
            }
            request::References::METHOD => {
                let context = ReferenceContext::deserialize(&params["context"]);
                let at: TextDocumentPositionParams = from_value(params)?;
                to_value(
                    self.open(&at.text_document.uri)?
                        .references(at.position, context.is_ok_and(|it| it.include_declaration)),
                )?
            }
            request::Rename::METHOD => {
                let lsp_types::RenameParams { text_document_position: at, new_name, .. } = from_value(params)?;
                to_value(self.open(&at.text_document.uri)?.rename(at.position, &new_name)?)?
            }
            request::DocumentSymbolRequest::METHOD => {
                let DocumentSymbolParams { text_document, .. } = from_value(params)?;
                to_value(self.open(&text_document.uri)?.symbols())?
            }
            // The one action is the whole document's, so its range and context don't matter.
            request::CodeActionRequest::METHOD => {
                let DocumentSymbolParams { text_document, .. } = from_value(params)?;
                to_value([renumber_action(self.open(&text_document.uri)?.uri)])?
            }
            request::ExecuteCommand::METHOD => match from_value(params)? {
                ExecuteCommandParams { command, arguments, .. } if command == RENUMBER => {
                    self.renumber(&arguments).map(|()| Value::Null)?
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    /// The arguments are the file, and if wanted the first number and the step.
    fn renumber(&mut self, arguments: &[Value]) -> Result<()> {
        let uri: Uri = from_value(arguments.first().context("name the file")?.clone())?;
        let number = |index: usize, usual: u64| arguments.get(index).and_then(Value::as_u64).unwrap_or(usual);
        let open = self.open(&uri)?;
        let edits = open.document.renumbering(number(1, FIRST_NUMBER), number(2, STEP)).context("cannot renumber")?;
        let edits = edits.into_iter().map(|(span, line)| TextEdit::new(open.range(span), line.to_string())).collect();
        let params = ApplyWorkspaceEditParams {
            label: Some("Renumber".into()),
            edit: WorkspaceEdit::new([(uri, edits)].into()),
        };
        self.requests_sent += 1;
        self.send(Request::new(self.requests_sent.into(), request::ApplyWorkspaceEdit::METHOD.into(), params))
    }
}
