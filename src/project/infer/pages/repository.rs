//! What git knows of the repository. To start git takes longer than to check a small site, so
//! the questions that every run asks are answered from git's files.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use url::Url;

use crate::model::paths;
use crate::resolve::BaseUrl;

pub(super) struct Repository<'a> {
    pub top: &'a Path,
    remote: OnceCell<Option<Remote>>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Remote {
    pub host: String,
    /// `owner/name`, with any groups between.
    path: String,
}

impl<'a> Repository<'a> {
    pub(super) fn around(folder: &'a Path) -> Option<Self> {
        Some(Self { top: paths::repository_root(folder)?, remote: OnceCell::new() })
    }

    /// `origin`, or else the first.
    pub(super) fn remote(&self) -> Option<&Remote> {
        let ask = || {
            let listing =
                self.settings_mention("[remote").then(|| self.git(&["remote", "-v"]))??;
            let listing = String::from_utf8_lossy(&listing.stdout);
            let remotes = listing.lines().filter_map(|line| line.split_once('\t'));
            let (_, rest) = remotes.min_by_key(|&(name, _)| name != "origin")?;
            Remote::parse(rest.split(' ').next()?)
        };
        self.remote.get_or_init(ask).as_ref()
    }

    /// Whether the repository's own settings, which hold its remotes, have this lower-case text.
    pub(super) fn settings_mention(&self, text: &str) -> bool {
        read(&self.shared_folder().join("config")).to_lowercase().contains(text)
    }

    /// Here, or at `origin`.
    pub(super) fn has_branch(&self, name: &str) -> bool {
        let folder = self.shared_folder();
        // A branch with no commit yet is named only in `HEAD`.
        let listed = read(&self.own_folder().join("HEAD")) + &read(&folder.join("packed-refs"));
        ["refs/heads", "refs/remotes/origin"].iter().any(|kind| {
            let reference = format!("{kind}/{name}");
            folder.join(&reference).is_file() || listed.contains(&format!(" {reference}\n"))
        })
    }

    /// `path` starts at the repository's root.
    pub(super) fn ignores(&self, path: &str) -> bool {
        self.git(&["check-ignore", "--quiet", "--", path]).is_some_and(|it| it.status.success())
    }

    /// In a linked worktree or a submodule, `.git` is a file that names the folder.
    fn own_folder(&self) -> PathBuf {
        let path = self.top.join(".git");
        let link = read(&path);
        link.strip_prefix("gitdir:").map_or(path, |folder| self.top.join(folder.trim()))
    }

    /// The folder that all worktrees share.
    fn shared_folder(&self) -> PathBuf {
        let own = self.own_folder();
        own.join(read(&own.join("commondir")).trim())
    }

    fn git(&self, arguments: &[&str]) -> Option<Output> {
        Command::new("git").args(arguments).current_dir(self.top).stdin(Stdio::null()).output().ok()
    }
}

/// Empty if there is no such file.
fn read(path: &Path) -> String {
    let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Remote {
    /// A URL, or ssh's short form `git@host:path`.
    fn parse(address: &str) -> Option<Self> {
        let url = match address.contains("://") {
            true => Url::parse(address),
            false => Url::parse(&format!(
                "ssh://{}",
                address.split_once(':').map(|(host, path)| format!("{host}/{path}"))?
            )),
        };
        let url = url.ok()?;
        let path = url.path().trim_matches('/').trim_end_matches(".git");
        Some(Self { host: url.host_str()?.to_lowercase(), path: path.to_owned() })
    }

    pub(super) fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Where `forge` serves this repository's pages, such as `https://owner.github.io/name/`.
    pub(super) fn pages_address(&self, forge: &str, pages_domain: &str) -> Option<BaseUrl> {
        // People with two accounts give the host an alias in ssh's config, as in `github.com-work`.
        let host = self.host.trim_start_matches("ssh.").trim_start_matches("www.");
        host.strip_prefix(forge).filter(|rest| rest.is_empty() || rest.starts_with('-'))?;
        let (owner, project) = self.path.split_once('/')?;
        let domain = format!("{owner}.{pages_domain}");
        let path = if project.eq_ignore_ascii_case(&domain) { "" } else { project };
        BaseUrl::parse(&format!("https://{domain}/{path}/")).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(remote: &str) -> Option<String> {
        Some(Remote::parse(remote)?.pages_address("forge.example", "pages.example")?.to_string())
    }

    #[test]
    fn each_spelling_of_a_remote_gives_the_address() {
        for remote in [
            "https://forge.example/Ann/Seeds",
            "https://ann:secret@forge.example/Ann/Seeds.git/",
            "git@forge.example:Ann/Seeds.git",
            "git@forge.example-work:/Ann/Seeds.git",
            "ssh://git@ssh.forge.example:443/Ann/Seeds.git",
        ] {
            assert_eq!(address(remote).unwrap(), "https://ann.pages.example/Seeds/", "{remote}");
        }
        assert_eq!(address("git@forge.example:a/b/c").unwrap(), "https://a.pages.example/b/c/");
        assert_eq!(
            address("git@forge.example:A/a.pages.example").unwrap(),
            "https://a.pages.example/"
        );
    }

    #[test]
    fn other_remotes_give_none() {
        for remote in
            ["../seeds", "/srv/a/b.git", "https://forge.example.org/a/b", "git@forge.example:a"]
        {
            assert_eq!(address(remote), None, "{remote}");
        }
    }
}
