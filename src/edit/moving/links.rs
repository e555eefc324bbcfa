//! The edits that a move needs, document by document.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::change::{LinkChange, NewBase, link_change};
use super::leftovers::{Leftover, possible_links};
use super::loaders::{LoaderPairs, MovedPage};
use super::refusal;
use super::relocation::Relocation;
use crate::Error;
use crate::check::Check;
use crate::check::graph::ScannedDocument;
use crate::extract::{Link, Role};
use crate::links::{Document, LinkBase, LinkBases, LinkRequest, Loader, ParsedDocument, open};
use crate::model::place::Locator;
use crate::model::{Content, Edit, Safety};
use crate::resolve::{Href, split_fragment};
use crate::site::{Buffer, FileId, segments};

#[derive(Default)]
pub(super) struct Rewrites {
    /// In the order of the files and of their text. A file with several URLs has each edit several times.
    pub edits: Vec<Edit>,
    pub leftovers: Vec<Leftover>,
    /// About the first link that no text can stand for after the move.
    pub refusal: Option<Error>,
    /// How many relative links in moved files only a build can judge.
    pub unjudged: usize,
}

impl Rewrites {
    pub(super) fn count_links(&self) -> usize {
        self.edits.chunk_by(|a, b| a == b).count()
    }
}

pub(super) fn rewrites(
    before: &Check<'_>,
    relocation: &Relocation<'_>,
    safety: Safety,
) -> Result<Rewrites, Error> {
    let moved: HashSet<_> = relocation.moved_files().map(|(file, _)| file).collect();
    // The graph's edges show neither a renderer's routes, nor links to a folder's listing.
    let reads_all = relocation.old.markdown.is_some() || relocation.moves_a_listing();
    let nodes: Vec<_> =
        before.graph.nodes().filter(|node| reads_all || may_change(node, &moved)).collect();
    let moved_page = MovedPage::find(before, relocation);
    let by_document = nodes.par_iter().map_init(Buffer::default, |buffer, node| {
        let loaders = LoaderPairs::of(node, relocation, moved_page.as_ref());
        open(relocation.old, node.document, &loaders.old, buffer, |document| {
            let rewriter = DocumentRewriter::new(document, relocation, &loaders.new, safety);
            rewriter.map(DocumentRewriter::run).unwrap_or_default()
        })
    });
    let mut all = Rewrites::default();
    for of_document in by_document.collect::<Vec<_>>() {
        let of_document = of_document.map_err(|failure| {
            Error::new(format!("{}: {}", failure.file().unwrap_or_default(), failure.message()))
        })?;
        all.edits.extend(of_document.edits);
        all.leftovers.extend(of_document.leftovers);
        all.refusal = all.refusal.or(of_document.refusal);
        all.unjudged += of_document.unjudged;
    }
    all.edits.sort_by(|a, b| (&a.file.path, a.span.start).cmp(&(&b.file.path, b.span.start)));
    Ok(all)
}

/// False if the document neither moves nor leads to anything that does.
fn may_change(node: &ScannedDocument, moved: &HashSet<FileId>) -> bool {
    node.document.file().is_none_or(|file| moved.contains(&file))
        || !node.loaders.is_empty()
        || node.edges.iter().any(|edge| moved.contains(&edge.file()))
}

/// Works out the rewrites of one document.
struct DocumentRewriter<'a> {
    document: &'a ParsedDocument<'a>,
    relocation: &'a Relocation<'a>,
    safety: Safety,
    /// The document's file in the old and in the new deployment. A host's rule file has neither.
    files: Option<(FileId, FileId)>,
    new_bases: LinkBases<'a>,
    /// By a link's text, its role and whether it is a hint. Only used where all links share a base.
    known_changes: HashMap<(&'a str, Role, bool), LinkChange>,
    /// The document's digest costs time, so it is taken at the first edit.
    content: Option<Content>,
    rewrites: Rewrites,
}

impl<'a> DocumentRewriter<'a> {
    fn new(
        document: &'a ParsedDocument<'a>,
        relocation: &'a Relocation<'a>,
        new_loaders: &'a [Loader],
        safety: Safety,
    ) -> Option<Self> {
        let new = relocation.new;
        let (files, new_bases) = match document.document {
            Document::File(old_file, format) => {
                let file = relocation.new_file(old_file)?;
                let ParsedDocument { found, encoding, .. } = document;
                let bases = LinkBases::of_file(new, (file, format), found, encoding, new_loaders);
                (Some((old_file, file)), bases)
            }
            Document::Rules(_) => (None, LinkBases::of_rules(&new.own, document.rules()?)),
        };
        Some(Self {
            document,
            relocation,
            safety,
            files,
            new_bases,
            known_changes: HashMap::default(),
            content: None,
            rewrites: Rewrites::default(),
        })
    }

