//! The edits that a move needs, document by document.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::change::{
    LinkChange, LinkStyle, MovedFile, NewBase, RenderedLink, change_below_unknown_prefix,
    link_change,
};
use super::leftovers::{Leftover, LeftoverLink, possible_links};
use super::loaders::{LoaderPairs, MovedPage};
use super::refusal;
use super::relocation::Relocation;
use super::spellings::{EarlierSpellings, Respelling};
use super::unjudged::change_without_base;
use crate::Error;
use crate::check::Check;
use crate::check::graph::ScannedDocument;
use crate::extract::{Link, Role};
use crate::generator::UNDER_UNKNOWN_PREFIX;
use crate::links::{Document, LinkBase, LinkBases, LinkRequest, Loader, ParsedDocument, open};
use crate::model::place::Locator;
use crate::model::{Edit, Safety, ScannedFile};
use crate::resolve::{Href, split_fragment};
use crate::site::{Buffer, FileId};

/// How a move chooses and spells the links that it rewrites.
pub(super) struct RewritePolicy {
    /// If it allows guesses, text that only may be a link is rewritten too.
    pub safety: Safety,
    pub earlier: EarlierSpellings,
}

#[derive(Default)]
pub(super) struct Rewrites {
    /// In the order of the files and of their text. A file with several URLs has each edit several times.
    pub edits: Vec<Edit>,
    pub respellings: Vec<Respelling>,
    pub leftovers: Vec<Leftover>,
    /// About the first link that no text can stand for after the move.
    pub refusal: Option<Error>,
    /// The file and line of each relative link in what moves that only a build can judge.
    pub unjudged: Vec<String>,
    /// The file and rank of each link that may be broken until a translation is moved too.
    pub awaiting: Vec<(String, usize)>,
}

impl Rewrites {
    pub(super) fn count_links(&self) -> usize {
        self.edits.chunk_by(|a, b| a == b).count()
    }

    pub(super) fn merged(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.edits.extend(part.edits);
            all.respellings.extend(part.respellings);
            all.leftovers.extend(part.leftovers);
            all.refusal = all.refusal.or(part.refusal);
            all.unjudged.extend(part.unjudged);
            all.awaiting.extend(part.awaiting);
        }
        all.edits.sort_by(|a, b| (&a.file.path, a.span.start).cmp(&(&b.file.path, b.span.start)));
        all
    }
}

pub(super) fn rewrites(
    before: &Check<'_>,
    relocation: &Relocation<'_>,
    policy: &RewritePolicy,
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
            let rewriter = DocumentRewriter::new(document, relocation, &loaders.new, policy);
            rewriter.map(DocumentRewriter::run).unwrap_or_default()
        })
    });
    let by_document: Result<Vec<_>, _> = by_document.collect::<Vec<_>>().into_iter().collect();
    by_document.map(Rewrites::merged).map_err(|failure| {
        Error::new(format!("{}: {}", failure.file().unwrap_or_default(), failure.message()))
    })
}

/// False if the document neither moves nor leads to anything that does.
fn may_change(node: &ScannedDocument, moved: &HashSet<FileId>) -> bool {
    node.document.file().is_none_or(|file| moved.contains(&file))
        || !node.loaders.is_empty()
        || node.edges.iter().any(|edge| moved.contains(&edge.file()))
}

/// True if most of the links that could begin with `./` do.
fn prefers_dot(links: &[Link<'_>]) -> bool {
    let could_have_dot = links.iter().filter(|link| {
        let href = Href::split(&link.href);
        let is_free = link.role != Role::Import && link.role != Role::Include;
        is_free && href.is_path_relative() && !href.path.is_empty() && !href.path.starts_with("..")
    });
    let (dotted, plain): (Vec<_>, Vec<_>) =
        could_have_dot.partition(|it| it.href.starts_with("./"));
    dotted.len() > plain.len()
}

/// Works out the rewrites of one document.
struct DocumentRewriter<'a> {
    document: &'a ParsedDocument<'a>,
    relocation: &'a Relocation<'a>,
    policy: &'a RewritePolicy,
    /// A host's rule file has none.
    file: Option<MovedFile>,
    new_label: String,
    new_bases: LinkBases<'a>,
    /// For a generator's config, its links in the moved site.
    new_config_links: Option<Vec<Link<'a>>>,
    prefers_dot: bool,
    /// By a link's text, its role and whether it is a hint. Only used where all links share a base.
    known_changes: HashMap<(&'a str, Role, bool), LinkChange>,
    /// The document's digest costs time, so it is taken at the first edit.
    content: Option<ScannedFile>,
    rewrites: Rewrites,
}

/// A link with its rank among the document's links, which are followed by its possible links.
#[derive(Clone, Copy)]
struct NumberedLink<'a> {
    link: &'a Link<'a>,
    number: usize,
    is_hint: bool,
}

