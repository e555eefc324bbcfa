//! Resolves one link, and asks the host what it serves there.

use std::sync::Arc;

use super::LinkBase;
use crate::extract::{Link, Role};
use crate::host::{Answer, Response};
use crate::model::readable;
use crate::project::{Deployment, Server};
use crate::resolve::{Href, Imported, Target, is_bare, split_fragment};
use crate::site::{FileId, Format};

/// A link without its fragment, and the base that it is resolved against.
#[derive(Clone, Copy)]
pub(crate) struct LinkRequest<'a> {
    pub href: &'a str,
    pub role: Role,
    /// True for text that may or may not be an address, such as `"data.json"` in a script.
    pub is_hint: bool,
    pub from: &'a LinkBase<'a>,
}

impl<'a> LinkRequest<'a> {
    /// Whether a new spelling needs `./` in front, without which an import would name a package.
    pub(crate) fn needs_leading_dot(&self) -> bool {
        self.role == Role::Import || self.role == Role::Include && self.href.starts_with('.')
    }

    /// A new spelling of this link, with `./` in front if it needs that.
    pub(crate) fn with_leading_dot(&self, href: String) -> String {
        if self.needs_leading_dot() && is_bare(&href) { format!("./{href}") } else { href }
    }

    pub(crate) fn of(link: &'a Link<'_>, from: &'a LinkBase<'a>) -> Self {
        Self { href: split_link(link).0, role: link.role, is_hint: false, from }
    }
}

/// The link without its fragment, and the fragment with its `#`.
#[inline(always)]
pub(crate) fn split_link<'a>(link: &'a Link<'_>) -> (&'a str, &'a str) {
    match split_fragment(&link.href) {
        // In an import, `#entry` is a name for the import map.
        ("", name) if link.role == Role::Import => (name, ""),
        parts => parts,
    }
}

/// A request with its resolved target and the host's answer.
pub(crate) struct Lookup<'a> {
    /// The server of the link's base, or the mount that serves the target.
    pub server: &'a Server,
    pub target: Target,
    /// `None` if the target is not under the server's address.
    pub response: Option<Response>,
    pub import: Imported,
}

/// Where a link arrives, after all redirects.
#[derive(Debug, Clone)]
pub(crate) enum Destination {
    /// A file in which the link's fragment is looked for.
    Document(FileId, Format),
    /// A file for which the link's fragment is not checked.
    File(FileId),
    /// A URL on another site.
    External(Arc<str>),
    Nowhere,
}

impl Destination {
    #[inline]
    pub(crate) fn file(&self) -> Option<FileId> {
        match *self {
            Self::Document(file, _) | Self::File(file) => Some(file),
            _ => None,
        }
    }
}

pub(crate) fn look_up<'a>(deployment: &'a Deployment, request: &LinkRequest<'a>) -> Lookup<'a> {
    let LinkBase { server, base, .. } = request.from;
    let import = if request.role == Role::Import {
        request.from.import(request.href)
    } else {
        Imported::AsWritten
    };
    let target = match &import {
        Imported::AsWritten => base.resolve(request.href),
        Imported::Exact(url) | Imported::Prefixed { url, .. } => base.resolve(url.as_str()),
        Imported::Unmapped => Target::Invalid(url::ParseError::RelativeUrlWithoutBase),
    };
    let (server, target) = match deployment.mount_serving(server, &target) {
        Some((mount, path)) => (mount, Target::Own(path)),
        None => (*server, target),
    };
    let mut lookup = Lookup { server, target, response: None, import };
    lookup.response = lookup.site_path().map(|path| match request.role {
        Role::Rewrite => Response::direct(server.host.file_at(&server.site, path)),
        _ if has_encoded_slash(request.href) => {
            server.host.with_encoded_slash(server.request(path, Href::split(request.href).query))
        }
        _ if !request.href.contains('?') => server.request(path, ""),
        _ => server.request(path, Href::split(request.href).query),
    });
    lookup
}

fn has_encoded_slash(href: &str) -> bool {
    href.contains('%') && ["%2F", "%2f"].iter().any(|slash| Href::split(href).path.contains(slash))
}

impl Lookup<'_> {
    pub(crate) fn site_path(&self) -> Option<&[u8]> {
        match &self.target {
            Target::Own(path) => self.server.base_url.site_path(path),
            _ => None,
        }
    }

    /// The target as reports give it: a path on the origin of `from`, or a URL.
    pub(crate) fn label(&self, from: &Server) -> Option<String> {
        match &self.target {
            Target::Own(path) if !std::ptr::eq(self.server, from) => {
                let origin = self
                    .server
                    .base_url
                    .origin()
                    .filter(|origin| Some(origin) != from.base_url.origin().as_ref());
                Some(origin.unwrap_or_default() + &readable(path))
            }
            target => target.label(),
        }
    }

    pub(crate) fn destination(&self, deployment: &Deployment, role: Role) -> Destination {
        let Some(response) = &self.response else {
            return match &self.target {
                Target::Web(url) => Destination::External(url.as_str().into()),
                _ => Destination::Nowhere,
            };
        };
        match response.answer {
            Answer::File(file) => {
                let file = self.server.in_graph(file);
                match deployment.format(file) {
                    _ if response.replaces_fragment => Destination::File(file),
                    Format::Markdown if !deployment.is_page(file) => Destination::File(file),
                    format => Destination::Document(file, format),
                }
            }
            Answer::Shell(file) if !role.is_asset() => {
                Destination::File(self.server.in_graph(file))
            }
            _ => Destination::Nowhere,
        }
    }

    /// True if the link names its file outright, so that no other file can change the answer.
    pub(crate) fn is_direct(&self) -> bool {
        match &self.response {
            Some(Response {
                answer: Answer::File(_),
                redirected_to: None,
                rewritten_to: None,
                ..
            }) => true,
            Some(_) => false,
            None => !matches!(self.target, Target::Own(_)),
        }
    }
}
