//! Finds the site around a page that is named.

use std::path::{Path, PathBuf};

use super::contents::has_page;
use super::{candidates, shown, storage};
use crate::Error;
use crate::generator::{USUAL_OUTPUTS, set_up_around};
use crate::model::paths;
use crate::site::ProjectFiles;

/// The built site that holds a file.
pub(crate) struct HoldingSite {
    /// As seen from the current folder.
    pub root: PathBuf,
    /// Neither a generator's config nor discovery names this folder.
    pub is_guessed: bool,
}

pub(crate) fn site_holding(file: &Path, staged: bool) -> Result<HoldingSite, Error> {
    // A page that is a symbolic link belongs to the site that has the link.
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = (file.metadata().and_then(|_| paths::canonical(folder)))
        .map_err(|error| Error::in_file(file, error))?;
    let current = paths::current_folder();
    let above = if paths::repository_root(&folder).is_some() || folder.starts_with(&current) {
        paths::folders_up(&folder, &current)
    } else {
        folder.ancestors().collect()
    };
    let storage = storage(&folder, staged)?;
    let files = ProjectFiles::new(&*storage, &current);
    let generated = above.iter().find(|folder| is_generated(files, folder));
    let known = generated
        .map(|root| root.to_path_buf())
        .or_else(|| discovered(files, &folder, &above, &current));
    let root = known.as_deref().or_else(|| guessed(files, &above)).unwrap_or(&folder);
    Ok(HoldingSite { root: shown(root).into(), is_guessed: known.is_none() })
}

pub(super) fn is_generated(files: ProjectFiles<'_>, folder: &Path) -> bool {
    set_up_around(files, folder).any(|setup| setup.builds(files, folder))
}

/// The site around `folder` that `linkproof` with no arguments would find.
fn discovered(
    files: ProjectFiles<'_>,
    folder: &Path,
    above: &[&Path],
    current: &Path,
) -> Option<PathBuf> {
    // From the outside in, since a site may have a folder that is named like an output.
    above.iter().rev().filter(|project| is_project(project, current)).find_map(|project| {
        let sites = candidates(files, project).ok()?.into_iter().map(|site| site.folder);
        sites.filter(|site| folder.starts_with(site)).max()
    })
}

/// The nearest folder that is named like an output, or else the outermost of a run with pages.
fn guessed<'a>(files: ProjectFiles<'_>, above: &[&'a Path]) -> Option<&'a Path> {
    let usual = above.iter().find(|it| USUAL_OUTPUTS.iter().any(|name| it.ends_with(name)));
    usual.or_else(|| above.iter().skip(1).take_while(|it| has_page(files, it)).last()).copied()
}

/// Whether `linkproof` with no arguments would be run in this folder.
fn is_project(folder: &Path, current: &Path) -> bool {
    folder == current || paths::repository_root(folder) == Some(folder)
}
