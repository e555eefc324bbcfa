//! What a project's documents define and include, read once for all its links.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::Value;

use crate::extract::markdown::{MystInclude, docutils_id, myst_outline};
use crate::extract::restructured;
use crate::generator::source_path::{folder_and_stem, join};
use crate::generator::source_tree::SourceTree;
use crate::model::readable;
use crate::site::FileId;

/// A file that Sphinx makes a page of.
pub(super) struct SphinxDocument {
    /// Its path from the source folder, beginning with `/` and without the suffix.
    pub name: String,
    pub file: FileId,
}

/// One document, with all that it includes.
#[derive(Default)]
pub(super) struct DocumentOutline {
    /// As [`label_key`] gives them.
    pub labels: HashSet<String>,
    /// The files that it includes, each with the options of its `include`.
    pub parts: Vec<(FileId, MystInclude)>,
    /// A directive that is not read may write headings or ids.
    pub has_unread_directive: bool,
    /// The titles of its sections.
    pub titles: Vec<String>,
    /// The names of the documents in its toctrees.
    pub children: Vec<String>,
    /// The folders, from the source folder, into which `autosummary` writes pages.
    pub summary_folders: Vec<String>,
}

/// Sphinx compares labels in lower case, with one space between words.
pub(super) fn label_key(label: &str) -> String {
    label.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn read_outlines(
    tree: &SourceTree<'_>,
    source: &str,
    documents: &[SphinxDocument],
) -> HashMap<FileId, DocumentOutline> {
    let outlines =
        documents.par_iter().map(|it| (it.file, DocumentOutline::read(tree, source, it)));
    outlines.collect::<Vec<_>>().into_iter().collect()
}

impl DocumentOutline {
    fn read(tree: &SourceTree<'_>, source: &str, document: &SphinxDocument) -> Self {
        let mut outline = Self::default();
        let folder = &document.name[..=document.name.rfind('/').unwrap_or(0)];
        let mut pending = vec![document.file];
        while let Some(file) = pending.pop() {
            let name = readable(tree.site.name(file));
            let text = tree.text(file);
            let includes = if name.ends_with(".rst") {
                outline.add_restructured(&text, folder)
            } else if name.ends_with(".ipynb") {
                outline.add_myst(&markdown_cells(&text), folder)
            } else {
                outline.add_myst(&text, folder)
            };
            for include in includes {
                let from = if include.path.starts_with('/') { "" } else { &folder[1..] };
                let path = join(
                    [source, from].concat().as_bytes(),
                    include.path.trim_start_matches('/').as_bytes(),
                );
                match path.and_then(|path| tree.site.find(&path)?.file()) {
                    Some(part) if outline.parts.iter().any(|(known, _)| *known == part) => {}
                    Some(part) => {
                        outline.parts.push((part, include));
                        pending.push(part);
                    }
                    None => outline.has_unread_directive = true,
                }
            }
        }
        outline
    }

    /// Whether a label gives the page this anchor, by its name or by the id that is made of it.
    pub(super) fn has_label(&self, anchor: &str) -> bool {
        self.labels.contains(&label_key(anchor))
            || self.labels.iter().any(|it| docutils_id(it) == anchor)
    }

    fn add_myst(&mut self, text: &str, folder: &str) -> Vec<MystInclude> {
        let mut found = myst_outline(text);
        self.labels.extend(found.labels.iter().map(|label| label_key(label)));
        self.has_unread_directive |= found.has_unread_directive;
        self.children.extend(found.children.iter().filter_map(|it| document_name(folder, it)));
        let headings = text.lines().filter(|line| line.starts_with('#'));
        self.titles
            .extend(headings.map(|line| line.trim_matches(['#', ' ']).replace(['`', '*'], "")));
        for embedded in &found.restructured {
            found.includes.extend(self.add_restructured(embedded, folder));
        }
        found.includes
    }

    fn add_restructured(&mut self, text: &str, folder: &str) -> Vec<MystInclude> {
        let found = restructured::outline(text);
        self.labels.extend(found.labels.iter().map(|label| label_key(label)));
        self.titles.extend(found.titles.iter().map(|title| title.replace(['`', '*'], "")));
        self.children.extend(found.children.iter().filter_map(|it| document_name(folder, it)));
        let written = found
            .summary_folders
            .iter()
            .filter_map(|it| join(folder.as_bytes(), format!("./{it}/").as_bytes()));
        self.summary_folders.extend(written.map(|path| readable(&path).into_owned()));
        let paths = found.includes.iter().filter(|path| !path.starts_with('<'));
        paths.map(|&path| MystInclude { path: path.to_owned(), ..MystInclude::default() }).collect()
    }
}

/// The name of the document that a toctree's entry means.
fn document_name(folder: &str, entry: &str) -> Option<String> {
    let path = readable(&join(folder.as_bytes(), entry.as_bytes())?).into_owned();
    let (folder, stem) = folder_and_stem(&path);
    Some(if path.ends_with(".md") { [folder, stem].concat() } else { path })
}

fn markdown_cells(notebook: &str) -> String {
    let notebook: Value = serde_json::from_str(notebook).unwrap_or_default();
    let mut text = String::new();
    for cell in notebook["cells"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|it| it["cell_type"] == "markdown")
    {
        let lines =
            cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
        text.extend(lines.iter().filter_map(Value::as_str).chain(["\n\n"]));
    }
    text
}
