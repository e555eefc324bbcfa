//! The anchors that a fragment asks for. An anchor is known by a 64-bit hash, so that a large site
//! fits in little memory.

use std::hash::{BuildHasher, Hasher};

use super::LinkRequest;
use crate::extract::Role;
use crate::extract::markdown::Slugs;
use crate::generator::FragmentCheck;
use crate::resolve::Fragment;
use crate::site::{FileId, Format};

#[inline(always)]
pub(crate) fn hash(anchor: &str) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    hasher.write(anchor.as_bytes());
    hasher.finish()
}

/// GitHub finds an anchor in any letter case, and with the prefix that it gives to every id.
pub(crate) fn lenient_hash(anchor: &str) -> u64 {
    !hash(&anchor.strip_prefix("user-content-").unwrap_or(anchor).to_lowercase())
}

/// The anchor that a link's fragment needs on a page.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AnchorRef {
    pub page: FileId,
    /// The hash of the decoded fragment.
    pub anchor: u64,
    /// The fragment also works if the page has both of these. They are the two ends of a line range
    /// such as `#12-14`, or else twice the hash of another spelling of the fragment.
    pub(crate) otherwise: [u64; 2],
    /// See [`FragmentCheck::OnGithub`].
    pub(crate) on_github: bool,
}

impl AnchorRef {
    /// `None` if the fragment needs no anchor, as on an image or with `#top`.
    #[inline(always)]
    pub(crate) fn of(
        request: &LinkRequest<'_>,
        written: &str,
        (page, format): (FileId, Format),
    ) -> Option<Self> {
        let role = request.role;
        let is_checked = match format {
            Format::Svg => role == Role::Symbol,
            format => format.is_page_or_markdown() && (!role.is_asset() || role == Role::Symbol),
        };
        if !is_checked || request.is_hint || request.from.fragments == FragmentCheck::None {
            return None;
        }
        let fragment = Fragment::parse(written)?;
        let anchor = match request.from.fragments {
            FragmentCheck::Slugged => hash(&Slugs::VitePress.slug(&fragment.decoded)),
            _ => hash(&fragment.decoded),
        };
        let otherwise = match fragment.line_range() {
            // Early releases of VitePress 2 leave the fragment as it is.
            _ if request.from.fragments == FragmentCheck::Slugged => [hash(&fragment.decoded); 2],
            _ if format == Format::Markdown => [lenient_hash(&fragment.decoded); 2],
            Some((first, last)) => [hash(first), hash(last)],
            None if std::ptr::eq(&*fragment.parsed, &*fragment.decoded) => [anchor; 2],
            None => [hash(&fragment.parsed); 2],
        };
        let on_github = request.from.fragments == FragmentCheck::OnGithub;
        Some(Self { page, anchor, otherwise, on_github })
    }

    /// `anchors` are sorted lenient hashes.
    pub(crate) fn among_lenient(&self, anchors: &[u64]) -> AnchorPresence {
        match anchors.binary_search(&self.otherwise[0]).is_ok() {
            true => AnchorPresence::Present,
            false => AnchorPresence::Absent,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum AnchorPresence {
    Present,
    /// More than one element has the anchor.
    Repeated,
    Absent,
    /// The page could not be read.
    Unknown,
}
