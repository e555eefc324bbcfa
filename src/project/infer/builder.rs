//! Which generator built the site, and what its config says of the address.

use std::path::{Path, PathBuf};

use url::Url;

use super::sample::PageSample;
use crate::extract::config::Config;
use crate::generator::{self, Generator, GeneratorSetup};
use crate::model::paths;
use crate::resolve::{BaseUrl, is_loopback, is_web};
use crate::site::{ProjectFiles, Site};

#[derive(Default)]
pub(super) struct SiteBuilder {
    /// `None` for files that are served as they are written.
    pub generator: Option<&'static Generator>,
    setup: Option<GeneratorSetup>,
    /// The config names another output folder, so this build may have had other settings too.
    is_elsewhere: bool,
}

/// The address in a generator's config.
pub(in crate::project) struct ConfiguredAddress {
    pub origin: Option<String>,
    /// Starts with `/`.
    pub path: Option<String>,
    /// The config sets the path in a way that only a run would show.
    pub computes_path: bool,
    /// The key and the file.
    pub evidence: String,
}

impl SiteBuilder {
    pub(super) fn of(site: &Site, files: ProjectFiles<'_>, sample: &PageSample) -> Self {
        let root = site.root();
        let mut others = Vec::new();
        for setup in generator::set_up_around(files, root) {
            if builds(&setup, files, root) {
                return Self {
                    generator: Some(setup.generator),
                    setup: Some(setup),
                    is_elsewhere: false,
                };
            }
            others.push(setup);
        }
        let generator = (sample.home().and_then(|home| home.generator))
            .or_else(|| generator::of_marks(|mark| site.find(mark.as_bytes()).is_some()));
        let setup = others.into_iter().find(|setup| match generator {
            Some(generator) => {
                setup.generator.name == generator.name
                    && !setup.outputs().iter().any(|output| root.starts_with(output))
            }
            // GitHub Pages builds these sources itself.
            None => {
                setup.generator.is_run_by_github_pages
                    && setup.folder == root
                    && site.find(b"/.nojekyll").is_none()
            }
        });
        Self { generator, setup, is_elsewhere: generator.is_some() }
    }

    /// The evidence, if the generator links to `/page` and writes `page.html`.
    pub(super) fn clean_urls(&self) -> Option<String> {
        let generator = self.generator?;
        let unknown = Config::unknown();
        let config = self.setup.as_ref().map_or(&unknown, |setup| &setup.config);
        (generator.needs_clean_urls)(config).then(|| format!("{} relies on them", generator.name))
    }

    /// The address in the generator's config, if this build can be trusted to have used it.
    pub(super) fn address(
        &self,
        files: ProjectFiles<'_>,
        sample: &PageSample,
    ) -> Option<ConfiguredAddress> {
        let setup = self.setup.as_ref()?;
        let configured = ConfiguredAddress::of(setup, files)?;
        let needs_proof = setup.generator.address.is_optional || self.is_elsewhere;
        if needs_proof && !configured.base_url().is_some_and(|base_url| sample.uses(&base_url)) {
            return None;
        }
        Some(configured)
    }
}

/// Whether the generator builds into `root`, or into its output's subfolder for the sub-path.
fn builds(setup: &GeneratorSetup, files: ProjectFiles<'_>, root: &Path) -> bool {
    let mut around = setup.outputs().into_iter().filter(|output| root.starts_with(output));
    setup.builds(files, root)
        || around.any(|output| {
            ConfiguredAddress::of(setup, files).and_then(|it| it.folder_in(&output)).as_deref()
                == Some(root)
        })
}

/// The first of the `keys` that the config sets to a text, and that text.
fn first_text<'c>(config: &'c Config, keys: &[&'static str]) -> Option<(&'static str, &'c str)> {
    keys.iter().find_map(|&key| Some((key, config.text(key)?)))
}

impl ConfiguredAddress {
    pub(in crate::project) fn of(setup: &GeneratorSetup, files: ProjectFiles<'_>) -> Option<Self> {
        let keys = &setup.generator.address;
        let separate = keys.file.and_then(|name| files.config(&setup.folder.join(name)).ok()?);
        let config = separate.as_ref().unwrap_or(&setup.config);
        let url = first_text(config, keys.url);
        let origin = first_text(config, keys.origin);
        let path = first_text(config, keys.path);
        let (key, _) = path.or(url).or(origin)?;
        let (origin_in_url, path_in_url) = url.map(|(_, url)| split(url)).unwrap_or_default();
        let file = paths::relative(&config.path, &paths::current_folder());
        Some(Self {
            origin: origin_in_url.or_else(|| split(origin?.1).0),
            path: path.and_then(|(_, path)| sub_path(path)).or(path_in_url),
            computes_path: keys.path.iter().any(|key| config.is_computed(key)),
            evidence: format!("{key} in {file}"),
        })
    }

    /// `output/blog` for the sub-path `/blog/`, and `None` for a site at the root.
    pub(in crate::project) fn folder_in(&self, output: &Path) -> Option<PathBuf> {
        let folder = paths::join(output, self.path.as_ref()?.trim_matches('/'));
        (folder != output && folder.starts_with(output)).then_some(folder)
    }

    pub(super) fn base_url(&self) -> Option<BaseUrl> {
        let origin = self.origin.as_deref().unwrap_or_default();
        BaseUrl::parse(&[origin, self.path.as_deref().unwrap_or("/")].concat()).ok()
    }
}

/// The origin and the path of a full URL, or a path alone.
fn split(address: &str) -> (Option<String>, Option<String>) {
    match Url::parse(address) {
        // Such a URL is a page's, like the one that npm writes as a package's `homepage`.
        Ok(url) if !is_web(&url) || url.fragment().is_some() => (None, None),
        Ok(url) => {
            let origin = (!is_loopback(&url)).then(|| url.origin().ascii_serialization());
            (origin, Some(url.path().to_owned()))
        }
        Err(_) => (None, sub_path(address).filter(|_| address.starts_with('/'))),
    }
}

/// `None` for `./`, which makes links relative, and for a URL, which is where the assets are.
fn sub_path(path: &str) -> Option<String> {
    let is_path = !path.starts_with('.') && !path.contains("//");
    is_path.then(|| format!("/{}", path.trim_start_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_splits_into_what_it_says() {
        let owned = |text: &str| Some(text.to_owned());
        assert_eq!(split("https://a.example/b"), (owned("https://a.example"), owned("/b")));
        assert_eq!(split("http://localhost:1313/b/"), (None, owned("/b/")));
        assert_eq!(split("/b/"), (None, owned("/b/")));
        for nothing in ["", ".", "a.example", "//a.example/", "https://a.example/b#readme"] {
            assert_eq!(split(nothing), (None, None), "{nothing}");
        }
        assert_eq!((sub_path("b"), sub_path(""), sub_path("./")), (owned("/b"), owned("/"), None));
    }
}
