//! Decides whether a file may be edited. Every edit of a fix or a move passes through here.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::plan::FilePatch;
use super::splice::{self, TextKind};
use crate::check::Check;
use crate::extract::languages::SourceLanguage;
use crate::model::{Edit, Format, digest, digest_of_bytes};
use crate::site::boundary::{BoundaryBreach, ProjectBoundary};
use crate::site::{Disk, Overlay, Site, Storage, atomic};
use crate::{Options, extract};

/// Why a file, or a link in it, is not edited. It prints as a sentence about the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum RefusalReason {
    OutsideSite,
    Boundary(BoundaryBreach),
    ReadOnly,
    Pinned,
    Unreadable(String),
    ChangedSinceRead,
    DiffersFromStaged,
    DisputedAmongUrls,
    LeavesBook,
    Escapes,
    Encoding,
}

impl fmt::Display for RefusalReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Boundary(breach) => return write!(out, "its path {breach}"),
            Self::OutsideSite => "it is outside the site and the sources",
            Self::ReadOnly => "it is read-only",
            Self::Pinned => "a page pins its content with `integrity`",
            Self::Unreadable(cause) => cause,
            Self::ChangedSinceRead => atomic::CHANGED_SINCE_READ,
            Self::DiffersFromStaged => "it differs from what is staged",
            Self::DisputedAmongUrls => {
                "it is served at several URLs, and no one fix is right at all of them"
            }
            Self::LeavesBook => "it would list a chapter from outside its book",
            Self::Escapes => "a link is written with escapes that cannot be kept",
            Self::Encoding => "its encoding does not allow the change",
        })
    }
}

pub(super) struct Refusal {
    pub reason: RefusalReason,
    /// Where the refused links start, in order. `None` if the whole file is refused.
    links: Option<Vec<usize>>,
}

impl Refusal {
    pub(super) fn covers(&self, edit: &Edit) -> bool {
        self.links.as_ref().is_none_or(|starts| starts.binary_search(&edit.span.start).is_ok())
    }
}

impl From<RefusalReason> for Refusal {
    fn from(reason: RefusalReason) -> Self {
        Self { reason, links: None }
    }
}

/// The folders in which files may be written: the site's, and those of its sources.
pub(super) struct WritableArea {
    folders: Vec<(PathBuf, ProjectBoundary)>,
}

impl WritableArea {
    pub(super) fn new(root: &Path, options: &Options, sources: &[PathBuf]) -> Self {
        let mut folders = vec![(root.to_owned(), ProjectBoundary::of(options))];
        // The user may name sources that lie in another project.
        folders.extend(sources.iter().map(|it| (it.clone(), ProjectBoundary::around(it))));
        Self { folders }
    }

    /// Tests where the absolute `path` really leads, after all symbolic links.
    pub(super) fn check(&self, path: &Path) -> Result<(), RefusalReason> {
        let mut reason = RefusalReason::OutsideSite;
        for (folder, boundary) in self.folders.iter().filter(|it| path.starts_with(&it.0)) {
            match boundary.resolve(path) {
                Ok(real) if real.starts_with(folder) => return Ok(()),
                Ok(_) => {}
                Err(breach) => reason = RefusalReason::Boundary(breach),
            }
        }
        Err(reason)
    }
}

/// What the guard makes of some edits. Each file is in one of the two maps.
#[derive(Default)]
pub(super) struct GuardedEdits {
    pub patches: BTreeMap<PathBuf, FilePatch>,
    pub refusals: BTreeMap<PathBuf, Refusal>,
}

pub(super) struct EditGuard<'a> {
    check: &'a Check<'a>,
    area: WritableArea,
    working_files: Overlay,
    pinned: HashSet<PathBuf>,
    /// How many URLs the site gives each file that a symbolic link leads to.
    url_counts: HashMap<PathBuf, usize>,
}

impl<'a> EditGuard<'a> {
    pub(super) fn new(check: &'a Check<'a>, sources: &[PathBuf]) -> Self {
        let site = check.deployment.site();
        Self {
            check,
            area: WritableArea::new(site.root(), check.setup.options, sources),
            working_files: check.overlay.over(crate::project::working_files(check.setup.options)),
            pinned: check.pinned_files(),
            url_counts: url_counts(site),
        }
    }

