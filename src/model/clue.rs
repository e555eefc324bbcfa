//! A likely reason why a link misses, and its words.

use std::fmt;

/// A likely reason why a link misses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Clue {
    /// The link would work if the site were served under this sub-path.
    SubPath(String),
    /// The link would work with clean URLs. The host says how to get them.
    CleanUrls(&'static str),
    /// The commit or the move gives the file this path.
    Renamed(String),
    /// The file that holds the link was renamed, and had this path before.
    WrittenFor(String),
    /// The section that the link names is now at this path and fragment.
    SectionAt(String),
    /// The file is on the disk, and is no part of the repository.
    IgnoredByGit,
    UnfilledTemplate,
    SlashTooMany,
    DoubledSlash,
    EncodedBackslash,
    RenderedBackslash,
    EscapingBackslash,
    EncodedTwice,
    PlusForSpace,
    TrailingSpace,
    RawHash,
    RawQuestionMark,
    LacksMailto,
    LacksColon,
    LacksScheme,
    ClimbsTooLittle,
    ClimbsTooFar,
}

impl fmt::Display for Clue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::SubPath(prefix) => {
                return write!(
                    formatter,
                    "if the site is served under {prefix}, pass `--base-url {prefix}`"
                );
            }
            Self::Renamed(path) => return write!(formatter, "it is renamed to {path}"),
            Self::IgnoredByGit => "it is on this disk, but git ignores it",
            Self::WrittenFor(path) => return write!(formatter, "the link worked from {path}"),
            Self::SectionAt(place) => return write!(formatter, "its section is now at {place}"),
            Self::UnfilledTemplate => "this is a template that was never filled in",
            Self::CleanUrls(advice) => advice,
            Self::SlashTooMany => "it has a slash too many",
            Self::DoubledSlash => "this host does not merge slashes",
            Self::EncodedBackslash => "`%5C` is no slash",
            Self::EscapingBackslash => {
                "Markdown takes a backslash for an escape, and never for a slash"
            }
            Self::RenderedBackslash => "Markdown writes a backslash as `%5C`, which is no slash",
            Self::EncodedTwice => "it is percent-encoded twice",
            Self::PlusForSpace => "in a path, `+` is no space",
            Self::TrailingSpace => "it ends with a space",
            Self::RawHash => "in a name, `#` is written `%23`",
            Self::RawQuestionMark => "in a name, `?` is written `%3F`",
            Self::LacksMailto => "it lacks `mailto:`",
            Self::LacksColon => "it lacks a colon",
            Self::LacksScheme => "it lacks `https://`",
            Self::ClimbsTooLittle => "it has one `../` too few",
            Self::ClimbsTooFar => "it has one `../` too many",
        })
    }
}
