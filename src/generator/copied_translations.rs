//! Translations that no config names, as `docs/de/guide.md` beside a generator's `docs/en/guide.md`.
//! A script lays such a folder over a copy of the English one, and has the generator build that.

use foldhash::HashMap;

use crate::model::Format;
use crate::site::{FileId, Site};

/// Each such translation, with the page that it translates. `pages` are those of all generators.
pub(super) fn originals<T>(site: &Site, pages: &HashMap<FileId, T>) -> HashMap<FileId, FileId> {
    let mut originals = HashMap::default();
    if pages.is_empty() {
        return originals;
    }
    for file in site.files().filter(|&file| site.format(file) == Format::Markdown) {
        if pages.contains_key(&file) {
            continue;
        }
        let paths = english_paths(&site.label(file));
        let mut found = paths.iter().filter_map(|path| site.find(path.as_bytes())?.file());
        if let Some(original) = found.find(|original| pages.contains_key(original)) {
            originals.insert(file, original);
        }
    }
    originals
}

/// The site paths with `en` in place of one folder that is named like a language.
fn english_paths(label: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut start = 0;
    for name in label.split_inclusive('/') {
        if name.strip_suffix('/').is_some_and(is_language) {
            paths.push(format!("/{}en/{}", &label[..start], &label[start + name.len()..]));
        }
        start += name.len();
    }
    paths
}

/// Such as `de`, `pt_BR` or `zh-hant`.
fn is_language(name: &str) -> bool {
    let (language, region) = name.split_once(['-', '_']).unwrap_or((name, ""));
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && region.len() <= 4
}

#[cfg(test)]
mod tests {
    use super::english_paths;

    #[test]
    fn only_a_folder_names_a_language() {
        assert_eq!(english_paths("docs/zh-hant/docs/de"), ["/docs/en/docs/de"]);
        assert!(english_paths("docs/api/my-notes/a.md").is_empty());
    }
}
