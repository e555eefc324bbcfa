//! From options to what will be checked: the site, its address, its host and its documents.

use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;

use super::ignore::Globs;
use super::infer;
use crate::decode::readable;
use crate::diagnose::Deployment;
use crate::extract::{self, Decoded, Parser};
use crate::host::{Host, HostName, configured_hosts};
use crate::resolve::BaseUrl;
use crate::site::{self, Disk, FileId, Folder, Format, Kind, Site, Storage};
use crate::{Error, Options};

/// How files become links.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub encoding: Option<&'static Encoding>,
    pub parser: Parser,
}

impl Reading {
    pub(super) fn text<'b>(
        self,
        site: &Site,
        (file, format): (FileId, Format),
        buffer: &'b mut Vec<u8>,
    ) -> Result<Decoded<'b>, String> {
        match site.read(file, buffer) {
            Ok(()) => {}
            // A huge XML file that is no sitemap or feed is none of our business.
            Err(_) if format == Format::Xml && buffer.len() > crate::limits::FILE_BYTES => {
                if extract::is_feed(&crate::decode::text(buffer)) {
                    return Err("a sitemap or feed is larger than the limit".to_owned());
                }
                buffer.clear();
            }
            Err(error) => return Err(error.to_string()),
        }
        Ok(extract::decode(buffer, format, self.encoding))
    }
}

pub(crate) fn encoding(label: &str) -> Result<&'static Encoding, Error> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::new(format!("unknown encoding `{label}`; a label looks like utf-8 or windows-1250"))
    })
}

pub(super) struct Plan {
    pub deployment: Deployment,
    pub reading: Reading,
    /// The files whose links are checked, those of one folder together.
    pub documents: Vec<FileId>,
    /// The site paths of folders that hold installed packages.
    package_folders: Vec<Vec<u8>>,
    excluded: Globs,
    pub inferred: Vec<String>,
    pub notices: Vec<String>,
}

impl Plan {
    pub(super) fn new(options: &Options) -> Result<Self, Error> {
        let root = match Disk.follow(&options.root) {
            Some((root, Kind::Folder)) => root,
            _ => {
                let cause = options.root.metadata().err().map(|error| error.to_string());
                let cause =
                    cause.unwrap_or("not a folder; name the folder of the built site".into());
                return Err(Error::in_file(&options.root, cause));
            }
        };
        let storage: Arc<dyn Storage> =
            if options.staged { Arc::new(site::staged(&root)?) } else { Arc::new(Disk) };
        Self::on(Site::list(storage, &root)?, options)
    }

    pub(super) fn on(site: Site, options: &Options) -> Result<Self, Error> {
        let encoding = options.encoding.as_deref().map(encoding).transpose()?;
        let reading = Reading { encoding, parser: options.parser };
        let (mut inferred, mut notices) = (Vec::new(), Vec::new());

        let package_folders = package_folders(&site);
        let excluded = Globs::new(&options.exclude)?;
        let mut documents = documents(&site, &package_folders, &mut notices);
        let has_pages = |files: &[FileId]| files.iter().any(|&file| site.format(file).is_page());
        if !has_pages(&documents) {
            return Err(no_pages(&site, options));
        }
        let base_url = match &options.base_url {
            Some(given) => BaseUrl::parse(given)?,
            None => match infer::base_url(&site, &documents, reading) {
                Some((base_url, evidence)) => {
                    inferred.push(format!("base URL {base_url} ({evidence})"));
                    base_url
                }
                None => BaseUrl::parse("/")?,
            },
        };
        let name = match &options.host {
            Some(name) => HostName::parse(name).map_err(Error::new)?,
            None => infer_host(&site, &mut inferred, &mut notices),
        };
        let host = Host::load(name, &site, &base_url)?;
        notices.extend_from_slice(&host.notices);

        let mut unused: Vec<_> = options.exclude.iter().map(Some).collect();
        documents.retain(|&file| {
            let matches = if excluded.is_empty() {
                Vec::new()
            } else {
                excluded.matching_file(&site.label(file))
            };
            matches.iter().for_each(|&index| unused[index] = None);
            matches.is_empty() && host.publishes(&site, file)
        });
        notices.extend(unused.iter().flatten().map(|glob| {
            format!("the exclude `{glob}` matches no page; paths start at the site's root")
        }));
        if !has_pages(&documents) {
            return Err(Error::in_file(
                &options.root,
                "every page is excluded, or not published by the host",
            ));
        }
        let base_url_given = options.base_url.is_some();
        let working_tree = options.staged.then(OnceLock::new);
        let deployment = Deployment { site, host, base_url, base_url_given, working_tree };
        Ok(Self { deployment, reading, documents, package_folders, excluded, inferred, notices })
    }

    /// Whether findings about the file itself are wanted.
    pub(super) fn is_in_scope(&self, site_path: &[u8]) -> bool {
        !is_under(&self.package_folders, site_path)
            && self.excluded.matching_file(&readable(&site_path[1..])).is_empty()
    }
}

fn infer_host(site: &Site, inferred: &mut Vec<String>, notices: &mut Vec<String>) -> HostName {
    match configured_hosts(site)[..] {
        [] => HostName::Plain,
        [(name, file)] => {
            inferred.push(format!("host {name} ({file})"));
            name
        }
        ref several => {
            let files: Vec<_> = several.iter().map(|(_, file)| *file).collect();
            notices.push(format!(
                "{} name different hosts; choose one with --host",
                files.join(" and ")
            ));
            HostName::Plain
        }
    }
}

/// Sorted, and none within another.
fn package_folders(site: &Site) -> Vec<Vec<u8>> {
    let holds_packages = |folder: &&Folder| {
        folder.path.ends_with(b"/node_modules/") || folder.file(b"pyvenv.cfg").is_some()
    };
    let folders = site.folders().iter().skip(1).filter(holds_packages);
    let mut paths: Vec<_> = folders.map(|folder| folder.path.clone()).collect();
    paths.sort_unstable();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

fn is_under(sorted_folders: &[Vec<u8>], path: &[u8]) -> bool {
    let after = sorted_folders.partition_point(|folder| **folder <= *path);
    sorted_folders[..after].last().is_some_and(|folder| path.starts_with(folder))
}

fn documents(site: &Site, package_folders: &[Vec<u8>], notices: &mut Vec<String>) -> Vec<FileId> {
    let mut folders: Vec<_> = site.folders().iter().collect();
    folders.sort_unstable_by_key(|folder| &folder.path);
    folders.retain(|folder| !is_under(package_folders, &folder.path));
    notices.extend(package_folders.iter().map(|path| {
        format!("{} holds installed packages: its pages are targets only", readable(&path[1..]))
    }));
    let files = folders.into_iter().flat_map(Folder::files);
    files.filter(|&file| !matches!(site.format(file), Format::Svg | Format::Other)).collect()
}

fn no_pages(site: &Site, options: &Options) -> Error {
    match site.unreadable.first() {
        Some((path, cause)) => Error::in_file(path, cause),
        None if options.staged && site.file_count() == 0 => Error::in_file(
            &options.root,
            "git tracks nothing in this folder, so --staged has nothing to check; \
             check a build folder without --staged",
        ),
        None if options.staged => {
            Error::in_file(&options.root, "git tracks no page in this folder")
        }
        None => Error::in_file(
            &options.root,
            "no pages (.html, .htm or .xhtml) here; is the site built?",
        ),
    }
}
