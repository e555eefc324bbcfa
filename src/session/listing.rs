//! `--list-links`: every link of the site, with none judged.

use std::path::Path;

use crate::model::{ListedLink, paths};
use crate::project::{self, Deployment};
use crate::site::Site;
use crate::{Error, Options, Report, check};

/// Gives `visit` each document's path in the site, its absolute path and its links.
/// The report holds no findings, only what was inferred and what could not be read.
pub(crate) fn list_links(
    options: &Options,
    mut visit: impl FnMut(&str, &Path, &[ListedLink]),
) -> Result<Report, Error> {
    let (root, storage) = project::open(options)?;
    let site = Site::list(storage, &root)?;
    let deployment = Deployment::new(site, options)?;
    let mut report = check::empty_report(&deployment);
    report.failures.extend(check::graph::list_links(&deployment, |file, links| {
        visit(file, &paths::join(&root, file), &links);
    }));
    Ok(report)
}
