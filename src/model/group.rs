//! A cause that the links to many targets share, such as one missing folder.

use super::problem::{Absence, AnchorClue, Clue, Malformation, Problem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Group<'a> {
    MissingFolder {
        folder: &'a str,
        sub_path: Option<&'a str>,
    },
    /// The folder exists. Only a whole report shows that many of its files do not.
    MissingFiles {
        folder: &'a str,
    },
    FallbackOnly {
        sub_path: Option<&'a str>,
    },
    NotDeployed {
        reason: &'a str,
    },
    LacksPrefix {
        prefix: &'a str,
    },
    Outside {
        prefix: &'a str,
    },
    MissingAnchors {
        page: &'a str,
    },
    RemovedAnchors {
        page: &'a str,
    },
    LocalPaths,
    LfsPointers,
    UnreadFiles,
    MixedContent,
    Unverified {
        origin: &'a str,
        cause: &'a str,
    },
    DroppedRules {
        reason: &'a str,
    },
    CaseCollisions,
    UnportableNames,
    Orphans {
        folder: &'a str,
    },
    /// The problem names no target, so its message holds for every link that has it.
    SameProblem {
        detail: &'a str,
    },
}

impl Problem {
    /// The path that a link asks for, where no rule of the host is the reason that it misses.
    pub(crate) fn missing_file(&self) -> Option<&str> {
        match self {
            Self::Missing { absence: Absence::Status(_), .. } => None,
            Self::Missing { path, .. } if path.leads_to.is_none() => Some(&path.path),
            _ => None,
        }
    }

    pub(crate) fn group(&self) -> Option<Group<'_>> {
        let sub_path = self.clues().iter().find_map(|clue| match clue {
            Clue::SubPath(prefix) => Some(prefix.as_str()),
            _ => None,
        });
        Some(match self {
            Self::Missing { folder, .. } => {
                Group::MissingFolder { folder: folder.as_ref()?, sub_path }
            }
            Self::FallbackOnly { .. } => Group::FallbackOnly { sub_path },
            Self::NotDeployed { reason, .. } => Group::NotDeployed { reason },
            Self::LacksPrefix { prefix, .. } => Group::LacksPrefix { prefix },
            Self::Outside { prefix, .. } | Self::BesidePrefix { prefix, .. } => {
                Group::Outside { prefix }
            }
            Self::MissingAnchor {
                clue: Some(AnchorClue::OtherCase(_) | AnchorClue::NowAt(_)),
                ..
            } => return None,
            Self::MissingAnchor { page, .. } => Group::MissingAnchors { page },
            Self::RemovedAnchor { page, .. } => Group::RemovedAnchors { page },
            Self::LocalPath => Group::LocalPaths,
            Self::LfsPointer { .. } => Group::LfsPointers,
            Self::UnreadFile { .. } => Group::UnreadFiles,
            Self::MixedContent { .. } => Group::MixedContent,
            Self::Malformed(Malformation::UnfilledTemplate) => {
                Group::SameProblem { detail: "template" }
            }
            Self::Malformed(Malformation::UnresolvedReference) => {
                Group::SameProblem { detail: "reference" }
            }
            Self::ExternalUnverified { origin, cause, .. } => Group::Unverified { origin, cause },
            Self::DroppedRule { reason } => Group::DroppedRules { reason },
            Self::CaseCollision { .. } => Group::CaseCollisions,
            Self::UnportableName { .. } => Group::UnportableNames,
            Self::Orphan { folder, .. } => Group::Orphans { folder },
            Self::Undecodable { encoding } => Group::SameProblem { detail: encoding },
            Self::Loopback { origin, .. } => Group::SameProblem { detail: origin },
            Self::Backslash
            | Self::RelativeInErrorPage
            | Self::AbsoluteSelfLink
            | Self::Insecure
            | Self::Unencoded => Group::SameProblem { detail: "" },
            _ => return None,
        })
    }
}

impl Group<'_> {
    /// The heading for all its links, without their clues. `message` is that of any one of them.
    pub(crate) fn title(&self, message: &str) -> String {
        match self {
            Self::MissingFolder { folder, .. } => format!("the folder {folder} does not exist"),
            Self::MissingFiles { folder } => format!("files are missing under {folder}"),
            Self::FallbackOnly { .. } => "links are answered only by a site-wide rule".to_owned(),
            Self::NotDeployed { reason } => format!("files are not published: {reason}"),
            Self::LacksPrefix { prefix } => format!("links lack the site's prefix {prefix}"),
            Self::Outside { prefix } => {
                format!("links leave the site, which is served under {prefix}")
            }
            Self::MissingAnchors { page } => format!("{page} lacks anchors that links point at"),
            Self::RemovedAnchors { page } => {
                format!("{page} no longer has the anchors of some headings")
            }
            Self::LfsPointers => {
                "files are Git LFS pointers; run `git lfs pull` before the build".to_owned()
            }
            Self::MixedContent => {
                "browsers refuse to load files over http into an https page".to_owned()
            }
            Self::UnreadFiles => {
                "files could not be read, so links in them were not checked".to_owned()
            }
            Self::LocalPaths => "links name paths on the author's own disk".to_owned(),
            Self::Unverified { origin, cause } => format!("{origin}: {cause}"),
            Self::DroppedRules { reason } => format!("the host drops rules: {reason}"),
            Self::CaseCollisions => "names differ only in letter case".to_owned(),
            Self::UnportableNames => "names may not work on every system".to_owned(),
            Self::Orphans { folder } => {
                format!("no way leads from the home page to files in {folder}")
            }
            Self::SameProblem { .. } => message.to_owned(),
        }
    }
}
