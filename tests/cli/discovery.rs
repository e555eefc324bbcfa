//! Finding the built site, its address and its host with no arguments.

mod address;
mod pages;

use crate::project::{Project, text};

/// The folder that is checked.
#[track_caller]
fn site_of(files: &[(&str, &str)]) -> String {
    text(&Project::new(files).check("").json()["root"]).to_owned()
}

#[test]
fn each_generator_leads_to_its_output() {
    for (config, content, output) in [
        ("hugo.toml", "", "public"),
        ("config/_default/hugo.toml", "publishdir = 'www'", "www"),
        ("config.yaml", "baseURL: /", "public"),
        ("config.toml", "base_url = '/'\noutput_dir = 'o'", "o"),
        ("_config.yml", "", "_site"),
        (".eleventy.js", "// output: 'no'\nreturn { dir: { output: \"o\" } }", "o"),
        ("astro.config.mjs", "output: 'static'", "dist"),
        ("docusaurus.config.ts", "", "build"),
        ("mkdocs.yml", "x: !!python/name:a.b ''\ny: !ENV [A, b]\nsite_dir: o", "o"),
        ("docs/conf.py", "", "docs/_build/html"),
        ("docs/source/conf.py", "html_theme = 'furo'", "docs/build/html"),
        ("book.toml", "", "book/html"),
        ("docs/.vitepress/config.mts", "", "docs/.vitepress/dist"),
        ("next.config.js", "", "out"),
        ("gatsby-config.js", "", "public"),
        ("_quarto.yml", "", "_book"),
        ("config.yml", "BASEURL: /\nPublishdir: o", "o"),
        ("_config.toml", "destination = 'o'", "o"),
        ("_config.yml", "public_dir: o", "o"),
        ("eleventy.config.mjs", "export default c => { c.setOutputDirectory('o') }", "o"),
        ("eleventy.config.js", "export default () => ({ dir: { output: folder } })", "dist"),
        ("astro.config.ts", "", "dist/client"),
        ("next.config.ts", "export default { output: 'export', distDir: 'o' }", "o"),
        ("next.config.ts", "export default { distDir: 'o' }", "out"),
        ("nuxt.config.ts", "", ".output/public"),
        ("svelte.config.js", "export default { kit: { adapter: adapter({ pages: 'o' }) } }", "o"),
        ("vite.config.ts", "export default { root: 'src', build: { outDir: '../o' } }", "o"),
        ("frontend/vite.config.js", "", "frontend/dist"),
        ("apps/shop/astro.config.js", "", "apps/shop/dist"),
        ("package.json", r#"{ "dependencies": { "react-scripts": "5" } }"#, "build"),
        ("pelicanconf.py", "OUTPUT_PATH = 'o/'", "o"),
        ("typedoc.json", r#"{ "out": "o", }"#, "o"),
        ("Cargo.toml", "[workspace]", "target/doc"),
        ("netlify.toml", "[build]\npublish = 'o'", "o"),
        ("netlify.toml", "[build]\nbase = 'app/'\npublish = '/o'", "app/o"),
        ("netlify.toml", "[build]\nbase = 'app'\npublish = 'app/o'", "app/o"),
        ("netlify.toml", "build.publish = 'no'\ncontext.production.publish = 'o'", "o"),
        ("firebase.json", r#"{ "hosting": [{ "public": "no" }, { "public": "o" }] }"#, "o"),
        ("wrangler.toml", "[assets]\ndirectory = './o/'", "o"),
        ("wrangler.jsonc", r#"{ /* x */ "assets": { "directory": "o" }, }"#, "o"),
    ] {
        let project = Project::new(&[(config, content), (&format!("{output}/index.html"), "")]);
        let run = project.check("");
        assert_eq!(run.exits(0).says(config).json()["root"], output);
    }
}

#[test]
fn an_input_folder_is_not_taken_for_the_site() {
    let project = Project::new(&[("astro.config.mjs", ""), ("public/index.html", "")]);
    project.run("").exits(2).says("not built yet").says("dist (Astro, astro.config.mjs)");
    let package = r#"{ "devDependencies": { "vite": "7" } }"#;
    let project = Project::new(&[("package.json", package), ("index.html", "")]);
    project.run("").exits(2).says("not built yet").says("dist (Vite, package.json)");
    project.write("firebase.json", r#"{ "hosting": { "public": "public" } }"#);
    project.write("public/index.html", "");
    project.run("").exits(2).says("dist (Vite, package.json)");
    let jekyll = [("_config.yml", ""), ("_layouts/a.html", ""), ("index.html", "---\n---")];
    Project::new(&jekyll).run("").exits(2).says("_site (Jekyll, _config.yml)");
    let unknown = [("package.json", "{}"), ("public/index.html", ""), ("dist/index.html", "")];
    assert_eq!(site_of(&unknown), "dist");
}

#[test]
fn written_pages_are_the_site_whatever_lies_beside_them() {
    for beside in [
        ("_config.yml", "title: Seeds"),
        ("config.json", r#"{ "baseUrl": "/api" }"#),
        ("config.toml", "not toml"),
        ("Cargo.toml", "[package]"),
        ("typedoc.json", "{}"),
    ] {
        assert_eq!(site_of(&[("index.html", ""), beside]), ".", "{beside:?}");
    }
    assert_eq!(site_of(&[("week-1/a.html", ""), ("week-2/quiz/b.html", "")]), ".");
    let course = [("week-1/a.html", ""), ("week-2/a.html", ""), ("week-3/vite.config.js", "")];
    assert_eq!(site_of(&course), ".");
    Project::new(&course[1..]).run("").exits(2).says("week-3/dist (Vite");
    assert_eq!(site_of(&[("public_html/index.html", ""), ("notes/a.html", "")]), "public_html");
    assert_eq!(site_of(&[("dist/en/index.html", ""), ("dist/de/index.html", "")]), "dist");
}

#[test]
fn a_site_comes_before_the_documentation_of_the_code() {
    let library =
        [("Cargo.toml", "[package]"), ("target/doc/a/index.html", ""), ("vite.config.js", "")];
    assert_eq!(site_of(&library), "target/doc");
    let book = [("docs/book.toml", ""), ("docs/book/index.html", "")];
    assert_eq!(site_of(&[&library[..], &book].concat()), "docs/book");
}

#[test]
fn a_hosts_config_finds_a_build_that_a_flag_sent_elsewhere() {
    let netlify = ("netlify.toml", "build.publish = 'o'");
    assert_eq!(site_of(&[("hugo.toml", ""), netlify, ("o/index.html", "")]), "o");
    let netlify = ("netlify.toml", "[build]\nbase = 'src'\ncommand = 'hugo'");
    assert_eq!(site_of(&[netlify, ("src/hugo.toml", ""), ("src/public/a.html", "")]), "src/public");
}

#[test]
fn without_a_site_the_error_points_to_the_markdown() {
    Project::new(&[("README.md", "")]).run("").exits(0).says("inferred --markdown");
    let unbuilt = Project::new(&[("mkdocs.yml", ""), ("docs/index.md", "")]);
    unbuilt.run("").exits(2).says("not built yet").says("--markdown");
    assert!(!Project::new(&[("a.txt", "")]).run("").exits(2).stderr.contains("--markdown"));
}

#[test]
fn a_report_does_not_make_its_folder_the_site() {
    let project = Project::new(&[("out/index.html", "")]);
    project.run("--output links.html").exits(0);
    assert_eq!(project.check("").json()["root"], "out");
}

#[test]
fn a_malformed_config_stops_discovery_but_not_the_check_of_a_named_folder() {
    let project = Project::new(&[("hugo.toml", "title = 'a'\nb"), ("public/index.html", "")]);
    project.run("").exits(2).says("hugo.toml: line 2");
    project.run("public").exits(0);
}

#[test]
fn several_candidates_are_named() {
    let project = Project::new(&[
        ("hugo.toml", ""),
        ("public/a.html", ""),
        ("mkdocs.yml", ""),
        ("site/a.html", ""),
    ]);
    project.run("").exits(2).says("public (Hugo, hugo.toml) or site (MkDocs, mkdocs.yml)");
    let bundled =
        Project::new(&[("package.json", ""), ("index.html", ""), ("dist/index.html", "")]);
    bundled.run("").exits(2).says("the current folder").says("dist");
}

#[test]
fn the_current_folder_counts_only_if_it_is_a_site() {
    assert_eq!(
        Project::new(&[("index.html", ""), ("docs/index.html", "")]).check("").json()["root"],
        "."
    );
    Project::new(&[("src/templates/a.html", "")]).run("").exits(2).says("found no site here");
}

#[test]
fn a_named_page_is_checked_within_the_site_that_holds_it() {
    for (beside, page, root) in [
        ("index.html", "a/build/b.html", "."),
        ("a/b/book.toml", "a/b/book/c/d.html", "a/b/book"),
        ("a/dist/index.html", "a/dist/b/c.html", "a/dist"),
        ("docs/index.html", "docs/a/b.html", "docs"),
        ("week-1/a.html", "week-2/b.html", "."),
    ] {
        let project = Project::new(&[(beside, ""), (page, "")]);
        assert_eq!(project.check(page).json()["root"], root, "{page}");
    }
}
