//! Links that leave the sub-path that the site is served under.

use super::respell::respell;
use super::variants::{difference, served_variants};
use super::{Fault, guess};
use crate::host::Answer;
use crate::links::{LinkRequest, Lookup};
use crate::model::{Absence, Clue, Problem, RequestedPath, Safety, readable};
use crate::project::{Deployment, Server};
use crate::resolve::{ParentSteps, decode_path};
use crate::site::{fold, segments};

/// For a link on the own origin whose `url_path` is not under the site's prefix.
pub(super) fn explain(
    deployment: &Deployment,
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    url_path: &[u8],
) -> Fault {
    let server = lookup.server;
    // On a forge, the folder above a branch's files holds the other branches.
    if deployment.is_markdown_only
        && let Some((clue @ Clue::ClimbsTooFar, suggestion)) = guess::from_link(request)
    {
        let path = RequestedPath { path: readable(url_path).into_owned(), leads_to: None };
        let missing =
            Problem::Missing { path, absence: Absence::NotFound, folder: None, clues: vec![clue] };
        return Fault::guessed(missing, Some(suggestion));
    }
    let own_prefix = server.base_url.prefix();
    let path = readable(url_path).into_owned();
    let prefix = readable(own_prefix).into_owned();

    // The path's first folders, as many as the prefix has.
    let end = memchr::memchr_iter(b'/', url_path).nth(segments(own_prefix).count());
    let (start, rest) = url_path.split_at(end.unwrap_or(url_path.len()));
    let start = [start, b"/"].concat();
    if fold(&start) == fold(own_prefix) {
        let paths = working_spellings(server, if rest.is_empty() { b"/" } else { rest });
        if let Some(first) = paths.first() {
            let difference = difference(&start, own_prefix);
            return Fault::new(
                Problem::MisspelledPrefix { path, prefix, difference },
                respell(request, lookup, first, ParentSteps::AsWritten),
                prefix_fix_safety(deployment, &paths),
            );
        }
    }
    let paths = if url_path == b"/" { Vec::new() } else { working_spellings(server, url_path) };
    let Some(first) = paths.first() else {
        return Problem::Outside { path, prefix, is_asset: request.role.is_asset() }.into();
    };
    // A clickable link may be meant for the site that this one is a part of.
    let safety =
        if request.role.is_asset() { prefix_fix_safety(deployment, &paths) } else { Safety::Guess };
    let suggestion = respell(request, lookup, first, ParentSteps::Shortest);
    Fault::new(Problem::LacksPrefix { path, prefix }, suggestion, safety)
}

/// A prefix that was only inferred may be wrong itself.
fn prefix_fix_safety(deployment: &Deployment, candidates: &[Vec<u8>]) -> Safety {
    if candidates.len() == 1 && deployment.base_url_given { Safety::Safe } else { Safety::Guess }
}

/// An absolute link on the own domain and outside the sub-path, which this site has under it.
pub(super) fn beside_prefix(
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    url: &url::Url,
) -> Option<Fault> {
    let server = lookup.server;
    if !server.base_url.owns(url) {
        return None;
    }
    let url_path = decode_path(url.path());
    // Every site has a home page, so finding one proves nothing.
    if matches!(&*url_path, b"/" | b"/index.html" | b"/index.htm") || !server.has_file(&url_path) {
        return None;
    }
    let path = readable(&url_path).into_owned();
    let prefix = readable(server.base_url.prefix()).into_owned();
    Some(Fault::guessed(
        Problem::BesidePrefix { path, prefix },
        respell(request, lookup, &url_path, ParentSteps::Shortest),
    ))
}

/// The path itself if it is served, or else its variants that are.
fn working_spellings(server: &Server, site_path: &[u8]) -> Vec<Vec<u8>> {
    match server.request(site_path, "").answer {
        // This may be the very rule whose target is being judged.
        Answer::Elsewhere(_) => Vec::new(),
        answer if answer.works() => vec![site_path.to_vec()],
        _ => served_variants(server, site_path),
    }
}
