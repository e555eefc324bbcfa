//! The command line laid over the config, and validated once.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use super::args::Args;
use super::browser::BrowserTable;
use super::config::ConfigKeys;
use super::network::{self, ExternalTable};
use super::trust::{self, ConfigTrust};
use super::values::{RuleLevel, RuleName};
use super::{config_file, import};
use crate::edit::moving::Move;
use crate::model::{Levels, Notice, Progress, Safety, paths};
use crate::report::ReportFormat;
use crate::session::{
    BaselineFile, CheckSubject, EditMode, RootOrigin, SessionSettings, SubjectChoice,
};
use crate::{Error, Options};

const DEFAULT_BASELINE: &str = "linkproof-baseline.json";

pub(super) struct CliSettings {
    pub task: Task,
    pub session: SessionSettings,
    /// The other checks that the inputs call for, as when a built site is named beside Markdown.
    pub further_sessions: Vec<SessionSettings>,
    /// `None` unless other sites are checked.
    pub external: Option<ExternalTable>,
    /// How requests are made, which a crawl needs too.
    pub requests: ExternalTable,
    /// `None` unless pages are run in a browser.
    pub browser: Option<BrowserTable>,
    pub printing: Printing,
    pub config: Option<PathBuf>,
    /// The config was found, not named with `--config`.
    pub is_config_found: bool,
    /// How the site's folder was found, if it was not named.
    pub discovery: Option<String>,
    pub jobs: Option<NonZeroU8>,
}

/// What the program is asked to do.
pub(super) enum Task {
    Check(EditMode),
    Move(Move, EditMode),
    Watch,
    ListLinks,
}

/// What is printed, and where.
pub(super) struct Printing {
    pub stdout_format: ReportFormat,
    pub report_file: Option<ReportFile>,
    pub color: Option<ColorChoice>,
    pub quiet: bool,
    pub verbose: bool,
}

/// `--output`.
pub(super) struct ReportFile {
    pub path: PathBuf,
    pub format: ReportFormat,
    /// The path comes from the command line, not from the config.
    pub is_typed: bool,
}

impl CliSettings {
    /// Reads the config, and lays the flags over it.
    pub(super) fn read(args: &Args) -> Result<Self, Error> {
        let mut notices = Vec::new();
        let config = config_file::load(args, &mut notices)?;
        let layers = Layers { args, config: &config, trust: ConfigTrust::of(config.file.as_ref()) };
        let mut subjects = layers.subjects(&mut notices)?;
        let subject = subjects.remove(0);
        let options = layers.options(&subject)?;
        let printing = layers.printing()?;
        let task = layers.task(&options, &printing);
        notices.extend(layers.ignored_settings(&options));
        if config.file.is_none() {
            notices.extend(import::notice_of_other_configs());
        }
        let mut further_sessions = Vec::new();
        for subject in &subjects {
            further_sessions.push(layers.session(
                subject,
                layers.options(subject)?,
                &task,
                Vec::new(),
            )?);
        }
        Ok(Self {
            session: layers.session(&subject, options, &task, notices)?,
            further_sessions,
            task,
            external: layers.external()?,
            requests: config.external.clone(),
            browser: if subject.start_url.is_some() { None } else { layers.browser()? },
            printing,
            config: config.file.as_ref().map(|file| file.path.clone()),
            is_config_found: layers.trust.is_limited(),
            discovery: match subject.root_origin {
                RootOrigin::Discovery(evidence) => evidence,
                RootOrigin::User | RootOrigin::Config => None,
            },
            jobs: args.jobs.or(config.jobs),
        })
    }

    pub(super) fn sessions(&self) -> impl Iterator<Item = &SessionSettings> {
        std::iter::once(&self.session).chain(&self.further_sessions)
    }

    /// Fetches each site that is named by a URL.
    pub(super) fn crawl_sites(&mut self, progress: &dyn Progress) -> Result<(), Error> {
        for session in std::iter::once(&mut self.session).chain(&mut self.further_sessions) {
            if let Some(url) = &session.start_url {
                let crawl = network::crawl(url, &session.options, &self.requests, progress)?;
                session.options.root.clone_from(&crawl.site_folder);
                session.options.crawl = Some(crawl.into());
            }
        }
        Ok(())
    }

