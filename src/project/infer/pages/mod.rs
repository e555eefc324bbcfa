//! Whether GitHub Pages or GitLab Pages serves a folder, and at which address.

mod github;
mod gitlab;
mod upload;
mod workflows;

use std::cell::OnceCell;
use std::path::Path;

pub(in crate::project) use self::github::has_jekyll_templates;
use self::workflows::DeployStep;
pub(in crate::project) use self::workflows::{UploadedFolder, uploaded_folders};
use crate::Error;
use crate::generator::USUAL_OUTPUTS;
use crate::host::{HostName, PagesUpload};
use crate::resolve::BaseUrl;
use crate::site::{ProjectFiles, Repository, Site};

pub(super) struct PagesHost {
    pub name: HostName,
    /// The custom domain, and the file that names it.
    pub domain: Option<(BaseUrl, String)>,
    /// Where the site is if it has no custom domain.
    pub remote_address: Option<BaseUrl>,
}

/// A site's folder, and what is around it.
pub(super) struct SiteSurroundings<'a> {
    files: ProjectFiles<'a>,
    root: &'a Path,
    /// A known generator wrote it.
    is_generated: bool,
    repository: Option<Repository<'a>>,
    /// The workflows are read when they are first needed.
    deploy_steps: OnceCell<Result<Vec<DeployStep>, Error>>,
}

impl<'a> SiteSurroundings<'a> {
    pub(super) fn new(files: ProjectFiles<'a>, root: &'a Path, is_generated: bool) -> Self {
        Self {
            files,
            root,
            is_generated,
            repository: Repository::around(root),
            deploy_steps: OnceCell::new(),
        }
    }

    /// The host, and the evidence for it.
    pub(super) fn host(&self) -> Result<Option<(PagesHost, String)>, Error> {
        match gitlab::infer(self)? {
            None => github::infer(self),
            found => Ok(found),
        }
    }

    /// The addresses on a host that the user named.
    pub(super) fn addresses_on(&self, name: HostName) -> Result<Option<PagesHost>, Error> {
        Ok(match name {
            HostName::GithubPages | HostName::GithubPagesBranch => {
                Some(github::addresses(self, name)?)
            }
            HostName::GitlabPages => Some(gitlab::addresses(self)),
            _ => None,
        })
    }

    /// How the site gets to its host, if that is GitHub Pages.
    pub(super) fn upload_to(&self, name: HostName, site: &Site) -> Result<PagesUpload, Error> {
        match name {
            HostName::GithubPages => upload::of_build(self, site),
            HostName::GithubPagesBranch => upload::of_sources(self),
            _ => Ok(PagesUpload::Whole),
        }
    }

    /// The steps of the repository's workflows that publish any folder to GitHub Pages.
    fn deploy_steps(&self) -> Result<&[DeployStep], Error> {
        let steps = self.deploy_steps.get_or_init(|| match &self.repository {
            Some(repository) => workflows::deploy_steps(self.files, repository.top),
            None => Ok(Vec::new()),
        });
        steps.as_deref().map_err(Error::clone)
    }

    /// The steps that publish this folder.
    fn own_steps(&self) -> Result<Vec<&DeployStep>, Error> {
        let steps = self.deploy_steps()?.iter();
        Ok(steps.filter(|step| self.is_published_as(step.folder.as_deref())).collect())
    }

    /// The step that publishes this folder. Of several, one that runs Jekyll comes first.
    fn own_step(&self) -> Result<Option<&DeployStep>, Error> {
        Ok(self.own_steps()?.into_iter().max_by_key(|step| step.runs_jekyll()))
    }

    fn has_file(&self, name: &str) -> bool {
        self.files.is_file(&self.root.join(name))
    }

    /// Whether this is where a repository's site would be, and not an example or a test's.
    fn is_main_site(&self) -> bool {
        let Some(Repository { top, .. }) = self.repository else { return true };
        let is_usual_subfolder = self.root.parent() == Some(top)
            && (self.has_output_name() || self.root.ends_with("docs"));
        self.is_generated || self.root == top || is_usual_subfolder
    }

    fn has_output_name(&self) -> bool {
        USUAL_OUTPUTS.iter().any(|name| self.root.ends_with(name))
    }

    /// Whether a job that publishes `folder` publishes this site. A folder that is not known, or
    /// that only the job makes, is taken to be a copy of the repository's site.
    fn is_published_as(&self, folder: Option<&Path>) -> bool {
        match folder.and_then(|folder| self.files.real(folder)) {
            Some(folder) => folder == self.root,
            None => self.is_main_site(),
        }
    }
}

/// Whether GitHub Pages takes this folder from a branch, as it is written.
pub(in crate::project) fn is_github_branch(files: ProjectFiles<'_>, folder: &Path) -> bool {
    let host = SiteSurroundings::new(files, folder, false).host();
    // A file that cannot be read is reported when the site is checked.
    matches!(host, Ok(Some((host, _))) if host.name == HostName::GithubPagesBranch)
}
