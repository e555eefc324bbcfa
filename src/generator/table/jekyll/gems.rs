//! The plugins that the Gemfile and the config name.

use crate::extract::config::Config;
use crate::generator::source_tree::plugins;

pub(super) struct Gems {
    /// The Gemfile's lines for gems, and the names in the config.
    lines: Vec<String>,
    /// The site is built with the gems of GitHub Pages, which is the usual way without a Gemfile.
    pub are_githubs: bool,
}

impl Gems {
    pub(super) fn new(config: &Config, gemfile: Option<&str>) -> Self {
        let in_gemfile = gemfile.into_iter().flat_map(str::lines);
        let in_gemfile = in_gemfile.filter(|line| line.trim_start().starts_with("gem"));
        let listed = ["plugins", "gems"].iter().flat_map(|key| plugins(&config.values()[key]));
        let lines: Vec<_> =
            in_gemfile.chain(listed.map(|(name, _)| name)).map(str::to_owned).collect();
        let are_githubs = gemfile.is_none() || lines.iter().any(|it| it.contains("github-pages"));
        Self { lines, are_githubs }
    }

    pub(super) fn has(&self, part_of_name: &str) -> bool {
        self.lines.iter().any(|line| line.contains(part_of_name))
    }
}
