//! Markdown and MDX, from a generator that is not known.

use std::ops::Range;

use super::components;
use super::html::{CodeRegions, kind_of};
use super::mention::{Mention, MentionKind};
use super::template::TemplateSource;
use crate::extract::markdown::{self, Dialect, Templates};
use crate::extract::spans::{masked, span_of};
use crate::extract::{Link, Parser, Syntax};

pub(super) fn mentions(text: &str, body: usize) -> Vec<Mention> {
    read(text, body, &Dialect { classic: true, ..Dialect::ANY })
}

pub(super) fn mdx_mentions(text: &str, body: usize) -> Vec<Mention> {
    read(text, body, &Dialect { mdx: true, templates: Templates::None, ..Dialect::ANY })
}

fn read(text: &str, body: usize, dialect: &Dialect) -> Vec<Mention> {
    let Ok(page) = markdown::parse(text, dialect, Parser::Auto) else { return Vec::new() };
    let template = TemplateSource::read(text, body);
    let mut hidden = page.examples;
    if dialect.mdx {
        hidden.extend(exports(text));
    }
    let blanks = hidden.iter().cloned().chain(std::iter::once(0..body));
    let markup = masked(text, blanks.map(|span| (span, b' ')));

    let mut mentions = components::attributes(&markup);
    mentions.extend(page.computed.into_iter().filter_map(|span| template.computed(span)));
    mentions.extend(page.found.links.into_iter().chain(page.found.hints).filter_map(|link| {
        let kind = if is_bare(text, &link) { MentionKind::Text } else { kind_of(&link) };
        template.link(link, kind)
    }));
    // Another file may use a definition that this one does not.
    mentions.extend(
        page.found.inert.into_iter().filter_map(|link| template.link(link, MentionKind::Text)),
    );
    mentions.iter_mut().for_each(|mention| mention.skip_root("pathname://"));
    let CodeRegions { comments, elements } = CodeRegions::find(&markup);
    hidden.extend(comments);
    template.finish(mentions, hidden, elements)
}

/// Only some generators make a link of an address in running text.
fn is_bare(text: &str, link: &Link<'_>) -> bool {
    let before = text[..link.span.start].trim_end();
    link.syntax == Syntax::Markdown && !["](", "]:", "<"].iter().any(|mark| before.ends_with(mark))
}

/// The lines of MDX that are JavaScript: from `export` to the next blank line.
fn exports(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut is_open = false;
    let lines = text.lines().filter(move |line| {
        is_open = (is_open || line.starts_with("export ")) && !line.trim().is_empty();
        is_open
    });
    lines.map(|line| span_of(text, line))
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    #[test]
    fn destinations_are_links() {
        let text = "[a](/1 \"/t\") ![/alt](<2 b>) [c] <img src=\"/3\"> <https://a.example/4>\n
[c]: /5\\_a\n[unused]: /6\n\n!!! note\n\n    [d]({{ site.baseurl }}/7) [e]({% link 8.md %}#a)";
        assert_eq!(
            found("a.md", text),
            [
                "/1",
                "2 b",
                "/3",
                "https://a.example/4",
                "/5_a",
                "Text /6",
                "FromRoot /7",
                "File 8.md#a"
            ]
        );
    }

    #[test]
    fn code_and_prose_hold_none() {
        let text = "`[a](/1)` \"/2\" \\[b\\](/3) <code>[c](/4)</code> <!-- [d](/5) -->\n
    [e](/6)\n\n~~~\n[f](/7) {{< figure src=\"/8\" >}} <Link to=\"/9\">\n~~~\n
> ```{r}\n> [g](/10)\n> ```\n\n<pre>\n\n[h](/11)\n\n</pre>\n\n`<code>` [i](/12)";
        assert_eq!(found("a.md", text), ["/12"]);
    }

    #[test]
    fn an_address_in_running_text_is_only_named() {
        assert_eq!(found("a.md", "See https://a.example/1."), ["Text https://a.example/1"]);
    }

    #[test]
    fn mdx_has_components_and_scripts() {
        let text = "export const a = '<Link to=\"/1\">'\n\n{/* [a](/2) */}\n
<Card href=\"/3\" title=\"/4\" />\n\n<img src={useBaseUrl('/5')} />\n
<CodeBlock>{`<a href=\"/6\">`}</CodeBlock>\n\n[b](/7) [c](pathname:///8)";
        assert_eq!(found("a.mdx", text), ["/3", "FromRoot /5", "/7", "FromRoot /8"]);
    }
}
