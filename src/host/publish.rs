//! Files that are in the folder and that the host does not publish.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use crate::model::readable;
use crate::site::{FileId, Site, segments};

pub(super) enum Filter {
    None,
    GithubAction,
    GithubBranch(Option<Jekyll>),
    Gitlab,
    Netlify,
    Cloudflare,
    Firebase(GlobSet),
}

/// The `include` and `exclude` lists of `_config.yml`.
pub(super) struct Jekyll {
    pub include: GlobSet,
    pub exclude: GlobSet,
}

impl Filter {
    /// Why the file is left out, if it is.
    pub(super) fn drops(&self, site: &Site, file: FileId) -> Option<&'static str> {
        if matches!(self, Self::None) {
            return None;
        }
        let path = site.path(file);
        let at_top = |names: &[&str]| segments(&path).next().is_some_and(|top| is_in(top, names));
        let anywhere = |names: &[&str]| segments(&path).any(|name| is_in(name, names));
        let is_hidden = |name: &[u8]| name.starts_with(b".") && name != b".well-known";
        const SETTINGS: &str = "the host reads it as settings";
        match self {
            Self::GithubAction if anywhere(&[".github"]) => Some("the upload leaves `.github` out"),
            Self::GithubBranch(_) if site.is_behind_symlink(file) => {
                Some("a branch deploy does not take symbolic links")
            }
            Self::GithubBranch(Some(jekyll)) => jekyll.drops(&readable(&path[1..])),
            Self::Gitlab if at_top(&["_redirects"]) => Some(SETTINGS),
            Self::Netlify | Self::Cloudflare if at_top(&["_redirects", "_headers"]) => {
                Some(SETTINGS)
            }
            Self::Netlify if segments(&path).any(is_hidden) || anywhere(&["__MACOSX"]) => {
                Some("Netlify leaves out `__MACOSX` and names that start with a dot")
            }
            Self::Cloudflare if at_top(&["_worker.js", "_routes.json", "functions"]) => {
                Some("Cloudflare Pages keeps that name for Functions")
            }
            Self::Cloudflare if anywhere(&[".DS_Store", "node_modules"]) => {
                Some("the upload leaves out `node_modules` and `.DS_Store`")
            }
            Self::Firebase(ignore) if ignore.is_match(&*readable(&path[1..])) => {
                Some("it matches `ignore` in firebase.json")
            }
            _ => None,
        }
    }
}

fn is_in(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| known.as_bytes() == name)
}

impl Jekyll {
    fn drops(&self, path: &str) -> Option<&'static str> {
        Path::new(path).ancestors().find_map(|entry| {
            let name = entry.file_name()?.to_str()?;
            if self.include.is_match(name) || self.include.is_match(entry) {
                None
            } else if name.starts_with(['_', '.', '#']) || name.ends_with('~') {
                Some("Jekyll leaves out such names; add a `.nojekyll` file to turn Jekyll off")
            } else if entry == Path::new("node_modules") || entry == Path::new("vendor") {
                Some("Jekyll leaves out that folder; add a `.nojekyll` file to turn Jekyll off")
            } else {
                self.exclude.is_match(entry).then_some("it is under `exclude` in _config.yml")
            }
        })
    }
}

/// Globs in which `*` stays within one name.
pub(super) fn globs<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<GlobSet, String> {
    let globs = patterns
        .map(|pattern| GlobBuilder::new(pattern.trim_matches('/')).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| error.to_string())
}
