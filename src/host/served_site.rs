//! Files, the address that they are served at, and the host that serves them.

use std::sync::Arc;

use super::{Answer, Host, Response};
use crate::model::readable;
use crate::resolve::{Base, BaseUrl, Href, Target};
use crate::site::{FileId, Site};

/// Answers requests for one set of files. A deployment has a server for its own site, one for each
/// mount, and for Markdown one for each way in which a generator serves the files.
pub(crate) struct Server {
    /// Servers that differ only in their host share one listing.
    pub site: Arc<Site>,
    pub host: Host,
    pub base_url: BaseUrl,
    pub numbering: Numbering,
}

/// The graph knows a file by one number, whichever server serves it. This gives that number.
pub(crate) enum Numbering {
    /// The files are the server's own, and their numbers follow this many others.
    After(usize),
    /// The site is a view of the deployment's own, and these are the files behind its files.
    Originals { files: Vec<FileId>, shown_as: foldhash::HashMap<FileId, FileId> },
}

impl Numbering {
    pub(crate) fn of_view(files: Vec<FileId>) -> Self {
        let shown_as =
            files.iter().zip(0..).map(|(&file, index)| (file, FileId::from_index(index))).collect();
        Self::Originals { files, shown_as }
    }
}

impl Server {
    /// The graph's number for a file of this server's site.
    #[inline]
    pub(crate) fn in_graph(&self, file: FileId) -> FileId {
        match &self.numbering {
            Numbering::After(others) => FileId::from_index(others + file.index()),
            Numbering::Originals { files, .. } => files[file.index()],
        }
    }

    /// This server's number for a file of the graph, if it serves that file.
    pub(crate) fn own_number(&self, file: FileId) -> Option<FileId> {
        let index = match &self.numbering {
            Numbering::After(others) => {
                file.index().checked_sub(*others).filter(|&index| index < self.site.file_count())
            }
            Numbering::Originals { shown_as, .. } => shown_as.get(&file).map(|file| file.index()),
        };
        index.map(FileId::from_index)
    }

    pub(crate) fn request(&self, site_path: &[u8], query: &str) -> Response {
        self.host.request(&self.site, site_path, query)
    }

    pub(crate) fn serves(&self, site_path: &[u8]) -> bool {
        self.request(site_path, "").answer.works()
    }

    pub(crate) fn has_file(&self, site_path: &[u8]) -> bool {
        matches!(self.request(site_path, "").answer, Answer::File(_))
    }

    /// Where `href` ends up, if it stays on this server.
    pub(crate) fn follow(&self, base: &Base<'_>, href: &str) -> Option<Answer> {
        let Target::Own(path) = base.resolve(href) else { return None };
        Some(self.request(self.base_url.site_path(&path)?, Href::split(href).query).answer)
    }

    /// A site path as messages give it.
    pub(crate) fn show(&self, site_path: &[u8]) -> String {
        readable(&self.base_url.url_path(site_path)).into_owned()
    }
}
