//! The `[browser]` table, and the one place that knows whether this build has a browser.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::values;
use crate::Error;
use crate::check::rendered::{Browser, Browsing};
use crate::project::Globs;

/// A build without the `browser` feature reads it all the same.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct BrowserTable {
    pub enabled: bool,
    pub path: Option<PathBuf>,
    pub pages: Vec<String>,
    #[serde(deserialize_with = "values::duration")]
    pub wait: Duration,
    pub tabs: Option<NonZeroU8>,
}

impl Default for BrowserTable {
    fn default() -> Self {
        let wait = Duration::from_millis(300);
        Self { enabled: false, path: None, pages: Vec::new(), wait, tabs: None }
    }
}

impl BrowserTable {
    /// Makes `path` start from the config's `folder`, unless it is a bare name to look for on `PATH`.
    pub(super) fn start_from(&mut self, folder: &Path) {
        if let Some(path) = self.path.as_mut().filter(|path| path.components().count() > 1) {
            *path = folder.join(&*path);
        }
    }

    pub(super) fn browsing(&self) -> Result<Browsing, Error> {
        let pages = Globs::new(self.pages.iter().map(String::as_str))?;
        Ok(Browsing { browser: self.browser()?, pages })
    }

    #[cfg(feature = "browser")]
    fn browser(&self) -> Result<Box<dyn Browser>, Error> {
        Ok(Box::new(crate::browser::Chromium::new(self.path.as_deref(), self.wait, self.tabs)?))
    }

    #[cfg(not(feature = "browser"))]
    fn browser(&self) -> Result<Box<dyn Browser>, Error> {
        Err(Error::new("--browser needs a linkproof that was built with the `browser` feature"))
    }
}
