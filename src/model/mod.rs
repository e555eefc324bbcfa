//! Plain data that every other module shares. It imports from none of them.

mod clue;
pub(crate) mod crawl;
mod error;
mod finding;
mod fix;
mod format;
mod group;
mod hooks;
pub(crate) mod interrupt;
pub(crate) mod limits;
mod link_flaw;
mod notice;
mod once_map;
mod options;
pub(crate) mod paths;
pub(crate) mod place;
mod problem;
mod report;
mod rule;
mod text;
pub(crate) mod windows;
pub(crate) mod wording;

pub(crate) use self::clue::Clue;
pub use self::error::Error;
pub(crate) use self::finding::{
    Diagnosis, FindingOrigin, LinkPlace, ScannedFile, TracedSource, digest, digest_of_bytes,
};
pub use self::finding::{Failure, Finding};
pub(crate) use self::fix::{Edit, Safety, Suggestion};
pub(crate) use self::format::MarkdownKind;
pub(crate) use self::format::{Format, PAGE_EXTENSIONS, Parser, Syntax, is_lfs_pointer};
pub(crate) use self::group::Group;
pub(crate) use self::hooks::{Probe, Prober, Probes, Progress};
pub(crate) use self::link_flaw::LinkFlaw;
pub(crate) use self::notice::{LikelySetting, Notice};
pub(crate) use self::once_map::OnceMap;
pub use self::options::Options;
pub(crate) use self::options::{Ignore, IgnoreSyntax, MountOption};
pub(crate) use self::problem::{
    Absence, AnchorClue, Difference, Malformation, Problem, RequestedPath, Suspicion,
};
pub use self::report::Report;
pub(crate) use self::report::{Counts, ListedLink, is_own_report};
pub(crate) use self::rule::Levels;
pub use self::rule::{Rule, Severity};
pub(crate) use self::text::{decode_path, encode_path, readable};
