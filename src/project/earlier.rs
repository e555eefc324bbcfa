//! The site as an earlier commit has it. It is read from git as one more storage, and set up as the
//! present site is: its files are no more trusted than those of the checkout.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::Deployment;
use super::deployment::in_own_pool;
use crate::model::paths;
use crate::site::{ChangedFiles, Comparison, Overlay, Site};
use crate::{Error, Options};

pub(crate) struct EarlierSite {
    pub overlay: Overlay,
    pub deployment: Arc<Deployment>,
}

pub(crate) enum NoEarlierSite {
    GitFailed(Error),
    /// The commit has no site, or a config in it is malformed.
    NotCheckable(Error),
}

/// A comparison with a commit. Each of its answers is worked out when it is first needed.
pub(super) struct GitHistory {
    comparison: Comparison,
    /// The site's folder as it is now.
    pub root: PathBuf,
    /// Today's settings hold for the earlier site too, so that both are judged alike.
    options: Options,
    changed_files: OnceLock<Result<ChangedFiles, Error>>,
    earlier_site: OnceLock<Result<EarlierSite, NoEarlierSite>>,
}

impl GitHistory {
    /// `None` if the options ask for no comparison.
    pub(super) fn new(root: &Path, options: &Options) -> Result<Option<Self>, Error> {
        let comparison = match &options.since {
            Some(reference) => {
                let comparison = Comparison::since(root, reference, options.staged)?;
                if !options.markdown && !comparison.tracks_pages_in(root)? {
                    let cause = "git tracks no page in this folder, so --since cannot know what it \
                                 held. For a build folder, record a baseline with --update-baseline, \
                                 or check the sources with --markdown --since";
                    return Err(Error::in_file(&options.root, cause));
                }
                Some(comparison)
            }
            None if options.staged => Comparison::staged(root),
            None => None,
        };
        Ok(comparison.map(|comparison| Self {
            comparison,
            root: root.to_owned(),
            options: Options { staged: false, since: None, ..options.clone() },
            changed_files: OnceLock::new(),
            earlier_site: OnceLock::new(),
        }))
    }

    pub(super) fn changed_files(&self) -> Result<&ChangedFiles, &Error> {
        self.changed_files.get_or_init(|| self.comparison.changed_files()).as_ref()
    }

    /// The site's folder in the commit. It differs if the change has renamed that folder.
    pub(super) fn earlier_root(&self) -> &Path {
        let mut renamed = self.changed_files().into_iter().flat_map(|it| &it.renamed_folders);
        renamed.find(|(_, new)| *new == self.root).map_or(&self.root, |(old, _)| old)
    }

    pub(super) fn earlier_site(&self) -> Result<&EarlierSite, &NoEarlierSite> {
        let site = self.earlier_site.get_or_init(|| {
            in_own_pool(rayon::current_num_threads(), || self.read_earlier_site()).unwrap_or_else(
                || Err(NoEarlierSite::GitFailed(Error::new("cannot start threads to read git"))),
            )
        });
        site.as_ref()
    }

    fn read_earlier_site(&self) -> Result<EarlierSite, NoEarlierSite> {
        let (files, changes) =
            rayon::join(|| self.comparison.earlier_files(), || self.changed_files());
        let changes = changes.map_err(|error| NoEarlierSite::GitFailed(error.clone()))?;
        let overlay = Overlay::new(Arc::new(files.map_err(NoEarlierSite::GitFailed)?));
        // Joining the parts drops the `/` that a renamed folder's path ends with.
        let root: PathBuf = self.earlier_root().components().collect();
        let deployment = Site::list(Arc::new(overlay.clone()), &root)
            .and_then(|site| {
                let files = self.named_files_in(&site, changes);
                Deployment::new(site, &Options { files, ..self.options.clone() })
            })
            .map_err(NoEarlierSite::NotCheckable)?;
        Ok(EarlierSite { overlay, deployment: deployment.into() })
    }

    /// The named files under their earlier names, without those that are new. Some files, such as a
    /// text with URLs, are read only if they are named. The whole site is named beside them, since
    /// a page may have come into a named folder from anywhere.
    fn named_files_in(&self, site: &Site, changes: &ChangedFiles) -> Vec<PathBuf> {
        if self.options.files.is_empty() {
            return Vec::new();
        }
        let renames = changes.removed.iter();
        let former: HashMap<_, _> =
            renames.filter_map(|(old, new)| Some((&new.as_ref()?.path, old))).collect();
        let mut files = vec![site.root().to_owned()];
        for path in self.options.files.iter().map(|path| paths::absolute(path)) {
            let path = former.get(&path).map_or(&path, |&old| old);
            if site.file_at(path).is_some() {
                files.push(path.clone());
            }
        }
        files
    }
}
