//! What a check finds.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Format, Syntax};
use crate::model::place::Place;
use crate::{Rule, Severity};

/// What is wrong, apart from where. All places that have the same link share one.
#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub rule: Rule,
    pub href: Option<String>,
    pub target: Option<String>,
    pub message: String,
    pub suggestion: Option<String>,
    /// The suggestion is the only reading, so `--fix` may apply it.
    pub certain: bool,
    /// The suggestion rests on a like name alone, so any sign against it withdraws it.
    pub speculative: bool,
    /// A wider cause that many targets can share, such as one missing folder.
    pub family: Option<String>,
}

impl Fault {
    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        let (href, target, suggestion, certain, speculative, family) = Default::default();
        Self {
            rule,
            href,
            target,
            message: message.into(),
            suggestion,
            certain,
            speculative,
            family,
        }
    }

    pub(crate) fn guessing(self, suggestion: Option<String>) -> Self {
        Self { suggestion, ..self }
    }

    pub(crate) fn in_family(self, family: impl Into<String>) -> Self {
        Self { family: Some(family.into()), ..self }
    }
}

/// A file that has findings.
#[derive(Debug)]
pub(crate) struct Origin {
    /// Relative to the site's root.
    pub label: String,
    /// What is needed to edit it, unless it is not ours to edit.
    pub content: Option<Content>,
}

/// A file's text as it was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Content {
    /// After all symbolic links.
    pub path: PathBuf,
    pub format: Format,
    /// Of the decoded text. It is taken only where there is something to mend.
    pub digest: Option<u64>,
}

pub(crate) fn digest(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

/// Where a link stands in the decoded text of a file.
#[derive(Debug, Clone)]
pub(crate) struct Written {
    pub span: Range<usize>,
    pub syntax: Syntax,
    pub place: Place,
}

/// The Markdown, template or other source that a link was built from.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub content: Content,
    pub written: Written,
    /// The link as the source has it.
    pub href: String,
    /// The finding's suggestion, as the source would have it.
    pub suggestion: Option<String>,
    /// No other reading is possible, so `--fix` may edit it.
    pub certain: bool,
}

/// One fault, at one place.
#[derive(Debug, Clone)]
pub struct Finding {
    pub(crate) fault: Arc<Fault>,
    pub(crate) severity: Severity,
    pub(crate) origin: Arc<Origin>,
    pub(crate) written: Option<Written>,
    pub(crate) source: Option<Box<Source>>,
}

impl Finding {
    /// The kind of fault.
    pub fn rule(&self) -> Rule {
        self.fault.rule
    }

    /// The level that the rule has in this check.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The file that has the fault, relative to the site's root and written with `/`.
    pub fn file(&self) -> &str {
        &self.origin.label
    }

    /// The line of the link, from 1. A finding about a whole file has none.
    pub fn line(&self) -> Option<usize> {
        Some(self.written.as_ref()?.place.position.line)
    }

    /// The column of the link's first character, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        Some(self.written.as_ref()?.place.position.column)
    }

    /// The link as written, with character references decoded.
    pub fn href(&self) -> Option<&str> {
        self.fault.href.as_deref()
    }

    /// Where the link leads: a decoded path on the site's own origin, or a URL.
    pub fn target(&self) -> Option<&str> {
        self.fault.target.as_deref()
    }

    /// The cause, in words for a person. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.fault.message
    }

    /// A whole replacement for the link, in its author's style.
    pub fn suggestion(&self) -> Option<&str> {
        self.fault.suggestion.as_deref()
    }

    /// Whether the suggestion is the only reading, so that `--fix` may apply it.
    pub(crate) fn is_certain(&self) -> bool {
        self.fault.certain
    }

    /// What to write where a person edits: in the source, if the finding has one.
    pub(crate) fn edit(&self) -> Option<&str> {
        self.source.as_ref().and_then(|source| source.suggestion.as_deref()).or(self.suggestion())
    }

    /// The target, or the link where it leads nowhere. With the rule and the file, this tells a
    /// finding from others in a way that survives edits around it.
    pub(crate) fn subject(&self) -> &str {
        self.target().or(self.href()).unwrap_or_default()
    }
}

/// Something that could not be checked.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    pub(crate) file: Option<String>,
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn new(file: String, cause: impl ToString) -> Self {
        Self { file: Some(file), message: cause.to_string() }
    }

    /// The file or folder, relative to the site's root, if the failure is about one.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The cause, in words for a person.
    pub fn message(&self) -> &str {
        &self.message
    }
}
