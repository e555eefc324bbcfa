//! What Jekyll makes of one file: a page, a post, or a file of another collection.

use super::config::JekyllConfig;
use super::date::PostDate;
use super::front_matter::{PublishSettings, has_header};
use super::permalink::{self, fill, slug, title, written_file};
use crate::extract::data;

/// Files of these names, without front matter, are about the repository and get no page.
const NOT_PAGES: [&str; 8] = [
    "README",
    "LICENSE",
    "LICENCE",
    "COPYING",
    "CODE_OF_CONDUCT",
    "CONTRIBUTING",
    "ISSUE_TEMPLATE",
    "PULL_REQUEST_TEMPLATE",
];
/// Besides Markdown. Other files are not opened to look for front matter.
const TEXT_EXTENSIONS: [&str; 22] = [
    "",
    ".html",
    ".htm",
    ".xhtml",
    ".xml",
    ".rss",
    ".atom",
    ".xsl",
    ".svg",
    ".css",
    ".scss",
    ".sass",
    ".js",
    ".mjs",
    ".coffee",
    ".json",
    ".webmanifest",
    ".txt",
    ".ics",
    ".csv",
    ".php",
    ".liquid",
];
const UNPUBLISHED: &str = "it has `published: false`";
const BYTE_ORDER_MARK: &str =
    "Jekyll overlooks front matter after a byte order mark; save the file without one";
const UNDATED: &str = "a post's name must start with a date, as in 2024-01-31-title.md";

/// A file that Jekyll does more with than to copy it to the same path.
#[derive(Default)]
pub(super) struct JekyllSource {
    pub left_out: Option<&'static str>,
    /// It has front matter, so Liquid runs in it.
    pub is_template: bool,
    /// It is also published as it is.
    pub is_copied: bool,
    pub is_post: bool,
    /// The path that a browser shows for it.
    pub address: Option<String>,
    /// The site paths of the files that are written for it.
    pub written: Vec<String>,
    pub tags: Vec<String>,
    /// With the folders above `_posts`.
    pub categories: Vec<String>,
    pub redirect_from: Vec<String>,
    pub redirect_to: Option<String>,
    /// What is wrong with its front matter.
    pub notice: Option<String>,
}

/// A path from the site's root, without a leading `/`, cut into parts.
#[derive(Clone, Copy)]
pub(super) struct PathParts<'a> {
    pub path: &'a str,
    /// Empty, or ends with `/`.
    pub folder: &'a str,
    pub stem: &'a str,
    /// Empty, or starts with `.`.
    pub extension: &'a str,
}

impl<'a> PathParts<'a> {
    pub(super) fn of(path: &'a str) -> Self {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let (stem, extension) =
            name.split_at(name.rfind('.').filter(|&dot| dot > 0).unwrap_or(name.len()));
        Self { path, folder, stem, extension }
    }
}

/// Where in a collection a file is.
struct CollectionMember<'a> {
    collection: &'a str,
    /// The folders above `_posts`, which are categories.
    above: &'a str,
    inner: PathParts<'a>,
}

impl JekyllSource {
    /// `None` for a file that is copied or left out by its name alone. `read` gives its bytes.
    pub(super) fn of(
        config: &JekyllConfig,
        path: &str,
        read: impl FnOnce() -> Vec<u8>,
    ) -> Option<Self> {
        let (name, member) = (PathParts::of(path), member(config, path));
        let left_out = |reason| Some(Self { left_out: Some(reason), ..Self::default() });
        let is_markdown = config.is_markdown(name.extension);
        let is_text =
            is_markdown || TEXT_EXTENSIONS.contains(&&*name.extension.to_ascii_lowercase());
        let is_post = member.as_ref().is_some_and(|member| member.collection == "posts");
        match &member {
            None if !is_text || config.filter.leaves_out(path).is_some() => return None,
            Some(_) if is_post && !(is_text && dated(name.stem).is_some()) => {
                return left_out(UNDATED);
            }
            Some(member) if let Some(reason) = config.filter.refuses(path, member.inner.path) => {
                return left_out(reason);
            }
            _ => {}
        }
        let bytes = if is_text { read() } else { Vec::new() };
        let is_template = is_post || has_header(&bytes);
        let source = match &member {
            _ if is_template => Some(Self::rendered(config, name, member.as_ref(), &bytes)),
            Some(member) => Some(Self::attachment(config, member)),
            None if !is_markdown || is_about_repository(config, name) => None,
            None => Some(Self::rendered(config, name, None, &bytes)),
        };
        if is_template || !bytes.strip_prefix("\u{feff}".as_bytes()).is_some_and(has_header) {
            return source;
        }
        let source = source.unwrap_or(Self { is_copied: true, ..Self::default() });
        Some(Self { notice: Some(BYTE_ORDER_MARK.to_owned()), ..source })
    }

