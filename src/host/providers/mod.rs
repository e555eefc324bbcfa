//! The table of hosts. To add one, write a file with a `Provider` and enter it here.

mod apache;
mod cloudflare;
mod firebase;
mod github;
mod gitlab;
mod netlify;
mod plain;
mod s3;
mod vercel;

use clap::ValueEnum;

pub(super) use self::github::serve_source_build;
use super::setup::Provider;
use crate::site::Site;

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
    let with_evidence = |&host: &HostName| Some((host, (host.provider().evidence)(site)?));
    let all = HostName::value_variants().iter().filter_map(with_evidence);
    let (weak, strong): (Vec<_>, Vec<_>) =
        all.partition(|(host, _)| host.provider().evidence_is_weak);
    if strong.is_empty() { weak } else { strong }
}

pub(super) fn files_with_rules() -> impl Iterator<Item = &'static str> {
    HostName::value_variants().iter().filter_map(|host| host.provider().file_with_rules)
}
