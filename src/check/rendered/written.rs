//! What the scan of the files has dealt with already, so that the browser does not report it again.

use std::sync::Arc;

use foldhash::HashSet;

use crate::check::graph::ScannedDocument;
use crate::check::judge::{LinkJudge, PendingLink};
use crate::extract::Role;
use crate::links::{AnchorRef, Destination, LinkBase, LinkRequest, Lookup, look_up, open};
use crate::model::Problem;
use crate::resolve::{Target, decode_path, split_fragment};
use crate::site::Buffer;

/// What a link needs, however it is spelled. Two links with one subject are reported once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum LinkSubject {
    /// A decoded path on the site's own origin.
    Path(Vec<u8>),
    Address(String),
    Anchor(AnchorRef),
}

/// A link after the judge's first step.
pub(super) struct ResolvedLink<'a> {
    pub pending: PendingLink<'a>,
    pub lookup: Lookup<'a>,
    /// The URL that another site would be asked for.
    pub external_url: Option<Arc<str>>,
}

impl<'a> ResolvedLink<'a> {
    pub(super) fn new(
        judge: &LinkJudge<'a>,
        href: &'a str,
        role: Role,
        from: &'a LinkBase<'a>,
    ) -> Self {
        let (path, fragment) = split_fragment(href);
        let request = LinkRequest { href: path, role, is_hint: false, from };
        let lookup = look_up(judge.deployment, &request);
        let target = judge.judge_target(&request, &lookup);
        let anchor = match target.destination {
            Destination::Document(page, format) if !fragment.is_empty() => {
                AnchorRef::of(&request, fragment, (page, format))
            }
            _ => None,
        };
        let pending = PendingLink {
            href,
            written: None,
            request,
            fragment,
            destination: target.destination,
            remarks: target.remarks,
            anchor,
            integrity: None,
        };
        Self { external_url: judge.url_to_probe(&pending), pending, lookup }
    }

    /// Whether the link has a problem apart from its fragment.
    pub(super) fn has_problem(&self) -> bool {
        let mut problems = self.pending.remarks.iter().flat_map(|remarks| &remarks.problems);
        problems.any(|diagnosis| applies_in_a_browser(&diagnosis.problem))
    }

    /// The subject of the link without its fragment.
    pub(super) fn target_subject(&self) -> LinkSubject {
        match &self.lookup.target {
            Target::Own(path) => LinkSubject::Path(path.clone()),
            Target::Web(url) if self.pending.request.from.server.base_url.owns(url) => {
                LinkSubject::Path(decode_path(url.path()))
            }
            target => LinkSubject::Address(
                target.label().unwrap_or_else(|| self.pending.request.href.to_owned()),
            ),
        }
    }

    /// The subject of the link's fragment, on this site or another, if the fragment is checked.
    pub(super) fn fragment_subject(&self) -> Option<LinkSubject> {
        match (&self.pending.anchor, &self.external_url) {
            (Some(anchor), _) => Some(LinkSubject::Anchor(anchor.clone())),
            (None, Some(url)) if url.contains('#') => Some(LinkSubject::Address(url.to_string())),
            _ => None,
        }
    }
}

/// False for advice on how to spell a link, since the browser shows only what a script made of it.
pub(super) fn applies_in_a_browser(problem: &Problem) -> bool {
    !problem.is_advice()
        || matches!(
            problem,
            Problem::LfsPointer { .. }
                | Problem::EmptyFile { .. }
                | Problem::ExternalMoved { .. }
                | Problem::ExternalUnverified { .. }
        )
}

/// The subjects of a document's written links that are reported, ignored, or left to `--external`.
pub(super) fn settled_subjects(
    judge: &LinkJudge<'_>,
    node: &ScannedDocument,
) -> HashSet<LinkSubject> {
    let mut subjects = HashSet::default();
    // A document that cannot be read is a failure already.
    let _ =
        open(judge.deployment, node.document, &node.loaders, &mut Buffer::default(), |parsed| {
            let checked = parsed.found.links.iter().map(|link| (link, false));
            let ignored = parsed.found.ignored.iter().map(|link| (link, true));
            for (link, is_ignored) in checked.chain(ignored) {
                for from in parsed.bases.of(link) {
                    let resolved = ResolvedLink::new(judge, &link.href, link.role, from);
                    let is_external = matches!(resolved.lookup.target, Target::Web(_));
                    if is_ignored || is_external || resolved.has_problem() {
                        subjects.insert(resolved.target_subject());
                    }
                    subjects.extend(resolved.fragment_subject());
                }
            }
        });
    subjects
}
