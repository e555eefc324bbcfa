//! What each file and path of the site becomes in a move.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::Move;
use super::change::MovedFile;
use crate::model::readable;
use crate::project::{Deployment, History};
use crate::site::{FileId, Folder, split_name};

pub(super) struct Relocation<'a> {
    pub old: &'a Deployment,
    pub new: &'a Deployment,
    /// The site paths of the move, without a slash at the end.
    from: Vec<u8>,
    to: Vec<u8>,
    /// Where a generator serves each file, before and after the move.
    addresses: [HashMap<FileId, &'a str>; 2],
}

impl<'a> Relocation<'a> {
    pub(super) fn new(request: &Move, old: &'a Deployment, new: &'a Deployment) -> Self {
        let [from, to] = [&request.from, &request.to]
            .map(|path| old.site().site_path_of(path).unwrap_or_default());
        Self { old, new, from, to, addresses: [old, new].map(addresses_in) }
    }

    /// The site path of the file or folder that moves.
    pub(super) fn old_path(&self) -> &[u8] {
        &self.from
    }

    /// The file's old and new site path. `None` for a file of a mount.
    pub(super) fn source_paths(&self, file: MovedFile) -> Option<(Vec<u8>, Vec<u8>)> {
        let old = self.old.site();
        let is_own = file.old.index() < old.file_count();
        is_own.then(|| (old.path(file.old), self.new.site().path(file.new)))
    }

    /// The file's old and new address, if a generator serves it both before and after the move.
    pub(super) fn addresses(&self, file: MovedFile) -> Option<(&'a [u8], &'a [u8])> {
        let [old, new] = &self.addresses;
        Some((old.get(&file.old)?.as_bytes(), new.get(&file.new)?.as_bytes()))
    }

    /// The files that a generator built, and does not build after the move.
    pub(super) fn dropped_files(&self) -> Vec<MovedFile> {
        let [old, new] = &self.addresses;
        let files = old.keys().filter_map(|&old| Some(MovedFile { old, new: self.new_file(old)? }));
        files.filter(|file| !new.contains_key(&file.new)).collect()
    }

    /// The pages that keep their address, and that had a moved page's in another language. A menu
    /// of languages may lead from one to the other by that address.
    pub(super) fn translations_that_stay(&self) -> Vec<MovedFile> {
        let [old, new] = &self.addresses;
        let changed = self.moved_files().filter_map(|(old_file, new_file)| {
            let address = old.get(&old_file).filter(|it| new.get(&new_file) != Some(it))?;
            self.old.is_page(old_file).then(|| without_language(address))
        });
        let changed = HashSet::from_iter(changed);
        let translations = old.iter().filter_map(|(&old_file, address)| {
            let file = MovedFile { old: old_file, new: self.new_file(old_file)? };
            (changed.contains(without_language(address)) && !self.changes_place(file))
                .then_some(file)
        });
        translations.filter(|file| new.contains_key(&file.new)).collect()
    }

    /// Whether the file stays where it is, and is no longer built because a file of the same name
    /// moves. So it goes with a translation, which must be moved after its original.
    pub(super) fn leaves_behind(&self, file: MovedFile) -> bool {
        let [old, new] = &self.addresses;
        let site = self.old.site();
        old.contains_key(&file.old)
            && !new.contains_key(&file.new)
            && self.moved_path(&site.path(file.old)).is_none()
            && self.moved_files().any(|(moved, _)| site.name(moved) == site.name(file.old))
    }

    /// Whether the file gets a new path or a new address.
    pub(super) fn changes_place(&self, file: MovedFile) -> bool {
        self.source_paths(file).is_some_and(|(old, new)| old != new)
            || self.addresses(file).is_some_and(|(old, new)| old != new)
    }

    /// Whether a folder that stays where it is loses its last file.
    pub(super) fn empties(&self, folder: &[u8]) -> bool {
        let folder = [folder.strip_suffix(b"/").unwrap_or(folder), b"/"].concat();
        let mut inside = self.new.site().folders().iter().filter(|it| it.path.starts_with(&folder));
        self.from.starts_with(&folder) && inside.all(|folder| folder.files().next().is_none())
    }

    /// The moved file's new name without its extension, if `stem` is its old one and they differ.
    pub(super) fn new_stem_for(&self, stem: &str) -> Option<String> {
        let [old, new] = [&self.from, &self.to].map(|path| readable(split_name(path).1));
        let new_stem = new.rsplit_once('.')?.0;
        let is_renamed = self.single_file().is_some() && old.rsplit_once('.')?.0 == stem;
        (is_renamed && new_stem != stem).then(|| new_stem.to_owned())
    }

