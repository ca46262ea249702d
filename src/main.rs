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
    /// Work with the open firmware
    #[command(subcommand)]
    Roms(xb99::roms::Command),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => xb99::run::run(&args),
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
