//! Goes through the links of one parsed document. This is the hot loop of a check.
//!
//! A link that is known to work leaves only an edge in the graph. Any other link is pending, and
//! the judge looks at it afterwards. A hint is text that may or may not be an address, such as
//! `"data.json"` in a script. A base is the address that a link is resolved against.

use std::borrow::Cow;

use super::cache::TargetCache;
use super::edge::{Edge, EdgeCollector, Uses};
use super::hint_bases::BasesBySubfolder;
use super::worker::ScanMemory;
use super::{Dependencies, LinkCounts};
use crate::check::judge::{JudgedTarget, LinkJudge, PendingLink, TargetRemarks};
use crate::extract::{self, Link, Role};
use crate::links::{
    AnchorIndex, AnchorPresence, AnchorRef, Destination, Document, LinkBase, LinkRequest,
    ParsedDocument, depends_on_page, look_up, split_link,
};
use crate::resolve::{Href, decode_path, is_bare};
use crate::site::{FileId, Format, split_name};

/// With more bases than this, a hint is looked up only from those where it could name a file.
const MANY_BASES: usize = 16;

/// A pending link, with the place where the document has it.
pub(crate) struct WrittenLink<'a> {
    pub(in crate::check) link: &'a Link<'a>,
    /// The link's index among the document's links and then its hints. Edits do not change it.
    pub(in crate::check) number: usize,
    pub(in crate::check) pending: PendingLink<'a>,
}

pub(super) struct ScannedLinks<'a> {
    pub edges: Box<[Edge]>,
    /// The anchors that the links need, and that no scanned page is known to have.
    pub unconfirmed: Box<[AnchorRef]>,
    /// In the order in which they are written.
    pub pending: Vec<WrittenLink<'a>>,
    pub counts: LinkCounts,
    pub depends: Dependencies,
}

pub(super) fn scan_links<'a>(
    parsed: &'a ParsedDocument<'a>,
    judge: &LinkJudge<'_>,
    anchors: &AnchorIndex,
    memory: &mut ScanMemory,
) -> ScannedLinks<'a> {
    let ScanMemory { cache, edges, unconfirmed } = memory;
    let found = parsed.found;
    let mut scanner = LinkScanner {
        parsed,
        judge,
        anchors,
        edges,
        unconfirmed,
        pending: Vec::new(),
        hint_bases: None,
        external: 0,
        depends: Dependencies::default(),
        own_page_remarks: parsed.bases.shared().and_then(|base| judge.remarks_on_own_page(base)),
        skip_fast_path: parsed.is_lossy || !found.pins.is_empty(),
    };
    let cached_base = parsed.bases.shared().filter(|base| cache.enter(base));
    match cached_base {
        Some(base) => scanner.scan_with_cache(base, cache),
        None => {
            for (number, link) in found.links.iter().enumerate() {
                scanner.scan_from_each_base(number, link);
            }
        }
    }
    for (hint, number) in found.hints.iter().zip(found.links.len()..) {
        scanner.depends.on_listing = true;
        if cached_base.is_some() && scanner.repeats_a_link(hint, cache) {
            continue;
        }
        // Most strings in a script name nothing, and one look at the last name shows that.
        if hint.role == Role::Lazy
            || parsed.deployment.may_have_had_name_like(&last_name(&hint.href))
        {
            scanner.scan_from_each_base(number, hint);
        }
    }
    for link in found.ignored.iter().chain(&found.inert) {
        scanner.add_edges_only(link);
    }

    let LinkScanner { pending, external, mut depends, .. } = scanner;
    depends.on_loaders |= needs_loaders_encoding(parsed);
    unconfirmed.sort_unstable();
    unconfirmed.dedup();
    ScannedLinks {
        edges: edges.take(),
        unconfirmed: unconfirmed.drain(..).collect(),
        pending,
        counts: LinkCounts { is_page: parsed.is_page(), links: found.links.len() as u32, external },
        depends,
    }
}

/// A script or style sheet that declares no encoding has that of the page which loads it.
fn needs_loaders_encoding(parsed: &ParsedDocument<'_>) -> bool {
    match parsed.document {
        Document::File(_, Format::Script) => parsed.is_lossy,
        Document::File(file, Format::Css) => {
            let mut start = Vec::new();
            parsed.found.links.iter().any(|link| !link.href.is_ascii())
                && parsed.deployment.site().read_start(file, &mut start).is_ok()
                && !extract::declares_encoding(&start, Format::Css)
        }
        _ => false,
    }
}

