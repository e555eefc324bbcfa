//! The attributes of components in MDX, Astro, Svelte and Vue, which HTML's grammar does not know.

use super::html;
use super::mention::{Mention, MentionForm, MentionKind};
use super::template::{TemplateSource, helpers};
use crate::extract::jsx::{BracePairs, JsxAttribute, JsxTag};
use crate::extract::spans::{masked, span_of};
use crate::extract::template::tokens::Token::{Mark, Quoted, Word};
use crate::extract::template::tokens::tokens;
use crate::model::Format;

pub(super) fn is_link_attribute(name: &str) -> bool {
    matches!(name, "href" | "to" | "src" | "poster")
}

pub(super) fn file_mentions(text: &str) -> Vec<Mention> {
    // Astro's front matter is a program.
    let program = text.strip_prefix("---").and_then(|rest| rest.find("\n---"));
    let body = program.map_or(0, |length| length + "---\n---".len());
    let more = attributes(&masked(text, [(0..body, b' ')]));
    let mut mentions = html::mentions_with(TemplateSource::read(text, body), Format::Html, more);
    // SvelteKit's variable for the site's prefix.
    mentions.iter_mut().for_each(|mention| mention.skip_root("{base}"));
    mentions.retain(|mention| !mention.href.contains('{'));
    mentions
}

/// The links in components' tags, and those that any tag gives as an expression.
pub(super) fn attributes(markup: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let braces = BracePairs::in_parts(markup, [markup]);
    for (start, _) in markup.match_indices('<') {
        let is_escaped = markup[..start].ends_with('\\');
        let tag = if is_escaped { None } else { JsxTag::at(markup, start, &braces) };
        let Some(tag) = tag else { continue };
        for attribute in tag.attributes.iter().filter(|it| is_link_attribute(it.name)) {
            let Some((path, form)) = path_in(&tag, attribute) else { continue };
            let mention = Mention::plain(markup, span_of(markup, path), MentionKind::Link);
            mentions.push(Mention { form, ..mention });
        }
    }
    mentions
}

/// The path in `{"path"}` or `{helper("path")}`, or in a component's `"path"`.
fn path_in<'a>(tag: &JsxTag<'_>, attribute: &JsxAttribute<'a>) -> Option<(&'a str, MentionForm)> {
    let code = attribute.expression().or(tag.is_component().then_some(attribute.value))?;
    match Vec::from_iter(tokens(code).take(5))[..] {
        [Quoted(path)] => Some((path, MentionForm::Literal)),
        [Word(helper), Mark('('), Quoted(path), Mark(')')] => {
            Some((path, helpers::form_of(helper)?))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    #[test]
    fn a_component_file_has_links_in_its_markup() {
        let text =
            "---\nconst a = '<Link to=\"/1\">';\n---\n<a href=\"/2\"><Link to=\"/3\" :src=\"/4\">
            to=\"/5\" <img src={'/6'} alt={a > b}><a href=\"{base}/7\"><a href=\"/{page}\">
            <Code code={`<b><a href=\"/8\">`} /><!-- <Link to=\"/9\"> -->";
        assert_eq!(found("a.astro", text), ["/2", "/3", "/6", "FromRoot /7"]);
    }
}
