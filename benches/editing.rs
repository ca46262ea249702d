//! How long an edit of a 24K program takes to be checked by `xb99 lsp`, and to be running under `xb99 run --watch`.

#[allow(dead_code)]
#[path = "../tests/tools/harness.rs"]
mod harness;

use std::time::{Duration, Instant};

use harness::{Folder, Peer};
use serde_json::json;
use xbcompiler::diagnostic::Report;
use xbcompiler::forms;

const SAVED_BYTES: usize = 24_000;
const EDITS: usize = 21;

/// Subroutines with loops, strings, floats and CALLs, which all may run, until it is as large as XB can hold.
fn program() -> String {
    let mut text = String::from("2 DIM A(40):: ACCEPT K\n");
    for n in (10..).step_by(10) {
        let tokens = forms::read(text.as_bytes(), &mut Report::default()).tokens;
        if forms::save(&tokens, &[], forms::SaveAs::Merge).is_ok_and(|file| file.bytes().len() >= SAVED_BYTES) {
            break;
        }
        let (v, [a, b, c, d]) = (n % 170, [1, 2, 3, 4].map(|step| n + step));
        text += &format!(
            "{n} IF K={n} THEN GOSUB {b}\n{a} GOTO {}\n\
             {b} FOR I=1 TO 20 :: A(I)=A(I+1)+V{v}*I :: CALL HCHAR(I,3,65+I):: NEXT I\n\
             {c} V{v}=INT(RND*{n})/3 :: N$=SEG$(N$,2,9)&STR$(V{v}):: DISPLAY AT(2,1):\"ROOM {n}\";N$\n{d} RETURN\n{} REM\n",
            n + 5,
            n + 5
        );
    }
    text
}

fn median(mut edit: impl FnMut(usize)) -> Duration {
    let timed = |number| {
        let start = Instant::now();
        edit(number);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..EDITS).map(timed).collect();
    times.sort();
    times[EDITS / 2]
}

fn main() {
    let body = program();
    let version = |number: usize| format!("1 PRINT \"EDIT {number}.\"\n{body}");
    let folder = Folder::with(&version(EDITS));

    let mut server = Peer::start(folder.command(&["lsp"]));
    server.send(&json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}));
    server.send(&json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}));
    let checked = median(|number| {
        let params =
            json!({"textDocument": {"uri": "file:///game.bas"}, "contentChanges": [{"text": version(number)}]});
        server.send(&json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params}));
        server.wait_for("method", "textDocument/publishDiagnostics");
    });

    let mut watcher = Peer::start(folder.command(&["run", "game.bas", "--watch", "--headless"]));
    watcher.wait_for_row("EDIT");
    let running = median(|number| {
        folder.write("game.bas", &version(number));
        watcher.wait_for_row(&format!("EDIT {number}."));
    });
    let built = median(|_| drop(folder.run(&["build", "game.bas", "-o", "game.dsk"])));

    println!("medians of {EDITS} edits, for {} bytes of text", body.len());
    for (what, time) in [("build", built), ("lsp: edit to diagnostics", checked), ("--watch: save to screen", running)]
    {
        println!("{what:26}{:7.1} ms {:6.2} of a build", time.as_secs_f64() * 1e3, time.div_duration_f64(built));
    }
}
