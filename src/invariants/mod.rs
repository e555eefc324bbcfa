//! What must hold for any input. Seeded tests and the fuzz targets both call these, and each
//! panics if its claim is false.

mod memory;
#[cfg(test)]
mod tests;

use crate::Options;
use crate::extract::config::Config;
use crate::extract::markdown::{self, Dialect};
use crate::extract::{self, Extracted, Link, Parser, ParserUsed, refresh, srcset};
use crate::resolve::{Base, BaseUrl};
use crate::site::Format;

/// No page this small reaches a limit that only html5ever has, such as the one on nesting.
const SMALL_PAGE_BYTES: usize = 4 << 10;

/// The scanner finds what html5ever finds, at the same places, and they refuse the same pages.
/// Returns false if the scanner declined the page, so that there was nothing to compare.
#[must_use]
pub fn parsers_agree(page: &str) -> bool {
    fn sorted(mut found: Extracted<'_>) -> Extracted<'_> {
        found.anchors.sort_unstable();
        found
    }
    let read = |parser| extract::extract(page, Format::Html, parser);
    match (read(Parser::Auto), read(Parser::Html5ever)) {
        (Ok((fast, reader)), Ok((exact, _))) => {
            let is_placed = |link: &Link<'_>| page.get(link.span.clone()).is_some();
            assert!(exact.links.iter().chain(&exact.hints).all(is_placed), "in {page:?}");
            assert_eq!(sorted(fast), sorted(exact), "in {page:?}");
            reader == ParserUsed::Scanner
        }
        (Err(cause), Ok(_)) => panic!("only the scanner refuses {page:?}: {cause}"),
        (Ok(_), Err(cause)) => {
            assert!(page.len() > SMALL_PAGE_BYTES, "only html5ever refuses {page:?}: {cause}");
            false
        }
        (Err(_), Err(_)) => false,
    }
}

/// Each address in a script stands inside one string. Returns false if the script does not parse.
#[must_use]
pub fn script_is_read(script: &str) -> bool {
    let Ok((found, _)) = extract::extract(script, Format::Script, Parser::Auto) else {
        return false;
    };
    for link in found.links.iter().chain(&found.hints) {
        let before = &script[..link.span.start];
        let after = &script[link.span.end..];
        let is_quoted = |quote| before.contains(quote) && after.contains(quote);
        assert!(['"', '\'', '`'].into_iter().any(is_quoted), "{link:?} in {script:?}");
    }
    true
}

/// In every dialect, each place that is found in Markdown is a stretch of the file.
pub fn markdown_is_placed(text: &str) {
    for dialect in [
        Dialect::GITHUB,
        Dialect::MKDOCS,
        Dialect::MDBOOK,
        Dialect::DOCUSAURUS,
        Dialect::VITEPRESS,
        Dialect::JEKYLL,
        Dialect::PANDOC,
        Dialect::NOTEBOOK,
    ] {
        let Ok(page) = markdown::parse(text, &dialect, Parser::Auto) else { continue };
        let links = page.found.links.into_iter().map(|link| link.span);
        let malformed = page.malformed.into_iter().map(|link| link.span);
        for span in links.chain(malformed).chain(page.undefined).chain(page.examples) {
            assert!(text.get(span).is_some(), "{text:?} in {dialect:?}");
        }
    }
}

/// In every language, the place of each string in a config is a stretch of the file.
pub fn config_is_placed(text: &str) {
    let configs =
        ["a.yml", "a.toml", "a.json", "a.ts"].map(|name| Config::parse(name.as_ref(), text));
    for config in configs.into_iter().chain([Config::from_front_matter(text)]).flatten() {
        config.root().for_each_text(|_, value| {
            let span = value.link(extract::Role::Click).map_or(0..0, |link| link.span);
            assert!(text.get(span).is_some(), "{value:?} in {text:?}");
        });
    }
}

/// The URLs are in order, and each is a whole word that neither starts nor ends with a comma.
pub fn srcset_is_split(text: &str) {
    let urls = srcset::urls(text);
    assert!(urls.windows(2).all(|pair| pair[0].end < pair[1].start));
    assert_eq!(urls.is_empty(), text.chars().all(|c| c == ',' || c.is_ascii_whitespace()));
    for url in urls.into_iter().map(|span| &text[span]) {
        assert!(
            !url.is_empty()
                && url == url.trim_matches(',')
                && !url.contains(|c: char| c.is_ascii_whitespace())
        );
    }
}

/// The URL comes after a delay, and is found again once it is written in the usual way.
pub fn refresh_is_read(content: &str) {
    let Some(found) = refresh::parse(content) else { return };
    assert!(content[..found.url.start].contains(|c: char| c.is_ascii_digit() || c == '.'));
    let url = &content[found.url];
    if !url.contains('"') {
        let usual = format!("0; url=\"{url}\"");
        assert_eq!(refresh::parse(&usual).map(|again| &usual[again.url]), Some(url));
    }
}

/// Resolving gives what `url` alone gives.
pub fn shortcut_agrees(base_url: &str, page: &[u8], base: Option<&str>, href: &str) {
    let Ok(site) = BaseUrl::parse(base_url) else { return };
    let fresh = || Base::new(&site, page, base);
    assert_eq!(
        fresh().resolve(href),
        fresh().resolve_by_url(href),
        "{href:?} from {page:?} with base {base:?}"
    );
}

/// Under every host, a file of rules gives findings at places that it has, or an error naming it.
pub fn rules_are_read(text: &str) {
    let page = "<a href=/a><a href=/a/b/?x=1#y><img src=/c.png><a href=/A.html>";
    let json = serde_json::Value::from(text.lines().next().unwrap_or_default());
    let to = serde_json::Value::from(text.lines().nth(1).unwrap_or("/a.html"));
    let rules = format!(r#"{{"redirects":[{{"source":{json},"destination":{to}}}]}}"#);
    for (host, file, content) in [
        ("netlify", "_redirects", text),
        ("cloudflare-pages", "_redirects", text),
        ("gitlab-pages", "_redirects", text),
        ("netlify", "netlify.toml", text),
        ("vercel", "vercel.json", &rules),
        ("firebase", "firebase.json", &format!(r#"{{"hosting":{rules}}}"#)),
    ] {
        let files = [("index.html", page), ("a.html", ""), (file, content)];
        match memory::check(&files, &Options::new("").host(host).base_url("/")) {
            Ok(report) => {
                let lines = content.split(['\n', '\r']).count();
                assert!(
                    report
                        .findings()
                        .iter()
                        .all(|finding| finding.line().is_some_and(|line| line <= lines))
                );
            }
            Err(error) => assert!(error.to_string().contains(file), "{error}"),
        }
    }
}
