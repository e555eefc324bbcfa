//! The site as it will be served, and which of its files are read.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::infer::{Inferred, infer};
use super::markdown::Renderers;
use super::server::{Numbering, Server};
use super::{Reading, Scope, encoding, mount};
use crate::host::{Answer, Host, HostName};
use crate::model::is_own_report;
use crate::resolve::{BaseUrl, Target};
use crate::site::{Disk, FileId, Format, Site};
use crate::{Error, Options};

pub(crate) struct Deployment {
    /// The site that is checked.
    pub own: Server,
    mounts: Vec<Server>,
    /// How each Markdown file is rendered, if Markdown is read.
    pub markdown: Option<Renderers>,
    /// With `--markdown`, nothing else is read.
    pub is_markdown_only: bool,
    pub reading: Reading,
    pub scope: Scope,
    /// The files whose links are checked even if nothing loads them, those of one folder together.
    pub documents: Vec<FileId>,
    /// The files that would be documents, and are excluded or were not named.
    pub skipped: Vec<FileId>,
    /// The user named the base URL, so fixes can rely on it.
    pub base_url_given: bool,
    /// With `--staged`, the working tree, listed when the first link misses.
    working_tree: Option<OnceLock<Option<Site>>>,
    /// For each inferred setting, its value and why.
    pub evidence: Vec<String>,
    pub notices: Vec<String>,
}

impl Deployment {
    pub(crate) fn new(site: Site, options: &Options) -> Result<Self, Error> {
        let encoding = options.encoding.as_deref().map(encoding).transpose()?;
        let reading = Reading { encoding, parser: options.parser };
        let scope = Scope::new(&site, options)?;
        let mut notices: Vec<_> = scope.package_notices().collect();
        let files = scope.own_files(&site);

        let inferred = (!options.markdown)
            .then(|| infer(&site, &always_read(&site, &files), reading, options));
        let (base_url, host, evidence) = match inferred.transpose()? {
            Some(Inferred { base_url, host, evidence, notices: doubts, .. }) => {
                notices.extend(doubts);
                (base_url, host, evidence)
            }
            None => (BaseUrl::parse("/")?, HostName::Plain, Vec::new()),
        };
        let host = Host::load(host, &site, &base_url)?;
        let own = Server { site, host, base_url, numbering: Numbering::After(0) };
        let markdown = Renderers::new(&own, options)?;
        notices.extend(own.host.notices.iter().filter(|_| !options.markdown).cloned());
        notices.extend(markdown.iter().flat_map(Renderers::notices).cloned());

        let mut deployment = Self {
            mounts: mount::servers(&options.mounts, &own)?,
            own,
            markdown,
            is_markdown_only: options.markdown,
            reading,
            scope,
            documents: Vec::new(),
            skipped: Vec::new(),
            base_url_given: options.base_url.is_some(),
            working_tree: options.staged.then(OnceLock::new),
            evidence,
            notices,
        };
        deployment.choose_documents(files, options)?;
        Ok(deployment)
    }

    fn choose_documents(&mut self, mut files: Vec<FileId>, options: &Options) -> Result<(), Error> {
        let Server { site, host, .. } = &self.own;
        files.retain(|&file| match site.format(file) {
            Format::Markdown => self.is_page(file),
            format => self.scope.is_named(file) || format.is_always_read() && !options.markdown,
        });
        let has_page = |files: &[FileId]| {
            files.iter().any(|&file| self.is_page(file) && !self.is_own_report(file))
        };
        if self.scope.is_whole_site() && !has_page(&files) {
            return Err(no_pages(site, options));
        }
        let idle_excludes = self.scope.idle_excludes(site, &files, &options.exclude);
        files.retain(|&file| site.format(file) == Format::Markdown || host.publishes(site, file));
        let (documents, skipped): (Vec<_>, _) =
            files.into_iter().partition(|&file| self.scope.includes(site, file));
        if self.scope.is_whole_site() && !has_page(&documents) {
            return Err(Error::in_file(
                &options.root,
                "every page is excluded, or not published by the host",
            ));
        }
        (self.documents, self.skipped) = (documents, skipped);
        self.notices.extend(idle_excludes);
        Ok(())
    }

    pub(crate) fn site(&self) -> &Site {
        &self.own.site
    }

    /// The files of the site and of its mounts, which the graph numbers in one run.
    pub(crate) fn file_count(&self) -> usize {
        self.mounts.iter().chain([&self.own]).map(|server| server.site.file_count()).sum()
    }

