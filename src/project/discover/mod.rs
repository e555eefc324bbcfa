//! Finds the built site when no folder is named.

mod contents;
mod generated;
mod holding;
mod hosted;

use std::path::{Path, PathBuf};

use self::contents::{has_markdown, has_page, has_page_below, has_written_page_below, subfolders};
use self::generated::Generated;
pub(crate) use self::holding::site_holding;
use super::infer::is_github_branch;
use crate::Error;
use crate::generator::{SUBFOLDERS, USUAL_OUTPUTS};
use crate::model::paths;
use crate::site::ProjectFiles;

/// Where bundlers write.
const BUNDLES: [&str; 3] = ["dist", "build", "out"];
/// Folders that may be built or written by hand.
const USUAL_SITES: [&str; 2] = ["site", "docs"];
/// What hosts and people call the root of a hand-written site.
const WEB_ROOTS: [&str; 7] = ["public_html", "htdocs", "wwwroot", "www", "html", "web", "website"];

/// Where a repository of many packages keeps them.
const WORKSPACES: [&str; 3] = ["apps", "packages", "sites"];

struct Candidate {
    folder: PathBuf,
    evidence: String,
    is_built: bool,
}

impl Candidate {
    fn built(folder: PathBuf, evidence: &str) -> Self {
        Self { folder, evidence: evidence.to_owned(), is_built: true }
    }

    /// A folder that the config of a generator or a host names.
    fn configured(folder: PathBuf, is_built: bool, owner: &str, config: &Path) -> Self {
        Self { folder, evidence: format!("{owner}, {}", shown(config)), is_built }
    }
}

impl std::fmt::Display for Candidate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({})", shown(&self.folder), self.evidence)
    }
}

fn shown(path: &Path) -> String {
    paths::relative(path, &paths::current_folder())
}

/// The folder, and what it was inferred from.
pub(crate) fn built_site() -> Result<(PathBuf, Option<String>), Error> {
    let current = paths::current_folder();
    let candidates = candidates(&current)?;
    let list = Vec::from_iter(candidates.iter().map(Candidate::to_string)).join(" or ");
    let no_site = |cause: String| match has_markdown(&current) {
        true => Error::new(cause + ", or check the Markdown as it is written with --markdown"),
        false => Error::new(cause),
    };
    match &candidates[..] {
        [] => Err(no_site(
            "found no site here: no page, and no config of a known generator; \
             name the built folder, as in `linkproof public`"
                .to_owned(),
        )),
        [first, ..] if !first.is_built => Err(no_site(format!(
            "the site is not built yet: there are no pages in {list}; build it, or name its folder"
        ))),
        [only] => {
            let evidence = (only.folder != current).then(|| format!("site {only}"));
            Ok((shown(&only.folder).into(), evidence))
        }
        _ => Err(Error::new(format!("more than one folder could be the site: {list}; name one"))),
    }
}

