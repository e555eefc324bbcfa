//! Plain data that every other module shares. It imports from none of them.

mod error;
mod finding;
mod format;
mod hooks;
pub(crate) mod limits;
mod options;
pub(crate) mod paths;
pub(crate) mod place;
mod report;
mod rule;
mod text;
pub(crate) mod wording;

pub use self::error::Error;
pub(crate) use self::finding::{Content, Fault, Origin, Source, Written, digest};
pub use self::finding::{Failure, Finding};
pub(crate) use self::format::{Format, PAGE_EXTENSIONS, Parser, Syntax};
pub(crate) use self::hooks::{Probe, Prober, Probes, Progress};
pub(crate) use self::options::Ignore;
pub use self::options::Options;
pub use self::report::Report;
pub(crate) use self::report::{Counts, ListedLink};
pub(crate) use self::rule::Levels;
pub use self::rule::{Rule, Severity};
pub(crate) use self::text::{decode_path, encode_path, readable};
