//! Who renders each Markdown file, and so where its links lead.
//!
//! Each flavor is one file. It names its pages, builds the servers that stand in for its output,
//! and says for each link which of them answers it.

mod ask;
mod built;
mod discover;
mod docusaurus;
mod doubts;
mod github;
mod jekyll;
mod mdbook;
mod mkdocs;
mod origins;
mod other;
mod project;
mod start;
mod vitepress;

use std::sync::Arc;

use foldhash::HashMap;

use self::ask::Ask;
use self::discover::Found;
use self::origins::Origins;
pub(crate) use self::start::{FragmentCheck, Start};
use super::server::Server;
use crate::extract::markdown::{self, Dialect, Markdown};
use crate::extract::{Link, Parser};
use crate::model::{Format, Notice, Problem};
use crate::site::{FileId, Site};
use crate::{Error, Options};

/// One generator, set up for one project.
trait Flavor: Send + Sync {
    /// The Markdown files that it reads, each with its syntax.
    fn pages(&self) -> Vec<(FileId, Dialect)>;

    fn start<'a>(&'a self, ask: &Ask<'a, '_>) -> Start<'a>;

    /// Why a problem of one of its pages may be none once the site is built.
    fn doubt(&self, problem: &Problem) -> Option<&'static str>;

    /// Whether a file that a page includes is also meant as a page.
    fn stands_alone(&self, _: FileId) -> bool {
        false
    }

    /// Whether the file's links decide which files are pages.
    fn lists_pages(&self, _: FileId) -> bool {
        false
    }
}

pub(crate) struct Renderers {
    site: Arc<Site>,
    flavors: Vec<Box<dyn Flavor>>,
    /// The files that a generator reads, with the index of its flavor.
    pages: HashMap<FileId, (usize, Dialect)>,
    /// Whether the other files are read, as GitHub shows them.
    reads_all: bool,
    origins: Origins,
    evidence: Vec<String>,
    notices: Vec<Notice>,
}

impl Renderers {
    /// `None` if Markdown is not read. With `--markdown`, `repository` has the files that git would track.
    pub(super) fn new(repository: &Server, options: &Options) -> Result<Option<Self>, Error> {
        let (site, mut notices) = (Arc::clone(&repository.site), Vec::new());
        let found = match options.markdown {
            true => discover::in_repository(&site, options, &mut notices)?,
            false if repository.host.renders_markdown() => {
                vec![discover::branch(repository, options)?]
            }
            false => return Ok(None),
        };
        let (mut flavors, mut pages, mut evidence) = (Vec::new(), HashMap::default(), Vec::new());
        for (index, Found { generator, folder, flavor }) in found.into_iter().enumerate() {
            let own = flavor.pages();
            evidence.extend(
                (!own.is_empty()).then(|| format!("Markdown: {generator} is set up in .{folder}")),
            );
            pages.extend(own.into_iter().map(|(file, dialect)| (file, (index, dialect))));
            flavors.push(flavor);
        }
        let (reads_all, origins) = (options.markdown, Origins::default());
        Ok(Some(Self { site, flavors, pages, reads_all, origins, evidence, notices }))
    }

    pub(super) fn evidence(&self) -> &[String] {
        &self.evidence
    }

    pub(super) fn notices(&self) -> &[Notice] {
        &self.notices
    }

    fn flavor(&self, file: FileId) -> Option<&dyn Flavor> {
        Some(&*self.flavors[self.pages.get(&file)?.0])
    }

    /// `None` for a file that is not rendered.
    pub(crate) fn dialect(&self, file: FileId) -> Option<&Dialect> {
        match self.pages.get(&file) {
            Some((_, dialect)) => Some(dialect),
            None => self.reads_all.then(|| github::dialect(self.site.name(file))),
        }
    }

    /// Whether fragments find the file's anchors in any letter case, and after `user-content-`.
    pub(crate) fn has_lenient_anchors(&self, file: FileId) -> bool {
        !self.pages.contains_key(&file)
    }

    pub(super) fn lists_pages(&self, file: FileId) -> bool {
        self.flavors.iter().any(|flavor| flavor.lists_pages(file))
    }

    /// After files have been edited.
    pub(crate) fn forget_texts(&mut self) {
        self.origins = Origins::default();
    }

    /// For [`FragmentCheck::OnGithub`].
    pub(crate) fn anchors_on_github(&self, file: FileId) -> Vec<String> {
        let text = project::text(&self.site, file);
        let found =
            markdown::parse(&text, &Dialect::GITHUB, Parser::Auto).unwrap_or_default().found;
        found.anchors.into_iter().map(Into::into).collect()
    }

    /// Whether a file that a page includes is also read by itself.
    pub(crate) fn stands_alone(&self, file: FileId) -> bool {
        match self.flavor(file) {
            Some(flavor) => flavor.stands_alone(file),
            None => {
                self.site.format(file) == Format::Markdown
                    && github::has_capital_name(&self.site.label(file))
            }
        }
    }

    /// `link` is written in `source`, and is shown in `page`, which is `source` or includes it.
    pub(crate) fn start<'a>(
        &'a self,
        repository: &'a Server,
        page: FileId,
        source: FileId,
        markdown: &Markdown<'_>,
        link: &Link<'_>,
    ) -> Start<'a> {
        let ask = Ask::new(repository, (page, source), markdown, link);
        match self.flavor(page) {
            Some(flavor) => flavor.start(&ask),
            None => github::start(&ask, |target| self.pages.contains_key(&target)),
        }
    }

    /// Why a problem of a link in `page` may be none once the site is built, as for [`Start::Unjudged`].
    /// `target` is the page that lacks an anchor.
    pub(crate) fn doubt(
        &self,
        _: &Server,
        page: FileId,
        target: Option<FileId>,
        problem: &Problem,
    ) -> Option<&'static str> {
        let Some(flavor) = self.flavor(page) else {
            return github::doubt(&self.site, page, problem);
        };
        flavor.doubt(problem).or_else(|| {
            let Problem::MissingAnchor { anchor, .. } = problem else { return None };
            let target = target.filter(|target| target.index() < self.site.file_count())?;
            let dialect = match self.pages.get(&target) {
                Some((_, dialect)) => dialect,
                // A page of HTML may be a template.
                None if self.site.format(target).is_page() => &Dialect::ANY,
                None => return None,
            };
            let may_have = self.origins.may_have(&self.site, (target, dialect), anchor);
            may_have.then_some("to anchors in generated content")
        })
    }
}
