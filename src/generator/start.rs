//! Where one link of a Markdown file is resolved.

use crate::host::Server;
use crate::resolve::BaseUrl;

pub(crate) enum Start<'a> {
    /// On `server`, from the site path `address`. With `root_is_site`, `/x` means the server's
    /// root whatever its sub-path. `public_url` is the server's whole address, for a link that has it.
    On {
        server: &'a Server,
        address: Vec<u8>,
        root_is_site: bool,
        fragment: FragmentCheck,
        public_url: Option<&'a BaseUrl>,
    },
    /// It is sound, and leads out of what can be checked.
    Elsewhere,
    /// Only a build can judge it. The text follows "12 links" in a notice.
    Unchecked(&'a str),
}

/// Which anchors a link's fragment must be among.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FragmentCheck {
    /// Those that the target has where it is rendered.
    Own,
    /// Those that GitHub gives to a file which a generator renders too.
    OnGithub,
    /// Its own, after the fragment is spelled as VitePress spells the anchor of a heading.
    Slugged,
    None,
}

impl<'a> Start<'a> {
    pub(super) fn on(server: &'a Server, address: impl Into<Vec<u8>>) -> Self {
        Self::On {
            server,
            address: address.into(),
            root_is_site: false,
            fragment: FragmentCheck::Own,
            public_url: None,
        }
    }

    /// For a link that the generator puts the site's sub-path before.
    pub(super) fn with_prefix(mut self) -> Self {
        if let Self::On { root_is_site, .. } = &mut self {
            *root_is_site = true;
        }
        self
    }

    pub(super) fn checking(mut self, check: FragmentCheck) -> Self {
        if let Self::On { fragment, .. } = &mut self {
            *fragment = check;
        }
        self
    }
}
