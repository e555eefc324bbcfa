//! The files that themes and plugins add to a site, which have no source in it.

use super::archives;
use super::config::setting;
use super::gems::Gems;
use super::permalink::{fill, written_file};
use super::source::{JekyllSource, PathParts};
use crate::extract::config::Config;

/// What the themes that GitHub offers have between them, besides fonts.
const GITHUB_THEME_FILES: [&str; 6] = [
    "css/style.css",
    "css/print.css",
    "css/ie.css",
    "js/scale.fix.js",
    "js/main.js",
    "js/respond.js",
];
const MINIMA_FILES: [&str; 3] = ["main.css", "css/style.css", "minima-social-icons.svg"];
const THEME_EXTENSIONS: [&str; 8] =
    [".css", ".js", ".json", ".map", ".woff", ".woff2", ".ttf", ".eot"];

pub(super) struct Addons {
    pub has_redirects: bool,
    /// Site paths.
    pub files: Vec<String>,
    /// The name of a theme whose files are not known.
    pub unknown_theme: Option<String>,
    /// Site paths below which a plugin makes pages.
    folders: Vec<String>,
}

impl Addons {
    pub(super) fn new(config: &Config, gemfile: &str, posts: &[&JekyllSource]) -> Self {
        let gems = Gems::new(config, Some(gemfile));
        let theme = setting(config, "remote_theme").or(setting(config, "theme"));
        let (assets, unknown_theme) = match theme.as_deref() {
            None => (&GITHUB_THEME_FILES[..1], None),
            Some(name) if name == "minima" || name.starts_with("jekyll/minima") => {
                (&MINIMA_FILES[..], None)
            }
            Some(name) if is_githubs(name) => (&GITHUB_THEME_FILES[..], None),
            Some(_) => (&[][..], theme.clone()),
        };
        let mut files: Vec<_> = assets.iter().map(|name| format!("/assets/{name}")).collect();
        let mut folders = Vec::new();
        // A theme brings the plugins that it depends on.
        if gems.has("jekyll-feed") || assets == MINIMA_FILES || unknown_theme.is_some() {
            files
                .push(fill(&setting(config, "feed.path").unwrap_or("feed.xml".to_owned()), |_| {
                    None
                }));
            let has_more = ["categories", "collections", "tags"]
                .iter()
                .any(|key| config.get(&format!("feed.{key}")).is_some());
            folders.extend(has_more.then(|| "/feed/".to_owned()));
        }
        if gems.has("jekyll-sitemap") || unknown_theme.is_some() {
            files.extend(["/sitemap.xml", "/robots.txt"].map(str::to_owned));
        }
        let has_redirects = gems.has("jekyll-redirect-from");
        files.extend(has_redirects.then(|| "/redirects.json".to_owned()));
        files.extend(archives::named_pages(config, &gems, posts));
        if let Some(size) =
            setting(config, "paginate").and_then(|it| it.parse().ok()).filter(|&size| size > 0)
        {
            let template = setting(config, "paginate_path").unwrap_or("/page:num".to_owned()) + "/";
            let page = |number: usize| fill(&template, |_| Some(number.to_string()));
            files.extend(
                (2..=posts.len().div_ceil(size)).map(|number| written_file(&page(number), ".html")),
            );
        }
        Self { has_redirects, files, unknown_theme, folders }
    }

    /// Whether a file that is not in `files` may be made all the same.
    pub(super) fn may_make(&self, path: &str) -> bool {
        let is_theme_asset = self.unknown_theme.is_some()
            && path.starts_with("/assets/")
            && THEME_EXTENSIONS.contains(&PathParts::of(path).extension);
        is_theme_asset || self.folders.iter().any(|folder| path.starts_with(folder))
    }
}

fn is_githubs(theme: &str) -> bool {
    const NAMES: [&str; 13] = [
        "architect",
        "cayman",
        "dinky",
        "hacker",
        "leap-day",
        "merlot",
        "midnight",
        "minimal",
        "modernist",
        "primer",
        "slate",
        "tactile",
        "time-machine",
    ];
    theme.starts_with("pages-themes/")
        || theme.strip_prefix("jekyll-theme-").is_some_and(|it| NAMES.contains(&it))
}
