//! The redirects that keep links from other sites working after a move.

use super::change::MovedFile;
use super::relocation::Relocation;
use crate::check::public_address;
use crate::model::{Notice, encode_path};
use crate::project::Deployment;
use crate::site::{FileId, split_name};

const MOST_SHOWN: usize = 20;

/// One notice for each file whose address changes, in the host's syntax. Pages come first.
pub(super) fn advice(relocation: &Relocation<'_>) -> Vec<Notice> {
    let Relocation { old, new, .. } = relocation;
    if old.is_markdown_only {
        return advice_for_generated_pages(relocation);
    }
    let mut files: Vec<_> = relocation.moved_files().collect();
    files.retain(|&(file, _)| old.own.host.publishes(old.site(), file));
    files.sort_by_cached_key(|&(file, _)| (!old.is_page(file), old.site().path(file)));
    let urls: Vec<_> = files
        .into_iter()
        .map(|(file, moved)| (url_path(old, file), url_path(new, moved)))
        .filter(|(from, to)| from != to)
        .collect();
    let mut notices = Vec::new();
    for (from, to) in urls.iter().take(MOST_SHOWN) {
        let advice = new.own.host.redirect_advice(from, to);
        notices.push(Notice::RedirectAdvice { from: from.clone(), advice });
    }
    if urls.len() > MOST_SHOWN {
        notices.push(Notice::MoreRedirects { files: urls.len() - MOST_SHOWN });
    }
    notices
}

/// The host is not known here, and a generator may have redirects of its own.
fn advice_for_generated_pages(relocation: &Relocation<'_>) -> Vec<Notice> {
    let pages = relocation.moved_files().filter(|&(old, _)| relocation.old.is_page(old));
    let mut addresses: Vec<_> = pages
        .filter_map(|(old, new)| relocation.addresses(MovedFile { old, new }))
        .filter(|(from, to)| from != to)
        .collect();
    addresses.sort_unstable();
    let mut notices = Vec::new();
    for (from, to) in addresses.iter().take(MOST_SHOWN) {
        let advice = format!("add a redirect to {}", as_linked(to));
        notices.push(Notice::RedirectAdvice { from: as_linked(from), advice });
    }
    if addresses.len() > MOST_SHOWN {
        notices.push(Notice::MoreRedirects { files: addresses.len() - MOST_SHOWN });
    }
    notices
}

/// `/guide/` for `/guide/index.html`.
fn as_linked(address: &[u8]) -> String {
    let (folder, name) = split_name(address);
    encode_path(if name == b"index.html" { folder } else { address })
}

fn url_path(deployment: &Deployment, file: FileId) -> String {
    encode_path(&deployment.own.base_url.url_path(&public_address(deployment, file)))
}
