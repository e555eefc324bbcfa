//! Material's blog plugin, which serves each post at an address made of its date and its title.

use serde_json::Value;

use super::settings::{Settings, strings};
use crate::extract::config::{Config, as_flag};
use crate::extract::markdown::{self, Dialect, HeadingAttributes, Slugs};
use crate::generator::excuses::Excuses;
use crate::generator::source_path::folder_and_stem;

const EXCUSE: &str = "to pages that `blog` may make";
/// The key of each kind of list page, and its usual address.
const LISTS: [(&str, &str); 4] = [
    ("archive_url_format", "archive/{date}"),
    ("categories_url_format", "category/{slug}"),
    ("authors_profiles_url_format", "author/{slug}"),
    ("pagination_url_format", "page/{page}"),
];

/// Its folders are paths from `docs_dir` that begin and end with `/`.
pub(super) struct Blog<'a> {
    folder: String,
    posts_folder: String,
    options: &'a Value,
}

/// What the blog does with a file among its posts.
pub(super) enum BlogFile {
    /// It is built as if it had this path.
    Moved(String),
    Draft,
}

pub(super) fn blogs(settings: &Settings) -> Vec<Blog<'_>> {
    let all = settings.plugins().filter(|(name, _)| *name == "blog");
    all.map(|(_, options)| Blog::new(options)).collect()
}

impl<'a> Blog<'a> {
    fn new(options: &'a Value) -> Self {
        let name = options["blog_dir"].as_str().unwrap_or("blog");
        let posts = options["post_dir"].as_str().unwrap_or("{blog}/posts").replace("{blog}", name);
        Self { folder: as_folder(name), posts_folder: as_folder(&posts), options }
    }

    fn setting(&self, key: &str, usual: &'a str) -> &'a str {
        self.options[key].as_str().unwrap_or(usual)
    }

    pub(super) fn holds(&self, path: &str) -> bool {
        path.starts_with(&self.posts_folder)
    }

    /// Other files than posts move up into the blog's folder.
    pub(super) fn place_asset(&self, path: &str) -> BlogFile {
        BlogFile::Moved(path.replacen(&self.posts_folder, &self.folder, 1))
    }

    pub(super) fn place_post(&self, path: &str, text: &str) -> BlogFile {
        let front_matter = Config::from_front_matter(text).unwrap_or_default();
        if front_matter.flag("draft") == Some(true) && as_flag(&self.options["draft"]) != Some(true)
        {
            return BlogFile::Draft;
        }
        let stem = folder_and_stem(path).1;
        let slug = match (front_matter.text("slug"), front_matter.text("title")) {
            (Some(slug), _) => slug.to_owned(),
            (None, Some(title)) => slug_of_title(&format!("# {title}")),
            (None, None) if text.lines().any(|line| line.starts_with("# ")) => slug_of_title(text),
            (None, None) => slug_of_title(&format!("# {}", stem.replace('_', " "))),
        };
        let date = front_matter.text("date").or(front_matter.text("date.created"));
        let most = self.options["post_url_max_categories"].as_u64().unwrap_or(1);
        let categories = strings(&front_matter.values()["categories"]).into_iter();
        let categories = categories.take(most as usize).map(|it| slug_of_title(&format!("# {it}")));
        let address = (self.setting("post_url_format", "{date}/{slug}"))
            .replace("{date}", &self.format_date(date.unwrap_or_default()))
            .replace("{categories}", &Vec::from_iter(categories).join("/"))
            .replace("{file}", stem)
            .replace("{slug}", &slug);
        BlogFile::Moved(
            format!("{}{}.md", self.folder, address.trim_matches('/')).replace("//", "/"),
        )
    }

    fn date_format(&self) -> &str {
        self.setting("post_url_date_format", "yyyy/MM/dd")
    }

    /// `date` begins like `2030-04-01`.
    fn format_date(&self, date: &str) -> String {
        let fields = ["yyyy", "MM", "dd"].into_iter().zip(date.split(['-', 'T', ' ']));
        fields
            .fold(self.date_format().to_owned(), |text, (field, value)| text.replace(field, value))
    }

    pub(super) fn add_excuses(&self, excuses: &mut Excuses) {
        let folder = &self.folder;
        for (key, usual) in LISTS {
            let fixed = self.setting(key, usual).split('{').next().unwrap_or_default();
            excuses.add_pattern(&format!("{folder}{fixed}**"), EXCUSE);
        }
        // The plugin writes the blog's front page if there is none.
        excuses.add_pattern(&format!("{folder}index.md"), EXCUSE);
        excuses.add_pattern(folder.trim_end_matches('/'), EXCUSE);
        let has_own_addresses = !self.options["post_slugify"].is_null()
            || !self.options["post_slugify_separator"].is_null()
            || self.format_date("0-0-0").contains(char::is_alphabetic);
        if has_own_addresses {
            excuses.add_pattern(&format!("{folder}**"), EXCUSE);
        }
    }
}

fn as_folder(path: &str) -> String {
    let names = path.split('/').filter(|name| !matches!(*name, "" | "."));
    names.fold("/".to_owned(), |folder, name| folder + name + "/")
}

/// The slug of the first heading.
fn slug_of_title(text: &str) -> String {
    const DIALECT: Dialect = Dialect {
        slugs: Slugs::Pymdownx { lower_case: true },
        heading_attributes: HeadingAttributes::None,
        ..Dialect::MKDOCS
    };
    let title = text.lines().find(|line| line.starts_with("# ")).unwrap_or_default();
    markdown::anchors_in(title, &DIALECT).into_iter().next().unwrap_or_default()
}
