//! The program's items and its DATA, before any of them is moved out of CPU memory. Many drafts share one.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::data_pages::{self, Pages};
use crate::builtins::{Op, ops};
use crate::ir::{Binary, Expr, ExprKind, Program, Var};
use crate::native::{self, Plan};
use crate::runtime::{datum_value, encode_data};
use crate::storage::Storage;
use crate::thread::{Generator, Item, Stubs, Temporaries, bake, extract_phrases};

/// A program with fewer instructions than this has room for a stub for each form of operation.
const SMALL_PROGRAM: usize = 600;

/// What the items depend on, besides the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    pub has_phrases: bool,
    pub has_paged_data: bool,
}

pub struct Code {
    pub style: Style,
    pub items: Vec<Item>,
    pub phrases: Vec<(String, Vec<Item>)>,
    /// They know which operations share one, and have none yet.
    pub stubs: Stubs,
    /// The labels of each statement's start and of where RETURN NEXT goes on.
    pub resumptions: HashMap<String, String>,
    pub descriptors: BTreeSet<Var>,
    pub temporaries: Temporaries,
    pub flags: Vec<&'static str>,
    /// Empty if nothing reads it.
    pub data: Vec<u8>,
    pub pages: Option<Pages>,
    pub longest_item: usize,
}

impl Code {
    pub fn of(storage: &Storage, plan: &Plan, style: Style) -> Code {
        let program = storage.program;
        let keeps_text = uses(program, ops::READ_STRING);
        let (mut data, offsets) = encode_data(&program.data, program.integer_dialect, keeps_text);
        let is_plain = |(datum, &at): (_, &usize)| {
            data[at] < 253
                || datum_value(datum, program.integer_dialect).flatten().and_then(|value| value.to_i16()).is_none()
        };
        let pages = style.has_paged_data.then(|| data_pages::cut(&data, &offsets)).flatten();
        let places = pages.as_ref().map_or(&offsets, |pages| &pages.offsets);
        let mut generator = Generator::new(storage, places, program.data.iter().zip(&offsets).all(is_plain));
        let mut items = native::generate(storage, plan, &mut generator);
        let mut phrases = if style.has_phrases { extract_phrases(&mut items) } else { Vec::new() };
        bake(items.iter_mut().chain(phrases.iter_mut().flat_map(|(_, phrase)| phrase)));
        let stubs = match plan.is_empty() || program.code.len() >= SMALL_PROGRAM {
            true => Stubs::sharing(items.iter().chain(phrases.iter().flat_map(|(_, phrase)| phrase))),
            false => Stubs::default(),
        };
        let is_laid_out = |(datum, &at): (_, &usize)| data[at] < 253 || datum_value(datum, false).is_none();
        let has_whole_data = !program.integer_dialect && program.data.iter().zip(&offsets).all(is_laid_out);
        if !keeps_text && !uses(program, ops::READ_NUMBER) {
            data.clear();
        }
        let flags = [
            ("NATIVE_CODE", !plan.is_empty()),
            ("NATIVE_IN_BANKS", plan.is_for_banks),
            ("NO_SQUARES", !has_squares(program)),
            ("WHOLE_DATA", has_whole_data),
            ("NO_CASSETTE", !program.may_use_cassette()),
        ];
        let Generator { statements: resumptions, descriptors, most_used: temporaries, .. } = generator;
        Code {
            style,
            items,
            phrases,
            stubs,
            resumptions,
            descriptors,
            temporaries,
            flags: flags.into_iter().filter(|&(_, holds)| holds).map(|(flag, _)| flag).collect(),
            data,
            longest_item: offsets.windows(2).map(|pair| pair[1] - pair[0]).fold(2, usize::max),
            pages,
        }
    }

    /// Of the items.
    pub fn size(&self) -> usize {
        self.items.iter().map(Item::size).sum()
    }
}

fn uses(program: &Program, wanted: &Op) -> bool {
    let mut expressions = program.code.iter().flat_map(|instr| instr.kind.expressions());
    expressions.any(|expr| expr.any(&mut |node| matches!(node.kind, ExprKind::Call(op, _) if op == wanted)))
}

/// Whether the quicker multiplication of a number by itself is worth linking.
fn has_squares(program: &Program) -> bool {
    let mut is_square = |node: &Expr| node.as_binary(Binary::Multiply).is_some_and(|(left, right)| left == right);
    let mut expressions = program.code.iter().flat_map(|instr| instr.kind.expressions());
    expressions.any(|expr| expr.any(&mut is_square)) || uses(program, ops::POWER)
}
