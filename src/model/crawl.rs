//! What a server answered when its site was crawled. A check replays it in place of a host's model.

#![cfg_attr(not(feature = "external"), allow(dead_code))]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Notice, decode_path};

#[derive(Debug)]
pub(crate) struct Crawl {
    /// Stands for the server's root. It is named after the host, and nothing on the disk is in it.
    pub origin_folder: PathBuf,
    /// The folder in `origin_folder` that is the site.
    pub site_folder: PathBuf,
    /// The site's address, without a user's name or password.
    pub site_url: String,
    pub preview: Option<Preview>,
    pub answers: HashMap<RequestKey, ServerAnswer>,
    pub files: Vec<CrawledFile>,
    /// The URLs that got no answer, and why.
    pub failures: Vec<String>,
    pub notice: Option<Notice>,
}

/// A crawled folder that stands for the site's production address.
#[derive(Debug, Clone)]
pub(crate) struct Preview {
    /// The decoded path of the folder, which ends with `/`.
    pub url_path: Vec<u8>,
    pub production_url: String,
}

/// A URL on the server. Both parts are decoded, so that all spellings of a link have one key.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RequestKey {
    pub path: Vec<u8>,
    query: Vec<u8>,
}

impl RequestKey {
    /// `query` is as it is written: with its `?`, or empty.
    pub(crate) fn new(path: Vec<u8>, query: &str) -> Self {
        Self { path, query: decode_path(query.strip_prefix('?').unwrap_or(query)) }
    }

    /// Without its `?`.
    pub(crate) fn query(&self) -> &[u8] {
        &self.query
    }
}

#[derive(Debug, Clone)]
pub(crate) enum ServerAnswer {
    /// An index into [`Crawl::files`].
    File(usize),
    /// To a decoded path on the same server. `query` has its `?`, or is empty.
    Redirect {
        path: Vec<u8>,
        query: String,
        has_fragment: bool,
    },
    /// A redirect to another server.
    Elsewhere(String),
    /// The page that the server also gives for an address that cannot exist.
    Fallback,
    /// A status that the `accept` setting counts as working.
    Accepted,
    ErrorStatus(u16),
    /// The answer proves nothing, for this reason.
    Unverified(String),
}

#[derive(Debug)]
pub(crate) struct CrawledFile {
    /// In [`Crawl::origin_folder`]. Its name tells its format.
    pub path: PathBuf,
    /// The decoded path that it was served at.
    pub url_path: Vec<u8>,
    pub bytes: Arc<[u8]>,
    /// Why `bytes` are only the file's start, if they are.
    pub cut_short: Option<&'static str>,
    /// False if the file's links were not asked for, so that it is only a target.
    pub is_followed: bool,
}

impl Crawl {
    /// True if the path is that of a crawled file or folder, and not of one on the disk.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.origin_folder)
    }
}
