//! URLs into the repository's own default branch, on GitHub or GitLab. They name the files of the
//! checkout, so they are local links, and break with the commit that moves a file.

use std::sync::{Arc, OnceLock};

use super::link::MarkdownLink;
use crate::host::{Host, Numbering, Server, Serving};
use crate::resolve::BaseUrl;
use crate::site::{Remote, Repository, Site};

/// A forge's domain, and the addresses at which it shows a branch.
const FORGES: [(&str, &[(&str, FileView)]); 2] = [
    (
        "github.com",
        &[
            ("github.com/{repository}/blob/{branch}/", FileView::Rendered),
            ("github.com/{repository}/tree/{branch}/", FileView::Rendered),
            ("github.com/{repository}/raw/{branch}/", FileView::Raw),
            ("github.com/{repository}/raw/refs/heads/{branch}/", FileView::Raw),
            ("raw.githubusercontent.com/{repository}/{branch}/", FileView::Raw),
            ("raw.githubusercontent.com/{repository}/refs/heads/{branch}/", FileView::Raw),
        ],
    ),
    (
        "gitlab.com",
        &[
            ("gitlab.com/{repository}/-/blob/{branch}/", FileView::Rendered),
            ("gitlab.com/{repository}/-/tree/{branch}/", FileView::Rendered),
            ("gitlab.com/{repository}/-/raw/{branch}/", FileView::Raw),
        ],
    ),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileView {
    Rendered,
    Raw,
}

#[derive(Default)]
pub(super) struct RepositoryUrls {
    /// `owner/name`, if the repository is on a forge.
    pub name: Option<String>,
    views: Vec<BranchView>,
    default_branches: Vec<String>,
    /// The site paths of the files that only the default branch has. git is asked at the first miss.
    only_on_default: OnceLock<Vec<Vec<u8>>>,
}

/// The checkout, served at one of the forge's addresses.
struct BranchView {
    /// Without the scheme, and without a final `/`.
    address: String,
    server: Server,
    view: FileView,
}

impl RepositoryUrls {
    pub(super) fn of(site: &Arc<Site>) -> Self {
        Self::find(site).unwrap_or_default()
    }

    fn find(site: &Arc<Site>) -> Option<Self> {
        let repository = Repository::around(site.root()).filter(|it| it.top == site.root())?;
        let remote = Remote::of(&repository)?;
        let (name, addresses) =
            FORGES.iter().find_map(|(forge, all)| Some((remote.path_on(forge)?, *all)))?;
        let default_branches = repository.default_branches();
        let mut views = Vec::new();
        // Both forges take `HEAD` for the default branch.
        for branch in default_branches.iter().map(String::as_str).chain(["HEAD"]) {
            for &(template, view) in addresses {
                let address = template.replace("{repository}", name).replace("{branch}", branch);
                views.push(BranchView {
                    server: shown_at(site, BaseUrl::parse(&format!("https://{address}")).ok()?),
                    address: address.trim_end_matches('/').to_owned(),
                    view,
                });
            }
        }
        Some(Self { name: Some(name.to_owned()), views, default_branches, ..Self::default() })
    }

    /// The server that answers the link, if it is such a URL.
    pub(super) fn server_for(&self, link: &MarkdownLink<'_, '_>) -> Option<(&Server, FileView)> {
        let (_, host) = link.href.origin.split_once("//")?;
        let found = self.views.iter().find(|BranchView { address, .. }| {
            let rest =
                address.strip_prefix(host).and_then(|path| link.href.path.strip_prefix(path));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })?;
        Some((&found.server, found.view))
    }

    pub(super) fn has_server(&self, server: &Server) -> bool {
        self.views.iter().any(|view| std::ptr::eq(&view.server, server))
    }

    /// Whether the default branch has a file or folder that the branch at hand never had.
    pub(super) fn is_only_on_default_branch(&self, site: &Site, site_path: &[u8]) -> bool {
        let files = self.only_on_default.get_or_init(|| {
            let Some(repository) = Repository::around(site.root()) else { return Vec::new() };
            self.default_branches.iter().flat_map(|it| repository.files_only_on(it)).collect()
        });
        let wanted = &site_path[1..];
        let wanted = wanted.strip_suffix(b"/").unwrap_or(wanted);
        files
            .iter()
            .filter_map(|file| file.strip_prefix(wanted))
            .any(|rest| rest.is_empty() || rest.starts_with(b"/"))
    }
}

/// Serves the repository as a forge shows it, at `base_url`.
pub(super) fn shown_at(site: &Arc<Site>, base_url: BaseUrl) -> Server {
    Server {
        site: Arc::clone(site),
        host: Host::of_renderer(Serving::Repository, Box::new(|_, _| None)),
        base_url,
        numbering: Numbering::After(0),
    }
}
