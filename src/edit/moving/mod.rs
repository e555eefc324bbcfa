//! `--move`: renames a file or a folder, and rewrites every link that this would break.
//! The whole move is tried on an overlay, and is refused unless all of it works there.

mod change;
mod journal;
mod links;
mod relocation;

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashSet;
use rayon::prelude::*;

pub(crate) use self::journal::finish_interrupted;
use self::links::{Left, Rewrites};
pub(crate) use self::relocation::Move;
use self::relocation::Relocation;
use super::draft::{self, Draft};
use crate::check::{self, Check, public_address};
use crate::diagnose::Fault;
use crate::links::{Document, open};
use crate::model::{Edit, Notice, Problem, Safety, Suspicion, encode_path, paths};
use crate::project::{Deployment, History};
use crate::site::{Buffer, Overlay};
use crate::{Error, Options, Report};

/// A rewritten redirect or table of contents changes how other links resolve, so the plan is made again.
const ROUNDS: usize = 4;
const REDIRECTS_SHOWN: usize = 20;
const PLACES_SHOWN: usize = 5;

/// A move that works on the overlay.
pub(crate) struct Moved<'a> {
    pub request: &'a Move,
    /// The site as it will be.
    pub check: Check<'a>,
    /// The changed files, by the paths that they have before the move.
    pub draft: Draft,
    /// The files that move, each with its new path.
    pub files: BTreeMap<PathBuf, PathBuf>,
    pub links: usize,
    notices: Vec<Notice>,
    left: Vec<Left>,
}

/// With a `safety` that allows guesses, text that only may be a link is rewritten too.
pub(crate) fn plan<'a>(
    mut before: Check<'a>,
    request: &'a Move,
    safety: Safety,
) -> Result<Moved<'a>, Error> {
    request.validate(&before.deployment)?;
    before.add_skipped();
    if let Some(failure) = before.graph.nodes().find_map(|node| node.failure.as_ref()) {
        let cause = format_args!(
            "{}, so its links cannot be rewritten; nothing is moved",
            failure.message()
        );
        return Err(Error::in_file(
            &before.deployment.site().root().join(failure.file().unwrap_or_default()),
            cause,
        ));
    }
    let (old, options) = (&before.deployment, before.setup.options);
    let deploy = |overlay: &Overlay| check::deploy(overlay, old.site().root(), options);
    let mut draft = Draft::new(&before.overlay.moving(&request.from, &request.to));
    // Until the links are rewritten, they are no evidence of the site's address.
    let base_url =
        Some(old.own.base_url.to_string()).filter(|url| url != "/").or(options.base_url.clone());
    let mut new =
        check::deploy(&draft.overlay, old.site().root(), &Options { base_url, ..options.clone() })?;
    let (mut rewrites, mut applied) = (Rewrites::default(), Vec::new());
    for _ in 0..ROUNDS {
        rewrites = links::rewrites(&before, &Relocation::new(request, old, &new), safety)?;
        if rewrites.edits == applied {
            if applied.is_empty() {
                new = deploy(&draft.overlay)?;
            }
            break;
        }
        draft = draft_of(&before, request, &rewrites.edits)?;
        applied.clone_from(&rewrites.edits);
        new = deploy(&draft.overlay)?;
        if !draft.paths().any(|path| old.is_shaped_by(path)) {
            break;
        }
    }
    if let Some(refusal) = rewrites.refusals.into_iter().next() {
        return Err(refusal);
    }

    let relocation = Relocation::new(request, old, &new);
    let mut notices = rewrites.notices;
    notices.extend(redirects(&relocation).into_iter().filter(|_| !old.is_markdown_only));
    let pairs: Vec<_> = relocation.moved_files().collect();
    let history = History::new(
        pairs.iter().map(|&(file, moved)| (old.site().path(file), Some(new.site().path(moved)))),
    );
    let files = pairs
        .iter()
        .map(|&(file, moved)| (old.site().real_path(file), new.site().real_path(moved)))
        .collect();
    let check = Check::of(before.setup, draft.overlay.clone(), new.with_history(history), &());
    refuse_new_breaks(&before, &check)?;
    Ok(Moved { request, check, draft, files, links: applied.len(), notices, left: rewrites.left })
}

fn draft_of(before: &Check<'_>, request: &Move, edits: &[Edit]) -> Result<Draft, Error> {
    let pinned = before.pinned_files();
    let files: Vec<Vec<&Edit>> = edits
        .chunk_by(|a, b| a.file.path == b.file.path)
        .map(|edits| edits.iter().collect())
        .collect();
    let rewrite = |edits: &Vec<&Edit>| {
        let path = &edits[0].file.path;
        let refusal = |reason: &str| {
            Error::in_file(path, format_args!("a link must change, and {reason}; nothing is moved"))
        };
        match draft::rewrite(&before.overlay, edits, before.encoding_at(path)) {
            _ if pinned.contains(path) => {
                Err(refusal("a page pins the file's content with `integrity`"))
            }
            Ok(rewritten) if rewritten.impossible.is_empty() => Ok((path.clone(), rewritten)),
            Ok(_) => Err(refusal(
                "it cannot be written in a way that is right wherever the file is used",
            )),
            Err(reason) => Err(refusal(&reason)),
        }
    };
    let mut draft = Draft::new(&before.overlay.moving(&request.from, &request.to));
    for rewritten in files.par_iter().map(rewrite).collect::<Vec<_>>() {
        let (path, rewritten) = rewritten?;
        draft.add(&path, rewritten);
    }
    Ok(draft)
}

