//! What a link to a missing target may have meant. With two good candidates, nothing is offered.

use foldhash::HashMap;

use super::spelling::near_spellings;
use super::{Judge, Query};
use crate::extract::Role;
use crate::host::{Answer, HostName};
use crate::model::readable;
use crate::resolve::{Href, decode_path};
use crate::site::{Child, Entry, Folder, FolderId, PAGE_EXTENSIONS, Site, segments, split_name};

/// A name that more folders than this have, such as `cover.png`, says nothing about a move.
const COMMON_NAME: usize = 16;

/// Files of one kind can stand in for each other.
const KINDS: [&[&str]; 2] =
    [PAGE_EXTENSIONS, &["png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "bmp"]];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    /// The same name, written in another way.
    Form,
    Extension,
    Moved,
    Spelling,
}

pub(super) struct Guess {
    pub path: Vec<u8>,
    pub reason: Reason,
    pub hint: Option<String>,
}

/// For each name, the folders that have a child of that name.
pub(super) struct NameIndex<'a>(HashMap<&'a [u8], Vec<&'a Folder>>);

impl<'a> NameIndex<'a> {
    fn new(site: &'a Site) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::default();
        for folder in site.folders() {
            for child in &folder.children {
                index.entry(child.name()).or_default().push(folder);
            }
        }
        Self(index)
    }
}

fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}

fn split_extension(name: &[u8]) -> (&[u8], &[u8]) {
    match name.iter().rposition(|&byte| byte == b'.') {
        Some(dot) if dot > 0 => (&name[..dot], &name[dot + 1..]),
        _ => (name, b""),
    }
}

fn kind_of(extension: &[u8]) -> Option<usize> {
    KINDS
        .iter()
        .position(|kind| kind.iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes())))
}

