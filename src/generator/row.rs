//! What the table says of one generator.

use super::renderer::Renderer;
use super::source_tree::SourceTree;
use crate::Error;
use crate::extract::config::Config;
use crate::site::ProjectFolder;

pub(crate) struct Generator {
    pub name: &'static str,
    /// The pages are redrawn from a bundle, so an edit to the built HTML needs a rebuild.
    pub hydrates: bool,
    /// GitHub Pages runs it on a branch that has no `.nojekyll`. There it takes any Markdown file,
    /// so another generator in the same folder has the first claim on its own files.
    pub is_run_by_github_pages: bool,
    pub purpose: Purpose,
    pub(super) recognition: Recognition,
    pub(super) output: OutputFolder,
    pub address: AddressKeys,
    pub(super) markdown: MarkdownSupport,
    /// Whether it links to `/page` and writes `page.html`.
    pub needs_clean_urls: fn(&Config) -> bool,
    /// Takes the arguments of [`Self::excuses`].
    pub(super) dead_links: fn(&str, &str, &str) -> bool,
}

/// Where several generators are set up, this says whose output is the site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Site,
    /// Other generators are built on it, and libraries use it too.
    Bundler,
    /// It documents code, and the project may have a site besides.
    Reference,
    /// A service or the browser renders the sources, so the project has no built site.
    BuildsNoFolder,
    /// It runs inside another generator, which builds the site and may share its config.
    Theme,
}

pub(super) struct Recognition {
    /// Names that only its config has. A final `*` stands for each of `extensions`.
    pub configs: &'static [&'static str],
    pub extensions: &'static [&'static str],
    /// For a generator whose config may be named on its command line.
    pub renamed_configs: Option<RenamedConfigs>,
    /// Names that other programs use too. Such a file counts if it sets one of `keys`, if one of
    /// `companions` lies beside it, if it has one of the texts in `mentions`, or if `package` is
    /// installed.
    pub shared_configs: &'static [&'static str],
    pub keys: &'static [&'static str],
    pub companions: &'static [&'static str],
    pub mentions: &'static [&'static str],
    /// Its npm package, if it runs without a config of its own.
    pub package: Option<&'static str>,
    /// What shows the generator in a project that has no config for it.
    pub markers: &'static [Marker],
    /// Whether a config that was found in the folder is this generator's, and no application's.
    pub confirms: fn(&ProjectFolder<'_>, &Config) -> bool,
    /// What it reads. None of these is the site.
    pub inputs: &'static [&'static str],
    /// Files and folders that it puts in the root of its output.
    pub marks: &'static [&'static str],
    /// Texts that it puts in the head of a page.
    pub signatures: &'static [&'static str],
}

/// Configs with names such as `mkdocs-online.yml`. They count where no config has the usual name.
pub(super) struct RenamedConfigs {
    pub name_start: &'static str,
    /// The config with the highest rank is taken. `None` for a file that configures no site.
    pub rank: fn(&ProjectFolder<'_>, &Config) -> Option<u8>,
}

/// A file or folder in the project that shows a generator.
pub(super) struct Marker {
    pub path: &'static str,
    /// Text that the file must have, since its name alone is too common.
    pub holds: Option<&'static str>,
}

pub(super) struct OutputFolder {
    /// The keys that name the folder. The first that is set counts.
    pub keys: &'static [&'static str],
    pub keys_apply: fn(&Config) -> bool,
    /// Where the site is if no key is set. The first that is built counts.
    pub defaults: &'static [&'static str],
    /// The key of the folder from which these paths start, if that is not the project's.
    pub start: Option<&'static str>,
    /// The subfolder that has the pages when other things are built beside them.
    pub inner: Option<&'static str>,
}

/// The keys under which the config names the site's address. In each list the first counts.
pub(crate) struct AddressKeys {
    /// Origin and sub-path in one.
    pub url: &'static [&'static str],
    pub origin: &'static [&'static str],
    pub path: &'static [&'static str],
    /// The file that has these keys, if that is not the usual config.
    pub file: Option<&'static str>,
    /// A build uses the address only when it is asked to.
    pub is_optional: bool,
}

