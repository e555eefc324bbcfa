//! Tells a folder of Markdown from a site, also from one that is not built yet.

use std::path::{Path, PathBuf};

use super::contents::{
    has_markdown, has_page, has_page_below, has_written_page_at_any_depth, is_template,
};
use super::holding::is_generated;
use super::{BUNDLES, candidates, shown, storage};
use crate::generator::{Purpose, USUAL_OUTPUTS, set_up_around};
use crate::model::paths;
use crate::project::infer::uploaded_folders;
use crate::site::{Disk, ProjectFiles};

/// True if the folder has Markdown, and its project has neither a site nor anything that builds one.
pub(crate) fn has_only_markdown(folder: &Path, staged: bool) -> bool {
    let current = paths::current_folder();
    let project = paths::repository_root(folder).unwrap_or(folder);
    // This is the quick answer for a built site, which asks git nothing.
    if folder != project && folder != current && (has_output_name(folder) || has_pages(folder)) {
        return false;
    }
    let Ok(storage) = storage(project, staged) else { return false };
    let files = ProjectFiles::new(&*storage, project);
    !has_written_page_at_any_depth(files, folder)
        && has_markdown(files, folder)
        && builds_no_site(files, folder)
        && (folder == project || builds_no_site(files, project))
}

fn builds_no_site(files: ProjectFiles<'_>, folder: &Path) -> bool {
    candidates(files, folder).is_ok_and(|found| found.iter().all(|it| it.is_only_possible))
        && uploaded_folders(files, folder).is_empty()
}

/// For one of several inputs: true if the folder has pages, or is named like a build's output.
pub(crate) fn is_meant_as_site(folder: &Path) -> bool {
    let files = ProjectFiles::new(&Disk, folder);
    // The pages in a repository's tests and templates make no site of it.
    if paths::repository_root(folder) == Some(folder) || folder == paths::current_folder() {
        return has_written_page_at_any_depth(files, folder);
    }
    // Deeper pages beside Markdown are a theme's parts, such as `docs/overrides/main.html`.
    has_output_name(folder)
        || has_page(files, folder)
        || has_page_below(files, folder) && !has_markdown(files, folder)
}

/// For a file that no known site holds: true if it is a template, or if a generator is set up around it.
pub(crate) fn is_input_of_build(file: &Path) -> bool {
    let current = paths::current_folder();
    let files = ProjectFiles::new(&Disk, &current);
    let mut generators = set_up_around(files, file.parent().unwrap_or(file));
    generators.any(|setup| setup.generator.purpose != Purpose::Reference)
        || is_template(files, file)
}

pub(crate) fn has_pages(folder: &Path) -> bool {
    let folder = paths::absolute(folder);
    has_page_below(ProjectFiles::new(&Disk, &folder), &folder)
}

/// The generator's output that holds the folder, as seen from the current folder.
pub(crate) fn build_around(folder: &Path) -> Option<PathBuf> {
    let current = paths::current_folder();
    let files = ProjectFiles::new(&Disk, &current);
    let root =
        paths::folders_up(folder, &current).into_iter().find(|it| is_generated(files, it))?;
    Some(shown(root).into())
}

fn has_output_name(folder: &Path) -> bool {
    USUAL_OUTPUTS.iter().chain(&BUNDLES).any(|name| folder.ends_with(name))
}
