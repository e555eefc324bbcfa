//! What the repository says of its site: generator, output folder, address and host.

mod discover;
mod generators;
mod infer;
mod reading;

pub(crate) use self::discover::built_site;
pub(crate) use self::infer::{Inferred, infer};
pub(crate) use self::reading::{Reading, encoding};
