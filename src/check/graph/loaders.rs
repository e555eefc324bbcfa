//! Scans the files that are documents only because something loads them: scripts, manifests and
//! included parts.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Edge, LinkGraph, ScanJob, ScannedDocument, Uses};
use crate::check::judge::LinkJudge;
use crate::links::{Document, Loader};
use crate::project::Deployment;
use crate::site::{FileId, Format, split_name};

/// One document's loading of a file.
#[derive(Clone, Copy)]
struct FileLoad {
    by: FileId,
    /// Leads to the loaded file, and tells how it is loaded.
    edge: Edge,
}

/// All loads, by the file that is loaded.
type LoadsByFile = HashMap<FileId, Vec<FileLoad>>;

/// How many pages one thread looks through for loads that are alike.
const PAGES_IN_A_BATCH: usize = 1024;

impl ScannedDocument {
    /// The edges that have one of these uses.
    pub(super) fn edges_with(&self, uses: Uses) -> impl Iterator<Item = Edge> {
        self.edges.iter().copied().filter(move |edge| edge.is(uses))
    }

    fn is_plain_page(&self) -> bool {
        self.loaders.is_empty() && matches!(self.document, Document::File(_, Format::Html))
    }
}

impl LinkGraph {
    /// Scans what the scanned documents load, and then what that loads. A file whose links depend
    /// on its loaders is scanned again once those are known. Returns the documents that it scanned.
    pub(super) fn scan_loaded_files(&mut self, judge: &LinkJudge<'_>) -> Vec<Document> {
        let deployment = judge.deployment;
        let mut loads = LoadsByFile::default();
        let mut just_scanned: Vec<_> =
            self.nodes().filter_map(|node| node.document.file()).collect();
        let mut scanned = Vec::new();
        while !just_scanned.is_empty() {
            let newly_loaded = self.add_loads(&just_scanned, &mut loads);
            let mut jobs: Vec<_> = newly_loaded
                .into_iter()
                .filter_map(|file| self.first_scan(deployment, file, &loads[&file]))
                .collect();
            if jobs.is_empty() {
                jobs = self.scans_with_loaders(deployment, &loads);
            }
            just_scanned = jobs.iter().filter_map(|job| job.document.file()).collect();
            scanned.extend(jobs.iter().map(|job| job.document));
            self.run_scans(judge, jobs, &());
        }
        scanned
    }

    /// Adds what `files` load to `loads`, and returns the files that had no loader before.
    fn add_loads(&self, files: &[FileId], loads: &mut LoadsByFile) -> Vec<FileId> {
        // A page could turn out to be an included part, and then it is like no other page.
        let merges_pages = !self.has_includes();
        let batches = files.par_chunks(PAGES_IN_A_BATCH);
        let new_loads: Vec<_> =
            batches.flat_map_iter(|files| self.loads_by(files, merges_pages)).collect();
        let mut newly_loaded = Vec::new();
        for load in new_loads {
            let known = loads.entry(load.edge.file()).or_default();
            if known.is_empty() {
                newly_loaded.push(load.edge.file());
            }
            known.push(load);
        }
        newly_loaded
    }

    /// With `merges_pages`, one page stands for all that have the same `loader_key`.
    fn loads_by(&self, files: &[FileId], merges_pages: bool) -> Vec<FileLoad> {
        let mut loads = Vec::new();
        let mut seen = HashSet::default();
        for &by in files {
            let Some(node) = self.node(by).filter(|node| node.uses.has(Uses::LOADS)) else {
                continue;
            };
            let key = if merges_pages && node.is_plain_page() { node.loader_key } else { None };
            for edge in node.edges_with(Uses::LOADS) {
                if key.is_none_or(|key| seen.insert((key, node.is_checked, edge))) {
                    loads.push(FileLoad { by, edge });
                }
            }
        }
        loads
    }

    /// The job for a file that has just been found to be loaded, if it is to be read.
    fn first_scan(
        &self,
        deployment: &Deployment,
        file: FileId,
        loads: &[FileLoad],
    ) -> Option<ScanJob> {
        let site = deployment.site();
        let is_in_a_mount = file.index() >= site.file_count();
        if is_in_a_mount
            || self.node(file).is_some()
            || deployment.is_markdown_only && !loads[0].edge.is(Uses::INCLUDE)
        {
            return None;
        }
        let format = loads.iter().find_map(|&load| loaded_format(deployment, load))?;
        let is_checked = loads.iter().filter_map(|load| self.node(load.by)).any(|it| it.is_checked)
            && deployment.scope.includes_path(site, &site.path(file));
        Some(ScanJob {
            document: Document::File(file, format),
            is_checked,
            loaders: Box::default(),
        })
    }

    /// A job for each file that depends on its loaders, unless it was scanned with all of them.
    fn scans_with_loaders(&mut self, deployment: &Deployment, loads: &LoadsByFile) -> Vec<ScanJob> {
        let has_import_maps = self
            .nodes()
            .any(|node| node.settings.as_ref().is_some_and(|page| !page.import_map.is_empty()));
        let jobs: Vec<_> = loads
            .par_iter()
            .filter_map(|(&file, _)| {
                self.scan_with_loaders(deployment, file, loads, has_import_maps)
            })
            .collect();
        for file in jobs.iter().filter_map(|job| job.document.file()) {
            // Read as a part, a file can include others, and so offer more anchors.
            self.anchors.pages[file.index()].take();
        }
        jobs
    }

