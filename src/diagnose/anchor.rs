//! What a fragment that finds no anchor may have meant.

use std::sync::Arc;

use super::anchor_names::{AnchorNames, SimilarAnchors};
use super::edition::are_different_editions;
use super::respell::respell;
use super::{Diagnoser, Fault, guess};
use crate::Rule;
use crate::generator::FragmentCheck;
use crate::links::{
    AnchorIndex, AnchorPresence, AnchorRef, Destination, Document, LinkRequest, Lookup, look_up,
    open,
};
use crate::model::{AnchorClue, Clue, Diagnosis, OnceMap, Problem, Safety, Suggestion};
use crate::project::Deployment;
use crate::resolve::{Fragment, ParentSteps};
use crate::site::{Buffer, FileId, Format};

/// Numbers and names with fewer letters than this recur on other pages by chance.
const FEWEST_DISTINCTIVE_LETTERS: usize = 4;

/// A page that a missing fragment points at.
struct TargetPage {
    names: AnchorNames,
    /// A script could draw more anchors.
    has_script: bool,
}

/// Reads each such page once. The key's flag is true for the page as GitHub shows it.
#[derive(Default)]
pub(crate) struct KnownAnchors(OnceMap<(FileId, bool), TargetPage>);

impl KnownAnchors {
    fn of(
        &self,
        deployment: &Deployment,
        request: &LinkRequest<'_>,
        page: FileId,
    ) -> Arc<TargetPage> {
        let on_github = request.from.fragments == FragmentCheck::OnGithub;
        self.0.get_or_init((page, on_github), || TargetPage::read(deployment, page, on_github))
    }
}

impl TargetPage {
    fn read(deployment: &Deployment, page: FileId, on_github: bool) -> Self {
        if on_github && let Some(renderers) = &deployment.markdown {
            let names = AnchorNames::new(renderers.anchors_on_github(page));
            return Self { names, has_script: false };
        }
        let document = Document::File(page, deployment.format(page));
        let read = open(deployment, document, &[], &mut Buffer::default(), |opened| {
            let names = opened.found.anchors.iter().map(|name| name.to_string()).collect();
            (names, opened.found.has_script)
        });
        let (names, has_script) = read.unwrap_or_default();
        Self { names: AnchorNames::new(names), has_script }
    }
}

