//! Where a generator serves one source file.

use crate::site::FileId;

/// One entry of a generator's route map. A file that is served in two places has two.
#[derive(Clone)]
pub(crate) struct Route {
    /// The site path of the file that the generator writes, such as `/guide/index.html`.
    pub address: String,
    pub file: FileId,
    /// Why the generator writes nothing there after all, in words that follow "is not deployed:".
    pub left_out: Option<&'static str>,
}

impl Route {
    pub(super) fn at(address: impl Into<String>, file: FileId) -> Self {
        Self { address: address.into(), file, left_out: None }
    }
}
