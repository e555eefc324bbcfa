//! What the live site serves, and this build must serve too.

mod build;
mod list;

use std::path::Path;

use self::build::PreviousBuild;
pub(crate) use self::build::public_address;
use self::list::UrlList;
use super::Check;
use crate::diagnose::Diagnoser;
use crate::host::Answer;
use crate::model::{Problem, encode_path};
use crate::project::Deployment;
use crate::{Error, Options, Report};

pub(super) enum PublishedUrls {
    List(UrlList),
    Build(PreviousBuild),
}

impl PublishedUrls {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            PreviousBuild::at(path).map(Self::Build)
        } else {
            UrlList::read(path).map(Self::List)
        }
    }

    /// Refuses what says nothing about the site.
    pub(super) fn prepare(&self, deployment: &Deployment, options: &Options) -> Result<(), Error> {
        match self {
            Self::List(list) => list.validate(deployment),
            Self::Build(build) => build.survey(deployment, options),
        }
    }

    pub(super) fn check(&self, check: &Check<'_>, report: &mut Report) {
        match self {
            Self::List(list) => list.check(check, report),
            Self::Build(build) => build.check(check, report),
        }
    }
}

/// The problem of a live path, unless the site serves it or retires it with status 410.
fn removed(diagnoser: &Diagnoser<'_>, site_path: &[u8], query: &str) -> Option<Problem> {
    let own = &diagnoser.deployment.own;
    let response = own.request(site_path, query);
    if response.answer.works() || response.answer == Answer::Refused(410) {
        return None;
    }
    let new_place = diagnoser.misses.new_place(diagnoser.deployment, site_path, &response);
    let redirect = new_place.map(|to| {
        let from = encode_path(&own.base_url.url_path(site_path));
        let to = encode_path(&own.base_url.url_path(&to));
        own.host.redirect_advice(&from, &to)
    });
    Some(Problem::RemovedUrl { path: own.show(site_path), redirect })
}
