//! Files that a project's workflow or build script puts among its sources or into its site, as
//! `cp README.md docs/index.md` does.

use std::sync::{Arc, OnceLock};

use super::excuses::MissingFile;
use super::source_path::{file_name, folder_and_stem, is_asset};
use super::source_tree::{SourceTree, text};
use crate::model::readable;
use crate::site::{FileId, Site};

const SCRIPT_NAMES: [&str; 6] =
    ["Makefile", "justfile", "Justfile", "netlify.toml", ".readthedocs.yaml", ".readthedocs.yml"];
/// The words of a shell command that writes a file.
const WRITING_WORDS: [&str; 8] = ["cp", "mv", "ln", "zip", ">", "-o", "--output", "tee"];

pub(super) struct BuildSteps {
    site: Arc<Site>,
    /// The folders whose scripts count.
    folders: Vec<String>,
    /// The words of each line that writes a file. They are read when a link first misses.
    commands: OnceLock<Vec<Vec<String>>>,
}

impl BuildSteps {
    pub(super) fn new(tree: &SourceTree<'_>) -> Self {
        let folders = [tree.folder.as_str(), "/", "/scripts/", "/.github/workflows/"];
        Self {
            site: Arc::clone(tree.site),
            folders: folders.map(str::to_owned).into(),
            commands: OnceLock::new(),
        }
    }

    /// A command must name the file. Many pages share a name, so for a page it must name the folder too.
    pub(super) fn excuse(&self, missing: &MissingFile<'_>) -> Option<&'static str> {
        let name = file_name(missing.path);
        let folder = file_name(folder_and_stem(missing.path).0.trim_end_matches('/'));
        let mut commands = self.commands.get_or_init(|| self.read_commands()).iter();
        let is_written = name.contains('.')
            && commands.any(|words| {
                words.iter().any(|word| file_name(word) == name)
                    && (is_asset(name) || words.iter().any(|word| names_folder(word, folder, name)))
            });
        is_written.then_some("to files that a workflow or a build script writes")
    }

    fn read_commands(&self) -> Vec<Vec<String>> {
        let folders = self.site.folders().iter();
        let folders =
            folders.filter(|it| self.folders.iter().any(|path| path.as_bytes() == &*it.path));
        let mut commands = Vec::new();
        for file in folders.flat_map(|folder| folder.files()).filter(|&file| self.is_script(file)) {
            for line in text(&self.site, file).lines() {
                let words =
                    line.split([' ', '\t', '"', '\'', ';', ')']).filter(|it| !it.is_empty());
                if words.clone().any(|word| WRITING_WORDS.contains(&word)) {
                    commands.push(words.map(str::to_owned).collect());
                }
            }
        }
        commands
    }

    fn is_script(&self, file: FileId) -> bool {
        let path = readable(&self.site.path(file)).into_owned();
        path.ends_with(".sh")
            || path.starts_with("/.github/")
            || SCRIPT_NAMES.contains(&file_name(&path))
    }
}

/// Whether the word is the folder, or the file in it.
fn names_folder(word: &str, folder: &str, name: &str) -> bool {
    !folder.is_empty()
        && file_name(word.trim_end_matches(name).trim_end_matches(['/', '.'])) == folder
}
