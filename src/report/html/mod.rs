//! One self-contained page. The findings are JSON in it, and its script draws them as text.

use std::io::{self, Write};

use base64::Engine;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::causes::{Cause, causes};
use super::escape::{self, xml};
use super::view::{excerpt, shown_path};
use super::{View, visible};
use crate::model::wording::count;
use crate::{Finding, Report, Severity};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");
/// How many causes a reader without scripts is shown.
const PLAIN_CAUSES: usize = 100;

#[derive(Serialize)]
struct Data<'a> {
    site: &'a str,
    causes: Vec<CauseData>,
}

#[derive(Serialize)]
struct CauseData {
    rule: &'static str,
    severity: &'static str,
    title: String,
    findings: Vec<FindingData>,
}

#[derive(Serialize)]
struct FindingData {
    /// The built file, which the map and the path filter go by.
    file: String,
    place: String,
    target: String,
    excerpt: Option<[String; 3]>,
    /// Where it says more than the cause's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    /// Where the excerpt has only the start of the link.
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
    certain: bool,
}

fn shown(text: &str) -> String {
    visible(text).into_owned()
}

fn finding_data(view: &View<'_>, finding: &Finding, title: &str) -> FindingData {
    let location = view.locate_for_people(finding, &view.repository);
    let is_cut = location.place.is_some_and(|place| place.excerpt.parts()[2] == "…");
    let link = finding.source.as_ref().map(|source| source.href.as_str()).or(finding.href());
    FindingData {
        file: shown(finding.file()),
        place: location.to_string(),
        target: shown(finding.subject()),
        excerpt: location
            .place
            .map(|place| excerpt(place).map(|part| escape::harmless(&part).into())),
        message: (finding.message() != title).then(|| shown(finding.message())),
        link: link.filter(|_| is_cut).map(shown),
        suggestion: finding.suggestion_for_author().map(shown),
        certain: finding.is_certain(),
    }
}

fn cause_data(view: &View<'_>, cause: &Cause<'_>) -> CauseData {
    let title = &cause.title;
    CauseData {
        rule: cause.first().rule().name(),
        severity: cause.first().severity.name(),
        title: shown(title),
        findings: cause.findings.iter().map(|finding| finding_data(view, finding, title)).collect(),
    }
}

fn list_items(texts: impl Iterator<Item = impl AsRef<str>>) -> String {
    texts.map(|text| format!("<li>{}</li>", xml(&visible(text.as_ref())))).collect()
}

fn plain_causes(causes: &[CauseData]) -> String {
    let listed = causes.iter().take(PLAIN_CAUSES).map(|cause| {
        let CauseData { rule, severity, title, findings } = cause;
        format!(
            "{rule}: {title} ({}, first at {})",
            count(findings.len(), severity),
            findings[0].place
        )
    });
    let rest = (causes.len() > PLAIN_CAUSES).then(|| {
        format!("… and {}, which need JavaScript", count(causes.len() - PLAIN_CAUSES, "more cause"))
    });
    list_items(listed.chain(rest))
}

fn headline(report: &Report) -> &'static str {
    if report.count(Severity::Error) > 0 {
        "Broken links found"
    } else if report.passed() {
        "No broken links found"
    } else {
        "The check is incomplete"
    }
}

fn not_asked(report: &Report) -> String {
    if report.counts.external == 0 || report.counts.external_are_asked {
        return String::new();
    }
    let links = count(report.counts.external, "link");
    format!(" Other sites were not asked about the {links} to them; --external does that.")
}

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let report = view.report;
    let causes: Vec<_> = causes(report).iter().map(|cause| cause_data(view, cause)).collect();
    let site = shown_path(&report.root, &view.repository);
    let folder_name = report.root.file_name().unwrap_or_default().to_string_lossy();
    let address = report.base_url.as_deref().and_then(|url| Some(url.split_once("://")?.1));
    let failures = report.failures.iter().map(|failure| view.describe(failure, &view.repository));
    let host = match report.host.as_str() {
        "plain" => String::new(),
        name => format!(" with the rules of {name}"),
    };
    // A checkout on Windows may have CRLF, and the browser hashes the script with LF.
    let script = SCRIPT.replace('\r', "");
    write!(
        out,
        include_str!("page.html"),
        script_hash = base64::prelude::BASE64_STANDARD.encode(Sha256::digest(&script)),
        style = STYLE,
        name = xml(address.map_or(&folder_name, |address| address.trim_end_matches('/'))),
        verdict = view.verdict(),
        headline = headline(report),
        not_asked = not_asked(report),
        summary = xml(&view.summary()),
        site = xml(&site),
        base_url = xml(report.base_url.as_deref().unwrap_or("/")),
        host = xml(&host),
        failures = list_items(failures.map(|failure| format!("Not checked: {failure}"))),
        notices = list_items(report.notices.iter().map(ToString::to_string)),
        plain_causes = plain_causes(&causes),
    )?;
    write!(out, "<script type=\"application/json\" id=\"data\">")?;
    escape::json(out, &Data { site: &site, causes })?;
    writeln!(out, "</script>\n<script type=\"module\">{script}</script>")
}
