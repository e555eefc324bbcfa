//! The spellings of a path, in another letter case or normal form, that would be served.

use crate::model::Difference;
use crate::project::Server;
use crate::site::{Entry, FolderId, Site, differ_only_in_normal_form, fold, segments, split_name};

/// More spellings than this are as ambiguous as two.
const MOST_VARIANTS: usize = 8;

pub(super) fn served_variants(server: &Server, path: &[u8]) -> Vec<Vec<u8>> {
    let response = server.request(path, "");
    let mut variants = among_files(&server.site, path);
    variants
        .extend(server.host.rule_paths_like(path).iter().map(|model| spelled_like(path, model)));
    if let Some(end) = response.rewritten_to.or(response.redirected_to) {
        variants
            .extend(among_files(&server.site, &end).iter().map(|model| spelled_like(path, model)));
    }
    variants.sort_unstable();
    variants.dedup();
    variants.retain(|variant| variant != path && server.serves(variant));
    variants
}

/// How two spellings of one name differ.
pub(super) fn difference(a: &[u8], b: &[u8]) -> Difference {
    if differ_only_in_normal_form(a, b) { Difference::NormalForm } else { Difference::LetterCase }
}

/// `path`, with each segment spelled as `model` spells it.
fn spelled_like(path: &[u8], model: &[u8]) -> Vec<u8> {
    let respelled = path.split(|&byte| byte == b'/').map(|segment| {
        let folded = fold(segment);
        segments(model).rev().find(|other| fold(other) == folded).unwrap_or(segment)
    });
    respelled.collect::<Vec<_>>().join(&b'/')
}

/// Each spelling of `path` that names a file or folder, or a page without its extension.
fn among_files(site: &Site, path: &[u8]) -> Vec<Vec<u8>> {
    let bare = path.strip_suffix(b"/").unwrap_or(path);
    // The walk can start in a folder that is spelled right and has no twin.
    let folder = split_name(bare).0;
    let (start, entry) =
        match site.find_folder(folder).filter(|_| !site.may_have_names_alike && !folder.is_empty())
        {
            Some(entry) => (folder.len() - 1, entry),
            None => (0, Entry::Folder(FolderId::ROOT)),
        };
    let mut reached = vec![(entry, bare[..start].to_vec())];
    let mut names = bare[start..].split(|&byte| byte == b'/').skip(1).peekable();
    while let Some(name) = names.next() {
        if name.is_empty() {
            reached.iter_mut().for_each(|(_, spelled)| spelled.push(b'/'));
            continue;
        }
        // The last name may be a clean URL.
        let endings: &[&str] = if names.peek().is_some() { &[""] } else { &["", ".html", ".htm"] };
        let mut next = Vec::new();
        for (entry, spelled) in &reached {
            let Entry::Folder(folder) = *entry else { continue };
            for ending in endings.iter().map(|ending| ending.as_bytes()) {
                for child in site.folder(folder).children_like(&[name, ending].concat()) {
                    let stem = child.name().strip_suffix(ending);
                    next.extend(
                        stem.map(|stem| (child.entry, [spelled, &b"/"[..], stem].concat())),
                    );
                }
            }
        }
        next.truncate(MOST_VARIANTS);
        reached = next;
    }
    let slash = &path[bare.len()..];
    reached.into_iter().map(|(_, spelled)| [&spelled, slash].concat()).collect()
}
