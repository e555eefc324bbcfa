//! Brings a check up to date with files that have changed, come or gone.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{Check, FrontMatters, deploy};
use crate::generator::Renderers;
use crate::site::{Disk, EntryKind, FileId, Overlay, Storage};
use crate::{Error, project};

impl Check<'_> {
    /// Checks again after links were edited in the files at these paths.
    pub(crate) fn refresh(&mut self, changed: &[PathBuf]) -> Result<(), Error> {
        if changed.iter().any(|path| self.deployment.is_shaped_by(path)) {
            return self.start_again();
        }
        // Only the deployment of an earlier commit is shared, and that one is never edited.
        if let Some(deployment) = Arc::get_mut(&mut self.deployment) {
            deployment.markdown.iter_mut().for_each(Renderers::forget_texts);
        }
        self.run(changed, &());
        Ok(())
    }

    fn start_again(&mut self) -> Result<(), Error> {
        let new = deploy(&self.overlay, self.deployment.site().root(), self.setup.options)?;
        self.deployment = new.with_history(Arc::clone(self.deployment.history())).into();
        self.graph = self.setup.empty_graph(&self.deployment);
        self.run(&[], &());
        Ok(())
    }

    /// Checks again after anything has happened on disk at these paths, for `--watch`. Returns false
    /// if none of it can change the report.
    pub(crate) fn update(
        &mut self,
        touched: &[PathBuf],
        front_matters: &mut FrontMatters,
    ) -> Result<bool, Error> {
        if touched.iter().all(|path| front_matters.keeps_routes(&self.deployment, path)) {
            // A generator's excuse for a missing anchor may rest on any file, such as a translation.
            if self.deployment.is_markdown_only {
                let changed = self.deployment.site().files_stored_at(touched);
                self.graph.forget_documents_lacking_anchors(&changed);
            }
            self.refresh(touched)?;
            return Ok(!touched.is_empty());
        }
        let started = SystemTime::now();
        let site = self.deployment.site();
        let options = self.setup.options;
        let mut changed = Vec::new();
        let mut is_relisted = false;
        for path in touched {
            let known = site.site_path_of(path).and_then(|path| site.find(&path));
            match (known.map(|entry| entry.file()), Disk.follow(path)) {
                (None, None) => {}
                (Some(Some(_)), Some((_, EntryKind::File))) if !path.is_symlink() => {
                    changed.push(path.clone())
                }
                _ => {
                    // A folder may have been replaced whole.
                    let files = site
                        .folders()
                        .iter()
                        .flat_map(|folder| folder.files())
                        .filter(|_| path.is_dir());
                    changed.extend(
                        files
                            .map(|file| site.real_path(file))
                            .filter(|file| file.starts_with(path))
                            .chain([path.clone()]),
                    );
                    is_relisted = true;
                }
            }
        }
        let files = site.files_stored_at(&changed);
        let has_new_settings = touched.iter().any(|path| {
            // A generator may read any file of a repository, such as a layout or a sidebar.
            let may_be_read =
                self.deployment.markdown.is_some() || may_hold_settings(path, site.root());
            !path.starts_with(site.root()) || may_be_read && (is_relisted || changed.contains(path))
        });
        if !is_relisted && !has_new_settings && !self.uses_any(&files) {
            return Ok(false);
        }
        if has_new_settings || self.deployment.markdown.is_some() || self.setup.browsing.is_some() {
            self.rendered = None;
            self.overlay = Overlay::new(project::storage(site.root(), options)?);
            self.start_again()?;
            *front_matters = FrontMatters::of(&self.deployment, started);
            return Ok(true);
        }
        if is_relisted || !self.deployment.would_infer_the_same(options) {
            // Which names git spells differently may have changed too.
            self.overlay = Overlay::new(project::storage(site.root(), options)?);
            let new = deploy(&self.overlay, site.root(), options)?;
            let old = std::mem::replace(&mut self.deployment, new.into());
            let graph =
                std::mem::replace(&mut self.graph, self.setup.empty_graph(&self.deployment));
            if self.deployment.is_served_like(&old) {
                self.graph = graph.carried_over(&old, &self.deployment);
            }
        }
        self.run(&changed, &());
        Ok(true)
    }

    /// Whether any of the `files`, which are sorted, is a scanned document or a link's target.
    fn uses_any(&self, files: &[FileId]) -> bool {
        files.iter().any(|&file| self.graph.node(file).is_some())
            || !self.graph.linking(|edge| files.binary_search(&edge.file()).is_ok()).is_empty()
    }
}

