//! From options to what will be checked: the site, its address, its host and its documents.

use std::sync::{Arc, OnceLock};

use super::ignore::Globs;
use crate::diagnose::Deployment;
use crate::host::Host;
use crate::model::readable;
use crate::project::{Inferred, Reading, encoding, infer};
use crate::site::{self, Disk, FileId, Folder, Kind, Site, Storage};
use crate::{Error, Options};

pub(super) struct Plan {
    pub deployment: Deployment,
    pub reading: Reading,
    /// The files whose links are checked, those of one folder together.
    pub documents: Vec<FileId>,
    /// The site paths of folders that hold installed packages.
    package_folders: Vec<Vec<u8>>,
    excluded: Globs,
    pub inferred: Vec<String>,
    pub notices: Vec<String>,
}

impl Plan {
    pub(super) fn new(options: &Options) -> Result<Self, Error> {
        let root = match Disk.follow(&options.root) {
            Some((root, Kind::Folder)) => root,
            _ => {
                let cause = options.root.metadata().err().map(|error| error.to_string());
                let cause =
                    cause.unwrap_or("not a folder; name the folder of the built site".into());
                return Err(Error::in_file(&options.root, cause));
            }
        };
        let storage: Arc<dyn Storage> =
            if options.staged { Arc::new(site::staged(&root)?) } else { Arc::new(Disk) };
        Self::on(Site::list(storage, &root)?, options)
    }

    pub(super) fn on(site: Site, options: &Options) -> Result<Self, Error> {
        let encoding = options.encoding.as_deref().map(encoding).transpose()?;
        let reading = Reading { encoding, parser: options.parser };
        let mut notices = Vec::new();

        let package_folders = package_folders(&site);
        let excluded = Globs::new(&options.exclude)?;
        let mut documents = documents(&site, &package_folders, &mut notices);
        let has_pages = |files: &[FileId]| files.iter().any(|&file| site.format(file).is_page());
        if !has_pages(&documents) {
            return Err(no_pages(&site, options));
        }
        let Inferred { base_url, host: name, evidence: inferred, notices: doubts } =
            infer(&site, &documents, reading, options)?;
        notices.extend(doubts);
        let host = Host::load(name, &site, &base_url)?;
        notices.extend_from_slice(&host.notices);

        let mut unused: Vec<_> = options.exclude.iter().map(Some).collect();
        documents.retain(|&file| {
            let matches = if excluded.is_empty() {
                Vec::new()
            } else {
                excluded.matching_file(&site.label(file))
            };
            matches.iter().for_each(|&index| unused[index] = None);
            matches.is_empty() && host.publishes(&site, file)
        });
        notices.extend(unused.iter().flatten().map(|glob| {
            format!("the exclude `{glob}` matches no page; paths start at the site's root")
        }));
        if !has_pages(&documents) {
            return Err(Error::in_file(
                &options.root,
                "every page is excluded, or not published by the host",
            ));
        }
        let base_url_given = options.base_url.is_some();
        let working_tree = options.staged.then(OnceLock::new);
        let deployment = Deployment { site, host, base_url, base_url_given, working_tree };
        Ok(Self { deployment, reading, documents, package_folders, excluded, inferred, notices })
    }

    /// Whether findings about the file itself are wanted.
    pub(super) fn is_in_scope(&self, site_path: &[u8]) -> bool {
        !is_under(&self.package_folders, site_path)
            && self.excluded.matching_file(&readable(&site_path[1..])).is_empty()
    }
}

/// Sorted, and none within another.
fn package_folders(site: &Site) -> Vec<Vec<u8>> {
    let holds_packages = |folder: &&Folder| {
        folder.path.ends_with(b"/node_modules/") || folder.file(b"pyvenv.cfg").is_some()
    };
    let folders = site.folders().iter().skip(1).filter(holds_packages);
    let mut paths: Vec<_> = folders.map(|folder| folder.path.clone()).collect();
    paths.sort_unstable();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

fn is_under(sorted_folders: &[Vec<u8>], path: &[u8]) -> bool {
    let after = sorted_folders.partition_point(|folder| **folder <= *path);
    sorted_folders[..after].last().is_some_and(|folder| path.starts_with(folder))
}

fn documents(site: &Site, package_folders: &[Vec<u8>], notices: &mut Vec<String>) -> Vec<FileId> {
    let mut folders: Vec<_> = site.folders().iter().collect();
    folders.sort_unstable_by_key(|folder| &folder.path);
    folders.retain(|folder| !is_under(package_folders, &folder.path));
    notices.extend(package_folders.iter().map(|path| {
        format!("{} holds installed packages: its pages are targets only", readable(&path[1..]))
    }));
    let files = folders.into_iter().flat_map(Folder::files);
    files.filter(|&file| site.format(file).is_always_read()).collect()
}

fn no_pages(site: &Site, options: &Options) -> Error {
    match site.unreadable.first() {
        Some((path, cause)) => Error::in_file(path, cause),
        None if options.staged && site.file_count() == 0 => Error::in_file(
            &options.root,
            "git tracks nothing in this folder, so --staged has nothing to check; \
             check a build folder without --staged",
        ),
        None if options.staged => {
            Error::in_file(&options.root, "git tracks no page in this folder")
        }
        None => Error::in_file(
            &options.root,
            "no pages (.html, .htm or .xhtml) here; is the site built?",
        ),
    }
}
