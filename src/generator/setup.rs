//! Which generators are set up in a folder, and where each builds.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::SUBFOLDERS;
use super::row::{Generator, Marker, Purpose, Recognition, RenamedConfigs};
use super::table::GENERATORS;
use crate::Error;
use crate::extract::config::Config;
use crate::model::paths;
use crate::site::{ProjectFiles, ProjectFolder};

/// A generator in one project.
pub(crate) struct GeneratorSetup {
    pub generator: &'static Generator,
    /// The folder in which the generator is run.
    pub folder: PathBuf,
    pub config: Config,
    /// It has a config of its own, and not only a file that other programs have too.
    pub is_certain: bool,
}

/// The generators that are set up in the folder itself, and that build a site.
pub(crate) fn set_up_in(
    files: ProjectFiles<'_>,
    folder: &Path,
) -> Result<Vec<GeneratorSetup>, Error> {
    find_setups(files, folder, |generator| {
        !matches!(generator.purpose, Purpose::BuildsNoFolder | Purpose::Theme)
    })
}

/// The names that only some generator's config has.
pub(crate) fn config_names() -> Vec<String> {
    let recognitions = GENERATORS.iter().map(|generator| &generator.recognition);
    recognitions.flat_map(|it| it.expand(it.configs)).collect()
}

/// Those of the wanted generators that are set up in the folder itself.
pub(super) fn find_setups(
    files: ProjectFiles<'_>,
    folder: &Path,
    is_wanted: fn(&Generator) -> bool,
) -> Result<Vec<GeneratorSetup>, Error> {
    let folder = files.folder(folder);
    let package = config_if_readable(&folder, "package.json");
    let mut setups: Vec<GeneratorSetup> = Vec::new();
    for generator in GENERATORS.iter().filter(|generator| is_wanted(generator)) {
        let own = own_config(&generator.recognition, &folder)?;
        let is_certain = own.is_some();
        let config = match own {
            None => other_evidence(&generator.recognition, &folder, package.as_ref())?,
            own => own,
        };
        let Some(config) = config else { continue };
        // Hexo's `_config.yml` is not also Jekyll's, and SvelteKit's Vite builds no second site.
        let is_taken = setups.iter().any(|known| {
            known.config.path == config.path && generator.purpose != Purpose::Theme
                || generator.purpose == Purpose::Bundler && known.generator.hydrates
        });
        if !is_taken && (generator.recognition.confirms)(&folder, &config) {
            let folder = folder.path.to_owned();
            setups.push(GeneratorSetup { generator, folder, config, is_certain });
        }
    }
    Ok(setups)
}

/// The generators that could have built `root`, the nearest first. One whose config cannot be
/// read is left out, so that a folder that is named can always be checked.
pub(crate) fn set_up_around(
    files: ProjectFiles<'_>,
    root: &Path,
) -> impl Iterator<Item = GeneratorSetup> {
    let current = paths::current_folder();
    let parent = root.parent().unwrap_or(root);
    // `.vitepress/dist`, `_build/html` and `target/doc` are two folders below their project.
    let top =
        if parent.starts_with(&current) { &current } else { parent.parent().unwrap_or(parent) };
    let above = paths::folders_up(root, top);
    // Sources in `website` are often built into `docs`, beside them.
    let beside = SUBFOLDERS.map(|name| parent.join(name));
    let beside = beside.into_iter().filter(|folder| folder != root && above.len() > 1);
    let folders: Vec<_> = above.iter().map(|&folder| folder.to_owned()).chain(beside).collect();
    folders.into_iter().flat_map(move |folder| set_up_in(files, &folder).unwrap_or_default())
}

/// The generator whose config names this folder as its output, and that config.
pub(crate) fn built_by(root: &Path) -> Option<(&'static str, PathBuf)> {
    let files = ProjectFiles::DISK;
    let root = files.real(root)?;
    let setup = set_up_around(files, &root).find(|setup| setup.builds(files, &root))?;
    Some((setup.generator.name, setup.config.path))
}

/// The config that has one of the names which only this generator uses.
pub(super) fn own_config(
    recognition: &Recognition,
    folder: &ProjectFolder<'_>,
) -> Result<Option<Config>, Error> {
    match recognition.expand(recognition.configs).find_map(|name| folder.file(&name)) {
        Some(path) => folder.files.config(&path),
        None => Ok(None),
    }
}

