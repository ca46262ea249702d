//! BASIC expressions, worked out on the host so that the program is not disturbed.

use anyhow::{Context, Result, anyhow, bail, ensure};
use runtime9900::functions::{self, Fault};
use runtime9900::{Outcome, Real};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms;
use xbcompiler::syntax::ast::{BinaryOp, Expr, ExprKind, Function, LineNumber, StatementKind, UnaryOp, Variable};

use super::map::Map;
use super::view::{Place, Value, View};

const LONGEST_STRING: usize = 255;
const DEEPEST_DEF: usize = 8;

/// Unlike other failures, this one will be the same later.
#[derive(Debug, thiserror::Error)]
#[error("line {1} can see no variable {0}")]
pub struct UnknownName(String, LineNumber);

impl Map {
    /// The program's CONSTs become their values.
    pub fn parse(&self, text: &str) -> Result<Expr> {
        let (constants, target) = (&self.part.parsed.constants.rows, if text.contains('\n') { "" } else { "X" });
        // The tail keeps the text from being read as TI BASIC, and the parser leaves types alone.
        let program = format!("{constants}1 {target}={text} !\n2 SUBEND\n");
        let source = forms::read(program.as_bytes(), &mut Report::default());
        match source.program.lines.first().map(|line| &line.statements[..]) {
            Some([only]) if let StatementKind::Let { value, .. } = &only.kind => Ok(value.clone()),
            _ => bail!("`{}` is no expression", text.escape_debug()),
        }
    }
}

/// The names that one line can see.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    view: View<'a>,
    line: LineNumber,
    argument: Option<(&'a str, &'a Value)>,
    depth: usize,
}

impl<'a> View<'a> {
    pub fn scope(self, line: LineNumber) -> Scope<'a> {
        Scope { view: self, line, argument: None, depth: 0 }
    }
}

fn checked(outcome: Outcome) -> Result<Real> {
    outcome.map_err(|_| anyhow!("NUMERIC OVERFLOW"))
}

fn whole(number: Real) -> Result<i16> {
    number.round_to_i16().context("BAD VALUE")
}

