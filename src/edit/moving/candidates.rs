//! The texts that a link may have after a move, each in the link's own style. None is tried here.
//!
//! A generator shows a file under several paths: the one in the repository, its address, an id. A
//! link names the file by one of them, and keeps to that kind.

use std::cmp::Reverse;

use super::change::{MovedFile, MovedLink, NewBase};
use super::relocation::Relocation;
use crate::diagnose::respell;
use crate::generator::join;
use crate::links::{LinkRequest, Lookup};
use crate::model::decode_path;
use crate::project::{Numbering, Server};
use crate::resolve::{self, Base, Href, Imported, ParentSteps, Target, addresses_like};
use crate::site::{FileId, segments, split_name};

pub(super) struct CandidateTexts<'a> {
    pub link: &'a MovedLink<'a>,
}

impl CandidateTexts<'_> {
    /// For a link in Markdown that is the path from its own file to its target.
    pub(super) fn as_path_between_files(&self) -> Option<String> {
        let MovedLink { relocation, request, new_base, target, .. } = self.link;
        let NewBase::Rendered(rendered) = new_base else { return None };
        let old = relocation.old.site();
        let href = Href::split(request.href);
        let named = join(&old.folder_of(rendered.file.old).path, &decode_path(href.path))?;
        if !href.is_path_relative() || old.find(&named)?.file()? != target.as_ref()?.old {
            return None;
        }
        let wanted = relocation.moved_path(&named).unwrap_or(named);
        let folder = &relocation.new.site().folder_of(rendered.file.new).path;
        if join(folder, &decode_path(href.path)).as_ref() == Some(&wanted) {
            return Some(request.href.to_owned());
        }
        let text = resolve::respell(request.href, folder, &wanted, ParentSteps::Shortest);
        Some(with_dot_if_needed(request, text))
    }

    /// From where the link started before the move. A renderer can forget that base once the old
    /// text leads nowhere, as with a whole URL or a path from the content folder.
    pub(super) fn at_old_base(&self) -> Vec<String> {
        let MovedLink { relocation, request, lookup, new_base, target, address, .. } = self.link;
        if matches!(new_base, NewBase::Fixed(_)) {
            return Vec::new();
        }
        let Some(target) = *target else {
            return Vec::from_iter(self.written_at_old_base(address));
        };
        let mut pairs = Vec::from_iter(self.route_pair(target));
        if let Some(old_path) = self.old_path()
            && let Some((old_source, new_source)) = relocation.source_paths(target)
            && let Some(new_path) = path_by_analogy(&old_path, &old_source, &new_source)
        {
            pairs.push((old_path, new_path));
        }
        if pairs.iter().any(|(old, new)| old == new) || !relocation.changes_place(target) {
            return vec![request.href.to_owned()];
        }
        let url_paths = self.url_paths(lookup.server, &pairs);
        url_paths.iter().filter_map(|path| self.written_at_old_base(path)).collect()
    }

    fn written_at_old_base(&self, url_path: &[u8]) -> Option<String> {
        let MovedLink { request, lookup, .. } = self.link;
        if matches!(&lookup.target, Target::Own(old) if old == url_path) {
            return Some(request.href.to_owned());
        }
        written(request, lookup, url_path)
    }

    /// From each base that the link may get in the moved site.
    pub(super) fn at_new_bases(&self) -> Vec<String> {
        let link = self.link;
        let mut samples = vec![link.request.href.to_owned()];
        samples.extend(self.as_path_in_repository());
        // A link to a source file should stay one, and so should a link to a built page.
        let was_own = is_own_site(link.request.from.server);
        samples.sort_by_cached_key(|sample| {
            link.look_up_as(sample, |request, _| is_own_site(request.from.server)) != Some(was_own)
        });
        let texts = samples.iter().filter_map(|sample| {
            link.look_up_as(sample, |request, lookup| self.at_base_of(request, lookup))
        });
        texts.flatten().collect()
    }

    /// The link as a path from source file to source file, whatever it is now.
    fn as_path_in_repository(&self) -> Option<String> {
        let MovedLink { relocation, request, new_base, target, .. } = self.link;
        let NewBase::Rendered(rendered) = new_base else { return None };
        let Relocation { old, new, .. } = relocation;
        let root = &old.own.base_url;
        let old_base = Base::new(root, old.site().path(rendered.file.old), None);
        let new_source = target.and_then(|target| relocation.source_paths(target));
        let url_path = match (new_source, old_base.resolve(request.href)) {
            (Some((_, path)), _) => root.url_path(&path),
            (None, Target::Own(path)) => {
                let moved = root.site_path(&path).and_then(|it| relocation.moved_path(it));
                moved.map_or(path, |moved| root.url_path(&moved))
            }
            _ => return None,
        };
        let new_base = Base::new(root, new.site().path(rendered.file.new), None);
        Some(new_base.respell(request.href, &url_path, ParentSteps::Shortest))
    }

    fn at_base_of(&self, sample: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Vec<String> {
        let server = sample.from.server;
        let mut pairs = Vec::new();
        if let Some(target) = self.link.target
            && let Some(old_path) = self.old_path()
        {
            let new_paths = self.new_paths_on(server, target, &old_path);
            pairs.extend(new_paths.into_iter().map(|new_path| (old_path.clone(), new_path)));
            pairs.extend(self.route_pair(target));
        }
        let mut url_paths = vec![self.link.address.clone()];
        url_paths.extend(self.url_paths(server, &pairs));
        let as_written = LinkRequest { href: self.link.request.href, ..*sample };
        url_paths.iter().filter_map(|url_path| written(&as_written, lookup, url_path)).collect()
    }

    /// From the page's address to the target's, as mdBook needs `a/index.md` for `a/README.md`.
    pub(super) fn between_addresses(&self) -> Vec<String> {
        self.try_between_addresses().unwrap_or_default()
    }

    fn try_between_addresses(&self) -> Option<Vec<String>> {
        let MovedLink { relocation, request, new_base, target, .. } = self.link;
        let NewBase::Rendered(rendered) = new_base else { return None };
        let (old_page, new_page) = relocation.addresses(rendered.page)?;
        let (old_target, new_target) = relocation.addresses((*target)?)?;
        let asked = join(split_name(old_page).0, &decode_path(Href::split(request.href).path))?;
        let addresses = addresses_like(&asked, old_target, new_target);
        let folder = split_name(new_page).0;
        let texts = addresses
            .iter()
            .map(|it| resolve::respell(request.href, folder, it, ParentSteps::Shortest));
        Some(texts.collect())
    }

    /// The path of the file that answered the link, on the server that answered it.
    fn old_path(&self) -> Option<Vec<u8>> {
        let lookup = self.link.lookup;
        Some(lookup.server.site.path(lookup.response.as_ref()?.answer.file()?))
    }

    /// The target's old and new address, if the link named it by its address.
    fn route_pair(&self, target: MovedFile) -> Option<(Vec<u8>, Vec<u8>)> {
        let (old, new) = self.link.relocation.addresses(target)?;
        let server = self.link.lookup.server;
        let is_by_address = server.in_graph(server.request(old, "").answer.file()?) == target.old;
        is_by_address.then(|| (old.to_vec(), new.to_vec()))
    }

    /// The target's paths on a server of the moved site, the one most like `old_path` first.
    fn new_paths_on(&self, server: &Server, target: MovedFile, old_path: &[u8]) -> Vec<Vec<u8>> {
        let mut paths = paths_on(server, target.new);
        let analogous = (self.link.relocation.source_paths(target))
            .and_then(|(old, new)| path_by_analogy(old_path, &old, &new));
        paths.sort_by_cached_key(|path| {
            let shared = segments(path).zip(segments(old_path)).take_while(|(a, b)| a == b);
            (Some(path) != analogous.as_ref(), Reverse(shared.count()), path.len())
        });
        paths
    }

    /// For each old and new path of the target, the addresses of the kind that the link has.
    fn url_paths(&self, server: &Server, pairs: &[(Vec<u8>, Vec<u8>)]) -> Vec<Vec<u8>> {
        let Some(asked) = self.link.lookup.site_path() else { return Vec::new() };
        let addresses = pairs.iter().flat_map(|(old, new)| addresses_like(asked, old, new));
        addresses.map(|address| server.base_url.url_path(&address)).collect()
    }
}

