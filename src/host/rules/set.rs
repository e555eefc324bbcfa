//! A site's rules in order, indexed so that a look-up does not grow with their number.

use std::sync::OnceLock;

use super::clues::Clues;
use super::index::RuleIndex;
use super::pattern::other_spelling;
use super::rule::{RoutingRule, RuleMatch};
use super::template::Parameters;

#[derive(Default)]
pub(crate) struct RuleSet {
    rules: Vec<RoutingRule>,
    any_forced: bool,
    index: OnceLock<RuleIndex>,
}

impl RuleSet {
    pub(super) fn push(&mut self, rule: RoutingRule) {
        self.any_forced |= rule.forced;
        self.rules.push(rule);
        self.index.take();
    }

    pub(crate) fn can_apply(&self, file_exists: bool) -> bool {
        if file_exists { self.any_forced } else { !self.rules.is_empty() }
    }

    /// The numbers of the rules that may match, in order.
    fn candidates(&self, path: &str, given: &Parameters) -> impl Iterator<Item = usize> + use<'_> {
        let index = self.index.get_or_init(|| RuleIndex::new(self.rules.iter().map(clues)));
        let pairs = given.iter().flat_map(|(key, value)| [key.clone(), format!("{key}={value}")]);
        index.candidates([path.to_owned(), other_spelling(path)].into_iter().chain(pairs))
    }

    /// The rules that match, in order.
    pub(crate) fn matches(&self, path: &str, query: &str) -> impl Iterator<Item = RuleMatch<'_>> {
        let pairs = url::form_urlencoded::parse(query.trim_start_matches('?').as_bytes());
        let given: Parameters = pairs.into_owned().collect();
        self.candidates(path, &given)
            .filter_map(move |number| self.rules[number].apply(number, path, &given))
    }

    /// The fixed paths of rules that are `path` in some letter case.
    pub(crate) fn paths_like(&self, path: &str) -> impl Iterator<Item = &str> {
        let candidates =
            (!self.rules.is_empty()).then(|| self.candidates(path, &Parameters::new()));
        candidates
            .into_iter()
            .flatten()
            .filter_map(|number| self.rules[number].pattern.literal.as_deref())
    }
}

fn clues(rule: &RoutingRule) -> Clues {
    rule.parameters
        .iter()
        .map(|(key, wanted): &(String, String)| match wanted.starts_with(':') {
            true => Clues::of_text(key),
            false => Clues::of_text(&format!("{key}={wanted}")),
        })
        .fold(rule.pattern.clues.clone(), Clues::and)
}
