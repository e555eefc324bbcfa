//! A site path to a file, a redirect or a miss: a pure function of the index and the host's rules.
//!
//! Each host has a file or folder in `providers`, which gives a `Responder`: a profile of how paths
//! map to files, the site's rules, and the host's quirks. All else here is the same for every host.

mod answer;
mod config_file;
mod functions;
mod lookup;
mod profile;
mod providers;
mod renderer;
mod replay;
mod responder;
mod rules;
mod served_site;
mod setup;
mod source_build;
mod unpublished;

use std::borrow::Cow;
use std::sync::Arc;

use self::answer::Hop;
pub(crate) use self::answer::{Answer, Response};
use self::profile::Handling;
pub(crate) use self::providers::{
    HostName, PagesUpload, SiteRedirects, build_folders, config_names, configured_hosts,
    is_config_name, published_folders,
};
pub(crate) use self::renderer::{LeavesOut, Respell, Serving};
pub(crate) use self::rules::file::RuleFile;
pub(crate) use self::served_site::{Numbering, Server};
use self::setup::HostSetup;
pub(crate) use self::source_build::{BuildOutput, RunGenerator, SourceBuild};
use crate::Error;
use crate::model::crawl::Crawl;
use crate::model::{Notice, limits};
use crate::resolve::BaseUrl;
use crate::site::{FileId, Site};

pub(crate) struct Host {
    pub name: HostName,
    responder: responder::Responder,
    /// It stands in for a Markdown renderer, which flags for hosts do not change.
    is_renderer: bool,
    pub rule_files: Vec<RuleFile>,
    pub notices: Vec<Notice>,
}

impl Host {
    /// Reads the host's settings and rules, in the site and above it.
    /// `run_generator` is for a host that builds the site from its sources.
    pub(crate) fn load(
        name: HostName,
        site: &Site,
        base_url: &BaseUrl,
        run_generator: RunGenerator,
        pages_upload: PagesUpload,
    ) -> Result<Self, Error> {
        let mut setup = HostSetup {
            site,
            base_url,
            run_generator,
            pages_upload,
            rule_files: Vec::new(),
            notices: Vec::new(),
        };
        // The host would obey a config that linkproof must not read, so no verdict would be sound.
        for path in name.provider().config_files.iter().filter_map(|file| file.find(site)) {
            site.project_files().bytes(&path)?;
        }
        setup.note_misplaced_redirects();
        let responder = (name.provider().load)(&mut setup)?;
        let unread = setup.unread(providers::config_files());
        let HostSetup { rule_files, mut notices, .. } = setup;
        notices.extend(
            unread.iter().map(|&file| Notice::UnreadHostFile { host: name.to_string(), file }),
        );
        Ok(Self { name, responder, is_renderer: false, rule_files, notices })
    }

