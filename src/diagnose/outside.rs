//! Links that leave the sub-path that the site is served under.

use super::Fault;
use super::respell::respell;
use super::variants::{difference, served_variants};
use crate::host::Answer;
use crate::links::{LinkRequest, Lookup};
use crate::model::{Problem, Safety, readable};
use crate::project::{Deployment, Server};
use crate::resolve::{Route, decode_path};
use crate::site::{fold, segments};

pub(super) fn explain(
    deployment: &Deployment,
    ask: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    url_path: &[u8],
) -> Fault {
    let (server, own_prefix) = (lookup.server, lookup.server.base_url.prefix());
    let (path, prefix) = (readable(url_path).into_owned(), readable(own_prefix).into_owned());
    let mended = |problem: Problem, paths: &[Vec<u8>], route| {
        // A clickable link may be meant for the site that this one is a part of.
        let may_be_meant = matches!(problem, Problem::LacksPrefix { .. }) && !ask.role.is_asset();
        let is_safe = paths.len() == 1 && deployment.base_url_given && !may_be_meant;
        Fault::new(
            problem,
            respell(ask, lookup, &paths[0], route),
            if is_safe { Safety::Safe } else { Safety::Guess },
        )
    };

    let mut slashes = memchr::memchr_iter(b'/', url_path);
    let (start, rest) =
        url_path.split_at(slashes.nth(segments(own_prefix).count()).unwrap_or(url_path.len()));
    let start = [start, b"/"].concat();
    if fold(&start) == fold(own_prefix) {
        let paths = working_spellings(server, if rest.is_empty() { b"/" } else { rest });
        if !paths.is_empty() {
            let difference = difference(&start, own_prefix);
            return mended(
                Problem::MisspelledPrefix { path, prefix, difference },
                &paths,
                Route::AsWritten,
            );
        }
    }
    let paths = if url_path == b"/" { Vec::new() } else { working_spellings(server, url_path) };
    if paths.is_empty() {
        return Problem::Outside { path, prefix, is_asset: ask.role.is_asset() }.into();
    }
    mended(Problem::LacksPrefix { path, prefix }, &paths, Route::Shortest)
}

/// An absolute link on the own domain and outside the sub-path, which this site has under it.
pub(super) fn beside_prefix(
    ask: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    url: &url::Url,
) -> Option<Fault> {
    let server = Some(lookup.server).filter(|server| server.base_url.owns(url))?;
    let url_path = decode_path(url.path());
    // Every site has a home page, so finding one proves nothing.
    if matches!(&*url_path, b"/" | b"/index.html" | b"/index.htm") || !server.has_file(&url_path) {
        return None;
    }
    let (path, prefix) =
        (readable(&url_path).into_owned(), readable(server.base_url.prefix()).into_owned());
    Some(Fault::guessed(
        Problem::BesidePrefix { path, prefix },
        respell(ask, lookup, &url_path, Route::Shortest),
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
