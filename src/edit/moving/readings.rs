//! What a move does to a path in text that no renderer reads, such as a layout or a script.
//!
//! Nothing says where such a path starts. So it has several *readings*: from its own file, from the
//! file's address, from the root of a site, and from each folder above the file.

use super::published::PublishedSite;
use super::relocation::Relocation;
use crate::extract::markdown::Markdown;
use crate::extract::{Link, Role, Syntax};
use crate::generator::{Start, join};
use crate::model::{decode_path, readable};
use crate::project::Numbering;
use crate::resolve::{BaseUrl, Href, ParentSteps, respell};
use crate::site::{Entry, FileId, Site, split_name};

/// The files before and after a move, and the sites that are made of them.
pub(super) struct MovedTree<'a> {
    relocation: &'a Relocation<'a>,
    /// These may be listed from a folder above the site that is checked.
    pub old: &'a Site,
    pub new: &'a Site,
    /// The path of the checked site's root among those files, without a slash at the end.
    root: Vec<u8>,
    pub sites: Vec<PublishedSite>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StartingPoint {
    File,
    Address,
    /// The root of the site that the file belongs to.
    OwnSite,
    /// The same, for a path that lacks the site's sub-path.
    OwnSiteWithoutPrefix,
    /// The same, for a path that climbs and whose names are those of only one address.
    AboveSite,
    FolderAbove,
    OtherSite,
    /// The text is a URL of the site or of the repository.
    Url,
}

pub(super) struct PathReading<'a> {
    pub start: StartingPoint,
    /// `None` if the path names a file, and not an address.
    site: Option<&'a PublishedSite>,
    old_folder: Vec<u8>,
    new_folder: Vec<u8>,
    /// The beginning of the text that stands for the folder, such as `/blog/`, and the rest of it.
    lead: &'a str,
    rest: &'a str,
}

/// What becomes of a text that named something before the move.
#[derive(PartialEq, Eq)]
pub(super) enum FateAfterMove {
    StillWorks,
    /// `target` is what the text named. `new_text` names it after the move, if any text does.
    Breaks {
        target: String,
        new_text: Option<String>,
    },
}

impl<'a> MovedTree<'a> {
    pub(super) fn new(relocation: &'a Relocation<'a>, old: &'a Site, new: &'a Site) -> Self {
        let root = old.site_path_of(relocation.old.site().root()).unwrap_or_default();
        Self { sites: PublishedSite::all(relocation, &root), relocation, old, new, root }
    }

    /// The path that a file or folder has after the move.
    pub(super) fn path_after(&self, path: &[u8]) -> Vec<u8> {
        let moved = path.strip_prefix(&*self.root).and_then(|it| self.relocation.moved_path(it));
        moved.map_or_else(|| path.to_vec(), |moved| [&*self.root, &*moved].concat())
    }

    /// The site that publishes the file, or else the nearest one that is set up above it.
    pub(super) fn site_of(&self, file: &[u8]) -> Option<&PublishedSite> {
        let above = self.sites.iter().filter(|site| file.starts_with(&site.folder));
        (self.sites.iter().find(|site| site.old.address_of(file).is_some()))
            .or_else(|| above.max_by_key(|site| site.folder.len()))
    }

