//! The tree: statements, the order of operators, the reach of IF, and what becomes of mistakes.

use xbcompiler::syntax::MAX_NESTING;
use xbcompiler::syntax::ast::{Dialect, Expr, ExprKind, Statement, StatementKind};

use crate::{assert_says, read};

fn grouping(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Number(text) => text.clone(),
        ExprKind::Unary(op, operand) => format!("({op:?} {})", grouping(operand)),
        ExprKind::Binary(op, left, right) => format!("({} {op:?} {})", grouping(left), grouping(right)),
        other => panic!("{other:?}"),
    }
}

/// Statements as their source text, with an IF's two branches in brackets.
fn outline(statements: &[Statement], text: &str) -> String {
    let show = |statement: &Statement| match &statement.kind {
        StatementKind::If { then, otherwise, .. } => {
            format!("IF[{}][{}]", outline(then, text), outline(otherwise, text))
        }
        StatementKind::Invalid(fault) => format!("{fault:?}"),
        _ => text[statement.span.range()].into(),
    };
    statements.iter().map(show).collect::<Vec<_>>().join("; ")
}

fn without_spans(debug: &str) -> String {
    let mut parts = debug.split("Span { ");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |all, part| all.trim_end_matches(", span: ").to_owned() + part.split_once(" }").unwrap().1)
}

#[test]
fn every_statement_has_its_tree() {
    let source = assert_says(include_str!("every_statement.bas"), &[]);
    let statements = source.program.lines.iter().flat_map(|line| &line.statements);
    let show = |it: &Statement| {
        format!("{}\n    {}\n", &source.text[it.span.range()], without_spans(&format!("{:?}", it.kind)))
    };
    insta::assert_snapshot!(statements.map(show).collect::<String>());
}

#[test]
fn operators_bind_as_in_the_interpreter() {
    for (text, grouped) in [
        ("1+2*3-4", "((1 Add (2 Multiply 3)) Subtract 4)"),
        ("2^3^2", "((2 Power 3) Power 2)"),
        ("-2^2+1", "((Minus (2 Power 2)) Add 1)"),
        ("2^-1*4", "(2 Power (Minus (1 Multiply 4)))"),
        ("8/-2/2", "(8 Divide (Minus (2 Divide 2)))"),
        ("1 OR 2 AND 3 XOR 4", "(1 Or (2 And (3 Xor 4)))"),
        ("NOT 1=2 XOR 3", "((Not (1 Equal 2)) Xor 3)"),
        ("1+NOT 2+3", "(1 Add (Not (2 Add 3)))"),
        ("0=1< >2>=3", "(((0 Equal 1) NotEqual 2) GreaterOrEqual 3)"),
        ("1&2<=3", "(1 Concatenate (2 LessOrEqual 3))"),
        ("1.e2/.5+7.25", "((1.E2 Divide .5) Add 7.25)"),
    ] {
        let source = assert_says(format!("1 LET A={text}"), &[]);
        let StatementKind::Let { value, .. } = &source.program.lines[0].statements[0].kind else { panic!("{text}") };
        assert_eq!(grouping(value), grouped);
    }
}

#[test]
fn a_line_runs_as_in_the_interpreter() {
    for (line, expected, warnings) in [
        ("IF A THEN B=1 :: C=1 ELSE D=1 :: E=1", "IF[B=1; C=1][D=1; E=1]", 0),
        ("IF A THEN IF B THEN 10 ELSE 20 ELSE 30", "IF[IF[10][20]][30]", 0),
        ("IF A THEN IF B THEN C=1 ELSE D=1", "IF[IF[C=1][D=1]][]", 0),
        ("IF A THEN 10 :: B=1", "IF[10][B=1]", 0),
        ("IF A THEN GOTO 10 :: B=1", "IF[GOTO 10; B=1][]", 0),
        ("IF A THEN IF B THEN 10 :: C=1 ELSE D=1", "IF[IF[10][C=1]][]", 0),
        ("IF A THEN B=1 ! ELSE C=1", "IF[B=1][]", 0),
        (":: A=1 :: :: B=1 ::", "A=1; B=1", 0),
        ("IF A THEN B=1 :: ELSE C=1", "IF[B=1; Syntax][C=1]", 1),
        ("IF A THEN B=( ELSE C=1", "IF[Syntax][C=1]", 1),
        ("IF A THEN :: B=1", "IF[Syntax; B=1][]", 1),
        ("IF A THEN B=1 ELSE", "IF[B=1][Syntax]", 1),
        ("IF A B=1 :: C=1", "Syntax; C=1", 1),
        ("A=1 ELSE B=1", "A=1", 1),
        ("A=1 :: B=(2 :: C=3", "A=1; Syntax; C=3", 1),
        ("GOSUB 10,20 :: A=1", "GOSUB 10; A=1", 1),
        ("FOR A(1)=1 TO 2 :: FOR A$=1 TO 2", "ImproperName; ImproperName", 2),
    ] {
        let (source, said) = read(format!("1 {line}"));
        assert_eq!(
            (outline(&source.program.lines[0].statements, &source.text).as_str(), said.len()),
            (expected, warnings)
        );
    }
}

