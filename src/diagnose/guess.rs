//! What a link to a missing target may have meant. With two good candidates, nothing is offered.

use std::sync::{Arc, Mutex, PoisonError};

use super::edition::are_different_editions;
use super::spelling::TypoFinder;
use crate::extract::Role;
use crate::host::Answer;
use crate::links::LinkRequest;
use crate::model::{Clue, readable};
use crate::project::Server;
use crate::resolve::{Href, decode_path};
use crate::site::{Child, Entry, Folder, FolderId, PAGE_EXTENSIONS, segments, split_name};

/// A name that more folders than this have, such as `cover.png`, says nothing about a move.
const COMMON_NAME: usize = 16;

const IMAGE_EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "bmp"];

/// Files of one kind can stand in for each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FileKind {
    Page,
    Image,
}

/// Why a guess fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum GuessBasis {
    /// Exactly one path differs only in letter case or normal form.
    Certain,
    /// The same name, written in another way.
    Form,
    /// The same stem, with another extension.
    Extension,
    /// Git knows where the file went.
    Renamed,
    /// The same name, in another folder.
    Moved,
    /// One letter differs.
    Spelling,
}

pub(super) struct Guess {
    pub path: Vec<u8>,
    pub basis: GuessBasis,
    pub clue: Option<Clue>,
}

impl Guess {
    pub(super) fn new(basis: GuessBasis, path: Vec<u8>) -> Self {
        Self { path, basis, clue: None }
    }
}

/// A finder for each folder in which a name has missed, by the folder's address in memory.
#[derive(Default)]
pub(super) struct FolderTypos(Mutex<foldhash::HashMap<usize, Arc<TypoFinder>>>);

impl FolderTypos {
    fn of(&self, folder: &Folder) -> Arc<TypoFinder> {
        let mut finders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(finders.entry(std::ptr::from_ref(folder).addr()).or_default())
    }
}

/// `None` unless there is exactly one candidate.
fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    let first = candidates.next()?;
    candidates.next().is_none().then_some(first)
}

fn split_extension(name: &[u8]) -> (&[u8], &[u8]) {
    match name.iter().rposition(|&byte| byte == b'.') {
        Some(dot) if dot > 0 => (&name[..dot], &name[dot + 1..]),
        _ => (name, b""),
    }
}

fn kind_of(extension: &[u8]) -> Option<FileKind> {
    let extension = readable(extension).to_ascii_lowercase();
    if PAGE_EXTENSIONS.contains(&extension.as_str()) {
        return Some(FileKind::Page);
    }
    IMAGE_EXTENSIONS.contains(&extension.as_str()).then_some(FileKind::Image)
}

/// The likeliest guess for a site path at which nothing is served.
pub(super) fn from_path(server: &Server, path: &[u8], typos: &FolderTypos) -> Option<Guess> {
    other_form(server, path)
        .or_else(|| Some(Guess::new(GuessBasis::Extension, other_extension(server, path)?)))
        .or_else(|| Some(Guess::new(GuessBasis::Moved, in_other_folder(server, path)?)))
        .or_else(|| Some(Guess::new(GuessBasis::Spelling, without_typo(server, path, typos)?)))
}

/// The same path without a slip in how it is written, such as a stray slash.
pub(super) fn other_form(server: &Server, path: &[u8]) -> Option<Guess> {
    let bare = path.strip_suffix(b"/").unwrap_or(path);
    let text = readable(path);
    let forms = [
        (bare.to_vec(), Some(Clue::SlashTooMany)),
        (
            [bare, b".html"].concat(),
            server.host.clean_url_advice(bare.len() < path.len()).map(Clue::CleanUrls),
        ),
        ([bare, b".htm"].concat(), None),
        ([bare, b".md"].concat(), None),
        ([bare, b".mdx"].concat(), None),
        (text.replace("//", "/").into_bytes(), Some(Clue::DoubledSlash)),
        (text.replace('\\', "/").into_bytes(), Some(Clue::EncodedBackslash)),
        (decode_path(&text), Some(Clue::EncodedTwice)),
        (text.replace('+', " ").into_bytes(), Some(Clue::PlusForSpace)),
        (text.trim_end().into(), Some(Clue::TrailingSpace)),
    ];
    // A host that drops `.html` would answer `/a.html.html` too.
    let (path, clue) = forms.into_iter().find(|(form, _)| {
        form != path && !form.ends_with(b".html.html") && server.has_file(form)
    })?;
    Some(Guess { path, basis: GuessBasis::Form, clue })
}

