//! What stays of a link, or of a page's path, when a generator rewrites it.

use crate::model::readable;
use crate::resolve::{Href, decode_path, spell_like};
use crate::site::PAGE_EXTENSIONS;

const INDEX_NAMES: [&str; 4] = ["index", "_index", "README", "readme"];

pub(super) fn decoded(text: &str) -> String {
    readable(&decode_path(&text.replace("&amp;", "&"))).into_owned()
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(_, extension)| PAGE_EXTENSIONS.contains(extension))
        .map_or(name, |(stem, _)| stem)
}

/// The names in a path, without dots, the extension of a page, or the name of an index page.
pub(super) fn names(path: &str) -> Vec<String> {
    let mut names: Vec<_> =
        path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | ".." | "@")).collect();
    let last = names.pop().map(stem).filter(|name| !INDEX_NAMES.contains(name));
    names.into_iter().chain(last).map(str::to_owned).collect()
}

/// Like [`names`], for comparing the path of a source with that of its page.
pub(super) fn slugs(path: &str) -> Vec<String> {
    let slug = |name: String| {
        let name = name.to_lowercase().replace(' ', "-");
        // A date or a number in front only orders the files.
        let titled = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        let is_ordered = !titled.is_empty() && name[..name.len() - titled.len()].ends_with('-');
        if is_ordered { titled.to_owned() } else { name }
    };
    names(path).into_iter().map(slug).collect()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Shape {
    pub decoded: String,
    pub origin: String,
    pub is_relative: bool,
    pub names: Vec<String>,
    /// The query and the fragment.
    pub tail: String,
}

impl Shape {
    pub(super) fn of(link: &str) -> Self {
        let href = Href::split(link);
        Self {
            decoded: decoded(link),
            origin: href.origin.to_owned(),
            is_relative: href.is_path_relative(),
            names: names(&decoded(href.path)),
            tail: decoded(&[href.query, href.fragment].concat()),
        }
    }

    /// Equal for any two shapes that could match.
    pub(super) fn key(&self) -> (String, String) {
        (self.names.last().cloned().unwrap_or_default(), self.tail.clone())
    }
}

/// The change from `built` to `suggestion`, made to the link as its `source` has it.
pub(super) fn mend(source: &str, built: &str, suggestion: &str) -> Option<String> {
    const SEPARATORS: [char; 4] = ['/', '\\', '?', '#'];
    if source == built {
        return Some(suggestion.to_owned());
    }
    let [old, new] =
        [built, suggestion].map(|link| link.split(SEPARATORS).map(decoded).collect::<Vec<_>>());
    if old.len() != new.len() {
        return (decoded(source) == decoded(built)).then(|| suggestion.to_owned());
    }
    let mut pieces: Vec<_> =
        source.split_inclusive(SEPARATORS).map(|piece| piece.replace('\\', "/")).collect();
    for (old, new) in old.iter().zip(&new).filter(|(old, new)| old != new) {
        let (old_stem, new_stem) = (stem(old), stem(new));
        let name = |piece: &str| stem(piece.trim_end_matches(SEPARATORS)).to_owned();
        let mut holders = pieces.iter_mut().filter(|piece| decoded(&name(piece)) == old_stem);
        let (Some(piece), None) = (holders.next(), holders.next()) else { return None };
        if old[old_stem.len()..] != new[new_stem.len()..] {
            return None;
        }
        piece.replace_range(..name(piece).len(), &spell_like(new_stem.as_bytes(), source));
    }
    Some(pieces.concat()).filter(|mended| mended != source)
}
