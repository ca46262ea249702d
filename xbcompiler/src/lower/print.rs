//! PRINT and DISPLAY, with and without USING.

use super::{Lowered, Lowering, raise};
use crate::builtins::ops;
use crate::ir::{Expr, Unary, XbError};
use crate::syntax::ast::{self, FileRef, Format, PrintItem, ScreenOptions};

impl<'a> Lowering<'a> {
    pub(super) fn print(
        &mut self,
        file: Option<&'a FileRef>,
        using: Option<&'a Format>,
        items: &'a [PrintItem],
    ) -> Lowered<()> {
        let file = file.filter(|file| !is_console(file));
        if let Some(file) = file {
            self.choose_file(ops::PRINT_TO_FILE, file)?;
            self.call(ops::BEGIN_RECORD, []);
        }
        let is_open = self.items(using, items, file.is_some())?;
        if !is_open {
            self.call(ops::PRINT_NEWLINE, []);
        }
        if file.is_some() {
            self.call(ops::END_FILE_PRINT, []);
        } else if is_open && self.program.traps_errors {
            self.call(ops::PRINT_HOLD, []);
        }
        Ok(())
    }

    pub(super) fn display(
        &mut self,
        options: &'a ScreenOptions,
        using: Option<&'a Format>,
        items: &'a [PrintItem],
    ) -> Lowered<()> {
        self.screen_options(options)?;
        if let Some(size) = &options.size {
            self.number(size).map(|size| self.field_size(size))?;
        }
        if options.at.is_none() && options.size.is_none() {
            return self.print(None, using, items);
        }
        let is_open = self.items(using, items, false)?;
        match options.at {
            Some(_) if is_open && options.size.is_none() => self.call(ops::PRINT_TO_SCREEN, []),
            Some(_) => self.call(ops::END_DISPLAY, []),
            None => self.call(ops::END_FIELD, [Expr::int((!is_open).into())]),
        }
        Ok(())
    }

    /// All but SIZE.
    pub(super) fn screen_options(&mut self, options: &'a ScreenOptions) -> Lowered<()> {
        if options.erase_all {
            self.call(ops::CLEAR, []);
        }
        if options.beep {
            self.call(ops::BEEP, []);
        }
        if let Some((row, column)) = &options.at {
            let place = self.operands([(row, Some(false)), (column, Some(false))])?;
            self.call(ops::DISPLAY_AT, place);
        }
        Ok(())
    }

    pub(super) fn field_size(&mut self, size: Expr) {
        self.call(ops::DISPLAY_SIZE, [Expr::unary(Unary::Abs, size)]);
    }

    /// Returns whether the list ends in a separator.
    fn items(&mut self, using: Option<&'a Format>, items: &'a [PrintItem], to_file: bool) -> Lowered<bool> {
        if let Some(format) = using {
            if to_file {
                self.call(ops::REFUSE_INTERNAL, []);
            }
            let image = self.image(format)?;
            self.call(ops::BEGIN_USING, [image]);
        }
        let [number, string, zone, colon] = match (using, to_file) {
            (Some(_), _) => [ops::USING_NUMBER, ops::USING_STRING, ops::PRINT_ZONE, ops::PRINT_NEWLINE],
            (None, true) => {
                [ops::FILE_PRINT_NUMBER, ops::FILE_PRINT_STRING, ops::FILE_PRINT_ZONE, ops::FILE_PRINT_COLON]
            }
            (None, false) => [ops::PRINT_NUMBER, ops::PRINT_STRING, ops::PRINT_ZONE, ops::PRINT_NEWLINE],
        };
        for item in items {
            match item {
                PrintItem::Value(value) => {
                    let value = self.item(value)?;
                    self.call(if self.program.is_string(&value) { string } else { number }, [value]);
                }
                PrintItem::Tab(column) => {
                    if to_file {
                        self.call(ops::REFUSE_INTERNAL, []);
                    }
                    let column = self.number(column)?;
                    self.call(ops::PRINT_TAB, [column]);
                }
                PrintItem::Comma if using.is_none() => self.call(zone, []),
                PrintItem::Colon => self.call(colon, []),
                PrintItem::Comma | PrintItem::Semicolon => {}
            }
        }
        if using.is_some() {
            self.call(ops::END_USING, []);
        }
        Ok(matches!(items.last(), Some(PrintItem::Semicolon | PrintItem::Comma | PrintItem::Colon)))
    }

    /// A warning keeps the column of a PRINT, also from a DEF, which is called ahead of the item.
    fn item(&mut self, value: &'a ast::Expr) -> Lowered<Expr> {
        if !self.calls_a_def(value) {
            return self.expr(value);
        }
        self.call(ops::BEGIN_ITEM, []);
        let mut value = self.expr(value)?;
        self.settle(&mut value);
        self.call(ops::END_ITEM, []);
        Ok(value)
    }

    fn image(&mut self, format: &'a Format) -> Lowered<Expr> {
        match format {
            Format::Text(text) => self.string(text),
            Format::Line(target) => match self.parts[self.part].images.get(&target.line) {
                Some(image) => Ok(Expr::text(&image[..image.len().min(255)])),
                None => raise(XbError::Image, target.span, format!("line {} is no IMAGE", target.line)),
            },
        }
    }
}

/// File 0 is the screen and the keyboard.
pub(super) fn is_console(file: &FileRef) -> bool {
    file.record.is_none() && matches!(&file.number.kind, ast::ExprKind::Number(text) if text == "0")
}
