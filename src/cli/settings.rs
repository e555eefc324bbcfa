//! The command line laid over the config, and validated once.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use super::args::Args;
use super::browser::BrowserTable;
use super::config::Config;
use super::values::{Level, Network, RuleName};
use crate::check::Baseline;
use crate::edit::moving::Move;
use crate::model::{self, Levels, Notice, Safety, paths};
use crate::project::discover;
use crate::report::Format;
use crate::{Error, Options};

const DEFAULT_BASELINE: &str = "linkproof-baseline.json";

/// What becomes of the edits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edits {
    Count,
    Print,
    Write,
}

pub(super) struct Settings {
    pub options: Options,
    pub config: Option<PathBuf>,
    /// How the site's folder was found, if it was not named.
    pub discovery: Option<String>,
    pub notices: Vec<Notice>,
    pub network: Network,
    pub browser: BrowserTable,

    baseline: Option<PathBuf>,
    pub update_baseline: bool,

    /// Absolute, without symbolic links.
    pub sources: Vec<PathBuf>,
    pub edits: Edits,
    pub rename: Option<Move>,
    pub watch: bool,
    /// The least sure kind of suggestion that is applied.
    pub safety: Safety,

    pub list_links: bool,
    pub stdout_format: Format,
    pub output: Option<(PathBuf, Format)>,
    pub color: Option<ColorChoice>,
    pub quiet: bool,
    pub verbose: bool,
    pub jobs: Option<NonZeroU8>,
}

impl Settings {
    pub(super) fn new(args: Args, config: Config) -> Result<Self, Error> {
        let mut levels = Levels::default();
        set_levels(&mut levels, &config.levels(), config.strict);
        set_levels(&mut levels, &args.levels, args.strict);
        let Subject { root, files, markdown, discovery } =
            Subject::new(&args.paths, config.root, args.markdown || config.markdown)?;
        let rename =
            if let [from, to] = &args.rename[..] { Some(Move::new(from, to)) } else { None };
        // A move looks at the whole site.
        let files = if rename.is_some() { Vec::new() } else { files };
        // Both work on the disk, whatever the config says of git's index.
        let is_on_disk = rename.is_some() || args.watch;
        let reads_published = files.is_empty() && !markdown && rename.is_none();
        let ignored = [
            (
                config.update_baseline,
                Notice::FlagOnlyKey { key: "update-baseline", danger: "accept every new fault" },
            ),
            (args.published.is_some() && !reads_published, Notice::PublishedNeedsWholeSite),
            (args.flavor.is_some() && !markdown, Notice::FlavorNeedsMarkdown),
        ];
        let options = Options {
            base_url: args.base_url.or(config.base_url),
            host: args.host.or(config.host),
            clean_urls: args.clean_urls || config.clean_urls,
            indexes: replacing(args.index, config.index),
            mounts: replacing(args.mount, config.mount),
            encoding: args.encoding.or(config.encoding),
            flavor: args.flavor.or(config.flavor),
            ignore: [config.ignore, args.ignore].concat(),
            exclude: [config.exclude, args.exclude].concat(),
            staged: args.staged || config.staged && !is_on_disk,
            published: args.published.or(config.published).filter(|_| reads_published),
            parser: args.parser.or(config.parser).unwrap_or_default(),
            markdown,
            files,
            levels,
            ..Options::new(root)
        };
        let edits = match (
            args.diff || config.diff && !args.fix && rename.is_none(),
            args.fix || config.fix || rename.is_some(),
        ) {
            (true, _) => Edits::Print,
            (false, true) => Edits::Write,
            (false, false) => Edits::Count,
        };
        let has_guesses = (args.unsafe_fixes || config.unsafe_fixes) && edits != Edits::Count;

        // A report that the command line asks for does not go to the config's file.
        let output = args
            .output
            .or(config.output.filter(|_| args.format.is_none() || args.format == config.format));
        let format = args.format.or(config.format);
        let in_actions = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        let usual_format = if in_actions { Format::Github } else { Format::Text };
        Ok(Self {
            sources: match markdown {
                true => Vec::new(),
                false => replacing(args.sources, config.sources)
                    .iter()
                    .map(|folder| source_folder(folder))
                    .collect::<Result<_, _>>()?,
            },
            options,
            config: config.path,
            discovery,
            notices: ignored.into_iter().filter(|it| it.0).map(|it| it.1).collect(),
            network: Network {
                enabled: args.external || config.external.enabled && rename.is_none(),
                ..config.external
            },
            browser: BrowserTable {
                enabled: args.browser || config.browser.enabled,
                ..config.browser
            },
            baseline: args.baseline.or(config.baseline),
            update_baseline: args.update_baseline && edits != Edits::Print,
            edits,
            watch: args.watch,
            rename,
            safety: if has_guesses { Safety::WeakGuess } else { Safety::Safe },
            list_links: args.list_links || config.list_links,
            stdout_format: format.filter(|_| output.is_none()).unwrap_or(usual_format),
            output: output.map(|path| (path.clone(), format.unwrap_or_else(|| format_for(&path)))),
            color: args.color.or(config.color),
            quiet: args.quiet || config.quiet && !args.verbose,
            verbose: args.verbose || config.verbose && !args.quiet,
            jobs: args.jobs.or(config.jobs),
        })
    }

