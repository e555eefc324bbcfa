//! Destinations that stand in for a link, and are not meant to lead anywhere as they are.

use super::source_path::file_name;
use super::source_tree::text;
use crate::model::{Problem, readable};
use crate::site::{FileId, Site};

const CONTRIBUTORS_START: &str = "ALL-CONTRIBUTORS-LIST:START";
const CONTRIBUTORS_END: &str = "ALL-CONTRIBUTORS-LIST:END";

pub(super) fn excuse(site: &Site, page: FileId, problem: &Problem) -> Option<&'static str> {
    if page.index() >= site.file_count() {
        return None;
    }
    match problem {
        Problem::Missing { path, .. } => {
            let is_form = readable(site.name(page)).to_lowercase().contains("template");
            let name = file_name(&path.path);
            (names_link(name) && (is_form || is_variable(name)))
                .then_some("with a placeholder that a script or a person fills in")
        }
        Problem::MissingAnchor { anchor, .. } if anchor.contains('-') => {
            is_contribution(&text(site, page), anchor)
                .then_some("that All Contributors writes for a kind of work with no page")
        }
        _ => None,
    }
}

/// Such as `report-url` or `LINK_TO_ISSUE`.
fn names_link(name: &str) -> bool {
    let name = name.to_lowercase();
    !name.contains('.')
        && name.split(['-', '_']).any(|word| matches!(word, "url" | "link" | "permalink"))
}

fn is_variable(name: &str) -> bool {
    name.contains('_') && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

/// The tool's table links an emoji to `#design-name`, and is written anew for each contributor.
fn is_contribution(page: &str, anchor: &str) -> bool {
    let Some((_, rest)) = page.split_once(CONTRIBUTORS_START) else { return false };
    let table = rest.split_once(CONTRIBUTORS_END).map_or(rest, |(table, _)| table);
    table.contains(&format!("\"#{anchor}\"")) || table.contains(&format!("(#{anchor} "))
}
