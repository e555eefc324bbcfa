//! What a host gives for a request.

use crate::site::{FileId, FolderId};

/// Where a request ends.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Answer {
    File(FileId),
    /// One page that a rewrite gives for many paths, as for an application's routes.
    Shell(FileId),
    /// A redirect to another site.
    Elsewhere(String),
    /// A proxy, a function, or a part of the site that cannot be seen.
    Unknown,
    /// Only a site-wide rule answers.
    Fallback,
    NotFound,
    NoIndex(FolderId),
    NotDeployed(FileId, &'static str),
    /// A rule answers with this error status.
    Refused(u16),
    Loop,
    TooManyRedirects,
}

impl Answer {
    pub(crate) fn file(&self) -> Option<FileId> {
        match *self {
            Self::File(file) | Self::Shell(file) => Some(file),
            _ => None,
        }
    }

    pub(crate) fn works(&self) -> bool {
        matches!(self, Self::File(_) | Self::Shell(_) | Self::Elsewhere(_) | Self::Unknown)
    }
}

/// An answer, and the way to it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Response {
    pub answer: Answer,
    /// The path that the browser ends on, if it was redirected.
    pub redirected_to: Option<Vec<u8>>,
    /// The path that a rewrite looked for, if one did.
    pub rewritten_to: Option<Vec<u8>>,
    /// A redirect had a fragment of its own, which replaces the link's.
    pub replaces_fragment: bool,
}

impl Response {
    pub(crate) fn direct(answer: Answer) -> Self {
        Self { answer, redirected_to: None, rewritten_to: None, replaces_fragment: false }
    }
}

/// What the host does with one request of a chain.
pub(super) enum Hop {
    Done(Answer),
    /// The answer is that of another path, and the browser is not told.
    Rewritten(Answer, Vec<u8>),
    Redirect(RedirectHop),
}

pub(super) struct RedirectHop {
    /// A site path.
    pub to: Vec<u8>,
    /// With its `?`, or empty. `None` passes the request's own on.
    pub query: Option<String>,
    /// Tells the site's rules apart. `None` for the host's own redirect to another spelling.
    pub rule: Option<usize>,
    pub has_fragment: bool,
}

impl Hop {
    /// The host's own redirect, such as from `/folder` to `/folder/`.
    pub(super) fn respell(to: Vec<u8>) -> Self {
        Self::Redirect(RedirectHop { to, query: None, rule: None, has_fragment: false })
    }
}
