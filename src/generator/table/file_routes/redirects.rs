//! The redirects of a project: those in its config, in the code behind it, and of its host.

use serde_json::Value;

use super::layout::Layout;
use crate::extract::config::{Config, ScriptOutline};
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

    /// Reads the settings of Vercel, Netlify and Cloudflare, for a site that the project deploys.
    pub(in crate::generator) fn add_host_redirects(&mut self, tree: &SourceTree<'_>) {
        if let Some(vercel) = nearest_settings(tree, "vercel.json") {
            self.add_redirects(&vercel.values()["redirects"]);
            self.add_rewrites(&vercel.values()["rewrites"]);
        }
        for folder in self.static_folders.iter().chain([&tree.folder]) {
            if let Some(file) = tree.file(&format!("{folder}_redirects")) {
                self.redirects.add_lines(&tree.text(file));
            }
        }
        let Some(netlify) = nearest_settings(tree, "netlify.toml") else { return };
        for rule in netlify.values()["redirects"].as_array().into_iter().flatten() {
            if let Some((from, to)) = rule["from"].as_str().zip(rule["to"].as_str()) {
                let status = rule["status"].as_u64().unwrap_or(301);
                self.redirects.add_lines(&format!("{from} {to} {status}"));
            }
        }
    }

    /// For a script that computes redirects. Each path that it or a module which it imports spells
    /// out may be the source of one.
    pub(in crate::generator) fn add_computed_redirects(
        &mut self,
        tree: &SourceTree<'_>,
        script: FileId,
    ) {
        let outline = outline_of(tree, script);
        let modules = outline.imports.iter().filter_map(|name| local_module(tree, script, name));
        let imported: Vec<_> = modules.map(|module| outline_of(tree, module)).collect();
        for outline in imported.iter().chain([&outline]) {
            for path in outline.strings.iter().filter(|text| text.starts_with('/')) {
                self.excused_addresses.insert(path.trim_end_matches('/').to_owned(), NAMED_IN_CODE);
            }
        }
        for source in imported.iter().flat_map(|outline| outline.texts_of("source")) {
            if source.contains(':') {
                self.redirects.add(source, None);
            }
        }
    }
}

/// Each rule with its source, apart from those that need a certain host name, header or cookie.
fn rules_for_everyone(list: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let rules = list.as_array().into_iter().flatten();
    let rules = rules.filter(|rule| rule["has"].is_null() || rule["has"][0]["type"] == "query");
    rules.filter_map(|rule| Some((rule["source"].as_str()?, rule)))
}

/// A host's file of settings, beside the generator's config or in the repository's root.
fn nearest_settings(tree: &SourceTree<'_>, name: &str) -> Option<Config> {
    let file = [&*tree.folder, "/"].iter().find_map(|it| tree.file(&format!("{it}{name}")))?;
    Config::parse(name.as_ref(), &tree.text(file)).ok()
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
