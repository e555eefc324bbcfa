//! `_config.yml`.

use std::collections::BTreeMap;
use std::path::Path;

use globset::GlobSet;
use saphyr::Yaml;

use super::filter::Filter;
use super::front_matter::{FrontMatter, flag, text, texts};
use super::permalink;
use crate::host::unpublished::globs;

pub(super) struct Config {
    pub filter: Filter,
    /// A style's name or a template.
    pub permalink: String,
    /// The permalink's template of each collection that is written out, posts included.
    pub collections: BTreeMap<String, String>,
    /// Empty, or ends with `/`.
    pub collections_folder: String,
    pub has_time_zone: bool,
    pub shows_unpublished: bool,
    /// Each with its dot, in lower case.
    markdown_extensions: Vec<String>,
    /// The weakest first.
    defaults: Vec<Scoped>,
}

/// An entry of `defaults`.
struct Scoped {
    path: String,
    glob: Option<GlobSet>,
    kind: Option<String>,
    values: FrontMatter,
}

/// The value at a chain of keys.
pub(super) fn get<'y, 'a>(yaml: Option<&'y Yaml<'a>>, keys: &[&str]) -> Option<&'y Yaml<'a>> {
    keys.iter().try_fold(yaml?, |value, key| value.as_mapping_get(key))
}

impl Config {
    pub(super) fn new(yaml: Option<&Yaml<'_>>) -> Self {
        let setting = |key| get(yaml, &[key]).and_then(text);
        let style = setting("permalink").unwrap_or_else(|| "date".to_owned());
        let extensions =
            setting("markdown_ext").unwrap_or("markdown,mkdown,mkdn,mkd,md".to_owned());
        let entries = get(yaml, &["defaults"]).and_then(Yaml::as_vec).into_iter().flatten();
        let mut defaults: Vec<_> = entries.filter_map(Scoped::new).collect();
        defaults.sort_by_key(|default| (default.path.len(), default.kind.is_some()));
        let folder = setting("collections_dir").filter(|folder| !folder.is_empty());
        Self {
            filter: Filter::new(&texts(get(yaml, &["include"])), &texts(get(yaml, &["exclude"]))),
            collections: collections(get(yaml, &["collections"]), &style),
            permalink: style,
            collections_folder: folder
                .map(|it| format!("{}/", it.trim_matches('/')))
                .unwrap_or_default(),
            has_time_zone: setting("timezone").is_some_and(|zone| !zone.ends_with("UTC")),
            shows_unpublished: get(yaml, &["unpublished"]).and_then(flag) == Some(true),
            markdown_extensions: extensions
                .split(',')
                .map(|it| format!(".{}", it.trim().to_lowercase()))
                .collect(),
            defaults,
        }
    }

    pub(super) fn is_markdown(&self, extension: &str) -> bool {
        self.markdown_extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }

    /// The extension of what a file with front matter becomes.
    pub(super) fn built_extension<'a>(&self, extension: &'a str) -> &'a str {
        match extension {
            _ if self.is_markdown(extension) => ".html",
            ".scss" | ".sass" => ".css",
            ".coffee" => ".js",
            _ => extension,
        }
    }

    /// `kind` is `pages` or a collection's name.
    pub(super) fn defaults(&self, path: &str, kind: &str) -> FrontMatter {
        let applies = |default: &&Scoped| {
            let in_scope = match &default.glob {
                Some(glob) => Path::new(path).ancestors().any(|above| glob.is_match(above)),
                None => path.starts_with(&default.path),
            };
            in_scope && default.kind.as_ref().is_none_or(|wanted| wanted == kind)
        };
        let strongest_first = self.defaults.iter().rev().filter(applies);
        strongest_first.fold(FrontMatter::default(), |values, default| values.or(&default.values))
    }
}

impl Scoped {
    fn new(entry: &Yaml<'_>) -> Option<Self> {
        let scope = |key| get(Some(entry), &["scope", key]).and_then(text);
        let path = scope("path").unwrap_or_default().trim_start_matches('/').to_owned();
        let glob = path.contains('*').then(|| globs([&*path].into_iter()).unwrap_or_default());
        // `page` and `post` are older names.
        let kind = scope("type").map(|it| if it == "page" || it == "post" { it + "s" } else { it });
        Some(Self { path, glob, kind, values: FrontMatter::of(entry.as_mapping_get("values")?) })
    }
}

fn collections(listed: Option<&Yaml<'_>>, style: &str) -> BTreeMap<String, String> {
    let template = |name: &str| get(listed, &[name, "permalink"]).and_then(text);
    let names =
        listed.and_then(Yaml::as_mapping).into_iter().flat_map(|all| all.keys()).filter_map(text);
    let written = names.filter(|name| get(listed, &[name, "output"]).and_then(flag) == Some(true));
    let usual = format!("/:collection/:path{}", permalink::ending(style));
    let others = written.map(|name| (template(&name).unwrap_or_else(|| usual.clone()), name));
    let posts = template("posts").unwrap_or_else(|| permalink::for_posts(style).to_owned());
    others.map(|(template, name)| (name, template)).chain([("posts".to_owned(), posts)]).collect()
}
