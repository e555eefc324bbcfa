//! Findings about whole files: their names, and whether anything leads to them.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::document::Document;
use super::visit::{Checker, Visit};
use crate::diagnose::name_faults;
use crate::model::{Fault, Origin};

use crate::model::readable;
use crate::resolve::Target;
use crate::site::{FileId, Format, segments, split_name};
use crate::{Finding, Rule};

/// Browsers, crawlers and hosts ask for files with these beginnings by name.
const ENTRY_POINTS: &[&str] = &[
    "404.",
    "CNAME",
    "_headers",
    "_redirects",
    "ads.txt",
    "apple-touch-icon",
    "favicon.ico",
    "firebase.json",
    "humans.txt",
    "linkproof",
    "netlify.toml",
    "robots.txt",
    "sitemap",
    "vercel.json",
];

impl Checker<'_> {
    /// The findings, and how many more were ignored.
    pub(super) fn file_findings(&self, visits: &[(Document<'_>, Visit)]) -> (Vec<Finding>, usize) {
        let deployment = &self.plan.deployment;
        let folders = deployment.site.folders().par_iter();
        let mut faults: Vec<_> =
            folders.flat_map_iter(|folder| name_faults(folder, self.levels)).collect();
        if self.levels.is_on(Rule::OrphanFile) {
            faults.extend(self.orphans(visits));
        }
        faults.retain(|(path, _)| self.plan.is_in_scope(path));
        let in_scope = faults.len();
        let finding = |(path, fault): (Vec<u8>, Fault)| {
            let label = readable(&path[1..]).into_owned();
            let target = Target::Own(deployment.base_url.url_path(&path));
            let matching = self.ignores.matching(&deployment.base_url, &target, &label);
            if self.ignores.covers(
                &matching,
                &self.ignores.on_page(|| label.clone()),
                Some(fault.rule),
            ) {
                return None;
            }
            Some(Finding {
                severity: self.levels.of(fault.rule)?,
                fault: Arc::new(Fault { target: target.label(), ..fault }),
                origin: Arc::new(Origin { label, content: None }),
                written: None,
                source: None,
            })
        };
        let findings: Vec<_> = faults.into_iter().filter_map(finding).collect();
        let ignored = in_scope - findings.len();
        (findings, ignored)
    }

    fn reached_through_excluded(&self, file: FileId) -> Vec<FileId> {
        let deployment = &self.plan.deployment;
        let format = deployment.site.format(file);
        if !format.is_page() && format != Format::Css {
            return Vec::new();
        }
        let reached = self.plan.open(Document::File(file, format), &mut Vec::new(), |opened| {
            let answers = opened
                .found
                .links
                .iter()
                .filter_map(|link| deployment.follow(&opened.base, &link.href));
            answers.filter_map(|answer| answer.file()).collect()
        });
        reached.unwrap_or_default()
    }

    fn orphans(&self, visits: &[(Document<'_>, Visit)]) -> Vec<(Vec<u8>, Fault)> {
        let (site, host) = (&self.plan.deployment.site, &self.plan.deployment.host);
        let mut links: HashMap<FileId, &Visit> = HashMap::default();
        for (document, visit) in visits {
            if let Document::File(file, _) = *document {
                links.insert(file, visit);
            }
        }
        // A sitemap lists orphans too, so only the home page and error pages lead anywhere.
        let mut pending: Vec<_> =
            site.files().filter(|&file| host.is_error_page(&site.path(file))).collect();
        pending.extend(self.plan.deployment.request(b"/", "").answer.file());
        let mut reached = vec![false; site.file_count()];
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut reached[file.index()], true)
                && !site.name(file).starts_with(b"sitemap")
            {
                match links.get(&file) {
                    Some(visit) => pending.extend(visit.reaches.iter().map(|link| link.0)),
                    None => pending.extend(self.reached_through_excluded(file)),
                }
            }
        }
        let unreached =
            site.files().filter(|&file| !reached[file.index()] && host.publishes(site, file));
        let orphan = |path: Vec<u8>| {
            let (folder, name) = split_name(&path);
            let is_entry_point =
                ENTRY_POINTS.iter().any(|start| name.starts_with(start.as_bytes()));
            if is_entry_point || segments(&path).any(|name| name.starts_with(b".")) {
                return None;
            }
            let fault = Fault::new(
                Rule::OrphanFile,
                format!("no way leads from the home page to {}", readable(&path[1..])),
            )
            .in_family(format!("no way leads from the home page to files in {}", readable(folder)));
            Some((path, fault))
        };
        unreached.filter_map(|file| orphan(site.path(file))).collect()
    }
}
