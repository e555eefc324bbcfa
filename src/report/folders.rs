//! Which folder to name when many files under it are missing.

use std::collections::BTreeMap;

use foldhash::HashMap;

/// So many missing names directly in one folder are taken to have one cause.
const DIRECTLY_INSIDE: usize = 5;
/// Unrelated findings also add up in a whole tree and in the site's root, so those need more.
const ANYWHERE_UNDER: usize = 20;
/// No deeper folder is named, which bounds the work for a link with thousands of slashes.
const DEEPEST: usize = 32;

/// For those of the distinct `targets` that share a folder with many others, the deepest such folder.
pub(super) fn crowded_folders<'a>(
    targets: impl Iterator<Item = &'a str>,
    root: &str,
) -> HashMap<&'a str, &'a str> {
    // By length, so that a folder is done before its parent.
    let mut waiting: BTreeMap<(usize, &str), Vec<&str>> = BTreeMap::new();
    for target in targets {
        if let Some(folder) = parent(target) {
            waiting.entry((folder.len(), folder)).or_default().push(target);
        }
    }
    let mut crowded = HashMap::default();
    while let Some(((_, folder), targets)) = waiting.pop_last() {
        let is_root = folder.len() <= root.len();
        let direct = targets.iter().filter(|target| parent(target) == Some(folder)).count();
        let is_crowded = match is_root {
            true => direct >= ANYWHERE_UNDER,
            false => direct >= DIRECTLY_INSIDE || targets.len() >= ANYWHERE_UNDER,
        };
        if is_crowded {
            // In the root, a file from a deeper folder has nothing in common with the others.
            let members =
                targets.into_iter().filter(|target| !is_root || parent(target) == Some(folder));
            crowded.extend(members.map(|target| (target, folder)));
        } else if let Some(above) = parent(folder).filter(|_| !is_root) {
            waiting.entry((above.len(), above)).or_default().extend(targets);
        }
    }
    crowded
}

/// `/a/b.html` and `/a/b/` both give `/a/`.
fn parent(path: &str) -> Option<&str> {
    let slashes = path.strip_suffix('/').unwrap_or(path).match_indices('/');
    slashes.take(DEEPEST).last().map(|(at, _)| &path[..=at])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pattern stands for so many targets, with a number for its `*`.
    fn folders(patterns: &[(&str, usize)], root: &str) -> Vec<String> {
        let numbered = |&(pattern, many): &(&str, usize)| {
            Vec::from_iter((0..many).map(|number| pattern.replace('*', &number.to_string())))
        };
        let targets: Vec<_> = patterns.iter().flat_map(numbered).collect();
        let mut sizes = BTreeMap::<_, usize>::new();
        for folder in crowded_folders(targets.iter().map(String::as_str), root).into_values() {
            *sizes.entry(folder).or_default() += 1;
        }
        sizes.iter().map(|(folder, size)| format!("{size} in {folder}")).collect()
    }

    #[test]
    fn the_deepest_crowded_folder_is_named() {
        let patterns = [("/a/img/*.png", 5), ("/a/*.html", 4), ("/tags/*/", 6)];
        assert_eq!(folders(&patterns, "/"), ["5 in /a/img/", "6 in /tags/"]);
    }

    #[test]
    fn files_that_are_spread_over_a_tree_must_be_more() {
        assert_eq!(folders(&[("/a/*/b.png", 19), ("/c/d/*/e/f.png", 20)], "/"), ["20 in /c/d/"]);
    }

    #[test]
    fn the_root_does_not_gather_unrelated_findings() {
        assert_eq!(folders(&[("/blog/*.html", 19), ("/blog/*/a.html", 30)], "/blog/"), [""; 0]);
        assert_eq!(folders(&[("/*.html", 20), ("/a/b.html", 1), ("/", 1)], "/"), ["20 in /"]);
    }
}
