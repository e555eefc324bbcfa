//! The redirects that a project tells its host to make. They keep old addresses working.

use super::route::Route;
use super::source_tree::SourceTree;
use super::table::build_as_github_pages;
use crate::host::{Answer, Host, HostName, PagesUpload, Server, Serving, configured_hosts};
use crate::site::{FileId, segments};

/// For each of the project's files of rules, a server that has those rules and no pages.
pub(super) struct HostRedirects(Vec<Server>);

impl HostRedirects {
    /// `redirects_file` is the one that the generator copies to `/_redirects`. Rules that cannot be
    /// read excuse nothing; the check of the built site reports them.
    pub(super) fn read(tree: &SourceTree<'_>, redirects_file: Option<FileId>) -> Self {
        let mut files = Vec::from_iter(redirects_file.map(|file| Route::at("/_redirects", file)));
        for name in ["netlify.toml", "vercel.json", "firebase.json"] {
            let file = tree
                .file(&format!("{}{name}", tree.folder))
                .or_else(|| tree.file(&format!("/{name}")));
            files.extend(file.map(|file| Route::at(format!("/{name}"), file)));
        }
        Self(files.chunks(1).filter_map(|file| load(tree, file)).collect())
    }

    /// The excuse for a site path at which `built` serves nothing, if a rule leads on from there.
    /// A rule may be written with the site's sub-path or without.
    pub(super) fn excuse(&self, built: &Server, path: &[u8]) -> Option<&'static str> {
        let url_path = built.base_url.url_path(path);
        let mut requests = self.0.iter().flat_map(|rules| [(rules, path), (rules, &url_path[..])]);
        requests
            .any(|(rules, path)| leads_on(rules, built, path) && !falls_back(rules, path))
            .then_some("to addresses that the host redirects")
    }
}

/// Whether only a rule for every address answers the path, as `/* /index.html 200` does. The
/// visitor then sees the site's own notice that the page is missing.
fn falls_back(rules: &Server, path: &[u8]) -> bool {
    let [own, other] = [path, b"/no-page-is-here"].map(|path| {
        let response = rules.request(path, "");
        response.redirected_to.or(response.rewritten_to)
    });
    own.is_some() && own == other
}

/// A rule that only changes the first folders must lead to a page.
fn leads_on(rules: &Server, built: &Server, path: &[u8]) -> bool {
    let response = rules.request(path, "");
    match response.redirected_to.or(response.rewritten_to) {
        _ if matches!(response.answer, Answer::File(_)) => false,
        // With no pages to stop it, a rule may match its own destination.
        Some(end) => {
            response.answer.works()
                || response.answer == Answer::Loop
                || built.serves(built.base_url.site_path(&end).unwrap_or(&end))
                // The rule's author chose this destination, which a build may write.
                || segments(&end).next_back() != segments(path).next_back()
        }
        None => response.answer.works(),
    }
}

fn load(tree: &SourceTree<'_>, files: &[Route]) -> Option<Server> {
    let mut server = tree.serve(files, Serving::Files).ok()?;
    // Several hosts read `_redirects`, and Netlify's syntax covers theirs.
    let name = configured_hosts(&server.site).first().map_or(HostName::Netlify, |&(name, _)| name);
    server.host =
        Host::load(name, &server.site, &server.base_url, build_as_github_pages, PagesUpload::Whole)
            .ok()?;
    Some(server)
}
