//! For each link, the text that leads to the same content after a move.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::relocation::Relocation;
use crate::Error;
use crate::check::{Check, Placed};
use crate::diagnose::respell;
use crate::extract::{Link, Role};
use crate::graph::{
    Ask, Document, Loader, Lookup, Node, Opened, Uses, Viewpoint, Viewpoints, look_up, open,
};
use crate::host::Answer;
use crate::model::place::Locator;
use crate::model::wording::count;
use crate::model::{Edit, Safety};
use crate::project::Deployment;
use crate::resolve::{Href, Imported, Route, Target, addresses_like, is_bare, split_fragment};
use crate::site::{FileId, segments};

#[derive(Default)]
pub(super) struct Rewrites {
    /// In the order of the files and of their text.
    pub edits: Vec<Edit>,
    pub left: Vec<Left>,
    pub refusals: Vec<Error>,
    pub notices: Vec<String>,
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

#[derive(Clone, PartialEq, Eq)]
enum Change {
    Keep,
    /// Without the fragment.
    Write(String),
    Impossible,
}

pub(super) fn rewrites(
    before: &Check<'_>,
    relocation: &Relocation<'_>,
    safety: Safety,
) -> Result<Rewrites, Error> {
    let moved: HashSet<_> = relocation.moved_files().map(|(file, _)| file).collect();
    let reads_all = relocation.old.markdown.is_some() || relocation.moves_a_listing();
    let may_change = |node: &&Node<Placed>| {
        reads_all
            || node.document.file().is_none_or(|file| moved.contains(&file))
            || !node.loaders.is_empty()
            || node.edges.iter().any(|edge| moved.contains(&edge.file()))
    };
    let nodes: Vec<_> = before.graph.nodes().filter(may_change).collect();
    let moved_page = MovedPage::find(before, relocation, &moved);
    let each = nodes.par_iter().map_init(Vec::new, |buffer, node| {
        let (old_loaders, new_loaders) = loader_pairs(node, relocation, moved_page.as_ref());
        let in_document =
            |opened: &Opened<'_>| in_document(opened, relocation, &new_loaders, safety);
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
        all.notices.push(format!(
            "left {} in what was moved, which only a build can judge",
            count(all.unjudged, "relative link")
        ));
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
    node: &Node<Placed>,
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
    opened: &Opened<'_>,
    relocation: &Relocation<'_>,
    new_loaders: &[Loader],
    safety: Safety,
) -> Rewrites {
    let Relocation { old, new, .. } = relocation;
    let new_file = opened.document.file().and_then(|file| relocation.file(file));
    let after = match (opened.document, new_file, opened.markdown, opened.rules()) {
        (_, Some(file), Some(markdown), _) => {
            Viewpoints::of_markdown(new, file, markdown, new_loaders)
        }
        (Document::File(_, format), Some(file), ..) => {
            Viewpoints::of_file(new, (file, format), opened.found, opened.encoding, new_loaders)
        }
        (.., Some(rules)) => Viewpoints::of_rules(&new.own, rules),
        _ => return Rewrites::default(),
    };
    let (found, mut rewrites) = (opened.found, Rewrites::default());
    let (mut known, mut content) = (HashMap::default(), None);
    let certain = found.links.iter().chain(&found.ignored).map(|link| (link, None));
    for (link, uncertain_number) in
        certain.chain(found.hints.iter().chain(&found.inert).zip((0..).map(Some)))
    {
        let (href, fragment) = split_fragment(&link.href);
        let (from_before, from_after) = (opened.viewpoints.of(link), after.of(link));
        let is_hint = uncertain_number.is_some_and(|number| number < found.hints.len());
        let work_out = || match (from_before, opened.document.file().zip(new_file)) {
            ([], Some(files)) => climbing_out(relocation, files, href),
            _ => change_for_all(relocation, link, is_hint, from_before, from_after),
        };
        let change = match opened.viewpoints.shared() {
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
fn change_for_all(
    relocation: &Relocation<'_>,
    link: &Link<'_>,
    is_hint: bool,
    before: &[Viewpoint<'_>],
    after: &[Viewpoint<'_>],
) -> Change {
    let ask = |from| Ask { href: split_fragment(&link.href).0, role: link.role, is_hint, from };
    let mut changes = before
        .iter()
        .zip(after)
        .filter_map(|(before, after)| change(relocation, &ask(before), &ask(after)));
    match changes.next() {
        _ if before.len() != after.len() && !is_hint => Change::Impossible,
        Some(first) if changes.all(|other| other == first) => first,
        Some(_) => Change::Impossible,
        None => Change::Keep,
    }
}

/// `None` for a hint that named no file.
fn change(relocation: &Relocation<'_>, before: &Ask<'_>, after: &Ask<'_>) -> Option<Change> {
    let Relocation { old, new, .. } = relocation;
    let lookup = look_up(old, before);
    let is_same_page = Href::split(before.href).path.is_empty() && !before.from.has_base_element;
    let (Target::Own(url_path), false, Imported::AsWritten | Imported::Prefixed { .. }) =
        (&lookup.target, is_same_page, &lookup.import)
    else {
        return Some(Change::Keep);
    };
    let unchanged = look_up(new, after);
    let Some(file) = file_of(old, &lookup, before.role) else {
        // It was broken, or led to no file. It keeps its address, unless that is a moved folder's.
        let is_listing = lookup
            .response
            .as_ref()
            .is_some_and(|response| response.answer.works() && response.answer.file().is_none());
        let moved =
            lookup.site_path().filter(|_| is_listing).and_then(|path| relocation.moved_path(path));
        let url_path =
            moved.map_or(url_path.clone(), |path| lookup.server.base_url.url_path(&path));
        let is_kept = matches!(&unchanged.target, Target::Own(path) if *path == url_path);
        return (!before.is_hint).then(|| {
            if is_kept {
                Change::Keep
            } else {
                written(after, &unchanged, &url_path).map_or(Change::Impossible, Change::Write)
            }
        });
    };
    let wanted = relocation.file(file);
    let arrives = |lookup: &Lookup<'_>| file_of(new, lookup, after.role) == wanted;
    if arrives(&unchanged) {
        return Some(Change::Keep);
    }
    let (server, new_server) = (lookup.server, after.from.server);
    let file_paths =
        server.own_number(file).zip(wanted.and_then(|file| new_server.own_number(file)));
    let addresses = file_paths.zip(lookup.site_path()).map(|((old, new), asked)| {
        addresses_like(asked, &server.site.path(old), &new_server.site.path(new))
    });
    let url_paths =
        addresses.into_iter().flatten().map(|address| new_server.base_url.url_path(&address));
    let mut hrefs = [url_path.clone()]
        .into_iter()
        .chain(url_paths)
        .filter_map(|url_path| written(after, &unchanged, &url_path));
    Some(
        hrefs
            .find(|href| arrives(&look_up(new, &Ask { href, ..*after })))
            .map_or(Change::Impossible, Change::Write),
    )
}

/// The file that the link shows. A page that a rewrite gives for many addresses is not the link's own.
fn file_of(deployment: &Deployment, lookup: &Lookup<'_>, role: Role) -> Option<FileId> {
    let is_shell = lookup
        .response
        .as_ref()
        .is_some_and(|response| matches!(response.answer, Answer::Shell(_)));
    lookup.destination(deployment, role).file().filter(|_| !is_shell)
}

/// The link in its own style, leading to `url_path`.
fn written(ask: &Ask<'_>, lookup: &Lookup<'_>, url_path: &[u8]) -> Option<String> {
    if matches!(lookup.import, Imported::Prefixed { .. }) {
        return respell(ask, lookup, lookup.server.base_url.site_path(url_path)?, Route::Shortest);
    }
    let href = ask.from.base.respell(ask.href, url_path, Route::Shortest);
    Some(if ask.role == Role::Import && is_bare(&href) { format!("./{href}") } else { href })
}
