//! GPL's opcodes and operands.

const SCRATCHPAD: u16 = 0x8300;

const BARE: &[(&str, u8)] = &[
    ("RTN", 0x00),
    ("RTNC", 0x01),
    ("SCAN", 0x03),
    ("FMT", 0x08),
    ("H", 0x09),
    ("GT", 0x0A),
    ("EXIT", 0x0B),
    ("CARRY", 0x0C),
    ("OVF", 0x0D),
    ("RTGR", 0x13),
    ("FEND", 0xFB),
];
const WITH_BYTE: &[(&str, u8)] =
    &[("RAND", 0x02), ("BACK", 0x04), ("ALL", 0x07), ("XML", 0x0F), ("BIAS", 0xFC), ("ROW", 0xFE), ("COL", 0xFF)];
const WITH_WORD: &[(&str, u8)] = &[("B", 0x05), ("CALL", 0x06), ("LOOP", 0xFB)];
const BRANCHES: &[(&str, u8)] = &[("BR", 0x40), ("BS", 0x60)];
/// From >80 on, in steps of 2. A leading D adds 1, and makes the operands words.
const UNARY: [&str; 12] = ["ABS", "NEG", "INV", "CLR", "FETCH", "CASE", "PUSH", "CZ", "INC", "DEC", "INCT", "DECT"];
/// From >A0 on, in steps of 4. An immediate source adds 2.
const BINARY: [&str; 23] = [
    "ADD", "SUB", "MUL", "DIV", "AND", "OR", "XOR", "ST", "EX", "CH", "CHE", "CGT", "CGE", "CEQ", "CLOG", "SRA", "SLL",
    "SRL", "SRC", "COINC", "?", "IO", "SWGR",
];
/// FMT's operations that have a count of 1 to 32 in the opcode.
const TEXTS: &[(&str, u8)] = &[("HTEX", 0x00), ("VTEX", 0x20)];
const COUNTED: &[(&str, u8)] =
    &[("HCHA", 0x40), ("VCHA", 0x60), ("ICOL", 0x80), ("IROW", 0xA0), ("FOR", 0xC0), ("HSTR", 0xE0)];

/// One pass over a source.
pub struct Encoder<'a> {
    /// Of the expressions, as the last pass found them.
    values: &'a [u16],
    pub expressions: Vec<String>,
    /// The line and target of each BR and BS.
    pub branches: Vec<(usize, u16)>,
}

fn is_general(operand: &str) -> bool {
    operand.trim_start_matches('V').starts_with(['@', '*'])
}

fn split_index(operand: &str) -> (&str, Option<&str>) {
    let indexed = operand.strip_suffix(')').and_then(|rest| rest.split_once("(@"));
    indexed.map_or((operand, None), |(address, index)| (address, Some(index)))
}

