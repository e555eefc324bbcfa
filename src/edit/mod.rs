//! Changes links in files. Every edit is tried on the check's overlay first, and only the last
//! step differs between writing it, printing it as a patch and counting it.

mod draft;
mod mend;
pub(crate) mod moving;
mod patch;
mod rewrite;

pub(crate) use self::draft::Draft;
pub(crate) use self::mend::{Mending, Policy, mend};
pub(crate) use self::patch::{Changes, write_patch};
