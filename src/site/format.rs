/// What the name of a page, or of the source of one, may end with.
pub(crate) const PAGE_EXTENSIONS: &[&str] = &[
    "html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "md", "markdown", "mdx", "qmd", "rst",
    "adoc", "asciidoc",
];

/// What a file's name says about how to read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Html,
    Xhtml,
    Css,
    Svg,
    /// A sitemap or a feed, if its root element says so.
    Xml,
    Manifest,
    Other,
}

impl Format {
    pub(crate) fn of(name: &[u8]) -> Self {
        const EXTENSIONS: [(&str, Format); 9] = [
            ("html", Format::Html),
            ("htm", Format::Html),
            ("xhtml", Format::Xhtml),
            ("css", Format::Css),
            ("svg", Format::Svg),
            ("xml", Format::Xml),
            ("rss", Format::Xml),
            ("atom", Format::Xml),
            ("webmanifest", Format::Manifest),
        ];
        let Some(dot) = name.iter().rposition(|&byte| byte == b'.') else { return Self::Other };
        let extension = &name[dot + 1..];
        let known = EXTENSIONS.iter().find(|row| extension.eq_ignore_ascii_case(row.0.as_bytes()));
        known.map_or(Self::Other, |row| row.1)
    }

    pub(crate) fn is_page(self) -> bool {
        matches!(self, Self::Html | Self::Xhtml)
    }
}
