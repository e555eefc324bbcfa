//! The site as it will be served.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::infer::{Inferred, infer};
use super::{History, ReadSettings, Scope, encoding, mount};
use crate::generator::Generator;
use crate::generator::Renderers;
use crate::generator::build_as_github_pages;
use crate::host::{Answer, Host, Serving};
use crate::host::{Numbering, Server};
use crate::model::{Notice, is_own_report};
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
    /// The generator that built the site, if that is known.
    pub generator: Option<&'static Generator>,
    pub reading: ReadSettings,
    /// The URLs in code samples are links too.
    pub reads_code: bool,
    pub scope: Scope,
    /// The files whose links are checked even if nothing loads them, those of one folder together.
    pub documents: Vec<FileId>,
    /// The files that would be documents, and are excluded or were not named.
    pub skipped: Vec<FileId>,
    /// The user named the base URL, so fixes can rely on it.
    pub base_url_given: bool,
    is_staged: bool,
    /// The disk, where the site's files or their names are git's. It is listed when a link first misses.
    working_tree: Option<OnceLock<Option<Site>>>,
    history: Arc<History>,
    /// For each inferred setting, a line with its value and what it was inferred from.
    pub evidence: Vec<String>,
    pub notices: Vec<Notice>,
}

impl Deployment {
    pub(crate) fn new(mut site: Site, options: &Options) -> Result<Self, Error> {
        site.project_folder.clone_from(&options.project_folder);
        let encoding = options.encoding.as_deref().map(encoding).transpose()?;
        let reading = ReadSettings { encoding, parser: options.parser };
        let scope = Scope::new(&site, options)?;
        let mut notices: Vec<_> = scope.package_notices().collect();
        notices.extend(super::misspelled_configs::notices(&site, options.markdown));
        let differences = site.storage().index_differences();
        notices.extend(differences.into_iter().flat_map(|it| it.notices()));
        let differs_from_disk =
            options.staged || differences.is_some_and(|it| !it.spellings.is_empty());
        let files = scope.own_files(&site);

        let inferred = (!options.markdown && options.crawl.is_none())
            .then(|| infer(&site, &always_read(&site, &files), reading, options));
        let (base_url, host, mut evidence, generator) = match inferred.transpose()? {
            Some(Inferred {
                base_url,
                host,
                pages_upload,
                clean_urls,
                generator,
                evidence,
                notices: doubts,
            }) => {
                notices.extend(doubts);
                let mut host =
                    Host::load(host, &site, &base_url, build_as_github_pages, pages_upload)?;
                if clean_urls {
                    host.serve_clean_urls();
                }
                host.set_indexes(&options.indexes);
                (base_url, host, evidence, generator)
            }
            None if let Some(crawl) = &options.crawl => {
                let base_url =
                    BaseUrl::parse(&crawl.site_url)?.standing_for(crawl.preview.as_ref())?;
                let host = Host::of_crawl(crawl, &site, &base_url);
                notices.extend(crawl.notice.clone());
                (base_url, host, Vec::new(), None)
            }
            None => (
                BaseUrl::parse("/")?,
                Host::of_renderer(Serving::Repository, Box::new(|_, _| None)),
                Vec::new(),
                None,
            ),
        };
        let own = Server { site: site.into(), host, base_url, numbering: Numbering::After(0) };
        let markdown = Renderers::new(&own, options)?;
        evidence.extend(markdown.iter().flat_map(Renderers::evidence).cloned());
        notices.extend(own.host.notices.iter().cloned());
        notices.extend(markdown.iter().flat_map(Renderers::notices).cloned());

        let mut deployment = Self {
            mounts: mount::servers(options, &own)?,
            own,
            markdown,
            is_markdown_only: options.markdown,
            generator,
            reading,
            reads_code: options.reads_code,
            scope,
            documents: Vec::new(),
            skipped: Vec::new(),
            base_url_given: options.base_url.is_some() || options.crawl.is_some(),
            is_staged: options.staged,
            working_tree: differs_from_disk.then(OnceLock::new),
            history: Arc::default(),
            evidence,
            notices,
        };
        deployment.choose_documents(files, options)?;
        Ok(deployment)
    }

    pub(crate) fn site(&self) -> &Site {
        &self.own.site
    }

    /// The site and its mounts.
    pub(crate) fn servers(&self) -> impl Iterator<Item = &Server> {
        self.mounts.iter().chain([&self.own])
    }

