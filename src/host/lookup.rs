//! The one routine that finds a file for a path, under any profile.

use super::profile::{Profile, Replies, Reply, UrlStyle, Winner};
use crate::site::{Entry, FileId, Folder, FolderId, Site, segments, split_name};

pub(super) enum Found {
    File(FileId),
    /// The host sends the browser to another spelling of the path, which serves the file.
    Moved(FileId, Vec<u8>),
    FolderWithoutIndex(FolderId),
    Opaque,
    Nothing,
}

impl Found {
    pub(super) fn file(&self) -> Option<FileId> {
        match *self {
            Self::File(file) | Self::Moved(file, _) => Some(file),
            _ => None,
        }
    }
}

pub(super) fn find(profile: &Profile, site: &Site, path: &[u8]) -> Found {
    match find_once(profile, site, path) {
        // A host does not redirect to a spelling that another file has taken.
        Found::Moved(file, to) if find_once(profile, site, &to).file() != Some(file) => {
            Found::File(file)
        }
        Found::Nothing if profile.merges_slashes && segments(path).any(is_dots) => {
            without_dots(path).map_or(Found::Nothing, |path| find(profile, site, &path))
        }
        found => found,
    }
}

fn is_dots(name: &[u8]) -> bool {
    name == b"." || name == b".."
}

/// A browser leaves `a%2F..%2Fb` alone, and a server resolves it once decoded, up to its root.
fn without_dots(path: &[u8]) -> Option<Vec<u8>> {
    let mut names = Vec::new();
    for name in segments(path) {
        match name {
            b"." => {}
            b".." => drop(names.pop()?),
            _ => names.push([b"/", name].concat()),
        }
    }
    let ends_in_folder = path.ends_with(b"/") || is_dots(split_name(path).1);
    Some([names.concat(), if ends_in_folder { vec![b'/'] } else { Vec::new() }].concat())
}

fn find_once(profile: &Profile, site: &Site, path: &[u8]) -> Found {
    if !profile.merges_slashes && path.windows(2).any(|pair| pair == b"//") {
        return Found::Nothing;
    }
    let bare = &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)];
    let slash = bare.len() < path.len();
    let (parent_path, name) = split_name(bare);
    let parent = match site.find_folder(parent_path) {
        Some(Entry::Folder(parent)) => site.folder(parent),
        Some(Entry::Opaque) => return Found::Opaque,
        Some(Entry::File(_)) | None => return Found::Nothing,
    };
    if name.is_empty() {
        return index(profile, parent)
            .map_or(Found::FolderWithoutIndex(FolderId::ROOT), Found::File);
    }
    let folder = match parent.child(name) {
        Some(Entry::Opaque) => return Found::Opaque,
        Some(Entry::File(file)) if !slash => return exact(profile, file, parent_path, name),
        Some(Entry::File(file)) if profile.ignores_slash_after_file => return Found::File(file),
        Some(Entry::Folder(folder)) => Some(folder),
        Some(Entry::File(_)) | None => None,
    };

    let reply = |file, replies: Replies| match if slash { replies.slash } else { replies.bare } {
        Reply::Miss => None,
        Reply::Serve => Some(Found::File(file)),
        Reply::Redirect => Some(Found::Moved(file, served_spelling(bare, replies))),
    };
    let as_folder = || reply(index(profile, site.folder(folder?))?, profile.folder);
    let as_page = || {
        let mut names = profile.extensions.iter().map(|ending| [name, ending.as_bytes()].concat());
        reply(names.find_map(|name| page(profile, parent, &name))?, profile.page)
    };
    let found = match profile.winner {
        Winner::AnyFolder if folder.is_some() => as_folder(),
        Winner::Page => as_page().or_else(as_folder),
        Winner::Spelling if !slash => as_page().or_else(as_folder),
        _ => as_folder().or_else(as_page),
    };
    found
        .or_else(|| page(profile, parent, name).filter(|_| !slash).map(Found::File))
        .or(folder.map(Found::FolderWithoutIndex))
        .unwrap_or(Found::Nothing)
}

fn exact(profile: &Profile, file: FileId, parent: &[u8], name: &[u8]) -> Found {
    let (stem, replies) = match name.strip_suffix(b".html") {
        Some(b"index") => (&b""[..], profile.folder),
        Some(stem) => (stem, profile.page),
        None => return Found::File(file),
    };
    if replies.exact != Reply::Redirect {
        return Found::File(file);
    }
    let path = [parent, stem].concat();
    Found::Moved(file, served_spelling(path.strip_suffix(b"/").unwrap_or(&path), replies))
}

fn served_spelling(bare: &[u8], replies: Replies) -> Vec<u8> {
    let keeps_bare = replies.bare == Reply::Serve && !bare.is_empty();
    [bare, if keeps_bare { b"" } else { b"/" }].concat()
}

/// The file of this name, or the one that is rendered into it.
fn page(profile: &Profile, folder: &Folder, name: &[u8]) -> Option<FileId> {
    folder.file(name).or_else(|| {
        let stem = name.strip_suffix(b".html").filter(|_| profile.renders_markdown)?;
        [&b".md"[..], b".markdown"].iter().find_map(|ending| folder.file(&[stem, ending].concat()))
    })
}

fn index(profile: &Profile, folder: &Folder) -> Option<FileId> {
    let named = profile.indexes.iter().find_map(|name| page(profile, folder, name.as_bytes()));
    named.or_else(|| folder.file(b"README.md").filter(|_| profile.renders_markdown)).or_else(|| {
        let mut others = folder.children_starting_with(b"index.").filter(|_| profile.any_index);
        others.find_map(|child| folder.file(child.name()).filter(|_| child.name() != b"index.css"))
    })
}

/// Where Vercel sends a path before it looks at rules or files, if anywhere.
pub(super) fn restyle(style: UrlStyle, path: &[u8]) -> Option<Vec<u8>> {
    let mut styled = path.to_vec();
    styled.dedup_by(|a, b| *a == b'/' && *b == b'/');
    let mut bare = styled.strip_suffix(b"/").unwrap_or(&styled);
    let mut slash = bare.len() < styled.len();
    if style.clean {
        let page = bare.strip_suffix(b".html").unwrap_or(bare);
        let page = page.strip_suffix(b"/index").unwrap_or(page);
        slash &= page.len() == bare.len();
        bare = page;
    }
    if let Some(wanted) = style.trailing_slash.filter(|_| !bare.starts_with(b"/.well-known")) {
        slash = wanted && !split_name(bare).1.contains(&b'.');
    }
    let styled = [bare, if slash || bare.is_empty() { b"/" } else { b"" }].concat();
    (styled != path).then_some(styled)
}
