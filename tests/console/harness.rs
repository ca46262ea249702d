use emu::Stops;
use tms9900::asm::assemble;
use xb99::run::{Machine, Program, Session};

/// The text that `observe` makes on the open firmware, which TI's has to match.
pub fn on_each_firmware(observe: impl Fn(Machine) -> String) -> String {
    let open = observe(Machine::default());
    if let Some(roms) = std::env::var_os("TI_ROMS") {
        let ti = observe(Machine { roms: Some(roms.into()), ..Machine::default() });
        let differing = open.lines().zip(ti.lines()).filter(|(open, ti)| open != ti);
        let report: String = differing.take(40).map(|(open, ti)| format!("open: {open}\n  TI: {ti}\n")).collect();
        assert!(open == ti, "\n{report}");
    }
    open
}

/// Source for >A000, as an option 5 file.
pub fn ea5(source: &str) -> Vec<u8> {
    let (address, code) = assemble(&format!(" AORG >A000\n{source}")).unwrap().image();
    [0, code.len() as u16 + 6, address].into_iter().flat_map(u16::to_be_bytes).chain(code).collect()
}

/// A console on which a piece of code can be run again and again.
pub struct Bench {
    pub session: Session,
    done: Stops,
}

impl Bench {
    pub fn new(machine: &Machine, source: &str) -> Bench {
        let file = ea5(&format!("{source}\n JMP $"));
        let done = [0xA000 + file.len() as u16 - 8].into_iter().collect();
        let mut session = Session::new(machine.build().unwrap());
        session.start(&Program { files: vec![file], ..Program::default() }).unwrap();
        Bench { session, done }
    }

    /// Runs the code from its start to its end, and gives its cycles.
    pub fn run(&mut self) -> u64 {
        let start = self.session.console.now();
        self.session.console.cpu.pc = 0xA000;
        self.session.set_limit(60.0);
        while self.session.advance(Some(&self.done)).unwrap() != emu::Pause::Stop {}
        self.session.console.now() - start
    }

    pub fn poke(&mut self, address: u16, bytes: &[u8]) {
        self.session.console.board.poke(address, bytes);
    }

    pub fn poke_vram(&mut self, address: u16, bytes: &[u8]) {
        self.session.console.board.poke_vram(address, bytes);
    }

    pub fn ram(&self, address: u16, length: u16) -> Vec<u8> {
        (0..length).map(|offset| self.session.console.board.peek(address + offset)).collect()
    }

    pub fn vram(&self, address: u16, length: usize) -> &[u8] {
        &self.session.console.board.vdp().vram()[address.into()..][..length]
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}

/// Cycles as text, the same for all that are within 5% of `expected`.
pub fn near(cycles: u64, expected: u64) -> String {
    if cycles.abs_diff(expected) * 20 <= expected { format!("about {expected}") } else { cycles.to_string() }
}