    /// The formats of standard output and of `--output`.
    pub(super) fn formats(&self) -> impl Iterator<Item = Format> {
        self.output.iter().map(|output| output.1).chain([self.stdout_format])
    }

    /// Where the baseline is, or would be.
    pub(super) fn baseline_path(&self) -> PathBuf {
        let beside_config =
            || self.config.as_deref().unwrap_or(Path::new("")).with_file_name(DEFAULT_BASELINE);
        self.baseline.clone().unwrap_or_else(beside_config)
    }

    pub(super) fn read_baseline(&self) -> Result<Option<Baseline>, Error> {
        let path = self.baseline_path();
        match (path.exists(), self.update_baseline, &self.baseline) {
            (true, ..) => Baseline::read(&path).map(Some),
            (false, true, _) => Ok(Some(Baseline::empty(&path))),
            (false, false, Some(_)) => {
                Err(Error::in_file(&path, "no such baseline; --update-baseline creates it"))
            }
            (false, false, None) => Ok(None),
        }
    }
}

/// What is checked.
struct Subject {
    root: PathBuf,
    files: Vec<PathBuf>,
    markdown: bool,
    discovery: Option<String>,
}

impl Subject {
    /// `paths` are one folder, or files. `configured` is the folder of the built site.
    fn new(paths: &[PathBuf], configured: Option<PathBuf>, markdown: bool) -> Result<Self, Error> {
        let files = match paths {
            // Links in a folder of Markdown lead all over its repository.
            [folder] if markdown && folder.is_dir() => {
                let real = crate::project::real_folder(folder)?;
                let root = repository_around(Some(&real.join("any")));
                return Ok(Self {
                    files: Vec::from_iter((real != root).then_some(real)),
                    root,
                    markdown,
                    discovery: None,
                });
            }
            [path] if !path.is_file() => {
                return Ok(Self {
                    root: path.clone(),
                    files: Vec::new(),
                    markdown,
                    discovery: None,
                });
            }
            files => files.to_vec(),
        };
        if let Some(path) = files.iter().find(|path| !path.is_file()) {
            return Err(Error::in_file(
                path,
                "no such file; name one folder, or any number of files",
            ));
        }
        let is_markdown = |path: &PathBuf| {
            model::Format::of(path.as_os_str().as_encoded_bytes()) == model::Format::Markdown
        };
        let markdown = markdown || !files.is_empty() && files.iter().all(is_markdown);
        let first = files.first().map(|file| paths::absolute(file));
        let holds_first = |root: &PathBuf| {
            first.as_ref().is_none_or(|file| {
                dunce::canonicalize(root).is_ok_and(|root| file.starts_with(root))
            })
        };
        let (root, discovery) = match (configured.filter(holds_first), &first) {
            _ if markdown => (repository_around(first.as_deref()), None),
            (Some(root), _) => (root, None),
            (None, Some(file)) => (discover::site_holding(file)?, None),
            (None, None) => discover::built_site()?,
        };
        Ok(Self { root, files, markdown, discovery })
    }
}

/// The repository that holds `file`, or the current folder if there is no file.
fn repository_around(file: Option<&Path>) -> PathBuf {
    let current = paths::current_folder();
    let folder = file.and_then(Path::parent).unwrap_or(&current);
    let outside_repositories = if folder.starts_with(&current) { &current } else { folder };
    paths::repository_root(folder).unwrap_or(outside_repositories).to_owned()
}

fn set_levels(levels: &mut Levels, chosen: &[(RuleName, Level)], is_strict: bool) {
    chosen.iter().for_each(|&(RuleName(rule), level)| levels.set(rule, level.severity()));
    if is_strict {
        levels.make_strict();
    }
}

/// A list on the command line replaces the config's.
fn replacing<T>(given: Vec<T>, configured: Vec<T>) -> Vec<T> {
    if given.is_empty() { configured } else { given }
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
        Some("md") => Format::Markdown,
        Some("html") => Format::Html,
        _ => Format::Text,
    }
}
