use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Compiles TI Extended BASIC programs, and runs them on a cycle-accurate TI-99/4A.
#[derive(Parser)]
#[command(version)]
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
    /// Work with disk images
    #[command(subcommand)]
    Disk(xb99::disk::Command),
    /// Work with the open firmware
    #[command(subcommand)]
    Roms(xb99::roms::Command),
    /// Be an editor's debugger, by the Debug Adapter Protocol
    Dap,
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => xb99::run::run(&args),
        Command::Build(args) => xb99::build::run(&args),
        Command::Check(args) => xb99::check::run(&args),
        Command::Debug(args) => xb99::debug::run(&args),
        Command::Profile(args) => xb99::profile::run(&args),
        Command::Dap => xb99::dap::run(),
        Command::List(args) => xb99::list::run(&args),
        Command::Asm(args) => xb99::asm::run(&args),
        Command::Disk(command) => xb99::disk::run(&command),
        Command::Roms(command) => xb99::roms::run(&command),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
