//! Redirects that a generator's project sets up, written in the syntax of Next and Vercel.

use super::vercel;
use crate::extract::{Link, Role};
use crate::host::rules::pattern::decoded;
use crate::host::rules::reader::{RuleDraft, RuleReader};
use crate::host::rules::rule::Action;
use crate::host::rules::set::RuleSet;
use crate::resolve::BaseUrl;

#[derive(Default)]
pub(crate) struct SiteRedirects {
    /// Sources such as `/old/:name*`, each with its destination if that is to be followed.
    patterns: Vec<(String, Option<String>)>,
}

impl SiteRedirects {
    pub(crate) fn add(&mut self, source: &str, destination: Option<&str>) {
        let source = format!("/{}", source.trim_matches('/'));
        self.patterns.push((source, destination.map(str::to_owned)));
    }

    /// A rule that cannot be read is passed over.
    pub(in crate::host) fn rules(&self, base_url: &BaseUrl) -> RuleSet {
        let mut rules = RuleSet::default();
        let mut reader = RuleReader::new("", base_url, &mut rules);
        reader.modifiers = true;
        for (source, destination) in &self.patterns {
            let to = destination
                .as_deref()
                .map(|it| Link { role: Role::Reference, ..Link::bare(it, it) });
            let action = if to.is_some() { Action::Redirect } else { Action::Rewrite };
            let pattern = vercel::pattern(&decoded(source));
            reader.add(0..0, pattern.map(|pattern| RuleDraft::new(pattern, to, action)));
        }
        rules
    }
}
