//! `xb99 verify`: each rule of the lint, the kit's files, and with TI's ROMs the comparison with the interpreter.

mod scratch;

use assert_cmd::cargo::cargo_bin_cmd;
use scratch::Scratch;

/// Standard output, whatever the verdict, and whether that was good.
fn verify(scratch: &Scratch, arguments: &str) -> (String, bool) {
    let mut command = cargo_bin_cmd!("xb99");
    let output = command.current_dir(scratch.0.path()).arg("verify").args(arguments.split(' ')).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.success())
}

/// What the lint says of some instructions, given with bars between them.
fn lint(code: &str) -> String {
    let source = format!(" LWPI >8300\n {}\n JMP $\n", code.replace('|', "\n "));
    let scratch = Scratch::with(&[("test.a99", source.as_bytes())]);
    scratch.run("asm test.a99 -o test.dsk").unwrap();
    let (said, is_good) = verify(&scratch, "test.dsk");
    assert_eq!(is_good, said == NOTHING);
    said
}

const NOTHING: &str = "hardware: nothing found\n";
/// From the scratchpad: MOVB R0,*R15 twice, then the instruction in R3, then MOVB *R14,R1 and RT.
const FAST_READ: &str = "LI R15,>8C02|LI R14,>8800|CLR R0|LI R4,>D7C0|MOV R4,R5|LI R7,>D05E|LI R8,>045B";
/// Switches the disk controller on, and calls an RT in its ROM.
const CALL_CARD: &str = "LI R12,>1100|SBO 0|LI R1,>3FFE|LI R2,>045B|INCT R1|C *R1,R2|JNE $-4|BL *R1|SBZ 0";
const WRITE_AT_3800: &str = "LI R0,>0078|MOVB R0,@>8C02|SWPB R0|MOVB R0,@>8C02|MOVB R0,@>8C00";

#[test]
fn a_read_too_soon_after_its_address_is_found() {
    let said = lint(&format!("{FAST_READ}|MOV R7,R6|MOV R8,R7|BL @>8308"));
    assert_eq!(
        said,
        "hardware: at >830C: video memory is accessed 14 cycles after the last time, and the chip needs 24\n"
    );
    assert_eq!(lint(&format!("{FAST_READ}|LI R6,>1000|BL @>8308")), NOTHING);
}

#[test]
fn a_read_of_memory_that_was_never_set_is_found() {
    assert!(
        lint("LI R0,>6081\n MOVB R0,@>8C02\n SWPB R0\n MOVB R0,@>8C02").contains("register 1 is set without its >80")
    );
    assert_eq!(lint("INC @>3000"), "hardware: at >A004: >3000 is read before anything was put there\n");
    assert_eq!(lint("CLR @>3000|MOVB R1,@>3003|A @>3000,@>3002"), NOTHING);
    let scratch = Scratch::with(&[("peek.bas", b"10 PRINT 1\n20 CALL PEEK(12288,A):: PRINT A\n")]);
    assert!(verify(&scratch, "peek.bas").0.contains("hardware: line 20, at >"));
}

#[test]
fn a_port_used_with_interrupts_open_is_found() {
    assert_eq!(lint("LIMI 2|MOVB R0,@>8C00"), "hardware: at >A008: >8C00 is used with interrupts open\n");
    assert_eq!(lint("LIMI 2|MOVB @>9800,R0"), "hardware: at >A008: >9800 is used with interrupts open\n");
    assert_eq!(lint("LIMI 2|IDLE|LIMI 0|MOVB R0,@>8C00"), NOTHING);
}

#[test]
fn a_device_called_after_its_buffers_are_overwritten_is_found() {
    let said = lint(&format!("{WRITE_AT_3800}|{CALL_CARD}").replace(">0078", ">0178"));
    assert!(said.contains("at >A012: the disk controller's buffers are overwritten"), "{said}");
    assert!(lint(&format!("CLR @>8370|{CALL_CARD}")).contains("buffers are overwritten"));
    assert_eq!(lint(&format!("{WRITE_AT_3800}|{CALL_CARD}").replace(">0078", ">0170")), NOTHING);
}

#[test]
fn the_kit_passes_in_each_of_its_forms() {
    let scratch = Scratch::with(&[]);
    (0..2).for_each(|_| drop(scratch.run("verify --kit kit").unwrap()));
    for form in ["kit/kit.dsk", "kit/kit8.bin --disk .", "kit/kit.rpk --disk .", "kit/ea5/KIT --disk kit/ea5"] {
        assert!(scratch.run(&format!("run {form} --headless")).unwrap().contains("ALL PASS"), "{form}");
        assert_eq!(verify(&scratch, form).0, NOTHING, "{form}");
    }
    // Without a FILE, the drives are empty.
    let without_disk = "run --cart kit/kit8.bin --headless --do boot:2 --do wait:FAILED --do screen";
    assert!(scratch.run(without_disk).unwrap().contains("FILES (ON DSK1)    FAIL"));
    scratch.assert_refuses("verify kit/kit.dsk --limit 1 --do wait:NEVER", "no end of step `wait`");
    assert!(scratch.read("kit/xb/KIT").starts_with(b"\x07TIFILES"));
}

