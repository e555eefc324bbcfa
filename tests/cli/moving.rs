//! `--move`.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::project::{Project, Run, text};

fn files(project: &Project) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(project.path(""))
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &std::path::Path| {
        path.strip_prefix(project.path("")).unwrap().to_str().unwrap().replace('\\', "/")
    };
    files
        .map(|entry| (name(entry.path()), std::fs::read_to_string(entry.path()).unwrap()))
        .collect()
}

/// Each file is given before and after. `--diff` and `git apply` must give the same.
#[track_caller]
fn moves(arguments: &str, cases: &[(&str, &str, &str, &str)]) -> Run {
    let before = Vec::from_iter(cases.iter().map(|case| (case.0, case.1)));
    let after =
        BTreeMap::from_iter(cases.iter().map(|case| (case.2.to_owned(), case.3.to_owned())));
    let (project, patched) = (Project::new(&before), Project::new(&before));
    let run = project.run(arguments);
    assert_eq!(files(&project), after, "{run:?}");
    patched.git("init --quiet");
    patched.write(".git/patch", patched.run(&format!("{arguments} --diff")).stdout);
    patched.git("apply .git/patch");
    assert_eq!(files(&patched), after);
    run
}

const fn stays<'a>(
    name: &'a str,
    before: &'a str,
    after: &'a str,
) -> (&'a str, &'a str, &'a str, &'a str) {
    (name, before, name, after)
}

#[test]
fn every_kind_of_link_follows_in_its_own_style() {
    let run = moves(
        ". --host netlify --base-url https://own.example/ --exclude drafts --ignore *.html --move a/tea.html b/c/green.html",
        &[
            (
                "a/tea.html",
                "<a href=#x id=x><a href=tea.html><a href=void?a#b><a href=/><img src=../cup.png>",
                "b/c/green.html",
                "<a href=#x id=x><a href=green.html><a href=../../a/void?a#b><a href=/><img src=../../cup.png>",
            ),
            stays(
                "index.html",
                "<a href=a/tea><a href='https://own.example/a/tea.html#x'><a href=/was><a data-linkproof-ignore href=./a/t%65a.html>",
                "<a href=b/c/green><a href='https://own.example/b/c/green.html#x'><a href=/was><a data-linkproof-ignore href=./b/c/green.html>",
            ),
            stays("drafts/x.html", "<a href=../a/tea.html>", "<a href=../b/c/green.html>"),
            stays("_redirects", "/was /a/tea.html\n", "/was /b/c/green.html\n"),
            stays(
                "sitemap.xml",
                "<urlset><url><loc>https://own.example/a/tea</loc></url></urlset>",
                "<urlset><url><loc>https://own.example/b/c/green</loc></url></urlset>",
            ),
            stays("cup.png", "x", "x"),
        ],
    );
    run.exits(1).says("add to _redirects: /a/tea /b/c/green 301");
}

#[test]
fn text_that_may_be_a_link_is_named_and_rewritten_only_on_request() {
    let page = "<form action=send.php></form><template><img src=p.png></template><script>load('p.png', 'void.png')</script>";
    let others =
        [stays("send.php", "x", "x"), stays("p.png", "x", "x"), stays("index.html", "", "")];
    let with = |after| [&others[..], &[("x.html", page, "in/x.html", after)]].concat();
    let run = moves(". --format json --move x.html in/", &with(page));
    run.exits(1).finds(&["suspect-path send.php", "suspect-path p.png", "suspect-path p.png"]);
    let rewritten = page.replace("=send", "=../send").replace("p.png", "../p.png");
    moves(". --unsafe-fixes --move x.html in/", &with(&rewritten)).exits(0);
}

#[test]
fn modules_and_import_maps_follow() {
    let page = |name| {
        format!(
            r#"<script type=importmap>{{"imports":{{"tea":"./{name}"}}}}</script><script type=module src=js/main.js></script>"#
        )
    };
    moves(
        ". --move js/lib/tea.js js/tea.js",
        &[
            stays("index.html", &page("js/lib/tea.js"), &page("js/tea.js")),
            stays(
                "js/main.js",
                "import 'tea'; import './lib/tea.js'",
                "import 'tea'; import './tea.js'",
            ),
            ("js/lib/tea.js", "import '../main.js'", "js/tea.js", "import './main.js'"),
        ],
    )
    .exits(0);
}

