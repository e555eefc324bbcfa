//! The redirects of a project: those in its config, in the code behind it, and of its host.

use serde_json::Value;

use super::layout::Layout;
use crate::extract::config::ScriptOutline;
use crate::generator::host_redirects::HostRedirects;
use crate::generator::source_path::{folder_and_stem, join};
use crate::generator::source_tree::SourceTree;
use crate::model::readable;
use crate::site::FileId;

const NAMED_IN_CODE: &str = "to addresses that the site's code may redirect";

impl Layout {
    /// Takes a list of `{source, destination}`, as Next, Vercel and Mintlify have.
    pub(in crate::generator) fn add_redirects(&mut self, list: &Value) {
        for (source, rule) in rules_for_everyone(list) {
            self.redirects.add(source, rule["destination"].as_str());
        }
    }

    /// A rewrite may lead to a function or to another server, so where it ends is not judged.
    pub(in crate::generator) fn add_rewrites(&mut self, list: &Value) {
        rules_for_everyone(list).for_each(|(source, _)| self.redirects.add(source, None));
    }

    /// For a site that the project deploys itself, to a host whose rules are in the repository.
    pub(in crate::generator) fn add_host_redirects(&mut self, tree: &SourceTree<'_>) {
        let mut folders = self.static_folders.iter().chain([&tree.folder]);
        let file = folders.find_map(|folder| tree.file(&format!("{folder}_redirects")));
        self.excuses.add_host_redirects(HostRedirects::read(tree, file));
    }

    /// For a script that may redirect. Each path that it spells out may be the source of a
    /// redirect, and so may each in a module or a file of data that it names.
    pub(in crate::generator) fn add_paths_in_code(
        &mut self,
        tree: &SourceTree<'_>,
        script: FileId,
    ) {
        let outlines = with_named_files(tree, script);
        for outline in &outlines {
            for path in outline.strings.iter().filter(|text| text.starts_with('/')) {
                self.excused_addresses.insert(path.trim_end_matches('/').to_owned(), NAMED_IN_CODE);
            }
        }
        for source in outlines[1..].iter().flat_map(|outline| outline.texts_of("source")) {
            if source.contains(':') {
                self.redirects.add(source, None);
            }
        }
    }

    /// For a config that computes its redirects. It may put a path together from a page's name, or
    /// move a whole folder.
    pub(in crate::generator) fn add_computed_redirects(
        &mut self,
        tree: &SourceTree<'_>,
        config: FileId,
    ) {
        self.add_paths_in_code(tree, config);
        self.excuses.add_moved_folders(NAMED_IN_CODE);
        for name in with_named_files(tree, config).iter().flat_map(|it| &it.strings) {
            let path = format!("/{}", name.trim_matches('/'));
            self.excused_addresses.insert(path, NAMED_IN_CODE);
        }
    }
}

/// The script's outline, and then those of the modules and the JSON files that it names.
fn with_named_files(tree: &SourceTree<'_>, script: FileId) -> Vec<ScriptOutline> {
    let outline = outline_of(tree, script);
    let modules = outline.imports.iter().filter_map(|name| local_module(tree, script, name));
    let data = (outline.strings.iter().filter(|name| name.ends_with(".json")))
        .filter_map(|name| local_module(tree, script, &format!("./{name}")));
    let mut outlines = Vec::from_iter(modules.chain(data).map(|file| outline_of(tree, file)));
    outlines.insert(0, outline);
    outlines
}

/// Each rule with its source, apart from those that need a certain host name, header or cookie.
fn rules_for_everyone(list: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let rules = list.as_array().into_iter().flatten();
    let rules = rules.filter(|rule| rule["has"].is_null() || rule["has"][0]["type"] == "query");
    rules.filter_map(|rule| Some((rule["source"].as_str()?, rule)))
}

/// What a script, or a file of JSON, declares and spells out.
pub(in crate::generator) fn outline_of(tree: &SourceTree<'_>, script: FileId) -> ScriptOutline {
    ScriptOutline::read(tree.site.label(script).as_ref(), &tree.text(script))
}

/// The file of the repository that `importer` means by `specifier`.
fn local_module(tree: &SourceTree<'_>, importer: FileId, specifier: &str) -> Option<FileId> {
    const ENDINGS: [&str; 8] =
        ["", ".ts", ".js", ".mjs", ".tsx", ".json", "/index.ts", "/index.js"];
    let paths = match specifier.strip_prefix("@/").or(specifier.strip_prefix("~/")) {
        Some(rest) => vec![[&tree.folder, rest].concat(), [&tree.folder, "src/", rest].concat()],
        None if specifier.starts_with('.') => {
            let importer = readable(&tree.site.path(importer)).into_owned();
            let path = join(folder_and_stem(&importer).0.as_bytes(), specifier.as_bytes())?;
            let path = readable(&path).into_owned();
            // TypeScript names a module by the file that it is compiled to.
            vec![path.clone(), path.trim_end_matches(".js").to_owned()]
        }
        None => return None,
    };
    paths.iter().find_map(|path| ENDINGS.iter().find_map(|it| tree.file(&format!("{path}{it}"))))
}
