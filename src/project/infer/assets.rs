//! Where the site must be served for its root-relative assets to load.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::sample::PageSample;
use crate::resolve::{BaseUrl, decode_path, encode_path};
use crate::site::Site;

/// No sub-path has more folders than this.
const PREFIX_DEPTH: usize = 8;

/// The sub-path, or `/`, that at least two assets and three quarters of all agree on; and the
/// evidence.
pub(super) fn prefix(site: &Site, sample: &PageSample) -> Option<(BaseUrl, String)> {
    let assets: HashSet<_> = sample.root_relative_assets().map(decode_path).collect();
    let (prefix, support) =
        most_agreed(&assets, |path| site.find(path).is_some_and(|entry| entry.file().is_some()))?;
    let evidence = format!("{support} of {} root-relative assets are under it", assets.len());
    Some((BaseUrl::parse(&encode_path(prefix)).ok()?, evidence))
}

fn most_agreed(
    assets: &HashSet<Vec<u8>>,
    is_file: impl Fn(&[u8]) -> bool,
) -> Option<(&[u8], usize)> {
    let mut votes: HashMap<&[u8], usize> = HashMap::default();
    for path in assets {
        // An asset that is there as it is written says nothing for a sub-path.
        let cuts = if is_file(path) { 1 } else { 1 + PREFIX_DEPTH };
        for slash in memchr::memchr_iter(b'/', path).take(cuts).filter(|&at| is_file(&path[at..])) {
            *votes.entry(&path[..=slash]).or_default() += 1;
        }
    }
    let best = votes.into_iter().max_by_key(|&(prefix, votes)| (votes, Reverse(prefix)));
    best.filter(|&(_, votes)| votes >= 2 && votes * 4 >= assets.len() * 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agreed(assets: &str, files: &str) -> Option<String> {
        let assets = assets.split(' ').map(Vec::from).collect();
        let is_file = |path: &[u8]| files.split(' ').any(|file| file.as_bytes() == path);
        most_agreed(&assets, is_file).map(|(prefix, _)| String::from_utf8_lossy(prefix).into())
    }

    #[test]
    fn three_quarters_and_at_least_two_must_agree() {
        let files = "/a /b /c /d";
        assert_eq!(agreed("/p/q/a /p/q/b", files).as_deref(), Some("/p/q/"));
        assert_eq!(agreed("/p/a /p/b /p/c /d", files).as_deref(), Some("/p/"));
        assert_eq!(agreed("/a /b /c /p/d", files).as_deref(), Some("/"));
        assert_eq!(agreed("/p/a /p/b /d", files), None);
        assert_eq!(agreed("/p/a /p/b /p/gone", files), None);
        assert_eq!(agreed("/p/a", files), None);
    }

    #[test]
    fn a_folder_that_exists_is_no_sub_path() {
        assert_eq!(agreed("/p/a /p/b", "/a /b /p/a /p/b").as_deref(), Some("/"));
    }

    #[test]
    fn of_two_prefixes_that_work_the_shorter_wins() {
        assert_eq!(agreed("/p/q/a /p/q/b", "/a /b /q/a /q/b").as_deref(), Some("/p/"));
    }
}
