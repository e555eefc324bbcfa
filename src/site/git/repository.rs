//! What inference asks of a repository: its remote, its branches, and how it stores files.
//!
//! To start git takes longer than to check a small site, so git's own files answer first. They also
//! answer where git cannot, as in a container whose user does not own the checkout.

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashSet;
use ignore::gitignore::GitignoreBuilder;

use super::fields;
use super::program::{feed, finish, start};
use super::remote::Remote;
use super::settings::{git_folder, shared_git_folder};
use crate::Error;
use crate::model::paths;

pub(crate) struct Repository<'a> {
    /// The root of the work tree.
    pub top: &'a Path,
    remote_url: OnceCell<Option<String>>,
}

impl<'a> Repository<'a> {
    pub(crate) fn around(folder: &'a Path) -> Option<Self> {
        Some(Self { top: paths::repository_root(folder)?, remote_url: OnceCell::new() })
    }

    /// The address of `origin`, or else of the first remote.
    pub(crate) fn remote_url(&self) -> Option<&str> {
        self.remote_url.get_or_init(|| self.find_remote_url()).as_deref()
    }

    fn find_remote_url(&self) -> Option<String> {
        let config = self.config_text();
        let (name, written) = remotes(&config).min_by_key(|&(name, _)| name != "origin")?;
        if Remote::parse(written).is_some_and(|remote| remote.host.contains('.')) {
            return Some(written.to_owned());
        }
        // Only git knows the user's `insteadOf` rules, which can spell out `gh:owner/name`.
        Some(match self.git(&["remote", "get-url", "--", name]) {
            Ok(url) => String::from_utf8_lossy(&url).trim().to_owned(),
            Err(_) => written.to_owned(),
        })
    }

    /// Whether the repository's own config, which holds its remotes, has this lower-case text.
    pub(crate) fn config_mentions(&self, text: &str) -> bool {
        self.config_text().to_lowercase().contains(text)
    }

    /// Whether the branch exists here or at `origin`.
    pub(crate) fn has_branch(&self, name: &str) -> bool {
        // A branch with no commit yet is named only in `HEAD`.
        self.is_on_branch(name) || !self.references_to(name).is_empty()
    }

    pub(crate) fn is_on_branch(&self, name: &str) -> bool {
        read(&git_folder(self.top).join("HEAD")).trim_end() == format!("ref: refs/heads/{name}")
    }

    /// The branch that `origin/HEAD` names, or else `main` or `master`. Both of these, where a CI job
    /// has checked out one commit and no branch.
    pub(crate) fn default_branches(&self) -> Vec<String> {
        const USUAL: [&str; 2] = ["main", "master"];
        let head = read(&shared_git_folder(self.top).join("refs/remotes/origin/HEAD"));
        let named = head.trim_end().strip_prefix("ref: refs/remotes/origin/");
        match named.or_else(|| USUAL.into_iter().find(|name| self.has_branch(name))) {
            Some(name) => vec![name.to_owned()],
            None if read(&git_folder(self.top).join("HEAD")).starts_with("ref:") => Vec::new(),
            None => USUAL.map(str::to_owned).into(),
        }
    }

    /// The paths of the files that `branch` has gained since `HEAD` parted from it.
    pub(crate) fn files_only_on(&self, branch: &str) -> Vec<Vec<u8>> {
        let mut files = Vec::new();
        for reference in self.references_to(branch) {
            let added = ["diff", "--name-only", "--no-renames", "--diff-filter=A", "-z"];
            let since_parting = format!("HEAD...{reference}");
            let listing = self.git(&[&added[..], &[&*since_parting, "--"]].concat());
            files.extend(fields(&listing.unwrap_or_default()).map(<[u8]>::to_vec));
        }
        files
    }

    /// Whether the branch has one of the `files` in its root, here or at `origin`.
    /// `None` if the branch cannot be seen, as in a clone of one other branch.
    pub(crate) fn branch_has_any(&self, name: &str, files: &[&str]) -> Option<bool> {
        let mut answer = None;
        for reference in self.references_to(name) {
            let listing = self.git(&[&["ls-tree", &reference, "--"], files].concat()).ok()?;
            if !listing.is_empty() {
                return Some(true);
            }
            answer = Some(false);
        }
        answer
    }

    /// The full names of the local branch and of the one at `origin`, where they exist.
    fn references_to(&self, branch: &str) -> Vec<String> {
        let folder = shared_git_folder(self.top);
        let packed = read(&folder.join("packed-refs"));
        let mut references =
            vec![format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        references
            .retain(|name| folder.join(name).is_file() || packed.contains(&format!(" {name}\n")));
        references
    }

    /// `path` starts at the repository's root.
    pub(crate) fn ignores(&self, path: &str) -> bool {
        let status = start(self.top, &["check-ignore", "--quiet", "--", path])
            .and_then(|git| git.wait_with_output());
        match status.ok().and_then(|output| output.status.code()) {
            Some(0) => true,
            Some(1) => false,
            _ => self.top_gitignore_matches(path),
        }
    }

    fn top_gitignore_matches(&self, path: &str) -> bool {
        let mut rules = GitignoreBuilder::new("");
        for line in read(&self.top.join(".gitignore")).lines() {
            // Git passes over a line that is no pattern, too.
            rules.add_line(None, line).ok();
        }
        rules.build().is_ok_and(|rules| rules.matched_path_or_any_parents(path, false).is_ignore())
    }

    /// Those of the `paths` for which a commit holds only a pointer into Git LFS.
    /// They start at the repository's root.
    pub(crate) fn kept_in_lfs(&self, paths: &[Vec<u8>]) -> Result<HashSet<Vec<u8>>, Error> {
        let answer = feed(self.top, &["check-attr", "--stdin", "-z", "filter"], &paths.join(&0))?;
        let answer: Vec<_> = answer.split(|&byte| byte == 0).collect();
        let rows = answer.chunks_exact(3).filter(|row| row[2] == b"lfs");
        let mut in_lfs: HashSet<_> = rows.map(|row| row[0].to_vec()).collect();
        if in_lfs.is_empty() {
            return Ok(in_lfs);
        }
        // A file that was added before its pattern is stored whole. The search fails if none is.
        let pointer = "^version https://git-lfs";
        let whole =
            self.git(&["grep", "--cached", "-L", "-z", pointer, "--", ":(attr:filter=lfs)"]);
        for path in fields(&whole.unwrap_or_default()) {
            in_lfs.remove(path);
        }
        Ok(in_lfs)
    }

    fn config_text(&self) -> String {
        read(&shared_git_folder(self.top).join("config"))
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        finish(start(self.top, arguments))
    }
}

/// The name and the URL of each remote, in a config as git writes it.
fn remotes(config: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut remote = None;
    config.lines().map(str::trim).filter_map(move |line| {
        if line.starts_with('[') {
            remote = line.strip_prefix("[remote \"").and_then(|rest| rest.split('"').next());
        }
        let (key, value) = line.split_once('=')?;
        key.trim().eq_ignore_ascii_case("url").then_some((remote?, value.trim().trim_matches('"')))
    })
}

/// Empty unless there is a regular file.
fn read(path: &Path) -> String {
    let bytes = if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_urls_of_remotes_are_taken_from_a_config() {
        let config = "[remote \"fork\"]\r\n\tpushurl = a\r\n\turl = b\r\n\
                      [submodule \"theme\"]\n\turl = c\n[remote \"origin\"]\nURL=\"d\"";
        assert_eq!(Vec::from_iter(remotes(config)), [("fork", "b"), ("origin", "d")]);
    }
}