    fn rendered(
        config: &JekyllConfig,
        name: PathParts<'_>,
        member: Option<&CollectionMember<'_>>,
        bytes: &[u8],
    ) -> Self {
        let is_post = member.is_some_and(|member| member.collection == "posts");
        let (path, is_template) = (name.path, is_post || has_header(bytes));
        let own = PublishSettings::of_page(&data::text(bytes));
        let notice =
            own.as_ref().err().map(|error| format!("{error}, so its front matter counts as empty"));
        let own = own.unwrap_or_default();
        let defaults = match member {
            Some(member) => {
                config.defaults(&path[config.collections_folder.len()..], member.collection)
            }
            None => config.defaults(path, "pages"),
        };
        // `categories` add up, and a page's `category` replaces the default.
        let category = own.category.as_deref().or(defaults.category.as_deref()).unwrap_or_default();
        let categories = [&defaults.categories[..], &own.categories, category].concat();
        let tags = [&defaults.tags[..], &own.tags].concat();
        let values = PublishSettings { categories, tags, ..own.or(&defaults) };
        if values.published == Some(false) && is_template && !config.shows_unpublished {
            return Self { left_out: Some(UNPUBLISHED), ..Self::default() };
        }
        let urls = match member {
            Some(member) => document_urls(config, member, &values),
            None => vec![page_url(config, name, &values)],
        };
        let extension = config.built_extension(name.extension);
        let written = Vec::from_iter(urls.iter().map(|url| {
            // A document's folder gets an `index.html`, even if the document is a text file.
            let is_in_folder = member.is_some() && url.ends_with('/');
            written_file(url, if is_in_folder { ".html" } else { extension })
        }));
        let address = urls.first().filter(|url| url.ends_with('/')).or(written.first()).cloned();
        let PublishSettings { redirect_from, redirect_to, tags, mut categories, .. } = values;
        let above = member.into_iter().flat_map(|member| member.above.split_terminator('/'));
        categories.extend(above.map(str::to_owned));
        Self {
            left_out: None,
            is_template,
            is_copied: !is_template,
            tags,
            categories,
            is_post,
            address,
            written,
            redirect_from,
            redirect_to,
            notice,
        }
    }

    /// A file without front matter in a collection, which is copied to the collection's place.
    fn attachment(
        config: &JekyllConfig,
        CollectionMember { collection, inner, .. }: &CollectionMember<'_>,
    ) -> Self {
        let url = fill(&config.collections[*collection], |placeholder| match placeholder {
            "collection" => Some((*collection).to_owned()),
            "path" => Some([inner.folder, inner.stem].concat()),
            "name" => Some(inner.stem.to_owned()),
            "title" | "output_ext" => Some(String::new()),
            _ => None,
        });
        let written = [url.trim_end_matches('/'), inner.extension].concat();
        Self { address: Some(written.clone()), written: vec![written], ..Self::default() }
    }
}

fn is_about_repository(config: &JekyllConfig, name: PathParts<'_>) -> bool {
    NOT_PAGES.iter().any(|it| it.eq_ignore_ascii_case(name.stem))
        && !config.filter.includes(name.path)
}

fn member<'a>(config: &JekyllConfig, path: &'a str) -> Option<CollectionMember<'a>> {
    let inside = path.strip_prefix(&config.collections_folder)?;
    if let Some((collection, inner)) = inside.strip_prefix('_').and_then(|it| it.split_once('/'))
        && config.collections.contains_key(collection)
    {
        return Some(CollectionMember { collection, above: "", inner: PathParts::of(inner) });
    }
    let (above, inner) = inside.split_once("/_posts/")?;
    let is_reached =
        config.filter.leaves_out(&path[..config.collections_folder.len() + above.len()]).is_none();
    is_reached.then(|| CollectionMember { collection: "posts", above, inner: PathParts::of(inner) })
}

/// The date and the rest of a name such as `2024-01-31-title`.
fn dated(stem: &str) -> Option<(&str, &str)> {
    let (end, _) = stem.match_indices('-').nth(2)?;
    let is_date = stem[..end].bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    (is_date && PostDate::readings(&stem[..end], false).is_some())
        .then(|| (&stem[..end], &stem[end + 1..]))
}

fn page_url(config: &JekyllConfig, name: PathParts<'_>, values: &PublishSettings) -> String {
    let extension = config.built_extension(name.extension);
    let usual = match (matches!(extension, ".html" | ".htm" | ".xhtml"), name.stem) {
        (true, "index") => "/:path/".to_owned(),
        (true, _) => format!("/:path/:basename{}", permalink::ending(&config.permalink)),
        (false, _) => "/:path/:basename:output_ext".to_owned(),
    };
    fill(values.permalink.as_ref().unwrap_or(&usual), |placeholder| match placeholder {
        "path" => Some(name.folder.trim_end_matches('/').to_owned()),
        "basename" => Some(name.stem.to_owned()),
        "output_ext" => Some(extension.to_owned()),
        _ => None,
    })
}

/// One for each day that the document's date may fall on.
fn document_urls(
    config: &JekyllConfig,
    member: &CollectionMember<'_>,
    values: &PublishSettings,
) -> Vec<String> {
    let &CollectionMember { collection, above, inner } = member;
    let (date_in_name, rest) = dated(inner.stem).unzip();
    let own_slug = values.slug.as_deref().or(rest).unwrap_or(inner.stem).trim_end_matches('.');
    let categories = |spell: fn(&str) -> String| {
        let mut seen = foldhash::HashSet::default();
        let all = above.split('/').chain(values.categories.iter().map(String::as_str)).map(spell);
        Vec::from_iter(all.filter(|category| seen.insert(category.clone()))).join("/")
    };
    let template = values.permalink.as_ref().unwrap_or(&config.collections[collection]);
    let url = |date: Option<PostDate>| {
        fill(template, |placeholder| match placeholder {
            "collection" => Some(collection.to_owned()),
            "path" => Some([inner.folder, inner.stem].concat()),
            "name" => Some(slug(inner.stem)),
            "title" => Some(title(own_slug)),
            "slug" => Some(slug(own_slug)),
            "categories" => Some(categories(str::to_lowercase)),
            "slugified_categories" => Some(categories(slug)),
            "output_ext" => Some(config.built_extension(inner.extension).to_owned()),
            _ => date?.placeholder(placeholder),
        })
    };
    let mut written = values.date.as_deref().into_iter().chain(date_in_name);
    match written.find_map(|text| PostDate::readings(text, config.has_time_zone)) {
        Some(dates) => dates.into_iter().map(Some).map(url).collect(),
        None => vec![url(None)],
    }
}
