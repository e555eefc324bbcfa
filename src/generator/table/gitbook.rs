//! GitBook: links are written as for GitHub, and headings get other anchors.

use foldhash::HashSet;

use super::file_routes::{
    self, AddressStyle, AnchorExcuse, FileRouting, Layout, RelativeBase, SlugCertainty,
};
use crate::extract::Parser;
use crate::extract::markdown::{self, Dialect, HeadingAttributes, Slugs, Templates};
use crate::generator::row::{Generator, MarkdownSupport, Marker, Purpose, Recognition};
use crate::generator::source_path::join;
use crate::generator::source_tree::SourceTree;
use crate::model::decode_path;
use crate::resolve::Href;
use crate::site::FileId;

pub(super) const GENERATOR: Generator = Generator {
    name: "GitBook",
    purpose: Purpose::BuildsNoFolder,
    recognition: Recognition {
        configs: &[".gitbook.yaml", ".gitbook.yml"],
        // The older GitBook that runs from the command line, and HonKit.
        shared_configs: &["book.json"],
        keys: &["gitbook", "plugins", "pluginsConfig"],
        companions: &["SUMMARY.md"],
        markers: &[Marker::named(".gitbook")],
        ..Recognition::DATA
    },
    markdown: MarkdownSupport::Modelled(|tree| file_routes::load(tree, &ROUTING)),
    ..Generator::USUAL
};

const ROUTING: FileRouting = FileRouting {
    dialect: Dialect {
        slugs: Slugs::GitBook,
        heading_attributes: HeadingAttributes::Id,
        templates: Templates::GitBook,
        ..Dialect::GITHUB
    },
    slugs: SlugCertainty::AnyCase,
    content_key: Some("root"),
    page_extensions: &["md"],
    index_names: &["README"],
    partials: &["/.gitbook/includes/"],
    address_style: AddressStyle::Html,
    relative_base: RelativeBase::Repository,
    configure,
    ..FileRouting::USUAL
};

fn configure(tree: &SourceTree<'_>, layout: &mut Layout) {
    let Some(folder) = layout.content.first().map(|content| content.folder.clone()) else { return };
    // Only the home page and the files in the summary are pages. The others are read on GitHub.
    let name = tree.config.text("structure.summary").unwrap_or("SUMMARY.md");
    layout.summary = tree.file(&format!("{folder}{}", name.trim_start_matches("./")));
    if let Some(summary) = layout.summary {
        let mut listed = listed_files(tree, summary);
        let home = tree.config.text("structure.readme").unwrap_or("README.md");
        listed.extend(tree.file(&format!("{folder}{}", home.trim_start_matches("./"))));
        let files = tree.files_in(&folder).into_iter();
        let others = files.filter(|(path, file)| {
            *file != summary && !listed.contains(file) && !path.starts_with("/.gitbook/")
        });
        layout.for_github.extend(others.map(|(_, file)| file));
    } else if tree.has_config() && tree.config.values().is_null()
        || tree.config.text("structure.summary").is_some()
    {
        // A `.gitbook` folder alone, or a config whose summary is gone, is left from an earlier site.
        layout.content.clear();
    }
    for (from, _) in tree.config.values()["redirects"].as_object().into_iter().flatten() {
        layout.redirects.add(from, None);
    }
    layout.special_link = |written| {
        let is_id = ["/spaces/", "/pages/", "/files/"].iter().any(|it| written.starts_with(it));
        (is_id && !written.contains('.')).then_some("that name a page or a file by GitBook's id")
    };
    layout.anchor_excuse = anchor_excuse;
}

fn listed_files(tree: &SourceTree<'_>, summary: FileId) -> HashSet<FileId> {
    let text = tree.text(summary);
    let links =
        markdown::parse(&text, &ROUTING.dialect, Parser::Auto).unwrap_or_default().found.links;
    let folder = &tree.site.folder_of(summary).path;
    let paths =
        links.iter().filter_map(|link| join(folder, &decode_path(Href::split(&link.href).path)));
    let paths = paths.flat_map(|path| {
        [[path.strip_suffix(b"/").unwrap_or(&path), b"/README.md"].concat(), path]
    });
    paths.filter_map(|path| tree.site.find(&path)?.file()).collect()
}

/// GitBook spells a heading in Chinese, Russian and other scripts with Latin letters.
fn anchor_excuse(page: &str) -> AnchorExcuse {
    let mut headings = page.lines().filter(|line| line.starts_with('#'));
    let has_other_script =
        headings.any(|it| it.chars().any(|c| c.is_alphabetic() && c > '\u{24f}'));
    Box::new(move |anchor| {
        (has_other_script && anchor.is_ascii())
            .then_some("to headings that GitBook spells in Latin letters")
    })
}
