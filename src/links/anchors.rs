//! The anchors of every page, by which a link's fragment is judged.
//!
//! A page also *borrows* the anchors of the parts that it includes, and of the page that its instant
//! meta refresh leads to.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::anchor_ref::{AnchorPresence, AnchorRef, hash, lenient_hash};
use super::anchor_set::AnchorSet;
use super::{Destination, Document, LinkRequest, Loader, ParsedDocument, look_up, open};
use crate::Failure;
use crate::extract::{Link, Role};
use crate::model::limits;
use crate::project::Deployment;
use crate::resolve::{Target, is_kept_as_written};
use crate::site::{Buffer, FileId, Format};

/// Where a page's instant meta refresh leads.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum RefreshTarget {
    #[default]
    Nowhere,
    To(FileId),
    /// To an address that is not served.
    Broken,
    /// To a place whose anchors cannot be known, such as another site. Every fragment passes.
    OutOfSight,
}

/// The facts that few pages have. They are kept apart to keep [`RecordedAnchors`] small.
#[derive(Default, PartialEq, Eq)]
struct PageExtras {
    forward: RefreshTarget,
    includes: Vec<FileId>,
    repeated: HashSet<u64>,
    failure: Option<Box<Failure>>,
}

pub(crate) struct RecordedAnchors {
    anchors: AnchorSet,
    extras: Option<Box<PageExtras>>,
    /// The anchors that GitHub gives to a generator's page, read when a link first needs them.
    on_github: OnceLock<Box<[u64]>>,
}

impl RecordedAnchors {
    #[inline(always)]
    fn holds(&self, anchor: u64) -> bool {
        self.anchors.contains(anchor)
    }

    #[inline(always)]
    fn presence(&self, needed: &AnchorRef) -> AnchorPresence {
        if self.holds(needed.anchor) {
            let is_repeated =
                self.extras.as_ref().is_some_and(|extras| extras.repeated.contains(&needed.anchor));
            return if is_repeated { AnchorPresence::Repeated } else { AnchorPresence::Present };
        }
        match needed.otherwise.iter().all(|&anchor| self.holds(anchor)) {
            true => AnchorPresence::Present,
            false => AnchorPresence::Absent,
        }
    }

    /// The `needed` anchors that the page has. This walks the smaller of the two sets.
    fn among(&self, needed: &HashSet<u64>) -> Vec<u64> {
        match needed.len() < self.anchors.room() {
            true => needed.iter().copied().filter(|&anchor| self.holds(anchor)).collect(),
            false => self.anchors.iter().filter(|anchor| needed.contains(anchor)).collect(),
        }
    }

    fn presence_on_github(&self, deployment: &Deployment, needed: &AnchorRef) -> AnchorPresence {
        let anchors = self.on_github.get_or_init(|| {
            let names = deployment.markdown.iter().flat_map(|it| it.anchors_on_github(needed.page));
            let mut anchors: Box<[u64]> = names.map(|name| lenient_hash(&name)).collect();
            anchors.sort_unstable();
            anchors
        });
        needed.among_lenient(anchors)
    }

    /// The other files that a fragment of this page can be found in.
    pub(crate) fn borrows_from(&self) -> impl Iterator<Item = FileId> {
        self.extras.iter().flat_map(|extras| {
            let forward =
                if let RefreshTarget::To(page) = extras.forward { Some(page) } else { None };
            extras.includes.iter().copied().chain(forward)
        })
    }

    /// True if the page borrows no anchors, repeats none, and could be read.
    pub(crate) fn is_plain(&self) -> bool {
        self.extras.is_none()
    }

    pub(crate) fn offers_the_same_as(&self, other: &Self) -> bool {
        self.extras == other.extras
            && self.anchors.iter().count() == other.anchors.iter().count()
            && self.anchors.iter().all(|anchor| other.holds(anchor))
    }
}

/// Threads fill this in while they scan. A page that is not scanned is read when it is first needed.
pub(crate) struct AnchorIndex {
    /// By the file's index.
    pub(crate) pages: Vec<OnceLock<RecordedAnchors>>,
    /// True if `ambiguous-fragment` is on, so that an anchor which occurs twice is noted.
    pub(crate) notes_repeats: bool,
}

impl AnchorIndex {
    pub(crate) fn new(deployment: &Deployment, notes_repeats: bool) -> Self {
        Self {
            pages: (0..deployment.file_count()).into_par_iter().map(|_| OnceLock::new()).collect(),
            notes_repeats,
        }
    }

