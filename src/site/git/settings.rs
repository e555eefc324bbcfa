//! What git's own files say of a repository. Starting git takes longer than checking a small site,
//! so the questions that every run asks are answered from these files.

use std::path::{Path, PathBuf};

use crate::model::paths;

/// The repository's `.git` folder. In a linked worktree or a submodule, `.git` is a file that
/// names the folder.
pub(super) fn git_folder(top: &Path) -> PathBuf {
    let path = top.join(".git");
    match read_or_empty(&path).strip_prefix("gitdir:") {
        Some(folder) => top.join(folder.trim()),
        None => path,
    }
}

/// The folder with the config and the branches, which all worktrees of a repository share.
pub(super) fn shared_git_folder(top: &Path) -> PathBuf {
    let own = git_folder(top);
    own.join(read_or_empty(&own.join("commondir")).trim())
}

fn read_or_empty(path: &Path) -> String {
    // Opening a FIFO could block for ever.
    let bytes = if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The differences between the disk and the index that git overlooks. git probes the disk when it creates a
/// repository, and writes the result into that repository's config.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct NameSettings {
    /// `core.ignoreCase`, which is set on the usual disks of macOS and Windows.
    pub ignores_case: bool,
    /// `core.precomposeUnicode`, which is set on macOS. git then commits every name composed.
    pub precomposes: bool,
    /// `core.symlinks` is off, as is usual on Windows. git then checks a link out as a plain file.
    pub has_plain_links: bool,
}

impl NameSettings {
    /// The settings of the repository that holds `folder`. Outside a repository, all are off.
    pub(crate) fn around(folder: &Path) -> Self {
        match paths::repository_root(folder) {
            Some(top) => Self::parse(&read_or_empty(&shared_git_folder(top).join("config"))),
            None => Self::default(),
        }
    }

    pub(crate) fn overlooks_spellings(self) -> bool {
        self.ignores_case || self.precomposes
    }

    fn parse(config: &str) -> Self {
        let config = config.trim_start_matches('\u{feff}').to_lowercase();
        let mut settings = Self::default();
        let mut section = "";
        for line in config.lines() {
            let mut line = line.split(['#', ';']).next().unwrap_or_default().trim();
            if let Some((name, rest)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
                section = name;
                line = rest;
            }
            // A key without a value is true.
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            let is_on = matches!(value.trim().trim_matches('"'), "true" | "yes" | "on" | "1");
            match (section, key.trim()) {
                ("core", "ignorecase") => settings.ignores_case = is_on,
                ("core", "precomposeunicode") => settings.precomposes = is_on,
                ("core", "symlinks") => settings.has_plain_links = !is_on,
                _ => {}
            }
        }
        settings
    }
}

#[cfg(test)]
mod tests {
    use super::NameSettings;

    #[test]
    fn the_last_value_in_the_core_section_counts() {
        for (config, expected) in [
            ("[core]\n\tignorecase = true\n", true),
            ("\u{feff}[Core]\r\n\tignoreCase = Yes ; probed\r\n", true),
            ("[core] ignorecase", true),
            ("[core]\nignorecase = true\n[user]\n[core]\nignorecase = false", false),
            ("[core]\n# ignorecase = true", false),
            ("[core]\n[grep]\nignorecase = true", false),
        ] {
            assert_eq!(NameSettings::parse(config).ignores_case, expected, "{config}");
        }
        assert!(NameSettings::parse("[core]\n\tprecomposeunicode = true").precomposes);
    }
}
