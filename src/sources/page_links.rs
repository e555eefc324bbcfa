//! All links of a built file, working or not. They show what else a mention may have become.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::shape::decoded;
use crate::extract::{self, Parser};
use crate::model::Format;
use crate::resolve::Href;

/// No relative link is written with more names than this.
const DEEPEST_END: usize = 16;

/// The file is parsed only when a question is asked. Links are compared decoded.
pub(super) struct PageLinks<'a> {
    text: &'a str,
    format: Format,
    read: OnceCell<Links>,
}

struct Links {
    whole: HashSet<String>,
    /// For each end of a path, how many different paths have it.
    path_ends: HashMap<String, usize>,
}

impl<'a> PageLinks<'a> {
    pub(super) fn new(text: &'a str, format: Format) -> Self {
        Self { text, format, read: OnceCell::new() }
    }

    pub(super) fn has(&self, link: &str) -> bool {
        self.links().whole.contains(link)
    }

    /// Whether the relative `link` is the end of links to several paths.
    pub(super) fn ends_several(&self, link: &str) -> bool {
        let end = Href::split(link).path.trim_start_matches(['.', '/']);
        self.links().path_ends.get(end).is_some_and(|&paths| paths > 1)
    }

    fn links(&self) -> &Links {
        self.read.get_or_init(|| {
            let found = extract::extract(self.text, self.format, Parser::Auto)
                .map(|(found, _)| found.links);
            let whole: HashSet<_> =
                found.iter().flatten().map(|link| decoded(&link.href)).collect();
            let mut path_ends = HashMap::default();
            for path in HashSet::from_iter(whole.iter().map(|link| Href::split(link).path)) {
                for (slash, _) in path.rmatch_indices('/').take(DEEPEST_END) {
                    *path_ends.entry(path[slash + 1..].to_owned()).or_default() += 1;
                }
            }
            Links { whole, path_ends }
        })
    }
}
