//! Which files of a deployment are read, and why none are.

use super::{Deployment, format_when_named};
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
        let unread = self.unread_named_files(&files);
        files.retain(|&file| match site.format(file) {
            _ if self.is_generator_config(file) => true,
            Format::Markdown => self.is_page(file),
            // Crawlers ask for it only at the top.
            Format::Robots if site.folder_of(file).path != b"/" => false,
            format => !options.markdown && (format.is_always_read() || self.scope.is_named(file)),
        });
        let has_page = |files: &[FileId]| {
            files.iter().any(|&file| self.is_page(file) && !self.is_own_report(file))
        };
        let is_readable = |&file: &FileId| {
            format_when_named(site, file) != Format::Other || self.is_generator_config(file)
        };
        if !self.scope.is_whole_site()
            && !files.iter().filter(|&&file| self.scope.is_named(file)).any(is_readable)
        {
            return Err(Error::new(
                "nothing that is named is a page, a style sheet, a script or Markdown that is rendered",
            ));
        }
        if self.scope.is_whole_site() && !has_page(&files) {
            return Err(no_pages(site, options));
        }
        let idle_excludes = self.scope.idle_excludes(site, &files, &options.exclude);
        files.retain(|&file| {
            site.format(file) == Format::Markdown
                || host.publishes(site, file) && self.is_served_as_written(file)
        });
        let (documents, mut skipped): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|&file| self.scope.includes(site, file));
        let (test_input, documents): (Vec<_>, Vec<_>) =
            documents.into_iter().partition(|&file| self.is_test_input(file));
        let in_tests = test_input.iter().filter(|&&file| self.is_page(file)).count();
        if in_tests > 0 && self.scope.is_whole_site() && !has_page(&documents) {
            let cause =
                "all Markdown here lies in folders of test input; name the files to check them";
            return Err(Error::in_file(&options.root, cause));
        }
        skipped.extend(test_input);
        let has_templates = || {
            site.files().any(|file| site.format(file).is_page() && !self.is_served_as_written(file))
        };
        if self.scope.is_whole_site() && !has_page(&documents) && has_templates() {
            return Err(Error::in_file(
                &options.root,
                "every page is a template that Jekyll fills in; build the site, and check its `_site`",
            ));
        }
        if self.scope.is_whole_site() && !has_page(&documents) {
            return Err(Error::in_file(
                &options.root,
                "every page is excluded, or not published by the host",
            ));
        }
        (self.documents, self.skipped) = (documents, skipped);
        self.notices.extend(idle_excludes.into_iter().chain(unread));
        self.notices.extend((in_tests > 0).then_some(Notice::TestInput { files: in_tests }));
        Ok(())
    }

    /// Whether the file is the config of a generator, and holds links such as those of a menu.
    pub(crate) fn is_generator_config(&self, file: FileId) -> bool {
        self.is_markdown_only && self.markdown.as_ref().is_some_and(|it| it.is_config(file))
    }

    pub(crate) fn is_test_input(&self, file: FileId) -> bool {
        self.markdown.as_ref().is_some_and(|it| it.is_test_input(file))
            && !self.scope.is_named(file)
    }

    /// A notice for each kind of file that was named, and whose links this run does not read.
    fn unread_named_files(&self, files: &[FileId]) -> Vec<Notice> {
        let site = self.site();
        let first = |is_wanted: &dyn Fn(Format) -> bool| {
            let mut named = files
                .iter()
                .filter(|&&file| self.scope.is_named(file) && !self.is_generator_config(file));
            named
                .find(|&&file| is_wanted(format_when_named(site, file)))
                .map(|&file| site.label(file))
        };
        let markdown = first(&|format| format == Format::Markdown && self.markdown.is_none());
        let other = first(&|format| {
            format == Format::Other || self.is_markdown_only && format != Format::Markdown
        });
        let notices = [
            markdown.map(|example| Notice::MarkdownBesidePages { example }),
            other.map(|example| Notice::NamedButUnread { example }),
        ];
        notices.into_iter().flatten().collect()
    }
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
