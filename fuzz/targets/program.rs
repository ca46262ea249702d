//! A program file of any form goes through the whole compiler, to a disk's files and a cartridge.

#![no_main]

use xbcompiler::diagnostic::Report;
use xbcompiler::output::{self, Form, Member};
use xbcompiler::{Options, forms};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut report = Report::default();
    let source = forms::read(bytes, &mut report);
    let options = Options { integer: bytes.len() % 4 == 0, ..Options::default() };
    let compiled = xbcompiler::compile(&source, &options, &mut report);
    assert_eq!(compiled.is_none(), report.has_errors());
    if let Some(compiled) = compiled {
        let members = [Member::compiled("PROG".parse().unwrap(), &compiled)];
        output::files(&members, Form::Autostart, &Default::default()).unwrap();
        output::cartridge(&members).unwrap();
    }
});
