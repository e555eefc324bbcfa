//! Whether a page may have anchors that its own text does not show.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::source_path::join;
use super::source_tree::text;
use crate::extract::markdown::{self, Dialect};
use crate::extract::{Parser, Role};
use crate::site::{FileId, Site, split_name};

/// Where a page's content comes from, from the most to the least certain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Itself,
    Includes,
    Generated,
}

/// Only pages that lack an anchor are read for this, each once.
#[derive(Default)]
pub(super) struct GeneratedAnchors(Mutex<HashMap<FileId, Arc<OnceLock<Origin>>>>);

impl GeneratedAnchors {
    pub(super) fn may_have(
        &self,
        site: &Site,
        (page, dialect): (FileId, &Dialect),
        anchor: &str,
    ) -> bool {
        let known = Arc::clone(
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(page).or_default(),
        );
        match known.get_or_init(|| origin(site, page, dialect)) {
            Origin::Itself => false,
            // A heading that the page and its part both have is numbered the second time.
            Origin::Includes => {
                anchor.rsplit_once('-').is_some_and(|(_, end)| end.parse::<u8>().is_ok())
            }
            Origin::Generated => true,
        }
    }
}

fn origin(site: &Site, page: FileId, dialect: &Dialect) -> Origin {
    let (mut pending, mut seen) = (vec![page], foldhash::HashSet::from_iter([page]));
    while let Some(file) = pending.pop() {
        let (text, path) = (text(site, file), site.path(file));
        if markdown::is_self_contained(&text, dialect) {
            continue;
        }
        let markdown = markdown::parse(&text, dialect, Parser::Auto).unwrap_or_default();
        if markdown.has_generated_content {
            return Origin::Generated;
        }
        for link in markdown.found.links.iter().filter(|link| link.role == Role::Include) {
            let part = join(split_name(&path).0, link.href.as_bytes())
                .and_then(|it| site.find(&it)?.file());
            match part {
                Some(part) => pending.extend(seen.insert(part).then_some(part)),
                None if link.href.starts_with('@') => return Origin::Generated,
                None => {}
            }
        }
    }
    if seen.len() > 1 { Origin::Includes } else { Origin::Itself }
}
