//! Findings about whole files: their names, whether anything leads to them, and symbolic links
//! that are not followed.

use rayon::prelude::*;

use super::Check;
use crate::diagnose::{Fault, name_problems};
use crate::model::{FindingOrigin, Problem, readable};
use crate::project::{Deployment, Server};
use crate::resolve::Target;
use crate::site::{FileId, Format, segments, split_name};
use crate::{Report, Rule};

/// Browsers, crawlers and linkproof itself ask for these by name.
const ASKED_BY_NAME: &[&str] = &[
    "404.html",
    "ads.txt",
    "favicon.ico",
    "humans.txt",
    "linkproof-baseline.json",
    "linkproof.toml",
    "llms-full.txt",
    "llms.txt",
    "robots.txt",
];

pub(super) fn check(check: &Check<'_>, report: &mut Report) {
    let deployment = &check.deployment;
    let levels = &check.setup.options.levels;
    let Server { site, base_url, .. } = &deployment.own;
    let mut problems: Vec<_> =
        site.folders().par_iter().flat_map_iter(|folder| name_problems(folder, levels)).collect();
    for path in &site.unfollowed_links {
        let cause = "it is a committed symbolic link that leaves the project".to_owned();
        problems.push((path.clone(), Problem::UnreadFile { cause }));
    }
    if levels.is_on(Rule::OrphanFile) && !deployment.is_markdown_only {
        problems.extend(orphans(check));
    }
    for (path, problem) in
        problems.into_iter().filter(|(path, _)| deployment.scope.includes_path(site, path))
    {
        let origin = FindingOrigin { label: readable(&path[1..]).into_owned(), content: None };
        let mut findings = check.setup.filter.findings_in(deployment, origin);
        let target = Target::Own(base_url.url_path(&path));
        let globs = findings.patterns_for_target(&target, "");
        findings
            .add_finding([Fault::from(problem).describe(None, target.label())], &globs, || None);
        report.counts.ignored += findings.ignored;
        report.findings.extend(findings.list);
    }
}

fn is_sitemap(name: &[u8]) -> bool {
    name.starts_with(b"sitemap") && !Format::of(name).is_page()
}

fn is_asked_by_name(name: &[u8]) -> bool {
    is_sitemap(name)
        || crate::host::is_config_name(name)
        || name.starts_with(b"apple-touch-icon")
        || ASKED_BY_NAME.iter().any(|known| name == known.as_bytes())
}

fn orphans(check: &Check<'_>) -> Vec<(Vec<u8>, Problem)> {
    let Server { site, host, .. } = &check.deployment.own;
    // A sitemap lists orphans too, so only the home page and error pages lead anywhere.
    let mut pending: Vec<_> =
        site.files().filter(|&file| host.is_error_page(&host.address_of(site, file))).collect();
    pending.extend(check.deployment.own.request(b"/", "").answer.file());
    let mut reached = vec![false; check.deployment.file_count()];
    while let Some(file) = pending.pop() {
        if !std::mem::replace(&mut reached[file.index()], true)
            && let Some(node) = check.graph.node(file).filter(|_| !is_sitemap(site.name(file)))
        {
            pending.extend(node.edges.iter().map(|edge| edge.file()));
        }
    }
    site.files()
        .filter(|&file| !reached[file.index()] && host.publishes(site, file))
        .filter_map(|file| orphan(&check.deployment, file))
        .collect()
}

/// The site path and problem of a file that nothing leads to, unless the file needs no link.
fn orphan(deployment: &Deployment, file: FileId) -> Option<(Vec<u8>, Problem)> {
    let path = deployment.site().path(file);
    let (folder, name) = split_name(&path);
    let is_exempt = is_asked_by_name(name)
        || segments(&path).any(|name| name.starts_with(b"."))
        || deployment.is_own_report(file);
    let problem = Problem::Orphan {
        file: readable(&path[1..]).into_owned(),
        folder: readable(folder).into_owned(),
    };
    (!is_exempt).then_some((path, problem))
}
