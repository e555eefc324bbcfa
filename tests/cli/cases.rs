//! Runs the sites of `fixtures/cases`, whose README gives the format.

use std::collections::{BTreeMap, BTreeSet};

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
        problems.iter().map(|problem| format!("[{}; {parser}] {problem}", self.about)).collect()
    }
}

#[test]
fn every_site_gives_its_findings_with_both_parsers_and_as_notepad_saves_it() {
    let files = std::fs::read_dir(repository_file("fixtures/cases"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
    let sites = files.flat_map(|path| {
        toml::from_str::<Sites>(&std::fs::read_to_string(path).unwrap()).unwrap().site
    });
    let sites: Vec<_> = sites.filter(|site| cfg!(unix) || !site.unix).collect();
    assert!(sites.len() > 30);

    let ways = [("auto", false), ("html5ever", false), ("auto", true), ("html5ever", true)];
    let problems = sites
        .iter()
        .flat_map(|site| ways.map(|(parser, as_notepad)| site.problems(parser, as_notepad)));
    let problems: BTreeSet<_> = problems.flatten().collect();
    assert!(problems.is_empty(), "\n{}", Vec::from_iter(problems).join("\n"));
}