/// TI_ROMS names a folder with the console's ROMs and extended_basic.rpk.
fn against_interpreter(source: &str, arguments: &str) -> (String, bool) {
    let scratch =
        Scratch::with(&[("a.bas", source.as_bytes()), ("kitend.bas", include_bytes!("../src/verify/kit/kitend.bas"))]);
    let roms = std::env::var("TI_ROMS").unwrap();
    verify(&scratch, &format!("a.bas --roms {roms} --cart {roms}/extended_basic.rpk --pictures .{arguments}"))
}

#[test]
#[ignore = "needs TI's ROMs"]
fn the_interpreter_agrees_with_the_kit_and_with_keys_and_errors() {
    let keys = "10 INPUT \"N?\":N :: FOR I=1 TO 40 :: PRINT I/N :: NEXT I :: RETURN\n";
    for (source, steps) in [(include_str!("../src/verify/kit/kit.bas"), ""), (keys, " --do sleep:2 --do type:7\\n")] {
        let (said, is_good) = against_interpreter(source, steps);
        assert!(is_good && said.starts_with("the same"), "{said}");
    }
}

#[test]
#[ignore = "needs TI's ROMs"]
fn a_long_tune_is_no_wait_for_a_key() {
    let (said, is_good) = against_interpreter("10 FOR I=1 TO 20 :: CALL SOUND(500,110*I,0):: NEXT I :: PRINT I\n", "");
    assert!(is_good && said.starts_with("the same: "), "{said}");
}

/// The integer dialect makes a real difference to find.
#[test]
#[ignore = "needs TI's ROMs"]
fn the_first_difference_is_named_with_its_line() {
    for (statement, words) in [
        ("DISPLAY AT(3,1):X", "the screen differs in row 3, column 5"),
        ("CALL SOUND(200,X*100,0)", "the interpreter plays tone1=320/0, and the compiled program doesn't"),
        ("OPEN #1:\"DSK1.F\" :: PRINT #1:X :: CLOSE #1", "record 0 of DSK1.F is \" 3.5 \", and compiled \" 3 \""),
        ("OPEN #1:\"PIO\" :: PRINT #1:X", "record 0 of PIO is \" 3.5 \\r\\n\", and compiled \" 3 \\r\\n\""),
    ] {
        let (said, is_good) = against_interpreter(&format!("10 X=7/2\n20 {statement}\n30 CALL CLEAR\n"), " --integer");
        assert!(!is_good && said.starts_with(&format!("{words}\n --> a.bas, line 20\n")), "{said}");
    }
}

#[test]
#[ignore = "needs TI's ROMs"]
fn randomize_is_no_difference() {
    let source =
        "10 RANDOMIZE :: IF RND<2 THEN RANDOMIZE ELSE STOP\n20 CALL PEEK(-31880,A):: PRINT RND;A\n30 RANDOMIZE ! NEW\n";
    for source in
        [source, "10 !@P-\n20 RANDOMIZE :: PRINT RND\n", "10 RANDOMIZE\n20 CALL COLOR(16,2,3)\n30 PRINT RND\n"]
    {
        let (said, is_good) = against_interpreter(source, "");
        assert!(is_good && said.starts_with("the same"), "{said}");
    }
}

#[test]
#[ignore = "needs TI's ROMs"]
fn ti_basic_is_compared_with_ti_basic() {
    let start = "10 CALL CHAR(65,\"FF\")\n20 CALL COLOR(16,7,3)\n30 MAX=MAX+1\n40 CALL KEY(0,K,S)\n50 IF S=0 THEN 30\n";
    let steps = " --pace off --do sleep:2 --do type:A --do sleep:1 --do type:B";
    for end in ["60 PRINT RND\n", "60 PRINT K\n70 RETURN\n"] {
        let (said, is_good) = against_interpreter(&format!("{start}{end}"), steps);
        assert!(is_good && said.starts_with("the same"), "{said}");
    }
    // How far it has counted depends on its speed.
    let (said, is_good) = against_interpreter(&format!("{start}60 PRINT MAX\n"), steps);
    assert!(!is_good && said.starts_with("the screen differs") && said.contains(" --> a.bas, line 60\n"), "{said}");
}
