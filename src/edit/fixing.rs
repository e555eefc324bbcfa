//! `--fix`: turns suggestions into edits, checks again, and repeats until nothing changes.
//! An edit that breaks a working link is taken back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::guard::EditGuard;
use super::lock::EditLock;
use super::moving::refuse_if_unfinished;
use super::plan::{EditPlan, FilePatch};
use super::verify::{LinkId, Verifier, broken_links};
use crate::check::Check;
use crate::model::{Edit, Notice, Safety, interrupt, paths};
use crate::{Error, Failure, Finding, Report, Rule};

/// Each round can uncover a further fault, such as an import in a module that now loads.
const MOST_ROUNDS: usize = 100;
const BREAKS_A_LINK: &str = "a fix would break a link that works";

/// Which suggestions become fixes.
pub(crate) struct FixPolicy<'a> {
    /// The least sure kind of suggestion that is applied.
    pub safety: Safety,
    /// If there are source folders, a built page is fixed only together with its source, since the
    /// next build would undo the fix.
    pub sources: &'a [PathBuf],
    /// Gives the check's report, with each finding traced to its source.
    pub traced: &'a dyn Fn(&Check<'_>) -> Report,
}

/// The edits for one finding, which are made together or not at all.
struct Fix {
    finding: Finding,
    in_page: Edit,
    in_source: Option<Edit>,
}

impl Fix {
    fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.in_source.iter().chain([&self.in_page])
    }

    /// The file that a person would edit.
    fn written_file(&self) -> &Path {
        &self.in_source.as_ref().unwrap_or(&self.in_page).file.path
    }

    /// The link that a person would edit. Several fixes can share it, and are tried together.
    fn written_link(&self) -> (PathBuf, usize) {
        let edit = self.in_source.as_ref().unwrap_or(&self.in_page);
        (edit.file.path.clone(), edit.span.start)
    }
}

/// The fixes that were tried on the overlay and broke nothing. They are not written yet.
pub(crate) struct FixPlan {
    pub edits: EditPlan,
    fixes: Vec<Fix>,
    /// Why other fixes were left out.
    pub notices: Vec<Notice>,
}

/// The fixes that are not made.
#[derive(Default)]
struct RejectedFixes {
    /// The links whose fix was tried and taken back.
    taken_back: HashSet<LinkId>,
    /// Each file that has such a fix, with the reason for the notice.
    reasons: BTreeSet<(PathBuf, String)>,
    /// How many links a round may edit. It is set when a round breaks a link that it did not edit,
    /// and halved until the fix that does so is found.
    batch_limit: Option<usize>,
}

impl RejectedFixes {
    fn keep_one_batch(&self, fixes: &mut Vec<Fix>) {
        let Some(limit) = self.batch_limit else { return };
        let links = BTreeSet::from_iter(fixes.iter().map(Fix::written_link));
        let batch = BTreeSet::from_iter(links.into_iter().take(limit));
        fixes.retain(|fix| batch.contains(&fix.written_link()));
    }
}

/// Works out all fixes, round by round. Afterwards `check` shows the site with the fixes, which
/// lie on its overlay. Nothing is written.
pub(crate) fn plan_fixes(check: &mut Check<'_>, policy: &FixPolicy<'_>) -> Result<FixPlan, Error> {
    let edits = EditPlan::new(check.overlay.clone());
    let mut plan = FixPlan { edits, fixes: Vec::new(), notices: Vec::new() };
    let mut rejected = RejectedFixes::default();
    for round in 0.. {
        let findings = wanted_findings(check, policy);
        let wanted = findings.len();
        let mut fixes: Vec<_> = findings.into_iter().filter_map(|it| fix_of(it, policy)).collect();
        let untraced = wanted - fixes.len();
        fixes.retain(|fix| !rejected.taken_back.contains(&LinkId::of(&fix.finding)));
        let patches = allowed_patches(check, policy, &mut fixes, &mut rejected);
        if patches.is_empty() {
            if untraced > 0 {
                plan.notices.push(Notice::NotFixedInSources { links: untraced });
            }
            break;
        }
        if round == MOST_ROUNDS {
            plan.notices.push(Notice::FixesUnfinished { rounds: MOST_ROUNDS });
            break;
        }
        plan.try_round(check, fixes, patches, &mut rejected)?;
    }
    if let Some(crawl) = &check.setup.options.crawl {
        plan.edits.never_write_in(&crawl.origin_folder);
    }
    let current = paths::current_folder();
    for (path, reason) in rejected.reasons {
        plan.notices.push(Notice::NotFixed { file: paths::relative(&path, &current), reason });
    }
    Ok(plan)
}

