//! What VitePress adds to Markdown: includes, snippets, and Vue's scripts and components.

use super::imports::PageImports;
use super::{Rewrite, prose_lines, span_of};
use crate::extract::Role;
use crate::extract::jsx::{BracePairs, JsxTag};
use crate::extract::markdown::{FilePurpose, FileUse, Form};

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
        if path == argument {
            note_path(text, path, Role::Include, out);
        } else {
            note_path(text, path, Role::Reference, out);
            out.notes.has_generated_content = true;
        }
    }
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

fn note_path(text: &str, written: &str, role: Role, out: &mut Rewrite) {
    // VitePress appends the path to a folder, so a slash in front means nothing.
    let path = written.trim_start_matches('@').trim_start_matches('/');
    if !path.is_empty() {
        let file_use =
            FileUse { purpose: FilePurpose::Shown, follows_alias: written.starts_with('@') };
        out.note_used_file(span_of(text, path), role, file_use);
    }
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
