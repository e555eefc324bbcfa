//! GitHub Pages, deployed by an action or from a branch.

use foldhash::HashSet;

use crate::Error;
use crate::host::config_file::{HostConfigFile, read};
use crate::host::profile::Handling::{Miss, Serve};
use crate::host::profile::{Profile, Winner, spellings};
use crate::host::responder::{NoQuirks, Quirks, Responder};
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};
use crate::host::source_build::{BuiltFromSources, SourceBuild};
use crate::host::unpublished::at_any_depth;
use crate::model::{Notice, paths};
use crate::site::{FileId, Repository, Site, segments};

const DOMAIN: HostConfigFile = HostConfigFile::in_root("CNAME");
const NO_JEKYLL: HostConfigFile = HostConfigFile::in_root(".nojekyll");

pub(super) const FROM_ACTION: Provider = Provider::new("GitHub Pages", load_upload);
pub(super) const FROM_BRANCH: Provider =
    Provider { config_files: &[DOMAIN, NO_JEKYLL], ..Provider::new("GitHub Pages", load_branch) };

fn profile() -> Profile {
    Profile {
        page: spellings(Serve, Miss, Serve),
        winner: Winner::Spelling,
        ..Profile::with_indexes(&["index.html", "index.htm", "index.json", "index.xml"])
    }
}

/// What the repository shows of the way that the site gets to GitHub Pages.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum PagesUpload {
    /// Nothing is known to be lost on the way.
    #[default]
    Whole,
    /// Through `upload-pages-artifact`, which from version 4 leaves out hidden files.
    WithoutDotNames,
    /// A build is pushed to a branch that has no `.nojekyll`, so Jekyll runs over it.
    ThroughJekyll,
    /// GitHub takes the files from this branch's commit.
    AsCommitted,
    /// The same files are published from another branch, which has a `.nojekyll`.
    AsCommittedWithoutJekyll,
}

/// The files that never reach GitHub's servers.
struct LostFiles {
    upload: PagesUpload,
    is_branch: bool,
    /// Site paths.
    in_lfs: HashSet<Vec<u8>>,
}

impl LostFiles {
    fn new(setup: &mut HostSetup<'_>, is_branch: bool) -> Self {
        let upload = setup.pages_upload;
        let mut in_lfs = HashSet::default();
        if matches!(upload, PagesUpload::AsCommitted | PagesUpload::AsCommittedWithoutJekyll) {
            match files_in_lfs(setup.site) {
                Ok(files) => in_lfs = files,
                Err(error) => setup.notices.push(Notice::LfsUnknown { cause: error.to_string() }),
            }
        }
        Self { upload, is_branch, in_lfs }
    }
}

impl Quirks for LostFiles {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        if self.is_branch && site.is_behind_symlink(file) {
            return Some("a branch deploy does not take symbolic links");
        }
        let path = site.path(file);
        match self.upload {
            PagesUpload::WithoutDotNames if has_name_starting_with(&path, b".") => Some(
                "upload-pages-artifact leaves out names that start with a dot; \
                 version 5 keeps them with `include-hidden-files`",
            ),
            PagesUpload::ThroughJekyll if has_name_starting_with(&path, b"_.#") => Some(
                "the gh-pages branch has no .nojekyll, \
                 so Jekyll leaves out names that start with `_`, `.` or `#`",
            ),
            _ if self.in_lfs.contains(&path) => {
                Some("it is in Git LFS, and a branch deploy serves only the pointer")
            }
            _ if !self.is_branch && at_any_depth(&path, &[".github"]) => {
                Some("the upload leaves `.github` out")
            }
            _ => None,
        }
    }
}

fn has_name_starting_with(site_path: &[u8], first_bytes: &[u8]) -> bool {
    segments(site_path).any(|name| first_bytes.contains(&name[0]))
}

/// The site paths of the files that git keeps in LFS. Git is asked only if an attribute names LFS.
fn files_in_lfs(site: &Site) -> Result<HashSet<Vec<u8>>, Error> {
    const ATTRIBUTES: &str = ".gitattributes";
    let Some(repository) = Repository::around(site.root()) else { return Ok(HashSet::default()) };
    let above = paths::folders_up(site.root(), repository.top).into_iter().skip(1);
    let inside = site.folders().iter().filter_map(|folder| folder.file(ATTRIBUTES.as_bytes()));
    let mut attribute_files =
        above.map(|folder| folder.join(ATTRIBUTES)).chain(inside.map(|file| site.real_path(file)));
    if !attribute_files.any(|path| read(site, &path).is_ok_and(|it| it.contains("filter=lfs"))) {
        return Ok(HashSet::default());
    }
    // `docs/`, or nothing for a site in the repository's root.
    let folder = match &*paths::relative(site.root(), repository.top) {
        "." => Vec::new(),
        folder => format!("{folder}/").into_bytes(),
    };
    let paths: Vec<_> =
        site.files().map(|file| [&folder, &site.path(file)[1..]].concat()).collect();
    let in_lfs = repository.kept_in_lfs(&paths)?;
    let inside = in_lfs.iter().filter_map(|path| path.strip_prefix(&*folder));
    Ok(inside.map(|path| [b"/", path].concat()).collect())
}

fn load_upload(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    Ok(Responder::new(profile(), RuleSet::default(), LostFiles::new(setup, false)))
}

fn load_branch(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let lost = LostFiles::new(setup, true);
    if setup.pages_upload == PagesUpload::AsCommittedWithoutJekyll
        || NO_JEKYLL.find(setup.site).is_some()
    {
        return Ok(Responder::new(profile(), RuleSet::default(), lost));
    }
    let build = (setup.run_generator)(setup.site, &mut setup.notices)?;
    Ok(Responder::new(profile(), RuleSet::default(), BuiltFromSources::new(build, lost)))
}

/// For a site that runs its generator itself, where symbolic links work.
pub(crate) fn serve_source_build(build: Box<dyn SourceBuild>) -> Responder {
    Responder::new(profile(), RuleSet::default(), BuiltFromSources::new(build, NoQuirks))
}
