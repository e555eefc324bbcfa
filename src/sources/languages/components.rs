//! The attributes of components in MDX, Astro, Svelte and Vue, which HTML's grammar does not know.

use super::html;
use super::mention::{Form, Kind, Mention};
use super::spans::{masked, span_of};
use super::template::{Template, helpers};
use super::tokens::Token::{Mark, Quoted, Word};
use super::tokens::tokens;
use crate::model::Format;

pub(super) fn is_link_attribute(name: &str) -> bool {
    matches!(name, "href" | "to" | "src" | "poster")
}

pub(super) fn file_mentions(text: &str) -> Vec<Mention> {
    // Astro's front matter is a program.
    let program = text.strip_prefix("---").and_then(|rest| rest.find("\n---"));
    let body = program.map_or(0, |length| length + "---\n---".len());
    let more = attributes(&masked(text, [(0..body, b' ')]));
    let mut mentions = html::mentions_with(Template::read(text, body), Format::Html, more);
    // SvelteKit's variable for the site's prefix.
    mentions.iter_mut().for_each(|mention| mention.skip_root("{base}"));
    mentions.retain(|mention| !mention.href.contains('{'));
    mentions
}

/// The links in components' tags, and those that any tag gives as an expression.
pub(super) fn attributes(markup: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for tag in markup.split('<').skip(1) {
        let is_escaped = markup[..span_of(markup, tag).start].ends_with("\\<");
        if is_escaped || !tag.starts_with(char::is_alphabetic) {
            continue;
        }
        let is_component = tag.starts_with(char::is_uppercase) || tag.starts_with("router-link");
        let mut depth = 0_usize;
        let tokens = Vec::from_iter(tokens(tag).map_while(|token| {
            depth += usize::from(token == Mark('{'));
            depth = depth.saturating_sub(usize::from(token == Mark('}')));
            (depth > 0 || token != Mark('>')).then_some((token, depth))
        }));
        let (tokens, depths): (Vec<_>, Vec<_>) = tokens.into_iter().unzip();
        for at in (1..tokens.len()).filter(|&at| depths[at] == 0) {
            let [Word(name), Mark('='), value @ ..] = &tokens[at..] else { continue };
            // `:to` is an expression, and `data-to` another attribute.
            if !is_link_attribute(name) || matches!(tokens[at - 1], Mark(':' | '-')) {
                continue;
            }
            let link = match *value {
                [Quoted(path), ..] if is_component => Some((path, Form::Literal)),
                [Mark('{'), Quoted(path), Mark('}'), ..] => Some((path, Form::Literal)),
                [Mark('{'), Word(helper), Mark('('), Quoted(path), Mark(')'), Mark('}'), ..] => {
                    helpers::form_of(helper).map(|form| (path, form))
                }
                _ => None,
            };
            mentions.extend(link.map(|(path, form)| Mention {
                form,
                ..Mention::plain(markup, span_of(markup, path), Kind::Link)
            }));
        }
    }
    mentions
}

#[cfg(test)]
mod tests {
    use crate::sources::languages::found;

    #[test]
    fn a_component_file_has_links_in_its_markup() {
        let text =
            "---\nconst a = '<Link to=\"/1\">';\n---\n<a href=\"/2\"><Link to=\"/3\" :src=\"/4\">
            to=\"/5\" <img src={'/6'} alt={a > b}><a href=\"{base}/7\"><a href=\"/{page}\">
            <Code code={`<b><a href=\"/8\">`} /><!-- <Link to=\"/9\"> -->";
        assert_eq!(found("a.astro", text), ["/2", "/3", "/6", "FromRoot /7"]);
    }
}
