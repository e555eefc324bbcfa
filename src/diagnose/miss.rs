//! Explains why nothing is served at a path, and guesses which path was meant.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Fault;
use super::advice::with_slashes;
use super::guess::{self, FolderTypos, Guess, GuessBasis};
use super::malformed::is_unfilled_template;
use super::respell::respell;
use super::variants::{difference, served_variants};
use crate::extract::Role;
use crate::host::{Answer, Numbering, Response};
use crate::links::{LinkRequest, Lookup};
use crate::model::{Absence, Clue, Difference, Problem, RequestedPath, Safety, paths, readable};
use crate::project::{Deployment, Server};
use crate::resolve::{Href, ParentSteps};
use crate::site::{Disk, Entry, Folder, FolderId, Repository, Site, Storage, segments};

/// What some servers take for a folder's index page.
const OTHER_INDEX_NAMES: [&str; 8] = [
    "index.php",
    "index.shtml",
    "index.htm",
    "index.xhtml",
    "index.asp",
    "index.aspx",
    "default.html",
    "default.htm",
];

/// The problem and the guess that all links to one missing path share.
struct Miss {
    problem: Problem,
    guess: Option<Guess>,
}

/// A server's address in memory, a site path, and the response, which a query can change.
type MissKey = (usize, Vec<u8>, Response);

/// Each distinct miss is explained once.
#[derive(Default)]
pub(crate) struct MissCache {
    misses: Mutex<foldhash::HashMap<MissKey, Arc<Miss>>>,
    typos: FolderTypos,
}

impl MissCache {
    fn explained(
        &self,
        deployment: &Deployment,
        server: &Server,
        path: &[u8],
        response: &Response,
    ) -> Arc<Miss> {
        let key = (std::ptr::from_ref(server).addr(), path.to_vec(), response.clone());
        if let Some(miss) = self.lock().get(&key) {
            return Arc::clone(miss);
        }
        let miss = Arc::new(
            misspelled(deployment, server, path)
                .unwrap_or_else(|| explain(deployment, server, path, response, &self.typos)),
        );
        self.lock().insert(key, Arc::clone(&miss));
        miss
    }

    fn lock(&self) -> MutexGuard<'_, foldhash::HashMap<MissKey, Arc<Miss>>> {
        self.misses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the file at a missing path of the own site has gone, if more than a similar name shows it.
    pub(crate) fn new_place(
        &self,
        deployment: &Deployment,
        site_path: &[u8],
        response: &Response,
    ) -> Option<Vec<u8>> {
        let miss = self.explained(deployment, &deployment.own, site_path, response);
        miss.guess
            .as_ref()
            .filter(|guess| guess.basis != GuessBasis::Spelling)
            .map(|guess| guess.path.clone())
    }
}