/// For a site that was built for `/blog/` and is checked at `/`.
pub(super) fn sub_path(server: &Server, request: &LinkRequest<'_>, path: &[u8]) -> Option<Clue> {
    if server.base_url.has_origin() || server.base_url.prefix() != b"/" {
        return None;
    }
    let (prefix, rest) = path.split_at(memchr::memchr_iter(b'/', path).nth(1)?);
    let fits = !Href::split(request.href).is_path_relative()
        && !matches!(rest, b"/" | b"/index.html")
        && server.site.find(prefix).is_none()
        && server.has_file(rest);
    fits.then(|| Clue::SubPath(format!("{}/", readable(prefix))))
}

fn other_extension(server: &Server, path: &[u8]) -> Option<Vec<u8>> {
    let (folder_path, name) = split_name(path);
    let (stem, extension) = split_extension(name);
    let kind = kind_of(extension)?;
    let Entry::Folder(folder) = server.site.find(folder_path)? else { return None };
    let folder = server.site.folder(folder);
    let with_dot = [stem, b"."].concat();
    let files = folder.children_starting_with(&with_dot).map(Child::name).filter(|other| {
        let ending = &other[with_dot.len()..];
        kind_of(ending) == Some(kind)
            && (kind != FileKind::Page || crate::site::Format::of(other).is_page())
    });
    let as_folder = (kind == FileKind::Page).then(|| [folder_path, stem, b"/"].concat());
    let candidates = files.map(|other| [folder_path, other].concat()).chain(as_folder);
    only(candidates.filter(|candidate| server.has_file(candidate)))
}

/// The one file of the same name elsewhere. The more of the folders' names it keeps, the better.
fn in_other_folder(server: &Server, path: &[u8]) -> Option<Vec<u8>> {
    // An index page goes by the name of its folder.
    let (parent, name) = split_name(path);
    let named = if name.is_empty() || split_extension(name).0 == b"index" { parent } else { path };
    let (old_folder, name) = split_name(named.strip_suffix(b"/").unwrap_or(named));
    let tail = &path[old_folder.len()..];

    let page = [name, b".html"].concat();
    let folders = server.site.folders_holding(name).chain(server.site.folders_holding(&page));
    let folders: Vec<_> = folders.take(COMMON_NAME + 1).collect();
    if folders.len() > COMMON_NAME {
        return None;
    }
    let mut candidates: Vec<_> =
        folders.iter().map(|folder| [&folder.path, tail].concat()).collect();
    candidates.sort_unstable();
    candidates.dedup();
    candidates
        .retain(|candidate| server.has_file(candidate) && !are_different_editions(candidate, path));
    let best = candidates.iter().map(|candidate| shared_last_names(candidate, path)).max()?;
    only(candidates.into_iter().filter(|candidate| shared_last_names(candidate, path) == best))
}

fn shared_last_names(first: &[u8], second: &[u8]) -> usize {
    segments(first).rev().zip(segments(second).rev()).take_while(|(a, b)| a == b).count()
}

/// A typo in the extension may give a file of another kind: `.c` is not `.h`, but `.htlm` is `.html`.
fn keeps_kind(typed: &[u8], name: &[u8]) -> bool {
    let typed = split_extension(typed).1;
    let real = split_extension(name).1;
    typed == real || kind_of(real).is_some() && kind_of(typed).is_none() && typed.len() > 2
}

