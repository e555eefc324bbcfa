//! reStructuredText: embedded addresses, named targets, images and raw HTML.

use super::html;
use super::mention::{Mention, MentionKind};
use crate::extract::spans::{CloserFinder, span_of};
use crate::model::Format;

/// Directives whose content is ordinary text. That of any other may be code.
const TEXT_DIRECTIVES: &str = "admonition attention attribute card caution class compound container \
    csv-table danger data deprecated describe dropdown epigraph error exception figure function \
    glossary grid grid-item grid-item-card highlights hint hlist image important list-table method \
    module note only option pull-quote replace rst-class rubric seealso sidebar tab tab-item tab-set \
    table tabs tip todo topic versionadded versionchanged warning";

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// How many of the lines belong to a block whose opener is indented by `depth`.
fn block_length(lines: &[&str], depth: usize) -> usize {
    lines.iter().take_while(|line| is_blank(line) || indent(line) > depth).count()
}

/// Without the bullet of a list item.
fn content(line: &str) -> &str {
    let line = line.trim();
    let item = line.split_once(' ').filter(|(bullet, _)| {
        let number = bullet.strip_suffix(['.', ')']).filter(|number| !number.is_empty());
        matches!(*bullet, "-" | "*" | "+" | "#.")
            || number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
    });
    item.map_or(line, |(_, rest)| rest.trim_start())
}

pub(super) fn mentions(text: &str, body: usize) -> Vec<Mention> {
    let mut reader = RestructuredReader { text, mentions: Vec::new() };
    let lines = Vec::from_iter(text[body..].lines());
    let mut at = 0;
    while at < lines.len() {
        at += reader.block(&lines[at..]);
    }
    reader.mentions
}

struct RestructuredReader<'a> {
    text: &'a str,
    mentions: Vec<Mention>,
}

impl<'a> RestructuredReader<'a> {
    /// Reads what begins at the first line, and returns how many lines that took.
    fn block(&mut self, lines: &[&'a str]) -> usize {
        if is_blank(lines[0]) {
            return 1;
        }
        let start = content(content(lines[0]));
        if start == ".." || start.starts_with(".. ") {
            let block = &lines[1..=block_length(&lines[1..], depth(lines[0]))];
            return if self.markup(start[2..].trim_start(), block) { 1 } else { 1 + block.len() };
        }
        if let Some(address) = start.strip_prefix("__ ").or(start.strip_prefix(":target:")) {
            self.add(address);
            return 1;
        }
        let length = 1 + lines[1..].iter().take_while(|line| continues_paragraph(line)).count();
        let last = lines[length - 1];
        if !start.starts_with(">>>") {
            self.inline(span_of(self.text, lines[0]).start, span_of(self.text, last).end);
        }
        match last.trim_end().ends_with("::") {
            true => length + literal_length(&lines[length..], depth(last)),
            false => length,
        }
    }

    /// Reads what follows `..`. Returns whether the `block` under it is ordinary text.
    fn markup(&mut self, line: &'a str, block: &[&'a str]) -> bool {
        if line.starts_with('_') {
            let on_next_line = block.first().copied().filter(|_| line.ends_with(':'));
            let address = line.split_once(": ").map(|(_, address)| address).or(on_next_line);
            address.into_iter().for_each(|address| self.add(address));
            return false;
        }
        let is_footnote = line.starts_with('[');
        let Some((head, argument)) = line.split_once("::").or(is_footnote.then_some(("", line)))
        else {
            return false;
        };
        // `|name| image` defines a substitution, and `py:class` has a domain.
        let name = head.rsplit(['|', ':']).next().unwrap_or(head).trim();
        let is_text = is_footnote || TEXT_DIRECTIVES.split_whitespace().any(|known| known == name);
        match (name, block) {
            ("image" | "figure", _) => self.add(argument),
            ("raw", [first, .., last] | [first @ last]) if argument.trim() == "html" => {
                let start = span_of(self.text, first).start;
                let end = span_of(self.text, last).end;
                let found = html::mentions(&self.text[start..end], 0, Format::Html);
                self.mentions.extend(found.into_iter().map(|mention| mention.shifted(start)));
            }
            // `::` at the end opens a literal block, which the rest of this one is taken for.
            _ if argument.trim_end().ends_with("::") => return false,
            _ if is_text => {
                let span = span_of(self.text, argument);
                self.inline(span.start, span.end);
            }
            _ => {}
        }
        is_text
    }

    /// Finds `` `text <address>`_ `` in a paragraph.
    fn inline(&mut self, start: usize, end: usize) {
        let paragraph = &self.text[start..end];
        let mut closers = CloserFinder::new(paragraph);
        let mut at = 0;
        while let Some(opener) = paragraph[at..].find('`').map(|skipped| at + skipped) {
            let quotes = if paragraph[opener..].starts_with("``") { "``" } else { "`" };
            at = opener + quotes.len();
            if paragraph[..opener].ends_with('\\') {
                continue;
            }
            let Some(after) = closers.end(at, quotes) else { continue };
            let inside = &paragraph[at..after - quotes.len()];
            at = after;
            if quotes == "`"
                && paragraph[after..].starts_with('_')
                && let Some((_, address)) =
                    inside.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'))
            {
                self.add(address);
            }
        }
    }

    fn add(&mut self, address: &'a str) {
        let address = address.trim();
        // `name_` refers to another target.
        if !address.is_empty() && !address.ends_with('_') && !address.contains('\n') {
            self.mentions.push(Mention::plain(
                self.text,
                span_of(self.text, address),
                MentionKind::Link,
            ));
        }
    }
}

fn continues_paragraph(line: &str) -> bool {
    let start = content(content(line));
    !start.is_empty() && ![".. ", ":target:"].iter().any(|mark| start.starts_with(mark))
}

/// The offset at which the line's text begins.
fn depth(line: &str) -> usize {
    span_of(line, content(content(line))).start
}

/// How many lines the literal block after `::` has. It is indented, or each line has one mark.
fn literal_length(lines: &[&str], depth: usize) -> usize {
    let length = block_length(lines, depth);
    if !lines[..length].iter().all(|line| is_blank(line)) {
        return length;
    }
    length + lines[length..].iter().take_while(is_quoted).count()
}

fn is_quoted(line: &&&str) -> bool {
    line.trim_start().starts_with(['>', '|', '$', '#', '%', '!'])
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    #[test]
    fn addresses_targets_and_images_are_links() {
        let text = "See `one\ntwo <1.html>`_ and `b <name_>`_.\n\n.. _name: 2.html\n__ 3.html\n
.. |logo| image:: 4.png\n   :alt: 0.png\n   :target: 5.html\n
.. note:: `a <6.html>`__\n\n   - .. figure:: 7.png\n\n.. raw:: html\n\n   <img src=\"8.png\">\n";
        assert_eq!(
            found("a.rst", text),
            ["1.html", "2.html", "3.html", "4.png", "5.html", "6.html", "7.png", "8.png"]
        );
    }

    #[test]
    fn code_and_comments_hold_none() {
        let text = "``a `b <1>`_ c`` :samp:`a <2>` <3>\n\nSo::\n\n  `a <4>`_\n\n  .. image:: 5\n
.. code-block:: rst\n   :caption: a\n\n   `a <6>`_\n\n.. `a <7>`_\n   .. image:: 8\n\n..\n  `a <9>`_\n
>>> '`a <10>`_'\n\nQuoted::\n\n> `a <11>`_\n\n.. uml::\n\n   `a <12>`_\n
- Item::\n\n    `a <13>`_\n\n  `a <14>`_\n";
        assert_eq!(found("a.rst", text), ["14"]);
    }
}
