//! Configs that are scripts, read together with the neighbouring files that they import.

use std::path::Path;

use super::config_link::ConfigLink;
use super::source_tree::SourceTree;
use super::start::Start;
use crate::extract::Role;
use crate::extract::config::{Config, ConfigText};
use crate::site::{FileId, Site};

impl SourceTree<'_> {
    /// The same tree, with a config that has the values which it imports.
    pub(super) fn with_imports(&self) -> Self {
        let config = match self.file_of(&self.config) {
            Some(file) => self.read_with_imports(file),
            None => self.config.clone(),
        };
        Self { config, folder: self.folder.clone(), ..*self }
    }

    /// What a script or a file of JSON exports.
    pub(super) fn read_with_imports(&self, file: FileId) -> Config {
        let path = self.site.root().join(self.site.label(file));
        Config::with_imports(&path, &|path: &Path| Some(self.text(self.site.file_at(path)?)))
    }
}

/// The string as a link of the file that it is written in, which the config may only import.
pub(super) fn link_in_script<'a>(
    repository: &Site,
    text: &'a ConfigText,
    role: Role,
    start: Start<'a>,
) -> Option<ConfigLink<'a>> {
    let file = repository.file_at(text.literal.as_ref()?.file.as_deref()?)?;
    ConfigLink::new(file, text, role, start)
}
