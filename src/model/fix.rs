//! Changes to links, as data.

use std::ops::Range;

use super::{ScannedFile, Syntax};

/// How sure it is that a change is the right one, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Safety {
    /// The link can have meant nothing else. `--fix` applies the change.
    Safe,
    /// `--unsafe-fixes` applies it.
    Guess,
    /// A guess from a similar name alone. `--unsafe-fixes` applies it too, but it is dropped if the
    /// guessed page lacks the link's anchor.
    WeakGuess,
    /// It is shown and never applied, as when it is right for only some of the pages that use it.
    Manual,
}

/// A whole replacement for a link, in its author's style.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Suggestion {
    pub href: String,
    pub safety: Safety,
}

/// The link at `span` of a file's decoded text changes from `old` to `new`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Edit {
    pub file: ScannedFile,
    pub span: Range<usize>,
    pub syntax: Syntax,
    pub old: String,
    pub new: String,
    /// True if `new` stood in this place before, so that its letters and spaces need no encoding.
    pub restores_text: bool,
}
