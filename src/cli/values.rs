//! The values of config keys that are more than a string, a number or a list.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ColorChoice, ValueEnum};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::host::HostName;
use crate::model::Ignore;
use crate::{Rule, Severity};

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Error,
    #[serde(alias = "warning")]
    Warn,
    #[serde(alias = "allow")]
    Off,
}

impl Level {
    pub(super) fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warn => Some(Severity::Warning),
            Self::Off => None,
        }
    }
}

/// A rule as a config file names it. `Rule` is public, and promises no serde traits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct RuleName(pub Rule);

impl RuleName {
    pub(super) fn parse(name: &str) -> Result<Self, String> {
        Rule::from_name(name).map(Self)
    }
}

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::parse(&name)
    }
}

pub(super) fn host<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(value)?;
    HostName::parse(&name).map(|_| Some(name)).map_err(Error::custom)
}

pub(super) fn color<'de, D: Deserializer<'de>>(value: D) -> Result<Option<ColorChoice>, D::Error> {
    let choice = ColorChoice::from_str(&String::deserialize(value)?, true);
    choice.map(Some).map_err(|_| Error::custom("expected `auto`, `always` or `never`"))
}

pub(super) fn ignore_glob(glob: &str) -> Result<Ignore, std::convert::Infallible> {
    Ok(Ignore::everywhere(glob.to_owned()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScopedIgnore {
    target: Option<String>,
    #[serde(default)]
    rules: Vec<RuleName>,
    pages: Option<Vec<String>>,
}

impl<'de> Deserialize<'de> for Ignore {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        let ScopedIgnore { target, rules, pages } = match toml::Value::deserialize(value)? {
            toml::Value::String(glob) => return Ok(Self::everywhere(glob)),
            table @ toml::Value::Table(_) => {
                table.try_into().map_err(|error| Error::custom(error.message()))?
            }
            _ => {
                return Err(Error::custom(
                    "expected a glob, or a table of `target`, `rules` and `pages`",
                ));
            }
        };
        if target.is_none() && rules.is_empty() && pages.is_none() {
            return Err(Error::custom("an ignore needs a `target`, `rules` or `pages`"));
        }
        let rules = rules.into_iter().map(|name| name.0).collect();
        Ok(Self { target: target.unwrap_or_else(|| "**".to_owned()), rules, pages })
    }
}

/// The `[external]` table. A build without the `external` feature reads it all the same.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Network {
    pub enabled: bool,
    pub allow_private: bool,
    pub user_agent: String,
    pub per_host: std::num::NonZeroU16,
    pub retries: u8,
    #[serde(deserialize_with = "duration")]
    pub timeout: Duration,
    #[serde(deserialize_with = "duration")]
    pub deadline: Duration,
    #[serde(deserialize_with = "duration")]
    pub max_retry_after: Duration,
    pub cache: Option<PathBuf>,
    #[serde(deserialize_with = "duration")]
    pub cache_max_age: Duration,
    /// For each glob of URLs, the statuses that count as working.
    pub accept: BTreeMap<String, Vec<u16>>,
    pub fragments: bool,
    /// For each host, each header's name and the environment variable that holds its value.
    pub headers: BTreeMap<String, BTreeMap<String, String>>,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            enabled: false,
            allow_private: false,
            user_agent: concat!("linkproof/", env!("CARGO_PKG_VERSION"), " (link checker)")
                .to_owned(),
            per_host: const { std::num::NonZeroU16::new(4).unwrap() },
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
pub(super) fn network<'de, D: Deserializer<'de>>(value: D) -> Result<Network, D::Error> {
    struct Either;
    impl<'de> serde::de::Visitor<'de> for Either {
        type Value = Network;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("true, false or a table")
        }

        fn visit_bool<E>(self, enabled: bool) -> Result<Network, E> {
            Ok(Network { enabled, ..Network::default() })
        }

        // Unlike a `toml::Value`, this keeps the line of an error inside the table.
        fn visit_map<M: serde::de::MapAccess<'de>>(self, table: M) -> Result<Network, M::Error> {
            Network::deserialize(serde::de::value::MapAccessDeserializer::new(table))
        }
    }
    value.deserialize_any(Either)
}

/// Seconds, or text such as `7d`.
pub(super) fn duration<'de, D: Deserializer<'de>>(value: D) -> Result<Duration, D::Error> {
    // Far enough off to mean "never", and near enough to be added to a clock.
    const LONGEST: Duration = Duration::from_hours(100 * 365 * 24);
    let duration = match toml::Value::deserialize(value)? {
        toml::Value::Integer(seconds) => {
            Duration::try_from_secs_f64(seconds as f64).map_err(Error::custom)?
        }
        toml::Value::Float(seconds) => {
            Duration::try_from_secs_f64(seconds).map_err(Error::custom)?
        }
        toml::Value::String(text) => humantime::parse_duration(&text).map_err(Error::custom)?,
        _ => return Err(Error::custom("expected a number of seconds, or text such as \"7d\"")),
    };
    Ok(duration.min(LONGEST))
}