    /// The files of the site and of its mounts, which the graph numbers in one run.
    pub(crate) fn file_count(&self) -> usize {
        self.servers().map(|server| server.site.file_count()).sum()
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
            Format::Markdown => self.markdown.as_ref().is_some_and(|it| it.dialect(file).is_some()),
            format => format.is_page() && self.is_served_as_written(file),
        }
    }

    /// Whether visitors get the file's own text, and not something that the host makes of it.
    pub(crate) fn is_served_as_written(&self, file: FileId) -> bool {
        let (server, file) = self.holder(file);
        !server.host.is_template(&server.site, file)
    }

    /// False only if no file has this name, or had it before this commit or move, in any letter case or normal form.
    pub(crate) fn may_have_had_name_like(&self, name: &[u8]) -> bool {
        self.servers().any(|server| server.site.may_have_name_like(name))
            || self.history().had_name_like(name)
    }

    pub(crate) fn is_staged(&self) -> bool {
        self.is_staged
    }

    pub(crate) fn history(&self) -> &Arc<History> {
        &self.history
    }

    pub(crate) fn with_history(mut self, history: impl Into<Arc<History>>) -> Self {
        self.history = history.into();
        if let Some(renderers) = &mut self.markdown {
            let history = Arc::clone(&self.history);
            renderers.is_removed_in_git =
                Box::new(move |path| history.has_changes_in_git() && history.is_removed(path));
        }
        self
    }

    /// The paths of the files that answer at `staged` in the commit, and at `on_disk` in the working tree.
    pub(crate) fn staged_and_disk_names(
        &self,
        staged: &[u8],
        on_disk: &[u8],
    ) -> Option<(Vec<u8>, Vec<u8>)> {
        self.served_path(self.site(), staged).zip(self.served_path(self.working_tree()?, on_disk))
    }

    /// The path of the file that the own host would serve for `address`, if its files were `site`.
    fn served_path(&self, site: &Site, address: &[u8]) -> Option<Vec<u8>> {
        Some(site.path(self.own.host.request(site, address, "").answer.file()?))
    }

    /// Whether the pages, as they now are, still give the settings that they gave.
    pub(crate) fn would_infer_the_same(&self, options: &Options) -> bool {
        let documents = always_read(self.site(), &self.scope.own_files(self.site()));
        let inferred = infer(self.site(), &documents, self.reading, options);
        inferred.is_ok_and(|inferred| {
            inferred.evidence == self.evidence && inferred.base_url == self.own.base_url
        })
    }

    /// Whether the same address, host and rules answer for both.
    pub(crate) fn is_served_like(&self, other: &Self) -> bool {
        fn settings(deployment: &Deployment) -> impl PartialEq {
            let Server { host, base_url, .. } = &deployment.own;
            let rules: Vec<_> =
                host.rule_files.iter().map(|rules| (&rules.path, &rules.text)).collect();
            (
                base_url,
                host.name,
                host.has_clean_urls(),
                rules,
                deployment.generator.map(|generator| generator.name),
            )
        }
        self.markdown.is_none() && other.markdown.is_none() && settings(self) == settings(other)
    }

    /// Whether an edit of the file's links can change how other files are served.
    pub(crate) fn is_shaped_by(&self, path: &Path) -> bool {
        self.markdown.as_ref().is_some_and(|renderers| !self.is_ordinary_page(renderers, path))
            || self.own.host.rule_files.iter().any(|rules| rules.path == path)
    }

    /// Whether the file is a Markdown page that is no table of contents, so that no route depends on
    /// its links.
    fn is_ordinary_page(&self, renderers: &Renderers, path: &Path) -> bool {
        let file = self.site().file_at(path).filter(|_| self.is_markdown_only);
        file.is_some_and(|file| self.is_page(file) && !renderers.lists_pages(file))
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

    /// Whether some path on the URL's origin is served by a mount.
    pub(crate) fn has_mount_on(&self, url: &url::Url) -> bool {
        self.mounts.iter().any(|mount| mount.base_url.owns(url))
    }

    /// Whether the disk has a file for a path that the commit lacks.
    pub(crate) fn is_only_on_disk(&self, server: &Server, site_path: &[u8]) -> bool {
        let on_disk =
            self.working_tree().filter(|_| matches!(server.numbering, Numbering::After(0)));
        on_disk.is_some_and(|disk| {
            matches!(self.own.host.request(disk, site_path, "").answer, Answer::File(_))
        })
    }

    fn working_tree(&self) -> Option<&Site> {
        self.working_tree.as_ref()?.get_or_init(|| list_alone(self.site().root())).as_ref()
    }
}

/// A script is read only if a page loads it, or the user names it.
pub(crate) fn format_when_named(site: &Site, file: FileId) -> Format {
    match site.format(file) {
        Format::Other => Format::when_named(site.name(file)),
        format => format,
    }
}

fn always_read(site: &Site, files: &[FileId]) -> Vec<FileId> {
    files.iter().copied().filter(|&file| site.format(file).is_always_read()).collect()
}

fn list_alone(root: &Path) -> Option<Site> {
    in_own_pool(1, || Site::list(Arc::new(Disk), root).ok())?
}

/// For parallel work that a worker starts while the others may be waiting for its result. A worker
/// that waits for parallel work takes other jobs meanwhile, and one of those could wait for that
/// very result. So the work gets a thread and a pool of its own. `None` if no thread can be started.
pub(super) fn in_own_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Option<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok()?;
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join().ok())
}
