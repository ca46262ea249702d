//! The ways in which a statement may end without going on to the next.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    End,
    ReturnNext,
    Error(XbError),
}

/// The errors that the compiler's own code raises. The runtime has their codes and words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum XbError {
    ArgumentList,
    BadArgument,
    BadSubscript,
    BadValue,
    Data,
    File,
    ForNextNesting,
    Image,
    ImproperName,
    LineNotFound,
    Mismatch,
    NextWithoutFor,
    NotInChain,
    NotInSubprogram,
    Overflow,
    RecursiveCall,
    ReturnWithoutGosub,
    SubprogramNotFound,
    Syntax,
}

impl Exit {
    pub fn routine(self) -> &'static str {
        match self {
            Exit::End => "END_PROGRAM",
            Exit::ReturnNext => "RETURN_NEXT",
            Exit::Error(error) => error.routine(),
        }
    }
}

impl XbError {
    pub fn routine(self) -> &'static str {
        match self {
            XbError::ArgumentList => "ERR_ARGUMENT_LIST",
            XbError::BadArgument => "ERR_BAD_ARGUMENT",
            XbError::BadSubscript => "ERR_BAD_SUBSCRIPT",
            XbError::BadValue => "ERR_BAD_VALUE",
            XbError::Data => "ERR_DATA",
            XbError::File => "ERR_FILE",
            XbError::ForNextNesting => "ERR_FOR_NEXT_NESTING",
            XbError::Image => "ERR_IMAGE",
            XbError::ImproperName => "ERR_IMPROPER_NAME",
            XbError::LineNotFound => "ERR_LINE_NOT_FOUND",
            XbError::Mismatch => "ERR_MISMATCH",
            XbError::NextWithoutFor => "ERR_NEXT_WITHOUT_FOR",
            XbError::NotInChain => "ERR_NOT_IN_CHAIN",
            XbError::NotInSubprogram => "ERR_NOT_IN_SUBPROGRAM",
            XbError::Overflow => "ERR_OVERFLOW",
            XbError::RecursiveCall => "ERR_RECURSIVE_CALL",
            XbError::ReturnWithoutGosub => "ERR_RETURN_WITHOUT_GOSUB",
            XbError::SubprogramNotFound => "ERR_SUBPROGRAM_NOT_FOUND",
            XbError::Syntax => "ERR_SYNTAX",
        }
    }
}
