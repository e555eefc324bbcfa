//! The edits that a move needs, document by document.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::change::{After, Change, change};
use super::relocation::Relocation;
use crate::Error;
use crate::check::Check;
use crate::check::graph::{ScannedDocument, Uses};
use crate::links::{Document, LinkBase, LinkBases, LinkRequest, Loader, ParsedDocument, open};
use crate::model::place::Locator;
use crate::model::{Edit, Notice, Safety};
use crate::resolve::{Href, split_fragment};
use crate::site::{Buffer, FileId, segments};

#[derive(Default)]
pub(super) struct Rewrites {
    /// In the order of the files and of their text.
    pub edits: Vec<Edit>,
    pub left: Vec<Left>,
    pub refusals: Vec<Error>,
    pub notices: Vec<Notice>,
    /// Relative links in a moved file that only a build can judge.
    unjudged: usize,
}

/// Text that named a file and no longer does.
pub(super) struct Left {
    /// In the new deployment.
    pub file: FileId,
    /// Its rank among the file's hints and then its inert links.
    pub number: usize,
    pub target: String,
    pub suggestion: Option<String>,
}

pub(super) fn rewrites(
    before: &Check<'_>,
    relocation: &Relocation<'_>,
    safety: Safety,
) -> Result<Rewrites, Error> {
    let moved: HashSet<_> = relocation.moved_files().map(|(file, _)| file).collect();
    let reads_all = relocation.old.markdown.is_some() || relocation.moves_a_listing();
    let may_change = |node: &&ScannedDocument| {
        reads_all
            || node.document.file().is_none_or(|file| moved.contains(&file))
            || !node.loaders.is_empty()
            || node.edges.iter().any(|edge| moved.contains(&edge.file()))
    };
    let nodes: Vec<_> = before.graph.nodes().filter(may_change).collect();
    let moved_page = MovedPage::find(before, relocation, &moved);
    let each = nodes.par_iter().map_init(Buffer::default, |buffer, node| {
        let (old_loaders, new_loaders) = loader_pairs(node, relocation, moved_page.as_ref());
        let in_document =
            |opened: &ParsedDocument<'_>| in_document(opened, relocation, &new_loaders, safety);
        open(relocation.old, node.document, &old_loaders, buffer, in_document)
    });
    let mut all = Rewrites::default();
    for one in each.collect::<Vec<_>>() {
        let one = one.map_err(|failure| {
            Error::new(format!("{}: {}", failure.file().unwrap_or_default(), failure.message()))
        })?;
        all.edits.extend(one.edits);
        all.left.extend(one.left);
        all.refusals.extend(one.refusals);
        all.unjudged += one.unjudged;
    }
    // A file that has several URLs is read at each.
    all.edits.sort_by(|a, b| (&a.file.path, a.span.start).cmp(&(&b.file.path, b.span.start)));
    all.edits.dedup();
    if all.unjudged > 0 {
        all.notices.push(Notice::MoveLeftUnjudgedLinks { links: all.unjudged });
    }
    Ok(all)
}

/// A single page that moves to another folder, where its scripts' relative addresses then start.
struct MovedPage {
    old_folder: Vec<u8>,
    new_folder: Vec<u8>,
    scripts: HashSet<FileId>,
    /// The scripts of the pages that stay in its folder.
    scripts_of_others: HashSet<FileId>,
}

impl MovedPage {
    fn find(
        before: &Check<'_>,
        relocation: &Relocation<'_>,
        moved: &HashSet<FileId>,
    ) -> Option<Self> {
        let Relocation { old, new, .. } = relocation;
        let page = *moved.iter().next().filter(|&&file| moved.len() == 1 && old.is_page(file))?;
        let folder = Some(old.site().folder_of(page))
            .filter(|folder| relocation.moved_path(&folder.path).is_none())?;
        let scripts = |mut pending: Vec<FileId>| {
            let mut scripts = HashSet::default();
            while let Some(file) = pending.pop() {
                let edges = before.graph.node(file).into_iter().flat_map(|node| &node.edges);
                pending.extend(
                    edges
                        .filter(|edge| edge.is(Uses::SCRIPT))
                        .map(|edge| edge.file())
                        .filter(|&script| scripts.insert(script)),
                );
            }
            scripts
        };
        Some(Self {
            old_folder: folder.path.clone(),
            new_folder: new.site().folder_of(relocation.file(page)?).path.clone(),
            scripts: scripts(vec![page]),
            scripts_of_others: scripts(
                folder.files().filter(|&file| file != page && old.is_page(file)).collect(),
            ),
        })
    }
}

/// The document's loaders before the move, and at the same index what each becomes.
fn loader_pairs(
    node: &ScannedDocument,
    relocation: &Relocation<'_>,
    moved_page: Option<&MovedPage>,
) -> (Vec<Loader>, Vec<Loader>) {
    let mut pairs = Vec::new();
    for loader in &node.loaders {
        let address =
            relocation.moved_path(&loader.address).unwrap_or_else(|| loader.address.clone());
        let moved = Loader {
            address,
            page: loader.page.and_then(|page| relocation.file(page)),
            ..loader.clone()
        };
        let script = node.document.file().filter(|_| loader.page.is_none());
        match moved_page.zip(script).filter(|(page, script)| {
            page.old_folder == loader.address && page.scripts.contains(script)
        }) {
            Some((page, script)) => {
                pairs.push((
                    loader.clone(),
                    Loader { address: page.new_folder.clone(), ..loader.clone() },
                ));
                pairs.extend(
                    page.scripts_of_others.contains(&script).then(|| (loader.clone(), moved)),
                );
            }
            None => pairs.push((loader.clone(), moved)),
        }
    }
    pairs.into_iter().unzip()
}

