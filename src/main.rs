use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

// The compiler's passes make and drop many small trees.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Compiles TI Extended BASIC programs, and runs them on a cycle-accurate TI-99/4A.
#[derive(Parser)]
#[command(version)]
#[command(after_help = "Examples:
  xb99 run game.bas --watch
  xb99 debug game.bas
  xb99 build game.bas -o game.dsk")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program, a disk or a cartridge
    Run(Box<xb99::run::Args>),
    /// Compile a program to a disk, a cartridge or a listing
    Build(xb99::build::Args),
    /// Report what is wrong with a program
    Check(xb99::check::Args),
    /// Step through a program, forwards and backwards
    Debug(Box<xb99::debug::Args>),
    /// Show where a program's time goes
    Profile(Box<xb99::profile::Args>),
    /// Show a program as text, or save it for TI's interpreter
    List(xb99::list::Args),
    /// Assemble Editor/Assembler source to a disk or a cartridge
    Asm(xb99::asm::Args),
    /// Compare a compiled program with TI's interpreter, and check it for a real console
    Verify(Box<xb99::verify::Args>),
    /// Turn a program of CALL SOUNDs into sound lists for XB256
    Soundlist(xb99::soundlist::Args),
    /// Turn a picture, or a program's video memory, into strings for XB256's CWRITE
    Compress(xb99::compress::Args),
    /// Work with disk images
    #[command(subcommand)]
    Disk(xb99::disk::Command),
    /// Work with the open firmware
    #[command(subcommand)]
    Roms(xb99::roms::Command),
    /// Be an editor's debugger, by the Debug Adapter Protocol
    Dap,
    /// Be an editor's language server
    Lsp(Box<xb99::lsp::Args>),
    /// Print the script that makes a shell complete xb99's commands
    #[command(after_help = "Examples:
  xb99 completions bash > ~/.local/share/bash-completion/completions/xb99
  xb99 completions fish > ~/.config/fish/completions/xb99.fish")]
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => xb99::run::run(&args),
        Command::Build(args) => xb99::build::run(&args),
        Command::Check(args) => xb99::check::run(&args),
        Command::Debug(args) => xb99::debug::run(&args),
        Command::Profile(args) => xb99::profile::run(&args),
        Command::Lsp(args) => xb99::lsp::run(&args),
        Command::Completions { shell } => xb99::completions::run(shell, Cli::command()),
        Command::Dap => xb99::dap::run(),
        Command::List(args) => xb99::list::run(&args),
        Command::Asm(args) => xb99::asm::run(&args),
        Command::Verify(args) => xb99::verify::run(&args),
        Command::Soundlist(args) => xb99::soundlist::run(&args),
        Command::Compress(args) => xb99::compress::run(&args),
        Command::Disk(command) => xb99::disk::run(&command),
        Command::Roms(command) => xb99::roms::run(&command),
    };
    if let Err(error) = &result {
        // After a hang-up there is no terminal to write to.
        writeln!(stderr(), "error: {error:#}").ok();
    }
    xb99::interrupt::pass_on();
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
