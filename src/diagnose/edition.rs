//! An *edition* is one language or version of a site. A page in another edition has the same name
//! and the same headings, and is never what a broken link meant.

use crate::model::readable;

/// The codes of the languages that documentation is commonly translated into, with some usual slips.
const LANGUAGES: &str = "ar bg bn ca cn cs da de el en es et eu fa fi fr he hi hr hu id it ja jp ko \
    kr lt lv ms nb nl no pl pt ro ru sk sl sr sv ta th tr tw ua uk ur vi zh";
/// A path that names no language is taken to be in this one.
const USUAL_LANGUAGE: &str = "en";

/// Whether two site paths are in different languages, or in different versions.
pub(super) fn are_different_editions(first: &[u8], second: &[u8]) -> bool {
    let first = readable(first).to_lowercase();
    let second = readable(second).to_lowercase();
    language(&first) != language(&second)
        || version(&first).zip(version(&second)).is_some_and(|(first, second)| first != second)
}

/// From a folder such as `pt-br/`, or a name such as `readme-ja.md` or `guide.zh_cn.md`.
fn language(path: &str) -> &str {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    // `using-it.md` is English, so a dash marks a language only in a readme's name.
    let separators: &[char] = if stem.starts_with("readme") { &['.', '_', '-'] } else { &['.'] };
    let in_name = stem.split_once(separators).map(|(_, tag)| tag);
    folders.split('/').chain(in_name).find(|tag| is_language_tag(tag)).unwrap_or(USUAL_LANGUAGE)
}

fn is_language_tag(tag: &str) -> bool {
    let (code, region) = tag.split_once(['-', '_']).unwrap_or((tag, ""));
    LANGUAGES.split(' ').any(|known| known == code)
        && (matches!(region, "" | "hans" | "hant") || region.len() == 2)
}

/// From a folder such as `1.2/`, `version-2.x/` or `v3/`.
fn version(path: &str) -> Option<&str> {
    path.rsplit('/').skip(1).find(|folder| {
        folder.contains('.') && folder.contains(|c: char| c.is_ascii_digit())
            || folder.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translation_or_a_version_is_another_edition() {
        for (first, second, expected) in [
            ("/en/a.html", "/pt-br/a.html", true),
            ("/en/a.html", "/de/guide/a.html", true),
            ("/README.md", "/doc/README-ja.md", true),
            ("/guide.md", "/guide.zh_CN.md", true),
            ("/docs/1.2/a.html", "/docs/v2.0/a.html", true),
            ("/v1/a.md", "/v2/b.md", true),
            ("/old/a.html", "/en/a.html", false),
            ("/de/a.html", "/de/guide/a.html", false),
            ("/js/a.min.js", "/ui/a.min.js", false),
            ("/guide.md", "/using-it.md", false),
        ] {
            let found = are_different_editions(first.as_bytes(), second.as_bytes());
            assert_eq!(found, expected, "{first} and {second}");
        }
    }
}
