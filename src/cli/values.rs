//! The values of config keys that are more than a string, a number or a list.

use std::time::Duration;

use clap::{ColorChoice, ValueEnum};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::host::HostName;
use crate::model::{Ignore, IgnoreSyntax};
use crate::{Rule, Severity};

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RuleLevel {
    Error,
    #[serde(alias = "warning")]
    Warn,
    #[serde(alias = "allow")]
    Off,
}

impl RuleLevel {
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

pub(super) fn ignore_regex(regex: &str) -> Result<Ignore, std::convert::Infallible> {
    Ok(Ignore { syntax: IgnoreSyntax::Regex, ..Ignore::everywhere(regex.to_owned()) })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ScopedIgnore {
    target: Option<String>,
    regex: Option<String>,
    #[serde(default)]
    as_written: bool,
    #[serde(default)]
    rules: Vec<RuleName>,
    pages: Option<Vec<String>>,
}

impl<'de> Deserialize<'de> for Ignore {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        let ScopedIgnore { target, regex, as_written, rules, pages } =
            match toml::Value::deserialize(value)? {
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
        let syntax = match (&target, &regex, as_written) {
            (Some(_), Some(_), _) => {
                return Err(Error::custom("an ignore has a `target` or a `regex`, not both"));
            }
            (_, None, true) => return Err(Error::custom("`as-written` needs a `regex`")),
            (_, None, false) => IgnoreSyntax::Glob,
            (None, Some(_), false) => IgnoreSyntax::Regex,
            (None, Some(_), true) => IgnoreSyntax::RegexAsWritten,
        };
        let target = target.or(regex);
        if target.is_none() && rules.is_empty() && pages.is_none() {
            return Err(Error::custom("an ignore needs a `target`, `rules` or `pages`"));
        }
        let rules = rules.into_iter().map(|name| name.0).collect();
        Ok(Self { target: target.unwrap_or_else(|| "**".to_owned()), syntax, rules, pages })
    }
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
