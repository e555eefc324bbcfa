//! A place in a source that a built link may have come from.

use std::ops::Range;

use crate::extract::{Link, Syntax};

/// How sure the grammar is that the text is a link, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MentionKind {
    Link,
    /// A whole value in a data file or in front matter.
    Value,
    /// It may become a link, as a string in a program may. It is named, and never edited.
    Text,
}

/// What a generator makes of the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MentionForm {
    Literal,
    /// A path from the site's root, before which a helper or a variable puts the site's address.
    FromRoot,
    /// The name of a source file, which becomes the address of its page.
    File,
}

#[derive(Debug, Clone)]
pub(crate) struct Mention {
    pub span: Range<usize>,
    pub syntax: Syntax,
    /// What `span` spells.
    pub href: String,
    /// The part of `href` that ends a template tag, as ` %}` does in `a.md %}#top`.
    pub gap: Range<usize>,
    pub kind: MentionKind,
    pub form: MentionForm,
}

impl Mention {
    /// Text without escapes.
    pub(super) fn plain(text: &str, span: Range<usize>, kind: MentionKind) -> Self {
        let href = text[span.clone()].to_owned();
        Self { span, syntax: Syntax::Plain, href, gap: 0..0, kind, form: MentionForm::Literal }
    }

    pub(super) fn of_link(link: Link<'_>, kind: MentionKind) -> Self {
        let Link { href, span, syntax, .. } = link;
        Self { span, syntax, href: href.into_owned(), gap: 0..0, kind, form: MentionForm::Literal }
    }

    /// For a mention that was found in a part of the file, which begins at `start`.
    pub(super) fn shifted(self, start: usize) -> Self {
        Self { span: start + self.span.start..start + self.span.end, ..self }
    }

    /// Leaves out a `mark` at the start that stands for the site's root.
    pub(super) fn skip_root(&mut self, mark: &str) {
        if let Some(path) = self.href.strip_prefix(mark).filter(|_| self.gap.is_empty()) {
            self.span.start += mark.len();
            (self.href, self.form) = (path.to_owned(), MentionForm::FromRoot);
        }
    }

    /// The address that it gives.
    pub(crate) fn link(&self) -> String {
        [&self.href[..self.gap.start], &self.href[self.gap.end..]].concat()
    }

    /// What `href` must be, to give the address `link`.
    pub(crate) fn href_for(&self, link: &str) -> String {
        let (path, query_and_fragment) = link.split_at(link.find(['?', '#']).unwrap_or(link.len()));
        [path, &self.href[self.gap.clone()], query_and_fragment].concat()
    }
}

/// A single word, such as a tag's name, is not taken for a path.
pub(super) fn looks_like_path(text: &str) -> bool {
    text.contains(['/', '.', '#']) && !text.contains(['\n', '<', '{'])
}
