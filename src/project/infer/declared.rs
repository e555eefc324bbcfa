//! What the built site says of its own addresses, in canonical links and sitemaps.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::sample::{PageSample, SampledPage};
use crate::extract::{self, Role};
use crate::model::wording::count;
use crate::project::ReadSettings;
use crate::resolve::{BaseUrl, Href, decode_path, is_loopback, is_web};
use crate::site::{FileId, FolderId, Format, Site};

const SAMPLED_ENTRIES: usize = 200;

/// For each base URL, the files that would have the addresses that they are given under it.
type Votes = HashMap<String, HashSet<FileId>>;

/// The base URL, and the evidence for it.
pub(super) fn base_url(
    site: &Site,
    sample: &PageSample,
    reading: ReadSettings,
) -> Option<(BaseUrl, String)> {
    let of_home = of_home(site, sample);
    from_pages(site, sample, of_home.as_ref())
        .or_else(|| from_sitemaps(site, reading, of_home.as_ref()))
        .filter(|(base_url, _)| base_url.to_string() != "/")
}

fn from_pages(
    site: &Site,
    sample: &PageSample,
    of_home: Option<&BaseUrl>,
) -> Option<(BaseUrl, String)> {
    let ballots = sample.spread().map(|page| ballot(site, page));
    let (base_url, pages) = winner(tally(ballots.collect()), 2)?;
    // Posts that first appeared elsewhere name that site as their canonical one.
    let is_ours = of_home.is_none_or(|home| home.origin() == base_url.origin());
    is_ours.then(|| (base_url, format!("canonical URLs of {}", count(pages, "sampled page"))))
}

fn from_sitemaps(
    site: &Site,
    reading: ReadSettings,
    of_home: Option<&BaseUrl>,
) -> Option<(BaseUrl, String)> {
    let root = site.folder(FolderId::ROOT);
    let names = root.children_starting_with(b"sitemap").map(|child| child.name());
    names.filter_map(|name| root.file(name)).find_map(|sitemap| {
        let (votes, entries) = sitemap_votes(site, sitemap, reading)?;
        // In a site of one page, that page is the second witness.
        let is_seconded = of_home.is_some_and(|home| votes.contains_key(&home.to_string()));
        let needed = if entries == 1 && is_seconded { 1 } else { 2 };
        let (base_url, support) = winner((votes, entries), needed)?;
        Some((base_url, format!("{} in {}", count(support, "URL"), site.label(sitemap))))
    })
}

/// The base URL that the home page alone gives.
pub(super) fn of_home(site: &Site, sample: &PageSample) -> Option<BaseUrl> {
    BaseUrl::parse(&ballot(site, sample.home()?).pop()?.0).ok()
}

/// The evidence, if pages such as `about.html` mostly call themselves `/about`.
pub(super) fn clean_urls(site: &Site, sample: &PageSample) -> Option<String> {
    let declaring: Vec<_> = sample.spread().filter(|page| !ballot(site, page).is_empty()).collect();
    let named = declaring.iter().filter(|page| !site.name(page.file).starts_with(b"index."));
    let (clean, other): (Vec<&SampledPage>, Vec<_>) = named.partition(|page| {
        let stem = site.name(page.file).strip_suffix(b".html").unwrap_or_default();
        page.canonicals.iter().any(|href| decode_path(Href::split(href).path).ends_with(stem))
            && !stem.is_empty()
    });
    (declaring.len() >= 2 && clean.len() > other.len())
        .then(|| format!("canonical URLs of {}", count(clean.len(), "sampled page")))
}

/// The base URL that at least `needed` files agree on, and how many do. It must have twice the
/// votes of any other, and those of a quarter of the voters.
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
    cuts.filter_map(|cut| {
        let file = file_served_at(site, &decode_path(&path[cut..]))?;
        Some((format!("{origin}{}/", &path[..cut]), file))
    })
    .collect()
}

/// The file that some host would serve at a site path.
fn file_served_at(site: &Site, path: &[u8]) -> Option<FileId> {
    let endings = [&b""[..], b"/index.html", b"/index.htm", b".html"];
    endings.into_iter().find_map(|ending| site.find(&[path, ending].concat())?.file())
}

/// The base URLs under which the page has the address that it claims.
fn ballot(site: &Site, page: &SampledPage) -> Vec<(String, FileId)> {
    let readings = page.canonicals.iter().flat_map(|href| readings(site, href));
    // An alias, or the second page of a list, gives the address of another page.
    readings.filter(|&(_, file)| file == page.file).collect()
}

fn sitemap_votes(site: &Site, sitemap: FileId, reading: ReadSettings) -> Option<(Votes, usize)> {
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
