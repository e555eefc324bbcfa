//! Anchors that a theme, a plugin or a hook adds to a page.

use foldhash::{HashMap, HashSet};

use super::scripts::BuildScript;
use super::settings::{Settings, strings};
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
    /// What opens a tag of `macros`, where the config changes that.
    macro_openers: Vec<String>,
    /// The site's own scripts. One may send an old fragment on to its new place.
    browser_scripts: Vec<String>,
    has_tags: bool,
    scripts: Vec<(BuildScript, String)>,
}

/// What one page's text shows about the anchors that it may get.
pub(super) struct PossibleAnchors {
    block_ids: HashSet<String>,
    /// What may write any anchor into the page.
    writer: Option<AnchorWriter>,
    /// The words that the page passes to a script, each with that script.
    arguments: HashMap<String, AnchorWriter>,
}

#[derive(Clone, Copy)]
enum AnchorWriter {
    Macros,
    Tags,
    /// An index of [`AddedAnchors::marks`].
    Plugin(usize),
    /// An index of [`AddedAnchors::scripts`].
    Script(usize),
}

impl AddedAnchors {
    pub(super) fn new(
        tree: &SourceTree<'_>,
        settings: &Settings,
        scripts: Vec<BuildScript>,
    ) -> Self {
        let mut marks = Vec::new();
        for (name, mark) in WRITERS {
            if settings.has(name) || is_custom_fence(settings, name) {
                marks.push((mark.to_string(), written_by(&format!("`{name}`"))));
            }
        }
        let macro_openers = (["j2_variable_start_string", "j2_block_start_string"].iter())
            .filter_map(|&key| settings.options("macros")?[key].as_str());
        let docs = tree.source_folder("docs_dir", "docs");
        let browser_scripts = (strings(&settings.config.values()["extra_javascript"]).into_iter())
            .filter_map(|path| tree.file(&format!("{docs}{path}")));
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
            macro_openers: macro_openers.map(str::to_owned).collect(),
            browser_scripts: browser_scripts.map(|file| tree.text(file)).collect(),
            has_tags: settings.has("tags"),
            scripts: scripts.collect(),
        }
    }

    /// `path` and `text` are those of the page.
    pub(super) fn read_page(&self, path: &str, text: &str) -> PossibleAnchors {
        let mut page = PossibleAnchors {
            block_ids: text.lines().flat_map(possible_ids_of_block).map(str::to_owned).collect(),
            writer: self.writing_plugin(path, text),
            arguments: HashMap::default(),
        };
        let scripts = self.scripts.iter().map(|(script, _)| script).enumerate();
        for (index, script) in scripts.filter(|(_, script)| script.edits_pages()) {
            let writer = AnchorWriter::Script(index);
            let arguments = script.arguments_in_comments(text);
            if script.writes_into(path, text) || arguments.iter().any(|it| it.contains(".md")) {
                page.writer.get_or_insert(writer);
            }
            page.arguments.extend(arguments.into_iter().map(|word| (word.to_owned(), writer)));
        }
        page
    }

    pub(super) fn excuse(&self, page: &PossibleAnchors, anchor: &str) -> Option<&str> {
        // Tabs, lines of code and Material's own parts have ids such as `__tabbed_1_2`.
        if anchor.starts_with("__") && !anchor.contains("__-") && !anchor.ends_with("__")
            || self.template_ids.contains(anchor)
        {
            return Some("to anchors that the theme may have");
        }
        if page.block_ids.contains(anchor) {
            return Some("to ids that an extension may give to a block");
        }
        let keys = [format!("#{anchor}\":"), format!("#{anchor}':")];
        if self.browser_scripts.iter().any(|code| keys.iter().any(|key| code.contains(key))) {
            return Some("to fragments that a script of the site may redirect");
        }
        let name = anchor.trim_start_matches(|c: char| !c.is_alphanumeric());
        Some(match page.writer.or(page.arguments.get(name).copied())? {
            AnchorWriter::Macros => "to anchors that `macros` may write",
            AnchorWriter::Tags => "to anchors that `tags` may write",
            AnchorWriter::Plugin(index) => &self.marks[index].1,
            AnchorWriter::Script(index) => &self.scripts[index].1,
        })
    }

    fn writing_plugin(&self, path: &str, text: &str) -> Option<AnchorWriter> {
        if self.macro_openers.iter().any(|opener| calls_macro(text, opener)) {
            return Some(AnchorWriter::Macros);
        }
        let lists_tags = text.contains("[TAGS]") || text.contains("material/tags");
        if self.has_tags && (lists_tags || path.ends_with("tags.md")) {
            return Some(AnchorWriter::Tags);
        }
        self.marks.iter().position(|(mark, _)| text.contains(mark)).map(AnchorWriter::Plugin)
    }
}

/// Under Zensical, markdown-exec is set up as a custom fence that names `markdown_exec.formatter`.
fn is_custom_fence(settings: &Settings, plugin: &str) -> bool {
    let Some(superfences) = settings.options("superfences") else { return false };
    let module = format!("\"{}.", plugin.replace('-', "_"));
    superfences["custom_fences"].to_string().contains(&module)
}

/// Whether a tag outside fenced code begins a line or stands in a heading. Includes are read.
fn calls_macro(page: &str, opener: &str) -> bool {
    page.split("```").step_by(2).flat_map(str::lines).map(str::trim_start).any(|line| {
        line.starts_with(opener) && ![" include ", "raw "].iter().any(|it| line.contains(it))
            || line.starts_with('#') && line.contains(opener)
    })
}

/// A fence and pymdownx's `///` take attributes, as in `{ .sh #id }` and `attrs: {id: name}`.
fn possible_ids_of_block(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_start_matches([' ', '\t', '>']);
    let rest = ["```", "~~~", "///", "attrs:"].iter().find_map(|mark| line.strip_prefix(mark));
    let attributes = rest.filter(|rest| rest.contains('#') || rest.contains("id"));
    attributes.into_iter().flat_map(|it| it.split([' ', '#', '{', '}', '"', '\'', '=', ',']))
}

fn written_by(name: &str) -> String {
    format!("to anchors that {name} may write")
}
