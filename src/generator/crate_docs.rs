//! Markdown that a Rust crate includes as its documentation, with `#[doc = include_str!("a.md")]`.
//! rustdoc resolves links to Rust's items in it, such as `crate::Config`.

use foldhash::HashSet;

use super::source_path::{file_name, folder_and_stem, join};
use super::source_tree::text;
use crate::extract::quoted::quoted_strings;
use crate::model::{Malformation, OnceMap, Problem};
use crate::site::{FileId, Site, split_name};

const EXCUSE: &str = "to Rust's items, in Markdown that rustdoc includes";

/// A crate's code is searched once, and only when a link in its Markdown has a problem.
#[derive(Default)]
pub(super) struct CrateDocs(OnceMap<Vec<u8>, HashSet<FileId>>);

impl CrateDocs {
    pub(super) fn excuse(&self, site: &Site, page: FileId, problem: &Problem) -> Option<&str> {
        let may_be_item = match problem {
            Problem::Malformed(Malformation::UnresolvedReference) => true,
            Problem::Missing { path, .. } => may_name_item(&path.path),
            // rustdoc has anchors such as `#method.new`. A readme is mostly read on GitHub.
            Problem::MissingAnchor { .. } => {
                !folder_and_stem(&site.label(page)).1.eq_ignore_ascii_case("readme")
            }
            _ => false,
        };
        (may_be_item && self.is_included(site, page)).then_some(EXCUSE)
    }

    fn is_included(&self, site: &Site, page: FileId) -> bool {
        let Some(folder) = nearest_crate(site, &site.folder_of(page).path) else { return false };
        self.0.get_or_init(folder.to_vec(), || included_files(site, folder)).contains(&page)
    }
}

/// A name such as `Config` or `fn@crate::run`, or a page that rustdoc writes.
fn may_name_item(path: &str) -> bool {
    let name = file_name(path);
    !name.is_empty() && !name.contains('.') || name.ends_with(".html")
}

fn nearest_crate<'a>(site: &Site, folder: &'a [u8]) -> Option<&'a [u8]> {
    let mut above = memchr::memrchr_iter(b'/', folder).map(|slash| &folder[..=slash]);
    above.find(|folder| site.find(&[folder, &b"Cargo.toml"[..]].concat()).is_some())
}

fn included_files(site: &Site, crate_folder: &[u8]) -> HashSet<FileId> {
    let mut included = HashSet::default();
    let folders = site.folders().iter().filter(|folder| folder.path.starts_with(crate_folder));
    for file in folders.flat_map(|it| it.files()).filter(|&it| site.name(it).ends_with(b".rs")) {
        let path = site.path(file);
        for (written, is_from_crate) in included_paths(&text(site, file)) {
            let start = if is_from_crate { crate_folder } else { split_name(&path).0 };
            let target = join(start, written.trim_start_matches('/').as_bytes());
            included.extend(target.and_then(|target| site.find(&target)?.file()));
        }
    }
    included
}

/// The Markdown files that `include_str!` names, each with whether its path starts at the crate's
/// folder, as after `env!("CARGO_MANIFEST_DIR")`.
fn included_paths(code: &str) -> impl Iterator<Item = (&str, bool)> {
    code.split("include_str!").skip(1).filter_map(|call| {
        let arguments = call.split([']', ';']).next()?;
        let path = quoted_strings(arguments, &['"']).find(|text| text.ends_with(".md"))?;
        Some((path, arguments.contains("CARGO_MANIFEST_DIR")))
    })
}

#[cfg(test)]
mod tests {
    use super::included_paths;

    #[test]
    fn a_path_starts_at_its_file_or_at_the_crate() {
        let code = r#"#![doc = include_str!("../a.md")] const B: &str = include_str!("b.txt");
            #[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/c.md"))]"#;
        assert_eq!(Vec::from_iter(included_paths(code)), [("../a.md", false), ("/c.md", true)]);
    }
}
