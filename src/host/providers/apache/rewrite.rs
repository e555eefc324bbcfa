//! Runs a folder's rewrite rules on a request, as mod_rewrite does.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::regex::Groups;
use super::rewrite_rule::{Condition, RewriteRule, Test};
use super::text::{Piece, Text, Variable};
use super::visit::{ApacheRequest, DOCUMENT_ROOT, Effect, Redirection, RuleReach, SiteAddress};
use crate::host::rules::index::RuleIndex;
use crate::host::rules::lines::is_url;
use crate::host::rules::pattern::decoded;
use crate::model::limits::REDIRECTED_PATH_BYTES;
use crate::site::{Entry, Site};

#[derive(Default)]
pub(super) struct RewriteRules {
    pub list: Vec<RewriteRule>,
    index: OnceLock<RuleIndex>,
}

impl RewriteRules {
    pub(super) fn index(&self) -> &RuleIndex {
        self.index.get_or_init(|| RuleIndex::new(self.list.iter().map(RewriteRule::clues)))
    }
}

/// One pass of a request through the rules.
pub(super) struct RewritePass<'a> {
    site: &'a Site,
    address: &'a SiteAddress,
    request: &'a ApacheRequest,
    /// The folder of the `.htaccess` on the server's disk, with its last `/`.
    folder: String,
    /// A path on the server's disk at first. Rules may make it a URL path or a URL.
    filename: String,
    /// What follows the first name that is no folder.
    path_info: &'a str,
    query: String,
    environment: HashMap<&'a str, String>,
    /// The last rule that gave a target.
    applied: Option<&'a RewriteRule>,
    /// `Refuse` or `Proxy`.
    verdict: Option<Effect>,
    is_over: bool,
    rules_ended: bool,
    /// A rule for this path may apply, and linkproof cannot tell.
    pub in_doubt: bool,
}

