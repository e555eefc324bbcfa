//! Whether a page on another site has the anchor that a fragment names.

use foldhash::HashSet;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use url::Url;

use super::response::PageBody;
use crate::extract::{decode, extract};
use crate::model::{Format, Parser};
use crate::resolve::Fragment;

/// GitHub and GitLab put this before the anchors of rendered Markdown, and their scripts
/// scroll to `user-content-usage` for the fragment `#usage`.
const USER_CONTENT: &str = "user-content-";

pub(super) struct RemoteAnchors {
    names: HashSet<String>,
    /// False if part of the page was not read.
    is_complete: bool,
}

/// True if the response is HTML. In other files, such as a PDF, a fragment names no anchor.
pub(super) fn is_html(headers: &HeaderMap) -> bool {
    let content_type = content_type(headers);
    ["text/html", "application/xhtml+xml"].iter().any(|kind| content_type.starts_with(kind))
}

pub(super) fn content_type(headers: &HeaderMap) -> String {
    let value = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.unwrap_or_default().to_ascii_lowercase()
}

/// The encoding that the `charset` in the `Content-Type` names.
pub(super) fn declared_encoding(headers: &HeaderMap) -> Option<&'static encoding_rs::Encoding> {
    let content_type = content_type(headers);
    let label = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="))?;
    encoding_rs::Encoding::for_label(label.trim_matches('"').as_bytes())
}

/// The fragment of `url`, unless it works on any page, as `#top` does.
pub(super) fn needed_anchor(url: &Url) -> Option<Fragment<'_>> {
    let fragment = Fragment::parse(&url[url::Position::AfterQuery..])?;
    let line = fragment.parsed.strip_prefix('L').unwrap_or_default();
    let is_line_on_github =
        url.domain() == Some("github.com") && line.starts_with(|c: char| c.is_ascii_digit());
    (!is_line_on_github).then_some(fragment)
}

impl RemoteAnchors {
    pub(super) fn of(body: &PageBody, headers: &HeaderMap) -> Self {
        let text = decode(&body.bytes, Format::Html, declared_encoding(headers)).text;
        match extract(&text, Format::Html, Parser::Auto) {
            Ok((found, _)) => Self {
                names: found.anchors.into_iter().map(String::from).collect(),
                is_complete: body.is_whole,
            },
            Err(_) => Self { names: HashSet::default(), is_complete: false },
        }
    }

    /// `None` if the page has the anchor that `fragment` names, or else the message to report.
    pub(super) fn why_missing(&self, fragment: &Fragment<'_>) -> Option<&'static str> {
        let first_line = fragment.line_range().map(|(first, _)| first);
        let prefixed = format!("{USER_CONTENT}{}", fragment.decoded);
        let spellings = [&*fragment.parsed, &fragment.decoded, &prefixed, &prefixed.to_lowercase()];
        if spellings.into_iter().chain(first_line).any(|name| self.names.contains(name)) {
            return None;
        }
        Some(match self.is_complete {
            true => "the page has no such anchor, unless a script adds it",
            false => "the anchor is not in the part of the page that could be read",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn served_as(content_type: &str) -> HeaderMap {
        HeaderMap::from_iter([(CONTENT_TYPE, content_type.parse().unwrap())])
    }

    fn finds(page: &[u8], content_type: &str, fragment: &str) -> bool {
        let body = PageBody { bytes: page.to_vec(), is_whole: true };
        let anchors = RemoteAnchors::of(&body, &served_as(content_type));
        anchors.why_missing(&Fragment::parse(fragment).unwrap()).is_none()
    }

    #[test]
    fn a_fragment_finds_what_a_browser_would() {
        let page = "<p id=café><a name=old><i id=user-content-usage><b id=12><!-- <p id=gone> -->";
        for fragment in ["#caf%C3%A9", "#old", "#usage", "#Usage", "#12-14", "#old:~:text=a"] {
            assert!(finds(page.as_bytes(), "text/html", fragment), "{fragment}");
        }
        for fragment in ["#Old", "#gone", "#13-14"] {
            assert!(!finds(page.as_bytes(), "text/html", fragment), "{fragment}");
        }
    }

    #[test]
    fn the_server_names_the_encoding() {
        assert!(finds(b"<p id=caf\xe9>", "Text/HTML; Charset=\"ISO-8859-1\"", "#café"));
        assert!(is_html(&served_as("Text/HTML; charset=utf-8")));
        assert!(!is_html(&served_as("application/pdf")));
    }

    #[test]
    fn some_fragments_need_no_anchor() {
        let needs_one = |url: &str| needed_anchor(&url.parse().unwrap()).is_some();
        for url in ["http://a.test/", "http://a.test/#", "http://a.test/#top", "http://a.test/#/b"]
        {
            assert!(!needs_one(url), "{url}");
        }
        assert!(!needs_one("https://github.com/a/b/blob/main/c.rs#L3C2-L9C1"));
        assert!(needs_one("https://github.com/a/b#Licence") && needs_one("http://a.test/#L3"));
    }
}
