//! `xb99 asm`: Editor/Assembler source becomes a disk, a cartridge or bare bytes.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tms9900::asm::{self, Options, Program, Segment};
use workbench::default_name;
use workbench::link::{copied_path, read_assembly};
use xbcompiler::diagnostic::{Report, Span};
use xbcompiler::output::Member;

use crate::destination::Kind;
use crate::host::Host;
use crate::output::OutputArgs;
use crate::report;

const LOW_MEMORY: Range<usize> = 0x2000..0x4000;
const HIGH_MEMORY: Range<usize> = 0xA000..0x1_0000;
/// The addresses that Editor/Assembler's loader gives to a REF.
const PORTS: [(&str, u16); 14] = [
    ("SCAN", 0x000E),
    ("PAD", 0x8300),
    ("GPLWS", 0x83E0),
    ("SOUND", 0x8400),
    ("VDPRD", 0x8800),
    ("VDPSTA", 0x8802),
    ("VDPWD", 0x8C00),
    ("VDPWA", 0x8C02),
    ("SPCHRD", 0x9000),
    ("SPCHWT", 0x9400),
    ("GRMRD", 0x9800),
    ("GRMRA", 0x9802),
    ("GRMWD", 0x9C00),
    ("GRMWA", 0x9C02),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 asm game.a99 -o game.dsk
  xb99 asm rom.a99 --raw -o rom8.bin")]
pub struct Args {
    /// Source text. Relocatable code goes to >A000
    file: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// Write only the bytes, from the lowest address to the highest: for a ROM that has its own header
    #[arg(long)]
    raw: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let inputs = RefCell::new(vec![args.file.clone()]);
    let program = assemble(&args.file, &inputs)?;
    let inputs = &inputs.into_inner();
    ensure!(program.segments.iter().any(|segment| !segment.bytes.is_empty()), "{} has no code", args.file.display());
    let has_overlays = program.symbol("STORE_RECORDS").is_some() && program.symbol("STORE_SOURCE").is_some();
    ensure!(!has_overlays, "this listing has overlays, which share their addresses; use `xb99 build` on its source");
    if args.raw {
        return args.output.write_bytes(inputs, Kind::Rom, &program.image().1);
    }
    let segments = load_order(&program)?;
    args.output.write(inputs, &[Member::new(args.output.name.unwrap_or_else(|| default_name(&args.file)), segments)])
}

/// Adds what it COPYs to `inputs`.
fn assemble(path: &Path, inputs: &RefCell<Vec<PathBuf>>) -> Result<Program> {
    let text = read_assembly(&Host, path)?;
    let copy = |name: &str| {
        read_assembly(&Host, inputs.borrow_mut().push_mut(copied_path(path, name))).map_err(|error| error.to_string())
    };
    let options = Options { relocation_base: HIGH_MEMORY.start as u16, externals: &PORTS, copy: Some(&copy) };
    let outcome = asm::assemble_with(&text, &options).or_else(|errors| match with_utilities(&text, &errors) {
        Some(longer) => asm::assemble_with(&longer, &options),
        None => Err(errors),
    });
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

/// The source with the utilities that it lacks, before its END.
fn with_utilities(text: &str, errors: &asm::Errors) -> Option<String> {
    let utilities = include_str!("asm_utilities.a99").replace("\r\n", "\n");
    let mut paragraphs = utilities.split("\n\n").skip(1);
    let shared = paragraphs.next()?;
    let is_lacking = |code: &&str| {
        let problem = asm::Problem::Undefined(code.split(' ').next().unwrap_or_default().into());
        errors.0.iter().any(|error| error.problem == problem)
    };
    let wanted = Some(paragraphs.filter(is_lacking).collect::<Vec<_>>()).filter(|it| !it.is_empty())?.join("\n");
    let (code, end) = text.split_at(text.split_inclusive('\n').take_while(|row| !is_end(row)).map(str::len).sum());
    Some(format!("{code}\n EVEN\n{shared}\n{wanted}\n{end}"))
}

fn addresses(segment: &Segment) -> Range<usize> {
    usize::from(segment.address)..usize::from(segment.address) + segment.bytes.len()
}

/// One piece for each half of the 32K. The piece with the entry is cut there, as a loader starts its first piece.
fn load_order(program: &Program) -> Result<Vec<Segment>> {
    let used = || program.segments.iter().filter(|segment| !segment.bytes.is_empty());
    let lies_in = |segment: &Segment, memory: &Range<usize>| {
        memory.start <= addresses(segment).start && addresses(segment).end <= memory.end
    };
    if let Some(stray) = used().find(|segment| !lies_in(segment, &LOW_MEMORY) && !lies_in(segment, &HIGH_MEMORY)) {
        bail!("the code at >{:04X} is not all in the 32K; for a ROM, give --raw", stray.address);
    }
    let piece = |memory: &Range<usize>| {
        let segments = used().filter(|segment| lies_in(segment, memory)).cloned().collect();
        let (address, bytes) = Program { segments, ..Program::default() }.image();
        // A cartridge copies words.
        Segment { address: address & !1, bytes: [vec![0; usize::from(address & 1)], bytes].concat() }
    };
    let mut pieces = vec![piece(&HIGH_MEMORY), piece(&LOW_MEMORY)];

    let entry = program.entry.or(used().next().map(|first| first.address)).unwrap_or_default();
    let holder = pieces.iter_mut().find(|piece| addresses(piece).contains(&entry.into()));
    let holder = holder.with_context(|| format!("END names >{entry:04X}, where there is no code"))?;
    let bytes = holder.bytes.split_off((entry - holder.address).into());
    pieces.insert(0, Segment { address: entry, bytes });
    pieces.retain(|piece| !piece.bytes.is_empty());
    Ok(pieces)
}
