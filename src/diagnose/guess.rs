//! What a link to a missing target may have meant. With two good candidates, nothing is offered.

use super::spelling::near_spellings;
use crate::extract::Role;
use crate::host::Answer;
use crate::links::LinkRequest;
use crate::model::{Clue, readable};
use crate::project::Server;
use crate::resolve::{Href, decode_path};
use crate::site::{Child, Entry, FolderId, PAGE_EXTENSIONS, segments, split_name};

/// A name that more folders than this have, such as `cover.png`, says nothing about a move.
const COMMON_NAME: usize = 16;

/// Files of one kind can stand in for each other.
const KINDS: [&[&str]; 2] =
    [PAGE_EXTENSIONS, &["png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "bmp"]];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    /// There is no other reading.
    Certain,
    /// The same name, written in another way.
    Form,
    Extension,
    /// Git knows where the file went.
    Renamed,
    Moved,
    Spelling,
}

pub(super) struct Guess {
    pub path: Vec<u8>,
    pub reason: Reason,
    pub clue: Option<Clue>,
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

pub(super) fn from_path(server: &Server, path: &[u8]) -> Option<Guess> {
    let guess = |reason, path| Guess { path, reason, clue: None };
    other_form(server, path)
        .or_else(|| Some(guess(Reason::Extension, other_extension(server, path)?)))
        .or_else(|| Some(guess(Reason::Moved, moved(server, path)?)))
        .or_else(|| Some(guess(Reason::Spelling, near_spelling(server, path)?)))
}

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
        (text.replace("//", "/").into_bytes(), Some(Clue::DoubledSlash)),
        (text.replace('\\', "/").into_bytes(), Some(Clue::EncodedBackslash)),
        (decode_path(&text), Some(Clue::EncodedTwice)),
        (text.replace('+', " ").into_bytes(), Some(Clue::PlusForSpace)),
        (text.trim_end().into(), Some(Clue::TrailingSpace)),
    ];
    // A host that drops `.html` would answer `/a.html.html` too.
    let is_sensible = |form: &[u8]| form != path && !form.ends_with(b".html.html");
    let (path, clue) =
        forms.into_iter().find(|(form, _)| is_sensible(form) && server.has_file(form))?;
    Some(Guess { path, reason: Reason::Form, clue })
}

/// For a site that was built for `/blog/` and is checked at `/`.
pub(super) fn sub_path(server: &Server, ask: &LinkRequest<'_>, path: &[u8]) -> Option<Clue> {
    if server.base_url.has_origin() || server.base_url.prefix() != b"/" {
        return None;
    }
    let (prefix, rest) = path.split_at(memchr::memchr_iter(b'/', path).nth(1)?);
    let fits = !Href::split(ask.href).is_path_relative()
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
        kind_of(ending) == Some(kind) && (kind != 0 || crate::site::Format::of(other).is_page())
    });
    let as_folder = (kind == 0).then(|| [folder_path, stem, b"/"].concat());
    let candidates = files.map(|other| [folder_path, other].concat()).chain(as_folder);
    only(candidates.filter(|candidate| server.has_file(candidate)))
}

fn moved(server: &Server, path: &[u8]) -> Option<Vec<u8>> {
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
    candidates.retain(|candidate| server.has_file(candidate) && !is_other_edition(candidate, path));
    let shared_tail = |candidate: &[u8]| {
        segments(candidate).rev().zip(segments(path).rev()).take_while(|(a, b)| a == b).count()
    };
    let best = candidates.iter().map(|candidate| shared_tail(candidate)).max()?;
    only(candidates.into_iter().filter(|candidate| shared_tail(candidate) == best))
}