    fn scan_with_loaders(
        &self,
        deployment: &Deployment,
        file: FileId,
        loads: &LoadsByFile,
        has_import_maps: bool,
    ) -> Option<ScanJob> {
        let node = self.node(file)?;
        let document = match includer(file, loads) {
            Some(page) => Document::File(file, part_format(deployment, page)),
            None if node.depends.on_loaders || node.depends.on_import_maps && has_import_maps => {
                node.document
            }
            None => return None,
        };
        let loaders = self.loaders_of(deployment, file, loads);
        (loaders != node.loaders).then_some(ScanJob {
            document,
            is_checked: node.is_checked,
            loaders,
        })
    }

    /// The pages and workers from which a chain of loads leads to `file`, sorted.
    fn loaders_of(
        &self,
        deployment: &Deployment,
        file: FileId,
        loads: &LoadsByFile,
    ) -> Box<[Loader]> {
        let is_part = includer(file, loads).is_some();
        let followed = if is_part { Uses::INCLUDE } else { Uses::SCRIPT.and(Uses::STYLE) };
        let mut loaders = HashSet::default();
        // Where modules import one another, each walk passes most of them, so a step must be cheap.
        let mut is_seen = vec![false; self.nodes.len()];
        is_seen[file.index()] = true;
        let mut seen_keys = HashSet::default();
        let mut last_key = None;
        // For a module that only imports, the pages with one import map are one loader.
        let needs_address = self.node(file).is_none_or(|node| node.depends.on_page_address);
        let mut pending = vec![file];
        while let Some(loaded) = pending.pop() {
            for &FileLoad { by, edge } in loads.get(&loaded).into_iter().flatten() {
                // In a worker, URLs start at the worker's own script.
                if !is_part
                    && edge.is(Uses::WORKER)
                    && let Some(worker) = self.node(loaded)
                {
                    loaders.insert(Loader {
                        is_worker: true,
                        ..as_loader(deployment, worker, loaded, false)
                    });
                }
                if !edge.is(followed) {
                    continue;
                }
                let Some(node) = self.node(by) else { continue };
                let is_new = match node.loader_key {
                    Some(key) if !is_part && node.is_plain_page() => {
                        let key = if needs_address { key.get() } else { node.settings_key };
                        // Most pages have the key of the page before, which saves a look-up.
                        let is_repeated = last_key == Some(key);
                        last_key = Some(key);
                        !is_repeated && seen_keys.insert(key)
                    }
                    _ => !std::mem::replace(&mut is_seen[by.index()], true),
                };
                if !is_new {
                    continue;
                }
                let is_code =
                    matches!(node.document, Document::File(_, Format::Script | Format::Css));
                let is_included = !is_code && includer(by, loads).is_some();
                if is_code || is_included && is_part {
                    pending.push(by);
                } else if is_included && !node.loaders.is_empty() {
                    // A part loads the file on behalf of the pages that include the part.
                    loaders.extend(
                        node.loaders.iter().map(|page| Loader { page: None, ..page.clone() }),
                    );
                } else {
                    loaders.insert(as_loader(deployment, node, by, is_part));
                }
            }
        }
        let mut loaders = Vec::from_iter(loaders);
        loaders.sort_unstable();
        loaders.into()
    }
}

/// `node` is that of `file`. `includes` is true if it includes the loaded file as a part.
fn as_loader(
    deployment: &Deployment,
    node: &ScannedDocument,
    file: FileId,
    includes: bool,
) -> Loader {
    let mut address = deployment.own.host.address_of(deployment.site(), file);
    if !includes {
        address.truncate(split_name(&address).0.len());
    }
    Loader {
        address,
        page: includes.then_some(file),
        is_worker: false,
        settings: node.settings.clone(),
    }
}

/// A file that includes `file`. A page that only includes itself is still a page.
fn includer(file: FileId, loads: &LoadsByFile) -> Option<FileId> {
    let load =
        loads.get(&file)?.iter().find(|load| load.edge.is(Uses::INCLUDE) && load.by != file)?;
    Some(load.by)
}

/// The format that this load makes the file be read as, if it makes a document of it.
fn loaded_format(deployment: &Deployment, FileLoad { by, edge }: FileLoad) -> Option<Format> {
    let file = edge.file();
    if edge.is(Uses::INCLUDE) {
        return Some(part_format(deployment, by));
    }
    if deployment.site().format(file) != Format::Other {
        return None;
    }
    let name = deployment.site().name(file);
    // A module can import data too.
    let is_data = name.ends_with(b".json") || name.ends_with(b".wasm");
    if edge.is(Uses::SCRIPT.and(Uses::WORKER)) && !is_data && deployment.is_served_as_written(file)
    {
        return Some(Format::Script);
    }
    edge.is(Uses::MANIFEST).then_some(Format::Manifest)
}

/// An included part is read in the format of the file that includes it.
fn part_format(deployment: &Deployment, includer: FileId) -> Format {
    let is_markdown =
        deployment.is_markdown_only || deployment.format(includer) == Format::Markdown;
    if is_markdown { Format::Markdown } else { Format::Shtml }
}
