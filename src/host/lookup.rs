//! The one routine that finds a file for a path, under any profile.

use super::profile::{Handling, Profile, Spellings, Winner};
use crate::site::{Entry, FileId, Folder, FolderId, Site, segments, split_name};

/// What the files hold for a path, before rules and before asking what is published.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum FileLookup {
    File(FileId),
    /// The host sends the browser to another spelling of the path, which serves the file.
    Moved(FileId, Vec<u8>),
    FolderWithoutIndex(FolderId),
    Opaque,
    Nothing,
}

impl FileLookup {
    pub(super) fn file(&self) -> Option<FileId> {
        match *self {
            Self::File(file) | Self::Moved(file, _) => Some(file),
            _ => None,
        }
    }
}

pub(super) fn find(profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
    match find_once(profile, site, path) {
        // Most hosts do not redirect to a spelling that another file has taken.
        FileLookup::Moved(file, to)
            if !profile.redirects_to_taken_spellings
                && find_once(profile, site, &to).file() != Some(file) =>
        {
            FileLookup::File(file)
        }
        FileLookup::Nothing if profile.merges_slashes && segments(path).any(is_dots) => {
            without_dots(path).map_or(FileLookup::Nothing, |path| find(profile, site, &path))
        }
        found => found,
    }
}

/// The same, but a miss with one of `endings` is sent on to the page that is there without it.
pub(super) fn find_without_ending(
    profile: &Profile,
    site: &Site,
    path: &[u8],
    endings: &[&str],
) -> FileLookup {
    let found = find(profile, site, path);
    let bare = endings.iter().find_map(|ending| path.strip_suffix(ending.as_bytes()));
    let Some(bare) = bare.filter(|_| found == FileLookup::Nothing) else { return found };
    let bare_name = split_name(bare).1;
    match find(profile, site, bare) {
        FileLookup::File(file) if site.name(file) != bare_name => {
            FileLookup::Moved(file, bare.to_vec())
        }
        FileLookup::Moved(file, to) if site.name(file) != bare_name => FileLookup::Moved(file, to),
        _ => found,
    }
}

fn is_dots(name: &[u8]) -> bool {
    name == b"." || name == b".."
}

/// A browser leaves `a%2F..%2Fb` alone, and a server resolves it once decoded, up to its root.
pub(super) fn without_dots(path: &[u8]) -> Option<Vec<u8>> {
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

fn find_once(profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
    if !profile.merges_slashes && path.windows(2).any(|pair| pair == b"//") {
        return FileLookup::Nothing;
    }
    let bare = &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)];
    let slash = bare.len() < path.len();
    let (parent_path, name) = split_name(bare);
    let parent = match site.find_folder(parent_path) {
        Some(Entry::Folder(parent)) => site.folder(parent),
        Some(Entry::Opaque) => return FileLookup::Opaque,
        Some(Entry::File(_)) | None => return FileLookup::Nothing,
    };
    if name.is_empty() {
        return index(profile, parent)
            .map_or(FileLookup::FolderWithoutIndex(FolderId::ROOT), FileLookup::File);
    }
    let folder = match parent.child(name) {
        Some(Entry::Opaque) => return FileLookup::Opaque,
        Some(Entry::File(file)) if !slash => return exact(profile, file, parent_path, name),
        Some(Entry::File(file)) if profile.ignores_slash_after_file => {
            return FileLookup::File(file);
        }
        Some(Entry::Folder(folder)) => Some(folder),
        Some(Entry::File(_)) | None => None,
    };

    let request = NameRequest { profile, site, parent, folder, bare, has_slash: slash };
    let found = match profile.winner {
        Winner::AnyFolder if folder.is_some() => request.as_folder(),
        Winner::Page => request.as_page().or_else(|| request.as_folder()),
        Winner::Spelling if !slash => request.as_page().or_else(|| request.as_folder()),
        _ => request.as_folder().or_else(|| request.as_page()),
    };
    found.or(folder.map(FileLookup::FolderWithoutIndex)).unwrap_or(FileLookup::Nothing)
}

/// A request such as `/a/b` or `/a/b/`, which may mean the folder `b` or the page `b.html`.
struct NameRequest<'a> {
    profile: &'a Profile,
    site: &'a Site,
    parent: &'a Folder,
    /// The folder of this name, if `parent` has one.
    folder: Option<FolderId>,
    /// The path without the slashes at its end.
    bare: &'a [u8],
    has_slash: bool,
}

impl NameRequest<'_> {
    fn as_folder(&self) -> Option<FileLookup> {
        let file = index(self.profile, self.site.folder(self.folder?))?;
        self.answer_with(file, self.profile.folder)
    }

    fn as_page(&self) -> Option<FileLookup> {
        let profile = self.profile;
        let (parent_path, name) = split_name(self.bare);
        let mut names = profile.extensions.iter().map(|ending| [name, ending.as_bytes()].concat());
        let file = names.find_map(|name| self.parent.file(&name))?;
        let found = self.answer_with(file, profile.page)?;
        // Where `/x/index.html` is sent to the folder, so is `/x/index`.
        if name == b"index" && profile.folder.exact == Handling::Redirect {
            return Some(exact(profile, file, parent_path, b"index.html"));
        }
        Some(found)
    }

    fn answer_with(&self, file: FileId, spellings: Spellings) -> Option<FileLookup> {
        let handling = if self.has_slash { spellings.slash } else { spellings.bare };
        match handling {
            Handling::Miss => None,
            Handling::Serve => Some(FileLookup::File(file)),
            Handling::Redirect => {
                Some(FileLookup::Moved(file, served_spelling(self.bare, spellings)))
            }
        }
    }
}

