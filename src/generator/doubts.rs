//! The problems that a generator's plugins and settings may make untrue.

use super::source_path::is_asset;
use crate::model::{Clue, Format, Problem};

pub(super) const PLUGIN_PAGES: &str = "to pages that a plugin may make";
pub(super) const OWN_ANCHORS: &str = "to anchors that the config makes in a way of its own";
const UNKNOWN_PREFIX: &str = "under a sub-path that the config does not give";

/// Each field is the reason for doubt, in the words of a notice.
#[derive(Default)]
pub(super) struct Doubts {
    /// There may be pages at any address.
    pub routes: Option<&'static str>,
    /// There may be source files too.
    pub files: Option<&'static str>,
    pub anchors: Option<&'static str>,

    pub prefix_is_unknown: bool,
}

impl Doubts {
    /// For plugins that could do anything.
    pub(super) fn add_unknown_plugin(&mut self) {
        self.files = Some(PLUGIN_PAGES);
        self.anchors = Some("to anchors that a plugin may make");
    }

    /// A path in the wrong letter case is never in doubt.
    pub(super) fn about(&self, problem: &Problem) -> Option<&'static str> {
        match problem {
            Problem::MissingAnchor { .. } => self.anchors,

            Problem::NotDeployed { .. } => self.files,
            Problem::Missing { path, clues, .. } | Problem::NoIndex { path, clues, .. } => {
                let format = Format::of(path.path.as_bytes());
                let is_route =
                    format == Format::Xml || (format != Format::Markdown && !is_asset(&path.path));
                let has_prefix = clues.iter().any(|clue| matches!(clue, Clue::SubPath(_)));
                (self.files)
                    .or(self.routes.filter(|_| is_route))
                    .or((self.prefix_is_unknown && has_prefix).then_some(UNKNOWN_PREFIX))
            }
            _ => None,
        }
    }
}