impl Encoder<'_> {
    pub fn new(values: &[u16]) -> Encoder<'_> {
        Encoder { values, expressions: Vec::new(), branches: Vec::new() }
    }

    /// No bytes for what is no instruction, and `None` for bad operands.
    pub fn instruction(&mut self, line: usize, mnemonic: &str, operands: &[String]) -> Option<Vec<u8>> {
        let among = |table: &[(&str, u8)]| table.iter().find(|(name, _)| *name == mnemonic).map(|&(_, opcode)| opcode);
        let sized = |names: &[&str]| {
            let place = |wanted: &str| names.iter().position(|&name| name == wanted).map(|place| place as u8);
            place(mnemonic).map(|place| (place, false)).or_else(|| Some((place(mnemonic.strip_prefix('D')?)?, true)))
        };
        let operand = |number: usize| operands.get(number).map(String::as_str);
        let parts = if let Some(opcode) = among(BARE) {
            vec![vec![opcode]]
        } else if mnemonic == "BIAS" && is_general(operand(0)?) {
            vec![vec![0xFD], self.general(operand(0)?)?]
        } else if let Some(opcode) = among(WITH_BYTE) {
            vec![vec![opcode], self.immediate(operand(0)?, false)]
        } else if let Some(opcode) = among(WITH_WORD) {
            vec![vec![opcode], self.immediate(operand(0)?, true)]
        } else if let Some(opcode) = among(BRANCHES) {
            let target = self.value(operand(0)?);
            self.branches.push((line, target));
            vec![vec![opcode | (target >> 8) as u8 & 0x1F, target as u8]]
        } else if let Some((place, is_word)) = sized(&UNARY) {
            vec![vec![0x80 + 2 * place + u8::from(is_word)], self.general(operand(0)?)?]
        } else if let Some((place, is_word)) = sized(&BINARY) {
            let opcode = 0xA0 + 4 * place + u8::from(is_word) + 2 * u8::from(!is_general(operand(0)?));
            vec![vec![opcode], self.general(operand(1)?)?, self.source(operand(0)?, is_word)?]
        } else if let Some(opcode) = among(TEXTS) {
            let text = operand(0)?.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'");
            vec![vec![opcode + (1..=32).position(|length| length == text.len())? as u8], text.into_bytes()]
        } else if let Some(opcode) = among(COUNTED) {
            let count = self.value(operand(0)?).wrapping_sub(1) as u8 & 0x1F;
            vec![vec![opcode + count], operand(1).map_or(Some(Vec::new()), |source| self.source(source, false))?]
        } else if mnemonic == "MOVE" {
            self.block_move(operand(0)?, operand(1)?, operand(2)?)?
        } else if mnemonic == "DATA" {
            operands.iter().map(|word| self.immediate(word, true)).collect()
        } else {
            Vec::new()
        };
        Some(parts.concat())
    }

    fn value(&mut self, expression: &str) -> u16 {
        self.expressions.push(expression.into());
        self.values.get(self.expressions.len() - 1).copied().unwrap_or(0)
    }

    fn immediate(&mut self, expression: &str, is_word: bool) -> Vec<u8> {
        self.value(expression).to_be_bytes()[usize::from(!is_word)..].to_vec()
    }

    fn source(&mut self, operand: &str, is_word: bool) -> Option<Vec<u8>> {
        if is_general(operand) { self.general(operand) } else { Some(self.immediate(operand, is_word)) }
    }

    /// `@A`, `*A`, `V@A` or `V*A`, and any of them with `(@INDEX)`.
    fn general(&mut self, operand: &str) -> Option<Vec<u8>> {
        let (operand, index) = split_index(operand);
        let (is_video, is_indirect) = (operand.starts_with('V'), operand.trim_start_matches('V').starts_with('*'));
        let address = self.value(operand.trim_start_matches('V').strip_prefix(['@', '*'])?);
        let offset = if is_video && !is_indirect { address } else { address.wrapping_sub(SCRATCHPAD) };
        let flags = u8::from(index.is_some()) << 6 | u8::from(is_video) << 5 | u8::from(is_indirect) << 4;
        let [high, low] = offset.to_be_bytes();
        let mut bytes = match offset {
            ..0x80 if flags == 0 => vec![low],
            ..0xF00 => vec![0x80 | flags | high, low],
            _ => vec![0x8F | flags, high, low],
        };
        bytes.extend(index.map(|index| self.value(index) as u8));
        Some(bytes)
    }

    /// The source may also be `G@A` or `G@A(@INDEX)`, and the destination a video register, `#N`.
    fn block_move(&mut self, count: &str, source: &str, destination: &str) -> Option<Vec<Vec<u8>>> {
        let mut opcode = 0x30 | u8::from(!is_general(count));
        let count = self.source(count, true)?;
        let destination = if let Some(register) = destination.strip_prefix('#') {
            opcode |= 0x08;
            self.immediate(register, false)
        } else {
            self.general(destination)?
        };
        let source = if let Some((address, index)) = source.strip_prefix("G@").map(split_index) {
            opcode |= u8::from(index.is_some()) << 1;
            [self.immediate(address, true), index.map_or(Vec::new(), |index| self.immediate(index, false))].concat()
        } else {
            opcode |= 0x04;
            self.general(source)?
        };
        Some(vec![vec![opcode], count, destination, source])
    }
}
