//! The address and clean URLs, from a generator's config and from the pages.

use crate::project::{Project, with_bom_and_crlf};

/// A page that loads two assets from under `prefix`.
pub(super) fn write_site(project: &Project, folder: &str, prefix: &str) {
    let page = format!("<link rel=stylesheet href={prefix}a.css><img src={prefix}a.png>");
    project.write(&format!("{folder}/index.html"), page);
    project.write(&format!("{folder}/a.css"), "p {}");
    project.write(&format!("{folder}/a.png"), "png");
}

#[track_caller]
pub(super) fn base_url(project: &Project, arguments: &str) -> String {
    project.check(arguments).json()["base_url"].as_str().unwrap_or("/").to_owned()
}

#[test]
fn each_config_gives_its_address_whether_or_not_the_folder_is_named() {
    const FULL: &str = "https://own.example/p/";
    for (config, content, output, address) in [
        ("hugo.yaml", "baseurl: https://own.example/p", "public", FULL),
        ("hugo.toml", "baseURL = 'http://localhost:1313/p/'", "public", "/p/"),
        ("zola.toml", "base_url = 'https://own.example/p'", "public", FULL),
        ("_config.yml", "url: https://own.example\nbaseurl: /p\n", "_site", FULL),
        ("_config.yml", "url: https://own.example/p\npublic_dir: o\n", "o", FULL),
        (".eleventy.cjs", "module.exports = () => ({ pathPrefix: 'p' })", "_site", "/p/"),
        (
            "astro.config.js",
            "export default { site: 'https://own.example', base: 'p' }",
            "dist",
            FULL,
        ),
        ("mkdocs.yml", "site_url: https://own.example/p/", "site", FULL),
        ("docs/conf.py", "html_baseurl = 'https://own.example/p/'\n", "docs/_build/html", FULL),
        ("book.toml", "[output.html]\nsite-url = '/p/'", "book", "/p/"),
        (".vitepress/config.ts", "export default { base: '/p/' }", ".vitepress/dist", "/p/"),
        ("next.config.js", "module.exports = { basePath: '/p' }", "out", "/p/"),
        (
            "nuxt.config.ts",
            "export default x({ app: { baseURL: '/p/' } })",
            ".output/public",
            "/p/",
        ),
        ("svelte.config.js", "export default { kit: { paths: { base: '/p' } } }", "build", "/p/"),
        (
            "www/vite.config.js",
            "export default { base: '/p/', build: { outDir: '../docs' } }",
            "docs",
            "/p/",
        ),
        ("vite.config.js", "export default { base: './' }", "dist", "/"),
        ("gatsby-config.js", "module.exports = { pathPrefix: '/p' }", "public", "/"),
    ] {
        let page = format!("{output}/index.html");
        let project = Project::new(&[(config, &with_bom_and_crlf(content)), (&page, "")]);
        assert_eq!([base_url(&project, ""), base_url(&project, output)], [address; 2], "{config}");
    }
}

#[test]
fn a_link_that_forgets_the_configs_path_is_found() {
    let project = Project::new(&[("_config.yml", "baseurl: /p")]);
    write_site(&project, "_site", "/");
    let run = project.check("");
    run.finds(&["missing-prefix /a.css", "missing-prefix /a.png"])
        .says("/p/ (baseurl in _config.yml)");
    project.check("--base-url /").finds(&[]);
}

#[test]
fn the_assets_show_a_path_that_the_build_was_given() {
    for config in ["", "baseurl: /other", "url: https://own.example"] {
        let project = Project::new(&[("_config.yml", config)]);
        write_site(&project, "_site", "/p/q/");
        project.check("").finds(&[]).says("base URL /p/q/ (2 of 2 root-relative assets");
    }
}

#[test]
fn a_base_element_shows_the_path_too() {
    let project = Project::new(&[("a.css", "p {}"), ("a.png", "png")]);
    project.write("index.html", "<base href=/p/><link rel=stylesheet href=a.css><img src=./a.png>");
    assert_eq!(base_url(&project, ""), "/p/");
}

#[test]
fn an_address_that_a_build_must_ask_for_counts_if_the_pages_use_it() {
    let project = Project::new(&[("pelicanconf.py", "SITEURL = ''")]);
    project.write("publishconf.py", "from pelicanconf import *\nSITEURL = 'https://own.example/p'");
    write_site(&project, "output", "/");
    assert_eq!(base_url(&project, ""), "/");
    write_site(&project, "output", "https://own.example/p/");
    assert_eq!(base_url(&project, ""), "https://own.example/p/");
}

#[test]
fn staged_reads_the_config_from_the_index() {
    let config = |base| format!("export default {{ base: '{base}', build: {{ outDir: 'docs' }} }}");
    let project = Project::new(&[("vite.config.js", &config("/staged/")), ("docs/index.html", "")]);
    project.git("init");
    project.git("add .");
    project.write("vite.config.js", config("/disk/"));
    assert_eq!(
        [base_url(&project, "docs --staged"), base_url(&project, "docs")],
        ["/staged/", "/disk/"]
    );
}

#[test]
fn clean_urls_are_inferred_only_where_they_are_relied_on_and_no_host_is_known() {
    let project = Project::new(&[("out/index.html", "<a href=/seeds>"), ("out/seeds.html", "")]);
    project.check("").finds(&["missing-target /seeds"]);
    project.write("out/_next/a.txt", "x");
    project.check("").finds(&[]).says("clean URLs (Next relies on them)");
    project.check("--host s3").finds(&["missing-target /seeds"]);
    project.write("next.config.js", "module.exports = { trailingSlash: true }");
    project.check("").finds(&["missing-target /seeds"]);
    project.write("next.config.js", "module.exports = {}");
    project.write("vercel.json", "{}");
    project.check("").finds(&["missing-target /seeds"]);
}

#[test]
fn canonical_links_can_rely_on_clean_urls() {
    let canonical = |path| format!("<link rel=canonical href=https://own.example/{path}>");
    let home = canonical("") + "<a href=seeds>";
    let project = Project::new(&[("index.html", &home), ("seeds.html", &canonical("seeds"))]);
    project.check("").finds(&[]).says("clean URLs (canonical URLs of 1 sampled page)");
    project.write("seeds.html", canonical("seeds.html"));
    project.check("").finds(&["missing-target seeds"]);
}
