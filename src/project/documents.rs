//! Which files of a deployment are read, and why none are.

use super::{Deployment, format_when_named};
use crate::extract::data;
use crate::host::Server;
use crate::model::Notice;
use crate::site::{FileId, Format, Site};
use crate::{Error, Options};

impl Deployment {
    pub(super) fn choose_documents(
        &mut self,
        mut files: Vec<FileId>,
        options: &Options,
    ) -> Result<(), Error> {
        let Server { site, host, .. } = &self.own;
        let named_notices = self.notices_on_named_files(&files);
        files.retain(|&file| match site.format(file) {
            _ if self.is_generator_config(file) => true,
            Format::Markdown => self.is_page(file),
            _ if self.is_read_as_text(file) => may_hold_urls(site, file),
            // Crawlers ask for it only at the top.
            Format::Robots if site.folder_of(file).path != b"/" => false,
            format => !options.markdown && (format.is_always_read() || self.scope.is_named(file)),
        });
        let has_named = files.iter().any(|&file| self.scope.is_named(file));
        // Beside other inputs, a folder without pages is nothing to worry about.
        let needs_pages =
            self.scope.is_whole_site() && (options.files.is_empty() || !options.markdown);
        if !has_named && !self.scope.is_whole_site() && options.files.iter().all(|it| it.is_dir()) {
            let kind = if options.markdown { "Markdown that is rendered" } else { "page" };
            return Err(Error::in_file(&options.files[0], format_args!("there is no {kind} here")));
        }
        if needs_pages && !self.has_page(&files) {
            return Err(no_pages(site, options));
        }
        let idle_excludes = self.scope.idle_excludes(site, &files, &options.exclude);
        files.retain(|&file| {
            site.format(file) == Format::Markdown
                || self.is_read_as_text(file)
                || host.publishes(site, file) && self.is_served_as_written(file)
        });
        if let Some(crawl) = &options.crawl {
            let only_targets = crawl.files.iter().filter(|file| !file.is_followed);
            let only_targets: foldhash::HashSet<_> =
                only_targets.filter_map(|file| site.file_at(&file.path)).collect();
            files.retain(|file| !only_targets.contains(file));
        }
        let (documents, mut skipped): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|&file| self.scope.includes(site, file));
        let (test_input, documents): (Vec<_>, Vec<_>) =
            documents.into_iter().partition(|&file| self.is_test_input(file));
        let in_tests = test_input.iter().filter(|&&file| self.is_page(file)).count();
        if in_tests > 0 && needs_pages && !self.has_page(&documents) {
            let cause =
                "all Markdown here lies in folders of test input; name the files to check them";
            return Err(Error::in_file(&options.root, cause));
        }
        skipped.extend(test_input);
        if needs_pages && !self.has_page(&documents) && self.has_templates() {
            return Err(Error::in_file(
                &options.root,
                "every page is a template that Jekyll fills in; build the site, and check its `_site`",
            ));
        }
        if needs_pages && !self.has_page(&documents) {
            return Err(Error::in_file(
                &options.root,
                "every page is excluded, or not published by the host",
            ));
        }
        self.documents = documents;
        self.skipped = skipped;
        self.notices.extend(idle_excludes.into_iter().chain(named_notices));
        self.notices.extend((in_tests > 0).then_some(Notice::TestInput { files: in_tests }));
        Ok(())
    }

    fn has_page(&self, files: &[FileId]) -> bool {
        files.iter().any(|&file| self.is_page(file) && !self.is_own_report(file))
    }

    fn has_templates(&self) -> bool {
        let site = self.site();
        site.files().any(|file| site.format(file).is_page() && !self.is_served_as_written(file))
    }

    /// Whether the file is the config of a generator, and holds links such as those of a menu.
    pub(crate) fn is_generator_config(&self, file: FileId) -> bool {
        self.is_markdown_only && self.markdown.as_ref().is_some_and(|it| it.is_config(file))
    }

    pub(crate) fn is_test_input(&self, file: FileId) -> bool {
        self.markdown.as_ref().is_some_and(|it| it.is_test_input(file))
            && !self.scope.is_named(file)
    }

    /// Whether the file is named, and is of a kind in which only whole URLs are links.
    pub(crate) fn is_read_as_text(&self, file: FileId) -> bool {
        self.scope.is_named(file)
            && !self.is_generator_config(file)
            && match format_when_named(self.site(), file) {
                Format::Markdown => false,
                Format::Other => true,
                _ => self.is_markdown_only,
            }
    }

    /// Says which of the named files are not read, or only in part.
    fn notices_on_named_files(&self, files: &[FileId]) -> Vec<Notice> {
        let site = self.site();
        let texts = files.iter().copied().filter(|&file| self.is_read_as_text(file));
        let (read, unread): (Vec<_>, Vec<_>) = texts.partition(|&file| may_hold_urls(site, file));
        let read = read.first().map(|&file| Notice::OnlyUrlsRead { example: site.label(file) });
        let unread =
            unread.first().map(|&file| Notice::NamedButUnread { example: site.label(file) });
        read.into_iter().chain(unread).collect()
    }
}

/// False for a binary file, and for a lock file, whose URLs a package manager wrote.
fn may_hold_urls(site: &Site, file: FileId) -> bool {
    const LOCK_FILES: [&str; 5] =
        [".lock", "-lock.json", "-lock.yaml", "-shrinkwrap.json", "go.sum"];
    if LOCK_FILES.iter().any(|ending| site.name(file).ends_with(ending.as_bytes())) {
        return false;
    }
    let mut start = Vec::new();
    // A file that cannot be read stays a document, so that the check reports it.
    site.read_start(file, &mut start).is_err() || !data::text(&start).contains('\0')
}

fn no_pages(site: &Site, options: &Options) -> Error {
    if let Some((path, cause)) = site.unreadable.first() {
        return Error::in_file(path, cause);
    }
    let has_markdown = site.files().any(|file| site.format(file) == Format::Markdown);
    let cause = match (options.staged, options.markdown) {
        (true, _) if site.file_count() == 0 => {
            "git tracks nothing in this folder, so --staged has nothing to check; check a build folder without --staged, or Markdown with --markdown --staged"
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
