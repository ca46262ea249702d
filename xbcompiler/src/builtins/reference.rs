//! The reference page of calls, written from their tables.

use std::fmt::Write;

use super::{Builtin, CALLS, GEM_CALLS, Package};

/// The text of docs/calls.md.
pub fn reference_page() -> String {
    let mut page = String::from(
        "# Calls\n\nEvery subprogram and CALL LINK name that is built in. Numbers are rounded, and one outside its range is BAD VALUE.\n\
         `...` means that the arguments may repeat. [packages.md](packages.md) says what differs from the originals.\n\n\
         This page is written from the compiler's tables, by `UPDATE_DOCS=1 cargo test --test programs reference_page`.\n",
    );
    table(&mut page, "Extended BASIC", CALLS, Builtin::as_call);
    for package in Package::ALL.into_iter().filter(|&package| package != Package::T80) {
        table(&mut page, package.title(), package.links(), Builtin::as_link);
        let refused = package.table().refused;
        if !refused.is_empty() {
            page += "\n| Refused | Because |\n| --- | --- |\n";
            page.extend(refused.iter().map(|(name, why)| format!("| `{name}` | {why} |\n")));
        }
        if package == Package::T40 {
            page +=
                "\nT80XB has the same calls with 80 columns, and `T80` and `T80XB` in place of `T40` and `T40XB`.\n";
        }
    }
    table(&mut page, "XB 2.9 G.E.M.", GEM_CALLS, Builtin::as_call);
    page
}

fn table(page: &mut String, title: &str, builtins: &[Builtin], forms: fn(&Builtin) -> Vec<String>) {
    let _ = writeln!(page, "\n## {title}\n\n| Form | Effect | Ranges |\n| --- | --- | --- |");
    for builtin in builtins {
        let forms: Vec<_> = forms(builtin).iter().map(|form| format!("`{form}`")).collect();
        let mut ranges = Vec::new();
        for param in builtin.forms.iter().rev().flat_map(|form| form.params) {
            let bounds = param.kind.bounds().filter(|&(low, _)| low > i16::MIN);
            let is_new = ranges.iter().all(|&(name, _)| name != param.name);
            ranges.extend(bounds.filter(|_| is_new).map(|bounds| (param.name, bounds)));
        }
        let ranges: Vec<_> = ranges.iter().map(|(name, (low, high))| format!("{name} {low} to {high}")).collect();
        let _ = writeln!(page, "| {} | {} | {} |", forms.join("<br>"), builtin.help, ranges.join(", "));
    }
}
