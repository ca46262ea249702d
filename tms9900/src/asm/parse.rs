//! From a line of text to a [`Line`].

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{char, digit0, digit1, hex_digit1, one_of, space0};
use nom::combinator::{opt, recognize, value};
use nom::multi::{many0_count, separated_list1};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::Problem;
use super::blanks::{self, Blanks};
use super::symbols::{SymbolId, Symbols, upper_case};
use super::syntax::{Argument, Expr, Line, Operator, Statement};
use crate::{Format, Op};

/// How deeply parentheses and signs may nest.
const DEEPEST_NESTING: usize = 32;
const ABSENT: Argument = Argument::Plain(Expr::Number(0));

type Parsed<'a, T> = IResult<&'a str, T, ()>;

fn mismatch<'a, T>() -> Parsed<'a, T> {
    Err(nom::Err::Error(()))
}

/// Whether the fields are over, and the rest is comment.
fn at_end(text: &str) -> bool {
    matches!(text.as_bytes().first(), None | Some(b';'))
}

fn field_ends(text: &str) -> bool {
    at_end(text) || text.starts_with([' ', '\t'])
}

pub fn line(text: &str, symbols: &mut Symbols) -> Result<Line, Problem> {
    if text.starts_with('*') {
        return Ok(Line { label: None, statement: Statement::Nothing });
    }
    let (rest, label) = match name(text) {
        Ok((rest, label)) => (rest, Some(symbols.id(label))),
        Err(_) => match local(text) {
            Some((rest, 1, name)) => (rest, Some(symbols.next_local(name))),
            _ => (text, None),
        },
    };
    let (rest, continued) = rest.strip_prefix(':').map_or((rest, None), |rest| (rest, label));
    if !field_ends(rest) {
        return Err(Problem::Expected("a label, which starts with a letter, or a blank"));
    }
    let rest = rest.trim_ascii_start();
    if at_end(rest) || rest.starts_with('*') {
        return Ok(match continued {
            Some(label) => Line { label: None, statement: Statement::LabelNext(label) },
            None => Line { label, statement: Statement::Nothing },
        });
    }
    let (mnemonic, operands) = rest.split_at(rest.find([' ', '\t', ';']).unwrap_or(rest.len()));
    Ok(Line { label, statement: statement(mnemonic, operands, symbols)? })
}

pub fn statement(mnemonic: &str, operands: &str, symbols: &mut Symbols) -> Result<Statement, Problem> {
    let (mnemonic, text) = (&*upper_case(mnemonic), operands.trim_ascii_start());
    match blanks::read(text) {
        Blanks::Within(field) => {
            if let Ok(statement) = (Operands { text: &field, symbols }).statement(mnemonic) {
                return Ok(statement);
            }
        }
        // `*` often starts a comment, whose first word may well be a symbol.
        Blanks::Doubtful { operator, term } => {
            let is_number =
                term.trim_start_matches('>').starts_with(|c: char| c.is_ascii_digit()) || term.starts_with('>');
            if (is_number || operator != '*' && symbols.is_known(term)) && takes_operands(mnemonic) {
                return Err(Problem::DoubtfulBlank);
            }
        }
        Blanks::EndField => {}
    }
    Operands { text, symbols }.statement(mnemonic)
}

fn takes_operands(mnemonic: &str) -> bool {
    Operands { text: "", symbols: &mut Symbols::default() }.statement(mnemonic).is_err()
}

pub fn expression(text: &str, symbols: &mut Symbols) -> Result<Expr, Problem> {
    Operands { text, symbols }.whole("a value", expr)
}

/// A local label: what follows it, its count of `!`, and its name, which may be empty.
fn local(input: &str) -> Option<(&str, usize, &str)> {
    let bare = input.trim_start_matches('!');
    let (rest, name) = (bare.len() < input.len()).then(|| name(bare).unwrap_or((bare, "")))?;
    Some((rest, input.len() - bare.len(), name))
}

/// A line's operand field, and what follows it.
struct Operands<'a> {
    text: &'a str,
    symbols: &'a mut Symbols,
}

