//! The ids in a project's own templates, which any page may have.

use foldhash::HashSet;

use super::source_tree::SourceTree;
use crate::extract::{Parser, extract};
use crate::model::Format;
use crate::site::FileId;

pub(super) fn layout_ids(
    tree: &SourceTree<'_>,
    templates: impl Iterator<Item = FileId>,
) -> HashSet<String> {
    let mut ids = HashSet::default();
    for file in templates {
        let text = tree.text(file);
        if let Ok((found, _)) = extract(&text, Format::Html, Parser::Auto) {
            ids.extend(found.anchors.into_iter().map(String::from));
        }
    }
    ids
}
