//! What users have from 0.1.0.

use std::fs;

use crate::harness::{HELLO, image, names, shows};
use crate::scratch::Scratch;
use crate::states::made_by_0_1_0;

fn unpacked() -> Scratch {
    let scratch = made_by_0_1_0();
    fs::write(scratch.0.path().join("hello.bas"), HELLO).unwrap();
    scratch
}

/// One XB file, a long one, one with overlays, and a loader; then the same again over this release's own.
#[test]
fn a_build_replaces_all_of_its_files_and_then_all_of_its_own() {
    let scratch = unpacked();
    for program in ["small", "mid", "long"] {
        let name = program.to_uppercase();
        for source in ["hello", program, "hello"] {
            for output in [".dsk", "-xb --format xb", "-ea5 --format ea5"] {
                scratch.run(&format!("build {source}.bas --name {name} -o {program}{output}")).unwrap();
            }
            if source == "hello" {
                assert_eq!(names(&image(&scratch, &format!("{program}.dsk"))), format!("LOAD {name}"));
                for form in ["xb", "ea5"] {
                    assert_eq!(fs::read_dir(scratch.0.path().join(format!("{program}-{form}"))).unwrap().count(), 1);
                }
            }
        }
    }
}

#[test]
fn its_programs_and_ours_run_each_other() {
    let steps = "--do wait:WHICH --do type:A\\n --do wait:NINE --do screen";
    for rebuild in ["part9.bas --format ea5 -o menu-ea5", "menu.bas --format ea5 -o new"] {
        let scratch = unpacked();
        scratch.run(&format!("build {rebuild}")).unwrap();
        let menu = if rebuild.ends_with("new") { "new/MENU" } else { "menu-ea5/MENU" };
        for disk in ["menu-ea5", "menu-xb"] {
            assert_eq!(shows(&scratch, &format!("{menu} --disk {disk} {steps}")), "WHICH?A CHOSE A NINE");
        }
    }
}

#[test]
fn its_profile_is_read() {
    unpacked().run("build small.bas --profile small.json -o small8.bin").unwrap();
}
