//! Of two definitions with one label, Python-Markdown, kramdown and Pandoc use the last.
//! CommonMark uses the first.

use foldhash::{HashMap, HashSet};
use pulldown_cmark::{Options, Parser};

use super::{FILLER, Rewrite, prose_lines, span_of};
use crate::extract::markdown::nesting;

/// A line that begins with `[label]:`.
struct DefinitionLine {
    /// The offset of the opening bracket.
    start: usize,
    /// In lower case, with single spaces.
    label: String,
}

/// Renames all but the last definition of each label, so that references find only the last.
pub(super) fn keep_last(text: &str, out: &mut Rewrite) {
    let mut lines = definition_lines(text);
    let mut counts: HashMap<String, usize> = HashMap::default();
    for line in &lines {
        *counts.entry(line.label.clone()).or_default() += 1;
    }
    lines.retain(|line| counts[&line.label] > 1);
    if lines.is_empty() || nesting::check(text).is_err() {
        return;
    }
    let definitions = real_definitions(text, &lines);
    let last: HashMap<_, _> = definitions.iter().map(|it| (&it.label, it.start)).collect();
    for replaced in definitions.iter().filter(|it| last[&it.label] != it.start) {
        out.replace(replaced.start..replaced.start + 1, unique_opener(replaced.start));
    }
}

fn definition_lines(text: &str) -> Vec<DefinitionLine> {
    let lines = prose_lines(text).filter_map(|line| {
        let (label, _) = line.strip_prefix('[')?.split_once("]:")?;
        let is_footnote = label.starts_with('^');
        (!is_footnote).then(|| DefinitionLine {
            start: span_of(text, line).start,
            label: Vec::from_iter(label.split_whitespace()).join(" ").to_lowercase(),
        })
    });
    lines.collect()
}

/// Leaves out the lines that only look like definitions, as in a comment or in indented code. The
/// parser lists one definition for each label, so it reads a copy in which all labels differ.
fn real_definitions<'a>(text: &str, lines: &'a [DefinitionLine]) -> Vec<&'a DefinitionLine> {
    let mut copy = String::with_capacity(text.len());
    let mut starts_in_copy = Vec::new();
    let mut copied = 0;
    for line in lines {
        copy.push_str(&text[copied..line.start]);
        starts_in_copy.push(copy.len());
        copy.push_str(&unique_opener(line.start));
        copied = line.start + 1;
    }
    copy.push_str(&text[copied..]);
    let parser = Parser::new_ext(&copy, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES);
    let real: HashSet<_> =
        parser.reference_definitions().iter().map(|(_, it)| it.span.start).collect();
    let placed = lines.iter().zip(starts_in_copy);
    placed.filter(|(_, start)| real.contains(start)).map(|(line, _)| line).collect()
}

fn unique_opener(start: usize) -> String {
    format!("[{start}{FILLER}")
}

#[cfg(test)]
mod tests {
    use crate::extract::Parser;
    use crate::extract::markdown::{Dialect, parse};

    fn links<'a>(text: &'a str, dialect: &Dialect) -> Vec<&'a str> {
        let found = parse(text, dialect, Parser::Auto).unwrap().found;
        found.links.into_iter().map(|link| &text[link.span]).collect()
    }

    #[test]
    fn the_renderer_decides_which_of_two_definitions_counts() {
        let text = "[a b]\n\n[a b]: first\n[a b]: second\n\ntext\n\n  [A  B]: last\n";
        assert_eq!(links(text, &Dialect::GITHUB), ["first"]);
        for dialect in [Dialect::MKDOCS, Dialect::JEKYLL, Dialect::PANDOC] {
            assert_eq!(links(text, &dialect), ["last"]);
        }
    }

    #[test]
    fn a_definition_in_code_or_in_a_comment_replaces_none() {
        let text = "[a]\n\n[a]: real\n\n```\n[a]: no\n```\n\n    [a]: no\n\n<!--\n[a]: no\n-->\n";
        for dialect in [Dialect::MKDOCS, Dialect::JEKYLL, Dialect::PANDOC] {
            assert_eq!(links(text, &dialect), ["real"]);
        }
    }
}
