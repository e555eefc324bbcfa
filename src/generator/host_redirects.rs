//! The redirects that a project tells its host to make. They keep old addresses working.

use super::route::Route;
use super::source_tree::SourceTree;
use super::table::build_as_github_pages;
use crate::host::{Answer, Host, HostName, PagesUpload, Server, Serving, configured_hosts};
use crate::site::{FileId, segments};

/// A server that has the host's rules and no pages, if the project has such rules.
pub(super) struct HostRedirects(Option<Server>);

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
        Self(if files.is_empty() { None } else { load(tree, &files) })
    }

    /// Whether only a rule for every address answers the path, as `/* /index.html 200` does. The
    /// visitor then sees the site's own notice that the page is missing.
    pub(super) fn falls_back(&self, path: &[u8]) -> bool {
        let Some(server) = &self.0 else { return false };
        let [own, other] = [path, b"/no-page-is-here"].map(|path| {
            let response = server.request(path, "");
            response.redirected_to.or(response.rewritten_to)
        });
        own.is_some() && own == other
    }

    /// The excuse for a path at which `built` serves nothing, if a rule leads on from there. A
    /// rule that only changes the first folders must lead to a page.
    pub(super) fn excuse(&self, built: &Server, path: &[u8]) -> Option<&'static str> {
        let response = self.0.as_ref()?.request(path, "");
        let leads_on = match response.redirected_to.or(response.rewritten_to) {
            _ if matches!(response.answer, Answer::File(_)) => false,
            // With no pages to stop it, a rule may match its own destination.
            Some(end) => {
                response.answer.works() || response.answer == Answer::Loop || built.serves(&end)
                    // The rule's author chose this destination, which a build may write.
                    || segments(&end).next_back() != segments(path).next_back()
            }
            None => response.answer.works(),
        };
        leads_on.then_some("to addresses that the host redirects")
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
