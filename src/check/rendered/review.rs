//! Compares what the browser saw of a page with the page's text, and keeps what scripts added.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::browser::{PageSnapshot, Request, RequestMaker, RequestPurpose, Visit};
use super::browser_link::BrowserLink;
use super::serve::as_link;
use super::written::{LinkSubject, ResolvedLink};
use crate::check::judge::LinkJudge;
use crate::extract::{self, Link, Role};
use crate::links::{AnchorIndex, AnchorPresence, Destination, LinkBase, ParsedDocument};
use crate::model::decode_path;
use crate::project::Deployment;
use crate::resolve::Href;
use crate::site::{FileId, Format, split_name};

/// What a page has only once its scripts have run.
pub(super) struct RenderedPage {
    /// The address at which it was loaded.
    pub url: Url,
    pub anchors: Vec<String>,
    /// The files that it requests or links to.
    pub files: Vec<FileId>,
    /// The files that it runs, applies or frames.
    pub parts: Vec<FileId>,
    /// The links and requests that are not known to work.
    pub links: Vec<BrowserLink>,
    /// The written links that scripts have given another address, so that no visitor meets them.
    pub replaced: HashSet<String>,
    /// The origins of the other sites that the browser was kept from.
    pub refused: Vec<String>,
}

/// The base of the links on the page at `url`, whose document has this base URL.
pub(super) fn link_base<'a>(
    deployment: &'a Deployment,
    url: &Url,
    base: Option<&str>,
) -> LinkBase<'a> {
    let own = &deployment.own;
    let path = decode_path(url.path());
    LinkBase::new(own, own.base_url.site_path(&path).unwrap_or(b"/").to_vec(), base)
}

pub(super) fn review(
    judge: &LinkJudge<'_>,
    anchors: &AnchorIndex,
    parsed: &ParsedDocument<'_>,
    url: &Url,
    visit: &Visit,
) -> RenderedPage {
    let page = RenderedPage {
        url: url.clone(),
        anchors: Vec::new(),
        files: Vec::new(),
        parts: Vec::new(),
        links: Vec::new(),
        replaced: HashSet::default(),
        refused: Vec::new(),
    };
    let mut reviewer = PageReviewer { judge, anchors, parsed, page, seen: HashMap::default() };
    // The document comes first, since it has each link as its author spelled it.
    if let Ok(snapshot) = &visit.document {
        reviewer.add_snapshot(snapshot);
    }
    let base = link_base(judge.deployment, url, None);
    for request in &visit.requests {
        reviewer.add_request(request, &base);
    }
    let mut page = reviewer.page;
    page.files.sort_unstable();
    page.files.dedup();
    page
}

struct PageReviewer<'a> {
    judge: &'a LinkJudge<'a>,
    anchors: &'a AnchorIndex,
    parsed: &'a ParsedDocument<'a>,
    page: RenderedPage,
    /// For each subject, its index in the page's `links`. `None` if the markup says to ignore it.
    seen: HashMap<LinkSubject, Option<usize>>,
}

