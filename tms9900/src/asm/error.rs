//! What can be wrong with a source.

use std::fmt;

/// A file that is no source has an error in every row.
const MOST_SHOWN: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("`{0}` is not an instruction or directive")]
    UnknownMnemonic(String),
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("`{0}` is not defined")]
    Undefined(String),
    #[error("`{0}` must be defined before it is used here")]
    DefinedTooLate(String),
    #[error("`{0}` is defined twice")]
    Duplicate(String),
    #[error("`{0}` is defined by itself, or through too many other symbols")]
    Circular(String),
    #[error("{what} must be from {least} to {most}, not {value}")]
    OutOfRange { what: &'static str, least: i32, most: i32, value: i32 },
    #[error("this may be more of the operand or a comment; put two blanks or `;` before the comment")]
    DoubtfulBlank,
    #[error("the jump's target is odd")]
    OddTarget,
    #[error("division by zero")]
    DivisionByZero,
    #[error("the code runs past >FFFF")]
    PastEndOfMemory,
    #[error("macros and repeats may be 32 deep, and make 4 MB of text")]
    TooMuchExpansion,
    #[error("the source stops itself here: {0}")]
    Raised(String),
    #[error("cannot copy `{0}`: {1}")]
    Copy(String, String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The copied file that the line is in, if it is not in the main source.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: usize,
    pub problem: Problem,
}

/// One error or more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errors(pub Vec<Error>);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}, ")?;
        }
        write!(f, "line {}: {}", self.line, self.problem)
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut rows: Vec<_> = self.0.iter().take(MOST_SHOWN).map(Error::to_string).collect();
        if self.0.len() > MOST_SHOWN {
            rows.push(format!("and {} more", self.0.len() - MOST_SHOWN));
        }
        f.write_str(&rows.join("\n"))
    }
}

impl std::error::Error for Error {}
impl std::error::Error for Errors {}
