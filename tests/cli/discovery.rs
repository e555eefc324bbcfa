//! Finding the built site with no arguments.

use crate::project::Project;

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
        ("docs/source/conf.py", "", "docs/build/html"),
        ("book.toml", "", "book/html"),
        ("docs/.vitepress/config.mts", "", "docs/.vitepress/dist"),
        ("next.config.js", "", "out"),
        ("gatsby-config.js", "", "public"),
        ("_quarto.yml", "", "_book"),
        ("netlify.toml", "[build]\npublish = 'o'", "o"),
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
