//! What `other_links` and `search` share: which files and words a move can concern, and their text.

use std::ops::Range;

use foldhash::HashSet;
use memchr::memmem;

use super::readings::MovedTree;
use crate::check::Check;
use crate::extract::Link;
use crate::links::{ParsedDocument, open};
use crate::model::{decode_path, encode_path};
use crate::project::ReadSettings;
use crate::site::{Buffer, FileId, Site, segments};

/// With more names than this, looking for each costs more than reading the text.
const MOST_NAMES_SOUGHT: usize = 16;

/// The names in the paths and addresses that a move takes away, without their extensions. A text
/// that stays in its place can break only if it has one of them.
pub(super) struct VanishingNames(HashSet<Vec<u8>>);

impl VanishingNames {
    pub(super) fn of(tree: &MovedTree<'_>, moved_path: &[u8]) -> Self {
        let mut names = HashSet::from_iter(segments(moved_path).next_back().map(stem));
        for site in &tree.sites {
            for address in site.old.addresses().filter(|it| site.new.source_at(it).is_none()) {
                let mut stems = segments(address).rev().map(stem);
                names.extend(stems.find(|name| name != b"index"));
                let folders = (1..address.len()).filter(|&at| address[at] == b'/');
                let vanishing =
                    folders.map(|end| &address[..end]).filter(|it| !site.new.has_folder(it));
                names.extend(vanishing.filter_map(|folder| segments(folder).next_back().map(stem)));
            }
        }
        Self(names)
    }

    pub(super) fn are_in_path(&self, path: &str) -> bool {
        let path = path.split(['?', '#']).next().unwrap_or_default();
        segments(&decode_path(path)).any(|name| self.0.contains(&stem(name)))
    }

    /// False only if no path in the text has one of the names.
    pub(super) fn may_be_in(&self, text: &str) -> bool {
        self.0.len() > MOST_NAMES_SOUGHT
            || self.0.iter().any(|name| {
                let is_plain = encode_path(name).as_bytes() == name.as_slice();
                !is_plain || memmem::find(text.as_bytes(), name).is_some()
            })
    }
}

/// The name up to its first dot, other than one that begins it.
fn stem(name: &[u8]) -> Vec<u8> {
    let dot = name.iter().skip(1).position(|&byte| byte == b'.');
    name[..dot.map_or(name.len(), |dot| dot + 1)].to_vec()
}

/// `None` for a file that is no text, and an error for one that cannot be read.
pub(super) fn text_of(
    site: &Site,
    file: FileId,
    reading: ReadSettings,
    buffer: &mut Buffer,
) -> std::io::Result<Option<String>> {
    let mut start = Vec::new();
    site.read_start(file, &mut start)?;
    if start.contains(&0) && encoding_rs::Encoding::for_bom(&start).is_none() {
        return Ok(None);
    }
    let decoded = reading.next_text(site, (file, site.format(file)), None, buffer)?;
    Ok(Some(decoded.text.into_owned()))
}

/// The spans of the links that the check reads in a file, of those that `keep` accepts.
/// `None` if the check does not read the file.
pub(super) fn link_spans(
    check: &Check<'_>,
    file: FileId,
    keep: impl Fn(&ParsedDocument<'_>, &Link<'_>) -> bool,
) -> Option<Vec<Range<usize>>> {
    let node = check.graph.node(file)?;
    let mut buffer = Buffer::default();
    let spans = open(&check.deployment, node.document, &node.loaders, &mut buffer, |document| {
        let found = document.found;
        let links =
            [&found.links, &found.ignored, &found.hints, &found.inert].into_iter().flatten();
        links.filter(|link| keep(document, link)).map(|link| link.span.clone()).collect()
    });
    spans.ok()
}

pub(super) fn overlaps(spans: &[Range<usize>], span: &Range<usize>) -> bool {
    spans.iter().any(|other| other.start < span.end && span.start < other.end)
}
