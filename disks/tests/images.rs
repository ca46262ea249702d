//! Sector images: what is written is read back, and damage is reported.

use std::collections::BTreeMap;

use disks::{Damage, Disk, Error, Geometry, Image, Name, RecordFormat, SECTOR, TiFile};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

fn program(sectors: usize, salt: u8) -> TiFile {
    TiFile::program(&(0..sectors * SECTOR).map(|at| (at / 7) as u8 ^ salt).collect::<Vec<_>>()).unwrap()
}

fn blank() -> Image {
    Image::format(&name("BLANK"), Geometry::SSSD)
}

/// A at sectors 34-35 and B at 36, with descriptors at 2 and 3.
fn two_files() -> Vec<u8> {
    let mut image = blank();
    image.write(&name("A"), &program(2, 1)).unwrap();
    image.write(&name("B"), &TiFile::from_text(RecordFormat::DV80, b"ONE\nTWO\n").unwrap()).unwrap();
    image.into_bytes()
}

fn check_after(edits: &[(usize, u8)]) -> Vec<Damage> {
    let mut bytes = two_files();
    edits.iter().for_each(|&(at, byte)| bytes[at] = byte);
    Image::from_bytes(bytes).unwrap().check()
}

#[test]
fn the_first_file_lies_where_the_controller_puts_it() {
    let bytes = two_files();
    assert_eq!(&bytes[..20], b"BLANK     \x01\x68\x09DSK \x28\x01\x01");
    assert_eq!(bytes[0x38..0x3D], [0x0F, 0, 0, 0, 0x1C]);
    assert_eq!(bytes[0x38 + 44..0x38 + 46], [0, 0xFF]);
    assert_eq!(bytes[SECTOR..SECTOR + 6], [0, 2, 0, 3, 0, 0]);
    assert_eq!(bytes[2 * SECTOR + 0x1C..][..4], [0x22, 0x10, 0, 0]);
}

#[test]
fn every_geometry_fills_to_its_last_sector() {
    for (_, geometry) in Geometry::STANDARD {
        let mut image = Image::format(&name("FULL"), geometry);
        assert_eq!((image.geometry(), image.volume().unwrap().free_sectors), (geometry, geometry.sectors() - 2));
        let room = geometry.sectors() - if geometry == Geometry::DSDD80 { 4 } else { 3 };
        let before = image.clone();
        assert!(matches!(image.write(&name("ALL"), &program(room + 1, 0)), Err(Error::DiskFull { .. })));
        assert_eq!(image, before);
        image.write(&name("ALL"), &program(room, 0)).unwrap();
        assert_eq!(image.read(&name("ALL")).unwrap(), program(room, 0));
        assert_eq!((image.volume().unwrap().free_sectors, image.check()), (0, vec![]));
    }
}

#[test]
fn a_directory_holds_127_files() {
    let mut image = blank();
    (0..127).for_each(|n| image.write(&name(&format!("F{n}")), &program(0, 0)).unwrap());
    assert!(matches!(image.write(&name("MORE"), &program(0, 0)), Err(Error::DirectoryFull)));
    image.write(&name("F5"), &program(1, 0)).unwrap();
}

#[test]
fn a_file_lies_in_at_most_76_pieces() {
    let mut bytes = blank().into_bytes();
    bytes[0x38 + 1..0x38 + 45].fill(0x55);
    bytes[0x38] = 0xFB;
    let mut image = Image::from_bytes(bytes).unwrap();
    assert!(matches!(image.write(&name("X"), &program(77, 0)), Err(Error::TooFragmented(_))));
    image.write(&name("X"), &program(76, 0)).unwrap();
    assert_eq!(image.read(&name("X")).unwrap(), program(76, 0));
}

#[test]
fn a_protected_file_is_not_changed() {
    let mut image = Image::from_bytes(two_files()).unwrap();
    image.set_protected(&name("A"), true).unwrap();
    assert!(image.catalog().unwrap()[0].protected);
    assert!(matches!(image.write(&name("A"), &program(1, 0)), Err(Error::Protected(_))));
    assert!(matches!(image.delete(&name("A")), Err(Error::Protected(_))));
    assert!(matches!(image.rename(&name("A"), &name("C")), Err(Error::Protected(_))));
    image.set_protected(&name("A"), false).unwrap();
    assert_eq!(image.into_bytes(), two_files());
}

