//! Everything that the runtime offers, declared once. The checker, both code generators and the help read these.

mod builtin;
mod calls;
mod effects;
pub(crate) mod gem;
pub(crate) mod high_memory;
pub(crate) mod multicolour;
pub mod ops;
mod package;
mod params;
mod reference;
mod routine;
pub(crate) mod t40xb;
mod times;
pub(crate) mod tml;
mod traits;
pub(crate) mod xb256;

pub use builtin::Builtin;
pub use calls::{CALLS, LAST_ERROR, TI_BASIC_CALLS, TI_BASIC_COLOUR};
pub use effects::Effects;
pub(crate) use effects::effects;
pub use gem::GEM_CALLS;
pub use package::Package;
pub use reference::reference_page;
use routine::op;
pub use routine::{Kind, MAX, MIN, Op, Param, Role, Size, fixed, int, out, param, text};
pub use times::{Machine, Term};
pub use traits::Traits;