impl<'a> DocumentRewriter<'a> {
    fn new(
        document: &'a ParsedDocument<'a>,
        relocation: &'a Relocation<'a>,
        new_loaders: &'a [Loader],
        policy: &'a RewritePolicy,
    ) -> Option<Self> {
        let Relocation { old, new, .. } = relocation;
        let mut file = None;
        let mut new_config_links = None;
        let new_bases = match document.document {
            Document::File(old_file, format) => {
                let new_file = relocation.new_file(old_file)?;
                file = Some(MovedFile { old: old_file, new: new_file });
                if old.is_generator_config(old_file) && document.markdown.is_none() {
                    let links = new.markdown.as_ref()?.config_links(&new.own, new_file);
                    let (bases, links) = LinkBases::of_config(links);
                    new_config_links = Some(links);
                    bases
                } else {
                    let ParsedDocument { found, encoding, .. } = document;
                    LinkBases::of_file(new, (new_file, format), found, encoding, new_loaders)
                }
            }
            Document::Rules(_) => LinkBases::of_rules(&new.own, document.rules()?),
        };
        Some(Self {
            document,
            relocation,
            policy,
            file,
            new_label: file.map_or_else(|| document.document.label(old), |it| new.label(it.new)),
            new_bases,
            new_config_links,
            prefers_dot: prefers_dot(&document.found.links),
            known_changes: HashMap::default(),
            content: None,
            rewrites: Rewrites::default(),
        })
    }

    fn run(mut self) -> Rewrites {
        let found = self.document.found;
        for (number, link) in found.links.iter().chain(&found.ignored).enumerate() {
            let numbered = NumberedLink { link, number, is_hint: false };
            match self.change_of(numbered) {
                LinkChange::Keep => {}
                LinkChange::Write(href) => self.add_edit(numbered, href),
                LinkChange::Unjudged => self.name_unjudged(&link.span),
                LinkChange::LosesFolder => self.leave(link, LeftoverLink::Link(number), None),
                LinkChange::AwaitsTranslation => {
                    self.rewrites.awaiting.push((self.new_label.clone(), number));
                }
                LinkChange::Impossible => self.refuse(link),
            }
        }
        let link_count = found.links.len() + found.ignored.len();
        for (rank, link) in possible_links(self.document).enumerate() {
            let is_hint = rank < found.hints.len();
            let numbered = NumberedLink { link, number: link_count + rank, is_hint };
            let which = LeftoverLink::Possible(rank);
            match self.change_of(numbered) {
                LinkChange::Keep | LinkChange::AwaitsTranslation => {}
                LinkChange::Write(href) if self.policy.safety > Safety::Safe => {
                    self.add_edit(numbered, href);
                }
                LinkChange::Write(href) => self.leave(link, which, Some(href)),
                LinkChange::Unjudged => self.name_unjudged(&link.span),
                LinkChange::LosesFolder | LinkChange::Impossible => self.leave(link, which, None),
            }
        }
        self.rewrites
    }

