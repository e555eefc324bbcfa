//! The anchors of every page, kept as 64-bit hashes so that a large site fits in little memory.

use std::hash::BuildHasher;
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use hashbrown::HashTable;
use rayon::prelude::*;

use super::plan::Plan;
use crate::Failure;
use crate::diagnose::AnchorNames;
use crate::extract::{self, Extracted};
use crate::host::Answer;
use crate::model::limits;
use crate::resolve::{Base, Fragment, Target};
use crate::site::{FileId, Format};

#[inline(always)]
pub(super) fn hash(anchor: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(anchor.as_bytes())
}

/// The anchors that would satisfy a fragment.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wanted {
    pub page: FileId,
    pub anchor: u64,
    /// Or else both of these: the fragment before decoding twice over, or the ends of a line range.
    otherwise: Option<Box<[u64; 2]>>,
}

impl Wanted {
    #[inline(always)]
    pub(super) fn new(page: FileId, fragment: &Fragment<'_>) -> Self {
        let otherwise = match fragment.line_range() {
            Some((first, last)) => Some([hash(first), hash(last)]),
            None => (!std::ptr::eq(&*fragment.parsed, &*fragment.decoded))
                .then(|| [hash(&fragment.parsed); 2]),
        };
        Self { page, anchor: hash(&fragment.decoded), otherwise: otherwise.map(Box::new) }
    }
}

/// Where a page's instant meta refresh leads.
enum Forward {
    Nowhere,
    To(FileId),
    /// Its anchors cannot be known, so every fragment passes.
    OutOfSight,
}

struct Page {
    anchors: HashTable<u64>,
    forward: Forward,
}

impl Page {
    #[inline(always)]
    fn has(&self, wanted: &Wanted) -> bool {
        let has = |&anchor: &u64| self.anchors.find(anchor, |&known| known == anchor).is_some();
        has(&wanted.anchor) || wanted.otherwise.as_ref().is_some_and(|both| both.iter().all(has))
    }
}

pub(super) struct Anchors<'a> {
    plan: &'a Plan,
    pages: Vec<OnceLock<Page>>,
    names: Vec<OnceLock<Box<AnchorNames>>>,
    failures: Mutex<Vec<Failure>>,
}

impl<'a> Anchors<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let files = || plan.deployment.site.files();
        let pages = files().map(|_| OnceLock::new()).collect();
        Self {
            plan,
            pages,
            names: files().map(|_| OnceLock::new()).collect(),
            failures: Mutex::default(),
        }
    }

    pub(super) fn record(&self, file: FileId, found: &Extracted<'_>, base: &Base<'_>) {
        self.pages[file.index()].get_or_init(|| self.page(found, base));
    }

    fn page(&self, found: &Extracted<'_>, base: &Base<'_>) -> Page {
        let mut anchors = HashTable::with_capacity(found.anchors.len());
        for anchor in found.anchors.iter().map(|anchor| hash(anchor)) {
            anchors.entry(anchor, |&known| known == anchor, |&known| known).or_insert(anchor);
        }
        let forward = found.forward.as_ref().map_or(Forward::Nowhere, |link| {
            match self.plan.deployment.follow(base, &link.href) {
                Some(Answer::File(file)) if self.plan.deployment.site.format(file).is_page() => {
                    Forward::To(file)
                }
                Some(answer) if !answer.works() => Forward::Nowhere,
                None if matches!(base.resolve(&link.href), Target::Invalid(_)) => Forward::Nowhere,
                _ => Forward::OutOfSight,
            }
        });
        Page { anchors, forward }
    }

    /// Answers from the pages read so far, and so may say no where [`Self::has`] says yes.
    #[inline(always)]
    pub(super) fn surely_has(&self, wanted: &Wanted) -> bool {
        self.pages[wanted.page.index()].get().is_some_and(|page| page.has(wanted))
    }

    pub(super) fn has(&self, wanted: &Wanted) -> bool {
        let mut file = wanted.page;
        for _ in 0..=limits::REDIRECTS {
            let page = self.pages[file.index()].get_or_init(|| self.load(file));
            match page.forward {
                _ if page.has(wanted) => return true,
                Forward::Nowhere => return false,
                Forward::OutOfSight => return true,
                Forward::To(next) => file = next,
            }
        }
        false
    }

    /// For a file whose own links are not checked.
    fn load(&self, file: FileId) -> Page {
        let deployment = &self.plan.deployment;
        let address = deployment.host.address_of(&deployment.site, file);
        let page = self.read(file, |found| {
            self.page(&found, &Base::new(&deployment.base_url, &address, found.base.as_deref()))
        });
        page.unwrap_or_else(|cause| {
            // An unreadable page is reported where its links are checked, unless it is excluded.
            if deployment.site.format(file) == Format::Svg {
                let failure = Failure::new(deployment.site.label(file), cause);
                self.failures.lock().unwrap_or_else(PoisonError::into_inner).push(failure);
            }
            Page { anchors: HashTable::new(), forward: Forward::OutOfSight }
        })
    }

    fn read<T>(&self, file: FileId, keep: impl FnOnce(Extracted<'_>) -> T) -> Result<T, String> {
        let (site, reading) = (&self.plan.deployment.site, self.plan.reading);
        let mut buffer = Vec::new();
        let text = reading.text(site, (file, site.format(file)), &mut buffer)?.text;
        Ok(keep(extract::extract(&text, site.format(file), reading.parser)?.0))
    }

    pub(super) fn names(&self, file: FileId) -> &AnchorNames {
        self.names[file.index()].get_or_init(|| {
            let names =
                self.read(file, |found| found.anchors.into_iter().map(Into::into).collect());
            Box::new(AnchorNames::new(names.unwrap_or_default()))
        })
    }

    /// For each of `anchors` that exactly one checked page has, that page.
    pub(super) fn sole_holders(&self, anchors: &HashSet<u64>) -> HashMap<u64, FileId> {
        if anchors.is_empty() {
            return HashMap::default();
        }
        let held = self.plan.documents.par_iter().flat_map_iter(|&file| {
            let all = self.pages[file.index()].get().into_iter().flat_map(|page| &page.anchors);
            all.filter(|anchor| anchors.contains(anchor)).map(move |&anchor| (anchor, file))
        });
        let mut held: Vec<_> = held.collect();
        held.sort_unstable();

        held.chunk_by(|a, b| a.0 == b.0)
            .filter(|holders| holders.len() == 1)
            .map(|holders| holders[0])
            .collect()
    }

    pub(super) fn take_failures(&self) -> Vec<Failure> {
        std::mem::take(&mut self.failures.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