/// The fault of a link whose path misses. It starts from what all links to that path share, adds
/// what only this link shows, such as a `../` too many, and writes the guess in the link's style.
pub(super) fn of_link(
    deployment: &Deployment,
    misses: &MissCache,
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
    (site_path, response): (&[u8], &Response),
) -> Fault {
    let miss = misses.explained(deployment, lookup.server, site_path, response);
    let mut problem = miss.problem.clone();
    if let Problem::Missing { path, absence, .. } = &problem {
        if *absence == Absence::SiteWideRule
            && !request.role.is_asset()
            && request.role != Role::Rewrite
        {
            problem = Problem::FallbackOnly { path: path.clone(), clues: Vec::new() };
        }
        if is_unfilled_template(request.href) {
            return problem.with_clue(Some(Clue::UnfilledTemplate)).into();
        }
        if request.from.base.encodes_backslashes
            && let Some(with_slashes) =
                with_slashes(request.href).filter(|href| guess::would_work(request, href))
        {
            return Fault::new(
                problem.with_clue(Some(Clue::RenderedBackslash)),
                Some(with_slashes),
                Safety::Safe,
            );
        }
        if miss.guess.is_none() && may_be_other_repository(request, lookup.server, site_path) {
            return Problem::OtherRepository { path: lookup.server.show(site_path) }.into();
        }
        let is_own = std::ptr::eq(lookup.server, &deployment.own) && !deployment.base_url_given;
        if is_own && let Some(clue) = guess::sub_path(lookup.server, request, site_path) {
            return problem.with_clue(Some(clue)).into();
        }
        let is_close = miss
            .guess
            .as_ref()
            .is_some_and(|guess| matches!(guess.basis, GuessBasis::Form | GuessBasis::Renamed));
        if !is_close && let Some((clue, suggestion)) = guess::from_link(request) {
            return Fault::guessed(problem.with_clue(Some(clue)), Some(suggestion));
        }
    }
    let Some(Guess { path, basis, clue }) = &miss.guess else { return problem.into() };
    let (steps, safety) = match basis {
        GuessBasis::Certain => (ParentSteps::AsWritten, Safety::Safe),
        GuessBasis::Form | GuessBasis::Extension => (ParentSteps::AsWritten, Safety::Guess),
        GuessBasis::Renamed => (ParentSteps::Shortest, Safety::Safe),
        GuessBasis::Moved => (ParentSteps::Shortest, Safety::WeakGuess),
        GuessBasis::Spelling => (ParentSteps::AsWritten, Safety::WeakGuess),
    };
    Fault::new(problem.with_clue(clue.clone()), respell(request, lookup, path, steps), safety)
}

/// On `owner.github.io`, the site of the repository `tool` is at `/tool/`.
fn may_be_other_repository(request: &LinkRequest<'_>, server: &Server, site_path: &[u8]) -> bool {
    let is_shared = server
        .base_url
        .host()
        .is_some_and(|host| host.ends_with(".github.io") || host.ends_with(".gitlab.io"));
    let first = segments(site_path).next().unwrap_or_default();
    is_shared
        && server.base_url.prefix() == b"/"
        && request.role == Role::Click
        && !Href::split(request.href).is_path_relative()
        && (site_path.len() > first.len() + 1 || !first.contains(&b'.'))
        && server.site.folder(FolderId::ROOT).child(first).is_none()
}

/// The miss of a path that is served in another letter case or normal form.
fn misspelled(deployment: &Deployment, server: &Server, path: &[u8]) -> Option<Miss> {
    let mut variants = served_variants(server, path);
    // A name that has the right letter case is the closer one.
    if variants.iter().any(|variant| difference(variant, path) == Difference::NormalForm) {
        variants.retain(|variant| difference(variant, path) == Difference::NormalForm);
    }
    let variant = variants.first()?;
    // git would compose the name again, so `git mv` is no help. Such a disk takes either form.
    let is_composed_by_git = difference(variant, path) == Difference::NormalForm
        && crate::site::NameSettings::around(server.site.root()).precomposes;
    if deployment.is_only_on_disk(server, path)
        && !deployment.is_only_on_disk(server, variant)
        && !is_composed_by_git
    {
        // To fix the link would break it on disk, and the next run there would change it back.
        let (staged, on_disk) = deployment.staged_and_disk_names(variant, path)?;
        let problem = Problem::RenamedOnDisk {
            path: server.show(path),
            staged: from_current_folder(&server.site, &staged),
            on_disk: from_current_folder(&server.site, &on_disk),
            difference: difference(variant, path),
        };
        return Some(Miss { problem, guess: None });
    }
    let problem = Problem::Misspelled {
        difference: difference(variant, path),
        path: server.show(path),
        spellings: variants.iter().map(|variant| server.show(variant)).collect(),
    };
    let basis = if variants.len() == 1 { GuessBasis::Certain } else { GuessBasis::Form };
    Some(Miss { problem, guess: Some(Guess::new(basis, variants.swap_remove(0))) })
}

/// A site path as the user would type it in a command.
fn from_current_folder(site: &Site, path: &[u8]) -> String {
    paths::relative(&site.root().join(&*readable(&path[1..])), &paths::current_folder())
}

