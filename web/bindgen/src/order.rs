//! Puts a module's functions in the order of their names. The copies of a generic function, and the functions of one
//! Rust module, are then near enough to each other for gzip to see how alike they are.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload, TypeRef,
};

struct Order {
    /// Imported functions have the first indices, and keep them.
    imported: usize,
    /// The old index of the function at each new one.
    old: Vec<usize>,
    new: Vec<u32>,
}

/// The same module in that order, without the names.
pub fn by_name(module: &[u8]) -> Result<Vec<u8>> {
    let mut sorted = Module::new();
    Order::of(module)?.parse_core_module(&mut sorted, Parser::new(0), module)?;
    Ok(sorted.finish())
}

impl Order {
    fn of(module: &[u8]) -> Result<Order> {
        let (mut imported, mut defined, mut names) = (0, 0, HashMap::new());
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(functions) => defined = functions.count() as usize,
                Payload::CustomSection(section) => names.extend(function_names(&section)?),
                _ => {}
            }
        }
        let mut old: Vec<usize> = (0..imported + defined).collect();
        old[imported..].sort_by_key(|index| names.get(index));
        let mut new = vec![0; old.len()];
        for (to, &from) in (0..).zip(&old) {
            new[from] = to;
        }
        Ok(Order { imported, old, new })
    }

    /// Where each defined function was in its section.
    fn places(&self) -> Vec<usize> {
        self.old[self.imported..].iter().map(|index| index - self.imported).collect()
    }
}

fn function_names<'a>(section: &CustomSectionReader<'a>) -> Result<Vec<(usize, &'a str)>> {
    let mut names = Vec::new();
    if let KnownCustom::Name(parts) = section.as_known() {
        for part in parts {
            if let Name::Function(functions) = part? {
                for function in functions {
                    let function = function?;
                    // Without their hashes, copies keep the order that they had, which is by size.
                    let name = function.name.rsplit_once("::h").map_or(function.name, |(name, _hash)| name);
                    names.push((function.index as usize, name));
                }
            }
        }
    }
    Ok(names)
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.new[old as usize])
    }

    fn parse_function_section(&mut self, to: &mut FunctionSection, from: FunctionSectionReader) -> Result<(), Error> {
        let types = from.into_iter().collect::<Result<Vec<_>, _>>()?;
        for place in self.places() {
            to.function(types[place]);
        }
        Ok(())
    }

    fn parse_code_section(&mut self, to: &mut CodeSection, from: CodeSectionReader) -> Result<(), Error> {
        let bodies = from.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.places().into_iter().try_for_each(|place| self.parse_function_body(to, bodies[place].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<(), Error> {
        Ok(())
    }
}
