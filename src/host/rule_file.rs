//! What all files of rules share: a rule as written, and what becomes of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use url::Url;

use super::pattern::{Pattern, decoded};
use super::rules::{Action, Parameters, Rule, Rules, Template};
use crate::extract::{Link, Role};
use crate::model::place::Locator;
use crate::resolve::{BaseUrl, Href};

/// A file of rules, with what is to be checked or reported in it.
pub(crate) struct RuleFile {
    pub path: PathBuf,
    pub text: String,
    /// The rules' fixed targets.
    pub links: Vec<Link<'static>>,
    /// No source has the site's sub-path, so a target need not have it either.
    pub starts_at_site: bool,
    /// The rules that the host drops, and why.
    pub dropped: Vec<(Range<usize>, String)>,
}

/// Why a rule takes no part.
pub(super) enum Refusal {
    /// The host drops it.
    Dropped(String),
    /// The host may apply it, and linkproof cannot tell when.
    Unevaluated(String),
}

pub(super) fn dropped<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Dropped(reason.into()))
}

pub(super) fn unevaluated<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Unevaluated(reason.into()))
}

/// What a host does with a placeholder in a destination that the pattern lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unbound {
    StaysLiteral,
    BecomesEmpty,
    IsAnError,
}

pub(super) struct Draft<'a> {
    pub pattern: Pattern,
    pub parameters: Parameters,
    /// `None` for a function or another service.
    pub to: Option<Link<'a>>,
    pub action: Action,
    pub forced: bool,
    /// It has a condition on the visitor, such as a country or a cookie.
    pub conditional: bool,
}

/// Gathers the rules of one file.
pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub base_url: &'a BaseUrl,
    pub rules: &'a mut Rules,
    /// Whether `:name*` and `$1` are placeholders in a destination.
    pub modifiers: bool,
    pub unbound: Unbound,
    links: Vec<Link<'static>>,
    dropped: Vec<(Range<usize>, String)>,
    names_prefix: bool,
    /// For each reason, where the rules are that it keeps from being evaluated.
    unevaluated: BTreeMap<String, Vec<usize>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str, base_url: &'a BaseUrl, rules: &'a mut Rules) -> Self {
        let (links, dropped, names_prefix, unevaluated) = Default::default();
        let unbound = Unbound::StaysLiteral;
        Self {
            text,
            base_url,
            rules,
            modifiers: false,
            unbound,
            links,
            dropped,
            names_prefix,
            unevaluated,
        }
    }

    /// `span` is where the rule's pattern is written.
    pub(super) fn add(&mut self, span: Range<usize>, draft: Result<Draft<'_>, Refusal>) {
        let source = Href::split(self.text.get(span.clone()).unwrap_or_default()).path;
        let names_prefix = self.base_url.prefix() != b"/" && self.without_prefix(source).is_some();
        self.names_prefix |= names_prefix;
        match draft.and_then(|draft| self.compile(draft, names_prefix)) {
            Ok(rule) => self.rules.push(rule),
            Err(Refusal::Dropped(reason)) => self.dropped.push((span, reason)),
            Err(Refusal::Unevaluated(reason)) => {
                self.unevaluated.entry(reason).or_default().push(span.start);
            }
        }
    }

    /// The decoded site path of a rule's source, which may be written with the site's sub-path.
    pub(super) fn site_path(&self, written: &str) -> String {
        decoded(self.without_prefix(written).unwrap_or(written))
    }

    pub(super) fn without_prefix<'t>(&self, written: &'t str) -> Option<&'t str> {
        let depth = crate::site::segments(self.base_url.prefix()).count();
        let end = written.match_indices('/').nth(depth).map_or(written.len(), |(at, _)| at);
        let (prefix, rest) = written.split_at(end);
        let is_prefix = self.base_url.prefix() == format!("{}/", decoded(prefix)).as_bytes();
        is_prefix.then_some(if rest.is_empty() { "/" } else { rest })
    }

    /// If the source `names_prefix`, a target without the site's sub-path is outside the site.
    fn compile(&mut self, draft: Draft<'_>, names_prefix: bool) -> Result<Rule, Refusal> {
        let Draft { pattern, parameters, to, action, forced, conditional } = draft;
        let written = to.as_ref().map_or("a function", |to| &to.href).to_owned();
        let syntax = (self.modifiers, self.unbound == Unbound::BecomesEmpty);
        let parse = |text: &str| Template::parse(text, &pattern, &parameters, syntax);
        let href = Href::split(&written);
        let unbound = parse(href.path).1.filter(|_| self.unbound != Unbound::StaysLiteral);
        if let Some(name) = unbound.as_ref().filter(|_| self.unbound == Unbound::IsAnError) {
            return dropped(format!("its source does not have `{name}`"));
        }
        let on_own_domain = Url::parse(href.origin).is_ok_and(|url| self.base_url.owns(&url));
        let rooted = format!("/{}", href.path.trim_start_matches('/'));
        let in_prefix = self.without_prefix(&rooted);
        let may_omit_prefix = href.origin.is_empty() && !names_prefix;
        let is_here = href.origin.is_empty() || on_own_domain;
        let local = to.is_some() && is_here && (in_prefix.is_some() || may_omit_prefix);
        let destination = match local {
            true => parse(in_prefix.unwrap_or(&rooted)).0,
            false => parse(&[href.origin, href.path].concat()).0,
        };
        let query = (!href.query.is_empty()).then(|| parse(href.query).0);
        if let Some(to) = to.filter(|to| parse(&to.href).0.is_fixed() && unbound.is_none()) {
            let role = if action == Action::Redirect { Role::Reference } else { Role::Rewrite };
            self.links.push(Link { href: to.href.into_owned().into(), role, ..to });
        }
        if conditional {
            return unevaluated("it depends on the visitor");
        }
        let hides_faults =
            !matches!(action, Action::Refuse(_)) && (!local || destination.is_fixed());
        let fallback = hides_faults && parameters.is_empty() && pattern.is_site_wide();
        let replaces_fragment = !href.fragment.is_empty();
        let forced = forced && !fallback;
        Ok(Rule {
            pattern,
            parameters,
            action,
            forced,
            fallback,
            destination,
            local,
            query,
            replaces_fragment,
        })
    }

    /// The file, and a notice for each reason that kept rules from being evaluated.
    pub(super) fn finish(mut self, path: PathBuf) -> (RuleFile, Vec<String>) {
        let name = path.file_name().unwrap_or_default().display();
        let notices = self.unevaluated.into_iter().map(|(reason, offsets)| {
            let mut locator = Locator::new(self.text);
            let lines: Vec<_> =
                offsets.iter().map(|&at| locator.position(at).line.to_string()).collect();
            let noun = if lines.len() == 1 { "line" } else { "lines" };
            format!("{name}, {noun} {}: not applied, as {reason}", lines.join(", "))
        });
        let notices = notices.collect();
        self.links.sort_by_key(|link| link.span.start);
        self.dropped.sort_by_key(|(span, _)| span.start);
        let (text, starts_at_site) = (self.text.to_owned(), !self.names_prefix);
        (RuleFile { path, text, starts_at_site, links: self.links, dropped: self.dropped }, notices)
    }
}
