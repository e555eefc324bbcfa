//! Opens one document, and resolves one link. Nothing here judges a link; `check` does that.
//!
//! 1. [`open`] reads a [`Document`] and extracts its links, which gives a [`ParsedDocument`].
//! 2. Each link has a [`LinkBase`], the address that it is resolved against. The link and its base
//!    make a [`LinkRequest`].
//! 3. [`look_up`] resolves the request and asks the host, which gives a [`Lookup`].
//! 4. If the link has a fragment, an [`AnchorRef`] names the anchor that it needs, and the
//!    [`AnchorIndex`] tells whether the page has that anchor.

mod anchor_ref;
mod anchor_set;
mod anchors;
mod base;
mod document;
mod lookup;

pub(crate) use self::anchor_ref::{AnchorPresence, AnchorRef};
pub(crate) use self::anchors::{AnchorIndex, RecordedAnchors};
pub(crate) use self::base::{LinkBase, LinkBases, Loader, PageSettings, depends_on_page};
pub(crate) use self::document::{Document, ParsedDocument, open};
pub(crate) use self::lookup::{Destination, LinkRequest, Lookup, look_up, split_link};
