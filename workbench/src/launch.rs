//! The one way to start anything. A project starts as the image that a build ships, put straight into memory.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use disks::{Name, TiFile};
use emu::{Banking, Cartridge};
use xbcompiler::juwel;
use xbcompiler::output::{self, Form};

use crate::compile::Settings;
use crate::files::Files;
use crate::input::{Input, from_named_files};
use crate::message::Message;
use crate::program::Program;
use crate::project::{Part, Project};
use crate::session::Session;
use crate::setup::{Medium, Setup};
use crate::source::names_in;
use crate::steps::Step;

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a launch has only one")]
pub enum Start {
    /// The console is only switched on.
    Title,
    /// From this entry of the firmware's menu.
    Menu(&'static str),
    Program(Program),
}

/// It can be started any number of times.
#[derive(Clone)]
pub struct Launch {
    pub setup: Setup,
    pub start: Start,
    /// What was compiled for it. Its parts are in the order of [`Program::all`].
    pub project: Option<Project>,
}

impl Launch {
    pub fn title(setup: Setup) -> Launch {
        Launch { setup, start: Start::Title, project: None }
    }

    /// Of a BASIC program in any form, a disk image, an option 5 file or a cartridge.
    pub fn open(
        files: &dyn Files,
        path: &Path,
        settings: &Settings,
        mut setup: Setup,
        messages: &mut Vec<Message>,
    ) -> Result<Launch> {
        let start = match Input::read(files, path, &mut setup)? {
            Input::Basic(source) => {
                let is_for_cartridge = matches!(setup.medium, Medium::Cartridge);
                let settings = &Settings { is_for_cartridge, ..settings.clone() };
                return Launch::of(files, Project::load(files, vec![source], &setup.disks, settings, messages)?, setup);
            }
            Input::Code(program) => {
                if program.follows_loader {
                    messages.push(Message::Warning(format!(
                        "{} has no CALL INIT, so it may need machine code that another program loads first. \
                         If it fails, run its option 5 files, or load it from Extended BASIC after that program",
                        path.display()
                    )));
                }
                Start::Program(program)
            }
            Input::Menu(entry) => Start::Menu(entry),
        };
        Ok(Launch { setup, start, project: None })
    }

    /// A disk's files are offered in every drive beside the user's own, so that no disk is changed.
    pub fn of(files: &dyn Files, project: Project, mut setup: Setup) -> Result<Launch> {
        let members = project.members();
        let program_of = |part: &Arc<Part>| Program {
            may_need_integer: !part.compiled.program.integer_dialect
                && !part.parsed.is_structured
                && juwel::could_build(&part.parsed),
            places: part.places_of_lines(),
            ..Program::from(&part.compiled)
        };
        let mut programs: Vec<_> = project.parts.iter().map(program_of).collect();
        match setup.medium {
            Medium::Disk => {
                let others = setup.disks.iter().flat_map(|disk| names_in(files, disk)).collect();
                let built = BTreeMap::from_iter(output::files(&members, Form::Autostart, &others)?);
                for (program, part) in programs.iter_mut().zip(&project.parts) {
                    let unpacked = std::mem::replace(&mut program.files, shipped(part, &built)?.files);
                    if part.is_packed() {
                        program.expanded = unpacked;
                    }
                }
                setup.config.built_files = built;
            }
            Medium::Cartridge => {
                ensure!(!setup.has_cartridge(), "the cartridge slot is taken");
                setup.config.cartridge = Cartridge::new(output::cartridge(&members)?, Banking::Forward, Vec::new())?;
                setup.config.is_cartridge_built = true;
                let placed = programs.iter_mut().zip(output::cartridge_segments(&members)).zip(&project.parts);
                for ((program, segments), _) in placed.filter(|(_, part)| !part.is_packed()) {
                    program.files = output::option5(&segments);
                }
            }
        }
        let successors = programs.split_off(1);
        let start = Start::Program(Program { successors, ..programs.remove(0) });
        Ok(Launch { setup, start, project: Some(project) })
    }

    /// A console that is about to run it.
    pub fn start(&self, files: &dyn Files) -> Result<Session> {
        let mut session = Session::new(self.setup.console(files)?);
        session.seed = self.setup.seed;
        session.places = self.setup.places();
        session.may_read_joysticks = self.project.as_ref().is_none_or(Project::may_read_joysticks);
        match &self.start {
            Start::Title => {}
            Start::Menu(entry) => session.steps(&[Step::Boot((*entry).into())])?,
            Start::Program(program) => session.start(program)?,
        }
        Ok(session)
    }
}

fn shipped(part: &Part, built: &BTreeMap<Name, TiFile>) -> Result<Program> {
    let read = |name: &Name| Ok(built.get(name).with_context(|| format!("{name} was not built"))?.bytes().to_vec());
    from_named_files(output::signposted(&read(&part.member.name)?).unwrap_or(part.member.name), read)
}
