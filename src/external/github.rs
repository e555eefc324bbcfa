//! Asks GitHub's API about the URLs for which github.com itself turns a request away.

use std::sync::OnceLock;

use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap, HeaderValue};
use url::Url;

use super::answer::PageAnswer;
use super::hosts;
use crate::Error;
use crate::model::Notice;
use crate::resolve::is_web;

/// The first names of paths on github.com that are GitHub's own pages, and no user's.
const OWN_PAGES: &str = "about account advisories apps assets codespaces collections contact copilot \
    customer-stories dashboard downloads education enterprise enterprises events explore features \
    git-guides github-copilot home issues join login logos marketplace mcp mobile models new \
    newsroom notifications open-source organizations orgs partners premium-support pricing pulls \
    readme resources search security services sessions settings signup site solutions spark \
    sponsors stars team topics trending trust-center user-attachments users";

pub(crate) struct GithubApi {
    url: Url,
    /// The host whose pages the API stands for.
    web_host: String,
    /// They hold the token.
    pub(super) headers: HeaderMap,
    /// GitHub asks that a client which has met its limit sends no more.
    refusal: OnceLock<StatusCode>,
}

/// A request to the API, and what its answer says of the page.
pub(super) struct ApiQuestion {
    pub url: Url,
    proves_page: bool,
    /// False if the page may redirect where the API answers 404, as for a renamed branch.
    proves_absence: bool,
}

impl GithubApi {
    /// `None` without a token.
    pub(crate) fn from_environment(
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>, Error> {
        let Some(token) = variable("GITHUB_TOKEN").filter(|token| !token.trim().is_empty()) else {
            return Ok(None);
        };
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .map_err(|_| Error::new("GITHUB_TOKEN is not valid in a header"))?;
        authorization.set_sensitive(true);
        let media_type = HeaderValue::from_static("application/vnd.github+json");
        // On GitHub Enterprise Server, both name that server, which knows nothing of github.com.
        let server = url_in(&variable, "GITHUB_SERVER_URL", "https://github.com")?;
        Ok(Some(Self {
            url: url_in(&variable, "GITHUB_API_URL", "https://api.github.com")?,
            web_host: hosts::key(&server),
            headers: HeaderMap::from_iter([
                (header::AUTHORIZATION, authorization),
                (header::ACCEPT, media_type),
            ]),
            refusal: OnceLock::new(),
        }))
    }

    /// `None` if the page is not GitHub's, or if the API knows nothing of it.
    pub(super) fn question_about(&self, page: &Url) -> Option<ApiQuestion> {
        if hosts::key(page).trim_start_matches("www.") != self.web_host {
            return None;
        }
        let names: Vec<_> = page.path_segments()?.filter(|name| !name.is_empty()).collect();
        let (owner, rest) = names.split_first()?;
        if OWN_PAGES.split(' ').any(|name| name.eq_ignore_ascii_case(owner)) {
            return None;
        }
        let Some((repository, rest)) = rest.split_first() else {
            return Some(self.question(&format!("users/{owner}"), true, false));
        };
        let repository = format!("repos/{owner}/{}", repository.trim_end_matches(".git"));
        Some(match rest {
            [] | ["issues" | "pulls" | "releases" | "tags" | "commits" | "branches"] => {
                self.question(&repository, true, true)
            }
            // The API has every pull request among the issues. An issue may have become a discussion.
            ["issues" | "pull", number, ..] if number.parse::<u64>().is_ok() => {
                self.question(&format!("{repository}/issues/{number}"), true, rest[0] == "pull")
            }
            ["commit", hash] if is_hash(hash) => {
                self.question(&format!("{repository}/commits/{hash}"), true, false)
            }
            ["releases", "latest"] => {
                self.question(&format!("{repository}/releases/latest"), true, false)
            }
            ["releases", "tag", tag] => {
                self.question(&format!("{repository}/releases/tags/{tag}"), true, false)
            }
            ["blob" | "tree" | "raw", reference, path @ ..] => {
                // Another name may be a renamed branch, or the start of one with a slash in it.
                let is_sure = matches!(*reference, "main" | "HEAD") || is_hash(reference);
                let mut question = self.question(
                    &format!("{repository}/contents/{}", path.join("/")),
                    true,
                    is_sure,
                );
                let reference = percent_encoding::percent_decode_str(reference).decode_utf8_lossy();
                question.url.query_pairs_mut().append_pair("ref", &reference);
                question
            }
            _ => self.question(&repository, false, true),
        })
    }

    fn question(&self, path: &str, proves_page: bool, proves_absence: bool) -> ApiQuestion {
        let mut url = self.url.clone();
        url.set_path(&format!(
            "{}/{}",
            self.url.path().trim_end_matches('/'),
            path.trim_end_matches('/')
        ));
        ApiQuestion { url, proves_page, proves_absence }
    }

    pub(super) fn may_be_asked(&self, url: &Url) -> bool {
        url.origin() == self.url.origin() && self.refusal.get().is_none()
    }

    /// What the API's status says of the page, if anything.
    pub(super) fn verdict(&self, question: &ApiQuestion, status: StatusCode) -> Option<PageAnswer> {
        match status.as_u16() {
            200 if question.proves_page => {
                Some(PageAnswer::Served { moved_to: None, anchors: None })
            }
            404 if question.proves_absence => {
                Some(PageAnswer::Dead("GitHub's API answers 404 Not Found".to_owned()))
            }
            401 | 403 | 429 => {
                self.refusal.get_or_init(|| status);
                None
            }
            _ => None,
        }
    }

    pub(super) fn notice(&self) -> Option<Notice> {
        Some(Notice::GithubApiRefused { status: self.refusal.get()?.as_u16() })
    }
}

fn url_in(
    variable: &impl Fn(&str) -> Option<String>,
    name: &str,
    default: &str,
) -> Result<Url, Error> {
    let value = variable(name).filter(|value| !value.is_empty());
    let url = Url::parse(value.as_deref().unwrap_or(default)).ok().filter(is_web);
    url.ok_or_else(|| Error::new(format!("{name} is no http or https URL")))
}

fn is_hash(name: &str) -> bool {
    name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The API's path, and whether 200 and 404 are proof.
    fn question(page: &str) -> Option<(String, bool, bool)> {
        let api = GithubApi::from_environment(|name| {
            (name == "GITHUB_TOKEN").then(|| "dummy".to_owned())
        });
        let question = api.unwrap().unwrap().question_about(&page.parse().unwrap())?;
        let path = question.url.as_str().strip_prefix("https://api.github.com/").unwrap();
        Some((path.to_owned(), question.proves_page, question.proves_absence))
    }

    #[test]
    fn each_kind_of_page_has_its_question() {
        for (page, path, proves_page, proves_absence) in [
            ("o", "users/o", true, false),
            ("o/r.git", "repos/o/r", true, true),
            ("o/r/pull/7/files", "repos/o/r/issues/7", true, true),
            ("o/r/blob/main/a%20b/c.md", "repos/o/r/contents/a%20b/c.md?ref=main", true, true),
            ("o/r/tree/fix/a", "repos/o/r/contents/a?ref=fix", true, false),
            ("o/r/wiki/Page", "repos/o/r", false, true),
        ] {
            let expected = (path.to_owned(), proves_page, proves_absence);
            assert_eq!(question(&format!("https://github.com/{page}")), Some(expected));
        }
    }

    #[test]
    fn other_pages_have_none() {
        for page in [
            "https://github.com/features/actions",
            "https://github.com/",
            "https://gist.github.com/o/r",
        ] {
            assert_eq!(question(page), None, "{page}");
        }
    }
}
