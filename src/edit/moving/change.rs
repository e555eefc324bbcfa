//! Finds the text that makes one link lead to the same content after a move.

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
pub(super) enum LinkChange {
    Keep,
    /// The new text, without the fragment.
    Write(String),
    /// Only a build could tell where the link leads, so it stays.
    Unjudged,
    Impossible,
}

/// Where a link is resolved from after the move.
pub(super) enum NewBase<'a> {
    Fixed(&'a LinkBase<'a>),
    /// A renderer chooses the base by the link's text, so it is asked for each text that is tried.
    Rendered {
        markdown: &'a Markdown<'a>,
        link: &'a Link<'a>,
        page: FileId,
        file: FileId,
        old_file: FileId,
    },
}

/// `None` for a hint that named no file.
pub(super) fn link_change(
    relocation: &Relocation<'_>,
    request: &LinkRequest<'_>,
    new_base: &NewBase<'_>,
) -> Option<LinkChange> {
    let lookup = look_up(relocation.old, request);
    let is_same_page = Href::split(request.href).path.is_empty() && !request.from.has_base_element;
    let names_its_target = matches!(lookup.import, Imported::AsWritten | Imported::Prefixed { .. });
    let url_path = match &lookup.target {
        Target::Own(url_path) if names_its_target && !is_same_page => url_path,
        _ => return Some(LinkChange::Keep),
    };
    let old_file = file_of(relocation.old, &lookup, request.role);
    if old_file.is_none() && request.is_hint {
        return None;
    }
    if old_file.is_none() && is_broken(&lookup) && new_base.moves_with_target(relocation, request) {
        return Some(LinkChange::Keep);
    }
    let moved_address = match lookup.site_path() {
        Some(path)
            if old_file.is_none() && address_follows_folder(relocation, request, &lookup) =>
        {
            relocation.moved_path(path).map(|moved| lookup.server.base_url.url_path(&moved))
        }
        _ => None,
    };
    let link = MovedLink {
        relocation,
        request,
        lookup: &lookup,
        new_base,
        old_file,
        new_file: old_file.and_then(|file| relocation.new_file(file)),
        address: moved_address.unwrap_or_else(|| url_path.clone()),
    };
    Some(link.change())
}

fn is_broken(lookup: &Lookup<'_>) -> bool {
    lookup.response.as_ref().is_some_and(|response| !response.answer.works())
}

/// For a link that leads to no file: whether an address in the moved folder moves with the folder.
/// It does for a listing, and for a broken relative link within the folder, such as `Photo.JPG`
/// beside `photo.jpg`. Any other broken link keeps pointing where it did.
fn address_follows_folder(
    relocation: &Relocation<'_>,
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
) -> bool {
    let Some(response) = &lookup.response else { return false };
    if response.answer.works() {
        return response.answer.file().is_none();
    }
    let start = request.from.base.folder().and_then(|it| lookup.server.base_url.site_path(it));
    Href::split(request.href).is_path_relative()
        && start.is_some_and(|folder| relocation.moved_path(folder).is_some())
}

/// A link before the move, and what it must lead to afterwards.
struct MovedLink<'a> {
    relocation: &'a Relocation<'a>,
    request: &'a LinkRequest<'a>,
    lookup: &'a Lookup<'a>,
    new_base: &'a NewBase<'a>,
    /// The link's target in the old and in the new deployment, if that is a file.
    old_file: Option<FileId>,
    new_file: Option<FileId>,
    /// The URL path that the link must have if its target is no file.
    address: Vec<u8>,
}

