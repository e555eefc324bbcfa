//! The website endpoint of an S3 bucket.

use crate::host::profile::Profile;
use crate::host::responder::{NoQuirks, Responder};
use crate::host::rules::set::RuleSet;
use crate::host::setup::Provider;

pub(super) const PROVIDER: Provider = Provider::new("S3", |_| {
    let profile = Profile { merges_slashes: false, ..Profile::with_indexes(&["index.html"]) };
    Ok(Responder::new(profile, RuleSet::default(), NoQuirks))
});
