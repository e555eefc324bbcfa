//! The one renderer for generators whose routes follow their files.
//!
//! Each such generator is a [`FileRouting`]: a row of data that says where its pages are, which
//! address each gets, and how links are read. What a project's config changes is noted in a
//! [`Layout`]. From that `route_map` works out the addresses, and `renderer` where each link starts.

mod layout;
mod page_anchors;
mod redirects;
mod renderer;
mod route_map;
mod routing;

pub(super) use self::layout::{ContentFolder, Layout, is_language_code};
pub(super) use self::page_anchors::AnchorExcuse;
pub(super) use self::redirects::outline_of;
pub(super) use self::renderer::load;
pub(super) use self::routing::{
    AddressStyle, FileLinks, FileRouting, ImportedImages, RelativeBase, SlugCertainty, StaticFiles,
};