/// One typo in the first name that is missing.
fn without_typo(server: &Server, path: &[u8], typos: &FolderTypos) -> Option<Vec<u8>> {
    let site = &server.site;
    let mut folder = site.folder(FolderId::ROOT);
    let mut start = 1;
    for name in path[1..].split(|&byte| byte == b'/') {
        let end = start + name.len();
        if let Some(Entry::Folder(inner)) = folder.child(name) {
            folder = site.folder(inner);
            start = end + 1;
            continue;
        }
        // A name that the site has elsewhere is no misspelling.
        if site.folders_holding(name).next().is_some() {
            return None;
        }
        let typos = typos.of(folder);
        let mut names =
            typos.likely_typos(&folder.children, Child::name, name, split_extension(name).0.len());
        names.retain(|other| keeps_kind(name, other));
        if server.host.has_clean_urls() && end == path.len() {
            let page = [name, b".html"].concat();
            let pages = typos.likely_typos(&folder.children, Child::name, &page, name.len());
            names.extend(pages.into_iter().filter_map(|page| page.strip_suffix(b".html")));
        }
        let candidates =
            names.into_iter().map(|other| [&path[..start], other, &path[end..]].concat());
        return only(candidates.filter(|candidate| server.has_file(candidate)));
    }
    None
}

/// Whether `href` would lead to a file from where the link stands.
pub(super) fn would_work(request: &LinkRequest<'_>, href: &str) -> bool {
    matches!(request.from.server.follow(&request.from.base, href), Some(Answer::File(_)))
}

/// The whole link, for a name such as `c#.html` that a browser cuts short.
pub(super) fn with_encoded_hash(request: &LinkRequest<'_>, fragment: &str) -> Option<String> {
    Some([request.href, "%23", fragment.strip_prefix('#')?].concat())
        .filter(|href| would_work(request, href))
}

/// A clue and a whole replacement, from how the link is written.
pub(super) fn from_link(request: &LinkRequest<'_>) -> Option<(Clue, String)> {
    if request.href.contains('?') {
        let encoded = request.href.replacen('?', "%3F", 1);
        if would_work(request, &encoded) {
            return Some((Clue::RawQuestionMark, encoded));
        }
    }
    let href = Href::split(request.href);
    if !href.is_path_relative()
        || request.role == Role::Import && crate::resolve::is_bare(request.href)
    {
        return None;
    }
    let first = href.path.split('/').next()?;
    if request.role == Role::Click && first == href.path && is_mail_address(first) {
        return Some((Clue::LacksMailto, format!("mailto:{}", request.href)));
    }
    if matches!(first, "http" | "https") && href.path[first.len()..].starts_with("//") {
        return Some((Clue::LacksColon, request.href.replacen("//", "://", 1)));
    }
    if is_domain(first) {
        return Some((Clue::LacksScheme, format!("https://{}", request.href)));
    }
    // Nearly every folder has an index page, so finding one proves nothing.
    let mut names = href.path.split('/').filter(|name| !matches!(*name, "" | "." | ".."));
    names.find(|name| !name.starts_with("index."))?;
    let plain = request.href.strip_prefix("./").unwrap_or(request.href);
    let more = (Clue::ClimbsTooLittle, format!("../{plain}"));
    let dot = if request.needs_leading_dot() && !plain.starts_with("../../") { "./" } else { "" };
    let fewer = plain.strip_prefix("../").map(|rest| (Clue::ClimbsTooFar, [dot, rest].concat()));
    only([more].into_iter().chain(fewer).filter(|(_, href)| would_work(request, href)))
}

fn is_domain_label(label: &str) -> bool {
    !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-')
}

fn is_host_name(text: &str) -> bool {
    let top = text.rsplit_once('.').map_or("", |(_, top)| top);
    let is_file =
        kind_of(top.as_bytes()).is_some() || ["pdf", "css", "js", "txt", "zip"].contains(&top);
    text.split('.').all(is_domain_label)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_neither_a_domain_nor_a_mail_address() {
        assert!(is_domain("www.shop.cz") && is_domain("docs.rust-lang.org"));
        assert!(!is_domain("www.html") && !is_domain("notes.md") && !is_domain("a_b.com"));
        assert!(is_mail_address("jo@shop.cz") && !is_mail_address("logo@2x.png"));
    }
}
