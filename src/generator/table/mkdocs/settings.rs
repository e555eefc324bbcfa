//! MkDocs' config with those that it inherits from, and its lists of plugins and extensions.

use serde_json::Value;

use crate::Error;
use crate::extract::config::{Config, ConfigNode};
use crate::generator::source_path::{file_name, folder_and_stem, join};
use crate::generator::source_tree::{SourceTree, plugins};
use crate::model::readable;
use crate::site::FileId;

/// What Zensical turns on where its config lists no extensions, as far as it bears on links.
const ZENSICAL_EXTENSIONS: [&str; 7] =
    ["admonition", "attr_list", "def_list", "arithmatex", "emoji", "magiclink", "tabbed"];
/// The same for Backstage's `techdocs-core`.
const TECHDOCS_EXTENSIONS: [&str; 6] =
    ["admonition", "extra", "emoji", "magiclink", "snippets", "tabbed"];

pub(super) struct Settings {
    /// All layers in one.
    pub config: Config,
    /// The project's own config, and then each that it inherits from.
    pub layers: Vec<ConfigLayer>,
    /// A config that it inherits from is not in the checkout.
    pub is_incomplete: bool,
    /// Zensical builds the site, from a config of its own or from MkDocs'.
    pub is_zensical: bool,
    plugins: Vec<(String, Value)>,
    extensions: Vec<(String, Value)>,
}

pub(super) struct ConfigLayer {
    pub file: FileId,
    /// Its path in the repository.
    pub path: String,
    pub config: Config,
}

impl Settings {
    pub(super) fn read(tree: &SourceTree<'_>) -> Result<Self, Error> {
        let is_toml = tree.config.path.extension().is_some_and(|it| it == "toml");
        let has_section = is_toml && tree.config.get("project").is_some();
        let own = if has_section { tree.config.section("project") } else { tree.config.clone() };
        let mut config = own.clone();
        let mut layers = Vec::from_iter(tree.file_of(&own).map(|file| layer(tree, file, own)));
        let mut is_incomplete = false;
        while let Some(child) = layers.last()
            && let Some(name) = child.config.text("INHERIT")
        {
            let path = join(folder_and_stem(&child.path).0.as_bytes(), name.as_bytes());
            let file = path.and_then(|path| tree.site.find(&path)?.file());
            let Some(file) = file.filter(|&file| layers.iter().all(|it| it.file != file)) else {
                is_incomplete = true;
                break;
            };
            let path = tree.site.root().join(tree.site.label(file));
            let parent = Config::parse("parent.yml".as_ref(), &tree.text(file))
                .map_err(|cause| Error::in_file(&path, cause))?;
            config = config.laid_over(&parent);
            layers.push(layer(tree, file, parent));
        }
        let config = config.with_tags_evaluated(evaluate_tag);
        let mut settings = Self {
            plugins: listed_plugins(&config.values()["plugins"]),
            extensions: listed_extensions(&config.values()["markdown_extensions"]),
            is_zensical: tree.config.path.file_stem().is_some_and(|it| it == "zensical")
                || requires_zensical(tree),
            config,
            layers,
            is_incomplete,
        };
        if is_toml && settings.extensions.is_empty() {
            settings.add_extensions(&ZENSICAL_EXTENSIONS);
        }
        if settings.has("techdocs-core") {
            settings.add_extensions(&TECHDOCS_EXTENSIONS);
        }
        Ok(settings)
    }

    fn add_extensions(&mut self, names: &[&str]) {
        self.extensions.extend(names.iter().map(|&name| (name.to_owned(), Value::Null)));
    }

    /// Each plugin's name and options. A plugin that is disabled counts, since most are turned on
    /// for the build that is published.
    pub(super) fn plugins(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.plugins.iter().map(|(name, options)| (name.as_str(), options))
    }

    /// The options of a plugin or an extension. `pymdownx.snippets` is named `snippets` here.
    pub(super) fn options(&self, name: &str) -> Option<&Value> {
        let mut all = self.plugins.iter().chain(&self.extensions);
        all.find(|(known, _)| known == name).map(|(_, options)| options)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.options(name).is_some()
    }

    pub(super) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// `theme: material` is short for `theme: {name: material}`.
    pub(super) fn theme(&self) -> Option<&str> {
        self.config.text("theme.name").or(self.config.text("theme"))
    }
}

impl ConfigLayer {
    /// Whether it is the config of a site, and not only a base for such configs.
    pub(super) fn is_project(&self) -> bool {
        super::CONFIG_NAMES.contains(&file_name(&self.path))
    }
}

fn layer(tree: &SourceTree<'_>, file: FileId, config: Config) -> ConfigLayer {
    ConfigLayer { file, path: readable(&tree.site.path(file)).into_owned(), config }
}

/// `!ENV [NAME, default]` is its default, and `!relative $docs_dir/a` is the text after the tag.
fn evaluate_tag(tag: &str, value: &ConfigNode) -> Option<ConfigNode> {
    match (tag, value) {
        ("ENV", ConfigNode::List(items)) if items.len() > 1 => items.last().cloned(),
        ("relative", ConfigNode::Text(_)) => Some(value.clone()),
        _ => None,
    }
}

fn requires_zensical(tree: &SourceTree<'_>) -> bool {
    const LISTS: [&str; 4] =
        ["pyproject.toml", "requirements.txt", "requirements-docs.txt", "docs/requirements.txt"];
    let paths =
        LISTS.iter().flat_map(|name| [format!("{}{name}", tree.folder), format!("/{name}")]);
    paths.filter_map(|path| tree.file(&path)).any(|file| tree.text(file).contains("zensical"))
}

/// Material's `group` holds more plugins, and a theme's name may stand before its own.
fn listed_plugins(list: &Value) -> Vec<(String, Value)> {
    let mut listed = Vec::new();
    for (name, options) in plugins(list) {
        match file_name(name) {
            "group" => listed.extend(listed_plugins(&options["plugins"])),
            name => listed.push((name.to_owned(), options.clone())),
        }
    }
    listed
}

/// In TOML, the dots of `pymdownx.snippets` make nested tables.
fn listed_extensions(list: &Value) -> Vec<(String, Value)> {
    let mut listed = Vec::new();
    for (name, options) in plugins(list) {
        match name.rsplit('.').next().unwrap_or(name) {
            "pymdownx" | "blocks" | "markdown" | "zensical" | "extensions" => {
                listed.extend(listed_extensions(options));
            }
            _ if name.starts_with("markdown_include.") => {
                listed.push(("mdx_include".to_owned(), options.clone()));
            }
            name => listed.push((name.to_owned(), options.clone())),
        }
    }
    listed
}

/// A list of strings, or one string in place of it.
pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => value.as_str().into_iter().collect(),
    }
}
