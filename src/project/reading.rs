//! A site's file to its text.

use std::io;

use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use crate::Error;
use crate::extract::{self, Decoded, Parser};
use crate::site::{Buffer, FileId, Format, Site, read_within_limit};

/// The settings that decide how a file's bytes are decoded and parsed.
#[derive(Clone, Copy)]
pub(crate) struct ReadSettings {
    pub encoding: Option<&'static Encoding>,
    pub parser: Parser,
}

impl ReadSettings {
    pub(crate) fn text<'b>(
        self,
        site: &Site,
        (file, format): (FileId, Format),
        buffer: &'b mut Vec<u8>,
    ) -> Result<Decoded<'b>, String> {
        self.decode(site.read(file, buffer), format, None, buffer)
            .map_err(|error| error.to_string())
    }

    /// A file that declares no encoding has the `inherited` one, of the page that loads it.
    pub(crate) fn next_text<'b>(
        self,
        site: &Site,
        (file, format): (FileId, Format),
        inherited: Option<&'static Encoding>,
        buffer: &'b mut Buffer,
    ) -> io::Result<Decoded<'b>> {
        self.decode(site.read_next(file, buffer), format, inherited, &mut buffer.bytes)
    }

    fn decode<'b>(
        self,
        read: io::Result<()>,
        format: Format,
        inherited: Option<&'static Encoding>,
        buffer: &'b mut Vec<u8>,
    ) -> io::Result<Decoded<'b>> {
        match read {
            Ok(()) => {}
            // A huge XML file that is no sitemap or feed is none of our business.
            Err(_) if format == Format::Xml && buffer.len() > crate::model::limits::FILE_BYTES => {
                if extract::is_feed(&crate::extract::data::text(buffer)) {
                    return Err(io::Error::other("a sitemap or feed is larger than the limit"));
                }
                buffer.clear();
            }
            Err(error) => return Err(error),
        }
        // A server may have inflated it already.
        let format = if format == Format::GzipXml && buffer.starts_with(&[0x1f, 0x8b]) {
            let packed = std::mem::take(buffer);
            read_within_limit(MultiGzDecoder::new(&packed[..]), buffer)?;
            Format::Xml
        } else {
            format
        };
        let inherited = inherited.filter(|_| can_inherit_encoding(buffer, format));
        Ok(extract::decode(buffer, format, self.encoding.or(inherited)))
    }
}

/// Whether the file is read in the encoding of the page that loads it.
fn can_inherit_encoding(bytes: &[u8], format: Format) -> bool {
    // A module is UTF-8 whatever its page is, and only its text tells it from a classic script.
    let may_be_module = format == Format::Script && std::str::from_utf8(bytes).is_ok();
    !may_be_module && !extract::declares_encoding(bytes, format)
}

pub(crate) fn encoding(label: &str) -> Result<&'static Encoding, Error> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::new(format!("unknown encoding `{label}`; a label looks like utf-8 or windows-1250"))
    })
}
