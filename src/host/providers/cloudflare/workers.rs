//! The static assets of a Cloudflare Worker.

use globset::{Glob, GlobSet};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{redirects, wrangler};
use crate::Error;
use crate::host::answer::{Answer, Hop};
use crate::host::config_file::{HEADERS, HostConfigFile, REDIRECTS, read};
use crate::host::lookup::{self, FileLookup};
use crate::host::profile::Handling::{Redirect, Serve};
use crate::host::profile::{Profile, Winner, spellings};
use crate::host::responder::{Quirks, Responder};
use crate::host::rules::lines::redirect_advice;
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};
use crate::host::unpublished::{READ_AS_SETTINGS, at_top};
use crate::model::wording::unknown;
use crate::model::{paths, readable};
use crate::site::{FileId, Site};

const IGNORE_FILE: HostConfigFile = HostConfigFile::in_root(".assetsignore");
const HTML_HANDLINGS: [&str; 4] =
    ["auto-trailing-slash", "force-trailing-slash", "drop-trailing-slash", "none"];

pub(crate) const PROVIDER: Provider = Provider {
    evidence,
    config_files: &[
        REDIRECTS,
        HEADERS,
        IGNORE_FILE,
        wrangler::TOML,
        wrangler::JSON,
        wrangler::JSONC,
    ],
    redirect_advice,
    clean_url_advice: Some("it would be served with another `html_handling`"),
    ..Provider::new("Cloudflare", load)
};

/// Most Workers have no files, and a repository's other folders are not the Worker's.
fn evidence(site: &Site) -> Option<&'static str> {
    let (name, path) = wrangler::find(site)?;
    let Ok(settings) = wrangler::settings(site, &path) else {
        // Loading the host reports the fault.
        return read(site, &path).is_ok_and(|text| text.contains("assets")).then_some(name);
    };
    let project = paths::join(&path, "..");
    let folder = settings.assets?.directory;
    let is_this_site = folder.is_none_or(|folder| paths::join(&project, folder) == site.root());
    let is_pages = settings.pages_build_output_dir.is_some();
    (!is_pages && is_this_site).then_some(name)
}

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let site = setup.site;
    let path = wrangler::find(site).map(|(_, path)| path);
    let settings =
        path.as_ref().map(|path| wrangler::settings(site, path)).transpose()?.unwrap_or_default();
    let path = path.unwrap_or_default();
    let assets = settings.assets.unwrap_or_default();
    let handling = assets.html_handling.as_deref().unwrap_or(HTML_HANDLINGS[0]);
    let profile = profile(handling).map_err(|cause| Error::in_file(&path, cause))?;
    let mut rules = RuleSet::default();
    let has_indexes = !profile.indexes.is_empty();
    setup.read_redirects(&mut rules, |reader| redirects::read(reader, has_indexes))?;
    let not_found = assets.not_found_handling.as_deref();
    let quirks = WorkersQuirks {
        ignored: ignored(site)?,
        script_routes: routes(&assets, false).map_err(|cause| Error::in_file(&path, cause))?,
        file_routes: routes(&assets, true).map_err(|cause| Error::in_file(&path, cause))?,
        has_fallback: settings.main.is_some() || not_found == Some("single-page-application"),
        has_error_pages: not_found == Some("404-page"),
    };
    Ok(Responder::new(profile, rules, quirks))
}

/// The routes of `run_worker_first`, or with `negated` its exceptions, which start with `!`.
fn routes(assets: &wrangler::WorkerAssets, negated: bool) -> Result<GlobSet, globset::Error> {
    let routes = assets.script_routes().filter(|route| route.starts_with('!') == negated);
    let globs = routes.map(|route| Glob::new(route.trim_start_matches('!')));
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new)
}

fn profile(html_handling: &str) -> Result<Profile, String> {
    let base = Profile { reserved: Some("/cdn-cgi/"), ..Profile::with_indexes(&["index.html"]) };
    let bare = spellings(Serve, Redirect, Redirect);
    let slash = spellings(Redirect, Serve, Redirect);
    Ok(match html_handling {
        "auto-trailing-slash" => {
            Profile { page: bare, folder: slash, winner: Winner::Spelling, ..base }
        }
        "force-trailing-slash" => Profile { page: slash, folder: slash, ..base },
        "drop-trailing-slash" => Profile { page: bare, folder: bare, winner: Winner::Page, ..base },
        "none" => Profile { indexes: Vec::new(), ..base },
        other => return Err(unknown("html_handling", other, HTML_HANDLINGS.into_iter())),
    })
}

fn ignored(site: &Site) -> Result<Gitignore, Error> {
    let path = site.root().join(IGNORE_FILE.name);
    let text = read(site, &path)?;
    let mut builder = GitignoreBuilder::new(".");
    let added = text.lines().try_for_each(|line| builder.add_line(None, line).map(drop));
    added.and_then(|()| builder.build()).map_err(|error| Error::in_file(&path, error))
}

struct WorkersQuirks {
    ignored: Gitignore,
    script_routes: GlobSet,
    /// Exceptions to `script_routes`.
    file_routes: GlobSet,
    /// The script or `index.html` answers whatever the files do not.
    has_fallback: bool,
    has_error_pages: bool,
}

impl Quirks for WorkersQuirks {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        if at_top(&site.path(file), &[REDIRECTS.name, HEADERS.name, IGNORE_FILE.name]) {
            return Some(READ_AS_SETTINGS);
        }
        let found = self.ignored.matched_path_or_any_parents(site.label(file), false);
        found.is_ignore().then_some("it matches a line of .assetsignore")
    }

    fn intercept(&self, _: &Profile, _: &Site, path: &[u8], _: &str) -> Option<Hop> {
        let path = &*readable(path);
        let goes_to_script = self.script_routes.is_match(path) && !self.file_routes.is_match(path);
        goes_to_script.then_some(Hop::Done(Answer::Unknown))
    }

    /// `/x.html` also leads to `x/index.html`, and `/x/index.html` to `x.html`.
    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        let endings: &[&str] =
            if profile.indexes.is_empty() { &[] } else { &["/index.html", "/index", ".html"] };
        lookup::find_without_ending(profile, site, path, endings)
    }

    fn answers_every_path(&self) -> bool {
        self.has_fallback
    }

    fn respells_rewrites(&self) -> bool {
        true
    }

    fn is_error_page(&self, path: &[u8]) -> bool {
        self.has_error_pages && path.ends_with(b"/404.html")
    }
}
