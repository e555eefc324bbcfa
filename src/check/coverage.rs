//! Notices on what a check did not cover, and on the one setting that would explain its errors.

use std::collections::BTreeMap;

use super::Check;
use crate::model::wording::{count, grouped, listed};
use crate::model::{Clue, Problem};
use crate::site::Format;
use crate::{Report, Severity};

/// Kinds of file that can hold links and that a server or a generator must run first.
const UNREAD_KINDS: [(&str, &[&str]); 3] = [
    ("PHP file", &["php", "phtml"]),
    ("server page", &["asp", "aspx", "jsp", "cfm", "cshtml"]),
    ("template", &["njk", "liquid", "hbs", "ejs", "erb", "twig", "jinja", "j2", "pug"]),
];

pub(super) fn unread_files(check: &Check<'_>) -> Option<String> {
    let Check { deployment, graph, .. } = check;
    let (site, mut kinds) = (deployment.site(), BTreeMap::<_, usize>::new());
    if deployment.is_markdown_only || !deployment.scope.is_whole_site() {
        return None;
    }
    for file in site.files().filter(|&file| graph.node(file).is_none()) {
        let extension = site.name(file).rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let is_kind = |(_, known): &&(_, &[&str])| {
            known.iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
        };
        let kind = match site.format(file) {
            Format::Markdown => Some("Markdown file"),
            Format::Other => UNREAD_KINDS.iter().find(is_kind).map(|kind| kind.0),
            _ => (!deployment.is_served_as_written(file)).then_some("template"),
        };
        if let Some(kind) = kind.filter(|_| deployment.scope.includes_path(site, &site.path(file)))
        {
            *kinds.entry(kind).or_default() += 1;
        }
    }
    if let Some(parts) = Some(check.template_parts.len()).filter(|&parts| parts > 0) {
        *kinds.entry("template").or_default() += parts;
    }
    let ways = [
        kinds.contains_key("Markdown file").then_some("--markdown checks Markdown"),
        kinds
            .keys()
            .any(|kind| *kind != "Markdown file")
            .then_some("to cover what a server or generator runs, check its output"),
    ];
    let kinds: Vec<_> = kinds.into_iter().map(|(kind, files)| count(files, kind)).collect();
    let ways = Vec::from_iter(ways.into_iter().flatten()).join("; ");
    (!kinds.is_empty()).then(|| format!("the links in {} were not checked; {ways}", listed(&kinds)))
}

/// `ignored` of the site's `own` links to itself were skipped whatever was wrong with them.
pub(super) fn broad_ignores(ignored: usize, own: usize) -> Option<String> {
    (ignored * 2 > own && ignored >= 3).then(|| {
        format!(
            "ignores skip {} of the site's {} to itself; is a glob too broad?",
            grouped(ignored),
            count(own, "link")
        )
    })
}

/// The flag under which most of the errors would vanish, if there is one.
pub(super) fn likely_setting(check: &Check<'_>, report: &Report) -> Option<String> {
    let flag = |problem: &Problem| match (problem, problem.clues()) {
        (_, [Clue::SubPath(prefix), ..]) => {
            Some(format!("if the site is served under {prefix}: pass `--base-url {prefix}`"))
        }
        (_, [Clue::CleanUrls(_), ..]) => Some(
            "if the server answers /page with page.html: pass `--clean-urls`, or name the `--host`"
                .to_owned(),
        ),
        (Problem::NoIndex { other_index: Some(name), .. }, _) => Some(format!(
            "if the server takes {name} for an index page: pass `--index index.html --index {name}`"
        )),
        (Problem::LacksPrefix { .. }, _)
            if !check.deployment.base_url_given && !check.deployment.is_markdown_only =>
        {
            Some("if the site is served at the root of its domain: pass `--base-url /`".to_owned())
        }
        (Problem::Undecodable { .. }, _) => {
            Some("if the server declares the pages' charset: pass it with `--encoding`".to_owned())
        }
        _ => None,
    };
    let (mut errors, mut by_flag) = (0, BTreeMap::<_, usize>::new());
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error && !finding.is_in_baseline)
    {
        errors += 1;
        flag(&finding.diagnosis.problem)
            .into_iter()
            .for_each(|flag| *by_flag.entry(flag).or_default() += 1);
    }
    let (flag, mended) =
        by_flag.into_iter().find(|&(_, mended)| mended >= 2 && mended * 2 > errors)?;
    Some(format!("{} of {} would vanish {flag}", grouped(mended), count(errors, "error")))
}
