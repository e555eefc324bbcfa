//! A link that shows a page one folder above or below its own address.
//!
//! Most hosts redirect `/viewer` to `/viewer/`. Vercel serves the page at both, and at `/viewer` the
//! page's `style.css` means `/style.css`. Hosts that serve `page.html` at `/page/` do the reverse.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::Fault;
use crate::extract::{self, Role};
use crate::host::{Answer, Server};
use crate::links::{LinkRequest, Lookup};
use crate::model::{Problem, Safety};
use crate::project::Deployment;
use crate::resolve::{Base, Href};
use crate::site::{FileId, Format, split_name};

/// For a page and a path that it is shown at, the first of its links that breaks there.
#[derive(Default)]
pub(super) struct ShiftedPages(Mutex<HashMap<ShownPage, Option<String>>>);

type ShownPage = (FileId, Vec<u8>);

impl ShiftedPages {
    pub(super) fn fault(
        &self,
        deployment: &Deployment,
        request: &LinkRequest<'_>,
        lookup: &Lookup<'_>,
    ) -> Option<Fault> {
        let server = lookup.server;
        if !server.host.serves_both_slashes() || !matches!(request.role, Role::Click | Role::Frame)
        {
            return None;
        }
        let response = lookup.response.as_ref()?;
        let Answer::File(page) = response.answer else { return None };
        let shown_at = response.redirected_to.as_deref().or(lookup.site_path())?;
        // An application's router sets the address itself.
        let has_router = deployment.generator.is_some_and(|generator| generator.hydrates);
        if has_router || response.rewritten_to.is_some() || server.site.format(page) != Format::Html
        {
            return None;
        }
        let address = server.host.address_of(&server.site, page);
        if shown_at.len() <= 1 || split_name(&address).0 == split_name(shown_at).0 {
            return None;
        }
        let key = (server.in_graph(page), shown_at.to_vec());
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let link = known.unwrap_or_else(|| {
            let link = first_broken_link(deployment, server, page, address, shown_at);
            self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key, link.clone());
            link
        })?;
        let is_direct = response.redirected_to.is_none();
        let better = if is_direct { with_other_slash(request.href) } else { None };
        let reaches_page = better.as_ref().is_some_and(|href| {
            request.from.server.follow(&request.from.base, href) == Some(Answer::File(page))
        });
        let problem = Problem::WrongSlash { path: server.show(shown_at), link };
        Some(Fault::new(problem, if reaches_page { better } else { None }, Safety::Safe))
    }
}

/// A relative link of the page that works from its own `address`, and not from `shown_at`.
fn first_broken_link(
    deployment: &Deployment,
    server: &Server,
    page: FileId,
    address: Vec<u8>,
    shown_at: &[u8],
) -> Option<String> {
    let mut buffer = Vec::new();
    // A page that cannot be read is reported when its own links are checked.
    let text = deployment.reading.text(&server.site, (page, Format::Html), &mut buffer).ok()?.text;
    let (found, _) = extract::extract(&text, Format::Html, deployment.reading.parser).ok()?;
    let own = Base::new(&server.base_url, address, found.base.as_deref());
    let shifted = Base::new(&server.base_url, shown_at.to_vec(), found.base.as_deref());
    // The server resolves an include, so the browser's address does not matter to one.
    let mut links = found.links.iter().filter(|link| link.role != Role::Include);
    let broken = links.find(|link| {
        Href::split(&link.href).is_path_relative()
            && server.follow(&own, &link.href).is_some_and(|answer| answer.works())
            && !server.follow(&shifted, &link.href).is_some_and(|answer| answer.works())
    });
    broken.map(|link| link.href.to_string())
}

/// `/viewer/` for `/viewer`, and `/page` for `/page/`.
fn with_other_slash(href: &str) -> Option<String> {
    let Href { origin, path, query, fragment } = Href::split(href);
    match path.strip_suffix('/') {
        None if path.is_empty() => None,
        None => Some([origin, path, "/", query, fragment].concat()),
        Some(bare) if bare.is_empty() || bare.ends_with(['.', '/']) => None,
        Some(bare) => Some([origin, bare, query, fragment].concat()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slash_changes_before_the_query() {
        assert_eq!(with_other_slash("/viewer?a=/").as_deref(), Some("/viewer/?a=/"));
        assert_eq!(with_other_slash("../page/").as_deref(), Some("../page"));
        assert_eq!(with_other_slash("../"), None);
    }
}
