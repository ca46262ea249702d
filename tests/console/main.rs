//! The emulator and the open firmware, driven by small assembly programs.
//!
//! The firmware's snapshots are what TI's firmware does. With `TI_ROMS` set, each is checked against it again.

mod cartridges;
mod cli;
mod collections;
mod devices;
mod disk;
mod firmware;
mod gpl_bench;
mod gpl_instructions;
mod gpl_numbers;
mod gpl_services;
mod hardware;
mod harness;
mod kscan;
mod menus;
mod probes;
