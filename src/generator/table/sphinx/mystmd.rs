//! mystmd, and Jupyter Book since version 2. A link names a file, or a label of any page.
//!
//! Labels come from headings, directives, cells, equations and terms. All of those spell the label
//! out, so a label is missing only if the project has its letters nowhere but in links.

use std::sync::{Arc, OnceLock};

use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::extract::markdown::{Dialect, Templates};
use crate::generator::build_steps::BuildSteps;
use crate::generator::excuses::Excuses;
use crate::generator::link::MarkdownLink;
use crate::generator::renderer::Renderer;
use crate::generator::route::Route;
use crate::generator::source_path::{file_name, has_capital_name};
use crate::generator::source_tree::{SourceTree, text};
use crate::generator::start::Start;
use crate::host::{Server, Serving};
use crate::model::{Format, decode_path, readable};
use crate::site::{FileId, Site};

const DIALECT: Dialect = Dialect { templates: Templates::None, ..Dialect::ANY };
const REFERENCE_SCHEMES: [&str; 7] = ["xref:", "myst:", "inv:", "wiki:", "doi:", "rrid:", "ror:"];
/// The files besides pages that can hold a label.
const LABELLED_FILES: [&str; 4] = [".tex", ".yml", ".bib", ".mjs"];
const LABEL: &str = "to labels that mystmd may find in the project";

struct MystProject {
    repository: Arc<Site>,
    pages: Vec<FileId>,
    /// The pages, and the other files that can hold a label.
    labelled: Vec<FileId>,
    /// The letters of each of those, which are read when a label first misses.
    letters: OnceLock<Vec<String>>,
    /// The project's folder, for paths that begin with `/`.
    rooted_files: Server,
    excuses: Excuses,
}

pub(super) fn load(tree: &SourceTree<'_>) -> Result<Box<dyn Renderer>, Error> {
    let files = tree.files_in(&tree.folder);
    let config = tree.file_of(&tree.config).map(|file| tree.text(file)).unwrap_or_default();
    let mut pages = Vec::new();
    let mut labelled = Vec::new();
    for (path, file) in &files {
        let is_markdown = tree.site.format(*file) == Format::Markdown;
        let is_for_github = path.contains("/.")
            || tree.folder == "/" && has_capital_name(path) && !config.contains(&path[1..]);
        if is_markdown && !is_for_github {
            pages.push(*file);
        }
        if is_markdown || LABELLED_FILES.iter().any(|ending| path.ends_with(ending)) {
            labelled.push(*file);
        }
    }
    let routes = Vec::from_iter(files.into_iter().map(|(path, file)| Route::at(path, file)));
    let mut excuses = Excuses::default();
    excuses.add_root(&tree.folder, "/");
    excuses.add_pattern(
        "/{sitemap.xml,robots.txt,objects.inv,*.json}",
        "to files that the generator writes",
    );
    excuses.add_build_steps(BuildSteps::new(tree));
    Ok(Box::new(MystProject {
        repository: Arc::clone(tree.site),
        pages,
        labelled,
        letters: OnceLock::new(),
        rooted_files: tree.serve(&routes, Serving::Files)?,
        excuses,
    }))
}

impl MystProject {
    /// Whether the name may be that of a label or of a file.
    fn may_know(&self, name: &str) -> bool {
        // A repeated heading has a number after its words.
        let wanted = letters_of(name.trim_end_matches(|c: char| c.is_ascii_digit()));
        let all = self.letters.get_or_init(|| {
            let texts = self.labelled.iter().map(|&file| {
                self.repository.label(file) + &without_destinations(&text(&self.repository, file))
            });
            texts.map(|text| letters_of(&text)).collect()
        });
        all.iter().any(|letters| letters.contains(&wanted))
    }
}

fn letters_of(text: &str) -> String {
    text.nfkd().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

fn without_destinations(text: &str) -> String {
    let mut parts = text.split("](");
    let first = parts.next();
    let others = parts.map(|part| part.split_once([')', '\n']).map_or("", |(_, after)| after));
    first.into_iter().chain(others).collect()
}

impl Renderer for MystProject {
    fn pages(&self) -> Vec<(FileId, Dialect)> {
        self.pages.iter().map(|&file| (file, DIALECT)).collect()
    }

    fn routes(&self) -> &[Route] {
        &[]
    }

    fn start<'a>(&'a self, link: &MarkdownLink<'a, '_>) -> Start<'a> {
        let path = readable(&decode_path(link.href.path)).into_owned();
        let names_file = link.names_markdown() || link.names_asset();
        if REFERENCE_SCHEMES.contains(&link.href.origin) || path.starts_with('@') {
            Start::Unchecked("to other projects, which mystmd looks up")
        } else if link.has_no_local_path() {
            link.beside_source()
        } else if path.ends_with(".*") {
            Start::Unchecked("to images whose format the builder chooses")
        } else if names_file && link.is_absolute() {
            Start::on(&self.rooted_files, "/")
        } else if link.is_absolute() || path.ends_with(".html") {
            Start::Unchecked("to routes of mystmd")
        } else if !names_file && self.may_know(file_name(path.trim_end_matches('/'))) {
            Start::Unchecked(LABEL)
        } else {
            link.beside_source()
        }
    }

    fn excuses(&self) -> &Excuses {
        &self.excuses
    }

    fn excuse_anchor(&self, _: FileId, anchor: &str) -> Option<&str> {
        self.may_know(anchor.trim_start_matches("term-")).then_some(LABEL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_s_destination_is_no_label() {
        assert_eq!(without_destinations("(a)=\n[b](#c) d [e](f"), "(a)=\n[b d [e");
    }
}
