use super::*;
use crate::extract::{Role, characters};

fn parse(name: &str, text: &str) -> Config {
    Config::parse(Path::new(name), text).unwrap()
}

#[test]
fn every_data_language_gives_the_same_values() {
    for (name, text) in [
        ("a.toml", "[Build]\r\nout = 'www' # here\r\ntidy = true\r\n"),
        ("a.yml", "build:\n  out: \"www\"\n  tidy: true\n  x: !!python/name:a.b ''\n"),
        ("a.jsonc", "{ // here\n \"build\": { \"out\": \"www\", \"tidy\": true, }, }"),
    ] {
        let config = parse(name, text);
        assert_eq!(config.text("build.out"), Some("www"), "{name}");
        assert_eq!(config.flag("build.tidy"), Some(true), "{name}");
        assert!(config.get("build.other").is_none() && !config.is_computed("build.other"));
    }
}

#[test]
fn a_yaml_tag_is_computed_and_an_empty_value_is_unset() {
    let config = parse("a.yml", "a: !ENV URL\nb: !ENV [URL, x]\nc:\n");
    assert!(config.is_computed("a") && config.is_computed("b"));
    assert!(config.get("c").is_none() && !config.is_computed("c"));
}

#[test]
fn python_gives_its_plain_assignments() {
    let config = parse("a.py", "A = 'x'  # y\n# B = 'x'\nC = env('C')\nD = 'x'\nif A:\n  D = 'y'");
    assert_eq!((config.text("A"), config.text("B")), (Some("x"), None));
    assert!(config.is_computed("C") && config.is_computed("D"));
}

#[test]
fn a_script_gives_the_literals_that_it_exports() {
    for (name, text) in [
        ("a.js", "module.exports = { build: { out: 'www' } }"),
        (
            "a.mjs",
            "const other = { build: { out: 'no' } }; export default { build: { out: `www` } }",
        ),
        ("a.ts", "const c: C = { 'build': { out: 'w' + 'ww' } } satisfies C; export default c"),
        ("a.mts", "const out = 'www'; export default define(({ mode }) => ({ build: { out } }))"),
        (
            "a.ts",
            "const m: Map<string, A<B>> = f<C>(/[/'](/, x / 2); export default { build: { out: 'www' } } as C<D>",
        ),
        ("a.cjs", "const w = 'w'; module.exports = wrap({})({ build: { out: `${w}ww` } })"),
        ("a.js", "export default async function (c) { return { ...more, build: { out: 'www' } } }"),
        ("a.js", "export default c => {}; export const config = { build: { out: 'www' } }"),
        ("a.js", "export default { /* out: 'no' */ build: adapter({ out: 'www' }) }"),
    ] {
        assert_eq!(parse(name, text).text("build.out"), Some("www"), "{text}");
    }
    let config = parse("/p/a.js", "export default { out: path.resolve(__dirname, 'www') }");
    assert_eq!(config.text("out"), Some("/p/www"));
}

#[test]
fn what_only_a_run_would_show_is_computed() {
    for text in [
        "export default { base: process.env.BASE }",
        "export default { base: live ? '/a/' : '/' }",
        "export default { base: prefix('/a/') }",
        "export default { ...shared }",
        "let base = '/'; if (live) base = '/a/'; export default { base }",
        "const c = { base: '/' }; if (live) c.base = '/a/'; export default c",
        "const a = [b, b], b = [a, a], base = a.x; export default { base }",
        "const a = { base: '/a/' }; export { a as default }",
        "export default {{{",
    ] {
        assert!(parse("a.js", text).is_computed("base"), "{text}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for piece in ["[", "!", "() => ", "a + ", "a."] {
        let text = format!("export default {{ base: {}a }}", piece.repeat(100_000));
        assert_eq!(parse("a.ts", &text).text("base"), None, "{piece}");
    }
}

#[test]
fn a_syntax_error_names_its_line() {
    for (name, text) in [("a.toml", "a = 1\nb"), ("a.json", "{\n]"), ("a.yml", "a: 1\nb: ]")] {
        let error = Config::parse(Path::new(name), text).err().unwrap();
        assert!(error.starts_with("line 2"), "{name}: {error}");
    }
}

#[test]
fn yaml_s_old_truth_words_are_flags_only_where_one_is_asked_for() {
    let config = parse("a.yml", "a: no\nb: On\nc: 'no'\non: push\n404: page");
    assert_eq!(["a", "b", "c"].map(|key| config.flag(key)), [Some(false), Some(true), None]);
    assert_eq!(["a", "on", "404"].map(|key| config.text(key).unwrap()), ["no", "push", "page"]);
}

#[test]
fn aliases_and_merge_keys_are_resolved() {
    let text = "x: &x {a: x, b: x, c: x}\ny: &y {b: y, c: y}\nz:\n  c: z\n  <<: [*y, *x]\nw: *x";
    let config = parse("a.yml", text);
    let values = ["z.a", "z.b", "z.c", "w.c"].map(|key| config.text(key).unwrap());
    assert_eq!(values, ["x", "y", "z", "x"]);
}

#[test]
fn aliases_cannot_grow_without_bound() {
    for (list, cause) in [("[*, *]", "aliases expand"), ("[[[[*]]]]", "nested deeper")] {
        let mut text = format!("a0: &a0 {}\n", "x".repeat(10_000));
        for level in 1..60 {
            let list = list.replace('*', &format!("*a{}", level - 1));
            text += &format!("a{level}: &a{level} {list}\n");
        }
        let error = Config::parse(Path::new("a.yml"), &text).err().unwrap();
        assert!(error.contains(cause), "{error}");
    }
}

/// Each string value as it is written, after a check that this spells the value.
fn written<'a>(config: &Config, text: &'a str) -> Vec<&'a str> {
    let mut spans = Vec::new();
    config.root().for_each_text(|_, value| {
        let link = value.link(Role::Click).unwrap();
        let spelled = characters(&text[link.span.clone()], link.syntax);
        assert_eq!(String::from_iter(spelled.map(|(c, _)| c)), value.value);
        spans.push(link.span);
    });
    spans.into_iter().map(|span| &text[span]).collect()
}