    pub(super) fn cache(&self) -> Option<&PathBuf> {
        self.external.as_ref()?.cache.as_ref()
    }
}

impl Printing {
    /// Whether a report will say how many findings `--fix` would fix.
    fn shows_fixable_count(&self) -> bool {
        let file_format = self.report_file.as_ref().map(|file| file.format);
        let mut formats = file_format.into_iter().chain([self.stdout_format]);
        !self.quiet
            && formats.any(|format| matches!(format, ReportFormat::Text | ReportFormat::Github))
    }
}

/// The flags and the config. Each method merges one group of settings, and a flag beats its key.
struct Layers<'a> {
    args: &'a Args,
    config: &'a ConfigKeys,
    trust: ConfigTrust<'a>,
}

impl Layers<'_> {
    fn is_staged(&self) -> bool {
        self.args.staged || (self.config.staged && !self.args.needs_disk())
    }

    fn expects_site(&self) -> bool {
        let Self { args, config, .. } = self;
        args.host.is_some()
            || config.host.is_some()
            || args.published.is_some()
            || config.published.is_some()
            || !args.sources.is_empty()
            || !config.sources.is_empty()
            || args.base_url.is_some()
            || args.browser
    }

    /// There is at least one.
    fn subjects(&self, notices: &mut Vec<Notice>) -> Result<Vec<CheckSubject>, Error> {
        let Self { args, config, trust } = self;
        let choice = SubjectChoice {
            configured_root: config.root.clone(),
            markdown: args.markdown || config.markdown,
            staged: self.is_staged(),
            expects_site: self.expects_site(),
        };
        let mut subjects = choice.subjects(&args.paths, notices)?;
        if subjects.len() > 1 && (args.diff || args.needs_disk()) {
            return Err(Error::new(
                "--diff, --move and --watch take one site, or one repository's Markdown; give each a run of its own",
            ));
        }
        // A baseline names pages from their site's root, so it cannot tell two sites apart.
        if args.update_baseline && subjects.iter().filter(|subject| !subject.markdown).count() > 1 {
            return Err(Error::new(
                "a baseline holds one site; give each site a run and a --baseline of its own",
            ));
        }
        for subject in &mut subjects {
            match subject.root_origin {
                RootOrigin::User => {}
                RootOrigin::Config => trust.check_path("root", &subject.root)?,
                RootOrigin::Discovery(_) => {
                    trust::check_discovered_site(&subject.root, config.file.as_ref())?;
                }
            }
            // A move looks at the whole site.
            if args.is_move() {
                subject.files.clear();
            }
        }
        Ok(subjects)
    }

    fn session(
        &self,
        subject: &CheckSubject,
        options: Options,
        task: &Task,
        notices: Vec<Notice>,
    ) -> Result<SessionSettings, Error> {
        if subject.start_url.is_some() {
            self.check_crawl(task)?;
        }
        let is_edited = matches!(task, Task::Check(EditMode::Write));
        if is_edited && !self.args.fix && !self.trust.may_edit(&options.root) {
            return Err(Error::in_file(
                &options.root,
                "`fix` in the config would edit another project; pass --fix",
            ));
        }
        Ok(SessionSettings {
            sources: if options.markdown { Vec::new() } else { self.sources()? },
            baseline: Some(self.baseline()?),
            safety: self.safety(task),
            start_url: subject.start_url.clone(),
            options,
            notices,
        })
    }

    /// Refuses what cannot be done with a server's pages.
    fn check_crawl(&self, task: &Task) -> Result<(), Error> {
        let Self { args, config, trust } = self;
        let needs_files = [
            ("--staged", args.staged),
            ("--since", args.since.is_some()),
            ("--watch", args.watch),
            ("--move", args.is_move()),
            ("--browser", args.browser),
            ("--published", args.published.is_some()),
            ("--markdown", args.markdown && args.paths.len() == 1),
        ];
        if let Some((flag, _)) = needs_files.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::new(format!(
                "{flag} needs the site's files, and does not work with a URL"
            )));
        }
        let is_fixed = args.fix || matches!(task, Task::Check(EditMode::Plan));
        if is_fixed && args.sources.is_empty() && config.sources.is_empty() {
            return Err(Error::new(
                "a server's pages can be fixed only in their sources; add --sources",
            ));
        }
        trust.check_requests(&config.external)
    }

    fn options(&self, subject: &CheckSubject) -> Result<Options, Error> {
        let Self { args, config, trust } = self;
        let mut levels = Levels::default();
        set_levels(&mut levels, &config.levels(), config.strict);
        set_levels(&mut levels, &args.levels, args.strict);
        if args.mount.is_empty() {
            for mount in &config.mount {
                trust.check_path("mount", &mount.folder)?;
            }
        }
        let is_crawled = subject.start_url.is_some();
        let is_whole_build =
            subject.files.is_empty() && !is_crawled && !subject.markdown && !args.is_move();
        let published = if is_whole_build {
            trust.choose_path("published", args.published.as_ref(), config.published.as_ref())?
        } else {
            None
        };
        Ok(Options {
            root: subject.root.clone(),
            project_folder: if is_crawled {
                Some(subject.root.clone())
            } else {
                trust::project_folder(
                    subject.files.first().or(args.paths.first()).unwrap_or(&subject.root),
                    config.file.as_ref(),
                    matches!(subject.root_origin, RootOrigin::Discovery(_)),
                )
            },
            files: subject.files.clone(),
            markdown: subject.markdown,
            base_url: args.base_url.as_ref().or(config.base_url.as_ref()).cloned(),
            host: args.host.as_ref().or(config.host.as_ref()).cloned(),
            clean_urls: args.clean_urls || config.clean_urls,
            indexes: typed_or_configured(&args.index, &config.index).to_vec(),
            mounts: typed_or_configured(&args.mount, &config.mount).to_vec(),
            encoding: args.encoding.as_ref().or(config.encoding.as_ref()).cloned(),
            flavor: args.flavor.as_ref().or(config.flavor.as_ref()).cloned(),
            ignore: config
                .ignore
                .iter()
                .chain(&args.ignore)
                .chain(&args.ignore_regex)
                .cloned()
                .collect(),
            exclude: config.exclude.iter().chain(&args.exclude).cloned().collect(),
            staged: self.is_staged() && !is_crawled,
            since: args.since.clone(),
            crawl: None,
            reads_code: config.external.code
                && (args.external || config.external.enabled || args.list_links),
            parser: args.parser.or(config.parser).unwrap_or_default(),
            published,
            levels,
        })
    }

    fn task(&self, options: &Options, printing: &Printing) -> Task {
        let Self { args, config, trust } = self;
        if let [from, to] = &args.rename[..] {
            let mode = if args.diff { EditMode::Plan } else { EditMode::Write };
            return Task::Move(Move::new(from, to), mode);
        }
        // A config with both `fix` and `diff` was written so that nothing is edited.
        let is_fix_configured = config.fix && !config.diff && trust.may_edit(&options.root);
        if args.list_links {
            Task::ListLinks
        } else if args.watch {
            Task::Watch
        } else if args.diff {
            Task::Check(EditMode::Plan)
        } else if args.fix || is_fix_configured {
            Task::Check(EditMode::Write)
        } else if printing.shows_fixable_count() {
            Task::Check(EditMode::Count)
        } else {
            Task::Check(EditMode::Skip)
        }
    }

    fn safety(&self, task: &Task) -> Safety {
        let makes_edits =
            matches!(task, Task::Move(..) | Task::Check(EditMode::Plan | EditMode::Write));
        if makes_edits && (self.args.unsafe_fixes || self.config.unsafe_fixes) {
            Safety::WeakGuess
        } else {
            Safety::Safe
        }
    }

    /// A notice for each flag or key that has no effect in this run.
    fn ignored_settings(&self, options: &Options) -> Vec<Notice> {
        let Self { args, config, trust } = self;
        let mut notices = Vec::new();
        if config.update_baseline && !args.update_baseline {
            let danger = "accept every new fault";
            notices.push(Notice::FlagOnlyKey { key: "update-baseline", danger });
        }
        if config.list_links && !args.list_links {
            notices.push(Notice::FlagOnlyKey { key: "list-links", danger: "judge no link" });
        }
        if config.diff && !args.diff && !args.fix {
            notices.push(Notice::FlagOnlyKey { key: "diff", danger: "hide the report" });
        }
        if config.fix && !args.fix && !trust.may_edit(&options.root) {
            notices.push(Notice::FlagOnlyKey { key: "fix", danger: "edit another project" });
        }
        if args.published.is_some() && options.published.is_none() {
            notices.push(Notice::PublishedNeedsWholeSite);
        }
        if args.flavor.is_some() && !options.markdown {
            notices.push(Notice::FlavorNeedsMarkdown);
        }
        notices
    }

    fn sources(&self) -> Result<Vec<PathBuf>, Error> {
        let mut real_folders = Vec::new();
        for folder in typed_or_configured(&self.args.sources, &self.config.sources) {
            if self.args.sources.is_empty() {
                self.trust.check_path("sources", folder)?;
            }
            real_folders.push(paths::canonical(folder).map_err(|error| {
                Error::in_file(folder, format_args!("cannot read the sources: {error}"))
            })?);
        }
        Ok(real_folders)
    }

    fn baseline(&self) -> Result<BaselineFile, Error> {
        let Self { args, config, trust } = self;
        let named =
            trust.choose_path("baseline", args.baseline.as_ref(), config.baseline.as_ref())?;
        let folder = config.file.as_ref().map_or(Path::new(""), |file| file.folder());
        Ok(BaselineFile {
            is_named: named.is_some(),
            path: named.unwrap_or_else(|| folder.join(DEFAULT_BASELINE)),
            is_updated: args.update_baseline,
        })
    }

    fn external(&self) -> Result<Option<ExternalTable>, Error> {
        let Self { args, config, trust } = self;
        let is_configured = config.external.enabled && !args.is_move() && !args.list_links;
        if !args.external && !is_configured {
            return Ok(None);
        }
        trust.check_external(&config.external)?;
        Ok(Some(config.external.clone()))
    }

    fn browser(&self) -> Result<Option<BrowserTable>, Error> {
        let Self { args, config, trust } = self;
        let is_configured = config.browser.enabled && !args.list_links;
        if !args.browser && !is_configured {
            return Ok(None);
        }
        trust.check_browser(&config.browser)?;
        Ok(Some(config.browser.clone()))
    }

    fn printing(&self) -> Result<Printing, Error> {
        let Self { args, config, trust } = self;
        let format = args.format.or(config.format);
        // A report in another format than the config's does not go to the config's file.
        let configured = if format == config.format { config.output.as_ref() } else { None };
        let path = trust.choose_path("output", args.output.as_ref(), configured)?;
        let report_file = path.map(|path| ReportFile {
            format: format.unwrap_or_else(|| format_of_file(&path)),
            path,
            is_typed: args.output.is_some(),
        });
        let stdout_format = match (format, &report_file) {
            (Some(format), None) => format,
            _ if is_in_github_actions() => ReportFormat::Github,
            _ => ReportFormat::Text,
        };
        Ok(Printing {
            stdout_format,
            report_file,
            color: args.color.or(config.color),
            quiet: args.quiet || (config.quiet && !args.verbose),
            verbose: args.verbose || (config.verbose && !args.quiet),
        })
    }
}

fn is_in_github_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

fn set_levels(levels: &mut Levels, chosen: &[(RuleName, RuleLevel)], is_strict: bool) {
    for &(RuleName(rule), level) in chosen {
        levels.set(rule, level.severity());
    }
    if is_strict {
        levels.make_strict();
    }
}

/// A list on the command line replaces the config's.
fn typed_or_configured<'a, T>(typed: &'a [T], configured: &'a [T]) -> &'a [T] {
    if typed.is_empty() { configured } else { typed }
}

/// For `--output` without `--format`.
fn format_of_file(path: &Path) -> ReportFormat {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("json") => ReportFormat::Json,
        Some("sarif") => ReportFormat::Sarif,
        Some("xml") => ReportFormat::Junit,
        Some("md") => ReportFormat::Markdown,
        Some("html") => ReportFormat::Html,
        _ => ReportFormat::Text,
    }
}
