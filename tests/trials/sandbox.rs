//! The temporary folder of a trial, and the shell that runs in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, io, thread};

use tempfile::TempDir;

/// Only a command that hangs takes this long, even on a busy machine.
const TIME_LIMIT: Duration = Duration::from_mins(3);

/// The content of each file, by its path from the project's folder.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// `== name: text` is a file of one line, and `== name` is followed by its lines.
pub(crate) fn unpack(archive: &str) -> Files {
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in archive.split_inclusive('\n') {
        if let Some(heading) = line.strip_prefix("== ") {
            let heading = heading.trim_end_matches('\n');
            entries.push(match heading.split_once(": ") {
                Some((name, "")) => (name, String::new()),
                Some((name, text)) => (name, format!("{text}\n")),
                None => (heading, String::new()),
            });
        } else if let Some((_, content)) = entries.last_mut() {
            content.push_str(line);
        }
    }
    entries.into_iter().map(|(name, content)| (name.to_owned(), content.into_bytes())).collect()
}

/// Standard output, followed by standard error.
pub(crate) fn printed_text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Holds the folder `project`. A trial may keep files of its own beside that folder.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new(files: &Files) -> io::Result<Self> {
        let sandbox = Self(tempfile::tempdir()?);
        fs::create_dir(sandbox.project())?;
        for (name, content) in files {
            let path = sandbox.project().join(name);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, content)?;
        }
        Ok(sandbox)
    }

    fn project(&self) -> PathBuf {
        self.0.path().join("project")
    }

    /// Every file of the project, apart from git's own.
    pub(crate) fn files(&self) -> Result<Files, String> {
        let mut files = Files::new();
        collect_files(&self.project(), "", &mut files).map_err(|error| error.to_string())?;
        Ok(files)
    }

    /// Runs the script that the trial has under `key`.
    pub(crate) fn expect_success(&self, key: &str, script: &str) -> Result<(), String> {
        let output = self.shell(script)?;
        if output.status.success() {
            return Ok(());
        }
        Err(format!("`{key}` failed:\n{:.3000}", printed_text(&output)))
    }

    pub(crate) fn shell(&self, script: &str) -> Result<Output, String> {
        let child = self.bash().args(["-ec", script]).spawn();
        let child = child.map_err(|error| format!("cannot start bash: {error}"))?;
        let process_group = format!("-{}", child.id());
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait_with_output()));
        let Ok(output) = receiver.recv_timeout(TIME_LIMIT) else {
            let _ = Command::new("bash").args(["-c", "kill -KILL -- $0", &process_group]).status();
            return Err(format!("still running after {TIME_LIMIT:?}: {script}"));
        };
        output.map_err(|error| error.to_string())
    }

    /// A shell with `linkproof` on its path, and without the git and CI settings of the machine.
    fn bash(&self) -> Command {
        let mut command = Command::new("bash");
        for (name, _) in env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            let is_ci_or_git = upper.starts_with("GIT") || upper.starts_with("CI");
            if is_ci_or_git || upper.ends_with("_PROXY") || upper.contains("COLOR") {
                command.env_remove(name);
            }
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "trial");
            command.env(format!("GIT_{role}_EMAIL"), "trial@site.example");
        }
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CONFIG_GLOBAL", self.0.path().join("gitconfig"));

        let program_folder = Path::new(env!("CARGO_BIN_EXE_linkproof")).parent().unwrap();
        let mut folders = vec![program_folder.to_owned()];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        command.env("PATH", env::join_paths(folders).unwrap());

        command.current_dir(self.project());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }
}

fn collect_files(folder: &Path, prefix: &str, files: &mut Files) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name() == ".git" {
            continue;
        }
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            collect_files(&entry.path(), &format!("{name}/"), files)?;
        } else if entry.path().is_file() {
            files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(())
}
