//! Markdown that is the input of a test. Its links are often dead on purpose.

use super::source_path::folder_and_stem;

/// Without the `_` and `-` that projects put around and inside these names.
const FOLDER_NAMES: [&str; 14] = [
    "test",
    "tests",
    "testdata",
    "testfiles",
    "testcases",
    "testfixtures",
    "testsuite",
    "fixture",
    "fixtures",
    "mocks",
    "snapshots",
    "e2e",
    "e2etests",
    "integrationtests",
];

/// Whether the file at `path` is a test's input. `generator_folder` is that of the generator which
/// builds the file, if one does: a book may have a chapter on tests.
pub(super) fn is_test_input(path: &str, generator_folder: Option<&str>) -> bool {
    let Some(tests) = outermost_test_folder(path) else { return false };
    let (folder, stem) = folder_and_stem(path);
    match generator_folder {
        Some(generator) => generator.starts_with(tests),
        None => folder != tests || !stem.eq_ignore_ascii_case("readme"),
    }
}

/// With its final `/`.
fn outermost_test_folder(path: &str) -> Option<&str> {
    let mut end = 0;
    for folder in path.split_inclusive('/') {
        end += folder.len();
        if folder.strip_suffix('/').is_some_and(is_test_folder_name) {
            return Some(&path[..end]);
        }
    }
    None
}

fn is_test_folder_name(name: &str) -> bool {
    let letters = name.bytes().filter(|byte| !b"_-".contains(byte));
    let letters = letters.map(|byte| byte.to_ascii_lowercase());
    FOLDER_NAMES.iter().any(|known| letters.clone().eq(known.bytes()))
}

#[cfg(test)]
mod tests {
    use super::is_test_input;

    #[test]
    fn only_the_folders_own_readme_and_a_site_above_it_are_no_input() {
        assert!(is_test_input("/tests/a.md", None));
        assert!(is_test_input("/src/__Fixtures__/deep/README.md", None));
        assert!(is_test_input("/test_data/site/docs/a.md", Some("/test_data/site/")));
        assert!(!is_test_input("/tests/README.md", None));
        assert!(!is_test_input("/book/src/tests/a.md", Some("/book/")));
        assert!(!is_test_input("/docs/testing/tests.md", None));
    }
}