/// The findings whose suggestion the policy allows, in the order of the report.
fn wanted_findings(check: &Check<'_>, policy: &FixPolicy<'_>) -> Vec<Finding> {
    let mut findings: Vec<_> =
        check.link_findings().filter(|it| is_wanted(it, policy)).cloned().collect();
    // Only a report knows whether a finding is old, and which source it has. A link's source may
    // show a fix that the built page does not.
    let needs_report =
        !policy.sources.is_empty() || check.setup.options.since.is_some() && !findings.is_empty();
    if !needs_report || check.link_findings().next().is_none() {
        findings.sort_by(|a, b| (a.file(), a.link_number).cmp(&(b.file(), b.link_number)));
        return findings;
    }
    (policy.traced)(check).findings.into_iter().filter(|it| is_wanted(it, policy)).collect()
}

/// With `--since`, old faults are left alone, so that a change gains no edits that it did not cause.
fn is_wanted(finding: &Finding, policy: &FixPolicy<'_>) -> bool {
    let suggestion = finding.diagnosis.suggestion.as_ref();
    !finding.is_old && suggestion.is_some_and(|suggestion| suggestion.safety <= policy.safety)
}

/// The edits that apply the finding's suggestion. `None` if there are source folders, and the link
/// was not traced to one certain place in them.
fn fix_of(finding: Finding, policy: &FixPolicy<'_>) -> Option<Fix> {
    let written = finding.written.as_ref()?;
    let in_page = Edit {
        file: finding.origin.content.clone()?,
        span: written.span.clone(),
        syntax: written.syntax,
        old: finding.href()?.to_owned(),
        new: finding.suggestion()?.to_owned(),
        restores_text: false,
    };
    if policy.sources.is_empty() {
        return Some(Fix { finding, in_page, in_source: None });
    }
    let source = finding.source.as_ref()?;
    // The generator may add the prefix itself, and the link would then have it twice.
    if !source.certain || finding.rule() == Rule::MissingPrefix {
        return None;
    }
    let in_source = Edit {
        file: source.content.clone(),
        span: source.written.span.clone(),
        syntax: source.written.syntax,
        old: source.href.clone(),
        new: source.suggestion.clone()?,
        restores_text: false,
    };
    let is_own_source = in_source.file.path == in_page.file.path;
    Some(Fix { finding, in_page, in_source: (!is_own_source).then_some(in_source) })
}

/// The patch for each file. A fix of which the guard refuses any part is taken out of `fixes`.
fn allowed_patches(
    check: &Check<'_>,
    policy: &FixPolicy<'_>,
    fixes: &mut Vec<Fix>,
    rejected: &mut RejectedFixes,
) -> BTreeMap<PathBuf, FilePatch> {
    if fixes.is_empty() {
        return BTreeMap::new();
    }
    let guard = EditGuard::new(check, policy.sources);
    loop {
        let guarded = guard.review(fixes.iter().flat_map(Fix::edits));
        if guarded.refusals.is_empty() {
            let allowed = fixes.len();
            rejected.keep_one_batch(fixes);
            if fixes.len() == allowed {
                return guarded.patches;
            }
        }
        for (path, refusal) in &guarded.refusals {
            rejected.reasons.insert((path.clone(), refusal.reason.to_string()));
        }
        fixes.retain(|fix| {
            !fix.edits().any(|edit| {
                guarded.refusals.get(&edit.file.path).is_some_and(|refusal| refusal.covers(edit))
            })
        });
    }
}

/// The fixes of a round that must be taken back, each with the reason. `after` is the check
/// with all the fixes applied.
/// `None` if only links that were not edited broke, so that the bad fix is not known.
fn bad_fixes<'f>(
    verifier: &Verifier,
    after: &Check<'_>,
    fixes: &'f [Fix],
) -> Option<Vec<(&'f Fix, &'static str)>> {
    const STILL_BROKEN: &str = "a link would not work at its target's new path either";
    let new_breaks: HashSet<_> = verifier.new_breaks(after).into_iter().map(stored_link).collect();
    let still_broken: HashSet<_> = broken_links(after).map(LinkId::of).collect();
    let mut bad = Vec::new();
    for fix in fixes {
        let finding = &fix.finding;
        if new_breaks.contains(&stored_link(finding))
            || verifier.has_changed_link_count(after, finding)
        {
            bad.push((fix, BREAKS_A_LINK));
        } else if finding.diagnosis.problem.follows_change()
            && still_broken.contains(&LinkId::of(finding))
        {
            // The edit would only hide where the link pointed.
            bad.push((fix, STILL_BROKEN));
        }
    }
    (!bad.is_empty() || new_breaks.is_empty()).then_some(bad)
}

