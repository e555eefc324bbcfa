//! Stands in for a host where a server was crawled. It gives the server's own answers.

use std::sync::Arc;

use super::answer::{Answer, Hop, RedirectHop};
use super::profile::Profile;
use super::responder::{Quirks, Responder};
use super::rules::set::RuleSet;
use crate::model::crawl::{Crawl, RequestKey, ServerAnswer};
use crate::model::limits;
use crate::resolve::{BaseUrl, encode_path};
use crate::site::{FileId, Site};

/// `site` has the crawled files that are served under `base_url`.
pub(super) fn responder(crawl: &Arc<Crawl>, site: &Site, base_url: &BaseUrl) -> Responder {
    let ids: Vec<_> = crawl.files.iter().map(|file| site.file_at(&file.path)).collect();
    let indexes = ids.iter().enumerate().filter_map(|(index, id)| Some(((*id)?, index))).collect();
    let replay = Replay { crawl: Arc::clone(crawl), base_url: base_url.clone(), ids, indexes };
    Responder::new(Profile::with_indexes(&[]), RuleSet::default(), replay)
}

struct Replay {
    crawl: Arc<Crawl>,
    base_url: BaseUrl,
    /// For each crawled file, its number in the site, if it is there.
    ids: Vec<Option<FileId>>,
    /// The reverse of `ids`.
    indexes: foldhash::HashMap<FileId, usize>,
}

impl Replay {
    fn answer_for(&self, url_path: Vec<u8>, query: &str) -> Option<&ServerAnswer> {
        self.crawl.answers.get(&RequestKey::new(url_path, query))
    }

    /// Where the redirects from an answer end. It is still a redirect if they never do.
    fn end_of<'a>(&'a self, mut answer: Option<&'a ServerAnswer>) -> Option<&'a ServerAnswer> {
        for _ in 0..limits::REDIRECTS {
            let Some(ServerAnswer::Redirect { path, query, .. }) = answer else { break };
            answer = self.answer_for(path.clone(), query);
        }
        answer
    }

    /// A URL that was not asked for is not known to work, so no suggestion leads there.
    fn final_answer(&self, answer: Option<&ServerAnswer>) -> Answer {
        match self.end_of(answer) {
            Some(&ServerAnswer::File(index)) => {
                self.ids[index].map_or(Answer::Unknown, Answer::File)
            }
            Some(ServerAnswer::Elsewhere(url)) => Answer::Elsewhere(url.clone()),
            Some(ServerAnswer::Redirect { .. }) => Answer::Loop,
            Some(ServerAnswer::Fallback) => Answer::Fallback,
            Some(ServerAnswer::Accepted) => Answer::Unknown,
            Some(ServerAnswer::ErrorStatus(404) | ServerAnswer::Unverified(_)) | None => {
                Answer::NotFound
            }
            Some(&ServerAnswer::ErrorStatus(status)) => Answer::Refused(status),
        }
    }
}

impl Quirks for Replay {
    fn intercept(&self, _: &Profile, _: &Site, path: &[u8], query: &str) -> Option<Hop> {
        let answer = self.answer_for(self.base_url.url_path(path), query);
        let end = self.final_answer(answer);
        let Some(ServerAnswer::Redirect { path, query, has_fragment }) = answer else {
            return Some(Hop::Done(end));
        };
        Some(match self.base_url.site_path(path) {
            Some(to) if end != Answer::Loop => Hop::Redirect(RedirectHop {
                to: to.to_vec(),
                query: Some(query.clone()),
                rule: None,
                has_fragment: *has_fragment,
            }),
            None if end.works() => Hop::Done(Answer::Elsewhere(encode_path(path) + query)),
            _ => Hop::Done(end),
        })
    }

    fn address_of(&self, _: &Profile, site: &Site, file: FileId) -> Vec<u8> {
        let served_at = self.indexes.get(&file).map(|&index| &self.crawl.files[index].url_path);
        served_at
            .and_then(|path| self.base_url.site_path(path))
            .map_or_else(|| site.path(file), <[u8]>::to_vec)
    }

    fn is_crawled(&self) -> bool {
        true
    }

    fn why_unverified(&self, path: &[u8], query: &str) -> Option<&str> {
        match self.end_of(self.answer_for(self.base_url.url_path(path), query)) {
            Some(ServerAnswer::Unverified(cause)) => Some(cause),
            Some(_) => None,
            None => Some("the crawl did not ask for it"),
        }
    }
}
