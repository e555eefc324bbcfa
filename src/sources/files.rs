//! The source files, and which of them each page was built from.

use std::cmp::{Ordering, Reverse};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::mentions::Language;
use super::read;
use super::shape::{names, slugs};
use crate::extract::data;
use crate::model::paths;
use crate::site::{Kind, Storage};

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
    fn read_front_matter(&mut self, storage: &dyn Storage) {
        let Some(bytes) = self.language.is_prose().then(|| read(storage, &self.path)).flatten()
        else {
            return;
        };
        let text = data::text(&bytes);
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
    pub(super) fn has_page_in(&self, storage: &dyn Storage, root: &Path) -> bool {
        self.language.is_prose()
            && (self.is_draft
                || self.slugs.is_empty()
                || self.has_page_deeper_than(storage, root, 0))
    }

    /// Whether more than `depth` names at the end of its path are the path of a page.
    fn has_page_deeper_than(&self, storage: &dyn Storage, root: &Path, depth: usize) -> bool {
        let has_page = |names: &[String]| {
            let path = names.join("/");
            [root.join(&path).join("index.html"), root.join(path + ".html")]
                .iter()
                .any(|page| matches!(storage.follow(page), Some((_, Kind::File))))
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
    /// For each end of a path, the files that fit it best. Index pages also have the empty end.
    by_path_end: HashMap<Vec<String>, Vec<usize>>,
}

impl SourceFiles {
    /// `root` is the built site, which is no source unless it is named as one.
    pub(super) fn list(storage: &dyn Storage, folders: &[PathBuf], root: &Path) -> Self {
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
        files.par_iter_mut().for_each(|file| file.read_front_matter(storage));
        let rank = |file: &SourceFile| (file.language.is_prose(), Reverse(file.slugs.len()));
        let mut by_path_end: HashMap<_, Vec<usize>> = HashMap::default();
        for (number, file) in files.iter().enumerate() {
            let is_index = file.slugs.len() <= file.label.matches('/').count();
            for skipped in 0..file.slugs.len() + usize::from(is_index) {
                let best = by_path_end.entry(file.slugs[skipped..].to_vec()).or_default();
                match best.first().map(|&first| rank(file).cmp(&rank(&files[first]))) {
                    None | Some(Ordering::Greater) => *best = vec![number],
                    Some(Ordering::Equal) => best.push(number),
                    Some(Ordering::Less) => {}
                }
            }
        }
        Self { files, by_path_end }
    }

    /// The one file whose path is most like that of the built `page`.
    pub(super) fn origin_of(
        &self,
        storage: &dyn Storage,
        root: &Path,
        page: &str,
    ) -> Option<usize> {
        let page = slugs(page);
        let best =
            (0..page.len().max(1)).find_map(|skipped| self.by_path_end.get(&page[skipped..]))?;
        let &[winner] = &best[..] else { return None };
        (!self.files[winner].has_page_deeper_than(storage, root, page.len())).then_some(winner)
    }
}
