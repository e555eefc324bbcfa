//! Where the imports of a page lead. Every generator leaves these to a bundler, so all agree.

use std::sync::Arc;

use super::link::MarkdownLink;
use super::source_path::join;
use super::start::Start;
use crate::extract::markdown::FileUse;
use crate::host::{Answer, Host, Numbering, Server, Serving};
use crate::site::{Entry, FileId, split_name};

/// Serves the repository's files as a bundler finds them.
pub(super) fn server(repository: &Server) -> Server {
    Server {
        site: Arc::clone(&repository.site),
        host: Host::of_renderer(Serving::Modules, Box::new(|_, _| None)),
        base_url: repository.base_url.clone(),
        numbering: Numbering::After(0),
    }
}

/// `folder` is the one in which the page's generator is run.
pub(super) fn start<'a>(
    modules: &'a Server,
    folder: &str,
    link: &MarkdownLink<'a, '_>,
    file_use: FileUse,
) -> Start<'a> {
    let address = start_address(modules, folder, link.source, file_use);
    let Some(target) = link.target(&address) else {
        return Start::Unchecked("to modules outside the repository");
    };
    if link.href.path.contains("node_modules/") || link.href.path.contains(".docusaurus/") {
        return Start::Unchecked("to modules that are installed or built");
    }
    if !modules.serves(&target) && has_other_source(modules, &target) {
        return Start::Elsewhere;
    }
    Start::on(modules, address)
}

/// The file that `source` imports as `path`, if that is known.
pub(super) fn imported_file(
    modules: &Server,
    folder: &str,
    source: FileId,
    path: &str,
    file_use: FileUse,
) -> Option<FileId> {
    let address = start_address(modules, folder, source, file_use);
    let target = join(split_name(&address).0, path.as_bytes())?;
    match modules.request(&target, "").answer {
        Answer::File(file) => Some(file),
        _ => None,
    }
}

fn start_address(modules: &Server, folder: &str, source: FileId, file_use: FileUse) -> Vec<u8> {
    if file_use.follows_alias { folder.into() } else { modules.site.path(source) }
}

/// TypeScript's `a.ts` is imported as `a.js`, and a folder with a `package.json` names its own file.
fn has_other_source(modules: &Server, target: &[u8]) -> bool {
    let mut sources = vec![[target, b"/package.json"].concat()];
    if let Some(start) = target.strip_suffix(b"js").or(target.strip_suffix(b"jsx")) {
        sources.extend([[start, b"ts"].concat(), [start, b"tsx"].concat()]);
    }
    sources.iter().any(|path| matches!(modules.site.find(path), Some(Entry::File(_))))
}
