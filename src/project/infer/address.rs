//! Infers the base URL from what the built site says of its own addresses.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use url::Url;

use crate::extract::{self, Role};
use crate::model::wording::count;
use crate::project::Reading;
use crate::resolve::{BaseUrl, Href, decode_path, is_loopback, is_web};
use crate::site::{FileId, FolderId, Format, Site};

const SAMPLED_PAGES: usize = 32;
const SAMPLED_ENTRIES: usize = 200;
/// What is read of a page that has no `</head>`.
const HEAD_BYTES: usize = 64 << 10;

/// For each base URL, the files that would have the addresses that they are given under it.
type Votes = HashMap<String, HashSet<FileId>>;

/// The base URL, and the evidence for it.
pub(super) fn base_url(
    site: &Site,
    documents: &[FileId],
    reading: Reading,
) -> Option<(BaseUrl, String)> {
    let home = site.folder(FolderId::ROOT).file(b"index.html");
    let of_home = home
        .and_then(|home| ballot(site, home, reading)?.pop())
        .and_then(|(base, _)| BaseUrl::parse(&base).ok());
    let from_pages = || {
        let (base_url, pages) = winner(page_votes(site, documents, reading), 2)?;
        // Posts that first appeared elsewhere name that site as their canonical one.
        let is_ours = of_home.as_ref().is_none_or(|home| home.origin() == base_url.origin());
        is_ours.then(|| (base_url, format!("canonical URLs of {}", count(pages, "sampled page"))))
    };
    let from_sitemap = || {
        let root = site.folder(FolderId::ROOT);
        let names = root.children_starting_with(b"sitemap").map(|child| child.name());
        let mut sitemaps = names.filter_map(|name| root.file(name));
        sitemaps.find_map(|sitemap| {
            let votes = sitemap_votes(site, sitemap, reading)?;
            // In a site of one page, that page is the second witness.
            let is_seconded =
                of_home.as_ref().is_some_and(|home| votes.0.contains_key(&home.to_string()));
            let needed = if votes.1 == 1 && is_seconded { 1 } else { 2 };
            let (base_url, entries) = winner(votes, needed)?;
            Some((base_url, format!("{} in {}", count(entries, "URL"), site.label(sitemap))))
        })
    };
    from_pages().or_else(from_sitemap).filter(|(base_url, _)| base_url.to_string() != "/")
}

/// Several must agree, far more than on any rival, and they must be no corner of the site.
fn winner((votes, voters): (Votes, usize), needed: usize) -> Option<(BaseUrl, usize)> {
    let mut ranking: Vec<_> = votes.into_iter().map(|(base, files)| (files.len(), base)).collect();
    ranking.sort_unstable();
    let (support, base) = ranking.pop()?;
    let rival = ranking.pop().map_or(0, |(support, _)| support);
    let convinces = support >= needed && support >= 2 * rival && support * 4 >= voters;
    Some((BaseUrl::parse(&base).ok()?, support)).filter(|_| convinces)
}

/// Each way to cut an address into a base URL and a site path that leads to a file.
fn readings(site: &Site, address: &str) -> Vec<(String, FileId)> {
    let href = Href::split(address);
    let (origin, path) = match Url::parse(address) {
        Ok(url) if is_web(&url) && !is_loopback(&url) => {
            (url.origin().ascii_serialization(), url.path().to_owned())
        }
        Err(_) if href.origin.is_empty() && href.path.starts_with('/') => {
            (String::new(), href.path.to_owned())
        }
        _ => return Vec::new(),
    };
    let cuts = path
        .match_indices('/')
        .map(|(slash, _)| slash)
        .chain((!path.ends_with('/')).then_some(path.len()));
    let reading = |cut| {
        let rest = decode_path(&path[cut..]);
        let file = |ending: &[u8]| site.find(&[&rest, ending].concat())?.file();
        let file =
            [&b""[..], b"/index.html", b"/index.htm", b".html"].into_iter().find_map(file)?;
        Some((format!("{origin}{}/", &path[..cut]), file))
    };
    cuts.filter_map(reading).collect()
}

fn page_votes(site: &Site, documents: &[FileId], reading: Reading) -> (Votes, usize) {
    let pages: Vec<_> =
        documents.iter().filter(|&&file| site.format(file) == Format::Html).collect();
    let sample = pages.par_iter().step_by(pages.len().div_ceil(SAMPLED_PAGES).max(1));
    tally(sample.filter_map(|&&page| ballot(site, page, reading)).collect())
}

/// The base URLs under which the page has the address that it claims. A redirect has no vote.
fn ballot(site: &Site, page: FileId, reading: Reading) -> Option<Vec<(String, FileId)>> {
    let mut buffer = Vec::new();
    let text = reading.text(site, (page, Format::Html), &mut buffer).ok()?.text;
    let head = memchr::memmem::find(text.as_bytes(), b"</head>").unwrap_or(HEAD_BYTES);
    let head = &text[..text.floor_char_boundary(head)];
    let (found, _) = extract::extract(head, Format::Html, reading.parser).ok()?;
    let addresses = found.links.iter().filter(|link| link.role == Role::Canonical);
    let mut ballot: Vec<_> = addresses.flat_map(|link| readings(site, &link.href)).collect();
    // An alias, or the second page of a list, gives the address of another page.
    ballot.retain(|&(_, file)| file == page);
    found.forward.is_none().then_some(ballot)
}

fn sitemap_votes(site: &Site, sitemap: FileId, reading: Reading) -> Option<(Votes, usize)> {
    let mut buffer = Vec::new();
    let format = Some(site.format(sitemap)).filter(|&format| format == Format::Xml)?;
    let text = reading.text(site, (sitemap, format), &mut buffer).ok()?.text;
    let mut links = extract::extract(&text, format, reading.parser).ok()?.0.links;
    links.retain(|link| link.role == Role::Reference);
    let sample = links.iter().step_by(links.len().div_ceil(SAMPLED_ENTRIES).max(1));
    Some(tally(sample.map(|link| readings(site, &link.href)).collect()))
}

fn tally(ballots: Vec<Vec<(String, FileId)>>) -> (Votes, usize) {
    let voters = ballots.len();
    let mut votes = Votes::default();
    for (base, file) in ballots.into_iter().flatten() {
        votes.entry(base).or_default().insert(file);
    }
    (votes, voters)
}
