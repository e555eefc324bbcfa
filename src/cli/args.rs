//! The command line, as it is typed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ColorChoice, CommandFactory, FromArgMatches, ValueEnum, ValueHint};

use super::values::{self, RuleLevel, RuleName};
use crate::extract::Parser;
use crate::host::HostName;
use crate::model::{Ignore, MountOption};
use crate::report::ReportFormat;

const EXAMPLES: &str = "\
Examples:
  linkproof                                 Find the built site and check it
  linkproof public --base-url /blog/        Check a site that is served under a sub-path
  linkproof --markdown                      Check Markdown as it is written, with no build
  linkproof http://localhost:8000/          Crawl a served site
  linkproof --staged                        Check what git would commit
  linkproof --markdown --since main         Fail only on what this branch broke
  linkproof --update-baseline               Accept today's findings; fail only on new ones
  linkproof public --sources content --fix  Fix links where they were written
  linkproof --move img assets/img           Rename, and rewrite the links that this would break

Exit status:
  0  no errors    1  errors found    2  could not check everything";

const SITE: &str = "The site";
const RULES: &str = "What counts";
const FIXES: &str = "Fixes";
const OUTPUT: &str = "Output";
const PROGRAM: &str = "The program";

/// Finds the links of a static site that will break once it is deployed
#[derive(Debug, Default, Clone, clap::Parser)]
#[command(name = "linkproof", version, after_help = EXAMPLES, args_override_self = true, max_term_width = 100)]
pub(super) struct Args {
    /// The built site, the URL of a served one, or any mix of files, folders and globs [default: the site is found]
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// Where the site is served: a URL, or a path such as /blog/ [default: inferred; / turns that off]
    #[arg(long, value_name = "URL", help_heading = SITE)]
    pub base_url: Option<String>,
    /// The host to predict [default: from its config file, else plain]
    #[arg(long, value_name = "NAME", value_parser = host_names(), help_heading = SITE)]
    pub host: Option<String>,
    /// The server also answers /page with page.html
    #[arg(long, help_heading = SITE)]
    pub clean_urls: bool,
    /// A name of a folder's index page; replaces the host's list
    #[arg(long, value_name = "NAME", help_heading = SITE)]
    pub index: Vec<String>,
    /// DIR is served at URL, a path or another origin; its files are targets
    #[arg(long, value_name = "URL=DIR", value_parser = |text: &str| MountOption::try_from(text.to_owned()), help_heading = SITE)]
    pub mount: Vec<MountOption>,
    /// Check the repository's Markdown as it is written, with no build
    #[arg(long, help_heading = SITE)]
    pub markdown: bool,
    /// Who renders the Markdown: github, gitlab, or a generator such as hugo or mkdocs [default: inferred for each folder]
    #[arg(long, value_name = "NAME", help_heading = SITE)]
    pub flavor: Option<String>,
    /// The charset that the server declares, such as windows-1250
    #[arg(long, value_name = "LABEL", help_heading = SITE)]
    pub encoding: Option<String>,
    /// Check what git would commit
    #[arg(long, help_heading = SITE)]
    pub staged: bool,
    /// The previous build, or a sitemap or URL list of the live site; all of it must still be served
    #[arg(long, value_name = "DIR|FILE", help_heading = SITE)]
    pub published: Option<PathBuf>,
    /// Also check links to other sites
    #[arg(long, help_heading = SITE)]
    pub external: bool,
    /// Also load pages in an installed Chromium or Chrome, to see what their scripts load and draw
    #[arg(long, help_heading = SITE)]
    pub browser: bool,

    /// Check again whenever a file changes
    #[arg(long, conflicts_with_all = ["fix", "diff", "rename", "staged", "update_baseline", "list_links"], help_heading = SITE)]
    pub watch: bool,

    /// Make a rule fail the check
    #[arg(long, value_name = "RULE", value_parser = RuleName::parse, value_delimiter = ',', help_heading = RULES)]
    error: Vec<RuleName>,
    /// Report a rule without failing
    #[arg(long, value_name = "RULE", value_parser = RuleName::parse, value_delimiter = ',', help_heading = RULES)]
    warn: Vec<RuleName>,
    /// Turn a rule off
    #[arg(long, value_name = "RULE", value_parser = RuleName::parse, value_delimiter = ',', help_heading = RULES)]
    allow: Vec<RuleName>,
    /// Make warnings fail
    #[arg(long, help_heading = RULES)]
    pub strict: bool,
    /// Skip links whose resolved path or URL matches
    #[arg(long, value_name = "GLOB", value_parser = values::ignore_glob, help_heading = RULES)]
    pub ignore: Vec<Ignore>,
    /// Skip links in which a regular expression is found, as written or as resolved
    #[arg(long, value_name = "REGEX", value_parser = values::ignore_regex, help_heading = RULES)]
    pub ignore_regex: Vec<Ignore>,
    /// Skip the links in matching pages, which stay valid targets
    #[arg(long, value_name = "GLOB", help_heading = RULES)]
    pub exclude: Vec<String>,
    /// Report only what is new since REF, a branch, tag or commit, and follow what moved since
    #[arg(long, value_name = "REF", conflicts_with_all = ["watch", "rename", "list_links"], help_heading = RULES)]
    pub since: Option<String>,
    /// Fail only on findings that are not in FILE [default: linkproof-baseline.json, if there is one]
    #[arg(long, value_name = "FILE", help_heading = RULES)]
    pub baseline: Option<PathBuf>,
    /// Record today's findings in the baseline
    #[arg(long, conflicts_with = "diff", help_heading = RULES)]
    pub update_baseline: bool,

