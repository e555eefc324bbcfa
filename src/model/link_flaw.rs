//! The mistakes that keep Markdown from becoming a link.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LinkFlaw {
    /// `[a](My File.md)`.
    SpaceInDestination,
    /// `[a] (b.md)`.
    Gap,
    /// `(a)[b.md]`.
    Reversed,
    /// `[a](b.md`.
    Unclosed,
    /// `<p>[a](b.md)</p>`.
    InHtmlBlock,
}

impl LinkFlaw {
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::SpaceInDestination => "write each space in the destination as `%20`",
            Self::Gap => "remove the space between `]` and `(`",
            Self::Reversed => "swap the brackets, as in `[text](destination)`",
            Self::Unclosed => "add the closing `)`",
            Self::InHtmlBlock => "inside a block of HTML, write `<a>` or `<img>`",
        }
    }
}
