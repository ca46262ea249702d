//! Damaged input of every form gives a program or an error, with spans that lie in its text.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use xbcompiler::forms::{self, SaveAs};

use crate::read;
use crate::saved::{disk, save};

const TEXT: &str = include_str!("every_statement.bas");
const LABELLED: &str =
    "top: repeat :: A=1 // é\nIF A THEN\n PRINT \"X..\nY\" ::\nELSE %L\nENDIF\n500 until A\n%L: GOTO @top\n";
const PIECES: &str = "\n \r :: : ! \" .. // % é “ \\x4 ( ) , IF THEN ELSE REM DATA UNTIL 10 99999 1E .";

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let name = "X".parse().unwrap();
    let [program, long, merge] = [SaveAs::Program, SaveAs::Long, SaveAs::Merge].map(|form| save(TEXT, &[], form));
    let wrapped = TEXT.lines().flat_map(|row| row.as_bytes().chunks(80)).collect::<Vec<_>>().join(&b'\n');
    let saved = [program.bytes().into(), long.to_v9t9(&name), merge.to_tifiles(&name), disk(&[("LOAD", &long)])];
    [TEXT.into(), LABELLED.into(), wrapped].into_iter().chain(saved).collect()
});

#[derive(Clone, Debug)]
enum Edit {
    Set(u8),
    Insert(&'static str),
    Remove(usize),
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let edit = prop_oneof![
        4 => any::<u8>().prop_map(Edit::Set),
        4 => select(PIECES.split(' ').chain([" "]).collect::<Vec<_>>()).prop_map(Edit::Insert),
        1 => prop_oneof![1..9usize, Just(usize::MAX / 2)].prop_map(Edit::Remove),
    ];
    prop::collection::vec((any::<Index>(), edit), 1..8)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases.max(4000),
        rng_seed: RngSeed::Fixed(99),
        ..Default::default()
    })]

    #[test]
    fn a_mutated_file_is_read_or_refused(sample: Index, edits in edits()) {
        let mut bytes = sample.get(&SAMPLES).clone();
        for (place, edit) in edits {
            // All that matters of a disk's catalog is in its first sectors.
            let at = place.index(bytes.len().min(1500) + 1);
            match edit {
                Edit::Set(byte) => bytes.iter_mut().skip(at).take(1).for_each(|old| *old = byte),
                Edit::Insert(piece) => drop(bytes.splice(at..at, piece.bytes())),
                Edit::Remove(count) => drop(bytes.drain(at..bytes.len().min(at + count))),
            }
        }
        let (source, said) = read(&bytes);
        prop_assert!(!source.tokens.is_empty() || said.iter().any(|it| it.starts_with("Error")));
        prop_assert!(source.program.lines.is_sorted_by(|a, b| a.number < b.number));
        for statement in source.program.lines.iter().flat_map(|line| &line.statements) {
            prop_assert!(source.text.get(statement.span.range()).is_some());
        }
        if let Ok(file) = forms::save(&source.tokens, &[], SaveAs::Program) {
            prop_assert_eq!(read(file.bytes()).0.tokens.len(), source.tokens.len());
        }
    }
}
