//! `xb99 asm`: Editor/Assembler source becomes a disk, a cartridge or bare bytes.

use std::cell::RefCell;
use std::num::ParseIntError;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use disks::option5::USUAL_LENGTH;
use tms9900::asm::{self, Options, Problem, Program, Segment};
use workbench::default_name;
use workbench::link::{read_assembly, read_copied};
use workbench::object_code::{self, PREDEFINED};
use xbcompiler::diagnostic::{Report, Span};
use xbcompiler::output::Member;

use crate::destination::Kind;
use crate::host::Host;
use crate::output::{Format, OutputArgs};
use crate::report;

const LOW_MEMORY: Range<usize> = 0x2000..0x4000;
const HIGH_MEMORY: Range<usize> = 0xA000..0x1_0000;
const CARTRIDGE: Range<usize> = 0x6000..0x8000;
/// Their workspaces come before their code.
const UTILITIES_START: usize = 0x2094;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 asm game.a99 -o game.dsk
  xb99 asm rom.a99 --raw -o rom8.bin")]
pub struct Args {
    /// Source text. Relocatable code goes to >A000
    file: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// Write only the bytes, from the lowest address to the highest: for a ROM that has its own header.
    /// With --format ea5, write the files that xas99's -i does
    #[arg(long)]
    raw: bool,
    /// Another folder in which COPY looks. May be repeated
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Give a symbol a value, or else 1. May be repeated
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", value_parser = definition)]
    define: Vec<(String, u16)>,
}

impl Args {
    /// Whether the output is only the bytes, with no header.
    fn is_bare(&self) -> bool {
        self.raw && !matches!(self.output.format, Some(Format::Ea5))
    }
}

fn definition(text: &str) -> Result<(String, u16), ParseIntError> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    Ok((name.into(), value.strip_prefix('>').map_or_else(|| value.parse(), |hex| u16::from_str_radix(hex, 16))?))
}

pub fn run(args: &Args) -> Result<()> {
    let inputs = RefCell::new(vec![args.file.clone()]);
    let program = assemble(args, &inputs)?;
    let inputs = &inputs.into_inner();
    if !program.banks.is_empty() {
        ensure!(args.raw, "{} has banks, so it is a ROM: give --raw", args.file.display());
        return args.output.write_bytes(inputs, Kind::Rom, &banked_rom(&program)?);
    }
    ensure!(program.segments.iter().any(|segment| !segment.bytes.is_empty()), "{} has no code", args.file.display());
    let has_overlays = program.symbol("STORE_RECORDS").is_some() && program.symbol("STORE_SOURCE").is_some();
    ensure!(!has_overlays, "this listing has overlays, which share their addresses; use `xb99 build` on its source");
    if args.is_bare() {
        return args.output.write_bytes(inputs, Kind::Rom, &program.image().1);
    }
    let segments = if args.raw { as_they_lie(&program)? } else { load_order(&program)? };
    let mut member = Member::new(args.output.name.unwrap_or_else(|| default_name(&args.file)), segments);
    member.longest_file = USUAL_LENGTH;
    args.output.write(inputs, &[member])
}

/// Adds what it COPYs to `inputs`.
fn assemble(args: &Args, inputs: &RefCell<Vec<PathBuf>>) -> Result<Program> {
    let (path, text) = (&*args.file, read_assembly(&Host, &args.file)?);
    let folders: Vec<&Path> = path.parent().into_iter().chain(args.include.iter().map(PathBuf::as_path)).collect();
    let copy = |name: &str| {
        let (path, bytes) = read_copied(&Host, &folders, name).map_err(|error| error.to_string())?;
        inputs.borrow_mut().push(path);
        Ok(bytes)
    };
    let (utilities, mut externals): (Vec<_>, Vec<_>) =
        PREDEFINED.into_iter().partition(|&(_, address)| LOW_MEMORY.contains(&address.into()));
    externals.push((if args.is_bare() { "_xas99_bin" } else { "_xas99_image" }, 1));
    externals.extend(args.define.iter().map(|(name, value)| (name.as_str(), *value)));
    let attempt = |externals: &[(&str, u16)]| {
        let relocation_base = HIGH_MEMORY.start as u16;
        asm::assemble_with(&text, &Options { relocation_base, externals, copy: Some(&copy), ignores_definitions: true })
    };
    let mut outcome = attempt(&externals);
    let is_utility =
        |error: &asm::Error| utilities.iter().any(|(name, _)| error.problem == Problem::Undefined((*name).into()));
    if !args.is_bare() && outcome.as_ref().is_err_and(|errors| errors.0.iter().any(is_utility)) {
        externals.splice(..0, utilities.iter().map(|&(name, address)| (name, if args.raw { 0 } else { address })));
        outcome = attempt(&externals);
        match &mut outcome {
            Ok(_) if args.raw => eprintln!(
                "warning: --raw leaves out Editor/Assembler's utilities, so the program will crash when it calls one"
            ),
            Ok(program) => add_utilities(program)?,
            Err(_) => {}
        }
    }
    let errors = match outcome {
        Ok(program) => {
            if let Some((row, _)) = (1..).zip(text.lines()).filter(|(_, row)| is_end(row)).nth(1) {
                eprintln!(
                    "warning: {}:{row}: this is a second END, and nothing after the first is assembled",
                    path.display()
                );
            }
            return Ok(program);
        }
        Err(errors) => errors,
    };
    let mut start = 0;
    let span_of = |row: &str| {
        start += row.len();
        Span::new(start - row.len(), start - row.len() + row.trim_end().len())
    };
    let rows: Vec<_> = text.split_inclusive('\n').map(span_of).collect();
    let mut findings = Report::default();
    for error in &errors.0 {
        match error.line.checked_sub(1).and_then(|row| rows.get(row)).filter(|_| error.file.is_none()) {
            Some(&row) => findings.error(row, error.problem.to_string()),
            None => findings.error(None, error.to_string()),
        };
    }
    report::show(&findings, path, &text)?;
    Err(errors.into())
}

