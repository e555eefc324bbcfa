//! Flags, validated once and turned into what a run needs.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::flags::Flags;
use crate::check::Baseline;
use crate::report::Format;
use crate::{Error, Options, Rule};

const DEFAULT_BASELINE: &str = "linkproof-baseline.json";

pub(super) struct Settings {
    pub flags: Flags,
    pub options: Options,
    /// How the site's folder was found, if it was not named.
    pub discovery: Option<String>,
    pub encoding: Option<&'static Encoding>,
    /// Absolute, without symbolic links.
    pub sources: Vec<PathBuf>,
    pub stdout_format: Format,
    pub output: Option<(PathBuf, Format)>,
}

impl Settings {
    pub(super) fn new(flags: Flags) -> Result<Self, Error> {
        let (root, discovery) = match &flags.root {
            Some(root) => (root.clone(), None),
            None => crate::project::built_site()?,
        };
        let options = Options {
            base_url: flags.base_url.clone(),
            host: flags.host.clone(),
            encoding: flags.encoding.clone(),
            ignore: flags.ignore.clone(),
            exclude: flags.exclude.clone(),
            staged: flags.staged,
            published: flags.published.clone(),
            parser: flags.parser.unwrap_or_default(),
            levels: flags.levels(),
            ..Options::new(root)
        };
        let in_actions = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        let usual = if in_actions { Format::Github } else { Format::Text };
        let output = flags.output.clone().map(|path| {
            let format = flags.format.unwrap_or_else(|| format_for(&path));
            (path, format)
        });
        Ok(Self {
            options,
            discovery,
            encoding: flags.encoding.as_deref().map(crate::project::encoding).transpose()?,
            sources: flags
                .sources
                .iter()
                .map(|folder| source_folder(folder))
                .collect::<Result<_, _>>()?,
            stdout_format: flags.format.filter(|_| output.is_none()).unwrap_or(usual),
            output,
            flags,
        })
    }

    pub(super) fn baseline(&self) -> Result<Option<Baseline>, Error> {
        let beside_config =
            self.flags.config.as_deref().unwrap_or(Path::new("")).with_file_name(DEFAULT_BASELINE);
        let path = self.flags.baseline.as_ref().unwrap_or(&beside_config);
        match (path.exists(), self.flags.update_baseline, &self.flags.baseline) {
            (true, ..) => Baseline::read(path).map(Some),
            (false, true, _) => Ok(Some(Baseline::empty(path))),
            (false, false, Some(_)) => {
                Err(Error::in_file(path, "no such baseline; --update-baseline creates it"))
            }
            (false, false, None) => Ok(None),
        }
    }

    /// Whether this run would find the rule's faults.
    pub(super) fn covers(&self, rule: Rule) -> bool {
        self.options.levels.is_on(rule)
            && match rule {
                Rule::DeadExternal | Rule::UnverifiedExternal => self.flags.external,
                Rule::RemovedUrl => self.flags.published.is_some(),
                Rule::UntrackedTarget => self.flags.staged,
                _ => true,
            }
    }
}

fn source_folder(folder: &Path) -> Result<PathBuf, Error> {
    dunce::canonicalize(folder)
        .map_err(|error| Error::in_file(folder, format_args!("cannot read the sources: {error}")))
}

/// For `--output` without `--format`.
fn format_for(path: &Path) -> Format {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("json") => Format::Json,
        Some("sarif") => Format::Sarif,
        Some("xml") => Format::Junit,
        Some("html") => Format::Html,
        _ => Format::Text,
    }
}
