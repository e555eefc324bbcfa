//! Finds the built site when no folder is named.

mod contents;
mod generated;
mod holding;
mod kind;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::contents::{has_markdown, has_page, has_page_below, has_written_page_below, subfolders};
use self::generated::GeneratorsSeen;
pub(crate) use self::holding::{HoldingSite, site_holding};
pub(crate) use self::kind::{
    build_around, has_only_markdown, has_pages, is_input_of_build, is_meant_as_site,
};
use super::infer::{UploadedFolder, is_github_branch, uploaded_folders};
use crate::Error;
use crate::generator::{SUBFOLDERS, USUAL_OUTPUTS};
use crate::host::{build_folders, published_folders};
use crate::model::paths;
use crate::site::{self, Disk, ProjectFiles, Storage};

/// Where bundlers write.
const BUNDLES: [&str; 3] = ["dist", "build", "out"];
/// Folders that may be built or written by hand.
const USUAL_SITES: [&str; 2] = ["site", "docs"];
/// What hosts and people call the root of a hand-written site.
const WEB_ROOTS: [&str; 7] = ["public_html", "htdocs", "wwwroot", "www", "html", "web", "website"];

/// Where a repository of many packages keeps them.
const WORKSPACES: [&str; 3] = ["apps", "packages", "sites"];

/// A folder that may be the site.
struct SiteCandidate {
    folder: PathBuf,
    evidence: String,
    is_built: bool,
    /// Any project in the language could build this, as any crate has `cargo doc`, and none is built.
    is_only_possible: bool,
}

impl SiteCandidate {
    fn built(folder: PathBuf, evidence: &str) -> Self {
        Self { folder, evidence: evidence.to_owned(), is_built: true, is_only_possible: false }
    }

    /// A folder that the config of a generator or a host names.
    fn configured(folder: PathBuf, is_built: bool, owner: &str, config: &Path) -> Self {
        Self {
            folder,
            evidence: format!("{owner}, {}", shown(config)),
            is_built,
            is_only_possible: false,
        }
    }

    fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.folder == self.folder)
    }
}

fn count_built(candidates: &[SiteCandidate]) -> usize {
    candidates.iter().filter(|candidate| candidate.is_built).count()
}

impl std::fmt::Display for SiteCandidate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({})", shown(&self.folder), self.evidence)
    }
}

fn shown(path: &Path) -> String {
    paths::relative(path, &paths::current_folder())
}

/// Where the configs and pages around `folder` are read from.
fn storage(folder: &Path, staged: bool) -> Result<Arc<dyn Storage>, Error> {
    Ok(if staged { Arc::new(site::staged(folder)?) } else { Arc::new(Disk) })
}

/// The site's folder, and what it was inferred from. With `staged`, git's index decides.
pub(crate) fn built_site(staged: bool) -> Result<(PathBuf, Option<String>), Error> {
    let current = paths::current_folder();
    let storage = storage(&current, staged)?;
    let files = ProjectFiles::new(&*storage, &current);
    let candidates = candidates(files, &current)?;
    let list = Vec::from_iter(candidates.iter().map(SiteCandidate::to_string)).join(" or ");
    let mut cause = match &candidates[..] {
        [] if staged => {
            "found no site in git's index; add its pages, or name its folder".to_owned()
        }
        [] => "found no site here: no page, and no config of a known generator; \
               name the built folder, as in `linkproof public`"
            .to_owned(),
        [first, ..] if !first.is_built && staged => {
            format!("git's index has no pages in {list}; check a build without --staged")
        }
        [first, ..] if !first.is_built => format!(
            "the site is not built yet: there are no pages in {list}; build it, or name its folder"
        ),
        [only] => {
            let evidence = (only.folder != current).then(|| format!("site {only}"));
            return Ok((shown(&only.folder).into(), evidence));
        }
        _ => {
            let cause = format!("more than one folder could be the site: {list}; name one");
            return Err(Error::new(cause));
        }
    };
    if let Some(other) = candidates.iter().find_map(|it| other_spelling(files, &it.folder)) {
        cause += &format!(" ({} differs from it in letter case)", shown(&other));
    }
    if has_markdown(files, &current) {
        cause += ", or check the Markdown as it is written with --markdown";
    }
    Err(Error::new(cause))
}

fn other_spelling(files: ProjectFiles<'_>, folder: &Path) -> Option<PathBuf> {
    files.folder(folder.parent()?).other_spelling(folder.file_name()?)
}