fn is_end(row: &str) -> bool {
    let fields = row.split_once([' ', '\t']).filter(|_| !row.starts_with(['*', ';']));
    fields.and_then(|(_, rest)| rest.split_whitespace().next()).is_some_and(|word| word.eq_ignore_ascii_case("END"))
}

/// Each bank's 8K, one after the other. A cartridge has a power of two of them.
fn banked_rom(program: &Program) -> Result<Vec<u8>> {
    let count = program.banks.keys().next_back().map_or(1, |last| (last + 1).next_power_of_two());
    let mut rom = vec![0; usize::from(count) * CARTRIDGE.len()];
    for (number, bank) in (0..).zip(rom.chunks_mut(CARTRIDGE.len())) {
        for segment in program.banks.get(&number).unwrap_or(&program.segments) {
            ensure!(
                lies_in(segment, &CARTRIDGE),
                "bank {number}'s code at >{:04X} is not all in >6000 to >7FFF",
                segment.address
            );
            bank[usize::from(segment.address) - CARTRIDGE.start..][..segment.bytes.len()]
                .copy_from_slice(&segment.bytes);
        }
    }
    Ok(rom)
}

fn add_utilities(program: &mut Program) -> Result<()> {
    let utilities = object_code::utilities();
    let place = UTILITIES_START..utilities.addresses().end;
    let mut taken = program.segments.iter().map(Segment::addresses).chain(program.pieces.iter().cloned());
    if let Some(taken) = taken.find(|taken| taken.start < place.end && place.start < taken.end) {
        bail!(
            "Editor/Assembler's utilities need >{:04X} to >{:04X}, but there is code from >{:04X}",
            place.start,
            place.end,
            taken.start
        );
    }
    program.segments.push(utilities);
    Ok(())
}

fn lies_in(segment: &Segment, memory: &Range<usize>) -> bool {
    memory.start <= segment.addresses().start && segment.addresses().end <= memory.end
}

/// The pieces that xas99 stores. A loader starts the first, whatever END names.
fn as_they_lie(program: &Program) -> Result<Vec<Segment>> {
    let first = program.pieces.first().filter(|first| !first.is_empty());
    let start = first.context("there is no code between SFIRST and SLAST, or in what SAVE keeps")?.start;
    if let Some(entry) = program.entry.filter(|&entry| usize::from(entry) != start) {
        eprintln!("warning: with --raw the program starts at >{start:04X}, and not at END's >{entry:04X}");
    }
    Ok(program.pieces.iter().map(|piece| program.part(piece.clone())).collect())
}

/// One piece for each half of the 32K. The piece with the entry is cut there, as a loader starts its first piece.
fn load_order(program: &Program) -> Result<Vec<Segment>> {
    let used = || program.segments.iter().filter(|segment| !segment.bytes.is_empty());
    if let Some(stray) = used().find(|segment| !lies_in(segment, &LOW_MEMORY) && !lies_in(segment, &HIGH_MEMORY)) {
        bail!("the code at >{:04X} is not all in the 32K; for a ROM, give --raw", stray.address);
    }
    let piece = |memory: &Range<usize>| {
        let segments = used().filter(|segment| lies_in(segment, memory)).cloned().collect();
        let code = Program { segments, ..Program::default() }.addresses();
        // It ends where xas99's last piece does, which may be within a BSS.
        let last = program.pieces.iter().find(|piece| piece.start < code.end && piece.contains(&code.end));
        // A cartridge copies words.
        program.part(code.start & !1..last.map_or(code.end, |last| last.end.min(memory.end)))
    };
    let mut pieces = vec![piece(&HIGH_MEMORY), piece(&LOW_MEMORY)];

    let entry =
        program.entry.or(program.symbol("SFIRST")).or(used().next().map(|first| first.address)).unwrap_or_default();
    let holder = pieces.iter_mut().find(|piece| piece.addresses().contains(&entry.into()));
    let holder = holder.with_context(|| format!("END names >{entry:04X}, where there is no code"))?;
    let bytes = holder.bytes.split_off((entry - holder.address).into());
    pieces.insert(0, Segment { address: entry, bytes });
    pieces.retain(|piece| !piece.bytes.is_empty());
    Ok(pieces)
}
