//! Blocks of HTML, as Python-Markdown and kramdown read them.
//!
//! In CommonMark a block of HTML ends at a blank line. In these two it ends at its closing tag, and
//! an element with the attribute `markdown` holds Markdown. So each stretch of raw HTML is made
//! into one CommonMark block, and every other tag is kept from opening a block.

use super::{FILLER, FenceTracker, Rewrite, indentation};
use crate::extract::html::pieces::{HtmlPiece, pieces_from};
use crate::extract::markdown::dialect::HtmlBlocks;
use crate::extract::markdown::raw_html::{is_listed, tag_name};

/// Put before a stretch of raw HTML, so that CommonMark opens a block whatever its first tag is.
pub(in crate::extract::markdown) const RAW_BLOCK_OPENER: &str = "<div raw>";

const PYTHON_BLOCKS: &str = "address article aside blockquote body canvas center colgroup dd \
    details div dl dt fieldset figcaption figure footer form group h1 h2 h3 h4 h5 h6 header hgroup \
    hr html iframe legend li main map math menu nav noscript object ol option output p progress \
    section summary table tbody td tfoot th thead tr ul video";
/// kramdown takes every other element for a block.
const KRAMDOWN_SPANS: &str = "a abbr acronym b bdo big br button cite code del dfn em i img input \
    ins kbd label mark option q rb rbc rp rt rtc ruby samp select small span strong sub sup time \
    tt u var";
const VOID: &str = "area base br col embed hr img input link meta param source track wbr";
/// CommonMark too reads these up to their closers.
const VERBATIM: [(&str, &str); 5] = [
    ("<!--", "-->"),
    ("<pre", "</pre>"),
    ("<script", "</script>"),
    ("<style", "</style>"),
    ("<textarea", "</textarea>"),
];
/// How many unclosed elements a closing tag may close with its own.
const MAX_UNCLOSED: usize = 64;

pub(super) fn python(text: &str, out: &mut Rewrite) {
    HtmlBlockFinder { text, out, rules: HtmlBlocks::Python, open: Vec::new(), margin: "" }.run();
}

pub(super) fn kramdown(text: &str, out: &mut Rewrite) {
    HtmlBlockFinder { text, out, rules: HtmlBlocks::Kramdown, open: Vec::new(), margin: "" }.run();
}

pub(super) fn all_markdown(text: &str, out: &mut Rewrite) {
    HtmlBlockFinder { text, out, rules: HtmlBlocks::AllMarkdown, open: Vec::new(), margin: "" }
        .run();
}

/// Whether the line before ends in `[label]:` or `[text](`, so that `<a.md>` is a destination.
fn expects_destination(before: &str) -> bool {
    let Some(above) = before.trim_end_matches([' ', '\t', '>']).strip_suffix('\n') else {
        return false;
    };
    let above = above.trim_end_matches([' ', '\t', '\r']);
    above.ends_with("]:") || above.ends_with("](")
}

/// True for `<!-- new --> See [a](b).`, which CommonMark would take for a block of HTML.
fn begins_paragraph_with_comment(line: &str) -> bool {
    let rest = line.strip_prefix("<!--").and_then(|comment| comment.split_once("-->"));
    rest.is_some_and(|(_, rest)| rest.trim_start().starts_with(|c| c != '<'))
}

struct OpenElement<'a> {
    name: &'a str,
    holds_markdown: bool,
}

struct HtmlBlockFinder<'a> {
    text: &'a str,
    out: &'a mut Rewrite,
    rules: HtmlBlocks,
    open: Vec<OpenElement<'a>>,
    /// The indentation of the outermost open element.
    margin: &'a str,
}

impl<'a> HtmlBlockFinder<'a> {
    fn run(&mut self) {
        let mut fences = FenceTracker::default();
        let mut at = 0;
        while let Some(length) = self.line_length(at) {
            let line = &self.text[at..at + length];
            let is_whole_line = at == 0 || self.text[..at].ends_with('\n');
            at = if is_whole_line && fences.is_code(line) {
                at + length
            } else {
                self.step(at, line)
            };
        }
    }

    /// A line is taken in parts, so that one with many blocks is not searched again for each.
    fn line_length(&self, at: usize) -> Option<usize> {
        const LONGEST_PART: usize = 4096;
        let part = &self.text[at..self.text.ceil_char_boundary(at + LONGEST_PART)];
        part.split_inclusive('\n').next().map(str::len)
    }

    /// Reads a line of Markdown, or the rest of one. Returns the offset at which to go on.
    fn step(&mut self, at: usize, line: &'a str) -> usize {
        let indent = indentation(line);
        let content = &line[indent.len()..];
        let start = at + indent.len();
        let after_marks = content.trim_start_matches(['>', '-', '*', ' ']);
        let first_tag = content.len() - after_marks.len();
        if begins_paragraph_with_comment(after_marks) {
            self.out.insert(start + first_tag, FILLER);
        }
        if let Some(end) = self.verbatim_end(start) {
            return end;
        }
        let may_be_block = self.may_be_block(indent);
        let name = tag_name(content);
        if may_be_block && self.opens_block(content, name) {
            if self.open.is_empty() {
                self.margin = indent;
            }
            return self.raw_html(start, indent);
        }
        let closer = if may_be_block { self.closer_in(content) } else { None };
        let first_name = tag_name(after_marks);
        // Only kramdown finds blocks of HTML after the mark of a quotation or a list item.
        let is_block_after_marks = self.rules == HtmlBlocks::Kramdown
            && first_tag > 0
            && !is_listed(KRAMDOWN_SPANS, first_name);
        if !first_name.is_empty()
            && !is_block_after_marks
            && closer != Some(first_tag)
            && !expects_destination(&self.text[..start + first_tag])
        {
            self.out.insert(start + first_tag, FILLER);
        }
        match closer {
            Some(offset) => self.raw_html(start + offset, indent),
            None => at + line.len(),
        }
    }

