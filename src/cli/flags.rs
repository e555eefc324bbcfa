//! The command line. `linkproof.toml` is read into the same type, so the two cannot drift apart.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ColorChoice, CommandFactory, FromArgMatches, ValueEnum, ValueHint};
use serde::Deserialize;

use super::values::{self, Level, Network};
use crate::Rule;
use crate::extract::Parser;
use crate::host::HostName;
use crate::model::Ignore;
use crate::model::Levels;
use crate::report::Format;

const EXAMPLES: &str = "\
Examples:
  linkproof                                 Find the built site and check it
  linkproof public --base-url /blog/        Check a site that is served under a sub-path
  linkproof --staged                        Check what git would commit
  linkproof --update-baseline               Accept today's findings; fail only on new ones
  linkproof public --sources content --fix  Mend links where they were written

Exit status:
  0  no errors    1  errors found    2  could not check everything";

const SITE: &str = "The site";
const RULES: &str = "What counts";
const FIXES: &str = "Fixes";
const OUTPUT: &str = "Output";
const PROGRAM: &str = "The program";

/// Finds the links of a static site that will break once it is deployed
#[derive(Debug, Default, clap::Parser, Deserialize)]
#[command(name = "linkproof", version, after_help = EXAMPLES, args_override_self = true, max_term_width = 100)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Flags {
    /// The built site [default: found from the generator's config, else the current folder]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,

    /// Where the site is served: a URL, or a path such as /blog/ [default: inferred; / turns that off]
    #[arg(long, value_name = "URL", help_heading = SITE)]
    pub base_url: Option<String>,
    /// The host to predict [default: from its config file, else plain]
    #[arg(long, value_name = "NAME", value_parser = host_names(), help_heading = SITE)]
    #[serde(deserialize_with = "values::host")]
    pub host: Option<String>,
    /// The charset that the server declares, such as windows-1250
    #[arg(long, value_name = "LABEL", help_heading = SITE)]
    pub encoding: Option<String>,
    /// Check what git would commit
    #[arg(long, help_heading = SITE)]
    pub staged: bool,
    /// A sitemap or URL list of the live site; each URL in it must still be served
    #[arg(long, value_name = "FILE", help_heading = SITE)]
    pub published: Option<PathBuf>,
    /// Also check links to other sites
    #[arg(long, help_heading = SITE)]
    #[serde(skip)]
    pub external: bool,

    /// Make a rule fail the check
    #[arg(long, value_name = "RULE", value_parser = Rule::from_name, value_delimiter = ',', help_heading = RULES)]
    #[serde(deserialize_with = "values::rules")]
    pub error: Vec<Rule>,
    /// Report a rule without failing
    #[arg(long, value_name = "RULE", value_parser = Rule::from_name, value_delimiter = ',', help_heading = RULES)]
    #[serde(deserialize_with = "values::rules")]
    pub warn: Vec<Rule>,
    /// Turn a rule off
    #[arg(long, value_name = "RULE", value_parser = Rule::from_name, value_delimiter = ',', help_heading = RULES)]
    #[serde(deserialize_with = "values::rules")]
    pub allow: Vec<Rule>,
    /// Make warnings fail
    #[arg(long, help_heading = RULES)]
    pub strict: bool,
    /// Skip links whose resolved path or URL matches
    #[arg(long, value_name = "GLOB", value_parser = values::ignore_glob, help_heading = RULES)]
    pub ignore: Vec<Ignore>,
    /// Skip the links in matching pages, which stay valid targets
    #[arg(long, value_name = "GLOB", help_heading = RULES)]
    pub exclude: Vec<String>,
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
    /// Print the fixes as a patch, and write nothing
    #[arg(long, help_heading = FIXES)]
    pub diff: bool,
    /// With --fix or --diff, include guesses
    #[arg(long, help_heading = FIXES)]
    pub unsafe_fixes: bool,

    /// The report's format [default: text; github inside GitHub Actions]
    #[arg(long, value_name = "NAME", help_heading = OUTPUT)]
    pub format: Option<Format>,
    /// Write that format to a file, and keep the text report on standard output
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub output: Option<PathBuf>,
    /// Print every link with its place and resolved URL, and judge none
    #[arg(long, conflicts_with_all = ["fix", "diff", "update_baseline", "external", "output"], help_heading = OUTPUT)]
    pub list_links: bool,
    /// When to use colour [default: auto]
    #[arg(long, value_name = "WHEN", help_heading = OUTPUT)]
    #[serde(deserialize_with = "values::color")]
    pub color: Option<ColorChoice>,
    /// Print findings and errors only
    #[arg(short, long, conflicts_with = "verbose", help_heading = OUTPUT)]
    pub quiet: bool,
    /// Also say which config file and which parsers were used
    #[arg(short, long, help_heading = OUTPUT)]
    pub verbose: bool,

    /// The config file [default: the nearest linkproof.toml]
    #[arg(long, value_name = "FILE", help_heading = PROGRAM)]
    #[serde(skip)]
    pub config: Option<PathBuf>,
    /// `auto`, or `html5ever` to send every page through the reference parser
    #[arg(long, value_name = "NAME", hide_possible_values = true, help_heading = PROGRAM)]
    pub parser: Option<Parser>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", help_heading = PROGRAM)]
    pub jobs: Option<std::num::NonZeroU8>,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true, help_heading = PROGRAM)]
    #[serde(skip)]
    pub completions: Option<clap_complete::Shell>,
    /// Print the man page
    #[arg(long, exclusive = true, help_heading = PROGRAM)]
    #[serde(skip)]
    pub man: bool,

    #[arg(skip)]
    #[serde(deserialize_with = "values::levels")]
    pub rules: Vec<(Rule, Level)>,
    /// What the config made of the rules' levels.
    #[arg(skip)]
    #[serde(skip)]
    pub levels_beneath: Levels,
    #[arg(skip)]
    #[serde(rename = "external", deserialize_with = "values::network")]
    pub network: Network,
}

fn host_names() -> PossibleValuesParser {
    HostName::value_variants().iter().filter_map(ValueEnum::to_possible_value).into()
}

impl Flags {
    pub(super) fn from_command_line() -> Result<Self, clap::Error> {
        let matches = Self::command().try_get_matches()?;
        let mut flags = Self::from_arg_matches(&matches)?;
        // Of several levels for one rule, the last counts.
        let places = ["error", "warn", "allow"]
            .into_iter()
            .flat_map(|flag| matches.indices_of(flag).into_iter().flatten());
        let mut levels: Vec<_> = places.zip(flags.take_level_lists()).collect();
        levels.sort_by_key(|(place, _)| *place);
        flags.rules = levels.into_iter().map(|(_, level)| level).collect();
        Ok(flags)
    }

    pub(super) fn levels(&self) -> Levels {
        let mut levels = self.levels_beneath.clone();
        self.rules.iter().for_each(|&(rule, level)| levels.set(rule, level.severity()));
        if self.strict {
            levels.make_strict();
        }
        levels
    }

    pub(super) fn take_level_lists(&mut self) -> Vec<(Rule, Level)> {
        let lists = [
            (&mut self.error, Level::Error),
            (&mut self.warn, Level::Warn),
            (&mut self.allow, Level::Off),
        ];
        lists
            .into_iter()
            .flat_map(|(rules, level)| rules.drain(..).map(move |rule| (rule, level)))
            .collect()
    }
}
