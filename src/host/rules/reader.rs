//! From a rule as it is written to one that can be applied.

use std::ops::Range;
use std::path::PathBuf;

use url::Url;

use super::file::{Remarks, RuleFile, Skipped, dropped, unevaluated};
use super::pattern::{Pattern, decoded};
use super::rule::{Action, RoutingRule};
use super::set::RuleSet;
use super::template::{DestinationTemplate, Parameters};
use crate::extract::{Link, Role};
use crate::model::Notice;
use crate::resolve::{BaseUrl, Href};

/// What a host does with a placeholder in a destination that the pattern lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unbound {
    StaysLiteral,
    BecomesEmpty,
    IsAnError,
}

/// A rule as it is written.
pub(crate) struct RuleDraft<'a> {
    pub pattern: Pattern,
    pub parameters: Parameters,
    /// `None` for a function or another service.
    pub to: Option<Link<'a>>,
    pub action: Action,
    pub forced: bool,
    /// It does not apply to paths that begin with this.
    pub except_under: Option<String>,
    /// It has a condition on the visitor, such as a country or a cookie.
    pub conditional: bool,
}

impl<'a> RuleDraft<'a> {
    /// A rule with no condition, which gives way to a file.
    pub(crate) fn new(pattern: Pattern, to: Option<Link<'a>>, action: Action) -> Self {
        Self {
            pattern,
            parameters: Parameters::new(),
            to,
            action,
            forced: false,
            except_under: None,
            conditional: false,
        }
    }
}

/// Gathers the rules of one file.
pub(crate) struct RuleReader<'a> {
    pub text: &'a str,
    pub base_url: &'a BaseUrl,
    rules: &'a mut RuleSet,
    /// Whether `:name*` and `$1` are placeholders in a destination.
    pub modifiers: bool,
    pub unbound: Unbound,
    remarks: Remarks,
}

impl<'a> RuleReader<'a> {
    pub(crate) fn new(text: &'a str, base_url: &'a BaseUrl, rules: &'a mut RuleSet) -> Self {
        let unbound = Unbound::StaysLiteral;
        let remarks = Remarks::default();
        Self { text, base_url, rules, modifiers: false, unbound, remarks }
    }

    /// `span` is where the rule's pattern is written.
    pub(crate) fn add(&mut self, span: Range<usize>, draft: Result<RuleDraft<'_>, Skipped>) {
        let source = Href::split(self.text.get(span.clone()).unwrap_or_default()).path;
        let names_prefix = self.base_url.prefix() != b"/" && self.without_prefix(source).is_some();
        self.remarks.names_prefix |= names_prefix;
        match draft.and_then(|draft| self.compile(draft, names_prefix)) {
            Ok(rule) => self.rules.push(rule),
            Err(why) => self.remarks.skip(span, why),
        }
    }

    /// The decoded site path of a rule's source, which may be written with the site's sub-path.
    pub(crate) fn site_path(&self, written: &str) -> String {
        decoded(self.without_prefix(written).unwrap_or(written))
    }

    pub(crate) fn without_prefix<'t>(&self, written: &'t str) -> Option<&'t str> {
        let depth = crate::site::segments(self.base_url.prefix()).count();
        let end = written.match_indices('/').nth(depth).map_or(written.len(), |(at, _)| at);
        let (prefix, rest) = written.split_at(end);
        let is_prefix = self.base_url.prefix() == format!("{}/", decoded(prefix)).as_bytes();
        is_prefix.then_some(if rest.is_empty() { "/" } else { rest })
    }

    /// If the source `names_prefix`, a target without the site's sub-path is outside the site.
    fn compile(
        &mut self,
        draft: RuleDraft<'_>,
        names_prefix: bool,
    ) -> Result<RoutingRule, Skipped> {
        let RuleDraft { pattern, parameters, to, action, forced, except_under, conditional } =
            draft;
        let written = to.as_ref().map_or("a function", |to| &to.href).to_owned();
        let syntax = (self.modifiers, self.unbound == Unbound::BecomesEmpty);
        let parse = |text: &str| DestinationTemplate::parse(text, &pattern, &parameters, syntax);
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
            self.remarks.links.push(Link { href: to.href.into_owned().into(), role, ..to });
        }
        if conditional {
            return unevaluated("it depends on the visitor");
        }
        let hides_faults =
            !matches!(action, Action::Refuse(_)) && (!local || destination.is_fixed());
        let fallback = hides_faults && parameters.is_empty() && pattern.is_site_wide();
        let replaces_fragment = !href.fragment.is_empty();
        let forced = forced && !fallback;
        Ok(RoutingRule {
            pattern,
            parameters,
            action,
            forced,
            except_under: except_under.filter(|_| !fallback),
            fallback,
            destination,
            local,
            query,
            replaces_fragment,
        })
    }

    pub(crate) fn finish(self, path: PathBuf) -> (RuleFile, Vec<Notice>) {
        let name = path.file_name().unwrap_or_default().display().to_string();
        self.remarks.finish(path, &name, self.text)
    }
}
