//! A site that GitHub Pages builds with Jekyll, answered from its sources.

mod addons;
mod build;
mod config;
mod date;
mod filter;
mod front_matter;
mod permalink;
mod source;

use foldhash::HashMap;

use self::build::{Build, Output};
use crate::Error;
use crate::host::answer::{Answer, Hop, Redirect};
use crate::host::lookup::{self, Lookup};
use crate::host::profile::Profile;
use crate::host::rules::lines::is_url;
use crate::host::server::Quirks;
use crate::host::setup::Setup;
use crate::model::{decode_path, readable};
use crate::resolve::Href;
use crate::site::{Entry, FileId, Site, fold, split_name};

pub(super) const SYMLINK: &str = "a branch deploy does not take symbolic links";

pub(super) struct Jekyll {
    build: Build,
    takes_symlinks: bool,
    /// The outputs' paths, by their clean URL in folded case.
    by_folded_url: HashMap<Vec<u8>, Vec<String>>,
}

/// A file of the built site.
enum Served<'a> {
    Copy(FileId),
    Output(&'a Output),
}

impl Jekyll {
    pub(super) fn load(setup: &mut Setup<'_>, takes_symlinks: bool) -> Result<Self, Error> {
        let build = Build::new(setup)?;
        let mut by_folded_url = HashMap::<_, Vec<_>>::default();
        for path in build.outputs.keys() {
            by_folded_url.entry(fold(clean_url(path).as_bytes())).or_default().push(path.clone());
        }
        Ok(Self { build, takes_symlinks, by_folded_url })
    }

    fn file(&self, site: &Site, path: &[u8]) -> Option<Served<'_>> {
        let text = readable(path);
        let copy = site.find(path).and_then(Entry::file).filter(|_| self.build.copies(&text[1..]));
        copy.map(Served::Copy).or_else(|| self.build.outputs.get(&*text).map(Served::Output))
    }

    /// What answers a path, and whether the host adds a slash first.
    fn serve(&self, profile: &Profile, site: &Site, path: &[u8]) -> Option<(Served<'_>, bool)> {
        let mut path = [b"/", path].concat();
        path.dedup_by(|a, b| *a == b'/' && *b == b'/');
        let with = |ending: &str| self.file(site, &[&path, ending.as_bytes()].concat());
        let index = |slash| profile.indexes.iter().find_map(|name| with(&format!("{slash}{name}")));
        match path.ends_with(b"/") {
            true => Some((index("")?, false)),
            false => with("")
                .or_else(|| with(".html"))
                .map(|it| (it, false))
                .or_else(|| Some((index("/")?, true))),
        }
    }
}

/// `/x` for `/x.html`, `/x/` and `/x/index.html`.
fn clean_url(path: &str) -> &str {
    let page = path.strip_suffix(".html").unwrap_or(path);
    page.strip_suffix("/index").unwrap_or(page).trim_end_matches('/')
}

/// A name that the site has in another letter case is a slip, and not a theme's file.
fn has_in_some_case(site: &Site, path: &[u8]) -> bool {
    let (folder, name) = split_name(path);
    matches!(site.find_folder(folder), Some(Entry::Folder(it)) if site.folder(it).children_like(name).next().is_some())
}

impl Quirks for Jekyll {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        match site.is_behind_symlink(file) && !self.takes_symlinks {
            true => Some(SYMLINK),
            false => self.build.leaves_out(&site.label(file)),
        }
    }

    fn intercept(&self, profile: &Profile, site: &Site, path: &[u8], _: &str) -> Option<Hop> {
        if !self.build.addons.has_redirects {
            return None;
        }
        let (Served::Output(Output::Redirect(to)), _) = self.serve(profile, site, path)? else {
            return None;
        };
        if is_url(to) {
            return Some(Hop::Done(Answer::Elsewhere(to.clone())));
        }
        let Href { path, fragment, .. } = Href::split(to);
        Some(Hop::Redirect(Redirect {
            to: decode_path(&format!("/{}", path.trim_start_matches('/'))),
            query: Some(String::new()),
            // All redirect pages count as one rule, so a chain that passes the limit is a loop.
            rule: Some(0),
            has_fragment: !fragment.is_empty(),
        }))
    }

    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> Lookup {
        let Some((served, adds_slash)) = self.serve(profile, site, path) else {
            let is_published_elsewhere = |file| {
                self.build
                    .sources
                    .get(&site.label(file))
                    .is_some_and(|it| it.left_out.is_none() && !it.is_copied)
            };
            return match lookup::find(profile, site, path) {
                _ if self.build.addons.may_make(&readable(path))
                    && !has_in_some_case(site, path) =>
                {
                    Lookup::Opaque
                }

                found if found.file().is_some_and(is_published_elsewhere) => Lookup::Nothing,
                // This may be a file that is left out, and that has a reason to give.
                found => found,
            };
        };
        let file = match served {
            Served::Copy(file) => Some(file),
            Served::Output(Output::Built(source)) => {
                site.find(source.as_bytes()).and_then(Entry::file)
            }
            Served::Output(Output::Redirect(_) | Output::Added) => return Lookup::Opaque,
        };
        match file {
            Some(file) if adds_slash => Lookup::Moved(file, [path, b"/"].concat()),
            file => file.map_or(Lookup::Nothing, Lookup::File),
        }
    }

    fn address_of(&self, _: &Profile, site: &Site, file: FileId) -> Vec<u8> {
        let address = self.build.sources.get(&site.label(file)).and_then(|it| it.address.clone());
        address.map_or_else(|| site.path(file), String::into_bytes)
    }

    fn paths_like(&self, path: &str) -> Vec<String> {
        let outputs = self.by_folded_url.get(&fold(clean_url(&path.to_lowercase()).as_bytes()));
        outputs
            .into_iter()
            .flatten()
            .flat_map(|it| [it.clone(), clean_url(it).to_owned()])
            .collect()
    }

    fn renders_markdown(&self) -> bool {
        true
    }

    fn is_template(&self, site: &Site, file: FileId) -> bool {
        self.build.sources.get(&site.label(file)).is_some_and(|source| source.is_template)
    }
}
