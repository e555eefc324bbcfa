//! Ways to say which of a site's files a host leaves out.

use globset::{GlobBuilder, GlobSet};

use crate::site::segments;

pub(super) const READ_AS_SETTINGS: &str = "the host reads it as settings";

/// Whether the first name in a site path is one of `names`.
pub(super) fn at_top(path: &[u8], names: &[&str]) -> bool {
    segments(path).next().is_some_and(|top| is_in(top, names))
}

pub(super) fn at_any_depth(path: &[u8], names: &[&str]) -> bool {
    segments(path).any(|name| is_in(name, names))
}

fn is_in(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| known.as_bytes() == name)
}

/// Globs in which `*` stays within one name.
pub(super) fn globs<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<GlobSet, String> {
    let globs = patterns
        .map(|pattern| GlobBuilder::new(pattern.trim_matches('/')).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| error.to_string())
}