/// A renderer's view may show one file in several places.
fn paths_on(server: &Server, file: FileId) -> Vec<Vec<u8>> {
    match &server.numbering {
        Numbering::After(_) => {
            Vec::from_iter(server.own_number(file).map(|it| server.site.path(it)))
        }
        Numbering::Originals { files, .. } => {
            let shown = server.site.files().filter(|shown| files[shown.index()] == file);
            shown.map(|shown| server.site.path(shown)).collect()
        }
    }
}

/// If `/docs/public/a.png` is shown as `/a.png`, then `/docs/public/img/a.png` is shown as
/// `/img/a.png`. `None` if the new source lies outside the folder that is shown.
fn path_by_analogy(old_path: &[u8], old_source: &[u8], new_source: &[u8]) -> Option<Vec<u8>> {
    let pairs = segments(old_path).rev().zip(segments(old_source).rev());
    let shared: usize = pairs.take_while(|(a, b)| a == b).map(|(name, _)| name.len() + 1).sum();
    if shared == 0 {
        return None;
    }
    let rest = new_source.strip_prefix(&old_source[..old_source.len() - shared])?;
    rest.starts_with(b"/").then(|| [&old_path[..old_path.len() - shared], rest].concat())
}

/// True for the site's files as they are, and false for a renderer's view of them.
fn is_own_site(server: &Server) -> bool {
    matches!(server.numbering, Numbering::After(_))
}

/// The link in its own style, leading to `url_path`.
fn written(request: &LinkRequest<'_>, lookup: &Lookup<'_>, url_path: &[u8]) -> Option<String> {
    if matches!(lookup.import, Imported::Prefixed { .. }) {
        let site_path = lookup.server.base_url.site_path(url_path)?;
        return respell(request, lookup, site_path, ParentSteps::Shortest);
    }
    let text = request.from.base.respell(request.href, url_path, ParentSteps::Shortest);
    Some(with_dot_if_needed(request, text))
}

/// In an import, a path without `./` names a package.
fn with_dot_if_needed(request: &LinkRequest<'_>, text: String) -> String {
    request.with_leading_dot(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn analogous(old_path: &str, old_source: &str, new_source: &str) -> Option<String> {
        let path =
            path_by_analogy(old_path.as_bytes(), old_source.as_bytes(), new_source.as_bytes());
        path.map(|path| String::from_utf8(path).unwrap())
    }

    #[test]
    fn a_shown_path_changes_as_its_source_does() {
        assert_eq!(analogous("/a.png", "/public/a.png", "/public/i/b.png").unwrap(), "/i/b.png");
        assert_eq!(analogous("/@site/d/a.md", "/w/d/a.md", "/w/b.md").unwrap(), "/@site/b.md");
        assert_eq!(analogous("/a.png", "/public/a.png", "/publications/a.png"), None);
        assert_eq!(analogous("/a.html", "/a.md", "/b.md"), None);
    }
}
