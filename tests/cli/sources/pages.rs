//! Which source a built file is traced to.

use super::places;

const GONE: &str = "<a href=/v/gone>";
const LINK: &str = "[a](/gone)";

fn files(found: Vec<String>) -> Vec<String> {
    found.iter().map(|place| place.split([' ', ':']).nth(1).unwrap().to_owned()).collect()
}

#[test]
fn versions_and_translations_have_their_own_files() {
    let found = places(&[
        ("out/de/docs/use/index.html", GONE),
        ("out/docs/1.0/use/index.html", GONE),
        ("out/docs/next/use/index.html", GONE),
        ("out/docs/use/index.html", GONE),
        ("docusaurus.config.js", "export default { i18n: { locales: ['en', 'de'] } }"),
        ("versions.json", r#"["2.0", "1.0"]"#),
        ("i18n/de/docusaurus-plugin-content-docs/version-2.0/02-use.md", LINK),
        ("versioned_docs/version-1.0/01-use.md", LINK),
        ("docs/other.md", "---\nslug: /use\n---\n[a](/gone)"),
        ("versioned_docs/version-2.0/02-use.md", LINK),
    ]);
    assert_eq!(
        files(found),
        [
            "i18n/de/docusaurus-plugin-content-docs/version-2.0/02-use.md",
            "versioned_docs/version-1.0/01-use.md",
            "docs/other.md",
            "versioned_docs/version-2.0/02-use.md",
        ]
    );
}

#[test]
fn a_tie_is_no_trace() {
    let link = "<a href=/v/gone>same words</a>";
    let found = places(&[
        ("out/other.html", link),
        ("out/use.html", link),
        ("src/other.md", LINK),
        ("src/01-use.md", LINK),
        ("src/02-use.md", LINK),
    ]);
    assert_eq!(files(found), ["src/other.md", "nowhere"]);
}

#[test]
fn a_page_written_in_html_is_no_template_of_others() {
    let found = places(&[
        ("out/a.html", "<p>built<a href=/v/gone>"),
        ("out/b.html", GONE),
        ("a.html", GONE),
    ]);
    assert_eq!(files(found), ["a.html", "nowhere"]);
}

#[test]
fn the_text_of_a_link_tells_the_page_s_own_from_the_menu_s() {
    let found = places(&[
        ("out/a.html", "<a href=/v/gone>Menu</a>\n<a href=/v/gone>read on</a>"),
        ("src/a.md", "[read on](/gone)"),
        ("site.config.js", "export default [{ label: 'Menu', to: '/gone' }]"),
    ]);
    assert_eq!(files(found), ["site.config.js", "src/a.md"]);
}

#[test]
fn a_link_with_other_text_is_not_the_page_s_own() {
    let found = places(&[
        ("out/a.html", "<a href=/v/gone>Menu</a>\n<a href=/v/gone>read on</a>"),
        ("src/a.md", "[read on](/gone)"),
    ]);
    assert_eq!(files(found), ["nowhere", "src/a.md"]);
}

#[test]
fn a_list_page_is_traced_to_the_post_that_it_repeats() {
    let link = "<a href=/v/gone>same words</a>";
    let found = places(&[
        ("out/index.html", link),
        ("out/post.html", link),
        ("src/index.md", "Posts"),
        ("src/post.md", LINK),
    ]);
    assert_eq!(files(found), ["src/post.md", "src/post.md"]);
}
