//! docsify: a script fetches `x.md` for the route `x`, and starts each link at the site's root.

use super::file_routes::{
    self, AddressStyle, AnchorExcuse, ContentFolder, FileRouting, Layout, RelativeBase,
    SlugCertainty,
};
use crate::extract::config::Config;
use crate::extract::markdown::{Dialect, HeadingAttributes, Slugs, Templates};
use crate::generator::row::{Generator, MarkdownSupport, Marker, Purpose, Recognition};
use crate::generator::source_tree::SourceTree;

pub(super) const GENERATOR: Generator = Generator {
    name: "docsify",
    purpose: Purpose::BuildsNoFolder,
    recognition: Recognition {
        markers: &[
            Marker::holding("index.html", "$docsify"),
            Marker::holding("index.html", "docsify.min.js"),
            Marker::holding("index.html", "/npm/docsify"),
            Marker::named("_sidebar.md"),
        ],
        ..Recognition::DATA
    },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect {
        slugs: Slugs::Docsify,
        heading_attributes: HeadingAttributes::Id,
        templates: Templates::Docsify,
        filters_html: false,
        ..Dialect::GITHUB
    },
    slugs: SlugCertainty::Unconfirmed,
    page_extensions: &["md"],
    index_names: &["README"],
    ignored: &["node_modules/"],
    address_style: AddressStyle::Html,
    relative_base: RelativeBase::Root,
    configure,
    ..FileRouting::USUAL
};

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let index = tree.file(&format!("{}index.html", tree.folder));
    let settings = index.and_then(|file| settings(&tree.text(file)));
    // A section or a translation has a sidebar of its own, and belongs to the site above it.
    if index.is_none() && is_inside_another_site(tree) {
        return layout.content.clear();
    }
    let settings = settings.unwrap_or_default();
    match settings.text("basePath") {
        Some(path) if !path.starts_with('/') && tree.has(&tree.subfolder(path)) => {
            layout.content = vec![ContentFolder::new(tree.subfolder(path), "")];
        }
        Some(path) if path.len() > 1 && tree.has(&tree.subfolder(&format!(".{path}"))) => {
            layout.content = vec![ContentFolder::new(tree.subfolder(&format!(".{path}")), "")];
        }
        _ => {}
    }
    if settings.flag("relativePath") == Some(true) {
        layout.routing.relative_base = RelativeBase::SourceFolder;
    }
    // An alias is a regular expression, and often leads to another server.
    for pattern in settings.values()["alias"].as_object().into_iter().flat_map(|it| it.keys()) {
        let below_root = pattern.strip_prefix('/').unwrap_or(pattern);
        let start = if pattern.starts_with(".*") { "(?:.*/)?" } else { "" };
        let rest = below_root.trim_start_matches(".*?/").trim_start_matches(".*/");
        let rest = if start.is_empty() { below_root } else { rest };
        layout.redirects.add(&format!("/({start}{rest}(?:\\.md)?)"), None);
    }
    if settings.get("routes").is_some() {
        layout.excuses.add_page_maker("the setting `routes`");
    }
    if settings.get("fallbackLanguages").is_some() {
        layout.add_language_folders(tree, file_routes::is_language_code);
        layout.editions.fallback = Some(String::new());
    }
    layout.excuses.add_pattern("", "to the home page, which a setting may choose");
    layout.special_link =
        |written| written.starts_with("#/").then_some("that name a route after `#/`");
    layout.anchor_excuse = anchor_excuse;
}

/// Some versions make an anchor from the heading's markup, so that `&` gives `amp`.
fn anchor_excuse(page: &str) -> AnchorExcuse {
    const TRACES: [(&str, &str); 7] = [
        ("&", "amp"),
        ("'", "39"),
        ("\"", "quot"),
        ("<", "lt"),
        (">", "gt"),
        ("](", "http"),
        ("](", "md"),
    ];
    let headings =
        String::from_iter(page.split_inclusive('\n').filter(|line| line.starts_with('#')));
    let traces = Vec::from_iter(TRACES.into_iter().filter(|(sign, _)| headings.contains(sign)));
    Box::new(move |anchor| {
        let is_from_markup = traces.iter().any(|(_, trace)| anchor.contains(trace));
        is_from_markup.then_some("to headings whose anchor docsify may make from their markup")
    })
}

fn is_inside_another_site(tree: &SourceTree<'_>) -> bool {
    let slashes = tree.folder[..tree.folder.len() - 1].match_indices('/');
    slashes.map(|(at, _)| &tree.folder[..=at]).any(|above| {
        let index = tree.file(&format!("{above}index.html"));
        tree.has(&format!("{above}_sidebar.md"))
            || index.is_some_and(|it| tree.text(it).contains("docsify"))
    })
}

/// The object that the page gives to `window.$docsify`.
fn settings(page: &str) -> Option<Config> {
    let mut mentions = page.split("$docsify").skip(1);
    let value = mentions.find(|after| after.trim_start().starts_with('='))?;
    let value = &page[value.as_ptr().addr() - page.as_ptr().addr()..];
    let script = value.split("</script").next()?;
    Config::parse("docsify.js".as_ref(), &format!("module.exports {script}")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_are_read_from_the_script_that_assigns_them() {
        let page = "<!-- $docsify --><script>window.$docsify = { relativePath: true };\n\
            $docsify.plugins = []</script><script src=x></script>";
        assert_eq!(settings(page).unwrap().flag("relativePath"), Some(true));
    }
}
