//! Records, headers, names and host folders.

use std::fs;

use disks::{Damage, Disk, Error, FileKind, Folder, Headed, Name, RecordFormat, TiFile};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

fn text(rows: &str) -> TiFile {
    TiFile::from_text(RecordFormat::DV80, rows.as_bytes()).unwrap()
}

#[test]
fn a_tifiles_header_describes_the_records() {
    let bytes = text("AB\r\n\nC").to_tifiles(&name("T"));
    assert_eq!(&bytes[..26], b"\x07TIFILES\x00\x01\x80\x03\x06\x50\x01\x00T         ");
    assert_eq!(&bytes[128..136], b"\x02AB\x00\x01C\xFF\x00");
}

#[test]
fn a_file_may_stop_at_its_last_byte_and_no_sooner() {
    let bytes = text("AB").to_tifiles(&name("T"));
    assert_eq!(Headed::read(&bytes[..131]).unwrap().unwrap().file, text("AB"));
    assert!(matches!(Headed::read(&bytes[..130]), Err(Error::Damaged(Damage::CutShort { missing: 1 }))));
    assert!(matches!(Headed::read(&bytes[..28]), Err(Error::Damaged(Damage::CutShort { missing: 100 }))));
}

#[test]
fn a_long_record_is_refused() {
    let refused = TiFile::from_records(RecordFormat::DV80, [vec![], vec![0; 81]]);
    assert!(matches!(refused, Err(Error::RecordTooLong { record: 2, length: 81, limit: 80 })));
}

#[test]
fn types_are_read_as_they_are_shown() {
    for shown in ["PROGRAM", "DIS/VAR 80", "DIS/FIX 128", "INT/VAR 254", "INT/FIX 38"] {
        assert_eq!(shown.parse::<FileKind>().unwrap().to_string(), shown);
    }
    assert_eq!("dv163".parse::<FileKind>().unwrap(), FileKind::Records(RecordFormat::DV163));
    assert!(["DV", "DV0", "DV256", "P1", "X80"].iter().all(|bad| bad.parse::<FileKind>().is_err()));
}

#[test]
fn names_are_spelt_harmlessly_on_the_host() {
    assert!(["", "A.B", "A B", "ELEVENCHARS"].iter().all(|bad| bad.parse::<Name>().is_err()));
    for (ti, host) in [("/ETC", "%2FETC"), ("C:\\X", "C%3A%5CX"), ("nul", "%6Eul"), ("COM1", "%43OM1"), ("A-M", "A-M")]
    {
        assert_eq!(name(ti).to_host(), host);
    }
    assert_eq!(Name::new(b"\x1B[2J").unwrap().to_string(), "\\x1B[2J");
}

#[test]
fn a_folder_holds_tifiles_and_plain_files() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("notes.txt"), "HELLO\n").unwrap();
    fs::write(root.path().join("CODE"), [0, 1, 2]).unwrap();
    let mut folder = Folder::open(root.path()).unwrap();
    folder.write(&name("A/B"), &text("X")).unwrap();
    assert_eq!(
        folder.catalog().unwrap().iter().map(|it| it.name).collect::<Vec<_>>(),
        ["A/B", "CODE", "NOTES"].map(name)
    );
    assert_eq!(folder.read(&name("NOTES")).unwrap(), text("HELLO"));
    assert_eq!(folder.read(&name("CODE")).unwrap().bytes(), [0, 1, 2]);
    folder.delete(&name("A/B")).unwrap();
    assert!(matches!(folder.read(&name("A/B")), Err(Error::NotFound(_))));
}

