//! Finds the HTML files that are parts of templates. Their links mean something only inside a page.

use foldhash::HashSet;

use crate::check::graph::LinkGraph;
use crate::extract;
use crate::project::Deployment;
use crate::site::FileId;

const FOLDERS: [&str; 7] =
    ["templates", "template", "layouts", "partials", "includes", "inc", "components"];

/// `label` is the file's path in the site.
pub(super) fn looks_like_part(label: &str, html: &str) -> bool {
    let mut folders = label.rsplit('/').skip(1);
    match folders.any(|folder| FOLDERS.contains(&folder.trim_start_matches('_'))) {
        true => !extract::is_whole_page(html) || has_template_tags(html),
        false => !extract::is_whole_page(html) && has_template_tags(html),
    }
}

fn has_template_tags(html: &str) -> bool {
    ["{{", "{%", "<%", "<?php", "<?=", "${"].iter().any(|opener| html.contains(opener))
}

/// The files that look like parts, that nothing links to, and that are no folder's index page.
pub(super) fn unlinked_parts(graph: &LinkGraph, deployment: &Deployment) -> HashSet<FileId> {
    let suspects = graph.nodes().filter(|node| {
        node.loaders.is_empty()
            && node.report.as_ref().is_some_and(|document| document.looks_like_part)
    });
    let mut parts: HashSet<_> = suspects
        .filter_map(|node| node.document.file())
        .filter(|&file| !is_index_page(deployment, file))
        .collect();
    if !parts.is_empty() && deployment.scope.is_whole_site() {
        // Parts include each other, which makes none of them a page.
        let linking = graph.linking(|edge| parts.contains(&edge.file()));
        let pages: Vec<_> = linking
            .into_iter()
            .filter(|node| node.document.file().is_none_or(|file| !parts.contains(&file)))
            .collect();
        for edge in pages.iter().flat_map(|node| &node.edges) {
            parts.remove(&edge.file());
        }
        return parts;
    }
    HashSet::default()
}

fn is_index_page(deployment: &Deployment, file: FileId) -> bool {
    deployment.own.request(&deployment.site().folder_of(file).path, "").answer.file() == Some(file)
}

#[cfg(test)]
mod tests {
    use super::looks_like_part;

    #[test]
    fn a_part_shows_two_signs_of_three() {
        assert!(looks_like_part("card.html", "<li>{{ title }}"));
        assert!(looks_like_part("_includes/nav.html", "<nav>"));
        assert!(looks_like_part("app/templates/base.html", "<!doctype html>{% block a %}"));
        assert!(!looks_like_part("note.html", "<p>a short page"));
        assert!(!looks_like_part("templates/gallery.html", "<!doctype html><p>our templates"));
        assert!(!looks_like_part("post.html", "<!doctype html><a href='{{ next }}'>"));
    }
}