    /// The likeliest reading comes first. `file` is the old path of the file that holds the text.
    pub(super) fn readings<'r>(&'r self, file: &[u8], text: &'r str) -> Vec<PathReading<'r>> {
        let href = Href::split(text);
        if !href.origin.is_empty() {
            return self.readings_of_url(text);
        }
        let own_site = self.site_of(file);
        let mut readings = Vec::new();
        if href.is_path_relative() {
            let new_file = self.path_after(file);
            readings.push(PathReading::beside(StartingPoint::File, None, file, &new_file, text));
            if let Some(site) = own_site
                && let Some(old) = site.old.address_of(file)
                && let Some(new) = site.new.address_of(&new_file)
            {
                readings.push(PathReading::beside(
                    StartingPoint::Address,
                    own_site,
                    old,
                    new,
                    text,
                ));
            }
        }
        let lead = text.len() - text.trim_start_matches("../").trim_start_matches("./").len();
        let lead = lead + usize::from(text[lead..].starts_with('/'));
        if let Some(site) = own_site {
            readings.extend(PathReading::below_prefix(StartingPoint::OwnSite, site, text));
            let start = if text.starts_with("../") && site.old.has_one_ending_with(&text[lead..]) {
                StartingPoint::AboveSite
            } else {
                StartingPoint::OwnSiteWithoutPrefix
            };
            readings.push(PathReading::from_root(start, own_site, text, lead));
        }
        if text.starts_with("..") {
            return readings;
        }
        for end in (0..file.len()).rev().filter(|&at| file[at] == b'/') {
            let folder = &file[..=end];
            readings.push(PathReading {
                old_folder: folder.to_vec(),
                new_folder: self.path_after(folder),
                ..PathReading::from_root(StartingPoint::FolderAbove, None, text, lead)
            });
        }
        let others =
            self.sites.iter().filter(|it| own_site.is_none_or(|own| !std::ptr::eq(own, *it)));
        readings.extend(
            others.filter_map(|it| PathReading::below_prefix(StartingPoint::OtherSite, it, text)),
        );
        readings
    }

    fn readings_of_url<'r>(&'r self, url: &'r str) -> Vec<PathReading<'r>> {
        let href = Href::split(url);
        let Some((base_url, is_repository)) = self.base_of_url(url) else { return Vec::new() };
        let is_below = href.origin.split_once("//").map(|(_, host)| host) == base_url.host()
            && href.path.as_bytes().starts_with(base_url.prefix());
        if !is_below {
            return Vec::new();
        }
        let lead = href.origin.len() + base_url.prefix().len();
        if is_repository {
            return vec![PathReading::from_root(StartingPoint::Url, None, url, lead)];
        }
        let sites = self.sites.iter().filter(|site| site.prefix == base_url.prefix());
        sites
            .map(|site| PathReading::from_root(StartingPoint::Url, Some(site), url, lead))
            .collect()
    }

    /// The project's own address that the URL may begin with, and whether that is the repository's.
    fn base_of_url(&self, url: &str) -> Option<(&'a BaseUrl, bool)> {
        let old = self.relocation.old;
        if !old.is_markdown_only {
            return Some((&old.own.base_url, false));
        }
        // A whole URL leads to the same place from any page.
        match start_of_html_link(self.relocation, old.site().files().next()?, url)? {
            Start::On { public_url: Some(url), .. } => Some((url, false)),
            Start::On { server, .. } if matches!(server.numbering, Numbering::After(0)) => {
                Some((&server.base_url, true))
            }
            _ => None,
        }
    }

    /// `None` if the text named nothing in this reading.
    pub(super) fn fate(&self, reading: &PathReading<'_>) -> Option<FateAfterMove> {
        let path = decode_path(Href::split(reading.rest).path);
        let old_path = join(&reading.old_folder, &path)?;
        let new_path = join(&reading.new_folder, &path);
        let wanted = match reading.site {
            Some(site) => self.address_after(site, &old_path, new_path.as_deref())?,
            None => self.file_after(&old_path, new_path.as_deref())?,
        };
        if wanted.is_some() && wanted == new_path {
            return Some(FateAfterMove::StillWorks);
        }
        let new_text = wanted.map(|wanted| reading.text_for(&wanted));
        Some(FateAfterMove::Breaks { target: readable(&old_path).into_owned(), new_text })
    }

    /// Whether the text names a file or an address of the moved site, in this reading.
    pub(super) fn works_after(&self, reading: &PathReading<'_>) -> bool {
        let path = join(&reading.new_folder, &decode_path(Href::split(reading.rest).path));
        path.is_some_and(|path| match reading.site {
            Some(site) => site.new.source_at(&path).is_some(),
            None => self.new.find(&path).is_some(),
        })
    }

