//! Stands in for a host where Markdown is checked as it is written. It reads no settings.

use super::lookup::{self, FileLookup};
use super::profile::Handling::{Miss, Serve};
use super::profile::{Profile, spellings};
use super::responder::{NoQuirks, Quirks, Responder};
use super::rules::set::RuleSet;
use crate::site::{FileId, Site};

/// How a Markdown renderer answers for the files that it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Serving {
    /// A forge's view of files, where every folder has a page.
    Repository,
    Files,
    /// `/x`, `/x/` and `/x.html` all give the page.
    CleanUrls,
    /// `/x` gives `x.html`, and only `/x/` gives `x/index.html`.
    PagesByName,
    /// As a bundler finds a module: `/x` gives `x.js`, `x/index.js` and their kin.
    Modules,
}

/// Why the renderer does not publish a file, if it does not.
pub(crate) type LeavesOut = Box<dyn Fn(&Site, FileId) -> Option<&'static str> + Send + Sync>;

/// The path of the file that another path stands for, if there is one.
pub(crate) type Respell = Box<dyn Fn(&[u8]) -> Option<Vec<u8>> + Send + Sync>;

pub(super) fn responder(serving: Serving, leaves_out: LeavesOut) -> Responder {
    let plain = Profile::with_indexes(&["index.html"]);
    let all = spellings(Serve, Serve, Serve);
    let profile = match serving {
        Serving::Files => plain,
        Serving::CleanUrls => Profile { page: all, folder: all, ..plain },
        Serving::PagesByName => Profile {
            page: spellings(Serve, Miss, Serve),
            folder: spellings(Miss, Serve, Serve),
            ..plain
        },
        Serving::Modules => Profile {
            extensions: &[
                ".js", ".jsx", ".ts", ".tsx", ".mjs", ".mts", ".cjs", ".json", ".vue", ".mdx",
                ".md",
            ],
            page: spellings(Serve, Miss, Serve),
            folder: all,
            ..Profile::with_indexes(&[
                "index.js",
                "index.jsx",
                "index.ts",
                "index.tsx",
                "index.mjs",
                "index.json",
            ])
        },
        Serving::Repository => Profile {
            folder: all,
            ignores_slash_after_file: true,
            ..Profile::with_indexes(&["README.md", "readme.md", "Readme.md"])
        },
    };
    Responder::new(profile, RuleSet::default(), RendererQuirks { serving, leaves_out })
}

struct RendererQuirks {
    serving: Serving,
    leaves_out: LeavesOut,
}

impl Quirks for RendererQuirks {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        (self.leaves_out)(site, file)
    }

    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        match lookup::find(profile, site, path) {
            FileLookup::FolderWithoutIndex(_) if self.serving == Serving::Repository => {
                FileLookup::Opaque
            }
            FileLookup::FolderWithoutIndex(_) if self.serving == Serving::Modules => {
                FileLookup::Nothing
            }
            // The link means `x.html`, whatever the folder `x` holds.
            FileLookup::FolderWithoutIndex(_)
                if self.serving == Serving::PagesByName && !path.ends_with(b"/") =>
            {
                FileLookup::Nothing
            }
            found => found,
        }
    }

    fn is_error_page(&self, _: &[u8]) -> bool {
        false
    }
}

pub(super) fn add_spellings(responder: &mut Responder, respell: Respell) {
    let plain = std::mem::replace(&mut responder.quirks, Box::new(NoQuirks));
    responder.quirks = Box::new(OtherSpellings { plain, respell });
}

struct OtherSpellings {
    plain: Box<dyn Quirks>,
    respell: Respell,
}

impl Quirks for OtherSpellings {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        self.plain.leaves_out(site, file)
    }

    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        self.plain.find(profile, site, (self.respell)(path).as_deref().unwrap_or(path))
    }

    fn is_error_page(&self, path: &[u8]) -> bool {
        self.plain.is_error_page(path)
    }
}