impl<'a> Operands<'a> {
    fn statement(mut self, mnemonic: &str) -> Result<Statement, Problem> {
        if let Some(number) = self.symbols.extended_operations.get(mnemonic).cloned() {
            let operand = self.whole("one operand", general)?;
            return Ok(Statement::Instruction(Op::Xop, [operand, Argument::Plain(number)]));
        }
        if let Some(op) = Op::named(mnemonic) {
            return self.instruction(op);
        }
        Ok(match mnemonic {
            "DATA" => Statement::Data(self.list("values", expr)?),
            "BYTE" => Statement::Byte(self.list("values", expr)?),
            "TEXT" => Statement::Text(self.list("'text' or >hex", |input, _| text_bytes(input))?.concat()),
            "STRI" => {
                let bytes = self.list("'text' or >hex", |input, _| text_bytes(input))?.concat();
                let length = u8::try_from(bytes.len()).or(Err(Problem::Expected("at most 255 bytes")))?;
                Statement::Text([&[length], &bytes[..]].concat())
            }
            "FLOA" => Statement::Text(self.list("decimal numbers", |input, _| radix_100(input))?.concat()),
            "DXOP" => {
                let (name, number) = self.whole("a name and a number", |input, symbols| {
                    (name, preceded(comma, |input| expr(input, symbols))).parse(input)
                })?;
                self.symbols.extended_operations.insert(upper_case(name).into(), number);
                Statement::Nothing
            }
            "RT" => Statement::Instruction(Op::B, [Argument::Indirect(Expr::Number(11)), ABSENT]),
            "NOP" => {
                let next = Expr::Chain(Box::new((Expr::Here, vec![(Operator::Add, Expr::Number(2))])));
                Statement::Instruction(Op::Jmp, [Argument::Plain(next), ABSENT])
            }
            "EVEN" => Statement::Even,
            "BSS" => Statement::Bss(self.whole("a size", expr)?),
            "BES" => Statement::Bes(self.whole("a size", expr)?),
            "EQU" | "REQU" => Statement::Equ(self.whole("a value", expr)?),
            "WEQU" => Statement::WeakEqu(self.whole("a value", expr)?),
            "AORG" => Statement::Aorg(self.optional_address()?),
            "RORG" => Statement::Rorg(self.optional_address()?),
            "DORG" => Statement::Dorg(self.whole("an address", expr)?),
            "XORG" => Statement::Xorg(self.whole("an address", expr)?),
            "END" => Statement::End(self.optional_address()?),
            "DEF" => Statement::Def(self.list("names", symbol)?),
            "REF" | "SREF" | "LOAD" => self.list("names", symbol).map(|_| Statement::Nothing)?,
            "COPY" => Statement::Copy(self.whole("a file name in quotes", |input, _| file_name(input))?.into()),
            "BCOPY" => Statement::BinaryCopy(self.whole("a file name in quotes", |input, _| file_name(input))?.into()),
            "AUTO" => Statement::Auto,
            "BANK" => self.whole("a number or ALL, and perhaps an address", |input, symbols| {
                let (rest, bank) = match name(input) {
                    Ok((rest, word)) if word.eq_ignore_ascii_case("ALL") => (rest, None),
                    _ => expr(input, symbols).map(|(rest, bank)| (rest, Some(bank)))?,
                };
                let (rest, address) = opt(preceded(comma, |input| expr(input, symbols))).parse(rest)?;
                Ok((rest, Statement::Bank(bank, address)))
            })?,
            "SAVE" => self.whole("a first address and an end", |input, symbols| {
                let (rest, from) = opt(|input| expr(input, symbols)).parse(input)?;
                let (rest, to) = preceded(comma, opt(|input| expr(input, symbols))).parse(rest)?;
                Ok((rest, Statement::Save(from, to)))
            })?,
            "IDT" | "TITL" | "PAGE" | "LIST" | "UNL" | "PSEG" | "PEND" => Statement::Nothing,
            _ => return Err(Problem::UnknownMnemonic(mnemonic.into())),
        })
    }

    fn instruction(&mut self, op: Op) -> Result<Statement, Problem> {
        type Kind = for<'t> fn(&'t str, &mut Symbols) -> Parsed<'t, Argument>;
        let (wanted, first, second): (_, Kind, Option<Kind>) = match op.spec().format {
            Format::TwoGeneral => ("a source and a destination", general, Some(general)),
            Format::GeneralRegister => ("a source and a register", general, Some(plain)),
            Format::GeneralCount => ("an operand and a count", general, Some(plain)),
            Format::General => ("one operand", general, None),
            Format::Jump => ("a target", plain, None),
            Format::CruBit => ("a displacement", plain, None),
            Format::Shift => ("a register and a count", plain, Some(plain)),
            Format::RegisterImmediate => ("a register and a value", plain, Some(plain)),
            Format::Register => ("a register", plain, None),
            Format::Immediate => ("a value", plain, None),
            Format::Bare => return Ok(Statement::Instruction(op, [ABSENT, ABSENT])),
        };
        self.whole(wanted, |input, symbols| {
            let (rest, first) = first(input, symbols)?;
            let (rest, second) = match second {
                Some(second) => second(comma(rest)?.0, symbols)?,
                None => (rest, ABSENT),
            };
            Ok((rest, Statement::Instruction(op, [first, second])))
        })
    }

    fn whole<T>(
        &mut self,
        wanted: &'static str,
        parser: impl FnOnce(&'a str, &mut Symbols) -> Parsed<'a, T>,
    ) -> Result<T, Problem> {
        match parser(self.text, self.symbols) {
            Ok((rest, parsed)) if field_ends(rest) => Ok(parsed),
            _ => Err(Problem::Expected(wanted)),
        }
    }

    fn list<T>(
        &mut self,
        wanted: &'static str,
        item: impl Fn(&'a str, &mut Symbols) -> Parsed<'a, T>,
    ) -> Result<Vec<T>, Problem> {
        self.whole(wanted, |input, symbols| separated_list1(comma, |input| item(input, symbols)).parse(input))
    }

    fn optional_address(&mut self) -> Result<Option<Expr>, Problem> {
        if at_end(self.text) || self.text.starts_with('*') {
            Ok(None)
        } else {
            self.whole("an address", expr).map(Some)
        }
    }
}

fn comma(input: &str) -> Parsed<'_, &str> {
    preceded(char(','), space0).parse(input)
}

