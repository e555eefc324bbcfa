//! The table of hosts. To add one, write a file with a `Provider` and enter it here.

mod apache;
mod cloudflare;
mod firebase;
mod github;
mod gitlab;
mod netlify;
mod plain;
mod s3;
mod site_redirects;
mod vercel;

use std::path::{Path, PathBuf};

use clap::ValueEnum;

pub(crate) use self::github::PagesUpload;
pub(super) use self::github::serve_source_build;
pub(crate) use self::site_redirects::SiteRedirects;
use super::config_file::{HostConfigFile, NamedFolders};
use super::setup::Provider;
use crate::Error;
use crate::site::{ProjectFiles, Site};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum HostName {
    #[default]
    Plain,
    Apache,
    GithubPages,
    GithubPagesBranch,
    GitlabPages,
    Netlify,
    CloudflarePages,
    CloudflareWorkers,
    Vercel,
    Firebase,
    S3,
}

impl HostName {
    pub(super) fn provider(self) -> &'static Provider {
        match self {
            Self::Plain => &plain::PROVIDER,
            Self::Apache => &apache::PROVIDER,
            Self::GithubPages => &github::FROM_ACTION,
            Self::GithubPagesBranch => &github::FROM_BRANCH,
            Self::GitlabPages => &gitlab::PROVIDER,
            Self::Netlify => &netlify::PROVIDER,
            Self::CloudflarePages => &cloudflare::pages::PROVIDER,
            Self::CloudflareWorkers => &cloudflare::workers::PROVIDER,
            Self::Vercel => &vercel::PROVIDER,
            Self::Firebase => &firebase::PROVIDER,
            Self::S3 => &s3::PROVIDER,
        }
    }

    /// Whether its config shows little, because templates bring that file along to every host.
    pub(crate) fn has_weak_evidence(self) -> bool {
        self.provider().evidence_is_weak
    }

    pub(crate) fn parse(name: &str) -> Result<Self, String> {
        Self::from_str(name, true).map_err(|_| {
            let known: Vec<_> = Self::value_variants().iter().map(Self::to_string).collect();
            crate::model::wording::unknown("host", name, known.iter().map(String::as_str))
        })
    }
}

impl std::fmt::Display for HostName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| formatter.write_str(value.get_name()))
    }
}

/// The hosts that have a settings file here, each with the name of the file.
pub(crate) fn configured_hosts(site: &Site) -> Vec<(HostName, &'static str)> {
    let hosts = HostName::value_variants().iter();
    let all = hosts.filter_map(|&host| Some((host, (host.provider().evidence)(site)?)));
    let (weak, strong): (Vec<_>, Vec<_>) = all.partition(|(host, _)| host.has_weak_evidence());
    if strong.is_empty() { weak } else { strong }
}

fn providers() -> impl Iterator<Item = &'static Provider> {
    HostName::value_variants().iter().map(|host| host.provider())
}

/// The config files of all hosts. One that several hosts read comes several times.
pub(super) fn config_files() -> impl Iterator<Item = &'static HostConfigFile> {
    providers().flat_map(|provider| provider.config_files)
}

pub(crate) fn config_names() -> impl Iterator<Item = &'static str> {
    config_files().map(|file| file.name)
}

/// Whether some host reads a file of this name, in any letter case, as its settings.
pub(crate) fn is_config_name(name: &[u8]) -> bool {
    config_files().any(|file| file.name.as_bytes().eq_ignore_ascii_case(name))
}

/// A folder that a host's config names.
pub(crate) struct ConfiguredFolder {
    pub folder: PathBuf,
    /// Such as `Netlify`.
    pub host: &'static str,
    pub config: PathBuf,
}

/// The folders that the hosts' configs in `project` publish.
pub(crate) fn published_folders(
    files: ProjectFiles<'_>,
    project: &Path,
) -> Result<Vec<ConfiguredFolder>, Error> {
    configured_folders(files, project, |file| file.published_folders)
}

/// The subfolders of `project` in which its hosts run the build.
pub(crate) fn build_folders(
    files: ProjectFiles<'_>,
    project: &Path,
) -> Result<Vec<ConfiguredFolder>, Error> {
    configured_folders(files, project, |file| file.build_folders)
}

fn configured_folders(
    files: ProjectFiles<'_>,
    project: &Path,
    setting: fn(&HostConfigFile) -> Option<NamedFolders>,
) -> Result<Vec<ConfiguredFolder>, Error> {
    let mut found = Vec::new();
    for provider in providers() {
        for file in provider.config_files {
            let Some(named_folders) = setting(file) else { continue };
            let Some(config) = files.config(&project.join(file.name))? else { continue };
            for folder in named_folders(&config, project, files) {
                let config = config.path.clone();
                found.push(ConfiguredFolder { folder, host: provider.title, config });
            }
        }
    }
    Ok(found)
}
