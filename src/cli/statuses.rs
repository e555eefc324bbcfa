//! Lists of HTTP statuses, such as `[403, "500..=599"]`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

const LOWEST: u16 = 100;
const HIGHEST: u16 = 999;

/// `accept`: a list for each glob of URLs, or one list for all URLs.
pub(super) fn list_or_table<'de, D: Deserializer<'de>>(
    value: D,
) -> Result<BTreeMap<String, Vec<u16>>, D::Error> {
    let lists = match Value::deserialize(value)? {
        Value::Table(table) => Vec::from_iter(table),
        list => vec![("*".to_owned(), list)],
    };
    lists
        .into_iter()
        .map(|(glob, list)| Ok((glob, statuses_in(&list).map_err(Error::custom)?)))
        .collect()
}

fn statuses_in(list: &Value) -> Result<Vec<u16>, String> {
    const EXPECTED: &str = r#"expected a list of statuses, such as [403, "500..=599"]"#;
    let mut statuses = Vec::new();
    for item in list.as_array().ok_or(EXPECTED)? {
        match item {
            Value::Integer(status) => statuses.extend(parse_range(&status.to_string())?),
            Value::String(range) => statuses.extend(parse_range(range)?),
            _ => return Err(EXPECTED.to_owned()),
        }
    }
    Ok(statuses)
}

/// One status, or a range as Rust and lychee write it: `500..=599`, `500..600` or `500..`.
pub(super) fn parse_range(text: &str) -> Result<RangeInclusive<u16>, String> {
    let text = text.trim();
    let Some((start, end)) = text.split_once("..") else {
        return parse_status(text).map(|status| status..=status);
    };
    let first = if start.is_empty() { LOWEST } else { parse_status(start)? };
    let last = match end.strip_prefix('=') {
        Some(last) => parse_status(last)?,
        None if end.is_empty() || end == "1000" => HIGHEST,
        None => parse_status(end)? - 1,
    };
    if first > last {
        return Err(format!("the range {text} is empty"));
    }
    Ok(first..=last)
}

fn parse_status(text: &str) -> Result<u16, String> {
    let status = text.trim().parse().ok().filter(|status| (LOWEST..=HIGHEST).contains(status));
    status.ok_or_else(|| format!("{text} is no HTTP status, and no range such as 500..=599"))
}

#[cfg(test)]
mod tests {
    use super::parse_range;

    #[test]
    fn a_range_may_leave_out_its_end() {
        for (text, range) in [
            (" 429", 429..=429),
            ("500..=599", 500..=599),
            ("500..600", 500..=599),
            ("..200", 100..=199),
            ("900..", 900..=999),
        ] {
            assert_eq!(parse_range(text), Ok(range));
        }
        for text in ["42", "5xx", "500..500", "500..=", ""] {
            assert!(parse_range(text).is_err(), "{text}");
        }
    }
}
