//! Who may have a file: `Require`, and the older `Order`, `Allow` and `Deny`.

use super::regex::Regex;

/// What one folder or one `<Files>` section says. A file that some visitors get counts as served.
#[derive(Default)]
pub(super) struct Access {
    /// `None` for a whole folder.
    pub names: Option<Regex>,
    /// Whether `Require` lets nobody in, if there is one.
    require_denies: Option<bool>,
    has_older_directive: bool,
    allows_some: bool,
    denies_all: bool,
    /// `Order allow,deny`
    denies_by_default: bool,
}

impl Access {
    pub(super) fn for_names(names: Regex) -> Self {
        Self { names: Some(names), ..Self::default() }
    }

    pub(super) fn add(&mut self, directive: &str, arguments: &[&str]) {
        let value = arguments.join(" ").to_ascii_lowercase();
        self.has_older_directive |= directive != "require";
        match directive {
            "require" => {
                self.require_denies =
                    Some(self.require_denies.unwrap_or(true) && value == "all denied")
            }
            "order" => self.denies_by_default = value == "allow,deny",
            "allow" => self.allows_some = true,
            _ => self.denies_all |= value == "from all",
        }
    }

    fn older_denies(&self) -> Option<bool> {
        self.has_older_directive.then_some(match self.denies_by_default {
            true => self.denies_all || !self.allows_some,
            false => self.denies_all && !self.allows_some,
        })
    }
}

/// `all` is from the weakest to the strongest. Either kind of directive can deny a file alone.
pub(super) fn denies<'a>(all: impl Iterator<Item = &'a Access>, name: &str) -> bool {
    let applying =
        all.filter(|access| access.names.as_ref().is_none_or(|names| names.matches(name)));
    let (newer, older) = applying.fold((false, false), |(newer, older), access| {
        (access.require_denies.unwrap_or(newer), access.older_denies().unwrap_or(older))
    });
    newer || older
}
