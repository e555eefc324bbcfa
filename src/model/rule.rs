//! The rules, and the level at which each is reported.

use std::fmt;

use super::{Problem, Suspicion};

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Fails the check.
    Error,
    /// Is reported, and does not fail the check.
    Warning,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

const ERROR: Option<Severity> = Some(Severity::Error);
const WARNING: Option<Severity> = Some(Severity::Warning);
const OFF: Option<Severity> = None;

macro_rules! rules {
    ($($variant:ident $name:literal $level:ident $summary:literal)*) => {
        /// A kind of fault. `docs/rules.md` describes each.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] $variant,)*
        }

        impl Rule {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that flags, config files and reports use, such as `case-mismatch`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub(crate) fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }

            pub(crate) fn default_level(self) -> Option<Severity> {
                match self { $(Self::$variant => $level,)* }
            }
        }
    };
}

rules! {
    MissingTarget "missing-target" ERROR "Nothing is served at the URL."
    CaseMismatch "case-mismatch" ERROR "The URL would work in another letter case."
    UnicodeMismatch "unicode-mismatch" ERROR "The URL would work in another Unicode normal form."
    MissingIndex "missing-index" ERROR "The folder exists and has no index page."
    MissingFragment "missing-fragment" ERROR "The page exists and has no such anchor."
    MissingPrefix "missing-prefix" ERROR "The link lacks the sub-path that the site is served under."
    OutsideAsset "outside-asset" ERROR "An image, script or style sheet lies outside the site's sub-path."
    InvalidUrl "invalid-url" ERROR "The link is not a well-formed URL."
    InvalidEncoding "invalid-encoding" ERROR "The link holds bytes that the page's encoding cannot decode."
    LocalPath "local-path" ERROR "The link names a file on the author's own disk."
    LocalhostAsset "localhost-asset" ERROR "An image, script or style sheet is loaded from a loopback host."
    RedirectLoop "redirect-loop" ERROR "Redirect rules never arrive."
    NotDeployed "not-deployed" ERROR "The file exists and this host does not publish it."
    UntrackedTarget "untracked-target" ERROR "The file is on disk and not in the commit."
    RemovedUrl "removed-url" ERROR "A URL of the live site would vanish with no redirect."
    DeadExternal "dead-external" ERROR "Another site says that the page is gone, or the host does not exist."
    InvalidHostConfig "invalid-host-config" ERROR "The host cannot load this config, and fails every request."
    WrongSlash "wrong-slash" ERROR "The host shows the page at this URL, where the page's relative links break."
    UnverifiedExternal "unverified-external" WARNING "Another site gave no proof either way."
    LocalhostLink "localhost-link" WARNING "A clickable link leads to a loopback host."
    OutsideSite "outside-site" WARNING "A clickable relative link leaves the site's sub-path."
    Backslash "backslash" WARNING "The link works only because browsers read a backslash as a slash."
    RelativeIn404 "relative-in-404" WARNING "The error page is served at any depth, so its relative paths break."
    FallbackOnly "fallback-only" WARNING "Only a site-wide rewrite answers this link."
    IgnoredRedirect "ignored-redirect" WARNING "This host drops the redirect rule."
    CaseCollision "case-collision" WARNING "Two names differ only in case, so macOS and Windows cannot hold both."
    UnportableName "unportable-name" OFF "A file name has capitals, spaces or non-ASCII letters, or Windows cannot hold it."
    UnencodedCharacter "unencoded-character" OFF "A link's path has a raw space or non-ASCII letter."
    AbsoluteSelfLink "absolute-self-link" OFF "A clickable link names the site's own domain."
    RedirectedLink "redirected-link" OFF "The link works through a redirect."
    OrphanFile "orphan-file" OFF "Nothing that the home page leads to links to this file."
    IntegrityMismatch "integrity-mismatch" ERROR "The file does not match the link's integrity, so browsers refuse it."
    MixedContent "mixed-content" ERROR "An https page loads a script, style sheet, font or frame over http."
    UnresolvedImport "unresolved-import" WARNING "A module imports a bare name that no import map covers."
    SuspectPath "suspect-path" WARNING "Text that looks like an address names no file, and there is evidence that it should."
    LfsPointer "lfs-pointer" WARNING "The linked file is a Git LFS pointer."
    UndefinedReference "undefined-reference" WARNING "Markdown refers to a link label that it does not define."
    MalformedLink "malformed-link" WARNING "Markdown that is written like a link to a file is shown as text."
    RemovedAnchor "removed-anchor" WARNING "A page of the previous build has lost the anchor of a heading."
    EmptyFile "empty-file" OFF "The linked file has no bytes."
    EmptyLink "empty-link" OFF "An href or src is empty."
    InsecureLink "insecure-link" OFF "A link leads to a public host over http."
    AmbiguousFragment "ambiguous-fragment" OFF "The anchor that the link names occurs twice on its page."
    UnreadFile "unread-file" WARNING "A script, SVG file or include could not be parsed, so its links are unknown."
    UncheckedLink "unchecked-link" OFF "Only a build can judge this link."
}

impl Rule {
    pub(crate) fn from_name(name: &str) -> Result<Self, String> {
        let names = Self::ALL.iter().map(|rule| rule.name());
        let known = Self::ALL.iter().copied().find(|rule| rule.name() == name);
        known.ok_or_else(|| crate::model::wording::unknown("rule", name, names))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The level of every rule; `None` is off.
#[derive(Debug, Clone)]
pub(crate) struct Levels {
    levels: Vec<Option<Severity>>,
    /// The rules whose level the user has set.
    chosen: Vec<Rule>,
}

impl Default for Levels {
    fn default() -> Self {
        Self {
            levels: Rule::ALL.iter().map(|rule| rule.default_level()).collect(),
            chosen: Vec::new(),
        }
    }
}

impl Levels {
    pub(crate) fn of(&self, rule: Rule) -> Option<Severity> {
        self.levels[rule as usize]
    }

    /// The rule's level, or an error where the problem has proof that the rule's others lack.
    pub(crate) fn of_problem(&self, problem: &Problem) -> Option<Severity> {
        let is_proven =
            matches!(problem, Problem::SuspectPath { suspicion: Suspicion::WasServed, .. });
        if is_proven && !self.chosen.contains(&problem.rule()) {
            Some(Severity::Error)
        } else {
            self.of(problem.rule())
        }
    }

    pub(crate) fn is_on(&self, rule: Rule) -> bool {
        self.of(rule).is_some()
    }

    pub(crate) fn set(&mut self, rule: Rule, level: Option<Severity>) {
        self.levels[rule as usize] = level;
        self.chosen.push(rule);
    }

    pub(crate) fn make_strict(&mut self) {
        self.levels.iter_mut().flatten().for_each(|level| *level = Severity::Error);
    }
}
