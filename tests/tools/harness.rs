use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// GOSUB, SUB, DEF, arrays, strings, INPUT, and an error if the answer is over 1.
pub const TOUR: &str = r#"100 DIM A(5),M(1,2)
110 DEF SQ(X)=X*X
120 N$="HI" :: X=1/3 :: M(1,2)=7
130 FOR I=1 TO 5
140 GOSUB 300
150 CALL F(A(),I,N$)
160 NEXT I
170 INPUT Q
180 GOTO 190
190 PRINT A(Q+SQ(2));N$
200 END
300 S=S+I
310 RETURN
400 SUB F(B(),K,T$)
410 B(K)=K*K :: T$=T$&"!"
420 SUBEND
"#;

/// A folder with a program in it, as `game.bas`.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(program: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("game.bas", program);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xb99"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a command prints. It must succeed.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{arguments:?}\n{printed}{}", String::from_utf8_lossy(&output.stderr));
        printed
    }

    /// What a command complains of. It must fail.
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        assert!(!output.status.success(), "{arguments:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}

/// A process that is talked to, and ended with the test.
pub struct Peer {
    pub child: Child,
    pub output: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(mut command: Command) -> Peer {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Peer { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// Skips what it prints, to the end of a row that has this text.
    pub fn wait_for_row(&mut self, text: &str) {
        assert!((&mut self.output).lines().any(|row| row.unwrap().contains(text)), "it never printed {text}");
    }

    /// Both editors' protocols frame their messages in this way.
    pub fn send(&mut self, message: &Value) {
        let text = message.to_string();
        write!(self.child.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        (0..2).for_each(|_| assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the process has ended"));
        let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    /// Skips messages until one has this value for this key.
    pub fn wait_for(&mut self, key: &str, value: impl Into<Value>) -> Value {
        let value = value.into();
        std::iter::repeat_with(|| self.receive()).find(|message| message[key] == value).unwrap()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
