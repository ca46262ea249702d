//! A program of CALL SOUNDs as XB256 sound lists, by the rules of its SLCOMPILER.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Area;
use crate::diagnostic::{Report, Span};
use crate::forms::Source;
use crate::lower::chip_bytes;
use crate::syntax::Token;
use crate::syntax::ast::{Argument, BinaryOp, Expr, ExprKind, Name, Statement, StatementKind, Target, UnaryOp};
use crate::syntax::search::link_name;

// What an entry may start with, in place of its count of bytes.
pub const JUMP: u8 = 0x00;
pub const RECALL: u8 = 0xFC;
const PLAYER_2: u8 = 0xFD;
pub const LOOP: u8 = 0xFE;

const LONGEST_NAME: usize = 6;
const VOLUME: u8 = 0x90;
const SILENT: u8 = 0x0F;

pub struct SoundTable {
    pub area: Area,
    /// Each list's name and address.
    pub entries: Vec<(String, u16)>,
}

#[derive(Default)]
struct Builder<'a> {
    start: usize,
    bytes: Vec<u8>,
    is_second: bool,
    keeps_voices: bool,
    /// The byte that silences each voice that sounds.
    sounding: BTreeSet<u8>,
    /// Each FOR that is open: its variable, its address and its count.
    loops: Vec<(&'a Name, u16, u8)>,
    /// Where each GOTO's address goes.
    jumps: Vec<(usize, Target)>,
    named_jumps: Vec<(usize, String, Span)>,
    entries: Vec<(String, u16)>,
    is_open: bool,
}

type Refusal = (Span, &'static str);

/// The lists, to lie from `address` on. What is wrong goes to the report.
pub fn sound_table(source: &Source, address: u16, report: &mut Report) -> SoundTable {
    let mut builder = Builder { start: address.into(), ..Builder::default() };
    let mut lines = HashMap::default();
    let remarks: HashMap<_, _> = (source.tokens.iter())
        .filter_map(|line| match &line.lexemes.get(1)?.token {
            Token::Remark(text) => Some((line.number, String::from_utf8_lossy(text).trim().to_ascii_uppercase())),
            _ => None,
        })
        .collect();
    for line in &source.program.lines {
        lines.insert(line.number, builder.here());
        match remarks.get(&line.number).map(String::as_str) {
            Some("PLAYER2") => builder.for_player_2(),
            Some("LGENON") => builder.keeps_voices = true,
            Some(name) if is_name(name) => builder.name(name),
            _ => {}
        }
        for statement in &line.statements {
            if let Err((span, why)) = builder.statement(statement) {
                report.error(span, why);
            }
        }
    }
    if builder.is_open {
        builder.end();
    }
    for (counter, ..) in &builder.loops {
        report.error(counter.span, "this FOR has no NEXT");
    }
    for (at, target) in &builder.jumps {
        match lines.get(&target.line) {
            Some(address) => builder.bytes[*at..][..2].copy_from_slice(&address.to_be_bytes()),
            None => drop(report.error(target.span, format!("there is no line {}", target.line))),
        }
    }
    for (at, name, span) in &builder.named_jumps {
        match builder.entries.iter().find(|(its, _)| its == name) {
            Some((_, address)) => builder.bytes[*at..][..2].copy_from_slice(&address.to_be_bytes()),
            None => drop(report.error(*span, format!("there is no list {name}"))),
        }
    }
    SoundTable { area: Area { address, bytes: builder.bytes }, entries: builder.entries }
}

/// Arithmetic on numbers, which is what CONSTs become, rounded as CALL SOUND does.
fn constant(expr: &Expr) -> Option<i32> {
    fn value(expr: &Expr) -> Option<f64> {
        Some(match &expr.kind {
            ExprKind::Number(digits) => digits.parse().ok()?,
            ExprKind::Parenthesised(inner) | ExprKind::Unary(UnaryOp::Plus, inner) => value(inner)?,
            ExprKind::Unary(UnaryOp::Minus, inner) => -value(inner)?,
            ExprKind::Binary(BinaryOp::Add, a, b) => value(a)? + value(b)?,
            ExprKind::Binary(BinaryOp::Subtract, a, b) => value(a)? - value(b)?,
            ExprKind::Binary(BinaryOp::Multiply, a, b) => value(a)? * value(b)?,
            ExprKind::Binary(BinaryOp::Divide, a, b) => value(a)? / value(b)?,
            _ => return None,
        })
    }
    value(expr).filter(|value| value.is_finite()).map(|value| (value + 0.5).floor() as i32)
}

fn is_name(text: &str) -> bool {
    text.len() <= LONGEST_NAME
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric())
}

