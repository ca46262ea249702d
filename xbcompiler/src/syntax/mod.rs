//! From tokens to a syntax tree.

pub mod ast;
