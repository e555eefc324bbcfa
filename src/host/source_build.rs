//! A site that the host builds with a generator, answered from its sources.

use foldhash::HashMap;

use super::answer::{Answer, Hop, RedirectHop};
use super::lookup::{self, FileLookup};
use super::profile::Profile;
use super::responder::Quirks;
use super::rules::lines::is_url;
use crate::Error;
use crate::model::{Notice, decode_path, readable};
use crate::resolve::Href;
use crate::site::{Entry, FileId, Site, fold, split_name};

/// Works out what the host's generator would write for a site, and adds to the notices.
pub(crate) type RunGenerator = fn(&Site, &mut Vec<Notice>) -> Result<Box<dyn SourceBuild>, Error>;

/// What a generator would write. A source is named by its path from the site's root with no
/// leading `/`, and not by `FileId`, so that the answers also hold for another listing.
pub(crate) trait SourceBuild: Send + Sync {
    /// Why the source is not published.
    fn leaves_out(&self, source: &str) -> Option<&'static str>;

    /// Whether the source is published as it is, at its own path.
    fn copies(&self, source: &str) -> bool;

    /// Whether a template language runs in the source.
    fn is_template(&self, source: &str) -> bool;

    /// The path that a browser shows for the source, unless that is its own.
    fn address(&self, source: &str) -> Option<&str>;

    /// The files that are not plain copies, by site path.
    fn outputs(&self) -> &HashMap<String, BuildOutput>;

    /// Whether a theme or plugin may write a file that is not among the outputs.
    fn may_make(&self, site_path: &str) -> bool;
}

/// A file of the built site that is not a plain copy.
pub(crate) enum BuildOutput {
    /// With the path of its source.
    Built(String),
    /// A page that sends the browser to a site path or a URL.
    Redirect(String),
    /// A theme or a plugin makes it.
    Added,
}

pub(super) struct BuiltFromSources {
    build: Box<dyn SourceBuild>,
    has_redirects: bool,
    /// Says which files the host loses, whatever the generator does with them.
    upload: Box<dyn Quirks>,
    /// The outputs' paths, by their clean URL in folded case.
    by_folded_url: HashMap<Vec<u8>, Vec<String>>,
}

enum ServedFile<'a> {
    Copy(FileId),
    Output(&'a BuildOutput),
}

impl BuiltFromSources {
    pub(super) fn new(build: Box<dyn SourceBuild>, upload: impl Quirks + 'static) -> Self {
        let mut by_folded_url = HashMap::<_, Vec<_>>::default();
        for path in build.outputs().keys() {
            by_folded_url.entry(fold(clean_url(path).as_bytes())).or_default().push(path.clone());
        }
        let has_redirects =
            build.outputs().values().any(|output| matches!(output, BuildOutput::Redirect(_)));
        Self { build, has_redirects, upload: Box::new(upload), by_folded_url }
    }

    /// The built file at `path` followed by `ending`.
    fn file(&self, site: &Site, path: &[u8], ending: &str) -> Option<ServedFile<'_>> {
        let path = [path, ending.as_bytes()].concat();
        let text = readable(&path);
        match site.find(&path).and_then(Entry::file) {
            Some(file) if self.build.copies(&text[1..]) => Some(ServedFile::Copy(file)),
            _ => self.build.outputs().get(&*text).map(ServedFile::Output),
        }
    }

    fn index(&self, profile: &Profile, site: &Site, folder: &[u8]) -> Option<ServedFile<'_>> {
        profile.indexes.iter().find_map(|name| self.file(site, folder, name))
    }

    /// What answers a path, and whether the host adds a slash first.
    fn serve(&self, profile: &Profile, site: &Site, path: &[u8]) -> Option<(ServedFile<'_>, bool)> {
        let mut path = [b"/", path].concat();
        path.dedup_by(|a, b| *a == b'/' && *b == b'/');
        if path.ends_with(b"/") {
            return Some((self.index(profile, site, &path)?, false));
        }
        if let Some(file) = self.file(site, &path, "").or_else(|| self.file(site, &path, ".html")) {
            return Some((file, false));
        }
        path.push(b'/');
        Some((self.index(profile, site, &path)?, true))
    }

    /// For a path that the build does not write.
    fn find_unbuilt(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        if self.build.may_make(&readable(path)) && !has_in_some_case(site, path) {
            return FileLookup::Opaque;
        }
        let found = lookup::find(profile, site, path);
        let is_published_elsewhere = found
            .file()
            .map(|file| site.label(file))
            .is_some_and(|it| self.build.leaves_out(&it).is_none() && !self.build.copies(&it));
        // What is found may be a source that is left out, and that has a reason to give.
        if is_published_elsewhere { FileLookup::Nothing } else { found }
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
    let Some(Entry::Folder(folder)) = site.find_folder(folder) else { return false };
    site.folder(folder).children_like(name).next().is_some()
}

impl Quirks for BuiltFromSources {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        self.upload.leaves_out(site, file).or_else(|| self.build.leaves_out(&site.label(file)))
    }

    fn intercept(&self, profile: &Profile, site: &Site, path: &[u8], _: &str) -> Option<Hop> {
        if !self.has_redirects {
            return None;
        }
        let (ServedFile::Output(BuildOutput::Redirect(to)), _) = self.serve(profile, site, path)?
        else {
            return None;
        };
        if is_url(to) {
            return Some(Hop::Done(Answer::Elsewhere(to.clone())));
        }
        let Href { path, fragment, .. } = Href::split(to);
        Some(Hop::Redirect(RedirectHop {
            to: decode_path(&format!("/{}", path.trim_start_matches('/'))),
            query: Some(String::new()),
            // All redirect pages count as one rule, so a chain that passes the limit is a loop.
            rule: Some(0),
            has_fragment: !fragment.is_empty(),
        }))
    }

    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        let Some((served, adds_slash)) = self.serve(profile, site, path) else {
            return self.find_unbuilt(profile, site, path);
        };
        let file = match served {
            ServedFile::Copy(file) => Some(file),
            ServedFile::Output(BuildOutput::Built(source)) => {
                site.find(source.as_bytes()).and_then(Entry::file)
            }
            ServedFile::Output(BuildOutput::Redirect(_) | BuildOutput::Added) => {
                return FileLookup::Opaque;
            }
        };
        match file {
            Some(file) if adds_slash => FileLookup::Moved(file, [path, b"/"].concat()),
            file => file.map_or(FileLookup::Nothing, FileLookup::File),
        }
    }

    fn address_of(&self, _: &Profile, site: &Site, file: FileId) -> Vec<u8> {
        self.build.address(&site.label(file)).map_or_else(|| site.path(file), Vec::from)
    }

    fn paths_like(&self, path: &str) -> Vec<String> {
        let outputs = self.by_folded_url.get(&fold(clean_url(&path.to_lowercase()).as_bytes()));
        let outputs = outputs.into_iter().flatten();
        outputs.flat_map(|it| [it.clone(), clean_url(it).to_owned()]).collect()
    }

    fn renders_markdown(&self) -> bool {
        true
    }

    fn is_template(&self, site: &Site, file: FileId) -> bool {
        self.build.is_template(&site.label(file))
    }
}
