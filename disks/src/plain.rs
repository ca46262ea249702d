//! A file's contents as other programs on the host want them, with no header and no sectors.
//!
//! DISPLAY/VARIABLE records are rows of text. FIXED records lie end to end, and INTERNAL/VARIABLE ones do too, each
//! after its length.

use crate::{Damage, Error, FileKind, RecordFormat, Result, TiFile};

impl FileKind {
    /// DISPLAY/VARIABLE 80 for text, and PROGRAM for anything else.
    pub fn of_plain(bytes: &[u8]) -> FileKind {
        if is_text(bytes) { FileKind::Records(RecordFormat::DV80) } else { FileKind::Program }
    }
}

fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}

impl TiFile {
    /// A record for each row of a text, whose rows end in LF or CRLF.
    pub fn from_text(format: RecordFormat, text: &[u8]) -> Result<TiFile> {
        let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
        let rows = text.split_inclusive(|&byte| byte == b'\n').map(|row| row.strip_suffix(b"\n").unwrap_or(row));
        TiFile::from_records(format, rows.map(|row| row.strip_suffix(b"\r").unwrap_or(row)))
    }

    /// DISPLAY/FIXED records may be given as rows of text too.
    pub fn from_plain(kind: FileKind, mut bytes: &[u8]) -> Result<TiFile> {
        let FileKind::Records(format) = kind else { return TiFile::program(bytes) };
        if !format.internal && (format.variable || is_text(bytes) && bytes.contains(&b'\n')) {
            return TiFile::from_text(format, bytes);
        }
        if !format.variable {
            return TiFile::from_records(format, bytes.chunks(format.stride()));
        }
        let mut records = Vec::new();
        while let [length, rest @ ..] = bytes {
            let cut_short = || Damage::CutShort { missing: usize::from(*length) - rest.len() };
            let (record, later) = rest.split_at_checked((*length).into()).ok_or_else(cut_short)?;
            records.push(record);
            bytes = later;
        }
        TiFile::from_records(format, records)
    }

    pub fn to_plain(&self) -> Result<Vec<u8>> {
        let FileKind::Records(format) = self.kind() else { return Ok(self.bytes().into()) };
        let mut plain = Vec::new();
        for (at, record) in self.records()?.into_iter().enumerate() {
            let is_row = format.variable && !format.internal;
            if is_row && (record.contains(&b'\n') || record.ends_with(b"\r")) {
                return Err(Error::NotText(at + 1));
            }
            plain.extend((format.variable && format.internal).then_some(record.len() as u8));
            plain.extend(record);
            plain.extend(is_row.then_some(b'\n'));
        }
        Ok(plain)
    }
}
