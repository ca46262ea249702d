use tms9900::asm::assemble;
use tms9900::{Cpu, FlatMemory, Instruction, Op, Waits, cost, disassemble};

const WORKSPACE: u16 = 0x8300;

/// Runs from >A000 to the label DONE, and gives R0, the status and the cycles.
fn run(source: &str) -> (u16, u16, u64) {
    let program = assemble(&format!(" AORG >A000\n{source}\nDONE NOP")).unwrap();
    let mut memory = FlatMemory::new(0x8300..=0x83FF, 4);
    memory.load(&program);
    let mut cpu = Cpu { pc: 0xA000, wp: WORKSPACE, ..Cpu::default() };
    let cycles = memory.run_to(&mut cpu, &[program.symbol("DONE").unwrap()], 10_000).unwrap();
    (memory.word(WORKSPACE), cpu.status.word(), cycles)
}

#[test]
fn the_cost_model_agrees_with_the_core_on_every_opcode() {
    for (fast, waits) in [(0x8300..=0x83FF, 0), (0..=0, 4)] {
        let mut memory = FlatMemory::new(fast, 4);
        for word in 0..=u16::MAX {
            let words = [word, 0x2000, 0x2010];
            let Some(instruction) = Instruction::decode(words) else { continue };
            if matches!(instruction.op, Op::X | Op::Blwp | Op::Xop) && (waits == 0 || instruction.op == Op::X) {
                continue;
            }
            memory.bytes[0x8300..0x8320].fill(0x20);
            (0..3).for_each(|n| memory.set_word(0xA000 + 2 * n, words[usize::from(n)]));
            [0x40 + 4 * (word >> 6 & 15), 0x2000, 0x2020, 0x4020].iter().for_each(|&at| memory.set_word(at, 0xB000));
            let spent = memory.step(&mut Cpu { pc: 0xA000, wp: WORKSPACE, ..Cpu::default() });
            let cost = cost(&instruction, Waits { code: 4, workspace: waits, source: 4, destination: 4 });
            assert!((cost.least..=cost.most).contains(&spent), "{instruction}: {spent}, not {cost:?}");
        }
    }
}

#[test]
fn a_move_reads_its_destination_first() {
    assert_eq!(run(" LI R1,>B000\n MOV *R1+,@>B100").2, 20 + 50);
}

#[test]
fn subtraction_carries_when_there_is_no_borrow() {
    assert_eq!(run(" S R0,R0").1, 0x3000);
    assert_eq!(run(" DEC R0").1, 0x8000);
}

#[test]
fn sla_overflows_if_the_sign_ever_changes() {
    assert_eq!(run(" LI R0,>4000\n SLA R0,2").1, 0x3800);
}

#[test]
fn x_takes_its_address_word_from_after_itself() {
    assert_eq!(run(" LI R1,>0200\n X R1\n DATA 77").0, 77);
    assert_eq!(run(" LI R7,>0585\n X R7").2, 20 + 14 + 4);
}

#[test]
fn x_of_itself_cannot_hang_the_host() {
    let mut memory = FlatMemory::new(0..=0, 0);
    memory.set_word(0, 0x0480);
    assert_eq!(memory.run_to(&mut Cpu::default(), &[], 100), None);
}

#[test]
fn division_takes_longer_for_each_one_in_the_quotient() {
    assert_eq!(run(" LI R1,21\n LI R2,3\n DIV R2,R0"), (7, 0xC000, 40 + 92 + 6 + 4));
}

#[test]
fn the_disassembler_resolves_jumps() {
    assert_eq!(disassemble(0xA000, |_| 0x16FE), ("JNE  >9FFE".into(), 2));
    assert_eq!(disassemble(0, |_| 0xC820), ("MOV  @>C820,@>C820".into(), 6));
    assert_eq!(disassemble(0, |_| 0x0C00), ("DATA >0C00".into(), 2));
}
