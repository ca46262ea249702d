//! OPEN, CLOSE, RESTORE #, INPUT # and RUN of another program.

use super::print::is_console;
use super::{Lowered, Lowering, raise};
use crate::builtins::{Op, ops};
use crate::ir::{Exit, Expr, InstrKind, XbError};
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
        let mut arguments = self.operands([(file, Some(false)), (name, Some(true))])?;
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
            return raise(XbError::File, name.span, "a FIXED or RELATIVE file can't be VARIABLE");
        }
        arguments.push(Expr::int(if is_fixed { flags } else { flags | VARIABLE }));
        for (given, most) in [(length, 255), (records, i16::MAX)] {
            let mut size = Expr::int(0);
            if let Some(given) = given {
                self.settle_before(given, &mut arguments);
                size = self.number(given)?;
                self.require(&mut size, (1, most), XbError::Syntax);
            }
            arguments.push(size);
        }
        self.call(ops::OPEN, arguments);
        Ok(())
    }

    pub(super) fn close(&mut self, file: &'a ast::Expr, delete: bool) -> Lowered<()> {
        self.number(file).map(|number| self.call(ops::CLOSE, [number, Expr::int(delete.into())]))
    }

    /// Passes the file's number to `op`, and then acts on any REC.
    pub(super) fn choose_file(&mut self, op: &'static Op, file: &'a FileRef) -> Lowered<()> {
        let number = self.number(&file.number)?;
        self.choose_numbered(op, number, file)
    }

    fn choose_numbered(&mut self, op: &'static Op, number: Expr, file: &'a FileRef) -> Lowered<()> {
        if let (Some(record), Some(0)) = (&file.record, number.as_int()) {
            return raise(XbError::Syntax, record.span, "file 0 has no records");
        }
        self.call(op, [number]);
        if let Some(record) = &file.record {
            let record = self.number(record)?;
            self.call(ops::SEEK_RECORD, [record]);
        }
        Ok(())
    }

    /// A statement that means another thing for file 0. With a computed number, it is lowered both ways.
    fn by_file_number(
        &mut self,
        op: &'static Op,
        file: &'a FileRef,
        for_zero: impl FnOnce(&mut Self) -> Lowered<()>,
        for_file: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        if is_console(file) {
            return for_zero(self);
        }
        let mut number = self.number(&file.number)?;
        let done = self.program.new_label();
        if !number.is_constant() && file.record.is_none() {
            self.settle(&mut number);
            let (condition, real) = (Expr::round(number.clone(), XbError::BadValue), self.program.new_label());
            self.emit(InstrKind::Branch { condition, when: true, target: real });
            match for_zero(self) {
                Ok(()) => self.emit(InstrKind::Jump(done)),
                Err(error) => self.emit(InstrKind::Leave(Exit::Error(error.kind))),
            }
            self.emit(InstrKind::Label(real));
        }
        if let Err(error) = self.choose_numbered(op, number, file).and_then(|()| for_file(self)) {
            self.fail(error);
        }
        self.emit(InstrKind::Label(done));
        Ok(())
    }

    pub(super) fn restore_file(&mut self, file: &'a FileRef) -> Lowered<()> {
        let rewind = |this: &mut Self| {
            this.call(ops::REWIND_FILE, [Expr::int(file.record.is_some().into())]);
            Ok(())
        };
        self.by_file_number(ops::CHOOSE_FILE, file, |this| this.restore(None), rewind)
    }

    pub(super) fn input_file(&mut self, file: &'a FileRef, targets: &'a [ast::Variable], pending: bool) -> Lowered<()> {
        let read = |this: &mut Self| {
            this.call(ops::BEGIN_FIELDS, []);
            for (index, target) in targets.iter().enumerate() {
                // Wilhelm's compiler gives each variable a record of its own.
                if this.program.integer_dialect && index > 0 {
                    this.call(ops::BEGIN_FIELDS, []);
                }
                match this.program.integer_dialect && target.name.is_string() {
                    true => this.read_line_into(target, ops::FILE_LINE)?,
                    false => {
                        this.read_into(std::slice::from_ref(target), ops::FILE_NUMBER_FIELD, ops::FILE_STRING_FIELD)?
                    }
                }
            }
            if pending {
                this.call(ops::KEEP_FIELDS, []);
            }
            Ok(())
        };
        self.by_file_number(ops::INPUT_FROM_FILE, file, |this| this.input(None, targets), read)
    }

    pub(super) fn linput_file(&mut self, file: &'a FileRef, target: &'a ast::Variable) -> Lowered<()> {
        let read = |this: &mut Self| {
            this.call(ops::BEGIN_FIELDS, []);
            this.read_line_into(target, ops::FILE_LINE)
        };
        let refuse = |_: &mut Self| raise(XbError::Syntax, file.number.span, "LINPUT can't read from file 0");
        self.by_file_number(ops::INPUT_FROM_FILE, file, refuse, read)
    }

    pub(super) fn run_file(&mut self, name: Expr) {
        self.call(ops::RUN_FILE, [name]);
        self.emit(InstrKind::Leave(Exit::End));
    }
}
