//! A project on a disk of its own.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use disks::{Disk, Geometry, Image, Name, TiFile};
use xbcompiler::output::{self, Form, Member};

const SIZES: [&str; 4] = ["sssd", "dssd", "dsdd", "dsdd80"];

/// The smallest image that holds the programs and `data`. A built file replaces a data file of its name.
pub fn new_disk(members: &[Member], mut data: BTreeMap<Name, TiFile>) -> Result<Vec<u8>> {
    data.retain(|name, _| members.iter().all(|member| member.name != *name));
    data.remove(&output::AUTOSTART.parse()?);
    data.extend(output::files(members, Form::Autostart, &data.keys().copied().collect())?);
    let filled = |size: &str| {
        let mut image = Image::format(&members[0].name, size.parse::<Geometry>().ok()?);
        data.iter().try_for_each(|(name, file)| image.write(name, file)).ok()?;
        Some(image.into_bytes())
    };
    SIZES.into_iter().find_map(filled).context("the files don't fit the largest disk, which holds 720K and 127 files")
}
