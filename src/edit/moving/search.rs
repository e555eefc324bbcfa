//! After a move's edits, searches every text file for the old path and the old address, so that
//! nothing that could not be rewritten is left in silence.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Move;
use super::readings::{FateAfterMove, MovedTree};
use super::relocation::Relocation;
use super::spellings::Respelling;
use super::texts::{VanishingNames, link_spans, overlaps, text_of};
use crate::check::Check;
use crate::diagnose::Fault;
use crate::extract::languages::{PathWord, ProseFinder, own_addresses, path_words};
use crate::extract::{Link, Role, Syntax};
use crate::model::place::Locator;
use crate::model::{Problem, Suspicion, decode_path, is_own_report, paths, readable};
use crate::resolve::Href;
use crate::site::{self, Buffer, FileId, Site, segments, split_name};
use crate::{Error, Finding};

#[derive(Default)]
pub(super) struct SearchResults {
    /// In configs, templates, front matter, pages, style sheets and scripts.
    pub findings: Vec<Finding>,
    /// The file and line of each mention in prose or in a code sample.
    pub in_prose: Vec<String>,
    /// The files that could not be searched.
    pub unread: Vec<String>,
}

/// `after` is the moved site, which is the `relocation`'s new deployment.
pub(super) fn search(
    after: &Check<'_>,
    relocation: &Relocation<'_>,
    request: &Move,
    respellings: &[Respelling],
) -> Result<SearchResults, Error> {
    let listings = repository_listings(after, request)?;
    let (old, new) = match &listings {
        Some((old, new)) => (old, new),
        None => (relocation.old.site(), relocation.new.site()),
    };
    let tree = MovedTree::new(relocation, old, new);
    let moved_path = old.site_path_of(&request.from).unwrap_or_default();
    let baseline = after.setup.filter.baseline.as_ref();
    let search = Search {
        after,
        tree: &tree,
        names: VanishingNames::of(&tree, &moved_path),
        vanishing_ends: vanishing_ends(&tree, &moved_path),
        odd_names: segments(&moved_path).map(|name| readable(name).into_owned()).collect(),
        moved_path,
        written: (respellings.iter())
            .map(|it| {
                (paths::join(after.deployment.site().root(), &it.file), Href::split(&it.new).path)
            })
            .collect(),
        baseline: baseline.map(|baseline| paths::absolute(&baseline.path)),
    };
    let files = Vec::from_iter(old.files().filter(|&file| !old.is_behind_symlink(file)));
    let by_file = files.par_iter().map_init(Buffer::default, |buffer, &file| {
        search.in_file(file, buffer).unwrap_or_default()
    });
    let mut all = SearchResults::default();
    for results in by_file.collect::<Vec<_>>() {
        all.findings.extend(results.findings);
        all.in_prose.extend(results.in_prose);
        all.unread.extend(results.unread);
    }
    Ok(all)
}

/// What git does not ignore, before and after the move. `None` if the site's own files are those.
fn repository_listings(after: &Check<'_>, request: &Move) -> Result<Option<(Site, Site)>, Error> {
    let root = after.deployment.site().root();
    let Some(top) = paths::repository_root(root) else { return Ok(None) };
    if after.deployment.is_markdown_only && top == root {
        return Ok(None);
    }
    let unignored = site::work_tree(top, site::unignored(top)?);
    let old = Site::list(Arc::clone(&unignored), top)?;
    if old.site_path_of(&request.from).and_then(|path| old.find(&path)).is_none() {
        return Ok(None);
    }
    Ok(Some((old, Site::list(Arc::new(after.overlay.over(unignored)), top)?)))
}

/// The last parts of the moved files' old paths, such as `css/main.css` and `main.css`, which a
/// generator may look up in a folder of its own. An end that another file has too is left out.
fn vanishing_ends(tree: &MovedTree<'_>, moved_path: &[u8]) -> HashSet<Vec<u8>> {
    let shortest = split_name(moved_path).0.len();
    let (moved, others): (Vec<_>, Vec<_>) =
        tree.old.files().map(|file| tree.old.path(file)).partition(|it| tree.path_after(it) != *it);
    let mut ends = HashSet::default();
    for path in &moved {
        // Within a moved folder, the ends stay as they are.
        let changing = ends_of(path).filter(|(start, _)| *start <= shortest);
        ends.extend(changing.map(|(_, end)| end.to_vec()));
    }
    for (_, end) in others.iter().flat_map(|path| ends_of(path)) {
        ends.remove(end);
    }
    ends
}

