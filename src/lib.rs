#![allow(dead_code, unused_imports)]
mod decode;
mod error;
mod extract;
mod host;
mod limits;
mod place;
mod project;
mod resolve;
mod rule;
mod site;
mod wording;
pub use error::Error;
