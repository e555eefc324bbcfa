//! Short looks into a folder on disk, before it is known to be the site.

use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::BUNDLES;
use crate::extract::data;
use crate::model::{Format, is_own_report};

/// How many folders down a page is looked for.
const DEPTH: usize = 3;
const HEAD_BYTES: u64 = 4096;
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

pub(super) fn has_page(folder: &Path) -> bool {
    page_heads(files(folder, 1, |_| true)).next().is_some()
}

/// In the folder or near its top.
pub(super) fn has_page_below(folder: &Path) -> bool {
    page_heads(files(folder, DEPTH, |_| true)).next().is_some()
}

/// Whether there is a page near the top that is no template.
pub(super) fn has_written_page_below(folder: &Path) -> bool {
    page_heads(files(folder, DEPTH + 1, may_hold_written_pages)).any(|head| !is_template(&head))
}

/// Whether there are pages, and none at the top is one that Jekyll would fill in.
pub(super) fn has_plain_pages(folder: &Path) -> bool {
    let mut at_top = page_heads(files(folder, 1, |_| true)).peekable();
    match at_top.peek() {
        Some(_) => at_top.all(|head| !has_front_matter(&head)),
        None => has_written_page_below(folder),
    }
}

pub(super) fn has_markdown(folder: &Path) -> bool {
    files(folder, DEPTH, |name| !name.starts_with('.') && name != "node_modules")
        .any(|file| format_of(&file) == Format::Markdown)
}

/// Sorted, and without those that hold tests, packages or parts of pages.
pub(super) fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name();
    let folders = entries.into_iter().flatten().filter(|entry| {
        entry.file_type().is_dir() && may_hold_written_pages(&entry.file_name().to_string_lossy())
    });
    folders.map(DirEntry::into_path).take(SUBFOLDERS)
}

fn may_hold_written_pages(name: &str) -> bool {
    !name.starts_with(['.', '_']) && !NOT_WRITTEN_PAGES.contains(&name) && !BUNDLES.contains(&name)
}

fn has_front_matter(head: &str) -> bool {
    head.starts_with("---")
}

fn is_template(head: &str) -> bool {
    has_front_matter(head) || ["{%", "<%", "%PUBLIC_URL%"].iter().any(|tag| head.contains(tag))
}

fn format_of(file: &DirEntry) -> Format {
    Format::of(file.file_name().as_encoded_bytes())
}

fn files(folder: &Path, depth: usize, enters: fn(&str) -> bool) -> impl Iterator<Item = DirEntry> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
    let is_wanted = move |entry: &DirEntry| {
        !entry.file_type().is_dir() || enters(&entry.file_name().to_string_lossy())
    };
    entries.filter_entry(is_wanted).flatten()
}

/// The start of each page. A report that linkproof wrote is no page.
fn page_heads(files: impl Iterator<Item = DirEntry>) -> impl Iterator<Item = String> {
    // To open anything but a regular file could block for ever.
    let pages = files.filter(|file| format_of(file).is_page() && file.path().is_file());
    pages.filter_map(|page| {
        let mut head = Vec::new();
        // A page that cannot be read is still one, and the check says what is wrong with it.
        let _ = std::fs::File::open(page.path())
            .and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head));
        (!is_own_report(&head)).then(|| data::text(&head).into_owned())
    })
}
