//! Paths of source files and of the addresses that are made from them, always written with `/`.

use crate::model::{Format, MarkdownKind};
use crate::site::{segments, split_name};

/// Resolves `.` and `..` as a browser does, but gives `None` above the root.
pub(crate) fn join(folder: &[u8], path: &[u8]) -> Option<Vec<u8>> {
    let mut joined = Vec::with_capacity(folder.len() + path.len() + 2);
    for name in segments(if path.starts_with(b"/") { b"" } else { folder }).chain(segments(path)) {
        match name {
            b"." => {}
            b".." => joined.truncate(joined.iter().rposition(|&byte| byte == b'/')?),
            name => {
                joined.push(b'/');
                joined.extend_from_slice(name);
            }
        }
    }
    if matches!(split_name(path).1, b"" | b"." | b"..") {
        joined.push(b'/');
    }
    Some(joined)
}

/// The folder with its final `/`, and the name without its extension.
pub(super) fn folder_and_stem(path: &str) -> (&str, &str) {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    (folder, name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether the last name has an extension, and not that of a page or of Markdown.
pub(super) fn is_asset(path: &str) -> bool {
    let name = file_name(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let format = Format::of(name.as_bytes());
    // `v1.2` is a page's name.
    extension.contains(char::is_alphabetic)
        && !MarkdownKind::is_plain(name.as_bytes())
        && !format.is_page()
}

/// Whether the file is named like `README.md` or `CODE_OF_CONDUCT.md`, as those are that speak of
/// the repository.
pub(super) fn has_capital_name(path: &str) -> bool {
    let (_, stem) = folder_and_stem(path);
    stem.eq_ignore_ascii_case("readme")
        || (stem.len() > 3 && stem.chars().all(|c| c.is_ascii_uppercase() || "_-".contains(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(path: &str) -> Option<String> {
        join(b"/a/b/", path.as_bytes()).map(|it| String::from_utf8(it).unwrap())
    }

    #[test]
    fn joining_stops_at_the_root() {
        assert_eq!(joined("../c/./d.md").unwrap(), "/a/c/d.md");
        assert_eq!(joined("../..").unwrap(), "/");
        assert_eq!(joined("/c/").unwrap(), "/c/");
        assert_eq!(joined("../../../c"), None);
    }

    #[test]
    fn a_version_is_no_extension() {
        assert_eq!(
            ["a.png", "v1.2", "a.b/c", "a.html", "a.mdx"].map(is_asset),
            [true, false, false, false, false]
        );
    }
}