#[test]
fn strings_and_keys_know_their_places() {
    let script = format!(
        "const long = 'é{}', b = [`b.md`]; function l() {{ return [...b, {{m: 'c\\/d'}}] }}\n\
         export default {{ k: 'é.md', l: l() }}",
        "x".repeat(5000)
    );
    for (name, text) in [
        ("a.yml", "# é😀\r\nk: &x é.md # c\r\nl:\r\n  - 'b.md'  # 'c'\r\n  - {m: \"c\\/d\" }\r\n"),
        ("a.toml", "# é😀\n'k' = 'é.md' # c\nl = ['''b.md''', { m = \"c\\u002fd\" }]"),
        ("a.json", "// é😀\n{\"k\": \"é.md\", l: [\"b.md\", {\"m\": \"c\\/d\"}]}"),
        ("a.ts", &script),
    ] {
        let config = parse(name, text);
        let escaped = if name == "a.toml" { "c\\u002fd" } else { "c\\/d" };
        assert_eq!(written(&config, text), ["é.md", "b.md", escaped], "{name}");
        let keys = config.root().as_table().unwrap().entries();
        let keys = keys.map(|(key, _)| &text[key.link(Role::Click).unwrap().span]);
        assert_eq!(Vec::from_iter(keys), ["k", "l"], "{name}");
    }
}

#[test]
fn front_matter_is_read_in_each_notation_with_the_page_s_offsets() {
    for page in [
        "---\nslug: é\n---\nText",
        "\u{feff}--- \r\nslug: é\r\n...\r\nText",
        "---\rslug: é\r---\rText",
        "+++\nslug = 'é'\n+++\nText",
        "{\n \"slug\": \"é\"\n}\nText",
        "---json\n{\n \"slug\": \"é\"\n}\n---\nText",
    ] {
        let config = Config::from_front_matter(page).unwrap();
        assert_eq!(config.text("slug"), Some("é"), "{page:?}");
        assert_eq!(written(&config, page), ["é"]);
        assert_eq!(&page[body_start(page)..], "Text");
    }
    for page in ["---\nProse\n---\n", "{{ a }}\n", "{\"a\": 1} is JSON\n", "---\na: 1\n"] {
        assert!(!has_front_matter(page) && body_start(page) == 0, "{page:?}");
    }
    let error = Config::from_front_matter("---\na: 1\nb: ]\n---\n").err().unwrap();
    assert!(error.starts_with("line 3"), "{error}");
}

fn with_imports(files: &[(&str, &str)]) -> Config {
    Config::with_imports(Path::new(files[0].0), &|path| {
        files.iter().find(|(name, _)| path == Path::new(name)).map(|(_, text)| (*text).to_owned())
    })
}

#[test]
fn imported_values_are_read_and_know_their_file() {
    for (import, name, text) in [
        ("import { a } from './b'", "/p/b.ts", "export const a = { base: '/x/' }"),
        ("import a from './b.js'", "/p/b.ts", "export default define({ base: '/x/' })"),
        ("import a from './b.json'", "/p/b.json", r#"{"base": "/x/"}"#),
        ("const a = require('./b')", "/p/b/index.js", "module.exports = { base: '/x/' }"),
        ("const { a } = require('./b')", "/p/b.js", "module.exports = { a: { base: '/x/' } }"),
        ("import * as a from '../b'", "/b.mjs", "const c = '/x/'; export { c as base }"),
    ] {
        let script = format!("{import}; export default {{ ...a }}");
        let config = with_imports(&[("/p/a.ts", &script), (name, text)]);
        let literal = config.root().text_at("base").unwrap().literal.clone().unwrap();
        assert_eq!(literal.file.as_deref(), Some(Path::new(name)), "{import}");
        assert_eq!(&text[literal.span], "/x/");
    }
}

#[test]
fn scripts_that_import_each_other_give_computed_values() {
    let config = with_imports(&[
        ("/a.js", "import b from './b'; export default { base: b.base, own: 'x' }"),
        ("/b.js", "import a from './a'; export default { base: a.own }"),
    ]);
    assert!(config.is_computed("base") && config.text("own") == Some("x"));
}

#[test]
fn what_the_project_s_own_function_is_given_is_no_link() {
    let config = parse("a.js", "function f(a) {} export default { a: f({ link: 'x' }) }");
    assert!(config.root().text_at("a.link").unwrap().link(Role::Click).is_none());
}
