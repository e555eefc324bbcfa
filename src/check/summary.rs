//! Gathers the findings, counts and notices of all documents into one report.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Check, coverage, files, wrong_model};
use crate::extract::ParserUsed;
use crate::model::{Notice, paths, readable};
use crate::project::{Deployment, Server};
use crate::{Failure, Report};

/// The report of a deployment before anything is checked.
pub(crate) fn empty_report(deployment: &Deployment) -> Report {
    let Server { site, host, base_url, .. } = &deployment.own;
    Report {
        root: site.root().to_owned(),
        base_url: Some(base_url.to_string()).filter(|url| deployment.base_url_given || url != "/"),
        prefix: readable(base_url.prefix()).into_owned(),
        host: host.name.to_string(),
        inferred: deployment.evidence.clone(),
        notices: deployment.notices.clone(),
        counts: Default::default(),
        readers: Default::default(),
        fixable: 0,
        findings: Vec::new(),
        failures: site
            .unreadable
            .iter()
            .map(|(path, cause)| Failure::new(paths::relative(path, site.root()), cause))
            .collect(),
    }
}

pub(super) fn report(check: &Check<'_>) -> Report {
    let Check { setup, deployment, .. } = check;
    let mut report = empty_report(deployment);
    report.counts.external_are_asked = check.setup.prober.is_some();
    if let Some(published) = &setup.published {
        published.check(check, &mut report);
    }
    let mut lists = Vec::new();
    let mut unchecked = BTreeMap::<_, usize>::new();
    let mut ignored_own = 0;
    let mut excused = 0;
    for node in check.checked_nodes() {
        report.counts.pages += usize::from(node.counts.is_page);
        report.counts.links += node.counts.links as usize;
        report.counts.external += node.counts.external as usize;
        match node.reader {
            ParserUsed::Scanner => *report.readers.entry(None).or_default() += 1,
            ParserUsed::Html5ever(reason) => *report.readers.entry(Some(reason)).or_default() += 1,
            ParserUsed::NotHtml => {}
        }
        report.failures.extend(node.failure.as_deref().cloned());
        let Some(document) = &node.report else { continue };
        report.counts.ignored += document.ignored;
        report.counts.unverified += document.unverified;
        excused += document.excused;
        ignored_own += document.ignored_own;

        report.failures.extend_from_slice(&document.failures);
        report.counts.unchecked += document.unchecked.len();
        for reason in &document.unchecked {
            *unchecked.entry(reason.clone()).or_default() += 1;
        }
        lists.extend(document.findings.first().map(|first| (first.file(), &document.findings)));
    }
    files::check(check, &mut report);
    lists.par_sort_by_key(|&(file, _)| file);
    let findings: Vec<_> = lists.into_iter().flat_map(|(_, findings)| findings).collect();
    report.findings.par_extend(findings.into_par_iter().cloned());
    if let Some(rendered) = &check.rendered {
        rendered.add_to_report(&check.deployment, &check.template_parts, &mut report);
    }
    // The findings come in long sorted runs, which this sort only merges.
    report.findings.par_sort_by(|a, b| {
        let files = if Arc::ptr_eq(&a.origin, &b.origin) {
            Ordering::Equal
        } else {
            a.file().cmp(b.file())
        };
        files.then_with(|| (a.line(), a.column()).cmp(&(b.line(), b.column())))
    });

    report
        .notices
        .extend(unchecked.into_iter().map(|(reason, links)| Notice::NeedsBuild { links, reason }));
    if excused > 0 {
        report.notices.push(Notice::GeneratorsDeadLinks { links: excused });
    }

    report.notices.extend(coverage::unchecked_files(check));
    report
        .notices
        .extend(coverage::broad_ignores(ignored_own, report.counts.links - report.counts.external));
    wrong_model::replace_misses(check, &mut report);
    let likely_setting = coverage::likely_setting(deployment, &report);
    report.notices.splice(..0, likely_setting);
    if deployment.scope.is_whole_site() {
        report.notices.extend(setup.filter.ignores.notices());
    }
    report.failures.extend(check.network_failure.clone());
    for message in setup.options.crawl.iter().flat_map(|crawl| &crawl.failures) {
        report.failures.push(Failure { file: None, message: message.clone() });
    }
    report.failures.sort_unstable();
    report.failures.dedup();
    report
}
