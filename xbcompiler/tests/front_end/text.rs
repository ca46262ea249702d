//! Numbered text, as it is typed, saved and pasted.

use xbcompiler::forms::MAX_SOURCE_BYTES;
use xbcompiler::syntax::ast::Dialect;

use crate::{assert_reads, assert_says};

/// `start` and `end` with dots between, 80 columns in all.
fn full_row(start: &str, end: &str) -> String {
    format!("{start}{}{end}", ".".repeat(80 - start.len() - end.len()))
}

#[test]
fn line_ends_and_encodings_mean_nothing() {
    let listing = "10 PRINT \"\\xE9\"\n20 END";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| "\u{FEFF}10 PRINT \"é\"\r\n20 END\r\n".encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 6] = [
        "\u{FEFF}10 PRINT \"é\"\r\n\r\n20 END\r\n\x1A".into(),
        "10 PRINT \"é\"\r20 END".into(),
        " \t10\u{A0}PRINT\t\"é\" \n\n20 END \n".into(),
        b"10 PRINT \"\xE9\"\n20 END\n".into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    files.iter().for_each(|file| assert_reads(file, listing, &[]));
}

#[test]
fn case_and_blanks_matter_only_in_strings_data_and_images() {
    assert_reads("1for i=1to(remain)::call Go(a[1],\\$)!Hi", "1 FOR I=1 TO (REMAIN) :: CALL GO(A[1],\\$) !Hi", &[]);
    assert_reads("1 if a<  >b then 10else 20", "1 IF A<>B THEN 10 ELSE 20", &[]);
    assert_reads("1 data  two  Words , \" a \"\n2 image  a  # ", "1 DATA two  Words,\" a \"\n2 IMAGE a  #", &[]);
}

#[test]
fn rows_are_entered_as_if_typed() {
    assert_reads(
        "#!/usr/bin/env xb99\nREM “title\"\n30 C=1\n10 A=1\n20 B=1\n! 15 X=1\n10 A=2\n20",
        "10 A=2\n30 C=1",
        &["Warning [10 A=2] this row replaces line 10", "Warning [20] this row deletes line 20"],
    );
}

