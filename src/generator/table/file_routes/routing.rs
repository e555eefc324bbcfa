//! The row of data that describes one generator.

use super::layout::Layout;
use crate::extract::markdown::Dialect;
use crate::generator::source_tree::SourceTree;

#[derive(Clone, Copy)]
pub(in crate::generator) struct FileRouting {
    /// The syntax of its pages. A file that ends in `.mdx` is MDX besides.
    pub dialect: Dialect,
    pub slugs: SlugCertainty,
    /// Anchors that the theme gives every page.
    pub theme_anchors: &'static [&'static str],

    /// The config's key for the folder of pages.
    pub content_key: Option<&'static str>,
    /// Where the pages are if that key is not set. The first folder that exists counts.
    pub content_folders: &'static [&'static str],
    pub page_extensions: &'static [&'static str],
    /// The names, without extension, of the page that stands for its folder.
    pub index_names: &'static [&'static str],
    /// Files that pages include, as lines of a `.gitignore` in the folder of pages.
    pub partials: &'static [&'static str],
    /// Files that the generator passes over, in the same syntax.
    pub ignored: &'static [&'static str],
    pub static_files: StaticFiles,
    /// Files that the generator writes from no source.
    pub writes: &'static [&'static str],

    /// Turns a page's path, without its extension, into its route.
    pub route_of: fn(&str) -> String,
    pub address_style: AddressStyle,
    /// The key in front matter that replaces a page's route.
    pub route_key: Option<&'static str>,
    /// The key in front matter that lists more addresses of a page.
    pub aliases_key: Option<&'static str>,
    /// The key in front matter that keeps a page from being built.
    pub draft_key: Option<&'static str>,

    /// The config's key for the site's sub-path.
    pub base_key: Option<&'static str>,
    /// The generator puts the sub-path before a link that begins with `/`.
    pub adds_base: bool,
    /// A page is found by its name in any letter case, and with spaces for hyphens.
    pub folds_names: bool,
    pub relative_base: RelativeBase,
    pub file_links: FileLinks,
    pub imported_images: ImportedImages,

    /// Reads what the fields above cannot say from a project's files.
    pub configure: fn(&SourceTree<'_>, &mut Layout),
}

impl FileRouting {
    /// What a row leaves unsaid.
    pub(in crate::generator) const USUAL: Self = Self {
        dialect: Dialect::GITHUB,
        slugs: SlugCertainty::Confirmed,
        theme_anchors: &[],
        content_key: None,
        content_folders: &["."],
        page_extensions: &["md", "mdx"],
        index_names: &["index"],
        partials: &[],
        ignored: &[],
        static_files: StaticFiles::BesidePages,
        writes: &[],
        route_of: str::to_owned,
        address_style: AddressStyle::Bare,
        route_key: None,
        aliases_key: None,
        draft_key: None,
        base_key: None,
        adds_base: true,
        folds_names: false,
        relative_base: RelativeBase::Address,
        file_links: FileLinks::Resolved,
        imported_images: ImportedImages::None,
        configure: |_, _| {},
    };
}

/// How sure it is that the dialect spells a heading's anchor as the generator does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::generator) enum SlugCertainty {
    Confirmed,
    /// The rule is not published, or differs between versions. A fragment that has the letters of
    /// a heading, with other punctuation, is left unchecked.
    Unconfirmed,
    /// The same, and as on GitHub a fragment finds its anchor in any letter case.
    AnyCase,
}

/// Where the files are that are served as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::generator) enum StaticFiles {
    BesidePages,
    /// In this folder of the generator's folder.
    InProject(&'static str),
    /// In this folder of the folder of pages.
    InContent(&'static str),
}

/// Where a browser shows `a/b.md` and `a/index.md`. The other spellings are accepted in links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::generator) enum AddressStyle {
    /// `/a/b` and `/a`.
    Bare,
    /// `/a/b.html` and `/a/`.
    Html,
    /// `/a/b/` and `/a/`.
    Folder,
}

/// Where a link such as `../setup` starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::generator) enum RelativeBase {
    /// At the page's address, since it reaches the browser as it is written.
    Address,
    /// At the folder that the page's source is in, and else at its address.
    SourceFolder,
    /// At the source file, from where it may lead to any file of the repository.
    Repository,
    /// At the site's root, on whichever page it stands.
    Root,
}

/// What becomes of a link that names a page's source, such as `setup.md`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::generator) enum FileLinks {
    /// It is left as it is, and nothing is served there.
    Broken,
    /// It leads to that file's page, from the folder of the source that has the link.
    Resolved,
    /// Its extension is dropped, so `setup.md` also finds `setup.mdx`.
    Stripped,
}

/// The images that a bundler reads from beside the source, if their path is relative.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::generator) enum ImportedImages {
    None,
    InMarkdown,
    InMarkdownAndHtml,
}
