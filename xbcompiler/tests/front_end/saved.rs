//! Saved programs and disks, read and written.

use disks::{Disk, Geometry, Image, Name, RecordFormat, TiFile};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use xbcompiler::forms::{self, SaveAs, SaveError};
use xbcompiler::syntax::Token;
use xbcompiler::syntax::ast::Dialect;

use crate::{assert_reads, assert_says, read};

/// The lines of `LISTING`, as SAVE writes them.
const IMAGE: &[u8] = b"\x00\x07\x37\xC7\x37\xC0\x37\xD7\x00\x14\x37\xC9\x00\x0A\x37\xCF\
                       \x05\x86\xC9\x00\x0A\x00\x09\x9C\xC7\x03ABC\xB4B\x00";
const LISTING: &str = "10 PRINT \"ABC\";B\n20 GOTO 10";
const MEMORY_IMAGE: &[u8] = b"\x00\x00\x00\x08\xA0\x00\x10\xFF";

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub fn save(text: &str, hidden: &[u8], form: SaveAs) -> TiFile {
    forms::save(&read(text).0.tokens, hidden, form).unwrap()
}

pub fn disk(files: &[(&str, &TiFile)]) -> Vec<u8> {
    let mut image = Image::format(&name("DISK"), Geometry::SSSD);
    files.iter().for_each(|(called, file)| image.write(&name(called), file).unwrap());
    image.into_bytes()
}

#[test]
fn a_program_file_is_read_and_written_byte_for_byte() {
    assert_reads(IMAGE, LISTING, &[]);
    assert_eq!(save(LISTING, &[], SaveAs::Program).bytes(), IMAGE);
}

#[test]
fn protection_and_a_tapes_padding_change_nothing() {
    assert_reads([b"\xFF\xF9", &IMAGE[2..], &[0x55; 32]].concat(), LISTING, &[]);
}

#[test]
fn every_statement_survives_every_form_and_header() {
    let text = include_str!("every_statement.bas").trim_end();
    for form in [SaveAs::Program, SaveAs::Long, SaveAs::Merge] {
        let file = save(text, &[], form);
        for bytes in [file.to_tifiles(&name("X")), file.to_v9t9(&name("X")), disk(&[("X", &file)])] {
            assert_reads(bytes, text, &[]);
        }
    }
}

#[test]
fn a_listing_on_disk_is_text() {
    let file = TiFile::from_records(RecordFormat::DV80, [&b""[..], b"10 PRINT \"\x80\r\""]).unwrap();
    assert_reads(file.to_tifiles(&name("L")), "10 PRINT \"\\x80\\x0D\"", &[]);
}

#[test]
fn a_saved_program_keeps_ti_basics_names() {
    let source = assert_says(save("1 MAX=1", &[], SaveAs::Program).bytes(), &[]);
    assert_eq!((source.text.as_str(), source.program.dialect), ("1 MAX=1\n", Dialect::TiBasic));
}

#[test]
fn a_large_program_takes_the_long_format_until_memory_is_full() {
    let lines =
        |count: u16| read((1..=count).map(|at| format!("{at} REM{}\n", "*".repeat(93))).collect::<String>()).0.tokens;
    let kind = |count| forms::save(&lines(count), &[], SaveAs::Program).map(|file| file.kind().to_string());
    assert_eq!([118, 119, 244].map(|count| kind(count).unwrap()), ["PROGRAM", "INT/VAR 254", "INT/VAR 254"]);
    assert!(matches!(kind(245), Err(SaveError::TooLarge(24_500))));
    let long_line = read(format!("7 REM{}", "*".repeat(160))).0.tokens;
    assert!(matches!(forms::save(&long_line, &[], SaveAs::Merge), Err(SaveError::LongLine { number: 7, .. })));
}

#[test]
fn a_short_program_in_the_long_format_is_padded_to_two_records() {
    let file = save("1 CALL LINK(\"A\")", &[], SaveAs::Long);
    assert_eq!(file.records().unwrap().len(), 3);
    assert_reads(file.to_tifiles(&name("S")), "1 CALL LINK(\"A\")", &[]);
}

