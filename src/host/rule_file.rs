//! What all files of rules share: a rule as written, and what becomes of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use url::Url;

use super::pattern::{Pattern, decoded};
use super::rules::{Action, Parameters, Rule, Rules, Template};
use crate::extract::{Link, Role};
use crate::place::Locator;
use crate::resolve::{BaseUrl, Href};

/// A file of rules, with what is to be checked or reported in it.
pub(crate) struct RuleFile {
    pub path: PathBuf,
    pub text: String,
    /// The rules' fixed targets.
    pub links: Vec<Link<'static>>,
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
    pub base_url: &'a BaseUrl,
    pub rules: &'a mut Rules,
    /// Whether `:name*` and `$1` are placeholders in a destination.
    pub modifiers: bool,
    pub unbound: Unbound,
    pub links: Vec<Link<'static>>,
    pub dropped: Vec<(Range<usize>, String)>,
    /// For each reason, where the rules are that it keeps from being evaluated.
    pub unevaluated: BTreeMap<String, Vec<usize>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(base_url: &'a BaseUrl, rules: &'a mut Rules) -> Self {
        let (links, dropped, unevaluated) = Default::default();
        let unbound = Unbound::StaysLiteral;
        Self { base_url, rules, modifiers: false, unbound, links, dropped, unevaluated }
    }

    /// `span` is where the rule's pattern is written.
    pub(super) fn add(&mut self, span: Range<usize>, draft: Result<Draft<'_>, Refusal>) {
        match draft.and_then(|draft| self.compile(draft)) {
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

    fn compile(&mut self, draft: Draft<'_>) -> Result<Rule, Refusal> {
        let Draft { pattern, parameters, to, action, forced, conditional } = draft;
        let mut written = to.as_ref().map_or("a function", |to| &to.href).to_owned();
        let parse = |text: &str| Template::parse(text, &pattern, &parameters, self.modifiers);
        while let Some(name) = parse(Href::split(&written).path).1 {
            match self.unbound {
                Unbound::StaysLiteral => break,
                Unbound::BecomesEmpty => written = written.replacen(&name, "", 1),
                Unbound::IsAnError => return dropped(format!("its source does not have `{name}`")),
            }
        }
        let href = Href::split(&written);
        let on_own_domain = Url::parse(href.origin).is_ok_and(|url| self.base_url.owns(&url));
        let rooted = format!("/{}", href.path.trim_start_matches('/'));
        let in_prefix = self.without_prefix(&rooted);
        let local =
            to.is_some() && (href.origin.is_empty() || on_own_domain && in_prefix.is_some());
        let destination = match local {
            true => parse(in_prefix.unwrap_or(&rooted)).0,
            false => parse(&[href.origin, href.path].concat()).0,
        };
        if let Some(to) = to.filter(|to| parse(&to.href).0.is_fixed() && to.href == written) {
            let role = if action == Action::Redirect { Role::Reference } else { Role::Rewrite };
            self.links.push(Link { href: to.href.into_owned().into(), role, ..to });
        }
        if conditional {
            return unevaluated("it depends on the visitor");
        }
        let hides_faults =
            !matches!(action, Action::Refuse(_)) && (!local || destination.is_fixed());
        let fallback = hides_faults && parameters.is_empty() && pattern.is_site_wide();
        let (query, fragment) = (href.query.to_owned(), href.fragment.to_owned());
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
            fragment,
        })
    }

    /// The file, and a notice for each reason that kept rules from being evaluated.
    pub(super) fn finish(mut self, path: PathBuf, text: String) -> (RuleFile, Vec<String>) {
        let name = path.file_name().unwrap_or_default().display();
        let notices = self.unevaluated.into_iter().map(|(reason, offsets)| {
            let mut locator = Locator::new(&text);
            let lines: Vec<_> =
                offsets.iter().map(|&at| locator.position(at).line.to_string()).collect();
            let noun = if lines.len() == 1 { "line" } else { "lines" };
            format!("{name}, {noun} {}: not applied, as {reason}", lines.join(", "))
        });
        let notices = notices.collect();
        self.links.sort_by_key(|link| link.span.start);
        self.dropped.sort_by_key(|(span, _)| span.start);
        (RuleFile { path, text, links: self.links, dropped: self.dropped }, notices)
    }
}
