//! What can be wrong, with the facts of each case. Paths here are decoded URL paths.

use super::Rule;
pub(super) use super::clue::Clue;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Problem {
    /// `folder` is the topmost folder on the way that does not exist.
    Missing {
        path: RequestedPath,
        absence: Absence,
        folder: Option<String>,
        clues: Vec<Clue>,
    },
    FallbackOnly {
        path: RequestedPath,
        clues: Vec<Clue>,
    },
    /// `misnamed_index` is an index page in another letter case, and `other_index` is one that some servers take.
    NoIndex {
        path: RequestedPath,
        misnamed_index: Option<String>,
        other_index: Option<String>,
        clues: Vec<Clue>,
    },
    /// The link has the name that the file has on disk, and git still has it as `staged`.
    RenamedOnDisk {
        path: String,
        staged: String,
        on_disk: String,
        difference: Difference,
    },
    RefreshLoop {
        page: String,
    },
    UnresolvedImport {
        name: String,
    },
    SuspectPath {
        path: String,
        suspicion: Suspicion,
    },
    IntegrityMismatch {
        path: String,
    },
    LfsPointer {
        path: String,
    },
    EmptyFile {
        path: String,
    },
    EmptyLink,
    /// The file, or a script in it, does not parse or is past a limit.
    UnreadFile {
        cause: String,
    },
    MixedContent {
        url: String,
    },
    Insecure,
    AmbiguousAnchor {
        page: String,
        anchor: String,
    },
    UndefinedReference,
    /// Markdown that was meant as a link, and is shown as text.
    NotRenderedAsLink(super::LinkFlaw),
    /// `reason` follows the word "links", as in "to pages that `gen-files` may make".
    Unchecked {
        reason: String,
    },
    RemovedAnchor {
        page: String,
        anchor: String,
    },
    /// A missing top folder on a domain where each of the owner's repositories has one.
    OtherRepository {
        path: String,
    },
    /// An absolute link on the own domain, for a path that this site has under its sub-path.
    BesidePrefix {
        path: String,
        prefix: String,
    },
    Misspelled {
        path: String,
        spellings: Vec<String>,
        difference: Difference,
    },
    NotDeployed {
        path: RequestedPath,
        reason: &'static str,
    },
    Untracked {
        path: RequestedPath,
    },
    RedirectLoop {
        path: String,
    },
    /// No rule applies twice, and yet the chain is longer than browsers follow.
    TooManyRedirects {
        path: String,
    },

    MisspelledPrefix {
        path: String,
        prefix: String,
        difference: Difference,
    },
    LacksPrefix {
        path: String,
        prefix: String,
    },
    Outside {
        path: String,
        prefix: String,
        is_asset: bool,
    },

    MissingAnchor {
        page: String,
        anchor: String,
        clue: Option<AnchorClue>,
    },

    Malformed(Malformation),
    LocalPath,
    Undecodable {
        encoding: &'static str,
    },
    Loopback {
        origin: String,
        is_asset: bool,
    },

    Backslash,
    RelativeInErrorPage,
    AbsoluteSelfLink,
    Unencoded,
    Redirected {
        path: String,
        to: String,
    },

    ExternalMoved {
        url: String,
        to: String,
    },
    ExternalDead {
        url: String,
        cause: String,
    },
    ExternalUnverified {
        url: String,
        origin: String,
        cause: String,
    },

    InvalidHostConfig {
        reason: String,
    },
    /// The host serves the page at `path` with no redirect, and there its relative `link` breaks.
    WrongSlash {
        path: String,
        link: String,
    },
    DroppedRule {
        reason: String,
    },
    /// `redirect` says how to keep the URL, in the host's syntax.
    RemovedUrl {
        path: String,
        redirect: Option<String>,
    },
    CaseCollision {
        name: String,
        other: String,
    },
    UnportableName {
        name: String,
    },
    Orphan {
        file: String,
        folder: String,
    },
}

/// The path that a link asks for, and the path that the host's rules redirect or rewrite it to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RequestedPath {
    pub path: String,
    pub leads_to: Option<String>,
}

/// What the host does in place of serving a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Absence {
    NotFound,
    Status(u16),
    /// A crawled server gave this status.
    ServerStatus(u16),
    SiteWideRule,
    RewrittenToPage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Difference {
    LetterCase,
    NormalForm,
}