/// `page` has no anchor for `fragment`, and `only_page_with_anchor` is the one page that has.
pub(crate) fn missing_anchor(
    diagnoser: &Diagnoser<'_>,
    (request, fragment): (&LinkRequest<'_>, &str),
    page: FileId,
    only_page_with_anchor: Option<FileId>,
) -> Arc<Diagnosis> {
    let deployment = diagnoser.deployment;
    let lookup = look_up(deployment, request);
    let target_page = diagnoser.anchor_names.of(deployment, request, page);
    let anchor =
        Fragment::parse(fragment).map(|parsed| parsed.decoded.into_owned()).unwrap_or_default();
    let is_markdown = deployment.format(page) == Format::Markdown;
    let path = request.href.replace('\\', "/");

    let mut clue = None;
    let mut suggestion = None;
    let mut safety = Safety::Guess;
    if let Some(respelled) = target_page.names.respell(fragment) {
        suggestion = Some(path + &respelled);
        clue = Some(AnchorClue::OtherCase(respelled));
        safety = Safety::Safe;
    } else {
        let similar = target_page.names.similar(fragment, &anchor, is_markdown);
        let other_page = only_page_with_anchor
            .filter(|&other| section_may_have_moved(deployment, &anchor, page, other))
            .and_then(|other| lookup.server.own_number(other));
        match (similar, other_page) {
            (SimilarAnchors::One(similar), _) => suggestion = Some(path + &similar),
            (SimilarAnchors::None, Some(other)) => {
                let server = lookup.server;
                clue = Some(AnchorClue::OnlyOn(server.show(&server.site.path(other))));
                suggestion = link_to(request, &lookup, other, is_markdown).map(|it| it + fragment);
            }
            _ if target_page.has_script && diagnoser.lacks_browser => {
                clue = Some(AnchorClue::MayBeDrawn);
            }
            _ => {}
        }
    }
    let target = lookup.label(request.from.server).map(|path| format!("{path}#{anchor}"));
    let (holder, page) = deployment.holder(page);
    let problem =
        Problem::MissingAnchor { page: holder.show(&holder.site.path(page)), anchor, clue };
    Fault::new(problem, suggestion, safety)
        .describe(Some([request.href, fragment].concat()), target)
}

/// Whether it makes sense that the section `anchor` went from the page `from` to the page `to`.
fn section_may_have_moved(deployment: &Deployment, anchor: &str, from: FileId, to: FileId) -> bool {
    anchor.chars().filter(|c| c.is_alphabetic()).count() >= FEWEST_DISTINCTIVE_LETTERS
        && !are_different_editions(
            deployment.label(from).as_bytes(),
            deployment.label(to).as_bytes(),
        )
}

/// The link, in its own style, changed to lead to another `page` of its server.
fn link_to(
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    page: FileId,
    is_markdown: bool,
) -> Option<String> {
    let server = lookup.server;
    let site = &server.site;
    let mut path = site.path(page);
    if site.name(page) == b"index.html" && !request.href.contains(".htm") {
        path.clone_from(&site.folder_of(page).path);
    } else if is_markdown {
        // A generator serves the page at a route, which may not be the file's path.
        path = server.host.address_of(site, page);
        if server.host.has_clean_urls() && path.ends_with(b".html") {
            path.truncate(path.len() - ".html".len());
        }
    }
    respell(request, lookup, &path, ParentSteps::Shortest)
}

/// A link is diagnosed without its fragment. This adds the fragment to the diagnosis `known`.
pub(crate) fn with_fragment(
    diagnoser: &Diagnoser<'_>,
    anchors: &AnchorIndex,
    (request, fragment): (&LinkRequest<'_>, &str),
    known: &Arc<Diagnosis>,
) -> Arc<Diagnosis> {
    if fragment.is_empty() {
        return Arc::clone(known);
    }
    let href = Some([request.href, fragment].concat());
    if matches!(known.problem, Problem::Missing { folder: None, .. })
        && let Some(encoded) = guess::with_encoded_hash(request, fragment)
    {
        let problem = known.problem.clone().with_clue(Some(Clue::RawHash));
        return Fault::guessed(problem, Some(encoded)).describe(href, known.target.clone());
    }
    let suggestion = suggestion_with_fragment(diagnoser, anchors, request, fragment, known);
    Arc::new(Diagnosis { href, suggestion, ..Diagnosis::clone(known) })
}

/// Fixes the fragment's letter case along with the path.
fn suggestion_with_fragment(
    diagnoser: &Diagnoser<'_>,
    anchors: &AnchorIndex,
    request: &LinkRequest<'_>,
    fragment: &str,
    known: &Diagnosis,
) -> Option<Suggestion> {
    let deployment = diagnoser.deployment;
    let Suggestion { href: path, safety } = known.suggestion.as_ref()?;
    let suggested = look_up(deployment, &LinkRequest { href: path, ..*request });
    let mut fragment = fragment.to_owned();
    if diagnoser.levels.is_on(Rule::MissingFragment)
        && let Destination::Document(page, format) = suggested.destination(deployment, request.role)
        && let Some(wanted) = AnchorRef::of(request, &fragment, (page, format))
        && anchors.find(deployment, &wanted) == AnchorPresence::Absent
    {
        match diagnoser.anchor_names.of(deployment, request, wanted.page).names.respell(&fragment) {
            Some(respelled) => fragment = respelled,
            // The missing section speaks against this page. It may be the other half of a split page.
            None if *safety == Safety::WeakGuess || known.problem.follows_change() => return None,
            None => {}
        }
    }
    Some(Suggestion { href: format!("{path}{fragment}"), safety: *safety })
}
