//! `linkproof.toml`, ignores, and hosts' config files.

use crate::project::{Project, Run, repository_file, with_bom_and_crlf};

#[test]
fn the_first_released_config_and_baseline_open_whole_however_they_are_saved() {
    let page = "<a href=known.html><a href=#gone><a href=api/x><a href=app/#x><a href=app/void>";
    for save in [str::to_owned, with_bom_and_crlf] {
        let released = |name| {
            save(&std::fs::read_to_string(repository_file("fixtures/released").join(name)).unwrap())
        };
        let project = Project::new(&[
            ("linkproof.toml", &released("config-1.toml")),
            ("baseline-1.json", &released("baseline-1.json")),
            ("live.txt", "/blog/app/"),
            ("content/_index.md", "[x](app/void)"),
            ("public/index.html", page),
            ("public/app/index.html", ""),
            ("public/old/a.html", "<a href=void><a href=#void>"),
            ("public/drafts/a.html", "<a href=void>"),
        ]);
        // Paths are relative to the config, wherever the program runs.
        let mut run = Run::of(project.linkproof("").current_dir(project.path("content")));
        run.exits(1).says("settings from ../linkproof.toml").prints("_index.md:1:5");
        run.stdout = project.read("report.json");
        run.finds(&["missing-target app/void", "missing-fragment #void"]);
        let report = run.json();
        assert_eq!((&report["host"], &report["root"]), (&"netlify".into(), &"../public".into()));
        assert_eq!(
            (&report["summary"]["ignored"], &report["summary"]["baselined"]),
            (&3.into(), &2.into())
        );
    }
}

#[test]
fn an_empty_path_is_the_folder_of_the_config_wherever_the_program_runs() {
    let project = Project::new(&[
        ("linkproof.toml", "root = ''\nsources = ['']\npublished = ''"),
        ("index.html", "<a href=void>"),
        ("blog/index.html", ""),
    ]);
    for folder in ["", "blog"] {
        let mut command = project.linkproof("--format json");
        Run::of(command.current_dir(project.path(folder))).exits(1).finds(&["missing-target void"]);
    }
}

#[test]
fn flags_beat_the_config() {
    let project = Project::new(&[
        ("linkproof.toml", "root = 'absent'\nhost = 's3'\n[rules]\nmissing-target = 'off'"),
        ("index.html", "<a href=cv><a href=void>"),
        ("cv.html", ""),
    ]);
    project
        .check(". --host netlify --warn missing-target")
        .exits(0)
        .finds(&["missing-target void"]);
}

#[test]
fn a_level_on_the_command_line_beats_strict_in_the_config() {
    let project = Project::new(&[
        ("linkproof.toml", "strict = true\n[rules]\nmissing-target = 'warn'"),
        ("index.html", "<a href=void>"),
    ]);
    project.run("").exits(1);
    project.run("--warn missing-target").exits(0).prints("warning[missing-target]");
    project.run("--warn missing-target --strict").exits(1);
}

#[test]
fn a_malformed_config_gives_its_file_line_and_cause() {
    for (config, message) in [
        (
            "\nbase_url = '/'",
            "linkproof.toml: line 2: unknown key `base_url`; the nearest is `base-url`",
        ),
        ("[external]\n\ntimout = 1", "line 3: unknown key `timout`; the nearest is `timeout`"),
        (
            "[rules]\nbakslash = 'off'",
            "line 2: unknown rule `bakslash`; the nearest is `backslash`",
        ),
        ("[rules]\nbackslash = 'loud'", "line 2: unknown variant `loud`"),
        ("ignore = [{ taget = 'x' }]", "line 1: unknown key `taget`; the nearest is `target`"),
        ("host = 'netlfy'", "the nearest is `netlify`"),
        ("strict = 'yes'", "line 1: invalid type"),
        ("root = \n", "linkproof.toml: line 1"),
    ] {
        Project::new(&[("linkproof.toml", config), ("index.html", "")])
            .run("")
            .exits(2)
            .says(message);
    }
}

#[test]
fn a_malformed_host_config_gives_its_file_line_and_cause() {
    for (file, content, message) in [
        ("netlify.toml", "[[redirects]]\nforce = 'x'", "netlify.toml: line 2: invalid type"),
        ("vercel.json", "{\n\"redirects\": [}", "vercel.json: line 2: "),
        ("vercel.json", "{\n\"cleanUrls\": 1}", "line 2: `cleanUrls` must be true or false"),
        (
            "firebase.json",
            "{\"hosting\":\n{\"redirects\": {}}}",
            "line 2: `redirects` must be a list",
        ),
        ("sitemap.xml", "<urlset>\n<url></loc>", "sitemap.xml: line 2: malformed XML"),
        ("a.webmanifest", "{\n\n\"icons\"}", "a.webmanifest: line 3"),
    ] {
        Project::new(&[(file, content), ("index.html", "")]).run(".").exits(2).says(message);
    }
}

#[test]
fn host_config_is_found_up_to_the_repository_root_and_no_further() {
    let project = Project::new(&[
        ("vercel.json", "{}"),
        ("repo/.git/HEAD", ""),
        ("repo/netlify.toml", "\n[[redirects]]\n\tfrom = '/was'\n\tto = '/void'\n"),
        ("repo/web/dist/index.html", ""),
    ]);
    let run = project.check("repo/web/dist");
    assert_eq!(run.says("host netlify").findings()[0]["file"], "../../netlify.toml");
    project.run("repo/web/dist").prints("repo/netlify.toml:4:8");
}

#[test]
fn ignores_match_the_resolved_target_and_are_counted() {
    let project = Project::new(&[
        (
            "a/index.html",
            "<a href=../api/v1><a href=../api><a href=x.pdf><a href=http://localhost/x><a href=void>",
        ),
        ("old/a.html", "<a id=kept href=void>"),
        ("index.html", "<a href=old/a.html#kept>"),
    ]);
    let run = project.check("--base-url /v/ --ignore /api/** --ignore *.pdf --ignore http://localhost/* --ignore /idle --exclude old");
    run.finds(&["missing-target void"]).says("the ignore `/idle` matches no link");
    assert_eq!(run.json()["summary"]["ignored"], 4);
    assert_eq!(run.stderr.matches("matches no").count(), 1);
}
