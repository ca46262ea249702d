//! The instruction table, from TI's TMS9900 Data Manual. Everything else in this crate reads it.

/// How an instruction's operands are written and encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `MOV source,destination`
    TwoGeneral,
    /// `MPY source,register`
    GeneralRegister,
    /// `LDCR source,bits` and `XOP source,number`
    GeneralCount,
    /// `CLR operand`
    General,
    /// `JMP target`
    Jump,
    /// `SBO displacement`
    CruBit,
    /// `SLA register,count`
    Shift,
    /// `LI register,value`
    RegisterImmediate,
    /// `STST register`
    Register,
    /// `LIMI value`
    Immediate,
    /// `RTWP`
    Bare,
}

impl Format {
    /// The bits of the first word that do not select the operation.
    const fn free_bits(self) -> u16 {
        match self {
            Format::TwoGeneral => 0x0FFF,
            Format::GeneralRegister | Format::GeneralCount => 0x03FF,
            Format::Jump | Format::CruBit | Format::Shift => 0x00FF,
            Format::General => 0x003F,
            Format::RegisterImmediate | Format::Register | Format::Immediate | Format::Bare => 0x001F,
        }
    }
}

/// One row of the table. Times are for register operands, no wait states and the quickest outcome.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub op: Op,
    pub mnemonic: &'static str,
    pub opcode: u16,
    pub format: Format,
    pub clocks: u8,
    pub accesses: u8,
}

macro_rules! instruction_table {
    ($($op:ident $mnemonic:literal $opcode:literal $format:ident $clocks:literal $accesses:literal;)*) => {
        /// An operation, named by its mnemonic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($op),* }

        /// Every operation, in the order of [`Op`].
        pub const ISA: &[Spec] = &[$(Spec {
            op: Op::$op,
            mnemonic: $mnemonic,
            opcode: $opcode,
            format: Format::$format,
            clocks: $clocks,
            accesses: $accesses,
        }),*];

        impl Op {
            /// The operation with this upper-case mnemonic.
            pub fn named(mnemonic: &str) -> Option<Op> {
                match mnemonic {
                    $($mnemonic => Some(Op::$op),)*
                    _ => None,
                }
            }
        }
    };
}

instruction_table! {
    // op, mnemonic, opcode, operands, clocks, memory accesses
    Li   "LI"   0x0200 RegisterImmediate 12 3;
    Ai   "AI"   0x0220 RegisterImmediate 14 4;
    Andi "ANDI" 0x0240 RegisterImmediate 14 4;
    Ori  "ORI"  0x0260 RegisterImmediate 14 4;
    Ci   "CI"   0x0280 RegisterImmediate 14 3;
    Stwp "STWP" 0x02A0 Register 8 2;
    Stst "STST" 0x02C0 Register 8 2;
    Lwpi "LWPI" 0x02E0 Immediate 10 2;
    Limi "LIMI" 0x0300 Immediate 16 2;
    Idle "IDLE" 0x0340 Bare 12 1;
    Rset "RSET" 0x0360 Bare 12 1;
    Rtwp "RTWP" 0x0380 Bare 14 4;
    Ckon "CKON" 0x03A0 Bare 12 1;
    Ckof "CKOF" 0x03C0 Bare 12 1;
    Lrex "LREX" 0x03E0 Bare 12 1;
    Blwp "BLWP" 0x0400 General 26 6;
    B    "B"    0x0440 General 8 2;
    X    "X"    0x0480 General 8 2;
    Clr  "CLR"  0x04C0 General 10 3;
    Neg  "NEG"  0x0500 General 12 3;
    Inv  "INV"  0x0540 General 10 3;
    Inc  "INC"  0x0580 General 10 3;
    Inct "INCT" 0x05C0 General 10 3;
    Dec  "DEC"  0x0600 General 10 3;
    Dect "DECT" 0x0640 General 10 3;
    Bl   "BL"   0x0680 General 12 3;
    Swpb "SWPB" 0x06C0 General 10 3;
    Seto "SETO" 0x0700 General 10 3;
    Abs  "ABS"  0x0740 General 12 2;
    Sra  "SRA"  0x0800 Shift 12 3;
    Srl  "SRL"  0x0900 Shift 12 3;
    Sla  "SLA"  0x0A00 Shift 12 3;
    Src  "SRC"  0x0B00 Shift 12 3;
    Jmp  "JMP"  0x1000 Jump 8 1;
    Jlt  "JLT"  0x1100 Jump 8 1;
    Jle  "JLE"  0x1200 Jump 8 1;
    Jeq  "JEQ"  0x1300 Jump 8 1;
    Jhe  "JHE"  0x1400 Jump 8 1;
    Jgt  "JGT"  0x1500 Jump 8 1;
    Jne  "JNE"  0x1600 Jump 8 1;
    Jnc  "JNC"  0x1700 Jump 8 1;
    Joc  "JOC"  0x1800 Jump 8 1;
    Jno  "JNO"  0x1900 Jump 8 1;
    Jl   "JL"   0x1A00 Jump 8 1;
    Jh   "JH"   0x1B00 Jump 8 1;
    Jop  "JOP"  0x1C00 Jump 8 1;
    Sbo  "SBO"  0x1D00 CruBit 12 2;
    Sbz  "SBZ"  0x1E00 CruBit 12 2;
    Tb   "TB"   0x1F00 CruBit 12 2;
    Coc  "COC"  0x2000 GeneralRegister 14 3;
    Czc  "CZC"  0x2400 GeneralRegister 14 3;
    Xor  "XOR"  0x2800 GeneralRegister 14 4;
    Xop  "XOP"  0x2C00 GeneralCount 36 8;
    Ldcr "LDCR" 0x3000 GeneralCount 20 3;
    Stcr "STCR" 0x3400 GeneralCount 42 4;
    Mpy  "MPY"  0x3800 GeneralRegister 52 5;
    Div  "DIV"  0x3C00 GeneralRegister 16 3;
    Szc  "SZC"  0x4000 TwoGeneral 14 4;
    Szcb "SZCB" 0x5000 TwoGeneral 14 4;
    S    "S"    0x6000 TwoGeneral 14 4;
    Sb   "SB"   0x7000 TwoGeneral 14 4;
    C    "C"    0x8000 TwoGeneral 14 3;
    Cb   "CB"   0x9000 TwoGeneral 14 3;
    A    "A"    0xA000 TwoGeneral 14 4;
    Ab   "AB"   0xB000 TwoGeneral 14 4;
    Mov  "MOV"  0xC000 TwoGeneral 14 4;
    Movb "MOVB" 0xD000 TwoGeneral 14 4;
    Soc  "SOC"  0xE000 TwoGeneral 14 4;
    Socb "SOCB" 0xF000 TwoGeneral 14 4;
}

