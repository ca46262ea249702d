//! The user's machine code, loaded into low memory as XB's CALL LOAD would load it.

use std::ops::Range;

use tms9900::asm::{self, CopyReader, Segment};
use tms9900::listing::Statement;
use tms9900::object::{self, ObjectError};

use crate::builtins::high_memory;
use crate::forms::Embedded;
use crate::syntax::ast;

/// What XB leaves free after its utilities. The table of names grows down from the end.
const FREE: Range<u16> = 0x24F4..0x4000;
const NAME_ENTRY: u16 = 8;
const RECORD: usize = 80;

/// What XB's utilities are known by. Its own loader has no REF, so most sources define these themselves.
#[rustfmt::skip]
const UTILITIES: [(&str, u16); 29] = [
    ("NUMASG", 0x2008), ("NUMREF", 0x200C), ("STRASG", 0x2010), ("STRREF", 0x2014), ("XMLLNK", 0x2018),
    ("KSCAN", 0x201C), ("VSBW", 0x2020), ("VMBW", 0x2024), ("VSBR", 0x2028), ("VMBR", 0x202C), ("VWTR", 0x2030),
    ("ERR", 0x2034), ("FADD", 0x0D80), ("FSUB", 0x0D7C), ("FMUL", 0x0E88), ("FDIV", 0x0FF4), ("CFI", 0x12B8),
    ("CIF", 0x0020), ("NEXT", 0x0070), ("FAC", 0x834A), ("ARG", 0x835C), ("STATUS", 0x837C), ("GPLWS", 0x83E0),
    ("PAD", 0x8300), ("SOUND", 0x8400), ("VDPRD", 0x8800), ("VDPSTA", 0x8802), ("VDPWD", 0x8C00), ("VDPWA", 0x8C02),
];

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error(transparent)]
    Source(#[from] asm::Errors),
    #[error(transparent)]
    Object(#[from] ObjectError),
    #[error("the code at >{0:04X} is not in the free part of low memory, >24F4 to >3FFF")]
    Outside(u16),
    #[error("the code and its names need more than the 6,924 free bytes of low memory")]
    TooLarge,
    #[error("code for CALL LINK has no banks")]
    Banked,
}

#[derive(Clone, Debug)]
pub struct LinkedCode {
    segments: Vec<Segment>,
    /// In the order of their loading.
    names: Vec<(String, u16)>,
    /// The first free byte.
    end: u16,
    /// Where the code that was saved with the program waits to go to high memory.
    embedded: Range<u16>,
    /// More utilities, which lie where XB's own would.
    offered: Option<(Segment, Vec<(&'static str, u16)>)>,
}

impl Default for LinkedCode {
    fn default() -> LinkedCode {
        LinkedCode { segments: Vec::new(), names: Vec::new(), end: FREE.start, embedded: 0..0, offered: None }
    }
}

/// Whether the name in a CALL LOAD is empty, or is that of routines which are built in.
pub(crate) fn needs_no_file(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name).to_ascii_uppercase();
    let name = name.trim_end_matches(".OBJ").trim_end_matches("-O");
    name.is_empty() || name.rsplit('.').next().is_some_and(|file| high_memory::OBJECT_FILES.contains(&file))
}

/// The constant file names in a program's CALL LOADs.
pub fn object_files(source: &ast::Program) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for argument in crate::syntax::search::calls_of(source, "LOAD").into_iter().flatten() {
        if let ast::Argument::Value(ast::Expr { kind: ast::ExprKind::String(name), .. }) = argument {
            let name = String::from_utf8_lossy(name).into_owned();
            if !needs_no_file(name.as_bytes()) && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

impl LinkedCode {
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    /// Adds a file of Editor/Assembler source or of tagged object code, plain or compressed.
    pub fn add(&mut self, records: &[Vec<u8>], copy: CopyReader) -> Result<(), LinkError> {
        match records.first().map(Vec::as_slice) {
            Some(first) if object::is_object(first) => self.add_object(records)?,
            _ => self.add_source(&asm::text_of(&records.join(&b'\n')), copy)?,
        }
        self.check_fit()
    }

    /// Adds utilities below >24F4, by names that later files may use.
    pub fn offer(&mut self, code: Segment, names: Vec<(&'static str, u16)>) {
        self.offered = Some((code, names));
    }

    pub(crate) fn embed(&mut self, embedded: &Embedded) -> Result<(), LinkError> {
        let start = self.end;
        self.reserve(embedded.bytes.len() as u32)?;
        self.embedded = start..start + embedded.bytes.len() as u16;
        self.segments.push(Segment { address: start, bytes: embedded.bytes.clone() });
        self.names.extend(embedded.names.iter().cloned());
        self.check_fit()
    }

    /// The bytes that are taken at the top of high memory.
    pub(crate) fn embedded_size(&self) -> usize {
        self.embedded.len()
    }

    fn check_fit(&self) -> Result<(), LinkError> {
        let table = usize::from(FREE.end).saturating_sub(self.names.len() * usize::from(NAME_ENTRY));
        if usize::from(self.end) > table {
            return Err(LinkError::TooLarge);
        }
        let is_outside =
            |part: &&Segment| part.address < FREE.start || usize::from(part.address) + part.bytes.len() > table;
        self.segments.iter().find(is_outside).map_or(Ok(()), |part| Err(LinkError::Outside(part.address)))
    }

    /// Cuts a host file into the rows of a text, or into the records of object code that has no line ends.
    pub fn records_of(bytes: &[u8]) -> Vec<Vec<u8>> {
        match object::is_object(bytes) && (bytes.first() == Some(&1) || !bytes.contains(&b'\n')) {
            true => bytes.chunks(RECORD).map(Vec::from).collect(),
            false => bytes.split(|&byte| byte == b'\n').map(Vec::from).collect(),
        }
    }

    fn externals(&self) -> Vec<(&str, u16)> {
        let named = self.names.iter().map(|(name, address)| (name.as_str(), *address));
        UTILITIES.into_iter().chain(self.offered.iter().flat_map(|(_, names)| names.clone())).chain(named).collect()
    }

    fn reserve(&mut self, bytes: u32) -> Result<(), LinkError> {
        self.end =
            u16::try_from((u64::from(self.end) + u64::from(bytes)).next_multiple_of(2)).or(Err(LinkError::TooLarge))?;
        Ok(())
    }

    fn add_source(&mut self, text: &str, copy: CopyReader) -> Result<(), LinkError> {
        let externals = &self.externals();
        let options = asm::Options { relocation_base: self.end, externals, copy: Some(copy), ..Default::default() };
        let program = asm::assemble_with(text, &options)?;
        if !program.banks.is_empty() {
            return Err(LinkError::Banked);
        }
        let defined = |name: &String| Some((name.chars().take(6).collect(), program.symbol(name)?));
        self.names.extend(program.definitions.iter().filter_map(defined));
        self.segments.extend(program.segments.into_iter().filter(|segment| !segment.bytes.is_empty()));
        self.reserve(program.relocatable_size)
    }

    fn add_object(&mut self, records: &[Vec<u8>]) -> Result<(), LinkError> {
        let object = object::load(records, self.end, &self.externals())?;
        self.names.extend(object.definitions);
        self.segments.extend(object.segments);
        self.reserve(object.size)
    }

    fn lowest_name(&self) -> u16 {
        FREE.end - NAME_ENTRY * self.names.len() as u16
    }

    /// The symbols that the runtime needs.
    pub(crate) fn constants(&self) -> Vec<(&'static str, u16)> {
        let mut all = vec![("USER_CODE_END", self.end), ("USER_NAMES", self.lowest_name())];
        if !self.embedded.is_empty() {
            all.extend([("EMBEDDED_COPY", self.embedded.start), ("EMBEDDED_SIZE", self.embedded.len() as u16)]);
        }
        all
    }

    /// They place the code and its table of names.
    pub(crate) fn statements(&self) -> Vec<Statement> {
        if self.is_empty() {
            return Vec::new();
        }
        let segments = self.offered.iter().map(|(code, _)| code).chain(&self.segments).cloned().collect();
        let (start, code) = asm::Program { segments, ..Default::default() }.image();
        let heading = Statement::Comment("The linked machine code".into());
        let mut all =
            vec![heading, Statement::origin(start), Statement::Bytes(code), Statement::origin(self.lowest_name())];
        for (name, address) in self.names.iter().rev() {
            let padded = format!("{name:6}").into_bytes();
            all.push(Statement::Bytes([&padded[..6], &address.to_be_bytes()].concat()));
        }
        all
    }
}
