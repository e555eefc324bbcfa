//! A project's files as text and as configs. `site` reads the bytes, and knows no grammar.

use std::path::Path;

use super::config::Config;
use super::data;
use crate::Error;
use crate::site::ProjectFiles;

impl ProjectFiles<'_> {
    /// `None` if there is no such file.
    pub(crate) fn text(self, path: &Path) -> Result<Option<String>, Error> {
        Ok(self.bytes(path)?.map(|bytes| data::text(&bytes).into_owned()))
    }

    /// `None` if there is no such file.
    pub(crate) fn config(self, path: &Path) -> Result<Option<Config>, Error> {
        let Some(text) = self.text(path)? else { return Ok(None) };
        Config::parse(path, &text).map(Some).map_err(|cause| Error::in_file(path, cause))
    }
}