impl<'a> RewritePass<'a> {
    /// `folder` and `file` are site paths.
    pub(super) fn new(
        (site, address): (&'a Site, &'a SiteAddress),
        request: &'a ApacheRequest,
        (folder, file, path_info): (&str, &str, &'a str),
    ) -> Self {
        let folder = format!("{DOCUMENT_ROOT}{}{folder}", address.prefix);
        let filename = format!("{DOCUMENT_ROOT}{}{file}", address.prefix);
        let query = request.query.clone();
        let (environment, applied, verdict, is_over, rules_ended, in_doubt) = Default::default();
        Self {
            site,
            address,
            request,
            folder,
            filename,
            path_info,
            query,
            environment,
            applied,
            verdict,
            is_over,
            rules_ended,
            in_doubt,
        }
    }

    pub(super) fn run(&mut self, rules: &'a RewriteRules) {
        let mut next = 0;
        while !self.is_over {
            let whole = [&self.filename, self.path_info].concat();
            let subject = whole.strip_prefix(&self.folder).unwrap_or(&whole);
            let mut candidates = rules.index().candidates([
                subject,
                &self.request.uri,
                &self.query,
                &self.request.line,
            ]);
            // A rule that applies changes the subject, and with it the candidates.
            loop {
                let Some(at) = candidates.first_from(next) else { return };
                let rule = &rules.list[at];
                if self.apply(rule, subject) {
                    next = (at + 1).saturating_add(rule.flags.skip);
                    break;
                }
                next = at + 1 + rules.list[at..].iter().take_while(|it| it.flags.chained).count();
            }
        }
    }

    fn apply(&mut self, rule: &'a RewriteRule, subject: &str) -> bool {
        let flags = &rule.flags;
        let redirects = flags.status.is_some_and(|status| (300..400).contains(&status));
        if self.request.is_subrequest && (flags.not_in_subrequests || redirects) {
            return false;
        }
        let groups = match (rule.pattern.groups(subject), rule.negated) {
            (Some(groups), false) => groups,
            (None, true) => Groups::new(),
            _ => return false,
        };
        let mut groups = (groups, Groups::new());
        let holds = self.all_hold(&rule.conditions, &mut groups);
        let target = rule.target.as_ref().map(|target| self.expand(target, &groups, true));
        if holds != Some(true) || target == Some(None) {
            let is_for_some_visitors = rule.variables().any(|it| *it == Variable::Visitor);
            let could_serve = target.is_some() && (flags.status.is_none() || redirects);
            self.in_doubt |=
                holds != Some(false) && could_serve && !is_for_some_visitors && !rule.is_catch_all;
            return false;
        }
        for (name, value) in &flags.environment {
            self.environment.insert(name, self.expand(value, &groups, true).unwrap_or_default());
        }
        match (flags.status.filter(|_| !redirects), target.flatten()) {
            (Some(status), _) => self.verdict = Some(Effect::Refuse(status)),
            _ if flags.proxy => self.verdict = Some(Effect::Proxy),
            (_, Some(target)) if target.len() > REDIRECTED_PATH_BYTES => {
                self.verdict = Some(Effect::Refuse(500))
            }
            (_, Some(target)) => self.substitute(rule, &target),
            (None, None) => {}
        }
        self.rules_ended |= flags.end;
        self.is_over = flags.last || flags.end || self.verdict.is_some();
        true
    }

    fn substitute(&mut self, rule: &'a RewriteRule, target: &str) {
        let flags = &rule.flags;
        if flags.drops_query {
            self.query.clear();
        }
        let (path, query) =
            target.split_once('?').map_or((target, None), |(path, query)| (path, Some(query)));
        match query {
            Some(own) if flags.appends_query => {
                self.query = format!("{own}&{}", self.query).trim_matches('&').to_owned()
            }
            Some(own) => self.query = own.to_owned(),
            None => {}
        }
        self.filename = match path.starts_with('/') || is_url(path) {
            true => path.to_owned(),
            false => [&self.folder, path].concat(),
        };
        if flags.status.is_some() && !is_url(path) {
            self.filename.insert_str(0, &self.address.url.origin().ascii_serialization());
        }
        if flags.drops_path_info {
            self.path_info = "";
        }
        self.applied = Some(rule);
    }

    /// `None` if that cannot be told. The second of `groups` is of the last condition that matched.
    fn all_hold(&self, conditions: &[Condition], groups: &mut (Groups, Groups)) -> Option<bool> {
        let mut is_certain = true;
        for choices in conditions.split_inclusive(|condition| !condition.or_next) {
            let mut is_unknown = false;
            let one_holds = choices.iter().any(|condition| {
                let holds = self.holds(condition, groups);
                is_unknown |= holds.is_none();
                holds == Some(true)
            });
            // Apache lets a last condition with `OR` fail.
            let is_met = one_holds || choices.last().is_some_and(|last| last.or_next);
            if !is_met && !is_unknown {
                return Some(false);
            }
            is_certain &= is_met;
        }
        is_certain.then_some(true)
    }

    fn holds(&self, condition: &Condition, groups: &mut (Groups, Groups)) -> Option<bool> {
        let subject = self.expand(&condition.subject, groups, self.address.has_origin)?;
        let passes = match &condition.test {
            Test::Regex(regex) => match regex.groups(&subject) {
                Some(found) if !condition.negated => {
                    groups.1 = found;
                    true
                }
                found => found.is_some(),
            },
            Test::Equals(text) => {
                *text == subject || condition.ignores_case && text.eq_ignore_ascii_case(&subject)
            }
            Test::IsFile | Test::IsFolder => match self.address.entry(self.site, &subject) {
                Some(Entry::Opaque) => return None,
                Some(Entry::File(_)) => matches!(condition.test, Test::IsFile),
                Some(Entry::Folder(_)) => matches!(condition.test, Test::IsFolder),
                None => false,
            },
            Test::IsSymlink => {
                let file = self.address.entry(self.site, &subject).and_then(Entry::file);
                file.is_some_and(|file| self.site.is_behind_symlink(file))
            }
            Test::Unknown => return None,
        };
        Some(passes != condition.negated)
    }

    /// A target may name the host without its name being known, and a condition may not.
    fn expand<'t>(
        &'t self,
        text: &'t Text,
        groups: &'t (Groups, Groups),
        has_host: bool,
    ) -> Option<String> {
        text.0.iter().map(|piece| self.value_of(piece, groups, has_host)).collect()
    }

