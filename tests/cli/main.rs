//! Runs the program as a user would. One binary, because linking is most of the build.

mod baseline;
#[cfg(feature = "browser")]
mod browser;
mod config;
mod coverage;
#[cfg(feature = "external")]
mod crawl;
mod discovery;
mod docs;
#[cfg(feature = "external")]
mod external;
mod fix;
mod fix_property;
mod formats;
mod hard_input;
mod hosts;
mod layers;
mod library;
mod markdown;
mod moving;
mod overwrites;
mod project;
mod published;
#[cfg(feature = "external")]
mod server;
#[cfg(unix)]
mod since;
mod sources;
mod staged;
mod usage;
mod watch;
#[cfg(windows)]
mod windows;
