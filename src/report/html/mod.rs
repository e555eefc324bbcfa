//! One self-contained page. The findings are JSON in it, and its script draws them as text.

use std::io::{self, Write};

use base64::Engine;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::causes::causes;
use super::{View, escape, visible};
use crate::Finding;
use crate::model::paths;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

#[derive(Serialize)]
struct Data<'a> {
    site: String,
    passed: bool,
    summary: String,
    settings: String,
    failures: Vec<String>,
    causes: Vec<Cause<'a>>,
}

#[derive(Serialize)]
struct Cause<'a> {
    rule: &'a str,
    severity: &'a str,
    title: String,
    findings: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Item<'a> {
    /// The built file, which the map and the folder filter go by.
    file: &'a str,
    place: String,
    target: &'a str,
    excerpt: Option<[String; 3]>,
    suggestion: Option<String>,
    certain: bool,
}

fn item<'a>(view: &View<'_>, finding: &'a Finding) -> Item<'a> {
    let location = view.locate(finding, &view.repository);
    Item {
        file: finding.file(),
        place: location.to_string(),
        target: finding.subject(),
        excerpt: location.place.map(|place| {
            place.excerpt.parts().map(|part| visible(&part.replace('\t', " ")).into_owned())
        }),
        suggestion: finding.edit().map(|suggestion| visible(suggestion).into_owned()),
        certain: finding.is_certain(),
    }
}

pub(super) fn write(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    let report = view.report;
    let causes = causes(&report.findings).into_iter().map(|cause| Cause {
        rule: cause.first().rule().name(),
        severity: cause.first().severity.name(),
        title: visible(cause.title).into_owned(),
        findings: cause.findings.iter().map(|finding| item(view, finding)).collect(),
    });
    let data = Data {
        site: paths::relative(&report.root, &view.repository),
        passed: report.passed(),
        summary: view.summary(),
        settings: format!(
            "served at {} by the host {}",
            report.base_url.as_deref().unwrap_or("/"),
            report.host
        ),
        failures: report
            .failures
            .iter()
            .map(|failure| view.describe(failure, &view.repository))
            .collect(),
        causes: causes.collect(),
    };
    // A checkout on Windows may have CRLF, and the browser hashes the script with LF.
    let script = SCRIPT.replace('\r', "");
    let hash = base64::prelude::BASE64_STANDARD.encode(Sha256::digest(&script));
    write!(
        out,
        "{}<style>{STYLE}</style>\n<script type=\"application/json\" id=\"data\">",
        PAGE.replace("SCRIPT_HASH", &hash)
    )?;
    escape::json(out, &data)?;
    writeln!(out, "</script>\n<script type=\"module\">{script}</script>")
}