/// Each end of the path with the offset at which it starts, with and without the extension.
fn ends_of(path: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let name_start = split_name(path).0.len();
    let dot = path[name_start..].iter().rposition(|&byte| byte == b'.').map(|it| name_start + it);
    let starts = (1..=name_start).filter(|&start| path[start - 1] == b'/');
    starts.flat_map(move |start| {
        let without_extension = dot.filter(|_| start < name_start).map(|dot| &path[start..dot]);
        [Some(&path[start..]), without_extension].into_iter().flatten().map(move |end| (start, end))
    })
}

struct Search<'a> {
    after: &'a Check<'a>,
    tree: &'a MovedTree<'a>,
    moved_path: Vec<u8>,
    names: VanishingNames,
    vanishing_ends: HashSet<Vec<u8>>,
    /// The names in the moved path, which may hold spaces and other signs that end a word.
    odd_names: Vec<String>,
    /// Each path that the move has written, with the old place of its file on disk. From that place
    /// it may happen to name something else.
    written: HashSet<(PathBuf, &'a str)>,
    /// Its entries follow the move by themselves.
    baseline: Option<PathBuf>,
}

/// Text that named something before the move, and no longer does.
struct StalePath {
    span: Range<usize>,
    target: String,
    new_text: Option<String>,
    /// False if it breaks only because the file that holds it has moved, or is a name that stays.
    names_old_path: bool,
}

