//! Every link with its place and resolved URL, judging none.

use rayon::prelude::*;

use super::scan::parts;
use super::{LinkGraph, LinkRequest, ParsedDocument, look_up, open};
use crate::Failure;
use crate::extract::Link;
use crate::model::place::Locator;
use crate::model::{ListedLink, encode_path};
use crate::project::Deployment;
use crate::resolve::{Href, Target};
use crate::site::Buffer;

/// Documents are read in batches, so that millions of links are never held at once.
const BATCH: usize = 256;

/// Calls `each` with a file's label and its links, in the order of the labels.
pub(crate) fn list_links(
    deployment: &Deployment,
    mut each: impl FnMut(&str, Vec<ListedLink>),
) -> Vec<Failure> {
    let mut graph = LinkGraph::new(deployment, false);
    graph.complete(deployment, &(), &());
    let checked = graph.nodes().filter(|node| node.is_checked);
    let mut nodes: Vec<_> = checked.map(|node| (node.document.label(deployment), node)).collect();
    nodes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let mut failures = Vec::new();
    for batch in nodes.chunks(BATCH) {
        let lists = batch.par_iter().map_init(Buffer::default, |buffer, (_, node)| {
            open(deployment, node.document, &node.loaders, buffer, links_of)
        });
        for ((label, _), links) in batch.iter().zip(lists.collect::<Vec<_>>()) {
            match links {
                Ok(links) => each(label, links),
                Err(failure) => failures.push(failure),
            }
        }
    }
    failures
}

fn links_of(opened: &ParsedDocument<'_>) -> Vec<ListedLink> {
    let mut locator = Locator::new(opened.text);
    let listed = |link: &Link<'_>| ListedLink {
        position: locator.position(link.span.start),
        href: link.href.to_string(),
        url: url_of(opened, link),
    };
    opened.found.links.iter().map(listed).collect()
}

fn url_of(opened: &ParsedDocument<'_>, link: &Link<'_>) -> Option<String> {
    let (query, fragment) = (Href::split(&link.href).query, parts(link).1);
    let from = opened.bases.of(link).first()?;
    let ask = LinkRequest { href: parts(link).0, role: link.role, is_hint: false, from };
    let lookup = look_up(opened.deployment, &ask);
    match &lookup.target {
        Target::Own(path) => {
            let origin = lookup.server.base_url.origin().unwrap_or_default();
            Some([&origin, &encode_path(path), query, fragment].concat())
        }
        target => target.label().map(|url| url + fragment),
    }
}
