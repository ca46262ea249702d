//! A disk image is checked, read, changed and compiled. The input is its first sectors, where its structure is.

#![no_main]

use disks::{Disk, Image, TiFile};
use xbcompiler::diagnostic::Report;
use xbcompiler::{Options, forms, output};

libfuzzer_sys::fuzz_target!(|start: &[u8]| {
    let mut bytes = start.to_vec();
    bytes.resize(bytes.len().max(2880 * 256), 0);
    let mut report = Report::default();
    xbcompiler::compile(&forms::read(&bytes, &mut report), &Options::default(), &mut report);
    let Ok(mut image) = Image::from_bytes(bytes) else { return };
    let was_sound = image.check().is_empty();
    for entry in image.catalog().unwrap_or_default().iter().take(8) {
        output::built_files(&image, entry.name);
        if let Ok(file) = image.read(&entry.name) {
            let _ = (file.records(), file.to_plain(), image.write(&entry.name, &file));
        }
    }
    let (name, file) = ("NEW".parse().unwrap(), TiFile::program(&[1; 700]).unwrap());
    if image.write(&name, &file).is_ok() && was_sound {
        assert!(image.read(&name).unwrap() == file && image.check().is_empty());
    }
});
