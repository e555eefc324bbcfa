//! The previous build. Other sites link to its pages, downloads and headings; its bundles may change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::check::Check;
use crate::diagnose::Fault;
use crate::extract::{self, Role};
use crate::links::{
    AnchorPresence, AnchorRef, Destination, Document, LinkBase, LinkRequest, ParsedDocument,
    look_up, open,
};
use crate::model::{FindingOrigin, Problem, encode_path, is_own_report, paths};
use crate::project::{self, Deployment, Server};
use crate::resolve::{Target, split_fragment};
use crate::site::{Buffer, Disk, FileId, Format, Site};
use crate::{Error, Options, Report};

pub(crate) struct PreviousBuild {
    root: PathBuf,
    promises: OnceLock<Vec<PromisedAddress>>,
}

/// An address that must still be served.
struct PromisedAddress {
    /// From the root of the site that is checked.
    label: String,
    address: Vec<u8>,
    headings: Vec<String>,
}

impl PreviousBuild {
    pub(super) fn at(folder: &Path) -> Result<Self, Error> {
        Ok(Self { root: project::real_folder(folder)?, promises: OnceLock::new() })
    }

    /// Reads the build as if it were served where the `new` one is.
    pub(super) fn survey(&self, new: &Deployment, options: &Options) -> Result<(), Error> {
        if self.promises.get().is_some() {
            return Ok(());
        }
        let options = Options {
            base_url: Some(new.own.base_url.to_string()),
            host: Some("plain".to_owned()),
            clean_urls: new.own.host.has_clean_urls(),
            indexes: options.indexes.clone(),
            encoding: options.encoding.clone(),
            ..Options::new(&self.root)
        };
        let old = Deployment::new(Site::list(Arc::new(Disk), &self.root)?, &options)?;
        let pages = old.documents.par_iter().filter(|&&file| old.is_page(file));
        let read = pages.map_init(Buffer::default, |buffer, &page| {
            let offers =
                open(&old, Document::File(page, old.format(page)), &[], buffer, |parsed| {
                    (!is_own_report(parsed.text.as_bytes()))
                        .then(|| (page, extract::heading_anchors(parsed.text), downloads(parsed)))
                });
            offers.map_err(|failure| {
                Error::in_file(
                    &self.root.join(failure.file().unwrap_or_default()),
                    failure.message(),
                )
            })
        });
        let mut files = BTreeMap::new();
        for (page, headings, downloads) in
            read.collect::<Result<Vec<_>, _>>()?.into_iter().flatten()
        {
            files.extend(
                downloads.into_iter().map(|file| (file, Vec::new())).chain([(page, headings)]),
            );
        }
        let promises = files
            .into_iter()
            .map(|(file, headings)| PromisedAddress {
                label: paths::relative(&self.root.join(old.label(file)), new.site().root()),
                address: public_address(&old, file),
                headings,
            })
            .filter(|promise| !new.own.host.is_error_page(&promise.address));
        self.promises.get_or_init(|| promises.collect());
        Ok(())
    }

    pub(super) fn check(&self, check: &Check<'_>, report: &mut Report) {
        let deployment = &check.deployment;
        let diagnoser = check.setup.judge(deployment).diagnoser;
        let home = LinkBase::new(&deployment.own, b"/".to_vec(), None);
        for PromisedAddress { label, address, headings } in
            self.promises.get().into_iter().flatten()
        {
            let url_path = deployment.own.base_url.url_path(address);
            let href = encode_path(&url_path);
            let page = deployment.own.show(address);
            let mut problems = Vec::from_iter(
                super::removed(&diagnoser, address, "").map(|problem| (problem, page.clone())),
            );
            let request =
                LinkRequest { href: &href, role: Role::Click, is_hint: false, from: &home };
            if let Destination::Document(file, format) =
                look_up(deployment, &request).destination(deployment, request.role)
            {
                for anchor in headings {
                    if lacks_anchor(check, &request, (file, format), anchor) {
                        let problem =
                            Problem::RemovedAnchor { page: page.clone(), anchor: anchor.clone() };
                        problems.push((problem, format!("{page}#{anchor}")));
                    }
                }
            }
            let mut findings = check
                .setup
                .filter
                .findings_in(deployment, FindingOrigin { label: label.clone(), content: None });
            let globs = findings.patterns_for_target(&Target::Own(url_path), &href);
            for (problem, target) in problems {
                findings.add_finding(
                    [Fault::from(problem).describe(None, Some(target))],
                    &globs,
                    || None,
                );
            }
            report.counts.ignored += findings.ignored;
            report.findings.extend(findings.list);
        }
    }
}

/// Whether the `page` that the request arrives at is known not to have the anchor.
fn lacks_anchor(
    check: &Check<'_>,
    request: &LinkRequest<'_>,
    page: (FileId, Format),
    anchor: &str,
) -> bool {
    let fragment = format!("#{}", anchor.replace('%', "%25"));
    AnchorRef::of(request, &fragment, page).is_some_and(|needed| {
        check.graph.anchors.find(&check.deployment, &needed) == AnchorPresence::Absent
    })
}

/// The files other than pages that the page's clickable links lead to.
fn downloads(parsed: &ParsedDocument<'_>) -> Vec<FileId> {
    let clicks = parsed
        .found
        .links
        .iter()
        .filter(|link| link.role == Role::Click)
        .map(|link| split_fragment(&link.href).0);
    foldhash::HashSet::from_iter(clicks)
        .into_iter()
        .filter_map(|href| download_at(parsed, href))
        .collect()
}

fn download_at(parsed: &ParsedDocument<'_>, href: &str) -> Option<FileId> {
    let deployment = parsed.deployment;
    let request =
        LinkRequest { href, role: Role::Click, is_hint: false, from: parsed.bases.shared()? };
    look_up(deployment, &request)
        .destination(deployment, request.role)
        .file()
        .filter(|&file| !deployment.is_page(file))
}

/// The shortest address that serves the file, which is the one that people pass on.
pub(crate) fn public_address(deployment: &Deployment, file: FileId) -> Vec<u8> {
    let own = &deployment.own;
    let site = deployment.site();
    let path = own.host.address_of(site, file);
    let shorter = [Some(&*site.folder_of(file).path), path.strip_suffix(b".html")]
        .into_iter()
        .flatten()
        .find(|address| serves_without_redirect(own, address, file));
    shorter.filter(|_| !own.host.is_error_page(&path)).unwrap_or(&path).to_vec()
}

fn serves_without_redirect(own: &Server, address: &[u8], file: FileId) -> bool {
    let response = own.request(address, "");
    response.answer.file() == Some(file) && response.redirected_to.is_none()
}
