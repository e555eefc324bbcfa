//! A site path to a file, a redirect or a miss: a pure function of the index and the host's rules.

mod firebase;
mod json_rules;
mod lookup;
mod name;
mod netlify;
mod pattern;
mod profile;
mod publish;
mod redirects_file;
mod rule_file;
mod rules;
mod setup;
mod vercel;

use std::borrow::Cow;

use self::lookup::Found;
pub(crate) use self::name::HostName;
use self::profile::{Profile, Reply};
pub(crate) use self::rule_file::RuleFile;
use self::rules::{Action, Match, Rule};
pub(crate) use self::setup::configured_hosts;
use crate::model::limits;
use crate::model::readable;
use crate::site::{FileId, FolderId, Site};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Answer {
    File(FileId),
    /// One page that a rewrite gives for many paths, as for an application's routes.
    Shell(FileId),
    /// A redirect to another site.
    Elsewhere(String),
    /// A proxy, a function, or a part of the site that cannot be seen.
    Unknown,
    /// Only a site-wide rule answers.
    Fallback,
    NotFound,
    NoIndex(FolderId),
    NotDeployed(FileId, &'static str),
    /// A rule answers with this error status.
    Refused(u16),
    Loop,
    TooManyRedirects,
}

impl Answer {
    pub(crate) fn file(&self) -> Option<FileId> {
        match *self {
            Self::File(file) | Self::Shell(file) => Some(file),
            _ => None,
        }
    }

    pub(crate) fn works(&self) -> bool {
        matches!(self, Self::File(_) | Self::Shell(_) | Self::Elsewhere(_) | Self::Unknown)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Response {
    pub answer: Answer,
    /// The path that the browser ends on, if it was redirected.
    pub redirected_to: Option<Vec<u8>>,
    /// The path that a rewrite looked for, if one did.
    pub rewritten_to: Option<Vec<u8>>,
    /// A redirect had a fragment of its own, which replaces the link's.
    pub replaces_fragment: bool,
}

impl Response {
    pub(crate) fn direct(answer: Answer) -> Self {
        Self { answer, redirected_to: None, rewritten_to: None, replaces_fragment: false }
    }
}

pub(crate) struct Host {
    pub name: HostName,
    profile: Profile,
    filter: publish::Filter,
    rules: rules::Rules,
    pub rule_files: Vec<RuleFile>,
    pub notices: Vec<String>,
}

enum Hop<'a> {
    Done(Answer),
    /// The host's own redirect, to another spelling.
    Respell(Vec<u8>),
    Redirect(Match<'a>),
    Rewrite(Vec<u8>, &'a Rule),
}

impl Host {
    /// Follows redirects as a browser would. `query` has its `?`, or is empty.
    pub(crate) fn request(&self, site: &Site, path: &[u8], query: &str) -> Response {
        let mut response = Response::direct(Answer::TooManyRedirects);
        let mut query = Cow::Borrowed(query);
        let mut rules_used = Vec::new();
        for _ in 0..=limits::REDIRECTS {
            match self.hop(site, response.redirected_to.as_deref().unwrap_or(path), &query) {
                Hop::Done(answer) => return Response { answer, ..response },
                Hop::Rewrite(to, rule) => {
                    let is_shell = rule.pattern.literal.is_none() && rule.destination.is_fixed();
                    let answer = match self.file_at(site, &to) {
                        Answer::File(file) if is_shell && site.format(file).is_page() => {
                            Answer::Shell(file)
                        }
                        answer => answer,
                    };
                    return Response { answer, rewritten_to: Some(to), ..response };
                }
                Hop::Respell(to) => response.redirected_to = Some(to),
                Hop::Redirect(Match { to, .. }) if to.len() > limits::REDIRECTED_PATH_BYTES => {
                    return Response::direct(Answer::Loop);
                }
                Hop::Redirect(Match { number, rule, to, query: own_query }) => {
                    response.redirected_to = Some(to.into_bytes());
                    response.replaces_fragment |= rule.replaces_fragment;
                    query = own_query.map_or(query, Cow::Owned);
                    if rules_used.contains(&number) {
                        response.answer = Answer::Loop;
                    }
                    rules_used.push(number);
                }
            }
        }
        response
    }

    fn hop(&self, site: &Site, path: &[u8], query: &str) -> Hop<'_> {
        if let Some(to) = self.profile.enforced_style.and_then(|style| lookup::restyle(style, path))
        {
            return Hop::Respell(to);
        }
        if self.is_reserved(path) {
            return Hop::Done(Answer::Unknown);
        }
        let found = lookup::find(&self.profile, site, path);
        let answer = self.answer(site, &found);
        if self.rules.can_apply(answer.works())
            && let Some(found) = self.first_match(site, path, query)
            && (found.rule.forced || !answer.works())
        {
            let rule = found.rule;
            let adds_nothing = matches!(answer, Answer::NotDeployed(..))
                || rule.action == Action::Refuse(404) && !answer.works();
            return match rule.action {
                _ if adds_nothing && rule.pattern.is_site_wide() => Hop::Done(answer),
                Action::Refuse(status) => Hop::Done(Answer::Refused(status)),
                _ if rule.fallback => Hop::Done(Answer::Fallback),
                Action::Redirect if rule.local => Hop::Redirect(found),
                Action::Redirect => Hop::Done(Answer::Elsewhere(found.to)),
                Action::Rewrite if rule.local => Hop::Rewrite(found.to.into_bytes(), rule),
                Action::Rewrite => Hop::Done(Answer::Unknown),
            };
        }
        match found {
            Found::Moved(_, to) if answer.works() => Hop::Respell(to),
            _ => Hop::Done(answer),
        }
    }

    /// On Vercel, a rewrite to a file that is missing gives way to a later rule.
    fn first_match(&self, site: &Site, path: &[u8], query: &str) -> Option<Match<'_>> {
        let gives_way = |Match { rule, to, .. }: &Match<'_>| {
            let is_rewrite = rule.action == Action::Rewrite && rule.local;
            self.name == HostName::Vercel
                && is_rewrite
                && !self.file_at(site, to.as_bytes()).works()
        };
        let path = readable(path);
        let mut matches = self.rules.matches(&path, query);
        let first = matches.next()?;
        Some(if gives_way(&first) {
            matches.find(|later| !gives_way(later)).unwrap_or(first)
        } else {
            first
        })
    }

    fn answer(&self, site: &Site, found: &Found) -> Answer {
        match *found {
            Found::File(file) | Found::Moved(file, _) => match self.filter.drops(site, file) {
                Some(reason) => Answer::NotDeployed(file, reason),
                None => Answer::File(file),
            },
            Found::FolderWithoutIndex(folder) => Answer::NoIndex(folder),
            Found::Opaque => Answer::Unknown,
            Found::Nothing => Answer::NotFound,
        }
    }

    /// Paths that the host answers itself.
    fn is_reserved(&self, path: &[u8]) -> bool {
        path.starts_with(match self.name {
            HostName::Netlify => b"/.netlify/",
            HostName::CloudflarePages => b"/cdn-cgi/",
            HostName::Vercel => b"/_vercel/",
            HostName::Firebase => b"/__/",
            _ => return false,
        })
    }

    /// What the files alone give for a path, as they do for a rewrite.
    pub(crate) fn file_at(&self, site: &Site, path: &[u8]) -> Answer {
        self.answer(site, &lookup::find(&self.profile, site, path))
    }

    pub(crate) fn publishes(&self, site: &Site, file: FileId) -> bool {
        self.filter.drops(site, file).is_none()
    }

    pub(crate) fn has_clean_urls(&self) -> bool {
        self.profile.page.bare != Reply::Miss
    }

    pub(crate) fn is_error_page(&self, path: &[u8]) -> bool {
        path == b"/404.html" || self.profile.nested_error_pages && path.ends_with(b"/404.html")
    }

    /// The path that a browser shows for a file, which its relative links start from.
    pub(crate) fn address_of(&self, site: &Site, file: FileId) -> Vec<u8> {
        let path = site.path(file);
        let style = self.profile.enforced_style;
        let moves_pages = style.is_some_and(|style| style.trailing_slash.is_some())
            || self.profile.folder.slash == Reply::Redirect
            || self.profile.page.bare == Reply::Redirect;
        if !moves_pages || self.is_error_page(&path) {
            return path;
        }
        let asked =
            if site.name(file) == b"index.html" { &site.folder_of(file).path } else { &path };
        match (style, lookup::find(&self.profile, site, asked)) {
            (Some(style), _) => lookup::restyle(style, asked).unwrap_or(path),
            (None, Found::Moved(_, to)) => to,
            (None, _) => path,
        }
    }

    /// The fixed sources of rules that are `path` in some letter case.
    pub(crate) fn rule_paths_like(&self, path: &[u8]) -> Vec<Vec<u8>> {
        self.rules.paths_like(&readable(path)).map(|path| path.as_bytes().to_vec()).collect()
    }
}
