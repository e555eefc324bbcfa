//! Which files of a site have their links checked.

use foldhash::HashSet;

use super::Globs;
use crate::model::{Notice, paths, readable};
use crate::site::{Entry, FileId, Folder, FolderId, Format, Site, path_in_storage};
use crate::{Error, Options};

pub(crate) struct Scope {
    /// The site paths of the folders that hold installed packages: sorted, and none within another.
    package_folders: Vec<Vec<u8>>,
    excludes: Globs,
    /// The files that were named, or that are read because their folder was.
    named: HashSet<FileId>,
    is_whole_site: bool,
}

fn holds_installed_packages(folder: &Folder) -> bool {
    folder.path.ends_with(b"/node_modules/") || folder.file(b"pyvenv.cfg").is_some()
}

/// Go and Composer copy other projects' readmes into `vendor`, but not the files that the readmes link to.
fn holds_vendored_packages(folder: &Folder) -> bool {
    folder.path.ends_with(b"/vendor/")
        && [&b"modules.txt"[..], b"autoload.php"].iter().any(|name| folder.file(name).is_some())
}

impl Scope {
    pub(super) fn new(site: &Site, options: &Options) -> Result<Self, Error> {
        let folders = site.folders().iter().skip(1).filter(|folder: &&Folder| {
            holds_installed_packages(folder) || options.markdown && holds_vendored_packages(folder)
        });
        let mut package_folders: Vec<_> = folders.map(|folder| folder.path.clone()).collect();
        package_folders.sort_unstable();
        package_folders.dedup_by(|inner, outer| inner.starts_with(outer));

        let mut named = HashSet::default();
        let mut is_whole_site = options.files.is_empty();
        for path in &options.files {
            let listed = path_in_storage(site.storage(), &paths::absolute(path));
            let site_path = site.site_path_of(&listed);
            match site_path.and_then(|site_path| site.find(&site_path)) {
                Some(Entry::File(file)) => named.extend([file]),
                Some(Entry::Folder(FolderId::ROOT)) => is_whole_site = true,
                Some(Entry::Folder(folder)) => {
                    named.extend(documents_in(site, site.folder(folder), options.markdown));
                }
                // A list of changed files names a submodule, also one that is not checked out.
                Some(Entry::Opaque) if path.is_dir() => {}
                _ => {
                    let cause = "this is no part of the site, or git ignores it";
                    return Err(Error::in_file(path, cause));
                }
            }
        }
        let excludes = Globs::of_paths(options.exclude.iter().map(String::as_str))?;
        Ok(Self { package_folders, excludes, named, is_whole_site })
    }

    fn is_in_package(&self, site_path: &[u8]) -> bool {
        let after = self.package_folders.partition_point(|folder| **folder <= *site_path);
        self.package_folders[..after].last().is_some_and(|folder| site_path.starts_with(folder))
    }

    /// All files but those of installed packages, folder by folder.
    pub(crate) fn own_files(&self, site: &Site) -> Vec<FileId> {
        let mut folders: Vec<_> = site.folders().iter().collect();
        folders.sort_unstable_by_key(|folder| &folder.path);
        folders.retain(|folder| !self.is_in_package(&folder.path));
        folders.into_iter().flat_map(Folder::files).collect()
    }

    pub(crate) fn is_whole_site(&self) -> bool {
        self.is_whole_site
    }

    pub(super) fn is_named(&self, file: FileId) -> bool {
        self.named.contains(&file)
    }

    /// Whether findings in the file are wanted.
    pub(crate) fn includes(&self, site: &Site, file: FileId) -> bool {
        (self.is_whole_site() || self.is_named(file))
            && (self.excludes.is_empty()
                || self.excludes.matching_file(&site.label(file)).is_empty())
    }

    /// Whether findings about the file or folder itself are wanted.
    pub(crate) fn includes_path(&self, site: &Site, site_path: &[u8]) -> bool {
        let file = site.find(site_path).and_then(|entry| entry.file());
        (self.is_whole_site() || file.is_some_and(|file| self.is_named(file)))
            && !self.is_in_package(site_path)
            && self.excludes.matching_file(&readable(&site_path[1..])).is_empty()
    }

    pub(super) fn package_notices(&self) -> impl Iterator<Item = Notice> {
        self.package_folders
            .iter()
            .map(|path| Notice::InstalledPackages { folder: readable(&path[1..]).into_owned() })
    }

    /// A notice for each of the `excludes` that matches none of the `files`.
    pub(super) fn idle_excludes(
        &self,
        site: &Site,
        files: &[FileId],
        excludes: &[String],
    ) -> Vec<Notice> {
        let mut idle: Vec<_> = excludes.iter().map(Some).collect();
        for &file in files.iter().filter(|_| !excludes.is_empty()) {
            self.excludes
                .matching_file(&site.label(file))
                .into_iter()
                .for_each(|number| idle[number] = None);
        }
        idle.into_iter()
            .flatten()
            .map(|glob| Notice::UnusedExclude { glob: glob.clone() })
            .collect()
    }
}

/// The files at any depth in the folder that a check of Markdown reads, or else one of a built site.
fn documents_in(site: &Site, folder: &Folder, markdown: bool) -> Vec<FileId> {
    let inside = site.folders().iter().filter(|inner| inner.path.starts_with(&folder.path));
    let files = inside.flat_map(Folder::files).filter(|&file| match site.format(file) {
        Format::Markdown => markdown,
        format => !markdown && format.is_always_read(),
    });
    files.collect()
}