    /// `forwards_to` is the page that its instant refresh leads to, if that is known already.
    pub(crate) fn record(
        &self,
        file: FileId,
        parsed: &ParsedDocument<'_>,
        forwards_to: Option<FileId>,
    ) {
        self.pages[file.index()].get_or_init(|| self.page(file, parsed, forwards_to));
    }

    fn page(
        &self,
        file: FileId,
        parsed: &ParsedDocument<'_>,
        forwards_to: Option<FileId>,
    ) -> RecordedAnchors {
        let ParsedDocument { deployment, found, .. } = *parsed;
        let mut extras = PageExtras::default();
        let is_lenient = parsed.markdown.is_some()
            && deployment
                .markdown
                .as_ref()
                .is_some_and(|renderers| renderers.has_lenient_anchors(file));
        let hashes = found.anchors.iter().map(|anchor| hash(anchor));
        let mut anchors = AnchorSet::new(hashes, |anchor| {
            extras.repeated.extend(self.notes_repeats.then_some(anchor))
        });
        if is_lenient {
            anchors.add(found.anchors.iter().map(|anchor| lenient_hash(anchor)));
        }
        let unread = found.unread.as_ref().or(parsed.unread.as_ref());
        extras.failure = unread.map(|cause| Failure::new(deployment.label(file), cause).into());
        extras.forward = match (forwards_to, &found.forward) {
            (Some(page), _) => RefreshTarget::To(page),
            (None, Some(link)) => forward(parsed, link),
            (None, None) => RefreshTarget::Nowhere,
        };
        if !matches!(parsed.document, Document::File(_, Format::Html)) {
            let renderers = parsed.markdown.zip(deployment.markdown.as_ref());
            let selected = renderers.and_then(|(markdown, it)| it.selected_anchors(file, markdown));
            for link in found.links.iter().filter(|link| link.role == Role::Include) {
                // A page that shows only a selection of a file does not borrow all its anchors.
                if selected.is_none() || !parsed.markdown.is_some_and(|it| it.selects_part(link)) {
                    extras.includes.extend(destination(parsed, link).and_then(|it| it.file()));
                }
            }
            if let Some(selected) = selected {
                anchors.add(selected.iter().map(|anchor| hash(anchor)));
            }
        }
        RecordedAnchors {
            anchors,
            extras: (extras != PageExtras::default()).then(|| extras.into()),
            on_github: OnceLock::new(),
        }
    }

    /// The quick answer for most fragments: whether the page is scanned, and has an anchor that is
    /// spelled like the `written` fragment.
    #[inline(always)]
    pub(crate) fn has_as_written(&self, page: FileId, written: &str) -> bool {
        let Some((page, text)) = self.pages[page.index()].get().zip(written.get(1..)) else {
            return false;
        };
        !self.notes_repeats && is_kept_as_written(text) && page.holds(hash(text))
    }

    /// Whether the page itself has the anchor. `None` if the page is not scanned yet.
    #[inline(always)]
    pub(crate) fn peek(&self, needed: &AnchorRef) -> Option<AnchorPresence> {
        let page = self.pages[needed.page.index()].get()?;
        match needed.on_github {
            false => Some(page.presence(needed)),
            true => page.on_github.get().map(|anchors| needed.among_lenient(anchors)),
        }
    }

    /// Whether the page has or borrows the anchor. This reads the pages that were not scanned.
    pub(crate) fn find(&self, deployment: &Deployment, needed: &AnchorRef) -> AnchorPresence {
        let first = self.get(deployment, needed.page, needed.page);
        if needed.on_github {
            return first.presence_on_github(deployment, needed);
        }
        if first.is_plain() {
            return first.presence(needed);
        }
        let mut pending = vec![needed.page];
        let mut seen = HashSet::default();
        while let Some(file) = pending.pop() {
            let page = self.get(deployment, file, needed.page);
            match (page.presence(needed), page.extras.as_deref()) {
                (AnchorPresence::Absent, Some(PageExtras { failure: Some(_), .. })) => {
                    return AnchorPresence::Unknown;
                }
                (
                    AnchorPresence::Absent,
                    Some(PageExtras { forward: RefreshTarget::OutOfSight, .. }),
                ) => {
                    return AnchorPresence::Present;
                }
                (AnchorPresence::Absent, _) => {
                    pending.extend(page.borrows_from().filter(|&next| seen.insert(next)))
                }
                (presence, _) => return presence,
            }
        }
        AnchorPresence::Absent
    }