#[test]
fn markdown_follows_under_each_renderer() {
    moves(
        "--markdown --move docs/a/tea.md docs/tea.md",
        &[
            stays("mkdocs.yml", "site_name: x\n", "site_name: x\n"),
            stays(
                "README.md",
                "[x](docs/a/tea.md) [y](docs/a)\n",
                "[x](docs/tea.md) [y](docs/a)\n",
            ),
            stays(
                "docs/index.md",
                "[x](a/tea.md#cup) <a href=\"a/tea/\">y</a>\n",
                "[x](tea.md#cup) <a href=\"tea/\">y</a>\n",
            ),
            stays("docs/a/cup.md", "[x](tea.md)\n", "[x](../tea.md)\n"),
            (
                "docs/a/tea.md",
                "# Cup\n[x](../index.md) [y](cup.md)\n",
                "docs/tea.md",
                "# Cup\n[x](index.md) [y](a/cup.md)\n",
            ),
        ],
    )
    .exits(0);
    moves(
        "--markdown --move src/a.md src/part/b.md",
        &[
            stays("book.toml", "[book]\n", "[book]\n"),
            stays(
                "src/SUMMARY.md",
                "- [A](a.md)\n- [C](c.md)\n",
                "- [A](part/b.md)\n- [C](c.md)\n",
            ),
            stays("src/c.md", "[x](a.html) [y](a.md)\n", "[x](part/b.html) [y](part/b.md)\n"),
            ("src/a.md", "[x](c.md)\n", "src/part/b.md", "[x](../c.md)\n"),
        ],
    )
    .exits(0);
    moves(
        "--markdown --move notes docs/notes",
        &[
            stays(
                "README.md",
                "[x](notes) [y](/notes/a.md)\n",
                "[x](docs/notes) [y](/docs/notes/a.md)\n",
            ),
            (
                "notes/a.md",
                "[x](../../../issues) [y](../README.md)\n",
                "docs/notes/a.md",
                "[x](../../../../issues) [y](../../README.md)\n",
            ),
        ],
    )
    .exits(0);
}

#[test]
fn the_baseline_follows() {
    let project = Project::new(&[
        ("index.html", "<a href=a.html#void>"),
        ("a.html", "<a href=void><a href=#void>"),
    ]);
    project.run(". --update-baseline").exits(0);
    project.run(". --move a.html in/b.html").exits(0).prints("3 in the baseline");
    assert_eq!(project.run(".").exits(0).stderr, "");
}

#[test]
fn what_cannot_be_done_whole_is_not_begun() {
    let pinned = "<link rel=stylesheet href=a.css integrity=sha256-x>";
    let project = Project::new(&[
        ("site/index.html", pinned),
        ("site/a.css", "a{b:url(a.png)}"),
        ("site/a.png", "x"),
        ("site/in/x.html", ""),
    ]);
    let before = files(&project);
    for (arguments, message) in [
        ("site/a.png site/b.png", "integrity"),
        ("site/a.png site/in", "exists already"),
        ("site/a.png a.png", "not inside the site"),
        ("site/void site/b", "no such file"),
        ("site/in site/in/deeper", "inside what is to be moved"),
        ("site/in site/a.png/in", "a file stands where"),
    ] {
        project.run(&format!("site --move {arguments}")).exits(2).says(message);
        assert_eq!(files(&project), before);
    }
    project.write("mkdocs.yml", "site_name: x");
    project.run("site --move site/in site/out").exits(2).says("MkDocs builds this folder");
}

#[test]
fn git_learns_of_a_change_of_letter_case() {
    let project = Project::new(&[("index.html", "<img src=Img/A.png>"), ("Img/A.png", "x")]);
    project.git("init --quiet");
    project.git("add .");
    project.run(". --move Img img").exits(0);
    assert_eq!(project.try_git("ls-files").stdout, "img/A.png\nindex.html\n");
    assert_eq!(project.read("index.html"), "<img src=img/A.png>");
}

/// A limit on the size of files makes the write of the large page fail, or kills the program there.
#[cfg(unix)]
#[test]
fn a_failed_move_is_taken_back_and_a_killed_one_is_finished() {
    let large = format!("<a href=a.html>{}", "text ".repeat(10_000));
    for trap in ["trap '' XFSZ;", ""] {
        let project = Project::new(&[
            ("index.html", "<a href=a.html>"),
            ("z.html", &large),
            ("a.html", "<a href=z.html>"),
        ]);
        let before = files(&project);
        let script = format!(
            "{trap} ulimit -c 0; ulimit -f 8; exec '{}' . --jobs 1 --move a.html in/b.html",
            crate::project::PROGRAM
        );
        let run = Run::of(project.command("sh").args(["-c", &script]));
        if trap.is_empty() {
            assert_eq!(
                (run.code, project.read("index.html")),
                (None, "<a href=in/b.html>".to_owned())
            );
            project.run(". --move z.html y.html").exits(2).says("--move a.html in/b.html");
        } else {
            run.exits(2).says("all files are put back");
            assert_eq!(files(&project), before);
        }
        project.run(". --move a.html in/b.html").exits(0);
        assert_eq!(project.read("in/b.html"), "<a href=../z.html>");
        assert!(project.read("z.html").starts_with("<a href=in/b.html>text"));
    }
}

/// The digests in the journal are those of a 64-bit build.
#[cfg(all(unix, target_pointer_width = "64"))]
#[test]
fn a_move_that_the_first_release_began_is_finished() {
    let large = format!("<a href=a.html>{}", "text ".repeat(10_000));
    let project = Project::new(&[
        ("index.html", "<a href=in/b.html>"),
        ("a.html", "<a href=../z.html>"),
        ("z.html", &large),
    ]);
    let released = crate::project::repository_file("fixtures/released/journal-1.json");
    let root = dunce::canonicalize(project.path("")).unwrap();
    let journal = std::fs::read_to_string(released).unwrap();
    project.write(".linkproof-move.json", journal.replace("/tmp/site", root.to_str().unwrap()));
    project.run(".").exits(1).says("finish it first, with `--move a.html in/b.html`");
    project.run(". --move a.html in/b.html").exits(0).says("finished the interrupted move");
    assert_eq!(Vec::from_iter(files(&project).keys()), ["in/b.html", "index.html", "z.html"]);
    assert!(project.read("z.html").starts_with("<a href=in/b.html>text"));
}

