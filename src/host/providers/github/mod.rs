//! GitHub Pages, deployed by an action or from a branch.

use crate::Error;
use crate::host::profile::Handling::{Miss, Serve};
use crate::host::profile::{Profile, Winner, spellings};
use crate::host::rules::set::Rules;
use crate::host::server::{Quirks, Server};
use crate::host::setup::{Provider, Setup};
use crate::host::source_build::{BuiltFromSources, SourceBuild};
use crate::host::unpublished::at_any_depth;
use crate::site::{FileId, Site};

pub(super) const FROM_ACTION: Provider =
    Provider::new(|_| Ok(Server::new(profile(), Rules::default(), Upload)));
pub(super) const FROM_BRANCH: Provider = Provider::new(load_branch);

const SYMLINK: &str = "a branch deploy does not take symbolic links";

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
    Ok(match setup.site.find(b"/.nojekyll") {
        Some(_) => Server::new(profile(), Rules::default(), BranchAsItIs),
        None => {
            let build = (setup.run_generator)(setup.site, &mut setup.notices)?;
            Server::new(profile(), Rules::default(), BuiltFromSources::new(build, Some(SYMLINK)))
        }
    })
}

/// For a site that runs its generator itself, where symbolic links work.
pub(crate) fn serve_source_build(build: Box<dyn SourceBuild>) -> Server {
    Server::new(profile(), Rules::default(), BuiltFromSources::new(build, None))
}

struct BranchAsItIs;

impl Quirks for BranchAsItIs {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        site.is_behind_symlink(file).then_some(SYMLINK)
    }
}
