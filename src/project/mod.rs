//! What the repository says of its site: generator, output folder, address and host.
//! The result is a [`Deployment`].

mod deployment;
pub(crate) mod discover;
mod documents;
mod earlier;
mod globs;
mod history;
pub(crate) mod infer;
mod misspelled_configs;
mod mount;
mod reading;
mod scope;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::deployment::{Deployment, format_when_named};
pub(crate) use self::earlier::{EarlierSite, NoEarlierSite};
pub(crate) use self::globs::Globs;
pub(crate) use self::history::History;
pub(crate) use self::reading::{ReadSettings, encoding};
pub(crate) use self::scope::Scope;
pub(crate) use crate::host::{Numbering, Server};
use crate::site::{self, Disk, EntryKind, Storage};
use crate::{Error, Options};

/// The folder's absolute path, without symbolic links.
pub(crate) fn real_folder(folder: &Path) -> Result<PathBuf, Error> {
    if let Some((real, EntryKind::Folder)) = Disk.follow(folder) {
        return Ok(real);
    }
    let cause = folder.metadata().err().map(|error| error.to_string());
    Err(Error::in_file(
        folder,
        cause.unwrap_or("not a folder; name the folder of the built site".into()),
    ))
}

/// The site's folder. In a sparse checkout, only git's index may have it.
pub(crate) fn root(options: &Options) -> Result<PathBuf, Error> {
    if let Some(crawl) = &options.crawl {
        return Ok(crawl.site_folder.clone());
    }
    let is_only_staged = options.staged && !options.root.exists();
    if is_only_staged {
        Ok(crate::model::paths::absolute(&options.root))
    } else {
        real_folder(&options.root)
    }
}

/// The site's folder as its storage spells it, and that storage.
pub(crate) fn open(options: &Options) -> Result<(PathBuf, Arc<dyn Storage>), Error> {
    let root = root(options)?;
    let storage = storage(&root, options)?;
    Ok((site::path_in_storage(&*storage, &root), storage))
}

/// Where the files under `root` are read from.
pub(crate) fn storage(root: &Path, options: &Options) -> Result<Arc<dyn Storage>, Error> {
    if options.crawl.is_some() {
        return Ok(working_files(options));
    }
    if options.staged {
        return Ok(Arc::new(site::staged(root)?));
    }
    let disk = if options.markdown { site::unignored(root)? } else { site::DiskWithout::default() };
    Ok(site::work_tree(root, disk))
}

/// The files that edits are tried on: the disk's, and those of a crawl.
pub(crate) fn working_files(options: &Options) -> Arc<dyn Storage> {
    match &options.crawl {
        Some(crawl) => Arc::new(site::CrawledStorage::new(crawl)),
        None => Arc::new(Disk),
    }
}
