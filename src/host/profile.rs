//! How a host maps a path to a file, as data. `docs/hosts.md` says which facts are unverified.

/// What a host does with one way of spelling a page's URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Handling {
    Miss,
    Serve,
    /// To the spelling that is served.
    Redirect,
}
use Handling::{Miss, Redirect, Serve};

/// What a host does with the three spellings of a URL.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spellings {
    /// `/x`
    pub bare: Handling,
    /// `/x/`
    pub slash: Handling,
    /// `/x.html` or `/x/index.html`
    pub exact: Handling,
}

impl Spellings {
    pub(super) fn serves_both_slashes(self) -> bool {
        self.bare == Serve && self.slash == Serve
    }
}

pub(super) const fn spellings(bare: Handling, slash: Handling, exact: Handling) -> Spellings {
    Spellings { bare, slash, exact }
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

#[derive(Debug, Clone)]
pub(super) struct Profile {
    pub indexes: Vec<String>,
    /// `index.*` is an index page too.
    pub any_index: bool,
    /// `indexes` holds even where the site's own settings name others.
    pub user_chose_indexes: bool,
    /// What is added to a clean URL.
    pub extensions: &'static [&'static str],
    /// For `x.html`.
    pub page: Spellings,
    /// For `x/index.html`.
    pub folder: Spellings,
    pub winner: Winner,
    /// `/x.html` is sent to `/x` even where `x/index.html` answers that.
    pub redirects_to_taken_spellings: bool,
    pub merges_slashes: bool,
    /// `/x.html/` is served.
    pub ignores_slash_after_file: bool,
    /// The host itself answers the paths that start with this.
    pub reserved: Option<&'static str>,
}

impl Profile {
    /// A server that gives files as they are, and has these names for a folder's index page.
    pub(super) fn with_indexes(names: &[&str]) -> Self {
        Self {
            indexes: names.iter().map(|&name| name.to_owned()).collect(),
            any_index: false,
            user_chose_indexes: false,
            extensions: &[".html"],
            page: spellings(Miss, Miss, Serve),
            folder: spellings(Redirect, Serve, Serve),
            winner: Winner::FolderIndex,
            redirects_to_taken_spellings: false,
            merges_slashes: true,
            ignores_slash_after_file: false,
            reserved: None,
        }
    }

    /// Also answers `/x` with `x.html`, unless `x/` has an index page.
    pub(super) fn serve_clean_urls(&mut self) {
        if self.page.bare == Miss {
            self.page.bare = Serve;
        }
        if self.winner == Winner::AnyFolder {
            self.winner = Winner::FolderIndex;
        }
    }

    pub(super) fn set_indexes(&mut self, names: &[String]) {
        self.indexes = names.to_vec();
        self.any_index = false;
        self.user_chose_indexes = true;
    }

    /// Whether a page may be shown a level above or below its file, as `/x` for `x/index.html`.
    pub(super) fn moves_pages(&self) -> bool {
        self.folder.slash == Redirect || self.page.bare == Redirect
    }
}
