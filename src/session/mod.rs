//! One run of linkproof, from its settings to its report: check, trace to the sources, fix or move,
//! and apply the baseline. The library and the command line both come in here. Nothing here prints.

mod baseline;
mod fixing;
mod listing;
mod live;
mod merge;
mod moving;
mod old_errors;
mod outside_inputs;
mod subject;

use std::path::PathBuf;

pub(crate) use self::baseline::BaselineFile;
pub(crate) use self::fixing::EditMode;
pub(crate) use self::listing::list_links;
pub(crate) use self::live::{FindingChanges, LiveCheck};
pub(crate) use self::old_errors::notice_if_most_errors_are_old;
pub(crate) use self::outside_inputs::OutsideInputs;
pub(crate) use self::subject::{CheckSubject, RootOrigin, SubjectChoice};
use crate::check::rendered::Browsing;
use crate::check::{Check, CheckSetup};
use crate::edit::{self, EditPlan};
use crate::model::{Notice, Prober, Safety};
use crate::{Error, Finding, Options, Report, project, sources};

/// Checks the links of a built site, or of Markdown as it is written. It reads files, and neither
/// writes nor uses the network.
///
/// # Errors
///
/// If nothing can be checked: the folder is missing or has no pages, or a setting or a host's
/// config file is malformed. A single unreadable file is a [`Failure`](crate::Failure) in the
/// report instead.
pub fn check(options: &Options) -> Result<Report, Error> {
    let CheckSubject { root, files, .. } = CheckSubject::folder(&options.root, options.markdown)?;
    let settings = SessionSettings::new(Options { root, files, ..options.clone() });
    let session = Session::new(&settings, None, None)?;
    Ok(session.check(EditMode::Skip, &())?.report)
}

/// What a session checks, and what it does with the findings.
pub(crate) struct SessionSettings {
    pub options: Options,
    /// The site is a server's. The caller crawls it from this URL, and puts the result in `options`.
    pub start_url: Option<url::Url>,
    /// The folders that findings are traced to: absolute, without symbolic links.
    pub sources: Vec<PathBuf>,
    pub baseline: Option<BaselineFile>,
    /// The least sure kind of suggestion that a fix or a move applies.
    pub safety: Safety,
    /// Remarks on these settings, which each report repeats.
    pub notices: Vec<Notice>,
}

impl SessionSettings {
    fn new(options: Options) -> Self {
        Self {
            options,
            start_url: None,
            sources: Vec::new(),
            baseline: None,
            safety: Safety::Safe,
            notices: Vec::new(),
        }
    }
}

pub(crate) struct Session<'a> {
    settings: &'a SessionSettings,
    setup: CheckSetup<'a>,
    /// Remarks from reading the baseline.
    notices: Vec<Notice>,
}

/// All that a session has to show.
pub(crate) struct SessionOutcome<'a> {
    pub report: Report,
    /// The findings that were fixed, if fixes were written.
    pub fixed: Option<Vec<Finding>>,
    /// The edits, if they were only planned.
    pub planned: Option<EditPlan>,
    /// Held so that the caller decides when it is freed, which takes a while for a large site.
    _check: Check<'a>,
}

impl<'a> Session<'a> {
    /// Other sites are asked only with a `prober`, and pages are run only with `browsing`.
    pub(crate) fn new(
        settings: &'a SessionSettings,
        prober: Option<&'a dyn Prober>,
        browsing: Option<Browsing>,
    ) -> Result<Self, Error> {
        let mut setup = CheckSetup::new(&settings.options)?;
        setup.prober = prober;
        setup.browsing = browsing;
        let mut session = Self { settings, setup, notices: Vec::new() };
        session.read_baseline()?;
        Ok(session)
    }

    /// The check's report, with each finding traced to its source.
    fn traced_report(&self, check: &Check<'_>) -> Report {
        let mut report = check.report();
        let storage = check.overlay.over(project::working_files(&self.settings.options));
        let encoding = check.deployment.reading.encoding;
        sources::trace(&mut report, &storage, &self.settings.sources, encoding);
        report
    }

    /// Adds the session's own notices, and takes out the findings that the baseline accepts.
    fn finish_report(&self, check: &Check<'_>, report: &mut Report) -> Result<(), Error> {
        report
            .notices
            .splice(..0, edit::moving::notice_if_unfinished(check.deployment.site().root()));
        report.notices.extend_from_slice(&self.settings.notices);
        report.notices.extend_from_slice(&self.notices);
        if let Some(prober) = self.setup.prober {
            report.notices.extend(prober.notices());
        }
        self.apply_baseline(check, report)
    }
}
