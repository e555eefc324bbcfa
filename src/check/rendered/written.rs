//! What the static reading has dealt with already, so that the browser does not report it again.

use foldhash::HashSet;

use crate::check::graph::ScannedDocument;
use crate::diagnose::Diagnoser;
use crate::links::{AnchorRef, Destination, LinkRequest, Lookup, ParsedDocument, look_up, open};
use crate::model::Problem;
use crate::project::Deployment;
use crate::resolve::{Target, decode_path, split_fragment};
use crate::site::Buffer;

/// What tells one fault from another, however the link to it is spelled.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// A decoded path on the site's own origin.
    Path(Vec<u8>),
    Address(String),
    Anchor(AnchorRef),
}

impl Subject {
    pub(super) fn of(deployment: &Deployment, ask: &LinkRequest<'_>, lookup: &Lookup<'_>) -> Self {
        match &lookup.target {
            Target::Own(path) => Self::Path(path.clone()),
            Target::Web(url) if deployment.own.base_url.owns(url) => {
                Self::Path(decode_path(url.path()))
            }
            target => Self::Address(target.label().unwrap_or_else(|| ask.href.to_owned())),
        }
    }
}

/// False for advice on how to spell a link, since the browser shows only what a script made of it.
pub(super) fn applies_in_a_browser(problem: &Problem) -> bool {
    !problem.is_advice()
        || matches!(problem, Problem::LfsPointer { .. } | Problem::EmptyFile { .. })
}

/// The anchor that a link needs, if it needs one.
pub(super) fn wanted_anchor(
    deployment: &Deployment,
    (ask, fragment): (&LinkRequest<'_>, &str),
    lookup: &Lookup<'_>,
) -> Option<AnchorRef> {
    match lookup.destination(deployment, ask.role) {
        Destination::Document(page, format) if !fragment.is_empty() => {
            AnchorRef::of(ask, fragment, (page, format))
        }
        _ => None,
    }
}

/// The subjects of a document's links that are reported, ignored, or left to `--external`.
pub(super) fn settled_subjects<K>(
    diagnoser: &Diagnoser<'_>,
    node: &ScannedDocument<K>,
) -> HashSet<Subject> {
    let deployment = diagnoser.deployment;
    let collect = |opened: &ParsedDocument<'_>| {
        let mut subjects = HashSet::default();
        let checked = opened.found.links.iter().map(|link| (link, false));
        let ignored = opened.found.ignored.iter().map(|link| (link, true));
        for (link, is_ignored) in checked.chain(ignored) {
            let (href, fragment) = split_fragment(&link.href);
            for from in opened.bases.of(link) {
                let ask = LinkRequest { href, role: link.role, is_hint: false, from };
                let lookup = look_up(deployment, &ask);
                let problems = diagnoser.diagnose(&ask, &lookup);
                let is_reported = problems.iter().any(|known| applies_in_a_browser(&known.problem));
                if is_ignored || is_reported || matches!(lookup.target, Target::Web(_)) {
                    subjects.insert(Subject::of(deployment, &ask, &lookup));
                }
                let anchor = wanted_anchor(deployment, (&ask, fragment), &lookup);
                subjects.extend(anchor.map(Subject::Anchor));
            }
        }
        subjects
    };
    open(deployment, node.document, &node.loaders, &mut Buffer::default(), collect)
        .unwrap_or_default()
}
