//! The folders that a project and its themes bring together as `content`, `static` and the rest.

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::config::{HugoConfig, entries, items, texts, with_lower_case_keys};
use super::themes::{KnownTheme, is_library, known_theme};
use crate::extract::config::Config;
use crate::generator::source_path::{file_name, join};
use crate::generator::source_tree::SourceTree;
use crate::model::readable;
use crate::site::{Entry, FileId};

/// The folders that matter here, each with the setting that moves it.
const COMPONENTS: [(&str, &str); 5] = [
    ("content", "contentdir"),
    ("static", "staticdir"),
    ("assets", "assetdir"),
    ("layouts", "layoutdir"),
    ("archetypes", "archetypedir"),
];
/// Themes may import themes. This bounds a cycle.
const MOST_MODULES: usize = 64;

/// A file or folder of the repository, and where Hugo puts it.
#[derive(Clone)]
pub(super) struct Mount {
    /// A path in the repository, without a final `/`.
    pub source: String,
    /// Such as `content`.
    pub component: String,
    /// The path inside the component, without a final `/`. Empty for the component's root.
    pub target: String,
    pub language: Option<usize>,
    /// It belongs to this theme, and not to the project or to a theme that is not known.
    pub theme: Option<&'static KnownTheme>,
    included: Vec<GlobMatcher>,
    excluded: Vec<GlobMatcher>,
}

pub(super) struct MountedFile<'a> {
    /// From the component's root, beginning with `/`.
    pub path: String,
    pub file: FileId,
    pub mount: &'a Mount,
}

/// A theme or module whose files are not in the checkout.
pub(super) struct AbsentModule {
    pub path: String,
    /// The components and folders that the project mounts it at, if it says.
    pub targets: Vec<(String, String)>,
}

#[derive(Default)]
pub(super) struct Mounts {
    /// Of two mounts that have the same path, the earlier counts.
    list: Vec<Mount>,
    pub known_themes: Vec<&'static KnownTheme>,
    /// Those that are no known theme.
    pub absent: Vec<AbsentModule>,
    imported: Vec<String>,
}

impl Mounts {
    pub(super) fn read(tree: &SourceTree<'_>, config: &HugoConfig) -> Self {
        let mut mounts = Self::default();
        mounts.add_listed(config, &tree.folder, config.at("module.mounts"), None);
        for (component, key) in COMPONENTS {
            if mounts.of(component).next().is_none() {
                mounts.add_usual(tree, config, component, key);
            }
        }
        mounts.add_imports(tree, config, &config.values);
        mounts
    }

    pub(super) fn of(&self, component: &str) -> impl Iterator<Item = &Mount> {
        self.list.iter().filter(move |mount| mount.component == component)
    }

    /// Whether a module that is not in the checkout may have files of this component.
    pub(super) fn may_lack(&self, component: &str) -> bool {
        self.absent.iter().any(|AbsentModule { targets, .. }| {
            targets.is_empty() || targets.iter().any(|(target, _)| target == component)
        })
    }

    pub(super) fn files(&self, tree: &SourceTree<'_>, component: &str) -> Vec<MountedFile<'_>> {
        let mut files = Vec::new();
        for mount in self.of(component) {
            let inside = match tree.file(&mount.source) {
                Some(file) => vec![(String::new(), file)],
                None => tree.files_in(&format!("{}/", mount.source)),
            };
            for (path, file) in inside.into_iter().filter(|(path, _)| mount.lets_in(path)) {
                files.push(MountedFile { path: [&*mount.target, &path].concat(), file, mount });
            }
        }
        files.retain(|file| file.path.starts_with('/'));
        files
    }

    fn add_usual(
        &mut self,
        tree: &SourceTree<'_>,
        config: &HugoConfig,
        component: &str,
        key: &str,
    ) {
        let mut default_has_own = false;
        for (number, language) in config.languages.iter().enumerate() {
            for folder in texts(&config.values["languages"][&language.code][key]) {
                let mount = Mount::new(&tree.subfolder(folder), component);
                self.list.push(Mount { language: Some(number), ..mount });
                default_has_own |= number == 0;
            }
        }
        if component == "content" && default_has_own {
            return;
        }
        // `staticDir1` and so on add folders.
        let settings = entries(&config.values).filter(|(name, _)| name.starts_with(key));
        let mut folders: Vec<_> = settings.flat_map(|(_, value)| texts(value)).collect();
        if config.values[key].is_null() {
            folders.push(component);
        }
        self.list.extend(folders.into_iter().map(|it| Mount::new(&tree.subfolder(it), component)));
    }

    fn add_listed(
        &mut self,
        config: &HugoConfig,
        folder: &str,
        listed: &Value,
        theme: Option<&'static KnownTheme>,
    ) {
        for settings in items(listed) {
            let Some(source) = settings["source"].as_str().and_then(|it| path_from(folder, it))
            else {
                continue;
            };
            let matrix = &settings["sites"]["matrix"]["languages"];
            let named = globs(texts(&settings["lang"]).chain(texts(matrix)));
            let is_named =
                config.languages.iter().map(|it| named.iter().any(|glob| glob.is_match(&it.code)));
            let mut languages: Vec<_> = is_named
                .enumerate()
                .filter_map(|(number, is)| is.then_some(Some(number)))
                .collect();
            if named.is_empty() {
                languages.push(None);
            }
            let (negated, wanted): (Vec<_>, Vec<_>) =
                texts(&settings["files"]).partition(|glob| glob.starts_with('!'));
            let negated = negated.iter().map(|glob| glob[1..].trim_start());
            let mount = Mount {
                theme,
                included: globs(texts(&settings["includefiles"]).chain(wanted)),
                excluded: globs(texts(&settings["excludefiles"]).chain(negated)),
                ..Mount::new(&source, settings["target"].as_str().unwrap_or_default())
            };
            self.list
                .extend(languages.into_iter().map(|language| Mount { language, ..mount.clone() }));
        }
    }

    /// `importer` has the settings of the project, or of a theme.
    fn add_imports(&mut self, tree: &SourceTree<'_>, config: &HugoConfig, importer: &Value) {
        let enabled = items(&importer["module"]["imports"]).filter(|it| it["disable"] != true);
        let modules = enabled.filter_map(|it| Some((it["path"].as_str()?, &it["mounts"])));
        let themes = texts(&importer["theme"]).map(|name| (name, &Value::Null));
        for (path, listed) in modules.chain(themes) {
            let is_new = !self.imported.iter().any(|known| known == path);
            if is_new && !is_library(path) && self.imported.len() < MOST_MODULES {
                self.imported.push(path.to_owned());
                self.add_module(tree, config, path, listed);
            }
        }
    }

    fn add_module(
        &mut self,
        tree: &SourceTree<'_>,
        config: &HugoConfig,
        path: &str,
        listed: &Value,
    ) {
        let theme = known_theme(path);
        self.known_themes.extend(theme);
        let Some(folder) = module_folder(tree, config, path) else {
            if theme.is_none() {
                let targets =
                    items(listed).filter_map(|it| it["target"].as_str()).map(split_target);
                self.absent
                    .push(AbsentModule { path: path.to_owned(), targets: targets.collect() });
            }
            return;
        };
        let own = module_settings(tree, &folder);
        let listed = if listed.is_null() { &own["module"]["mounts"] } else { listed };
        if listed.is_null() {
            for (component, _) in COMPONENTS {
                let mount = Mount::new(&format!("{folder}{component}"), component);
                self.list.push(Mount { theme, ..mount });
            }
        }
        self.add_listed(config, &folder, listed, theme);
        if theme.is_none() {
            self.add_imports(tree, config, &own);
        }
    }
}

impl Mount {
    fn new(source: &str, target: &str) -> Self {
        let (component, target) = split_target(target);
        Self {
            source: source.trim_end_matches('/').to_owned(),
            component,
            target,
            language: None,
            theme: None,
            included: Vec::new(),
            excluded: Vec::new(),
        }
    }

