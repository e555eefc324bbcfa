//! What a page does with a file that it imports or includes.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileUse {
    pub purpose: FilePurpose,
    /// The path follows an alias such as `@site/`, which is no part of the link. It then starts at
    /// the generator's folder, and not at the page.
    pub follows_alias: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FilePurpose {
    /// An import that adds no heading: data, an image, a component inside a sentence.
    Module,
    /// An import that the page draws outside a sentence: a component or a Markdown partial.
    Drawn,
    /// A directive shows the file, as Markdown or as code.
    Shown,
}

impl FileUse {
    /// Whether a bundler looks for the file, and so tries extensions and index files too.
    pub(crate) fn is_import(self) -> bool {
        matches!(self.purpose, FilePurpose::Module | FilePurpose::Drawn)
    }
}
