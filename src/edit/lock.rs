//! Lets one fix or move at a time edit a project.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::model::digest_of_bytes;
use crate::site::boundary::ProjectBoundary;
use crate::{Error, Options};

const LONGEST_WAIT: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(20);

/// Proof that no other run is editing the project. Take it before the site is read.
///
/// The operating system holds the lock and frees it when the process ends, even by a kill.
pub(crate) struct EditLock {
    _locked: File,
}

impl EditLock {
    /// Waits for another run to end, and gives up after [`LONGEST_WAIT`].
    pub(crate) fn acquire(options: &Options) -> Result<Self, Error> {
        let boundary = ProjectBoundary::of(options);
        let project = boundary.root();
        // To lock the folder itself leaves no file behind, but Windows and NFS can only lock files.
        let locked = match File::open(project).and_then(wait_for_lock) {
            Err(_) => open_lock_file(project).and_then(wait_for_lock),
            locked => locked,
        };
        match locked {
            Ok(Some(file)) => Ok(Self { _locked: file }),
            Ok(None) => Err(Error::in_file(
                project,
                "another --fix or --move is editing this project; try again when it has ended",
            )),
            Err(error) => Err(Error::in_file(project, format_args!("cannot lock it: {error}"))),
        }
    }
}

fn open_lock_file(project: &Path) -> io::Result<File> {
    let name =
        format!("linkproof-{:x}.lock", digest_of_bytes(project.as_os_str().as_encoded_bytes()));
    File::options().create(true).truncate(false).write(true).open(std::env::temp_dir().join(name))
}

/// `None` if another process keeps the lock for too long.
fn wait_for_lock(file: File) -> io::Result<Option<File>> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() > LONGEST_WAIT => return Ok(None),
            Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
        }
    }
}