    /// `file` is `asked` itself, or a file that `asked` borrows anchors from.
    fn get(&self, deployment: &Deployment, file: FileId, asked: FileId) -> &RecordedAnchors {
        self.pages[file.index()].get_or_init(|| {
            let is_part = file != asked && deployment.format(asked) == Format::Markdown;
            let document =
                Document::File(file, deployment.format(if is_part { asked } else { file }));
            let includer = is_part.then(|| Loader { page: Some(asked), ..Loader::default() });
            let page =
                open(deployment, document, includer.as_slice(), &mut Buffer::default(), |parsed| {
                    self.page(file, parsed, None)
                });
            page.unwrap_or_else(|failure| {
                let extras = PageExtras { failure: Some(failure.into()), ..PageExtras::default() };
                RecordedAnchors {
                    anchors: AnchorSet::default(),
                    extras: Some(extras.into()),
                    on_github: OnceLock::new(),
                }
            })
        })
    }

    /// Why the anchors of the page, or of one that it leads to, are not known.
    pub(crate) fn failure(&self, page: FileId) -> Option<&Failure> {
        self.forwards(page)
            .find_map(|page| self.pages[page.index()].get()?.extras.as_ref()?.failure.as_deref())
    }

    /// Whether instant refreshes lead from the page back to it.
    pub(crate) fn refreshes_in_a_loop(&self, page: FileId) -> bool {
        self.forwards(page).skip(1).any(|next| next == page)
    }

    /// Adds anchors that the page has only once its scripts have run.
    pub(crate) fn add(&mut self, page: FileId, names: &[String]) {
        let Some(RecordedAnchors { anchors, .. }) = self.pages[page.index()].get_mut() else {
            return;
        };
        anchors.add(names.iter().map(|name| hash(name)));
    }

    /// The page, and then each that instant refreshes lead to, as far as a browser would go.
    fn forwards(&self, page: FileId) -> impl Iterator<Item = FileId> {
        std::iter::successors(Some(page), |page| {
            match self.pages[page.index()].get()?.extras.as_ref()?.forward {
                RefreshTarget::To(next) => Some(next),
                _ => None,
            }
        })
        .take(limits::REDIRECTS + 1)
    }

    /// For each of the `anchors` that exactly one checked page has, that page.
    pub(crate) fn only_pages_with(
        &self,
        deployment: &Deployment,
        anchors: &HashSet<u64>,
    ) -> HashMap<u64, FileId> {
        if anchors.is_empty() {
            return HashMap::default();
        }
        let held = deployment.documents.par_iter().flat_map_iter(|&file| {
            let page = self.pages[file.index()].get();
            let held = page.map(|page| page.among(anchors)).unwrap_or_default();
            held.into_iter()
                .filter(move |_| deployment.is_page(file))
                .map(move |anchor| (anchor, file))
        });
        let mut held: Vec<_> = held.collect();
        held.sort_unstable();
        held.chunk_by(|a, b| a.0 == b.0)
            .filter(|pages| pages.len() == 1)
            .map(|pages| pages[0])
            .collect()
    }
}

fn request_of<'a>(parsed: &'a ParsedDocument<'_>, link: &'a Link<'_>) -> Option<LinkRequest<'a>> {
    Some(LinkRequest::of(link, parsed.bases.of(link).first()?))
}

fn destination(parsed: &ParsedDocument<'_>, link: &Link<'_>) -> Option<Destination> {
    Some(
        look_up(parsed.deployment, &request_of(parsed, link)?)
            .destination(parsed.deployment, link.role),
    )
}

fn forward(parsed: &ParsedDocument<'_>, link: &Link<'_>) -> RefreshTarget {
    let Some(request) = request_of(parsed, link) else { return RefreshTarget::OutOfSight };
    let lookup = look_up(parsed.deployment, &request);
    match (lookup.destination(parsed.deployment, link.role), &lookup.response) {
        (Destination::Document(page, _), _) if parsed.deployment.is_page(page) => {
            RefreshTarget::To(page)
        }
        (_, Some(response)) if !response.answer.works() => RefreshTarget::Broken,
        _ if matches!(lookup.target, Target::Invalid(_)) => RefreshTarget::Broken,
        _ => RefreshTarget::OutOfSight,
    }
}
