//! Anchors that a theme, a plugin or a hook adds to a page.

use foldhash::HashSet;

use super::scripts::BuildScript;
use super::settings::Settings;
use crate::generator::layout_ids::layout_ids;
use crate::generator::source_tree::SourceTree;

/// Plugins and extensions that write headings or ids, each with a text that has it do so.
const WRITERS: [(&str, &str); 11] = [
    ("markdown-exec", "exec="),
    ("neoteroi.mkdocsoad", "[OAD("),
    ("render_swagger", "!!swagger"),
    ("swagger-ui-tag", "<swagger-ui"),
    ("redoc-tag", "<redoc"),
    ("blogging", "{{ blog_content"),
    ("mkdoxy", "::: doxy."),
    ("external-markdown", "external_markdown("),
    ("embed_file", "![["),
    ("bibtex", "[@"),
    ("marimo", "marimo"),
];

pub(super) struct AddedAnchors {
    /// The ids in the project's own templates.
    template_ids: HashSet<String>,
    /// Texts that have a plugin write into a page, each with its excuse.
    marks: Vec<(String, String)>,
    has_tags: bool,
    scripts: Vec<(BuildScript, String)>,
}

impl AddedAnchors {
    pub(super) fn new(
        tree: &SourceTree<'_>,
        settings: &Settings,
        scripts: Vec<BuildScript>,
    ) -> Self {
        let mut marks = Vec::new();
        for (name, mark) in WRITERS.iter().filter(|(name, _)| settings.has(name)) {
            marks.push((mark.to_string(), written_by(&format!("`{name}`"))));
        }
        for key in ["j2_variable_start_string", "j2_block_start_string"] {
            let mark = settings.options("macros").and_then(|options| options[key].as_str());
            marks.extend(mark.map(|mark| (mark.to_owned(), written_by("`macros`"))));
        }
        let folder = settings.config.text("theme.custom_dir").map(|it| tree.subfolder(it));
        let files = folder.map_or(Vec::new(), |folder| tree.files_in(&folder));
        let templates = files.into_iter().filter(|(path, _)| path.ends_with(".html"));
        let scripts = scripts.into_iter().map(|script| {
            let excuse = written_by(&script.name);
            (script, excuse)
        });
        Self {
            template_ids: layout_ids(tree, templates.map(|(_, file)| file)),
            marks,
            has_tags: settings.has("tags"),
            scripts: scripts.collect(),
        }
    }

    /// `path` and `text` are those of the page.
    pub(super) fn excuse(&self, path: &str, text: &str, anchor: &str) -> Option<&str> {
        // Tabs, lines of code and Material's own parts have ids such as `__tabbed_1_2`.
        if anchor.starts_with("__") && !anchor.contains("__-") && !anchor.ends_with("__")
            || self.template_ids.contains(anchor)
        {
            return Some("to anchors that the theme may have");
        }
        if text.lines().any(|line| gives_id_to_block(line, anchor)) {
            return Some("to ids that an extension may give to a block");
        }
        let lists_tags = text.contains("[TAGS]") || text.contains("material/tags");
        if self.has_tags && (lists_tags || path.ends_with("tags.md")) {
            return Some("to anchors that `tags` may write");
        }
        let mark = self.marks.iter().find(|(mark, _)| text.contains(mark));
        let excuse = mark.map(|(_, excuse)| excuse).or_else(|| {
            let script =
                self.scripts.iter().find(|(script, _)| script.may_write_anchor(path, text, anchor));
            script.map(|(_, excuse)| excuse)
        });
        excuse.map(String::as_str)
    }
}

/// A fence and pymdownx's `///` take attributes, as in `{ .sh #id }` and `attrs: {id: name}`.
fn gives_id_to_block(line: &str, anchor: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '>']);
    let Some(rest) =
        ["```", "~~~", "///", "attrs:"].iter().find_map(|mark| line.strip_prefix(mark))
    else {
        return false;
    };
    (rest.contains('#') || rest.contains("id"))
        && rest.split([' ', '#', '{', '}', '"', '\'', '=', ',']).any(|word| word == anchor)
}

fn written_by(name: &str) -> String {
    format!("to anchors that {name} may write")
}
