//! What a host's own file is given to set itself up with, and what it tells of itself.

use std::path::{Path, PathBuf};

use super::rules::file::RuleFile;
use super::rules::reader::Reader;
use super::rules::set::Rules;
use super::server::Server;
use super::source_build::RunGenerator;
use crate::Error;
use crate::extract::data;
use crate::model::{Notice, paths};
use crate::resolve::BaseUrl;
use crate::site::{Kind, Site};

const REDIRECTS: &str = "_redirects";

/// All that is known of a host before there is a site.
pub(super) struct Provider {
    pub load: fn(&mut Setup<'_>) -> Result<Server, Error>,
    /// The name of a file that shows that the site is on this host, if the site has one.
    pub evidence: fn(&Site) -> Option<&'static str>,
    /// The evidence counts only if no other host has any.
    pub evidence_is_weak: bool,
    /// Its file of rules, in the site's root or above, which other hosts do not read.
    pub file_with_rules: Option<&'static str>,
    /// How to redirect one path to another.
    pub redirect_advice: fn(&str, &str) -> String,
    /// How to turn clean URLs on, if the host has a setting for that.
    pub clean_url_advice: Option<&'static str>,
}

impl Provider {
    /// A host that has no settings in the repository.
    pub(super) const fn new(load: fn(&mut Setup<'_>) -> Result<Server, Error>) -> Self {
        Self {
            load,
            evidence: |_| None,
            evidence_is_weak: false,
            file_with_rules: None,
            redirect_advice: |_, to| {
                format!(
                    r#"keep a page there with <meta http-equiv="refresh" content="0; url={to}">"#
                )
            },
            clean_url_advice: None,
        }
    }
}

pub(super) struct Setup<'a> {
    pub site: &'a Site,
    pub base_url: &'a BaseUrl,
    pub run_generator: RunGenerator,
    pub rule_files: Vec<RuleFile>,
    pub notices: Vec<Notice>,
}

impl<'a> Setup<'a> {
    pub(super) fn new(site: &'a Site, base_url: &'a BaseUrl, run_generator: RunGenerator) -> Self {
        Self { site, base_url, run_generator, rule_files: Vec::new(), notices: Vec::new() }
    }

    /// Adds the rules of `_redirects` in the site's root, if it is there.
    pub(super) fn read_redirects(
        &mut self,
        rules: &mut Rules,
        parse: impl FnOnce(&mut Reader<'_>),
    ) -> Result<(), Error> {
        let path = self.site.root().join(REDIRECTS);
        if !is_file(self.site, &path) {
            return Ok(());
        }
        self.read_rules(path, rules, |reader| {
            parse(reader);
            Ok(())
        })
    }

    /// Adds the rules of a file, and returns the other settings that `parse` finds in it.
    pub(super) fn read_rules<T>(
        &mut self,
        path: PathBuf,
        rules: &mut Rules,
        parse: impl FnOnce(&mut Reader<'_>) -> Result<T, String>,
    ) -> Result<T, Error> {
        let text = read(self.site, &path)?;
        let mut reader = Reader::new(&text, self.base_url, rules);
        let settings = parse(&mut reader).map_err(|cause| Error::in_file(&path, cause))?;
        let (file, notices) = reader.finish(path);
        self.rule_files.push(file);
        self.notices.extend(notices);
        Ok(settings)
    }

    pub(super) fn note_misplaced_redirects(&mut self) {
        let (site, root) = (self.site, self.site.root());
        let inside = site.folders().iter().skip(1).filter_map(|it| it.file(REDIRECTS.as_bytes()));
        let above = nearest(site, REDIRECTS).filter(|nearest| *nearest != root.join(REDIRECTS));
        let misplaced = inside.map(|file| site.label(file)).min();
        if let Some(label) = misplaced.or(above.map(|above| paths::relative(&above, root))) {
            self.notices.push(Notice::MisplacedHostFile { file: label });
        }
    }

    /// Those of `_redirects` and `names` that the site has and that were not read.
    pub(super) fn unread(&self, names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
        let has_redirects = is_file(self.site, &self.site.root().join(REDIRECTS));
        let others = names.filter(|name| nearest(self.site, name).is_some());
        let present = has_redirects.then_some(REDIRECTS).into_iter().chain(others);
        present.filter(|name| !self.rule_files.iter().any(|it| it.path.ends_with(name))).collect()
    }
}

/// The nearest file of this name, in the site's root or above it.
pub(super) fn nearest(site: &Site, name: &str) -> Option<PathBuf> {
    let (root, current) = (site.root(), paths::current_folder());
    let top = match root.starts_with(&current) {
        true => &current,
        false => root.parent().unwrap_or(root),
    };
    let mut paths = paths::folders_up(root, top).into_iter().map(|folder| folder.join(name));
    paths.find(|path| is_file(site, path))
}

pub(super) fn is_file(site: &Site, path: &Path) -> bool {
    matches!(site.storage().follow(path), Some((_, Kind::File)))
}

pub(super) fn read(site: &Site, path: &Path) -> Result<String, Error> {
    let real = site.storage().follow(path).map_or(path.to_owned(), |(real, _)| real);
    let mut bytes = Vec::new();
    site.storage().read(&real, &mut bytes).map_err(|error| Error::in_file(path, error))?;
    Ok(data::text(&bytes).into_owned())
}

/// The first of `names` that is in the site's root or above it and has `marker` in its text.
/// A file that cannot be read counts, so that loading the host reports why.
pub(super) fn settings_file(
    site: &Site,
    names: &[&'static str],
    marker: &str,
) -> Option<&'static str> {
    let has_marker = |path: PathBuf| read(site, &path).map_or(true, |text| text.contains(marker));
    names.iter().copied().find(|name| nearest(site, name).is_some_and(has_marker))
}
