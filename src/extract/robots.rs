//! The `Sitemap:` lines of `robots.txt`. Its other lines hold patterns, not links.

use super::link::{Extracted, Link};

pub(super) fn parse(text: &str) -> Extracted<'_> {
    let sitemaps = text.split(['\n', '\r']).filter_map(|line| {
        let (key, value) = line.split('#').next()?.split_once(':')?;
        let url = value.trim_ascii();
        (key.trim_ascii().eq_ignore_ascii_case("sitemap") && !url.is_empty()).then_some(url)
    });
    Extracted { links: sitemaps.map(|url| Link::bare(text, url)).collect(), ..Extracted::default() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_sitemaps_are_links() {
        let text = "Allow: /a\r\n\tSITEMAP : https://b.example/1.xml # all\r\n# Sitemap: /2\rSitemap:\nsitemap:/3";
        let links = super::parse(text).links;
        assert_eq!(
            Vec::from_iter(links.iter().map(|link| &text[link.span.clone()])),
            ["https://b.example/1.xml", "/3"]
        );
    }
}
