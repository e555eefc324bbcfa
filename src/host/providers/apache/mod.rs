//! Apache httpd 2.4 as shared hosting has it, with `.htaccess` in any folder.

mod access;
mod alias;
mod htaccess;
mod regex;
mod request;
mod rewrite;
mod rewrite_rule;
mod syntax;
mod text;
mod validity;
mod visit;
mod walk;

use foldhash::{HashMap, HashSet};

use self::htaccess::HtaccessParser;
use self::request::{Httpd, RequestOutcome};
use self::visit::{ApacheRequest, Redirection, SiteAddress};
use self::walk::{Folders, Walk};
use crate::Error;
use crate::extract::data;
use crate::host::answer::{Answer, Hop, RedirectHop};
use crate::host::config_file::{HostConfigFile, REDIRECTS};
use crate::host::lookup::{self, FileLookup};
use crate::host::profile::Profile;
use crate::host::responder::{Quirks, Responder};
use crate::host::rules::file::Skipped;
use crate::host::rules::pattern::decoded;
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};
use crate::host::unpublished::at_any_depth;
use crate::model::{Notice, encode_path, readable};
use crate::site::{FileId, Folder, Site, fold};

/// It counts in every other folder too.
const HTACCESS: HostConfigFile = HostConfigFile::in_root(".htaccess");

pub(super) const PROVIDER: Provider = Provider {
    evidence,
    config_files: &[HTACCESS],
    // Templates bring an `.htaccess` along to every host.
    evidence_is_weak: true,
    redirect_advice: |from, to| {
        let source = fancy_regex::escape(&decoded(from)).replace(' ', r"\s");
        format!("add to .htaccess: RedirectMatch 301 ^{source}$ {to}")
    },
    clean_url_advice: Some(
        "it would be served with `Options +MultiViews`; if your server has clean URLs, pass `--clean-urls`",
    ),
    ..Provider::new("Apache", load)
};

fn evidence(site: &Site) -> Option<&'static str> {
    let mut files = site.folders().iter().filter(|it| it.file(HTACCESS.name.as_bytes()).is_some());
    let has_htaccess = files.any(|folder| !is_in_package(folder)) || HTACCESS.find(site).is_some();
    // A site that ships `_redirects` is meant for another host.
    (has_htaccess && REDIRECTS.find(site).is_none()).then_some(HTACCESS.name)
}

fn is_in_package(folder: &Folder) -> bool {
    at_any_depth(&folder.path, &["node_modules"])
}

fn own_folders(site: &Site) -> impl Iterator<Item = &Folder> {
    site.folders().iter().filter(|folder| !is_in_package(folder))
}

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let site = setup.site;
    let base_url = setup.base_url;
    let prefix = folder_path(base_url.prefix()).trim_end_matches('/').to_owned();
    let address =
        SiteAddress { url: base_url.url_of(b"/"), has_origin: base_url.has_origin(), prefix };
    let mut apache = Apache {
        address,
        folders: Folders::default(),
        error_pages: HashSet::default(),
        programs: programs(site),
    };
    let mut folders: Vec<_> = own_folders(site).collect();
    folders.sort_by_key(|folder| &folder.path);
    let mut bytes_read = 0;
    for folder in folders {
        bytes_read += apache.read(setup, folder, bytes_read)?;
    }
    let profile = Profile::with_indexes(&["index.html", "index.htm", "index.php", "index.shtml"]);
    let pages = apache.folders.values().flat_map(|file| &file.error_pages);
    let pages = pages.filter_map(|page| {
        apache.find(&profile, site, apache.address.site_path(page)?.as_bytes()).file()
    });
    apache.error_pages = pages.map(|file| site.path(file)).collect();
    Ok(Responder::new(profile, RuleSet::default(), apache))
}

/// As Apache holds it: with a slash at each end, and no dots or doubled slashes.
fn folder_path(path: &[u8]) -> String {
    readable(&lookup::without_dots(&[path, b"/"].concat()).unwrap_or(vec![b'/'])).into_owned()
}

struct Apache {
    address: SiteAddress,
    folders: Folders,
    /// Site paths.
    error_pages: HashSet<Vec<u8>>,
    programs: HashMap<Vec<u8>, Vec<String>>,
}

impl Apache {
    /// Takes in a folder's `.htaccess`, if it has one, after those above it. Returns its length.
    fn read(
        &mut self,
        setup: &mut HostSetup<'_>,
        folder: &Folder,
        bytes_read: usize,
    ) -> Result<usize, Error> {
        let site = setup.site;
        let folder = readable(&folder.path);
        let label = [&folder[1..], HTACCESS.name].concat();
        let path = site.root().join(&label);
        // The site's listing would not show a FIFO or a dead symbolic link of this name.
        let Some(bytes) = site.project_files().bytes(&path)? else { return Ok(0) };
        let text = data::text(&bytes);
        if text.trim_end().contains('\r') && !text.contains('\n') {
            setup.notices.push(Notice::CarriageReturnsOnly { file: label.clone() });
        }
        let HtaccessParser { file, mut remarks, first_rule, .. } =
            HtaccessParser::parse(site, &self.address, &text, bytes_read);
        let inherited = Walk::new(site, &self.folders, &folder).setting(|above| above.engine_is_on);
        if let Some(span) = first_rule.filter(|_| file.engine_is_on.or(inherited).is_none()) {
            remarks
                .skip(span, Skipped::Dropped("rewrite rules need `RewriteEngine On`".to_owned()));
        }
        let base = file.base.as_ref().map(|base| folder_path(base.as_bytes()));
        if let Some(base) = base
            .as_ref()
            .filter(|base: &&String| site.find(base.as_bytes()).is_none())
            .filter(|_| folder == "/" && self.address.prefix.is_empty())
        {
            // The rules are written for a sub-path that the check was not told of.
            setup
                .notices
                .push(Notice::UnknownRewriteBase { file: label.clone(), base: base.to_string() });
            self.address.prefix = base.trim_end_matches('/').to_owned();
        }
        if self.address.prefix.len() + 1 != setup.base_url.prefix().len() {
            remarks.links.retain(|link| !link.href.starts_with('/'));
        }
        remarks.names_prefix = true;
        let (mut rule_file, notices) = remarks.finish(path, &label, &text);
        let base = base.as_deref().and_then(|base| self.address.site_path(base));
        rule_file.address = base.unwrap_or(&folder).into();
        rule_file.refusals = validity::refusals(&bytes, &text);
        rule_file.dropped.retain(|(span, _)| rule_file.refusals.iter().all(|it| it.0 != *span));
        setup.rule_files.push(rule_file);
        setup.notices.extend(notices);
        self.folders.insert(folder.into_owned(), file);
        Ok(text.len())
    }

