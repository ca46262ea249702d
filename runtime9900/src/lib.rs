//! The TMS9900 runtime of programs compiled by xb99.
