//! Programs that RUN each other: those that were asked for, and those that they name, found beside them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use disks::Name;
use xbcompiler::chain::Wanted;
use xbcompiler::output::{AUTOSTART, Member, cartridge};
use xbcompiler::syntax::Token;
use xbcompiler::syntax::ast::Line;
use xbcompiler::{Compiled, forms};

use crate::compile::Settings;
use crate::files::Files;
use crate::message::Message;
use crate::source::{Source, candidates};

/// One compiled program.
pub struct Part {
    pub source: Source,
    pub parsed: forms::Source,
    pub compiled: Compiled,
    pub member: Member,
    /// Every file that went into it.
    pub inputs: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Project {
    /// Those that were asked for come first, and there is at least one.
    pub parts: Vec<Arc<Part>>,
    /// What is RUN, and is no BASIC program that could be found.
    pub missing: BTreeSet<Name>,
    pub settings: Settings,
}

impl Part {
    pub fn places(&self) -> forms::Places<'_> {
        forms::Places::new(&self.source.path, &self.parsed.text, &self.parsed.included)
    }

    /// None if it chains to others, whose lines have the same numbers.
    pub(crate) fn places_of_lines(&self) -> BTreeMap<u16, String> {
        let (places, mut chained) = (self.places(), Wanted::default());
        chained.add(&self.parsed);
        let is_alone = chained.named().is_empty() && !chained.has_computed_name();
        let lines = self.parsed.program.lines.iter().filter(|line| is_alone && self.needs_places(line));
        lines.map(|line| (line.number, places.of(line.span).to_string())).collect()
    }

    /// Whether the user can't find a line by its number alone.
    pub fn needs_places(&self, line: &Line) -> bool {
        !self.parsed.included.is_empty() || !self.parsed.text[line.span.start..].starts_with(&line.number.to_string())
    }

    /// `GAMES`, if it has the text `TIPI.GAMES.MAZE` and the name is MAZE.
    fn folders_of(&self, name: Name) -> impl Iterator<Item = PathBuf> {
        let is_plain = |folder: &&str| !folder.is_empty() && !folder.contains(['/', '\\', ':']);
        self.parsed.tokens.iter().flat_map(|line| &line.lexemes).filter_map(move |lexeme| {
            let Token::Quoted(path) = &lexeme.token else { return None };
            let words: Vec<&str> = str::from_utf8(path).ok()?.split('.').collect();
            let [_, folders @ .., last] = &words[..] else { return None };
            let is_wanted = !folders.is_empty() && last.as_bytes() == name.as_bytes() && folders.iter().all(is_plain);
            is_wanted.then(|| folders.iter().collect())
        })
    }

    pub fn is_packed(&self) -> bool {
        self.member.segments[0].address != self.compiled.segments[0].address
    }

    pub fn compile(
        files: &dyn Files,
        source: Source,
        settings: &Settings,
        messages: &mut Vec<Message>,
    ) -> Result<Part> {
        let (compiled, parsed, mut inputs) = settings.compile(files, &source, messages)?;
        inputs.extend(parsed.included.iter().map(|file| file.path.clone()).chain([source.path.clone()]));
        Ok(Part { member: Member::compiled(source.name, &compiled), source, parsed, compiled, inputs })
    }
}

impl Project {
    /// `drives` are further folders and images to look in.
    pub fn load(
        files: &dyn Files,
        sources: Vec<Source>,
        drives: &[PathBuf],
        settings: &Settings,
        messages: &mut Vec<Message>,
    ) -> Result<Project> {
        ensure!(!sources.is_empty(), "there is no program");
        let places: Vec<_> = sources.iter().map(Source::place).chain(drives.iter().cloned()).collect();
        let asked = sources.into_iter().map(|source| Part::compile(files, source, settings, messages).map(Arc::new));
        let (mut parts, mut missing) = (asked.collect::<Result<Vec<_>>>()?, BTreeSet::new());
        let mut settled: BTreeSet<Name> = parts.iter().map(|part| part.member.name).collect();
        while let Some(&name) = parts.iter().flat_map(|part| &part.member.runs).find(|it| !settled.contains(it)) {
            settled.insert(name);
            let first = &parts[0].source;
            let subfolders: Vec<_> = parts.iter().flat_map(|part| part.folders_of(name)).collect();
            let inner = subfolders.iter().flat_map(|folder| places.iter().map(move |place| place.join(folder)));
            let mut candidates =
                inner.chain(places.clone()).flat_map(|place| candidates(files, &place, name, &first.path));
            let found = candidates.find(Source::is_basic);
            // LOAD stands for the first program, unless it is another.
            let is_autostart = name.as_bytes() == AUTOSTART.as_bytes();
            if is_autostart && found.as_ref().is_none_or(|found| found.text(files) == first.text(files)) {
                continue;
            }
            match found.map(|found| Part::compile(files, found, settings, messages)) {
                Some(Ok(part)) => parts.push(Arc::new(part)),
                // One that can't be compiled may never be reached, so it doesn't stop the others.
                failed => {
                    if let Some(Err(error)) = failed {
                        messages.push(Message::Warning(format!("{error:#}")));
                    }
                    missing.insert(name);
                }
            }
        }
        // Code in banks takes more room than a disk's code does.
        let members: Vec<_> = parts.iter().map(|part| part.member.clone()).collect();
        if members.iter().any(|member| !member.banks.is_empty()) && cartridge(&members).is_err() {
            let compact = Settings { is_for_cartridge: false, ..settings.clone() };
            for part in &mut parts {
                *part = Arc::new(Part::compile(files, part.source.clone(), &compact, &mut Vec::new())?);
            }
        }
        Ok(Project { parts, missing, settings: settings.clone() })
    }

    pub fn members(&self) -> Vec<Member> {
        self.parts.iter().map(|part| part.member.clone()).collect()
    }

    /// By CALL JOYST, or in machine code.
    pub(crate) fn may_read_joysticks(&self) -> bool {
        let is_joyst = |token: &Token| matches!(token, Token::Unquoted(name) if name.eq_ignore_ascii_case(b"JOYST"));
        let calls_it = |part: &Part| part.parsed.tokens.iter().flat_map(|it| &it.lexemes).any(|it| is_joyst(&it.token));
        !self.missing.is_empty() || self.parts.iter().any(|part| part.inputs.len() > 1 || calls_it(part))
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.parts.iter().flat_map(|part| part.inputs.clone()).collect()
    }
}
