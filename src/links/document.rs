//! A file whose links are followed: read, decoded, and with its links extracted.

use std::sync::Arc;

use super::base::{LinkBases, Loader, PageSettings};
use crate::Failure;
use crate::extract::markdown::{self, Markdown};
use crate::extract::{self, Extracted, Reader};
use crate::host::RuleFile;
use crate::model::{Content, digest, is_own_report, paths};
use crate::project::Deployment;
use crate::site::{Buffer, FileId, Format};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Document {
    /// The format is that of the file's name, unless the link to it says otherwise.
    File(FileId, Format),
    /// One of the host's files of rules, by number.
    Rules(usize),
}

impl Document {
    pub(crate) fn of(deployment: &Deployment, file: FileId) -> Self {
        let site = deployment.site();
        let is_script =
            || [&b".js"[..], b".mjs"].iter().any(|ending| site.name(file).ends_with(ending));
        match site.format(file) {
            Format::Other if is_script() => Self::File(file, Format::Script),
            format => Self::File(file, format),
        }
    }

    pub(crate) fn file(self) -> Option<FileId> {
        match self {
            Self::File(file, _) => Some(file),
            Self::Rules(_) => None,
        }
    }

    pub(crate) fn slot(self, deployment: &Deployment) -> usize {
        match self {
            Self::File(file, _) => file.index(),
            Self::Rules(number) => deployment.site().file_count() + number,
        }
    }

    /// Its path as reports give it.
    pub(crate) fn label(self, deployment: &Deployment) -> String {
        match self {
            Self::File(file, _) => deployment.label(file),
            Self::Rules(number) => paths::relative(
                &deployment.own.host.rule_files[number].path,
                deployment.site().root(),
            ),
        }
    }
}

/// A document while it is open.
pub(crate) struct ParsedDocument<'a> {
    pub deployment: &'a Deployment,
    pub document: Document,
    pub text: &'a str,
    pub encoding: &'static encoding_rs::Encoding,
    /// Some bytes could not be decoded.
    pub is_lossy: bool,
    pub found: &'a Extracted<'a>,
    pub markdown: Option<&'a Markdown<'a>>,
    pub reader: Reader,
    pub bases: LinkBases<'a>,
    pub(crate) settings: Option<Arc<PageSettings>>,
    /// It is a script whose text does not parse, for this reason.
    pub unread: Option<String>,
}

impl ParsedDocument<'_> {
    pub(crate) fn rules(&self) -> Option<&RuleFile> {
        match self.document {
            Document::Rules(number) => self.deployment.own.host.rule_files.get(number),
            Document::File(..) => None,
        }
    }

    /// The link's `integrity`.
    pub(crate) fn pin_of(&self, link: &extract::Link<'_>) -> Option<&str> {
        let pins = &self.found.pins;
        Some(&pins[pins.binary_search_by_key(&link.span.start, |pin| pin.0).ok()?].1)
    }

    pub(crate) fn is_page(&self) -> bool {
        let is_page = |file, format: Format| {
            format == self.deployment.format(file) && self.deployment.is_page(file)
        };
        matches!(self.document, Document::File(file, format) if is_page(file, format))
            && !is_own_report(self.text.as_bytes())
    }

    /// What an edit needs to know of the file. The digest costs time, so it is taken on request.
    pub(crate) fn content(&self, with_digest: bool) -> Content {
        let (path, format) = match self.document {
            Document::File(file, format) => (self.deployment.site().real_path(file), format),
            Document::Rules(number) => {
                (self.deployment.own.host.rule_files[number].path.clone(), Format::Other)
            }
        };
        Content { path, format, digest: with_digest.then(|| digest(self.text)) }
    }
}

pub(crate) fn open<T>(
    deployment: &Deployment,
    document: Document,
    loaders: &[Loader],
    buffer: &mut Buffer,
    then: impl FnOnce(&ParsedDocument<'_>) -> T,
) -> Result<T, Failure> {
    let (file, format) = match document {
        Document::File(file, format) => (file, format),
        Document::Rules(number) => return Ok(open_rules(deployment, number, then)),
    };
    let fail = |cause| Failure::new(document.label(deployment), cause);
    let (server, in_site) = deployment.holder(file);
    let inherited = loaders.iter().find_map(Loader::encoding);
    let decoded = deployment.reading.next_text(&server.site, (in_site, format), inherited, buffer);
    let (decoded, mut unread) = match decoded {
        Err(cause) if format == Format::Script => (extract::decode(b"", format, None), Some(cause)),
        decoded => (decoded.map_err(fail)?, None),
    };
    let text = &*decoded.text;
    let dialect =
        deployment.markdown.as_ref().filter(|_| format == Format::Markdown).and_then(|renderers| {
            renderers.dialect(loaders.iter().find_map(|loader| loader.page).unwrap_or(file))
        });
    let markdown = dialect.map(|dialect| markdown::parse(text, dialect, deployment.reading.parser));
    let markdown = markdown.transpose().map_err(fail)?;
    let (extracted, reader) = match extract::extract(text, format, deployment.reading.parser) {
        Err(cause) if format == Format::Script => {
            unread = Some(cause);
            (Extracted::default(), Reader::NotHtml)
        }
        extracted => extracted.map_err(fail)?,
    };
    let bases = match &markdown {
        Some(markdown) => LinkBases::of_markdown(deployment, file, markdown, loaders),
        None => {
            LinkBases::of_file(deployment, (file, format), &extracted, decoded.encoding, loaders)
        }
    };
    Ok(then(&ParsedDocument {
        deployment,
        document,
        text,
        encoding: decoded.encoding,
        is_lossy: decoded.lossy,
        found: markdown.as_ref().map_or(&extracted, |markdown| &markdown.found),
        markdown: markdown.as_ref(),
        reader,
        settings: bases.page_settings(),
        bases,
        unread,
    }))
}

fn open_rules<T>(
    deployment: &Deployment,
    number: usize,
    then: impl FnOnce(&ParsedDocument<'_>) -> T,
) -> T {
    let rules = &deployment.own.host.rule_files[number];
    then(&ParsedDocument {
        deployment,
        document: Document::Rules(number),
        text: &rules.text,
        encoding: encoding_rs::UTF_8,
        is_lossy: false,
        found: &Extracted { links: rules.links.clone(), ..Extracted::default() },
        markdown: None,
        reader: Reader::NotHtml,
        bases: LinkBases::of_rules(&deployment.own, rules),
        settings: None,
        unread: None,
    })
}
