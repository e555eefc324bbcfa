//! The `[external]` table, and the one place that knows whether this build can check other sites.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::Url;

use super::{statuses, values};
#[cfg(feature = "external")]
use crate::external::{AcceptedStatuses, GithubApi, HostHeaders, HttpProber, RequestPolicy};
use crate::model::crawl::Crawl;
use crate::model::{Prober, Progress};
#[cfg(feature = "external")]
use crate::project::Globs;
use crate::{Error, Options};

/// A build without the `external` feature reads it all the same.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ExternalTable {
    pub enabled: bool,
    pub allow_private: bool,
    pub user_agent: String,
    pub per_host: NonZeroU16,
    pub retries: u8,
    #[serde(deserialize_with = "values::duration")]
    pub timeout: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub deadline: Duration,
    #[serde(deserialize_with = "values::duration")]
    pub max_retry_after: Duration,
    pub cache: Option<PathBuf>,
    #[serde(deserialize_with = "values::duration")]
    pub cache_max_age: Duration,
    /// For each glob of URLs, the statuses that count as working.
    #[serde(deserialize_with = "statuses::list_or_table")]
    pub accept: BTreeMap<String, Vec<u16>>,
    /// Globs of URLs. If there are any, no other URL is asked.
    pub only: Vec<String>,
    /// The time between two requests to one host. The key gives it as requests a second.
    #[serde(rename = "rate", deserialize_with = "interval_of_rate")]
    pub interval: Duration,
    /// Globs of the hosts whose certificates are not checked.
    #[serde(deserialize_with = "host_names")]
    pub insecure: Vec<String>,
    pub code: bool,
    pub fragments: bool,
    /// For each host, each header's name and the environment variable that holds its value.
    pub headers: BTreeMap<String, BTreeMap<String, String>>,
}

impl Default for ExternalTable {
    fn default() -> Self {
        Self {
            enabled: false,
            allow_private: false,
            user_agent: concat!("linkproof/", env!("CARGO_PKG_VERSION"), " (link checker)")
                .to_owned(),
            per_host: const { NonZeroU16::new(4).unwrap() },
            retries: 2,
            timeout: Duration::from_secs(20),
            deadline: Duration::from_mins(10),
            max_retry_after: Duration::from_mins(1),
            cache: None,
            cache_max_age: Duration::from_hours(7 * 24),
            accept: BTreeMap::new(),
            only: Vec::new(),
            interval: Duration::ZERO,
            insecure: Vec::new(),
            code: false,
            fragments: false,
            headers: BTreeMap::new(),
        }
    }
}

/// `external = true`, as the flag has it, or the table.
pub(super) fn flag_or_table<'de, D: Deserializer<'de>>(
    value: D,
) -> Result<ExternalTable, D::Error> {
    struct FlagOrTable;
    impl<'de> serde::de::Visitor<'de> for FlagOrTable {
        type Value = ExternalTable;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("true, false or a table")
        }

        fn visit_bool<E>(self, enabled: bool) -> Result<ExternalTable, E> {
            Ok(ExternalTable { enabled, ..ExternalTable::default() })
        }

        // Unlike a `toml::Value`, this keeps the line of an error inside the table.
        fn visit_map<M: serde::de::MapAccess<'de>>(
            self,
            table: M,
        ) -> Result<ExternalTable, M::Error> {
            ExternalTable::deserialize(serde::de::value::MapAccessDeserializer::new(table))
        }
    }
    value.deserialize_any(FlagOrTable)
}

fn interval_of_rate<'de, D: Deserializer<'de>>(value: D) -> Result<Duration, D::Error> {
    let rate = f64::deserialize(value)?;
    if rate >= 1e-6 {
        Ok(Duration::from_secs_f64(1.0 / rate))
    } else {
        Err(D::Error::custom("expected a number of requests a second, above 0"))
    }
}

fn host_names<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    const EXPECTED: &str = r#"expected a list of hosts, such as ["old.example.org", "wiki:8443"]"#;
    let names: Vec<String> =
        toml::Value::deserialize(value)?.try_into().map_err(|_| D::Error::custom(EXPECTED))?;
    if names.iter().any(|name| name.contains('/')) {
        return Err(D::Error::custom(EXPECTED));
    }
    Ok(names.iter().map(|name| name.to_lowercase()).collect())
}

#[cfg(feature = "external")]
fn request_policy(table: &ExternalTable) -> Result<RequestPolicy, Error> {
    Ok(RequestPolicy {
        allow_private: table.allow_private,
        user_agent: table.user_agent.clone(),
        per_host: table.per_host.get().into(),
        retries: table.retries,
        timeout: table.timeout,
        deadline: table.deadline,
        max_retry_after: table.max_retry_after,
        interval: table.interval,
        headers: HostHeaders::new(&table.headers, |name| std::env::var(name).ok())?,
        accept: AcceptedStatuses::new(&table.accept)?,
        insecure_hosts: Globs::new(table.insecure.iter().map(String::as_str))?,
        github: GithubApi::from_environment(|name| std::env::var(name).ok())?,
    })
}

#[cfg(feature = "external")]
pub(super) fn prober(table: &ExternalTable) -> Result<Box<dyn Prober>, Error> {
    let cache = table.cache.clone().map(|path| (path, table.cache_max_age));
    let prober = HttpProber::new(request_policy(table)?, cache)
        .asking_only(Globs::new(table.only.iter().map(String::as_str))?)
        .checking_fragments(table.fragments);
    Ok(Box::new(prober))
}

#[cfg(not(feature = "external"))]
pub(super) fn prober(_: &ExternalTable) -> Result<Box<dyn Prober>, Error> {
    Err(Error::new("--external needs a linkproof that was built with the `external` feature"))
}

#[cfg(feature = "external")]
pub(super) fn crawl(
    start: &Url,
    options: &Options,
    table: &ExternalTable,
    progress: &dyn Progress,
) -> Result<Crawl, Error> {
    crate::external::crawl(start, options, request_policy(table)?, progress)
}

#[cfg(not(feature = "external"))]
pub(super) fn crawl(
    _: &Url,
    _: &Options,
    _: &ExternalTable,
    _: &dyn Progress,
) -> Result<Crawl, Error> {
    Err(Error::new(
        "a URL as the input needs a linkproof that was built with the `external` feature",
    ))
}