/// The operation and its clocks for each value of a word's top 11 bits; the rest never select one.
static BY_TOP_BITS: [(Option<Op>, u8); 2048] = {
    let mut table = [(None, extra::UNDEFINED); 2048];
    let mut row = 0;
    while row < ISA.len() {
        let spec = ISA[row];
        let mut index = (spec.opcode >> 5) as usize;
        while index <= ((spec.opcode | spec.format.free_bits()) >> 5) as usize {
            table[index] = (Some(spec.op), spec.clocks);
            index += 1;
        }
        row += 1;
    }
    table
};

impl Op {
    /// The operation that a first word selects, unless it is one of the undefined opcodes.
    #[inline(always)]
    pub fn of(word: u16) -> Option<Op> {
        Op::with_clocks(word).0
    }

    #[inline(always)]
    pub(crate) fn with_clocks(word: u16) -> (Option<Op>, u8) {
        BY_TOP_BITS[usize::from(word >> 5)]
    }

    #[inline(always)]
    pub const fn spec(self) -> &'static Spec {
        &ISA[self as usize]
    }

    /// Whether the general operands are bytes. `count` is the bit count field of LDCR and STCR.
    #[inline(always)]
    pub const fn is_byte(self, count: u8) -> bool {
        match self {
            Op::Szcb | Op::Sb | Op::Cb | Op::Ab | Op::Movb | Op::Socb => true,
            Op::Ldcr | Op::Stcr => count >= 1 && count <= 8,
            _ => false,
        }
    }
}

/// The clocks that depend on operands and outcomes, on top of a row's.
pub(crate) mod extra {
    use crate::Cycles;

    pub const INDIRECT: Cycles = 4;
    pub const INCREMENT_BYTE: Cycles = 6;
    pub const INCREMENT_WORD: Cycles = 8;
    pub const ADDRESS_WORD: Cycles = 8;
    pub const JUMP_TAKEN: Cycles = 2;
    pub const ABS_OF_NEGATIVE: Cycles = 2;
    pub const COUNT_FROM_R0: Cycles = 8;
    pub const PER_BIT: Cycles = 2;
    /// What X saves of the executed instruction's time.
    pub const EXECUTE_REBATE: Cycles = 4;
    pub const UNDEFINED: u8 = 6;
    pub const INTERRUPT: Cycles = 22;
    pub const RESET: Cycles = 26;

    /// A count field of 0 stands for 16.
    #[inline(always)]
    pub const fn bits(count: u16) -> u16 {
        (count.wrapping_sub(1) & 15) + 1
    }

    /// The manual gives only the range, 92 to 124; spreading it by the quotient's 1 bits is a convention.
    #[inline(always)]
    pub const fn division(quotient: u16) -> Cycles {
        76 + PER_BIT * quotient.count_ones() as Cycles
    }

    #[inline(always)]
    pub const fn stcr(bits: u16) -> Cycles {
        match bits {
            0..=7 => 0,
            8 => 2,
            9..=15 => 16,
            _ => 18,
        }
    }
}