/// For each file's own mark, what each of its links reaches: a file's mark, or a missing address.
/// A missing address in the moved folder may go along with it, so `to` is read as `from`.
fn reached(project: &Project, [from, to]: [&str; 2]) -> BTreeMap<String, Vec<String>> {
    let files = files(project);
    let mark =
        |name: &str| files.get(name).map(|content| content.lines().next().unwrap().to_owned());
    let mut reached: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for line in project.run(". --base-url /v/ --list-links --format json").exits(0).stdout.lines() {
        let link: serde_json::Value = serde_json::from_str(line).unwrap();
        let url = text(&link["url"]).replace("%20", " ");
        let (path, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
        let name = path.strip_prefix("/v/").unwrap_or(path);
        let content = mark(name).or_else(|| {
            mark(format!("{}/index.html", name.trim_end_matches('/')).trim_start_matches('/'))
        });
        reached.entry(mark(text(&link["file"])).unwrap()).or_default().push(
            content.unwrap_or(path.replace(&format!("/v/{to}/"), &format!("/v/{from}/"))) + rest,
        );
    }
    reached
}

#[test]
fn on_random_sites_every_link_reaches_what_it_did_there_and_back() {
    const FOLDERS: [&str; 4] = ["", "a/", "a/b/", "c d/"];
    const NAMES: [&str; 4] = ["index.html", "p.html", "s.css", "i.png"];
    let names = Vec::from_iter(
        FOLDERS.iter().flat_map(|folder| NAMES.map(|name| format!("{folder}{name}"))),
    );
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let project = Project::new(&[]);
        for name in &names {
            let links = (0..8).map(|_| {
                let target = random.choice(&names).unwrap().replace(' ', "%20");
                let target = match random.u8(..6) {
                    0 => target.replace("index.html", ""),
                    1 => target + ".void",
                    _ => target,
                };
                let start = if random.bool() {
                    "/v/".to_owned()
                } else {
                    format!("./{}", "../".repeat(name.matches('/').count()))
                };
                let href = format!("{start}{target}{}", random.choice(["", "?q", "#top"]).unwrap());
                if name.ends_with(".css") {
                    format!("a{{b:url({href})}}\n")
                } else {
                    format!("<a href=\"{href}\">\n")
                }
            });
            project.write(name, format!("/* {name} */\n{}", String::from_iter(links)));
        }
        let from = random
            .choice(names.iter().map(String::as_str).chain(["a", "a/b", "c d"]).collect::<Vec<_>>())
            .unwrap();
        let extension = from.rfind('.').map_or("", |dot| &from[dot..]);
        let to = format!("{}new{extension}", random.choice(["", "x/", "x/y z/"]).unwrap());
        let before = reached(&project, [from, &to]);
        for pair in [[from, &to], [&to, from]] {
            let run = Run::of(project.linkproof(". --base-url /v/ --move").args(pair));
            assert_eq!(run.code, Some(1), "seed {seed}: {run:?}");
            assert_eq!(reached(&project, [from, &to]), before, "seed {seed}: {pair:?}");
        }
    }
}

#[test]
fn an_address_that_the_pages_declare_holds_through_the_move() {
    let page = |path: &str| format!("<link rel=canonical href=https://tea.example/{path}>");
    let (home, old, new) = (page(""), page("about.html"), page("team.html"));
    let cases = [stays("index.html", &home, &home), ("about.html", &*old, "team.html", &*new)];
    moves(". --move about.html team.html", &cases).exits(0);
}

#[test]
fn text_that_is_left_is_named_with_the_flag_that_rewrites_it() {
    let project = Project::new(&[("index.html", "<form action=a.html>"), ("a.html", "")]);
    project.run(". --move a.html b.html --diff").says("--unsafe-fixes").says("index.html:1");
}

#[test]
#[cfg(any(target_os = "linux", windows))]
fn a_page_that_is_open_for_writing_keeps_its_save_in_a_move_and_in_a_fix() {
    use std::io::Write;
    let page = "<img src=pear.png><img src=Plum.png>";
    for arguments in [". --move pear.png nashi.png", ". --fix"] {
        let project = Project::new(&[("index.html", page), ("pear.png", ""), ("plum.png", "")]);
        let mut expected = files(&project);
        let path = project.path("index.html");
        let mut editor = std::fs::File::options().append(true).open(path).unwrap();
        let run = project.run(arguments);
        editor.write_all(b"<p>new words").unwrap();
        drop(editor);
        run.exits(2);
        expected.insert("index.html".to_owned(), format!("{page}<p>new words"));
        assert_eq!(files(&project), expected, "{arguments}");
    }
}
