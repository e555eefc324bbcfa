//! One link to where it leads.

use std::sync::Arc;

use super::LinkBase;
use crate::extract::{Link, Role};
use crate::host::{Answer, Response};
use crate::model::readable;
use crate::project::{Deployment, Server};
use crate::resolve::{Href, Imported, Target, split_fragment};
use crate::site::{FileId, Format};

/// A link without its fragment, as one page sees it.
#[derive(Clone, Copy)]
pub(crate) struct LinkRequest<'a> {
    pub href: &'a str,
    pub role: Role,
    /// It only may be an address.
    pub is_hint: bool,
    pub from: &'a LinkBase<'a>,
}

impl<'a> LinkRequest<'a> {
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
    /// The ask's own server, or a mount.
    pub server: &'a Server,
    pub target: Target,
    /// `None` if the target is not under the server's address.
    pub response: Option<Response>,
    pub import: Imported,
}

#[derive(Debug, Clone)]
pub(crate) enum Destination {
    /// A file in which the link's fragment is looked for.
    Document(FileId, Format),
    File(FileId),
    External(Arc<str>),
    /// More redirects than the limit.
    TooFar,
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

pub(crate) fn look_up<'a>(deployment: &'a Deployment, ask: &LinkRequest<'a>) -> Lookup<'a> {
    let LinkBase { server, base, .. } = ask.from;
    let import =
        if ask.role == Role::Import { ask.from.import(ask.href) } else { Imported::AsWritten };
    let target = match &import {
        Imported::AsWritten => base.resolve(ask.href),
        Imported::Exact(url) | Imported::Prefixed { url, .. } => base.resolve(url.as_str()),
        Imported::Unmapped => Target::Invalid(url::ParseError::RelativeUrlWithoutBase),
    };
    let (server, target) = match deployment.mount_serving(server, &target) {
        Some((mount, path)) => (mount, Target::Own(path)),
        None => (*server, target),
    };
    let mut lookup = Lookup { server, target, response: None, import };
    lookup.response = lookup.site_path().map(|path| match ask.role {
        Role::Rewrite => Response::direct(server.host.file_at(&server.site, path)),
        _ if has_encoded_slash(ask.href) => {
            server.host.with_encoded_slash(server.request(path, Href::split(ask.href).query))
        }
        _ if !ask.href.contains('?') => server.request(path, ""),
        _ => server.request(path, Href::split(ask.href).query),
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
            Answer::TooManyRedirects => Destination::TooFar,
            _ => Destination::Nowhere,
        }
    }

    /// Whether the answer is settled by the file that it names, whatever other files there are.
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
