//! Everything that Hugo writes: pages, their aliases and files, and the lists that have no source.

use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::address::{AddressRules, as_text, index_of, split_date, tidy};
use super::config::{HugoConfig, entries, is_true, items, texts};
use super::content::{Content, ContentPage, HugoPageKind, folders_above, page_key};
use super::mounts::MountedFile;
use crate::generator::route::Route;
use crate::generator::source_path::{file_name, folder_and_stem};

pub(super) const NOT_RENDERED: &str = "its front matter tells Hugo not to render it";

pub(super) const PLACEHOLDER: &str = "Hugo gives it an address and writes no file there";

#[derive(Default)]
pub(super) struct SiteRoutes {
    /// The route of each page, in the order of [`Content::pages`].
    pub pages: Vec<Route>,
    /// Static files, resources and aliases. Of two at one address, the later is served.
    pub others: Vec<Route>,
    /// The addresses of pages that have no source, without a final `/`.
    pub lists: HashSet<String>,
    /// The language and key of each such page, by which `ref` finds it.
    pub list_keys: HashSet<(usize, String)>,
    /// Globs for the addresses of pages whose `permalinks` pattern could not be filled in.
    pub uncertain: HashSet<String>,
}

impl SiteRoutes {
    pub(super) fn new(config: &HugoConfig, content: &Content, statics: &[MountedFile<'_>]) -> Self {
        let sections = content.pages.iter().filter(|page| page.kind == HugoPageKind::Section);
        let sections = sections.map(|page| ((page.language, page_key(&page.name)), page)).collect();
        let rules = AddressRules { config, sections };
        let today = humantime::format_rfc3339(SystemTime::now()).to_string();
        let mut routes = Self::default();
        routes.others.extend(statics.iter().rev().map(|it| Route::at(&it.path, it.file)));
        for page in &content.pages {
            let address = rules.of_page(page);
            let left_out = why_left_out(config, &page.front_matter, &today);
            if address.contains('*') {
                routes.uncertain.insert(address.trim_end_matches("/index.html").to_owned());
            }
            if left_out.is_none() {
                routes.add_aliases(config, page, &address);
                routes.add_terms(&rules, page);
            }
            if let Some((top, _)) = page.name.get(1..).and_then(|name| name.split_once('/')) {
                routes.add_section(&rules, page.language, top);
            }
            routes.pages.push(Route { address, file: page.file, left_out });
        }
        for (number, language) in config.languages.iter().enumerate() {
            routes.add_list(number, "", &language.prefix);
            if !config.disables_kind("taxonomy") {
                for taxonomy in taxonomies(config, number) {
                    routes.add_list(
                        number,
                        taxonomy,
                        &format!("{}{}", language.prefix, rules.urlize(taxonomy)),
                    );
                }
            }
        }
        // The root and the default language's folder are both served: one redirects to the other.
        routes.lists.insert(String::new());
        if config.languages.len() > 1 {
            routes.lists.insert(format!("/{}", config.languages[0].code));
        }
        routes.add_resources(config, content);
        routes
    }

    fn add_list(&mut self, language: usize, name: &str, address: &str) {
        self.list_keys.insert((language, page_key(&format!("/{name}"))));
        self.lists.insert(address.trim_end_matches('/').to_owned());
    }

    /// A folder at the top has a list of its pages even without an `_index.md`.
    fn add_section(&mut self, rules: &AddressRules<'_>, language: usize, name: &str) {
        let key = (language, page_key(&format!("/{name}")));
        if rules.sections.contains_key(&key)
            || self.list_keys.contains(&key)
            || rules.config.disables_kind("section")
        {
            return;
        }
        let pattern = rules.pattern(language, &key.1[1..], "section");
        let path = pattern
            .map_or_else(|| rules.urlize(name), |it| filled_with(it, &rules.urlize(name), ""));
        self.add_list(
            language,
            name,
            &tidy(&rules.config.languages[language].prefix, path.trim_start_matches('/')),
        );
    }

    fn add_terms(&mut self, rules: &AddressRules<'_>, page: &ContentPage) {
        let config = rules.config;
        if config.disables_kind("term") {
            return;
        }
        for taxonomy in taxonomies(config, page.language) {
            let key = taxonomy.to_lowercase();
            let values =
                items(&page.front_matter[&key]).chain(items(&page.front_matter["params"][&key]));
            for term in values.filter_map(as_text) {
                let pattern =
                    rules.pattern(page.language, &key, "term").unwrap_or("/:section/:slug");
                let name = if pattern.ends_with(":section/:slug") {
                    term.replace(' ', "-")
                } else {
                    term.clone()
                };
                let path = filled_with(pattern, &rules.urlize(taxonomy), &rules.urlize(&name));
                let address =
                    tidy(&config.languages[page.language].prefix, path.trim_start_matches('/'));
                self.add_list(page.language, &format!("{taxonomy}/{term}"), &address);
            }
        }
    }

    fn add_aliases(&mut self, config: &HugoConfig, page: &ContentPage, address: &str) {
        let prefix = &config.languages[page.language].prefix;
        let (parent, _) = folder_and_stem(address.trim_end_matches("/index.html"));
        for alias in texts(&page.front_matter["aliases"]).flat_map(str::split_whitespace) {
            let mut paths = vec![tidy(parent, alias)];
            // Newer versions of Hugo put the language before an alias that begins with `/`.
            if let Some(inside) = alias.strip_prefix('/').filter(|_| prefix != "/") {
                paths.push(tidy(prefix, inside));
            }
            for path in paths {
                let address = if path.ends_with(".html") { path } else { index_of(&path) };
                self.others.push(Route::at(address, page.file));
            }
        }
    }

    /// A file is served below the address of the nearest bundle or section above it.
    fn add_resources(&mut self, config: &HugoConfig, content: &Content) {
        let mut owners: HashMap<String, Vec<&str>> = HashMap::default();
        for (page, route) in content.pages.iter().zip(&self.pages) {
            if page.kind != HugoPageKind::Single && !page.name.is_empty() {
                let folder =
                    route.address.trim_end_matches("/index.html").trim_end_matches(".html");
                owners.entry(page_key(&page.name)).or_default().push(folder);
            }
        }
        for resource in &content.resources {
            let path = &resource.path;
            if resource.is_text && !file_name(path).contains(".htm") {
                continue;
            }
            let prefix = &config.languages[resource.language].prefix;
            let owned = folders_above(path).find_map(|it| Some((it, owners.get(&page_key(it))?)));
            let Some((folder, owners)) = owned else {
                let (top, rest) = path[1..].split_at(path[1..].find('/').unwrap_or(0));
                let is_section =
                    self.list_keys.contains(&(resource.language, page_key(&format!("/{top}"))));
                let top = if is_section && !config.is_on("disablepathtolower") {
                    page_key(top)
                } else {
                    top.to_owned()
                };
                self.others.push(Route::at([prefix, &*top, rest].concat(), resource.file));
                continue;
            };
            // Some versions and settings of Hugo copy a bundle's files to each translation.
            for address in owners {
                self.others
                    .push(Route::at([address, &path[folder.len() - 1..]].concat(), resource.file));
            }
        }
    }
}

/// The plural names, which are those of the keys in front matter and of the folders.
fn taxonomies(config: &HugoConfig, language: usize) -> Vec<&str> {
    match config.of_language(language, "taxonomies") {
        Value::Null => vec!["tags", "categories"],
        named => entries(named).filter_map(|(_, plural)| plural.as_str()).collect(),
    }
}

/// A pattern of `permalinks` for a page that has only a section and a name.
fn filled_with(pattern: &str, section: &str, name: &str) -> String {
    let names = pattern.split('/').map(|part| match part {
        _ if part.starts_with(":section") => section,
        _ if part.starts_with(':') => {
            if name.is_empty() {
                section
            } else {
                name
            }
        }
        _ => part,
    });
    names.collect::<Vec<_>>().join("/")
}

fn why_left_out(config: &HugoConfig, front_matter: &Value, today: &str) -> Option<&'static str> {
    let today = split_date(today)?;
    let published = front_matter["publishdate"].as_str().or(front_matter["date"].as_str());
    let expires = front_matter["expirydate"].as_str();
    let build = if front_matter["build"].is_null() { "_build" } else { "build" };
    let render = &front_matter[build]["render"];
    if is_true(&front_matter["draft"]) && !config.is_on("builddrafts") {
        Some("it is a draft")
    } else if published.and_then(split_date).is_some_and(|day| day > today)
        && !config.is_on("buildfuture")
    {
        Some("its date is in the future")
    } else if expires.and_then(split_date).is_some_and(|day| day < today)
        && !config.is_on("buildexpired")
    {
        Some("it has expired")
    } else if *render == "link" {
        Some(PLACEHOLDER)
    } else if *render == false || *render == "never" || is_true(&front_matter["headless"]) {
        Some(NOT_RENDERED)
    } else {
        None
    }
}
