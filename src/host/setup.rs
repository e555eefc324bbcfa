//! Finds a host's settings files and puts its profile, rules and filter together.

use std::path::{Path, PathBuf};

use super::profile::{Profile, UrlStyle};
use super::publish::{Filter, Jekyll, globs};
use super::redirects_file::{self, Dialect};
use super::rule_file::Reader;
use super::rules::Rules;
use super::{Host, HostName, firebase, netlify, vercel};
use crate::Error;
use crate::extract::data;
use crate::model::paths;
use crate::resolve::BaseUrl;
use crate::site::{Kind, Site};

/// Each file, its host, and text that it must have: Workers use Wrangler too, and Firebase has
/// many products besides hosting.
const CONFIG_FILES: [(&str, HostName, &str); 6] = [
    ("netlify.toml", HostName::Netlify, ""),
    ("vercel.json", HostName::Vercel, ""),
    ("firebase.json", HostName::Firebase, "\"hosting\""),
    ("wrangler.toml", HostName::CloudflarePages, "pages_build_output_dir"),
    ("wrangler.json", HostName::CloudflarePages, "pages_build_output_dir"),
    ("wrangler.jsonc", HostName::CloudflarePages, "pages_build_output_dir"),
];

/// The nearest file of this name, in the site's root or above it.
fn nearest(site: &Site, name: &str) -> Option<PathBuf> {
    let (root, current) = (site.root(), paths::current_folder());
    let top = match root.starts_with(&current) {
        true => &current,
        false => root.parent().unwrap_or(root),
    };
    let mut paths = paths::folders_up(root, top).into_iter().map(|folder| folder.join(name));
    paths.find(|path| is_file(site, path))
}

fn is_file(site: &Site, path: &Path) -> bool {
    matches!(site.storage().follow(path), Some((_, Kind::File)))
}

fn read(site: &Site, path: &Path) -> Result<String, Error> {
    let real = site.storage().follow(path).map_or(path.to_owned(), |(real, _)| real);
    let mut bytes = Vec::new();
    site.storage().read(&real, &mut bytes).map_err(|error| Error::in_file(path, error))?;
    Ok(data::text(&bytes).into_owned())
}

/// The hosts that have a settings file here, each with the name of the file.
pub(crate) fn configured_hosts(site: &Site) -> Vec<(HostName, &'static str)> {
    let present = CONFIG_FILES.into_iter().filter(|(name, _, marker)| {
        nearest(site, name)
            .is_some_and(|path| read(site, &path).map_or(true, |text| text.contains(marker)))
    });
    let mut hosts: Vec<_> = present.map(|(name, host, _)| (host, name)).collect();
    hosts.dedup_by_key(|(host, _)| *host);
    hosts
}

impl Host {
    pub(crate) fn load(name: HostName, site: &Site, base_url: &BaseUrl) -> Result<Self, Error> {
        let mut host = Self {
            name,
            profile: Profile::of(name, UrlStyle::default()),
            filter: Filter::None,
            rules: Rules::default(),
            rule_files: Vec::new(),
            notices: Vec::new(),
        };
        host.read_redirects_file(site, base_url)?;
        // Wrangler's files hold no rules.
        for (file, owner, _) in
            CONFIG_FILES.into_iter().filter(|row| row.1 != HostName::CloudflarePages)
        {
            match nearest(site, file) {
                Some(path) if owner == name => host.read_settings(site, base_url, path)?,
                Some(_) => host.notices.push(format!("the host `{name}` does not read {file}")),
                None => {}
            }
        }
        match name {
            HostName::GithubPages => host.filter = Filter::GithubAction,
            HostName::GithubPagesBranch => {
                let jekyll = jekyll(site)?;
                host.profile.renders_markdown = jekyll.is_some();
                host.filter = Filter::GithubBranch(jekyll);
            }
            HostName::GitlabPages => host.filter = Filter::Gitlab,
            HostName::Netlify => host.filter = Filter::Netlify,
            HostName::CloudflarePages => host.filter = Filter::Cloudflare,
            HostName::Plain | HostName::Vercel | HostName::Firebase | HostName::S3 => {}
        }
        Ok(host)
    }

    fn read_redirects_file(&mut self, site: &Site, base_url: &BaseUrl) -> Result<(), Error> {
        let dialect = match self.name {
            HostName::Plain | HostName::Netlify => Some(Dialect::Netlify),
            HostName::CloudflarePages => Some(Dialect::Cloudflare),
            HostName::GitlabPages => Some(Dialect::Gitlab),
            _ => None,
        };
        let path = site.root().join("_redirects");
        let inside = site.folders().iter().skip(1).filter_map(|folder| folder.file(b"_redirects"));
        let above = nearest(site, "_redirects").filter(|nearest| *nearest != path);
        let misplaced = inside.map(|file| site.label(file)).min();
        if let Some(label) = misplaced.or(above.map(|above| paths::relative(&above, site.root()))) {
            self.notices.push(format!("{label} is not read: it counts only in the site's root"));
        }
        match dialect {
            _ if !is_file(site, &path) => Ok(()),
            Some(dialect) => self.read_rules(site, base_url, path, |_, reader| {
                redirects_file::read(dialect, reader);
                Ok(())
            }),
            None => {
                self.notices.push(format!("the host `{}` does not read _redirects", self.name));
                Ok(())
            }
        }
    }

    fn read_settings(
        &mut self,
        site: &Site,
        base_url: &BaseUrl,
        path: PathBuf,
    ) -> Result<(), Error> {
        if self.name == HostName::Netlify {
            if !self.read_rules(site, base_url, path, netlify::read)? {
                self.profile = self.profile.without_redirects();
            }
        } else if self.name == HostName::Vercel {
            self.profile =
                Profile::of(self.name, self.read_rules(site, base_url, path, vercel::read)?);
        } else {
            let folder = paths::join(&path, "..");
            let (style, ignore) = self.read_rules(site, base_url, path, |text, reader| {
                firebase::read(text, &folder, site.root(), reader)
            })?;
            self.profile = Profile::of(self.name, style);
            self.filter = Filter::Firebase(ignore);
        }
        Ok(())
    }

    fn read_rules<T>(
        &mut self,
        site: &Site,
        base_url: &BaseUrl,
        path: PathBuf,
        parse: impl FnOnce(&str, &mut Reader<'_>) -> Result<T, String>,
    ) -> Result<T, Error> {
        let text = read(site, &path)?;
        let mut reader = Reader::new(&text, base_url, &mut self.rules);
        let settings = parse(&text, &mut reader).map_err(|cause| Error::in_file(&path, cause))?;
        let (file, notices) = reader.finish(path);
        self.rule_files.push(file);
        self.notices.extend(notices);
        Ok(settings)
    }
}

/// `None` if a `.nojekyll` file turns Jekyll off.
fn jekyll(site: &Site) -> Result<Option<Jekyll>, Error> {
    if site.find(b"/.nojekyll").is_some() {
        return Ok(None);
    }
    let path = site.root().join("_config.yml");
    let text = if is_file(site, &path) { read(site, &path)? } else { String::new() };
    let lists = data::yaml(&text).and_then(|config| {
        let list = |key: &str| {
            let value = config.as_ref().and_then(|config| config.as_mapping_get(key));
            let entries = value.map_or(&[][..], |value| {
                value.as_vec().map_or(std::slice::from_ref(value), Vec::as_slice)
            });
            globs(entries.iter().filter_map(|entry| entry.as_str()))
        };
        Ok(Jekyll { include: list("include")?, exclude: list("exclude")? })
    });
    lists.map(Some).map_err(|cause| Error::in_file(&path, cause))
}
