//! An open document to what it asks for. A link that is known to work leaves only an edge.

use std::borrow::Cow;

use super::cache::{Cache, CachedLookup};
use super::edge::{Edge, Edges, Uses};
use crate::links::{AnchorIndex, AnchorPresence, AnchorRef, depends_on_page};

use super::worker::Memory;
use super::{
    Counts, Depends, Destination, Document, Inspector, LinkBase, LinkRequest, ParsedDocument,
    look_up,
};
use crate::extract::{self, Link, Role};
use crate::project::Deployment;
use crate::resolve::{Href, Target, decode_path, is_bare, split_fragment};
use crate::site::{FileId, Format, split_name};

/// A link that is not known to work, as one page sees it.
pub(crate) struct PendingLink<'a, N> {
    pub link: &'a Link<'a>,
    /// Its rank among the document's links and then its hints, which edits do not change.
    pub number: usize,
    pub ask: LinkRequest<'a>,
    /// With its `#`.
    pub fragment: &'a str,
    pub destination: Destination,
    pub note: Option<N>,
    /// The anchor that it needs, unless that is known to be there.
    pub anchor: Option<AnchorRef>,
}

pub(super) struct Scan<'a, N> {
    pub edges: Box<[Edge]>,
    pub unconfirmed: Box<[AnchorRef]>,
    /// In the order of the links.
    pub doubts: Vec<PendingLink<'a, N>>,
    pub counts: Counts,
    pub depends: Depends,
}

pub(super) fn scan<'a, I: Inspector>(
    opened: &'a ParsedDocument<'a>,
    anchors: &AnchorIndex,
    inspector: &I,
    memory: &mut Memory<I::Note>,
) -> Scan<'a, I::Note> {
    let Memory { cache, edges, unconfirmed } = memory;
    let (found, site) = (opened.found, opened.deployment.site());
    let mut scanner = Scanner {
        opened,
        anchors,
        inspector,
        edges,
        unconfirmed,
        doubts: Vec::new(),
        external: 0,
        depends: Depends::default(),
        same_page_note: opened.bases.shared().and_then(|from| inspector.note_same_page(from)),
        doubts_all: opened.is_lossy || !found.pins.is_empty(),
    };
    let shared = opened.bases.shared().filter(|from| cache.enter(from));
    match shared {
        Some(from) => scanner.all_links(from, cache),
        None => found
            .links
            .iter()
            .enumerate()
            .for_each(|(number, link)| scanner.link_from_each_viewpoint(number, link)),
    }
    for (hint, number) in found.hints.iter().zip(found.links.len()..) {
        scanner.depends.on_listing = true;
        if shared.is_some() && scanner.repeats_a_link(hint, cache) {
            continue;
        }
        // Most strings in a script name nothing, and one look at the name tells.
        let name = decoded_name(&hint.href);
        if hint.role == Role::Lazy || opened.deployment.may_have_had_name_like(&name) {
            scanner.link_from_each_viewpoint(number, hint);
        }
    }
    found.ignored.iter().chain(&found.inert).for_each(|link| scanner.edge_only(link));

    let Scanner { doubts, external, mut depends, .. } = scanner;
    depends.on_loaders |=
        opened.is_lossy && matches!(opened.document, Document::File(_, Format::Script));
    if let Document::File(file, format @ Format::Css) = opened.document {
        let mut start = Vec::new();
        depends.on_loaders = found.links.iter().any(|link| !link.href.is_ascii())
            && site.read_start(file, &mut start).is_ok()
            && !extract::declares_encoding(&start, format);
    }
    unconfirmed.sort_unstable();
    unconfirmed.dedup();
    let counts = Counts { is_page: opened.is_page(), links: found.links.len() as u32, external };
    Scan {
        edges: edges.take(),
        unconfirmed: unconfirmed.drain(..).collect(),
        doubts,
        counts,
        depends,
    }
}

