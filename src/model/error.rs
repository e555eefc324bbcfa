use std::fmt;
use std::path::Path;

/// Why a site could not be checked at all. The message names the cause.
#[derive(Debug, Clone)]
pub struct Error {
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }

    /// `path: cause`. A path below the current folder is shown from there.
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        let shown = match path.strip_prefix(super::paths::current_folder()) {
            Ok(relative) if !relative.as_os_str().is_empty() => relative,
            _ => path,
        };
        Self::new(format!("{}: {cause}", super::paths::with_slashes(shown)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
