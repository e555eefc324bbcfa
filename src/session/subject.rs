//! From the paths that the user names to the site's folder, and the files in it that are checked.

use std::path::{Path, PathBuf};

use crate::model::{Format, paths};
use crate::project::discover;
use crate::{Error, project};

/// What is checked.
pub(crate) struct CheckSubject {
    pub root: PathBuf,
    pub root_origin: RootOrigin,
    /// If there are any, only the links in these files and folders are checked.
    pub files: Vec<PathBuf>,
    pub markdown: bool,
}

/// Who chose the site's folder.
pub(crate) enum RootOrigin {
    /// It is a path that the user named, or it holds those paths.
    User,
    /// The `root` key.
    Config,
    /// linkproof found it, by this evidence unless it is simply the current folder.
    Discovery(Option<String>),
}

impl CheckSubject {
    /// `named` is nothing, one folder, or any number of files. `configured` is the config's `root`.
    pub(crate) fn new(
        named: &[PathBuf],
        configured: Option<PathBuf>,
        markdown: bool,
        staged: bool,
    ) -> Result<Self, Error> {
        match named {
            [] => Self::unnamed(configured, markdown, staged),
            [path] if !path.is_file() => Self::folder(path, markdown),
            files => Self::files(files, configured, markdown, staged),
        }
    }

    fn unnamed(configured: Option<PathBuf>, markdown: bool, staged: bool) -> Result<Self, Error> {
        let (root, root_origin) = if markdown {
            (markdown_root(&paths::current_folder()), RootOrigin::User)
        } else if let Some(root) = configured {
            (root, RootOrigin::Config)
        } else {
            let (root, evidence) = discover::built_site(staged)?;
            (root, RootOrigin::Discovery(evidence))
        };
        Ok(Self { root, root_origin, files: Vec::new(), markdown })
    }

    pub(super) fn folder(folder: &Path, markdown: bool) -> Result<Self, Error> {
        let mut root = folder.to_owned();
        let mut files = Vec::new();
        if markdown && folder.is_dir() {
            let real = project::real_folder(folder)?;
            root = markdown_root(&real);
            if real != root {
                files.push(real);
            }
        }
        Ok(Self { root, root_origin: RootOrigin::User, files, markdown })
    }

    /// There is at least one file.
    fn files(
        files: &[PathBuf],
        configured: Option<PathBuf>,
        markdown: bool,
        staged: bool,
    ) -> Result<Self, Error> {
        if let Some(path) = files.iter().find(|path| !path.is_file()) {
            let cause = "no such file; name one folder, or any number of files";
            return Err(Error::in_file(path, cause));
        }
        let markdown = markdown || files.iter().all(|file| is_markdown(file));
        let first = paths::absolute(&files[0]);
        let (root, root_origin) = if markdown {
            (markdown_root(first.parent().unwrap_or(&first)), RootOrigin::User)
        } else if let Some(root) = configured
            && dunce::canonicalize(&root).is_ok_and(|root| first.starts_with(root))
        {
            (root, RootOrigin::Config)
        } else {
            (discover::site_holding(&first, staged)?, RootOrigin::User)
        };
        Ok(Self { root, root_origin, files: files.to_vec(), markdown })
    }
}

fn is_markdown(file: &Path) -> bool {
    Format::of(file.as_os_str().as_encoded_bytes()) == Format::Markdown
}

/// Links in a folder of Markdown lead all over its repository, so the repository is the site.
/// Outside git, the current folder stands in for the repository if it holds `folder`.
fn markdown_root(folder: &Path) -> PathBuf {
    if let Some(repository) = paths::repository_root(folder) {
        return repository.to_owned();
    }
    let current = paths::current_folder();
    if folder.starts_with(&current) { current } else { folder.to_owned() }
}