fn exact(profile: &Profile, file: FileId, parent: &[u8], name: &[u8]) -> FileLookup {
    let (stem, spellings) = match name.strip_suffix(b".html") {
        Some(b"index") => (&b""[..], profile.folder),
        Some(stem) => (stem, profile.page),
        None => return FileLookup::File(file),
    };
    if spellings.exact != Handling::Redirect {
        return FileLookup::File(file);
    }
    let path = [parent, stem].concat();
    FileLookup::Moved(file, served_spelling(path.strip_suffix(b"/").unwrap_or(&path), spellings))
}

fn served_spelling(bare: &[u8], spellings: Spellings) -> Vec<u8> {
    let keeps_bare = spellings.bare == Handling::Serve && !bare.is_empty();
    [bare, if keeps_bare { b"" } else { b"/" }].concat()
}

fn index(profile: &Profile, folder: &Folder) -> Option<FileId> {
    let named = profile.indexes.iter().find_map(|name| folder.file(name.as_bytes()));
    named.or_else(|| {
        let mut others = folder.children_starting_with(b"index.").filter(|_| profile.any_index);
        others.find_map(|child| folder.file(child.name()).filter(|_| child.name() != b"index.css"))
    })
}

/// The file's own path, or its folder's for `index.html`.
pub(super) fn usual_address(site: &Site, file: FileId) -> Vec<u8> {
    match site.name(file) {
        b"index.html" => site.folder_of(file).path.clone(),
        _ => site.path(file),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use super::*;
    use crate::host::profile::Handling::{Redirect, Serve};
    use crate::host::profile::spellings;
    use crate::model::readable;
    use crate::site::{Node, Snapshot};

    /// The file that answers, `→ path` for a redirect, or why nothing does.
    fn found(profile: &Profile, path: &str) -> String {
        let root = Path::new("/memory");
        let mut snapshot = Snapshot::new();
        for name in [
            "page.html",
            "folder/index.html",
            "both.html",
            "both/index.html",
            "bare.html",
            "bare/a.png",
        ] {
            snapshot.insert(&root.join(name), Node::File(String::new()));
        }
        let site = Site::list(Arc::new(snapshot), root).unwrap();
        match find(profile, &site, path.as_bytes()) {
            FileLookup::File(file) => site.label(file),
            FileLookup::Moved(_, to) => format!("→ {}", readable(&to)),
            FileLookup::FolderWithoutIndex(_) => "no index".to_owned(),
            FileLookup::Opaque | FileLookup::Nothing => "nothing".to_owned(),
        }
    }

    fn plain() -> Profile {
        Profile::with_indexes(&["index.html"])
    }

    fn clean(winner: Winner) -> Profile {
        Profile { page: spellings(Serve, Redirect, Redirect), winner, ..plain() }
    }

    #[test]
    fn a_plain_server_adds_only_a_slash() {
        let paths = ["/page", "/page.html", "/page.html/", "/folder", "/folder/", "/bare/"];
        let wanted =
            ["nothing", "page.html", "nothing", "→ /folder/", "folder/index.html", "no index"];
        assert_eq!(paths.map(|path| found(&plain(), path)), wanted);
    }

    #[test]
    fn other_spellings_redirect_to_the_one_that_is_served() {
        let paths = ["/page", "/page/", "/page.html"];
        assert_eq!(
            paths.map(|path| found(&clean(Winner::Page), path)),
            ["page.html", "→ /page", "→ /page"]
        );
    }

    #[test]
    fn the_winner_decides_between_a_page_and_a_folder() {
        for (winner, wanted) in [
            (Winner::AnyFolder, ["→ /both/", "both/index.html", "no index"]),
            (Winner::FolderIndex, ["→ /both/", "both/index.html", "bare.html"]),
            (Winner::Spelling, ["both.html", "both/index.html", "bare.html"]),
            (Winner::Page, ["both.html", "→ /both", "bare.html"]),
        ] {
            let paths = ["/both", "/both/", "/bare"];
            assert_eq!(paths.map(|path| found(&clean(winner), path)), wanted, "{winner:?}");
        }
    }

    #[test]
    fn dots_and_doubled_slashes_are_resolved_within_the_root() {
        assert_eq!(found(&plain(), "/bare/..//page.html"), "page.html");
        assert_eq!(found(&plain(), "/../page.html"), "nothing");
        assert_eq!(found(&Profile { merges_slashes: false, ..plain() }, "/bare//a.png"), "nothing");
    }
}
