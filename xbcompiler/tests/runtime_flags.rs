//! A condition that names nothing would drop or keep its line of the runtime in silence.

use std::fs;
use std::path::Path;

use tms9900::link::Library;

fn text_under(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| if path.is_dir() { text_under(&path) } else { fs::read_to_string(path).unwrap() }).collect()
}

/// The lines whose condition is neither a label of these sources nor a flag that the compiler has.
fn misspelt<'a>(sources: &[&'a str]) -> Vec<&'a str> {
    let compiler = text_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let library = Library::new(sources.iter().copied());
    let is_wrong = |line: &&str| {
        let name = line.rsplit_once(";if ").or_else(|| line.rsplit_once(";unless ")).map(|(_, name)| name);
        name.is_some_and(|name| library.unit(name).is_none() && !compiler.contains(&format!("\"{name}\"")))
    };
    sources.iter().flat_map(|source| source.lines()).filter(|line| !line.starts_with('*')).filter(is_wrong).collect()
}

#[test]
fn every_condition_of_the_runtime_names_a_label_or_a_flag() {
    assert_eq!(misspelt(runtime9900::SOURCES), [""; 0]);
    let source = " DEF A\nA RT ;if A\n RT ;unless TI_BASIC\n RT ;unless TI_BASIK\n RT ;if A too\n";
    assert_eq!(misspelt(&[source]), [" RT ;unless TI_BASIK", " RT ;if A too"]);
}
