//! What a response's status, headers and body say.

use std::time::{Duration, SystemTime};

use percent_encoding::{AsciiSet, percent_encode};
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::resolve::is_web;

/// For a response's headers, how many bytes of its body to read, if any.
pub(super) type BodyNeed<'a> = Option<&'a (dyn Fn(&HeaderMap) -> Option<usize> + Sync)>;

pub(super) struct HopResponse {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Option<PageBody>,
}

/// The start of a page, or all of it.
pub(super) struct PageBody {
    pub bytes: Vec<u8>,
    pub is_whole: bool,
}

/// Reads as much of the body as arrives before `end`, up to `limit` bytes.
pub(super) async fn read_body(
    mut response: reqwest::Response,
    limit: usize,
    end: Instant,
) -> PageBody {
    let mut bytes = Vec::new();
    while let Ok(Ok(chunk)) = timeout_at(end, response.chunk()).await {
        let Some(chunk) = chunk else { return PageBody { bytes, is_whole: true } };
        let room = limit - bytes.len();
        bytes.extend_from_slice(&chunk[..chunk.len().min(room)]);
        if chunk.len() > room {
            break;
        }
    }
    PageBody { bytes, is_whole: false }
}

/// Where a redirect leads, or why it cannot be followed.
pub(super) fn destination(from: &Url, location: &HeaderValue) -> Result<Url, String> {
    // Browsers escape each byte that is not ASCII, whatever its encoding.
    match from.join(&percent_encode(location.as_bytes(), &AsciiSet::EMPTY).to_string()) {
        Ok(url) if is_web(&url) => Ok(url),
        Ok(url) => {
            Err(format!("it redirects to the scheme `{}:`, which is not checked", url.scheme()))
        }
        Err(_) => Err("it redirects to something that is no URL".to_owned()),
    }
}

pub(super) fn is_transient(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 429)
}

/// The wait that `Retry-After` asks for, in seconds or as a date.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_read_as_browsers_read_it() {
        let follow = |location: &[u8]| {
            let from = "http://a.test/b/c".parse().unwrap();
            destination(&from, &HeaderValue::from_bytes(location).unwrap()).map(String::from)
        };
        assert_eq!(follow(b"caf\xe9 x?\xe9%41").unwrap(), "http://a.test/b/caf%E9%20x?%E9%41");
        assert_eq!(follow("//é.test/é".as_bytes()).unwrap(), "http://xn--9ca.test/%C3%A9");
        assert!(follow(b"ftp://a.test/").unwrap_err().contains("`ftp:`"));
        assert!(follow(b"http://[").unwrap_err().contains("no URL"));
    }

    #[test]
    fn a_wait_is_seconds_or_a_date() {
        let wait = |value: &str| {
            retry_after(&HeaderMap::from_iter([(header::RETRY_AFTER, value.parse().unwrap())]))
        };
        assert_eq!(wait("90"), Some(Duration::from_secs(90)));
        assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!(wait("soon"), None);
    }
}
