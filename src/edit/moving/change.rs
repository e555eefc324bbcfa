//! One link to the text that leads to the same content after a move.

use super::relocation::Relocation;
use crate::diagnose::respell;
use crate::extract::markdown::Markdown;
use crate::extract::{Link, Role};
use crate::generator::Start;
use crate::host::Answer;
use crate::links::{LinkBase, LinkRequest, Lookup, look_up};
use crate::project::{Deployment, Numbering, Server};
use crate::resolve::{Base, Href, Imported, Route, Target, addresses_like, is_bare};
use crate::site::{FileId, segments};

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Change {
    Keep,
    /// Without the fragment.
    Write(String),
    Impossible,
}

/// Where a link is resolved from after the move.
pub(super) enum After<'a> {
    Fixed(&'a LinkBase<'a>),
    /// A renderer decides that by the link's text, so it is asked again for each text that is tried.
    Rendered {
        markdown: &'a Markdown<'a>,
        link: &'a Link<'a>,
        page: FileId,
        file: FileId,
        old_file: FileId,
    },
}

impl After<'_> {
    /// Calls `then` for the link `before` written as `href`, unless that could not be judged.
    fn ask<T>(
        &self,
        new: &Deployment,
        before: &LinkRequest<'_>,
        href: &str,
        then: impl FnOnce(&LinkRequest<'_>, &Lookup<'_>) -> T,
    ) -> Option<T> {
        let rendered;
        let from = match *self {
            Self::Fixed(from) => from,
            Self::Rendered { markdown, link, page, file, .. } => {
                let link = Link { href: href.into(), ..link.clone() };
                let Start::On { server, address, root_is_site, .. } =
                    new.markdown.as_ref()?.start(&new.own, page, file, markdown, &link)
                else {
                    return None;
                };
                let mut from = LinkBase::new(server, address, None);
                from.base.root_is_site = root_is_site;
                rendered = from;
                &rendered
            }
        };
        let ask = LinkRequest { href, role: before.role, is_hint: before.is_hint, from };
        Some(then(&ask, &look_up(new, &ask)))
    }

    /// Texts that get each of the viewpoints that the rewritten link could have: the link as it is,
    /// and as a path from file to file.
    fn probes(
        &self,
        relocation: &Relocation<'_>,
        href: &str,
        target: Option<FileId>,
    ) -> Vec<String> {
        let Self::Rendered { file, old_file, .. } = *self else { return vec![href.to_owned()] };
        let Relocation { old, new, .. } = relocation;
        let root = &old.own.base_url;
        let path = match (target, Base::new(root, old.site().path(old_file), None).resolve(href)) {
            (Some(target), _) if target.index() < new.site().file_count() => {
                root.url_path(&new.site().path(target))
            }
            (_, Target::Own(path)) => root
                .site_path(&path)
                .and_then(|path| relocation.moved_path(path))
                .map_or(path, |moved| root.url_path(&moved)),
            _ => return vec![href.to_owned()],
        };
        vec![
            href.to_owned(),
            Base::new(root, new.site().path(file), None).respell(href, &path, Route::Shortest),
        ]
    }
}

/// `None` for a hint that named no file.
pub(super) fn change(
    relocation: &Relocation<'_>,
    before: &LinkRequest<'_>,
    after: &After<'_>,
) -> Option<Change> {
    let Relocation { old, new, .. } = relocation;
    let lookup = look_up(old, before);
    let is_same_page = Href::split(before.href).path.is_empty() && !before.from.has_base_element;
    let (Target::Own(url_path), false, Imported::AsWritten | Imported::Prefixed { .. }) =
        (&lookup.target, is_same_page, &lookup.import)
    else {
        return Some(Change::Keep);
    };
    let file = file_of(old, &lookup, before.role);
    if file.is_none() && before.is_hint {
        return None;
    }
    let wanted = file.and_then(|file| relocation.file(file));
    // A link that led to no file keeps its address, unless that is a moved folder's.
    let is_listing = lookup
        .response
        .as_ref()
        .is_some_and(|response| response.answer.works() && response.answer.file().is_none());
    let moved =
        lookup.site_path().filter(|_| is_listing).and_then(|path| relocation.moved_path(path));
    let same_address =
        moved.map_or(url_path.clone(), |path| lookup.server.base_url.url_path(&path));

    let arrives = |href: &str| {
        let arrives = |ask: &LinkRequest<'_>, now: &Lookup<'_>| {
            let is_there = match wanted {
                Some(_) => file_of(new, now, ask.role) == wanted,
                None => matches!(&now.target, Target::Own(path) if *path == same_address),
            };
            is_there && (climbs_above_root(before) || !climbs_above_root(ask))
        };
        after.ask(new, before, href, arrives).unwrap_or(false)
    };
    if arrives(before.href) {
        return Some(Change::Keep);
    }
    let candidates = |ask: &LinkRequest<'_>, now: &Lookup<'_>| -> Vec<String> {
        let (old_server, server) = (lookup.server, ask.from.server);
        let files = file
            .and_then(|file| old_server.own_number(file))
            .zip(wanted.and_then(|file| server.own_number(file)));
        let addresses = files.zip(lookup.site_path()).map(|((old, new), asked)| {
            addresses_like(asked, &old_server.site.path(old), &server.site.path(new))
        });
        let url_paths =
            addresses.into_iter().flatten().map(|address| server.base_url.url_path(&address));
        let as_written = LinkRequest { href: before.href, ..*ask };
        [same_address.clone()]
            .into_iter()
            .chain(url_paths)
            .filter_map(|url_path| written(&as_written, now, &url_path))
            .collect()
    };
    let mut probes = after.probes(relocation, before.href, wanted);
    // The viewpoint of the kind that the link had comes first.
    let kind = |server: &Server| matches!(server.numbering, Numbering::After(_));
    probes.sort_by_cached_key(|probe| {
        after.ask(new, before, probe, |ask, _| kind(ask.from.server))
            != Some(kind(before.from.server))
    });
    let mut hrefs = probes
        .iter()
        .flat_map(|probe| after.ask(new, before, probe, candidates).unwrap_or_default());
    Some(hrefs.find(|href| arrives(href)).map_or(Change::Impossible, Change::Write))
}

/// A browser drops a `../` too many, but a preview under another path would not.
fn climbs_above_root(ask: &LinkRequest<'_>) -> bool {
    let climbs = ask
        .href
        .split('/')
        .take_while(|name| matches!(*name, "." | ".."))
        .filter(|name| *name == "..")
        .count();
    ask.from.base.folder().is_some_and(|folder| climbs > segments(folder).count())
}

/// The file that the link shows. A page that a rewrite gives for many addresses is not the link's own.
fn file_of(deployment: &Deployment, lookup: &Lookup<'_>, role: Role) -> Option<FileId> {
    let is_shell = lookup
        .response
        .as_ref()
        .is_some_and(|response| matches!(response.answer, Answer::Shell(_)));
    lookup.destination(deployment, role).file().filter(|_| !is_shell)
}

/// The link in its own style, leading to `url_path`.
fn written(ask: &LinkRequest<'_>, lookup: &Lookup<'_>, url_path: &[u8]) -> Option<String> {
    if matches!(lookup.import, Imported::Prefixed { .. }) {
        return respell(ask, lookup, lookup.server.base_url.site_path(url_path)?, Route::Shortest);
    }
    let href = ask.from.base.respell(ask.href, url_path, Route::Shortest);
    Some(if ask.role == Role::Import && is_bare(&href) { format!("./{href}") } else { href })
}
