//! Finds the text that makes one link lead to the same content after a move.
//!
//! `candidates` proposes texts, and the first that arrives in the moved site is taken. So a
//! generator's own model decides which spellings it accepts.

use super::candidates::CandidateTexts;
use super::relocation::Relocation;
use super::unjudged::following_unbuilt_file;
use crate::extract::markdown::Markdown;
use crate::extract::{Link, Role};
use crate::generator::Start;
use crate::host::Answer;
use crate::links::{LinkBase, LinkRequest, Lookup, look_up};
use crate::project::{Deployment, Numbering};
use crate::resolve::{Base, Href, Imported, Target};
use crate::site::{Entry, FileId, segments};

#[derive(Clone, PartialEq, Eq)]
pub(super) enum LinkChange {
    Keep,
    /// The new text, without the fragment.
    Write(String),
    /// Only a build could tell where the link leads, so it stays.
    Unjudged,
    /// The link leads to a folder that the move leaves empty, and git keeps no such folder.
    LosesFolder,
    /// The link leads to or from a translation that must be moved next, which then fixes it.
    AwaitsTranslation,
    Impossible,
}

/// Where a link is resolved from after the move.
pub(super) enum NewBase<'a> {
    Fixed(&'a LinkBase<'a>),
    /// The base that a generator chose for the text which its config has so far, if it chose one.
    InConfig(Option<&'a LinkBase<'a>>),
    Rendered(RenderedLink<'a>),
}

/// A link in Markdown. Its renderer chooses the base by the link's text, so it is asked for each
/// text that is tried.
#[derive(Clone, Copy)]
pub(super) struct RenderedLink<'a> {
    pub markdown: &'a Markdown<'a>,
    pub link: &'a Link<'a>,
    /// The page that shows the link, and the file in which it is written.
    pub page: MovedFile,
    pub file: MovedFile,
}

/// One file's numbers in the old and in the new deployment.
#[derive(Clone, Copy)]
pub(super) struct MovedFile {
    pub old: FileId,
    pub new: FileId,
}

/// What decides between texts that all lead to the same file.
#[derive(Clone, Copy, Default)]
pub(super) struct LinkStyle<'a> {
    /// The text that the link had before the move which this one takes back.
    pub earlier_text: Option<&'a str>,
    /// The document's other links begin with `./` where they can.
    pub prefers_dot: bool,
    pub has_fragment: bool,
}