    fn run(mut self) -> Rewrites {
        let found = self.document.found;
        for link in found.links.iter().chain(&found.ignored) {
            match self.change_of(link, false) {
                LinkChange::Keep => {}
                LinkChange::Write(href) => self.add_edit(link, href),
                LinkChange::Unjudged => self.rewrites.unjudged += 1,
                LinkChange::Impossible => self.refuse(link),
            }
        }
        for (number, link) in possible_links(self.document).enumerate() {
            match self.change_of(link, number < found.hints.len()) {
                LinkChange::Keep => {}
                LinkChange::Write(href) if self.safety > Safety::Safe => self.add_edit(link, href),
                LinkChange::Write(href) => self.leave(link, number, Some(href)),
                LinkChange::Unjudged => self.rewrites.unjudged += 1,
                LinkChange::Impossible => self.leave(link, number, None),
            }
        }
        self.rewrites
    }

    fn change_of(&mut self, link: &'a Link<'a>, is_hint: bool) -> LinkChange {
        let href = split_fragment(&link.href).0;
        if href.is_empty() && self.document.found.base.is_none() {
            return LinkChange::Keep;
        }
        let key = (href, link.role, is_hint);
        if let Some(known) = self.known_changes.get(&key) {
            return known.clone();
        }
        let change = self.work_out_change(link, href, is_hint);
        if self.document.bases.shared().is_some() {
            self.known_changes.insert(key, change.clone());
        }
        change
    }

    /// The one change that is right from every page that uses the link.
    fn work_out_change(&self, link: &Link<'_>, href: &str, is_hint: bool) -> LinkChange {
        let old_bases = self.document.bases.of(link);
        if let ([], Some(files)) = (old_bases, self.files) {
            return change_without_base(self.relocation, files, href);
        }
        let mut changes = old_bases.iter().enumerate().filter_map(|(number, from)| {
            let request = LinkRequest { href, role: link.role, is_hint, from };
            link_change(self.relocation, &request, &self.new_base(link, number, from)?)
        });
        match changes.next() {
            Some(first) if changes.all(|other| other == first) => first,
            Some(_) => LinkChange::Impossible,
            None => LinkChange::Keep,
        }
    }

    /// What the link's base with this `number` becomes.
    fn new_base<'s>(
        &'s self,
        link: &'s Link<'s>,
        number: usize,
        old_base: &LinkBase<'_>,
    ) -> Option<NewBase<'s>> {
        match (self.document.markdown, self.files) {
            (Some(markdown), Some((old_file, file))) => {
                let page = self.relocation.new_file(old_base.page?)?;
                Some(NewBase::Rendered { markdown, link, page, file, old_file })
            }
            _ => Some(NewBase::Fixed(self.new_bases.of(link).get(number)?)),
        }
    }

    fn add_edit(&mut self, link: &Link<'_>, href: String) {
        let file = self.content.get_or_insert_with(|| self.document.content(true)).clone();
        self.rewrites.edits.push(Edit {
            file,
            span: link.span.clone(),
            syntax: link.syntax,
            old: link.href.to_string(),
            new: href + split_fragment(&link.href).1,
        });
    }

    fn leave(&mut self, link: &Link<'_>, number: usize, new_href: Option<String>) {
        let Some((_, file)) = self.files else { return };
        let (href, fragment) = split_fragment(&link.href);
        let old_base = self.document.bases.of(link).first();
        let target = old_base.and_then(|from| from.base.resolve(href).label()).unwrap_or_default();
        let suggestion = new_href.map(|href| href + fragment);
        self.rewrites.leftovers.push(Leftover { file, number, target, suggestion });
    }

    fn refuse(&mut self, link: &Link<'_>) {
        if self.rewrites.refusal.is_some() {
            return;
        }
        let old = self.relocation.old;
        let line = Locator::new(self.document.text).position(link.span.start).line;
        self.rewrites.refusal = Some(refusal(
            &old.site().root().join(self.document.document.label(old)),
            format_args!("line {line}: no link can stand for `{}` after the move", link.href),
        ));
    }
}

/// For a link in Markdown that no server here answers. One such as `../../issues` leaves the
/// repository on purpose, and must climb just as far out of it after the move.
fn change_without_base(
    relocation: &Relocation<'_>,
    (old_file, new_file): (FileId, FileId),
    href: &str,
) -> LinkChange {
    let old_folder = &relocation.old.site().folder_of(old_file).path;
    let new_folder = &relocation.new.site().folder_of(new_file).path;
    if old_folder == new_folder
        || href.is_empty()
        || !Href::split(href).is_path_relative()
        || relocation.old.markdown.is_none()
    {
        return LinkChange::Keep;
    }
    match href.strip_prefix(&"../".repeat(segments(old_folder).count())) {
        Some(outside) if outside.starts_with("../") => {
            LinkChange::Write("../".repeat(segments(new_folder).count()) + outside)
        }
        _ => LinkChange::Unjudged,
    }
}