#[test]
fn renaming_keeps_the_directory_sorted() {
    let mut image = Image::from_bytes(two_files()).unwrap();
    assert!(matches!(image.rename(&name("A"), &name("B")), Err(Error::Exists(_))));
    image.rename(&name("A"), &name("C")).unwrap();
    assert_eq!((image.read(&name("C")).unwrap(), image.check()), (program(2, 1), vec![]));
}

#[test]
fn check_names_each_kind_of_damage() {
    let (a, b) = (name("A"), name("B"));
    assert_eq!(check_after(&[]), []);
    assert_eq!(check_after(&[(SECTOR + 4, 9)]), [Damage::BadDescriptor(0x900)]);
    assert_eq!(check_after(&[(SECTOR + 1, 3), (SECTOR + 3, 2)]), [Damage::Unsorted(a)]);
    assert_eq!(check_after(&[(2 * SECTOR + 0x1D, 0x1F)]), [Damage::BrokenChain(a), Damage::Lost(2)]);
    assert_eq!(check_after(&[(2 * SECTOR + 0x1C, 35)]), [Damage::Shared { name: b, sector: 36 }, Damage::Lost(1)]);
    assert_eq!(check_after(&[(0x3C, 0x0C)]), [Damage::MarkedFree { name: b, sector: 36 }]);
    let overrun = Damage::InFile { name: b, damage: Box::new(Damage::RecordOverrun(0)) };
    assert_eq!(check_after(&[(36 * SECTOR + 4, 254)]), [overrun]);
}

#[test]
fn a_wrong_bitmap_does_not_cost_a_file() {
    let mut bytes = two_files();
    bytes[0x38..0x3D].fill(0);
    let mut image = Image::from_bytes(bytes).unwrap();
    image.write(&name("C"), &program(5, 9)).unwrap();
    assert_eq!(image.read(&name("A")).unwrap(), program(2, 1));
}

#[test]
fn other_bytes_are_refused() {
    assert!(matches!(Image::from_bytes(b"100 OPEN #1:\"DSK1.X\"".to_vec()), Err(Error::NotAnImage)));
    let short = Image::from_bytes(two_files()[..92000].to_vec());
    assert!(matches!(short, Err(Error::Damaged(Damage::CutShort { missing: 160 }))));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(99), ..Default::default() })]

    #[test]
    fn an_image_behaves_as_a_map(
        geometry in 0..7usize,
        steps in prop::collection::vec((0..12u8, prop::option::of(0..90usize)), 1..40),
    ) {
        let mut image = Image::format(&name("MODEL"), Geometry::STANDARD[geometry].1);
        let mut model = BTreeMap::new();
        for (which, sectors) in steps {
            let name = name(&format!("F{which}"));
            match sectors.map(|sectors| program(sectors, which)) {
                Some(file) => match image.write(&name, &file) {
                    Ok(()) => drop(model.insert(name, file)),
                    Err(error) => prop_assert!(matches!(error, Error::DiskFull { .. }), "{error}"),
                },
                None => prop_assert_eq!(image.delete(&name).is_ok(), model.remove(&name).is_some()),
            }
        }
        let read = |entry: disks::Entry| (entry.name, image.read(&entry.name).unwrap());
        prop_assert_eq!(image.catalog().unwrap().into_iter().map(read).collect::<BTreeMap<_, _>>(), model);
        prop_assert_eq!(image.check(), []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(99), ..Default::default() })]

    #[test]
    fn a_mutated_image_still_keeps_what_is_written(
        edits in prop::collection::vec((0..4usize, 0..64usize, any::<u8>()), 1..12),
    ) {
        let mut bytes = two_files();
        edits.into_iter().for_each(|(sector, at, byte)| bytes[sector * SECTOR + at] = byte);
        let Ok(mut image) = Image::from_bytes(bytes) else { return Ok(()) };
        image.check();
        image.delete(&name("B")).ok();
        if image.write(&name("NEW"), &program(3, 7)).is_ok() {
            prop_assert_eq!(image.read(&name("NEW")).unwrap(), program(3, 7));
        }
    }
}