fn name(input: &str) -> Parsed<'_, &str> {
    if input.starts_with(|c: char| c.is_ascii_digit()) {
        return mismatch();
    }
    take_while1(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '#' | '?')).parse(input)
}

fn symbol<'a>(input: &'a str, symbols: &mut Symbols) -> Parsed<'a, SymbolId> {
    name(input).map(|(rest, name)| (rest, symbols.id(name)))
}

fn plain<'a>(input: &'a str, symbols: &mut Symbols) -> Parsed<'a, Argument> {
    expr(input, symbols).map(|(rest, value)| (rest, Argument::Plain(value)))
}

fn general<'a>(input: &'a str, symbols: &mut Symbols) -> Parsed<'a, Argument> {
    if let Some(rest) = input.strip_prefix('*') {
        let (rest, register) = expr(rest, symbols)?;
        Ok(match rest.strip_prefix('+') {
            Some(rest) => (rest, Argument::Increment(register)),
            None => (rest, Argument::Indirect(register)),
        })
    } else if let Some(rest) = input.strip_prefix('@') {
        let (rest, address) = expr(rest, symbols)?;
        Ok(match opt(delimited(char('('), |input| expr(input, symbols), char(')'))).parse(rest)? {
            (rest, Some(index)) => (rest, Argument::Indexed(address, index)),
            (rest, None) => (rest, Argument::Symbolic(address)),
        })
    } else if let Some((size, rest)) =
        [(1, "B#"), (2, "W#")].into_iter().find_map(|(size, it)| Some((size, modified(it, input, symbols)?)))
    {
        let (rest, value) = expr(rest, symbols)?;
        let Ok(value) = symbols.evaluate(&value, 0) else { return mismatch() };
        Ok((rest, Argument::Symbolic(Expr::Symbol(symbols.constant(size, value)))))
    } else {
        plain(input, symbols)
    }
}

/// What follows one of xas99's modifiers. Editor/Assembler lets a label start in the same way.
fn modified<'a>(modifier: &str, input: &'a str, symbols: &Symbols) -> Option<&'a str> {
    let (first, rest) = input.split_at_checked(modifier.len())?;
    (first.eq_ignore_ascii_case(modifier) && !symbols.is_known(name(input).ok()?.1)).then_some(rest)
}

fn expr<'a>(input: &'a str, symbols: &mut Symbols) -> Parsed<'a, Expr> {
    chain(input, symbols, DEEPEST_NESTING)
}

fn chain<'a>(input: &'a str, symbols: &mut Symbols, depth: usize) -> Parsed<'a, Expr> {
    let (mut rest, first) = term(input, symbols, depth)?;
    let mut tail = Vec::new();
    while !field_ends(rest)
        && !rest.starts_with(',')
        && let Ok((after, pair)) = (operator, |input| term(input, symbols, depth)).parse(rest)
    {
        tail.push(pair);
        rest = after;
    }
    Ok((rest, if tail.is_empty() { first } else { Expr::Chain(Box::new((first, tail))) }))
}

fn operator(input: &str) -> Parsed<'_, Operator> {
    alt((
        value(Operator::Add, char('+')),
        value(Operator::Subtract, char('-')),
        value(Operator::Power, tag("**")),
        value(Operator::Multiply, char('*')),
        value(Operator::UnsignedDivide, tag("//")),
        value(Operator::UnsignedRemainder, tag("%%")),
        value(Operator::Divide, char('/')),
        value(Operator::Remainder, char('%')),
        value(Operator::And, char('&')),
        value(Operator::Or, char('|')),
        value(Operator::Xor, char('^')),
        value(Operator::ShiftLeft, tag("<<")),
        value(Operator::ShiftRight, tag(">>")),
    ))
    .parse(input)
}

