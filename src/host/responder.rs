//! One request to one hop: the order of files and rules that hosts share, and where they differ.

use super::answer::{Answer, Hop, RedirectHop};
use super::lookup::{self, FileLookup};
use super::profile::Profile;
use super::rules::rule::{Action, RuleMatch};
use super::rules::set::RuleSet;
use crate::model::readable;
use crate::site::{FileId, Site};

/// What a host does that a profile and rules cannot say. The defaults are a plain server's.
pub(super) trait Quirks: Send + Sync {
    /// Why the host does not publish a file, if it does not.
    fn leaves_out(&self, _: &Site, _: FileId) -> Option<&'static str> {
        None
    }

    /// What the host does with a request before it looks at files and rules, if anything.
    fn intercept(&self, _: &Profile, _: &Site, _path: &[u8], _query: &str) -> Option<Hop> {
        None
    }

    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        lookup::find(profile, site, path)
    }

    /// Whether a rewrite to a file that is missing gives way to a later rule.
    fn rewrites_fall_through(&self) -> bool {
        false
    }

    /// Whether a rule for `/x` also takes `/x/`, if nothing else answers that.
    fn retries_rules_without_slash(&self) -> bool {
        false
    }

    /// Whether a rewrite to `/x.html` gets the redirect that a request for it would.
    fn respells_rewrites(&self) -> bool {
        false
    }

    /// Whether something other than a rule answers every path that has no file.
    fn answers_every_path(&self) -> bool {
        false
    }

    /// Why a path with `%2F` is not served, if the host is known to refuse it.
    fn refuses_encoded_slashes(&self) -> Option<&'static str> {
        None
    }

    fn is_error_page(&self, path: &[u8]) -> bool {
        path == b"/404.html"
    }

    fn address_of(&self, profile: &Profile, site: &Site, file: FileId) -> Vec<u8> {
        let path = site.path(file);
        if !profile.moves_pages() || self.is_error_page(&path) {
            return path;
        }
        match self.find(profile, site, &lookup::usual_address(site, file)) {
            FileLookup::Moved(_, to) => to,
            _ => path,
        }
    }

    /// Paths that the host may answer though no file has them, and that are `path` in some case.
    fn paths_like(&self, _path: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether the answers are those of a real server.
    fn is_crawled(&self) -> bool {
        false
    }

    /// Why a real server's answer for the path is not known, if it is not.
    fn why_unverified(&self, _path: &[u8], _query: &str) -> Option<&str> {
        None
    }

    fn renders_markdown(&self) -> bool {
        false
    }

    /// Whether the host runs a template language in the file before it serves it.
    fn is_template(&self, _: &Site, _: FileId) -> bool {
        false
    }
}

/// A host that has none.
pub(super) struct NoQuirks;

impl Quirks for NoQuirks {}

/// A host, set up for one site.
pub(super) struct Responder {
    pub profile: Profile,
    pub rules: RuleSet,
    pub quirks: Box<dyn Quirks>,
}

impl Responder {
    pub(super) fn new(profile: Profile, rules: RuleSet, quirks: impl Quirks + 'static) -> Self {
        Self { profile, rules, quirks: Box::new(quirks) }
    }

    pub(super) fn hop(&self, site: &Site, path: &[u8], query: &str) -> Hop {
        if let Some(hop) = self.quirks.intercept(&self.profile, site, path, query) {
            return hop;
        }
        if self.profile.reserved.is_some_and(|prefix| path.starts_with(prefix.as_bytes())) {
            return Hop::Done(Answer::Unknown);
        }
        let found = self.quirks.find(&self.profile, site, path);
        let answer = self.answer(site, &found);
        if self.rules.can_apply(answer.works())
            && let Some(matched) = self.rule_for(site, path, query, answer.works())
            && (matched.rule.forced || !answer.works())
        {
            return self.apply(site, matched, answer);
        }
        match found {
            FileLookup::Moved(_, to) if answer.works() => Hop::respell(to),
            FileLookup::Nothing | FileLookup::FolderWithoutIndex(_)
                if self.quirks.answers_every_path() =>
            {
                Hop::Done(Answer::Fallback)
            }
            _ => Hop::Done(answer),
        }
    }

