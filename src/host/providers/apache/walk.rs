//! From a path to the file that it names and the `.htaccess` files on the way there.

use foldhash::HashMap;

use super::access;
use super::htaccess::{Htaccess, Inheritance};
use super::rewrite::RewriteRules;
use crate::site::{Entry, FolderId, Site};

/// Each `.htaccess`, by the site path of its folder.
pub(super) type Folders = HashMap<String, Htaccess>;

pub(super) struct Walk<'a> {
    /// The site path up to the first name that is no folder.
    pub file: String,
    /// The rest of the path.
    pub path_info: &'a str,
    pub entry: Option<Entry>,
    /// The last folder on the way.
    pub folder: FolderId,
    /// From the root down, each with the site path of its folder.
    pub settings: Vec<(&'a str, &'a Htaccess)>,
}

impl<'a> Walk<'a> {
    /// `path` is a site path without doubled slashes.
    pub(super) fn new(site: &Site, folders: &'a Folders, path: &'a str) -> Self {
        let mut settings = Vec::new();
        let mut folder = FolderId::ROOT;
        let mut entry = Some(Entry::Folder(FolderId::ROOT));
        let mut end = 0;
        while let Some(Entry::Folder(inner)) = entry {
            folder = inner;
            let own = folders.get_key_value(&format!("{}/", &path[..end]));
            settings.extend(own.map(|(path, file)| (&**path, file)));
            let name =
                path.get(end + 1..).and_then(|rest| rest.split('/').next()).unwrap_or_default();
            if name.is_empty() {
                end = path.len();
                break;
            }
            entry = site.folder(folder).child(name.as_bytes());
            end += 1 + name.len();
        }
        Self { file: path[..end].to_owned(), path_info: &path[end..], entry, folder, settings }
    }

    pub(super) fn name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or_default()
    }

    /// The value from the nearest `.htaccess` that sets one.
    pub(super) fn setting<T>(&self, get: impl Fn(&'a Htaccess) -> Option<T>) -> Option<T> {
        self.settings.iter().rev().find_map(|(_, file)| get(file))
    }

    /// Why no visitor gets the file, if none does.
    pub(super) fn denial(&self) -> Option<&'static str> {
        if self.name().starts_with(".ht") {
            return Some("Apache denies names that start with `.ht`");
        }
        let files = self.settings.iter().map(|(_, file)| *file);
        let all =
            files.clone().map(|file| &file.access).chain(files.flat_map(|file| &file.file_access));
        access::denies(all, self.name()).then_some("an `.htaccess` denies it to every visitor")
    }

    /// The nearest folder that has rewrite rules, its `.htaccess`, and the rules that run there.
    pub(super) fn rewrites(&self) -> Option<(&'a str, &'a Htaccess, Vec<&'a RewriteRules>)> {
        self.setting(|file| file.engine_is_on).filter(|&is_on| is_on)?;
        let mut nearest = None;
        let mut inheritance = None;
        let mut rules = Vec::new();
        for &(folder, file) in self.settings.iter().filter(|(_, file)| file.rewrites) {
            inheritance = file.inheritance.or(inheritance);
            match inheritance {
                Some(Inheritance::Before) => rules.push(&file.rules),
                Some(Inheritance::After) => rules.insert(0, &file.rules),
                None => rules = vec![&file.rules],
            }
            nearest = Some((folder, file));
        }
        nearest.map(|(folder, file)| (folder, file, rules))
    }
}
