//! MyST's directives, roles and labels.

use std::ops::Range;

use super::{Rewrite, begins_line, span_of};
use crate::extract::Role;
use crate::extract::markdown::{Form, attributes};

/// Directives whose content is Markdown, in docutils, Sphinx and its common extensions.
const PROSE: &str = "admonition article-info attention button-link button-ref card card-carousel \
    caution compound container danger deprecated div dropdown epigraph error exercise figure \
    figure-md glossary grid grid-item grid-item-card group-tab highlights hint hlist important \
    list-table margin note only pull-quote rubric seealso sidebar solution tab tab-item tab-set \
    tabbed table tabs tip todo toggle topic versionadded versionchanged versionremoved warning";
/// Directives whose content is not Markdown, and that write no headings.
const CODE: &str = "code code-block code-cell code-tab contents csv-table digraph doctest graphviz \
    highlight image include index literalinclude math mermaid meta parsed-literal prompt raw-cell \
    sourcecode terminal testcode testoutput toctree uml youtube";

/// What the rest of a Sphinx project needs to know of one file.
#[derive(Debug, Default)]
pub(crate) struct MystOutline {
    /// The names by which any document can refer to a place in this one, as they are written.
    pub labels: Vec<String>,
    pub includes: Vec<MystInclude>,
    /// The entries of its toctrees.
    pub children: Vec<String>,
    /// The text of each `{eval-rst}`.
    pub restructured: Vec<String>,
    /// A directive that is not read may write headings or ids.
    pub has_unread_directive: bool,
}

#[derive(Debug, Default, Clone)]
pub(crate) struct MystInclude {
    pub path: String,
    /// Links of the included file that begin with this start at that file, and not at the page.
    pub relative_docs: Option<String>,
    pub relative_images: bool,
}

pub(crate) fn myst_outline(text: &str) -> MystOutline {
    read(text, &mut Rewrite::default())
}

pub(super) fn rewrite(text: &str, out: &mut Rewrite) {
    read(text, out);
}

/// Whether the lines of reStructuredText have no title, and only directives that write none. The
/// anchors of a program's objects are judged by their form.
fn writes_no_heading(lines: &[&str]) -> bool {
    const OBJECTS: &str =
        "currentmodule autoattribute autoclass autodata autoexception autofunction automethod";
    lines.iter().map(|line| line.trim()).all(|line| {
        match line.strip_prefix(".. ").and_then(|rest| rest.split_once("::")) {
            Some((name, _)) => {
                name != "include" && [PROSE, CODE, OBJECTS].iter().any(|it| is_among(it, name))
                    || name.ends_with(":example")
                    || name.ends_with(":run")
            }
            None => line.len() < 3 || !line.chars().all(|c| "=-~^*#+\"".contains(c)),
        }
    })
}

fn read(text: &str, out: &mut Rewrite) -> MystOutline {
    let mut reader = MystReader {
        text,
        out,
        outline: MystOutline::default(),
        has_glossary_list: text.contains("{.glossary}"),
    };
    reader.blocks(&Vec::from_iter(text.lines()), 0);
    reader.outline
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The line without its indentation and the marks of the lists and quotations that it is in.
fn content(line: &str) -> &str {
    let mut rest = line.trim_start_matches([' ', '\t', '>']);
    loop {
        let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let bullets: &[char] =
            if after_number == rest { &['-', '*', '+', ':'] } else { &['.', ')'] };
        match after_number.strip_prefix(bullets).and_then(|item| item.strip_prefix(' ')) {
            Some(item) => rest = item.trim_start(),
            None => return rest.trim_end(),
        }
    }
}

/// A block between two fences of backticks, tildes or colons.
struct FencedBlock<'a, 'lines> {
    /// The first line, from its fence on.
    opener: &'a str,
    info: &'a str,
    body: &'lines [&'a str],
    closer: Option<&'a str>,
}

