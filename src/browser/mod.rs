//! Runs pages in an installed Chromium, Chrome or Edge, and has the caller answer their requests.

mod events;
mod find;
mod heartbeat;
mod load;
mod pipe;
mod pool;
mod process;
mod protocol;
mod tab;

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

use self::pool::TabPool;
use self::process::BrowserProcess;
use crate::Error;
use crate::check::rendered::{Browser, Reply, Visit};
use crate::model::interrupt;

/// A tab spends much of its time waiting for quiet, so a core keeps several busy.
const TABS_PER_CORE: usize = 3;
const MOST_DEFAULT_TABS: usize = 12;

pub(crate) struct Chromium {
    program: PathBuf,
    /// How long a page's requests must be quiet.
    wait: Duration,
    tabs: usize,
}

impl Chromium {
    pub(crate) fn new(
        path: Option<&Path>,
        wait: Duration,
        tabs: Option<NonZeroU8>,
    ) -> Result<Self, Error> {
        let by_cores = (rayon::current_num_threads() * TABS_PER_CORE).min(MOST_DEFAULT_TABS);
        let tabs = tabs.map_or(by_cores, |tabs| tabs.get().into());
        Ok(Self { program: find::program(path)?, wait, tabs })
    }
}

impl Browser for Chromium {
    fn load(
        &self,
        pages: &[Url],
        answer: &dyn Fn(&Url) -> Reply,
        done: &mut dyn FnMut(usize, Visit),
    ) -> Result<(), String> {
        // The guard is dropped last, so Ctrl-C ends the program only after the browser and its profile
        // are gone.
        let _guard = interrupt::guard();
        let (process, mut devtools) = BrowserProcess::start(&self.program)
            .map_err(|cause| format!("cannot start {}: {cause}", self.program.display()))?;
        let outcome = TabPool::new(&mut devtools, answer, self.wait).run(pages, self.tabs, done);
        devtools.close_browser();
        process.await_exit();
        outcome.map_err(|cause| {
            format!("the browser stopped before it had loaded every page: {cause}")
        })
    }
}