impl<'a> RenderedLink<'a> {
    /// Where the link starts in the moved site, if it is written as `href`.
    pub(super) fn new_start(&self, new: &'a Deployment, href: &str) -> Option<Start<'a>> {
        let link = Link { href: href.into(), ..self.link.clone() };
        let renderers = new.markdown.as_ref()?;
        Some(renderers.start(&new.own, self.page.new, self.file.new, self.markdown, &link))
    }

    /// Where the link started before the move, if it were written as `href`.
    fn old_base(&self, old: &'a Deployment, href: &str) -> Option<LinkBase<'a>> {
        let link = Link { href: href.into(), ..self.link.clone() };
        let renderers = old.markdown.as_ref()?;
        let start = renderers.start(&old.own, self.page.old, self.file.old, self.markdown, &link);
        LinkBase::of_start(self.page.old, start)
    }

    fn new_base(&self, new: &'a Deployment, href: &str) -> Option<LinkBase<'a>> {
        let Start::On { server, address, root_is_site, public_url, .. } =
            self.new_start(new, href)?
        else {
            return None;
        };
        let mut from = LinkBase::new(server, address, None);
        if let Some(url) = public_url {
            from.base = Base::new(url, b"/", None);
        }
        from.base.root_is_site = root_is_site;
        Some(from)
    }
}

/// `None` for a hint that named no file.
pub(super) fn link_change(
    relocation: &Relocation<'_>,
    request: &LinkRequest<'_>,
    new_base: &NewBase<'_>,
    style: LinkStyle<'_>,
) -> Option<LinkChange> {
    let lookup = look_up(relocation.old, request);
    let is_same_page = Href::split(request.href).path.is_empty() && !request.from.has_base_element;
    let names_its_target = matches!(lookup.import, Imported::AsWritten | Imported::Prefixed { .. });
    let url_path = match &lookup.target {
        Target::Own(url_path) if names_its_target && !is_same_page => url_path,
        _ => return Some(LinkChange::Keep),
    };
    let mut old_file = file_of(relocation.old, &lookup, request.role);
    if old_file.is_none() && request.is_hint {
        return None;
    }
    if let Some(folder) = listed_folder(relocation, &lookup) {
        let is_emptied = relocation.empties(folder);
        if is_emptied && old_file.is_none() {
            return Some(LinkChange::LosesFolder);
        }
        // The link means the folder, and the readme that is shown below the listing may leave it.
        if !is_emptied && !style.has_fragment {
            old_file = None;
        }
    }
    let target = old_file.and_then(|old| Some(MovedFile { old, new: relocation.new_file(old)? }));
    if let NewBase::Rendered(rendered) = new_base {
        if target.into_iter().chain([rendered.page]).any(|file| relocation.leaves_behind(file)) {
            return Some(LinkChange::AwaitsTranslation);
        }
        if target.is_none()
            && let Some(text) = following_unbuilt_file(relocation, rendered, request.href)
        {
            return Some(if text == request.href {
                LinkChange::Keep
            } else {
                LinkChange::Write(text)
            });
        }
    }
    if old_file.is_none() && is_broken(&lookup) && moves_with_target(relocation, request, new_base)
    {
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
        style,
        target,
        address: moved_address.unwrap_or_else(|| url_path.clone()),
    };
    Some(link.change())
}

/// Where the config does not give the site's sub-path, a link works without its first folders. Those
/// stay, and the rest changes as a link of its own would.
pub(super) fn change_below_unknown_prefix(
    relocation: &Relocation<'_>,
    rendered: RenderedLink<'_>,
    href: &str,
    style: LinkStyle<'_>,
) -> Option<LinkChange> {
    let role = rendered.link.role;
    let slashes = Href::split(href).path.match_indices('/').skip(1).map(|(at, _)| at);
    let (prefix, rest, from) = slashes.map(|at| href.split_at(at)).find_map(|(prefix, rest)| {
        let from = rendered.old_base(relocation.old, rest)?;
        let request = LinkRequest { href: rest, role, is_hint: false, from: &from };
        let file = file_of(relocation.old, &look_up(relocation.old, &request), role);
        (Href::split(rest).path != "/" && file.is_some()).then_some((prefix, rest, from))
    })?;
    let request = LinkRequest { href: rest, role, is_hint: false, from: &from };
    let earlier_text = style.earlier_text.and_then(|text| text.strip_prefix(prefix));
    let style = LinkStyle { earlier_text, ..style };
    Some(match link_change(relocation, &request, &NewBase::Rendered(rendered), style)? {
        LinkChange::Write(text) if text.starts_with('/') => {
            LinkChange::Write([prefix, &text].concat())
        }
        LinkChange::Keep => LinkChange::Keep,
        _ => LinkChange::Unjudged,
    })
}

fn is_broken(lookup: &Lookup<'_>) -> bool {
    lookup.response.as_ref().is_some_and(|response| !response.answer.works())
}

/// The site path of the link's target, if that is a folder of the repository which a forge lists.
fn listed_folder<'l>(relocation: &Relocation<'_>, lookup: &'l Lookup<'_>) -> Option<&'l [u8]> {
    let path = lookup.site_path()?;
    let is_listing =
        relocation.old.is_markdown_only
            && matches!(lookup.server.numbering, Numbering::After(0))
            && !is_broken(lookup)
            && lookup.response.as_ref()?.answer.file().is_none_or(|file| {
                lookup.server.site.name(file).eq_ignore_ascii_case(b"readme.md")
            })
            && matches!(lookup.server.site.find(path), Some(Entry::Folder(_)));
    is_listing.then_some(path)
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
        return response.answer.file().is_none() || listed_folder(relocation, lookup).is_some();
    }
    let start = request.from.base.folder().and_then(|it| lookup.server.base_url.site_path(it));
    Href::split(request.href).is_path_relative()
        && start.is_some_and(|folder| relocation.moved_path(folder).is_some())
}

/// True if the link, taken as a path from its Markdown file, stays within the moved folder.
fn moves_with_target(
    relocation: &Relocation<'_>,
    request: &LinkRequest<'_>,
    new_base: &NewBase<'_>,
) -> bool {
    let NewBase::Rendered(RenderedLink { file, .. }) = *new_base else { return false };
    let Relocation { old, new, .. } = relocation;
    let root = &old.own.base_url;
    let before = Base::new(root, old.site().path(file.old), None).resolve(request.href);
    let after = Base::new(root, new.site().path(file.new), None).resolve(request.href);
    let Target::Own(before) = before else { return false };
    let moved = root.site_path(&before).and_then(|path| relocation.moved_path(path));
    moved.is_some_and(|moved| matches!(after, Target::Own(path) if path == root.url_path(&moved)))
}

/// A link before the move, and what it must lead to afterwards.
pub(super) struct MovedLink<'a> {
    pub relocation: &'a Relocation<'a>,
    pub request: &'a LinkRequest<'a>,
    pub lookup: &'a Lookup<'a>,
    pub new_base: &'a NewBase<'a>,
    style: LinkStyle<'a>,
    /// The link's target, if that is a file.
    pub target: Option<MovedFile>,
    /// The URL path that the link must have if its target is no file.
    pub address: Vec<u8>,
}

