//! One redirect or rewrite rule.

use super::pattern::Pattern;
use super::template::{DestinationTemplate, Parameters};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Redirect,
    Rewrite,
    /// Answers with this error status.
    Refuse(u16),
}

impl Action {
    pub(crate) fn of_status(status: u16) -> Self {
        match status {
            ..300 => Self::Rewrite,
            300..400 => Self::Redirect,
            _ => Self::Refuse(status),
        }
    }
}

pub(crate) struct RoutingRule {
    pub pattern: Pattern,
    pub parameters: Parameters,
    pub action: Action,
    /// It applies even where there is a file.
    pub forced: bool,
    /// It does not apply to paths that begin with this.
    pub except_under: Option<String>,
    /// It answers every path with one page or another server, and so would hide every fault.
    pub fallback: bool,
    /// A site path, or if not `local` a URL or the name of a function.
    pub destination: DestinationTemplate,
    pub local: bool,
    /// The destination's own query, with its `?`.
    pub query: Option<DestinationTemplate>,
    pub replaces_fragment: bool,
}

/// A rule that matches a request, and where it leads that.
pub(crate) struct RuleMatch<'a> {
    pub number: usize,
    pub rule: &'a RoutingRule,
    pub to: String,
    /// Unless the request's own is passed on.
    pub query: Option<String>,
}

impl RoutingRule {
    /// `given` is the request's query.
    pub(super) fn apply(
        &self,
        number: usize,
        path: &str,
        given: &Parameters,
    ) -> Option<RuleMatch<'_>> {
        let takes_query = !self.parameters.is_empty();
        if takes_query
            && (given.len() != self.parameters.len()
                || !self.parameters.iter().all(|(key, wanted): &(String, String)| {
                    given.iter().any(|pair| {
                        pair.0 == *key && (wanted.starts_with(':') || pair.1 == *wanted)
                    })
                }))
        {
            return None;
        }
        if self.except_under.as_ref().is_some_and(|start| path.starts_with(start)) {
            return None;
        }
        let captures = self.pattern.matches(path)?;
        let own_query = self.query.as_ref().map(|query| query.fill(&captures, given));
        let query = own_query.or(takes_query.then(String::new));
        Some(RuleMatch { number, rule: self, to: self.destination.fill(&captures, given), query })
    }
}
