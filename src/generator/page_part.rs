//! The text that one file gives to a page: all of it, or what an include selects.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::source_tree::text;
use crate::extract::markdown::{self, AnchorPattern, Dialect, FileUse, Form, Inclusion, Selection};
use crate::extract::{Parser, Role};
use crate::site::{FileId, Site};

pub(super) struct PagePart {
    pub file: FileId,
    /// The stretches of the file that are shown.
    pub spans: Vec<Range<usize>>,
    pub includes: Vec<IncludeDirective>,
    pub anchors: HashSet<String>,
    pub anchor_patterns: Vec<AnchorPattern>,
    pub has_generated_content: bool,
    shown: String,
    dialect: Dialect,
    /// Reading the labels takes a second parse of `shown`, which most parts never need.
    labels: OnceLock<PartLabels>,
}

pub(super) struct PartLabels {
    /// The labels that the part refers to and does not define.
    pub wanted: HashSet<String>,
    pub defined: HashSet<String>,
}

pub(super) struct IncludeDirective {
    pub path: String,
    pub form: Form,
    pub file_use: Option<FileUse>,
    pub inclusion: Inclusion,
}

/// Each part is parsed once, however many pages include it.
#[derive(Default)]
pub(super) struct PageParts(Mutex<HashMap<(FileId, Selection), Vec<PartInDialect>>>);

type PartInDialect = (Dialect, Arc<OnceLock<Arc<PagePart>>>);

impl PageParts {
    pub(super) fn get(
        &self,
        site: &Site,
        file: FileId,
        selection: &Selection,
        dialect: &Dialect,
    ) -> Arc<PagePart> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let readings = all.entry((file, selection.clone())).or_default();
        let index = readings.iter().position(|(known, _)| known == dialect).unwrap_or_else(|| {
            readings.push((*dialect, Arc::default()));
            readings.len() - 1
        });
        let cell = Arc::clone(&readings[index].1);
        drop(all);
        Arc::clone(cell.get_or_init(|| Arc::new(PagePart::read(site, file, selection, dialect))))
    }
}

impl PagePart {
    fn read(site: &Site, file: FileId, selection: &Selection, dialect: &Dialect) -> Self {
        let whole = text(site, file);
        let spans = selection.spans(&whole);
        let stretches = spans.iter().filter_map(|span| whole.get(span.clone()));
        let shown = Vec::from_iter(stretches).join("\n");
        let markdown = markdown::parse(&shown, dialect, Parser::Auto).unwrap_or_default();

        let includes = markdown.found.links.iter().filter(|link| link.role == Role::Include);
        let includes = includes.map(|link| IncludeDirective {
            path: link.href.to_string(),
            form: markdown.form(link),
            file_use: markdown.file_use(link),
            inclusion: markdown.inclusion(link),
        });
        let mut part = Self {
            file,
            spans,
            includes: includes.collect(),
            anchors: markdown.found.anchors.into_iter().map(String::from).collect(),
            anchor_patterns: markdown.anchor_patterns,
            has_generated_content: markdown.has_generated_content,
            shown: shown.clone(),
            dialect: *dialect,
            labels: OnceLock::new(),
        };
        if dialect.has_unknown_slugs {
            part.allow_other_slugs();
        }
        part
    }

    pub(super) fn labels(&self) -> &PartLabels {
        self.labels.get_or_init(|| {
            let labels = markdown::reference_labels(&self.shown, &self.dialect);
            PartLabels {
                wanted: labels.wanted.into_iter().map(|(label, _)| label).collect(),
                defined: labels.defined.into_iter().map(|(label, _)| label).collect(),
            }
        })
    }

    fn allow_other_slugs(&mut self) {
        for anchor in &self.anchors {
            // A function may spell other alphabets in Latin letters.
            self.has_generated_content |= !anchor.is_ascii();
            let words = anchor.trim_start_matches(|c: char| !c.is_alphabetic());
            if !words.is_empty() {
                self.anchor_patterns.push(AnchorPattern::EndsWithWords(words.to_owned()));
            }
        }
    }
}
