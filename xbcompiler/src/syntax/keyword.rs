//! BASIC's reserved words and signs, with the bytes that stand for them in a saved program.

use super::ast::Function;

macro_rules! keywords {
    ($($name:ident $byte:literal $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Keyword {
            $($name = $byte,)*
        }

        impl Keyword {
            pub fn from_byte(byte: u8) -> Option<Keyword> {
                match byte {
                    $($byte => Some(Keyword::$name),)*
                    _ => None,
                }
            }

            /// `text` is in upper case.
            pub fn from_text(text: &str) -> Option<Keyword> {
                match text {
                    $($text => Some(Keyword::$name),)*
                    _ => None,
                }
            }

            pub fn text(self) -> &'static str {
                match self {
                    $(Keyword::$name => $text,)*
                }
            }
        }
    };
}

keywords! {
    Else 0x81 "ELSE", Separator 0x82 "::", Tail 0x83 "!", If 0x84 "IF",
    Go 0x85 "GO", Goto 0x86 "GOTO", Gosub 0x87 "GOSUB", Return 0x88 "RETURN",
    Def 0x89 "DEF", Dim 0x8A "DIM", End 0x8B "END", For 0x8C "FOR",
    Let 0x8D "LET", Break 0x8E "BREAK", Unbreak 0x8F "UNBREAK", Trace 0x90 "TRACE",
    Untrace 0x91 "UNTRACE", Input 0x92 "INPUT", Data 0x93 "DATA", Restore 0x94 "RESTORE",
    Randomize 0x95 "RANDOMIZE", Next 0x96 "NEXT", Read 0x97 "READ", Stop 0x98 "STOP",
    Delete 0x99 "DELETE", Rem 0x9A "REM", On 0x9B "ON", Print 0x9C "PRINT",
    Call 0x9D "CALL", Option 0x9E "OPTION", Open 0x9F "OPEN", Close 0xA0 "CLOSE",
    Sub 0xA1 "SUB", Display 0xA2 "DISPLAY", Image 0xA3 "IMAGE", Accept 0xA4 "ACCEPT",
    Error 0xA5 "ERROR", Warning 0xA6 "WARNING", SubExit 0xA7 "SUBEXIT", SubEnd 0xA8 "SUBEND",
    Run 0xA9 "RUN", Linput 0xAA "LINPUT", Then 0xB0 "THEN", To 0xB1 "TO",
    Step 0xB2 "STEP", Comma 0xB3 ",", Semicolon 0xB4 ";", Colon 0xB5 ":",
    RightParen 0xB6 ")", LeftParen 0xB7 "(", Ampersand 0xB8 "&", Or 0xBA "OR",
    And 0xBB "AND", Xor 0xBC "XOR", Not 0xBD "NOT", Equal 0xBE "=",
    Less 0xBF "<", Greater 0xC0 ">", Plus 0xC1 "+", Minus 0xC2 "-",
    Star 0xC3 "*", Slash 0xC4 "/", Caret 0xC5 "^", Eof 0xCA "EOF",
    Abs 0xCB "ABS", Atn 0xCC "ATN", Cos 0xCD "COS", Exp 0xCE "EXP",
    Int 0xCF "INT", Log 0xD0 "LOG", Sgn 0xD1 "SGN", Sin 0xD2 "SIN",
    Sqr 0xD3 "SQR", Tan 0xD4 "TAN", Len 0xD5 "LEN", Chr 0xD6 "CHR$",
    Rnd 0xD7 "RND", Seg 0xD8 "SEG$", Pos 0xD9 "POS", Val 0xDA "VAL",
    Str 0xDB "STR$", Asc 0xDC "ASC", Pi 0xDD "PI", Rec 0xDE "REC",
    Max 0xDF "MAX", Min 0xE0 "MIN", Rpt 0xE1 "RPT$", Numeric 0xE8 "NUMERIC",
    Digit 0xE9 "DIGIT", Ualpha 0xEA "UALPHA", Size 0xEB "SIZE", All 0xEC "ALL",
    Using 0xED "USING", Beep 0xEE "BEEP", Erase 0xEF "ERASE", At 0xF0 "AT",
    Base 0xF1 "BASE", Variable 0xF3 "VARIABLE", Relative 0xF4 "RELATIVE", Internal 0xF5 "INTERNAL",
    Sequential 0xF6 "SEQUENTIAL", Output 0xF7 "OUTPUT", Update 0xF8 "UPDATE", Append 0xF9 "APPEND",
    Fixed 0xFA "FIXED", Permanent 0xFB "PERMANENT", Tab 0xFC "TAB", Hash 0xFD "#",
    Validate 0xFE "VALIDATE",
}

impl Keyword {
    pub fn is_word(self) -> bool {
        self.text().starts_with(char::is_alphabetic)
    }

    /// Whether Extended BASIC added it. TI BASIC takes these words for names.
    pub fn is_extended(self) -> bool {
        use Keyword::*;
        matches!(self, Separator | Tail | Image | Accept | Error | Warning | SubExit | SubEnd | Run | Linput)
            || matches!(self, Or | And | Xor | Not | Pi | Max | Min | Rpt)
            || matches!(self, Numeric | Digit | Ualpha | Size | All | Using | Beep | Erase | At | Validate)
    }

    pub fn function(self) -> Option<Function> {
        Some(match self {
            Keyword::Abs => Function::Abs,
            Keyword::Asc => Function::Asc,
            Keyword::Atn => Function::Atn,
            Keyword::Chr => Function::Chr,
            Keyword::Cos => Function::Cos,
            Keyword::Eof => Function::Eof,
            Keyword::Exp => Function::Exp,
            Keyword::Int => Function::Int,
            Keyword::Len => Function::Len,
            Keyword::Log => Function::Log,
            Keyword::Max => Function::Max,
            Keyword::Min => Function::Min,
            Keyword::Pi => Function::Pi,
            Keyword::Pos => Function::Pos,
            Keyword::Rec => Function::Rec,
            Keyword::Rnd => Function::Rnd,
            Keyword::Rpt => Function::Rpt,
            Keyword::Seg => Function::Seg,
            Keyword::Sgn => Function::Sgn,
            Keyword::Sin => Function::Sin,
            Keyword::Sqr => Function::Sqr,
            Keyword::Str => Function::Str,
            Keyword::Tan => Function::Tan,
            Keyword::Val => Function::Val,
            _ => return None,
        })
    }
}