#[test]
fn escapes_are_bytes_and_other_backslashes_are_letters() {
    let note = "Note [\\x41] this is read as an escape";
    assert_reads(r#"1 A$="\x41\d066\RSE\\x41\d999\x4""#, r#"1 A$="AB\RSE\x5Cx41\x5Cd999\x5Cx4""#, &[note]);
}

#[test]
fn a_no_break_space_in_a_string_is_kept_with_a_warning() {
    assert_reads("1\u{A0}A$=\"\u{A0}\u{A0}\"", "1 A$=\"\\xA0\\xA0\"", &["Warning [\u{A0}] this no-break space"]);
}

#[test]
fn a_row_of_80_columns_goes_on_unless_the_next_starts_a_line() {
    let joined = "Note";
    let cut_word = full_row("10 A$=\"", "\" :: PR");
    assert_reads(format!("{cut_word}\nINT A$\n20 END"), &format!("{cut_word}INT A$\n20 END"), &["Note [INT A$]"]);
    let cut_target = full_row("10 A$=\"", "\" :: GOTO 1");
    assert_reads(format!("{cut_target}\n5\n20 END"), &format!("{cut_target}5\n20 END"), &[joined]);

    let whole = full_row("10 A$=\"", "\"");
    for rest in ["20 END", "20 A,B$\n30 !@P-", &format!("{}\nIN", full_row("20 REM ", ""))] {
        let (source, _) = crate::read(format!("{whole}\n{rest}"));
        assert_eq!(source.tokens[1].number, 20);
    }
    let remark = full_row("10 REM ", "");
    let doubt = "Warning [99 END] this row is read as the rest of line 10";
    assert_reads(format!("{remark}\n99 END\n20 END"), &format!("{remark}99 END\n20 END"), &[doubt, joined]);
    assert_says(format!("{remark}\nX\n{}.", full_row("20 REM ", "")), &["Error [X] this row has no line number"]);
}

#[test]
fn a_mistake_in_a_joined_row_is_shown_in_that_row() {
    assert_says(format!("{}\nINT A$ é", full_row("10 A$=\"", "\" :: PR")), &["Note", "Warning [é]"]);
}

#[test]
fn ti_basic_is_chosen_only_where_it_makes_more_sense() {
    assert_reads("1 PRINT A::B", "1 PRINT A: :B", &["Note [] this is read as TI BASIC, because line 1"]);
    assert_eq!(assert_says("1 MAX=9\n2 PRINT PI::", &["Note [MAX]"]).program.dialect, Dialect::TiBasic);
    assert_says("1 PRINT A::B B\n2 PRINT ::", &["Warning [B]", "Warning [::] line 2 is read as Extended BASIC"]);
    assert_says("1 PRINT A::PRINT::B B\n2 SUBEND", &["Warning [B]"]);
    assert_says("1 PRINT ::B;B\n2 A=(", &["Note [;]", "Warning [] expected a value in line 2"]);
    assert_says("1 PRINT \"A\"::X=1\n2 Y=PI", &["Warning [::] line 1 is read as Extended", "Warning [PI] line 2"]);
    assert_says("1 PRINT \"A\"::X=PI\n2 CALL CHARSET", &[]);
}

#[test]
fn what_cannot_be_read_is_an_error_at_its_place() {
    assert_says("1 PRINT \"“A”\"", &["Error [“] the TI has no character"]);
    assert_says("1 DATA A€ ! €\n2 REM €", &["Error [€]"]);
    assert_says("10 END\nA=1\n20 END", &["Error [A=1] this row has no line number"]);
    assert_says("0 END\n32768 END\n99999999999 END", &["Error [0 END]", "Error [32768 END]", "Error [9999"]);
    assert_says(format!("1 A$=\"{}\"", "X".repeat(256)), &["Error"]);
    assert_says("\u{FEFF}\n<!DOCTYPE html>\n<pre>\n10 END\n</pre>", &["Error [] the file is a web page"]);
    assert_says(" \n", &["Error [] the file holds no BASIC lines"]);
    assert_says(b"\x7FELF\x02\x01\x01\0\0\0\0", &["Error [] the file is neither text nor"]);
    assert_says(vec![b'\n'; MAX_SOURCE_BYTES + 1], &["Error [] the file has more than 2 MB"]);
}

#[test]
fn a_megabyte_is_read_whether_in_many_lines_or_in_one() {
    let statement = "PRINT A$;B(I)+1:\"SOME TEXT\"";
    let many: String = (1..=32767).map(|number| format!("{number} {statement}\n")).collect();
    assert_eq!(assert_says(&many, &[]).program.lines.len(), 32767);
    let one = format!("1 {}", format!("{statement} :: ").repeat(32767));
    assert_eq!(assert_says(&one, &[]).program.lines[0].statements.len(), 32767);
    assert!(many.len().min(one.len()) > 1_000_000);
}

#[test]
fn a_title_a_command_and_typography_are_no_part_of_a_listing() {
    assert_reads("DICE\nby A. N. Author\n>LIST\n10 END\nRUN", "10 END", &["Note [DICE]", "Note", "Note", "Note [RUN]"]);
    assert_reads("1 PRINT “IT’S”;–1", "1 PRINT \"IT'S\";-1", &["Note"]);
    assert_says(b"1 PRINT \"IT\x92S\"", &["Warning [\u{92}] this byte is read as character 146"]);
}

#[test]
fn a_pattern_that_is_wrapped_at_a_digit_is_not_taken_for_a_line() {
    let rows = ["100 CALL CHAR(96,\"0123456789", "00F1F3F7FFF00000424367FF0000", "00\")"];
    assert_reads(rows.join("\n"), &rows.concat(), &["Note"]);
}

#[test]
fn a_wrapped_listing_reads_as_the_clean_one_wherever_it_is_cut() {
    for (width, shift) in [28, 32, 40, 72, 80].into_iter().flat_map(|width| (0..width).map(move |it| (width, it))) {
        let long =
            "IF A>1 THEN 110 ELSE DISPLAY AT(5,1):\"THE GATE IS SHUT FOR 2 DAYS\" :: CALL HCHAR(10,20,30) :: GOTO 120";
        let clean = format!("100 A$=\"{}\" :: GOSUB 105 :: {long}\n110 PRINT A$\n120 END", "X".repeat(shift));
        let rows = clean.lines().flat_map(|line| line.as_bytes().chunks(width));
        for (is_trimmed, end) in [(false, &b"\n"[..]), (true, b"\n"), (false, b"  \n")] {
            let trim = |row| if is_trimmed { <[u8]>::trim_ascii_end(row) } else { row };
            let (source, said) =
                crate::read(rows.clone().flat_map(|row| [trim(row), end].concat()).collect::<Vec<_>>());
            assert_eq!(xbcompiler::forms::listing(&source.tokens).trim_end(), clean, "{width} {said:?}");
        }
    }
}

#[test]
fn wrapped_data_keeps_a_row_that_looks_like_a_remark() {
    for rest in ["!#", "  !#", "REM"] {
        let rows = ["100 DATA ABCDEFGHIJKLMNOPQRS", rest, "110 PRINT \"ABCDEFGHIJKLMNOPQ", "R\""];
        assert_reads(rows.join("\n"), &format!("{}{rest}\n{}{}", rows[0], rows[2], rows[3]), &["Note"]);
    }
    let short = "100 DATA AB\n!#\n110 PRINT \"ABCDEFGHIJKLMNOPQ\nR\"";
    assert_says(short, &["Warning [!#] this row is dropped as a remark", "Note"]);
}

#[test]
fn a_wrapped_string_gets_back_the_blanks_that_its_row_has_lost() {
    let clean = format!("100 PRINT \"SCORE{:12}25 TO 30 {}\"", "", "ABCDEFG".repeat(12));
    let rows: Vec<_> = clean.as_bytes().chunks(28).map(<[u8]>::trim_ascii_end).collect();
    assert_reads(rows.join(&b'\n'), &clean, &["Warning", "Note"]);
    let (_, said) =
        crate::read("100 PRINT \"THIS IS WRAPPED\nBETWEEN ITS WORDS, AND SO IT\nHAS NOT LOST ANY OF ITS\nBLANKS\"");
    assert!(said.iter().any(|it| it.contains("has no line number")), "{said:?}");
}

#[test]
fn a_list_of_values_that_is_not_closed_is_refused_at_its_first_in() {
    for text in ["A=1 IN[1,2".into(), format!("A={}1{}", "1 IN[".repeat(100_000), "]".repeat(100_000))] {
        let (_, said) = crate::read(text);
        let errors: Vec<_> = said.iter().filter(|it| it.starts_with("Error")).collect();
        assert_eq!(errors, ["Error [IN] this list of values is not closed, or has another within it"]);
    }
}
