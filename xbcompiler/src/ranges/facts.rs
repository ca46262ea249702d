//! What is known at one point of the code, beyond each variable's overall range.

use super::Range;
use crate::ir::{Binary, Expr, ExprKind, Place, Var};

/// The oldest fact is forgotten to make room for more than this.
const MOST_FACTS: usize = 24;
const MOST_TERMS: usize = 6;

/// A variable, or an element whose subscript is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atom(Var, Option<Var>);

/// A value that a test can bound although it bounds no variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Element(Atom),
    Sum(Atom, Atom),
    Difference(Atom, Atom),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    variables: Vec<(Var, Range)>,
    terms: Vec<(Term, Range)>,
}

impl Atom {
    fn of(expr: &Expr) -> Option<Atom> {
        if let ExprKind::Load(place) = &expr.kind { Atom::at(place) } else { None }
    }

    fn at(place: &Place) -> Option<Atom> {
        match &place.subscripts[..] {
            [] => Some(Atom(place.var, None)),
            [subscript] => Some(Atom(place.var, Some(subscript.as_var()?))),
            _ => None,
        }
    }
}

impl Term {
    pub fn of(expr: &Expr) -> Option<Term> {
        match &expr.kind {
            ExprKind::Load(place) => Term::element(place),
            ExprKind::Binary(Binary::Add, left, right) => Some(Term::Sum(Atom::of(left)?, Atom::of(right)?)),
            ExprKind::Binary(Binary::Subtract, left, right) => Term::difference(left, right),
            _ => None,
        }
    }

    pub fn element(place: &Place) -> Option<Term> {
        Atom::at(place).filter(|atom| atom.1.is_some()).map(Term::Element)
    }

    pub fn difference(left: &Expr, right: &Expr) -> Option<Term> {
        Some(Term::Difference(Atom::of(left)?, Atom::of(right)?))
    }

    /// Whether it reads a variable or an array of which this is true.
    pub fn reads(self, is_it: impl Fn(Var) -> bool) -> bool {
        let reads = |Atom(var, subscript): Atom| is_it(var) || subscript.is_some_and(&is_it);
        match self {
            Term::Element(element) => reads(element),
            Term::Sum(first, second) | Term::Difference(first, second) => reads(first) || reads(second),
        }
    }
}

impl Facts {
    pub fn get(&self, var: Var) -> Option<Range> {
        find(&self.variables, var)
    }

    pub fn of_term(&self, term: Term) -> Option<Range> {
        find(&self.terms, term)
    }

    /// For a new value.
    pub fn set(&mut self, var: Var, range: Range) {
        self.forget(|its| its == var);
        self.narrow(var, range);
    }

    /// For more that is found out about the value that it has.
    pub fn narrow(&mut self, var: Var, range: Range) {
        narrow(&mut self.variables, var, range, MOST_FACTS);
    }

    pub fn narrow_term(&mut self, term: Term, range: Range) {
        narrow(&mut self.terms, term, range, MOST_TERMS);
    }

    pub fn forget(&mut self, is_stale: impl Fn(Var) -> bool) {
        self.variables.retain(|&(var, _)| !is_stale(var));
        self.terms.retain(|(term, _)| !term.reads(&is_stale));
    }

    /// Forgets what the others don't say too.
    pub fn keep_only(&mut self, other: &Facts) {
        self.variables.retain(|fact| other.variables.contains(fact));
        self.terms.retain(|fact| other.terms.contains(fact));
    }

    /// What holds whichever way control came.
    pub fn join(&self, other: &Facts) -> Facts {
        Facts { variables: join(&self.variables, &other.variables), terms: join(&self.terms, &other.terms) }
    }
}

fn find<K: Copy + PartialEq>(facts: &[(K, Range)], key: K) -> Option<Range> {
    facts.iter().find(|(its, _)| *its == key).map(|&(_, range)| range)
}

fn narrow<K: Copy + PartialEq>(facts: &mut Vec<(K, Range)>, key: K, range: Range, most: usize) {
    let known = facts.iter().position(|(its, _)| *its == key).map(|at| facts.remove(at).1);
    if facts.len() == most {
        facts.remove(0);
    }
    facts.push((key, known.and_then(|known| known.meet(range)).unwrap_or(range)));
}

fn join<K: Copy + PartialEq>(facts: &[(K, Range)], others: &[(K, Range)]) -> Vec<(K, Range)> {
    facts.iter().filter_map(|&(key, range)| Some((key, range.join(find(others, key)?)))).collect()
}
