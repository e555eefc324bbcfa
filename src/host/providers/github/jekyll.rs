//! What Jekyll leaves out.

use std::path::Path;

use globset::GlobSet;

use crate::Error;
use crate::extract::data;
use crate::host::setup::{is_file, read};
use crate::host::unpublished::globs;
use crate::site::Site;

/// The `include` and `exclude` lists of `_config.yml`.
pub(super) struct Jekyll {
    pub include: GlobSet,
    pub exclude: GlobSet,
}

impl Jekyll {
    pub(super) fn drops(&self, path: &str) -> Option<&'static str> {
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

/// `None` if a `.nojekyll` file turns Jekyll off.
pub(super) fn load(site: &Site) -> Result<Option<Jekyll>, Error> {
    if site.find(b"/.nojekyll").is_some() {
        return Ok(None);
    }
    let path = site.root().join("_config.yml");
    let text = if is_file(site, &path) { read(site, &path)? } else { String::new() };
    let lists = data::yaml(&text).and_then(|config| {
        let list = |key: &str| {
            let value = config.as_ref().and_then(|config| config.as_mapping_get(key));
            let entries = value.map_or(&[][..], |value| {
                value.as_vec().map_or(std::slice::from_ref(value), Vec::as_slice)
            });
            globs(entries.iter().filter_map(|entry| entry.as_str()))
        };
        Ok(Jekyll { include: list("include")?, exclude: list("exclude")? })
    });
    lists.map(Some).map_err(|cause| Error::in_file(&path, cause))
}
