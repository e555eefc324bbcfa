//! Why nothing is served at a path.

use std::sync::{Arc, PoisonError};

use super::guess::{Guess, Reason};
use super::variants::served_variants;
use super::{Deployment, Judge, Query};
use crate::Rule;
use crate::extract::Role;
use crate::host::{Answer, Response};
use crate::model::Fault;
use crate::model::readable;
use crate::resolve::Route;
use crate::site::{Disk, Entry, FolderId, Site, differ_only_in_normal_form};

pub(super) type Misses = foldhash::HashMap<(Vec<u8>, Response), Arc<Miss>>;

/// What holds for every link to one path.
pub(super) struct Miss {
    fault: Fault,
    guess: Option<Guess>,
}

impl Judge<'_> {
    pub(super) fn miss(&self, link: &Query<'_>, site_path: &[u8], response: &Response) -> Fault {
        let miss = self.explained(site_path, response);
        let mut fault = miss.fault.clone();
        if fault.rule == Rule::MissingTarget {
            if response.answer == Answer::Fallback
                && !link.role.is_asset()
                && link.role != Role::Rewrite
            {
                fault.rule = Rule::FallbackOnly;
                fault.family = Some("links are answered only by a site-wide rule".to_owned());
            }
            if let Some(hint) = self.base_url_hint(link, site_path) {
                fault.message = format!("{}; {hint}", fault.message);
                fault.family = fault.family.map(|family| format!("{family}; {hint}"));
                return fault;
            }
            let is_close = miss.guess.as_ref().is_some_and(|guess| guess.reason == Reason::Form);
            if !is_close && let Some((hint, suggestion)) = self.guess_from_link(link) {
                fault.message = format!("{}; {hint}", fault.message);
                return fault.guessing(Some(suggestion));
            }
        }
        let Some(guess) = &miss.guess else { return fault };
        if let Some(hint) = &guess.hint {
            fault.message = format!("{}; {hint}", fault.message);
        }
        fault.speculative = matches!(guess.reason, Reason::Moved | Reason::Spelling);
        let route = if guess.reason == Reason::Moved { Route::Shortest } else { Route::AsWritten };
        fault.guessing(Some(self.respell(link, &guess.path, route)))
    }

    /// The site path that a missing one has evidently become.
    pub(crate) fn new_place(&self, site_path: &[u8], response: &Response) -> Option<Vec<u8>> {
        let miss = self.explained(site_path, response);
        let is_evident = |guess: &&Guess| guess.reason != Reason::Spelling;
        miss.guess.as_ref().filter(is_evident).map(|guess| guess.path.clone())
    }

    fn explained(&self, path: &[u8], response: &Response) -> Arc<Miss> {
        // With a query, or in a rewrite's own look-up, one path can get more than one response.
        let key = (path.to_vec(), response.clone());
        let known = || self.misses.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(miss) = known().get(&key) {
            return Arc::clone(miss);
        }
        let miss = Arc::new(self.explain(path, response));
        known().insert(key, Arc::clone(&miss));
        miss
    }

    fn explain(&self, path: &[u8], response: &Response) -> Miss {
        let shown = self.show(path);
        if let Some(miss) = self.misspelled(path) {
            return miss;
        }
        let end = response.rewritten_to.as_deref().or(response.redirected_to.as_deref());
        let subject = match end {
            Some(end) => format!("{shown} leads to {}, which", self.show(end)),
            None => shown.clone(),
        };
        let fault = match response.answer {
            Answer::Loop => {
                Fault::new(Rule::RedirectLoop, format!("the redirects from {shown} never arrive"))
            }
            Answer::NotDeployed(_, reason) => {
                Fault::new(Rule::NotDeployed, format!("{subject} is not published: {reason}"))
                    .in_family(format!("files are not published: {reason}"))
            }
            _ if self.is_untracked(path) => {
                let message = format!(
                    "{subject} is on disk and not in the commit: it was not added, is ignored, or lies outside the repository"
                );
                Fault::new(Rule::UntrackedTarget, message)
            }
            Answer::NoIndex(folder) => {
                let message =
                    format!("{subject} is a folder with no index page{}", self.near_index(folder));
                let guess = self.guess_form(path);
                return Miss { fault: Fault::new(Rule::MissingIndex, message), guess };
            }
            _ => {
                let message = match response.answer {
                    Answer::Refused(status) => {
                        format!("a rule answers {shown} with status {status}")
                    }
                    Answer::Fallback => {
                        format!("{subject} does not exist, and only a site-wide rule answers it")
                    }
                    Answer::Shell(_) => {
                        format!("{shown} does not exist, and a rewrite answers it with a page")
                    }
                    _ => format!("{subject} does not exist"),
                };
                let family = self.missing_folder(end.unwrap_or(path));
                let family =
                    family.map(|folder| format!("the folder {} does not exist", self.show(folder)));
                let fault = Fault { family, ..Fault::new(Rule::MissingTarget, message) };
                return Miss { fault, guess: self.guess_from_path(path) };
            }
        };
        Miss { fault, guess: None }
    }

    fn misspelled(&self, path: &[u8]) -> Option<Miss> {
        let mut variants = served_variants(self.deployment, path);
        let same_case = |variant: &Vec<u8>| differ_only_in_normal_form(variant, path);
        let (rule, difference) = if variants.iter().any(same_case) {
            variants.retain(same_case);
            (Rule::UnicodeMismatch, "Unicode normal form")
        } else {
            (Rule::CaseMismatch, "letter case")
        };
        let names: Vec<_> = variants.iter().map(|variant| self.show(variant)).collect();
        let message =
            format!("{} differs in {difference} from {}", self.show(path), names.join(" and "));
        let fault = Fault { certain: variants.len() == 1, ..Fault::new(rule, message) };
        let guess = Guess { path: variants.into_iter().next()?, reason: Reason::Form, hint: None };
        Some(Miss { fault, guess: Some(guess) })
    }

    fn is_untracked(&self, path: &[u8]) -> bool {
        let Deployment { site, host, working_tree, .. } = self.deployment;
        // While it waits for parallel work, a worker takes other jobs, and one of those could wait
        // for this very listing. So the listing gets a thread and a pool of its own.
        let list = || {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().ok()?;
            let listing = || pool.install(|| Site::list(Arc::new(Disk), site.root()).ok());
            std::thread::scope(|scope| scope.spawn(listing).join().ok()?)
        };
        let on_disk = working_tree.as_ref().and_then(|tree| tree.get_or_init(list).as_ref());
        on_disk.is_some_and(|disk| matches!(host.request(disk, path, "").answer, Answer::File(_)))
    }

    fn near_index(&self, folder: FolderId) -> String {
        let folder = self.deployment.site.folder(folder);
        let names = [&b"index.html"[..], b"index.htm"];
        match names.iter().find_map(|name| folder.children_like(name).next()) {
            Some(child) => format!("; rename its {} to index.html", readable(child.name())),
            None => String::new(),
        }
    }

    /// The topmost folder on the way to `path` that the site does not have.
    fn missing_folder<'p>(&self, path: &'p [u8]) -> Option<&'p [u8]> {
        let site = &self.deployment.site;
        let (mut folder, mut start) = (FolderId::ROOT, 0);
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
}