fn in_document(
    opened: &ParsedDocument<'_>,
    relocation: &Relocation<'_>,
    new_loaders: &[Loader],
    safety: Safety,
) -> Rewrites {
    let Relocation { old, new, .. } = relocation;
    let new_file = opened.document.file().and_then(|file| relocation.file(file));
    let after = match (opened.document, new_file, opened.rules()) {
        (Document::File(_, format), Some(file), _) => {
            LinkBases::of_file(new, (file, format), opened.found, opened.encoding, new_loaders)
        }
        (.., Some(rules)) => LinkBases::of_rules(&new.own, rules),
        _ => return Rewrites::default(),
    };
    let (found, mut rewrites) = (opened.found, Rewrites::default());
    let (mut known, mut content) = (HashMap::default(), None);
    let certain = found.links.iter().chain(&found.ignored).map(|link| (link, None));
    for (link, uncertain_number) in
        certain.chain(found.hints.iter().chain(&found.inert).zip((0..).map(Some)))
    {
        let (href, fragment) = split_fragment(&link.href);
        if href.is_empty() && found.base.is_none() {
            continue;
        }
        let (from_before, from_after) = (opened.bases.of(link), after.of(link));
        let is_hint = uncertain_number.is_some_and(|number| number < found.hints.len());
        let files = opened.document.file().zip(new_file);
        let from_one_page = |(number, from): (usize, &LinkBase<'_>)| {
            let after = match (opened.markdown, files) {
                (Some(markdown), Some((old_file, file))) => After::Rendered {
                    markdown,
                    link,
                    page: relocation.file(from.page?)?,
                    file,
                    old_file,
                },
                _ => After::Fixed(from_after.get(number)?),
            };
            change(relocation, &LinkRequest { href, role: link.role, is_hint, from }, &after)
        };
        let work_out = || match (from_before, files) {
            ([], Some(files)) => climbing_out(relocation, files, href),
            _ => agreed(from_before.iter().enumerate().filter_map(from_one_page)),
        };
        let change = match opened.bases.shared() {
            Some(_) => known.entry((href, link.role, is_hint)).or_insert_with(work_out).clone(),
            None => work_out(),
        };
        match (change, uncertain_number.zip(new_file)) {
            (Change::Keep, _) => {}
            (Change::Impossible, _) if from_before.is_empty() => rewrites.unjudged += 1,
            (Change::Write(href), uncertain) if uncertain.is_none() || safety > Safety::Safe => {
                let file = content.get_or_insert_with(|| opened.content(true)).clone();
                rewrites.edits.push(Edit {
                    file,
                    span: link.span.clone(),
                    syntax: link.syntax,
                    old: link.href.to_string(),
                    new: href + fragment,
                });
            }
            (change, Some((number, file))) => {
                let target = from_before
                    .first()
                    .and_then(|from| from.base.resolve(href).label())
                    .unwrap_or_default();
                let suggestion =
                    if let Change::Write(href) = change { Some(href + fragment) } else { None };
                rewrites.left.push(Left { file, number, target, suggestion });
            }
            (_, None) => {
                let line = Locator::new(opened.text).position(link.span.start).line;
                let cause = format_args!(
                    "line {line}: no link can stand for `{}` after the move; nothing is moved",
                    link.href
                );
                if rewrites.refusals.is_empty() {
                    rewrites.refusals.push(Error::in_file(
                        &old.site().root().join(opened.document.label(old)),
                        cause,
                    ));
                }
            }
        }
    }
    rewrites
}

/// For a link in Markdown that has no viewpoint. One such as `../../issues` leaves the repository on purpose.
fn climbing_out(relocation: &Relocation<'_>, (old, new): (FileId, FileId), href: &str) -> Change {
    let [old_folder, new_folder] =
        [relocation.old.site().folder_of(old), relocation.new.site().folder_of(new)]
            .map(|folder| &folder.path);
    if old_folder == new_folder
        || href.is_empty()
        || !Href::split(href).is_path_relative()
        || relocation.old.markdown.is_none()
    {
        return Change::Keep;
    }
    match href
        .strip_prefix(&"../".repeat(segments(old_folder).count()))
        .filter(|rest| rest.starts_with("../"))
    {
        Some(outside) => Change::Write("../".repeat(segments(new_folder).count()) + outside),
        None => Change::Impossible,
    }
}

/// The one change that is right from every page that uses the link.
fn agreed(mut changes: impl Iterator<Item = Change>) -> Change {
    match changes.next() {
        Some(first) if changes.all(|other| other == first) => first,
        Some(_) => Change::Impossible,
        None => Change::Keep,
    }
}
