use std::io::Write;
use std::path::Path;

use xb99::run::Machine;

use crate::harness::{Bench, hex};

/// Banks that are each full of one byte.
fn banks(bytes: impl IntoIterator<Item = u8>) -> Vec<u8> {
    bytes.into_iter().flat_map(|byte| [byte; 0x2000]).collect()
}

/// The byte in the banks that >6000, >6002 and >61FE select, and the first of GROM 3.
fn contents(cart: &Path) -> String {
    let source = " LI R1,>8320\n CLR @>6000\n MOVB @>7000,*R1+\n CLR @>6002\n MOVB @>7000,*R1+\n CLR @>61FE\n MOVB @>7000,*R1+\n\
                  \x20LI R0,>6000\n MOVB R0,@>9C02\n SWPB R0\n MOVB R0,@>9C02\n MOVB @>9800,*R1";
    let mut bench = Bench::new(&Machine { cart: Some(cart.into()), ..Machine::default() }, source);
    bench.run();
    hex(&bench.ram(0x8320, 4))
}

fn rpk(board: &str, sockets: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let each = |line: fn(&str) -> String| sockets.iter().map(|(socket, _)| line(socket)).collect::<String>();
    let layout = format!(
        "<romset><resources>{}</resources><configuration><pcb type='{board}'>{}</pcb></configuration></romset>",
        each(|socket| format!("<rom id='{socket}_image' file='{socket}'/>")),
        each(|socket| format!("<socket id='{socket}_socket' uses='{socket}_image'/>")),
    );
    for (name, bytes) in [sockets, &[("layout.xml", layout.into())]].concat() {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn each_form_has_its_banks_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("big8.bin", banks(0..=255), "0001FF00"),
        ("three8.bin", banks(1..=3), "01020000"),
        ("INV9.BIN", banks(1..=4), "04030100"),
        ("inv3.bin", banks(1..=2), "02010100"),
        ("setg.bin", banks([7]), "00000007"),
        ("setD.bin", banks([6]), "00060607"),
        ("setC.bin", banks([5]), "05060607"),
        ("a.rpk", rpk("paged379i", &[("rom", banks(1..=4))]), "04030100"),
        ("b.rpk", rpk("paged", &[("rom", banks([1])), ("rom2", banks([2])), ("grom", banks([3]))]), "01020203"),
        (
            "c.rpk",
            rpk("paged12k", &[("rom", vec![9; 0x1000]), ("rom2", [[1; 0x1000], [2; 0x1000]].concat())]),
            "01020200",
        ),
    ];
    for (name, bytes, expected) in cases {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        assert_eq!(contents(&folder.path().join(name)), expected, "{name}");
    }
}

#[test]
fn a_cartridge_that_cannot_run_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("empty8.bin", vec![], "it is empty"),
        ("cut.rpk", rpk("standard", &[("rom", banks([1]))])[..60].to_vec(), "not a readable .rpk"),
        ("odd.rpk", rpk("mbx", &[("rom", banks([1]))]), "board type `mbx` is not emulated"),
    ];
    for (name, bytes, expected) in cases {
        let cart = folder.path().join(name);
        std::fs::write(&cart, bytes).unwrap();
        let error = format!("{:#}", Machine { cart: Some(cart), ..Machine::default() }.setup().unwrap_err());
        assert!(error.contains(name) && error.contains(expected), "{error}");
    }
}
