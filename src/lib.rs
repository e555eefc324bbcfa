#![allow(dead_code, unused_imports)]
mod decode;
mod error;
mod extract;
mod limits;
mod place;
mod project;
mod rule;
mod site;
mod wording;
pub use error::Error;
