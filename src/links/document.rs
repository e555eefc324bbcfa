//! Opens a document: reads its file, decodes the text, and extracts its links and anchors.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::base::{LinkBases, Loader, PageSettings};
use crate::Failure;
use crate::extract::markdown::{self, Markdown};
use crate::extract::{self, Extracted, Link, ParserUsed};
use crate::host::RuleFile;
use crate::model::{Problem, ScannedFile, digest, is_lfs_pointer, is_own_report, paths};
use crate::project::{Deployment, format_when_named};
use crate::site::{Buffer, FileId, Format};

/// A file that is read for its links.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Document {
    /// A file of the site, and the format that it is read as. That is the format of its name,
    /// unless the link to it says otherwise, as `<script src="app">` does.
    File(FileId, Format),
    /// One of the host's rule files, such as `_redirects`, by its index.
    Rules(usize),
}

impl Document {
    /// The file, read as the format of its name.
    pub(crate) fn of(deployment: &Deployment, file: FileId) -> Self {
        if deployment.is_read_as_text(file) {
            return Self::File(file, Format::Other);
        }
        Self::File(file, format_when_named(deployment.site(), file))
    }

    pub(crate) fn file(self) -> Option<FileId> {
        match self {
            Self::File(file, _) => Some(file),
            Self::Rules(_) => None,
        }
    }

    /// A number that no other document has. The site's files come first, and then the rule files.
    pub(crate) fn slot(self, deployment: &Deployment) -> usize {
        match self {
            Self::File(file, _) => file.index(),
            Self::Rules(index) => deployment.site().file_count() + index,
        }
    }

    /// The document's path as reports give it.
    pub(crate) fn label(self, deployment: &Deployment) -> String {
        match self {
            Self::File(file, _) => deployment.label(file),
            Self::Rules(index) => paths::relative(
                &deployment.own.host.rule_files[index].path,
                deployment.site().root(),
            ),
        }
    }
}

/// A document with its text and what was extracted from it. It borrows the text from a buffer
/// that is reused for the next document, so it lives only during a call of [`open`].
pub(crate) struct ParsedDocument<'a> {
    pub deployment: &'a Deployment,
    pub document: Document,
    pub text: &'a str,
    pub encoding: &'static Encoding,
    /// True if some bytes could not be decoded, and became U+FFFD.
    pub is_lossy: bool,
    pub found: &'a Extracted<'a>,
    pub markdown: Option<&'a Markdown<'a>>,
    pub reader: ParserUsed,
    pub bases: LinkBases<'a>,
    pub settings: Option<Arc<PageSettings>>,
    /// Why the text could not be parsed, for a script, an SVG file or an included part. The links
    /// are then unknown, and `found` has none. Any other file that does not parse is a failure.
    pub unread: Option<String>,
}

impl ParsedDocument<'_> {
    /// The problems of Markdown that was meant as a link and is shown as text, with their spans.
    pub(crate) fn unrendered_links(&self) -> Vec<(Range<usize>, Problem)> {
        let Some(markdown) = self.markdown else { return Vec::new() };
        let undefined =
            markdown.undefined.iter().map(|span| (span.clone(), Problem::UndefinedReference));
        let source = self.deployment.markdown.as_ref().zip(self.document.file());
        let malformed = markdown.malformed.iter().filter(|link| {
            source.is_some_and(|(renderers, file)| renderers.names_file(file, &link.destination))
        });
        let malformed =
            malformed.map(|link| (link.span.clone(), Problem::NotRenderedAsLink(link.flaw)));
        undefined.chain(malformed).collect()
    }

    pub(crate) fn rules(&self) -> Option<&RuleFile> {
        match self.document {
            Document::Rules(index) => self.deployment.own.host.rule_files.get(index),
            Document::File(..) => None,
        }
    }

    /// The `integrity` attribute beside the link, if there is one.
    pub(crate) fn integrity_of(&self, link: &Link<'_>) -> Option<&str> {
        let pins = &self.found.pins;
        let index = pins.binary_search_by_key(&link.span.start, |(offset, _)| *offset).ok()?;
        Some(&pins[index].1)
    }

    /// Whether the report counts this document as a page.
    pub(crate) fn is_page(&self) -> bool {
        let Document::File(file, format) = self.document else { return false };
        format == self.deployment.format(file)
            && self.deployment.is_page(file)
            && !is_own_report(self.text.as_bytes())
    }

    /// What an edit needs to know of the file. The digest costs time, so it is taken on request.
    pub(crate) fn content(&self, with_digest: bool) -> ScannedFile {
        let (path, format) = match self.document {
            Document::File(file, format) => (self.deployment.site().real_path(file), format),
            Document::Rules(index) => {
                (self.deployment.own.host.rule_files[index].path.clone(), Format::Other)
            }
        };
        ScannedFile { path, format, digest: with_digest.then(|| digest(self.text)) }
    }
}