/// The page that the document's instant refresh leads straight to, if it does. The look-up goes
/// through the cache, so that the scan of the same link finds it there.
pub(super) fn refresh_target(
    parsed: &ParsedDocument<'_>,
    judge: &LinkJudge<'_>,
    cache: &mut TargetCache,
) -> Option<FileId> {
    let link = parsed.found.forward.as_ref()?;
    let base = parsed.bases.shared().filter(|base| cache.enter(base))?;
    let request = LinkRequest::of(link, base);
    if cache.working(request.href, request.role).is_none() {
        cache.with_target(&request, || judge_target(judge, &request), |_| ());
    }
    let (page, _) = cache.working(request.href, request.role)?;
    parsed.deployment.is_page(page).then_some(page)
}

fn judge_target(judge: &LinkJudge<'_>, request: &LinkRequest<'_>) -> JudgedTarget {
    judge.judge_target(request, &look_up(judge.deployment, request))
}

/// The last name of the link's path, decoded.
fn last_name(href: &str) -> Cow<'_, [u8]> {
    let path = &href[..memchr::memchr2(b'?', b'#', href.as_bytes()).unwrap_or(href.len())];
    let name = &path[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1)..];
    match memchr::memchr2(b'%', b':', name.as_bytes()) {
        None => name.as_bytes().into(),
        Some(_) => split_name(&decode_path(Href::split(href).path)).1.to_vec().into(),
    }
}

struct LinkScanner<'a, 'run> {
    parsed: &'a ParsedDocument<'a>,
    judge: &'run LinkJudge<'run>,
    anchors: &'run AnchorIndex,
    edges: &'run mut EdgeCollector,
    unconfirmed: &'run mut Vec<AnchorRef>,
    pending: Vec<WrittenLink<'a>>,
    /// How many links lead to other sites.
    external: u32,
    depends: Dependencies,
    /// The remarks for links that are only a fragment.
    own_page_remarks: Option<std::sync::Arc<TargetRemarks>>,
    /// True if every link is pending, as any could hold undecodable bytes or have an `integrity`.
    skip_fast_path: bool,
    /// Made when a script's hint first needs it.
    hint_bases: Option<BasesBySubfolder>,
}