    pub(crate) fn of_renderer(serving: Serving, leaves_out: LeavesOut) -> Self {
        Self {
            name: HostName::Plain,
            responder: renderer::responder(serving, leaves_out),
            is_renderer: true,
            rule_files: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// For a renderer whose project sets up redirects.
    pub(crate) fn follow_redirects(&mut self, redirects: &SiteRedirects, base_url: &BaseUrl) {
        self.responder.rules = redirects.rules(base_url);
    }

    /// Serves what a generator would build from the sources, wherever the site is then hosted.
    pub(crate) fn of_source_build(build: Box<dyn SourceBuild>) -> Self {
        Self {
            name: HostName::GithubPagesBranch,
            responder: providers::serve_source_build(build),
            is_renderer: false,
            rule_files: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Gives the answers that a server gave when it was crawled.
    pub(crate) fn of_crawl(crawl: &Arc<Crawl>, site: &Site, base_url: &BaseUrl) -> Self {
        Self {
            name: HostName::Plain,
            responder: replay::responder(crawl, site, base_url),
            is_renderer: false,
            rule_files: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub(crate) fn is_crawled(&self) -> bool {
        self.responder.quirks.is_crawled()
    }

    /// Why a crawled server's answer for the path is not known, if it is not.
    pub(crate) fn why_unverified(&self, path: &[u8], query: &str) -> Option<&str> {
        self.responder.quirks.why_unverified(path, query)
    }

    /// `--clean-urls`: `/page` is also answered with `page.html`.
    pub(crate) fn serve_clean_urls(&mut self) {
        self.responder.profile.serve_clean_urls();
    }

    /// For a renderer that takes many spellings of a path. `respell` gives the path of the file
    /// that one of them means.
    pub(crate) fn respell_paths(&mut self, respell: Respell) {
        renderer::add_spellings(&mut self.responder, respell);
    }

    /// `--index`: replaces the names of a folder's index page, unless `names` is empty.
    pub(crate) fn set_indexes(&mut self, names: &[String]) {
        if !names.is_empty() {
            self.responder.profile.set_indexes(names);
        }
    }

    /// Follows redirects as a browser would. `query` has its `?`, or is empty.
    pub(crate) fn request(&self, site: &Site, path: &[u8], query: &str) -> Response {
        let mut response = Response::direct(Answer::TooManyRedirects);
        let mut query = Cow::Borrowed(query);
        let mut rules_used = Vec::new();
        for _ in 0..=limits::REDIRECTS {
            let path = response.redirected_to.as_deref().unwrap_or(path);
            let redirect = match self.responder.hop(site, path, &query) {
                Hop::Done(answer) => return Response { answer, ..response },
                Hop::Rewritten(answer, to) => {
                    return Response { answer, rewritten_to: Some(to), ..response };
                }
                Hop::Redirect(redirect) => redirect,
            };
            if let Some(rule) = redirect.rule {
                if redirect.to.len() > limits::REDIRECTED_PATH_BYTES {
                    return Response::direct(Answer::Loop);
                }
                // A rule may apply twice in a chain that arrives, so this holds only at the limit.
                if rules_used.contains(&rule) {
                    response.answer = Answer::Loop;
                }
                rules_used.push(rule);
            }
            response.redirected_to = Some(redirect.to);
            response.replaces_fragment |= redirect.has_fragment;
            query = redirect.query.map_or(query, Cow::Owned);
        }
        response
    }

    /// What the files alone give for a path, as they do for a rewrite.
    pub(crate) fn file_at(&self, site: &Site, path: &[u8]) -> Answer {
        self.responder.file_at(site, path)
    }

    pub(crate) fn publishes(&self, site: &Site, file: FileId) -> bool {
        self.responder.quirks.leaves_out(site, file).is_none()
    }

    /// Whether the host makes pages of Markdown files.
    pub(crate) fn renders_markdown(&self) -> bool {
        self.responder.quirks.renders_markdown()
    }

    /// Whether the host runs a template language in the file, so that it is not served as written.
    pub(crate) fn is_template(&self, site: &Site, file: FileId) -> bool {
        self.responder.quirks.is_template(site, file)
    }

    /// The published file whose own path is `path`, wherever it is served.
    pub(crate) fn source_at(&self, site: &Site, path: &[u8]) -> Option<FileId> {
        site.find(path)?.file().filter(|&file| self.publishes(site, file))
    }

    pub(crate) fn has_clean_urls(&self) -> bool {
        self.responder.profile.page.bare != Handling::Miss
    }

    /// Whether some pages answer both with and without a final slash, and neither redirects.
    pub(crate) fn serves_both_slashes(&self) -> bool {
        let profile = &self.responder.profile;
        !self.is_renderer
            && (profile.page.serves_both_slashes() || profile.folder.serves_both_slashes())
    }

    /// The response for a link that writes one of its path's slashes as `%2F`.
    pub(crate) fn with_encoded_slash(&self, response: Response) -> Response {
        match response.answer.file().zip(self.responder.quirks.refuses_encoded_slashes()) {
            Some((file, reason)) => Response::direct(Answer::NotDeployed(file, reason)),
            None => response,
        }
    }

    pub(crate) fn is_error_page(&self, path: &[u8]) -> bool {
        self.responder.quirks.is_error_page(path)
    }

    /// The path that a browser shows for a file, which its relative links start from.
    pub(crate) fn address_of(&self, site: &Site, file: FileId) -> Vec<u8> {
        self.responder.quirks.address_of(&self.responder.profile, site, file)
    }

    /// The paths that no file has, such as rules' sources, that are `path` in some letter case.
    pub(crate) fn rule_paths_like(&self, path: &[u8]) -> Vec<Vec<u8>> {
        self.responder.paths_like(path)
    }

    /// How to keep the encoded path `from` working on this host, now that it is at `to`.
    pub(crate) fn redirect_advice(&self, from: &str, to: &str) -> String {
        (self.name.provider().redirect_advice)(from, to)
    }

    /// How to get `/page` or `/page/` answered with `page.html`, unless the host has clean URLs.
    pub(crate) fn clean_url_advice(&self, has_slash: bool) -> Option<&'static str> {
        let general = match has_slash {
            true => {
                "if your host has clean URLs, pass `--host netlify` or `--host cloudflare-pages`"
            }
            false => "if your host has clean URLs, pass `--clean-urls` or name it with `--host`",
        };
        (!self.has_clean_urls() && !self.is_renderer && !self.is_crawled())
            .then(|| self.name.provider().clean_url_advice.unwrap_or(general))
    }
}
