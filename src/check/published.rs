//! URLs of the live site that this build would stop serving.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use url::Url;

use super::visit::Checker;
use crate::extract::{self, Link, Parser};
use crate::host::{Answer, HostName};
use crate::model::paths;
use crate::model::place::{Locator, at_line};
use crate::model::readable;
use crate::model::wording::count;
use crate::model::{Fault, Origin, Written};
use crate::resolve::{Href, Target, decode_path, encode_path, is_web};
use crate::site::{Format, read_within_limit};
use crate::{Error, Finding, Report, Rule};

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = BufReader::new(File::open(path)?);
    let mut bytes = Vec::new();
    match file.fill_buf()? {
        [0x1f, 0x8b, ..] => read_within_limit(MultiGzDecoder::new(file), &mut bytes)?,
        _ => read_within_limit(file, &mut bytes)?,
    }
    Ok(bytes)
}

fn urls(text: &str) -> Result<Vec<Link<'_>>, String> {
    if text.trim_start().starts_with('<') {
        return match extract::root_name(text) {
            Some("urlset") => Ok(extract::extract(text, Format::Xml, Parser::Auto)?.0.links),
            Some("sitemapindex") => {
                Err("this is an index of sitemaps; pass a sitemap that it lists".to_owned())
            }
            _ => Err("this is markup, and no sitemap".to_owned()),
        };
    }
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let link = |line| {
        let link = Link::bare(text, line);
        if !line.starts_with('/') && !Url::parse(line).is_ok_and(|url| is_web(&url)) {
            return Err(at_line(
                text,
                link.span.start,
                "expected a URL, or a path that starts with `/`",
            ));
        }
        Ok(link)
    };
    lines.map(link).collect()
}

impl Checker<'_> {
    pub(super) fn check_published(&self, path: &Path, report: &mut Report) -> Result<(), Error> {
        let bytes = read(path).map_err(|error| Error::in_file(path, error))?;
        let text = extract::decode(&bytes, Format::Xml, None).text;
        let links = urls(&text).map_err(|cause| Error::in_file(path, cause))?;

        let deployment = &self.plan.deployment;
        let base_url = &deployment.base_url;
        let label =
            paths::relative(&paths::join(&paths::current_folder(), path), deployment.site.root());
        let ignores_here = self.ignores.on_page(|| label.clone());
        let origin = Arc::new(Origin { label, content: None });
        let mut locator = Locator::new(&text);
        let (mut seen, mut foreign) = (foldhash::HashSet::default(), 0);
        for link in &links {
            // Where the site's domain is not known, the list is taken to be about this site.
            let url = base_url.url_of(b"/").join(&link.href).ok();
            let url = url.filter(|url| base_url.owns(url) || !base_url.has_origin());
            let url_path = url.map(|url| decode_path(url.path())).unwrap_or_default();
            let Some(site_path) = base_url.site_path(&url_path).filter(|_| !url_path.is_empty())
            else {
                foreign += 1;
                continue;
            };
            let query = Href::split(&link.href).query;
            let response = deployment.request(site_path, query);
            let is_retired = response.answer == Answer::Refused(410);
            if !seen.insert((url_path.clone(), query)) || response.answer.works() || is_retired {
                continue;
            }
            let target = Target::Own(url_path.clone());
            let matching = self.ignores.matching(base_url, &target, &link.href);
            if self.ignores.covers(&matching, &ignores_here, Some(Rule::RemovedUrl)) {
                report.counts.ignored += 1;
            } else if let Some(severity) = self.levels.of(Rule::RemovedUrl) {
                let new_path =
                    self.judge.new_place(site_path, &response).map(|path| base_url.url_path(&path));
                let fault =
                    removed(deployment.host.name, &link.href, &url_path, new_path.as_deref());
                let written = Written {
                    span: link.span.clone(),
                    syntax: link.syntax,
                    place: locator.place(&link.span),
                };
                let origin = Arc::clone(&origin);
                report.findings.push(Finding {
                    fault: fault.into(),
                    severity,
                    origin,
                    written: Some(written),
                    source: None,
                });
            }
        }
        if seen.is_empty() {
            return Err(Error::in_file(path, format!("it lists no URL under {base_url}")));
        }
        if foreign > 0 {
            report.notices.push(format!(
                "{}: skipped {} outside {base_url}",
                path.display(),
                count(foreign, "URL")
            ));
        }
        Ok(())
    }
}

fn removed(host: HostName, href: &str, old: &[u8], new: Option<&[u8]>) -> Fault {
    let mut message = format!("{} is live, and this build does not serve it", readable(old));
    if let Some(new) = new {
        let (from, to) = (encode_path(old), encode_path(new));
        let json = format!(r#"{{ "source": "{from}", "destination": "{to}" }}"#);
        message += &match host {
            HostName::Vercel => format!("; add to `redirects` in vercel.json: {json}"),
            HostName::Firebase => format!("; add to `redirects` in firebase.json: {json}"),
            HostName::GithubPages | HostName::GithubPagesBranch | HostName::S3 => {
                format!(
                    r#"; keep a page there with <meta http-equiv="refresh" content="0; url={to}">"#
                )
            }
            _ => format!("; add to _redirects: {from} {to} 301"),
        };
    }
    Fault {
        href: Some(href.to_owned()),
        target: Some(readable(old).into_owned()),
        ..Fault::new(Rule::RemovedUrl, message)
    }
}
