//! The folders that generators build, and those that they read.

use std::path::{Path, PathBuf};

use super::Candidate;
use super::contents::{has_markdown, has_page, has_page_below, has_plain_pages};
use crate::Error;
use crate::generator::{GeneratorSetup, Purpose, USUAL_OUTPUTS, set_up_in};
use crate::project::infer::{has_jekyll_templates, is_github_branch};
use crate::site::ProjectFiles;

#[derive(Default)]
pub(super) struct Generated {
    /// What a bundler has built.
    pub bundles: Vec<Candidate>,
    /// The code's documentation, and what may only be waiting for its build.
    pub others: Vec<Candidate>,
    /// How many generators of sites, and bundlers, were found.
    pub projects: usize,
    inputs: Vec<PathBuf>,
}

impl Generated {
    /// Looks at the generators in a folder. Returns the sites that they build or are sure to.
    pub(super) fn add(&mut self, folder: &Path) -> Result<Vec<Candidate>, Error> {
        let mut sites = Vec::new();
        for setup in set_up_in(ProjectFiles::DISK, folder)? {
            let (name, purpose) = (setup.generator.name, setup.generator.purpose);
            let mut inputs: Vec<_> =
                setup.generator.inputs().iter().map(|it| folder.join(it)).collect();
            inputs.retain(|input| input.exists());
            let built = built_output(&setup, &inputs);
            if setup.generator.is_run_by_github_pages && folder.join(".nojekyll").exists() {
                continue;
            }
            if setup.generator.is_run_by_github_pages && built.is_none() && needs_no_build(folder) {
                let evidence = "pages that are published as they are written";
                sites.push(Candidate::built(folder.to_owned(), evidence));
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
            list.push(Candidate::configured(output, is_built, name, &setup.config.path));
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

fn built_output(setup: &GeneratorSetup, inputs: &[PathBuf]) -> Option<PathBuf> {
    let mut outputs = setup.outputs();
    if setup.computes_output() {
        let usual = USUAL_OUTPUTS.iter().map(|name| setup.folder.join(name));
        outputs.extend(usual.filter(|folder| !inputs.contains(folder)));
    }
    let at_top = outputs.iter().find_map(|output| match has_page(output) {
        true => Some(output.clone()),
        false => setup.inner(output).filter(|inner| has_page_below(inner)),
    });
    // A site in several languages may have pages only in its subfolders.
    at_top.or_else(|| outputs.into_iter().next().filter(|first| has_page_below(first)))
}

/// Whether a folder with Jekyll's config is served as it is, or is built by GitHub Pages itself.
fn needs_no_build(folder: &Path) -> bool {
    !has_jekyll_templates(ProjectFiles::DISK, folder) && has_plain_pages(folder)
        || (has_markdown(folder) || has_page_below(folder))
            && is_github_branch(ProjectFiles::DISK, folder)
}
