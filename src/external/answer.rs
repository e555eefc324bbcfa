//! What was learned by asking for one page, and what that means for each link to it.

use reqwest::StatusCode;
use url::Url;

use super::anchors::{RemoteAnchors, needed_anchor};
use crate::model::Probe;

/// A URL without a fragment, and all links to it, such as `/api#a` and `/api#b`.
pub(super) struct RemotePage {
    pub url: Url,
    pub links: Vec<Url>,
}

impl RemotePage {
    pub(super) fn needs_anchors(&self) -> bool {
        self.links.iter().any(|link| needed_anchor(link).is_some())
    }
}

pub(super) fn group_by_page(links: impl Iterator<Item = Url>) -> Vec<RemotePage> {
    let mut pages = std::collections::BTreeMap::<Url, Vec<Url>>::new();
    for link in links {
        let mut url = link.clone();
        url.set_fragment(None);
        pages.entry(url).or_default().push(link);
    }
    pages.into_iter().map(|(url, links)| RemotePage { url, links }).collect()
}

pub(super) enum PageAnswer {
    /// The page works. `anchors` is set if the page is HTML and a link to it needs an anchor.
    Served {
        moved_to: Option<String>,
        anchors: Option<RemoteAnchors>,
    },
    /// The status counts as working only because of the `accept` setting, so it is not cached.
    Accepted,
    Dead(String),
    Unverified(String),
}

impl PageAnswer {
    pub(super) fn for_error_status(status: StatusCode) -> Self {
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
                let missing =
                    anchors.as_ref().and_then(|anchors| anchors.why_missing(&needed_anchor(link)?));
                match (missing, moved_to) {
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