fn term<'a>(input: &'a str, symbols: &mut Symbols, depth: usize) -> Parsed<'a, Expr> {
    let (Some(first), Some(depth)) = (input.bytes().next(), depth.checked_sub(1)) else { return mismatch() };
    if let Some((rest, count, name)) = local(input.strip_prefix('-').unwrap_or(input)) {
        let steps = if first == b'-' { 1 - count as isize } else { count as isize };
        return Ok((rest, Expr::Symbol(symbols.local(name, steps))));
    }
    if let Some(rest) = modified("S#", input, symbols) {
        return symbol(rest, symbols).map(|(rest, label)| (rest, Expr::Size(label)));
    }
    // Any bank may name another's labels, so this one changes nothing.
    let input = modified("X#", input, symbols).unwrap_or(input);
    let number = |(rest, digits), radix| match u16::from_str_radix(digits, radix) {
        Ok(number) => Ok((rest, Expr::Number(number))),
        Err(_) => mismatch(),
    };
    let mut signed = |left, operator| {
        let (rest, right) = term(&input[1..], symbols, depth)?;
        Ok((rest, Expr::Chain(Box::new((Expr::Number(left), vec![(operator, right)])))))
    };
    match first {
        b'0'..=b'9' => number(digit1(input)?, 10),
        b'>' => number(hex_digit1(&input[1..])?, 16),
        b':' => number(digit1(&input[1..])?, 2),
        b'+' => signed(0, Operator::Add),
        b'-' => signed(0, Operator::Subtract),
        b'~' => signed(0xFFFF, Operator::Xor),
        b'(' => delimited(char('('), |input| chain(input, symbols, depth), char(')')).parse(input),
        b'\'' => match quoted(input)? {
            (rest, bytes) if bytes.len() <= 2 => {
                Ok((rest, Expr::Number(bytes.iter().fold(0, |word, &byte| word << 8 | u16::from(byte)))))
            }
            _ => mismatch(),
        },
        _ => name(input)
            .map(|(rest, name)| (rest, if name == "$" { Expr::Here } else { Expr::Symbol(symbols.id(name)) })),
    }
}

/// Text in single quotes, where two quotes stand for one.
fn quoted(input: &str) -> Parsed<'_, Vec<u8>> {
    let content = recognize(many0_count(alt((take_while1(|c| c != '\''), tag("''")))));
    delimited(char('\''), content, char('\'')).map(|text: &str| text.replace("''", "'").into_bytes()).parse(input)
}

/// TEXT's operand. A minus sign negates the last byte.
fn text_bytes(input: &str) -> Parsed<'_, Vec<u8>> {
    let hex = preceded(char('>'), hex_digit1).map(|digits: &str| {
        let nibble = |digit: Option<&u8>| digit.and_then(|&digit| char::from(digit).to_digit(16)).unwrap_or(0) as u8;
        digits.as_bytes().chunks(2).map(|pair| nibble(pair.first()) << 4 | nibble(pair.get(1))).collect()
    });
    let (rest, (minus, mut bytes)) = (opt(char('-')), alt((quoted, hex))).parse(input)?;
    if let (Some(_), Some(last)) = (minus, bytes.last_mut()) {
        *last = last.wrapping_neg();
    }
    Ok((rest, bytes))
}

/// FLOA's operand: an exponent, and seven digits of base 100. More are cut off. A minus sign negates the first word.
fn radix_100(input: &str) -> Parsed<'_, [u8; 8]> {
    let (rest, (sign, whole, fraction)) = (opt(one_of("+-")), digit0, opt(preceded(char('.'), digit0))).parse(input)?;
    let digits = ["0".repeat(whole.len() % 2).as_str(), whole, fraction.unwrap_or("")].concat();
    let pair = |pair: &[u8]| (pair[0] - b'0') * 10 + pair.get(1).map_or(0, |digit| digit - b'0');
    let pairs: Vec<u8> = digits.as_bytes().chunks(2).map(pair).collect();
    let mut bytes = [0; 8];
    if let Some(first) = pairs.iter().position(|&pair| pair != 0) {
        let Some(exponent @ ..128) = (63 + whole.len().div_ceil(2)).checked_sub(first) else { return mismatch() };
        let word = (exponent as u16) << 8 | u16::from(pairs[first]);
        let word = if sign == Some('-') { word.wrapping_neg() } else { word };
        for (place, &byte) in bytes.iter_mut().zip(word.to_be_bytes().iter().chain(&pairs[first + 1..])) {
            *place = byte;
        }
    }
    if pairs.is_empty() { mismatch() } else { Ok((rest, bytes)) }
}

fn file_name(input: &str) -> Parsed<'_, &str> {
    let between = |quote| delimited(char(quote), take_till(move |c| c == quote), char(quote));
    alt((between('"'), between('\''))).parse(input)
}
