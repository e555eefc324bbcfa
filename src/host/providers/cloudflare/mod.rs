//! Cloudflare's hosting of static files.

pub(super) mod pages;
mod redirects;
pub(super) mod workers;
mod wrangler;
