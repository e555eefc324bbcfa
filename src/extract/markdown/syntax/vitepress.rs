//! What VitePress adds to Markdown: includes, snippets, and Vue's scripts and components.

use std::ops::Range;

use super::imports::PageImports;
use super::{Rewrite, prose_lines, span_of};
use crate::extract::config::{Config, ConfigNode};
use crate::extract::jsx::{BracePairs, JsxTag};
use crate::extract::markdown::inclusion::{Inclusion, LineRange, Selection};
use crate::extract::markdown::{FilePurpose, FileUse, Form};
use crate::extract::{Link, Role};

/// Vue hands the files that these elements name to the bundler.
const BUNDLED_TAGS: [&str; 5] = ["img", "video", "source", "image", "use"];

pub(super) fn note_files(text: &str, out: &mut Rewrite) {
    let braces = BracePairs::in_parts(text, []);
    let mut imports = PageImports::default();
    let mut reached = 0;
    for line in prose_lines(text) {
        if let Some(argument) = line.strip_prefix("<<<") {
            snippet(text, argument.trim(), out);
            continue;
        }
        if let Some(path) = code_import(line) {
            out.notes.forms.push((span_of(text, path), Form::File));
            continue;
        }
        for outside_code in line.split('`').step_by(2) {
            includes(text, outside_code, out);
            links_left_as_written(text, outside_code, out);
            for (at, _) in outside_code.match_indices('<') {
                let start = span_of(text, outside_code).start + at;
                if start >= reached
                    && let Some(tag) = JsxTag::at(text, start, &braces)
                {
                    reached = element(text, &tag, line.starts_with('<'), &mut imports, out);
                }
            }
        }
    }
    imports.finish(text, out);
}

/// Returns the offset up to which the text holds no other tag.
fn element<'a>(
    text: &'a str,
    tag: &JsxTag<'a>,
    is_block: bool,
    imports: &mut PageImports<'a>,
    out: &mut Rewrite,
) -> usize {
    let written = &text[tag.span.clone()];
    if written.starts_with("<script") {
        let rest = &text[tag.span.end..];
        let code = &rest[..rest.find("</script>").unwrap_or(rest.len())];
        out.notes.has_generated_content |= !imports.read(code);
        return tag.span.end + code.len();
    }
    if BUNDLED_TAGS.contains(&tag.name) {
        out.notes.forms.push((tag.span.clone(), Form::Bundled));
    }
    if is_block && (tag.is_component() || tag.name.contains('-') || tag.name == "component") {
        imports.add_block_component(tag.name);
        imports.add_block_code(written);
    }
    imports.add_tag(tag.name);
    out.notes.has_generated_content |=
        tag.attributes.iter().any(|it| matches!(it.name, ":id" | "v-bind:id" | "v-html"));
    tag.span.end
}

/// `<!--@include: path-->`, where `#region` or `{3,8}` may follow the path.
fn includes(text: &str, prose: &str, out: &mut Rewrite) {
    for after_opener in prose.split("<!--").skip(1) {
        let Some((comment, _)) = after_opener.split_once("-->") else { continue };
        let Some(argument) = comment.trim().strip_prefix("@include:").map(str::trim) else {
            continue;
        };
        let path = argument.split(['#', '{']).next().unwrap_or_default();
        let selection = selection(&argument[path.len()..]);
        if let Some(span) = note_path(text, path, Role::Include, out) {
            out.notes.inclusions.push((span, Inclusion { selection, is_rebased: false }));
        }
    }
}

/// `wanted` is what follows the path. Lines that are counted within a region select all of it here.
fn selection(wanted: &str) -> Selection {
    let (region, lines) = wanted.split_once('{').unwrap_or((wanted, ""));
    if let Some(name) = region.strip_prefix('#') {
        return Selection::Region(name.to_owned());
    }
    let ends = lines.trim_end_matches('}').split_once(',');
    let range = ends.and_then(|(first, last)| LineRange::parse(first, last));
    range.map_or(Selection::Whole, |range| Selection::Lines(vec![range]))
}

/// The buttons, cards and pictures that the front matter gives to a page with `layout: home`.
pub(in crate::extract::markdown) fn home_page_links(page: &str) -> Vec<Link<'static>> {
    if !page.contains("layout:") {
        return Vec::new();
    }
    let front_matter = Config::from_front_matter(page).unwrap_or_default();
    if front_matter.text("layout") != Some("home") {
        return Vec::new();
    }
    let root = front_matter.root();
    let lists = ["hero.actions", "features"].into_iter().filter_map(|keys| root.at(keys));
    let items = Vec::from_iter(lists.flat_map(ConfigNode::list_items));
    // With a `target`, the browser follows the link, and may find another site on the same host.
    let buttons = items.iter().filter(|item| item.at("target").is_none());
    let buttons = buttons.filter_map(|item| item.text_at("link")?.link(Role::Click));
    let icons = items.iter().flat_map(|item| {
        ["icon.src", "icon.light", "icon.dark"].into_iter().filter_map(|keys| item.text_at(keys))
    });
    let hero = ["hero.image", "hero.image.src", "hero.image.light", "hero.image.dark"];
    let pictures = hero.into_iter().filter_map(|keys| root.text_at(keys)).chain(icons);
    let links = buttons.chain(pictures.filter_map(|text| text.link(Role::Asset)));
    let links = links.filter(|link| !link.href.is_empty()).map(|link| Link {
        href: link.href.into_owned().into(),
        span: link.span,
        syntax: link.syntax,
        role: link.role,
    });
    links.collect()
}

/// `<<< path`, where `#region`, `{3,8 ts}` and `[title]` may follow the path.
fn snippet(text: &str, argument: &str, out: &mut Rewrite) {
    let untitled = argument.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let untitled = untitled.map_or(argument, |(before_title, _)| before_title);
    let path = untitled.split(['#', '{']).next().unwrap_or_default().trim_end();
    // `<<<<<<<` marks a conflict.
    if !path.starts_with('<') {
        note_path(text, path, Role::Reference, out);
    }
}

/// The path in VuePress' `@[code{3-8} js](path)`, which Markdown takes for a link's destination.
fn code_import(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix("@[code")?.split_once("](")?.1.strip_suffix(')')
}

/// Returns the span of the link.
fn note_path(text: &str, written: &str, role: Role, out: &mut Rewrite) -> Option<Range<usize>> {
    // VitePress appends the path to a folder, so a slash in front means nothing.
    let path = written.trim_start_matches('@').trim_start_matches('/');
    if path.is_empty() {
        return None;
    }
    let file_use = FileUse { purpose: FilePurpose::Shown, follows_alias: written.starts_with('@') };
    out.note_used_file(span_of(text, path), role, file_use);
    Some(span_of(text, path))
}

/// VitePress adds no `.html` to `[a](b){target="_self"}` and `[a](b){download}`.
fn links_left_as_written(text: &str, prose: &str, out: &mut Rewrite) {
    for after_text in prose.split("](").skip(1) {
        if let Some((destination, after)) = after_text.split_once(')')
            && let Some((list, _)) = after.strip_prefix('{').and_then(|it| it.split_once('}'))
            && (list.contains("target") || list.contains("download"))
        {
            out.notes.forms.push((span_of(text, destination), Form::Prefixed));
        }
    }
}
