//! Every link with its place and resolved URL, judging none.

use rayon::prelude::*;

use super::document::Opened;
use super::plan::Plan;
use crate::model::ListedLink;
use crate::model::place::Locator;
use crate::resolve::{BaseUrl, Href, Target, encode_path};
use crate::{Error, Options, Report};

/// Documents are read in batches, so that millions of links are never held at once.
const BATCH: usize = 256;

/// Calls `each` with the site's root, a file's label and its links, in the order of the labels.
pub(crate) fn list_links(
    options: &Options,
    mut each: impl FnMut(&std::path::Path, &str, Vec<ListedLink>),
) -> Result<Report, Error> {
    let plan = Plan::new(options)?;
    let mut report = plan.empty_report();
    let mut documents: Vec<_> =
        plan.all_documents().map(|document| (plan.label(document), document)).collect();
    documents.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    for batch in documents.chunks(BATCH) {
        let lists = batch.par_iter().map_init(Vec::new, |buffer, (_, document)| {
            plan.open(*document, buffer, |opened| links_of(opened, &plan.deployment.base_url))
        });
        for ((label, _), links) in batch.iter().zip(lists.collect::<Vec<_>>()) {
            match links {
                Ok(links) => each(&report.root, label, links),
                Err(failure) => report.failures.push(failure),
            }
        }
    }
    Ok(report)
}

fn links_of(opened: &Opened<'_>, base_url: &BaseUrl) -> Vec<ListedLink> {
    let mut locator = Locator::new(opened.text);
    let origin = base_url.origin().unwrap_or_default();
    let listed = opened.found.links.iter().map(|link| {
        let Href { query, fragment, .. } = Href::split(&link.href);
        let url = match opened.base.resolve(&link.href) {
            Target::Own(path) => Some([&origin, &encode_path(&path), query, fragment].concat()),
            target => target.label().map(|url| url + fragment),
        };
        ListedLink { position: locator.position(link.span.start), href: link.href.to_string(), url }
    });
    listed.collect()
}