/// Whether a host or a generator could read the file to decide how the site is served.
fn may_hold_settings(path: &Path, root: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_at_top = path.parent().is_some_and(|folder| root.starts_with(folder));
    let is_data =
        [".toml", ".json", ".jsonc", ".yml", ".yaml"].iter().any(|ending| name.ends_with(ending));
    crate::host::is_config_name(name.as_bytes())
        || name == ".gitignore"
        || name == ".gitattributes"
        || is_at_top && (is_data || name.starts_with(['.', '_']))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use crate::check::{Check, CheckSetup, FrontMatters};
    use crate::{Options, Report, Rule, Severity};

    const NAMES: [&str; 12] = [
        "a.html",
        "b.html",
        "c.html",
        "a/index.html",
        "in/a.html",
        "in/d.shtml",
        "in/A.png",
        "a.png",
        "m.js",
        "in/n.js",
        "s.css",
        "_redirects",
    ];

    fn content(random: &mut Rng, name: &str) -> String {
        let piece = |_| {
            let target = random
                .choice(NAMES.iter().chain(&["a", "a/", "", "was"]).collect::<Vec<_>>())
                .unwrap();
            let href = format!("{}{target}", random.choice(["", "/", "/"]).unwrap());
            let anchor = random.choice(["alpha", "Alpha", "gamma"]).unwrap();
            match (name.rsplit('.').next(), random.u8(..16)) {
                (Some("js"), ..8) => format!("import './{target}';"),
                (Some("js"), _) => format!("load('{href}');"),
                (Some("css"), _) => format!("a{{b:url({href})}}"),
                (Some("_redirects"), _) => format!("/was /{target}\n"),
                (Some("shtml"), 0) => format!("<!--#include virtual=\"{href}\" -->"),
                (_, ..4) => format!("<p id={anchor}>"),
                (_, 4) => format!("<meta http-equiv=refresh content='0;{href}'>"),
                (_, 5..8) => format!(
                    "<script src={}></script>",
                    random.choice(["/m.js", "/in/n.js"]).unwrap()
                ),
                (_, 8..12) => format!("<a href={href}#{anchor}>"),
                _ => format!("<a href={href}>"),
            }
        };
        (0..3).map(piece).collect()
    }

    fn lines(report: &Report) -> BTreeSet<String> {
        let line = |finding: &crate::Finding| {
            format!(
                "{}:{:?} {} {:?}",
                finding.file(),
                finding.column(),
                finding.message(),
                finding.suggestion()
            )
        };
        report
            .findings
            .iter()
            .map(line)
            .chain([format!("{:?} {:?}", report.counts, report.failures)])
            .collect()
    }

    #[test]
    fn an_updated_check_equals_a_fresh_one() {
        for seed in 0..60 {
            let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
            let root = dunce::canonicalize(folder.path()).unwrap();
            ["a", "in"].into_iter().for_each(|name| std::fs::create_dir(root.join(name)).unwrap());
            for name in NAMES.iter().chain(&["index.html"]) {
                std::fs::write(root.join(name), content(&mut random, name)).unwrap();
            }
            let orphans = (seed % 2 == 0).then_some(Severity::Warning);
            let options = Options::new(&root).host("netlify").level(Rule::OrphanFile, orphans);
            let setup = CheckSetup::new(&options).unwrap();
            let mut check = Check::new(&setup, &()).unwrap();
            for step in 0..20 {
                let names =
                    Vec::from_iter((0..random.usize(1..3)).map(|_| random.choice(NAMES).unwrap()));
                for name in &names {
                    match random.u8(..4) {
                        0 if root.join(name).exists() => {
                            std::fs::remove_file(root.join(name)).unwrap()
                        }
                        _ => std::fs::write(root.join(name), content(&mut random, name)).unwrap(),
                    }
                }
                check
                    .update(
                        &Vec::from_iter(names.iter().map(|name| root.join(name))),
                        &mut FrontMatters::default(),
                    )
                    .unwrap();
                let [updated, fresh] =
                    [check.report(), crate::check(&options).unwrap()].map(|report| lines(&report));
                let (stale, missed) = (&updated - &fresh, &fresh - &updated);
                assert!(
                    updated == fresh,
                    "seed {seed}, step {step}, {names:?}: has {stale:?}, lacks {missed:?}"
                );
            }
        }
    }
}