/// The page that the document's instant refresh leads straight to, if it does. To ask through the
/// cache spares the scan the same look-up.
pub(super) fn forwards_to<I: Inspector>(
    opened: &ParsedDocument<'_>,
    inspector: &I,
    Memory { cache, .. }: &mut Memory<I::Note>,
) -> Option<FileId> {
    let link = opened.found.forward.as_ref()?;
    let from = opened.bases.shared().filter(|from| cache.enter(from))?;
    let ask = LinkRequest { href: parts(link).0, role: link.role, is_hint: false, from };
    let (page, _) = cache.sound(ask.href, ask.role).or_else(|| {
        cache.with(&ask, || known(opened.deployment, inspector, &ask), |_| ());
        cache.sound(ask.href, ask.role)
    })?;
    opened.deployment.is_page(page).then_some(page)
}

fn known<I: Inspector>(
    deployment: &Deployment,
    inspector: &I,
    ask: &LinkRequest<'_>,
) -> CachedLookup<I::Note> {
    let lookup = look_up(deployment, ask);
    let note = inspector.note(ask, &lookup);
    let destination = match note.as_ref().is_some_and(I::is_broken) {
        true => Destination::Nowhere,
        false => lookup.destination(deployment, ask.role),
    };
    let is_quiet_site = match &lookup.target {
        Target::Web(url) => {
            note.is_none() && !deployment.has_mount_on(url) && inspector.judges_by_origin(url)
        }
        _ => false,
    };
    CachedLookup { destination, note, is_direct: lookup.is_direct(), is_quiet_site }
}

/// The last name of the link's path.
fn decoded_name(href: &str) -> Cow<'_, [u8]> {
    let path = &href[..memchr::memchr2(b'?', b'#', href.as_bytes()).unwrap_or(href.len())];
    let name = &path[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1)..];
    match memchr::memchr2(b'%', b':', name.as_bytes()) {
        None => name.as_bytes().into(),
        Some(_) => split_name(&decode_path(Href::split(href).path)).1.to_vec().into(),
    }
}

/// The link without its fragment, and the fragment with its `#`.
#[inline(always)]
pub(super) fn parts<'a>(link: &'a Link<'_>) -> (&'a str, &'a str) {
    match split_fragment(&link.href) {
        // `#entry` is a name for an import map.
        ("", name) if link.role == Role::Import => (name, ""),
        parts => parts,
    }
}

struct Scanner<'a, 'run, I: Inspector> {
    opened: &'a ParsedDocument<'a>,
    anchors: &'run AnchorIndex,
    inspector: &'run I,
    edges: &'run mut Edges,
    unconfirmed: &'run mut Vec<AnchorRef>,
    doubts: Vec<PendingLink<'a, I::Note>>,
    external: u32,
    depends: Depends,
    same_page_note: Option<I::Note>,
    /// Any link could hold undecodable bytes, or have an `integrity`.
    doubts_all: bool,
}

