//! A file of rules, and what there is to check or report in it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use crate::extract::Link;
use crate::model::place::Locator;
use crate::model::{Notice, Problem};

pub(crate) struct RuleFile {
    pub path: PathBuf,
    pub text: String,
    /// The rules' fixed targets.
    pub links: Vec<Link<'static>>,
    /// The site path of the folder that relative targets start from.
    pub address: Vec<u8>,
    /// No source has the site's sub-path, so a target need not have it either.
    pub starts_at_site: bool,
    /// The rules that the host drops, and why.
    pub(in crate::host) dropped: Vec<(Range<usize>, String)>,
    /// The places for which the host cannot load the file at all, and why.
    pub(in crate::host) refusals: Vec<(Range<usize>, String)>,
}

impl RuleFile {
    /// What is wrong in the file, apart from its links.
    pub(crate) fn problems(&self) -> Vec<(Range<usize>, Problem)> {
        let mut problems = Vec::new();
        for (span, reason) in self.refusals.iter().cloned() {
            problems.push((span, Problem::InvalidHostConfig { reason }));
        }
        for (span, reason) in self.dropped.iter().cloned() {
            problems.push((span, Problem::DroppedRule { reason }));
        }
        problems
    }
}

/// Why a rule takes no part.
pub(crate) enum Skipped {
    /// The host drops it.
    Dropped(String),
    /// The host may apply it, and linkproof cannot tell when.
    Unevaluated(String),
}

pub(crate) fn dropped<T>(reason: impl Into<String>) -> Result<T, Skipped> {
    Err(Skipped::Dropped(reason.into()))
}

pub(crate) fn unevaluated<T>(reason: impl Into<String>) -> Result<T, Skipped> {
    Err(Skipped::Unevaluated(reason.into()))
}

/// What is gathered while a file of rules is read.
#[derive(Default)]
pub(crate) struct Remarks {
    pub links: Vec<Link<'static>>,
    /// A source has the site's sub-path.
    pub names_prefix: bool,
    dropped: Vec<(Range<usize>, String)>,
    /// For each reason, where the rules are that it keeps from being evaluated.
    unevaluated: BTreeMap<String, Vec<usize>>,
}

impl Remarks {
    pub(crate) fn skip(&mut self, span: Range<usize>, why: Skipped) {
        match why {
            Skipped::Dropped(reason) => self.dropped.push((span, reason)),
            Skipped::Unevaluated(reason) => {
                self.unevaluated.entry(reason).or_default().push(span.start)
            }
        }
    }

    /// The file, and a notice for each reason that kept rules from being evaluated.
    pub(crate) fn finish(
        mut self,
        path: PathBuf,
        name: &str,
        text: &str,
    ) -> (RuleFile, Vec<Notice>) {
        let notices = self.unevaluated.into_iter().map(|(reason, offsets)| {
            let mut locator = Locator::new(text);
            let lines = offsets.iter().map(|&at| locator.position(at).line).collect();
            Notice::UnappliedRules { file: name.to_owned(), lines, reason }
        });
        let notices = notices.collect();
        self.links.sort_by_key(|link| link.span.start);
        self.dropped.sort_by_key(|(span, _)| span.start);
        let Self { links, dropped, names_prefix, .. } = self;
        let text = text.to_owned();
        let address = b"/".to_vec();
        (
            RuleFile {
                path,
                text,
                links,
                address,
                starts_at_site: !names_prefix,
                dropped,
                refusals: Vec::new(),
            },
            notices,
        )
    }
}
