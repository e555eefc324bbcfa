//! The folders that generators build, and those that they read.

use std::path::{Path, PathBuf};

use super::SiteCandidate;
use super::contents::{has_markdown, has_page, has_page_below, has_plain_pages};
use crate::Error;
use crate::generator::{GeneratorSetup, Purpose, USUAL_OUTPUTS, set_up_in};
use crate::host::published_folders;
use crate::project::infer::{ConfiguredAddress, has_jekyll_templates, is_github_branch};
use crate::site::ProjectFiles;

/// What the generators in the folders that were searched so far have shown.
#[derive(Default)]
pub(super) struct GeneratorsSeen {
    /// What a bundler has built.
    pub bundles: Vec<SiteCandidate>,
    /// The code's documentation, and what may only be waiting for its build.
    pub others: Vec<SiteCandidate>,
    /// How many generators of sites, and bundlers, were found.
    pub projects: usize,
    /// The files and folders that the generators read. None of them is the site.
    inputs: Vec<PathBuf>,
}

impl GeneratorsSeen {
    /// Looks at the generators in a folder. Returns the sites that they build or are sure to.
    pub(super) fn add(
        &mut self,
        files: ProjectFiles<'_>,
        folder: &Path,
    ) -> Result<Vec<SiteCandidate>, Error> {
        let mut sites = Vec::new();
        for setup in set_up_in(files, folder)? {
            let name = setup.generator.name;
            let purpose = setup.generator.purpose;
            let mut inputs: Vec<_> =
                setup.generator.inputs().iter().map(|it| folder.join(it)).collect();
            inputs.retain(|input| files.exists(input));
            let built = built_output(files, &setup, &inputs);
            if setup.generator.is_run_by_github_pages && files.exists(&folder.join(".nojekyll")) {
                continue;
            }
            if setup.generator.is_run_by_github_pages
                && built.is_none()
                && needs_no_build(files, folder)
            {
                let evidence = "pages that are published as they are written";
                sites.push(SiteCandidate::built(folder.to_owned(), evidence));
                continue;
            }
            // A `config.json` that has a `baseUrl` may be any program's.
            if built.is_none() && !setup.is_certain && inputs.is_empty() {
                continue;
            }
            let is_built = built.is_some();
            let output = built.unwrap_or_else(|| setup.outputs().swap_remove(0));
            // A package may be installed for something other than the site.
            let is_sure = is_built || !setup.config.path.ends_with("package.json");
            if purpose == Purpose::Site && is_sure && output != folder {
                inputs.push(folder.to_owned());
            }
            let list = match purpose {
                Purpose::Site if is_sure => &mut sites,
                Purpose::Bundler if is_built => &mut self.bundles,
                _ => &mut self.others,
            };
            let is_only_possible = !is_built
                && purpose == Purpose::Reference
                && ["Cargo.toml", "package.json"].iter().any(|it| setup.config.path.ends_with(it));
            let candidate = SiteCandidate::configured(output, is_built, name, &setup.config.path);
            list.push(SiteCandidate { is_only_possible, ..candidate });
            self.projects += usize::from(purpose != Purpose::Reference);
            self.inputs.append(&mut inputs);
        }
        Ok(sites)
    }

    pub(super) fn is_input(&self, folder: &Path) -> bool {
        let home = folder.join("index.html");
        self.inputs.iter().any(|input| input == folder || *input == home)
    }
}

/// The folder in which the generator has built pages, if it has.
fn built_output(
    files: ProjectFiles<'_>,
    setup: &GeneratorSetup,
    inputs: &[PathBuf],
) -> Option<PathBuf> {
    let mut outputs = setup.outputs();
    if setup.computes_output() {
        let usual = USUAL_OUTPUTS.iter().map(|name| setup.folder.join(name));
        outputs.extend(usual.filter(|folder| !inputs.contains(folder)));
    }
    for output in &outputs {
        if has_page(files, output) {
            return Some(output.clone());
        }
        let inner = setup.inner(output).filter(|inner| has_page_below(files, inner));
        if let Some(inner) = inner.or_else(|| build_under_sub_path(files, setup, output)) {
            return Some(inner);
        }
    }
    // A site in several languages may have pages only in its subfolders.
    outputs.into_iter().next().filter(|first| has_page_below(files, first))
}

/// `_site/blog`, for a site at `/blog/` that was built there, as Jekyll's `--destination` can do.
/// Where a host's config publishes `_site` itself, that stays the site.
fn build_under_sub_path(
    files: ProjectFiles<'_>,
    setup: &GeneratorSetup,
    output: &Path,
) -> Option<PathBuf> {
    let inner = ConfiguredAddress::of(setup, files)?.folder_in(output)?;
    let hosted = published_folders(files, &setup.folder).unwrap_or_default();
    let is_whole_build = files.names_in(output).all(|it| {
        it.name.as_encoded_bytes().starts_with(b".") || inner.starts_with(output.join(it.name))
    });
    (is_whole_build && has_page(files, &inner) && hosted.iter().all(|it| it.folder != output))
        .then_some(inner)
}

/// Whether a folder with Jekyll's config is served as it is, or is built by GitHub Pages itself.
fn needs_no_build(files: ProjectFiles<'_>, folder: &Path) -> bool {
    if !has_jekyll_templates(files, folder) && has_plain_pages(files, folder) {
        return true;
    }
    (has_markdown(files, folder) || has_page_below(files, folder))
        && is_github_branch(files, folder)
}
