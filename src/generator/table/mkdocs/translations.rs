//! mkdocs-static-i18n: each language is a site, in which a file without a translation is that of
//! the default language. Paths here start at `docs_dir`, with a `/`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::settings::Settings;
use crate::extract::config::as_flag;
use crate::generator::route::Route;
use crate::generator::source_path::folder_and_stem;

pub(super) struct Translations {
    /// The default language comes first.
    pub locales: Vec<String>,
    /// A translation is `fr/a.md`, and not `a.fr.md`.
    in_folders: bool,
}

impl Translations {
    pub(super) fn of(settings: &Settings) -> Option<Self> {
        let options = settings.options("i18n")?;
        // Before version 1.0, the languages were the keys of a table.
        let mut locales = Vec::from_iter(options["default_language"].as_str());
        locales
            .extend(options["languages"].as_object().into_iter().flatten().map(|it| it.0.as_str()));
        let listed = options["languages"].as_array().into_iter().flatten();
        let (default, others): (Vec<&Value>, Vec<&Value>) =
            listed.partition(|language| as_flag(&language["default"]) == Some(true));
        locales.extend(default.into_iter().chain(others).filter_map(|it| it["locale"].as_str()));
        let mut seen = foldhash::HashSet::default();
        locales.retain(|locale| seen.insert(*locale));
        (!locales.is_empty()).then(|| Self {
            locales: locales.into_iter().map(str::to_owned).collect(),
            in_folders: options["docs_structure"] == "folder",
        })
    }

    /// The number of the language that a path names, and the path without it.
    pub(super) fn split(&self, path: &str) -> Option<(usize, String)> {
        let (folder, stem) = folder_and_stem(path);
        let extension = &path[folder.len() + stem.len()..];
        self.locales.iter().enumerate().find_map(|(language, locale)| {
            let neutral = if self.in_folders {
                format!("/{}", path[1..].strip_prefix(locale.as_str())?.strip_prefix('/')?)
            } else {
                [folder, stem.strip_suffix(locale.as_str())?.strip_suffix('.')?, extension].concat()
            };
            Some((language, neutral))
        })
    }

    /// The file that a language has under each neutral path.
    pub(super) fn files_of(&self, language: usize, sources: &[Route]) -> Vec<Route> {
        let mut best = BTreeMap::new();
        for source in sources {
            let (rank, path) = match self.split(&source.address) {
                Some((own, path)) if own == language => (2, path),
                Some((0, path)) => (1, path),
                Some(_) => continue,
                None => (0, source.address.clone()),
            };
            let chosen = best.entry(path).or_insert((rank, source));
            if rank > chosen.0 {
                *chosen = (rank, source);
            }
        }
        best.into_iter().map(|(address, (_, source))| Route { address, ..*source }).collect()
    }

    /// Every path by which a page of the language can name a source file.
    pub(super) fn names_in(&self, language: usize, sources: &[Route]) -> Vec<Route> {
        let mut names = sources.to_vec();
        for file in self.files_of(language, sources) {
            if self.in_folders {
                for locale in [&self.locales[language], &self.locales[0]] {
                    names.push(Route { address: format!("/{locale}{}", file.address), ..file });
                }
            }
            names.push(file);
        }
        names
    }

    /// What stands before the addresses of a language.
    pub(super) fn prefix(&self, language: usize) -> String {
        if language == 0 { String::new() } else { format!("/{}", self.locales[language]) }
    }
}