impl Scope<'_> {
    pub fn evaluate(&self, expr: &Expr) -> Result<Value> {
        let number = match &expr.kind {
            ExprKind::Number(text) => checked(Real::parse(text.as_bytes()).context("BAD ARGUMENT")?)?,
            ExprKind::String(text) => return Ok(Value::Text(text.clone())),
            ExprKind::Variable(variable) => return self.variable(variable),
            ExprKind::Parenthesised(inner) => return self.evaluate(inner),
            ExprKind::Function(function @ (Function::Chr | Function::Rpt | Function::Seg | Function::Str), list) => {
                return self.string_function(*function, list).map(Value::Text);
            }
            ExprKind::Binary(BinaryOp::Concatenate, left, right) => {
                let joined = self.text(left)?.into_iter().chain(self.text(right)?);
                return Ok(Value::Text(joined.take(LONGEST_STRING).collect()));
            }
            ExprKind::Function(function, arguments) => self.function(*function, arguments)?,
            ExprKind::Unary(UnaryOp::Plus, inner) => self.number(inner)?,
            ExprKind::Unary(UnaryOp::Minus, inner) => -self.number(inner)?,
            ExprKind::Unary(UnaryOp::Not, inner) => (!self.integer(inner)?).into(),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right)?,
        };
        Ok(Value::Number(match self.view.map.part.compiled.program.integer_dialect {
            true => (number.floor().to_f64() as i64 as i16).into(),
            false => number,
        }))
    }

    pub fn number(&self, expr: &Expr) -> Result<Real> {
        let Value::Number(number) = self.evaluate(expr)? else { bail!("STRING-NUMBER MISMATCH") };
        Ok(number)
    }

    fn integer(&self, expr: &Expr) -> Result<i16> {
        whole(self.number(expr)?)
    }

    fn count(&self, expr: &Expr, least: usize) -> Result<usize> {
        usize::try_from(self.integer(expr)?).ok().filter(|&count| count >= least).context("BAD VALUE")
    }

    fn text(&self, expr: &Expr) -> Result<Vec<u8>> {
        let Value::Text(text) = self.evaluate(expr)? else { bail!("STRING-NUMBER MISMATCH") };
        Ok(text)
    }

    pub fn place(&self, variable: &Variable) -> Result<Place> {
        let name = &variable.name.text;
        let home = self.view.map.home(name, self.line).ok_or_else(|| UnknownName(name.clone(), self.line))?;
        let subscripts = variable.subscripts.iter().map(|subscript| self.integer(subscript));
        self.view.place(home, &subscripts.collect::<Result<Vec<_>>>()?)
    }

    fn variable(&self, variable: &Variable) -> Result<Value> {
        let (map, name) = (self.view.map, &variable.name.text);
        if let Some((_, value)) = self.argument.filter(|(parameter, _)| parameter == name) {
            return Ok(value.clone());
        }
        let def = || {
            let lines = map.lines().iter().filter(|line| map.sub_at(line.number) == map.sub_at(self.line));
            lines.flat_map(|line| &line.statements).find_map(|statement| match &statement.kind {
                StatementKind::Def { name: its, parameter, body } if its.text == *name => Some((parameter, body)),
                _ => None,
            })
        };
        let Some((parameter, body)) = map.home(name, self.line).is_none().then(def).flatten() else {
            return self.view.read(&self.place(variable)?);
        };
        ensure!(self.depth < DEEPEST_DEF, "the DEFs go more than {DEEPEST_DEF} deep");
        ensure!(variable.subscripts.len() == parameter.iter().count(), "this is not how DEF {name} is written");
        let value = variable.subscripts.first().map(|argument| self.evaluate(argument)).transpose()?;
        let argument = parameter.as_ref().map(|parameter| parameter.text.as_str()).zip(value.as_ref());
        Scope { argument, depth: self.depth + 1, ..*self }.evaluate(body)
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Result<Real> {
        let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
        let (order, numbers) = match (left, right) {
            (Value::Number(a), Value::Number(b)) => (a.cmp(&b), Ok((a, b))),
            (Value::Text(a), Value::Text(b)) => (a.cmp(&b), Err(anyhow!("STRING-NUMBER MISMATCH"))),
            _ => bail!("STRING-NUMBER MISMATCH"),
        };
        let holds = match op {
            BinaryOp::Equal => order.is_eq(),
            BinaryOp::NotEqual => order.is_ne(),
            BinaryOp::Less => order.is_lt(),
            BinaryOp::LessOrEqual => order.is_le(),
            BinaryOp::Greater => order.is_gt(),
            BinaryOp::GreaterOrEqual => order.is_ge(),
            _ => return numbers.and_then(|(a, b)| arithmetic(op, a, b)),
        };
        Ok((-i16::from(holds)).into())
    }

    fn function(&self, function: Function, arguments: &[Expr]) -> Result<Real> {
        let real = |routine, x| call(routine, &[self.number(x)?]);
        Ok(match (function, arguments) {
            (Function::Pi, []) => Real::PI,
            (Function::Abs, [x]) => self.number(x)?.abs(),
            (Function::Int, [x]) => self.number(x)?.floor(),
            (Function::Sgn, [x]) => (self.number(x)?.cmp(&Real::ZERO) as i16).into(),
            (Function::Max, [a, b]) => self.number(a)?.max(self.number(b)?),
            (Function::Min, [a, b]) => self.number(a)?.min(self.number(b)?),
            (Function::Atn, [x]) => real("FATN", x)?,
            (Function::Cos, [x]) => real("FCOS", x)?,
            (Function::Exp, [x]) => real("FEXP", x)?,
            (Function::Log, [x]) => real("FLOG", x)?,
            (Function::Sin, [x]) => real("FSIN", x)?,
            (Function::Sqr, [x]) => real("FSQR", x)?,
            (Function::Tan, [x]) => real("FTAN", x)?,
            (Function::Len, [text]) => (self.text(text)?.len() as i16).into(),
            (Function::Asc, [text]) => i16::from(*self.text(text)?.first().context("BAD ARGUMENT")?).into(),
            (Function::Val, [text]) => checked(Real::parse(&self.text(text)?).context("BAD ARGUMENT")?)?,
            (Function::Pos, [text, part, from]) => {
                let (text, part) = (self.text(text)?, self.text(part)?);
                let found = (self.count(from, 1)?..=text.len()).find(|at| text[at - 1..].starts_with(&part));
                (found.unwrap_or(0) as i16).into()
            }
            (Function::Rnd | Function::Eof | Function::Rec, _) => bail!("RND, EOF and REC would disturb the program"),
            _ => bail!("a function has the wrong number of arguments"),
        })
    }

    fn string_function(&self, function: Function, arguments: &[Expr]) -> Result<Vec<u8>> {
        Ok(match (function, arguments) {
            (Function::Chr, [code]) => vec![self.count(code, 0)? as u8],
            (Function::Str, [x]) => self.number(x)?.to_string().into_bytes(),
            (Function::Seg, [text, from, length]) => {
                self.text(text)?.into_iter().skip(self.count(from, 1)? - 1).take(self.count(length, 0)?).collect()
            }
            (Function::Rpt, [text, times]) => {
                let repeated = std::iter::repeat_n(self.text(text)?, self.count(times, 0)?);
                repeated.flatten().take(LONGEST_STRING).collect()
            }
            _ => bail!("a function has the wrong number of arguments"),
        })
    }
}

fn arithmetic(op: BinaryOp, a: Real, b: Real) -> Result<Real> {
    match op {
        BinaryOp::Add => checked(a + b),
        BinaryOp::Subtract => checked(a - b),
        BinaryOp::Multiply => checked(a * b),
        BinaryOp::Divide => checked(a / b),
        BinaryOp::And => Ok((whole(a)? & whole(b)?).into()),
        BinaryOp::Or => Ok((whole(a)? | whole(b)?).into()),
        BinaryOp::Xor => Ok((whole(a)? ^ whole(b)?).into()),
        _ => call("FPOW", &[a, b]),
    }
}

fn call(routine: &str, operands: &[Real]) -> Result<Real> {
    match functions::call(routine, operands) {
        Ok(value) => Ok(value),
        Err(Fault::BadArgument) => bail!("BAD ARGUMENT"),
        Err(Fault::Overflow) => bail!("NUMERIC OVERFLOW"),
    }
}
