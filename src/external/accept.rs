//! Statuses that the user counts as working, such as the 403 of a site that turns robots away.

use globset::{GlobBuilder, GlobMatcher};
use reqwest::StatusCode;
use url::Url;

use crate::Error;

#[derive(Default)]
pub(crate) struct Accept(Vec<(GlobMatcher, Vec<StatusCode>)>);

impl Accept {
    /// As in an ignore, `*` also matches `/`.
    pub(crate) fn new<'a>(
        table: impl IntoIterator<Item = (&'a String, &'a Vec<u16>)>,
    ) -> Result<Self, Error> {
        let entry = |(pattern, codes): (&String, &Vec<u16>)| {
            let fail =
                |cause: String| Error::new(format!("[external.accept] \"{pattern}\": {cause}"));
            let glob = GlobBuilder::new(pattern).backslash_escape(true).build();
            let glob = glob.map_err(|error| fail(error.kind().to_string()))?;
            let statuses = codes.iter().map(|&code| {
                StatusCode::from_u16(code).map_err(|_| fail(format!("{code} is no HTTP status")))
            });
            Ok((glob.compile_matcher(), statuses.collect::<Result<_, _>>()?))
        };
        table.into_iter().map(entry).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn statuses_for(&self, url: &Url) -> impl Iterator<Item = StatusCode> {
        // `https://a.example` is a fair way to write `https://a.example/`.
        let spellings = [url.as_str(), url.as_str().trim_end_matches('/')];
        let matching =
            self.0.iter().filter(move |(glob, _)| spellings.iter().any(|url| glob.is_match(url)));
        matching.flat_map(|(_, statuses)| statuses.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepted(pattern: &str, code: u16, url: &str) -> Result<Vec<u16>, String> {
        let accept =
            Accept::new([(&pattern.to_owned(), &vec![code])]).map_err(|error| error.to_string())?;
        Ok(accept.statuses_for(&url.parse().unwrap()).map(u16::from).collect())
    }

    #[test]
    fn a_glob_matches_the_whole_url() {
        assert_eq!(accepted("https://a.example/*", 403, "https://a.example/b/c?d"), Ok(vec![403]));
        assert_eq!(accepted("https://a.example", 999, "https://a.example/"), Ok(vec![999]));
        assert_eq!(accepted("https://a.example", 403, "https://a.example/b"), Ok(vec![]));
        assert_eq!(accepted("https://a.example/*", 403, "https://a.example.test/"), Ok(vec![]));
    }

    #[test]
    fn a_bad_entry_is_named() {
        let error = |pattern, code| accepted(pattern, code, "https://a.example/").unwrap_err();
        assert!(error("*", 42).contains("\"*\": 42 is no HTTP status"));
        assert!(error("[a", 403).contains("\"[a\": unclosed"));
    }
}
