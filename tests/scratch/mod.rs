//! A folder in which to run `xb99` as a process.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

pub struct Scratch(pub TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &[u8])]) -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Scratch(folder)
    }

    /// Standard output if the command succeeds, and otherwise standard error.
    pub fn run(&self, arguments: &str) -> Result<String, String> {
        let output = cargo_bin_cmd!("xb99").current_dir(self.0.path()).args(arguments.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    #[track_caller]
    pub fn assert_refuses(&self, arguments: &str, reason: &str) {
        let message = self.run(arguments).unwrap_err();
        assert!(message.contains(reason), "{message}");
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}
