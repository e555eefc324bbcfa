//! Finds the built site when no folder is named.

use std::path::{Path, PathBuf};

mod outputs;

use self::outputs::{GENERATORS, Generator, HOSTS};
use crate::Error;
use crate::model::paths;
use crate::site::Format;

/// Where a project keeps a site beside its code.
const SUBFOLDERS: [&str; 5] = ["docs", "doc", "website", "site", "www"];
const USUAL_OUTPUTS: [&str; 7] = ["dist", "build", "out", "_site", "public", "site", "docs"];

struct Candidate {
    folder: String,
    evidence: String,
    is_built: bool,
}

impl std::fmt::Display for Candidate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({})", self.folder, self.evidence)
    }
}

/// The folder, and what it was inferred from.
pub(crate) fn built_site() -> Result<(PathBuf, Option<String>), Error> {
    let current = paths::current_folder();
    let mut candidates = candidates(&current)?;
    if candidates.iter().any(|candidate| candidate.is_built) {
        candidates.retain(|candidate| candidate.is_built);
    }
    let list = Vec::from_iter(candidates.iter().map(Candidate::to_string)).join(" or ");
    match &candidates[..] {
        [] => Err(Error::new(
            "found no site here: no page, and no config of a known generator; name the built folder, as in `linkproof public`",
        )),
        [first, ..] if !first.is_built => Err(Error::new(format!(
            "the site is not built yet: there are no pages in {list}; build it, or name its folder"
        ))),
        [only] => {
            Ok((only.folder.clone().into(), (only.folder != ".").then(|| format!("site {only}"))))
        }
        _ => Err(Error::new(format!("more than one folder could be the site: {list}; name one"))),
    }
}

fn candidates(current: &Path) -> Result<Vec<Candidate>, Error> {
    let in_project = |generators| configured(generators, &[current.to_owned()], current);
    let subfolders = SUBFOLDERS.map(|name| current.join(name));
    let generated = in_project(GENERATORS)?;
    if !generated.is_empty() {
        return Ok(generated);
    }
    let published = in_project(HOSTS)?;
    if !published.is_empty() {
        return Ok(published);
    }
    let built = |folder: &str, evidence: &str| Candidate {
        folder: folder.to_owned(),
        evidence: evidence.to_owned(),
        is_built: true,
    };
    let usual = |names: &[&str]| {
        let with_pages = names.iter().filter(|name| has_page(&current.join(name)));
        with_pages.map(|name| built(name, "a usual folder that has pages")).collect::<Vec<_>>()
    };
    if has_page(current) {
        // A bundler's `index.html` is its input.
        let bundled = if current.join("package.json").exists() {
            usual(&USUAL_OUTPUTS[..3])
        } else {
            Vec::new()
        };
        return Ok([built(".", "the current folder")].into_iter().chain(bundled).collect());
    }
    let below = configured(GENERATORS, &subfolders, current)?;
    let found = if below.is_empty() { usual(&USUAL_OUTPUTS) } else { below };
    if !found.is_empty() {
        return Ok(found);
    }
    let above: Vec<_> =
        paths::folders_up(current, current).into_iter().map(Path::to_owned).collect();
    configured(GENERATORS, &above, current)
}

fn configured(
    generators: &[Generator],
    projects: &[PathBuf],
    current: &Path,
) -> Result<Vec<Candidate>, Error> {
    let show = |path: &Path| paths::relative(&paths::join(current, path), current);
    let mut candidates: Vec<Candidate> = Vec::new();
    for project in projects {
        for generator in generators {
            let Some((config, outputs)) = generator.find(project)? else { continue };
            let built = outputs.iter().find(|output| has_page_near_top(output, outputs.len() == 1));
            let folder = show(built.unwrap_or(&outputs[0]));
            if candidates.iter().all(|known| known.folder != folder) {
                let evidence = format!("{}, {}", generator.name, show(&config));
                candidates.push(Candidate { folder, evidence, is_built: built.is_some() });
            }
        }
    }
    Ok(candidates)
}

fn has_page(folder: &Path) -> bool {
    has_page_near_top(folder, false)
}

/// A site in several languages may have pages only in its subfolders.
fn has_page_near_top(folder: &Path, in_subfolders: bool) -> bool {
    let entries =
        walkdir::WalkDir::new(folder).min_depth(1).max_depth(if in_subfolders { 3 } else { 1 });
    entries
        .into_iter()
        .flatten()
        .any(|entry| Format::of(entry.file_name().as_encoded_bytes()).is_page())
}

/// The root of the built site that holds a page, as seen from the current folder.
pub(crate) fn site_holding(file: &Path) -> Result<PathBuf, Error> {
    let current = paths::current_folder();
    let file = dunce::canonicalize(file).map_err(|error| Error::in_file(file, error))?;
    let roots = candidates(&current)?.into_iter().map(|it| paths::join(&current, it.folder));
    let root = roots.filter(|root| file.starts_with(root)).max();
    Ok(paths::relative(&root.unwrap_or_else(|| paths::join(&file, "..")), &current).into())
}
