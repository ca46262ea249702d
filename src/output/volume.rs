//! Building into a disk image or a folder. What an earlier build left is replaced, and all else there is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use disks::{Damage, Disk, Folder, Geometry, Image, Name, TiFile};
use xbcompiler::output::{self, AUTOSTART, Form, Member, OutputError};

use super::args::OutputArgs;
use crate::destination::Destinations;
use crate::host_file;

type Files = BTreeMap<Name, TiFile>;

/// What is to become of a disk.
struct Plan {
    new: Files,
    /// An earlier build's files.
    stale: BTreeSet<Name>,
    kept: BTreeSet<Name>,
    /// The data files whose contents change.
    changed: Vec<Name>,
}

impl Plan {
    /// `present` are the files on `old` that a new one could replace.
    fn new(
        args: &OutputArgs,
        members: &[Member],
        form: Form,
        old: &dyn Disk,
        present: &BTreeSet<Name>,
    ) -> Result<Plan> {
        let mut roots: BTreeSet<Name> = members.iter().map(|member| member.name).collect();
        let (mut added, from_disks) = data_files(&args.add)?;
        roots.extend((form == Form::Autostart).then(|| AUTOSTART.parse::<Name>()).transpose()?);
        let stale: BTreeSet<Name> = roots.iter().flat_map(|&name| output::built_files(old, name)).collect();
        let others = present.difference(&stale).chain(added.keys()).chain(from_disks.keys()).copied().collect();
        let mut new = Files::from_iter(output::files(members, form, &others)?);

        if let Some(&name) = added.keys().find(|name| new.contains_key(name)) {
            return Err(OutputError::SameName(name).into());
        }
        let is_protected = |name: &Name| old.read(name).is_ok_and(|file| file.is_protected());
        let in_the_way = (new.keys().filter(|name| present.contains(name) && !stale.contains(name)))
            .chain(stale.iter().filter(|name| is_protected(name)))
            .chain(added.iter().filter(|(name, file)| is_protected(name) && !file.is_protected()).map(|it| it.0))
            .next();
        if let (Some(name), false) = (in_the_way, args.force) {
            let output = args.output.display();
            bail!("{output} has a file {name} that is protected or is not from an earlier build; --force replaces it");
        }
        let differs = |(name, file): &(&Name, &TiFile)| old.read(name).is_ok_and(|old| old != **file);
        let changed = added.iter().filter(differs).map(|(&name, _)| name).collect();
        new.append(&mut added);
        for (name, file) in from_disks.into_iter().filter(|(name, _)| !present.contains(name) || stale.contains(name)) {
            new.entry(name).or_insert(file);
        }
        let kept = present.difference(&stale).filter(|name| !new.contains_key(name)).copied().collect();
        Ok(Plan { new, stale, kept, changed })
    }
}

/// The files that `--add` names one by one, and those of the disk images that it names.
pub fn data_files(paths: &[PathBuf]) -> Result<(Files, Files)> {
    let (mut named, mut from_disks) = (Files::new(), Files::new());
    for path in paths {
        let mut add = || {
            let bytes = disks::read_limited(path, disks::LARGEST_FILE)?;
            if Image::is_image(&bytes) {
                from_disks.append(&mut all_files(&Image::from_bytes(bytes)?)?);
                return Ok(());
            }
            let (name, file) = host_file::unwrap(path, &bytes, None, None)?;
            named.insert(name, file).map_or(anyhow::Ok(()), |_| Err(OutputError::SameName(name).into()))
        };
        add().with_context(|| format!("cannot add {}", path.display()))?;
    }
    Ok((named, from_disks))
}

fn all_files(disk: &dyn Disk) -> disks::Result<Files> {
    disk.catalog()?.iter().map(|entry| Ok((entry.name, disk.read(&entry.name)?))).collect()
}

fn tell(output: &Path, verb: &str, names: impl IntoIterator<Item = Name>) -> Result<()> {
    let names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
    if names.is_empty() {
        Ok(())
    } else {
        host_file::print(&format!("{}: {verb} {}\n", output.display(), names.join(", ")))
    }
}