impl Judge<'_> {
    fn has_file(&self, path: &[u8]) -> bool {
        matches!(self.deployment.request(path, "").answer, Answer::File(_))
    }

    pub(super) fn guess_from_path(&self, path: &[u8]) -> Option<Guess> {
        let guess = |reason, path| Guess { path, reason, hint: None };
        self.guess_form(path)
            .or_else(|| Some(guess(Reason::Extension, self.other_extension(path)?)))
            .or_else(|| Some(guess(Reason::Moved, self.moved(path)?)))
            .or_else(|| Some(guess(Reason::Spelling, self.near_spelling(path)?)))
    }

    pub(super) fn guess_form(&self, path: &[u8]) -> Option<Guess> {
        let bare = path.strip_suffix(b"/").unwrap_or(path);
        let text = readable(path);
        let host = &self.deployment.host;
        let clean_urls = (!host.has_clean_urls()).then_some(match (host.name, bare.len() < path.len()) {
            (HostName::Vercel | HostName::Firebase, _) => "it would be served with `cleanUrls`",
            (_, true) => "if your host has clean URLs, pass `--host netlify` or `--host cloudflare-pages`",
            (_, false) => "if your host has clean URLs, pass `--host github-pages`, `--host netlify` or the like",
        });
        let forms = [
            (bare.to_vec(), Some("it has a slash too many")),
            ([bare, b".html"].concat(), clean_urls),
            ([bare, b".htm"].concat(), None),
            (text.replace("//", "/").into_bytes(), Some("this host does not merge slashes")),
            (text.replace('\\', "/").into_bytes(), Some("`%5C` is no slash")),
            (decode_path(&text), Some("it is percent-encoded twice")),
            (text.replace('+', " ").into_bytes(), Some("in a path, `+` is no space")),
            (text.trim_end().into(), Some("it ends with a space")),
        ];
        let (path, hint) =
            forms.into_iter().find(|(form, _)| form != path && self.has_file(form))?;
        Some(Guess { path, reason: Reason::Form, hint: hint.map(str::to_owned) })
    }

    /// A site that was built for `/blog/` and is checked at `/`.
    pub(super) fn base_url_hint(&self, link: &Query<'_>, path: &[u8]) -> Option<String> {
        let deployment = self.deployment;
        if deployment.base_url_given
            || deployment.base_url.has_origin()
            || deployment.base_url.prefix() != b"/"
        {
            return None;
        }
        let (prefix, rest) = path.split_at(memchr::memchr_iter(b'/', path).nth(1)?);
        let fits = !Href::split(link.href).is_path_relative()
            && !matches!(rest, b"/" | b"/index.html")
            && deployment.site.find(prefix).is_none()
            && self.has_file(rest);
        fits.then(|| {
            format!("if the site is served under {0}/, pass `--base-url {0}/`", readable(prefix))
        })
    }

    fn other_extension(&self, path: &[u8]) -> Option<Vec<u8>> {
        let (folder_path, name) = split_name(path);
        let (stem, extension) = split_extension(name);
        let kind = kind_of(extension)?;
        let Entry::Folder(folder) = self.deployment.site.find(folder_path)? else { return None };
        let folder = self.deployment.site.folder(folder);
        let with_dot = [stem, b"."].concat();
        let files = folder.children_starting_with(&with_dot).map(Child::name).filter(|other| {
            let ending = &other[with_dot.len()..];
            kind_of(ending) == Some(kind) && (kind != 0 || crate::site::Format::of(other).is_page())
        });
        let as_folder = (kind == 0).then(|| [folder_path, stem, b"/"].concat());
        let candidates = files.map(|other| [folder_path, other].concat()).chain(as_folder);
        only(candidates.filter(|candidate| self.has_file(candidate)))
    }

    fn folders_with(&self, name: &[u8]) -> &[&Folder] {
        let index = self.names.get_or_init(|| NameIndex::new(&self.deployment.site));
        index.0.get(name).map_or(&[], Vec::as_slice)
    }

    fn moved(&self, path: &[u8]) -> Option<Vec<u8>> {
        // An index page goes by the name of its folder.
        let (parent, name) = split_name(path);
        let named =
            if name.is_empty() || split_extension(name).0 == b"index" { parent } else { path };
        let (old_folder, name) = split_name(named.strip_suffix(b"/").unwrap_or(named));
        let tail = &path[old_folder.len()..];

        let folders = |name: &[u8]| self.folders_with(name);
        let folders = [folders(name), folders(&[name, b".html"].concat())];
        if folders[0].len() + folders[1].len() > COMMON_NAME {
            return None;
        }
        let mut candidates: Vec<_> =
            folders.concat().iter().map(|folder| [&folder.path, tail].concat()).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
            .retain(|candidate| self.has_file(candidate) && !is_other_edition(candidate, path));
        let shared_tail = |candidate: &[u8]| {
            segments(candidate).rev().zip(segments(path).rev()).take_while(|(a, b)| a == b).count()
        };
        let best = candidates.iter().map(|candidate| shared_tail(candidate)).max()?;
        only(candidates.into_iter().filter(|candidate| shared_tail(candidate) == best))
    }

    /// One slip in the first name that is missing.
    fn near_spelling(&self, path: &[u8]) -> Option<Vec<u8>> {
        let site = &self.deployment.site;
        let mut folder = site.folder(FolderId::ROOT);
        let mut start = 1;
        for name in path[1..].split(|&byte| byte == b'/') {
            let end = start + name.len();
            if let Some(Entry::Folder(inner)) = folder.child(name) {
                (folder, start) = (site.folder(inner), end + 1);
                continue;
            }
            // A name that the site has elsewhere is no misspelling.
            if !self.folders_with(name).is_empty() {
                return None;
            }
            let mut names =
                near_spellings(&folder.children, Child::name, name, split_extension(name).0.len());
            // A slip in the extension gives a file of another kind: `.c` is not `.h`.
            let same_kind = |other: &[u8]| {
                let (old, new) = (split_extension(name).1, split_extension(other).1);
                old == new || kind_of(new).is_some() && kind_of(old).is_none() && old.len() > 2
            };
            names.retain(|other| same_kind(other));
            if self.deployment.host.has_clean_urls() && end == path.len() {
                let page = [name, b".html"].concat();
                let pages = near_spellings(&folder.children, Child::name, &page, name.len());
                names.extend(pages.into_iter().filter_map(|page| page.strip_suffix(b".html")));
            }
            let candidates =
                names.into_iter().map(|other| [&path[..start], other, &path[end..]].concat());
            return only(candidates.filter(|candidate| self.has_file(candidate)));
        }
        None
    }

    /// For a name such as `c#.html`, which a browser cuts short. A hint and a whole replacement.
    pub(crate) fn guess_from_fragment(
        &self,
        link: &Query<'_>,
        fragment: &str,
    ) -> Option<(&'static str, String)> {
        let encoded = [link.href, "%23", fragment.strip_prefix('#')?].concat();
        let fits = self.deployment.leads_to_file(link.base, &encoded);
        fits.then_some(("in a name, `#` is written `%23`", encoded))
    }

    /// A hint and a whole replacement, from how the link is written.
    pub(super) fn guess_from_link(&self, link: &Query<'_>) -> Option<(&'static str, String)> {
        if link.href.contains('?') {
            let encoded = link.href.replacen('?', "%3F", 1);
            if self.deployment.leads_to_file(link.base, &encoded) {
                return Some(("in a name, `?` is written `%3F`", encoded));
            }
        }
        let href = Href::split(link.href);
        if !href.is_path_relative() {
            return None;
        }
        let first = href.path.split('/').next()?;
        if link.role == Role::Click && first == href.path && is_mail_address(first) {
            return Some(("it lacks `mailto:`", format!("mailto:{}", link.href)));
        }
        if matches!(first, "http" | "https") && href.path[first.len()..].starts_with("//") {
            return Some(("it lacks a colon", link.href.replacen("//", "://", 1)));
        }
        if is_domain(first) {
            return Some(("it lacks `https://`", format!("https://{}", link.href)));
        }
        // Nearly every folder has an index page, so finding one proves nothing.
        let names = href.path.split('/').filter(|name| !matches!(*name, "" | "." | ".."));
        names.into_iter().find(|name| !name.starts_with("index."))?;
        let plain = link.href.strip_prefix("./").unwrap_or(link.href);
        let more = ("it has one `../` too few", format!("../{plain}"));
        let fewer =
            plain.strip_prefix("../").map(|rest| ("it has one `../` too many", rest.to_owned()));
        only(
            [more]
                .into_iter()
                .chain(fewer)
                .filter(|(_, href)| self.deployment.leads_to_file(link.base, href)),
        )
    }
}

