//! From text to tokens, and from tokens to a syntax tree.

pub mod ast;
pub(crate) mod dialect;
mod keyword;
pub(crate) mod lexer;
pub(crate) mod parser;
pub(crate) mod search;
mod token;

pub use keyword::Keyword;
pub use parser::MAX_NESTING;
pub(crate) use token::TargetContext;
pub use token::{Lexeme, Token, TokenLine};
