//! What a link led to before the change.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::{BrokenLink, SiteVersions, own_path};
use crate::extract::Role;
use crate::host::Answer;
use crate::links::{Document, LinkRequest, Lookup, look_up, open};
use crate::project::{Deployment, Server};
use crate::resolve::files_behind;
use crate::site::{Buffer, Entry, FileId};

#[derive(Clone)]
pub(super) enum EarlierTarget {
    File(EarlierFile),
    /// The site path of a folder that the host listed, as GitHub does.
    Folder(Vec<u8>),
}

/// A file of the earlier site, and how the link named it.
#[derive(Clone)]
pub(super) struct EarlierFile {
    pub file: FileId,
    /// The path that the link asked for, such as `/guide/`.
    pub asked: Vec<u8>,
    /// The path that answered on the same server, such as `/guide/index.html`.
    pub served: Vec<u8>,
    /// Where the host serves that path. It differs for a source that the host builds, as Jekyll
    /// serves `/_posts/2024-01-05-frost.md` at `/2024/01/05/frost.html`.
    pub address: Vec<u8>,
}

impl EarlierFile {
    /// `served` is the file's number on `server`.
    fn on(server: &Server, served: FileId, file: FileId, asked: &[u8]) -> Self {
        Self {
            file,
            asked: asked.to_vec(),
            served: server.site.path(served),
            address: server.host.address_of(&server.site, served),
        }
    }
}

/// The target of each link by its role and its text, or `None` for a link that did not work.
type TargetsByLink = HashMap<(Role, String), Option<EarlierTarget>>;

/// The links that one document had before the change. They are read when one is first asked for.
#[derive(Default)]
pub(crate) struct EarlierLinks(OnceCell<TargetsByLink>);

impl EarlierLinks {
    pub(super) fn target(
        &self,
        sites: SiteVersions<'_>,
        link: &BrokenLink<'_>,
        removed_routes: &RemovedRoutes,
    ) -> Option<EarlierTarget> {
        let LinkRequest { href, role, from, .. } = link.request;
        if href.is_empty() && !from.has_base_element {
            return own_page(sites, link);
        }
        // The earlier document is opened by itself, without the pages that load or include it.
        let is_own_link = from.page.is_some() && from.page == link.document.document.file();
        // The links of an HTML page that stayed in its place ask for the same addresses as before.
        let may_differ = sites.now.markdown.is_some() || link.former_page_path().is_some();
        if is_own_link && may_differ {
            let targets = self.0.get_or_init(|| read_targets(sites, link.document.document));
            if let Some(target) = targets.get(&(role, href.to_owned())) {
                return target.clone();
            }
        }
        at_same_address(sites, link, removed_routes)
    }
}

fn read_targets(sites: SiteVersions<'_>, document: Document) -> TargetsByLink {
    let mut targets = TargetsByLink::default();
    let Document::File(file, format) = document else { return targets };
    let Some(file) = sites.earlier_file(file) else { return targets };
    let earlier = sites.earlier;
    // A document that cannot be read had no link that is known to have worked.
    let _ = open(earlier, Document::File(file, format), &[], &mut Buffer::default(), |parsed| {
        for link in &parsed.found.links {
            let Some(from) = parsed.bases.of(link).first() else { continue };
            let request = LinkRequest::of(link, from);
            targets
                .entry((link.role, request.href.to_owned()))
                .or_insert_with(|| of_lookup(earlier, &look_up(earlier, &request)));
        }
    });
    targets
}

fn of_lookup(earlier: &Deployment, lookup: &Lookup<'_>) -> Option<EarlierTarget> {
    of_answer(earlier, lookup.server, lookup.site_path()?, &lookup.response.as_ref()?.answer)
}

fn of_answer(
    earlier: &Deployment,
    server: &Server,
    asked: &[u8],
    answer: &Answer,
) -> Option<EarlierTarget> {
    if let Answer::File(served) = *answer {
        let file = server.in_graph(served);
        own_path(earlier, file)?;
        return Some(EarlierTarget::File(EarlierFile::on(server, served, file, asked)));
    }
    let is_listing = *answer == Answer::Unknown
        && Arc::ptr_eq(&server.site, &earlier.own.site)
        && matches!(server.site.find(asked), Some(Entry::Folder(_)));
    is_listing.then(|| EarlierTarget::Folder(asked.to_vec()))
}

/// For a link that is only a fragment.
fn own_page(sites: SiteVersions<'_>, link: &BrokenLink<'_>) -> Option<EarlierTarget> {
    let from = link.request.from;
    let page = from.page?;
    let server = if from.server.own_number(page).is_some() { from.server } else { &sites.now.own };
    let served = server.own_number(page)?;
    let address = server.host.address_of(&server.site, served);
    let folder = address.strip_suffix(b"index.html").filter(|folder| folder.ends_with(b"/"));
    let asked = folder.unwrap_or(&address);
    Some(EarlierTarget::File(EarlierFile::on(server, served, sites.earlier_file(page)?, asked)))
}

/// What the earlier site had at the address that the link asks for now. This also serves for a
/// link that the change itself added, if its author still had the old names in mind.
fn at_same_address(
    sites: SiteVersions<'_>,
    link: &BrokenLink<'_>,
    removed_routes: &RemovedRoutes,
) -> Option<EarlierTarget> {
    let SiteVersions { earlier, now } = sites;
    let lookup = look_up(now, &link.request);
    let server = lookup.server;
    let asked = lookup.site_path()?;
    if let Answer::File(served) = lookup.response.as_ref()?.answer {
        let file = sites.earlier_file(server.in_graph(served))?;
        return Some(EarlierTarget::File(EarlierFile::on(server, served, file, asked)));
    }
    if Arc::ptr_eq(&server.site, &now.own.site) {
        return of_answer(earlier, &earlier.own, asked, &earlier.own.request(asked, "").answer);
    }
    removed_routes.find(sites, link.request.from.page?, asked).map(EarlierTarget::File)
}

/// The files that the change took away, by the addresses that generators gave them.
#[derive(Default)]
pub(super) struct RemovedRoutes(OnceLock<HashMap<Vec<u8>, Vec<FileId>>>);

impl RemovedRoutes {
    /// The one removed file that the generator of the linking `page` served at `asked`.
    fn find(&self, sites: SiteVersions<'_>, page: FileId, asked: &[u8]) -> Option<EarlierFile> {
        let earlier_renderers = sites.earlier.markdown.as_ref()?;
        let generator = sites.now.markdown.as_ref()?.generator_of(page)?;
        let by_address = self.0.get_or_init(|| {
            let mut by_address = HashMap::<_, Vec<_>>::default();
            for route in earlier_renderers.route_maps().flatten() {
                let path = sites.earlier.site().path(route.file);
                if route.left_out.is_none() && sites.now.history().is_removed(&path) {
                    by_address.entry(route.address.clone().into()).or_default().push(route.file);
                }
            }
            by_address
        });
        let mut found = Vec::new();
        for served in files_behind(asked) {
            for &file in by_address.get(&served).into_iter().flatten() {
                if earlier_renderers.generator_of(file) == Some(generator) {
                    found.push(EarlierFile {
                        file,
                        asked: asked.to_vec(),
                        served: served.clone(),
                        address: served.clone(),
                    });
                }
            }
        }
        if found.len() == 1 { found.pop() } else { None }
    }
}
