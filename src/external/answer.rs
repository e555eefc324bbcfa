//! What was learned by asking for one page, and what that means for each link to it.

use reqwest::StatusCode;
use url::Url;

use super::anchors::{Anchors, needed_anchor};
use crate::model::Probe;

/// One address without a fragment, and the URLs that differ from it in no more than that.
pub(super) struct Page {
    pub url: Url,
    pub links: Vec<Url>,
}

impl Page {
    pub(super) fn needs_anchors(&self) -> bool {
        self.links.iter().any(|link| needed_anchor(link).is_some())
    }
}

pub(super) fn pages(links: impl Iterator<Item = Url>) -> Vec<Page> {
    let mut pages = std::collections::BTreeMap::<Url, Vec<Url>>::new();
    for link in links {
        let mut url = link.clone();
        url.set_fragment(None);
        pages.entry(url).or_default().push(link);
    }
    pages.into_iter().map(|(url, links)| Page { url, links }).collect()
}

pub(super) enum Answer {
    /// It works. `anchors` is there when a link needs one and the page is HTML.
    Served {
        moved_to: Option<String>,
        anchors: Option<Anchors>,
    },
    /// It works only by the user's `accept`, which a later run may not have.
    Accepted,
    Dead(String),
    Unverified(String),
}

impl Answer {
    pub(super) fn refusal(status: StatusCode) -> Self {
        let reason = status.canonical_reason().unwrap_or("(not a standard status)");
        let cause = format!("{} {reason}", status.as_u16());
        match status {
            StatusCode::NOT_FOUND | StatusCode::GONE => Self::Dead(cause),
            _ => Self::Unverified(cause),
        }
    }

    pub(super) fn probe(&self, link: &Url) -> Probe {
        match self {
            Self::Served { moved_to, anchors } => {
                let doubt =
                    anchors.as_ref().and_then(|anchors| anchors.doubt(&needed_anchor(link)?));
                match (doubt, moved_to) {
                    (Some(cause), _) => Probe::Unverified(cause.to_owned()),
                    (None, Some(to)) => Probe::Moved(to.clone()),
                    (None, None) => Probe::Works,
                }
            }
            Self::Accepted => Probe::Works,
            Self::Dead(cause) => Probe::Dead(cause.clone()),
            Self::Unverified(cause) => Probe::Unverified(cause.clone()),
        }
    }
}
