//! What a fragment that finds no anchor may have meant.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::respell::respell;
use super::spelling::near_spellings;
use super::{Diagnoser, Fault, guess};
use crate::Rule;
use crate::generator::FragmentCheck;
use crate::links::{
    AnchorIndex, AnchorPresence, AnchorRef, Destination, Document, LinkRequest, look_up, open,
};
use crate::model::{AnchorClue, Clue, Diagnosis, Problem, Safety, Suggestion};
use crate::project::Deployment;
use crate::resolve::{Fragment, Route, spell_like, without_directive};
use crate::site::{Buffer, FileId, Format, fold};

/// Each missing fragment is compared with every heading, so larger pages get no such guess.
const COMPARED_HEADINGS: usize = 2_000;

/// A page's anchors as text. Only pages that a missing fragment points at are read for them.
pub(crate) struct AnchorNames {
    sorted: Vec<String>,
    by_folded: HashMap<Vec<u8>, Vec<usize>>,
    /// The page has a script, which could draw more.
    has_script: bool,
    /// The letters and digits of each name.
    letters: OnceLock<Vec<String>>,
}

impl AnchorNames {
    pub(crate) fn new(mut names: Vec<String>) -> Self {
        names.sort_unstable();
        names.dedup();
        let mut by_folded: HashMap<_, Vec<_>> = HashMap::default();
        for (index, name) in names.iter().enumerate() {
            by_folded.entry(fold(name.as_bytes())).or_default().push(index);
        }
        Self { sorted: names, by_folded, letters: OnceLock::new(), has_script: false }
    }

    /// The one anchor that is `written` in another letter case, as a whole fragment.
    pub(crate) fn respell(&self, written: &str) -> Option<String> {
        match self.by_folded.get(&fold(Fragment::parse(written)?.decoded.as_bytes()))?[..] {
            [index] => Some(replace(written, self.sorted[index].as_bytes())),
            _ => None,
        }
    }

    fn near(&self, written: &str, wanted: &str) -> Option<String> {
        match near_spellings(&self.sorted, String::as_bytes, wanted.as_bytes(), wanted.len())[..] {
            [name] => Some(replace(written, name)),
            _ => None,
        }
    }

    /// The one anchor that has the same letters as `wanted`, as another renderer would spell it, or
    /// else the one that is `wanted` with more or fewer words, as after a heading is reworded.
    fn reworded(&self, written: &str, wanted: &str) -> Option<String> {
        const SHORTEST: usize = 4;
        let wanted = letters(wanted);
        let all =
            self.letters.get_or_init(|| self.sorted.iter().map(|name| letters(name)).collect());
        let only = |fits: &dyn Fn(&str) -> bool| {
            let mut fitting = all.iter().zip(&self.sorted).filter(|(letters, _)| fits(letters));
            let (_, name) = fitting.next()?;
            fitting.next().is_none().then(|| replace(written, name.as_bytes()))
        };
        // `step1` does not suggest `step10`.
        let extends = |long: &str, short: &str| {
            let added = long.strip_prefix(short).or(long.strip_suffix(short));
            short.len() >= SHORTEST
                && added.is_some_and(|added| added.contains(char::is_alphabetic))
        };
        if wanted.is_empty() || all.len() > COMPARED_HEADINGS {
            return None;
        }
        only(&|name| name == wanted)
            .or_else(|| only(&|name| extends(name, &wanted) || extends(&wanted, name)))
    }
}