impl<'a> LinkScanner<'a, '_> {
    /// Scans all links of a document that has one base, as a page does.
    #[inline(never)]
    fn scan_with_cache(&mut self, from: &'a LinkBase<'a>, cache: &mut TargetCache) {
        // Where `#top` leads, if that needs no look-up.
        let own_page = match from.page {
            Some(page) if !from.has_base_element && self.own_page_remarks.is_none() => {
                Some((page, self.parsed.deployment.format(page)))
            }
            _ => None,
        };
        let is_fast = !self.skip_fast_path;
        for (number, link) in self.parsed.found.links.iter().enumerate() {
            let (href, fragment) = split_link(link);
            let role = link.role;
            match if href.is_empty() { own_page } else { cache.working(href, role) } {
                // Nearly every link ends in one of the first two arms. A link that the cache has
                // not seen, or that is broken, takes the last one.
                Some((file, _)) if is_fast && fragment.is_empty() => {
                    self.edges.add(file, Uses::of(role))
                }
                Some((page, Format::Html))
                    if is_fast && self.anchors.has_as_written(page, fragment) =>
                {
                    self.edges.add(page, Uses::of(role).and(Uses::FRAGMENT))
                }
                Some((file, format)) => {
                    let target = JudgedTarget::direct(Destination::Document(file, format), None);
                    let request = LinkRequest { href, role, is_hint: false, from };
                    self.record(number, link, request, fragment, &target)
                }
                None if is_fast && cache.can_skip_origin(href, role) => self.external += 1,
                None => self.scan_link(number, link, from, Some(cache)),
            }
        }
    }

    /// Whether the hint names a file that the page also links to, as on a redirect page.
    fn repeats_a_link(&self, hint: &Link<'_>, cache: &TargetCache) -> bool {
        hint.role == Role::PageAsset
            && cache.working(&hint.href, Role::Click).is_some_and(|(file, _)| self.edges.has(file))
    }

    fn scan_from_each_base(&mut self, number: usize, link: &'a Link<'a>) {
        if matches!(self.parsed.document, Document::File(_, Format::Script)) {
            let is_import = link.role == Role::Import;
            self.depends.on_import_maps |= is_import;
            self.depends.on_page_address |= depends_on_page(link);
            self.depends.on_loaders |= depends_on_page(link) || is_import && is_bare(&link.href);
        }
        let external_before = self.external;
        let bases = self.parsed.bases.of(link);
        let is_string = number >= self.parsed.found.links.len() && link.role == Role::PageAsset;
        // All strings of a script that start at the page have the same bases.
        if is_string
            && matches!(self.parsed.document, Document::File(_, Format::Script))
            && depends_on_page(link)
            && bases.len() > MANY_BASES
            && let Some(subfolder) = self.first_folder(link)
        {
            let hint_bases = self.hint_bases.get_or_insert_with(|| BasesBySubfolder::new(bases));
            for index in hint_bases.with(&subfolder) {
                self.scan_from(number, link, &bases[index]);
            }
        } else {
            for from in bases {
                self.scan_from(number, link, from);
            }
        }
        // The link counts once, however many bases it has.
        self.external = self.external.min(external_before + 1);
    }

    fn scan_from(&mut self, number: usize, link: &'a Link<'a>, from: &'a LinkBase<'a>) {
        self.own_page_remarks = self.judge.remarks_on_own_page(from);
        self.scan_link(number, link, from, None);
    }

    /// The folder that a hint such as `guide/a.html` begins with. Only from beside that folder can
    /// it name a file. `None` if it may name a file that is gone, or one in a mount.
    fn first_folder(&self, hint: &Link<'_>) -> Option<Vec<u8>> {
        let deployment = self.parsed.deployment;
        let href = Href::split(&hint.href);
        let (first, rest) = href.path.split_once('/')?;
        let is_plain = href.is_path_relative() && !first.starts_with('.') && !rest.is_empty();
        let may_be_elsewhere = deployment.servers().count() > 1
            || deployment.history().had_name_like(&last_name(&hint.href));
        (is_plain && !may_be_elsewhere).then(|| decode_path(first))
    }

    /// Judges the link's target, unless the cache has the result, and records the link.
    #[inline(never)]
    fn scan_link(
        &mut self,
        number: usize,
        link: &'a Link<'a>,
        from: &'a LinkBase<'a>,
        cache: Option<&mut TargetCache>,
    ) {
        let judge = self.judge;
        let (href, fragment) = split_link(link);
        let is_hint = number >= self.parsed.found.links.len();
        let request = LinkRequest { href, role: link.role, is_hint, from };
        // `<use href="#id">` stays in its document, whatever the `<base>` is.
        let stays_in_page =
            href.is_empty() && (!from.has_base_element || link.role == Role::Symbol);
        match (from.page, cache) {
            (Some(page), _) if stays_in_page => {
                let destination = Destination::Document(page, judge.deployment.format(page));
                let target = JudgedTarget::direct(destination, self.own_page_remarks.clone());
                self.record(number, link, request, fragment, &target);
            }
            (_, Some(cache)) => cache.with_target(
                &request,
                || judge_target(judge, &request),
                |target| self.record(number, link, request, fragment, target),
            ),
            (_, None) => {
                self.record(number, link, request, fragment, &judge_target(judge, &request))
            }
        }
    }

    /// Adds the link's edge, and keeps the link as pending unless it is known to work.
    #[inline(never)]
    fn record(
        &mut self,
        number: usize,
        link: &'a Link<'a>,
        request: LinkRequest<'a>,
        fragment: &'a str,
        target: &JudgedTarget,
    ) {
        let mut is_pending = self.skip_fast_path || target.remarks.is_some();
        let mut anchor = None;
        self.depends.on_listing |= !target.is_direct;
        match target.destination {
            Destination::Document(page, format) if !fragment.is_empty() => {
                self.edges.add(page, Uses::of(link.role).and(Uses::FRAGMENT));
                if let Some(needed) = AnchorRef::of(&request, fragment, (page, format)) {
                    // `None` means that the page is not scanned yet. Most such anchors turn up.
                    let presence = self.anchors.peek(&needed);
                    if presence != Some(AnchorPresence::Present) {
                        is_pending |= presence.is_some();
                        anchor = is_pending.then(|| needed.clone());
                        self.unconfirmed.push(needed);
                    }
                }
            }
            Destination::Document(file, _) | Destination::File(file) => {
                self.edges.add(file, Uses::of(link.role))
            }
            Destination::External(_) => self.external += u32::from(!request.is_hint),
            Destination::Nowhere => self.depends.on_anchors |= !fragment.is_empty(),
        }
        if is_pending {
            let pending = PendingLink {
                href: &link.href,
                written: Some(link),
                request,
                fragment,
                destination: target.destination.clone(),
                remarks: target.remarks.clone(),
                anchor,
                integrity: self.parsed.integrity_of(link),
            };
            self.add_pending(WrittenLink { link, number, pending });
        }
    }

    #[inline(never)]
    fn add_pending(&mut self, written: WrittenLink<'a>) {
        if let Some(file) = written.pending.destination.file()
            && written.pending.integrity.is_some()
        {
            self.edges.add(file, Uses::PINNED);
        }
        self.pending.push(written);
    }

    /// For a link that is not checked. It still keeps its file from being an orphan, and a move
    /// still rewrites it.
    fn add_edges_only(&mut self, link: &Link<'_>) {
        let deployment = self.parsed.deployment;
        for from in self.parsed.bases.of(link) {
            let request = LinkRequest { is_hint: true, ..LinkRequest::of(link, from) };
            self.depends.on_listing = true;
            if let Some(file) =
                look_up(deployment, &request).destination(deployment, link.role).file()
            {
                self.edges.add(file, Uses::LINK);
            }
        }
    }
}
