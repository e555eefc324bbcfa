//! What each page's front matter was when a generator's routes were worked out. While that stays
//! the same, an edit to the page moves no page, and `--watch` need not check everything again.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::extract::{config, data};
use crate::model::digest;
use crate::project::Deployment;
use crate::site::{FileId, Format, Site};

/// Some disks keep the time of a change only to two seconds.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// A digest for each Markdown file.
#[derive(Default)]
pub(crate) struct FrontMatters(HashMap<PathBuf, u64>);

impl FrontMatters {
    /// The deployment was read after `started`. A file that may have changed since is left out,
    /// because the routes may have been made from its older text.
    pub(crate) fn of(deployment: &Deployment, started: SystemTime) -> Self {
        if !deployment.is_markdown_only {
            return Self::default();
        }
        let site = deployment.site();
        let files = Vec::from_iter(site.files().filter(|&it| site.format(it) == Format::Markdown));
        let digests = files.into_par_iter().filter_map(|file| {
            let digest = front_matter_digest(site, file)?;
            let path = site.real_path(file);
            let changed = path.metadata().and_then(|it| it.modified()).ok()?;
            // A time with a fraction of a second comes from a finer clock.
            let is_coarse =
                changed.duration_since(SystemTime::UNIX_EPOCH).ok()?.subsec_nanos() == 0;
            let step = if is_coarse { CLOCK_STEP } else { Duration::from_millis(20) };
            (changed + step < started).then_some((path, digest))
        });
        Self(digests.collect::<Vec<_>>().into_iter().collect())
    }

    /// Whether the page at `path` has changed in no way that its generator's routes depend on.
    pub(super) fn keeps_routes(&self, deployment: &Deployment, path: &Path) -> bool {
        let site = deployment.site();
        let (Some(file), Some(renderers)) = (site.file_at(path), &deployment.markdown) else {
            return false;
        };
        !renderers.routes_depend_on_text_of(file)
            && self.0.get(path).is_some_and(|&old| front_matter_digest(site, file) == Some(old))
    }
}

fn front_matter_digest(site: &Site, file: FileId) -> Option<u64> {
    let mut bytes = Vec::new();
    site.read(file, &mut bytes).ok()?;
    let text = data::text(&bytes);
    Some(digest(&text[..config::body_start(&text)]))
}
