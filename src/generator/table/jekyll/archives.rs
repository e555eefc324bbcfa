//! jekyll-archives, which makes a page for each tag, category and date that a post has.

use super::config::setting;
use super::gems::Gems;
use super::permalink::{fill, slug, written_file};
use super::source::JekyllSource;
use crate::extract::config::Config;

/// Each kind of page with its usual permalink.
const NAMED: [(&str, &str); 2] = [("tag", "/tag/:name/"), ("category", "/category/:name/")];
const DATED: [(&str, &str); 3] =
    [("year", "/:year/"), ("month", "/:year/:month/"), ("day", "/:year/:month/:day/")];

/// A theme such as Chirpy brings the plugin, and then only its settings show it.
fn is_on(config: &Config, gems: &Gems) -> bool {
    gems.has("jekyll-archives") || config.get("jekyll-archives").is_some()
}

fn permalink(config: &Config, (kind, usual): (&str, &str)) -> String {
    setting(config, &format!("jekyll-archives.permalinks.{kind}")).unwrap_or(usual.to_owned())
}

/// The site paths of the pages for tags and categories.
pub(super) fn named_pages(config: &Config, gems: &Gems, posts: &[&JekyllSource]) -> Vec<String> {
    if !is_on(config, gems) {
        return Vec::new();
    }
    let [for_tags, for_categories] = NAMED.map(|kind| permalink(config, kind));
    let tags = posts.iter().flat_map(|post| &post.tags).map(|name| page(&for_tags, name));
    let categories = posts.iter().flat_map(|post| &post.categories);
    tags.chain(categories.map(|name| page(&for_categories, name))).collect()
}

fn page(permalink: &str, name: &str) -> String {
    written_file(
        &fill(permalink, |placeholder| (placeholder == "name").then(|| slug(name))),
        ".html",
    )
}

/// Globs for the addresses that are not worked out: those of dates, and of names in another
/// `slug_mode` than the usual one.
pub(super) fn other_pages(config: &Config, gems: &Gems) -> Vec<String> {
    if !is_on(config, gems) {
        return Vec::new();
    }
    let has_own_slugs = config.text("jekyll-archives.slug_mode").is_some_and(|it| it != "default");
    let kinds = DATED.into_iter().chain(NAMED.into_iter().filter(|_| has_own_slugs));
    let globs = kinds.map(|kind| {
        fill(&permalink(config, kind), |placeholder| match placeholder {
            "year" => Some("[0-9][0-9][0-9][0-9]".to_owned()),
            "month" | "day" => Some("[0-9][0-9]".to_owned()),
            _ => Some("*".to_owned()),
        })
    });
    globs.map(|glob| glob.trim_end_matches('/').to_owned()).collect()
}
