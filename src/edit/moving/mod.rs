//! `--move`: renames a file or a folder, and rewrites every link that this would break.
//! The whole move is tried on an overlay, and is refused unless all of it works there.
//!
//! 1. `links` rewrites the links that the check reads, and `change` finds the text for each.
//! 2. `other_links` rewrites those in layouts, front matter and other files that it does not read.
//! 3. `search` looks through all text for the old path, and names what is left.
//! 4. `journal` writes the files.

mod candidates;
mod change;
mod ignored;
mod journal;
mod leftovers;
mod links;
mod loaders;
mod other_links;
mod published;
mod readings;
mod redirects;
mod relocation;
mod request;
mod search;
mod spellings;
mod symlinks;
mod texts;
mod unjudged;
mod unread;

use std::fmt;
use std::path::Path;

pub(crate) use self::journal::{finish_interrupted, notice_if_unfinished, refuse_if_unfinished};
use self::leftovers::Leftover;
use self::links::{RewritePolicy, Rewrites};
use self::relocation::Relocation;
pub(crate) use self::request::Move;
use self::spellings::{EarlierSpellings, Respelling};
use super::guard::{EditGuard, baseline_patch};
use super::lock::EditLock;
use super::plan::EditPlan;
use super::verify::Verifier;
use crate::check::{Check, deploy};
use crate::model::{Edit, Notice, Problem, Safety, paths};
use crate::project::Deployment;
use crate::{Error, Finding, Options, Report};

/// A rewritten redirect or table of contents changes how other links resolve, so the links are
/// worked out again, at most this often. If that is too few, the verifier refuses the move.
const MOST_ROUNDS: usize = 4;

/// A move that works on the overlay.
pub(crate) struct MovePlan<'a> {
    request: &'a Move,
    /// The site as it will be.
    pub check: Check<'a>,
    pub edits: EditPlan,
    pub rewritten_links: usize,
    notices: Vec<Notice>,
    leftovers: Vec<Leftover>,
    /// The errors for the old path in text that is no link.
    stale_paths: Vec<Finding>,
    respellings: Vec<Respelling>,
}

/// The error for a move that is not begun.
fn refusal(path: &Path, cause: impl fmt::Display) -> Error {
    Error::in_file(path, format_args!("{cause}; nothing is moved"))
}

/// With a `safety` that allows guesses, text that only may be a link is rewritten too.
pub(crate) fn plan<'a>(
    mut before: Check<'a>,
    request: &'a Move,
    safety: Safety,
) -> Result<MovePlan<'a>, Error> {
    request.validate(&before.deployment, before.setup.options)?;
    let mut notices = Vec::from_iter(ignored::check_ignore_rules(request)?);
    before.add_skipped();
    unread::refuse_unknown_links(&before, request)?;
    let earlier = EarlierSpellings::for_undoing(before.deployment.site().root(), request);
    let policy = RewritePolicy { safety, earlier };
    let SettledMove { mut edits, new, rewrites } = settle_links(&before, request, &policy)?;
    let rewritten_links = rewrites.count_links();
    let Rewrites { respellings, leftovers, refusal, unjudged, awaiting, .. } = rewrites;
    if let Some(refusal) = refusal {
        return Err(refusal);
    }

    let relocation = Relocation::new(request, &before.deployment, &new);
    notices.extend(redirects::advice(&relocation));
    notices.extend(notices_of_other_pages(&relocation));
    edits.new_paths = relocation.new_disk_paths();
    let verifier = Verifier::new(&before, relocation.old_labels());
    let history = relocation.history();
    let check = Check::of(before.setup, edits.overlay.clone(), new.with_history(history), &());
    refuse_new_breaks(&verifier, &check, &awaiting)?;

    let relocation = Relocation::new(request, &before.deployment, &check.deployment);
    let found = search::search(&check, &relocation, request, &respellings)?;
    if !unjudged.is_empty() {
        notices.push(Notice::MoveLeftUnjudgedLinks { places: unjudged });
    }
    if !found.in_prose.is_empty() {
        notices.push(Notice::MoveLeftProse { places: found.in_prose });
    }
    if !found.unread.is_empty() {
        notices.push(Notice::MoveDidNotSearch { files: found.unread });
    }
    let stale_paths = found.findings;
    Ok(MovePlan {
        request,
        check,
        edits,
        rewritten_links,
        notices,
        leftovers,
        stale_paths,
        respellings,
    })
}

/// About the pages that the move changes without a link to show it.
fn notices_of_other_pages(relocation: &Relocation<'_>) -> impl Iterator<Item = Notice> {
    let [dropped, translations] = [relocation.dropped_files(), relocation.translations_that_stay()]
        .map(|files| {
            let mut labels = Vec::from_iter(files.iter().map(|it| relocation.new.label(it.new)));
            labels.sort();
            (!labels.is_empty()).then_some(labels)
        });
    let dropped = dropped.map(|files| Notice::MoveDropsFiles { files });
    dropped.into_iter().chain(translations.map(|files| Notice::MoveLeftTranslations { files }))
}

