//! Which generator built the site, and what its config says of the address.

use url::Url;

use super::sample::Sample;
use crate::extract::config::Config;
use crate::generator::{self, Generator, GeneratorSetup};
use crate::model::paths;
use crate::resolve::{BaseUrl, is_loopback, is_web};
use crate::site::{ProjectFiles, Site};

#[derive(Default)]
pub(super) struct Builder {
    /// `None` for files that are served as they are written.
    pub generator: Option<&'static Generator>,
    setup: Option<GeneratorSetup>,
    /// The config names another output folder, so this build may have had other settings too.
    is_elsewhere: bool,
}

/// The address in a generator's config.
pub(super) struct Configured {
    pub origin: Option<String>,
    /// Starts with `/`.
    pub path: Option<String>,
    /// The config sets the path in a way that only a run would show.
    pub computes_path: bool,
    /// The key and the file.
    pub evidence: String,
}

impl Builder {
    pub(super) fn of(site: &Site, files: ProjectFiles<'_>, sample: &Sample) -> Self {
        let root = site.root();
        let mut others = Vec::new();
        for setup in generator::set_up_around(files, root) {
            if setup.builds(files, root) {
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
        let (generator, unknown) = (self.generator?, Config::unknown());
        let config = self.setup.as_ref().map_or(&unknown, |setup| &setup.config);
        (generator.needs_clean_urls)(config).then(|| format!("{} relies on them", generator.name))
    }

    pub(super) fn address(&self, files: ProjectFiles<'_>, sample: &Sample) -> Option<Configured> {
        let setup = self.setup.as_ref()?;
        let keys = &setup.generator.address;
        let separate = keys.file.and_then(|name| files.config(&setup.folder.join(name)).ok()?);
        let config = separate.as_ref().unwrap_or(&setup.config);
        let first =
            |keys: &[&'static str]| keys.iter().find_map(|&key| Some((key, config.text(key)?)));
        let (url, origin, path) = (first(keys.url), first(keys.origin), first(keys.path));
        let (key, _) = path.or(url).or(origin)?;
        let (origin_in_url, path_in_url) = url.map(|(_, url)| split(url)).unwrap_or_default();
        let file = paths::relative(&config.path, &paths::current_folder());
        let configured = Configured {
            origin: origin_in_url.or_else(|| split(origin?.1).0),
            path: path.and_then(|(_, path)| sub_path(path)).or(path_in_url),
            computes_path: keys.path.iter().any(|key| config.is_computed(key)),
            evidence: format!("{key} in {file}"),
        };
        let needs_proof = keys.is_optional || self.is_elsewhere;
        let is_used = || configured.base_url().is_some_and(|base_url| sample.uses(&base_url));
        (!needs_proof || is_used()).then_some(configured)
    }
}

impl Configured {
    pub(super) fn base_url(&self) -> Option<BaseUrl> {
        let (origin, path) = (self.origin.as_deref(), self.path.as_deref());
        BaseUrl::parse(&[origin.unwrap_or_default(), path.unwrap_or("/")].concat()).ok()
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