/// Either all are built or none is. Each step looks only if the steps before it found nothing.
fn candidates(project: &Path) -> Result<Vec<Candidate>, Error> {
    let mut search = Search { project, generated: Generated::default() };
    let steps = [
        Search::configured_here,
        Search::project_itself,
        Search::configured_in_usual_subfolders,
        Search::usual_folders,
        Search::markdown_branch,
        Search::configured_above,
        Search::configured_anywhere_else,
        Search::written_in_subfolders,
    ];
    for step in steps {
        let mut found = step(&mut search)?;
        if found.iter().any(|candidate| candidate.is_built) {
            found.retain(|candidate| candidate.is_built);
        }
        let mut seen = foldhash::HashSet::default();
        found.retain(|candidate| seen.insert(candidate.folder.clone()));
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

type Found = Result<Vec<Candidate>, Error>;

struct Search<'a> {
    project: &'a Path,
    /// What the generators in the folders so far have shown.
    generated: Generated,
}

impl Search<'_> {
    fn configured_here(&mut self) -> Found {
        let mut sites = self.generated.add(self.project)?;
        let built = |candidates: &[Candidate]| candidates.iter().filter(|it| it.is_built).count();
        if built(&sites) == 1 {
            return Ok(sites);
        }
        if let Some(base) = hosted::netlify_base(self.project) {
            sites.extend(self.generated.add(&base)?);
        }
        let mut hosted = hosted::candidates(self.project)?;
        hosted.retain(|candidate| !self.generated.is_input(&candidate.folder));
        let is_hosted = |site: &Candidate| hosted.iter().any(|it| it.folder == site.folder);
        if sites.iter().any(|site| site.is_built && is_hosted(site)) {
            sites.retain(is_hosted);
        }
        if built(&sites) == 0 {
            sites.extend(hosted);
        }
        if sites.is_empty() {
            sites.append(&mut self.generated.bundles);
        }
        Ok(sites)
    }

    fn project_itself(&mut self) -> Found {
        if !has_page(self.project) || self.generated.is_input(self.project) {
            return Ok(Vec::new());
        }
        let itself = Candidate::built(self.project.to_owned(), "the current folder");
        // The page may be the input of a bundler that is not known.
        Ok([itself].into_iter().chain(self.bundled()).collect())
    }

    fn configured_in_usual_subfolders(&mut self) -> Found {
        let mut sites = Vec::new();
        for name in SUBFOLDERS {
            sites.extend(self.generated.add(&self.project.join(name))?);
        }
        Ok(sites)
    }

    fn usual_folders(&mut self) -> Found {
        let mut found = self.with_pages(&[&USUAL_OUTPUTS[..], &USUAL_SITES].concat(), has_page);
        if !self.bundled().is_empty() {
            // Bundlers copy from `public`.
            found.retain(|candidate| !candidate.folder.ends_with("public"));
        }
        Ok(found)
    }

    fn markdown_branch(&mut self) -> Found {
        let mut folders = [self.project.join("docs"), self.project.to_owned()].into_iter();
        // A repository's name does not say which of the two is published, and a `CNAME` does.
        let named = folders.clone().find(|folder| folder.join("CNAME").is_file());
        let folder = named.or_else(|| folders.next_back()).filter(|folder| {
            self.generated.projects == 0
                && !folder.join(".nojekyll").exists()
                && has_markdown(folder)
                && is_github_branch(ProjectFiles::DISK, folder)
        });
        Ok(Vec::from_iter(folder.map(|it| Candidate::built(it, "a branch on GitHub Pages"))))
    }

    fn configured_above(&mut self) -> Found {
        let mut sites = Vec::new();
        for folder in paths::folders_up(self.project, self.project).into_iter().skip(1) {
            sites.extend(self.generated.add(folder)?);
        }
        Ok(sites)
    }

    /// What is less likely to be the site: any subfolder's build, or the code's documentation.
    fn configured_anywhere_else(&mut self) -> Found {
        let mut sites = Vec::new();
        let is_project = self.generated.is_input(self.project);
        let (mut projects, mut written) = (0, 0);
        let parents = WORKSPACES.map(|name| self.project.join(name));
        for folder in parents.iter().flat_map(|it| subfolders(it)).chain(subfolders(self.project)) {
            let known = self.generated.projects;
            // A config that cannot be read may be a test's or an example's.
            sites.extend(self.generated.add(&folder).unwrap_or_default());
            match self.generated.projects > known {
                true => projects += 1,
                false => written += usize::from(has_written_page_below(&folder)),
            }
        }
        // Among many hand-written folders, one with a build is an exercise or a demo.
        if projects > 0 && written > projects && !is_project {
            return Ok(Vec::new());
        }
        sites.append(&mut self.generated.bundles);
        if !sites.iter().any(|site| site.is_built) {
            sites.append(&mut self.generated.others);
        }
        Ok(sites)
    }

    fn written_in_subfolders(&mut self) -> Found {
        let mut found = self.with_pages(&WEB_ROOTS, has_page);
        if found.is_empty() {
            found = self.with_pages(&USUAL_OUTPUTS, has_page_below);
        }
        if found.is_empty() && has_written_page_below(self.project) {
            found.push(Candidate::built(self.project.to_owned(), "the current folder"));
        }
        Ok(found)
    }

    fn bundled(&self) -> Vec<Candidate> {
        let is_package = self.project.join("package.json").exists();
        self.with_pages(if is_package { &BUNDLES } else { &[] }, has_page)
    }

    fn with_pages(&self, names: &[&str], has_pages: fn(&Path) -> bool) -> Vec<Candidate> {
        let folders = names.iter().map(|name| self.project.join(name));
        let sites = folders.filter(|folder| has_pages(folder) && !self.generated.is_input(folder));
        sites.map(|folder| Candidate::built(folder, "a usual folder that has pages")).collect()
    }
}
