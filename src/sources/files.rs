//! The source files, and which of them each page was built from.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::mentions::Language;
use super::shape::{names, slugs};
use crate::extract::data;
use crate::model::paths;

/// A larger file is generated, or data.
const LARGEST_BYTES: u64 = 4 << 20;

pub(super) struct SourceFile {
    pub path: PathBuf,
    pub language: Language,
    /// Relative to its `--sources` folder.
    label: String,
    slugs: Vec<String>,
    is_draft: bool,
}

/// The value of a key in the front matter, in YAML or TOML, if it stands on one line.
fn front_matter<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut lines = text.lines();
    let fence = lines.next().filter(|line| matches!(line.trim_end(), "---" | "+++"))?;
    let value = lines
        .take_while(|line| *line != fence)
        .find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix([':', '=']))?;
    Some(value.trim().trim_matches(['"', '\'']))
}

impl SourceFile {
    /// Front matter can give the page another path, or none.
    fn read_front_matter(&mut self) {
        let Some(text) = self.language.is_prose().then(|| data::read(&self.path).ok()).flatten()
        else {
            return;
        };
        self.is_draft = front_matter(&text, "draft") == Some("true");
        if let Some(path) = ["url", "permalink"]
            .iter()
            .find_map(|key| front_matter(&text, key).filter(|path| path.starts_with('/')))
        {
            self.slugs = slugs(path);
        } else if let Some(slug) = front_matter(&text, "slug") {
            self.slugs.pop();
            self.slugs.extend(slugs(slug));
        }
    }

    /// Whether it is content with a page of its own, or a draft, and so no part of other pages.
    pub(super) fn has_page_in(&self, root: &Path) -> bool {
        self.language.is_prose()
            && (self.is_draft || self.slugs.is_empty() || self.has_page_deeper_than(root, 0))
    }

    /// Whether more than `depth` names at the end of its path are the path of a page.
    fn has_page_deeper_than(&self, root: &Path, depth: usize) -> bool {
        let has_page = |names: &[String]| {
            let path = names.join("/");
            root.join(&path).join("index.html").is_file() || root.join(path + ".html").is_file()
        };
        let spellings = [&names(&self.label), &self.slugs];
        let mut tails = spellings.into_iter().flat_map(|names| {
            (0..names.len().saturating_sub(depth)).map(|skipped| &names[skipped..])
        });
        tails.any(has_page)
    }
}

pub(super) struct SourceFiles {
    pub files: Vec<SourceFile>,
    /// By the last name in the path. Every index page is also under the empty name.
    by_name: HashMap<String, Vec<usize>>,
}

impl SourceFiles {
    /// `root` is the built site, which is no source unless it is named as one.
    pub(super) fn list(folders: &[PathBuf], root: &Path) -> Self {
        let mut files = Vec::new();
        for folder in folders {
            let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| {
                let is_foreign = || {
                    let name = entry.file_name();
                    name == ".git"
                        || name == "node_modules"
                        || entry.path() == root
                        || entry.path().join("pyvenv.cfg").exists()
                };
                entry.depth() == 0 || !entry.file_type().is_dir() || !is_foreign()
            });
            for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
                let name = entry.file_name().to_string_lossy();
                if let Some(language) =
                    Language::of(&name).filter(|_| !name.starts_with("linkproof"))
                    && entry.metadata().is_ok_and(|metadata| metadata.len() <= LARGEST_BYTES)
                {
                    let label = paths::relative(entry.path(), folder);
                    files.push(SourceFile {
                        slugs: slugs(&label),
                        label,
                        language,
                        is_draft: false,
                        path: entry.into_path(),
                    });
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        files.par_iter_mut().for_each(SourceFile::read_front_matter);
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (number, file) in files.iter().enumerate() {
            let is_index = file.slugs.len() <= file.label.matches('/').count();
            for name in file.slugs.last().cloned().into_iter().chain(is_index.then(String::new)) {
                by_name.entry(name).or_default().push(number);
            }
        }
        Self { files, by_name }
    }

    /// The one file whose path is most like that of the built `page`.
    pub(super) fn origin_of(&self, root: &Path, page: &str) -> Option<usize> {
        let page = slugs(page);
        let candidates = self.by_name.get(page.last().map_or("", String::as_str))?;
        let likeness = |number: usize| {
            let file = &self.files[number];
            let shared =
                file.slugs.iter().rev().zip(page.iter().rev()).take_while(|(a, b)| a == b).count();
            (shared, file.language.is_prose(), std::cmp::Reverse(file.slugs.len()))
        };
        let best = candidates.iter().map(|&number| likeness(number)).max()?;
        let mut winners = candidates.iter().copied().filter(|&number| likeness(number) == best);
        let winner = winners.next().filter(|_| winners.next().is_none())?;
        (!self.files[winner].has_page_deeper_than(root, page.len())).then_some(winner)
    }
}
