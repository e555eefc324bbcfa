//! A sitemap or a list of the live site's URLs.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use url::Url;

use super::removed;
use crate::check::Check;
use crate::diagnose::Fault;
use crate::extract::{self, Link, Parser};
use crate::model::place::{Locator, at_line};
use crate::model::{FindingOrigin, LinkPlace, Notice, paths};
use crate::project::{Deployment, Server};
use crate::resolve::{BaseUrl, Href, Target, decode_path, is_web};
use crate::site::{Format, read_within_limit};
use crate::{Error, Report};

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
    lines.map(|line| link_on_line(text, line)).collect()
}

fn link_on_line<'a>(text: &'a str, line: &'a str) -> Result<Link<'a>, String> {
    let link = Link::bare(text, line);
    if !line.starts_with('/') && !Url::parse(line).is_ok_and(|url| is_web(&url)) {
        return Err(at_line(
            text,
            link.span.start,
            "expected a URL, or a path that starts with `/`",
        ));
    }
    Ok(link)
}

/// It is read once, since it may be a pipe.
pub(crate) struct UrlList {
    path: PathBuf,
    text: String,
    links: Vec<Link<'static>>,
}

impl UrlList {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let bytes = read(path).map_err(|error| Error::in_file(path, error))?;
        let text = extract::decode(&bytes, Format::Xml, None).text.into_owned();
        let links = urls(&text).map_err(|cause| Error::in_file(path, cause))?;
        let links = links
            .into_iter()
            .map(|link| Link { href: link.href.into_owned().into(), ..link })
            .collect();
        Ok(Self { path: path.to_owned(), text, links })
    }

    /// The links that are under the site's address, each with its URL path.
    fn own_links(&self, base_url: &BaseUrl) -> impl Iterator<Item = (&Link<'static>, Vec<u8>)> {
        let root = base_url.url_of(b"/");
        self.links.iter().filter_map(move |link| {
            // Where the site's domain is not known, the list is taken to be about this site.
            let url = root
                .join(&link.href)
                .ok()
                .filter(|url| base_url.owns(url) || !base_url.has_origin())?;
            Some((link, decode_path(url.path())))
                .filter(|(_, path)| !path.is_empty() && base_url.site_path(path).is_some())
        })
    }

    /// Refuses a list that says nothing about the site.
    pub(super) fn validate(&self, deployment: &Deployment) -> Result<(), Error> {
        let base_url = &deployment.own.base_url;
        let first = self.own_links(base_url).next();
        first
            .map(drop)
            .ok_or_else(|| Error::in_file(&self.path, format!("it lists no URL under {base_url}")))
    }

    pub(super) fn check(&self, check: &Check<'_>, report: &mut Report) {
        let Server { site, base_url, .. } = &check.deployment.own;
        let label =
            paths::relative(&paths::join(&paths::current_folder(), &self.path), site.root());
        let mut findings = check
            .setup
            .filter
            .findings_in(&check.deployment, FindingOrigin { label, content: None });
        let diagnoser = check.setup.judge(&check.deployment).diagnoser;
        let mut locator = Locator::new(&self.text);
        let mut seen = foldhash::HashSet::default();
        let mut own = 0;
        for (link, url_path) in self.own_links(base_url) {
            own += 1;
            let query = Href::split(&link.href).query;
            let site_path =
                base_url.site_path(&url_path).filter(|_| seen.insert((url_path.clone(), query)));
            let Some(problem) = site_path.and_then(|path| removed(&diagnoser, path, query)) else {
                continue;
            };
            let target = Target::Own(url_path);
            let diagnosis =
                Fault::from(problem).describe(Some(link.href.to_string()), target.label());
            let globs = findings.patterns_for_target(&target, &link.href);
            findings.add_finding([diagnosis], &globs, || {
                Some((
                    own,
                    LinkPlace {
                        span: link.span.clone(),
                        syntax: link.syntax,
                        place: locator.place(&link.span),
                    },
                ))
            });
        }
        report.counts.ignored += findings.ignored;
        report.findings.extend(findings.list);
        if own < self.links.len() {
            report.notices.push(Notice::PublishedElsewhere {
                list: self.path.clone(),
                urls: self.links.len() - own,
                base_url: base_url.to_string(),
            });
        }
    }
}
