//! Compiling one program, with the machine code and the chained programs that it needs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use disks::Name;
use serde::{Deserialize, Serialize};
use xbcompiler::diagnostic::Report;
use xbcompiler::syntax::ast::LineNumber;
use xbcompiler::{Choices, Compiled, Options, forms};

use crate::assets::Folder;
use crate::files::Files;
use crate::message::{Message, refuse_errors};
use crate::source::Source;
use crate::{chain, link};

/// How a project is compiled.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// They override each program's own.
    pub choices: Choices,
    pub is_for_debugging: bool,
    /// Whether the rows that start with `#` count.
    pub is_debug_build: bool,
    /// Whether to look for mistakes that compile.
    pub lints: bool,
    pub is_for_cartridge: bool,
    /// Machine code for CALL LINK. Without any, it is what each program's CALL LOADs name.
    pub link: Vec<PathBuf>,
    pub profile: Option<Profile>,
}

pub type LineRuns = BTreeMap<LineNumber, u64>;

/// How often each line ran, as the profiler writes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    /// Of the first program.
    pub line_runs: LineRuns,
    /// Of the others, by their names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub programs: BTreeMap<String, LineRuns>,
}

impl Profile {
    fn of(&self, name: Name) -> &LineRuns {
        self.programs.get(&name.to_string()).unwrap_or(&self.line_runs)
    }
}

impl Settings {
    pub(crate) fn read(&self, files: &dyn Files, source: &Source, report: &mut Report) -> (forms::Source, Options) {
        let includer = Folder::of(files, &source.path);
        let surroundings = forms::Surroundings { includer: Some(&includer), is_debug_build: self.is_debug_build };
        self.choices.apply_in(&source.bytes, surroundings, report)
    }

    /// Completes the options that [`Choices::apply`] gave for one program. Also gives the other files that go into it.
    pub(crate) fn options_for(
        &self,
        files: &dyn Files,
        source: &Source,
        parsed: &forms::Source,
        chosen: Options,
    ) -> Result<(Options, Vec<PathBuf>)> {
        let (linked, mut inputs) = link::load(files, &self.link, source, parsed)?;
        let chain = chain::find(files, source, parsed);
        inputs.extend(chain.programs.iter().map(|chained| chained.path.clone()));
        let line_runs = self.profile.as_ref().map(|profile| profile.of(source.name).clone()).unwrap_or_default();
        let Settings { is_for_debugging, is_for_cartridge, .. } = *self;
        Ok((Options { linked, chain, line_runs, is_for_debugging, is_for_cartridge, ..chosen }, inputs))
    }

    /// Also gives the program as it was read, and the other files that went into it.
    pub(crate) fn compile(
        &self,
        files: &dyn Files,
        source: &Source,
        messages: &mut Vec<Message>,
    ) -> Result<(Compiled, forms::Source, Vec<PathBuf>)> {
        let mut report = Report::default();
        let (parsed, chosen) = self.read(files, source, &mut report);
        let (options, inputs) = self.options_for(files, source, &parsed, chosen)?;
        let chain = &options.chain.programs;
        let is_missing = |number: &&u16| {
            let mut sources = chain.iter().map(|chained| &chained.source).chain([&parsed]);
            sources.all(|source| source.program.lines.binary_search_by_key(*number, |line| line.number).is_err())
        };
        if let Some(line) = options.line_runs.keys().find(is_missing) {
            (report.warn(None, format!("the profile counts line {line}, which this program lacks")))
                .help("the program will work, but its native loops may be the wrong ones; profile it again");
        }
        let compiled = xbcompiler::compile(&parsed, &options, &mut report);
        if self.lints && compiled.is_some() {
            xbcompiler::lint(&parsed, &options, &mut report);
        }
        let chained = chain.iter().zip(report.chained.clone()).map(|(it, report)| (&it.path, &it.source.text, report));
        let mut outcome = Ok(());
        for (path, text, report) in [(&source.path, &parsed.text, report)].into_iter().chain(chained) {
            outcome = outcome.and(refuse_errors(&report, path, text));
            messages.push(Message::Report { path: path.clone(), text: text.clone(), report });
        }
        outcome?;
        Ok((compiled.context("nothing was built")?, parsed, inputs))
    }
}
