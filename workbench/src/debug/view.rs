//! The stopped machine in BASIC's terms: its line, its callers and its variables.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use disks::Name;
use emu::Board;
use runtime9900::Real;
use xbcompiler::debug_info::{Form, Home, Scale, Site};
use xbcompiler::ir::Shape;
use xbcompiler::syntax::ast::LineNumber;

use super::map::{Map, Maps};
use super::tracker::{Event, Tracker};

const SP: u16 = 10;
/// What a trapped error pushes between its place and ERROR_FRAME.
const ERROR_DETAILS: usize = 2;
/// Where the heap is in video memory, only constants lie here or above.
const HIGH_MEMORY: u16 = 0x8000;
const MOST_ELEMENTS_SHOWN: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Real),
    Text(Vec<u8>),
    /// An array, or a row of one, with its lowest subscript.
    List(usize, Vec<Value>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Number(number) if Real::parse(number.to_string().as_bytes()) == Some(Ok(*number)) => number.fmt(f),
            // PRINT would hide the last four digits, which comparisons see.
            Value::Number(number) => {
                f.write_str(format!("{:?}", number.to_f64()).to_uppercase().trim_end_matches(".0"))
            }
            Value::Text(text) => write!(f, "\"{}\"", text.escape_ascii()),
            Value::List(_, values) => {
                let shown = values.iter().take(MOST_ELEMENTS_SHOWN).map(Value::to_string);
                let rest = (values.len() > MOST_ELEMENTS_SHOWN).then(|| format!("... {} in all", values.len()));
                write!(f, "({})", shown.chain(rest).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// A variable, an array or a part of one, in memory.
pub struct Place {
    /// Whether the address is an offset in the pool of arrays.
    pub is_pooled: bool,
    pub address: u16,
    pub form: Form,
    pub scale: Option<Scale>,
    /// The dimensions that no subscript has chosen from yet.
    pub dimensions: Vec<[usize; 3]>,
    /// The address of the register that has it while it is an integer.
    pub register: Option<u16>,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub map: &'a Map,
    pub tracker: &'a Tracker,
    pub board: &'a Board,
}

impl<'a> View<'a> {
    pub(super) fn new(maps: &'a Maps, tracker: &'a Tracker, board: &'a Board) -> View<'a> {
        View { map: &maps.all[tracker.program], tracker, board }
    }

    pub fn program(&self) -> Name {
        self.map.part.source.name
    }

    /// Whether the line has yet to begin.
    pub fn is_before_line(&self) -> bool {
        self.tracker.event == Some(Event::LineStart)
    }

    pub fn line(&self) -> LineNumber {
        self.tracker.site.map_or(0, |site| self.map.site(site).line)
    }

    fn site(&self) -> Option<&Site> {
        self.tracker.site.map(|site| self.map.site(site))
    }

    pub(super) fn inlined_callers(&self) -> &[LineNumber] {
        self.site().map_or(&[], |site| &site.callers)
    }

    pub fn is_native(&self) -> bool {
        self.site().is_some_and(|site| site.is_native)
    }

    fn word_at(&self, symbol: &str) -> Option<u16> {
        self.map.symbol(symbol).map(|address| self.board.peek_word(address))
    }

    fn stack(&self) -> std::ops::Range<u16> {
        if self.tracker.has_left() {
            return 0..0;
        }
        self.map.symbol("STACK").unwrap_or_default()..self.board.peek_word(self.map.workspace + 2 * SP)
    }

    /// Grows with each call, and is the same in the thread and in native code.
    pub fn depth(&self) -> usize {
        self.stack().len() / 2 + self.site().map_or(0, |site| site.callers.len())
    }

    /// The line in hand, then its caller's, and so on. An error's line counts as its handler's caller.
    pub fn frames(&self) -> Vec<LineNumber> {
        let mut lines = vec![self.line()];
        lines.extend(self.site().iter().flat_map(|site| site.callers.iter().rev()));
        let mut words = self.stack().step_by(2).rev().map(|address| self.board.peek_word(address));
        while let Some(word) = words.next() {
            let mut overlay = self.map.overlay_named(word);
            let back = match word {
                _ if Some(word) == self.map.symbol("ERROR_FRAME") => {
                    let back = words.nth(ERROR_DETAILS).unwrap_or_default();
                    let entry = self.map.symbol("OVERLAY_IN").and_then(|_| words.next());
                    overlay = entry.map_or(0, |entry| self.map.overlay_named(entry));
                    back
                }
                _ if overlay > 0 => words.next().unwrap_or_default(),
                _ => word,
            };
            lines.extend(self.map.site_before(back, overlay).map(|site| self.map.site(site).line));
        }
        lines
    }

    /// XB's words for the error that is being raised.
    pub fn error_words(&self) -> String {
        let length = self.word_at("ERROR_MESSAGE").unwrap_or_default().wrapping_add(1);
        self.bytes(length.wrapping_add(1), self.board.peek(length).into()).escape_ascii().to_string()
    }

    pub fn has_error_handler(&self) -> bool {
        self.word_at("ERROR_HANDLER").is_some_and(|handler| handler != 0)
    }

    pub fn bytes(&self, address: u16, count: u16) -> Vec<u8> {
        (0..count).map(|offset| self.board.peek(address.wrapping_add(offset))).collect()
    }

    /// With fewer subscripts than dimensions, it is a row or the whole array.
    pub fn place(&self, home: &Home, subscripts: &[i16]) -> Result<Place> {
        ensure!(!self.tracker.has_left(), "the program is no longer in memory");
        let (name, word) = (&home.name, |address: u16| self.board.peek_word(address));
        let alias = self.site().and_then(|site| site.aliases.iter().find(|(parameter, _)| *parameter == home.var));
        let variables = &self.map.part.compiled.debug.variables;
        let home = alias.and_then(|&(_, passed)| variables.iter().find(|it| it.var == passed)).unwrap_or(home);
        let own =
            home.address.with_context(|| format!("{name} has no place in memory, as no code that can run needs it"))?;
        let (mut address, mut dimensions) = match home.shape {
            Shape::Scalar | Shape::Array { .. } => (own, home.dimensions.clone()),
            _ if word(own) == 0 => bail!("{name} has not been passed yet"),
            Shape::Reference => (word(own), Vec::new()),
            Shape::ArrayReference { dimensions } => {
                let field = |index: usize| usize::from(word(word(own).wrapping_add(2 + 2 * index as u16)));
                (word(word(own)), (0..dimensions).map(|n| [0, 1, 2].map(|part| field(3 * n + part))).collect())
            }
        };
        ensure!(subscripts.len() <= dimensions.len(), "{name} takes {} subscript(s)", dimensions.len());
        for (&subscript, [lowest, count, stride]) in subscripts.iter().zip(dimensions.drain(..subscripts.len())) {
            let index = usize::try_from(subscript).ok().and_then(|subscript| subscript.checked_sub(lowest));
            let index = index.filter(|&index| index < count).with_context(|| {
                format!("{name}'s subscript is {subscript}, and goes from {lowest} to {}", lowest + count - 1)
            })?;
            address = address.wrapping_add((index * stride) as u16);
        }
        let held = self.site().and_then(|site| site.registers.iter().find(|(var, _)| *var == home.var));
        let register = held.map(|&(_, register)| self.map.native_workspace + 2 * u16::from(register));
        Ok(Place { is_pooled: home.is_pooled, address, form: home.form, scale: home.scale, dimensions, register })
    }

    pub fn locate(&self, place: &Place) -> Spot {
        let symbol = |name| self.map.symbol(name).unwrap_or_default();
        match place.address.checked_sub(symbol("NEAR_POOL_SIZE")) {
            _ if !place.is_pooled => Spot::Cpu(place.address),
            Some(beyond) => Spot::Video(symbol("FAR_POOL").wrapping_add(beyond)),
            None => Spot::Cpu(symbol("NEAR_POOL") + place.address),
        }
    }

    pub fn read(&self, place: &Place) -> Result<Value> {
        let Place { address, form, register, .. } = *place;
        let bytes: [u8; 8] = std::array::from_fn(|offset| match self.locate(place) {
            Spot::Cpu(address) => self.board.peek(address.wrapping_add(offset as u16)),
            Spot::Video(address) => self.board.vdp().vram()[(usize::from(address) + offset) % 0x4000],
        });
        let [first, second, third] = [0, 2, 4].map(|at| u16::from_be_bytes([bytes[at], bytes[at + 1]]));
        let whole = |word: u16| Value::Number(word.cast_signed().into());
        Ok(match (form, place.dimensions.split_first()) {
            (_, Some((&[lowest, count, stride], inner))) => {
                let row = |index| {
                    let address = address.wrapping_add((index * stride) as u16);
                    self.read(&Place { address, dimensions: inner.to_vec(), register: None, ..*place })
                };
                Value::List(lowest, (0..count).map(row).collect::<Result<_>>()?)
            }
            (Form::Cell, _) if first < HIGH_MEMORY && self.map.symbol("FAR_HEAP").is_some() => Value::Text(
                self.board.vdp().vram().iter().skip(first.into()).take(second.min(255).into()).copied().collect(),
            ),
            (Form::Cell, _) => Value::Text(self.bytes(first, second.min(255))),
            (Form::Word, _) => whole(first),
            _ if first == 0 || first == Scale::UNSCALED => {
                let second = register.map_or(second, |register| self.board.peek_word(register));
                let scale = place.scale.filter(|_| first == 0);
                scale.map_or(whole(second), |scale| Value::Number(scale.value([second, third])))
            }
            _ if let Some(value) = Real::from_unpacked(std::array::from_fn(|at| {
                u16::from_be_bytes([bytes[2 * at], bytes[2 * at + 1]])
            })) =>
            {
                Value::Number(value)
            }
            _ => Value::Number(Real::from_bytes(bytes).with_context(|| format!("{bytes:02X?} is no number"))?),
        })
    }

    pub fn value_of(&self, home: &Home) -> Result<Value> {
        self.read(&self.place(home, &[])?)
    }
}

/// An address in one of the two memories.
pub enum Spot {
    Cpu(u16),
    Video(u16),
}
