//! `xb99 completions`: a shell's script for completing the command line.

use anyhow::Result;
use clap_complete::Shell;

use crate::host_file;

pub fn run(shell: Shell, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    host_file::print(&String::from_utf8(script)?)
}
