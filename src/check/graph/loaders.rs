//! Files that are documents only because something loads them: scripts, manifests, included parts.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Document, Inspector, Job, LinkGraph, Loader, ScannedDocument, Uses};
use crate::project::Deployment;
use crate::site::{FileId, Format, split_name};

/// For each loaded file, the documents that load it and how.
type Loads = HashMap<FileId, Vec<(FileId, super::Edge)>>;

/// How many pages one thread looks through for loaders that are alike.
const PAGES_IN_A_ROW: usize = 1024;

impl<K> ScannedDocument<K> {
    fn is_plain_page(&self) -> bool {
        self.loaders.is_empty() && matches!(self.document, Document::File(_, Format::Html))
    }
}

impl<K: Send + Sync> LinkGraph<K> {
    /// Scans what the scanned documents load, and what that loads. A file whose links depend on the
    /// pages that load it is scanned again once those are known. Returns what it scanned.
    pub(super) fn follow_loads(
        &mut self,
        deployment: &Deployment,
        inspector: &impl Inspector<Kept = K>,
    ) -> Vec<Document> {
        let mut loads = Loads::default();
        let mut fresh: Vec<_> = self.nodes().filter_map(|node| node.document.file()).collect();
        let mut scanned = Vec::new();
        while !fresh.is_empty() {
            let loaded = self.add_loads(&fresh, &mut loads);
            let mut jobs: Vec<_> = loaded
                .into_iter()
                .filter_map(|file| self.first_job(deployment, file, &loads[&file]))
                .collect();
            if jobs.is_empty() {
                jobs = self.jobs_with_loaders(deployment, &loads);
            }
            fresh = jobs.iter().filter_map(|job| job.document.file()).collect();
            scanned.extend(jobs.iter().map(|job| job.document));
            self.run(deployment, jobs, inspector, &());
        }
        scanned
    }

    /// Notes what `files` load, and returns the files that had no loader before.
    fn add_loads(&self, files: &[FileId], loads: &mut Loads) -> Vec<FileId> {
        // Pages that pass the same on are one loader, unless one of them could turn out to be a part.
        let has_parts = self.has_parts();
        let edges = files.par_chunks(PAGES_IN_A_ROW).flat_map_iter(|files| {
            let mut seen = HashSet::default();
            let nodes = files.iter().filter_map(|&file| Some((file, self.node(file)?)));
            let edges =
                nodes.filter(|(_, node)| node.uses.has(Uses::LOADS)).flat_map(|(file, node)| {
                    let loads = node.edges.iter().filter(|edge| edge.is(Uses::LOADS));
                    loads.map(move |&edge| (file, node, edge))
                });
            let is_new = move |&(_, node, edge): &(_, &ScannedDocument<K>, _)| match node.loader_key
            {
                Some(key) if !has_parts && node.is_plain_page() => {
                    seen.insert((key, node.is_checked, edge))
                }
                _ => true,
            };
            edges.filter(is_new).map(|(file, _, edge)| (file, edge))
        });
        let mut loaded = Vec::new();
        for (file, edge) in edges.collect::<Vec<_>>() {
            let loaders = loads.entry(edge.file()).or_default();
            loaded.extend(loaders.is_empty().then_some(edge.file()));
            loaders.push((file, edge));
        }
        loaded
    }

    fn first_job(
        &self,
        deployment: &Deployment,
        file: FileId,
        loaded_by: &[(FileId, super::Edge)],
    ) -> Option<Job> {
        let site = deployment.site();
        if file.index() >= site.file_count()
            || self.node(file).is_some()
            || deployment.is_markdown_only && !loaded_by[0].1.is(Uses::INCLUDE)
        {
            return None;
        }
        let format = loaded_by.iter().find_map(|&(loader, edge)| match site.format(file) {
            _ if edge.is(Uses::INCLUDE) => Some(part_format(deployment, loader)),
            Format::Other
                if edge.is(Uses::SCRIPT.and(Uses::WORKER))
                    && deployment.is_served_as_written(file)
                    && !is_data(site.name(file)) =>
            {
                Some(Format::Script)
            }
            Format::Other if edge.is(Uses::MANIFEST) => Some(Format::Manifest),
            _ => None,
        })?;
        let is_checked = loaded_by
            .iter()
            .any(|&(loader, _)| self.node(loader).is_some_and(|node| node.is_checked))
            && deployment.scope.includes_path(site, &site.path(file));
        Some(Job { document: Document::File(file, format), is_checked, loaders: Box::default() })
    }

