//! The pages that the content folders hold, and the other files that belong to them.

use fancy_regex::Regex;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::Value;

use super::config::{HugoConfig, texts, with_lower_case_keys};
use super::mounts::{MountedFile, Mounts};
use crate::extract::config::Config;
use crate::generator::source_path::{file_name, folder_and_stem};
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

const PAGE_EXTENSIONS: &[&str] = &[
    "md", "markdown", "mdown", "html", "htm", "adoc", "asciidoc", "ad", "org", "rst", "pandoc",
    "pdc",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum HugoPageKind {
    /// `_index.md`.
    Section,
    /// `index.md`, to which all files below its folder belong.
    LeafBundle,
    Single,
}

pub(super) struct ContentPage {
    pub file: FileId,
    pub language: usize,
    /// From `content`, as the file is named.
    pub path: String,
    /// The path without extension, language and `index`, and so without a final `/`.
    pub name: String,
    pub kind: HugoPageKind,
    /// With its keys in lower case.
    pub front_matter: Value,
    pub has_shortcodes: bool,
}

/// A file of the content folders that is no page.
pub(super) struct Resource {
    pub file: FileId,
    pub language: usize,
    pub path: String,
    /// It is in a format for pages, so it is not published as it is.
    pub is_text: bool,
}

#[derive(Default)]
pub(super) struct Content {
    pub pages: Vec<ContentPage>,
    pub resources: Vec<Resource>,
    /// The folders that have a `_content.gotmpl`, which makes pages from data.
    pub adapters: Vec<String>,
}

impl Content {
    pub(super) fn read(tree: &SourceTree<'_>, config: &HugoConfig, mounts: &Mounts) -> Self {
        let ignored: Vec<_> =
            texts(&config.values["ignorefiles"]).filter_map(|it| Regex::new(it).ok()).collect();
        let mut files = mounts.files(tree, "content");
        files.retain(|mounted| {
            let mut paths = ignored
                .iter()
                .map(|it| it.is_match(&format!("/{}", tree.site.label(mounted.file))));
            !mounted.path.contains("/.") && !paths.any(|found| found.unwrap_or(false))
        });
        let mut content = Self::default();
        let mut seen = HashSet::default();
        let named: Vec<_> = files.iter().map(|file| FileName::of(file, config)).collect();
        let bundles = named.iter().filter(|it| it.is_text && it.stem == "index");
        let mut bundles: HashSet<_> = bundles.map(|it| (it.language, it.folder)).collect();
        // Hugo's versions differ on a folder that has both kinds of index.
        for section in named.iter().filter(|it| it.stem == "_index") {
            bundles.remove(&(section.language, section.folder));
        }
        for (mounted, name) in files.iter().zip(&named) {
            let FileName { folder, stem, language, is_text } = *name;
            let file = mounted.file;
            let path = mounted.path.clone();
            if !seen.insert((language, &mounted.path)) {
                continue;
            }
            // An `index.md` at the root is the home page, and takes no other page away.
            let is_in_bundle = folders_above(folder).any(|above| {
                above != "/"
                    && bundles.contains(&(language, above))
                    && (above, stem) != (folder, "index")
            });
            if stem == "_content" && path.ends_with(".gotmpl") {
                content.adapters.push(folder.to_owned());
            } else if !is_text || is_in_bundle {
                content.resources.push(Resource { file, language, path, is_text });
            } else {
                let (kind, name) = match stem {
                    "_index" => (HugoPageKind::Section, folder.trim_end_matches('/').to_owned()),
                    "index" => (HugoPageKind::LeafBundle, folder.trim_end_matches('/').to_owned()),
                    _ => (HugoPageKind::Single, [folder, stem].concat()),
                };
                let front_matter = Value::Null;
                let page = ContentPage {
                    file,
                    language,
                    path,
                    name,
                    kind,
                    front_matter,
                    has_shortcodes: false,
                };
                content.pages.push(page);
            }
        }
        content.pages.par_iter_mut().for_each(|page| {
            let text = tree.text(page.file);
            let front_matter = Config::from_front_matter(&text).unwrap_or_default();
            page.front_matter = with_lower_case_keys(front_matter.values());
            page.has_shortcodes = has_shortcodes(&text);
        });
        content.cascade();
        content
    }

    /// Hands the settings under `cascade` down from a section to its pages. A rule that is meant
    /// only for some pages is not followed.
    fn cascade(&mut self) {
        let mut rules = HashMap::default();
        for page in self.pages.iter().filter(|page| page.kind == HugoPageKind::Section) {
            let all = super::config::items(&page.front_matter["cascade"]);
            let general: Vec<_> = all
                .filter(|it| it["target"].is_null() && it["_target"].is_null())
                .cloned()
                .collect();
            if !general.is_empty() {
                rules.insert((page.language, format!("{}/", page.name)), general);
            }
        }
        for page in self.pages.iter_mut().filter(|page| page.front_matter.is_object()) {
            let folders = folders_above(&page.path).map(|it| (page.language, it.to_owned()));
            for rule in folders.filter_map(|folder| rules.get(&folder)).flatten() {
                for key in ["build", "_build", "draft", "layout", "outputs", "type", "url"] {
                    if page.front_matter[key].is_null() && !rule[key].is_null() {
                        page.front_matter[key] = rule[key].clone();
                    }
                }
            }
        }
    }
}

/// The parts of a path such as `/docs/setup.fr.md`.
#[derive(Clone, Copy)]
struct FileName<'a> {
    folder: &'a str,
    stem: &'a str,
    language: usize,
    is_text: bool,
}

impl<'a> FileName<'a> {
    fn of(mounted: &'a MountedFile<'_>, config: &HugoConfig) -> Self {
        let (folder, stem) = folder_and_stem(&mounted.path);
        let translated = stem
            .rsplit_once('.')
            .and_then(|(stem, code)| Some((stem, config.language_named(code)?)));
        let (stem, language) = translated.unwrap_or((stem, mounted.mount.language.unwrap_or(0)));
        Self { folder, stem, language, is_text: without_page_extension(&mounted.path).is_some() }
    }
}

pub(super) fn has_shortcodes(text: &str) -> bool {
    text.contains("{{<") || text.contains("{{%")
}

fn without_page_extension(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit_once('.')?;
    PAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

/// The folders that a path lies in, the nearest first, each with its final `/`.
pub(super) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..=at])
}

/// Hugo compares content paths in lower case, with a hyphen for each space.
pub(super) fn page_key(name: &str) -> String {
    name.trim_end_matches('/').to_lowercase().replace(' ', "-")
}

/// The key of the page that a path means, whatever extension, language or `index` it ends with.
pub(super) fn key_of_reference(path: &str, language_codes: &[String]) -> String {
    let key = page_key(path);
    let stem = without_page_extension(&key).unwrap_or(&key);
    let translated =
        stem.rsplit_once('.').filter(|(_, code)| language_codes.iter().any(|it| it == code));
    let stem = translated.map_or(stem, |(stem, _)| stem);
    let name = file_name(stem);
    let is_index = matches!(name, "index" | "_index");
    if is_index { &stem[..stem.len() - name.len()] } else { stem }.trim_end_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_page_has_one_key() {
        let codes = ["fr".to_owned()];
        for path in
            ["/A b/v1.2", "/a-b/v1.2/", "/a b/v1.2.fr.md", "/a-b/v1.2/_index.md", "/a-b/v1.2.md/"]
        {
            assert_eq!(key_of_reference(path, &codes), "/a-b/v1.2", "{path}");
        }
        assert_eq!(key_of_reference("/_index.md", &codes), "");
    }
}
