//! The files that Jekyll would write for a site, without running it.

use foldhash::HashMap;
use rayon::prelude::*;

use super::addons::Addons;
use super::config::JekyllConfig;
use super::permalink::{fill, written_file};
use super::source::{JekyllSource, PathParts};
use crate::extract::config::Config;
use crate::host::{BuildOutput, SourceBuild};
use crate::model::Notice;
use crate::site::Site;

const INDEXES: [&str; 4] = ["index.html", "index.htm", "index.xhtml", "index.xml"];

/// Files are named by path and not by `FileId`, so that it also holds for another listing.
pub(super) struct JekyllBuild {
    config: JekyllConfig,
    /// By the path from the site's root, without a leading `/`.
    sources: HashMap<String, JekyllSource>,
    /// By site path.
    outputs: HashMap<String, BuildOutput>,
    addons: Addons,
}

impl JekyllBuild {
    pub(super) fn new(
        site: &Site,
        settings: &Config,
        gemfile: &str,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let config = JekyllConfig::new(settings);
        let sources = sources(site, &config);
        let posts =
            Vec::from_iter(sources.iter().map(|(_, source)| source).filter(|it| it.is_post));
        let addons = Addons::new(settings, gemfile, &posts);
        notices.extend(sources.iter().filter_map(|(path, source)| {
            Some(Notice::UnreadFrontMatter {
                file: path.to_string(),
                reason: source.notice.clone()?,
            })
        }));
        notices.extend(
            addons
                .unknown_theme
                .iter()
                .map(|theme| Notice::UnreadTheme { theme: theme.to_string() }),
        );
        let outputs = outputs(&sources, &addons);
        let mut build = Self { config, sources: sources.into_iter().collect(), outputs, addons };
        if settings.flag("readme_index.enabled") != Some(false) {
            build.add_readmes(site, settings.flag("readme_index.with_frontmatter") == Some(true));
        }
        build
    }

    /// A folder without an index page gets its readme as one.
    fn add_readmes(&mut self, site: &Site, with_front_matter: bool) {
        let readmes = site.folders().iter().flat_map(|folder| folder.files()).filter(|&file| {
            site.name(file).get(..7).is_some_and(|start| start.eq_ignore_ascii_case(b"readme."))
        });
        for file in readmes {
            let path = site.label(file);
            let PathParts { folder, stem, extension, .. } = PathParts::of(&path);
            let has_index = INDEXES.iter().any(|index| {
                let is_copied = site.folder_of(file).file(index.as_bytes()).is_some()
                    && self.copies(&format!("{folder}{index}"));
                is_copied || self.outputs.contains_key(&format!("/{folder}{index}"))
            });
            let is_copied = self.copies(&path);
            let is_taken =
                is_copied || with_front_matter && self.config.filter.leaves_out(&path).is_none();
            if is_taken && !has_index && stem.len() == 6 && self.config.is_markdown(extension) {
                let address = format!("/{folder}");
                let source = self.sources.entry(path.clone()).or_default();
                for old in source.written.iter().filter(|_| !is_copied) {
                    self.outputs.remove(old);
                }
                self.outputs.insert(written_file(&address, ".html"), BuildOutput::Built(path));
                (source.address, source.is_copied) = (Some(address), is_copied);
            }
        }
    }
}

impl SourceBuild for JekyllBuild {
    fn leaves_out(&self, path: &str) -> Option<&'static str> {
        match self.sources.get(path) {
            Some(source) => source.left_out,
            None => self.config.filter.leaves_out(path),
        }
    }

    fn copies(&self, path: &str) -> bool {
        match self.sources.get(path) {
            Some(source) => source.is_copied,
            None => self.config.filter.leaves_out(path).is_none(),
        }
    }

    fn is_template(&self, path: &str) -> bool {
        self.sources.get(path).is_some_and(|source| source.is_template)
    }

    fn address(&self, path: &str) -> Option<&str> {
        self.sources.get(path)?.address.as_deref()
    }

    fn outputs(&self) -> &HashMap<String, BuildOutput> {
        &self.outputs
    }

    fn may_make(&self, site_path: &str) -> bool {
        self.addons.may_make(site_path)
    }
}

/// Sorted by path.
fn sources(site: &Site, config: &JekyllConfig) -> Vec<(String, JekyllSource)> {
    let source = |file| {
        let path = site.label(file);
        // A file that cannot be read is reported when its links are checked.
        let read = || {
            let mut bytes = Vec::new();
            site.read(file, &mut bytes).map(|()| bytes).unwrap_or_default()
        };
        JekyllSource::of(config, &path, read).map(|source| (path, source))
    };
    let mut sources: Vec<_> =
        Vec::from_iter(site.files()).into_par_iter().filter_map(source).collect();
    sources.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    sources
}

fn outputs(sources: &[(String, JekyllSource)], addons: &Addons) -> HashMap<String, BuildOutput> {
    let mut outputs: HashMap<_, _> =
        addons.files.iter().map(|path| (path.clone(), BuildOutput::Added)).collect();
    for (_, source) in sources.iter().filter(|_| addons.has_redirects) {
        let Some(address) = &source.address else { continue };
        for from in source.redirect_from.iter().map(|from| fill(from, |_| None)) {
            let extension =
                Some(PathParts::of(&from).extension).filter(|it| *it == ".htm").unwrap_or(".html");
            outputs.insert(written_file(&from, extension), BuildOutput::Redirect(address.clone()));
        }
    }
    for (path, source) in sources {
        let output = || match source.redirect_to.as_ref().filter(|_| addons.has_redirects) {
            Some(to) => BuildOutput::Redirect(to.clone()),
            None => BuildOutput::Built(path.clone()),
        };
        outputs.extend(source.written.iter().map(|written| (written.clone(), output())));
    }
    outputs
}
