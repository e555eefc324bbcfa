//! The kinds of file, and of the text in them.

/// What the name of a page, or of the source of one, may end with.
pub(crate) const PAGE_EXTENSIONS: &[&str] = &[
    "html", "htm", "xhtml", "shtml", "shtm", "php", "asp", "aspx", "md", "markdown", "mdx", "qmd",
    "rst", "adoc", "asciidoc",
];

/// What a file's name says about how to read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Html,
    /// A page with server-side includes, or a part that such a page includes.
    Shtml,
    Xhtml,
    Css,
    Svg,
    /// A sitemap or a feed, if its root element says so.
    Xml,
    /// A sitemap such as `sitemap.xml.gz`. It is inflated before it is decoded.
    GzipXml,
    Manifest,
    Markdown,
    /// Only a link makes a file a script; its name does not.
    Script,
    /// `llms.txt`.
    Llms,
    /// `robots.txt`.
    Robots,
    Other,
}

impl Format {
    pub(crate) fn of(name: &[u8]) -> Self {
        const EXTENSIONS: &[(&str, Format)] = &[
            ("html", Format::Html),
            ("htm", Format::Html),
            ("shtml", Format::Shtml),
            ("shtm", Format::Shtml),
            ("xhtml", Format::Xhtml),
            ("css", Format::Css),
            ("svg", Format::Svg),
            ("xml", Format::Xml),
            ("rss", Format::Xml),
            ("atom", Format::Xml),
            ("webmanifest", Format::Manifest),
            ("md", Format::Markdown),
            ("markdown", Format::Markdown),
            ("mdx", Format::Markdown),
            ("mdown", Format::Markdown),
            ("mkd", Format::Markdown),
            ("qmd", Format::Markdown),
            ("rmd", Format::Markdown),
            ("ipynb", Format::Markdown),
        ];
        if name.ends_with(b".html") {
            return Self::Html;
        }
        let Some(dot) = name.iter().rposition(|&byte| byte == b'.') else { return Self::Other };
        let extension = &name[dot + 1..];
        let known = EXTENSIONS.iter().find(|row| extension.eq_ignore_ascii_case(row.0.as_bytes()));
        known.map_or_else(|| Self::by_whole_name(name), |row| row.1)
    }

    /// The format of a file that the user names. Only then does its name make a file a script.
    pub(crate) fn when_named(name: &[u8]) -> Self {
        if name.ends_with(b".js") || name.ends_with(b".mjs") {
            Self::Script
        } else {
            Self::of(name)
        }
    }

    fn by_whole_name(path: &[u8]) -> Self {
        match path.rsplit(|byte| matches!(byte, b'/' | b'\\')).next().unwrap_or_default() {
            b"llms.txt" => Self::Llms,
            b"robots.txt" => Self::Robots,
            name if name.ends_with(b".xml.gz")
                && name.windows(7).any(|word| word == b"sitemap") =>
            {
                Self::GzipXml
            }
            _ => Self::Other,
        }
    }

    pub(crate) fn is_page(self) -> bool {
        matches!(self, Self::Html | Self::Shtml | Self::Xhtml)
    }

    pub(crate) fn is_page_or_markdown(self) -> bool {
        self.is_page() || self == Self::Markdown
    }

    /// Whether a built site's file has its links checked even if nothing loads it.
    pub(crate) fn is_always_read(self) -> bool {
        !matches!(self, Self::Markdown | Self::Script | Self::Other)
    }
}

/// Whether a file that starts with these bytes only stands for its real content, which Git LFS keeps.
pub(crate) fn is_lfs_pointer(start: &[u8]) -> bool {
    start.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// The kinds of file that have [`Format::Markdown`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MarkdownKind {
    /// Markdown or MDX, which site generators take for pages.
    Plain,
    /// Quarto and R Markdown, whose code is run before Pandoc converts them.
    Pandoc,
    Notebook,
}

impl MarkdownKind {
    /// `None` for a file that is not Markdown.
    pub(crate) fn of(name: &[u8]) -> Option<Self> {
        if Format::of(name) != Format::Markdown {
            return None;
        }
        let extension = name.rsplit(|&byte| byte == b'.').next()?;
        Some(if extension.eq_ignore_ascii_case(b"ipynb") {
            Self::Notebook
        } else if extension.eq_ignore_ascii_case(b"qmd") || extension.eq_ignore_ascii_case(b"rmd") {
            Self::Pandoc
        } else {
            Self::Plain
        })
    }

    pub(crate) fn is_plain(name: &[u8]) -> bool {
        Self::of(name) == Some(Self::Plain)
    }
}

/// Which escapes are in force where a link is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Plain,
    Markup,
    Css,
    CssInMarkup,
    Json,
    Js,
    JsInMarkup,
    Markdown,
}

impl Syntax {
    /// The syntax of the same text inside an HTML attribute.
    pub(crate) fn in_markup(self) -> Self {
        match self {
            Self::Plain | Self::Markup | Self::Markdown => Self::Markup,
            Self::Css | Self::CssInMarkup => Self::CssInMarkup,
            Self::Json | Self::Js | Self::JsInMarkup => Self::JsInMarkup,
        }
    }

    /// Whether `&` must be written as `&amp;`.
    pub(crate) fn is_in_markup(self) -> bool {
        self == self.in_markup()
    }
}

/// Which parser reads HTML.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Parser {
    #[default]
    Auto,
    Html5ever,
}

#[cfg(test)]
mod tests {
    use super::Format;

    #[test]
    fn some_formats_go_by_the_whole_name() {
        for (name, format) in [
            ("a/B.SHTML", Format::Shtml),
            ("docs/llms.txt", Format::Llms),
            ("robots.txt", Format::Robots),
            ("my-robots.txt", Format::Other),
            ("post-sitemap2.xml.gz", Format::GzipXml),
            ("sitemap/dump.xml.gz", Format::Other),
            ("main.js", Format::Other),
        ] {
            assert_eq!(Format::of(name.as_bytes()), format, "{name}");
        }
    }
}
