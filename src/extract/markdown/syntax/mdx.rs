//! MDX: imports, expressions and components, and no indented code.

use super::imports::PageImports;
use super::{COMPUTED, FILLER, FenceTracker, Rewrite, jsx};
use crate::extract::jsx::{BracePairs, JsxTag};

pub(super) fn rewrite(text: &str, out: &mut Rewrite) {
    let mut rewriter = MdxRewriter {
        text,
        at: 0,
        out,
        braces: braces_outside_code(text),
        imports: PageImports::default(),
        unclosed_code: Vec::new(),
    };
    let mut fences = FenceTracker::default();
    // Docusaurus runs what a fence with this name holds.
    let mut in_live_fence = false;
    let mut follows_blank = true;
    while let Some(line) = text[rewriter.at..].split_inclusive('\n').next() {
        let start = rewriter.at;
        let content = line.trim();
        let is_live_fence = fences.opener.is_none()
            && content.starts_with("```")
            && content.trim_matches('`') == if in_live_fence { "" } else { "mdx-code-block" };
        in_live_fence ^= is_live_fence;
        let is_code = is_live_fence || fences.is_code(line);
        if is_code {
            rewriter.at += line.len();
            rewriter.out.remove_example(start..start + line.trim_end().len());
        } else if follows_blank && (line.starts_with("import ") || line.starts_with("export ")) {
            rewriter.module_code();
        } else {
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            if indent > 0 {
                rewriter.out.replace(start..start + indent, "");
            }
            rewriter.at += indent;
            rewriter.rest_of_line();
        }
        follows_blank = is_code || content.is_empty() || content.starts_with('#');
    }
    rewriter.imports.finish(text, rewriter.out);
}

fn braces_outside_code(text: &str) -> BracePairs {
    let mut fences = FenceTracker::default();
    let lines =
        text.lines().filter(|line| line.contains("mdx-code-block") || !fences.is_code(line));
    BracePairs::in_parts(text, lines)
}

struct MdxRewriter<'a> {
    text: &'a str,
    at: usize,
    out: &'a mut Rewrite,
    braces: BracePairs,
    imports: PageImports<'a>,
    /// Lengths of backtick runs, each with the offset up to which no run closes it.
    unclosed_code: Vec<(usize, usize)>,
}

impl MdxRewriter<'_> {
    /// Imports and exports go on to a blank line outside braces.
    fn module_code(&mut self) {
        let start = self.at;
        let mut open_until = 0;
        for line in self.text[start..].split_inclusive('\n') {
            if line.trim().is_empty() && self.at >= open_until {
                break;
            }
            let ends = line.match_indices('{').filter_map(|(at, _)| self.braces.end(self.at + at));
            open_until = ends.fold(open_until, usize::max);
            self.at += line.len();
        }
        let code = &self.text[start..self.at];
        if !self.imports.read(code) {
            self.out.notes.has_generated_content |= code.contains(" from ");
        }
        // A component that the page defines may draw an imported one.
        if let Some((_, exported)) = code.split_once("export ") {
            self.imports.add_block_code(exported);
            self.out.notes.has_generated_content |=
                exported.contains(" from ") && exported.contains(".md");
        }
        self.out.replace(start..self.at, "");
    }

    /// An expression, a tag or a code span may take it to a later line.
    fn rest_of_line(&mut self) {
        let line_start = self.at;
        while let Some(skipped) = self.text[self.at..].find(['\n', '\\', '`', '{', '<']) {
            self.at += skipped;
            let rest = &self.text[self.at..];
            match rest.as_bytes() {
                [b'\n', ..] => return self.at += 1,
                [b'\\', next, ..] if next.is_ascii_punctuation() => self.at += 2,
                [b'`', ..] => self.code_span(),
                [b'{', ..] => self.expression(line_start),
                [b'<', b'!', b'-', b'-', ..] => {
                    self.at += rest.find("-->").map_or(rest.len(), |end| end + "-->".len());
                }
                [b'<', ..] => self.tag(line_start),
                _ => self.at += 1,
            }
        }
        self.at = self.text.len();
    }

    fn code_span(&mut self) {
        let length = leading_backticks(&self.text[self.at..]);
        self.at += length;
        self.unclosed_code.retain(|&(_, until)| until > self.at);
        if self.unclosed_code.iter().any(|&(unclosed, _)| unclosed == length) {
            return;
        }
        let mut at = self.at;
        while let Some(skipped) = self.text[at..].find(['`', '\n']) {
            at += skipped;
            let found = leading_backticks(&self.text[at..]);
            if found == length {
                return self.at = at + length;
            }
            let next_line = || self.text[at + 1..].trim_start_matches([' ', '\t', '\r']);
            if found == 0 && (next_line().starts_with('\n') || next_line().starts_with("```")) {
                return self.unclosed_code.push((length, at));
            }
            at += found.max(1);
        }
        self.unclosed_code.push((length, self.text.len()));
    }

    fn expression(&mut self, line_start: usize) {
        let Some(end) = self.comment_end().or_else(|| self.braces.end(self.at)) else {
            return self.at += 1;
        };
        let span = self.at..end;
        let code = self.text[self.at + 1..end - 1].trim();
        if self.at == line_start {
            self.imports.add_block_code(code);
        }
        self.at = end;
        match code.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")).map(str::trim) {
            Some(id) if id.starts_with('#') && !id.contains(char::is_whitespace) => {
                self.out.replace(span, format!("{{{id}}}"));
            }
            Some(switch @ ("linkproof-off" | "linkproof-on")) => {
                self.out.replace(span, format!("{FILLER}<!--{switch}-->"));
            }
            Some(_) => self.out.remove_example(span),
            None if code.starts_with('#') => {}
            None => self.out.replace(span, COMPUTED),
        }
    }

    /// A comment may end on the last line of a fence that it holds, which then looks unclosed.
    fn comment_end(&self) -> Option<usize> {
        let rest = self.text[self.at..].strip_prefix("{/*")?;
        // The search stops at the next comment, so that unclosed ones are not read again and again.
        let (at, _) = rest
            .match_indices('*')
            .find(|&(at, _)| rest[at..].starts_with("*/") || rest[..at].ends_with("{/"))?;
        rest[at..].starts_with("*/}").then_some(self.at + "{/*".len() + at + "*/}".len())
    }

    fn tag(&mut self, line_start: usize) {
        let before = &self.text[line_start..self.at];
        let is_destination = before.ends_with("](") || before.ends_with("]: ");
        let tag = if is_destination { None } else { JsxTag::at(self.text, self.at, &self.braces) };
        let Some(tag) = tag else { return self.at += 1 };
        let begins_line =
            before.bytes().rev().all(|byte| byte.is_ascii_digit() || b" >-*+.".contains(&byte));
        if begins_line {
            self.out.insert(self.at, FILLER);
        }
        // A component in a sentence writes no heading, unless it is there to give an anchor.
        let may_name_anchor = tag.attributes.iter().any(|it| matches!(it.name, "name" | "anchor"));
        if begins_line || before.trim_end().ends_with('>') || may_name_anchor {
            self.imports.add_block_code(&self.text[tag.span.clone()]);
            if tag.is_component() {
                self.imports.add_block_component(tag.name);
            }
        }
        self.imports.add_tag(tag.name);
        self.at = tag.span.end;
        jsx::write_as_html(self.text, &tag, &self.braces, self.out);
    }
}

fn leading_backticks(text: &str) -> usize {
    text.len() - text.trim_start_matches('`').len()
}
