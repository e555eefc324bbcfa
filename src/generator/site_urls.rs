//! Links by the whole address of a site that the repository builds, as from a readme to its docs.
//!
//! A domain often serves more than the generator builds, such as a blog or older versions. So such
//! a link is local only where it leads among the generator's own pages.

use super::discover::FoundRenderer;
use super::excuses::MissingFile;
use super::link::MarkdownLink;
use super::start::Start;
use crate::extract::config::Config;
use crate::extract::markdown::Form;
use crate::generator::Generator;
use crate::host::{Server, is_config_name};
use crate::model::{Format, decode_path, readable};
use crate::resolve::{BaseUrl, Href};
use crate::site::{FileId, IgnoreRules, Site, split_name};

/// Where a generator's site is published.
pub(super) struct SiteUrl {
    url: BaseUrl,
    /// The number of its renderer.
    renderer: usize,
    /// The link is resolved as if it stood in this page.
    home_page: FileId,
    /// The repository has a host's config, which may redirect an address that no source has.
    may_redirect: bool,
}

/// The whole address that the config gives, such as `https://example.org/docs/`.
pub(super) fn configured_url(generator: &Generator, config: &Config) -> Option<BaseUrl> {
    let keys = &generator.address;
    let whole = keys.url.iter().chain(keys.origin).find_map(|key| config.text(key))?;
    if keys.path.iter().any(|key| config.is_computed(key)) {
        return None;
    }
    let url = match keys.path.iter().find_map(|key| config.text(key)) {
        Some(path) => format!("{}/{}", Href::split(whole).origin, path.trim_start_matches('/')),
        None => whole.to_owned(),
    };
    BaseUrl::parse(&url).ok().filter(BaseUrl::has_origin)
}

pub(super) fn of_renderers(site: &Site, renderers: &[FoundRenderer]) -> Vec<SiteUrl> {
    let mut urls = Vec::new();
    for (renderer, found) in renderers.iter().enumerate() {
        let Some(url) = found.site_url.clone() else { continue };
        let pages = (found.renderer.routes().iter()).filter(|route| {
            route.left_out.is_none() && site.format(route.file) == Format::Markdown
        });
        let Some(home) = pages.min_by_key(|route| route.address.len()) else { continue };
        let may_redirect = site.files().any(|file| is_config_name(site.name(file)));
        urls.push(SiteUrl { url, renderer, home_page: home.file, may_redirect });
    }
    urls
}

impl SiteUrl {
    /// `None` if the link is not one into this site, as far as its sources show.
    pub(super) fn start<'a>(
        &'a self,
        link: &MarkdownLink<'a, '_>,
        renderers: &'a [FoundRenderer],
        ignore_rules: &IgnoreRules,
        was_removed: &dyn Fn(&[u8]) -> bool,
    ) -> Option<Start<'a>> {
        if link.href.origin.split_once("//").map(|(_, host)| host) != self.url.host() {
            return None;
        }
        let url_path = decode_path(link.href.path);
        let path = self.url.site_path(&url_path)?;
        let renderer = &renderers[self.renderer].renderer;
        let as_path = MarkdownLink {
            page: self.home_page,
            source: self.home_page,
            href: Href { origin: "", ..link.href },
            form: Form::Html,
            ..*link
        };
        let Start::On { server, address, fragment, .. } = renderer.start(&as_path) else {
            return None;
        };
        if server.base_url.prefix() != self.url.prefix() || link.href.path.is_empty() {
            return None;
        }
        if !server.serves(path) {
            let missing = MissingFile { server, path: &readable(path), is_bare_folder: false };
            let excuse = renderer.excuses().find(&link.repository.site, ignore_rules, &missing);
            let sources = renderer.excuses().possible_sources(&missing);
            let is_local = excuse.is_none() && is_among_pages(server, path)
                || sources.iter().any(|source| was_removed(source.as_bytes()));
            if self.may_redirect || !is_local {
                return None;
            }
        }
        let public_url = Some(&self.url);
        Some(Start::On { server, address, root_is_site: false, fragment, public_url })
    }
}

/// Whether the missing path lies in a folder of the built site, other than its root. A host may
/// serve a page with or without a final `/` or `.html`, so those spellings are left to it.
fn is_among_pages(server: &Server, path: &[u8]) -> bool {
    let bare = path.strip_suffix(b"/").or(path.strip_suffix(b".html")).unwrap_or(path);
    let folder = split_name(bare).0;
    let endings = [&b""[..], b"/", b".html"];
    folder.len() > 1
        && server.site.find(folder).is_some()
        && !endings.iter().any(|ending| server.serves(&[bare, ending].concat()))
}