/// A move's edits, and the site that they give.
struct SettledMove {
    edits: EditPlan,
    new: Deployment,
    rewrites: Rewrites,
}

/// Works out the links' new texts, until applying them changes nothing more.
fn settle_links(
    before: &Check<'_>,
    request: &Move,
    policy: &RewritePolicy,
) -> Result<SettledMove, Error> {
    let old = &before.deployment;
    let options = before.setup.options;
    let root = old.site().root();
    let mut edits = guarded_plan(before, request, &[])?;
    let mut new = deploy(&edits.overlay, root, &with_known_address(old, options))?;
    let mut rewrites = Rewrites::default();
    for round in 0..MOST_ROUNDS {
        let applied = rewrites.edits;
        let relocation = Relocation::new(request, old, &new);
        if let Some(generator) = relocation.stranded_generator() {
            let cause = format_args!(
                "{generator} would find none of its pages; rename the folder in its config and on \
                 disk, which changes no link inside it"
            );
            return Err(refusal(&request.from, cause));
        }
        rewrites = Rewrites::merged([
            links::rewrites(before, &relocation, policy)?,
            other_links::rewrites(before, &relocation, policy),
        ]);
        if round > 0 && rewrites.edits == applied {
            break;
        }
        edits = guarded_plan(before, request, &rewrites.edits)?;
        new = deploy(&edits.overlay, root, options)?;
        if !edits.edited_files().any(|path| old.is_shaped_by(path)) {
            break;
        }
    }
    Ok(SettledMove { edits, new, rewrites })
}

/// The site's address is inferred from its links, which mislead until they are rewritten.
fn with_known_address(old: &Deployment, options: &Options) -> Options {
    let address = old.own.base_url.to_string();
    let base_url = if address == "/" { options.base_url.clone() } else { Some(address) };
    Options { base_url, ..options.clone() }
}

/// The plan that makes the move and all of the edits.
fn guarded_plan(before: &Check<'_>, request: &Move, edits: &[Edit]) -> Result<EditPlan, Error> {
    let guarded = EditGuard::new(before, &[]).review(edits.iter());
    if let Some((path, refused)) = guarded.refusals.first_key_value() {
        return Err(refusal(path, format_args!("a link must change, but {}", refused.reason)));
    }
    let mut plan = EditPlan::new(before.overlay.moving(&request.from, &request.to));
    for (path, patch) in guarded.patches {
        plan.add(&path, patch);
    }
    Ok(plan)
}

/// `awaiting` has the file and rank of each link that may break.
fn refuse_new_breaks(
    verifier: &Verifier,
    after: &Check<'_>,
    awaiting: &[(String, usize)],
) -> Result<(), Error> {
    // Text that only may be a link does not stop the move. The report names it.
    let mut breaks = verifier.new_breaks(after).into_iter().filter(|finding| {
        !awaiting
            .iter()
            .any(|(file, number)| file == finding.file() && *number == finding.link_number)
    });
    match breaks.find(|it| !matches!(it.diagnosis.problem, Problem::SuspectPath { .. })) {
        None => Ok(()),
        Some(finding) => Err(refusal(
            &after.deployment.site().root().join(finding.file()),
            format_args!(
                "the move would break `{}`: {}",
                finding.href().unwrap_or_default(),
                finding.message()
            ),
        )),
    }
}

impl MovePlan<'_> {
    /// The report of the moved site. The baseline's entries follow the findings in it.
    pub(crate) fn report(&mut self) -> Result<Report, Error> {
        let mut report = self.check.report();
        report.notices.extend_from_slice(&self.notices);
        leftovers::add_to_report(&self.check, &self.leftovers, &self.stale_paths, &mut report);
        let setup = self.check.setup;
        let baseline = setup.filter.baseline.as_ref();
        if let Some(baseline) = baseline.and_then(|it| it.after_move(&self.check, &report)) {
            let patch = baseline_patch(&baseline.path, setup.options, baseline.text().into_bytes())
                .map_err(|reason| refusal(&baseline.path, reason))?;
            self.edits.add(&paths::absolute(&baseline.path), patch);
        }
        Ok(report)
    }

    /// Writes the files and renames. If a step fails, all are put back.
    pub(crate) fn write(&mut self, _lock: &EditLock) -> Result<(), Error> {
        let root = self.check.deployment.site().root();
        journal::carry_out(root, self.request, &self.edits)?;
        self.request.remove_emptied_folders(root);
        spellings::record(root, self.request, std::mem::take(&mut self.respellings));
        Ok(())
    }
}