    /// Turns the edits into one patch for each file. A link comes with one edit for each URL of its
    /// file, and for each page that it is built into. It changes only if all of these agree.
    pub(super) fn review<'e>(&self, edits: impl Iterator<Item = &'e Edit>) -> GuardedEdits {
        let mut by_file: BTreeMap<&Path, Vec<&Edit>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(&edit.file.path).or_default().push(edit);
        }
        let outcomes: Vec<_> = by_file
            .into_par_iter()
            .map(|(path, edits)| (path.to_owned(), self.review_file(path, edits)))
            .collect();
        let mut guarded = GuardedEdits::default();
        for (path, outcome) in outcomes {
            match outcome {
                Ok(patch) => {
                    guarded.patches.insert(path, patch);
                }
                Err(refusal) => {
                    guarded.refusals.insert(path, refusal);
                }
            }
        }
        guarded
    }

    fn review_file(&self, path: &Path, edits: Vec<&Edit>) -> Result<FilePatch, Refusal> {
        // A crawled page changes only on the overlay, to show that the fix in its source works.
        if !self.check.setup.options.crawl.as_ref().is_some_and(|crawl| crawl.holds(path)) {
            self.area.check(path)?;
        }
        if self.pinned.contains(path) {
            return Err(RefusalReason::Pinned.into());
        }
        let edits = one_edit_per_link(edits, self.url_counts.get(path).copied().unwrap_or(1))?;
        self.refuse_chapters_that_leave(path, &edits)?;
        // With `--staged` the check has read git's index, but it is the working file that changes.
        let bytes = read_if_writable(&self.working_files, path)?;
        let scanned = &edits[0].file;
        let file = extract::decode(&bytes, scanned.format, self.check.encoding_at(path));
        if Some(digest(&file.text)) != scanned.digest {
            return Err(if self.check.setup.options.staged {
                RefusalReason::DiffersFromStaged.into()
            } else {
                RefusalReason::ChangedSinceRead.into()
            });
        }
        let splices = splice::for_edits(&file, self.text_kind(path, &file.text), &edits)
            .map_err(|starts| Refusal { reason: RefusalReason::Escapes, links: Some(starts) })?;
        let patch = splice::in_bytes(&bytes, &file, &splices).ok_or(RefusalReason::Encoding)?;
        Ok(FilePatch { patch, digest: digest_of_bytes(&bytes) })
    }

    fn text_kind(&self, path: &Path, text: &str) -> TextKind {
        let deployment = &self.check.deployment;
        let name = path.file_name().unwrap_or_default();
        let format = Format::of(name.as_encoded_bytes());
        let is_config = deployment
            .site()
            .file_at(path)
            .is_some_and(|file| deployment.is_generator_config(file) && format != Format::Markdown);
        let is_rule_file = deployment.own.host.rule_files.iter().any(|rules| rules.path == path);
        let is_data =
            matches!(SourceLanguage::of(&name.to_string_lossy()), Some(SourceLanguage::Data(_)));
        if is_config || is_data && !is_rule_file && format != Format::Manifest {
            return TextKind { values_end: text.len(), has_file_paths: false };
        }
        let is_template = deployment.markdown.is_some() && format.is_page();
        TextKind {
            values_end: extract::config::body_start(text),
            has_file_paths: format == Format::Markdown || is_template,
        }
    }

    /// A table of contents such as `SUMMARY.md` can name a file above its folder, but that
    /// chapter's page is then built outside the book, where no visitor finds it.
    fn refuse_chapters_that_leave(&self, path: &Path, edits: &[&Edit]) -> Result<(), Refusal> {
        let deployment = &self.check.deployment;
        let listing = deployment.markdown.as_ref().zip(deployment.site().file_at(path));
        if !listing.is_some_and(|(renderers, file)| renderers.lists_pages(file)) {
            return Ok(());
        }
        let leaving = edits.iter().filter(|edit| climbs(&edit.new) && !climbs(&edit.old));
        let starts: Vec<_> = leaving.map(|edit| edit.span.start).collect();
        if starts.is_empty() {
            return Ok(());
        }
        Err(Refusal { reason: RefusalReason::LeavesBook, links: Some(starts) })
    }
}

/// The patch that gives the baseline a whole new content. The baseline may lie outside the site.
pub(super) fn baseline_patch(
    path: &Path,
    options: &Options,
    content: Vec<u8>,
) -> Result<FilePatch, RefusalReason> {
    ProjectBoundary::of(options).check_links(path).map_err(RefusalReason::Boundary)?;
    let old = read_if_writable(&Disk, path)?;
    Ok(FilePatch { patch: vec![(0..old.len(), content)], digest: digest_of_bytes(&old) })
}

fn climbs(href: &str) -> bool {
    href.trim_start_matches("./").starts_with("../")
}

fn read_if_writable(storage: &dyn Storage, path: &Path) -> Result<Vec<u8>, RefusalReason> {
    if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(RefusalReason::ReadOnly);
    }
    let mut bytes = Vec::new();
    storage.read(path, &mut bytes).map_err(|error| RefusalReason::Unreadable(error.to_string()))?;
    Ok(bytes)
}

fn url_counts(site: &Site) -> HashMap<PathBuf, usize> {
    let mut counts = HashMap::default();
    for file in site.files().filter(|&file| site.is_behind_symlink(file)) {
        let path = site.real_path(file);
        let has_own_url = path.starts_with(site.root());
        *counts.entry(path).or_insert(usize::from(has_own_url)) += 1;
    }
    counts
}

/// The edits in order and without repeats, if every URL of the file asks for the same ones.
fn one_edit_per_link(mut edits: Vec<&Edit>, urls: usize) -> Result<Vec<&Edit>, Refusal> {
    edits.sort_by_key(|edit| edit.span.start);
    let mut agreed = Vec::new();
    let mut disputed = Vec::new();
    for of_link in edits.chunk_by(|a, b| a.span == b.span) {
        if of_link.len() >= urls && of_link.iter().all(|edit| edit.new == of_link[0].new) {
            agreed.push(of_link[0]);
        } else {
            disputed.push(of_link[0].span.start);
        }
    }
    if disputed.is_empty() {
        return Ok(agreed);
    }
    Err(Refusal { reason: RefusalReason::DisputedAmongUrls, links: Some(disputed) })
}