/// How far `--markdown` can judge the generator's sources.
#[derive(Clone, Copy)]
pub(super) enum MarkdownSupport {
    /// It makes no pages of Markdown files.
    None,
    /// Its routes are not known, so most links of its pages are counted as unchecked. The pages
    /// are in these folders of the project, or have front matter.
    Unchecked(&'static [&'static str]),
    /// This function reads a project and gives its routes.
    Modelled(LoadRenderer),
}

pub(super) type LoadRenderer = fn(&SourceTree<'_>) -> Result<Box<dyn Renderer>, Error>;

impl Generator {
    /// What a row leaves unsaid.
    pub(super) const USUAL: Self = Self {
        name: "",
        hydrates: false,
        is_run_by_github_pages: false,
        purpose: Purpose::Site,
        recognition: Recognition::DATA,
        output: OutputFolder::new(&[], &[]),
        address: AddressKeys::NONE,
        markdown: MarkdownSupport::None,
        needs_clean_urls: |_| false,
        dead_links: |_, _, _| false,
    };

    /// Whether the generator itself writes this dead link, and no visitor is the worse for it.
    /// `page` is the page's label, and `url_path` the site path that `href` leads to.
    pub(crate) fn excuses(&self, page: &str, href: &str, url_path: &str) -> bool {
        (self.dead_links)(page, href, url_path)
    }

    pub(crate) fn inputs(&self) -> &'static [&'static str] {
        self.recognition.inputs
    }
}

impl Recognition {
    /// For a generator whose config is a program.
    pub(super) const SCRIPT: Self = Self {
        configs: &[],
        extensions: &["js", "mjs", "cjs", "ts", "mts", "cts"],
        renamed_configs: None,
        shared_configs: &[],
        keys: &[],
        companions: &[],
        mentions: &[],
        package: None,
        markers: &[],
        confirms: |_, _| true,
        inputs: &[],
        marks: &[],
        signatures: &[],
    };
    /// For a generator whose config is data.
    pub(super) const DATA: Self =
        Self { extensions: &["toml", "yaml", "yml", "json"], ..Self::SCRIPT };

    /// The patterns, with each of the generator's extensions in place of a final `*`.
    pub(super) fn expand(&self, patterns: &'static [&'static str]) -> impl Iterator<Item = String> {
        patterns.iter().flat_map(|pattern| {
            let stem = pattern.strip_suffix('*');
            let endings = if stem.is_some() { self.extensions } else { &[""] };
            endings.iter().map(move |ending| [stem.unwrap_or(pattern), ending].concat())
        })
    }

    /// Every path that may show the generator, besides `package.json`.
    pub(super) fn paths(&self) -> impl Iterator<Item = String> {
        let markers = self.markers.iter().map(|marker| marker.path.to_owned());
        self.expand(self.configs).chain(self.expand(self.shared_configs)).chain(markers)
    }
}

impl Marker {
    pub(super) const fn named(path: &'static str) -> Self {
        Self { path, holds: None }
    }

    pub(super) const fn holding(path: &'static str, text: &'static str) -> Self {
        Self { path, holds: Some(text) }
    }
}

impl OutputFolder {
    pub(super) const fn new(
        keys: &'static [&'static str],
        defaults: &'static [&'static str],
    ) -> Self {
        Self { keys, keys_apply: |_| true, defaults, start: None, inner: None }
    }
}

impl AddressKeys {
    const NONE: Self = Self { url: &[], origin: &[], path: &[], file: None, is_optional: false };

    pub(super) const fn url(keys: &'static [&'static str]) -> Self {
        Self { url: keys, ..Self::NONE }
    }

    pub(super) const fn origin_and_path(
        origin: &'static [&'static str],
        path: &'static [&'static str],
    ) -> Self {
        Self { origin, path, ..Self::NONE }
    }
}
