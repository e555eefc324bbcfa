//! The docs cannot drift from the program.

use std::collections::BTreeSet;

use crate::project::{Project, Run, repository_file, text};

fn doc(path: &str) -> String {
    std::fs::read_to_string(repository_file(path)).unwrap().replace('\r', "")
}

fn blocks(markdown: &str, language: &str) -> Vec<String> {
    let opener = format!("```{language}\n");
    markdown
        .split(&opener)
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

#[test]
fn the_readme_shows_the_demo_as_it_is_reported() {
    let run =
        Run::of(Project::new(&[]).linkproof("fixtures/demo").current_dir(repository_file("")));
    let without_time = |report: &str| report.rsplit_once(" in ").unwrap().0.to_owned();
    assert_eq!(without_time(&blocks(&doc("README.md"), "text")[0]), without_time(&run.stdout));
}

#[test]
fn the_task_for_vs_code_finds_each_part_of_a_finding() {
    let tasks: serde_json::Value =
        serde_json::from_str(&blocks(&doc("docs/watch.md"), "json")[0]).unwrap();
    let task = &tasks["tasks"][0];
    let arguments = Vec::from_iter(task["args"].as_array().unwrap().iter().map(text)).join(" ");
    let run = Project::new(&[("my docs/a.md", "\n[a](gone.md)")]).run(&arguments);
    let pattern = &task["problemMatcher"]["pattern"];
    let regex = fancy_regex::Regex::new(text(&pattern["regexp"])).unwrap();
    let groups = regex.captures(run.stdout.trim_end()).unwrap().unwrap();
    let parts = ["file", "line", "column", "severity", "code", "message"]
        .map(|part| &groups[pattern[part].as_u64().unwrap() as usize]);
    let message = "/my docs/gone.md does not exist";
    assert_eq!(parts, ["my docs/a.md", "2", "5", "error", "missing-target", message]);
}

#[test]
fn every_rule_is_listed_with_its_level() {
    let sarif = Project::new(&[("index.html", "")]).run("--format sarif").json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap().iter();
    let row = |rule: &serde_json::Value| {
        format!(
            "`{}` | {}",
            text(&rule["id"]),
            text(&rule["defaultConfiguration"]["level"]).replace("note", "off")
        )
    };
    let page = doc("docs/rules.md");
    let rows = page.lines().filter_map(|line| line.strip_prefix("| "));
    let rows = rows.map(|row| Vec::from_iter(row.split(" | ").take(2)).join(" | "));
    let rows = rows
        .filter(|row| ["| error", "| warning", "| off"].iter().any(|level| row.ends_with(level)));
    assert_eq!(BTreeSet::from_iter(rows), BTreeSet::from_iter(rules.map(row)));
}

#[test]
fn every_flag_is_documented() {
    let (help, page) = (Project::new(&[]).run("--help").stdout, doc("docs/usage.md"));
    let flags: BTreeSet<_> =
        help.split([' ', '\n', ',']).filter(|word| word.starts_with("--")).collect();
    assert!(flags.len() > 25);
    assert_eq!(
        Vec::from_iter(flags.into_iter().filter(|flag| !page.contains(&format!("`{flag}")))),
        [""; 0]
    );
}

#[test]
fn every_example_config_is_accepted() {
    let configs = ["docs/config.md", "docs/external.md", "docs/false-alarms.md"]
        .map(|page| blocks(&doc(page), "toml"))
        .concat();
    assert!(configs.len() >= 2);
    for config in configs {
        let project = Project::new(&[
            ("linkproof.toml", &config),
            ("public/index.html", ""),
            ("content/a.md", ""),
        ]);
        project.run("public --config linkproof.toml").exits(0);
    }
}
