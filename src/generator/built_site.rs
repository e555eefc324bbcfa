//! The site that a generator would build, as far as its sources show.

use foldhash::{HashMap, HashSet};

use super::link::MarkdownLink;
use super::route::Route;
use super::source_tree::SourceTree;
use super::start::Start;
use crate::Error;
use crate::host::Server;
use crate::host::Serving;
use crate::resolve::BaseUrl;
use crate::site::FileId;

const UNBUILT: &str = "in Markdown files that are not built as pages";
const ABOVE_SITE: &str = "to places above the generator's own output";

pub(super) struct BuiltSite {
    pub server: Server,
    routes: Vec<Route>,
    /// Where a browser shows each page.
    addresses: HashMap<FileId, String>,
    /// Paths that have no source file, and the beginnings of more.
    made: HashSet<Vec<u8>>,
    made_below: HashSet<Vec<u8>>,
}

impl BuiltSite {
    pub(super) fn new(
        tree: &SourceTree<'_>,
        files: &[Route],
        serving: Serving,
        base_url: Option<BaseUrl>,
    ) -> Result<Self, Error> {
        let mut server = tree.serve(files, serving)?;
        server.base_url = base_url.unwrap_or(server.base_url);
        let pages = files.iter().filter(|it| it.left_out.is_none() && tree.is_markdown(it.file));
        let addresses = pages.map(|page| (page.file, page.address.clone())).collect();
        Ok(Self {
            server,
            routes: files.to_vec(),
            addresses,
            made: HashSet::default(),
            made_below: HashSet::default(),
        })
    }

    pub(super) fn routes(&self) -> &[Route] {
        &self.routes
    }

    /// A final `*` stands for any text.
    pub(super) fn also_makes(&mut self, paths: impl IntoIterator<Item = impl Into<String>>) {
        for path in paths.into_iter().map(Into::<String>::into) {
            match path.strip_suffix('*') {
                Some(start) => self.made_below.insert(start.into()),
                None => self.made.insert(path.into()),
            };
        }
    }

    pub(super) fn show_at(&mut self, page: FileId, address: String) {
        self.addresses.insert(page, address);
    }

    pub(super) fn address(&self, page: FileId) -> Option<&str> {
        self.addresses.get(&page).map(String::as_str)
    }

    pub(super) fn has_page(&self, file: FileId) -> bool {
        self.addresses.contains_key(&file)
    }

    pub(super) fn makes(&self, path: &[u8]) -> bool {
        self.made.contains(path.strip_suffix(b"/").unwrap_or(path))
            || self.made_below.iter().any(|start| path.starts_with(start))
    }

    /// The site path that a link leads to from its page, if that is inside the site.
    pub(super) fn target(&self, link: &MarkdownLink<'_, '_>) -> Option<Vec<u8>> {
        let path = link.target(self.address(link.page)?.as_bytes())?;
        let inside = self.server.base_url.site_path(&path).filter(|_| link.is_absolute());
        Some(inside.unwrap_or(&path).to_vec())
    }

    /// For a link that reaches the browser as it is written.
    pub(super) fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let address = self.address(link.page);
        if link.has_no_local_path() {
            return Start::on(&self.server, address.unwrap_or("/"));
        }
        let Some(address) = address else { return Start::Unchecked(UNBUILT) };
        match self.target(link) {
            None => Start::Unchecked(ABOVE_SITE),
            Some(path) if self.makes(&path) && !self.server.serves(&path) => Start::Elsewhere,
            Some(_) => Start::on(&self.server, address),
        }
    }
}
