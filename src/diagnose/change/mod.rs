//! A link that worked until the change at hand, and the fix that the comparison makes certain.
//!
//! 1. `earlier_target.rs` finds the file or folder that the link led to in the earlier commit.
//! 2. The site's history says where that file is now, and `sections.rs` where its section is.
//! 3. `rewrite.rs` writes a link to that place, and tries it in the present site.

mod earlier_target;
mod outline;
mod rewrite;
mod sections;

use std::sync::Arc;

pub(crate) use self::earlier_target::EarlierLinks;
use self::earlier_target::{EarlierFile, EarlierTarget, RemovedRoutes};
use self::sections::{SectionFate, SectionFinder};
use super::Diagnoser;
use super::anchor_names::as_fragment;
use super::words;
use crate::Rule;
use crate::extract::Link;
use crate::extract::markdown::Slugs;
use crate::generator::FragmentCheck;
use crate::links::{AnchorIndex, AnchorPresence, AnchorRef, LinkRequest, ParsedDocument};
use crate::model::{AnchorClue, Clue, Diagnosis, Problem, Safety, Suggestion, readable};
use crate::project::Deployment;
use crate::resolve::Fragment;
use crate::site::FileId;

/// What many broken links of one check share.
#[derive(Default)]
pub(super) struct ChangeCache {
    sections: SectionFinder,
    removed_routes: RemovedRoutes,
}

pub(crate) struct BrokenLink<'a> {
    pub document: &'a ParsedDocument<'a>,
    pub written: &'a Link<'a>,
    pub request: LinkRequest<'a>,
    /// With its `#`, or empty.
    pub fragment: &'a str,
    pub anchors: &'a AnchorIndex,
}

/// The site before and after the change.
#[derive(Clone, Copy)]
struct SiteVersions<'a> {
    earlier: &'a Deployment,
    now: &'a Deployment,
}

impl SiteVersions<'_> {
    /// What a file of the earlier site certainly is now.
    fn file_now(&self, file: FileId) -> Option<FileId> {
        let path = self.earlier.site().path(file);
        self.now.site().find(self.now.history().new_path(&path).unwrap_or(&path))?.file()
    }

    /// What a file of the present site certainly was before.
    fn earlier_file(&self, file: FileId) -> Option<FileId> {
        let path = own_path(self.now, file)?;
        let former = self.now.history().certain_former_path(&path).unwrap_or(&path);
        self.earlier.site().find(former)?.file()
    }
}

/// `None` for a file of a mount, which has no history.
fn own_path(deployment: &Deployment, file: FileId) -> Option<Vec<u8>> {
    (file.index() < deployment.site().file_count()).then(|| deployment.site().path(file))
}

/// The link's diagnosis with what the change explains, if the change is what broke the link.
pub(crate) fn broken_by_change(
    diagnoser: &Diagnoser<'_>,
    link: &BrokenLink<'_>,
    earlier_links: &EarlierLinks,
    diagnosis: &Diagnosis,
) -> Option<Arc<Diagnosis>> {
    let now = diagnoser.deployment;
    if link.request.is_hint || !may_come_from_change(now, link, &diagnosis.problem) {
        return None;
    }
    let earlier = now.history().earlier_site()?.ok()?;
    let sites = SiteVersions { earlier: &earlier.deployment, now };
    let follower = TargetFollower { diagnoser, sites, link };
    let fate = match earlier_links.target(sites, link, &diagnoser.changes.removed_routes)? {
        EarlierTarget::File(file) => follower.follow_file(&file)?,
        EarlierTarget::Folder(path) => follower.follow_folder(&path)?,
    };
    let mut diagnosis = diagnosis.clone();
    match fate {
        LinkFate::Fixed { href, clue } => {
            diagnosis.problem = with_only_clue(diagnosis.problem, clue);
            diagnosis.message = words::message(&diagnosis.problem);
            diagnosis.suggestion = Some(Suggestion { href, safety: Safety::Safe });
        }
        // From its page's new folder, the link may resemble another file by chance.
        LinkFate::Lost if link.former_page_path().is_some() => {
            if let Some(suggestion) = &mut diagnosis.suggestion {
                suggestion.safety = suggestion.safety.max(Safety::Guess);
            }
        }
        LinkFate::Lost => {}
    }
    Some(diagnosis.into())
}

/// False where it is plain without reading the earlier site that the change is not to blame.
fn may_come_from_change(now: &Deployment, link: &BrokenLink<'_>, problem: &Problem) -> bool {
    let history = now.history();
    // Mere advice does not start git.
    if problem.is_advice() || !history.has_changes_in_git() {
        return false;
    }
    match problem {
        Problem::Missing { .. }
        | Problem::NoIndex { .. }
        | Problem::FallbackOnly { .. }
        | Problem::NotDeployed { .. } => {
            // In Markdown, front matter can give a page another address.
            now.markdown.is_some() || history.has_removals()
        }
        Problem::MissingAnchor { page, .. } => {
            let path = now.own.base_url.site_path(page.as_bytes()).unwrap_or_default();
            let page = now.site().find(path).and_then(|entry| entry.file());
            let anchors = page.and_then(|page| link.anchors.pages[page.index()].get());
            // A page that has not changed can still include one that has.
            history.is_written(path)
                || anchors.is_some_and(|anchors| !anchors.is_plain())
                || link.former_page_path().is_some()
        }
        Problem::Misspelled { .. }
        | Problem::Outside { .. }
        | Problem::LacksPrefix { .. }
        | Problem::OtherRepository { .. } => link.former_page_path().is_some(),
        _ => false,
    }
}

