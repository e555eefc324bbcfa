//! `<meta http-equiv="refresh">`, by the HTML standard's "shared declarative refresh steps".

use std::ops::Range;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Refresh {
    pub instant: bool,
    pub url: Range<usize>,
}

/// `None` when the browser goes nowhere, or only reloads.
pub(crate) fn parse(content: &str) -> Option<Refresh> {
    let delay = content.trim_ascii_start();
    let rest = delay.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let separated = rest.starts_with(|c: char| c == ';' || c == ',' || c.is_ascii_whitespace());
    if rest.len() == delay.len() || !separated {
        return None;
    }
    let instant = delay.bytes().take_while(u8::is_ascii_digit).all(|digit| digit == b'0');

    let rest = rest.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let rest = after_label(rest).unwrap_or(rest);
    let (rest, url) = match rest.chars().next()? {
        quote @ ('"' | '\'') => (&rest[1..], rest[1..].split(quote).next()?),
        _ => (rest, rest),
    };
    let start = content.len() - rest.len();
    Some(Refresh { instant, url: start..start + url.len() })
}

fn after_label(text: &str) -> Option<&str> {
    let (label, rest) = text.split_at_checked(3)?;
    let url = rest.trim_ascii_start().strip_prefix('=')?.trim_ascii_start();
    label.eq_ignore_ascii_case("url").then_some(url)
}

#[cfg(test)]
mod tests {
    fn read(content: &str) -> Option<(bool, &str)> {
        super::parse(content).map(|refresh| (refresh.instant, &content[refresh.url]))
    }

    #[test]
    fn the_delay_and_the_url_are_read_in_each_spelling() {
        assert_eq!(read("0;url=a.html"), Some((true, "a.html")));
        assert_eq!(read(" 0.5 , URL = 'a b'c"), Some((true, "a b")));
        assert_eq!(read("10 url.html"), Some((false, "url.html")));
        assert_eq!(read("5"), None);
        assert_eq!(read("url=a.html"), None);
    }
}