#[test]
fn a_program_cannot_destroy_a_host_text_that_stands_for_its_file() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("maze.bas"), "100 END\n").unwrap();
    let mut folder = Folder::open(root.path()).unwrap();
    assert!(matches!(folder.delete(&name("MAZE")), Err(Error::Protected(_))));
    folder.write(&name("MAZE"), &text("SCORES")).unwrap();
    assert_eq!(folder.read(&name("MAZE")).unwrap(), text("SCORES"));
    assert_eq!(fs::read(root.path().join("maze.bas")).unwrap(), b"100 END\n");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_a_folder() {
    let root = tempfile::tempdir().unwrap();
    let (outside, inside) = (root.path().join("outside"), root.path().join("disk"));
    fs::write(&outside, "KEEP").unwrap();
    fs::create_dir(&inside).unwrap();
    std::os::unix::fs::symlink(&outside, inside.join("LINK")).unwrap();
    let mut folder = Folder::open(&inside).unwrap();
    assert!(folder.read(&name("LINK")).is_err() && folder.write(&name("LINK"), &text("X")).is_err());
    assert_eq!(fs::read(outside).unwrap(), b"KEEP");
}

#[test]
fn host_files_are_replaced_only_on_request() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("file");
    disks::create_new(&path, b"old").unwrap();
    assert!(disks::create_new(&path, b"new").is_err());
    disks::replace(&path, b"newer").unwrap();
    assert_eq!(disks::read_limited(&path, 5).unwrap(), b"newer");
    assert!(disks::read_limited(&path, 4).is_err());
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
}

fn record_files() -> impl Strategy<Value = (RecordFormat, Vec<Vec<u8>>)> {
    (any::<bool>(), any::<bool>(), prop_oneof![1..=255u8, 253..=255u8]).prop_flat_map(|(internal, variable, length)| {
        let sizes = if variable { usize::from(length).saturating_sub(90) } else { length.into() }..=length.into();
        let records = prop::collection::vec(prop::collection::vec(any::<u8>(), sizes), 0..12);
        (Just(RecordFormat { internal, variable, length }), records)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(99), ..Default::default() })]

    #[test]
    fn records_survive_both_headers((format, records) in record_files()) {
        let file = TiFile::from_records(format, &records).unwrap();
        for bytes in [file.to_tifiles(&name("N")), file.to_v9t9(&name("N"))] {
            let headed = Headed::read(&bytes).unwrap().unwrap();
            prop_assert_eq!((headed.name, headed.file.kind()), (Some(name("N")), FileKind::Records(format)));
            prop_assert_eq!(&headed.file.records().unwrap(), &records);
        }
    }

    #[test]
    fn records_survive_as_plain_contents_or_are_refused((format, records) in record_files()) {
        let file = TiFile::from_records(format, &records).unwrap();
        match file.to_plain() {
            // Short FIXED records that happen to be text with a line end are read as rows.
            Ok(plain) if format.variable || format.internal || plain.contains(&0) => {
                prop_assert_eq!(TiFile::from_plain(file.kind(), &plain).unwrap(), file);
            }
            Ok(plain) => prop_assert_eq!(plain, records.concat()),
            Err(error) => prop_assert!(matches!(error, Error::NotText(_)) && format.variable && !format.internal),
        }
    }

    #[test]
    fn a_mutated_header_never_yields_more_than_was_given(at in 8..16usize, byte: u8, cut in 0..400usize) {
        let mut bytes = text("SOME\nROWS").to_tifiles(&name("N"));
        bytes[at] = byte;
        bytes.truncate(cut);
        if let Ok(Some(Headed { file, .. })) = Headed::read(&bytes) {
            prop_assert!(file.bytes().len() <= bytes.len() && file.records().map_or(0, |all| all.len()) <= 256);
        }
    }

    #[test]
    fn any_name_is_one_path_component(bytes in prop::collection::vec(any::<u8>(), 1..=10)) {
        let Ok(name) = Name::new(&bytes) else { return Ok(()) };
        let host = name.to_host();
        prop_assert!(!host.contains(['/', '\\', ':']) && host.split('.').all(|part| !part.is_empty()));
        let file = TiFile::program(b"!").unwrap().to_tifiles(&name);
        prop_assert_eq!(Name::of_host_file(&host, || file).unwrap(), name);
    }
}
