//! What each generator's module must tell about a project.

use super::config_link::ConfigLink;
use super::excuses::{Excuses, MissingFile};
use super::link::MarkdownLink;
use super::route::Route;
use super::start::Start;
use crate::extract::markdown::{Dialect, Form};
use crate::host::Server;

use crate::site::FileId;

/// One generator, set up for one project.
pub(super) trait Renderer: Send + Sync {
    /// The Markdown files that it reads, each with its syntax.
    fn pages(&self) -> Vec<(FileId, Dialect)>;

    /// The route map: each source file's address, or why it has none.
    fn routes(&self) -> &[Route];

    /// Where the link is resolved: on which server, and from which address.
    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a>;

    /// The links in its configs, such as menus, logos and redirects. `repository` serves each file
    /// of the repository at its own path.
    fn config_links<'a>(&'a self, _repository: &'a Server) -> Vec<ConfigLink<'a>> {
        Vec::new()
    }

    /// What could make a file that no source gives.
    fn excuses(&self) -> &Excuses;

    /// An excuse for a missing file that [`Self::excuses`] cannot express.
    fn excuse_missing(&self, _: &MissingFile<'_>) -> Option<&str> {
        None
    }

    /// Why one of its pages may have an anchor that neither its text nor its includes give, as one
    /// from a layout. The words follow "12 links".
    fn excuse_anchor(&self, _page: FileId, _anchor: &str) -> Option<&str> {
        None
    }

    /// Whether it read more of its pages than their front matter when it was loaded, as to find
    /// their labels. Then an edit to any page can change the verdict on every other.
    fn reads_page_bodies(&self) -> bool {
        true
    }

    /// Whether the renderer must be loaded again, now that this Markdown file has been edited below
    /// its front matter. The file need not be one of the renderer's pages.
    fn is_outdated_by_edit_to(&self, _: FileId) -> bool {
        false
    }

    /// Empties the renderer's caches of page text. It is called after pages have been edited.
    fn forget_texts(&mut self) {}

    /// Whether fragments find the anchors of its pages in any letter case, as on GitHub.
    fn has_lenient_anchors(&self) -> bool {
        false
    }

    /// The folder of the repository at which the `path` of an include starts, if that is not the
    /// folder of `source`, the file that has the directive.
    fn include_folder(
        &self,
        _page: FileId,
        _source: FileId,
        _: Form,
        _path: &str,
    ) -> Option<String> {
        None
    }

    /// The folder of the repository at which an include starts that follows an alias such as `@/`.
    fn alias_folder(&self) -> Option<&str> {
        None
    }

    /// What a template writes for an expression such as `site.repository`, if the config says.
    fn template_constant(&self, _expression: &str) -> Option<&str> {
        None
    }

    /// The files that every page includes without naming them.
    fn appended_files(&self) -> &[FileId] {
        &[]
    }

    /// Whether a file that a page includes is also meant as a page.
    fn stands_alone(&self, _: FileId) -> bool {
        false
    }

    /// Whether the file's links decide which files are pages, as those of `SUMMARY.md` do.
    fn lists_pages(&self, _: FileId) -> bool {
        false
    }
}
