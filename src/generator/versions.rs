//! The folders in which the versions of a site are deployed side by side.

pub(super) const OTHER_VERSION: &str = "to versions of the site that are deployed apart";

/// What people call a version, besides its number.
const ALIASES: [&str; 9] =
    ["latest", "stable", "beta", "nightly", "dev", "develop", "main", "master", "next"];

pub(super) fn is_version(name: &str) -> bool {
    ALIASES.contains(&name)
        || name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
}
