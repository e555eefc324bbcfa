//! Which source each built file was made from, judged by their paths.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use walkdir::WalkDir;

use super::address::{Address, slugs};
use super::files::SourceFile;
use crate::model::{Format, paths};

/// The paths of the pages under `root`.
pub(super) fn built_pages(root: &Path) -> impl Iterator<Item = String> {
    let entries = WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let pages = entries
        .flatten()
        .filter(|entry| Format::of(entry.file_name().as_encoded_bytes()).is_page());
    pages.map(|page| paths::relative(page.path(), root))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PageOrigin {
    File(usize),
    /// Several files fit equally well.
    Tie,
}

pub(super) struct PageOrigins {
    by_page: HashMap<Vec<String>, PageOrigin>,
    /// For each file, whether it is or may be the source of a built file.
    has_page: Vec<bool>,
}

impl PageOrigins {
    /// `pages` are slugs, and `addresses` are in the order of `files`. `routed` has the slugs of
    /// each page whose source the generator's route map gives, with the number of that file.
    pub(super) fn new(
        files: &[SourceFile],
        addresses: &[Address],
        pages: &HashSet<Vec<String>>,
        routed: impl Iterator<Item = (Vec<String>, usize)>,
    ) -> Self {
        let ranks = Vec::from_iter(files.iter().zip(addresses).map(|(file, address)| {
            let is_readme = file.name().to_ascii_lowercase().starts_with("readme.");
            let is_built = !address.is_draft && !file.is_partial();
            (is_built, !is_readme, Reverse(address.slugs.len()), file.language.is_prose())
        }));
        let mut by_path_end: HashMap<&[String], Vec<usize>> = HashMap::default();
        for (file, Address { slugs, is_index, .. }) in addresses.iter().enumerate() {
            for skipped in 0..slugs.len() + usize::from(*is_index) {
                by_path_end.entry(&slugs[skipped..]).or_default().push(file);
            }
        }
        let mut origins = Self { by_page: HashMap::default(), has_page: vec![false; files.len()] };

        let mut matched_depths = vec![0; files.len()];
        let mut routed_files: HashMap<_, Vec<usize>> = HashMap::default();
        for (page, file) in routed.filter(|(page, _)| pages.contains(page)) {
            matched_depths[file] = page.len();
            routed_files.entry(page).or_default().push(file);
        }
        for (page, mut fitting) in routed_files {
            fitting.dedup();
            origins.assign(&page, &best(&ranks, fitting));
        }

        // Then the pages whose whole path ends a file's path. The deepest choose first.
        let mut pages =
            Vec::from_iter(pages.iter().filter(|it| !origins.by_page.contains_key(*it)));
        pages.sort_unstable_by_key(|page| Reverse(page.len()));
        pages.retain(|page| {
            let fitting = by_path_end.get(&page[..]).into_iter().flatten().copied();
            let winners = best(&ranks, fitting.filter(|&file| !origins.has_page[file]).collect());
            winners.iter().for_each(|&file| matched_depths[file] = page.len());
            origins.assign(page, &winners);
            winners.is_empty()
        });

        // Last, those to which the generator added folders, such as a category or a language.
        let mut winners_by_end: HashMap<&[String], Vec<usize>> = HashMap::default();
        for (end, fitting) in by_path_end {
            let free = fitting.into_iter().filter(|&file| matched_depths[file] <= end.len());
            winners_by_end.insert(end, best(&ranks, free.collect()));
        }
        let mut origins_by_end = HashMap::default();
        for page in pages {
            let mut ends = (1..page.len()).map(|skipped| &page[skipped..]);
            let Some(end) =
                ends.find(|end| winners_by_end.get(end).is_some_and(|files| !files.is_empty()))
            else {
                continue;
            };
            let origin =
                *origins_by_end.entry(end).or_insert_with(|| origins.claim(&winners_by_end[end]));
            origins.by_page.insert(page.clone(), origin);
        }
        origins
    }

    fn assign(&mut self, page: &[String], winners: &[usize]) {
        if !winners.is_empty() {
            let origin = self.claim(winners);
            self.by_page.insert(page.to_vec(), origin);
        }
    }

    fn claim(&mut self, winners: &[usize]) -> PageOrigin {
        winners.iter().for_each(|&file| self.has_page[file] = true);
        match *winners {
            [file] => PageOrigin::File(file),
            _ => PageOrigin::Tie,
        }
    }

    /// `path` is from the site's root.
    pub(super) fn of(&self, path: &str) -> Option<PageOrigin> {
        self.by_page.get(&slugs(path)).copied()
    }

    pub(super) fn has_page(&self, file: usize) -> bool {
        self.has_page[file]
    }
}

/// Those of the `fitting` files that have the highest rank.
fn best<Rank: Ord + Copy>(ranks: &[Rank], mut fitting: Vec<usize>) -> Vec<usize> {
    let top = fitting.iter().map(|&file| ranks[file]).max();
    fitting.retain(|&file| Some(ranks[file]) == top);
    fitting
}

#[cfg(test)]
mod tests {
    use super::{PageOrigin, PageOrigins, SourceFile, slugs};
    use crate::extract::languages::SourceLanguage;
    use crate::sources::address::Project;

    /// The source of each page.
    fn origins(labels: &[&'static str], pages: &[&str]) -> Vec<&'static str> {
        let files = Vec::from_iter(labels.iter().map(|&label| SourceFile {
            path: label.into(),
            language: SourceLanguage::of(label).unwrap(),
            label: label.into(),
            is_generated: false,
        }));
        let built_names = pages.iter().flat_map(|page| slugs(page)).collect();
        let project = Project { built_names: &built_names };
        let addresses = Vec::from_iter(
            files.iter().map(|file| project.address(&file.label, file.language, &[])),
        );
        let origins = PageOrigins::new(
            &files,
            &addresses,
            &pages.iter().map(|page| slugs(page)).collect(),
            std::iter::empty(),
        );
        let label = |page: &&str| match origins.of(page) {
            Some(PageOrigin::File(file)) => labels[file],
            Some(PageOrigin::Tie) => "tie",
            None => "none",
        };
        pages.iter().map(label).collect()
    }

    #[test]
    fn a_readme_is_the_index_where_there_is_no_other() {
        let pages = ["index.html", "a/index.html"];
        assert_eq!(origins(&["README.md", "a/index.md"], &pages), ["README.md", "a/index.md"]);
        assert_eq!(
            origins(
                &["README.md", "content/_index.md", "content/a/README.md", "layouts/index.html"],
                &pages
            ),
            ["content/_index.md", "content/a/README.md"]
        );
    }

    #[test]
    fn a_file_belongs_to_the_page_that_shares_most_of_its_path() {
        assert_eq!(
            origins(&["src/a/b.md"], &["b.html", "a/b.html", "c/b.html", "fr/a/b.html"]),
            ["none", "src/a/b.md", "none", "src/a/b.md"]
        );
        assert_eq!(
            origins(
                &["_posts/2020-01-02-a.md", "_posts/2021-01-02-a.md"],
                &["news/2020/a.html", "news/2021/a.html", "x/a.html"]
            ),
            ["_posts/2020-01-02-a.md", "_posts/2021-01-02-a.md", "tie"]
        );
    }
}
