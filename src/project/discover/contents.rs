//! Short looks into a folder, before it is known to be the site.

use std::path::{Path, PathBuf};

use super::BUNDLES;
use crate::extract::data;
use crate::model::{Format, is_own_report};
use crate::site::ProjectFiles;

/// How many folders down a page is looked for.
const DEPTH: usize = 3;
/// A template's first tag is looked for in this many bytes.
const HEAD_BYTES: usize = 4096;
/// No more subfolders than this are searched for a generator.
const SUBFOLDERS: usize = 200;

/// The pages in these folders are parts of pages, tests, or other people's.
const NOT_WRITTEN_PAGES: [&str; 18] = [
    "node_modules",
    "vendor",
    "venv",
    "target",
    "coverage",
    "htmlcov",
    "test",
    "tests",
    "testdata",
    "fixtures",
    "src",
    "templates",
    "layouts",
    "views",
    "includes",
    "partials",
    "components",
    "themes",
];

pub(super) fn has_page(files: ProjectFiles<'_>, folder: &Path) -> bool {
    files.exists(folder)
        && any_file(files, folder, 1, |_| true, &|path| page_start(files, path).is_some())
}

/// Whether there is a page in the folder or near its top.
pub(super) fn has_page_below(files: ProjectFiles<'_>, folder: &Path) -> bool {
    files.exists(folder)
        && any_file(files, folder, DEPTH, |_| true, &|path| page_start(files, path).is_some())
}

/// Whether there is a page near the top that is no template.
pub(super) fn has_written_page_below(files: ProjectFiles<'_>, folder: &Path) -> bool {
    any_file(files, folder, DEPTH + 1, may_hold_written_pages, &|path| {
        page_start(files, path).is_some() && !is_template(files, path)
    })
}

/// Whether there is a page, however deep, outside the folders of tests, packages and templates.
pub(super) fn has_written_page_at_any_depth(files: ProjectFiles<'_>, folder: &Path) -> bool {
    has_page(files, folder)
        || any_file(files, folder, usize::MAX, may_hold_written_pages, &|path| {
            page_start(files, path).is_some()
        })
}

/// Whether there are pages, and none at the top is one that Jekyll would fill in.
pub(super) fn has_plain_pages(files: ProjectFiles<'_>, folder: &Path) -> bool {
    if !has_page(files, folder) {
        return has_written_page_below(files, folder);
    }
    !any_file(files, folder, 1, |_| true, &|path| {
        page_start(files, path).is_some_and(|start| opens_front_matter(&data::text(&start)))
    })
}

pub(super) fn has_markdown(files: ProjectFiles<'_>, folder: &Path) -> bool {
    any_file(
        files,
        folder,
        DEPTH,
        |name| !name.starts_with('.') && name != "node_modules",
        &|path| format_of(path) == Format::Markdown,
    )
}

/// The subfolders by name, without those that hold tests, packages or parts of pages.
pub(super) fn subfolders(files: ProjectFiles<'_>, folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<_> = files
        .names_in(folder)
        .filter(|it| it.is_folder && may_hold_written_pages(&it.name.to_string_lossy()))
        .map(|it| folder.join(it.name))
        .collect();
    found.sort_unstable();
    found.truncate(SUBFOLDERS);
    found
}

fn may_hold_written_pages(name: &str) -> bool {
    !name.starts_with(['.', '_']) && !NOT_WRITTEN_PAGES.contains(&name) && !BUNDLES.contains(&name)
}

/// Only the start of a page is at hand, so the closing fence is not looked for.
fn opens_front_matter(text: &str) -> bool {
    text.starts_with("---")
}

pub(super) fn is_template(files: ProjectFiles<'_>, page: &Path) -> bool {
    let Ok(Some(text)) = files.text(page) else { return false };
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    opens_front_matter(head) || ["{%", "<%", "%PUBLIC_URL%"].iter().any(|tag| head.contains(tag))
}

fn format_of(path: &Path) -> Format {
    Format::of(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// Whether a file passes the `test`, down to `depth` and in the subfolders that `enters` accepts.
fn any_file(
    files: ProjectFiles<'_>,
    folder: &Path,
    depth: usize,
    enters: fn(&str) -> bool,
    test: &dyn Fn(&Path) -> bool,
) -> bool {
    files.names_in(folder).any(|listed| {
        let path = folder.join(&listed.name);
        if !listed.is_folder {
            return test(&path);
        }
        depth > 1
            && enters(&listed.name.to_string_lossy())
            && any_file(files, &path, depth - 1, enters, test)
    })
}

/// The first bytes of the file, if it is a page. A report that linkproof wrote is no page.
/// A page that cannot be read is still one, and the check then says what is wrong with it.
fn page_start(files: ProjectFiles<'_>, path: &Path) -> Option<Vec<u8>> {
    if !format_of(path).is_page() {
        return None;
    }
    files.first_bytes(path).filter(|start| !is_own_report(start))
}
