//! Runs the commands that the manual shows, each page in a folder of its own beside a copy of the examples.
//!
//! A `basic NAME` block is added to that file, and a `diff NAME` block changes a row of it. In an `sh` block, `cp` is obeyed,
//! and the rows that start with `xb99` or `cargo run` are run, without a window.
//! A `text` block straight after that is part of what they print; its prompts give the debugger's input.

use std::fs;
use std::path::Path;

use crate::harness::{Folder, Peer};

const PROMPT: &str = "(xb99) ";

fn arguments(row: &str) -> Option<Vec<String>> {
    let words = shlex::split(row).filter(|_| row.starts_with("xb99 ") || row.starts_with("cargo run"))?;
    let first = if words[0] == "xb99" {
        1
    } else {
        words.iter().position(|word| word == "--").map_or(words.len(), |at| at + 1)
    };
    let mut arguments: Vec<_> = words.into_iter().skip(first).take_while(|word| word != ">").collect();
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let added: &[&str] = match arguments.first().map(String::as_str) {
        Some("run") if !has("--headless") => &["--headless", "--do", "frames:120", "--do", "screen"],
        Some("debug") if !has("--headless") => &["--headless"],
        _ => &[],
    };
    arguments.extend(added.iter().map(ToString::to_string));
    Some(arguments)
}

fn run(folder: &Folder, arguments: &[String], input: &str) -> String {
    let mut command = folder.command(&[]);
    command.args(arguments);
    if arguments.iter().any(|argument| argument == "--watch") {
        Peer::start(command).wait_for_row("");
        return String::new();
    }
    let outcome = assert_cmd::Command::from_std(command).write_stdin(input).assert().success();
    String::from_utf8_lossy(&[&outcome.get_output().stderr[..], &outcome.get_output().stdout].concat()).into()
}

/// How many commands the page has.
fn follow(page: &str) -> usize {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), Folder::with(""));
    for examples in ["examples", "examples/orchard", "examples/tutorial"] {
        fs::create_dir(folder.path(examples)).unwrap();
        for example in fs::read_dir(root.join(examples)).unwrap().map(Result::unwrap).filter(|it| it.path().is_file()) {
            fs::copy(example.path(), folder.path(examples).join(example.file_name())).unwrap();
        }
    }
    let text = fs::read_to_string(root.join(page)).unwrap().replace("\r\n", "\n");
    let (pieces, mut count) = (text.split("```").collect::<Vec<_>>(), 0);
    for at in (1..pieces.len()).step_by(2) {
        let (kind, body) = pieces[at].split_once('\n').unwrap();
        if let Some(name) = kind.strip_prefix("basic ") {
            folder.write(name, &(fs::read_to_string(folder.path(name)).unwrap_or_default() + body));
        }
        if let Some(name) = kind.strip_prefix("diff ") {
            let (old, new) = body[1..].split_once("\n+").unwrap();
            folder.write(name, &fs::read_to_string(folder.path(name)).unwrap().replace(old, new.trim_end()));
        }
        for copied in body.lines().filter_map(|row| row.strip_prefix("cp ")?.strip_suffix(" .")) {
            for file in copied.split(' ') {
                fs::copy(folder.path(file), folder.path(file.rsplit('/').next().unwrap())).unwrap();
            }
        }
        let shown = pieces.get(at + 2).filter(|_| pieces[at + 1].trim().is_empty());
        let shown = shown.and_then(|block| block.strip_prefix("text\n")).unwrap_or_default();
        let input: String = shown.split_inclusive('\n').filter_map(|row| row.strip_prefix(PROMPT)).collect();
        let commands: Vec<_> = body.lines().filter(|_| kind == "sh").filter_map(arguments).collect();
        let printed: String = commands.iter().map(|arguments| run(&folder, arguments, &input)).collect();
        let mut rows = printed.lines();
        for row in shown.lines().filter(|row| !commands.is_empty() && !row.starts_with(PROMPT) && row.trim() != "...") {
            assert!(rows.any(|it| it.trim() == row.trim()), "{page} shows\n{row}\nbut it prints\n{printed}");
        }
        count += commands.len();
    }
    count
}

#[test]
fn the_readme_works() {
    assert!(follow("README.md") >= 3);
}

#[test]
fn the_tutorial_works() {
    assert!(follow("docs/tutorial.md") >= 8);
}

#[test]
fn the_pages_on_debugging_and_profiling_work() {
    assert!(follow("docs/debugging.md") + follow("docs/profiling.md") >= 3);
}

#[test]
fn the_pages_on_sources_and_projects_work() {
    assert!(follow("docs/structured-source.md") + follow("docs/projects.md") >= 4);
}

#[test]
fn the_pages_on_packages_work() {
    assert_eq!(follow("docs/text-screens.md") + follow("docs/multicolour.md"), 2);
}
