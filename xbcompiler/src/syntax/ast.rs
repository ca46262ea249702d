//! The syntax tree: a program as it was written, with no names resolved and no types checked.

use std::fmt;

use crate::diagnostic::Span;

/// 1 to 32767 in a program that XB's editor took. A jump may name any number.
pub type LineNumber = u16;

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// In rising order, no number twice.
    pub lines: Vec<Line>,
    pub dialect: Dialect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Valid only as TI BASIC, or named as that.
    TiBasic,
    /// Uses nothing that only one of them has. It runs as Extended BASIC, but may compute a character from 144 to
    /// 159, or colour set 15 or 16.
    Both,
    #[default]
    Extended,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub number: LineNumber,
    /// The whole line, with its number.
    pub span: Span,
    /// Plain remarks and empty statements are left out, so there may be none.
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// `A,B(I)=value`, with or without LET.
    Let {
        targets: Vec<Variable>,
        value: Expr,
    },
    /// `THEN 100` is a list of one `Goto`. Nothing follows an IF in the list that holds it: in
    /// `IF C THEN 100 :: A=1`, the assignment is the `otherwise`.
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    For {
        counter: Name,
        start: Expr,
        limit: Expr,
        step: Option<Expr>,
    },
    Next(Name),
    Goto(Target),
    Gosub(Target),
    OnGoto {
        selector: Expr,
        targets: Vec<Target>,
    },
    OnGosub {
        selector: Expr,
        targets: Vec<Target>,
    },
    Return,
    ReturnNext,
    ReturnTo(Target),
    /// `None` is ON ERROR STOP.
    OnError(Option<Target>),
    OnWarning(WarningAction),
    OnBreak(BreakAction),
    End,
    Stop,
    Run,
    RunLine(Target),
    /// `RUN "DSK1.NAME"`: XB takes only a literal.
    RunFile(Vec<u8>),
    Break(Vec<Target>),
    Unbreak(Vec<Target>),
    Trace,
    Untrace,

    Dim(Vec<Dimension>),
    /// 0 or 1.
    OptionBase(u8),
    Def {
        name: Name,
        parameter: Option<Name>,
        body: Expr,
    },
    Sub {
        name: Name,
        parameters: Vec<Parameter>,
    },
    SubExit,
    SubEnd,
    Call {
        name: Name,
        arguments: Vec<Argument>,
    },
    /// `!@P-` is `false`, and `!@P+` is `true`.
    Prescan(bool),

    Data(Vec<DataItem>),
    Read(Vec<Variable>),
    Restore(Option<Target>),
    Randomize(Option<Expr>),
    /// The format, without any quotes around it.
    Image(Vec<u8>),

    /// With a format, the items are only values, and at most a final semicolon.
    Print {
        file: Option<FileRef>,
        using: Option<Format>,
        items: Vec<PrintItem>,
    },
    Display {
        options: ScreenOptions,
        using: Option<Format>,
        items: Vec<PrintItem>,
    },
    Input {
        prompt: Option<Expr>,
        targets: Vec<Variable>,
    },
    /// `pending` is a final comma, which keeps the rest of the record for the next INPUT.
    InputFile {
        file: FileRef,
        targets: Vec<Variable>,
        pending: bool,
    },
    Linput {
        prompt: Option<Expr>,
        target: Variable,
    },
    LinputFile {
        file: FileRef,
        target: Variable,
    },
    Accept {
        options: ScreenOptions,
        validate: Option<Vec<Validation>>,
        target: Variable,
    },

    Open {
        file: Expr,
        name: Expr,
        options: Vec<OpenOption>,
    },
    Close {
        file: Expr,
        delete: bool,
    },
    RestoreFile(FileRef),
    Delete(Expr),

    /// Not a statement: it raises this error when it runs. The parser has warned of it.
    Invalid(Fault),
}

/// The errors that XB raises for text that is no statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// SYNTAX ERROR, 14.
    Syntax,
    /// The same in a FOR or a NEXT, which the pre-scan pairs off all the same.
    SyntaxInFor,
    SyntaxInNext,
    /// IMPROPERLY USED NAME, 28, for the counter of a FOR.
    ImproperName,
}

/// A variable, array, function or subprogram, in upper case, with its `$` if it has one.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    pub fn is_string(&self) -> bool {
        self.text.ends_with('$')
    }
}

/// `A` or `A(1,2)`. In an expression it may turn out to be the call of a DEF.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Name,
    pub subscripts: Vec<Expr>,
    pub span: Span,
}

/// A line number that a statement refers to. There may be no such line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub line: LineNumber,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningAction {
    Print,
    Stop,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreakAction {
    Stop,
    Next,
}

/// One name in a DIM. XB allows a plain variable there, which has no bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    pub name: Name,
    /// The highest subscripts, held to at most 65535.
    pub bounds: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    /// 0 for `A`, 1 for `A()`, 2 for `A(,)`.
    pub dimensions: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Value(Expr),
    /// `A()` has 1 dimension, and `A(,)` has 2.
    Array {
        name: Name,
        dimensions: usize,
    },
    /// `#n`.
    Sprite(Expr),
    All(Span),
    /// Nothing before a comma or the closing parenthesis, as in `CALL SAY(,A$)`.
    Omitted(Span),
}

#[derive(Clone, Debug, PartialEq)]
pub struct DataItem {
    /// Empty and unquoted for an omitted item.
    pub text: Vec<u8>,
    pub quoted: bool,
    pub span: Span,
}

/// `#number` or `#number,REC record`. File 0 is the screen and keyboard.
#[derive(Clone, Debug, PartialEq)]
pub struct FileRef {
    pub number: Expr,
    pub record: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    Line(Target),
    Text(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum PrintItem {
    Value(Expr),
    Tab(Expr),
    Semicolon,
    Comma,
    Colon,
}

/// The clauses of DISPLAY and ACCEPT.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScreenOptions {
    /// Row and column.
    pub at: Option<(Expr, Expr)>,
    pub size: Option<Expr>,
    pub beep: bool,
    pub erase_all: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Validation {
    Ualpha,
    Digit,
    Numeric,
    Characters(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum OpenOption {
    /// With the first number of records, if given.
    Sequential(Option<Expr>),
    Relative(Option<Expr>),
    Display,
    Internal,
    Input,
    Output,
    Append,
    Update,
    /// With the record length, if given.
    Fixed(Option<Expr>),
    Variable(Option<Expr>),
    Permanent,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// The literal's text: digits with at most one point, then perhaps `E`, a sign and digits.
    Number(String),
    String(Vec<u8>),
    Variable(Variable),
    /// With however many arguments were written. PI and RND have none.
    Function(Function, Vec<Expr>),
    /// Kept, because `(A)` is passed to a subprogram as a copy.
    Parenthesised(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Concatenate,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Abs,
    Asc,
    Atn,
    Chr,
    Cos,
    Eof,
    Exp,
    Int,
    Len,
    Log,
    Max,
    Min,
    Pi,
    Pos,
    Rec,
    Rnd,
    Rpt,
    Seg,
    Sgn,
    Sin,
    Sqr,
    Str,
    Tan,
    Val,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
