//! The plugins of a config, with those that its presets bring.

use crate::extract::config::ConfigNode;
use crate::generator::source_tree::SourceTree;

static NO_OPTIONS: ConfigNode = ConfigNode::Null;
const SCRIPT_ENDINGS: [&str; 8] =
    ["", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts", "/index.mjs"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ContentKind {
    Docs,
    Blog,
    Pages,
}

impl ContentKind {
    /// A later plugin has the last word on a route.
    const ALL: [Self; 3] = [Self::Pages, Self::Blog, Self::Docs];

    /// Its key in a preset, and the end of its package's name.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Docs => "docs",
            Self::Blog => "blog",
            Self::Pages => "pages",
        }
    }

    /// The kind whose package the text names.
    fn named_in(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| text.contains(&format!("content-{}", kind.name())))
    }
}

/// A plugin that turns a folder into pages.
pub(super) struct ContentPlugin<'a> {
    pub kind: ContentKind,
    pub options: &'a ConfigNode,
}

/// Any other plugin, theme or preset.
pub(super) struct OtherPlugin<'a> {
    /// Empty for a function.
    pub name: &'a str,
    pub options: &'a ConfigNode,
    /// Its script, if the project has it.
    pub code: String,
    /// It is a function, and returns the hook in which plugins add routes.
    pub loads_content: bool,
}

#[derive(Default)]
pub(super) struct PluginList<'a> {
    pub content: Vec<ContentPlugin<'a>>,
    pub others: Vec<OtherPlugin<'a>>,
    /// The config computes a part of the list, so there may be more folders of pages.
    pub is_incomplete: bool,
}

impl<'a> PluginList<'a> {
    pub(super) fn read(tree: &'a SourceTree<'_>) -> Self {
        let mut list = Self::default();
        for (plugin, options) in list.entries(tree, "presets") {
            let name = name_of(plugin);
            let has_content = ContentKind::ALL.iter().any(|kind| options.at(kind.name()).is_some());
            if name.contains("classic") || has_content {
                list.add_classic_preset(options);
            }
            list.others.push(OtherPlugin {
                name,
                options,
                code: String::new(),
                loads_content: false,
            });
        }
        for (plugin, options) in
            [list.entries(tree, "plugins"), list.entries(tree, "themes")].concat()
        {
            let name = name_of(plugin);
            let loads_content = plugin.at("contentLoaded").is_some();
            let code = own_script(tree, name);
            let wrapped = ContentKind::named_in(&code).or_else(|| kind_by_options(options));
            match ContentKind::named_in(name).or(wrapped.filter(|_| options.at("path").is_some())) {
                Some(kind) => list.content.push(ContentPlugin { kind, options }),
                None => list.others.push(OtherPlugin { name, options, code, loads_content }),
            }
        }
        if list.content.is_empty() || tree.config.is_computed("presets") {
            list.add_classic_preset(&NO_OPTIONS);
        }
        list
    }

    /// The plugins and their options in a list such as `["a", ["b", { … }]]`.
    fn entries(
        &mut self,
        tree: &'a SourceTree<'_>,
        key: &str,
    ) -> Vec<(&'a ConfigNode, &'a ConfigNode)> {
        self.is_incomplete |= tree.config.is_computed(key);
        let mut entries = Vec::new();
        for item in tree.config.root().at(key).map_or(&[][..], ConfigNode::list_items) {
            self.is_incomplete |= is_computed(item);
            entries.push(match item.list_items() {
                [name, options, ..] => (name, options),
                [name] => (name, &NO_OPTIONS),
                [] => (item, &NO_OPTIONS),
            });
        }
        entries
    }

    fn add_classic_preset(&mut self, options: &'a ConfigNode) {
        self.is_incomplete |= is_computed(options);
        for kind in ContentKind::ALL {
            let options = options.at(kind.name()).unwrap_or(&NO_OPTIONS);
            self.is_incomplete |= is_computed(options);
            if *options != ConfigNode::Flag(false) {
                self.content.push(ContentPlugin { kind, options });
            }
        }
    }

    /// Whether remark plugins see each link before Docusaurus does.
    pub(super) fn has_early_remark_plugins(&self) -> bool {
        self.content.iter().any(|it| it.options.at("beforeDefaultRemarkPlugins").is_some())
    }
}

impl ContentPlugin<'_> {
    pub(super) fn text(&self, keys: &str) -> Option<&str> {
        self.options.text_at(keys).map(|text| text.value.as_str())
    }

    pub(super) fn is_off(&self, key: &str) -> bool {
        self.options.at(key) == Some(&ConfigNode::Flag(false))
    }

    pub(super) fn computes(&self, key: &str) -> bool {
        self.options.at(key).is_some_and(ConfigNode::has_computed_part)
    }

    /// `None` for the default instance of the plugin.
    pub(super) fn id(&self) -> Option<&str> {
        self.text("id").filter(|&id| id != "default")
    }
}

fn name_of(plugin: &ConfigNode) -> &str {
    plugin.as_text().map_or("", |name| &name.value)
}

/// Whether nothing at all is known of the value.
fn is_computed(node: &ConfigNode) -> bool {
    node.has_computed_part() && node.as_table().is_some_and(|it| it.entries().next().is_none())
}

/// A plugin that wraps a content plugin passes that plugin's options on.
fn kind_by_options(options: &ConfigNode) -> Option<ContentKind> {
    if options.at("sidebarPath").is_some() {
        return Some(ContentKind::Docs);
    }
    let blog_keys = ["blogTitle", "blogSidebarCount", "postsPerPage", "feedOptions"];
    blog_keys.iter().any(|key| options.at(key).is_some()).then_some(ContentKind::Blog)
}

fn own_script(tree: &SourceTree<'_>, name: &str) -> String {
    if !name.contains('/') || name.starts_with('@') {
        return String::new();
    }
    let path = tree.subfolder(name);
    let mut files =
        SCRIPT_ENDINGS.iter().map(|ending| [path.trim_end_matches('/'), ending].concat());
    files.find_map(|path| tree.file(&path)).map(|file| tree.text(file)).unwrap_or_default()
}
