//! Which of git's ignore rules apply to a path.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Child;

use foldhash::HashSet;

use super::program::{finish, start};
use super::{fields, path_from_bytes};
use crate::Error;
use crate::model::paths;

/// A line of a `.gitignore`, or of another of git's lists of ignored names.
#[derive(Clone)]
pub(crate) struct IgnoreRule {
    pub file: PathBuf,
    pattern: String,
}

impl IgnoreRule {
    /// False for an exception, such as `!logo.png`.
    pub(crate) fn ignores(&self) -> bool {
        !self.pattern.starts_with('!')
    }
}

impl fmt::Display for IgnoreRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "`{}` in {}",
            self.pattern,
            paths::relative(&self.file, &paths::current_folder())
        )
    }
}

/// For each path in the work tree at `top`, the rule that decides it. The path need not exist, and
/// a tracked file gets its rule too.
pub(crate) fn matching_ignore_rules<'p>(
    top: &Path,
    paths: impl Iterator<Item = &'p PathBuf>,
) -> Result<Vec<Option<IgnoreRule>>, Error> {
    let mut input = Vec::new();
    for path in paths {
        input.extend_from_slice(path.as_os_str().as_encoded_bytes());
        input.push(0);
    }
    let arguments = ["check-ignore", "--no-index", "--verbose", "--non-matching", "--stdin", "-z"];
    let mut git = start(top, &arguments);
    let stdin = git.as_mut().ok().and_then(|git| git.stdin.take());
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(&input)));
        git.and_then(Child::wait_with_output)
    });
    let output =
        output.map_err(|error| Error::new(format!("cannot run the `git` program: {error}")))?;
    // The status 1 only says that no path is ignored.
    if !matches!(output.status.code(), Some(0 | 1)) {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!("cannot tell what git ignores: {}", said.trim_end())));
    }
    // Each answer has four fields: the rule's file, its line, its pattern, and the path.
    let answers: Vec<_> = output.stdout.split(|&byte| byte == 0).collect();
    let rules = answers.chunks_exact(4).map(|answer| {
        (!answer[2].is_empty()).then(|| IgnoreRule {
            file: top.join(path_from_bytes(answer[0])),
            pattern: String::from_utf8_lossy(answer[2]).into_owned(),
        })
    });
    Ok(rules.collect())
}

/// The files in git's index that are `path` or lie in it.
pub(crate) fn tracked_files(top: &Path, path: &Path) -> Result<HashSet<PathBuf>, Error> {
    let path = paths::relative(path, top);
    let listing = finish(start(top, &["--literal-pathspecs", "ls-files", "-z", "--", &path]))?;
    Ok(fields(&listing).map(|name| top.join(path_from_bytes(name))).collect())
}