    fn rule_for(
        &self,
        site: &Site,
        path: &[u8],
        query: &str,
        has_file: bool,
    ) -> Option<RuleMatch<'_>> {
        let matched = self.first_match(site, path, query);
        let is_answered = has_file || matched.as_ref().is_some_and(|it| !it.rule.fallback);
        match path.strip_suffix(b"/") {
            Some(bare) if !is_answered && self.quirks.retries_rules_without_slash() => {
                self.first_match(site, bare, query).or(matched)
            }
            _ => matched,
        }
    }

    fn first_match(&self, site: &Site, path: &[u8], query: &str) -> Option<RuleMatch<'_>> {
        let path = readable(path);
        let mut matches = self.rules.matches(&path, query);
        let first = matches.next()?;
        if !self.gives_way(site, &first) {
            return Some(first);
        }
        matches.find(|later| !self.gives_way(site, later)).or(Some(first))
    }

    /// Whether the rule rewrites to a missing file, on a host that then tries the next rule.
    fn gives_way(&self, site: &Site, RuleMatch { rule, to, .. }: &RuleMatch<'_>) -> bool {
        rule.action == Action::Rewrite
            && rule.local
            && self.quirks.rewrites_fall_through()
            && !self.file_at(site, to.as_bytes()).works()
    }

    fn apply(&self, site: &Site, matched: RuleMatch<'_>, without_rule: Answer) -> Hop {
        let RuleMatch { number, rule, to, query } = matched;
        // A rule for every path says less about a miss than the files do.
        let adds_nothing = matches!(without_rule, Answer::NotDeployed(..))
            || rule.action == Action::Refuse(404) && !without_rule.works();
        match rule.action {
            _ if adds_nothing && rule.pattern.is_site_wide() => Hop::Done(without_rule),
            Action::Refuse(status) => Hop::Done(Answer::Refused(status)),
            _ if rule.fallback => Hop::Done(Answer::Fallback),
            Action::Redirect if rule.local => Hop::Redirect(RedirectHop {
                to: to.into_bytes(),
                query,
                rule: Some(number),
                has_fragment: rule.replaces_fragment,
            }),
            Action::Redirect => Hop::Done(Answer::Elsewhere(to)),
            Action::Rewrite if rule.local => {
                let found = self.quirks.find(&self.profile, site, to.as_bytes());
                if let FileLookup::Moved(_, to) = &found
                    && self.quirks.respells_rewrites()
                {
                    let to = to.clone();
                    let rule = Some(number);
                    return Hop::Redirect(RedirectHop {
                        to,
                        query: None,
                        rule,
                        has_fragment: false,
                    });
                }
                let is_shell = rule.pattern.literal.is_none() && rule.destination.is_fixed();
                let answer = match self.answer(site, &found) {
                    Answer::File(file) if is_shell && site.format(file).is_page() => {
                        Answer::Shell(file)
                    }
                    answer => answer,
                };
                Hop::Rewritten(answer, to.into_bytes())
            }
            Action::Rewrite => Hop::Done(Answer::Unknown),
        }
    }

    pub(super) fn file_at(&self, site: &Site, path: &[u8]) -> Answer {
        self.answer(site, &self.quirks.find(&self.profile, site, path))
    }

    fn answer(&self, site: &Site, found: &FileLookup) -> Answer {
        match *found {
            FileLookup::File(file) | FileLookup::Moved(file, _) => {
                match self.quirks.leaves_out(site, file) {
                    Some(reason) => Answer::NotDeployed(file, reason),
                    None => Answer::File(file),
                }
            }
            FileLookup::FolderWithoutIndex(folder) => Answer::NoIndex(folder),
            FileLookup::Opaque => Answer::Unknown,
            FileLookup::Nothing => Answer::NotFound,
        }
    }

    pub(super) fn paths_like(&self, path: &[u8]) -> Vec<Vec<u8>> {
        let path = readable(path);
        let of_rules = self.rules.paths_like(&path).map(str::to_owned);
        of_rules.chain(self.quirks.paths_like(&path)).map(String::into_bytes).collect()
    }
}