impl<'a, I: Inspector> Scanner<'a, '_, I> {
    /// For a document whose links share a viewpoint.
    #[inline(never)]
    fn all_links(&mut self, from: &'a LinkBase<'a>, cache: &mut Cache<I::Note>) {
        let own = from.page.filter(|_| !from.has_base_element && self.same_page_note.is_none());
        let own = own.map(|page| (page, self.opened.deployment.format(page)));
        let trusts = !self.doubts_all;
        for (number, link) in self.opened.found.links.iter().enumerate() {
            let ((href, fragment), role) = (parts(link), link.role);
            match if href.is_empty() { own } else { cache.sound(href, role) } {
                // Nearly every link ends in one of these two arms.
                Some((file, _)) if trusts && fragment.is_empty() => {
                    self.edges.add(file, Uses::of(role))
                }
                Some((page, Format::Html))
                    if trusts && self.anchors.has_as_written(page, fragment) =>
                {
                    self.edges.add(page, Uses::of(role).and(Uses::FRAGMENT))
                }
                Some((file, format)) => {
                    let known = CachedLookup::direct(Destination::Document(file, format), None);
                    self.record(
                        number,
                        link,
                        LinkRequest { href, role, is_hint: false, from },
                        fragment,
                        &known,
                    )
                }
                None if trusts && cache.is_quiet_site(href, role) => self.external += 1,
                None => self.link(number, link, from, Some(cache)),
            }
        }
    }

    /// Whether the hint is known to name a file that the page links to, as on a redirect page.
    fn repeats_a_link(&self, hint: &Link<'_>, cache: &Cache<I::Note>) -> bool {
        hint.role == Role::PageAsset
            && cache.sound(&hint.href, Role::Click).is_some_and(|(file, _)| self.edges.has(file))
    }

    fn link_from_each_viewpoint(&mut self, number: usize, link: &'a Link<'a>) {
        if matches!(self.opened.document, Document::File(_, Format::Script)) {
            self.depends.on_import_maps |= link.role == Role::Import;
            self.depends.on_loaders |=
                depends_on_page(link) || link.role == Role::Import && is_bare(&link.href);
        }
        let external = self.external;
        for from in self.opened.bases.of(link) {
            self.same_page_note = self.inspector.note_same_page(from);
            self.link(number, link, from, None);
        }
        self.external = self.external.min(external + 1);
    }

    #[inline(never)]
    fn link(
        &mut self,
        number: usize,
        link: &'a Link<'a>,
        from: &'a LinkBase<'a>,
        cache: Option<&mut Cache<I::Note>>,
    ) {
        let (deployment, inspector) = (self.opened.deployment, self.inspector);
        let (href, fragment) = parts(link);
        let ask = LinkRequest {
            href,
            role: link.role,
            is_hint: number >= self.opened.found.links.len(),
            from,
        };
        let look_up = || known(deployment, inspector, &ask);
        match (from.page, cache) {
            // `<use href="#id">` stays in its document, whatever the base.
            (Some(page), _)
                if href.is_empty() && (!from.has_base_element || link.role == Role::Symbol) =>
            {
                let destination = Destination::Document(page, deployment.format(page));
                let known = CachedLookup::direct(destination, self.same_page_note.clone());
                self.record(number, link, ask, fragment, &known);
            }
            (_, Some(cache)) => {
                cache.with(&ask, look_up, |known| self.record(number, link, ask, fragment, known))
            }
            (_, None) => self.record(number, link, ask, fragment, &look_up()),
        }
    }

    #[inline(never)]
    fn record(
        &mut self,
        number: usize,
        link: &'a Link<'a>,
        ask: LinkRequest<'a>,
        fragment: &'a str,
        known: &CachedLookup<I::Note>,
    ) {
        let mut is_in_doubt = self.doubts_all || known.note.is_some();
        let mut anchor = None;
        self.depends.on_listing |= !known.is_direct;
        match known.destination {
            Destination::Document(page, format) if !fragment.is_empty() => {
                self.edges.add(page, Uses::of(link.role).and(Uses::FRAGMENT));
                if let Some(wanted) = AnchorRef::of(&ask, fragment, (page, format)) {
                    let presence = self.anchors.peek(&wanted);
                    if presence != Some(AnchorPresence::Present) {
                        is_in_doubt |= presence.is_some();
                        anchor = is_in_doubt.then(|| wanted.clone());
                        self.unconfirmed.push(wanted);
                    }
                }
            }
            Destination::Document(file, _) | Destination::File(file) => {
                self.edges.add(file, Uses::of(link.role))
            }
            Destination::External(_) => self.external += u32::from(!ask.is_hint),
            Destination::TooFar => is_in_doubt = true,
            Destination::Nowhere => self.depends.on_anchors |= !fragment.is_empty(),
        }
        if is_in_doubt {
            let (destination, note) = (known.destination.clone(), known.note.clone());
            self.doubt(PendingLink { link, number, ask, fragment, destination, note, anchor });
        }
    }

    #[inline(never)]
    fn doubt(&mut self, doubt: PendingLink<'a, I::Note>) {
        if let Some(file) =
            doubt.destination.file().filter(|_| self.opened.integrity_of(doubt.link).is_some())
        {
            self.edges.add(file, Uses::PINNED);
        }
        self.doubts.push(doubt);
    }

    /// For a link that is not checked. It still keeps its file from being an orphan, and moves with it.
    fn edge_only(&mut self, link: &Link<'_>) {
        let deployment = self.opened.deployment;
        for from in self.opened.bases.of(link) {
            let ask = LinkRequest { href: parts(link).0, role: link.role, is_hint: true, from };
            self.depends.on_listing = true;
            if let Some(file) = look_up(deployment, &ask).destination(deployment, link.role).file()
            {
                self.edges.add(file, Uses::LINK);
            }
        }
    }
}
