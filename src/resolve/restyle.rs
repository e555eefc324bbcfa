//! A file has several addresses: `/a/index.html`, `/a/` and `/a`. A link that follows the file
//! to a new place keeps the kind that it has.

use crate::site::split_name;

fn split_extension(path: &[u8]) -> (&[u8], &[u8]) {
    let name = split_name(path).1;
    let length = name
        .iter()
        .rposition(|&byte| byte == b'.')
        .filter(|&dot| dot > 0)
        .map_or(0, |dot| name.len() - dot);
    path.split_at(path.len() - length)
}

/// `asked` is an address of the file at `old`. These are the addresses that the file may have at
/// `new`, the most similar first. The last is `new` itself.
pub(crate) fn addresses_like(asked: &[u8], old: &[u8], new: &[u8]) -> Vec<Vec<u8>> {
    let bare = asked.strip_suffix(b"/").unwrap_or(asked);
    let slash = &asked[bare.len()..];
    let ((old_stem, _), (new_stem, _)) = (split_extension(old), split_extension(new));
    let new_folder = split_name(new).0;
    let as_folder = [&new_folder[..new_folder.len().saturating_sub(1)], slash].concat();
    let mut addresses = if asked == old {
        Vec::new()
    } else if bare == old_stem {
        vec![[new_stem, slash].concat(), new_stem.to_vec()]
    } else if split_extension(asked).0 == old_stem {
        // `guide.html` for `guide.md`.
        vec![[new_stem, split_extension(asked).1].concat()]
    } else {
        vec![as_folder.clone(), new_folder.to_vec(), [new_stem, slash].concat(), new_stem.to_vec()]
    };
    if bare == old_stem && split_name(new_stem).1 == b"index" && split_name(old_stem).1 != b"index"
    {
        addresses.splice(0..0, [as_folder, new_folder.to_vec()]);
    }
    addresses
        .iter_mut()
        .filter(|address| address.is_empty())
        .for_each(|address| address.push(b'/'));
    addresses.push(new.to_vec());
    addresses
}

/// The paths of the files that could answer at an address, on some host.
pub(crate) fn files_behind(asked: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let bare = asked.strip_suffix(b"/").unwrap_or(asked);
    ["", "/index.html", "/index.htm", ".html", ".md"]
        .into_iter()
        .map(move |ending| [bare, ending.as_bytes()].concat())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_address_is_of_the_kind_that_the_link_has() {
        for (asked, old, new, expected) in [
            ("/a.html", "/a.html", "/b/c.html", "/b/c.html"),
            ("/a", "/a.html", "/b/c.html", "/b/c"),
            ("/a/", "/a.html", "/b.html", "/b/"),
            ("/a", "/a.html", "/b/index.html", "/b"),
            ("/a/", "/a/index.html", "/b/index.html", "/b/"),
            ("/a", "/a/index.html", "/index.html", "/"),
            ("/a/index", "/a/index.html", "/b/index.html", "/b/index"),
            ("/v1.2/a.html", "/v1.2/a.md", "/v1.3/b.md", "/v1.3/b.html"),
        ] {
            let addresses = super::addresses_like(asked.as_bytes(), old.as_bytes(), new.as_bytes());
            assert_eq!(String::from_utf8_lossy(&addresses[0]), expected, "{asked}");
        }
    }
}
