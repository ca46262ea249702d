//! Native instructions with symbolic jumps, and choosing each jump's short or long form.

use std::collections::HashMap;

use crate::ir::Relation;
use crate::thread::Item;

/// Assembly text, or a piece of thread, which is written once its stubs are known.
pub enum Piece {
    Text(String),
    Thread(Item),
}

#[derive(Clone, Debug)]
pub enum Code {
    Label(String),
    /// One line of assembly, and its bytes.
    Text(String, usize),
    Jump(Condition, String),
    Thread(Item),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    Signed(Relation),
    Unsigned(Relation),
    Overflow,
}

impl Code {
    pub fn instruction(mnemonic: &str, operands: &str) -> Code {
        let has_immediate = matches!(mnemonic, "LI" | "AI" | "CI" | "ANDI" | "ORI" | "LIMI");
        let size = 2 + 2 * (operands.matches('@').count() + usize::from(has_immediate));
        Code::Text(format!("       {mnemonic:4} {operands}\n"), size)
    }

    pub fn data(words: &[String]) -> Code {
        Code::Text(format!("       DATA {}\n", words.join(",")), 2 * words.len())
    }

    fn size(&self, is_long: bool) -> usize {
        match self {
            Code::Label(_) => 0,
            Code::Text(_, size) => *size,
            Code::Jump(condition, _) if is_long => 2 * condition.jumps(false).len() + 4,
            Code::Jump(condition, _) => 2 * condition.jumps(true).len(),
            Code::Thread(item) => item.size(),
        }
    }
}

impl Condition {
    /// The instructions of which one jumps if the condition's truth equals `holds`. There is no jump on overflow.
    fn jumps(self, holds: bool) -> &'static [&'static str] {
        match self {
            Condition::Always if holds => &["JMP"],
            Condition::Always => &[],
            Condition::Overflow => &["JNO"],
            Condition::Signed(relation) | Condition::Unsigned(relation) => {
                match (relation.when(holds), matches!(self, Condition::Signed(_))) {
                    (Relation::Equal, _) => &["JEQ"],
                    (Relation::NotEqual, _) => &["JNE"],
                    (Relation::Less, true) => &["JLT"],
                    (Relation::Greater, true) => &["JGT"],
                    (Relation::LessOrEqual, true) => &["JLT", "JEQ"],
                    (Relation::GreaterOrEqual, true) => &["JGT", "JEQ"],
                    (Relation::Less, false) => &["JL"],
                    (Relation::Greater, false) => &["JH"],
                    (Relation::LessOrEqual, false) => &["JLE"],
                    (Relation::GreaterOrEqual, false) => &["JHE"],
                }
            }
        }
    }
}

/// The code as pieces, and its size. A debugger needs the jumps that go nowhere, to tell one line from the next.
pub fn finish(mut code: Vec<Code>, keeps_idle_jumps: bool) -> (Vec<Piece>, usize) {
    let is_idle = |at: usize| {
        let Code::Jump(Condition::Always, target) = &code[at] else { return false };
        let mut labels =
            code[at + 1..].iter().map_while(|next| if let Code::Label(label) = next { Some(label) } else { None });
        labels.any(|label| label == target)
    };
    let mut idle = (0..code.len()).map(is_idle).collect::<Vec<_>>().into_iter();
    code.retain(|_| keeps_idle_jumps || idle.next() != Some(true));

    let labels: HashMap<&str, usize> = (code.iter().enumerate())
        .filter_map(|(at, code)| if let Code::Label(label) = code { Some((label.as_str(), at)) } else { None })
        .collect();
    let mut is_long: Vec<bool> = code.iter().map(|code| matches!(code, Code::Jump(Condition::Overflow, _))).collect();
    let size = loop {
        let mut addresses = vec![0];
        code.iter()
            .zip(&is_long)
            .for_each(|(code, &long)| addresses.push(addresses[addresses.len() - 1] + code.size(long)));
        let mut has_grown = false;
        for (at, code) in code.iter().enumerate() {
            if let (Code::Jump(_, target), false) = (code, is_long[at]) {
                is_long[at] = labels.get(target.as_str()).is_none_or(|&to| addresses[to].abs_diff(addresses[at]) > 250);
                has_grown |= is_long[at];
            }
        }
        if !has_grown {
            break addresses[code.len()];
        }
    };

    let piece = |(code, is_long): (Code, bool)| match code {
        Code::Label(label) => Piece::Text(format!("{label} EVEN\n")),
        Code::Text(text, _) => Piece::Text(text),
        Code::Thread(item) => Piece::Thread(item),
        Code::Jump(condition, target) if is_long => {
            let skips = condition.jumps(false);
            let skips =
                skips.iter().enumerate().map(|(n, jump)| format!("       {jump:4} $+{}\n", 2 * (skips.len() - n) + 4));
            Piece::Text(skips.chain([format!("       B    @{target}\n")]).collect())
        }
        Code::Jump(condition, target) => {
            Piece::Text(condition.jumps(true).iter().map(|jump| format!("       {jump:4} {target}\n")).collect())
        }
    };
    (code.into_iter().zip(is_long).map(piece).collect(), size)
}