/// The folders that could be the project's site. If some are built, the others are left out.
/// Each step looks only if the steps before it found nothing.
fn candidates(files: ProjectFiles<'_>, project: &Path) -> Result<Vec<SiteCandidate>, Error> {
    let mut search = SiteSearch { files, project, generated: GeneratorsSeen::default() };
    let steps = [
        SiteSearch::configured_here,
        SiteSearch::project_itself,
        SiteSearch::configured_in_usual_subfolders,
        SiteSearch::usual_folders,
        SiteSearch::markdown_branch,
        SiteSearch::configured_above,
        SiteSearch::configured_anywhere_else,
        SiteSearch::uploaded_by_workflow,
        SiteSearch::written_in_subfolders,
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

type StepResult = Result<Vec<SiteCandidate>, Error>;

struct SiteSearch<'a> {
    files: ProjectFiles<'a>,
    project: &'a Path,
    generated: GeneratorsSeen,
}

impl SiteSearch<'_> {
    fn configured_here(&mut self) -> StepResult {
        let mut sites = self.generated.add(self.files, self.project)?;
        if count_built(&sites) == 1 {
            return Ok(sites);
        }
        for base in build_folders(self.files, self.project)? {
            sites.extend(self.generated.add(self.files, &base.folder)?);
        }
        let mut hosted = Vec::new();
        for named in published_folders(self.files, self.project)? {
            if !self.generated.is_input(&named.folder) {
                let is_built = has_page_below(self.files, &named.folder);
                hosted.push(SiteCandidate::configured(
                    named.folder,
                    is_built,
                    named.host,
                    &named.config,
                ));
            }
        }
        // Of several generators' outputs, the site is the one that the host publishes.
        if sites.iter().any(|site| site.is_built && site.is_among(&hosted)) {
            sites.retain(|site| site.is_among(&hosted));
        }
        if count_built(&sites) == 0 {
            sites.extend(hosted);
        }
        if sites.is_empty() {
            sites.append(&mut self.generated.bundles);
        }
        Ok(sites)
    }

    fn project_itself(&mut self) -> StepResult {
        if !has_page(self.files, self.project) || self.generated.is_input(self.project) {
            return Ok(Vec::new());
        }
        // Pages that a workflow makes into another folder are sources.
        if self.uploads().iter().any(|(upload, is_built)| !is_built && !upload.may_be_copy) {
            return Ok(Vec::new());
        }
        let itself = SiteCandidate::built(self.project.to_owned(), "the current folder");
        // The page may be the input of a bundler that is not known.
        Ok([itself].into_iter().chain(self.bundled()).collect())
    }

    fn configured_in_usual_subfolders(&mut self) -> StepResult {
        let mut sites = Vec::new();
        for name in SUBFOLDERS {
            sites.extend(self.generated.add(self.files, &self.project.join(name))?);
        }
        Ok(sites)
    }

    fn usual_folders(&mut self) -> StepResult {
        let mut found = self.with_pages(&[&USUAL_OUTPUTS[..], &USUAL_SITES].concat(), has_page);
        if !self.bundled().is_empty() {
            // Bundlers copy from `public`.
            found.retain(|candidate| !candidate.folder.ends_with("public"));
        }
        Ok(found)
    }

    fn markdown_branch(&mut self) -> StepResult {
        let mut folders = [self.project.join("docs"), self.project.to_owned()].into_iter();
        // A repository's name does not say which of the two is published, and a `CNAME` does.
        let named = folders.clone().find(|folder| self.files.is_file(&folder.join("CNAME")));
        let folder = named.or_else(|| folders.next_back()).filter(|folder| {
            self.generated.projects == 0
                && !self.files.exists(&folder.join(".nojekyll"))
                && has_markdown(self.files, folder)
                && is_github_branch(self.files, folder)
        });
        Ok(Vec::from_iter(folder.map(|it| SiteCandidate::built(it, "a branch on GitHub Pages"))))
    }

    fn configured_above(&mut self) -> StepResult {
        let mut sites = Vec::new();
        for folder in paths::folders_up(self.project, self.project).into_iter().skip(1) {
            sites.extend(self.generated.add(self.files, folder)?);
        }
        Ok(sites)
    }

    /// What is less likely to be the site: any subfolder's build, or the code's documentation.
    fn configured_anywhere_else(&mut self) -> StepResult {
        let mut sites = Vec::new();
        let is_project = self.generated.is_input(self.project);
        let mut projects = 0;
        let mut written = 0;
        let parents = WORKSPACES.map(|name| self.project.join(name));
        for folder in parents
            .iter()
            .flat_map(|it| subfolders(self.files, it))
            .chain(subfolders(self.files, self.project))
        {
            let known = self.generated.projects;
            // A config that cannot be read may be a test's or an example's.
            sites.extend(self.generated.add(self.files, &folder).unwrap_or_default());
            if self.generated.projects > known {
                projects += 1;
            } else if has_written_page_below(self.files, &folder) {
                written += 1;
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

    fn uploaded_by_workflow(&mut self) -> StepResult {
        let mut sites = Vec::new();
        for (upload, is_built) in self.uploads() {
            if is_built || !upload.may_be_copy {
                let UploadedFolder { folder, workflow, .. } = upload;
                sites.push(SiteCandidate::configured(folder, is_built, "GitHub Pages", &workflow));
            }
        }
        Ok(sites)
    }

    /// The subfolders that workflows send to GitHub Pages, and whether each has pages.
    fn uploads(&self) -> Vec<(UploadedFolder, bool)> {
        let uploads = uploaded_folders(self.files, self.project).into_iter();
        uploads
            .map(|upload| {
                let is_built = has_page_below(self.files, &upload.folder);
                (upload, is_built)
            })
            .collect()
    }

    fn written_in_subfolders(&mut self) -> StepResult {
        let mut found = self.with_pages(&WEB_ROOTS, has_page);
        if found.is_empty() {
            found = self.with_pages(&USUAL_OUTPUTS, has_page_below);
        }
        if found.is_empty() && has_written_page_below(self.files, self.project) {
            found.push(SiteCandidate::built(self.project.to_owned(), "the current folder"));
        }
        Ok(found)
    }

    fn bundled(&self) -> Vec<SiteCandidate> {
        let is_package = self.files.exists(&self.project.join("package.json"));
        self.with_pages(if is_package { &BUNDLES } else { &[] }, has_page)
    }

    fn with_pages(
        &self,
        names: &[&str],
        has_pages: fn(ProjectFiles<'_>, &Path) -> bool,
    ) -> Vec<SiteCandidate> {
        let folders = names.iter().map(|name| self.project.join(name));
        let sites = folders
            .filter(|folder| has_pages(self.files, folder) && !self.generated.is_input(folder));
        sites.map(|folder| SiteCandidate::built(folder, "a usual folder that has pages")).collect()
    }
}