/// Why a hint is taken for a broken link.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Suspicion {
    OtherSpelling(String),
    /// It reached a file before this commit or move.
    WasServed,
    LazyLoaded,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum AnchorClue {
    /// The page has the anchor in another letter case, as this fragment.
    OtherCase(String),
    /// This is the only page that has the anchor.
    OnlyOn(String),
    /// The change at hand has put the section at this fragment, or at this path and fragment.
    NowAt(String),
    /// The page has a script.
    MayBeDrawn,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Malformation {
    Unparsable(url::ParseError),
    TwoSchemes,
    /// A bracket or a quote stands before a whole URL, which is then read as a path.
    StrayBeforeUrl,
    UnfilledTemplate,
    StrayPercent,
    FileNameAsScheme(String),
    HostAsScheme(String),
    MistypedScheme(String),
    Recipient(String),
    /// The own domain, with the path glued to it.
    GluedDomain(String),
    /// A generator's own way to refer to a page, which it left in its output.
    UnresolvedReference,
}

impl Problem {
    pub(crate) fn rule(&self) -> Rule {
        match self {
            Self::Missing { .. } => Rule::MissingTarget,
            Self::FallbackOnly { .. } => Rule::FallbackOnly,
            Self::NoIndex { .. } => Rule::MissingIndex,
            Self::Misspelled { difference, .. }
            | Self::RenamedOnDisk { difference, .. }
            | Self::MisspelledPrefix { difference, .. } => match difference {
                Difference::LetterCase => Rule::CaseMismatch,
                Difference::NormalForm => Rule::UnicodeMismatch,
            },
            Self::NotDeployed { .. } => Rule::NotDeployed,
            Self::Untracked { .. } => Rule::UntrackedTarget,
            Self::RedirectLoop { .. }
            | Self::TooManyRedirects { .. }
            | Self::RefreshLoop { .. } => Rule::RedirectLoop,
            Self::LacksPrefix { .. } => Rule::MissingPrefix,
            Self::Outside { is_asset: true, .. } => Rule::OutsideAsset,
            Self::Outside { .. } | Self::BesidePrefix { .. } | Self::OtherRepository { .. } => {
                Rule::OutsideSite
            }
            Self::UnresolvedImport { .. } => Rule::UnresolvedImport,
            Self::SuspectPath { .. } => Rule::SuspectPath,
            Self::IntegrityMismatch { .. } => Rule::IntegrityMismatch,
            Self::LfsPointer { .. } => Rule::LfsPointer,
            Self::EmptyFile { .. } => Rule::EmptyFile,
            Self::EmptyLink => Rule::EmptyLink,
            Self::UnreadFile { .. } => Rule::UnreadFile,
            Self::MixedContent { .. } => Rule::MixedContent,
            Self::Insecure => Rule::InsecureLink,
            Self::AmbiguousAnchor { .. } => Rule::AmbiguousFragment,
            Self::Unchecked { .. } => Rule::UncheckedLink,
            Self::NotRenderedAsLink(_) => Rule::MalformedLink,
            Self::UndefinedReference => Rule::UndefinedReference,
            Self::RemovedAnchor { .. } => Rule::RemovedAnchor,
            Self::MissingAnchor { .. } => Rule::MissingFragment,
            Self::Malformed(_) => Rule::InvalidUrl,
            Self::LocalPath => Rule::LocalPath,
            Self::Undecodable { .. } => Rule::InvalidEncoding,
            Self::Loopback { is_asset: true, .. } => Rule::LocalhostAsset,
            Self::Loopback { .. } => Rule::LocalhostLink,
            Self::Backslash => Rule::Backslash,
            Self::RelativeInErrorPage => Rule::RelativeIn404,
            Self::AbsoluteSelfLink => Rule::AbsoluteSelfLink,
            Self::Unencoded => Rule::UnencodedCharacter,
            Self::Redirected { .. } | Self::ExternalMoved { .. } => Rule::RedirectedLink,
            Self::ExternalDead { .. } => Rule::DeadExternal,
            Self::ExternalUnverified { .. } => Rule::UnverifiedExternal,
            Self::InvalidHostConfig { .. } => Rule::InvalidHostConfig,
            Self::WrongSlash { .. } => Rule::WrongSlash,
            Self::DroppedRule { .. } => Rule::IgnoredRedirect,
            Self::RemovedUrl { .. } => Rule::RemovedUrl,
            Self::CaseCollision { .. } => Rule::CaseCollision,
            Self::UnportableName { .. } => Rule::UnportableName,
            Self::Orphan { .. } => Rule::OrphanFile,
        }
    }

    /// Whether the problem leaves every link working, as far as is known.
    pub(crate) fn is_advice(&self) -> bool {
        matches!(
            self,
            Self::Backslash
                | Self::WrongSlash { .. }
                | Self::RelativeInErrorPage
                | Self::AbsoluteSelfLink
                | Self::Unencoded
                | Self::Insecure
                | Self::BesidePrefix { .. }
                | Self::LfsPointer { .. }
                | Self::EmptyFile { .. }
                | Self::EmptyLink
                | Self::Unchecked { .. }
                | Self::UnreadFile { .. }
                | Self::AmbiguousAnchor { .. }
                | Self::Redirected { .. }
                | Self::ExternalMoved { .. }
                | Self::ExternalUnverified { .. }
        )
    }

    pub(crate) fn clues(&self) -> &[Clue] {
        match self {
            Self::Missing { clues, .. }
            | Self::FallbackOnly { clues, .. }
            | Self::NoIndex { clues, .. } => clues,
            _ => &[],
        }
    }

    /// Whether the problem's suggestion rests on where a change has put a file or a section.
    pub(crate) fn follows_change(&self) -> bool {
        matches!(self, Self::MissingAnchor { clue: Some(AnchorClue::NowAt(_)), .. })
            || self.clues().iter().any(|clue| {
                matches!(clue, Clue::Renamed(_) | Clue::WrittenFor(_) | Clue::SectionAt(_))
            })
    }

    /// Only the problems of a path that is not served take clues.
    pub(crate) fn with_clue(mut self, clue: Option<Clue>) -> Self {
        if let Self::Missing { clues, .. }
        | Self::FallbackOnly { clues, .. }
        | Self::NoIndex { clues, .. } = &mut self
        {
            clues.extend(clue);
        }
        self
    }
}
