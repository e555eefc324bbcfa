//! What the text of a project's Python scripts shows: hooks, the scripts of gen-files, and the
//! module of macros. None of them is run.

use super::settings::{Settings, strings};
use crate::extract::quoted::quoted_strings;
use crate::generator::source_path::file_name;
use crate::generator::source_tree::SourceTree;

/// Calls with which a script adds a file to the site.
const ADDING_FILES: [&str; 9] = [
    "File(",
    "File.generated(",
    "files.append(",
    ".write_text(",
    ".write_bytes(",
    ".write(",
    "shutil.copy",
    "copy_file(",
    "write_file(",
];

pub(super) struct BuildScript {
    /// As a message names it, such as "the hook `api.py`".
    pub name: String,
    pub adds_files: bool,
    text: String,
}

pub(super) fn read(tree: &SourceTree<'_>, settings: &Settings) -> Vec<BuildScript> {
    let mut scripts = Vec::new();
    for path in strings(&settings.config.values()["hooks"]) {
        scripts.push(BuildScript::new(format!("the hook `{}`", file_name(path)), tree, path));
    }
    if let Some(options) = settings.options("macros") {
        let path = format!("{}.py", options["module_name"].as_str().unwrap_or("main"));
        scripts.push(BuildScript::new("the module of `macros`".to_owned(), tree, &path));
    }
    for path in settings.options("gen-files").map_or(Vec::new(), |it| strings(&it["scripts"])) {
        let script = BuildScript::new("`gen-files`".to_owned(), tree, path);
        scripts.push(BuildScript { adds_files: true, ..script });
    }
    scripts
}

impl BuildScript {
    fn new(name: String, tree: &SourceTree<'_>, path: &str) -> Self {
        let file = tree.file(tree.subfolder(path).trim_end_matches('/'));
        let text = file.map(|file| tree.text(file)).unwrap_or_default();
        Self { name, adds_files: ADDING_FILES.iter().any(|call| text.contains(call)), text }
    }

    pub(super) fn edits_pages(&self) -> bool {
        ["on_page_markdown", "on_page_content", "on_post_page"]
            .iter()
            .any(|it| self.text.contains(it))
    }

    /// Whether it looks for links in a page, as one does that sends links to code to the forge.
    pub(super) fn rewrites_links(&self) -> bool {
        self.edits_pages() && ["]\\(", "](", "href="].iter().any(|sign| self.text.contains(sign))
    }

    pub(super) fn fills_in_braces(&self) -> bool {
        self.edits_pages() && ["{{", "\\{\\{", "jinja"].iter().any(|sign| self.text.contains(sign))
    }

    /// Whether it names the page, or looks for a placeholder that the page has.
    pub(super) fn writes_into(&self, path: &str, page: &str) -> bool {
        let mut placeholders = page.lines().filter_map(placeholder);
        self.paths().iter().any(|name| name.ends_with(".md") && path.ends_with(name))
            || placeholders.any(|placeholder| self.text.contains(placeholder))
    }

    /// A comment such as `<!-- md:option a.b -->` is a call if the script has its beginning. The
    /// call may give an anchor that it spells out, or any anchor of a file that it names.
    pub(super) fn arguments_in_comments<'a>(&self, page: &'a str) -> Vec<&'a str> {
        let comments =
            page.split("<!--").skip(1).filter_map(|rest| Some(rest.split_once("-->")?.0));
        let calls = comments.filter(|comment| {
            let command = comment.trim_start().split([' ', ':', '(']).next().unwrap_or_default();
            command.len() > 1
                && self.text.split("<!--").skip(1).any(|rest| {
                    rest.trim_start_matches([' ', '*', '+', '?'])
                        .trim_start_matches("\\s")
                        .trim_start_matches(['*', '+'])
                        .starts_with(command)
                })
        });
        calls.flat_map(|call| call.split_whitespace().skip(1)).collect()
    }

    /// Its strings that could be paths, with `*` for each part that is computed.
    pub(super) fn paths(&self) -> Vec<String> {
        let lines = self.text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let strings = lines.flat_map(|line| quoted_strings(line, &['"', '\'']));
        strings.filter_map(as_glob).collect()
    }
}

/// `name` for a line that is only `<!-- name -->`, `[name]` or `%name%`.
fn placeholder(line: &str) -> Option<&str> {
    let line = line.trim();
    let name = line.trim_matches(|c: char| "<!->[]%{}@$ ".contains(c));
    (line.starts_with(['<', '[', '%', '{', '@', '$']) && name.len() > 5).then_some(name)
}

/// `None` unless the string is spelled like a path, with a name that is not wholly computed.
fn as_glob(string: &str) -> Option<String> {
    let mut pieces = string.trim_start_matches(['.', '/']).trim_end_matches('/').split('{');
    let mut glob = pieces.next()?.to_owned();
    for piece in pieces {
        glob += if glob.ends_with('*') { "" } else { "*" };
        glob += piece.split_once('}')?.1;
    }
    let stem = glob.rsplit_once('.').map_or(glob.as_str(), |(stem, _)| stem);
    let is_path = glob.chars().all(|c| c.is_alphanumeric() || "_-./*".contains(c))
        && stem.contains(char::is_alphanumeric)
        && !string.contains('*');
    is_path.then_some(glob)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_string_that_names_something_is_a_path() {
        let text = r#"open(f"api/{name}.md", 'w'); f"{name}.md"; glob("docs/*.md"); "a b" # "#;
        let script = BuildScript { name: String::new(), adds_files: true, text: text.to_owned() };
        assert_eq!(script.paths(), ["api/*.md", "w"]);
    }
}