    /// Point findings at the Markdown, template or other source line
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = FIXES)]
    pub sources: Vec<PathBuf>,
    /// Apply the fixes that are certain
    #[arg(long, help_heading = FIXES)]
    pub fix: bool,
    /// Rename a file or a folder, and rewrite every link that this would break
    #[arg(long = "move", num_args = 2, value_names = ["FROM", "TO"], conflicts_with_all = ["fix", "staged", "sources", "update_baseline", "list_links", "external", "published"], help_heading = FIXES)]
    pub rename: Vec<PathBuf>,
    /// Print the fixes or the move as a patch, and write nothing
    #[arg(long, help_heading = FIXES)]
    pub diff: bool,
    /// With --fix, --diff or --move, include guesses
    #[arg(long, help_heading = FIXES)]
    pub unsafe_fixes: bool,

    /// The report's format [default: text; github inside GitHub Actions]
    #[arg(long, value_name = "NAME", help_heading = OUTPUT)]
    pub format: Option<ReportFormat>,
    /// Write that format to a file, and keep the text report on standard output
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub output: Option<PathBuf>,
    /// Print every link with its place and resolved URL, and judge none
    #[arg(long, conflicts_with_all = ["fix", "diff", "update_baseline", "external", "browser", "output"], help_heading = OUTPUT)]
    pub list_links: bool,
    /// When to use colour [default: auto]
    #[arg(long, value_name = "WHEN", help_heading = OUTPUT)]
    pub color: Option<ColorChoice>,
    /// Print findings and errors only
    #[arg(short, long, conflicts_with = "verbose", help_heading = OUTPUT)]
    pub quiet: bool,
    /// Also say which config file and which parsers were used
    #[arg(short, long, help_heading = OUTPUT)]
    pub verbose: bool,

    /// The config file, which you thereby trust [default: the nearest linkproof.toml]
    #[arg(long, value_name = "FILE", help_heading = PROGRAM)]
    pub config: Option<PathBuf>,
    /// `auto`, or `html5ever` to send every page through the reference parser
    #[arg(long, value_name = "NAME", hide_possible_values = true, help_heading = PROGRAM)]
    pub parser: Option<Parser>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", help_heading = PROGRAM)]
    pub jobs: Option<std::num::NonZeroU8>,
    /// Print the linkproof.toml for the configs of lychee, htmltest or markdown-link-check
    #[arg(long, value_name = "FILE", num_args = 1.., exclusive = true, help_heading = PROGRAM)]
    pub import: Vec<PathBuf>,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true, help_heading = PROGRAM)]
    pub completions: Option<clap_complete::Shell>,
    /// Print the man page
    #[arg(long, exclusive = true, help_heading = PROGRAM)]
    pub man: bool,

    /// What `error`, `warn` and `allow` say, in the order in which they were typed.
    #[arg(skip)]
    pub levels: Vec<(RuleName, RuleLevel)>,
}

fn host_names() -> PossibleValuesParser {
    HostName::value_variants().iter().filter_map(ValueEnum::to_possible_value).into()
}

impl Args {
    pub(super) fn from_command_line() -> Result<Self, clap::Error> {
        let matches = Self::command().try_get_matches()?;
        let mut args = Self::from_arg_matches(&matches)?;
        args.respell_paths();
        let mut by_position = BTreeMap::new();
        for (flag, rules, level) in [
            ("error", &args.error, RuleLevel::Error),
            ("warn", &args.warn, RuleLevel::Warn),
            ("allow", &args.allow, RuleLevel::Off),
        ] {
            let positions = matches.indices_of(flag).into_iter().flatten();
            for (position, &rule) in positions.zip(rules) {
                by_position.insert(position, (rule, level));
            }
        }
        Ok(Self { levels: by_position.into_values().collect(), ..args })
    }

    /// Where the disk opens `readme.md` as `README.md`, the user may type either.
    fn respell_paths(&mut self) {
        let mut speller = crate::site::DiskSpeller::default();
        let lists = self.paths.iter_mut().chain(&mut self.sources);
        let single = [&mut self.config, &mut self.baseline, &mut self.published];
        let mounts = self.mount.iter_mut().map(|mount| &mut mount.folder);
        for path in lists.chain(single.into_iter().flatten()).chain(mounts) {
            speller.respell(path);
        }
    }

    pub(super) fn is_move(&self) -> bool {
        !self.rename.is_empty()
    }

    /// A move and `--watch` work on the disk, even if the config says `staged = true`.
    pub(super) fn needs_disk(&self) -> bool {
        self.is_move() || self.watch
    }
}
