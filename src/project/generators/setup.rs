//! Which generators are set up in a folder, and where each builds.

use std::path::{Path, PathBuf};

use super::{Config, GENERATORS, Generator, Recognition, Role};
use crate::Error;
use crate::model::paths;
use crate::site::{ProjectFiles, ProjectFolder};

/// A generator in one project.
pub(crate) struct Setup {
    pub generator: &'static Generator,
    /// The folder in which the generator is run.
    pub folder: PathBuf,
    pub config: Config,
    /// It has a config of its own, and not only a file that other programs have too.
    pub is_certain: bool,
}

/// The generators that are set up in the folder itself.
pub(crate) fn set_up_in(files: ProjectFiles<'_>, folder: &Path) -> Result<Vec<Setup>, Error> {
    let folder = files.folder(folder);
    let package = shared_config(&folder, "package.json");
    let mut setups: Vec<Setup> = Vec::new();
    for generator in GENERATORS {
        let Some((config, is_certain)) =
            find_config(&generator.recognition, &folder, package.as_ref())?
        else {
            continue;
        };
        // Hexo's `_config.yml` is not also Jekyll's, and SvelteKit's Vite builds no second site.
        let is_taken = setups.iter().any(|known| {
            known.config.path == config.path
                || generator.role == Role::Bundler && known.generator.hydrates
        });
        if !is_taken {
            setups.push(Setup { generator, folder: folder.path.to_owned(), config, is_certain });
        }
    }
    Ok(setups)
}

/// The config, and whether its name is the generator's own.
fn find_config(
    recognition: &Recognition,
    folder: &ProjectFolder<'_>,
    package: Option<&Config>,
) -> Result<Option<(Config, bool)>, Error> {
    let names = |patterns: &'static [&'static str]| {
        patterns.iter().flat_map(|pattern| {
            let stem = pattern.strip_suffix('*');
            let endings = if stem.is_some() { recognition.extensions } else { &[""] };
            endings.iter().map(move |ending| [stem.unwrap_or(pattern), ending].concat())
        })
    };
    if let Some(path) = names(recognition.configs).find_map(|name| folder.file(&name)) {
        return Ok(folder.files.config(&path)?.map(|config| (config, true)));
    }
    let is_installed = package.zip(recognition.package).is_some_and(|(package, name)| {
        let lists = ["dependencies", "devDependencies"].map(|list| &package.values()[list]);
        lists.into_iter().chain([package.values()]).any(|list| list.get(name).is_some())
    });
    let has_key = |config: &Config| recognition.keys.iter().any(|key| config.get(key).is_some());
    let shared = names(recognition.shared_configs)
        .filter_map(|name| shared_config(folder, &name))
        .find(|config| is_installed || has_key(config));
    let config = shared.or_else(|| package.filter(|_| is_installed).cloned());
    Ok(config.map(|config| (config, false)))
}

/// A file that may be another program's is no reason to stop if it cannot be read.
fn shared_config(folder: &ProjectFolder<'_>, name: &str) -> Option<Config> {
    folder.files.config(&folder.file(name)?).ok()?
}

impl Setup {
    /// The folders that the generator may build into, the likeliest first. Never empty.
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        let output = &self.generator.output;
        let start = output.start.and_then(|key| self.config.text(key));
        let start = paths::join(&self.folder, start.unwrap_or("."));
        let named = output.keys.iter().find_map(|key| self.config.text(key));
        match named.filter(|_| (output.keys_apply)(&self.config)) {
            Some(named) => vec![paths::join(&start, named)],
            None => output.defaults.iter().map(|name| paths::join(&start, name)).collect(),
        }
    }

    /// Whether the config chooses the output folder in a way that only a run would show.
    pub(crate) fn computes_output(&self) -> bool {
        self.generator.output.keys.iter().any(|key| self.config.is_computed(key))
    }

    /// Where in `output` the pages are if other things are built beside them.
    pub(crate) fn inner(&self, output: &Path) -> Option<PathBuf> {
        self.generator.output.inner.map(|name| output.join(name))
    }

    /// `root` holds no symbolic link.
    pub(crate) fn builds(&self, files: ProjectFiles<'_>, root: &Path) -> bool {
        let mut outputs = self.outputs().into_iter().flat_map(|it| [self.inner(&it), Some(it)]);
        outputs.any(|output| output.and_then(|it| files.real(&it)).is_some_and(|it| it == root))
    }
}