/// One typo in the first name that is missing.
fn near_spelling(server: &Server, path: &[u8]) -> Option<Vec<u8>> {
    let site = &server.site;
    let mut folder = site.folder(FolderId::ROOT);
    let mut start = 1;
    for name in path[1..].split(|&byte| byte == b'/') {
        let end = start + name.len();
        if let Some(Entry::Folder(inner)) = folder.child(name) {
            (folder, start) = (site.folder(inner), end + 1);
            continue;
        }
        // A name that the site has elsewhere is no misspelling.
        if site.folders_holding(name).next().is_some() {
            return None;
        }
        let mut names =
            near_spellings(&folder.children, Child::name, name, split_extension(name).0.len());
        // A typo in the extension gives a file of another kind: `.c` is not `.h`.
        let same_kind = |other: &[u8]| {
            let (old, new) = (split_extension(name).1, split_extension(other).1);
            old == new || kind_of(new).is_some() && kind_of(old).is_none() && old.len() > 2
        };
        names.retain(|other| same_kind(other));
        if server.host.has_clean_urls() && end == path.len() {
            let page = [name, b".html"].concat();
            let pages = near_spellings(&folder.children, Child::name, &page, name.len());
            names.extend(pages.into_iter().filter_map(|page| page.strip_suffix(b".html")));
        }
        let candidates =
            names.into_iter().map(|other| [&path[..start], other, &path[end..]].concat());
        return only(candidates.filter(|candidate| server.has_file(candidate)));
    }
    None
}

/// Whether `href` would lead to a file from where the link stands.
pub(super) fn would_work(ask: &LinkRequest<'_>, href: &str) -> bool {
    matches!(ask.from.server.follow(&ask.from.base, href), Some(Answer::File(_)))
}

/// The whole link, for a name such as `c#.html` that a browser cuts short.
pub(super) fn with_encoded_hash(ask: &LinkRequest<'_>, fragment: &str) -> Option<String> {
    Some([ask.href, "%23", fragment.strip_prefix('#')?].concat())
        .filter(|href| would_work(ask, href))
}

/// A clue and a whole replacement, from how the link is written.
pub(super) fn from_link(ask: &LinkRequest<'_>) -> Option<(Clue, String)> {
    if ask.href.contains('?') {
        let encoded = ask.href.replacen('?', "%3F", 1);
        if would_work(ask, &encoded) {
            return Some((Clue::RawQuestionMark, encoded));
        }
    }
    let href = Href::split(ask.href);
    if !href.is_path_relative() || ask.role == Role::Import && crate::resolve::is_bare(ask.href) {
        return None;
    }
    let first = href.path.split('/').next()?;
    if ask.role == Role::Click && first == href.path && is_mail_address(first) {
        return Some((Clue::LacksMailto, format!("mailto:{}", ask.href)));
    }
    if matches!(first, "http" | "https") && href.path[first.len()..].starts_with("//") {
        return Some((Clue::LacksColon, ask.href.replacen("//", "://", 1)));
    }
    if is_domain(first) {
        return Some((Clue::LacksScheme, format!("https://{}", ask.href)));
    }
    // Nearly every folder has an index page, so finding one proves nothing.
    let mut names = href.path.split('/').filter(|name| !matches!(*name, "" | "." | ".."));
    names.find(|name| !name.starts_with("index."))?;
    let plain = ask.href.strip_prefix("./").unwrap_or(ask.href);
    let more = (Clue::ClimbsTooLittle, format!("../{plain}"));
    let dot = if ask.role == Role::Import && !plain.starts_with("../../") { "./" } else { "" };
    let fewer = plain.strip_prefix("../").map(|rest| (Clue::ClimbsTooFar, [dot, rest].concat()));
    only([more].into_iter().chain(fewer).filter(|(_, href)| would_work(ask, href)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_neither_a_domain_nor_a_mail_address() {
        assert!(is_domain("www.shop.cz") && is_domain("docs.rust-lang.org"));
        assert!(!is_domain("www.html") && !is_domain("notes.md") && !is_domain("a_b.com"));
        assert!(is_mail_address("jo@shop.cz") && !is_mail_address("logo@2x.png"));
    }

    #[test]
    fn a_translation_or_a_version_is_no_move() {
        assert!(is_other_edition(b"/en/a.html", b"/pt-br/a.html"));
        assert!(is_other_edition(b"/docs/1.2/a.html", b"/docs/v2.0/a.html"));
        assert!(!is_other_edition(b"/old/a.html", b"/en/a.html"));
        assert!(!is_other_edition(b"/en/a.html", b"/de/guide/a.html"));
    }
}
