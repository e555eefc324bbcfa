//! The table `output.html.redirect`, for each of whose keys mdBook writes a page that forwards.

use crate::extract::config::{Config, ConfigText};

pub(super) struct Redirect {
    /// The site path of the old page.
    pub page: String,
    /// With its `#`. Since 0.5, one fragment of a page can be redirected.
    pub fragment: Option<String>,
    /// It starts at the old page.
    pub destination: ConfigText,
}

impl Redirect {
    pub(super) fn moves_fragment(&self, page: &[u8], fragment: &str) -> bool {
        self.page.as_bytes() == page && self.fragment.as_deref() == Some(fragment)
    }
}

pub(super) fn read(config: &Config) -> Vec<Redirect> {
    let table = config.root().at("output.html.redirect").and_then(|node| node.as_table());
    let entries = table.into_iter().flat_map(|table| table.entries());
    let redirects = entries.filter_map(|(old, destination)| {
        let old = old.value.trim_start_matches(['.', '/']);
        let (page, fragment) = old.split_at(old.find('#').unwrap_or(old.len()));
        Some(Redirect {
            page: format!("/{page}"),
            fragment: (!fragment.is_empty()).then(|| fragment.to_owned()),
            destination: destination.as_text()?.clone(),
        })
    });
    redirects.collect()
}
