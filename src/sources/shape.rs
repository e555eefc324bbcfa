//! What stays of a link, or of a page's path, when a generator rewrites it.

use crate::model::{PAGE_EXTENSIONS, readable};
use crate::resolve::{Href, decode_path};

const INDEX_NAMES: [&str; 4] = ["index", "_index", "README", "readme"];

pub(super) fn decoded(text: &str) -> String {
    readable(&decode_path(&text.replace("&amp;", "&"))).into_owned()
}

/// Without the extension of a page.
pub(super) fn stem(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(_, extension)| PAGE_EXTENSIONS.contains(extension))
        .map_or(name, |(stem, _)| stem)
}

/// The names in a path as they are written, without dots or the name of an index page.
pub(super) fn written_names(path: &str) -> Vec<&str> {
    let names = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | ".." | "@"));
    let mut names = Vec::from_iter(names);
    names.pop_if(|name| INDEX_NAMES.contains(&stem(name)));
    names
}

/// Like [`written_names`], and without the extension of a page.
pub(super) fn names(path: &str) -> Vec<String> {
    let mut names = written_names(path);
    let last = names.pop().map(stem);
    names.into_iter().chain(last).map(str::to_owned).collect()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Shape {
    pub decoded: String,
    pub has_origin: bool,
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
            has_origin: !href.origin.is_empty(),
            is_relative: href.is_path_relative(),
            names: names(&decoded(href.path)),
            tail: decoded(&[href.query, href.fragment].concat()),
        }
    }
}
