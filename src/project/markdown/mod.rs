//! Who renders each Markdown file, and so where its links lead.

use super::server::{Numbering, Server};
use crate::extract::Link;
use crate::extract::markdown::{Dialect, Markdown};
use crate::host::{Host, HostName};
use crate::model::Problem;
use crate::resolve::BaseUrl;
use crate::site::FileId;
use crate::{Error, Options};

/// Where one link of a Markdown file is resolved.
pub(crate) enum Start<'a> {
    /// On `server`, from the site path `address`. With `root_is_site`, `/x` means the server's
    /// root whatever its sub-path.
    On { server: &'a Server, address: Vec<u8>, root_is_site: bool, checks_fragment: bool },
    /// It is sound, and leads out of what can be checked.
    Elsewhere,
    /// Only a build can judge it. The text follows "12 links" in a notice.
    Unjudged(&'static str),
}

pub(crate) struct Renderers {
    dialect: Dialect,
    server: Server,
    notices: Vec<String>,
}

impl Renderers {
    /// `None` if Markdown is not read. With `--markdown`, `repository` has the files that git would track.
    pub(super) fn new(repository: &Server, options: &Options) -> Result<Option<Self>, Error> {
        if !options.markdown {
            return Ok(None);
        }
        let files = repository.site.files().map(|file| (repository.site.path(file), file));
        let (site, originals) = repository.site.view(files.collect())?;
        let base_url = BaseUrl::parse("/")?;
        let host = Host::load(HostName::Plain, &site, &base_url)?;
        let server = Server { site, host, base_url, numbering: Numbering::of_view(originals) };
        Ok(Some(Self { dialect: Dialect::default(), server, notices: Vec::new() }))
    }

    pub(super) fn notices(&self) -> &[String] {
        &self.notices
    }

    /// `None` for a file that is not rendered.
    pub(crate) fn dialect(&self, _file: FileId) -> Option<&Dialect> {
        Some(&self.dialect)
    }

    /// Whether fragments find the file's anchors in any letter case, and after `user-content-`.
    pub(crate) fn has_lenient_anchors(&self, _file: FileId) -> bool {
        true
    }

    /// `link` is written in `source`, and is shown in `page`, which is `source` or includes it.
    pub(crate) fn start(
        &self,
        repository: &Server,
        page: FileId,
        _source: FileId,
        _: &Markdown<'_>,
        _link: &Link<'_>,
    ) -> Start<'_> {
        Start::On {
            server: &self.server,
            address: repository.site.path(page),
            root_is_site: true,
            checks_fragment: true,
        }
    }

    /// Why a problem of a link in `page` may be none once the site is built, as for [`Start::Unjudged`].
    /// `target` is the page that lacks an anchor.
    pub(crate) fn doubt(
        &self,
        _: &Server,
        _page: FileId,
        _target: Option<FileId>,
        _: &Problem,
    ) -> Option<&'static str> {
        None
    }
}
