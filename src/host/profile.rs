//! How each host maps a path to a file, as data. `docs/hosts.md` says which facts are unverified.

use super::HostName;

/// What a host does with one way of spelling a page's URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reply {
    Miss,
    Serve,
    /// To the spelling that is served.
    Redirect,
}
use Reply::{Miss, Redirect, Serve};

/// The replies to the three spellings of a URL.
#[derive(Debug, Clone, Copy)]
pub(super) struct Replies {
    /// `/x`
    pub bare: Reply,
    /// `/x/`
    pub slash: Reply,
    /// `/x.html` or `/x/index.html`
    pub exact: Reply,
}

const fn replies(bare: Reply, slash: Reply, exact: Reply) -> Replies {
    Replies { bare, slash, exact }
}

/// Which of `x.html` and `x/` answers when both exist.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Winner {
    /// The folder, even if it has no index page.
    AnyFolder,
    FolderIndex,
    /// The page for `/x`, and the folder for `/x/`.
    Spelling,
    Page,
}

/// The `cleanUrls` and `trailingSlash` of Vercel and Firebase.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct UrlStyle {
    pub clean: bool,
    pub trailing_slash: Option<bool>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Profile {
    pub indexes: &'static [&'static str],
    /// `index.*` is an index page too.
    pub any_index: bool,
    /// What is added to a clean URL.
    pub extensions: &'static [&'static str],
    pub page: Replies,
    pub folder: Replies,
    pub winner: Winner,
    pub merges_slashes: bool,
    /// `/x.html/` is served.
    pub ignores_slash_after_file: bool,
    /// Redirects to this style come first, whether or not there is a file.
    pub enforced_style: Option<UrlStyle>,
    /// Jekyll turns `x.md` into `x.html`.
    pub renders_markdown: bool,
    /// A `404.html` in any folder is an error page.
    pub nested_error_pages: bool,
}

const PLAIN: Profile = Profile {
    indexes: &["index.html", "index.htm"],
    any_index: false,
    extensions: &[".html"],
    page: replies(Miss, Miss, Serve),
    folder: replies(Redirect, Serve, Serve),
    winner: Winner::FolderIndex,
    merges_slashes: true,
    ignores_slash_after_file: false,
    enforced_style: None,
    renders_markdown: false,
    nested_error_pages: false,
};

const ONE_INDEX: Profile = Profile { indexes: &["index.html"], ..PLAIN };

impl Profile {
    pub(super) fn of(host: HostName, style: UrlStyle) -> Self {
        match host {
            HostName::Plain => PLAIN,
            HostName::S3 => Self { merges_slashes: false, ..ONE_INDEX },
            HostName::GithubPages | HostName::GithubPagesBranch => Self {
                indexes: &["index.html", "index.htm", "index.json", "index.xml"],
                page: replies(Serve, Miss, Serve),
                winner: Winner::Spelling,
                ..PLAIN
            },
            HostName::GitlabPages => Self {
                page: replies(Serve, Serve, Serve),
                winner: Winner::AnyFolder,
                ignores_slash_after_file: true,
                ..ONE_INDEX
            },
            HostName::Netlify => Self {
                extensions: &[".html", ".htm"],
                page: replies(Serve, Redirect, Serve),
                winner: Winner::Page,
                ..PLAIN
            },
            HostName::CloudflarePages => Self {
                page: replies(Serve, Redirect, Redirect),
                folder: replies(Redirect, Serve, Redirect),
                winner: Winner::Spelling,
                nested_error_pages: true,
                ..ONE_INDEX
            },
            HostName::Vercel => Self {
                any_index: true,
                page: if style.clean { replies(Serve, Serve, Serve) } else { PLAIN.page },
                folder: replies(Serve, Serve, Serve),
                enforced_style: Some(style),
                ..ONE_INDEX
            },
            HostName::Firebase => Self::firebase(style),
        }
    }

    fn firebase(style: UrlStyle) -> Self {
        let (page, folder) = match (style.clean, style.trailing_slash) {
            (false, Some(false)) => (PLAIN.page, replies(Serve, Redirect, Serve)),
            (false, _) => (PLAIN.page, PLAIN.folder),
            (true, None) => (replies(Serve, Miss, Redirect), replies(Serve, Serve, Redirect)),
            (true, Some(false)) => {
                (replies(Serve, Redirect, Redirect), replies(Serve, Redirect, Redirect))
            }
            (true, Some(true)) => {
                (replies(Redirect, Serve, Redirect), replies(Redirect, Serve, Redirect))
            }
        };
        Self { page, folder, ..ONE_INDEX }
    }

    /// Netlify with Pretty URLs off.
    pub(super) fn without_redirects(self) -> Self {
        let all = replies(Serve, Serve, Serve);
        Self { page: all, folder: all, ..self }
    }
}
