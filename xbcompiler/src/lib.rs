//! A compiler from TI Extended BASIC to TMS9900 threaded and native code.

pub mod diagnostic;
pub mod forms;
pub mod syntax;