#[test]
fn a_disks_program_is_its_load_or_its_only_one() {
    let [one, two] = ["1 END", "2 END"].map(|text| save(text, &[], SaveAs::Program));
    let (merge, data) = (save("3 END", &[], SaveAs::Merge), TiFile::program(b"PICTURE").unwrap());
    assert_reads(disk(&[("A", &one), ("LOAD", &two)]), "2 END", &[]);
    assert_reads(disk(&[("A", &one), ("A-M", &merge), ("LOAD", &data)]), "1 END", &[]);
    assert_says(disk(&[("A", &one), ("B", &two)]), &["Error [] the disk has no LOAD, and several programs: A, B"]);
    assert!(!assert_says(disk(&[("D", &data)]), &["Error [] the disk has no BASIC program"]).is_machine_code);
}

#[test]
fn machine_code_is_refused_as_that() {
    let loader = save("10 CALL INIT :: CALL LOAD(8192,255,230) :: CALL LINK(\"X\")", b"\x04\x5B", SaveAs::Program);
    let memory_image = TiFile::program(MEMORY_IMAGE).unwrap();
    for bytes in [loader.bytes(), MEMORY_IMAGE, &memory_image.to_tifiles(&name("M")), &disk(&[("M", &memory_image)])] {
        assert!(assert_says(bytes, &["Error"]).is_machine_code);
    }
    assert_reads(save("10 END", b"LEFT OVER", SaveAs::Program).bytes(), "10 END", &[]);
}

#[test]
fn a_packaged_library_is_left_out() {
    let starter = "CALL INIT :: CALL LOAD(8192,255,152) :: CALL LINK(\"X\") :: RUN 3";
    let packaged = save(&format!("2 {starter}\n3 CALL LINK(\"SCRN2\")"), b"SCRN2 \x25\x00", SaveAs::Long);
    let listing = format!("2 ! {starter}\n3 CALL LINK(\"SCRN2\")");
    assert_reads(packaged.to_tifiles(&name("P")), &listing, &["Note [] the copy of XB256"]);
}

#[test]
fn damage_is_named() {
    assert_says(&IMAGE[..IMAGE.len() - 3], &["Error [] the program is cut short: 3 bytes are missing"]);
    assert_says(
        [&IMAGE[..10], b"\x20", &IMAGE[11..]].concat(),
        &["Error [] the program is damaged: its table puts line 20"],
    );
    assert_says([&IMAGE[..IMAGE.len() - 1], b"C"].concat(), &["Error [] the program is damaged: line 10 has no end"]);
    let unended = TiFile::from_records(RecordFormat::DV163, [b"\x00\x01\x8B\x00"]).unwrap();
    assert_says(unended.to_tifiles(&name("M")), &["Error [] the program is damaged: the record that ends"]);
    let data = TiFile::from_records(RecordFormat::IV254, [b"\x01A"]).unwrap();
    assert_says(data.to_tifiles(&name("D")), &["Error [] the file holds INT/VAR 254 data"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(99), ..Default::default() })]

    #[test]
    fn any_string_or_data_item_is_listed_so_that_it_reads_back(
        bytes in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"\\xd041\", "[..])], 1..12),
    ) {
        let mut tokens = read("1 PRINT \"\"\n2 DATA X").0.tokens;
        tokens[0].lexemes[1].token = Token::Quoted(bytes.clone());
        tokens[1].lexemes[1].token = Token::Unquoted(bytes.clone());
        for line in read(forms::listing(&tokens)).0.tokens {
            let (Token::Quoted(found) | Token::Unquoted(found)) = &line.lexemes[1].token else { panic!("{line:?}") };
            prop_assert_eq!((found, line.lexemes.len()), (&bytes, 2));
        }
    }
}

#[test]
fn a_reserved_name_beside_extended_statements_is_listed_so_that_it_reads_back() {
    for text in ["1 DIM \\x4FR(4) :: \\x4DAX=\\x4FR(1) OR MAX(1,2)\n", "1 DIM OR(4)\n"] {
        let tokens = read(text).0.tokens;
        assert_eq!(tokens[0].lexemes[1].token, Token::Name("OR".into()));
        assert_eq!(forms::listing(&tokens), text);
    }
}
