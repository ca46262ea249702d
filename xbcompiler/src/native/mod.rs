use crate::{
    ir::Var,
    storage::Storage,
    thread::{Generator, Item},
};
use std::collections::*;
#[derive(Default)]
pub struct Plan;
impl Plan {
    pub fn watched(&self) -> HashSet<Var> {
        HashSet::new()
    }
}
pub enum Piece {
    Text(String),
    Thread(Item),
}
#[derive(Default)]
pub struct Native {
    pub pieces: Vec<Piece>,
    pub entries: BTreeMap<usize, String>,
    pub exits: BTreeSet<usize>,
}
pub fn plan(_: &Storage, _: usize) -> Plan {
    Plan
}
pub fn generate(_: &Storage, _: &Plan, _: &mut Generator) -> Native {
    Native::default()
}