    /// Whether a tag with this indentation can open or close a block.
    fn may_be_block(&self, indent: &str) -> bool {
        match self.rules {
            // Python-Markdown looks for blocks before it knows of lists and admonitions.
            HtmlBlocks::Python => is_shallow(indent),
            _ => {
                self.open.is_empty()
                    || is_shallow(indent.strip_prefix(self.margin).unwrap_or_default())
            }
        }
    }

    /// The end of a comment, `<pre>`, script or style sheet that begins at `start`.
    fn verbatim_end(&self, start: usize) -> Option<usize> {
        let rest = &self.text[start..];
        let (_, closer) = VERBATIM.iter().find(|(opener, _)| {
            rest.starts_with(opener) && (*opener == "<!--" || tag_name(rest) == &opener[1..])
        })?;
        Some(rest.find(closer).map_or(self.text.len(), |length| start + length + closer.len()))
    }

    fn opens_block(&self, content: &str, name: &str) -> bool {
        let is_start_tag = !name.is_empty()
            && !content.starts_with("</")
            && content[1 + name.len()..].starts_with([' ', '\t', '\r', '\n', '/', '>']);
        is_start_tag
            && match self.rules {
                HtmlBlocks::Python => is_listed(PYTHON_BLOCKS, name),
                HtmlBlocks::Kramdown => !is_listed(KRAMDOWN_SPANS, name),
                HtmlBlocks::CommonMark | HtmlBlocks::AllMarkdown => false,
            }
    }

    /// Where the line closes the element whose Markdown is being read.
    fn closer_in(&self, content: &str) -> Option<usize> {
        let name = self.open.last()?.name;
        content.match_indices("</").map(|(at, _)| at).find(|&at| {
            let is_in_code = content[..at].matches('`').count() % 2 == 1;
            tag_name(&content[at..]).eq_ignore_ascii_case(name) && !is_in_code
        })
    }

    /// Makes a block of the HTML from `start` up to the next Markdown, and returns its end.
    /// What is added has the line's `indent`, which keeps the block in its list item.
    fn raw_html(&mut self, start: usize, indent: &str) -> usize {
        let end = match self.raw_html_end(start) {
            Ok(end) => end,
            Err(reached) => {
                // A template may close the element. CommonMark's rules are the safer guess.
                self.open.clear();
                return reached;
            }
        };
        self.out.replace(start..start, format!("\n\n{indent}{RAW_BLOCK_OPENER}"));
        let mut at = start;
        for line in self.text[start..end].split_inclusive('\n') {
            if line.trim().is_empty() {
                self.out.replace(at..at, format!("{indent}{FILLER}"));
            }
            at += line.len();
        }
        self.out.replace(end..end, format!("\n\n{indent}{FILLER}"));
        end
    }

    /// The error is how far the search got without finding the end.
    fn raw_html_end(&mut self, start: usize) -> Result<usize, usize> {
        for piece in pieces_from(self.text.as_bytes(), start) {
            let end = match piece {
                HtmlPiece::Start(tag) => {
                    let name = &self.text[tag.name.clone()];
                    if !tag.self_closing && !is_listed(VOID, name) {
                        // In Python-Markdown, nothing inside a raw element is Markdown.
                        let holds_markdown = asks_for_markdown(&self.text[tag.name.end..tag.end])
                            && (self.rules != HtmlBlocks::Python || self.is_in_markdown());
                        self.open.push(OpenElement { name, holds_markdown });
                    }
                    tag.end
                }
                HtmlPiece::End(tag) => {
                    self.close(&self.text[tag.name]);
                    tag.end
                }
                HtmlPiece::Text(span) if self.leaves_margin(&self.text[span.clone()]) => {
                    return Err(span.start);
                }
                HtmlPiece::Text(_) | HtmlPiece::Declaration(_) => continue,
            };
            if self.is_in_markdown() {
                return Ok(end);
            }
        }
        Err(self.text.len())
    }

    fn is_in_markdown(&self) -> bool {
        self.open.last().is_none_or(|element| element.holds_markdown)
    }

    fn close(&mut self, name: &str) {
        let mut innermost_first = self.open.iter().rev().take(MAX_UNCLOSED);
        if let Some(depth) = innermost_first.position(|open| open.name.eq_ignore_ascii_case(name)) {
            self.open.truncate(self.open.len() - depth - 1);
        }
    }

    /// Deeply indented HTML is in a list item or a code sample, and cannot reach beyond that.
    fn leaves_margin(&self, text: &str) -> bool {
        !is_shallow(self.margin)
            && (text.split('\n').skip(1))
                .any(|line| !line.trim().is_empty() && is_shallow(indentation(line)))
    }
}

fn is_shallow(indent: &str) -> bool {
    indent.len() < 4 && !indent.contains('\t')
}

/// Whether a tag's attributes include `markdown`, as in `<div markdown="1">`.
pub(super) fn asks_for_markdown(attributes: &str) -> bool {
    attributes.trim_end_matches('>').split_whitespace().any(|attribute| {
        attribute == "markdown" || (attribute.starts_with("markdown=") && !attribute.contains('0'))
    })
}
