//! What other documents can refer to in a file of reStructuredText. Its own links are not read.

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct RestructuredOutline<'a> {
    pub labels: Vec<&'a str>,
    pub titles: Vec<&'a str>,
    pub includes: Vec<&'a str>,
    /// The entries of its toctrees.
    pub children: Vec<&'a str>,
    /// The folders into which `autosummary` writes pages.
    pub summary_folders: Vec<&'a str>,
}

pub(crate) fn outline(text: &str) -> RestructuredOutline<'_> {
    let mut outline = RestructuredOutline::default();
    let mut previous = "";
    let mut toctree_indent = None;
    for whole in text.lines() {
        let line = whole.trim();
        let indent = whole.len() - whole.trim_start().len();
        if !line.is_empty() && toctree_indent.is_some_and(|outer| indent <= outer) {
            toctree_indent = None;
        }
        if let Some(label) = line.strip_prefix(".. _").and_then(|rest| rest.strip_suffix(':')) {
            outline.labels.push(label.trim_matches('`'));
        } else if let Some((name, argument)) =
            line.strip_prefix(".. ").and_then(|it| it.split_once("::"))
        {
            match name.trim() {
                "include" | "mdinclude" => outline.includes.push(argument.trim()),
                "toctree" => toctree_indent = Some(indent),
                _ => {}
            }
        } else if let Some(label) = line.strip_prefix(":name:") {
            outline.labels.push(label.trim());
        } else if let Some(folder) = line.strip_prefix(":toctree:") {
            outline.summary_folders.push(folder.trim());
        } else if toctree_indent.is_some() && !line.is_empty() && !line.starts_with(':') {
            outline.children.push(line.rsplit('<').next().unwrap_or(line).trim_end_matches('>'));
        } else if is_underline(line) && !previous.is_empty() {
            outline.titles.push(previous);
        }
        previous = line;
    }
    outline
}

fn is_underline(line: &str) -> bool {
    let bytes = line.as_bytes();
    bytes.len() > 2 && bytes[0].is_ascii_punctuation() && bytes.iter().all(|&byte| byte == bytes[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_with_an_address_is_no_label() {
        let found =
            outline(".. _a b:\n\nTitle\n=====\n.. _c: https://x\n.. toctree::\n\n   D <d>\ne\n");
        assert_eq!(found.labels, ["a b"]);
        assert_eq!(found.titles, ["Title"]);
        assert_eq!(found.children, ["d"]);
    }
}
