//! `--move`: renames a file or a folder, and rewrites every link that this would break.
//! The whole move is tried on an overlay, and is refused unless all of it works there.

mod change;
mod ignored;
mod journal;
mod leftovers;
mod links;
mod loaders;
mod redirects;
mod relocation;
mod request;
mod unread;

use std::fmt;
use std::path::Path;

pub(crate) use self::journal::{finish_interrupted, notice_if_unfinished, refuse_if_unfinished};
use self::leftovers::Leftover;
use self::links::Rewrites;
use self::relocation::Relocation;
pub(crate) use self::request::Move;
use super::guard::{EditGuard, baseline_patch};
use super::lock::EditLock;
use super::plan::EditPlan;
use super::verify::Verifier;
use crate::check::{Check, deploy};
use crate::model::{Edit, Notice, Problem, Safety, paths};
use crate::project::Deployment;
use crate::{Error, Options, Report};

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
    let Settled { mut edits, new, rewrites } = settle_links(&before, request, safety)?;
    if let Some(refusal) = rewrites.refusal {
        return Err(refusal);
    }
    if rewrites.unjudged > 0 {
        notices.push(Notice::MoveLeftUnjudgedLinks { links: rewrites.unjudged });
    }

    let relocation = Relocation::new(request, &before.deployment, &new);
    notices.extend(redirects::advice(&relocation));
    edits.new_paths = relocation.new_disk_paths();
    let verifier = Verifier::new(&before, relocation.old_labels());
    let history = relocation.history();
    let check = Check::of(before.setup, edits.overlay.clone(), new.with_history(history), &());
    refuse_new_breaks(&verifier, &check)?;
    let rewritten_links = rewrites.count_links();
    Ok(MovePlan { request, check, edits, rewritten_links, notices, leftovers: rewrites.leftovers })
}

/// A move's edits, and the site that they give.
struct Settled {
    edits: EditPlan,
    new: Deployment,
    rewrites: Rewrites,
}

/// Works out the links' new texts, until applying them changes nothing more.
fn settle_links(before: &Check<'_>, request: &Move, safety: Safety) -> Result<Settled, Error> {
    let old = &before.deployment;
    let options = before.setup.options;
    let root = old.site().root();
    let mut edits = guarded_plan(before, request, &[])?;
    let mut new = deploy(&edits.overlay, root, &with_known_address(old, options))?;
    let mut rewrites = Rewrites::default();
    for round in 0..MOST_ROUNDS {
        let applied = rewrites.edits;
        rewrites = links::rewrites(before, &Relocation::new(request, old, &new), safety)?;
        if round > 0 && rewrites.edits == applied {
            break;
        }
        edits = guarded_plan(before, request, &rewrites.edits)?;
        new = deploy(&edits.overlay, root, options)?;
        if !edits.edited_files().any(|path| old.is_shaped_by(path)) {
            break;
        }
    }
    Ok(Settled { edits, new, rewrites })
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

fn refuse_new_breaks(verifier: &Verifier, after: &Check<'_>) -> Result<(), Error> {
    // Text that only may be a link does not stop the move. The report names it.
    let mut breaks = verifier.new_breaks(after).into_iter();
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
        leftovers::add_to_report(&self.check, &self.leftovers, &mut report);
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
    pub(crate) fn write(&self, _lock: &EditLock) -> Result<(), Error> {
        journal::carry_out(self.check.deployment.site().root(), self.request, &self.edits)
    }
}
