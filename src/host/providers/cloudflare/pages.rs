//! Cloudflare Pages.

use super::{redirects, wrangler};
use crate::Error;
use crate::host::config_file::{HEADERS, REDIRECTS, project_folder};
use crate::host::functions::FunctionRoutes;
use crate::host::lookup::{self, FileLookup};
use crate::host::profile::Handling::{Redirect, Serve};
use crate::host::profile::{Profile, Winner, spellings};
use crate::host::responder::{Quirks, Responder};
use crate::host::rules::lines::redirect_advice;
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};
use crate::host::unpublished::{READ_AS_SETTINGS, at_any_depth, at_top};
use crate::site::{FileId, Site};

pub(crate) const PROVIDER: Provider = Provider {
    // Workers use Wrangler too.
    evidence: |site| {
        wrangler::FILES
            .iter()
            .find_map(|file| file.name_if_it_holds(site, "pages_build_output_dir"))
    },
    config_files: &[REDIRECTS, HEADERS, wrangler::TOML, wrangler::JSON, wrangler::JSONC],
    redirect_advice,
    ..Provider::new("Cloudflare", load)
};

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let mut rules = RuleSet::default();
    setup.read_redirects(&mut rules, |reader| redirects::read(reader, true))?;
    let profile = Profile {
        page: spellings(Serve, Redirect, Redirect),
        folder: spellings(Redirect, Serve, Redirect),
        winner: Winner::Spelling,
        reserved: Some("/cdn-cgi/"),
        ..Profile::with_indexes(&["index.html"])
    };
    let config = wrangler::find(setup.site).map(|(_, path)| path);
    let folder = project_folder(setup.site, config.as_deref()).join("functions");
    let functions = FunctionRoutes::in_folder(setup.site.project_files(), &folder, &[]);
    Ok(Responder::new(profile, rules, Pages { functions }))
}

struct Pages {
    functions: FunctionRoutes,
}

impl Quirks for Pages {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        let path = site.path(file);
        if at_top(&path, &[REDIRECTS.name, HEADERS.name]) {
            Some(READ_AS_SETTINGS)
        } else if at_top(&path, &["_worker.js", "_routes.json", "functions"]) {
            Some("Cloudflare Pages keeps that name for Functions")
        } else {
            at_any_depth(&path, &[".DS_Store", "node_modules"])
                .then_some("the upload leaves out `node_modules` and `.DS_Store`")
        }
    }

    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        match lookup::find_without_ending(profile, site, path, &["/index", "/index/"]) {
            FileLookup::Nothing | FileLookup::FolderWithoutIndex(_)
                if self.functions.answer(path) =>
            {
                FileLookup::Opaque
            }
            found => found,
        }
    }

    fn respells_rewrites(&self) -> bool {
        true
    }

    fn is_error_page(&self, path: &[u8]) -> bool {
        path.ends_with(b"/404.html")
    }
}
