//! Whether GitHub Pages or GitLab Pages serves a folder, and at which address.

mod github;
mod gitlab;
mod repository;
mod workflows;

use std::path::Path;

pub(in crate::project) use self::github::has_jekyll_templates;
use self::repository::Repository;
use crate::generator::USUAL_OUTPUTS;
use crate::host::HostName;
use crate::resolve::BaseUrl;
use crate::site::ProjectFiles;

pub(super) struct PagesHost {
    pub name: HostName,
    /// The custom domain, and the file that names it.
    pub domain: Option<(BaseUrl, String)>,
    /// Where the site is if it has no custom domain.
    pub remote_address: Option<BaseUrl>,
}

/// A site's folder, and what is around it.
pub(super) struct Place<'a> {
    files: ProjectFiles<'a>,
    root: &'a Path,
    /// A known generator wrote it.
    is_generated: bool,
    repository: Option<Repository<'a>>,
}

impl<'a> Place<'a> {
    pub(super) fn new(files: ProjectFiles<'a>, root: &'a Path, is_generated: bool) -> Self {
        Self { files, root, is_generated, repository: Repository::around(root) }
    }

    /// The host, and the evidence for it.
    pub(super) fn host(&self) -> Option<(PagesHost, String)> {
        gitlab::infer(self).or_else(|| github::infer(self))
    }

    /// The addresses on a host that the user named.
    pub(super) fn on(&self, name: HostName) -> Option<PagesHost> {
        match name {
            HostName::GithubPages | HostName::GithubPagesBranch => Some(github::named(self, name)),
            HostName::GitlabPages => Some(gitlab::named(self)),
            _ => None,
        }
    }

    /// Whether this is where a repository's site would be, and not an example or a test's.
    fn is_main_site(&self) -> bool {
        let is_near_top = |top: &Path| {
            self.root == top
                || self.root.parent() == Some(top)
                    && (self.has_output_name() || self.root.ends_with("docs"))
        };
        self.is_generated || self.repository.as_ref().is_none_or(|it| is_near_top(it.top))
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
    let host = Place::new(files, folder, false).host();
    host.is_some_and(|(host, _)| host.name == HostName::GithubPagesBranch)
}