/// The comparison knows the cause, so the guesses at it go.
fn with_only_clue(mut problem: Problem, clue: Clue) -> Problem {
    match &mut problem {
        Problem::Missing { clues, .. }
        | Problem::FallbackOnly { clues, .. }
        | Problem::NoIndex { clues, .. } => *clues = vec![clue],
        Problem::MissingAnchor { clue: anchor_clue, .. } => {
            *anchor_clue = match clue {
                Clue::Renamed(place) | Clue::SectionAt(place) => Some(AnchorClue::NowAt(place)),
                _ => None,
            }
        }
        _ => {}
    }
    problem
}

impl BrokenLink<'_> {
    /// The old site path of the file that holds the link, if that file was certainly renamed.
    fn former_page_path(&self) -> Option<&[u8]> {
        let deployment = self.document.deployment;
        let path = own_path(deployment, self.document.document.file()?)?;
        deployment.history().certain_former_path(&path)
    }

    /// Whether `fragment` finds its anchor in `page`, or needs none, for a link from this base.
    fn finds_anchor(&self, request: &LinkRequest<'_>, page: FileId, fragment: &str) -> bool {
        let deployment = self.document.deployment;
        if !deployment.is_page(page) {
            return true;
        }
        AnchorRef::of(request, fragment, (page, deployment.format(page)))
            .is_none_or(|needed| self.anchors.find(deployment, &needed) != AnchorPresence::Absent)
    }
}

/// What became of a link that the change broke.
enum LinkFate {
    Fixed {
        href: String,
        clue: Clue,
    },
    /// Its target is gone, or no one place is certain.
    Lost,
}

/// Each method gives `None` if the change did nothing to the link or its target.
struct TargetFollower<'a> {
    diagnoser: &'a Diagnoser<'a>,
    sites: SiteVersions<'a>,
    link: &'a BrokenLink<'a>,
}

impl TargetFollower<'_> {
    fn follow_file(&self, target: &EarlierFile) -> Option<LinkFate> {
        let BrokenLink { request, fragment, .. } = self.link;
        let SiteVersions { earlier, now } = self.sites;
        let earlier_path = earlier.site().path(target.file);
        let file_now = self.sites.file_now(target.file);
        let is_file_gone = now.history().is_removed(&earlier_path);
        let checks_anchors = self.diagnoser.levels.is_on(Rule::MissingFragment);
        let has_moved = is_file_gone || self.link.former_page_path().is_some();

        let Some(file) = file_now
            .filter(|&file| !checks_anchors || self.link.finds_anchor(request, file, fragment))
        else {
            // A link that still reaches its page has lost nothing if the page never had the anchor.
            let is_cut_off =
                has_moved && file_now.is_none_or(|file| !rewrite::reaches(self.link, file));
            return self.follow_section(target, file_now).or(is_cut_off.then_some(LinkFate::Lost));
        };
        // A file that stayed gets another address only from its own front matter.
        if !has_moved && !now.history().is_written(&earlier_path) {
            return None;
        }
        let needed = if checks_anchors { fragment } else { "" };
        let Some(href) = rewrite::to_file(self.link, self.sites, target, file, needed) else {
            return has_moved.then_some(LinkFate::Lost);
        };
        let clue = match self.link.former_page_path() {
            Some(former) if !is_file_gone => Clue::WrittenFor(readable(&former[1..]).into_owned()),
            _ => Clue::Renamed(rewrite::shown_target(self.link, &href)),
        };
        Some(LinkFate::Fixed { href: href + fragment, clue })
    }

    /// For a link whose anchor is not in `page_now`, which is what its target has become.
    fn follow_section(&self, target: &EarlierFile, page_now: Option<FileId>) -> Option<LinkFate> {
        let BrokenLink { request, fragment, .. } = self.link;
        let mut anchor = Fragment::parse(fragment)?.decoded;
        if request.from.fragments == FragmentCheck::Slugged {
            anchor = Slugs::VitePress.slug(&anchor).into();
        }
        let on_github = request.from.fragments == FragmentCheck::OnGithub;
        let sections = &self.diagnoser.changes.sections;
        let SectionFate::At { page, anchor } =
            sections.follow(self.sites, target.file, &anchor, on_github)?
        else {
            return Some(LinkFate::Lost);
        };
        let fragment = as_fragment(fragment, anchor.as_bytes());
        let Some(href) = rewrite::to_file(self.link, self.sites, target, page, &fragment) else {
            return Some(LinkFate::Lost);
        };
        let place = if Some(page) == page_now && href == request.href {
            format!("#{anchor}")
        } else {
            format!("{}#{anchor}", rewrite::shown_target(self.link, &href))
        };
        Some(LinkFate::Fixed { href: href + &fragment, clue: Clue::SectionAt(place) })
    }

    fn follow_folder(&self, path: &[u8]) -> Option<LinkFate> {
        let now = self.sites.now;
        let (new_path, clue) = match now.history().new_folder(path) {
            Some(new_path) => {
                let clue = Clue::Renamed(now.own.show(&new_path));
                (new_path, clue)
            }
            None => {
                let former = self.link.former_page_path()?;
                (path.to_vec(), Clue::WrittenFor(readable(&former[1..]).into_owned()))
            }
        };
        Some(match rewrite::to_folder(self.link, &new_path) {
            Some(href) => LinkFate::Fixed { href: href + self.link.fragment, clue },
            None => LinkFate::Lost,
        })
    }
}
