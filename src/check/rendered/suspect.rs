//! A fault that the browser met, until it is known whether to report it.

use std::sync::Arc;

use url::Url;

use super::browser::Maker;
use super::written::Subject;
use crate::model::place::{Locator, Position};
use crate::model::{Diagnosis, Safety, Syntax, Written, decode_path, readable};

/// A fault, unless the static reading has it too, or another page's script draws its anchor.
pub(super) struct Suspect {
    pub subject: Subject,
    pub maker: Maker,
    pub href: String,
    /// Empty for a link to another site, until that is asked.
    pub problems: Vec<Arc<Diagnosis>>,
    pub external_url: Option<Arc<str>>,
    /// The ignores' `target` globs that match.
    pub globs: Box<[usize]>,
    /// How the browser came to it, in words.
    pub source: String,
    /// The inline script that asked for it.
    pub written: Option<Written>,
}

impl Suspect {
    /// Notes the script that asked for it, on the page that has this address and text.
    pub(super) fn trace(&mut self, (script, position): &(Url, Position), page: &Url, text: &str) {
        let (path, Position { line, column }) = (decode_path(script.path()), position);
        self.source = format!("requested by {}:{line}:{column}", readable(&path));
        self.written = (script == page).then(|| inline_place(text, *position)).flatten();
    }

    /// The diagnosis with how the browser came to it. No file has the link, so nothing can be edited.
    pub(super) fn explain(&self, known: &Diagnosis) -> Arc<Diagnosis> {
        let mut diagnosis = known.clone();
        diagnosis.message = format!("{} ({})", known.message, self.source);
        diagnosis.href = Some(self.href.clone());
        diagnosis.suggestion.iter_mut().for_each(|suggestion| suggestion.safety = Safety::Manual);
        diagnosis.into()
    }
}

fn inline_place(text: &str, Position { line, column }: Position) -> Option<Written> {
    let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let mut units = 0;
    let (offset, _) = text[start..].char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units >= column
    })?;
    let span = start + offset..start + offset;
    Some(Written { place: Locator::new(text).place(&span), span, syntax: Syntax::Plain })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browsers_column_counts_an_emoji_twice() {
        let place = |line, column| inline_place("a\r\n🍎 fetch()", Position { line, column });
        assert_eq!(place(2, 4).map(|at| at.place.position), Some(Position { line: 2, column: 3 }));
        assert!(place(3, 1).is_none());
    }
}
