//! Lists every link with its place and its resolved URL, for `--list-links`.

use rayon::prelude::*;

use super::LinkGraph;
use crate::Failure;
use crate::check::filter::Filter;
use crate::check::judge::LinkJudge;
use crate::extract::Link;
use crate::links::{LinkRequest, ParsedDocument, look_up, open, split_link};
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
    // The scan finds the scripts and parts that pages load. Its findings are not wanted.
    let mut graph = LinkGraph::new(deployment, false);
    graph.scan_new(&LinkJudge::new(deployment, &Filter::silent(), None), &());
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

fn links_of(parsed: &ParsedDocument<'_>) -> Vec<ListedLink> {
    let mut locator = Locator::new(parsed.text);
    let listed = parsed.found.links.iter().map(|link| ListedLink {
        position: locator.position(link.span.start),
        href: link.href.to_string(),
        url: url_of(parsed, link),
    });
    listed.collect()
}

fn url_of(parsed: &ParsedDocument<'_>, link: &Link<'_>) -> Option<String> {
    let (_, fragment) = split_link(link);
    let lookup = look_up(parsed.deployment, &LinkRequest::of(link, parsed.bases.of(link).first()?));
    match &lookup.target {
        Target::Own(path) => {
            let origin = lookup.server.base_url.origin().unwrap_or_default();
            Some([&origin, &encode_path(path), Href::split(&link.href).query, fragment].concat())
        }
        target => target.label().map(|url| url + fragment),
    }
}
