//! A check that is kept up to date while files change, for `--watch`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;

use super::{OutsideInputs, Session};
use crate::check::{Check, FrontMatters};
use crate::model::Progress;
use crate::{Error, Finding, Report};

pub(crate) struct LiveCheck<'a> {
    session: &'a Session<'a>,
    check: Check<'a>,
    front_matters: FrontMatters,
}

impl<'a> LiveCheck<'a> {
    pub(crate) fn start(session: &'a Session<'a>, progress: &dyn Progress) -> Result<Self, Error> {
        let started = SystemTime::now();
        let check = Check::new(&session.setup, progress)?;
        let front_matters = FrontMatters::of(&check.deployment, started);
        Ok(Self { session, check, front_matters })
    }

    /// Checks again what a change to these files can affect. False if that is nothing.
    pub(crate) fn update(&mut self, touched: &[PathBuf]) -> Result<bool, Error> {
        self.check.update(touched, &mut self.front_matters)
    }

    pub(crate) fn report(&self) -> Result<Report, Error> {
        let mut report = self.session.traced_report(&self.check);
        self.session.finish_report(&self.check, &mut report)?;
        Ok(report)
    }

    /// Where each folder of the site really is.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.check.deployment.site().folders().iter().map(|folder| folder.real_path())
    }

    pub(crate) fn outside_inputs(&self) -> OutsideInputs {
        OutsideInputs::of(&self.check.deployment)
    }
}

/// How the findings of two reports differ. A finding that only changed its line is in neither list.
pub(crate) struct FindingChanges {
    pub new: Vec<Finding>,
    pub gone: Vec<Finding>,
}

impl FindingChanges {
    pub(crate) fn between(before: &Report, now: &Report) -> Self {
        Self {
            new: difference(&now.findings, &before.findings),
            gone: difference(&before.findings, &now.findings),
        }
    }
}

/// The `findings` that `others` lack. Both lists are sorted by file.
fn difference(findings: &[Finding], others: &[Finding]) -> Vec<Finding> {
    let others_by_file: HashMap<&str, &[Finding]> =
        others.chunk_by(is_in_same_file).map(|in_file| (in_file[0].file(), in_file)).collect();
    let mut missing = Vec::new();
    for in_file in findings.chunk_by(is_in_same_file) {
        let others = others_by_file.get(in_file[0].file()).copied().unwrap_or_default();
        if was_not_scanned_again(in_file, others) {
            continue;
        }
        let mut unmatched: HashMap<_, usize> = HashMap::default();
        for other in others {
            *unmatched.entry((other.rule(), other.subject())).or_default() += 1;
        }
        for finding in in_file {
            match unmatched.get_mut(&(finding.rule(), finding.subject())) {
                Some(count) if *count > 0 => *count -= 1,
                _ => missing.push(finding.clone()),
            }
        }
    }
    missing
}

fn is_in_same_file(a: &Finding, b: &Finding) -> bool {
    Arc::ptr_eq(&a.origin, &b.origin) || a.file() == b.file()
}

/// A file that was not scanned again shares its diagnoses between both reports.
fn was_not_scanned_again(findings: &[Finding], others: &[Finding]) -> bool {
    findings.len() == others.len()
        && findings.iter().zip(others).all(|(a, b)| Arc::ptr_eq(&a.diagnosis, &b.diagnosis))
}
