//! The mentions in all sources that are like some broken link, ready to be looked up.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::catalog::{Reader, Sources};
use super::files::SourceFile;
use super::shape::{self, Shape};
use crate::extract::languages::{self, Mention, MentionForm, SourceLanguage};
use crate::model::place::{Locator, Place};
use crate::model::{Format, ScannedFile, digest, is_own_report, paths};
use crate::resolve::Href;

/// Equal for a mention and a built link that it may have become.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub target: KeyTarget,
    /// The query and the fragment.
    pub tail: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum KeyTarget {
    Names(Vec<String>),
    /// The page of this source file.
    PageOf(usize),
}

/// A mention in its file.
pub(super) struct Candidate {
    pub file: usize,
    pub content: ScannedFile,
    pub mention: Mention,
    pub place: Place,
    pub shape: Shape,
    /// The start of the link's text.
    pub label: Option<String>,
    /// The source file that it names, where generators put the address of that file's page.
    pub named_file: Option<usize>,
}

#[derive(Default)]
pub(super) struct Entries {
    /// In the order of the files, and of their text.
    pub all: Vec<usize>,
    /// Those in templates, data and programs, which any page may draw on.
    pub in_templates: Vec<usize>,
    /// Those in prose that has no page by its name.
    pub in_loose_prose: Vec<usize>,
}

pub(super) struct Index {
    pub candidates: Vec<Candidate>,
    pub entries: HashMap<Key, Entries>,
}

impl Index {
    pub(super) fn new(sources: &Sources, reader: Reader<'_>, wanted: &HashSet<Key>) -> Self {
        let names = FileNames::new(&sources.files);
        let candidates: Vec<_> = (0..sources.files.len())
            .into_par_iter()
            .flat_map_iter(|file| read(file, &names, reader, wanted))
            .collect();
        let mut entries: HashMap<_, Entries> = HashMap::default();
        for (number, candidate) in candidates.iter().enumerate() {
            let file = &sources.files[candidate.file];
            for key in keys(&candidate.shape, candidate.named_file) {
                let entries = entries.entry(key).or_default();
                entries.all.push(number);
                match (sources.is_includable(candidate.file), file.language.is_prose()) {
                    (false, _) => {}
                    (true, false) => entries.in_templates.push(number),
                    (true, true) => entries.in_loose_prose.push(number),
                }
            }
        }
        Self { candidates, entries }
    }
}

fn keys(shape: &Shape, named_file: Option<usize>) -> impl Iterator<Item = Key> {
    let targets = named_file
        .map(KeyTarget::PageOf)
        .into_iter()
        .chain([KeyTarget::Names(shape.names.clone())]);
    targets.map(|target| Key { target, tail: shape.tail.clone() })
}

fn read(
    number: usize,
    names: &FileNames<'_>,
    reader: Reader<'_>,
    wanted: &HashSet<Key>,
) -> Vec<Candidate> {
    let file = &names.files[number];
    let format = Format::of(file.name().as_bytes());
    let text = reader.text(&file.path, format).filter(|text| !is_own_report(text.as_bytes()));
    let Some(text) = text else { return Vec::new() };
    let content = ScannedFile { path: file.path.clone(), format, digest: Some(digest(&text)) };
    let mut locator = Locator::new(&text);
    let mut candidates = Vec::new();
    for mention in languages::mentions(file.name(), &text, file.language) {
        let link = mention.link();
        let mut shape = Shape::of(&link);
        shape.is_relative &= mention.form == MentionForm::Literal;
        let named_file = names.named_by(&link, mention.form, file);
        if !keys(&shape, named_file).any(|key| wanted.contains(&key)) {
            continue;
        }
        let place = locator.place(&mention.span);
        let label = markdown_label(&text[..mention.span.start]).or(place.excerpt.text_after_tag());
        let label = label.map(short_label);
        candidates.push(Candidate {
            file: number,
            content: content.clone(),
            mention,
            place,
            shape,
            label,
            named_file,
        });
    }
    candidates
}

/// The text of `[text](`, at the end of `before`.
fn markdown_label(before: &str) -> Option<&str> {
    let before = before.strip_suffix("](")?;
    let nearby = &before[before.floor_char_boundary(before.len().saturating_sub(200))..];
    Some(nearby.rsplit_once('[')?.1)
}

/// As much of a link's text as an excerpt is sure to show.
pub(super) fn short_label(label: &str) -> String {
    label.chars().take(16).collect()
}

/// Finds the prose or page that a link such as `../setup.md` or `{% link a.md %}` names.
struct FileNames<'a> {
    files: &'a [SourceFile],
    by_path: HashMap<&'a Path, usize>,
    /// By each end of its path, with and without the extension. `None` where several share one.
    by_end: HashMap<&'a str, Option<usize>>,
}

impl<'a> FileNames<'a> {
    fn new(files: &'a [SourceFile]) -> Self {
        let mut names = Self { files, by_path: HashMap::default(), by_end: HashMap::default() };
        for (number, file) in files.iter().enumerate() {
            if !file.language.is_prose() && file.language != SourceLanguage::Html {
                continue;
            }
            names.by_path.insert(&file.path, number);
            let starts = file.label.match_indices('/').map(|(at, _)| at + 1).chain([0]);
            for end in starts.map(|start| &file.label[start..]) {
                for end in HashSet::from_iter([end, shape::stem(end)]) {
                    names.by_end.entry(end).and_modify(|file| *file = None).or_insert(Some(number));
                }
            }
        }
        names
    }

    fn named_by(&self, link: &str, form: MentionForm, from: &SourceFile) -> Option<usize> {
        let href = Href::split(link);
        let is_prose = SourceLanguage::of(href.path).is_some_and(SourceLanguage::is_prose);
        if !href.origin.is_empty() || !(is_prose || form == MentionForm::File) {
            return None;
        }
        let path = shape::decoded(href.path);
        // Zola writes `@/` for the folder of the content, and Docusaurus `@site/` for the project.
        let path = path.trim_start_matches("@site").trim_start_matches(['@', '/']);
        let mut beside = from.path.ancestors().skip(1).map(|folder| paths::join(folder, path));
        let found = beside.find_map(|path| self.by_path.get(path.as_path()).copied());
        found.or_else(|| {
            self.by_end.get(path).copied().flatten().filter(|_| form == MentionForm::File)
        })
    }
}
