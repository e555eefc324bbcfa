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

    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        let short = path.strip_prefix(crate::model::paths::current_folder()).ok();
        let short = short.filter(|short| !short.as_os_str().is_empty());
        Self::new(format!("{}: {cause}", short.unwrap_or(path).display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