    fn serve(&self, profile: &Profile, site: &Site, request: &ApacheRequest) -> RequestOutcome {
        let httpd = Httpd {
            site,
            profile,
            address: &self.address,
            folders: &self.folders,
            applies_rules: true,
        };
        match httpd.serve(request) {
            // A rule for the whole site hides nothing: the files are asked first.
            RequestOutcome::CaughtByFallback => {
                match (Httpd { applies_rules: false, ..httpd }).serve(request) {
                    RequestOutcome::Answer(Answer::NotFound | Answer::NoIndex(_), _) => {
                        RequestOutcome::CaughtByFallback
                    }
                    outcome => outcome,
                }
            }
            outcome => outcome,
        }
    }

    fn request(&self, path: &[u8], query: &str) -> ApacheRequest {
        let uri = [&self.address.prefix, &*readable(path)].concat();
        let line = format!("GET {}{query} HTTP/1.1", encode_path(uri.as_bytes()));
        let query = query.trim_start_matches('?').to_owned();
        ApacheRequest {
            uri,
            query,
            line,
            depth: 0,
            is_rewritten: false,
            is_subrequest: false,
            rules_ended: false,
        }
    }

    fn redirect(&self, Redirection { to, query, has_fragment, rule, .. }: Redirection) -> Hop {
        let Some(path) = self.address.own_path(&to).and_then(|path| self.address.site_path(path))
        else {
            return Hop::Done(Answer::Elsewhere(to));
        };
        let query = Some(if query.is_empty() { query } else { format!("?{query}") });
        Hop::Redirect(RedirectHop { to: path.into(), query, rule, has_fragment })
    }
}

impl Quirks for Apache {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        Walk::new(site, &self.folders, &readable(&site.path(file))).denial()
    }

    fn intercept(&self, profile: &Profile, site: &Site, path: &[u8], query: &str) -> Option<Hop> {
        // Rules are matched as text, so only the files answer a path that is not UTF-8.
        std::str::from_utf8(path).ok()?;
        Some(match self.serve(profile, site, &self.request(path, query)) {
            RequestOutcome::Answer(answer, None) => Hop::Done(answer),
            RequestOutcome::Answer(answer, Some(to)) => Hop::Rewritten(answer, to.into_bytes()),
            RequestOutcome::Redirect(redirection) => self.redirect(redirection),
            RequestOutcome::CaughtByFallback => Hop::Done(Answer::Fallback),
        })
    }

    /// The target of a rewrite goes through the rules again.
    fn find(&self, profile: &Profile, site: &Site, path: &[u8]) -> FileLookup {
        let found = lookup::find(profile, site, path);
        if found.file().is_some() || std::str::from_utf8(path).is_err() {
            return found;
        }
        match self.serve(
            profile,
            site,
            &ApacheRequest { is_rewritten: true, ..self.request(path, "") },
        ) {
            RequestOutcome::Answer(Answer::File(file) | Answer::NotDeployed(file, _), _) => {
                FileLookup::File(file)
            }
            RequestOutcome::Answer(Answer::Unknown, _) | RequestOutcome::Redirect(_) => {
                FileLookup::Opaque
            }
            _ => found,
        }
    }

    fn refuses_encoded_slashes(&self) -> Option<&'static str> {
        Some("Apache answers 404 where a path has `%2F` for a slash")
    }

    fn is_error_page(&self, path: &[u8]) -> bool {
        self.error_pages.contains(path)
    }

    fn paths_like(&self, path: &str) -> Vec<String> {
        let uri = [&self.address.prefix, path].concat();
        let bare = path.trim_end_matches('/').as_bytes();
        let mut paths = self.programs.get(&fold(bare)).cloned().unwrap_or_default();
        for folder in path.match_indices('/').map(|(at, _)| &path[..=at]) {
            let Some(file) = self.folders.get(folder) else { continue };
            paths.extend(file.aliases.candidates(&uri).map(|alias| alias.as_path()));
            let rules = file.rules.index().candidates([&path[folder.len()..]]);
            paths.extend(rules.map(|number| file.rules.list[number].pattern.as_path()));
        }
        paths
    }
}

/// The paths of PHP and SSI pages without their ending, which a rule or `MultiViews` may add.
fn programs(site: &Site) -> HashMap<Vec<u8>, Vec<String>> {
    let mut by_folded_path = HashMap::<_, Vec<_>>::default();
    for file in site.files() {
        let name = site.name(file);
        if let Some(stem) = name.strip_suffix(b".php").or(name.strip_suffix(b".shtml")) {
            let path = [&site.folder_of(file).path, stem].concat();
            by_folded_path.entry(fold(&path)).or_default().push(readable(&path).into_owned());
        }
    }
    by_folded_path
}
