//! Gives each crawled file a name, which reports show and which tells the file's format.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::model::crawl::RequestKey;
use crate::model::{Format, readable};
use crate::site::split_name;

/// The name that the file would have in a static site, from the server's root: `/docs/` gives
/// `docs/index.html`, and a page at `/about` gives `about.html`.
pub(super) fn plain_name(url_path: &[u8], format: Format) -> String {
    let (folder, name) = split_name(url_path);
    let name = if name.is_empty() { "index".to_owned() } else { harmless(name) };
    [&folder_name(folder), &name, extension_to_add(&name, format)].concat()
}

/// `url_path` starts and ends with `/`. The name ends with one too, unless it is empty.
pub(super) fn folder_name(url_path: &[u8]) -> String {
    let names = url_path.split_inclusive(|&byte| byte == b'/').skip(1);
    names.map(|name| harmless(&name[..name.len() - 1]) + "/").collect()
}

/// The server chooses these names, so none may climb out of its folder or mean anything to a file system.
fn harmless(name: &[u8]) -> String {
    match &*readable(name) {
        "" => "%2F".to_owned(),
        name @ ("." | ".." | ".git") => name.replace('.', "%2E"),
        name if cfg!(windows) => name.replace('/', "%2F").replace('\\', "%5C").replace(':', "%3A"),
        name => name.replace('/', "%2F"),
    }
}

fn extension_to_add(name: &str, format: Format) -> &'static str {
    let by_name = Format::of(name.as_bytes());
    match format {
        _ if by_name == format => "",
        Format::Html | Format::Shtml => ".html",
        Format::Xhtml => ".xhtml",
        Format::Css => ".css",
        Format::Svg => ".svg",
        Format::Xml => ".xml",
        _ if by_name.is_always_read() => ".txt",
        _ => "",
    }
}

/// A path in `root` for each file. Where two would have one path, or a file that of a folder, the
/// later file's name gets its query or a number.
pub(super) fn unique_paths(root: &Path, files: &[(&RequestKey, Format)]) -> Vec<PathBuf> {
    let plain: Vec<_> = files.iter().map(|(key, format)| plain_name(&key.path, *format)).collect();
    let mut taken = HashSet::default();
    for name in &plain {
        taken.extend(name.match_indices('/').map(|(slash, _)| name[..slash].to_owned()));
    }
    let mut order = Vec::from_iter(0..files.len());
    order.sort_by_key(|&index| !files[index].0.query().is_empty());
    let mut paths = vec![PathBuf::new(); files.len()];
    for index in order {
        let (key, format) = files[index];
        let served_name = split_name(&key.path).1;
        let mut stem = plain[index].clone();
        let mut name = stem.clone();
        // The query of `/view?id=2` chooses the page, and that of `/a.css?v=2` does not.
        if !key.query().is_empty()
            && (taken.contains(&name) || format.is_page() && !Format::of(served_name).is_page())
        {
            let query = harmless(key.query()).replace('/', "%2F");
            stem = format!(
                "{}{}?{query}",
                folder_name(split_name(&key.path).0),
                readable(served_name).replace(['\\', ':'], "_")
            );
            name = [&stem, extension_to_add(&stem, format)].concat();
        }
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}~{number}");
            name.push_str(extension_to_add(&name, format));
        }
        paths[index] = root.join(name);
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(files: &[(&str, &str, Format)]) -> Vec<String> {
        let keys: Vec<_> = files
            .iter()
            .map(|(path, query, _)| RequestKey::new(path.as_bytes().into(), query))
            .collect();
        let files: Vec<_> = keys.iter().zip(files).map(|(key, file)| (key, file.2)).collect();
        unique_paths(Path::new(""), &files)
            .iter()
            .map(|path| crate::model::paths::with_slashes(path))
            .collect()
    }

    #[test]
    fn a_name_tells_the_format() {
        use Format::{Css, Html, Other};
        let files = [
            ("/", "", Html),
            ("/a/b", "", Html),
            ("/a.css", "?v=1", Css),
            ("/view", "?id=a/b", Html),
            ("/raw.html", "", Other),
        ];
        assert_eq!(
            names(&files),
            ["index.html", "a/b.html", "a.css", "view?id=a%2Fb.html", "raw.html.txt"]
        );
    }

    #[test]
    fn no_name_is_given_twice_or_leaves_the_folder() {
        use Format::{Html, Other};
        let files = [
            ("/a", "", Other),
            ("/a/b", "", Html),
            ("/a/b.html", "", Html),
            ("/../.git//x", "", Other),
        ];
        assert_eq!(names(&files), ["a~2", "a/b.html", "a/b.html~2.html", "%2E%2E/%2Egit/%2F/x"]);
    }
}