    fn lets_in(&self, path: &str) -> bool {
        let path = path.trim_start_matches('/');
        let mut with_folders = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        !with_folders.any(|it| self.excluded.iter().any(|glob| glob.is_match(it)))
            && (self.included.is_empty() || self.included.iter().any(|glob| glob.is_match(path)))
    }
}

/// `content/docs` is the folder `/docs` of the component `content`.
fn split_target(target: &str) -> (String, String) {
    let target = target.trim_start_matches("./").trim_matches('/');
    let (component, inside) = target.split_at(target.find('/').unwrap_or(target.len()));
    (component.to_owned(), inside.to_owned())
}

fn globs<'a>(patterns: impl Iterator<Item = &'a str>) -> Vec<GlobMatcher> {
    let built = patterns.filter_map(|pattern| {
        // In Hugo, `**` crosses folders wherever it stands.
        let stays_in_folder = !pattern.contains("**");
        let pattern = pattern.trim_start_matches('/').replace("**", "*");
        GlobBuilder::new(&pattern)
            .literal_separator(stays_in_folder)
            .case_insensitive(true)
            .build()
            .ok()
    });
    built.map(|glob| glob.compile_matcher()).collect()
}

fn path_from(folder: &str, path: &str) -> Option<String> {
    Some(readable(&join(folder.as_bytes(), path.as_bytes())?).into_owned())
}

/// The folder of the checkout that has a theme or module, with its final `/`.
fn module_folder(tree: &SourceTree<'_>, config: &HugoConfig, path: &str) -> Option<String> {
    let themes = config.values["themesdir"].as_str().unwrap_or("themes");
    let mut places = vec![format!("{themes}/{path}/"), format!("_vendor/{path}/")];
    let go_mod = tree.file(&format!("{}go.mod", tree.folder)).map(|it| tree.text(it));
    let in_config = texts(config.at("module.replacements")).flat_map(|list| list.split(','));
    for line in go_mod.iter().flat_map(|text| text.lines()).chain(in_config) {
        if let Some((old, new)) = line.split_once("=>").or_else(|| line.split_once("->"))
            && old.split_whitespace().any(|word| word == path)
        {
            places.extend([format!("{}/", new.trim()), format!("{themes}/{}/", new.trim())]);
        }
    }
    // A theme's own demonstration lies inside the theme, whatever the checkout is called.
    let is_example =
        file_name(tree.folder.trim_end_matches('/')).eq_ignore_ascii_case("exampleSite");
    if is_example && (!path.contains('/') || known_theme(path).is_some()) {
        places.push("../".to_owned());
    }
    let mut folders = places.iter().filter_map(|place| path_from(&tree.folder, place));
    folders.find(|folder| matches!(tree.site.find(folder.as_bytes()), Some(Entry::Folder(_))))
}

fn module_settings(tree: &SourceTree<'_>, folder: &str) -> Value {
    let mut names =
        super::GENERATOR.recognition.expand(&["hugo.*", "config.*", "config/_default/hugo.*"]);
    let config = names.find_map(|name| {
        Config::parse(name.as_ref(), &tree.text(tree.file(&format!("{folder}{name}"))?)).ok()
    });
    config.map_or(Value::Null, |config| with_lower_case_keys(config.values()))
}
