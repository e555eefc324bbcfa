//! The path that a source's page is likely to have, where its generator has no route map. It is
//! compared with built pages from its end.

use foldhash::HashSet;

use super::shape;
use crate::extract::languages::SourceLanguage;

/// What a generator drops from the name of a file that it renders.
const RENDERED: &str =
    "njk liquid j2 jinja jinja2 hbs tera ejs erb pug twig astro vue svelte jsx tsx rmd";

/// The names in a path, without case, the extension of a page or the name of an index page.
/// A date counts as three folders, since blogs write it either way.
pub(super) fn slugs(path: &str) -> Vec<String> {
    let mut slugs = Vec::new();
    for name in shape::names(path) {
        let name = name.to_lowercase().replace(' ', "-");
        let parts = Vec::from_iter(name.splitn(4, '-'));
        match parts.len() == 4
            && parts.iter().zip([4, 2, 2]).all(|(part, digits)| is_number(part, digits))
        {
            true => slugs.extend(parts.into_iter().map(str::to_owned)),
            false => slugs.push(name),
        }
    }
    slugs
}

fn is_number(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Address {
    pub slugs: Vec<String>,
    /// It stands for a folder, so it may be the home page.
    pub is_index: bool,
    pub is_draft: bool,
}

impl Address {
    pub(super) fn of_route(address: &str) -> Self {
        let slugs = slugs(address);
        Self { is_index: slugs.is_empty(), slugs, is_draft: false }
    }
}

/// What is known of the project.
pub(super) struct Project<'a> {
    /// Every name in the slugs of the built site.
    pub built_names: &'a HashSet<String>,
}

impl Project<'_> {
    /// `settings` are the keys and values of the file's front matter.
    pub(super) fn address(
        &self,
        label: &str,
        language: SourceLanguage,
        settings: &[(String, String)],
    ) -> Address {
        let is_draft = setting(settings, "draft") == Some("true")
            || setting(settings, "published") == Some("false");
        let own_path = ["permalink", "url"].into_iter().filter_map(|name| setting(settings, name));
        // `:title` and `{{ name }}` are filled in by the build.
        if let Some(path) = own_path.into_iter().find(|path| !path.contains([':', '{'])) {
            return Address { slugs: slugs(path), is_index: slugs(path).is_empty(), is_draft };
        }
        let (path, translation) = built_name(label, language);
        let mut names =
            Vec::from_iter(slugs(&path).into_iter().map(|name| self.without_number(name)));
        // A blog's addresses may have only a part of the date.
        let title = names.pop();
        names.retain(|name| name.parse::<u32>().is_err() || self.built_names.contains(name));
        names.extend(title);
        let mut is_index = shape::names(&path).len() <= path.matches('/').count();
        let id = setting(settings, "id").filter(|id| self.built_names.contains(&id.to_lowercase()));
        match setting(settings, "slug").or(id) {
            Some(slug) if slug.starts_with('/') => {
                names = slugs(slug);
                is_index = names.is_empty();
            }
            Some(slug) => {
                names.pop();
                names.extend(slugs(slug));
            }
            None => {}
        }
        if let Some(language) = translation {
            let content = names.iter().position(|name| name == "content" || name == "docs");
            names.insert(content.map_or(0, |at| at + 1), language);
        }
        Address { slugs: names, is_index, is_draft }
    }

    /// A number in front, as in `01-intro`, only orders the files, unless the site kept it.
    fn without_number(&self, name: String) -> String {
        let unnumbered = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let title = unnumbered.trim_start_matches(['-', '_', '.']);
        let is_numbered =
            !title.is_empty() && title.len() < unnumbered.len() && unnumbered.len() < name.len();
        if is_numbered && !self.built_names.contains(&name) { title.to_owned() } else { name }
    }
}

/// The path with the extension that the built file has, and the language of `about.fr.md`.
fn built_name(label: &str, language: SourceLanguage) -> (String, Option<String>) {
    let Some((stem, extension)) = label.rsplit_once('.') else { return (label.to_owned(), None) };
    let is_route = language == SourceLanguage::JavaScript && label.contains("pages/");
    if language == SourceLanguage::Sass {
        return (format!("{stem}.css"), None);
    }
    if is_route || RENDERED.split(' ').any(|known| extension.eq_ignore_ascii_case(known)) {
        // SvelteKit and Next name every page alike.
        let folder = stem.strip_suffix("/+page").or(stem.strip_suffix("/page"));
        return (folder.map_or(stem.to_owned(), |folder| format!("{folder}/index")), None);
    }
    match stem.rsplit_once('.').filter(|(_, code)| language.is_prose() && is_language(code)) {
        Some((stem, code)) => (format!("{stem}.{extension}"), Some(code.to_lowercase())),
        None => (label.to_owned(), None),
    }
}

fn is_language(code: &str) -> bool {
    let main = code.split('-').next().unwrap_or(code);
    main.len() == 2 && main != "js" && main.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn setting<'a>(settings: &'a [(String, String)], name: &str) -> Option<&'a str> {
    settings.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

#[cfg(test)]
mod tests {
    use super::{Project, SourceLanguage};

    fn address(label: &str, settings: &[(&str, &str)]) -> String {
        let built_names =
            ["next", "2020", "1.0", "2-kept", "renamed"].map(str::to_owned).into_iter().collect();
        let settings =
            Vec::from_iter(settings.iter().map(|&(key, value)| (key.into(), value.into())));
        let project = Project { built_names: &built_names };
        project.address(label, SourceLanguage::of(label).unwrap(), &settings).slugs.join("/")
    }

    #[test]
    fn names_lose_what_generators_drop() {
        for (label, expected) in [
            ("content/01-Get Started/2_intro.md", "content/get-started/intro"),
            ("src/2-kept/README.md", "src/2-kept"),
            ("_posts/2020-01-31-news.md", "_posts/2020/news"),
            ("content/posts/a.fr.md", "content/fr/posts/a"),
            ("src/routes/about/+page.svelte", "src/routes/about"),
            ("src/feed.xml.njk", "src/feed.xml"),
            ("css/main.scss", "css/main.css"),
        ] {
            assert_eq!(address(label, &[]), expected);
        }
    }

    #[test]
    fn front_matter_moves_a_page() {
        assert_eq!(address("docs/a/b.md", &[("slug", "/c")]), "c");
        assert_eq!(address("docs/a/b.md", &[("id", "renamed")]), "docs/a/renamed");
        assert_eq!(address("content/a/index.md", &[("slug", "c")]), "content/c");
        assert_eq!(address("pages/a.html", &[("permalink", "/c/d/")]), "c/d");
        assert_eq!(address("pages/a.html", &[("permalink", "/:title/")]), "pages/a");
    }
}