/// The config of a generator that shows by a file's content, a package or a marker. Where it has
/// no config, an empty one stands at the marker's path.
fn other_evidence(
    recognition: &Recognition,
    folder: &ProjectFolder<'_>,
    package: Option<&Config>,
) -> Result<Option<Config>, Error> {
    let package = package.filter(|it| recognition.package.is_some_and(|name| lists(it, name)));
    let is_shown_otherwise =
        package.is_some() || recognition.companions.iter().any(|it| folder.file(it).is_some());
    for path in recognition.expand(recognition.shared_configs).filter_map(|it| folder.file(&it)) {
        match folder.files.config(&path) {
            Ok(Some(config))
                if is_shown_otherwise
                    || recognition.keys.iter().any(|key| config.get(key).is_some())
                    || mentions_generator(recognition, folder, &path) =>
            {
                return Ok(Some(config));
            }
            // A file that cannot be read stops the run only if its text shows that it is this generator's.
            Err(error) if mentions_generator(recognition, folder, &path) => return Err(error),
            _ => {}
        }
    }
    if let Some(config) = package.cloned().or_else(|| renamed_config(recognition, folder)) {
        return Ok(Some(config));
    }
    let marker = recognition.markers.iter().find_map(|marker| find_marker(marker, folder));
    Ok(marker.map(Config::empty))
}

/// The config with the highest rank. Among equals, the first by name.
fn renamed_config(recognition: &Recognition, folder: &ProjectFolder<'_>) -> Option<Config> {
    let RenamedConfigs { name_start, rank } = recognition.renamed_configs.as_ref()?;
    let mut candidates = Vec::new();
    for name in folder.names_starting_with(name_start) {
        let extension = name.rsplit('.').next().unwrap_or_default();
        if recognition.extensions.contains(&extension)
            && let Some(config) = config_if_readable(folder, name)
            && let Some(rank) = rank(folder, &config)
        {
            candidates.push((rank, name, config));
        }
    }
    let best = candidates.into_iter().max_by_key(|&(rank, name, _)| (rank, Reverse(name)));
    best.map(|(.., config)| config)
}

/// A file that may be another program's is no reason to stop if it cannot be read.
fn config_if_readable(folder: &ProjectFolder<'_>, name: &str) -> Option<Config> {
    folder.files.config(&folder.file(name)?).ok()?
}

fn mentions_generator(recognition: &Recognition, folder: &ProjectFolder<'_>, path: &Path) -> bool {
    recognition.mentions.iter().any(|wanted| {
        folder.files.text(path).ok().flatten().is_some_and(|text| text.contains(wanted))
    })
}

/// Whether `package.json` depends on the package, or has settings under its name.
fn lists(package_json: &Config, name: &str) -> bool {
    let values = package_json.values();
    [&values["dependencies"], &values["devDependencies"], values]
        .iter()
        .any(|list| list.get(name).is_some())
}

fn find_marker(marker: &Marker, folder: &ProjectFolder<'_>) -> Option<PathBuf> {
    let Some(wanted) = marker.holds else {
        return Some(folder.path.join(marker.path)).filter(|path| folder.files.exists(path));
    };
    let path = folder.file(marker.path)?;
    folder.files.text(&path).ok()??.contains(wanted).then_some(path)
}

impl GeneratorSetup {
    /// The folders that the generator may build into, the likeliest first. Empty only for a
    /// generator that [builds no folder](Purpose::BuildsNoFolder).
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        let output = &self.generator.output;
        let start = output.start.and_then(|key| self.config.text(key));
        let start = paths::join(&self.folder, start.unwrap_or("."));
        let named = output.keys.iter().find_map(|key| self.config.text(key));
        match named {
            Some(named) if (output.keys_apply)(&self.config) => vec![paths::join(&start, named)],
            _ => output.defaults.iter().map(|name| paths::join(&start, name)).collect(),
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

    /// Whether the generator builds into `root`, a path that holds no symbolic link.
    pub(crate) fn builds(&self, files: ProjectFiles<'_>, root: &Path) -> bool {
        let mut outputs = self.outputs().into_iter().flat_map(|it| [self.inner(&it), Some(it)]);
        outputs.any(|output| output.and_then(|it| files.real(&it)).is_some_and(|it| it == root))
    }
}
