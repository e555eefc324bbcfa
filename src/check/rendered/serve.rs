//! A browser's request to the reply that the host would give.

use url::Url;

use super::browser::Reply;
use crate::extract::{self, Role};
use crate::host::Answer;
use crate::links::{LinkBase, LinkRequest, look_up};
use crate::project::Deployment;
use crate::resolve::Target;
use crate::site::{FileId, Format};

/// The types that a browser insists on. It tells images, fonts and recordings by their content.
const CONTENT_TYPES: [(&str, &[&str]); 11] = [
    ("text/html", &["html", "htm", "shtml"]),
    ("application/xhtml+xml", &["xhtml"]),
    ("text/css", &["css"]),
    ("text/javascript", &["js", "mjs", "cjs"]),
    ("application/json", &["json"]),
    ("application/manifest+json", &["webmanifest"]),
    ("application/wasm", &["wasm"]),
    ("image/svg+xml", &["svg"]),
    ("application/xml", &["xml", "xsl", "xslt"]),
    ("text/plain", &["txt"]),
    ("text/vtt", &["vtt"]),
];

/// A URL as a link of the site would give it: only its path and query, if it is on the site's origin.
pub(super) fn as_link<'u>(deployment: &Deployment, url: &'u Url) -> &'u str {
    let is_own = url.origin() == deployment.own.base_url.url_of(b"/").origin();
    match is_own && !url.path().starts_with("//") {
        true => &url[url::Position::BeforePath..url::Position::AfterQuery],
        false => &url[..url::Position::AfterQuery],
    }
}

pub(super) fn reply(deployment: &Deployment, url: &Url) -> Reply {
    let from = &LinkBase::new(&deployment.own, b"/".to_vec(), None);
    let ask =
        LinkRequest { href: as_link(deployment, url), role: Role::Reference, is_hint: false, from };
    let lookup = look_up(deployment, &ask);
    let (Some(response), Target::Own(path)) = (&lookup.response, &lookup.target) else {
        return Reply::Refused;
    };
    let base_url = &lookup.server.base_url;
    // `/blog` is redirected to `/blog/`.
    let adds_slash = (path.len() < base_url.prefix().len()).then_some(&b"/"[..]);
    match (&response.answer, response.redirected_to.as_deref().or(adds_slash)) {
        (Answer::Elsewhere(to), _) => Reply::Redirect(to.clone()),
        (Answer::Unknown, _) => Reply::Refused,
        (Answer::File(_) | Answer::Shell(_), Some(path)) => {
            let mut to = base_url.url_of(path);
            to.set_query(url.query());
            Reply::Redirect(to.into())
        }
        (&Answer::File(file) | &Answer::Shell(file), None) => {
            file_reply(deployment, lookup.server.in_graph(file))
        }
        _ => Reply::NotFound,
    }
}

/// Whether visitors get the file's own bytes. A template would ask for addresses such as `{{ logo }}`.
pub(super) fn is_served_as_written(deployment: &Deployment, file: FileId) -> bool {
    deployment.format(file) != Format::Shtml && deployment.is_served_as_written(file)
}

fn file_reply(deployment: &Deployment, file: FileId) -> Reply {
    let ((server, in_site), mut body) = (deployment.holder(file), Vec::new());
    if !is_served_as_written(deployment, file) || server.site.read(in_site, &mut body).is_err() {
        return Reply::Refused;
    }
    let format = server.site.format(in_site);
    let content_type = content_type(server.site.name(in_site)).map(|name| {
        // The browser must decode a file as the static reading does, and not guess.
        let is_undeclared_page = format.is_page() && !extract::declares_encoding(&body, format);
        let is_labelled = format.is_page() || name.starts_with("text/");
        let given = deployment.reading.encoding.filter(|_| is_labelled);
        match given.or(is_undeclared_page.then_some(encoding_rs::UTF_8)) {
            Some(encoding) => format!("{name}; charset={}", encoding.name()),
            None => name.to_owned(),
        }
    });
    Reply::File { content_type, body }
}

fn content_type(name: &[u8]) -> Option<&'static str> {
    let extension = &name[memchr::memrchr(b'.', name)? + 1..];
    let (content_type, _) = CONTENT_TYPES.iter().find(|(_, extensions)| {
        extensions.iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
    })?;
    Some(content_type)
}