impl<'a> Builder<'a> {
    fn here(&self) -> u16 {
        (self.start + self.bytes.len()) as u16
    }

    fn for_player_2(&mut self) {
        self.bytes.push(PLAYER_2);
        self.is_second = true;
    }

    /// A list for player 2 starts at its mark, whichever of the two comes first.
    fn name(&mut self, name: &str) {
        self.entries.push((name.into(), self.here().wrapping_sub(u16::from(self.is_second && !self.is_open))));
    }

    /// The calls of SLCONVERT, which names its lists where SLCOMPILER has remarks and lines.
    fn call(&mut self, name: &str, arguments: &[Argument], span: Span) -> Option<()> {
        let list = || link_name(arguments).map(|(list, _)| list).filter(|list| is_name(list));
        match (name, arguments) {
            ("STOP", []) => self.end(),
            ("PLAYER2", []) => self.for_player_2(),
            ("LABEL", [_]) => self.name(&list()?),
            ("GOTO", [_]) if !self.is_second => {
                self.control(JUMP, 0);
                self.named_jumps.push((self.bytes.len() - 2, list()?, span));
                (self.is_open, self.sounding) = (false, BTreeSet::new());
            }
            ("LOOP", [_, Argument::Value(count)]) if !self.is_second => {
                let count = u8::try_from(constant(count)?).ok().filter(|&count| count > 0)?;
                self.control(LOOP, 0);
                self.named_jumps.push((self.bytes.len() - 2, list()?, span));
                self.bytes.extend([count, count, 0, 0]);
            }
            _ => return None,
        }
        Some(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<(), Refusal> {
        let refuse = |why| (statement.span, why);
        match &statement.kind {
            StatementKind::Call { name, arguments } if name.text == "SOUND" => {
                self.sound(arguments).ok_or(refuse("this needs constants that CALL SOUND takes"))?
            }
            StatementKind::Call { name, arguments } => self
                .call(&name.text, arguments, statement.span)
                .ok_or(refuse("a sound list calls only SOUND, LABEL, GOTO, LOOP, STOP and PLAYER2, with constants"))?,
            StatementKind::End | StatementKind::Stop => self.end(),
            StatementKind::Goto(_) | StatementKind::For { .. } if self.is_second => {
                return Err(refuse("player 2 has no jumps or loops"));
            }
            StatementKind::Goto(target) => {
                self.control(JUMP, 0);
                self.jumps.push((self.bytes.len() - 2, *target));
                (self.is_open, self.sounding) = (false, BTreeSet::new());
            }
            StatementKind::For { counter, start, limit, step: None } => {
                let count =
                    constant(start).zip(constant(limit)).map(|(start, limit)| i64::from(limit) - i64::from(start) + 1);
                let count = count.and_then(|count| u8::try_from(count).ok()).filter(|&count| count > 0);
                self.loops.push((counter, self.here(), count.ok_or(refuse("a loop runs a constant 1 to 255 times"))?));
            }
            StatementKind::Next(name) => {
                let open = self.loops.pop_if(|(counter, ..)| counter.text == name.text);
                let (_, start, count) = open.ok_or(refuse("this NEXT has no FOR"))?;
                self.control(LOOP, start);
                self.bytes.extend([count, count, 0, 0]);
            }
            _ => return Err(refuse("a sound list has only CALL SOUND, FOR, NEXT, GOTO, STOP and END")),
        }
        Ok(())
    }

    fn sound(&mut self, arguments: &[Argument]) -> Option<()> {
        let word = |argument: &Argument| match argument {
            // The highest tones all have the chip's divider 3.
            Argument::Value(value) => i16::try_from(constant(value).filter(|&value| value <= 44733)?.min(32767)).ok(),
            _ => None,
        };
        let values = arguments.iter().map(word).collect::<Option<Vec<_>>>()?;
        let (duration, voices) = values.split_first().filter(|(_, voices)| matches!(voices.len(), 2 | 4 | 6 | 8))?;
        let milliseconds = Some(duration.unsigned_abs()).filter(|length| (1..=4250).contains(length))?;
        let mut bytes = chip_bytes(voices)?;
        // Player 2 takes the tones from the other end, out of player 1's way.
        bytes.iter_mut().filter(|byte| self.is_second && **byte & 0xA0 == 0x80).for_each(|byte| *byte ^= 0x40);
        let named: BTreeSet<u8> =
            bytes.iter().filter(|&byte| byte & VOLUME == VOLUME).map(|byte| byte | SILENT).collect();
        if !self.keeps_voices {
            bytes.extend(std::mem::take(&mut self.sounding).difference(&named));
        }
        self.sounding.extend(named);
        self.entry(bytes, (milliseconds * 3).div_ceil(50) as u8);
        self.is_open = true;
        Some(())
    }

    fn entry(&mut self, bytes: Vec<u8>, frames: u8) {
        self.bytes.push(bytes.len() as u8);
        self.bytes.extend(bytes.into_iter().chain([frames]));
    }

    fn end(&mut self) {
        // An entry of no bytes would be a jump.
        self.sounding.extend(self.sounding.is_empty().then_some(VOLUME | SILENT));
        let silencing = std::mem::take(&mut self.sounding);
        self.entry(silencing.into_iter().collect(), 0);
        (self.is_open, self.is_second, self.keeps_voices) = (false, false, false);
    }

    /// An address lies at an even place.
    fn control(&mut self, kind: u8, address: u16) {
        self.bytes.push(kind);
        self.bytes.extend((self.here() % 2 == 1).then_some(0).into_iter().chain(address.to_be_bytes()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(text: &str) -> SoundTable {
        let mut report = Report::default();
        let table = sound_table(&crate::forms::read(text.as_bytes(), &mut report), 2432, &mut report);
        assert!(!report.has_errors(), "{report:?}");
        table
    }

    #[test]
    fn entries_are_those_that_slcompiler_makes() {
        let table = table(
            "10 CALL SOUND(100,440,2)\n20 CALL SOUND(250,220,0,330,7,-5,9)\n30 CALL SOUND(4250,110,30)\n\
             40 CALL SOUND(25,262,5)\n50 STOP\n60 !BANG\n70 !PLAYER2\n80 CALL SOUND(1000,440,2,880,4)\n90 STOP",
        );
        let entries: [&[u8]; 6] = [
            &[3, 142, 15, 145, 6],
            &[8, 140, 31, 144, 163, 21, 179, 228, 244, 15],
            &[5, 137, 63, 159, 191, 255, 255],
            &[3, 139, 26, 146, 2],
            &[1, 159, 0],
            &[0xFD, 6, 206, 15, 209, 175, 7, 178, 60, 2, 191, 223, 0],
        ];
        assert_eq!(table.area.bytes, entries.concat());
        assert_eq!(table.entries, [("BANG".into(), 2462)]);
    }

    #[test]
    fn arguments_may_be_worked_out_from_constants() {
        let worked_out = table("CONST BEAT=100,A=440\nCALL SOUND(BEAT*1.5,A/3,-(1-3))");
        assert_eq!(worked_out.area.bytes, table("10 CALL SOUND(150,147,2)").area.bytes);
    }

    #[test]
    fn loops_and_jumps_have_even_addresses() {
        let table = table("10 FOR I=1 TO 3\n20 CALL SOUND(100,440,2)\n30 NEXT I\n40 GOTO 10");
        assert_eq!(table.area.bytes[5..], [0xFE, 9, 128, 3, 3, 0, 0, 0, 0, 9, 128]);
    }
}
