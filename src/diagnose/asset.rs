//! Files that are served, and whose content is not what the link needs.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use foldhash::HashMap;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::model::{Problem, is_lfs_pointer};
use crate::project::Deployment;
use crate::site::FileId;

const UNREAD: u8 = 0;
const SOUND: u8 = 1;
const EMPTY: u8 = 2;
const LFS_POINTER: u8 = 3;

/// What is known of the linked files, so that each is read once.
pub(crate) struct Assets {
    /// For each file, what its first bytes show: one of the constants above.
    starts: Vec<AtomicU8>,
    /// Whether a file satisfies an `integrity` value.
    pins: Mutex<HashMap<(FileId, String), bool>>,
}

impl Assets {
    pub(super) fn new(deployment: &Deployment) -> Self {
        Self {
            starts: (0..deployment.file_count()).map(|_| AtomicU8::new(UNREAD)).collect(),
            pins: Mutex::default(),
        }
    }

    pub(super) fn placeholder(&self, deployment: &Deployment, file: FileId) -> Option<Problem> {
        let (server, in_site) = deployment.holder(file);
        let known = &self.starts[file.index()];
        if known.load(Relaxed) == UNREAD {
            let mut start = Vec::new();
            let kind = match server.site.read_start(in_site, &mut start) {
                Ok(()) if start.is_empty() => EMPTY,
                Ok(()) if is_lfs_pointer(&start) => LFS_POINTER,
                _ => SOUND,
            };
            known.store(kind, Relaxed);
        }
        let path = match known.load(Relaxed) {
            SOUND => return None,
            // A commit holds the pointer, and a checkout gets the file.
            LFS_POINTER if deployment.is_staged() => return None,
            _ => server.show(&server.site.path(in_site)),
        };
        Some(match known.load(Relaxed) {
            EMPTY => Problem::EmptyFile { path },
            _ => Problem::LfsPointer { path },
        })
    }

    fn pins(&self) -> MutexGuard<'_, HashMap<(FileId, String), bool>> {
        self.pins.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The problem of a link to `file` that has this `integrity`.
    pub(crate) fn integrity(
        &self,
        deployment: &Deployment,
        file: FileId,
        integrity: &str,
    ) -> Option<Problem> {
        let (server, in_site) = deployment.holder(file);
        let key = (file, integrity.to_owned());
        let earlier = self.pins().get(&key).copied();
        let is_accepted = earlier.unwrap_or_else(|| {
            let mut bytes = Vec::new();
            let is_known = deployment.is_served_as_written(file)
                && server.site.read(in_site, &mut bytes).is_ok();
            let is_accepted = !is_known || satisfies(&bytes, integrity);
            self.pins().insert(key, is_accepted);
            is_accepted
        });
        (!is_accepted)
            .then(|| Problem::IntegrityMismatch { path: server.show(&server.site.path(in_site)) })
    }
}

/// Subresource Integrity: only the strongest known algorithm counts, and any of its hashes will do.
fn satisfies(bytes: &[u8], integrity: &str) -> bool {
    let hashes = integrity.split_ascii_whitespace().filter_map(|token| {
        let (algorithm, hash) = token.split('?').next()?.split_once('-')?;
        let strength = ["sha256", "sha384", "sha512"]
            .iter()
            .position(|known| algorithm.eq_ignore_ascii_case(known))?;
        let hash = hash.trim_end_matches('=').replace('-', "+").replace('_', "/");
        let is_base64 = !hash.is_empty()
            && hash.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
        is_base64.then_some((strength, hash))
    });
    let hashes: Vec<_> = hashes.collect();
    let Some(strongest) = hashes.iter().map(|(strength, _)| *strength).max() else { return true };
    let actual = match strongest {
        0 => BASE64_STANDARD_NO_PAD.encode(Sha256::digest(bytes)),
        1 => BASE64_STANDARD_NO_PAD.encode(Sha384::digest(bytes)),
        _ => BASE64_STANDARD_NO_PAD.encode(Sha512::digest(bytes)),
    };
    hashes.contains(&(strongest, actual))
}

#[cfg(test)]
mod tests {
    use super::satisfies;

    #[test]
    fn only_the_strongest_known_algorithm_counts() {
        let right = "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=";
        assert!(satisfies(b"", right) && !satisfies(b"x", right));
        assert!(satisfies(
            b"",
            &format!("sha256-AAAA {}?option", right.replace('+', "-").replace('/', "_"))
        ));
        assert!(!satisfies(b"", &format!("{right} sha512-AAAA")));
        assert!(
            satisfies(b"x", "md5-AAAA")
                && satisfies(b"x", "sha256-{{hash}}")
                && satisfies(b"x", "")
        );
    }
}
