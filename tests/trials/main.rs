//! A test for each trial of `fixtures/trials`, whose README gives the format.

mod disk;
mod outcome;
mod sandbox;

use std::path::Path;

use libtest_mimic::{Arguments, Completion, Failed};
use serde::Deserialize;

use crate::disk::DiskLimits;
use crate::sandbox::Sandbox;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TrialFile {
    trial: Vec<Trial>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Trial {
    about: String,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default, rename = "case-sensitive")]
    case_sensitive: bool,
    files: String,
    #[serde(default)]
    before: String,
    run: String,
    exit: i32,
    findings: Option<Vec<String>>,
    #[serde(default)]
    suggests: Vec<String>,
    sources: Option<Vec<String>>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    then: String,
    #[serde(default)]
    gone: Vec<String>,
    #[serde(default)]
    writes: Vec<String>,
    after: Option<String>,
}

impl Trial {
    fn test(&self) -> Result<(), Failed> {
        let sandbox = Sandbox::new(&sandbox::unpack(&self.files))?;
        sandbox.expect_success("before", &format!("git init -q -b main\n{}", self.before))?;
        let files_before = sandbox.files()?;

        let format = if self.findings.is_some() { " --format json" } else { "" };
        let output = sandbox.shell(&format!("{}{format}", self.run))?;
        let printed = sandbox::printed_text(&output);
        outcome::check_report(self, &output.stdout)
            .and_then(|()| outcome::check_status(self, output.status))
            .and_then(|()| outcome::check_text(self, &printed))
            .and_then(|()| outcome::check_files(self, files_before, &sandbox.files()?))
            .map_err(|mismatch| format!("{mismatch}\n\n{printed:.3000}"))?;

        if let Some(script) = &self.after {
            sandbox.expect_success("after", script)?;
        }
        Ok(())
    }
}

fn read_trials(path: &Path) -> Vec<Trial> {
    let text = std::fs::read_to_string(path).unwrap();
    match toml::from_str::<TrialFile>(&text) {
        Ok(file) => file.trial,
        Err(error) => panic!("{}: {error}", path.display()),
    }
}

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/trials");
    let disk = DiskLimits::probe();
    let mut tests = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        for trial in read_trials(&path) {
            let name = format!("{}: {}", path.file_stem().unwrap().display(), trial.about);
            let is_ignored = !trial.needs.is_empty() || !cfg!(unix);
            let test =
                libtest_mimic::Trial::ignorable_test(name, move || match disk.obstacle(&trial) {
                    Some(reason) => Ok(Completion::ignored_with(reason)),
                    None => trial.test().map(|()| Completion::Completed),
                });
            tests.push(test.with_ignored_flag(is_ignored));
        }
    }
    assert!(!tests.is_empty());
    libtest_mimic::run(&Arguments::from_args(), tests).exit();
}
