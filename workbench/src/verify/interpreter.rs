//! TI's two interpreters: what each is given to run, starting it, and where it keeps its program.

use anyhow::{Context, Result, ensure};
use disks::{FileKind, Name, TiFile};
use emu::{Board, CYCLES_PER_SECOND, Chord, Keyboard};
use xbcompiler::forms::{self, SaveAs};
use xbcompiler::output::AUTOSTART;
use xbcompiler::syntax::ast::Dialect;
use xbcompiler::syntax::{Keyword, Lexeme, Token, TokenLine};

use crate::project::{Part, Project};
use crate::session::Session;
use crate::source::Source;
use crate::steps::Step;

/// In XB, >FF while a program runs.
const RUN_FLAG: u16 = 0x8344;
/// In TI BASIC, this bit of this byte is set while it takes commands.
const COMMAND_MODE: (u16, u8) = (0x8388, 0x20);
/// Time enough to read the longest program from a floppy, and to look it over.
const LOADING_SECONDS: f64 = 120.0;
/// As the name table has it.
const BLANK: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpreter {
    Extended,
    /// With whether the program opens files, and so needs their buffers.
    TiBasic {
        opens_files: bool,
    },
}

impl Interpreter {
    pub fn of(part: &Part) -> Interpreter {
        let opens_files = part.parsed.tokens.iter().flat_map(TokenLine::tokens).any(|token| token.is(Keyword::Open));
        match part.parsed.program.dialect {
            Dialect::TiBasic => Interpreter::TiBasic { opens_files },
            _ => Interpreter::Extended,
        }
    }

    pub fn is_ti_basic(self) -> bool {
        self != Interpreter::Extended
    }

    /// The word that says whether a program is running.
    pub fn mode_cell(self) -> u16 {
        if self.is_ti_basic() { COMMAND_MODE.0 } else { RUN_FLAG }
    }

    pub fn is_running(self, board: &Board) -> bool {
        let mode = board.peek(self.mode_cell());
        if self.is_ti_basic() { mode & COMMAND_MODE.1 == 0 } else { mode == 0xFF }
    }

    /// A byte of the program or its line table.
    pub fn program_byte(self, address: u16, board: &Board) -> u8 {
        if self.is_ti_basic() { board.vdp().vram()[usize::from(address & 0x3FFF)] } else { board.peek(address) }
    }

    /// The first program as LOAD, and those that are RUN, as the interpreter loads them.
    pub fn files(self, project: &Project) -> Result<Vec<(Name, TiFile)>> {
        let is_run = |name: &Name| project.parts.iter().any(|part| part.member.runs.contains(name));
        let named = project.parts.iter().map(|part| (part.source.name, part)).filter(|(name, _)| is_run(name));
        let saved = |name: Name, part: &Part| {
            let file = forms::save(&forms::with_short_names(&part.parsed.tokens), &[], SaveAs::Program)?;
            ensure!(!self.is_ti_basic() || file.kind() == FileKind::Program, "it is too long");
            Ok((name, file))
        };
        let all = named.chain([(AUTOSTART.parse()?, &project.parts[0])]);
        all.map(|(name, part)| {
            saved(name, part).with_context(|| format!("the interpreter can't load {}", part.source.path.display()))
        })
        .collect()
    }

    /// Up to the moment at which it starts to run LOAD.
    pub fn start(self, session: &mut Session) -> Result<()> {
        let typed = |text: &str, seconds: f64| [Step::Type(text.into()), Step::Sleep(seconds)];
        session.steps(&[Step::Sleep(1.5), Step::Type(" ".into()), Step::Sleep(1.5)])?;
        let mut last_key = '2';
        if let Interpreter::TiBasic { opens_files } = self {
            session.steps(&typed("1", 2.0))?;
            if !opens_files {
                session.steps(&[typed("CALL FILES(1)\n", 1.0), typed("NEW\n", 2.0)].concat())?;
            }
            session.steps(&[typed("OLD DSK1.LOAD\n", 30.0), typed("RUN", 0.1)].concat())?;
            last_key = '\n';
        }
        let console = &mut session.console;
        let key = Chord::for_char(last_key).context("there is no such key")?;
        let doubt = if self.is_ti_basic() { "it may be too large" } else { "is --cart Extended BASIC?" };
        let pressed = console.now();
        while !self.is_running(&console.board) {
            let seconds = (console.now() - pressed) as f64 / CYCLES_PER_SECOND as f64;
            ensure!(seconds < LOADING_SECONDS, "the interpreter did not run the program; {doubt}");
            console.set_keyboard(Keyboard::holding(key.keys().filter(|_| seconds < 0.1), false));
            console.run_until(console.now() + 500);
        }
        if self.is_ti_basic() {
            // Its RUN leaves the commands on the screen.
            console.set_keyboard(Keyboard::default());
            console.board.poke_vram(0, &[BLANK; 768]);
        }
        Ok(())
    }
}

/// The program with UNTRACE for each RANDOMIZE that has no seed, if it has one. Then RND gives the same numbers on
/// both sides. An idle assignment would need a name, which `!@P-` may hide from the pre-scan.
pub fn without_randomize(part: &Part) -> Option<Source> {
    let mut lines = part.parsed.tokens.clone();
    for line in &mut lines {
        let ends_statement = |at: usize, lexemes: &[Lexeme]| {
            let next = lexemes.get(at + 1).map(|next| next.token.keyword());
            next.is_none_or(|next| matches!(next, Some(Keyword::Separator | Keyword::Else | Keyword::Tail)))
        };
        for at in 0..line.lexemes.len() {
            if line.lexemes[at].token.is(Keyword::Randomize) && ends_statement(at, &line.lexemes) {
                line.lexemes[at].token = Token::Keyword(Keyword::Untrace);
            }
        }
    }
    (lines != part.parsed.tokens).then(|| Source { bytes: forms::listing(&lines).into(), ..part.source.clone() })
}
