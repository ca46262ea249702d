//! Programs as the files of a disk or a folder, under names that collide with nothing.

use std::collections::BTreeSet;
use std::iter::successors;

use disks::option5::next_name;
use disks::{Name, RecordFormat, TiFile};

use super::loader::{starter_file, xb_loader, xb_program};
use super::marks;
use super::member::{Member, OutputError, autostart, distinct, first};
use super::pieces::cut;
use crate::image::RECORD;

/// Where the stamp follows the path, in STORE_SOURCE.
const STAMP_PLACE: usize = 20;
pub(super) const OVERLAY_FORMAT: RecordFormat =
    RecordFormat { internal: true, variable: false, length: RECORD as u8 + 4 };

/// What the file with a program's own name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An option 5 file.
    Option5,
    /// An option 5 file, and there is also a LOAD, which XB runs by itself.
    Autostart,
    /// An XB program: the whole code if it stands alone and fits, and otherwise a loader.
    Basic,
}

/// The files of these programs. Besides the programs' own names and LOAD, they take none of `others`.
pub fn files(members: &[Member], form: Form, others: &BTreeSet<Name>) -> Result<Vec<(Name, TiFile)>, OutputError> {
    let mut taken = distinct(members.iter().map(|member| member.name))?;
    taken.extend(members.iter().flat_map(|member| &member.mentions).chain(others).copied().chain([autostart()]));
    let mut files = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let (mut source, mut overlay_name) = (vec![0; 3], None);
        if !member.store.is_empty() {
            let name = spare_chain(&member.name, 1, &taken).ok_or(OutputError::NoNames(member.name))?[0];
            taken.insert(name);
            source.extend(overlay_path(name));
            source.resize(STAMP_PLACE, b' ');
            source.extend(member.stamp());
            overlay_name = Some(name);
        }
        let overlay_file =
            |owner| overlay_name.map(|name| overlays(member, owner).map(|file| (name, file))).transpose();
        let segments = member.segments_with(&source);
        // RUN can follow a loader, but can't read a whole program out of an XB file.
        let stands_alone = form == Form::Basic && members.len() == 1 && member.runs.is_empty();
        if let Some(whole) = stands_alone.then(|| xb_program(&segments)).flatten() {
            files.push((member.name, whole));
            files.extend(overlay_file(member.name)?);
            continue;
        }
        let parts = cut(&segments, member.longest_file);
        let has_load = form == Form::Autostart && index == first(members);
        let is_basic = form == Form::Basic || has_load && member.name == autostart();
        let own = chain(member.name, parts.len()).filter(|own| !is_basic && are_free(&own[1..], &taken));
        let names = own.or_else(|| spare_chain(&member.name, parts.len(), &taken));
        let names = names.ok_or(OutputError::NoNames(member.name))?;
        if names[0] != member.name {
            files.push((member.name, if is_basic { xb_loader(&names[0]) } else { starter_file(&names[0]) }));
        }
        if has_load && member.name != autostart() {
            files.push((autostart(), xb_loader(&names[0])));
        }
        files.extend(overlay_file(names[0])?);
        taken.extend(&names);
        for (name, part) in names.into_iter().zip(parts) {
            files.push((name, TiFile::program(&part)?));
        }
    }
    Ok(files)
}

fn overlays(member: &Member, owner: Name) -> disks::Result<TiFile> {
    let stamp = member.stamp();
    let records = member.store.chunks(RECORD).map(|record| [record, &stamp].concat());
    let records: Vec<_> = records.chain([marks::owner_record(&owner)]).collect();
    TiFile::from_records(OVERLAY_FORMAT, records.iter().map(Vec::as_slice))
}

/// With its length, as a PAB has it.
pub(super) fn overlay_path(name: Name) -> Vec<u8> {
    [&[5 + name.as_bytes().len() as u8], &b"DSK1."[..], name.as_bytes()].concat()
}

/// The names of so many option 5 files. Past the letters and digits come characters that some hosts can't store.
fn chain(first: Name, count: usize) -> Option<Vec<Name>> {
    let next =
        |name: &Name| next_name(name).filter(|next| next.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric));
    Some(successors(Some(first), next).take(count.max(1)).collect::<Vec<_>>()).filter(|names| names.len() >= count)
}

fn are_free(names: &[Name], taken: &BTreeSet<Name>) -> bool {
    !names.iter().any(|name| taken.contains(name))
}

/// NAME_A, NAME_B and so on, or with another character in place of the underscore.
fn spare_chain(name: &Name, count: usize, taken: &BTreeSet<Name>) -> Option<Vec<Name>> {
    let stem = &name.as_bytes()[..name.as_bytes().len().min(8)];
    let marks = [b'_'].into_iter().chain(b'0'..=b'9').chain(b'A'..=b'Z');
    let chains = marks.filter_map(|mark| chain(Name::new(&[stem, &[mark, b'A']].concat()).ok()?, count));
    chains.into_iter().find(|names| are_free(names, taken))
}
