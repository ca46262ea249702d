//! `wasm-bindgen --target web MODULE FOLDER`. As part of the workspace it always has the binding's own version, and
//! there is nothing to install.

mod order;

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("give a module and a folder") };
    Bindgen::new().input_path(module).out_name("xb99").web(true)?.typescript(true).generate(folder)?;
    let bound = Path::new(folder).join("xb99_bg.wasm");
    Ok(fs::write(&bound, order::by_name(&fs::read(&bound)?)?)?)
}
