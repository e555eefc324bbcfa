//! Whether a generator can have made a built link from a mention.

use super::catalog::Sources;
use super::index::{Candidate, Key, KeyTarget};
use super::origins::PageOrigin;
use super::shape::{self, Shape};
use crate::Finding;
use crate::extract::languages::MentionForm;

/// How a mention matches a built link, the closest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchCloseness {
    Same,
    /// With another extension, more or fewer `../`, or the site's prefix, or by naming a file.
    Rewritten,
    /// Made absolute from the folder of its own source.
    Resolved,
}

/// A broken link of the built site.
pub(super) struct BuiltLink {
    pub shape: Shape,
    /// The names in the path that it leads to, after the site's prefix if it has that.
    target: Vec<String>,
    has_prefix: bool,
    /// The source of the page that it leads to.
    target_file: Option<usize>,
}

impl BuiltLink {
    pub(super) fn new(finding: &Finding, sources: &Sources, prefix: &[String]) -> Self {
        let names = Shape::of(finding.target().unwrap_or_default()).names;
        let in_site = names.strip_prefix(prefix);
        let origin = in_site.and_then(|names| sources.origins.of(&names.join("/")));
        Self {
            shape: Shape::of(finding.href().unwrap_or_default()),
            has_prefix: in_site.is_some()
                && finding.target().is_some_and(|path| path.starts_with('/')),
            target: in_site.map_or_else(|| names.clone(), <[_]>::to_vec),
            target_file: match origin {
                Some(PageOrigin::File(file)) => Some(file),
                Some(PageOrigin::Tie) | None => None,
            },
        }
    }

    /// The keys of the mentions that are the same on whatever page they stand.
    pub(super) fn whole_keys(&self) -> impl Iterator<Item = Key> {
        let names = [&self.shape.names, &self.target].map(|names| KeyTarget::Names(names.clone()));
        let targets = names.into_iter().chain(self.target_file.map(KeyTarget::PageOf));
        targets.map(|target| Key { target, tail: self.shape.tail.clone() })
    }

    /// With those of the mentions to which the generator added folders.
    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        let ends =
            (1..self.target.len()).map(|skipped| KeyTarget::Names(self.target[skipped..].to_vec()));
        self.whole_keys().chain(ends.map(|target| Key { target, tail: self.shape.tail.clone() }))
    }

    /// For a candidate that has one of this link's keys.
    pub(super) fn likeness(&self, candidate: &Candidate) -> Option<MatchCloseness> {
        let source = &candidate.shape;
        let form = candidate.mention.form;
        if form == MentionForm::Literal && source.decoded == self.shape.decoded {
            return Some(MatchCloseness::Same);
        }
        // A literal link that lacks the prefix, or names another site, was not rewritten.
        let is_empty = shape::written_names(&source.decoded).is_empty();
        if source.has_origin || is_empty || (form == MentionForm::Literal && !self.has_prefix) {
            return None;
        }
        let is_alike = source.names == self.target
            || (source.is_relative && self.shape.is_relative && source.names == self.shape.names);
        if is_alike || (self.target_file.is_some() && candidate.named_file == self.target_file) {
            return Some(MatchCloseness::Rewritten);
        }
        let is_end = !source.names.is_empty() && self.target.ends_with(&source.names);
        (is_end && (source.is_relative || form == MentionForm::File))
            .then_some(MatchCloseness::Resolved)
    }
}
