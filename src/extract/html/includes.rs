//! Server-side includes. The server finds them anywhere in the text, whatever the markup says.

use super::collector::LinkCollector;
use super::tag;
use crate::extract::link::{Excerpt, Role};

const OPENER: &str = "<!--#";

pub(super) fn collect(page: &mut LinkCollector<'_>) {
    // The server puts other text there, so we do not know the address.
    let found = &mut page.found;
    for links in [&mut found.links, &mut found.hints, &mut found.ignored, &mut found.inert] {
        links.retain(|link| !link.href.contains(OPENER));
    }
    found.forward.take_if(|link| link.href.contains(OPENER));

    let document = page.document;
    let bytes = page.document.as_bytes();
    let mut at = 0;
    while let Some(opener) = document[at..].find(OPENER) {
        // nginx allows a space after the `#`.
        at = document.len() - document[at + opener + OPENER.len()..].trim_ascii_start().len();
        if !tag::is_named(bytes, at, b"include") {
            continue;
        }
        let directive = tag::read_each(bytes, at, |attribute| {
            let name = &document[attribute.name];
            let link = Excerpt::plain(document, attribute.value).whole_link(Role::Include);
            let names_a_part = ["virtual", "file"].iter().any(|key| name.eq_ignore_ascii_case(key));
            // `$` starts a variable.
            if names_a_part && !link.href.contains('$') {
                page.link(link);
            }
        });
        at = directive.map_or(document.len(), |directive| directive.end);
    }
}
