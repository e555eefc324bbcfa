//! The settings in Jekyll's config that decide which files are published, and where.

use std::collections::BTreeMap;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::filter::FileFilter;
use super::front_matter::{PublishSettings, text, texts};
use super::permalink;
use crate::extract::config::{Config, as_flag};

pub(super) struct JekyllConfig {
    pub filter: FileFilter,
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
    defaults: Vec<ScopedDefaults>,
}

/// An entry of `defaults`.
struct ScopedDefaults {
    path: String,
    glob: Option<GlobMatcher>,
    kind: Option<String>,
    values: PublishSettings,
}

/// The text or number at a path of keys.
pub(super) fn setting(config: &Config, keys: &str) -> Option<String> {
    config.get(keys).and_then(text)
}

impl JekyllConfig {
    pub(super) fn new(config: &Config) -> Self {
        let style = setting(config, "permalink").unwrap_or_else(|| "date".to_owned());
        let extensions =
            setting(config, "markdown_ext").unwrap_or("markdown,mkdown,mkdn,mkd,md".to_owned());
        let entries = config.get("defaults").and_then(Value::as_array).into_iter().flatten();
        let mut defaults: Vec<_> = entries.filter_map(ScopedDefaults::new).collect();
        defaults.sort_by_key(|default| (default.path.len(), default.kind.is_some()));
        let folder = setting(config, "collections_dir").filter(|folder| !folder.is_empty());
        Self {
            filter: FileFilter::new(&texts(config.get("include")), &texts(config.get("exclude"))),
            collections: collections(&config.values()["collections"], &style),
            permalink: style,
            collections_folder: folder
                .map(|it| format!("{}/", it.trim_matches('/')))
                .unwrap_or_default(),
            has_time_zone: setting(config, "timezone").is_some_and(|zone| !zone.ends_with("UTC")),
            shows_unpublished: config.flag("unpublished") == Some(true),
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
    pub(super) fn defaults(&self, path: &str, kind: &str) -> PublishSettings {
        let applies = |default: &&ScopedDefaults| {
            let in_scope = match &default.glob {
                Some(glob) => Path::new(path).ancestors().any(|above| glob.is_match(above)),
                None => path.starts_with(&default.path),
            };
            in_scope && default.kind.as_ref().is_none_or(|wanted| wanted == kind)
        };
        let strongest_first = self.defaults.iter().rev().filter(applies);
        strongest_first
            .fold(PublishSettings::default(), |values, default| values.or(&default.values))
    }
}

impl ScopedDefaults {
    fn new(entry: &Value) -> Option<Self> {
        let path =
            text(&entry["scope"]["path"]).unwrap_or_default().trim_start_matches('/').to_owned();
        let glob =
            GlobBuilder::new(path.trim_end_matches('/')).literal_separator(true).build().ok();
        let glob = glob.filter(|_| path.contains('*')).map(|glob| glob.compile_matcher());
        // `page` and `post` are older names.
        let kind = text(&entry["scope"]["type"])
            .map(|it| if it == "page" || it == "post" { it + "s" } else { it });
        Some(Self { path, glob, kind, values: PublishSettings::of(entry.get("values")?) })
    }
}

fn collections(listed: &Value, style: &str) -> BTreeMap<String, String> {
    let usual = format!("/:collection/:path{}", permalink::ending(style));
    let mut templates = BTreeMap::new();
    for (name, options) in listed.as_object().into_iter().flatten() {
        if as_flag(&options["output"]) == Some(true) {
            let template = text(&options["permalink"]).unwrap_or_else(|| usual.clone());
            templates.insert(name.clone(), template);
        }
    }
    let for_posts = text(&listed["posts"]["permalink"]);
    let for_posts = for_posts.unwrap_or_else(|| permalink::for_posts(style).to_owned());
    templates.insert("posts".to_owned(), for_posts);
    templates
}