#[test]
fn what_the_interpreter_refuses_is_a_warning_at_its_place() {
    for (statement, place) in [
        ("A=1=<2", "<"),
        ("A=INT 5", "5"),
        ("A=RND(1)", "("),
        ("A=Q()", ")"),
        ("A=TAB(3)", "TAB"),
        ("GOTO 1.5", "1.5"),
        ("PRINT \"X\"A", "A"),
        ("PRINT \"OPEN", "\"OPEN"),
        ("PRINT #1:USING \"#\":1", "USING"),
        ("PRINT USING \"#\":1;2", "2"),
        ("DISPLAY BEEP BEEP:1", "BEEP"),
        ("DISPLAY AT(1,1),BEEP:1", ","),
        ("OPEN #1:A$,INPUT,OUTPUT", "OUTPUT"),
        ("CALL S()", ")"),
        ("RUN A$", "A$"),
        ("NEXT I,J", ","),
        ("READ A,", ""),
        ("OPTION BASE 2", "2"),
    ] {
        let source = assert_says(format!("1 {statement}\n2 SUBEND"), &[&format!("Warning [{place}]")]);
        let fault = if statement.starts_with("NEXT") { "SyntaxInNext" } else { "Syntax" };
        assert_eq!(outline(&source.program.lines[0].statements, &source.text), fault);
    }
}

#[test]
fn names_listed_for_the_prescan_draw_no_warning() {
    assert_says("1 GOTO 3 :: A,B$,C(1) :: CALL HCHAR\n2 !@P-\n3 D,E", &["Warning [] expected `=` in line 3"]);
}

#[test]
fn a_program_that_uses_nothing_of_extended_basic_is_known() {
    let dialect = |line: &str| read(format!("1 {line}")).0.program.dialect;
    for both in ["IF A THEN 1 ELSE 1", "CALL COLOR(14,1,1)", "GO SUB 1", "PRINT A: :B", "DIM A(1,1,1)", "REM :: !"] {
        assert_eq!(dialect(both), Dialect::Both, "{both}");
    }
    for extended in
        ["IF A THEN GOTO 1", "CALL COLOR(#1,2)", "CALL PEEK(1,A)", "A,B=1", "A=1 OR 2", "DIM A(1,1,1,1)", "END !"]
    {
        assert_eq!(dialect(extended), Dialect::Extended, "{extended}");
    }
    for plain in ["CALL COLOR(15,1,1)", "CALL CHAR(144,A$)", "FOR I=1 TO 16\n2 CALL COLOR(I,1,1)\n3 NEXT I"] {
        assert_eq!(dialect(plain), Dialect::TiBasic, "{plain}");
    }
    assert_eq!(dialect("FOR I=96 TO 150 STEP 40\n2 CALL CHAR(I,A$)\n3 NEXT I"), Dialect::Both);
}

#[test]
fn nesting_is_taken_to_its_limit_and_refused_past_it() {
    let shapes: [fn(usize) -> String; 5] = [
        |depth| format!("A={}1{}", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("A={}1{}", "B(".repeat(depth), ")".repeat(depth)),
        |depth| format!("A=1{}", "+1".repeat(depth)),
        |depth| format!("A={}1", "-".repeat(depth)),
        |depth| format!("{}A={}1", "IF A THEN A=1 ELSE ".repeat(depth), "-".repeat(MAX_NESTING)),
    ];
    for shape in shapes {
        assert_says(format!("1 {}", shape(MAX_NESTING)), &[]);
        for depth in [MAX_NESTING + 1, 20_000] {
            assert_says(format!("1 {}", shape(depth)), &["Error"]);
        }
    }
}
