//! Brings a check up to date with files that have changed, come or gone.

use std::path::{Path, PathBuf};

use super::{Check, deploy};
use crate::site::{Disk, Kind, Overlay, Storage};
use crate::{Error, project};

impl Check<'_> {
    /// Takes in new content of the files at these paths. No file has come or gone.
    pub(crate) fn refresh(&mut self, changed: &[PathBuf]) -> Result<(), Error> {
        if changed.iter().any(|path| self.deployment.is_shaped_by(path)) {
            return self.start_again();
        }
        self.scan(changed, &());
        Ok(())
    }

    fn start_again(&mut self) -> Result<(), Error> {
        self.deployment = deploy(&self.overlay, self.deployment.site().root(), self.setup.options)?;
        self.graph = self.setup.empty_graph(&self.deployment);
        self.scan(&[], &());
        Ok(())
    }

    /// Takes in whatever has happened on disk at these paths. Returns whether any of it can matter.
    pub(crate) fn update(&mut self, touched: &[PathBuf]) -> Result<bool, Error> {
        let (site, options) = (self.deployment.site(), self.setup.options);
        let (mut changed, mut is_relisted) = (Vec::new(), false);
        for path in touched {
            let known = site.site_path_of(path).and_then(|path| site.find(&path));
            match (known.map(|entry| entry.file()), Disk.follow(path)) {
                (None, None) => {}
                (Some(Some(_)), Some((_, Kind::File))) if !path.is_symlink() => {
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
        let is_used = || {
            files.iter().any(|&file| self.graph.node(file).is_some())
                || !self.graph.linking(|edge| files.binary_search(&edge.file()).is_ok()).is_empty()
        };
        let has_new_settings = touched.iter().any(|path| {
            may_hold_settings(path, site.root())
                && (is_relisted || changed.contains(path) || !path.starts_with(site.root()))
        });
        if !is_relisted && !has_new_settings && !is_used() {
            return Ok(false);
        }
        if has_new_settings || self.deployment.markdown.is_some() {
            self.overlay = Overlay::new(project::storage(site.root(), options)?);
            return self.start_again().map(|()| true);
        }
        if is_relisted || !self.deployment.would_infer_the_same(options) {
            let new = deploy(&self.overlay, site.root(), options)?;
            let old = std::mem::replace(&mut self.deployment, new);
            let graph =
                std::mem::replace(&mut self.graph, self.setup.empty_graph(&self.deployment));
            if self.deployment.is_served_like(&old) {
                self.graph = graph.carried_over(&old, &self.deployment);
            }
        }
        self.scan(&changed, &());
        Ok(true)
    }
}

/// Whether a host or a generator could read the file to decide how the site is served.
fn may_hold_settings(path: &Path, root: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_at_top = path.parent().is_some_and(|folder| root.starts_with(folder));
    let is_data =
        [".toml", ".json", ".jsonc", ".yml", ".yaml"].iter().any(|ending| name.ends_with(ending));
    name == ".htaccess"
        || name == ".gitignore"
        || is_at_top && (is_data || name == "CNAME" || name.starts_with(['.', '_']))
}
