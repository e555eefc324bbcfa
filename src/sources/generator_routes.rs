//! What the generator's own model says of the sources: the page that each becomes, and the links
//! in them that name a source file in the wrong letter case.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::address::slugs;
use crate::check::{Check, CheckSetup};
use crate::generator::Route;
use crate::model::{Format, Problem, Safety, Suggestion, paths};
use crate::resolve::{self, respell};
use crate::site::{Site, split_name};
use crate::{Finding, Options};

#[derive(Default)]
pub(super) struct GeneratorRoutes {
    /// For each source file, the site paths of the files that are built from it.
    addresses: HashMap<PathBuf, Vec<String>>,
    /// By the source file, and the offset of the link in it.
    misspelled: HashMap<(PathBuf, usize), MisspelledLink>,
}

/// A link such as `Setup.md` for `setup.md`. MkDocs copies such a link into the page unchanged,
/// and nothing in the built site shows what it should have become.
struct MisspelledLink {
    /// Of the text in which it was found.
    digest: Option<u64>,
    suggestion: String,
    /// The site path of what is built from the file that it means.
    address: String,
}

impl GeneratorRoutes {
    /// Asks the generator that made the `built` pages, which are given as slugs. Empty if no
    /// generator of the project has a route map that fits them.
    pub(super) fn of(project: &Path, built: &HashSet<Vec<String>>) -> Self {
        Self::read(project, built).unwrap_or_default()
    }

    fn read(project: &Path, built: &HashSet<Vec<String>>) -> Option<Self> {
        let mut options = Options::new(paths::repository_root(project).unwrap_or(project));
        options.markdown = true;
        let setup = CheckSetup::new(&options).ok()?;
        let check = Check::new(&setup, &()).ok()?;
        let repository = check.deployment.site();
        let maps = check.deployment.markdown.as_ref()?.route_maps();
        let (_, routes) = maps
            .filter_map(|routes| Some((pages_found(repository, routes, built)?, routes)))
            .max_by_key(|&(found, _)| found)?;

        let mut known = Self::default();
        for route in routes.iter().filter(|route| route.left_out.is_none()) {
            let source = repository.real_path(route.file);
            known.addresses.entry(source).or_default().push(route.address.clone());
        }
        let misspelled = check.link_findings().filter_map(|it| known.misspelled(repository, it));
        known.misspelled = misspelled.collect();
        Some(known)
    }

    fn misspelled(
        &self,
        repository: &Site,
        finding: &Finding,
    ) -> Option<((PathBuf, usize), MisspelledLink)> {
        let Problem::Misspelled { spellings, .. } = &finding.diagnosis.problem else { return None };
        let meant = repository.find(spellings.first()?.as_bytes())?.file()?;
        let content = finding.origin.content.as_ref().filter(|_| finding.is_certain())?;
        let link = MisspelledLink {
            digest: content.digest,
            suggestion: finding.suggestion()?.to_owned(),
            address: self.addresses(&repository.real_path(meant)).first()?.clone(),
        };
        Some(((content.path.clone(), finding.written.as_ref()?.span.start), link))
    }

    /// Empty for a file of which the generator makes nothing, or nothing that is known.
    pub(super) fn addresses(&self, source: &Path) -> &[String] {
        self.addresses.get(source).map_or(&[], Vec::as_slice)
    }

    /// Gives a traced finding its fix, in the source and in the built page, if its source is such
    /// a link. `prefix` is the site's sub-path.
    pub(super) fn suggest(&self, finding: &mut Finding, prefix: &str) {
        let page = [prefix, finding.file()].concat();
        let Some(source) = &mut finding.source else { return };
        let place = (source.content.path.clone(), source.written.span.start);
        let (Some(link), Some(href)) = (self.misspelled.get(&place), &finding.diagnosis.href)
        else {
            return;
        };
        if link.digest != source.content.digest {
            return;
        }
        let address = [prefix, link.address[1..].trim_end_matches("index.html")].concat();
        let folder = split_name(page.as_bytes()).0;
        let href = respell(href, folder, address.as_bytes(), resolve::ParentSteps::Shortest);
        source.suggestion = Some(link.suggestion.clone());
        Arc::make_mut(&mut finding.diagnosis).suggestion =
            Some(Suggestion { href, safety: Safety::Safe });
    }
}

/// How many of the route map's pages the built site has. `None` if it lacks most of them, so that
/// the map is that of another site.
fn pages_found(repository: &Site, routes: &[Route], built: &HashSet<Vec<String>>) -> Option<usize> {
    let pages: Vec<_> = (routes.iter())
        .filter(|route| {
            route.left_out.is_none() && repository.format(route.file) == Format::Markdown
        })
        .collect();
    let found = pages.iter().filter(|route| built.contains(&slugs(&route.address))).count();
    (found * 2 > pages.len()).then_some(found)
}
