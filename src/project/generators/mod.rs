//! The generators: how to recognise each, where it builds, and what its output relies on.

mod setup;
mod table;

use std::path::{Path, PathBuf};

pub(crate) use self::setup::{Setup, set_up_in};
use self::table::GENERATORS;
pub(crate) use crate::extract::config::Config;
use crate::model::paths;
use crate::site::ProjectFiles;

/// Where a project keeps a site beside its code.
pub(super) const SUBFOLDERS: [&str; 5] = ["docs", "doc", "website", "site", "www"];
/// Where generators usually build.
pub(super) const USUAL_OUTPUTS: [&str; 5] = ["dist", "build", "out", "_site", "public"];

pub(crate) struct Generator {
    pub name: &'static str,
    /// The pages are redrawn from a bundle, so an edit to the built HTML needs a rebuild.
    pub hydrates: bool,
    pub(super) role: Role,
    recognition: Recognition,
    output: Output,
    pub(super) address: AddressKeys,
    /// Whether it links to `/page` and writes `page.html`.
    pub(super) needs_clean_urls: fn(&Config) -> bool,
    /// Takes the arguments of [`Self::excuses`].
    dead_links: fn(&str, &str, &str) -> bool,
}

/// Where several generators are set up, this says whose output is the site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Site,
    /// Other generators are built on it, and libraries use it too.
    Bundler,
    /// It documents code, and the project may have a site besides.
    Reference,
}

struct Recognition {
    /// Names that only its config has. A final `*` stands for each extension of its language.
    configs: &'static [&'static str],
    extensions: &'static [&'static str],
    /// Names that other programs use too. Such a file counts if it sets one of `keys`.
    shared_configs: &'static [&'static str],
    keys: &'static [&'static str],
    /// Its npm package, if it runs without a config of its own.
    package: Option<&'static str>,
    /// What it reads. None of these is the site.
    inputs: &'static [&'static str],
    /// Files and folders that it puts in the root of its output.
    marks: &'static [&'static str],
    /// Texts that it puts in the head of a page.
    signatures: &'static [&'static str],
}

struct Output {
    /// The keys that name the folder. The first that is set counts.
    keys: &'static [&'static str],
    keys_apply: fn(&Config) -> bool,
    /// Where the site is if no key is set. The first that is built counts.
    defaults: &'static [&'static str],
    /// The key of the folder from which these paths start, if that is not the project's.
    start: Option<&'static str>,
    /// The subfolder that has the pages when other things are built beside them.
    inner: Option<&'static str>,
}

/// The keys under which the config names the site's address. In each list the first counts.
pub(super) struct AddressKeys {
    /// Origin and sub-path in one.
    pub url: &'static [&'static str],
    pub origin: &'static [&'static str],
    pub path: &'static [&'static str],
    /// The file that has these keys, if that is not the usual config.
    pub file: Option<&'static str>,
    /// A build uses the address only when it is asked to.
    pub is_optional: bool,
}

impl Generator {
    /// Whether the generator itself writes this dead link, and no visitor is the worse for it.
    /// `page` is the page's label, and `url_path` the site path that `href` leads to.
    pub(crate) fn excuses(&self, page: &str, href: &str, url_path: &str) -> bool {
        (self.dead_links)(page, href, url_path)
    }

    pub(super) fn inputs(&self) -> &'static [&'static str] {
        self.recognition.inputs
    }
}

/// Whether any generator [`Generator::excuses`] the link.
pub(crate) fn any_excuses(page: &str, href: &str, url_path: &str) -> bool {
    GENERATORS.iter().any(|generator| generator.excuses(page, href, url_path))
}

/// The generator that signed a page, which may be one part of a larger site.
pub(crate) fn of_page(text: &str) -> Option<&'static Generator> {
    const SIGNED_BYTES: usize = 8 << 10;
    let start = &text[..text.floor_char_boundary(SIGNED_BYTES)];
    let head = &start[..memchr::memmem::find(start.as_bytes(), b"</head>").unwrap_or(start.len())];
    GENERATORS.iter().find(|it| it.recognition.signatures.iter().any(|text| head.contains(text)))
}

/// The generator whose own files are in the root of a site.
pub(super) fn of_marks(is_in_root: impl Fn(&str) -> bool) -> Option<&'static Generator> {
    GENERATORS.iter().find(|it| it.recognition.marks.iter().any(|mark| is_in_root(mark)))
}

/// The generator whose config names this folder as its output, and that config.
pub(crate) fn built_by(root: &Path) -> Option<(&'static str, PathBuf)> {
    let root = ProjectFiles::DISK.real(root)?;
    let setup =
        set_up_around(ProjectFiles::DISK, &root).find(|it| it.builds(ProjectFiles::DISK, &root))?;
    Some((setup.generator.name, setup.config.path))
}

/// The generators that could have built `root`, the nearest first. One whose config cannot be
/// read is left out, so that a folder that is named can always be checked.
pub(super) fn set_up_around(files: ProjectFiles<'_>, root: &Path) -> impl Iterator<Item = Setup> {
    let current = paths::current_folder();
    let parent = root.parent().unwrap_or(root);
    // `.vitepress/dist`, `_build/html` and `target/doc` are two folders below their project.
    let top =
        if parent.starts_with(&current) { &current } else { parent.parent().unwrap_or(parent) };
    let above = paths::folders_up(root, top);
    // Sources in `website` are often built into `docs`, beside them.
    let beside = SUBFOLDERS.map(|name| parent.join(name));
    let beside = beside.into_iter().filter(|folder| folder != root && above.len() > 1);
    let folders: Vec<_> = above.iter().map(|&folder| folder.to_owned()).chain(beside).collect();
    folders.into_iter().flat_map(move |folder| set_up_in(files, &folder).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_counts_only_in_the_head() {
        let signature = r#"<meta name="generator" content="rustdoc">"#;
        assert_eq!(of_page(&format!("<head>{signature}</head>")).unwrap().name, "rustdoc");
        assert!(of_page(&format!("<head></head><xmp>{signature}</xmp>")).is_none());
    }

    #[test]
    fn excuses_are_narrow() {
        let named = |name| GENERATORS.iter().find(|it| it.name == name).unwrap();
        let (rustdoc, mdbook) = (named("rustdoc"), named("mdBook"));
        assert!(rustdoc.excuses(
            "k/trait.T.html",
            "../trait.impl/k/trait.T.js",
            "/trait.impl/k/trait.T.js"
        ));
        assert!(rustdoc.excuses("help.html", "./index.html", "/index.html"));
        assert!(!rustdoc.excuses("k/index.html", "../trait.impl/k/a.png", "/trait.impl/k/a.png"));
        assert!(!rustdoc.excuses("k/index.html", "../index.html", "/index.html"));
        assert!(mdbook.excuses("404.html", "#document-not-found-404", "/"));
        assert!(!mdbook.excuses("404.html", "guide.html#gone", "/guide.html"));
        assert!(!mdbook.excuses("guide.html", "#document-not-found-404", "/guide.html"));
        assert!(named("Gatsby").excuses("app-1f.js", "/p/sw.js", "/sw.js"));
        assert!(!named("Gatsby").excuses("index.html", "/p/sw.js", "/sw.js"));
        assert!(!named("Hugo").excuses("help.html", "./index.html", "/index.html"));
    }
}
