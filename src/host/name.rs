use clap::ValueEnum;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum HostName {
    #[default]
    Plain,
    GithubPages,
    GithubPagesBranch,
    GitlabPages,
    Netlify,
    CloudflarePages,
    Vercel,
    Firebase,
    S3,
}

impl HostName {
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
