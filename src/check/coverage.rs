//! Notices on what a check did not cover, and on the one setting that would explain its errors.

use std::collections::BTreeMap;

use super::Check;
use crate::model::{Clue, LikelySetting, Notice, Problem};
use crate::project::Deployment;
use crate::site::Format;
use crate::{Report, Severity};

const TEMPLATE: &str = "template";

/// Kinds of file that can hold links and that a server or a generator must run first.
const KINDS_THAT_ARE_RUN: [(&str, &[&str]); 3] = [
    ("PHP file", &["php", "phtml"]),
    ("server page", &["asp", "aspx", "jsp", "cfm", "cshtml"]),
    (TEMPLATE, &["njk", "liquid", "hbs", "ejs", "erb", "twig", "jinja", "j2", "pug"]),
];

/// Counts the files that can hold links and that this kind of check does not read.
pub(super) fn unchecked_files(check: &Check<'_>) -> Option<Notice> {
    let Check { deployment, graph, .. } = check;
    if deployment.is_markdown_only || !deployment.scope.is_whole_site() {
        return None;
    }
    let site = deployment.site();
    let mut markdown = 0;
    let mut others = BTreeMap::new();
    for file in site.files().filter(|&file| graph.node(file).is_none()) {
        let counter = match site.format(file) {
            Format::Markdown => &mut markdown,
            Format::Other => match kind_that_is_run(site.name(file)) {
                Some(kind) => others.entry(kind).or_default(),
                None => continue,
            },
            _ if deployment.is_served_as_written(file) => continue,
            _ => others.entry(TEMPLATE).or_default(),
        };
        if deployment.scope.includes_path(site, &site.path(file)) {
            *counter += 1;
        }
    }
    *others.entry(TEMPLATE).or_default() += check.template_parts.len();
    let others: Vec<_> = others.into_iter().filter(|&(_, files)| files > 0).collect();
    (markdown > 0 || !others.is_empty()).then_some(Notice::UncheckedFiles { markdown, others })
}

fn kind_that_is_run(name: &[u8]) -> Option<&'static str> {
    let extension = name.rsplit(|&byte| byte == b'.').next()?;
    let (kind, _) = KINDS_THAT_ARE_RUN.iter().find(|(_, extensions)| {
        extensions.iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
    })?;
    Some(kind)
}

/// Warns if ignores skip most of the site's links to itself, as a mistyped glob would.
pub(super) fn broad_ignores(ignored: usize, own_links: usize) -> Option<Notice> {
    (ignored * 2 > own_links && ignored >= 3).then_some(Notice::BroadIgnores { ignored, own_links })
}

/// Names the setting under which most of the errors would vanish, if there is one.
pub(super) fn likely_setting(deployment: &Deployment, report: &Report) -> Option<Notice> {
    let mut errors = 0;
    let mut by_setting = BTreeMap::<_, usize>::new();
    for finding in &report.findings {
        if finding.severity != Severity::Error || finding.is_in_baseline {
            continue;
        }
        errors += 1;
        if let Some(setting) = setting_that_explains(deployment, &finding.diagnosis.problem) {
            *by_setting.entry(setting).or_default() += 1;
        }
    }
    let (setting, explained) =
        by_setting.into_iter().find(|&(_, explained)| explained >= 2 && explained * 2 > errors)?;
    Some(Notice::LikelySetting { setting, explained, errors })
}

fn setting_that_explains(deployment: &Deployment, problem: &Problem) -> Option<LikelySetting> {
    match (problem, problem.clues()) {
        (_, [Clue::SubPath(prefix), ..]) => Some(LikelySetting::SubPath(prefix.clone())),
        (_, [Clue::CleanUrls(_), ..]) => Some(LikelySetting::CleanUrls),
        (Problem::NoIndex { other_index: Some(name), .. }, _) => {
            Some(LikelySetting::IndexPage(name.clone()))
        }
        (Problem::LacksPrefix { .. }, _)
            if !deployment.base_url_given && !deployment.is_markdown_only =>
        {
            Some(LikelySetting::DomainRoot)
        }
        (Problem::Undecodable { .. }, _) => Some(LikelySetting::Encoding),
        _ => None,
    }
}
