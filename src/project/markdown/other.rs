//! Generators whose routes are not modelled. Only a link to a file beside the page is judged.

use super::ask::Ask;
use super::project::Project;
use super::{Flavor, Start};
use crate::extract::markdown::{Dialect, Templates, front_matter};
use crate::model::Problem;
use crate::site::FileId;

pub(super) struct Generator {
    pub name: &'static str,
    /// What shows it, if the table of generators does not know it.
    pub mark: Option<&'static str>,
    /// Where its Markdown is. A file with front matter is its own in any folder.
    folders: &'static [&'static str],
    reason: &'static str,
}

macro_rules! generators {
    ($($name:literal $(by $mark:literal)? in $folders:expr,)*) => {
        &[$(Generator {
            name: $name,
            mark: [$(Some($mark),)? None][0],
            folders: &$folders,
            reason: concat!("to routes of ", $name),
        }),*]
    };
}

pub(super) const GENERATORS: &[Generator] = generators![
    "Hugo" in ["/content/", "/archetypes/", "/_index.md"],
    "Zola" in ["/content/"],
    "Hexo" in ["/source/", "/scaffolds/"],
    "Pelican" in ["/content/"],
    "Astro" in ["/src/"],
    "Next" in ["/app/", "/pages/", "/content/", "/src/app/", "/src/pages/", "/src/content/"],
    "Nuxt" in ["/content/"],
    "SvelteKit" in ["/src/routes/", "/src/content/", "/src/posts/"],
    "Gatsby" in ["/content/", "/src/pages/"],
    "Eleventy" in ["/"],
    "Sphinx" in ["/"],
    "Quarto" in ["/"],
    "VuePress" by ".vuepress" in ["/"],
    "docsify" by "_sidebar.md" in ["/"],
    "DocFX" by "docfx.json" in ["/"],
    "Mintlify" by "mint.json" in ["/"],
    "Rspress" by "rspress.config.ts" in ["/docs/"],
    "Zensical" by "zensical.toml" in ["/docs/"],
];

struct Other {
    pages: Vec<(FileId, Dialect)>,
    reason: &'static str,
}

pub(super) fn load(project: &Project<'_>, generator: &Generator) -> Box<dyn Flavor> {
    let named = project
        .config
        .text("contentDir")
        .map(|folder| format!("/{}/", folder.trim_matches(['.', '/'])));
    let is_page = |(path, file): &(String, FileId)| {
        let mut folders = generator.folders.iter().copied().chain(named.as_deref());
        project.is_markdown(*file)
            && !path.contains("/.")
            && (folders.any(|folder| path.starts_with(folder)) && !is_for_github(project, path)
                || path.ends_with(".mdx")
                || front_matter(&project.text(*file)).0.is_some())
    };
    let page = |(path, file): (String, FileId)| match path.ends_with(".mdx") {
        true => (file, Dialect { mdx: true, templates: Templates::None, ..Dialect::ANY }),
        false => (file, Dialect::ANY),
    };
    let pages = project.files_in(&project.folder).into_iter().filter(is_page).map(page).collect();
    Box::new(Other { pages, reason: generator.reason })
}

/// Such as `README.md` or `CODE_OF_CONDUCT.md` in the repository's root.
fn is_for_github(project: &Project<'_>, path: &str) -> bool {
    project.folder == "/" && path.rfind('/') == Some(0) && super::github::has_capital_name(path)
}

impl Flavor for Other {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.clone()
    }

    fn start<'a>(&'a self, ask: &Ask<'a, '_>) -> Start<'a> {
        let address = ask.page_path();
        let names_file = || !ask.is_absolute() && ask.finds_file(&ask.repository.site, &address);
        match ask.has_no_local_path() || names_file() {
            true => Start::on(ask.repository, address),
            false => Start::Unjudged(self.reason),
        }
    }

    fn doubt(&self, problem: &Problem) -> Option<&'static str> {
        matches!(problem, Problem::MissingAnchor { .. }).then_some(self.reason)
    }
}
