//! The source files, with what is known of each before its links are read.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use foldhash::HashSet;
use rayon::prelude::*;

use super::address::{self, Address, Project};
use super::files::{self, SourceFile};
use super::generator_routes::GeneratorRoutes;
use super::origins::{self, PageOrigins};
use crate::extract;
use crate::extract::languages::{self, SourceLanguage};
use crate::model::Format;
use crate::site::Storage;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub storage: &'a dyn Storage,
    pub encoding: Option<&'static Encoding>,
}

impl Reader<'_> {
    pub(super) fn text(self, path: &Path, format: Format) -> Option<String> {
        let mut bytes = Vec::new();
        self.storage.read(path, &mut bytes).ok()?;
        Some(extract::decode(&bytes, format, self.encoding).text.into_owned())
    }
}

/// The source files, and the built files that they became.
pub(super) struct Sources {
    pub files: Vec<SourceFile>,
    addresses: Vec<Address>,
    pub origins: PageOrigins,
    pub routes: GeneratorRoutes,
}

impl Sources {
    /// Besides the pages, only the built files that are `faulty` are of interest.
    pub(super) fn new<'a>(
        reader: Reader<'_>,
        folders: &[PathBuf],
        root: &Path,
        faulty: impl Iterator<Item = &'a str>,
    ) -> Self {
        let files = files::list(folders, root);
        let mut built: HashSet<_> = faulty.map(address::slugs).collect();
        built.extend(origins::built_pages(root).map(|page| address::slugs(&page)));

        let routes = match folders.first() {
            Some(first) if files.iter().any(|file| file.language.is_prose()) => {
                GeneratorRoutes::of(files::project_of(first, root), &built)
            }
            _ => GeneratorRoutes::default(),
        };
        let project = Project { built_names: &built.iter().flatten().cloned().collect() };
        let addresses: Vec<_> =
            files.par_iter().map(|file| address_of(file, &routes, &project, reader)).collect();
        let routed = files.iter().enumerate().flat_map(|(number, file)| {
            routes.addresses(&file.path).iter().map(move |route| (address::slugs(route), number))
        });
        let origins = PageOrigins::new(&files, &addresses, &built, routed);
        Self { origins, files, addresses, routes }
    }

    /// Whether a file can be a part of pages other than its own.
    pub(super) fn is_includable(&self, number: usize) -> bool {
        let file = &self.files[number];
        let address = &self.addresses[number];
        let is_data = matches!(file.language, SourceLanguage::Data(_));
        // An index at the top is the home page, or the repository's README.
        let is_own_page =
            self.origins.has_page(number) || address.is_draft || address.slugs.is_empty();
        !file.is_in_tests() && (is_data || file.is_partial() || !is_own_page)
    }
}

/// Where the file is built: by the generator's route map, or else by its path and front matter.
fn address_of(
    file: &SourceFile,
    routes: &GeneratorRoutes,
    project: &Project<'_>,
    reader: Reader<'_>,
) -> Address {
    if let Some(route) = routes.addresses(&file.path).first() {
        return Address::of_route(route);
    }
    let may_be_page = file.language.is_prose() || file.language == SourceLanguage::Html;
    let text = may_be_page.then(|| reader.text(&file.path, Format::Other)).flatten();
    let settings = languages::data::front_matter_settings(&text.unwrap_or_default());
    project.address(&file.label, file.language, &settings)
}
