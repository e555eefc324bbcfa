//! A test for each site of `fixtures/cases`, whose README gives the format.

#[path = "../cli/project.rs"]
#[expect(dead_code, reason = "the other tests use the rest")]
mod project;

use std::collections::{BTreeMap, BTreeSet};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

use crate::project::{Project, encode, repository_file, text, with_bom_and_crlf};

#[derive(Deserialize)]
struct Sites {
    site: Vec<Site>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Site {
    about: String,
    args: Vec<String>,
    files: Vec<String>,
    text: BTreeMap<String, String>,
    encoding: Option<String>,
    symlinks: BTreeMap<String, String>,
    whole_files: Vec<String>,
    notices: Vec<String>,
    unix: bool,
}

const MARK: &str = " ⇒ ";

impl Site {
    fn write(&self, as_notepad: bool) -> Project {
        let project = Project::new(&[("index.html", "")]);
        self.files.iter().for_each(|file| project.write(file, ""));
        for (file, marked) in &self.text {
            let content: String =
                marked.lines().flat_map(|line| [line.split(MARK).next().unwrap(), "\n"]).collect();
            match &self.encoding {
                Some(label) => project.write(file, encode(&content, label)),
                // Apache takes CRLF, and refuses a byte order mark.
                None if as_notepad && file.ends_with(".htaccess") => {
                    project.write(file, content.replace('\n', "\r\n"));
                }
                None if as_notepad => project.write(file, with_bom_and_crlf(&content)),
                None => project.write(file, content),
            }
        }
        #[cfg(unix)]
        self.symlinks.iter().for_each(|(link, target)| project.symlink(link, target));
        assert!(self.unix || self.symlinks.is_empty());
        project
    }

    fn expected(&self) -> BTreeSet<String> {
        let marks = self.text.iter().flat_map(|(file, text)| {
            let marked = move |(line, number): (&str, usize)| {
                Some(format!("{file}:{number} {}", line.split_once(MARK)?.1))
            };
            text.lines().zip(1..).filter_map(marked)
        });
        marks.chain(self.whole_files.iter().cloned()).collect()
    }

    fn problems(&self, parser: &str, as_notepad: bool) -> Vec<String> {
        let run =
            self.write(as_notepad).check(&format!(". --parser {parser} {}", self.args.join(" ")));
        let (mut problems, mut expected) = (Vec::new(), self.expected());
        for finding in run.findings() {
            let (file, href) = (text(&finding["file"]), text(&finding["href"]));
            let line = finding["line"].as_u64().map(|line| line as usize);
            let place = line.map_or(file.to_owned(), |line| format!("{file}:{line}"));
            let found =
                format!("{place} {} {}", text(&finding["rule"]), text(&finding["suggestion"]));
            if !expected.remove(found.trim_end()) {
                problems.push(format!("found {found} ({})", finding["message"]));
            }
            let written = line.and_then(|line| self.text.get(file)?.lines().nth(line - 1));
            if let Some(written) = written.filter(|written| written.contains(href)) {
                let from_column: String = written
                    .chars()
                    .skip(finding["column"].as_u64().unwrap() as usize - 1)
                    .collect();
                problems.extend(
                    (!from_column.starts_with(href)).then(|| format!("{place}: the column is off")),
                );
            }
        }
        problems.extend(expected.iter().map(|finding| format!("missed {finding}")));
        let unsaid = self.notices.iter().filter(|notice| !run.stderr.contains(*notice));
        problems.extend(unsaid.map(|notice| format!("no `{notice}` in {}", run.stderr)));
        let has_errors = run.findings().iter().any(|finding| finding["severity"] == "error");
        problems.extend(
            (run.code != Some(has_errors.into()))
                .then(|| format!("exit {:?}: {}", run.code, run.stderr)),
        );
        problems.iter().map(|problem| format!("[{parser}] {problem}")).collect()
    }
}

/// Every site gives its findings with both parsers, and as Notepad saves it.
fn test(site: &Site) -> Result<(), Failed> {
    let ways = [("auto", false), ("html5ever", false), ("auto", true), ("html5ever", true)];
    let problems = ways.map(|(parser, as_notepad)| site.problems(parser, as_notepad));
    let problems: BTreeSet<_> = problems.into_iter().flatten().collect();
    if problems.is_empty() { Ok(()) } else { Err(Vec::from_iter(problems).join("\n").into()) }
}

fn main() {
    let mut tests = Vec::new();
    for entry in std::fs::read_dir(repository_file("fixtures/cases")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        let sites: Sites = toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        for site in sites.site {
            let name = format!("{}: {}", path.file_stem().unwrap().display(), site.about);
            let cannot_run = site.unix && !cfg!(unix);
            tests.push(Trial::test(name, move || test(&site)).with_ignored_flag(cannot_run));
        }
    }
    assert!(!tests.is_empty());
    libtest_mimic::run(&Arguments::from_args(), tests).exit();
}
