//! The interpreter's results as the tree keeps them: a digest of the programs, and then a line for each case.

use std::fs;
use std::path::{Path, PathBuf};

/// A longer result is kept as its start and a digest.
const LONGEST: usize = 72;

pub struct Recording {
    path: PathBuf,
    heading: String,
}

/// FNV-1a.
fn digest(text: &str) -> u64 {
    text.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}

pub fn abridged(result: &str) -> String {
    match result.len() > LONGEST {
        true => format!("{}..{:08x}", &result[..LONGEST - 10], digest(result) >> 32),
        false => result.into(),
    }
}

impl Recording {
    pub fn of(name: &str, programs: &str) -> Recording {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/programs/recorded/{name}.txt"));
        Recording { path, heading: format!("TI's interpreter on programs {:016x}\n", digest(programs)) }
    }

    pub fn write(&self, results: &[String]) {
        let lines: String = results.iter().map(|result| abridged(result) + "\n").collect();
        fs::write(&self.path, self.heading.clone() + &lines).unwrap();
    }

    pub fn read(&self) -> Vec<String> {
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        let Some(results) = text.strip_prefix(&self.heading) else {
            panic!("{} was not recorded from these programs; the README beside it says how to", self.path.display())
        };
        results.lines().map(String::from).collect()
    }
}