/// The miss of a path that is served in no other spelling either.
fn explain(
    deployment: &Deployment,
    server: &Server,
    site_path: &[u8],
    response: &Response,
    typos: &FolderTypos,
) -> Miss {
    let end = response.rewritten_to.as_deref().or(response.redirected_to.as_deref());
    let path =
        RequestedPath { path: server.show(site_path), leads_to: end.map(|end| server.show(end)) };
    let renamed = deployment.history().new_address(deployment.site(), server, site_path);
    let (problem, guess) = match response.answer {
        Answer::Loop => (Problem::RedirectLoop { path: path.path }, None),
        Answer::TooManyRedirects => (Problem::TooManyRedirects { path: path.path }, None),
        Answer::NotDeployed(_, reason) => (Problem::NotDeployed { path, reason }, None),
        // Even if git sees a rename, the link means the file that waits to be added.
        _ if deployment.is_only_on_disk(server, site_path) => (Problem::Untracked { path }, None),
        Answer::NoIndex(folder) if renamed.is_none() => {
            (no_index(server.site.folder(folder), path), guess::other_form(server, site_path))
        }
        Answer::NotFound
            if renamed.is_none() && is_ignored_on_disk(deployment, server, site_path) =>
        {
            let clues = vec![Clue::IgnoredByGit];
            (Problem::Missing { path, absence: Absence::NotFound, folder: None, clues }, None)
        }
        ref answer => {
            let absence = match *answer {
                Answer::Refused(status) if server.host.is_crawled() => {
                    Absence::ServerStatus(status)
                }
                Answer::Refused(status) => Absence::Status(status),
                Answer::Fallback => Absence::SiteWideRule,
                Answer::Shell(_) => Absence::RewrittenToPage,
                _ => Absence::NotFound,
            };
            let folder = missing_folder(&server.site, end.unwrap_or(site_path))
                .map(|folder| server.show(folder));
            // A crawl does not show that a folder is missing, only that nothing in it was served.
            let folder = if server.host.is_crawled() { None } else { folder };
            let guess = match renamed {
                Some(to) => {
                    let clue = Some(Clue::Renamed(server.show(&to)));
                    Some(Guess { path: to, basis: GuessBasis::Renamed, clue })
                }
                None => guess::from_path(server, site_path, typos),
            };
            (Problem::Missing { path, absence, folder, clues: Vec::new() }, guess)
        }
    };
    Miss { problem, guess }
}

fn no_index(folder: &Folder, path: RequestedPath) -> Problem {
    let misnamed_index = [&b"index.html"[..], b"index.htm"]
        .iter()
        .find_map(|name| folder.children_like(name).next())
        .map(|child| readable(child.name()).into_owned());
    let other_index = OTHER_INDEX_NAMES
        .into_iter()
        .find(|name| folder.file(name.as_bytes()).is_some())
        .map(str::to_owned);
    Problem::NoIndex { path, misnamed_index, other_index, clues: Vec::new() }
}

/// With `--markdown`, what git ignores is no target, though its author sees it on the disk.
fn is_ignored_on_disk(deployment: &Deployment, server: &Server, site_path: &[u8]) -> bool {
    let root = deployment.site().root();
    let path = readable(&site_path[1..]);
    deployment.is_markdown_only
        && matches!(server.numbering, Numbering::After(0))
        && Disk.follow(&root.join(&*path)).is_some()
        && Repository::around(root).is_some_and(|repository| repository.ignores(&path))
}

/// The topmost folder on the way to `path` that the site does not have.
fn missing_folder<'p>(site: &Site, path: &'p [u8]) -> Option<&'p [u8]> {
    let mut folder = FolderId::ROOT;
    let mut start = 0;
    for slash in memchr::memchr_iter(b'/', path) {
        match site.folder(folder).child(&path[start..slash]) {
            Some(Entry::Folder(inner)) => folder = inner,
            _ if start == slash => {}
            _ => return Some(&path[..=slash]),
        }
        start = slash + 1;
    }
    None
}
