//! What a host's own file is given to set itself up with, and what it tells of itself.

use std::path::PathBuf;

use super::config_file::{HostConfigFile, REDIRECTS, nearest, read};
use super::providers::PagesUpload;
use super::responder::Responder;
use super::rules::file::RuleFile;
use super::rules::reader::RuleReader;
use super::rules::set::RuleSet;
use super::source_build::RunGenerator;
use crate::Error;
use crate::model::{Notice, paths};
use crate::resolve::BaseUrl;
use crate::site::Site;

/// All that is known of a host before there is a site.
pub(super) struct Provider {
    /// The company or program, as messages name it.
    pub title: &'static str,
    pub load: fn(&mut HostSetup<'_>) -> Result<Responder, Error>,
    /// The name of a file that shows that the site is on this host, if the site has one.
    pub evidence: fn(&Site) -> Option<&'static str>,
    /// The evidence counts only if no other host has any.
    pub evidence_is_weak: bool,
    /// The files that it takes its settings from.
    pub config_files: &'static [HostConfigFile],
    /// How to redirect one path to another.
    pub redirect_advice: fn(&str, &str) -> String,
    /// How to turn clean URLs on, if the host has a setting for that.
    pub clean_url_advice: Option<&'static str>,
}

impl Provider {
    /// A host that has no settings in the repository.
    pub(super) const fn new(
        title: &'static str,
        load: fn(&mut HostSetup<'_>) -> Result<Responder, Error>,
    ) -> Self {
        Self {
            title,
            load,
            evidence: |_| None,
            evidence_is_weak: false,
            config_files: &[],
            redirect_advice: |_, to| {
                format!(
                    r#"keep a page there with <meta http-equiv="refresh" content="0; url={to}">"#
                )
            },
            clean_url_advice: None,
        }
    }
}

pub(super) struct HostSetup<'a> {
    pub site: &'a Site,
    pub base_url: &'a BaseUrl,
    pub run_generator: RunGenerator,
    pub pages_upload: PagesUpload,
    pub rule_files: Vec<RuleFile>,
    pub notices: Vec<Notice>,
}

impl<'a> HostSetup<'a> {
    /// Adds the rules of `_redirects` in the site's root, if it is there.
    pub(super) fn read_redirects(
        &mut self,
        rules: &mut RuleSet,
        parse: impl FnOnce(&mut RuleReader<'_>),
    ) -> Result<(), Error> {
        let Some(path) = REDIRECTS.find(self.site) else { return Ok(()) };
        self.read_rules(path, rules, |reader| {
            parse(reader);
            Ok(())
        })
    }

    /// Adds the rules of a file, and returns the other settings that `parse` finds in it.
    pub(super) fn read_rules<T>(
        &mut self,
        path: PathBuf,
        rules: &mut RuleSet,
        parse: impl FnOnce(&mut RuleReader<'_>) -> Result<T, String>,
    ) -> Result<T, Error> {
        let text = read(self.site, &path)?;
        let mut reader = RuleReader::new(&text, self.base_url, rules);
        let settings = parse(&mut reader).map_err(|cause| Error::in_file(&path, cause))?;
        let (file, notices) = reader.finish(path);
        self.rule_files.push(file);
        self.notices.extend(notices);
        Ok(settings)
    }

    pub(super) fn note_misplaced_redirects(&mut self) {
        let site = self.site;
        let root = site.root();
        let name = REDIRECTS.name;
        let inside = site.folders().iter().skip(1).filter_map(|it| it.file(name.as_bytes()));
        let above = nearest(site, name).filter(|nearest| *nearest != root.join(name));
        let misplaced = inside.map(|file| site.label(file)).min();
        if let Some(label) = misplaced.or(above.map(|above| paths::relative(&above, root))) {
            self.notices.push(Notice::MisplacedHostFile { file: label });
        }
    }

    /// The names of those `files` that the site has and that were not read, each once.
    pub(super) fn unread(
        &self,
        files: impl Iterator<Item = &'static HostConfigFile>,
    ) -> Vec<&'static str> {
        let mut seen = foldhash::HashSet::default();
        files
            .filter(|file| file.has_rules && seen.insert(file.name))
            .filter(|file| !self.rule_files.iter().any(|read| read.path.ends_with(file.name)))
            .filter(|file| file.find(self.site).is_some())
            .map(|file| file.name)
            .collect()
    }
}
