//! A link or a request that the browser met, and that is not known to work.

use std::sync::Arc;

use url::Url;

use super::browser::RequestMaker;
use super::written::LinkSubject;
use crate::extract::Role;
use crate::model::place::{Locator, Position};
use crate::model::{Diagnosis, LinkPlace, Safety, Syntax, decode_path, readable};

/// It is judged once all pages are loaded, since another page's script may draw its anchor.
pub(super) struct BrowserLink {
    pub subject: LinkSubject,
    /// Who made the request. `None` for a link that a script adds, which no one has followed.
    pub requested_by: Option<RequestMaker>,
    pub href: String,
    pub role: Role,
    /// The document's base URL when the link was seen. A request's URL needs none.
    pub base: Option<String>,
    /// The URL that another site is to be asked for.
    pub external_url: Option<Arc<str>>,
    /// The script that made the request, as `/app.js:3:14`.
    pub script: Option<String>,
    /// The place of that script, if it is written in the page.
    pub written: Option<LinkPlace>,
}

impl BrowserLink {
    /// Notes the script that made the request, on the page that has this address and text.
    pub(super) fn trace(&mut self, (script, position): &(Url, Position), page: &Url, text: &str) {
        let Position { line, column } = position;
        self.script = Some(format!("{}:{line}:{column}", readable(&decode_path(script.path()))));
        self.written = if script == page { inline_place(text, *position) } else { None };
    }

    /// Adds to the diagnosis how the browser came to the link. No file has the link in writing, so
    /// its suggestion is never applied.
    pub(super) fn explain(&self, known: &Diagnosis) -> Arc<Diagnosis> {
        let source = match (&self.script, self.requested_by) {
            (Some(script), _) => &format!("requested by {script}"),
            (None, Some(_)) => "requested in the browser",
            (None, None) => "a script adds this link",
        };
        let mut diagnosis = known.clone();
        diagnosis.message = format!("{} ({source})", known.message);
        diagnosis.href = Some(self.href.clone());
        if let Some(suggestion) = &mut diagnosis.suggestion {
            suggestion.safety = Safety::Manual;
        }
        diagnosis.into()
    }
}

fn inline_place(text: &str, Position { line, column }: Position) -> Option<LinkPlace> {
    let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let mut units = 0;
    let (offset, _) = text[start..].char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units >= column
    })?;
    let span = start + offset..start + offset;
    Some(LinkPlace { place: Locator::new(text).place(&span), span, syntax: Syntax::Plain })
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