/// The last proof: the check of the moved site finds no broken link that was sound before.
fn refuse_new_breaks(before: &Check<'_>, after: &Check<'_>) -> Result<(), Error> {
    let is_break = |finding: &&crate::Finding| {
        !finding.diagnosis.problem.is_advice()
            && !matches!(finding.diagnosis.problem, Problem::SuspectPath { .. })
    };
    let broken: HashSet<_> = before
        .link_findings()
        .filter(is_break)
        .map(|finding| (finding.file(), finding.link_number))
        .collect();
    let is_new = |finding: &&crate::Finding| {
        let former =
            after.deployment.history().former_path(format!("/{}", finding.file()).as_bytes());
        let former = former.map(|path| crate::model::readable(&path[1..]));
        !broken.contains(&(former.as_deref().unwrap_or(finding.file()), finding.link_number))
    };
    let Some(finding) = after.link_findings().filter(is_break).find(is_new) else { return Ok(()) };
    let cause = format!(
        "the move would break `{}`: {}; nothing is moved",
        finding.href().unwrap_or_default(),
        finding.message()
    );
    Err(Error::in_file(&after.deployment.site().root().join(finding.file()), cause))
}

/// What keeps the links from other sites working, in the host's syntax. Pages come first.
fn redirects(relocation: &Relocation<'_>) -> Vec<Notice> {
    let Relocation { old, new, .. } = relocation;
    let mut files: Vec<_> = relocation
        .moved_files()
        .filter(|&(file, _)| old.own.host.publishes(old.site(), file))
        .collect();
    files.sort_by_cached_key(|&(file, _)| (!old.is_page(file), old.site().path(file)));
    let url = |deployment: &Deployment, file| {
        encode_path(&deployment.own.base_url.url_path(&public_address(deployment, file)))
    };
    let urls: Vec<_> = files
        .into_iter()
        .map(|(file, moved)| (url(old, file), url(new, moved)))
        .filter(|(from, to)| from != to)
        .collect();
    let advice = |(from, to): &(String, String)| Notice::RedirectAdvice {
        from: from.clone(),
        advice: new.own.host.redirect_advice(from, to),
    };
    let more = urls.len().checked_sub(REDIRECTS_SHOWN).filter(|&more| more > 0);
    let more = more.map(|files| Notice::MoreRedirects { files });
    urls.iter().take(REDIRECTS_SHOWN).map(advice).chain(more).collect()
}

impl Moved<'_> {
    /// The report of the moved site. Text that named a moved file and was left alone is an error in it.
    pub(crate) fn report(&mut self) -> Result<Report, Error> {
        let (check, mut report) = (&self.check, self.check.report());
        report.notices.extend_from_slice(&self.notices);
        let mut named = Vec::new();
        for left in self.left.chunk_by(|a, b| a.file == b.file) {
            let Some(node) = check
                .graph
                .node(left[0].file)
                .filter(|node| matches!(node.document, Document::File(..)))
            else {
                continue;
            };
            let placed = open(
                &check.deployment,
                node.document,
                &node.loaders,
                &mut Buffer::default(),
                |opened| {
                    let problem = |left: &Left| {
                        let link = opened
                            .found
                            .hints
                            .iter()
                            .chain(&opened.found.inert)
                            .nth(left.number)?;
                        let problem = Problem::SuspectPath {
                            path: left.target.clone(),
                            suspicion: Suspicion::WasServed,
                        };
                        Some((
                            link,
                            Fault::guessed(problem, left.suggestion.clone())
                                .describe(Some(link.href.to_string()), Some(left.target.clone())),
                        ))
                    };
                    check.findings_at(opened, left.iter().filter_map(problem))
                },
            );
            named.extend(placed.unwrap_or_default());
        }
        let place = |finding: &crate::Finding| {
            (finding.file().to_owned(), finding.line(), finding.column())
        };
        let places: HashSet<_> = named.iter().map(place).collect();
        if !named.is_empty() {
            let places_left = named
                .iter()
                .map(|finding| format!("{}:{}", finding.file(), finding.line().unwrap_or(1)));
            report
                .notices
                .push(Notice::MoveLeftText { places: places_left.take(PLACES_SHOWN).collect() });
            report.findings.retain(|finding| !places.contains(&place(finding)));
            report.findings.extend(named);
            report.findings.sort_by_cached_key(place);
        }
        if let Some(baseline) = check
            .setup
            .filter
            .baseline
            .as_ref()
            .and_then(|baseline| baseline.after_move(check, &report))
        {
            self.draft.replace(&paths::absolute(&baseline.path), baseline.text().into_bytes())?;
        }
        Ok(report)
    }

    /// Writes the files and renames. If a step fails, all are put back.
    pub(crate) fn write(&self) -> Result<(), Error> {
        journal::carry_out(self.check.deployment.site().root(), self.request, &self.draft)
    }
}