    fn value_of<'t>(
        &'t self,
        piece: &'t Piece,
        groups: &'t (Groups, Groups),
        has_host: bool,
    ) -> Option<&'t str> {
        let request = self.request;
        let variable = match piece {
            Piece::Fixed(text) => return Some(text),
            Piece::RuleGroup(number) => return Some(groups.0.get(*number).map_or("", |it| it)),
            Piece::ConditionGroup(number) => {
                return Some(groups.1.get(*number).map_or("", |it| it));
            }
            Piece::Variable(variable) => variable,
        };
        Some(match variable {
            Variable::Filename => &self.filename,
            Variable::Uri => &request.uri,
            Variable::PathInfo => self.path_info,
            Variable::Query => &self.query,
            Variable::RequestLine => &request.line,
            Variable::DocumentRoot => DOCUMENT_ROOT,
            Variable::IsSubrequest => {
                if request.is_subrequest {
                    "true"
                } else {
                    "false"
                }
            }
            Variable::Fixed(text) => text,
            Variable::Host => has_host.then(|| self.address.url.authority())?,
            Variable::Scheme(secure, plain) => {
                if self.address.url.scheme() == "https" {
                    secure
                } else {
                    plain
                }
            }
            Variable::Environment(name) if name == "REDIRECT_STATUS" && request.is_rewritten => {
                "200"
            }
            Variable::Environment(name) => self.environment.get(&**name).map_or("", |it| it),
            Variable::Visitor | Variable::Unknown => return None,
        })
    }

    /// `file` is the site path that the pass began with, and `base` is `RewriteBase`.
    pub(super) fn finish(self, file: &str, base: Option<&str>) -> Option<Effect> {
        let (None, Some(rule)) = (&self.verdict, self.applied) else { return self.verdict };
        let reach = self.reach(rule);
        if is_url(&self.filename) {
            // Without `RewriteBase`, a relative target becomes a path on the server's disk.
            let to = self
                .address
                .own_path(&self.filename)
                .map_or(self.filename.clone(), |path| rebased(path, &self.folder, base));
            let (to, has_fragment) = match rule.flags.no_escape {
                true => (
                    decoded(to.split('#').next().unwrap_or_default()),
                    to.contains('#') || self.query.contains('#'),
                ),
                false => (to, false),
            };
            let query = self.query;
            let rule = Some(rule.number);
            return Some(Effect::Redirect(Redirection { to, query, has_fragment, rule, reach }));
        }
        if self.filename == format!("{DOCUMENT_ROOT}{}{file}", self.address.prefix) {
            return None;
        }
        let path = rebased(&self.filename, &self.folder, base);
        let request = ApacheRequest {
            uri: decoded(path.strip_prefix(DOCUMENT_ROOT).unwrap_or(&path)),
            query: self.query,
            is_rewritten: true,
            is_subrequest: false,
            rules_ended: self.rules_ended,
            ..self.request.clone()
        };
        Some(Effect::Rewrite(request, reach))
    }

    fn reach(&self, rule: &RewriteRule) -> RuleReach {
        let leaves = is_url(&self.filename) && self.address.own_path(&self.filename).is_none();
        let is_root = self.folder.len() == DOCUMENT_ROOT.len() + self.address.prefix.len() + 1;
        if !leaves && !rule.target.as_ref().is_some_and(Text::names_one_file) {
            RuleReach::Narrow
        } else if rule.is_catch_all && is_root {
            RuleReach::WholeSite
        } else if rule.is_catch_all
            || rule.conditions.iter().all(|it| it.negated) && rule.pattern.matches_any_asset()
        {
            RuleReach::AnyAsset
        } else if rule.pattern.has_wildcard() {
            RuleReach::Some
        } else {
            RuleReach::Narrow
        }
    }
}

/// The path with `RewriteBase` in place of the folder of the `.htaccess`.
fn rebased(path: &str, folder: &str, base: Option<&str>) -> String {
    match base.zip(path.strip_prefix(folder)) {
        Some((base, rest)) => format!("{}/{rest}", base.trim_end_matches('/')),
        None => path.to_owned(),
    }
}