    /// A job for each file that depends on its loaders, unless it was scanned with all of them.
    fn jobs_with_loaders(&mut self, deployment: &Deployment, loads: &Loads) -> Vec<Job> {
        let has_import_maps = self
            .nodes()
            .any(|node| node.settings.as_ref().is_some_and(|page| !page.import_map.is_empty()));
        let job = |(&file, loaded_by): (&FileId, &Vec<(FileId, super::Edge)>)| {
            let node = self.node(file)?;
            let includer = includer(file, loaded_by);
            let document = includer
                .map_or(node.document, |page| Document::File(file, part_format(deployment, page)));
            let depends = includer.is_some()
                || node.depends.on_loaders
                || node.depends.on_import_maps && has_import_maps;
            let loaders =
                depends.then(|| self.loaders_of(deployment, file, loads, includer.is_some()))?;
            (loaders != node.loaders).then_some(Job {
                document,
                is_checked: node.is_checked,
                loaders,
            })
        };
        let jobs: Vec<_> = loads.par_iter().filter_map(job).collect();
        for file in jobs.iter().filter_map(|job| job.document.file()) {
            // Read as a part, a file can include others, and so offer more anchors.
            self.anchors.pages[file.index()].take();
        }
        jobs
    }

    /// The pages and workers from which a chain of loads leads to `file`, sorted.
    fn loaders_of(
        &self,
        deployment: &Deployment,
        file: FileId,
        loads: &Loads,
        is_part: bool,
    ) -> Box<[Loader]> {
        let uses = if is_part { Uses::INCLUDE } else { Uses::SCRIPT.and(Uses::STYLE) };
        let loader = |node: &ScannedDocument<K>, file: FileId| {
            let mut address = deployment.own.host.address_of(deployment.site(), file);
            if !is_part {
                address.truncate(split_name(&address).0.len());
            }
            let (page, settings) = (is_part.then_some(file), node.settings.clone());
            Loader { address, page, is_worker: false, settings }
        };
        let (mut loaders, mut keys) = (HashSet::default(), HashSet::default());
        let (mut pending, mut seen) = (vec![file], HashSet::from_iter([file]));
        while let Some(loaded) = pending.pop() {
            for &(by, edge) in loads.get(&loaded).into_iter().flatten() {
                if let Some(worker) =
                    self.node(loaded).filter(|_| edge.is(Uses::WORKER) && !is_part)
                {
                    loaders.insert(Loader { is_worker: true, ..loader(worker, loaded) });
                }
                let Some(node) = self.node(by).filter(|_| edge.is(uses)) else { continue };
                let is_new = match node.loader_key {
                    Some(key) if !is_part && node.is_plain_page() => keys.insert(key),
                    _ => seen.insert(by),
                };
                if !is_new {
                    continue;
                }
                let is_included = loads.get(&by).and_then(|above| includer(by, above)).is_some();
                match node.document {
                    Document::File(_, Format::Script | Format::Css) => pending.push(by),
                    _ if is_included && is_part => pending.push(by),
                    _ if is_included && !node.loaders.is_empty() => loaders.extend(
                        node.loaders.iter().map(|page| Loader { page: None, ..page.clone() }),
                    ),
                    _ => drop(loaders.insert(loader(node, by))),
                }
            }
        }
        let mut loaders = Vec::from_iter(loaders);
        loaders.sort_unstable();
        loaders.into()
    }
}

/// A file that includes `file`. A page that only includes itself is still a page.
fn includer(file: FileId, loaded_by: &[(FileId, super::Edge)]) -> Option<FileId> {
    loaded_by.iter().find(|(by, edge)| edge.is(Uses::INCLUDE) && *by != file).map(|&(by, _)| by)
}

/// A module can import these too.
fn is_data(name: &[u8]) -> bool {
    [&b".json"[..], b".wasm"].iter().any(|ending| name.ends_with(ending))
}

/// An included part is read as what includes it.
fn part_format(deployment: &Deployment, includer: FileId) -> Format {
    let is_markdown =
        deployment.is_markdown_only || deployment.format(includer) == Format::Markdown;
    if is_markdown { Format::Markdown } else { Format::Shtml }
}