fn letters(name: &str) -> String {
    name.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn replace(written: &str, name: &[u8]) -> String {
    let anchor = without_directive(written);
    format!("#{}{}", spell_like(name, anchor), &written[anchor.len()..])
}

/// The anchors of the pages that missing fragments point at.
#[derive(Default)]
pub(crate) struct KnownAnchors(Mutex<HashMap<(FileId, bool), Arc<LazyNames>>>);

type LazyNames = OnceLock<Arc<AnchorNames>>;

impl KnownAnchors {
    fn of(&self, deployment: &Deployment, ask: &LinkRequest<'_>, page: FileId) -> Arc<AnchorNames> {
        let on_github = ask.from.fragments == FragmentCheck::OnGithub;
        let cell = Arc::clone(
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry((page, on_github))
                .or_default(),
        );
        let read = || {
            if let Some(renderers) = deployment.markdown.as_ref().filter(|_| on_github) {
                return Arc::new(AnchorNames::new(renderers.anchors_on_github(page)));
            }
            let document = Document::File(page, deployment.format(page));
            let names = open(deployment, document, &[], &mut Buffer::default(), |opened| {
                let names = opened.found.anchors.iter().map(|name| name.to_string()).collect();
                AnchorNames { has_script: opened.found.has_script, ..AnchorNames::new(names) }
            });
            Arc::new(names.unwrap_or_else(|_| AnchorNames::new(Vec::new())))
        };
        Arc::clone(cell.get_or_init(read))
    }
}

/// `page` has no anchor for `fragment`, and `only_page_with_anchor` is the one page that has.
pub(crate) fn missing_anchor(
    diagnoser: &Diagnoser<'_>,
    (ask, fragment): (&LinkRequest<'_>, &str),
    page: FileId,
    only_page_with_anchor: Option<FileId>,
) -> Arc<Diagnosis> {
    let deployment = diagnoser.deployment;
    let lookup = look_up(deployment, ask);
    let (server, names) = (lookup.server, diagnoser.anchor_names.of(deployment, ask, page));
    let anchor =
        Fragment::parse(fragment).map(|parsed| parsed.decoded.into_owned()).unwrap_or_default();
    let on_same_page = |fragment: &str| Some(format!("{}{fragment}", ask.href.replace('\\', "/")));
    // Numbers and short names recur by chance.
    let is_distinctive = anchor.chars().filter(|c| c.is_alphabetic()).count() >= 4;
    let other_page =
        only_page_with_anchor.filter(|_| is_distinctive).and_then(|other| server.own_number(other));

    let is_markdown = deployment.format(page) == Format::Markdown;
    let reworded = || is_markdown.then(|| names.reworded(fragment, &anchor))?;

    let (clue, suggestion, safety) = if let Some(respelled) = names.respell(fragment) {
        (Some(AnchorClue::OtherCase(respelled.clone())), on_same_page(&respelled), Safety::Safe)
    } else if let Some(near) = names.near(fragment, &anchor).or_else(reworded) {
        (None, on_same_page(&near), Safety::Guess)
    } else if let Some(other) = other_page {
        let site = &server.site;
        let by_folder = site.name(other) == b"index.html" && !ask.href.contains(".htm");
        let mut path =
            if by_folder { site.folder_of(other).path.clone() } else { site.path(other) };
        if is_markdown && !by_folder {
            // A generator serves the page at a route, which may not be the file's path.
            path = server.host.address_of(site, other);
            let route = path.strip_suffix(b".html").filter(|_| server.host.has_clean_urls());
            path.truncate(route.map_or(path.len(), <[u8]>::len));
        }
        let href = respell(ask, &lookup, &path, Route::Shortest).map(|href| href + fragment);
        (Some(AnchorClue::OnlyOn(server.show(&site.path(other)))), href, Safety::Guess)
    } else {
        (
            (names.has_script && diagnoser.lacks_browser).then_some(AnchorClue::MayBeDrawn),
            None,
            Safety::Guess,
        )
    };
    let target = lookup.label(ask.from.server).map(|path| format!("{path}#{anchor}"));
    let (holder, page) = deployment.holder(page);
    let problem =
        Problem::MissingAnchor { page: holder.show(&holder.site.path(page)), anchor, clue };
    Fault::new(problem, suggestion, safety).describe(Some([ask.href, fragment].concat()), target)
}

/// A link is diagnosed without its fragment. This adds it, and mends its letter case with the path's.
pub(crate) fn with_fragment(
    diagnoser: &Diagnoser<'_>,
    anchors: &AnchorIndex,
    (ask, fragment): (&LinkRequest<'_>, &str),
    known: &Arc<Diagnosis>,
) -> Arc<Diagnosis> {
    if fragment.is_empty() {
        return Arc::clone(known);
    }
    let (deployment, href) = (diagnoser.deployment, Some([ask.href, fragment].concat()));
    if matches!(known.problem, Problem::Missing { folder: None, .. })
        && let Some(encoded) = guess::with_encoded_hash(ask, fragment)
    {
        let problem = known.problem.clone().with_clue(Some(Clue::RawHash));
        return Fault::guessed(problem, Some(encoded)).describe(href, known.target.clone());
    }
    let suggestion = known.suggestion.as_ref().and_then(|Suggestion { href: path, safety }| {
        let lacking = match look_up(deployment, &LinkRequest { href: path, ..*ask })
            .destination(deployment, ask.role)
        {
            Destination::Document(page, format) => AnchorRef::of(ask, fragment, (page, format))
                .filter(|wanted| {
                    diagnoser.levels.is_on(Rule::MissingFragment)
                        && anchors.find(deployment, wanted) == AnchorPresence::Absent
                }),
            _ => None,
        };
        let fragment = match lacking
            .map(|wanted| diagnoser.anchor_names.of(deployment, ask, wanted.page).respell(fragment))
        {
            Some(Some(respelled)) => respelled,
            Some(None) if *safety == Safety::WeakGuess => return None,
            _ => fragment.to_owned(),
        };
        Some(Suggestion { href: format!("{path}{fragment}"), safety: *safety })
    });
    Arc::new(Diagnosis { href, suggestion, ..Diagnosis::clone(known) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_anchor_is_respelled_only_where_one_fits() {
        let names =
            AnchorNames::new(["Café", "Twice", "twICE", "install"].map(String::from).into());
        assert_eq!(names.respell("#caf%C3%A9:~:text=x").as_deref(), Some("#Caf%C3%A9:~:text=x"));
        assert_eq!(names.respell("#twice"), None);
        assert_eq!(names.near("#instal", "instal").as_deref(), Some("#install"));
    }

    #[test]
    fn a_reworded_heading_is_guessed_only_where_one_fits() {
        let names = ["cafe-tea", "setting-up", "step-10", "usage-a", "usage-b"];
        let names = AnchorNames::new(names.map(String::from).into());
        let guess = |wanted: &str| names.reworded(&format!("#{wanted}"), wanted);
        assert_eq!(guess("café--tea").as_deref(), Some("#cafe-tea"));
        assert_eq!(guess("setting").as_deref(), Some("#setting-up"));
        assert_eq!((guess("step-1"), guess("usage")), (None, None));
    }
}
