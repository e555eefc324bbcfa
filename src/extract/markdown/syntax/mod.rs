//! Passes that rewrite a dialect's own syntax as CommonMark with the same links and headings.

mod blocks;
mod classic;
mod components;
mod docsify;
mod gitbook;
mod html_blocks;
mod imports;
mod includes;
mod jsx;
mod leniencies;
pub(super) mod liquid;
mod mdx;
pub(super) mod mkdocs;
pub(super) mod myst;
mod quarto;
mod repeated_definitions;
pub(super) mod shortcodes;
pub(super) mod vitepress;
mod wiki;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use self::html_blocks::RAW_BLOCK_OPENER;
use super::dialect::{Dialect, HtmlBlocks, Templates};
use super::{AnchorPattern, FileUse, Form, Inclusion};
use crate::extract::Role;
use crate::extract::spans::span_of;

/// Stands for text that only a build can know. It is a private-use character, so CommonMark takes
/// it for a letter.
pub(super) const COMPUTED: &str = "\u{e000}";
/// Put before a tag at the start of a line, so that the text after the tag is still Markdown.
pub(super) const FILLER: &str = "\u{e001}";

/// Stands for a destination that a pass has noted as a link of its own.
pub(super) const NOTED: &str = "\u{e00f}";

pub(super) type Replacement = (Range<usize>, Cow<'static, str>);
type Pass = fn(&str, &mut Rewrite);

/// Whether a template writes a part of the text.
pub(super) fn has_computed_part(text: &str) -> bool {
    !text.is_ascii() && text.contains(COMPUTED)
}

#[derive(Default)]
pub(super) struct Rewrite {
    pub dialect: Dialect,
    /// In order and apart.
    pub edits: Vec<Replacement>,
    pub notes: Notes,
}

/// What a pass learns besides its edits.
#[derive(Default)]
pub(super) struct Notes {
    /// The links that are not written as Markdown or HTML, such as the paths of included files.
    pub files: Vec<(Range<usize>, Role)>,
    pub forms: Vec<(Range<usize>, Form)>,
    pub file_uses: Vec<(Range<usize>, FileUse)>,
    pub global_components: Vec<String>,
    pub aliased_modules: Vec<String>,
    pub examples: Vec<Range<usize>>,
    pub has_generated_content: bool,
    pub anchor_patterns: Vec<AnchorPattern>,
    pub inclusions: Vec<(Range<usize>, Inclusion)>,
}

impl Rewrite {
    fn replace(&mut self, span: Range<usize>, new: impl Into<Cow<'static, str>>) {
        self.edits.push((span, new.into()));
    }

    fn insert(&mut self, at: usize, new: &'static str) {
        self.replace(at..at, new);
    }

    fn remove_example(&mut self, span: Range<usize>) {
        self.notes.examples.push(span.clone());
        self.replace(span, "");
    }

    fn note_used_file(&mut self, path: Range<usize>, role: Role, file_use: FileUse) {
        self.notes.file_uses.push((path.clone(), file_use));
        self.note_file(path, role);
    }

    fn note_file(&mut self, path: Range<usize>, role: Role) {
        self.note_link(path, role, Form::File);
    }

    fn note_link(&mut self, span: Range<usize>, role: Role, form: Form) {
        self.notes.forms.push((span.clone(), form));
        self.notes.files.push((span, role));
    }
}

impl Notes {
    pub(super) fn append(&mut self, more: Self, map: impl Fn(Range<usize>) -> Range<usize>) {
        self.files.extend(more.files.into_iter().map(|(span, role)| (map(span), role)));
        self.forms.extend(more.forms.into_iter().map(|(span, form)| (map(span), form)));
        self.file_uses.extend(more.file_uses.into_iter().map(|(span, it)| (map(span), it)));
        self.global_components.extend(more.global_components);
        self.aliased_modules.extend(more.aliased_modules);
        self.examples.extend(more.examples.into_iter().map(&map));
        self.inclusions.extend(more.inclusions.into_iter().map(|(span, how)| (map(span), how)));
        self.anchor_patterns.extend(more.anchor_patterns);
        self.has_generated_content |= more.has_generated_content;
    }
}

/// The passes for this file, in the order in which they run.
pub(super) fn passes(dialect: &Dialect, file: &str) -> impl Iterator<Item = Pass> + use<> {
    let html_blocks = match dialect.html_blocks {
        // A page can turn the option on for itself, or have Liquid render a part of a block.
        HtmlBlocks::Kramdown
            if file.contains("parse_block_html") || file.contains("markdownify") =>
        {
            HtmlBlocks::AllMarkdown
        }
        html_blocks => html_blocks,
    };
    let passes: [(bool, Pass); _] = [
        (true, leniencies::trailing_tabs),
        (true, leniencies::capital_closers),
        (dialect.mkdocs.is_some_and(|it| it.include_tags.is_some()), mkdocs::include_tags),
        (dialect.mkdocs.is_some_and(|it| it.snippets) && file.contains("8<-"), mkdocs::snippets),
        (dialect.mkdocs.is_some_and(|it| it.brace_includes), mkdocs::brace_includes),
        (dialect.mkdocs.is_some() && file.contains(":::"), mkdocs::note_references),
        (matches!(dialect.templates, Templates::Jekyll | Templates::Braces), liquid::tags),
        (dialect.templates == Templates::Hugo, shortcodes::rewrite),
        (dialect.templates == Templates::Myst, myst::rewrite),
        (dialect.templates == Templates::MdBook, includes::mdbook),
        (dialect.templates == Templates::VitePress, vitepress::note_files),
        (dialect.templates == Templates::GitBook, gitbook::blocks),
        (dialect.templates == Templates::Quarto, quarto::shortcodes),
        (dialect.templates == Templates::Docsify, docsify::options),
        (dialect.templates == Templates::Wiki, wiki::links),
        (dialect.docs_components, components::anchors_and_includes),
        (dialect.colons_end_fences, blocks::close_open_fences),
        (dialect.mdx, mdx::rewrite),
        (dialect.tab_anchors, mkdocs::note_tabs),
        (dialect.indented_blocks, blocks::indented),
        (dialect.colon_blocks, blocks::colons),
        (dialect.classic, classic::spaced_destinations),
        (dialect.classic, classic::lines),
        (dialect.definitions_end_paragraphs, classic::definitions),
        (dialect.classic && html_blocks == HtmlBlocks::CommonMark, classic::markdown_attributes),
        (html_blocks == HtmlBlocks::Python, html_blocks::python),
        (html_blocks == HtmlBlocks::Kramdown, html_blocks::kramdown),
        (html_blocks == HtmlBlocks::AllMarkdown, html_blocks::all_markdown),
        (dialect.last_definition_wins && file.contains("]:"), repeated_definitions::keep_last),
    ];
    passes.into_iter().filter_map(|(is_on, pass)| is_on.then_some(pass))
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether only spaces and quotation marks stand between the start of its line and `at`.
fn begins_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t', '>']);
    before.is_empty() || before.ends_with('\n')
}

/// Follows fenced code from line to line.
#[derive(Default)]
struct FenceTracker<'a> {
    opener: Option<&'a str>,
}

impl<'a> FenceTracker<'a> {
    /// Whether the line is a fence or lies between two.
    fn is_code(&mut self, line: &'a str) -> bool {
        let content = match self.opener {
            Some(_) => line.trim_start_matches([' ', '\t', '>']),
            None => line.trim_start_matches(is_marker),
        };
        let mark = if content.starts_with('~') { '~' } else { '`' };
        let info = content.trim_start_matches(mark);
        let fence = &content[..content.len() - info.len()];
        match self.opener {
            Some(opener) if fence.starts_with(opener) && info.trim().is_empty() => {
                self.opener = None
            }
            Some(_) => {}
            None if fence.len() >= 3 && (mark == '~' || !info.contains('`')) => {
                self.opener = Some(fence);
            }
            None => return false,
        }
        true
    }
}

/// The lines that are not fenced code, without the space around them.
fn prose_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut fences = FenceTracker::default();
    text.lines().filter(move |line| !fences.is_code(line)).map(str::trim)
}

/// Whether it can be a part of the marks that open a list item or a quotation.
fn is_marker(c: char) -> bool {
    matches!(c, '0'..='9' | ' ' | '\t' | '>' | '-' | '*' | '+' | '.' | ')')
}
