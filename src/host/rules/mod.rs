//! Redirect and rewrite rules, whichever host they were written for.

pub(super) mod clues;
pub(super) mod file;
pub(super) mod index;
pub(super) mod json;
pub(super) mod lines;
pub(super) mod pattern;
pub(super) mod reader;
pub(super) mod regex;
pub(super) mod rule;
pub(super) mod set;
pub(super) mod template;
