//! The address at which visitors open a page. A router draws `/guide`, and may not know `/guide.html`.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::serve::is_served_as_written;
use crate::check::graph::LinkGraph;
use crate::extract::Role;
use crate::links::{LinkRequest, ParsedDocument, look_up, open};
use crate::project::Deployment;
use crate::resolve::split_fragment;
use crate::site::{Buffer, FileId, split_name};

pub(super) struct Addresses<'a> {
    deployment: &'a Deployment,
    /// The site path that a link gives a page, where the host has more than one.
    linked: HashMap<FileId, Vec<u8>>,
}

impl<'a> Addresses<'a> {
    pub(super) fn new(deployment: &'a Deployment, graph: &LinkGraph, pages: &[FileId]) -> Self {
        let mut linked = HashMap::default();
        let has_choice = deployment.own.host.has_clean_urls();
        let mut unseen: HashSet<_> = pages.iter().copied().filter(|_| has_choice).collect();
        for node in graph.nodes().filter(|node| node.counts.is_page) {
            let others = node.edges.iter().filter(|edge| Some(edge.file()) != node.document.file());
            if others.filter(|edge| unseen.remove(&edge.file())).count() > 0 {
                // A page that cannot be read is a failure already.
                let _ = open(
                    deployment,
                    node.document,
                    &node.loaders,
                    &mut Buffer::default(),
                    |parsed| {
                        note_linked_paths(parsed, &mut linked);
                    },
                );
            }
        }
        Self { deployment, linked }
    }

    /// `None` unless the host serves the page as it is written.
    pub(super) fn of(&self, page: FileId) -> Option<Url> {
        let own = &self.deployment.own;
        let plain = own.host.address_of(&own.site, page);
        let folder = split_name(&plain).0;
        // In another folder, its relative links would not be those that are checked.
        let linked = self.linked.get(&page).filter(|path| split_name(path).0 == folder);
        let linked = linked.filter(|_| !own.host.is_error_page(&plain));
        let is_served =
            self.deployment.format(page).is_page() && is_served_as_written(self.deployment, page);
        if !is_served {
            return None;
        }
        let paths = [Some(folder), linked.map(Vec::as_slice), Some(&plain)];
        paths.into_iter().flatten().find_map(|path| self.arrival(path, page))
    }

    /// The URL at which a request for `path` ends, if the host answers with `page` there.
    fn arrival(&self, path: &[u8], page: FileId) -> Option<Url> {
        let own = &self.deployment.own;
        let response = own.request(path, "");
        let is_page = response.answer.file() == Some(page);
        is_page.then(|| own.base_url.url_of(response.redirected_to.as_deref().unwrap_or(path)))
    }
}

fn note_linked_paths(parsed: &ParsedDocument<'_>, linked: &mut HashMap<FileId, Vec<u8>>) {
    for link in parsed.found.links.iter().filter(|link| link.role == Role::Click) {
        let href = split_fragment(&link.href).0;
        let Some(from) = parsed.bases.of(link).first().filter(|_| !href.is_empty()) else {
            continue;
        };
        let lookup = look_up(
            parsed.deployment,
            &LinkRequest { href, role: link.role, is_hint: false, from },
        );
        let page = lookup.destination(parsed.deployment, link.role).file();
        if let Some((page, path)) = page.zip(lookup.site_path()) {
            linked.entry(page).or_insert_with(|| path.to_vec());
        }
    }
}