/// Unlike a [`LinkId`], this is the same at all URLs of a file that symbolic links lead to.
fn stored_link(finding: &Finding) -> Option<(&Path, usize)> {
    Some((&finding.origin.content.as_ref()?.path, finding.link_number))
}

impl FixPlan {
    /// Applies the fixes to the overlay. If any is bad, all are taken back, and the next round
    /// tries the others again. If the bad one is not known, it tries half of them.
    fn try_round(
        &mut self,
        check: &mut Check<'_>,
        fixes: Vec<Fix>,
        patches: BTreeMap<PathBuf, FilePatch>,
        rejected: &mut RejectedFixes,
    ) -> Result<(), Error> {
        let verifier = Verifier::new(check, HashMap::default());
        let changed: Vec<_> = patches.keys().cloned().collect();
        for (path, patch) in patches {
            self.edits.add(&path, patch);
        }
        check.refresh(&changed)?;
        let links = HashSet::from_iter(fixes.iter().map(Fix::written_link)).len();
        let bad = match bad_fixes(&verifier, check, &fixes) {
            Some(bad) if bad.is_empty() => {
                self.fixes.extend(fixes);
                return Ok(());
            }
            Some(bad) => bad,
            None if links > 1 => {
                rejected.batch_limit = Some(links / 2);
                Vec::new()
            }
            None => {
                rejected.batch_limit = None;
                fixes.iter().map(|fix| (fix, BREAKS_A_LINK)).collect()
            }
        };
        for (fix, reason) in bad {
            rejected.taken_back.insert(LinkId::of(&fix.finding));
            rejected.reasons.insert((fix.written_file().to_owned(), reason.to_owned()));
        }
        for path in &changed {
            self.edits.undo(path);
        }
        check.refresh(&changed)
    }

    /// How many of the report's findings the plan fixes.
    pub(crate) fn count_in(&self, report: &Report) -> usize {
        if self.fixes.is_empty() {
            return 0;
        }
        let fixed: HashSet<_> = self.fixes.iter().map(|fix| LinkId::of(&fix.finding)).collect();
        let at_links = report.findings.iter().filter(|finding| finding.written.is_some());
        at_links.filter(|finding| fixed.contains(&LinkId::of(finding))).count()
    }

    /// Writes the files. Returns the findings that are fixed, and the files that were not written.
    pub(crate) fn write(
        &self,
        check: &mut Check<'_>,
        _lock: &EditLock,
    ) -> Result<(Vec<Finding>, Vec<Failure>), Error> {
        if !self.fixes.is_empty() {
            refuse_if_unfinished(check.deployment.site().root())?;
        }
        let failed = self.write_sources_then_pages();
        if !failed.is_empty() {
            check.refresh(&Vec::from_iter(failed.keys().cloned()))?;
        }
        let fixed = self
            .fixes
            .iter()
            .filter(|fix| fix.edits().all(|edit| !failed.contains_key(&edit.file.path)))
            .map(|fix| fix.finding.clone());
        let root = check.deployment.site().root();
        let failures = failed.iter().map(|(path, cause)| {
            Failure::new(paths::relative(path, root), format_args!("not fixed: {cause}"))
        });
        Ok((fixed.collect(), failures.collect()))
    }

    /// A built page is written only once its source is. Returns why each failed file failed.
    fn write_sources_then_pages(&self) -> BTreeMap<PathBuf, String> {
        let _finish_before_ctrl_c = interrupt::guard();
        let source_edits = self.fixes.iter().filter_map(|fix| fix.in_source.as_ref());
        let is_source: HashSet<_> = source_edits.map(|edit| edit.file.path.as_path()).collect();
        let (sources, mut pages): (Vec<_>, Vec<_>) =
            self.edits.edited_files().partition(|path| is_source.contains(path));
        let mut failed = self.edits.write(&sources);
        for fix in &self.fixes {
            if fix.in_source.as_ref().is_some_and(|edit| failed.contains_key(&edit.file.path)) {
                let page = &fix.in_page.file.path;
                self.edits.overlay.clear(page);
                failed.entry(page.clone()).or_insert("its source could not be written".to_owned());
            }
        }
        pages.retain(|path| !failed.contains_key(*path));
        failed.extend(self.edits.write(&pages));
        failed
    }
}