impl<'a, 'lines> FencedBlock<'a, 'lines> {
    fn at_start(lines: &'lines [&'a str]) -> Option<Self> {
        let opener = content(lines[0]);
        let mark = opener.chars().next().filter(|c| matches!(c, '`' | '~' | ':'))?;
        let info = opener.trim_start_matches(mark);
        let fence = &opener[..opener.len() - info.len()];
        if fence.len() < 3 || mark == '`' && info.contains('`') {
            return None;
        }
        let indent = span_of(lines[0], opener).start;
        let length = lines[1..].iter().position(|line| {
            let rest = line.trim_start_matches([' ', '\t', '>']);
            rest.starts_with(fence)
                && line.len() - rest.len() < indent + 4
                && rest.trim_start_matches(mark).trim().is_empty()
        });
        let body = &lines[1..=length.unwrap_or(lines.len() - 1)];
        let closer = length.map(|length| content(lines[length + 1]));
        Some(Self { opener, info: info.trim(), body, closer })
    }

    fn line_count(&self) -> usize {
        1 + self.body.len() + usize::from(self.closer.is_some())
    }
}

/// The lines `:key: value`, or the YAML between two `---`, that a directive's body begins with.
#[derive(Default)]
struct DirectiveOptions<'a> {
    values: Vec<(&'a str, &'a str)>,
    line_count: usize,
}

impl<'a> DirectiveOptions<'a> {
    fn read(body: &[&'a str]) -> Self {
        let mut options = Self::default();
        let is_yaml = body.first().is_some_and(|line| content(line) == "---");
        for line in body {
            let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
            let is_option = line.starts_with(':') && !line.starts_with("::");
            if !is_yaml && !is_option {
                break;
            }
            options.line_count += 1;
            if let Some((key, value)) = line.trim_start_matches(':').split_once(':') {
                options.values.push((key, value.trim().trim_matches(['"', '\''])));
            } else if line == "---" && options.line_count > 1 {
                break;
            }
        }
        options
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        Some(self.values.iter().find(|(key, _)| *key == name)?.1)
    }
}

struct MystReader<'a, 'out> {
    text: &'a str,
    out: &'out mut Rewrite,
    outline: MystOutline,
    has_glossary_list: bool,
}

impl<'a> MystReader<'a, '_> {
    /// Real pages nest three or four directives. This bounds the recursion.
    const DEEPEST: usize = 32;

    fn span(&self, part: &str) -> Range<usize> {
        span_of(self.text, part)
    }

