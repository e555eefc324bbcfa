//! `--mount URL=DIR`: another folder that is served beside the site.

use std::sync::Arc;

use crate::generator::build_as_github_pages;
use crate::host::{Host, HostName, PagesUpload};
use crate::host::{Numbering, Server};
use crate::model::MountOption;
use crate::resolve::{BaseUrl, Target, decode_path};
use crate::site::{Disk, Site};
use crate::{Error, Options};

/// The servers of the mounts, the deepest address first.
pub(super) fn servers(options: &Options, own: &Server) -> Result<Vec<Server>, Error> {
    let mut files = own.site.file_count();
    let mut servers = Vec::new();
    for MountOption { url, folder } in &options.mounts {
        let site = Site::list(Arc::new(Disk), &super::real_folder(folder)?)?;
        let base_url = match own.base_url.origin() {
            Some(origin) if url.starts_with('/') => BaseUrl::parse(&(origin + url))?,
            _ => BaseUrl::parse(url)?,
        };
        // The host's rules and filters are for the site's own folder.
        let mut host = Host::load(
            HostName::Plain,
            &site,
            &base_url,
            build_as_github_pages,
            PagesUpload::Whole,
        )?;
        if own.host.has_clean_urls() {
            host.serve_clean_urls();
        }
        host.set_indexes(&options.indexes);
        let numbering = Numbering::After(files);
        files += site.file_count();
        servers.push(Server { site: site.into(), host, base_url, numbering });
    }
    // The rest of a crawled server is served beside the site too.
    if let Some(crawl) = &options.crawl
        && own.base_url.prefix() != b"/"
    {
        let site = Site::list(super::working_files(options), &crawl.origin_folder)?;
        let base_url = BaseUrl::parse(&own.base_url.origin().unwrap_or_default())?;
        let host = Host::of_crawl(crawl, &site, &base_url);
        servers.push(Server {
            site: site.into(),
            host,
            base_url,
            numbering: Numbering::After(files),
        });
    }
    servers.sort_by_key(|server| usize::MAX - server.base_url.prefix().len());
    Ok(servers)
}

/// The mount that serves a target of a link on the `own` server, and the decoded URL path there.
pub(super) fn serving<'a>(
    mounts: &'a [Server],
    own: &Server,
    target: &Target,
) -> Option<(&'a Server, Vec<u8>)> {
    mounts.iter().find_map(|mount| {
        let path = match target {
            Target::Own(path) if mount.base_url.origin() == own.base_url.origin() => path.clone(),
            Target::Web(url) if mount.base_url.owns(url) => decode_path(url.path()),
            _ => return None,
        };
        // A mount at `/` does not take over a site that is served under `/blog/`.
        let is_own = matches!(target, Target::Own(_))
            && own.base_url.site_path(&path).is_some()
            && own.base_url.prefix().len() >= mount.base_url.prefix().len()
            && (own.base_url.prefix() != mount.base_url.prefix()
                || own.base_url.site_path(&path).is_some_and(|path| own.serves(path)));
        (!is_own && mount.base_url.site_path(&path).is_some()).then_some((mount, path))
    })
}
