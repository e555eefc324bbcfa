//! The `[external]` table, and the one place that knows whether this build can check other sites.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::values;
use crate::Error;
use crate::model::Prober;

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
    pub accept: BTreeMap<String, Vec<u16>>,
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

#[cfg(feature = "external")]
pub(super) fn prober(table: &ExternalTable) -> Result<Box<dyn Prober>, Error> {
    use crate::external::{AcceptedStatuses, HostHeaders, HttpProber, RequestPolicy};

    let policy = RequestPolicy {
        allow_private: table.allow_private,
        user_agent: table.user_agent.clone(),
        per_host: table.per_host.get().into(),
        retries: table.retries,
        timeout: table.timeout,
        deadline: table.deadline,
        max_retry_after: table.max_retry_after,
    };
    let headers = HostHeaders::new(&table.headers, |variable| std::env::var(variable).ok())?;
    let cache = table.cache.clone().map(|path| (path, table.cache_max_age));
    Ok(Box::new(
        HttpProber::new(policy, headers, cache)
            .accepting(AcceptedStatuses::new(&table.accept)?)
            .checking_fragments(table.fragments),
    ))
}

#[cfg(not(feature = "external"))]
pub(super) fn prober(_: &ExternalTable) -> Result<Box<dyn Prober>, Error> {
    Err(Error::new("--external needs a linkproof that was built with the `external` feature"))
}
