//! A server that gives files as they are, such as nginx.

use super::netlify;
use crate::Error;
use crate::host::config_file::REDIRECTS;
use crate::host::profile::Profile;
use crate::host::responder::{NoQuirks, Responder};
use crate::host::rules::lines::redirect_advice;
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};

pub(super) const PROVIDER: Provider = Provider {
    config_files: &[REDIRECTS],
    redirect_advice,
    ..Provider::new("a plain server", load)
};

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    // A site that ships `_redirects` is on a host that reads it, and most write it as Netlify does.
    let mut rules = RuleSet::default();
    setup.read_redirects(&mut rules, netlify::read_redirects)?;
    Ok(Responder::new(Profile::with_indexes(&["index.html", "index.htm"]), rules, NoQuirks))
}
