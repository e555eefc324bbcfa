//! The components of Mintlify, Nextra and Fumadocs that make anchors or bring in other files.

use super::{Rewrite, prose_lines, span_of};
use crate::extract::Role;
use crate::extract::jsx::{BracePairs, JsxTag};
use crate::extract::markdown::Slugs;
use crate::extract::markdown::slug::Slugger;
use crate::extract::quoted::quoted_strings;

/// Components that write a part of the page from a file which is not read here.
const GENERATING: [&str; 5] = ["Snippet", "AutoTypeTable", "auto-type-table", "APIPage", "TSDoc"];

pub(super) fn anchors_and_includes(text: &str, out: &mut Rewrite) {
    let braces = BracePairs::in_parts(text, prose_lines(text));
    let mut repeats = Slugger::new(Slugs::Github, 0);
    let mut reached = 0;
    for line in prose_lines(text) {
        let start = span_of(text, line).start;
        if start < reached {
            continue;
        }
        if line.starts_with('#') {
            if line.starts_with("##") && !line.ends_with(']') {
                let title = line.trim_start_matches('#').trim_start();
                number_if_repeated(title, span_of(text, line).end, &mut repeats, out);
            }
            heading_id(text, line, out);
        } else if line.starts_with('<') {
            for (at, _) in line.match_indices('<') {
                let tag =
                    if start + at < reached { None } else { JsxTag::at(text, start + at, &braces) };
                if let Some(tag) = tag.filter(|_| !line[at..].starts_with("</")) {
                    reached = tag.span.end;
                    component(text, &tag, &mut repeats, out);
                }
            }
        }
    }
}

/// `## Title [#id]` as `## Title {#id}`.
fn heading_id(text: &str, line: &str, out: &mut Rewrite) {
    let Some((words, id)) = line.strip_suffix(']').and_then(|it| it.rsplit_once("[#")) else {
        return;
    };
    let words = words.trim_end_matches('\\').trim_end();
    let id = id.trim_end_matches('\\');
    // Nextra makes a slug of the id, and Fumadocs takes it as it is.
    let slug = Slugs::Github.slug(id);
    let other = if slug == id { String::new() } else { anchor(&slug) };
    out.replace(span_of(text, words).end..span_of(text, line).end, format!("{other} {{#{id}}}"));
}

/// Puts the anchor `go-1` at `at` for the second tab, summary or heading with the title `Go`.
fn number_if_repeated(title: &str, at: usize, repeats: &mut Slugger, out: &mut Rewrite) {
    if !out.dialect.numbers_tabs_with_headings {
        return;
    }
    let id = repeats.next(title);
    if id != Slugs::Github.slug(title) {
        out.replace(at..at, anchor(&id));
    }
}

fn component(text: &str, tag: &JsxTag<'_>, repeats: &mut Slugger, out: &mut Rewrite) {
    let after = &text[tag.span.end..];
    let content = after[..after.find('<').unwrap_or(0)].trim();
    let mut titles = Vec::new();
    match tag.name {
        "Accordion" | "Tab" | "Step" | "View" | "Update" => {
            titles.extend(["title", "label", "value"].iter().filter_map(|name| literal(tag, name)));
        }
        "Tabs" => {
            let items = tag.attributes.iter().filter(|attribute| attribute.name == "items");
            titles.extend(items.flat_map(|it| quoted_strings(it.value, &['"', '\''])));
        }
        "summary" | "Heading" | "h1" | "h2" | "h3" | "h4" => titles.push(content),
        "ParamField" | "Param" | "ResponseField" => {
            let keys = ["name", "query", "path", "body", "header"];
            if let Some(name) = keys.iter().find_map(|key| literal(tag, key)) {
                out.replace(
                    tag.span.end..tag.span.end,
                    anchor(&format!("param-{}", kebab_case(name))),
                );
            }
        }
        "include"
            if tag.attributes.is_empty()
                && !text[tag.span.clone()].contains(" cwd")
                && content.ends_with(".mdx") =>
        {
            out.note_file(span_of(text, content), Role::Include);
        }
        name => out.notes.has_generated_content |= name == "include" || GENERATING.contains(&name),
    }
    if matches!(tag.name, "Tabs" | "summary") {
        for title in &titles {
            number_if_repeated(title, tag.span.end, repeats, out);
        }
    }
    let slugs =
        titles.iter().flat_map(|title| [Slugs::Github.slug(title), Slugs::Mintlify.slug(title)]);
    let mut slugs: Vec<_> = slugs.filter(|slug| !slug.is_empty()).collect();
    slugs.dedup();
    if !slugs.is_empty() {
        out.replace(
            tag.span.end..tag.span.end,
            slugs.iter().map(|it| anchor(it)).collect::<String>(),
        );
    }
}

fn literal<'a>(tag: &JsxTag<'a>, name: &str) -> Option<&'a str> {
    let quoted = tag.attributes.iter().find(|attribute| attribute.name == name)?.quoted()?;
    Some(&quoted[1..quoted.len() - 1])
}

fn anchor(id: &str) -> String {
    format!("<a id=\"{}\"/>", id.replace(['"', '`', '{', '}', '<', '>'], ""))
}

/// `user.firstName` and `user_first_name` both become `user-first-name`.
fn kebab_case(name: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_uppercase() && (previous.is_lowercase() || previous.is_ascii_digit()) {
            spaced.push(' ');
        }
        spaced.push(c);
        previous = c;
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_split_at_capitals_and_signs() {
        assert_eq!(kebab_case("user.firstName"), "user-first-name");
        assert_eq!(kebab_case("--max_size"), "max-size");
    }
}
