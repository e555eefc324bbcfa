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

#[cfg(feature = "browser")]
mod browser;
mod check;
mod cli;
mod diagnose;
mod edit;
#[cfg(feature = "external")]
mod external;
mod extract;
mod generator;
mod host;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod invariants;
mod links;
mod model;
mod project;
mod report;
mod resolve;
mod session;
mod site;
mod sources;

/// The entry point of the `linkproof` binary. It is no part of the library's interface.
#[doc(hidden)]
pub use self::cli::run_command_line;
pub use self::model::{Error, Failure, Finding, Options, Report, Rule, Severity};
pub use self::session::check;
