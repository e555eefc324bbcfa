//! A walk over an XML document that keeps the place of every value. Entities are never expanded.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::extract::html::collector::switch;
use crate::extract::link::Extracted;
use crate::model::place::at_line;

pub(super) struct XmlStartTag<'a> {
    /// Without its prefix.
    pub name: &'a str,
    /// Where the name begins, with its prefix.
    pub offset: usize,
    pub attributes: Vec<(&'a str, Range<usize>)>,
    /// Where the content begins, unless the tag closes itself.
    pub content: Option<usize>,
    /// How many elements are open around this one.
    pub depth: usize,
}

impl XmlStartTag<'_> {
    pub(super) fn attribute(&self, wanted: &str) -> Option<Range<usize>> {
        self.attributes.iter().find(|(name, _)| *name == wanted).map(|(_, span)| span.clone())
    }
}

pub(super) struct XmlElements<'a> {
    document: &'a str,
    skipped: usize,
    reader: Reader<&'a [u8]>,
    depth: usize,
    defines_entities: bool,
    /// The offset of each `linkproof-off` (false) and `linkproof-on` (true) so far.
    pub switches: Vec<(usize, bool)>,
    /// Where each `<?xml-stylesheet?>` so far has its `href`.
    pub style_sheets: Vec<Range<usize>>,
}

impl<'a> XmlElements<'a> {
    pub(super) fn new(document: &'a str) -> Self {
        // The reader would skip a second byte order mark without counting it.
        let unmarked = document.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(unmarked);
        reader.config_mut().allow_dangling_amp = true;
        Self {
            document,
            skipped: document.len() - unmarked.len(),
            reader,
            depth: 0,
            defines_entities: false,
            switches: Vec::new(),
            style_sheets: Vec::new(),
        }
    }

    pub(super) fn next(&mut self) -> Result<Option<XmlStartTag<'a>>, String> {
        loop {
            match self.reader.read_event() {
                Ok(Event::Start(tag)) => {
                    let start = self
                        .start(&tag, Some(self.skipped + self.reader.buffer_position() as usize));
                    self.depth += 1;
                    return start.map(Some);
                }
                Ok(Event::Empty(tag)) => return self.start(&tag, None).map(Some),
                Ok(Event::End(_)) => self.depth = self.depth.saturating_sub(1),
                Ok(Event::Comment(text)) => {
                    let end = self.skipped + self.reader.buffer_position() as usize;
                    self.switches.extend(switch(&text).map(|is_on| (end, is_on)));
                }
                Ok(Event::PI(instruction)) if instruction.target() == "xml-stylesheet" => {
                    let mut attributes = instruction.attributes();
                    let href = attributes
                        .with_checks(false)
                        .map_while(Result::ok)
                        .find(|it| it.key.0 == "href");
                    self.style_sheets.extend(href.map(|href| self.span_of(&href.value)));
                }
                Ok(Event::DocType(doctype)) => self.defines_entities = doctype.contains("<!ENTITY"),
                Ok(Event::Eof) if self.depth > 0 => {
                    return Err(self.malformed(self.document.len(), "it ends inside an element"));
                }
                Ok(Event::Eof) => return Ok(None),
                Ok(_) => {}
                Err(error) => {
                    return Err(
                        self.malformed(self.skipped + self.reader.error_position() as usize, error)
                    );
                }
            }
        }
    }

    /// A link that is built from the document's own entities cannot be judged as it stands.
    pub(super) fn finish(&self, found: Extracted<'a>) -> Result<Extracted<'a>, String> {
        match found.links.iter().find(|link| self.defines_entities && has_entity(&link.href)) {
            Some(link) => {
                let cause =
                    "a link uses an entity of the document's own, and these are not expanded";
                Err(at_line(self.document, link.span.start, cause))
            }
            None => Ok(found),
        }
    }

    fn malformed(&self, offset: usize, cause: impl std::fmt::Display) -> String {
        at_line(self.document, offset, format_args!("malformed XML: {cause}"))
    }

    /// quick-xml hands out slices of the document, so their addresses give their places.
    fn span_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr().wrapping_sub(self.document.as_ptr().addr());
        let span = start..start.saturating_add(part.len());
        if self.document.get(span.clone()).is_some() { span } else { 0..0 }
    }

    fn start(
        &self,
        tag: &BytesStart<'_>,
        content: Option<usize>,
    ) -> Result<XmlStartTag<'a>, String> {
        let name = self.span_of(tag.name().0);
        let mut attributes = Vec::new();
        // The check for repeated names is quadratic.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(name.start, error))?;
            let key = &self.document[self.span_of(attribute.key.0)];
            attributes.push((key, self.span_of(&attribute.value)));
        }
        let offset = name.start;
        let name = self.document[name].rsplit(':').next().unwrap_or_default();
        Ok(XmlStartTag { name, offset, attributes, content, depth: self.depth })
    }
}

fn has_entity(href: &str) -> bool {
    href.split('&').skip(1).any(|rest| rest.contains(';'))
}
