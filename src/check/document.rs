//! A file whose links are checked: read, decoded, and with its links extracted.

use super::plan::Plan;
use crate::Failure;
use crate::extract::{self, Extracted, Reader};
use crate::host::RuleFile;
use crate::model::paths;
use crate::resolve::{Base, Href};
use crate::site::{FileId, Format};

#[derive(Clone, Copy)]
pub(super) enum Document<'a> {
    File(FileId, Format),
    Rules(&'a RuleFile),
}

/// A document as it was read.
pub(super) struct Opened<'a> {
    pub document: Document<'a>,
    pub text: &'a str,
    pub found: &'a Extracted<'a>,
    pub base: Base<'a>,
    /// The encoding, if it could not decode every byte.
    pub failed_encoding: Option<&'static str>,
    pub floats: bool,
    pub reader: Reader,
}

impl Plan {
    pub(super) fn label(&self, document: Document<'_>) -> String {
        match document {
            Document::File(file, _) => self.deployment.site.label(file),
            Document::Rules(rules) => paths::relative(&rules.path, self.deployment.site.root()),
        }
    }

    pub(super) fn open<T>(
        &self,
        document: Document<'_>,
        buffer: &mut Vec<u8>,
        then: impl FnOnce(&Opened<'_>) -> T,
    ) -> Result<T, Failure> {
        let deployment = &self.deployment;
        let fail = |cause| Failure::new(self.label(document), cause);
        let decoded;
        let (text, (found, reader), address, failed_encoding) = match document {
            Document::File(file, format) => {
                decoded =
                    self.reading.text(&deployment.site, (file, format), buffer).map_err(fail)?;
                let extracted =
                    extract::extract(&decoded.text, format, self.reading.parser).map_err(fail)?;
                let address = deployment.host.address_of(&deployment.site, file);
                (&*decoded.text, extracted, address, decoded.lossy.then(|| decoded.encoding.name()))
            }
            Document::Rules(rules) => {
                let found = Extracted { links: rules.links.clone(), ..Extracted::default() };
                (&*rules.text, (found, Reader::NotHtml), b"/".to_vec(), None)
            }
        };
        let base = Base::new(&deployment.base_url, &address, found.base.as_deref());
        let base = match document {
            Document::Rules(rules) if rules.starts_at_site => base.starting_at_site(),
            _ => base,
        };
        let floats = deployment.host.is_error_page(&address)
            && found.base.as_deref().is_none_or(|base| Href::split(base).is_path_relative());
        Ok(then(&Opened { document, text, found: &found, base, failed_encoding, floats, reader }))
    }
}
