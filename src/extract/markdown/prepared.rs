//! A file as CommonMark, with the way back to the file's own offsets.

use std::borrow::Cow;
use std::ops::Range;

use super::dialect::Dialect;
use super::syntax::{self, Notes};
use crate::extract::{Link, config};

pub(super) struct PreparedText<'a> {
    file: &'a str,
    pub text: Cow<'a, str>,
    /// Where the text after the front matter begins.
    body: usize,
    /// What each pass replaced, in the order of the passes.
    passes: Vec<Vec<ReplacedSpan>>,
}

struct ReplacedSpan {
    before: Range<usize>,
    after: Range<usize>,
}

impl<'a> PreparedText<'a> {
    /// The notes have the file's offsets.
    pub(super) fn new(file: &'a str, dialect: &Dialect) -> (Self, Notes) {
        let text = with_line_feeds(file);
        let body = config::body_start(&text);
        let text = match text {
            Cow::Borrowed(text) => text[body..].into(),
            Cow::Owned(mut text) => text.split_off(body).into(),
        };
        let mut prepared = Self { file, text, body, passes: Vec::new() };
        let mut all = Notes::default();
        for pass in syntax::passes(dialect, file) {
            let mut rewrite = syntax::Rewrite { dialect: *dialect, ..syntax::Rewrite::default() };
            pass(&prepared.text, &mut rewrite);
            all.append(rewrite.notes, |span| prepared.original(span));
            prepared.apply(rewrite.edits);
        }
        (prepared, all)
    }

    /// Puts a backslash before the signs at these offsets, which are in order.
    pub(super) fn escape(&mut self, offsets: Vec<usize>) {
        self.apply(offsets.into_iter().map(|at| (at..at, "\\".into())).collect());
    }

    fn apply(&mut self, edits: Vec<syntax::Replacement>) {
        if edits.is_empty() {
            return;
        }
        let mut text = String::with_capacity(self.text.len());
        let mut replaced = Vec::with_capacity(edits.len());
        let mut kept = 0;
        for (before, new) in edits {
            let Some(unchanged) = self.text.get(kept..before.start) else { continue };
            text.extend([unchanged, &new]);
            kept = before.end;
            replaced.push(ReplacedSpan { before, after: text.len() - new.len()..text.len() });
        }
        self.text = (text + &self.text[kept..]).into();
        self.passes.push(replaced);
    }

    /// A span that cuts into a replacement grows to cover all that was replaced.
    pub(super) fn original(&self, mut span: Range<usize>) -> Range<usize> {
        for pass in self.passes.iter().rev() {
            let last = |count: usize| count.checked_sub(1).map(|index| &pass[index]);
            let start = match last(pass.partition_point(|edit| edit.after.start <= span.start)) {
                None => span.start,
                Some(edit) if span.start < edit.after.end => edit.before.start,
                Some(edit) => edit.before.end + (span.start - edit.after.end),
            };
            let end = match last(pass.partition_point(|edit| edit.after.start < span.end)) {
                None => span.end,
                Some(edit) => edit.before.end + span.end.saturating_sub(edit.after.end),
            };
            span = start..end.max(start);
        }
        self.body + span.start..self.body + span.end
    }

    /// A link of the prepared text, as a link of the file.
    pub(super) fn restore(&self, link: Link<'_>) -> Link<'a> {
        let span = self.original(link.span);
        let href = match self.file.get(span.clone()) {
            Some(written) if written == link.href => Cow::Borrowed(written),
            _ => Cow::Owned(link.href.into_owned()),
        };
        Link { href, span, syntax: link.syntax, role: link.role }
    }
}

/// A carriage return alone also ends a line. The passes and pulldown-cmark look for line feeds.
fn with_line_feeds(file: &str) -> Cow<'_, str> {
    let mut returns = memchr::memchr_iter(b'\r', file.as_bytes());
    if returns.all(|at| file[at..].starts_with("\r\n")) {
        return file.into();
    }
    Vec::from_iter(file.split("\r\n").map(|part| part.replace('\r', "\n"))).join("\r\n").into()
}