    fn earlier_text(&self, numbered: NumberedLink<'_>) -> Option<&'a str> {
        let href = split_fragment(&numbered.link.href).0;
        self.policy.earlier.of(&self.new_label, numbered.number, href)
    }

    fn change_of(&mut self, numbered: NumberedLink<'a>) -> LinkChange {
        let NumberedLink { link, is_hint, .. } = numbered;
        let (href, fragment) = split_fragment(&link.href);
        if href.is_empty() && self.document.found.base.is_none() {
            return LinkChange::Keep;
        }
        let style = LinkStyle {
            earlier_text: self.earlier_text(numbered),
            prefers_dot: self.prefers_dot,
            has_fragment: !fragment.is_empty(),
        };
        if self.document.bases.shared().is_none() || style.earlier_text.is_some() {
            return self.work_out_change(numbered, href, style);
        }
        let key = (href, link.role, is_hint);
        if let Some(known) = self.known_changes.get(&key) {
            return known.clone();
        }
        let change = self.work_out_change(numbered, href, style);
        self.known_changes.insert(key, change.clone());
        change
    }

    /// The one change that is right from every page that uses the link.
    fn work_out_change(
        &self,
        numbered: NumberedLink<'a>,
        href: &str,
        style: LinkStyle<'_>,
    ) -> LinkChange {
        let NumberedLink { link, is_hint, .. } = numbered;
        let old_bases = self.document.bases.of(link);
        if old_bases.is_empty() {
            return self.change_of_unanswered(link, href, style);
        }
        let mut changes = old_bases.iter().enumerate().filter_map(|(base_number, from)| {
            let request = LinkRequest { href, role: link.role, is_hint, from };
            let new_base = self.new_base(numbered, base_number, from)?;
            link_change(self.relocation, &request, &new_base, style)
        });
        match changes.next() {
            Some(first) if changes.all(|other| other == first) => first,
            Some(_) => LinkChange::Impossible,
            None => LinkChange::Keep,
        }
    }

    fn change_of_unanswered(
        &self,
        link: &Link<'_>,
        href: &str,
        style: LinkStyle<'_>,
    ) -> LinkChange {
        let Some((markdown, file)) = self.document.markdown.zip(self.file) else {
            return LinkChange::Keep;
        };
        let rendered = RenderedLink { markdown, link, page: file, file };
        let unchecked = self.document.bases.unchecked.iter().find(|(span, _)| *span == link.span);
        if unchecked.is_some_and(|&(_, reason)| reason == UNDER_UNKNOWN_PREFIX)
            && let Some(change) =
                change_below_unknown_prefix(self.relocation, rendered, href, style)
        {
            return change;
        }
        match (
            change_without_base(self.relocation, &rendered, href, unchecked.is_some()),
            style.earlier_text,
        ) {
            (LinkChange::Write(text), Some(earlier))
                if earlier.trim_start_matches("./") == text.trim_start_matches("./") =>
            {
                LinkChange::Write(earlier.to_owned())
            }
            (change, _) => change,
        }
    }

    /// What the link's base with this `base_number` becomes.
    fn new_base<'s>(
        &'s self,
        numbered: NumberedLink<'a>,
        base_number: usize,
        old_base: &LinkBase<'_>,
    ) -> Option<NewBase<'s>> {
        let link = numbered.link;
        if let Some(new_links) = &self.new_config_links {
            // Edits shift the links' places, and keep their order.
            let is_same_list = new_links.len() == self.document.found.links.len();
            let new_link = new_links.get(numbered.number).filter(|_| is_same_list);
            return Some(NewBase::InConfig(new_link.and_then(|it| self.new_bases.of(it).first())));
        }
        match (self.document.markdown, self.file) {
            (Some(markdown), Some(file)) => {
                let old = old_base.page?;
                let page = MovedFile { old, new: self.relocation.new_file(old)? };
                Some(NewBase::Rendered(RenderedLink { markdown, link, page, file }))
            }
            _ => Some(NewBase::Fixed(self.new_bases.of(link).get(base_number)?)),
        }
    }

    fn add_edit(&mut self, numbered: NumberedLink<'_>, href: String) {
        let NumberedLink { link, number, .. } = numbered;
        let (old_href, fragment) = split_fragment(&link.href);
        let file = self.content.get_or_insert_with(|| self.document.content(true)).clone();
        self.rewrites.edits.push(Edit {
            file,
            span: link.span.clone(),
            syntax: link.syntax,
            old: link.href.to_string(),
            new: [&href, fragment].concat(),
            restores_text: self.earlier_text(numbered) == Some(href.as_str()),
        });
        let file = self.document.document.label(self.relocation.old);
        let respelling = Respelling { file, number, old: old_href.to_owned(), new: href };
        self.rewrites.respellings.push(respelling);
    }

    fn leave(&mut self, link: &Link<'_>, which: LeftoverLink, new_href: Option<String>) {
        let Some(MovedFile { new: file, .. }) = self.file else { return };
        let (href, fragment) = split_fragment(&link.href);
        let old_base = self.document.bases.of(link).first();
        let target = old_base.and_then(|from| from.base.resolve(href).label()).unwrap_or_default();
        let suggestion = new_href.map(|href| href + fragment);
        self.rewrites.leftovers.push(Leftover { file, link: which, target, suggestion });
    }

    fn line_of(&self, span: &Range<usize>) -> usize {
        Locator::new(self.document.text).position(span.start).line
    }

    fn name_unjudged(&mut self, span: &Range<usize>) {
        self.rewrites.unjudged.push(format!("{}:{}", self.new_label, self.line_of(span)));
    }

    fn refuse(&mut self, link: &Link<'_>) {
        if self.rewrites.refusal.is_some() {
            return;
        }
        let old = self.relocation.old;
        let line = self.line_of(&link.span);
        self.rewrites.refusal = Some(refusal(
            &old.site().root().join(self.document.document.label(old)),
            format_args!("line {line}: no link can stand for `{}` after the move", link.href),
        ));
    }
}