/// The image that is there already, if every file on it can be told from the others and read.
fn old_image(bytes: &[u8]) -> disks::Result<Image> {
    let image = Image::from_bytes(bytes.into())?;
    let is_grave =
        |it: &Damage| matches!(it, Damage::BadDescriptor(_) | Damage::BrokenChain(_) | Damage::Shared { .. });
    image.check().into_iter().find(is_grave).map_or(Ok(image), |damage| Err(damage.into()))
}

pub fn write_disk(args: &OutputArgs, members: &[Member]) -> Result<()> {
    let path = args.output.display();
    let is_file = args.output.is_file();
    let stored = if is_file { disks::read_limited(&args.output, disks::LARGEST_FILE)? } else { Vec::new() };
    ensure!(args.force || !disks::is_track_image(&stored), "{path} is an image of tracks; --force replaces it");
    let blank = Image::format(&members[0].name, args.size.unwrap_or(Geometry::SSSD));
    let old = match old_image(&stored) {
        Err(_) if stored.is_empty() || args.force => blank.clone(),
        old => old.with_context(|| format!("{path} exists and can't be read; --force replaces it"))?,
    };
    let present: BTreeSet<Name> = old.catalog()?.iter().map(|entry| entry.name).collect();
    let plan = Plan::new(args, members, Form::Autostart, &old, &present)?;

    // A disk with anything of the user's is changed where it must be. Any other is made anew, for the same bytes each time.
    let mut image = blank;
    if !plan.kept.is_empty() || old.has_other_contents() {
        image = old;
        for name in present.difference(&plan.kept) {
            image.set_protected(name, false)?;
            image.delete(name)?;
        }
    }
    let too_small = || format!("the files don't fit {path}; --size gives a larger disk");
    if let Some(size) = args.size.filter(|&size| size != image.geometry()) {
        ensure!(
            args.force || !image.has_other_contents(),
            "{path} holds more than its catalog shows, such as subdirectories, which another --size would lose"
        );
        image = image.resized(size).with_context(too_small)?;
    }
    plan.new.iter().try_for_each(|(name, file)| image.write(name, file)).with_context(too_small)?;
    match args.output.exists() && !is_file {
        true => disks::replace(&args.output, image.as_bytes())?,
        false => disks::replace_unchanged(&args.output, &stored, image.as_bytes())?,
    }
    tell(&args.output, "replaced", plan.changed)?;
    tell(&args.output, "kept", plan.kept)
}

pub fn write_folder(args: &OutputArgs, inputs: &Destinations, members: &[Member], form: Form) -> Result<()> {
    fs::create_dir_all(&args.output).with_context(|| format!("cannot create the folder {}", args.output.display()))?;
    let folder = Folder::open(&args.output)?;
    let path_of = |name: &Name| args.output.join(name.to_host());
    let exact =
        |entry: fs::DirEntry| Name::of_host_file(entry.file_name().to_str()?, || disks::start_of(&entry.path())).ok();
    let present = fs::read_dir(&args.output)?.flatten().filter_map(exact);
    let present = present.filter(|name| path_of(name).symlink_metadata().is_ok()).collect();
    let plan = Plan::new(args, members, form, &folder, &present)?;

    for path in plan.new.keys().map(path_of) {
        ensure!(!inputs.is_input(&path), "{} is the input; give the output another folder", path.display());
        ensure!(!path.is_symlink() && !path.is_dir(), "{} is a link or a folder, and is not replaced", path.display());
    }
    let added = Destinations::sparing(&args.add);
    for (name, file) in plan.new.iter().filter(|(name, _)| !added.is_input(&path_of(name))) {
        host_file::write(&path_of(name), &file.to_tifiles(name), present.contains(name))?;
    }
    let stale = plan.stale.intersection(&present).filter(|name| !plan.new.contains_key(name));
    for path in stale.map(path_of).filter(|path| !inputs.is_input(path)) {
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    tell(&args.output, "replaced", plan.changed)?;
    tell(&args.output, "wrote", plan.new.into_keys())
}
