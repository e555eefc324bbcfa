//! The files that can be sources.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::extract::languages::SourceLanguage;
use crate::model::paths;

/// A larger file is generated, or data.
const LARGEST_BYTES: u64 = 4 << 20;

/// Without their extensions, the settings of hosts and tools. A path in them is a rule, not a link.
const SETTINGS: &str = "netlify vercel now firebase wrangler staticwebapp.config _routes serve render \
    amplify customHttp app fly serverless redirects docker-compose compose package package-lock \
    pnpm-lock composer tsconfig lychee";

/// Folders whose files are parts of many pages. Jekyll puts `_` before the names.
const TEMPLATE_FOLDERS: &str =
    "layouts layout includes partials templates components theme themes overrides snippets";

pub(super) struct SourceFile {
    pub path: PathBuf,
    pub language: SourceLanguage,
    /// Its path with `/`, from the project's folder as far as that is known.
    pub label: String,
    /// Git ignores the folder that was named, so a tool wrote its files.
    pub is_generated: bool,
}

impl SourceFile {
    pub(super) fn name(&self) -> &str {
        self.label.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn is_in_tests(&self) -> bool {
        self.label.split('/').any(|folder| {
            matches!(folder, "test" | "tests" | "__tests__" | "fixtures" | "e2e" | "cypress")
        })
    }

    /// Whether its place says that it is a part of other pages, and has no page of its own.
    pub(super) fn is_partial(&self) -> bool {
        // Docs have chapters called "components" or "themes".
        (self.name().starts_with('_') && !self.name().starts_with("_index."))
            || self
                .template_folders()
                .any(|folder| folder.starts_with('_') || !self.language.is_prose())
    }

    pub(super) fn may_be_partial(&self) -> bool {
        self.is_partial() || self.template_folders().next().is_some()
    }

    fn template_folders(&self) -> impl Iterator<Item = &str> {
        self.label.split('/').filter(|folder| {
            TEMPLATE_FOLDERS.split(' ').any(|name| name == folder.trim_start_matches('_'))
        })
    }
}

/// Sorted by path. `root` is the built site, which is no source unless it is named as one.
pub(super) fn list(folders: &[PathBuf], root: &Path) -> Vec<SourceFile> {
    let mut files = Vec::new();
    for folder in folders {
        let project = project_of(folder, root);
        let is_generated = is_ignored(folder);
        let root = root.to_owned();
        let mut walk = walk(folder);
        walk.filter_entry(move |entry| entry.path() != root && !is_foreign(entry));
        for entry in walk.build().flatten() {
            if let Some(language) = language_of(&entry) {
                let label = paths::relative(entry.path(), project);
                files.push(SourceFile { path: entry.into_path(), language, label, is_generated });
            }
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    files
}

/// The folder that holds a folder of sources, and beside it the site that is built into `root`.
pub(super) fn project_of<'a>(sources: &'a Path, root: &Path) -> &'a Path {
    if root.starts_with(sources) { sources } else { sources.parent().unwrap_or(sources) }
}

/// Leaves out what git ignores. Outside a repository, only a `.gitignore` in the folder counts.
fn walk(folder: &Path) -> WalkBuilder {
    let in_repository = paths::repository_root(folder).is_some();
    let mut walk = WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).parents(in_repository).require_git(in_repository);
    walk
}

fn is_ignored(folder: &Path) -> bool {
    let Some(repository) = paths::repository_root(folder) else { return false };
    let goal = folder.to_owned();
    let way_down =
        walk(repository).filter_entry(move |entry| goal.starts_with(entry.path())).build();
    !way_down.flatten().any(|entry| entry.path() == folder)
}

/// Packages, and the hidden files of tools.
fn is_foreign(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    (name.starts_with('.') && !matches!(&*name, ".vitepress" | ".vuepress" | ".well-known"))
        || name == "node_modules"
        || (is_folder && entry.path().join("pyvenv.cfg").exists())
}

fn language_of(entry: &DirEntry) -> Option<SourceLanguage> {
    let name = entry.file_name().to_string_lossy();
    let language = SourceLanguage::of(&name)?;
    let stem = name.rsplit_once('.')?.0;
    let is_settings = matches!(language, SourceLanguage::Data(_))
        && (stem.starts_with("linkproof") || SETTINGS.split(' ').any(|known| known == stem));
    let metadata = entry.metadata().ok()?;
    (metadata.is_file() && metadata.len() <= LARGEST_BYTES && !is_settings).then_some(language)
}