    /// The server that holds a file of the graph, and the file's number in that server's site.
    #[inline]
    pub(crate) fn holder(&self, file: FileId) -> (&Server, FileId) {
        let in_mount = self.mounts.iter().find_map(|mount| {
            let Numbering::After(others) = mount.numbering else { return None };
            let index = file
                .index()
                .checked_sub(others)
                .filter(|&index| index < mount.site.file_count())?;
            Some((mount, FileId::from_index(index)))
        });
        in_mount.unwrap_or((&self.own, file))
    }

    #[inline]
    pub(crate) fn format(&self, file: FileId) -> Format {
        let (server, file) = self.holder(file);
        server.site.format(file)
    }

    /// The file's path as reports give it, from the site's root.
    pub(crate) fn label(&self, file: FileId) -> String {
        match self.holder(file) {
            (server, file) if std::ptr::eq(server, &self.own) => server.site.label(file),
            (mount, file) => {
                crate::model::paths::relative(&mount.site.real_path(file), self.site().root())
            }
        }
    }

    /// Whether the file has anchors that a fragment can name.
    pub(crate) fn is_page(&self, file: FileId) -> bool {
        match self.format(file) {
            Format::Markdown => {
                let is_own = file.index() < self.site().file_count();
                is_own
                    && self
                        .markdown
                        .as_ref()
                        .is_some_and(|renderers| renderers.dialect(file).is_some())
            }
            format => format.is_page(),
        }
    }

    /// Whether visitors get the file's own text, and not something that the host makes of it.
    pub(crate) fn is_served_as_written(&self, _file: FileId) -> bool {
        true
    }

    /// False only if no file has this name in any letter case or normal form.
    pub(crate) fn may_have_had_name_like(&self, name: &[u8]) -> bool {
        self.mounts.iter().chain([&self.own]).any(|server| server.site.may_have_name_like(name))
    }

    /// Whether a change to the file can change how other files are served.
    pub(crate) fn is_shaped_by(&self, path: &Path) -> bool {
        self.markdown.is_some() || self.own.host.rule_files.iter().any(|rules| rules.path == path)
    }

    pub(crate) fn is_own_report(&self, file: FileId) -> bool {
        let mut start = Vec::new();
        self.format(file) == Format::Html
            && self.site().read_start(file, &mut start).is_ok()
            && is_own_report(&start)
    }

    /// The mount that serves a target of a link on the `from` server, and the URL path there.
    pub(crate) fn mount_serving(
        &self,
        from: &Server,
        target: &Target,
    ) -> Option<(&Server, Vec<u8>)> {
        mount::serving(&self.mounts, from, target)
    }

    /// With `--staged`: whether the working tree has a file for a path that the commit lacks.
    pub(crate) fn is_only_on_disk(&self, server: &Server, site_path: &[u8]) -> bool {
        let on_disk = self.working_tree().filter(|_| std::ptr::eq(server, &self.own));
        on_disk.is_some_and(|disk| {
            matches!(server.host.request(disk, site_path, "").answer, Answer::File(_))
        })
    }

    fn working_tree(&self) -> Option<&Site> {
        self.working_tree.as_ref()?.get_or_init(|| list_alone(self.site().root())).as_ref()
    }
}

fn always_read(site: &Site, files: &[FileId]) -> Vec<FileId> {
    files.iter().copied().filter(|&file| site.format(file).is_always_read()).collect()
}

/// A worker that waits for parallel work takes other jobs meanwhile, and one of those could wait
/// for this very listing. So the listing gets a thread and a pool of its own.
fn list_alone(root: &Path) -> Option<Site> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().ok()?;
    let listing = || pool.install(|| Site::list(Arc::new(Disk), root).ok());
    std::thread::scope(|scope| scope.spawn(listing).join().ok()?)
}

fn no_pages(site: &Site, options: &Options) -> Error {
    if let Some((path, cause)) = site.unreadable.first() {
        return Error::in_file(path, cause);
    }
    let has_markdown = site.files().any(|file| site.format(file) == Format::Markdown);
    let cause = match (options.staged, options.markdown) {
        (true, _) if site.file_count() == 0 => {
            "git tracks nothing in this folder, so --staged has nothing to check; check a build folder without --staged"
        }
        (_, true) => "there is no Markdown here that git would track",
        _ if has_markdown => {
            "no pages (.html, .htm or .xhtml) here; build the site, or check its Markdown with --markdown"
        }
        (true, _) => "git tracks no page in this folder",
        (false, _) => "no pages (.html, .htm or .xhtml) here; is the site built?",
    };
    Error::in_file(&options.root, cause)
}
