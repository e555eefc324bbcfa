//! Cloudflare's hosting of static files.
//!
//! Wrangler 4 redirects `/x/index` to `/x/`. Here it is served as it is, so a rule for `/x/` is not
//! applied to it.

pub(super) mod pages;
mod redirects;
pub(super) mod workers;
mod wrangler;
