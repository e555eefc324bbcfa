//! Statuses that the user counts as working, such as the 403 of a site that turns robots away.

use globset::{GlobBuilder, GlobMatcher};
use reqwest::StatusCode;
use url::Url;

use crate::Error;

#[derive(Default)]
pub(crate) struct AcceptedStatuses(Vec<(GlobMatcher, Vec<StatusCode>)>);

impl AcceptedStatuses {
    /// `table` has the statuses for each glob of URLs. As in an ignore, `*` also matches `/`.
    pub(crate) fn new<'a>(
        table: impl IntoIterator<Item = (&'a String, &'a Vec<u16>)>,
    ) -> Result<Self, Error> {
        let entries = table.into_iter().map(|(pattern, codes)| {
            compile_entry(pattern, codes)
                .map_err(|cause| Error::new(format!("[external.accept] \"{pattern}\": {cause}")))
        });
        entries.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn statuses_for(&self, url: &Url) -> impl Iterator<Item = StatusCode> {
        // The glob `https://a.example` must also match the URL `https://a.example/`.
        let spellings = [url.as_str(), url.as_str().trim_end_matches('/')];
        let matching =
            self.0.iter().filter(move |(glob, _)| spellings.iter().any(|url| glob.is_match(url)));
        matching.flat_map(|(_, statuses)| statuses.iter().copied())
    }
}

fn compile_entry(pattern: &str, codes: &[u16]) -> Result<(GlobMatcher, Vec<StatusCode>), String> {
    let glob = GlobBuilder::new(pattern).backslash_escape(true).build();
    let glob = glob.map_err(|error| error.kind().to_string())?;
    let statuses = codes
        .iter()
        .map(|&code| StatusCode::from_u16(code).map_err(|_| format!("{code} is no HTTP status")));
    Ok((glob.compile_matcher(), statuses.collect::<Result<_, _>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepted(pattern: &str, code: u16, url: &str) -> Result<Vec<u16>, String> {
        let accept = AcceptedStatuses::new([(&pattern.to_owned(), &vec![code])])
            .map_err(|error| error.to_string())?;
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