    /// The path that must stand in place of `old_path`. The outer `None` says that nothing was
    /// there, and the inner one that no path is known to do. The text now gives `new_path`.
    fn file_after(&self, old_path: &[u8], new_path: Option<&[u8]>) -> Option<Option<Vec<u8>>> {
        let wanted = self.path_after(old_path);
        if self.old.find(old_path).is_some() {
            return Some(Some(wanted));
        }
        // An import or an id leaves the extension out.
        let (folder, stem) = split_name(old_path);
        let Entry::Folder(folder_id) = self.old.find_folder(folder)? else { return None };
        let start = [stem, b"."].concat();
        let child = self.old.folder(folder_id).children_starting_with(&start).next();
        let name = child.filter(|child| !stem.is_empty() && child.entry.file().is_some())?.name();
        let still_named = new_path.map(|path| [path, &name[stem.len()..]].concat());
        let is_same = still_named == Some(self.path_after(&[folder, name].concat()));
        Some(new_path.filter(|_| is_same).map(<[u8]>::to_vec))
    }

    /// The same for an address.
    fn address_after(
        &self,
        site: &PublishedSite,
        old_path: &[u8],
        new_path: Option<&[u8]>,
    ) -> Option<Option<Vec<u8>>> {
        let unchanged = Some(new_path.map(<[u8]>::to_vec));
        let Some(source) = site.old.source_at(old_path) else {
            if !site.old.has_folder(old_path) {
                return None;
            }
            if site.new.has_folder(old_path) {
                return Some(Some(old_path.to_vec()));
            }
            return Some(site.folder_after(old_path, |source| self.path_after(source)));
        };
        let new_source = self.path_after(source);
        let now_served = new_path.and_then(|path| site.new.source_at(path));
        let is_still_served = new_path == Some(old_path)
            && (now_served.is_some() || self.is_redirected_by_host(old_path));
        if is_still_served || now_served == Some(&new_source) {
            return unchanged;
        }
        Some(site.address_like(old_path, source, &new_source))
    }

    fn is_redirected_by_host(&self, address: &[u8]) -> bool {
        let new = self.relocation.new;
        !new.is_markdown_only && new.own.has_file(address)
    }
}

/// Where the renderer of `page` would start a link that is written in HTML, before the move.
pub(super) fn start_of_html_link<'a>(
    relocation: &Relocation<'a>,
    page: FileId,
    href: &str,
) -> Option<Start<'a>> {
    let old = relocation.old;
    let link = Link { href: href.into(), span: 0..0, syntax: Syntax::Markup, role: Role::Click };
    Some(old.markdown.as_ref()?.start(&old.own, page, page, &Markdown::default(), &link))
}

impl<'a> PathReading<'a> {
    /// From the folder of a file or of an address.
    fn beside(
        start: StartingPoint,
        site: Option<&'a PublishedSite>,
        old: &[u8],
        new: &[u8],
        text: &'a str,
    ) -> Self {
        let old_folder = split_name(old).0.to_vec();
        let new_folder = split_name(new).0.to_vec();
        Self { start, site, old_folder, new_folder, lead: "", rest: text }
    }

    fn from_root(
        start: StartingPoint,
        site: Option<&'a PublishedSite>,
        text: &'a str,
        lead_length: usize,
    ) -> Self {
        let (lead, rest) = text.split_at_checked(lead_length).unwrap_or(("", text));
        Self { start, site, old_folder: b"/".to_vec(), new_folder: b"/".to_vec(), lead, rest }
    }

    fn below_prefix(start: StartingPoint, site: &'a PublishedSite, text: &'a str) -> Option<Self> {
        let is_below = text.as_bytes().starts_with(&site.prefix);
        is_below.then(|| Self::from_root(start, Some(site), text, site.prefix.len()))
    }

    fn text_for(&self, path: &[u8]) -> String {
        let rest = respell(self.rest, &self.new_folder, path, ParentSteps::Shortest);
        match rest.strip_prefix("./") {
            Some(below) if !self.lead.is_empty() => [self.lead, below].concat(),
            _ => [self.lead, &rest].concat(),
        }
    }
}
