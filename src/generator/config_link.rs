//! A link in a generator's config, such as an entry of a menu, a logo or a redirect's destination.

use super::start::Start;
use crate::extract::config::ConfigText;
use crate::extract::{Link, Role};
use crate::resolve::Href;
use crate::site::FileId;

pub(crate) struct ConfigLink<'a> {
    /// The config in which it is written.
    pub file: FileId,
    pub link: Link<'a>,
    pub start: Start<'a>,
}

impl<'a> ConfigLink<'a> {
    /// `None` for text that is put together from parts, and for text with no path or host, such as
    /// the `#` of a menu that only opens.
    pub(super) fn new(
        file: FileId,
        text: &'a ConfigText,
        role: Role,
        start: Start<'a>,
    ) -> Option<Self> {
        let href = Href::split(&text.value);
        if href.origin.is_empty() && href.path.is_empty() {
            return None;
        }
        Some(Self { file, link: text.link(role)?, start })
    }
}
