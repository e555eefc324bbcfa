//! Bounds that keep the cost of any input linear. `docs/limits.md` states them for users.

pub(crate) const FILE_BYTES: usize = 256 << 20;
/// Files and folders together, counted once for each URL that they have.
pub(crate) const SITE_ENTRIES: usize = 5_000_000;
/// Symbolic links that lead to one folder, counted along every route.
pub(crate) const FOLDER_ROUTES: usize = 10_000;
/// Open elements, as html5ever counts them: an open formatting element takes two places.
pub(crate) const OPEN_ELEMENTS: usize = 16_000;
pub(crate) const TAG_ATTRIBUTES: usize = 10_000;
pub(crate) const CSS_DEPTH: u8 = 200;
pub(crate) const YAML_DEPTH: usize = 200;
/// Servers refuse a longer one, so redirects that build it never arrive.
pub(crate) const REDIRECTED_PATH_BYTES: usize = 16 << 10;
/// Where browsers give up.
pub(crate) const REDIRECTS: usize = 20;
/// Links from a crawl's start to a page. A calendar that always has a next month passes this.
#[cfg(feature = "external")]
pub(crate) const CRAWL_DEPTH: usize = 200;
#[cfg(feature = "external")]
pub(crate) const CRAWL_PAGES: usize = 25_000;
#[cfg(feature = "external")]
pub(crate) const CRAWL_URLS: usize = 100_000;
/// All that a crawl keeps in memory, and one file of it.
#[cfg(feature = "external")]
pub(crate) const CRAWL_BYTES: usize = 1 << 30;
#[cfg(feature = "external")]
pub(crate) const CRAWLED_FILE_BYTES: usize = 32 << 20;
/// How often a crawled page's path may have one name. A relative link on a page that is served at
/// any address passes this.
#[cfg(feature = "external")]
pub(crate) const CRAWLED_NAME_REPEATS: usize = 6;