impl Search<'_> {
    fn in_file(&self, old_file: FileId, buffer: &mut Buffer) -> Option<SearchResults> {
        let MovedTree { old, new, .. } = self.tree;
        let old_path = old.path(old_file);
        let new_path = self.tree.path_after(&old_path);
        let file = new.find(&new_path)?.file()?;
        let on_disk = new.real_path(file);
        if self.baseline.as_ref() == Some(&on_disk) {
            return None;
        }
        let deployment = &self.after.deployment;
        let Ok(text) = text_of(new, file, deployment.reading, buffer) else {
            let label = paths::relative(&on_disk, deployment.site().root());
            return Some(SearchResults { unread: vec![label], ..SearchResults::default() });
        };
        let text = text?;
        let is_moved = old_path != new_path;
        if !is_moved && !self.names.may_be_in(&text) || is_own_report(text.as_bytes()) {
            return None;
        }
        let words = path_words(&text, &self.odd_names);
        let concerned = words.filter(|word| is_moved || self.names.are_in_path(word.path));
        let mut stale: Vec<_> =
            concerned.filter_map(|it| self.stale_path(&old_path, &it)).collect();
        if stale.is_empty() {
            return None;
        }
        let name = readable(new.name(file));
        let in_site = deployment.site().file_at(&on_disk);
        let mut settled = self.judged_links(in_site, &on_disk);
        settled.extend(own_addresses(&name, &text));
        let old_on_disk = old.real_path(old_file);
        let is_config = in_site.is_some_and(|file| deployment.is_generator_config(file));
        stale.retain(|it| {
            let word = &text[it.span.clone()];
            // Outside a config's links, such a path says which pages a menu is for.
            let is_prefix = is_config && self.is_folder_of_addresses(&old_path, word);
            !is_prefix && !self.written.contains(&(old_on_disk.clone(), Href::split(word).path))
        });
        stale.retain(|it| !overlaps(&settled, &it.span));

        let is_test_input = in_site.is_some_and(|file| deployment.is_test_input(file));
        let prose = ProseFinder::new(&name, &text);
        let (in_prose, in_code): (Vec<_>, Vec<_>) =
            stale.into_iter().partition(|it| is_test_input || prose.is_prose(it.span.start));
        let label = paths::relative(&on_disk, deployment.site().root());
        let mut locator = Locator::new(&text);
        let mut places: Vec<_> = (in_prose.iter().filter(|it| it.names_old_path))
            .map(|it| format!("{label}:{}", locator.position(it.span.start).line))
            .collect();
        places.dedup();
        let findings = self.findings(label, &text, in_code);
        Some(SearchResults { findings, in_prose: places, unread: Vec::new() })
    }

    /// The links that the check has judged in the moved site. It reports those that are broken.
    fn judged_links(&self, file: Option<FileId>, on_disk: &Path) -> Vec<Range<usize>> {
        let rule_files = &self.after.deployment.own.host.rule_files;
        if let Some(rules) = rule_files.iter().find(|rules| rules.path == on_disk) {
            return rules.links.iter().map(|link| link.span.clone()).collect();
        }
        let spans = file.and_then(|file| {
            link_spans(self.after, file, |document, link| {
                !document.bases.unchecked.iter().any(|(span, _)| *span == link.span)
            })
        });
        spans.unwrap_or_default()
    }

    /// `file` is the old path of the file that holds the word.
    fn stale_path(&self, file: &[u8], word: &PathWord<'_>) -> Option<StalePath> {
        let path = word.path;
        let span = word.span.clone();
        let fate = self.fate(file, path).or_else(|| self.fate_of_folder(file, path));
        let names_old_path = self.names.are_in_path(path);
        match fate {
            Some(FateAfterMove::StillWorks) => None,
            Some(FateAfterMove::Breaks { target, new_text }) => {
                let new_text = new_text.filter(|_| span.len() == path.len());
                Some(StalePath { span, target, new_text, names_old_path })
            }
            None => {
                let end =
                    decode_path(path.trim_start_matches("../").trim_start_matches(['.', '/']));
                if !self.vanishing_ends.contains(&end) || self.is_valid_after_move(file, path) {
                    return None;
                }
                let names_old_path = !self.tree.path_after(&self.moved_path).ends_with(&end);
                let target = readable(&end).into_owned();
                Some(StalePath { span, target, new_text: None, names_old_path })
            }
        }
    }

    /// By the likeliest reading in which the path named anything.
    fn fate(&self, file: &[u8], path: &str) -> Option<FateAfterMove> {
        self.tree.readings(file, path).iter().find_map(|reading| self.tree.fate(reading))
    }

    /// For a file in the moved folder that is not in the checkout, such as one that a script writes.
    fn fate_of_folder(&self, file: &[u8], path: &str) -> Option<FateAfterMove> {
        let (folder, name) = path.split_at(path.rfind('/')? + 1);
        let has_folder_name = Href::split(folder).path.len() > 1 && self.names.are_in_path(folder);
        if !name.contains('.') || !has_folder_name {
            return None;
        }
        match self.fate(file, folder)? {
            FateAfterMove::Breaks { target, .. }
                if target.as_bytes().starts_with(&self.moved_path) =>
            {
                Some(FateAfterMove::Breaks { target, new_text: None })
            }
            _ => None,
        }
    }

    fn is_folder_of_addresses(&self, file: &[u8], path: &str) -> bool {
        path.ends_with('/')
            && self.tree.site_of(file).is_some_and(|site| site.new.has_folder(&decode_path(path)))
    }

    /// A rewritten text can have the end of the old path, as `a.png` has once it lies beside the file.
    fn is_valid_after_move(&self, file: &[u8], path: &str) -> bool {
        self.tree.readings(file, path).iter().any(|reading| self.tree.works_after(reading))
    }

    fn findings(&self, label: String, text: &str, stale: Vec<StalePath>) -> Vec<Finding> {
        let links: Vec<_> = (stale.iter())
            .map(|StalePath { span, .. }| Link {
                href: text[span.clone()].into(),
                span: span.clone(),
                syntax: Syntax::Plain,
                role: Role::Reference,
            })
            .collect();
        let problems = links.iter().zip(stale).map(|(link, StalePath { target, new_text, .. })| {
            let problem =
                Problem::SuspectPath { path: target.clone(), suspicion: Suspicion::WasServed };
            let fault = Fault::guessed(problem, new_text);
            (link, fault.describe(Some(link.href.to_string()), Some(target)))
        });
        self.after.findings_at(label, text, problems)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_alone_is_an_end_only_with_its_extension() {
        let ends = Vec::from_iter(ends_of(b"/a/b.md").map(|(_, end)| readable(end)));
        assert_eq!(ends, ["a/b.md", "a/b", "b.md"]);
    }
}
