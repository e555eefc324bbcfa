//! Finds the site around a page that is named.

use std::path::{Path, PathBuf};

use super::contents::has_page;
use super::{candidates, shown};
use crate::Error;
use crate::generator::{USUAL_OUTPUTS, built_by};
use crate::model::paths;

/// The root of the built site that holds a page, as seen from the current folder.
pub(crate) fn site_holding(file: &Path) -> Result<PathBuf, Error> {
    // A page that is a symbolic link belongs to the site that has the link.
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = (file.metadata().and_then(|_| dunce::canonicalize(folder)))
        .map_err(|error| Error::in_file(file, error))?;
    let current = paths::current_folder();
    let above = match paths::repository_root(&folder).is_some() || folder.starts_with(&current) {
        true => paths::folders_up(&folder, &current),
        false => folder.ancestors().collect(),
    };
    // From the outside in, since a site may have a folder that is named like an output.
    let discovered = || {
        above.iter().rev().filter(|project| is_project(project, &current)).find_map(|project| {
            let sites = candidates(project).ok()?.into_iter().map(|site| site.folder);
            sites.filter(|site| folder.starts_with(site)).max()
        })
    };
    let generated = above.iter().find(|folder| built_by(folder).is_some());
    let usual = || above.iter().find(|it| USUAL_OUTPUTS.iter().any(|name| it.ends_with(name)));
    let outermost = || above.iter().skip(1).take_while(|folder| has_page(folder)).last();
    let root = (generated.map(|root| root.to_path_buf()).or_else(discovered))
        .or_else(|| usual().or_else(outermost).map(|root| root.to_path_buf()));
    Ok(shown(root.as_ref().unwrap_or(&folder)).into())
}

/// Whether `linkproof` with no arguments would be run in this folder.
fn is_project(folder: &Path, current: &Path) -> bool {
    folder == current || paths::repository_root(folder) == Some(folder)
}
