//! A temporary folder to run the program in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_linkproof");

pub(crate) fn repository_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub(crate) fn encode(text: &str, label: &str) -> Vec<u8> {
    let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match label {
        "utf-16le" => marked().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => marked().flat_map(u16::to_be_bytes).collect(),
        _ => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into(),
    }
}

/// As Notepad saves it.
pub(crate) fn with_bom_and_crlf(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

pub(crate) struct Project(tempfile::TempDir);

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    pub(crate) fn bytes(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.path(path)).unwrap()
    }

    pub(crate) fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    #[cfg(unix)]
    pub(crate) fn symlink(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    /// Without the settings of the machine or the CI service that runs the tests.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("GIT") || upper.ends_with("_PROXY") || upper.contains("COLOR") {
                command.env_remove(name);
            }
        }
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", self.path("no-config"));
        command.current_dir(self.0.path());
        command
    }

    /// `arguments` are split at spaces.
    pub(crate) fn linkproof(&self, arguments: &str) -> Command {
        let mut command = self.command(PROGRAM);
        command.args(arguments.split_whitespace());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.linkproof(arguments))
    }

    /// Runs with `--format json`.
    pub(crate) fn check(&self, arguments: &str) -> Run {
        self.run(&format!("{arguments} --format json"))
    }

    pub(crate) fn try_git(&self, arguments: &str) -> Run {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
        Run::of(self.command("git").args(identity).args(arguments.split_whitespace()))
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) {
        self.try_git(arguments).exits(0);
    }
}

#[derive(Debug)]
pub(crate) struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] =
            [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: status.code(), stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{:.3000}\n{:.3000}", self.stdout, self.stderr);
        self
    }

    /// Standard error has the text.
    #[track_caller]
    pub(crate) fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn prints(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub(crate) fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().clone()
    }

    /// The findings are exactly these, each as `rule href`.
    #[track_caller]
    pub(crate) fn finds(&self, expected: &[&str]) -> &Self {
        let line =
            |finding: &Value| format!("{} {}", text(&finding["rule"]), text(&finding["href"]));
        assert_eq!(Vec::from_iter(self.findings().iter().map(line)), expected, "{}", self.stderr);
        self
    }
}

/// Empty for `null`.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