/// Parses the document and calls `then` with it. `loaders` are the pages that load or include it,
/// where those decide what its links mean.
pub(crate) fn open<T>(
    deployment: &Deployment,
    document: Document,
    loaders: &[Loader],
    buffer: &mut Buffer,
    then: impl FnOnce(&ParsedDocument<'_>) -> T,
) -> Result<T, Failure> {
    match document {
        Document::File(file, format) => open_file(deployment, file, format, loaders, buffer, then)
            .map_err(|cause| Failure::new(document.label(deployment), cause)),
        Document::Rules(index) => Ok(open_rules(deployment, index, then)),
    }
}

fn open_file<T>(
    deployment: &Deployment,
    file: FileId,
    format: Format,
    loaders: &[Loader],
    buffer: &mut Buffer,
    then: impl FnOnce(&ParsedDocument<'_>) -> T,
) -> Result<T, String> {
    let including_page = loaders.iter().find_map(|loader| loader.page);
    let is_part = including_page.is_some()
        || matches!(format, Format::Shtml | Format::Markdown) && format != deployment.format(file);
    let may_stay_unread = is_part || matches!(format, Format::Script | Format::Svg);

    let (server, in_site) = deployment.holder(file);
    let inherited = loaders.iter().find_map(Loader::encoding);
    let mut unread = None;

    let decoded =
        match deployment.reading.next_text(&server.site, (in_site, format), inherited, buffer) {
            Ok(decoded) => decoded,
            Err(error) if may_stay_unread && error.kind() == io::ErrorKind::FileTooLarge => {
                unread = Some(error.to_string());
                extract::decode(b"", format, None)
            }
            Err(error) => return Err(error.to_string()),
        };
    let text = &*decoded.text;
    if format.is_page_or_markdown() && is_lfs_pointer(text.as_bytes()) {
        return Err("it is a Git LFS pointer and not the page; run `git lfs pull`".to_owned());
    }

    let config_links = match &deployment.markdown {
        Some(renderers) if !is_part && deployment.is_generator_config(file) => {
            Some(renderers.config_links(&deployment.own, file))
        }
        _ => None,
    };
    let (config_bases, config_links) = config_links.map(LinkBases::of_config).unzip();
    let parsed = match config_links {
        Some(links) => {
            Ok(ParsedText::Other(Extracted { links, ..Extracted::default() }, ParserUsed::NotHtml))
        }
        None => parse(deployment, text, format, including_page.unwrap_or(file)),
    };
    let mut parsed = match parsed {
        Ok(parsed) => parsed,
        Err(cause) if may_stay_unread => {
            unread = Some(cause);
            ParsedText::Other(Extracted::default(), ParserUsed::NotHtml)
        }
        Err(cause) => return Err(cause),
    };
    let showings = match (&mut parsed, &deployment.markdown) {
        (ParsedText::Markdown(markdown), Some(renderers)) => {
            renderers.fill_in_constants(including_page.unwrap_or(file), text, markdown);
            let including = loaders.iter().filter_map(|loader| loader.page).collect();
            renderers.showings(file, text, including, markdown)
        }
        _ => Default::default(),
    };
    let (found, markdown, reader) = match &parsed {
        ParsedText::Markdown(markdown) => (&markdown.found, Some(markdown), ParserUsed::NotHtml),
        ParsedText::Other(found, reader) => (found, None, *reader),
    };
    if found.unread.is_some() && (markdown.is_some() || may_hold_svg_links(text)) {
        unread.clone_from(&found.unread);
    }
    let bases = config_bases.unwrap_or_else(|| match markdown {
        Some(markdown) => LinkBases::of_markdown(deployment, file, markdown, &showings),
        None => LinkBases::of_file(deployment, (file, format), found, decoded.encoding, loaders),
    });
    Ok(then(&ParsedDocument {
        deployment,
        document: Document::File(file, format),
        text,
        encoding: decoded.encoding,
        is_lossy: decoded.lossy,
        found,
        markdown,
        reader,
        settings: bases.page_settings(),
        bases,
        unread,
    }))
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time, on the stack")]
enum ParsedText<'a> {
    Markdown(Markdown<'a>),
    Other(Extracted<'a>, ParserUsed),
}

/// Markdown is read in the dialect of `page`, which is the file itself or the page that includes it.
fn parse<'a>(
    deployment: &Deployment,
    text: &'a str,
    format: Format,
    page: FileId,
) -> Result<ParsedText<'a>, String> {
    let parser = deployment.reading.parser;
    if format == Format::Markdown
        && let Some(dialect) = deployment.markdown.as_ref().and_then(|it| it.dialect(page))
    {
        let mut markdown = markdown::parse(text, dialect, parser)?;
        if deployment.reads_code {
            extract::text::add_urls_in_examples(
                text,
                &markdown.examples,
                &mut markdown.found.links,
            );
        }
        return Ok(ParsedText::Markdown(markdown));
    }
    if format == Format::Other {
        return Ok(ParsedText::Other(extract::text::parse(text), ParserUsed::NotHtml));
    }
    let (mut found, reader) = extract::extract(text, format, parser)?;
    if deployment.reads_code && format.is_page() {
        extract::text::add_urls_in_code_elements(text, &mut found.links);
    }
    Ok(ParsedText::Other(found, reader))
}

/// False if an SVG file has no links however it is parsed, as when it is empty.
fn may_hold_svg_links(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["href", "src", "url(", "image-set(", "import"].iter().any(|sign| text.contains(sign))
}

fn open_rules<T>(
    deployment: &Deployment,
    index: usize,
    then: impl FnOnce(&ParsedDocument<'_>) -> T,
) -> T {
    let rules = &deployment.own.host.rule_files[index];
    then(&ParsedDocument {
        deployment,
        document: Document::Rules(index),
        text: &rules.text,
        encoding: encoding_rs::UTF_8,
        is_lossy: false,
        found: &Extracted { links: rules.links.clone(), ..Extracted::default() },
        markdown: None,
        reader: ParserUsed::NotHtml,
        bases: LinkBases::of_rules(&deployment.own, rules),
        settings: None,
        unread: None,
    })
}
