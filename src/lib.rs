//! A broken-link checker for static sites that demands a case-exact match on disk.
//!
//! ```
//! use linkproof::{Options, Rule, check};
//!
//! let report = check(&Options::new("fixtures/demo").base_url("/"))?;
//! let wrong_case = report.findings().iter().find(|finding| finding.rule() == Rule::CaseMismatch);
//!
//! assert!(!report.passed());
//! assert_eq!(wrong_case.and_then(|finding| finding.suggestion()), Some("img/obr1.svg"));
//! # Ok::<(), linkproof::Error>(())
//! ```

mod atomic;
mod baseline;
mod check;
mod cli;
mod decode;
mod diagnose;
mod error;
#[cfg(feature = "external")]
mod external;
mod extract;
mod finding;
mod fix;
mod host;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod invariants;
mod limits;
mod options;
mod place;
mod project;
mod report;
mod resolve;
mod rule;
mod site;
mod sources;
mod wording;

pub use self::check::{Report, check};
/// The entry point of the `linkproof` binary. It is no part of the library's interface.
#[doc(hidden)]
pub use self::cli::run_command_line;
pub use self::error::Error;
pub use self::finding::{Failure, Finding};
pub use self::options::Options;
pub use self::rule::{Rule, Severity};
