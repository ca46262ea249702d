//! `wasm-bindgen --target web MODULE FOLDER`. As part of the workspace it always has the binding's own version, and
//! there is nothing to install.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("give a module and a folder") };
    Bindgen::new()
        .input_path(module)
        .out_name("xb99")
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