impl PageReviewer<'_> {
    fn add_snapshot(&mut self, snapshot: &PageSnapshot) {
        let deployment = self.judge.deployment;
        let written = self.parsed.found;
        let written_hrefs: HashSet<_> = written.links.iter().map(|link| &*link.href).collect();
        let written_anchors: HashSet<_> = written.anchors.iter().map(|name| &**name).collect();
        let written_base = link_base(deployment, &self.page.url, written.base.as_deref());
        let base = link_base(deployment, &self.page.url, Some(&snapshot.base));
        let has_moved = base.base.folder() != written_base.base.folder();

        for (index, markup) in [&snapshot.markup].into_iter().chain(&snapshot.shadows).enumerate() {
            let parser = deployment.reading.parser;
            let Ok((found, _)) = extract::extract(markup, Format::Html, parser) else { continue };
            // A fragment does not reach into a shadow tree.
            let is_shadow = index > 0;
            if !is_shadow {
                self.page.replaced = replaced_links(&written.links, &found.links);
                let drawn = found.anchors.iter().filter(|name| !written_anchors.contains(&***name));
                self.page.anchors.extend(drawn.map(|name| name.to_string()));
            }
            for link in &found.ignored {
                let resolved = ResolvedLink::new(self.judge, &link.href, link.role, &base);
                self.seen.insert(resolved.target_subject(), None);
            }
            for link in &found.links {
                // An element keeps what it loaded before a script changed the page's address.
                let is_stale = has_moved
                    && link.role != Role::Click
                    && Href::split(&link.href).is_path_relative();
                let stays_in_shadow =
                    is_shadow && link.role == Role::Symbol && link.href.starts_with('#');
                if !is_stale
                    && !stays_in_shadow
                    && !written_hrefs.contains(&*link.href)
                    && !is_in_script(link.role)
                {
                    self.add_link(link, &base, &snapshot.base);
                }
            }
        }
    }

    fn add_link(&mut self, link: &Link<'_>, base: &LinkBase<'_>, base_url: &str) {
        let mut href = &*link.href;
        // The origin that stands in for an unknown one would only puzzle a reader.
        if !self.judge.deployment.own.base_url.has_origin() {
            href = href.strip_prefix(&self.page.url[..url::Position::BeforePath]).unwrap_or(href);
        }
        self.keep(&ResolvedLink::new(self.judge, href, link.role, base), None, Some(base_url));
    }

    fn add_request(&mut self, request: &Request, base: &LinkBase<'_>) {
        let deployment = self.judge.deployment;
        let href = as_link(deployment, &request.url);
        // Browsers ask for the icon by themselves. If the page links to it, the snapshot has that link.
        if href == "/favicon.ico"
            && request.purpose == RequestPurpose::Other
            && request.script.is_none()
        {
            return;
        }
        let role = role_of(request);
        let resolved = ResolvedLink::new(self.judge, href, role, base);
        let index = self.keep(&resolved, Some(request.maker), None);
        match resolved.lookup.destination(deployment, role) {
            _ if request.purpose == RequestPurpose::Navigation => {}
            Destination::External(_) => {
                self.page.refused.push(request.url.origin().ascii_serialization())
            }
            // A page that is only fetched ahead of time loads nothing.
            _ if role == Role::Reference => {}
            destination => self.page.parts.extend(destination.file()),
        }
        if let Some((index, script)) = index.zip(request.script.as_ref()) {
            self.page.links[index].trace(script, &self.page.url, self.parsed.text);
        }
    }

    /// Notes the file that a link leads to. Unless the link is known to work, it is kept for the
    /// judge, and its index in the page's `links` is returned.
    fn keep(
        &mut self,
        link: &ResolvedLink<'_>,
        requested_by: Option<RequestMaker>,
        base: Option<&str>,
    ) -> Option<usize> {
        let deployment = self.judge.deployment;
        let role = link.pending.request.role;
        self.page.files.extend(link.lookup.destination(deployment, role).file());

        // An address that a script fetches may be a service that answers only that script.
        let external_url = if requested_by.is_none() { link.external_url.clone() } else { None };
        let lacks_anchor = link.pending.anchor.as_ref().is_some_and(|needed| {
            matches!(
                self.anchors.find(deployment, needed),
                AnchorPresence::Absent | AnchorPresence::Unknown
            )
        });
        let subject = if link.has_problem() {
            link.target_subject()
        } else if lacks_anchor || external_url.is_some() {
            link.fragment_subject().unwrap_or_else(|| link.target_subject())
        } else {
            return None;
        };
        *self.seen.entry(subject.clone()).or_insert_with(|| {
            self.page.links.push(BrowserLink {
                subject,
                requested_by,
                href: link.pending.href.to_owned(),
                role,
                base: base.map(str::to_owned),
                external_url,
                script: None,
                written: None,
            });
            Some(self.page.links.len() - 1)
        })
    }
}

/// The clickable links that the page's text has and its final document lacks. Where the document has
/// fewer links than the text, a script may only have put some aside, as it does for a closed tab.
fn replaced_links(written: &[Link<'_>], rendered: &[Link<'_>]) -> HashSet<String> {
    let clickable = written.iter().filter(|link| link.role == Role::Click);
    if rendered.iter().filter(|link| link.role == Role::Click).count() < clickable.clone().count() {
        return HashSet::default();
    }
    let kept: HashSet<_> = rendered.iter().map(|link| &*link.href).collect();
    clickable.filter(|link| !kept.contains(&*link.href)).map(|link| link.href.to_string()).collect()
}

/// What an inline script names is known better from its requests.
fn is_in_script(role: Role) -> bool {
    role.starts_at_page() || matches!(role, Role::Import | Role::Worker)
}

fn role_of(request: &Request) -> Role {
    match request.purpose {
        RequestPurpose::Navigation => Role::Click,
        RequestPurpose::Frame => Role::Frame,
        RequestPurpose::Script => Role::Script,
        RequestPurpose::Style => Role::Style,
        RequestPurpose::Font => Role::Font,
        RequestPurpose::Media => Role::Asset,
        RequestPurpose::Other => {
            // A router fetches pages, and an application's shell is a good answer for those.
            let name = split_name(request.url.path().as_bytes()).1;
            let is_page = !name.contains(&b'.') || Format::of(name).is_page();
            if is_page { Role::Reference } else { Role::Asset }
        }
    }
}