    fn blocks(&mut self, mut lines: &[&'a str], depth: usize) {
        while let Some(&line) = lines.first() {
            let start = content(line);
            let label = start.strip_prefix('(').and_then(|rest| rest.strip_suffix(")="));
            let mut taken = 1;
            if let Some(block) = FencedBlock::at_start(lines) {
                self.fenced(&block, depth);
                taken = block.line_count();
            } else if start.starts_with("<!--") {
                taken += lines.iter().take_while(|line| !line.contains("-->")).count();
            } else if let Some(label) = label {
                self.outline.labels.push(label.to_owned());
                self.out.replace(self.span(start), "");
            } else if start.starts_with('%') || start.starts_with("+++") {
                self.out.remove_example(self.span(start));
            } else if !start.is_empty() {
                // The terms of a definition list are labels if it has the class `glossary`.
                if self.has_glossary_list
                    && lines[1..].iter().take(2).any(|it| it.starts_with(": "))
                {
                    self.outline.labels.extend(lines.iter().take(2).map(|&line| line.to_owned()));
                }
                taken += lines[1..].iter().take_while(|line| continues_paragraph(line)).count();
                self.inline(self.span(line).start..self.span(lines[taken - 1]).end);
            }
            lines = lines.get(taken..).unwrap_or_default();
        }
    }

    fn fenced(&mut self, block: &FencedBlock<'a, '_>, depth: usize) {
        let has_colons = block.opener.starts_with(':');
        let directive = block.info.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let (name, argument) = match directive {
            Some((name, argument)) => (name.trim(), argument.trim()),
            None if has_colons => ("div", &block.info[..0]),
            None => return,
        };
        let options = DirectiveOptions::read(block.body);
        let body = &block.body[options.line_count..];
        self.note_options(&options);
        self.note_targets(name, argument, &options, body);

        // Colons are the fence for Markdown, so a directive that is not known holds some there.
        let is_code = is_among(CODE, name);
        let is_empty = body.iter().all(|line| line.trim().is_empty());
        let is_prose = is_among(PROSE, name)
            || name.contains(':') && !name.contains("auto")
            || has_colons && !is_code && !is_empty && !matches!(name, "raw" | "eval-rst");
        let is_harmless_rst = name == "eval-rst" && writes_no_heading(body);
        self.outline.has_unread_directive |= !is_prose && !is_code && !is_harmless_rst;
        if !is_prose && !is_code && depth < Self::DEEPEST {
            self.note_possible_labels(body, depth);
        }
        let opener = self.span(block.opener);
        if !is_prose || depth == Self::DEEPEST {
            let last = block.closer.or(block.body.last().copied()).unwrap_or(block.opener);
            self.out.remove_example(opener.start..self.span(last).end);
            return;
        }
        if argument.is_empty() {
            self.out.replace(opener.clone(), "");
        } else {
            // The argument is a title, or the beginning of the content.
            self.out.replace(opener.start..self.span(argument).start, "");
            self.inline(self.span(argument));
            self.out.insert(opener.end, "\n");
        }
        for line in &block.body[..options.line_count] {
            self.out.replace(self.span(line), "");
        }
        self.blocks(body, depth + 1);
        if let Some(closer) = block.closer {
            self.out.replace(self.span(closer), "");
        }
    }

    /// A directive that is not known may render its content as Markdown, which defines labels.
    fn note_possible_labels(&mut self, body: &[&'a str], depth: usize) {
        let mut reader = MystReader {
            text: self.text,
            out: &mut Rewrite::default(),
            outline: MystOutline::default(),
            has_glossary_list: self.has_glossary_list,
        };
        reader.blocks(body, depth + 1);
        self.outline.labels.append(&mut reader.outline.labels);
    }

    fn note_options(&mut self, options: &DirectiveOptions<'a>) {
        for &(key, value) in &options.values {
            match (key, options.get("link-type")) {
                ("name" | "label", _) => self.outline.labels.push(value.to_owned()),
                ("img-top" | "img-bottom", _) => self.note(value, Role::Asset, Form::File),
                ("link", Some("doc")) => self.note(value, Role::Click, Form::DocumentName),
                ("link", Some("ref")) => self.note(value, Role::Click, Form::Label),
                ("link", None | Some("url")) => self.note(value, Role::Click, Form::Html),
                _ => {}
            }
        }
    }

    fn note_targets(
        &mut self,
        name: &str,
        argument: &'a str,
        options: &DirectiveOptions<'a>,
        body: &[&'a str],
    ) {
        match name {
            "image" | "figure" => self.note(argument, Role::Asset, Form::File),
            "literalinclude" => self.note(argument, Role::Reference, Form::File),
            "include" => self.note_include(argument, options),
            "button-link" => self.note(argument, Role::Click, Form::Html),
            "button-ref" => match options.get("ref-type") {
                Some("doc") => self.note(argument, Role::Click, Form::DocumentName),
                Some("ref") => self.note(argument, Role::Click, Form::Label),
                _ => self.note(argument, Role::Click, Form::Markdown),
            },
            "toctree" => {
                let lines = body.iter().map(|line| line.trim_start_matches([' ', '\t', '>']));
                for entry in lines.map(|line| title_and_target(line.trim_end()).1) {
                    if entry != "self" && !entry.contains(['*', '?', '[']) {
                        self.outline.children.push(entry.to_owned());
                        self.note(entry, Role::Click, Form::TocEntry);
                    }
                }
            }
            "eval-rst" => self.outline.restructured.push(body.join("\n")),
            // A glossary's terms are the lines that are not indented.
            "glossary" => self.outline.labels.extend(body.iter().map(|&line| line.to_owned())),
            // Any other may define what their argument names, as `{py:function} name(a)` does.
            _ if name == "figure-md" || !is_among(PROSE, name) && !is_among(CODE, name) => {
                self.outline.labels.extend(argument.split('(').next().map(str::to_owned));
            }
            _ => {}
        }
    }

    fn note_include(&mut self, path: &'a str, options: &DirectiveOptions<'a>) {
        let is_code = options.get("literal").is_some() || options.get("code").is_some();
        let is_excerpt = options
            .values
            .iter()
            .any(|(key, _)| key.starts_with("start-") || key.starts_with("end-"));
        let is_whole = !is_code && !is_excerpt && !path.ends_with(".rst");
        self.note(path, if is_whole { Role::Include } else { Role::Reference }, Form::File);
        if !is_code {
            self.outline.includes.push(MystInclude {
                path: path.to_owned(),
                relative_docs: options.get("relative-docs").map(str::to_owned),
                relative_images: options.get("relative-images").is_some(),
            });
        }
    }

    fn note(&mut self, target: &'a str, role: Role, form: Form) {
        if !target.is_empty() && !target.starts_with(['<', '%']) {
            self.out.note_link(self.span(target), role, form);
        }
    }

    /// Reads one paragraph.
    fn inline(&mut self, paragraph: Range<usize>) {
        let mut rest = &self.text[paragraph];
        while let Some(at) = rest.find(['\\', '`', '{', '<', ']']) {
            let here = &rest[at..];
            let after_sign = &here[1..];
            rest = match here.as_bytes()[0] {
                b'\\' => after_sign.get(1..).unwrap_or(after_sign),
                b'`' => code_span(here).map_or(here.trim_start_matches('`'), |(_, after)| after),
                b'{' => self.braces(here).unwrap_or(after_sign),
                _ => self.link_with_scheme(here).unwrap_or(after_sign),
            };
        }
    }

    /// Reads a role or a list of attributes, and returns the text after it. A role that refers to
    /// something becomes a Markdown link, so that one in a comment or in code counts as none.
    fn braces(&mut self, text: &'a str) -> Option<&'a str> {
        let end = 1 + text[1..].find(['{', '}', '\n'])?;
        let name = &text[1..end];
        let after_name = text[end..].strip_prefix('}')?;
        let is_name = name.chars().all(|c| c.is_alphanumeric() || "_-+:".contains(c));
        let Some((written, after)) = code_span(after_name).filter(|_| is_name) else {
            // Attributes follow a span or a link, or stand on the line before a block.
            let before = &self.text[..self.span(text).start];
            if before.ends_with([']', ')', '`', '}']) || begins_line(self.text, before.len()) {
                self.outline.labels.extend(attributes::id(name).map(str::to_owned));
            }
            return Some(after_name);
        };
        let start = self.span(text).start;
        let (title, target) = title_and_target(written.trim());
        let form = match name.trim_start_matches("std:") {
            "doc" => Some(Form::DocumentName),
            "ref" | "numref" => Some(Form::Label),
            "download" => Some(Form::File),
            _ => None,
        };
        let is_plain = !target.is_empty() && !target.contains(['\n', '<', '>', '!']);
        match form.filter(|_| is_plain) {
            Some(form) => {
                let title = title.replace(['[', ']', '\\', '\r', '\n', '`'], " ");
                self.out.notes.forms.push((self.span(target), form));
                self.out.replace(start..self.span(target).start, format!("[{title}](<"));
                self.out.replace(self.span(target).end..self.span(after).start, ">)");
            }
            None => self.out.replace(start..self.span(after_name).start, ""),
        }
        Some(after)
    }

    /// `project:` and `path:` only say what kind of target a link has, so they are taken out.
    fn link_with_scheme(&mut self, text: &'a str) -> Option<&'a str> {
        let link = text.strip_prefix("](").or_else(|| text.strip_prefix('<'))?;
        if let Some(destination) = external_destination(link).filter(|_| text.starts_with(']')) {
            self.out.notes.forms.push((self.span(destination), Form::External));
        }
        let file = link.strip_prefix("path:");
        let rest = file.or_else(|| link.strip_prefix("project:"))?;
        let (target, after) = rest.split_at(rest.find([')', '>', ' ', '\n']).unwrap_or(rest.len()));
        let span = self.span(target);
        if file.is_some() {
            self.out.notes.forms.push((span.clone(), Form::File));
        }
        if text.starts_with('<') && after.starts_with('>') {
            self.out.replace(self.span(text).start..span.start, "[](<");
            self.out.replace(span.end..span.end + 1, ">)");
        } else {
            self.out.replace(self.span(link).start..span.start, "");
        }
        Some(after)
    }
}

/// The destination in `destination){.external}`.
fn external_destination(text: &str) -> Option<&str> {
    let (destination, rest) = text.split_at(text.find([')', '(', '\n'])?);
    let attributes = rest.strip_prefix("){")?.split(['}', '\n']).next()?;
    attributes.split(' ').any(|it| it == ".external").then_some(destination)
}

fn continues_paragraph(line: &str) -> bool {
    let start = content(line);
    let openers = ["```", "~~~", ":::", "<!--", "%", "+++", "# ", "##"];
    !start.is_empty() && !start.ends_with(")=") && !openers.iter().any(|it| start.starts_with(it))
}

/// What the code span that `text` begins with holds, and the text after it.
fn code_span(text: &str) -> Option<(&str, &str)> {
    let inside = text.trim_start_matches('`');
    let backticks = text.len() - inside.len();
    let mut rest = inside;
    if backticks == 0 {
        return None;
    }
    loop {
        let run = &rest[rest.find('`')?..];
        rest = run.trim_start_matches('`');
        if run.len() - rest.len() == backticks {
            return Some((&inside[..inside.len() - run.len()], rest));
        }
    }
}

/// Splits `Title <target>`. A target alone has no title.
fn title_and_target(text: &str) -> (&str, &str) {
    let parts = text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    parts.map_or(("", text), |(title, target)| (title.trim_end(), target))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::Parser;
    use crate::extract::markdown::{Dialect, parse};

    fn links(text: &str) -> Vec<(&str, Form)> {
        let markdown = parse(text, &Dialect::MYST, Parser::Auto).unwrap();
        markdown.found.links.iter().map(|it| (&text[it.span.clone()], markdown.form(it))).collect()
    }

    #[test]
    fn roles_are_links_except_in_code_and_comments() {
        let text = "{doc}`a` {ref}`the\ntitle <b c>` `` {doc}`no` `` <project:d.md>\n\n\
                    % {doc}`no`\n\n```md\n{doc}`no`\n```\n";
        assert_eq!(
            links(text),
            [("a", Form::DocumentName), ("b c", Form::Label), ("d.md", Form::Markdown)]
        );
    }

    #[test]
    fn directives_nest_and_only_some_hold_markdown() {
        let text = "````{note} [a](a.md)\r\n:class: x\r\n\r\n```{toctree}\r\n:hidden:\r\nB <b>\r\nself\r\n\
                    ```\r\n```{code-block} md\r\n[no](no.md)\r\n```\r\n[c](c.md)\r\n````\r\n";
        assert_eq!(
            links(text),
            [("a.md", Form::Markdown), ("b", Form::TocEntry), ("c.md", Form::Markdown)]
        );
    }

    #[test]
    fn labels_come_from_targets_attributes_and_options() {
        let text = "(a)=\n# A\n\n[x]{#b} `{#no}`\n\n```{figure} f.png\n---\nname: c\n---\n```\n";
        assert_eq!(myst_outline(text).labels, ["a", "b", "c"]);
        assert!(myst_outline("```{example}\n(d)=\n```\n").labels.contains(&"d".to_owned()));
    }
}
