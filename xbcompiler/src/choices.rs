//! The options that a person chooses: on the command line, or in the program by a remark such as
//! `10 !XB99 --pace off --integer`. Where neither says, the program's contents may.

use crate::diagnostic::{Report, Span};
use crate::forms::{self, Source, Surroundings};
use crate::syntax::Token;
use crate::syntax::ast::Dialect;
use crate::{Colours, Optimisation, Options, Pace, juwel};

const MARK: &str = "xb99";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Choices {
    pub dialect: Option<Dialect>,
    pub integer: Option<bool>,
    pub pace: Option<Pace>,
    pub optimisation: Option<Optimisation>,
    pub tml: Option<Colours>,
}

impl Choices {
    /// Those of the program's remarks.
    pub fn in_remarks(source: &Source, report: &mut Report) -> Choices {
        let mut choices = Choices::default();
        for lexeme in source.tokens.iter().flat_map(|line| &line.lexemes) {
            let Token::Remark(text) = &lexeme.token else { continue };
            let text = String::from_utf8_lossy(text).to_ascii_lowercase();
            // TI BASIC has only REM, so the ! may be part of the text.
            let rest = text.trim_start_matches([' ', '!']).strip_prefix(MARK).map(str::trim_start);
            if let Some(words) = rest.filter(|rest| rest.starts_with("--")) {
                choices.read(words, lexeme.span, report);
            }
        }
        choices
    }

    fn read(&mut self, text: &str, span: Span, report: &mut Report) {
        let mut words = text.split([' ', '=']).filter(|word| !word.is_empty());
        while let Some(name) = words.next() {
            let mut value = || words.next().unwrap_or_default();
            let outcome = match name {
                "--integer" | "--no-integer" => {
                    self.integer = Some(name == "--integer");
                    Ok(())
                }
                "--pace" => value().parse().map(|pace| self.pace = Some(pace)).map_err(|error| error.to_string()),
                "--opt" => Choices::optimisation(value()).map(|it| self.optimisation = Some(it)),
                "--tml" => Choices::colours(value()).map(|it| self.tml = Some(it)),
                "--dialect" => Choices::dialect(value()).map(|it| self.dialect = Some(it)),
                _ => Err("a remark can have --pace, --integer, --no-integer, --opt, --tml and --dialect".into()),
            };
            if let Err(help) = outcome {
                report.error(span, format!("{name} can't be read in this remark")).help(help);
                return;
            }
        }
    }

    /// These, and `others` where these say nothing.
    pub fn or(self, others: Choices) -> Choices {
        Choices {
            dialect: self.dialect.or(others.dialect),
            integer: self.integer.or(others.integer),
            pace: self.pace.or(others.pace),
            optimisation: self.optimisation.or(others.optimisation),
            tml: self.tml.or(others.tml),
        }
    }

    /// Reads a program, and gives the options for it. These choices override its own.
    pub fn apply(self, bytes: &[u8], report: &mut Report) -> (Source, Options) {
        self.apply_in(bytes, Surroundings::default(), report)
    }

    /// The same, for a program that may include others.
    pub fn apply_in(self, bytes: &[u8], surroundings: Surroundings, report: &mut Report) -> (Source, Options) {
        let before = report.clone();
        let mut source = forms::read_in(bytes, self.dialect, surroundings, report);
        let chosen = self.or(Choices::in_remarks(&source, report));
        if chosen.dialect != self.dialect && !report.has_errors() {
            *report = before;
            source = forms::read_in(bytes, chosen.dialect, surroundings, report);
        }
        let options = Options {
            dialect: chosen.dialect,
            integer: chosen.integer.unwrap_or_else(|| juwel::is_written_for(&source, report)),
            pace: chosen.pace,
            optimisation: chosen.optimisation.unwrap_or_default(),
            tml: chosen.tml,
            ..Options::default()
        };
        (source, options)
    }

    pub fn dialect(text: &str) -> Result<Dialect, String> {
        match text.to_ascii_lowercase().as_str() {
            "xb" => Ok(Dialect::Extended),
            "ti-basic" | "tibasic" => Ok(Dialect::TiBasic),
            _ => Err("give xb or ti-basic".into()),
        }
    }

    pub fn colours(text: &str) -> Result<Colours, String> {
        match text {
            "16" => Ok(Colours::Sixteen),
            "2" => Ok(Colours::Two),
            _ => Err("give 16 or 2".into()),
        }
    }

    pub fn optimisation(text: &str) -> Result<Optimisation, String> {
        match text {
            "speed" => Ok(Optimisation::Speed),
            "size" => Ok(Optimisation::Size),
            "none" => Ok(Optimisation::None),
            _ => Err("give speed, size or none".into()),
        }
    }
}
