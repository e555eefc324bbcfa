//! The addresses of a site's files before and after a move, from the generators' route maps.

use foldhash::{HashMap, HashSet};

use super::readings::start_of_html_link;
use super::relocation::Relocation;
use crate::generator::{Route, Start};
use crate::project::Deployment;
use crate::resolve::{Href, addresses_like, decode_path, files_behind};
use crate::site::{FileId, split_name};

pub(super) struct PublishedSite {
    /// The folder in which its generator is set up, with its final `/`.
    pub folder: Vec<u8>,
    /// The sub-path that it is served under, or `/`.
    pub prefix: Vec<u8>,
    pub old: AddressBook,
    pub new: AddressBook,
}

/// An address here is that of the written file, such as `/guide/index.html`.
#[derive(Default)]
pub(super) struct AddressBook {
    sources: HashMap<Vec<u8>, Vec<u8>>,
    addresses: HashMap<Vec<u8>, Vec<u8>>,
    /// Without their final `/`.
    folders: HashSet<Vec<u8>>,
}

/// One generator's route map, with one of its pages.
struct NamedRouteMap<'a> {
    name: &'static str,
    folder: &'a str,
    page: FileId,
    routes: &'a [Route],
}

impl PublishedSite {
    /// `root` is put before the path of each source.
    pub(super) fn all(relocation: &Relocation<'_>, root: &[u8]) -> Vec<Self> {
        let Relocation { old, new, .. } = relocation;
        if !old.is_markdown_only {
            return vec![Self {
                folder: [root, b"/"].concat(),
                prefix: old.own.base_url.prefix().to_vec(),
                old: AddressBook::of_checked_site(old, root),
                new: AddressBook::of_checked_site(new, root),
            }];
        }
        let new_generators = generators(new);
        let sites = generators(old).into_iter().map(|generator| {
            let folder = generator.folder.as_bytes();
            let new_folder = relocation.moved_path(folder).unwrap_or_else(|| folder.to_vec());
            let successor = (new_generators.iter())
                .find(|it| it.name == generator.name && it.folder.as_bytes() == new_folder);
            // Any file that is missing is looked for on the built site.
            let prefix = match start_of_html_link(relocation, generator.page, "/missing/file.bin") {
                Some(Start::On { server, .. }) => server.base_url.prefix().to_vec(),
                _ => b"/".to_vec(),
            };
            Self {
                folder: [root, folder].concat(),
                prefix,
                old: AddressBook::of_routes(old, generator.routes, root),
                new: AddressBook::of_routes(new, successor.map_or(&[], |it| it.routes), root),
            }
        });
        sites.collect()
    }

    /// Where a folder of addresses goes, if all that is in it goes there. `path_after` gives a
    /// source's new path.
    pub(super) fn folder_after(
        &self,
        asked: &[u8],
        path_after: impl Fn(&[u8]) -> Vec<u8>,
    ) -> Option<Vec<u8>> {
        let bare = asked.strip_suffix(b"/").unwrap_or(asked);
        let mut new_folders = self.old.sources.iter().filter_map(|(address, source)| {
            let inside = address.strip_prefix(bare).filter(|rest| rest.starts_with(b"/"))?;
            Some(self.new.address_of(&path_after(source)).and_then(|it| it.strip_suffix(inside)))
        });
        let first = new_folders.next()??;
        let is_agreed = !first.is_empty() && new_folders.all(|other| other == Some(first));
        is_agreed.then(|| [first, &asked[bare.len()..]].concat())
    }

    /// The new address of a source, of the same kind as the one that was `asked` for.
    pub(super) fn address_like(
        &self,
        asked: &[u8],
        old_source: &[u8],
        new_source: &[u8],
    ) -> Option<Vec<u8>> {
        let old = self.old.address_of(old_source)?;
        let new = self.new.address_of(new_source)?;
        let is_index = split_name(new).1 == b"index.html";
        let was_index = split_name(old).1 == b"index.html";
        // Not every host adds or drops a final slash, so a page that changes its kind gets its own.
        addresses_like(asked, old, new).into_iter().find(|address| {
            let has_own_slash = address.ends_with(b"/") == is_index || address.ends_with(b".html");
            self.new.source_at(address) == Some(new_source)
                && (is_index == was_index || has_own_slash)
        })
    }
}

fn generators(deployment: &Deployment) -> Vec<NamedRouteMap<'_>> {
    let Some(renderers) = &deployment.markdown else { return Vec::new() };
    let maps = renderers.route_maps().filter_map(|routes| {
        routes.iter().filter(|route| route.left_out.is_none()).find_map(|route| {
            let (name, folder) = renderers.generator_of(route.file)?;
            Some(NamedRouteMap { name, folder, page: route.file, routes })
        })
    });
    maps.collect()
}

impl AddressBook {
    fn of_routes(deployment: &Deployment, routes: &[Route], root: &[u8]) -> Self {
        let mut book = Self::default();
        for route in routes.iter().filter(|route| route.left_out.is_none()) {
            let source = [root, &deployment.site().path(route.file)].concat();
            book.add(route.address.as_bytes().to_vec(), source);
        }
        book
    }

    /// Each file is served at its own path, unless the host builds the site.
    fn of_checked_site(deployment: &Deployment, root: &[u8]) -> Self {
        if let Some(routes) = deployment.markdown.as_ref().and_then(|it| it.route_maps().next()) {
            return Self::of_routes(deployment, routes, root);
        }
        let mut book = Self::default();
        for path in deployment.site().files().map(|file| deployment.site().path(file)) {
            let source = [root, &path].concat();
            book.add(path, source);
        }
        book
    }

    fn add(&mut self, address: Vec<u8>, source: Vec<u8>) {
        for slash in (1..address.len()).rev().filter(|&at| address[at] == b'/') {
            if !self.folders.insert(address[..slash].to_vec()) {
                break;
            }
        }
        // The front page may repeat a page that has an address of its own.
        if self.addresses.get(&source).is_none_or(|known| known == b"/index.html") {
            self.addresses.insert(source.clone(), address.clone());
        }
        self.sources.insert(address, source);
    }

    /// The source of what some host serves at `asked`. Some generators also take `a.md` for `a.html`.
    pub(super) fn source_at(&self, asked: &[u8]) -> Option<&[u8]> {
        let page = asked.strip_suffix(b".md").into_iter().flat_map(files_behind);
        files_behind(asked).chain(page).find_map(|it| self.sources.get(&it)).map(Vec::as_slice)
    }

    pub(super) fn address_of(&self, source: &[u8]) -> Option<&[u8]> {
        self.addresses.get(source).map(Vec::as_slice)
    }

    /// True if only the address `/path` ends with these names, so that a link which climbs some
    /// folders first can mean no other.
    pub(super) fn has_one_ending_with(&self, path: &str) -> bool {
        let end = [b"/", &*decode_path(Href::split(path).path)].concat();
        self.sources.contains_key(&end)
            && self.addresses().filter(|address| address.ends_with(&end)).count() == 1
    }

    pub(super) fn has_folder(&self, address: &[u8]) -> bool {
        self.folders.contains(address.strip_suffix(b"/").unwrap_or(address))
    }

    pub(super) fn addresses(&self) -> impl Iterator<Item = &[u8]> {
        self.sources.keys().map(Vec::as_slice)
    }
}
