//! `xb99 dap` as a process, driven as an editor does.

use serde_json::{Value, json};

use crate::harness::{Folder, Peer, TOUR};

struct Editor {
    peer: Peer,
    folder: Folder,
    sent: u64,
}

impl Editor {
    fn open(program: &str) -> Editor {
        let folder = Folder::with(program);
        let mut editor = Editor { peer: Peer::start(folder.command(&["dap"])), folder, sent: 0 };
        assert_eq!(editor.ask("initialize", json!({"adapterID": "xb99"}))["supportsStepBack"], true);
        editor
    }

    fn response(&mut self, command: &str, arguments: Value) -> Value {
        self.sent += 1;
        self.peer.send(&json!({"seq": self.sent, "type": "request", "command": command, "arguments": arguments}));
        self.peer.wait_for("request_seq", self.sent)
    }

    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let response = self.response(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].clone()
    }

    fn launch(&mut self) -> Value {
        self.response(
            "launch",
            json!({"program": self.folder.path("game.bas"), "options": ["--headless", "--opt", "none"]}),
        )
    }

    /// Why it stopped, and the rows of its frames.
    fn go(&mut self, command: &str) -> Value {
        self.ask(command, json!({"threadId": 1}));
        let reason = self.peer.wait_for("event", "stopped")["body"]["reason"].clone();
        let stack = self.ask("stackTrace", json!({"threadId": 1}));
        json!([reason, stack["stackFrames"].as_array().unwrap().iter().map(|it| &it["line"]).collect::<Vec<_>>()])
    }

    fn child(&mut self, parent: &Value, name: &str) -> Value {
        let children = self.ask("variables", json!({"variablesReference": parent["variablesReference"]}));
        children["variables"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        self.ask("evaluate", json!({"expression": expression, "frameId": 0, "context": "repl"}))["result"].clone()
    }
}

#[test]
fn an_editor_stops_looks_sets_and_steps_back() {
    let mut editor = Editor::open(TOUR);
    editor.launch();
    editor.peer.wait_for("event", "initialized");
    let wanted = json!([{"line": 12, "condition": "I=3"}, {"line": 1}, {"line": 5, "condition": "("}]);
    let source = json!({"path": editor.folder.path("game.bas")});
    let set = editor.ask("setBreakpoints", json!({"source": source, "breakpoints": wanted}))["breakpoints"].clone();
    assert_eq!((&set[0]["line"], &set[1]["line"], &set[2]["verified"]), (&json!(12), &json!(3), &json!(false)));
    assert_eq!(editor.go("configurationDone"), json!(["breakpoint", [3]]));
    assert_eq!(editor.go("continue"), json!(["breakpoint", [12, 5]]));

    let scope = editor.ask("scopes", json!({"frameId": 0}))["scopes"][0].clone();
    assert_eq!(editor.child(&scope, "N$")["value"], "\"HI!!\"");
    let array = editor.child(&scope, "M");
    let row = editor.child(&array, "M(1)");
    assert_eq!(editor.child(&row, "M(1,2)")["value"], "7");
    editor
        .ask("setVariable", json!({"variablesReference": row["variablesReference"], "name": "M(1,2)", "value": "I/2"}));
    assert_eq!(editor.evaluate("M(1,2)*2"), "3");

    assert_eq!(editor.go("stepOut"), json!(["step", [6]]));
    assert_eq!(editor.go("stepIn"), json!(["step", [15, 6]]));
    assert_eq!(editor.go("stepBack"), json!(["step", [6]]));
    assert_eq!(editor.go("next"), json!(["step", [7]]));
    assert_eq!(editor.go("continue"), json!(["pause", [8]]));
    editor.evaluate(".type 7\\n");
    assert_eq!(editor.go("continue"), json!(["exception", [10]]));

    let id = editor.ask("dataBreakpointInfo", json!({"name": "S"}))["dataId"].clone();
    editor.ask("setDataBreakpoints", json!({"breakpoints": [{"dataId": id}]}));
    assert_eq!(editor.go("reverseContinue"), json!(["data breakpoint", [12, 5]]));
    assert_eq!(editor.evaluate("S"), "10");
    editor.ask("setDataBreakpoints", json!({"breakpoints": []}));
    editor.go("continue");
    editor.ask("continue", json!({"threadId": 1}));
    assert_eq!(editor.peer.wait_for("event", "exited")["body"]["exitCode"], 1);
    editor.ask("disconnect", json!({}));
    assert!(editor.peer.child.wait().unwrap().success());
}

#[test]
fn a_running_program_can_be_paused() {
    let mut editor = Editor::open("100 I=I+1 :: GOTO 100");
    editor.launch();
    editor.ask("configurationDone", json!({}));
    assert_eq!(editor.go("pause"), json!(["pause", [1]]));
}

#[test]
fn failures_are_answered_in_words() {
    let mut editor = Editor::open("100 NEXT I");
    assert_eq!(editor.response("next", json!({}))["message"], "no program has been launched");
    assert!(editor.launch()["message"].as_str().unwrap().contains("this NEXT has no FOR before it\nRow 1: 100 NEXT I"));
}

#[test]
fn a_breakpoint_in_a_program_that_is_run_stops_there() {
    let mut editor = Editor::open("100 A=1\n110 RUN \"DSK1.NEXT\"\n");
    editor.folder.write("next.bas", "10 A=2\n20 A=3\n30 PRINT A\n");
    editor.launch();
    for (file, line) in [("next.bas", 3), ("game.bas", 2)] {
        let source = json!({"path": editor.folder.path(file)});
        editor.ask("setBreakpoints", json!({"source": source, "breakpoints": [{"line": line}]}));
    }
    assert_eq!(editor.go("configurationDone"), json!(["breakpoint", [2]]));
    assert_eq!(editor.go("continue"), json!(["breakpoint", [3]]));
    assert_eq!(editor.ask("stackTrace", json!({"threadId": 1}))["stackFrames"][0]["source"]["name"], "next.bas");
    assert_eq!(editor.evaluate("A"), "3");
}

#[test]
fn breakpoints_and_frames_are_in_the_files_that_have_them() {
    let mut editor = Editor::open("N=1\nGOSUB Show\nN=3\nEND\nINCLUDE \"show.bas\"");
    editor.folder.write("show.bas", "Show:\n\n\n\nN=2\nRETURN");
    editor.launch();
    editor.peer.wait_for("event", "initialized");
    for (file, line) in [("show.bas", 2), ("game.bas", 3)] {
        let wanted = json!({"source": {"path": editor.folder.path(file)}, "breakpoints": [{"line": line}]});
        assert_eq!(editor.ask("setBreakpoints", wanted)["breakpoints"][0]["verified"], true);
    }
    assert_eq!(editor.go("configurationDone"), json!(["breakpoint", [5, 2]]));
    let frames = editor.ask("stackTrace", json!({"threadId": 1}))["stackFrames"].clone();
    assert_eq!([&frames[0]["source"]["name"], &frames[1]["source"]["name"]], ["show.bas", "game.bas"]);
    assert_eq!((editor.go("continue"), editor.evaluate("N")), (json!(["breakpoint", [3]]), json!("2")));
}
