//! Names for CALL and CALL LINK, and the sets that they come in.

use super::{Kind, Op, Param};

/// A name for CALL or CALL LINK.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub help: &'static str,
    /// The argument lists that it takes, each with its routine. With none, the compiler has code of its own for it.
    pub forms: &'static [Op],
    /// Whether one call may hold several such lists.
    pub repeats: bool,
    /// The same in G.E.M., where Extended BASIC takes only one.
    pub repeats_in_gem: bool,
    /// The routine for further arguments that may follow its longest form. It runs first.
    pub trailer: Option<&'static Op>,
    /// How its arguments are written, where the forms don't say.
    pub special: &'static str,
    /// The other routines that a call of it may begin with.
    pub others: &'static [&'static Op],
}

impl Builtin {
    pub const fn new(name: &'static str, help: &'static str, forms: &'static [Op]) -> Builtin {
        Builtin { name, help, forms, repeats: false, repeats_in_gem: false, trailer: None, special: "", others: &[] }
    }

    pub const fn repeating(name: &'static str, help: &'static str, forms: &'static [Op]) -> Builtin {
        Builtin { repeats: true, ..Builtin::new(name, help, forms) }
    }

    pub const fn special(name: &'static str, help: &'static str, special: &'static str) -> Builtin {
        Builtin::new(name, help, &[]).written(special)
    }

    /// The same, with its arguments written in one line.
    pub const fn written(self, special: &'static str) -> Builtin {
        Builtin { special, ..self }
    }

    pub const fn repeating_in_gem(self) -> Builtin {
        Builtin { repeats_in_gem: true, ..self }
    }

    pub const fn then(self, trailer: &'static Op) -> Builtin {
        Builtin { trailer: Some(trailer), ..self }
    }

    pub const fn or(self, others: &'static [&'static Op]) -> Builtin {
        Builtin { others, ..self }
    }

    pub fn routines(&self) -> impl Iterator<Item = &'static Op> + use<> {
        self.forms.iter().chain(self.others.iter().copied())
    }

    /// Each way to write it as a CALL.
    pub fn as_call(&self) -> Vec<String> {
        let call = |list: String| match list.as_str() {
            "" => format!("CALL {}", self.name),
            list => format!("CALL {}({list})", self.name),
        };
        self.argument_lists().into_iter().map(call).collect()
    }

    /// Each way to write it as a CALL LINK.
    pub fn as_link(&self) -> Vec<String> {
        let link = |list: String| match list.strip_prefix('[') {
            Some(optional) => format!("CALL LINK(\"{}\"[,{optional})", self.name),
            None if list.is_empty() => format!("CALL LINK(\"{}\")", self.name),
            None => format!("CALL LINK(\"{}\",{list})", self.name),
        };
        self.argument_lists().into_iter().map(link).collect()
    }

    /// Its argument lists as a manual writes them.
    pub fn argument_lists(&self) -> Vec<String> {
        let written = |param: &Param| match param.kind {
            Kind::Fixed(_) => None,
            Kind::Sprite => Some(format!("#{}", param.name)),
            Kind::Text | Kind::OutText => Some(format!("{}$", param.name)),
            _ => Some(param.name.to_string()),
        };
        let list = |form: &Op| {
            let more = (self.repeats && !form.params.is_empty()).then(|| "...".to_string());
            form.params.iter().filter_map(written).chain(more).collect::<Vec<_>>().join(",")
        };
        match self.forms.is_empty() || !self.special.is_empty() {
            true => vec![self.special.into()],
            false => self.forms.iter().map(list).collect(),
        }
    }
}

/// All that the compiler knows of a package.
pub(crate) struct Table {
    pub title: &'static str,
    pub links: &'static [Builtin],
    /// The names that can't be compiled, each with the reason.
    pub refused: &'static [(&'static str, &'static str)],
    /// G.E.M.'s CALL that loads it.
    pub loader: &'static str,
    /// If there are any, a program must call the loader or one of these: the other names are too common to tell by.
    pub openers: &'static [&'static str],
    /// For the runtime's conditions.
    pub flags: &'static [&'static str],
    /// The video address above its tables.
    pub video_end: usize,
}

impl Table {
    pub const EMPTY: Table =
        Table { title: "", links: &[], refused: &[], loader: "", openers: &[], flags: &[], video_end: 0 };
}
