//! OPEN, CLOSE, RESTORE #, INPUT # and RUN of another program.

use super::print::is_console;
use super::{Lowered, Lowering, raise};
use crate::builtins::{Op, ops};
use crate::ir::{Expr, InstrKind};
use crate::syntax::ast::{self, FileRef, OpenOption};

// The flags of a PAB.
const RELATIVE: i16 = 0x01;
const OUTPUT: i16 = 0x02;
const INPUT: i16 = 0x04;
const APPEND: i16 = 0x06;
const INTERNAL: i16 = 0x08;
const VARIABLE: i16 = 0x10;

impl<'a> Lowering<'a> {
    pub(super) fn open(&mut self, file: &'a ast::Expr, name: &'a ast::Expr, options: &'a [OpenOption]) -> Lowered<()> {
        let (number, text) = (self.number(file)?, self.string(name)?);
        self.file_numbers.insert(number.as_int());
        let (mut flags, mut is_fixed, mut length, mut records) = (0, false, None, None);
        for option in options {
            flags |= match option {
                OpenOption::Relative(_) => RELATIVE,
                OpenOption::Output => OUTPUT,
                OpenOption::Input => INPUT,
                OpenOption::Append => APPEND,
                OpenOption::Internal => INTERNAL,
                OpenOption::Variable(_) => VARIABLE,
                _ => 0,
            };
            is_fixed |= matches!(option, OpenOption::Fixed(_) | OpenOption::Relative(_));
            match option {
                OpenOption::Fixed(given) | OpenOption::Variable(given) => length = given.as_ref(),
                OpenOption::Sequential(given) | OpenOption::Relative(given) => records = given.as_ref(),
                _ => {}
            }
        }
        if is_fixed && flags & VARIABLE != 0 {
            return raise("ERR_FILE", name.span, "a FIXED or RELATIVE file can't be VARIABLE");
        }
        let flags = if is_fixed { flags } else { flags | VARIABLE };
        let mut or_zero = |given: Option<&'a ast::Expr>| given.map_or(Ok(Expr::int(0)), |given| self.number(given));
        let arguments = [number, text, Expr::int(flags), or_zero(length)?, or_zero(records)?];
        self.call(ops::OPEN, arguments);
        Ok(())
    }

    pub(super) fn close(&mut self, file: &'a ast::Expr, delete: bool) -> Lowered<()> {
        self.number(file).map(|number| self.call(ops::CLOSE, [number, Expr::int(delete.into())]))
    }

    /// Passes the file's number to `op`, and then acts on any REC.
    pub(super) fn choose_file(&mut self, op: &'static Op, file: &'a FileRef) -> Lowered<()> {
        let record = file.record.as_ref().map(|record| self.number(record)).transpose()?;
        let number = self.number(&file.number)?;
        self.call(op, [number]);
        record.into_iter().for_each(|record| self.call(ops::SEEK_RECORD, [record]));
        Ok(())
    }

    pub(super) fn restore_file(&mut self, file: &'a FileRef) -> Lowered<()> {
        self.choose_file(ops::CHOOSE_FILE, file)?;
        self.call(ops::REWIND_FILE, [Expr::int(file.record.is_some().into())]);
        Ok(())
    }

    pub(super) fn input_file(&mut self, file: &'a FileRef, targets: &'a [ast::Variable], pending: bool) -> Lowered<()> {
        if is_console(file) {
            return self.input(None, targets);
        }
        self.choose_file(ops::INPUT_FROM_FILE, file)?;
        self.call(ops::BEGIN_FIELDS, []);
        self.read_into(targets, ops::FILE_NUMBER_FIELD, ops::FILE_STRING_FIELD)?;
        if pending {
            self.call(ops::KEEP_FIELDS, []);
        }
        Ok(())
    }

    pub(super) fn linput_file(&mut self, file: &'a FileRef, target: &'a ast::Variable) -> Lowered<()> {
        if is_console(file) {
            return self.linput(None, target);
        }
        self.choose_file(ops::INPUT_FROM_FILE, file)?;
        self.call(ops::BEGIN_FIELDS, []);
        self.read_line_into(target, ops::FILE_LINE)
    }

    pub(super) fn run_file(&mut self, name: Expr) {
        self.call(ops::RUN_FILE, [name]);
        self.emit(InstrKind::Leave("END_PROGRAM"));
    }
}