/// The same page in another language or version has not moved there.
fn is_other_edition(a: &[u8], b: &[u8]) -> bool {
    let names_edition = |name: &[u8]| {
        let code = name.split(|byte| b"-_".contains(byte)).next().unwrap_or(name);
        let is_language = code.len() == 2 && code.iter().all(u8::is_ascii_lowercase);
        is_language || name.contains(&b'.') && name.iter().any(u8::is_ascii_digit)
    };
    let differing = only(segments(a).zip(segments(b)).filter(|(a, b)| a != b));
    segments(a).count() == segments(b).count()
        && differing.is_some_and(|(a, b)| names_edition(a) && names_edition(b))
}

fn is_host_name(text: &str) -> bool {
    let is_label =
        |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    let top = text.rsplit_once('.').map_or("", |(_, top)| top);
    let is_file =
        kind_of(top.as_bytes()).is_some() || ["pdf", "css", "js", "txt", "zip"].contains(&top);
    text.split('.').all(is_label)
        && top.len() > 1
        && top.chars().all(char::is_alphabetic)
        && !is_file
}

fn is_mail_address(text: &str) -> bool {
    text.split_once('@').is_some_and(|(user, domain)| !user.is_empty() && is_host_name(domain))
}

fn is_domain(text: &str) -> bool {
    let endings = [".com", ".org", ".net", ".edu", ".gov", ".io", ".dev", ".eu", ".uk"];
    is_host_name(text)
        && (text.starts_with("www.") || endings.iter().any(|ending| text.ends_with(ending)))
}