impl MovedLink<'_> {
    fn change(&self) -> LinkChange {
        if self.arrives(self.request.href) {
            return LinkChange::Keep;
        }
        let mut samples = self.sample_texts();
        // A link to a source file should stay one, and so should a link to a built page.
        let was_own = is_own_site(self.request.from.server);
        samples.sort_by_cached_key(|sample| {
            self.look_up_as(sample, |request, _| is_own_site(request.from.server)) != Some(was_own)
        });
        let mut candidates = samples.iter().flat_map(|sample| {
            self.look_up_as(sample, |request, lookup| self.candidates(request, lookup))
                .unwrap_or_default()
        });
        candidates.find(|href| self.arrives(href)).map_or(LinkChange::Impossible, LinkChange::Write)
    }

    /// True if the link, written as `href`, leads to the same content after the move.
    fn arrives(&self, href: &str) -> bool {
        let arrives = self.look_up_as(href, |request, lookup| {
            let is_there = match self.new_file {
                Some(_) => file_of(self.relocation.new, lookup, request.role) == self.new_file,
                None => matches!(&lookup.target, Target::Own(path) if *path == self.address),
            };
            is_there && (climbs_above_root(self.request) || !climbs_above_root(request))
        });
        arrives == Some(true)
    }

    /// Looks the link up in the moved site, written as `href`. `None` if only a build could judge that.
    fn look_up_as<T>(
        &self,
        href: &str,
        then: impl FnOnce(&LinkRequest<'_>, &Lookup<'_>) -> T,
    ) -> Option<T> {
        let new = self.relocation.new;
        let rendered;
        let from = match *self.new_base {
            NewBase::Fixed(from) => from,
            NewBase::Rendered { markdown, link, page, file, .. } => {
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
        let LinkRequest { role, is_hint, .. } = *self.request;
        let request = LinkRequest { href, role, is_hint, from };
        Some(then(&request, &look_up(new, &request)))
    }

    /// One text for each base that a renderer could choose for the rewritten link: the link as it
    /// is, and the link as a path from source file to source file.
    fn sample_texts(&self) -> Vec<String> {
        let href = self.request.href;
        let mut samples = vec![href.to_owned()];
        let NewBase::Rendered { file, old_file, .. } = *self.new_base else { return samples };
        let Relocation { old, new, .. } = self.relocation;
        let root = &old.own.base_url;
        let as_file_path = Base::new(root, old.site().path(old_file), None).resolve(href);
        let url_path = match (self.new_file, as_file_path) {
            (Some(target), _) if target.index() < new.site().file_count() => {
                root.url_path(&new.site().path(target))
            }
            (_, Target::Own(path)) => {
                let moved = root.site_path(&path).and_then(|it| self.relocation.moved_path(it));
                moved.map_or(path, |moved| root.url_path(&moved))
            }
            _ => return samples,
        };
        let new_base = Base::new(root, new.site().path(file), None);
        samples.push(new_base.respell(href, &url_path, Route::Shortest));
        samples
    }

    /// Texts in the link's own style that may lead to its target, from the base of `sample`.
    fn candidates(&self, sample: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Vec<String> {
        let old_server = self.lookup.server;
        let new_server = sample.from.server;
        let mut url_paths = vec![self.address.clone()];
        if let Some(old) = self.old_file.and_then(|file| old_server.own_number(file))
            && let Some(new) = self.new_file.and_then(|file| new_server.own_number(file))
            && let Some(asked) = self.lookup.site_path()
        {
            let addresses =
                addresses_like(asked, &old_server.site.path(old), &new_server.site.path(new));
            url_paths.extend(addresses.iter().map(|it| new_server.base_url.url_path(it)));
        }
        let as_written = LinkRequest { href: self.request.href, ..*sample };
        url_paths.iter().filter_map(|url_path| written(&as_written, lookup, url_path)).collect()
    }
}

impl NewBase<'_> {
    /// True if the link, taken as a path from its Markdown file, stays within the moved folder.
    fn moves_with_target(&self, relocation: &Relocation<'_>, request: &LinkRequest<'_>) -> bool {
        let Self::Rendered { file, old_file, .. } = *self else { return false };
        let Relocation { old, new, .. } = relocation;
        let root = &old.own.base_url;
        let before = Base::new(root, old.site().path(old_file), None).resolve(request.href);
        let after = Base::new(root, new.site().path(file), None).resolve(request.href);
        let Target::Own(before) = before else { return false };
        let moved = root.site_path(&before).and_then(|path| relocation.moved_path(path));
        moved.is_some_and(
            |moved| matches!(after, Target::Own(path) if path == root.url_path(&moved)),
        )
    }
}

/// True for the site's files as they are, and false for a renderer's view of them.
fn is_own_site(server: &Server) -> bool {
    matches!(server.numbering, Numbering::After(_))
}

/// A browser drops a `../` too many, but a preview under another path would not.
fn climbs_above_root(request: &LinkRequest<'_>) -> bool {
    let dots = request.href.split('/').take_while(|name| matches!(*name, "." | ".."));
    let climbs = dots.filter(|name| *name == "..").count();
    request.from.base.folder().is_some_and(|folder| climbs > segments(folder).count())
}

/// The file that the link shows. A page that a rewrite gives for many addresses is not the link's own.
fn file_of(deployment: &Deployment, lookup: &Lookup<'_>, role: Role) -> Option<FileId> {
    let is_shell = lookup
        .response
        .as_ref()
        .is_some_and(|response| matches!(response.answer, Answer::Shell(_)));
    if is_shell { None } else { lookup.destination(deployment, role).file() }
}

/// The link in its own style, leading to `url_path`.
fn written(request: &LinkRequest<'_>, lookup: &Lookup<'_>, url_path: &[u8]) -> Option<String> {
    if matches!(lookup.import, Imported::Prefixed { .. }) {
        return respell(
            request,
            lookup,
            lookup.server.base_url.site_path(url_path)?,
            Route::Shortest,
        );
    }
    let href = request.from.base.respell(request.href, url_path, Route::Shortest);
    Some(if request.needs_leading_dot() && is_bare(&href) { format!("./{href}") } else { href })
}