    /// The name of a generator that the move leaves without any of its pages.
    pub(super) fn stranded_generator(&self) -> Option<&'static str> {
        let old = self.old.markdown.as_ref()?;
        let new = self.new.markdown.as_ref()?;
        old.route_maps().find_map(|routes| {
            let mut pages = routes.iter().filter(|route| route.left_out.is_none());
            let (name, _) = pages.clone().find_map(|route| old.generator_of(route.file))?;
            let keeps_page = pages.any(|route| {
                self.new_file(route.file).is_some_and(|file| new.generator_of(file).is_some())
            });
            (!keeps_page && self.single_file().is_none()).then_some(name)
        })
    }

    /// The new site path for one that is moved, or that lies in the moved folder.
    pub(super) fn moved_path(&self, path: &[u8]) -> Option<Vec<u8>> {
        let rest = path
            .strip_prefix(&*self.from)
            .filter(|rest| rest.is_empty() || rest.starts_with(b"/"))?;
        Some([&self.to, rest].concat())
    }

    /// The file's number in the new deployment.
    pub(super) fn new_file(&self, file: FileId) -> Option<FileId> {
        let old = self.old.site();
        let new = self.new.site();
        if let Some(in_mounts) = file.index().checked_sub(old.file_count()) {
            return Some(FileId::from_index(new.file_count() + in_mounts));
        }
        let path = old.path(file);
        new.find(&self.moved_path(&path).unwrap_or(path))?.file()
    }

    /// The file that moves, unless a folder does.
    pub(super) fn single_file(&self) -> Option<FileId> {
        self.old.site().find(&self.from)?.file()
    }

    fn moved_folders(&self) -> impl Iterator<Item = &Folder> {
        self.old.site().folders().iter().filter(|folder| self.moved_path(&folder.path).is_some())
    }

    /// Each file that moves, with its number in the new deployment.
    pub(super) fn moved_files(&self) -> impl Iterator<Item = (FileId, FileId)> {
        let files =
            self.single_file().into_iter().chain(self.moved_folders().flat_map(Folder::files));
        files.filter_map(|file| Some((file, self.new_file(file)?)))
    }

    /// Whether links can lead to a moved folder itself, as they can where the host lists it.
    pub(super) fn moves_a_listing(&self) -> bool {
        self.moved_folders().any(|folder| {
            let answer = self.old.own.request(&folder.path, "").answer;
            answer.works() && answer.file().is_none()
        })
    }

    /// Each moved file's new path on disk, by its old one.
    pub(super) fn new_disk_paths(&self) -> BTreeMap<PathBuf, PathBuf> {
        self.moved_files()
            .map(|(old, new)| (self.old.site().real_path(old), self.new.site().real_path(new)))
            .collect()
    }

    /// Each moved file's old label, by its new one.
    pub(super) fn old_labels(&self) -> HashMap<String, String> {
        self.moved_files().map(|(old, new)| (self.new.label(new), self.old.label(old))).collect()
    }

    pub(super) fn history(&self) -> History {
        History::new(
            self.moved_files()
                .map(|(old, new)| (self.old.site().path(old), Some(self.new.site().path(new)))),
        )
    }
}

fn addresses_in(deployment: &Deployment) -> HashMap<FileId, &str> {
    let mut addresses = HashMap::<FileId, &str>::default();
    let maps = deployment.markdown.iter().flat_map(|renderers| renderers.route_maps());
    for route in maps.flatten().filter(|route| route.left_out.is_none()) {
        // The front page may repeat a page that has an address of its own.
        if addresses.get(&route.file).is_none_or(|&known| known == "/index.html") {
            addresses.insert(route.file, &route.address);
        }
    }
    addresses
}

/// The address without a first folder that is named like a language, as `/fr` and `/zh-CN` are.
fn without_language(address: &str) -> &str {
    let Some((folder, _)) = address.trim_start_matches('/').split_once('/') else { return address };
    let language = folder.split(['-', '_']).next().unwrap_or_default();
    let is_language = language.len() == 2
        && folder.len() <= 7
        && language.bytes().all(|it| it.is_ascii_lowercase());
    if is_language { &address[folder.len() + 1..] } else { address }
}

#[cfg(test)]
mod tests {
    use super::without_language;

    #[test]
    fn only_a_language_is_taken_off_an_address() {
        let addresses = ["/fr/a.html", "/zh-Hans/a.html", "/api/a.html", "/v2/a.html", "/fr.html"];
        let expected = ["/a.html", "/a.html", "/api/a.html", "/v2/a.html", "/fr.html"];
        assert_eq!(addresses.map(without_language), expected);
    }
}
