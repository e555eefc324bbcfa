//! What a check finds.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Format, Group, Problem, Safety, Suggestion, Syntax};
use crate::model::place::Place;
use crate::{Rule, Severity};

/// A problem with its message and suggestion, but no place. Findings for the same link share one.
#[derive(Debug, Clone)]
pub(crate) struct Diagnosis {
    pub problem: Problem,
    pub href: Option<String>,
    pub target: Option<String>,
    pub message: String,
    pub suggestion: Option<Suggestion>,
}

impl Diagnosis {
    /// The link's target, or the link itself if it has none. The rule, the file and the subject
    /// identify a finding even after the lines around it are edited.
    pub(crate) fn subject(&self) -> &str {
        self.target.as_deref().or(self.href.as_deref()).unwrap_or_default()
    }
}

/// The file that a finding is in. All findings of one file share it.
#[derive(Debug)]
pub(crate) struct FindingOrigin {
    /// Relative to the site's root.
    pub label: String,
    /// `None` for a file that linkproof must not edit, such as a list of published URLs.
    pub content: Option<ScannedFile>,
}

/// Which file was read, and a hash of its text, so that an edit can tell whether it has changed since.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ScannedFile {
    /// After all symbolic links.
    pub path: PathBuf,
    pub format: Format,
    /// A hash of the decoded text. It is computed only for a file that has something to fix.
    pub digest: Option<u64>,
}

pub(crate) fn digest(text: &str) -> u64 {
    digest_of_bytes(text.as_bytes())
}

pub(crate) fn digest_of_bytes(bytes: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(bytes)
}

/// Where a link stands in the decoded text of a file.
#[derive(Debug, Clone)]
pub(crate) struct LinkPlace {
    pub span: Range<usize>,
    pub syntax: Syntax,
    pub place: Place,
}

/// The Markdown, template or other source that a link was built from.
#[derive(Debug, Clone)]
pub(crate) struct TracedSource {
    pub content: ScannedFile,
    pub written: LinkPlace,
    /// The link as the source has it.
    pub href: String,
    /// The finding's suggestion, written for the source.
    pub suggestion: Option<String>,
    /// True if the link can come from no other place, so that `--fix` may edit the source.
    pub certain: bool,
}

/// One problem, at one place.
#[derive(Debug, Clone)]
pub struct Finding {
    pub(crate) diagnosis: Arc<Diagnosis>,
    pub(crate) severity: Severity,
    pub(crate) origin: Arc<FindingOrigin>,
    pub(crate) written: Option<LinkPlace>,
    pub(crate) source: Option<Box<TracedSource>>,
    /// Which link of its file this is. Unlike an offset, the number stays when links are edited.
    pub(crate) link_number: usize,
    /// No file has the link in writing. The browser met it when it ran the page.
    pub(crate) is_from_browser: bool,
    pub(crate) is_in_baseline: bool,
    /// The project had this finding at the commit that `--since` names. Only a report marks this.
    pub(crate) is_old: bool,
}

impl Finding {
    /// The kind of fault.
    pub fn rule(&self) -> Rule {
        self.diagnosis.problem.rule()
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
        self.diagnosis.href.as_deref()
    }

    /// Where the link leads: a decoded path on the site's own origin, or a URL.
    pub fn target(&self) -> Option<&str> {
        self.diagnosis.target.as_deref()
    }

    /// The cause, in words for a person. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.diagnosis.message
    }

    /// A whole replacement for the link, in its author's style.
    pub fn suggestion(&self) -> Option<&str> {
        Some(&self.diagnosis.suggestion.as_ref()?.href)
    }

    /// Whether the link can only have meant its suggestion, so that `--fix` may apply it.
    pub(crate) fn is_certain(&self) -> bool {
        self.diagnosis
            .suggestion
            .as_ref()
            .is_some_and(|suggestion| suggestion.safety == Safety::Safe)
    }

    /// What to write where a person edits: in the source, if the finding has one.
    pub(crate) fn suggestion_for_author(&self) -> Option<&str> {
        self.source.as_ref().map_or(self.suggestion(), |source| source.suggestion.as_deref())
    }

    pub(crate) fn subject(&self) -> &str {
        self.diagnosis.subject()
    }

    /// The cause that this finding shares with findings of other targets, if there is one.
    pub(crate) fn group(&self) -> Option<Group<'_>> {
        self.diagnosis.problem.group()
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
