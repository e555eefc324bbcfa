//! MDX: imports, expressions and components, and no indented code.

use super::jsx::{self, Braces};
use super::{COMPUTED, FILLER, Fences, Rewrite};

pub(super) fn rewrite(text: &str, out: &mut Rewrite) {
    let mut reader =
        Reader { text, at: 0, out, braces: Braces::new(text), unclosed_code: Vec::new() };
    let mut fences = Fences::default();
    // Docusaurus runs what a fence with this name holds.
    let mut in_live_fence = false;
    let mut follows_blank = true;
    while let Some(line) = text[reader.at..].split_inclusive('\n').next() {
        let (start, content) = (reader.at, line.trim());
        let is_live_fence = fences.opener.is_none()
            && content.starts_with("```")
            && content.trim_matches('`') == if in_live_fence { "" } else { "mdx-code-block" };
        in_live_fence ^= is_live_fence;
        let is_code = is_live_fence || fences.is_code(line);
        if is_code {
            reader.at += line.len();
            reader.out.remove_example(start..start + line.trim_end().len());
        } else if follows_blank && (line.starts_with("import ") || line.starts_with("export ")) {
            reader.module_code();
        } else {
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            if indent > 0 {
                reader.out.replace(start..start + indent, "");
            }
            reader.at += indent;
            reader.rest_of_line();
        }
        follows_blank = is_code || content.is_empty();
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    out: &'a mut Rewrite,
    braces: Braces,
    /// Lengths of backtick runs, each with the offset up to which no run closes it.
    unclosed_code: Vec<(usize, usize)>,
}

impl Reader<'_> {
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
            let is_theme = line.contains("@theme/") || line.contains("@docusaurus/");
            self.out.notes.has_generated_content |= line.contains(" from ") && !is_theme;
            self.at += line.len();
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
                [b'{', ..] => self.expression(),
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
        let run = |text: &str| text.len() - text.trim_start_matches('`').len();
        let length = run(&self.text[self.at..]);
        self.at += length;
        self.unclosed_code.retain(|&(_, until)| until > self.at);
        if self.unclosed_code.iter().any(|&(unclosed, _)| unclosed == length) {
            return;
        }
        let mut at = self.at;
        while let Some(skipped) = self.text[at..].find(['`', '\n']) {
            at += skipped;
            let found = run(&self.text[at..]);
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

    fn expression(&mut self) {
        let Some(end) = self.braces.end(self.at) else { return self.at += 1 };
        let span = self.at..end;
        let code = self.text[self.at + 1..end - 1].trim();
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

    fn tag(&mut self, line_start: usize) {
        let before = &self.text[line_start..self.at];
        let is_destination = before.ends_with("](") || before.ends_with("]: ");
        let tag = if is_destination { None } else { jsx::tag(self.text, self.at, &self.braces) };
        let Some(tag) = tag else { return self.at += 1 };
        if before.bytes().rev().all(|byte| byte.is_ascii_digit() || b" >-*+.".contains(&byte)) {
            self.out.insert(self.at, FILLER);
        }
        self.at = tag.end;
        tag.write_as_html(self.text, self.out);
    }
}