impl MovedLink<'_> {
    fn change(&self) -> LinkChange {
        let candidates = CandidateTexts { link: self };
        let href = self.request.href;
        // A path from file to file also works on GitHub, and MkDocs' strict build takes no other.
        // So it stays one, even where the old text happens to reach the target from the new address.
        let found = (self.style.earlier_text.filter(|text| self.arrives(text)).map(str::to_owned))
            .or_else(|| self.first_to_arrive(candidates.as_path_between_files()))
            .or_else(|| self.arrives(href).then(|| href.to_owned()))
            .or_else(|| self.first_to_arrive(candidates.at_old_base()))
            .or_else(|| self.first_to_arrive(candidates.at_new_bases()))
            .or_else(|| self.first_to_arrive(candidates.between_addresses()))
            .or_else(|| self.unconfirmed_in_config(&candidates));
        match found {
            Some(text) if text == href => LinkChange::Keep,
            Some(text) => LinkChange::Write(text),
            None if self.target.is_none() && self.is_for_renderer() => LinkChange::Unjudged,
            None => LinkChange::Impossible,
        }
    }

    fn is_for_renderer(&self) -> bool {
        !matches!(self.new_base, NewBase::Fixed(_))
    }

    /// A config is read only as it stands on the overlay, and a generator may choose another base
    /// for its old, broken text. The check of the moved site judges this text once it is in place.
    fn unconfirmed_in_config(&self, candidates: &CandidateTexts<'_>) -> Option<String> {
        let NewBase::InConfig(_) = self.new_base else { return None };
        candidates.at_old_base().into_iter().next()
    }

    fn first_to_arrive(&self, texts: impl IntoIterator<Item = String>) -> Option<String> {
        let mut spellings = texts.into_iter().flat_map(|text| self.with_and_without_dot(text));
        spellings.find(|text| self.arrives(text))
    }

    /// A link that climbed shows no sign of whether its author would write `./`.
    fn with_and_without_dot(&self, text: String) -> Vec<String> {
        let href = self.request.href;
        if text == href || text.starts_with(['.', '@']) || !Href::split(&text).is_path_relative() {
            return vec![text];
        }
        let dotted = format!("./{text}");
        if self.style.prefers_dot && href.starts_with("../") {
            vec![dotted, text]
        } else {
            vec![text, dotted]
        }
    }

    /// True if the link, written as `href`, leads to the same content after the move.
    fn arrives(&self, href: &str) -> bool {
        let arrives = self.look_up_as(href, |request, lookup| {
            let is_there = match self.target {
                Some(file) => file_of(self.relocation.new, lookup, request.role) == Some(file.new),
                None => matches!(&lookup.target, Target::Own(path) if *path == self.address),
            };
            is_there && (climbs_above_root(self.request) || !climbs_above_root(request))
        });
        arrives == Some(true)
    }

    /// Looks the link up in the moved site, written as `href`. `None` if only a build could judge that.
    pub(super) fn look_up_as<T>(
        &self,
        href: &str,
        then: impl FnOnce(&LinkRequest<'_>, &Lookup<'_>) -> T,
    ) -> Option<T> {
        let new = self.relocation.new;
        let rendered;
        let from = match self.new_base {
            NewBase::Fixed(from) => *from,
            NewBase::InConfig(from) => (*from)?,
            NewBase::Rendered(link) => {
                rendered = link.new_base(new, href)?;
                &rendered
            }
        };
        let LinkRequest { role, is_hint, .. } = *self.request;
        let request = LinkRequest { href, role, is_hint, from };
        Some(then(&request, &look_up(new, &request)))
    }
}

/// How many folders a relative link goes up before it goes down.
pub(super) fn climbs(href: &str) -> usize {
    let dots = href.split('/').take_while(|name| matches!(*name, "." | ".."));
    dots.filter(|name| *name == "..").count()
}

/// A browser drops a `../` too many, but a preview under another path would not.
fn climbs_above_root(request: &LinkRequest<'_>) -> bool {
    request.from.base.folder().is_some_and(|it| climbs(request.href) > segments(it).count())
}

/// The file that the link shows. A page that a rewrite gives for many addresses is not the link's own.
fn file_of(deployment: &Deployment, lookup: &Lookup<'_>, role: Role) -> Option<FileId> {
    let is_shell = lookup
        .response
        .as_ref()
        .is_some_and(|response| matches!(response.answer, Answer::Shell(_)));
    if is_shell { None } else { lookup.destination(deployment, role).file() }
}
