//! `xb99 lsp` as a process, driven as an editor does.

use serde_json::{Value, json};

use crate::harness::{Folder, Peer, TOUR};

const URI: &str = "file:///game.bas";

struct Editor {
    peer: Peer,
    text: String,
    sent: u64,
    folder: Folder,
}

impl Editor {
    fn open(text: &str) -> Editor {
        let folder = Folder::with("");
        let mut editor = Editor { peer: Peer::start(folder.command(&["lsp"])), text: text.into(), sent: 0, folder };
        assert_eq!(
            editor.request("initialize", json!({"capabilities": {}}))["result"]["capabilities"]["hoverProvider"],
            true
        );
        editor.notify("initialized", json!({}));
        editor.notify("textDocument/didOpen", json!({"textDocument": {"uri": URI, "version": 1, "text": text}}));
        editor.peer.wait_for("method", "textDocument/publishDiagnostics");
        editor
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.peer.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// The next message: the response, or a request that comes before it.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        self.peer.send(&json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}));
        self.peer.receive()
    }

    fn change(&mut self, text: &str) -> Value {
        self.text = text.into();
        let params = json!({"textDocument": {"uri": URI, "version": 2}, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
        self.peer.receive()["params"]["diagnostics"].clone()
    }

    /// Asks with the cursor at the end of the first `before` in the text.
    fn ask(&mut self, question: &str, before: &str) -> Value {
        let lead = &self.text[..self.text.find(before).unwrap() + before.len()];
        let position =
            json!({"line": lead.matches('\n').count(), "character": lead.rsplit('\n').next().unwrap().len()});
        let params =
            json!({"textDocument": {"uri": URI}, "position": position, "context": {"includeDeclaration": true}});
        self.request(&format!("textDocument/{question}"), params)["result"].clone()
    }

    fn hover(&mut self, before: &str) -> String {
        self.ask("hover", before)["contents"]["value"].as_str().unwrap_or_default().into()
    }

    fn rows(&mut self, question: &str, before: &str) -> Vec<u64> {
        let answer = self.ask(question, before);
        let places = answer.as_array().cloned().unwrap_or(vec![answer]);
        places.iter().map(|place| place["range"]["start"]["line"].as_u64().unwrap()).collect()
    }

    fn offers(&mut self, before: &str, wanted: &str) -> bool {
        self.ask("completion", before).as_array().unwrap().iter().any(|item| item["label"] == wanted)
    }

    /// The new text, or the refusal.
    fn renumbered(&mut self, text: &str) -> String {
        self.change(text);
        let command = self.ask("codeAction", "")[0]["command"].clone();
        let message = self.request("workspace/executeCommand", command);
        let Some(edits) = message["params"]["edit"]["changes"][URI].as_array() else {
            return message["error"]["message"].as_str().unwrap().into();
        };
        self.peer.receive();
        let mut rows: Vec<String> = text.lines().map(Into::into).collect();
        for edit in edits.iter().rev() {
            let at = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
            let columns = at("start", "character")..at("end", "character");
            rows[at("start", "line")].replace_range(columns, edit["newText"].as_str().unwrap());
        }
        rows.join("\n")
    }
}

#[test]
fn diagnostics_come_and_go_with_the_edits() {
    let mut editor = Editor::open("");
    let found = editor.change("100 REM\r\n110 A$=\"é\" :: GOTO 900\r\n");
    let jump = found.as_array().unwrap().iter().find(|it| it["message"].as_str().unwrap().contains("no line 900"));
    assert_eq!(
        jump.unwrap()["range"],
        json!({"start": {"line": 1, "character": 19}, "end": {"line": 1, "character": 22}})
    );
    assert_eq!(editor.change("100 NEXT I")[0]["severity"], 1);
    assert_eq!([editor.change(TOUR), editor.change("")], [json!([]), json!([])]);
    assert_eq!(editor.request("frob", json!({}))["error"]["code"], -32601);
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.peer.child.wait().unwrap().success());
}

#[test]
fn hovers_explain_words_calls_and_targets() {
    let mut editor =
        Editor::open("100 CALL HCHAR(1,2,ASC(A$)):: GOSUB 110 :: CALL F\n110 RETURN ! ```\n120 SUB F\n130 SUBEND");
    let hchar = editor.hover("HCH");
    assert!(hchar.contains("CALL HCHAR(row,column,code,count)") && hchar.contains("- column: 1 to 32"), "{hchar}");
    assert!(editor.hover("ASC").contains("code of the first character"));
    assert!(editor.hover("GOSUB 1").starts_with("````xbasic\n110 RETURN ! ```\n````"));
    assert!(editor.hover("CALL F").contains("120 SUB F"));
    editor.change("100 CALL LINK(\"SCRN2\")");
    assert!(editor.hover("SCRN").starts_with("XB256:") && editor.offers("SC", "CIRCLE"));
}

#[test]
fn lines_labels_subs_and_variables_lead_to_their_places() {
    let mut editor = Editor::open(TOUR);
    assert_eq!([editor.rows("definition", "GOSUB 3"), editor.rows("definition", "CALL F")], [[11], [13]]);
    assert_eq!(editor.rows("definition", "Q+SQ"), [1]);
    assert_eq!(editor.rows("references", "\n300"), [4, 11]);
    editor.change("TOP:\nX=1 :: CALL P\nIF X THEN TOP\nSUB P\nX=2\nSUBEND");
    assert_eq!((editor.rows("definition", "THEN TO"), editor.rows("references", "TO")), (vec![0], vec![0, 2]));
    assert_eq!(editor.rows("references", "\nX"), [1, 2], "the SUB's X is another");
    assert_eq!(editor.ask("documentSymbol", "").as_array().unwrap().len(), 2);
}

#[test]
fn completions_suit_the_place() {
    let mut editor = Editor::open("TOP:\nSCORE=1\nCALL SP\nGOTO T\nPRINT \"A\";SC\nSUB SPIN\nOWN=1\nSUBEND");
    assert!(
        editor.offers("CALL SP", "SPRITE") && editor.offers("CALL SP", "SPIN") && !editor.offers("CALL SP", "STEP")
    );
    assert!(editor.offers("GOTO T", "TOP") && !editor.offers("\"A", "ABS"));
    assert!(editor.offers(";SC", "SCORE") && editor.offers(";SC", "SEG$") && !editor.offers(";SC", "OWN"));
}

#[test]
fn renumbering_changes_references_and_nothing_else() {
    let mut editor = Editor::open("");
    assert_eq!(
        editor.renumbered("7 DATA 7\n1 ON X GOTO 7,1 :: RESTORE 5 ! 7\n  9 IF X=7 THEN 9 ELSE PRINT USING 7:\"7\""),
        "110 DATA 7\n100 ON X GOTO 110,100 :: RESTORE 110 ! 7\n  120 IF X=7 THEN 120 ELSE PRINT USING 110:\"7\""
    );
    assert_eq!(editor.renumbered("1 GOTO 110\n2 END"), "cannot renumber: line 1 names line 110, which does not exist");
    assert!(editor.renumbered("1 A=1\n1 A=2").contains("a line number twice"));
    assert!(editor.renumbered("A=1").contains("no number"));
}

#[test]
fn every_question_is_answered_at_every_stage_of_typing() {
    let mut editor = Editor::open("");
    let text = "10 IF A$=\"é😀\" THEN CALL LINK(\"X\",#1):: GO SUB 10\nL: SUB é(";
    for (end, _) in text.char_indices() {
        editor.change(&text[..end]);
        for (question, line) in
            ["hover", "completion", "signatureHelp", "definition", "references"].into_iter().zip([0, 0, 0, 1, 9])
        {
            let params = json!({"textDocument": {"uri": URI}, "position": {"line": line, "character": end * 7 % 40}});
            assert!(editor.request(&format!("textDocument/{question}"), params).get("error").is_none());
        }
    }
}

#[test]
fn signatures_mark_the_argument_at_the_cursor() {
    let text = "CALL HCHAR(1,ASC(\"(,\"),(2),3)\nCALL LINK(\"HILITE\",4,5)\nCALL DELAY(6)\nCALL P(A(),7)\nCALL MOTION(#1,0,0,#8)\nSUB P(B(),N)\nSUBEND";
    let mut editor = Editor::open(text);
    for (before, wanted) in [
        ("ASC(", "text$"),
        ("(2", "code"),
        ("),3", "count"),
        (",5", "column"),
        ("(6", "milliseconds"),
        (",7", "N"),
        ("#8", "#sprite"),
    ] {
        let help = editor.ask("signatureHelp", before);
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let signature = &help["signatures"][number(&help["activeSignature"])];
        let place = &signature["parameters"][number(&help["activeParameter"])]["label"];
        assert_eq!(&signature["label"].as_str().unwrap()[number(&place[0])..number(&place[1])], wanted);
    }
    assert_eq!(editor.ask("signatureHelp", "3)"), Value::Null);
}

#[test]
fn an_included_file_is_read_and_renamed_with_its_program() {
    let mut editor = Editor::open("");
    std::fs::create_dir(editor.folder.path("lib")).unwrap();
    editor.folder.write("game.bas", "N=1 :: GOSUB Show\nBack: END\nINCLUDE \"lib/show.bas\"");
    editor.folder.write("lib/show.bas", "");
    let uri = |name| {
        format!("file:///{}", editor.folder.path(name).to_str().unwrap().replace('\\', "/").trim_start_matches('/'))
    };
    let (main, part) = (uri("game.bas"), uri("lib/show.bas"));
    editor
        .notify("textDocument/didOpen", json!({"textDocument": {"uri": part, "text": "Show:\nPRINT N :: GOTO Back"}}));
    assert_eq!(editor.peer.receive()["params"]["diagnostics"], json!([]));
    let unsaved = "REM\nN=1 :: GOSUB Show\nBack: END\nINCLUDE \"lib/show.bas\"";
    editor.notify("textDocument/didOpen", json!({"textDocument": {"uri": main, "text": unsaved}}));
    let told = [(); 2].map(|()| editor.peer.receive()["params"]["uri"].clone());
    assert_eq!(told, [json!(main), json!(part)]);
    for (character, rows) in [(6, [1, 1]), (17, [2, 1])] {
        let params =
            json!({"textDocument": {"uri": part}, "position": {"line": 1, "character": character}, "newName": "Z"});
        let changes = editor.request("textDocument/rename", params)["result"]["changes"].clone();
        let mut found: Vec<_> = changes.as_object().unwrap().iter().collect();
        found.sort_by_key(|(uri, _)| uri.contains("show"));
        assert_eq!(found.iter().map(|(_, edits)| edits[0]["range"]["start"]["line"].clone()).collect::<Vec<_>>(), rows);
    }
}
