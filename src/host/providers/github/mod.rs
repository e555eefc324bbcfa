//! GitHub Pages, deployed by an action or from a branch.

mod jekyll;

use self::jekyll::Jekyll;
use crate::Error;
use crate::host::profile::Handling::{Miss, Serve};
use crate::host::profile::{Profile, Winner, spellings};
use crate::host::rules::set::Rules;
use crate::host::server::{Quirks, Server};
use crate::host::setup::{Provider, Setup};
use crate::host::unpublished::at_any_depth;
use crate::model::readable;
use crate::site::{FileId, Site};

pub(super) const FROM_ACTION: Provider =
    Provider::new(|_| Ok(Server::new(profile(), Rules::default(), Upload)));
pub(super) const FROM_BRANCH: Provider = Provider::new(load_branch);

fn profile() -> Profile {
    Profile {
        page: spellings(Serve, Miss, Serve),
        winner: Winner::Spelling,
        ..Profile::with_indexes(&["index.html", "index.htm", "index.json", "index.xml"])
    }
}

struct Upload;

impl Quirks for Upload {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        at_any_depth(&site.path(file), &[".github"]).then_some("the upload leaves `.github` out")
    }
}

fn load_branch(setup: &mut Setup<'_>) -> Result<Server, Error> {
    let jekyll = jekyll::load(setup.site)?;
    let profile = Profile { renders_markdown: jekyll.is_some(), ..profile() };
    Ok(Server::new(profile, Rules::default(), Branch(jekyll)))
}

struct Branch(Option<Jekyll>);

impl Quirks for Branch {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        if site.is_behind_symlink(file) {
            return Some("a branch deploy does not take symbolic links");
        }
        self.0.as_ref()?.drops(&readable(&site.path(file)[1..]))
    }
}
