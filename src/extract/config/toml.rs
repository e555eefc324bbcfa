//! TOML, and the assignments in a Python config, which look the same.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::SyntaxError;
use super::node::{ConfigNode, ConfigTable, ConfigText, Quoting};

/// Reads `part` of the file.
pub(super) fn parse(file: &str, part: Range<usize>) -> Result<ConfigNode, SyntaxError> {
    let source = TomlSource { text: &file[part.clone()], start: part.start };
    let table = DeTable::parse(source.text).map_err(|error| SyntaxError {
        offset: part.start + error.span().map_or(0, |span| span.start),
        cause: error.message().trim_end().to_owned(),
    })?;
    Ok(source.table(table.get_ref()))
}

/// Only assignments such as `SITEURL = "/blog"` are needed, and such a line is also TOML.
pub(super) fn parse_python(file: &str) -> ConfigNode {
    let mut table = ConfigTable::default();
    let mut start = 0;
    for line in file.split(['\r', '\n']) {
        let span = start..start + line.len();
        start = span.end + 1;
        let Some((name, _)) = line.split_once('=') else { continue };
        // An indented assignment may depend on a condition.
        let is_indented = line.starts_with(char::is_whitespace);
        let parsed = if is_indented { None } else { parse(file, span).ok() };
        let value = parsed.and_then(|line| line.as_table()?.get(name.trim()).cloned());
        table.insert(ConfigText::derived(name.trim()), value.unwrap_or_else(ConfigNode::computed));
    }
    ConfigNode::Table(table)
}

struct TomlSource<'a> {
    text: &'a str,
    /// Where the text begins in its file.
    start: usize,
}

impl TomlSource<'_> {
    fn table(&self, table: &DeTable<'_>) -> ConfigNode {
        let entries = table.iter();
        let entries =
            entries.map(|(key, value)| (self.text(key.get_ref(), key.span()), self.node(value)));
        ConfigNode::Table(entries.collect())
    }

    fn node(&self, value: &Spanned<DeValue<'_>>) -> ConfigNode {
        match value.get_ref() {
            DeValue::String(text) => ConfigNode::Text(self.text(text, value.span())),
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
                .map_or(ConfigNode::Null, |integer| ConfigNode::Number(integer.into())),
            DeValue::Float(float) => {
                float.as_str().parse().map_or(ConfigNode::Null, ConfigNode::float)
            }
            DeValue::Boolean(flag) => ConfigNode::Flag(*flag),
            DeValue::Datetime(date) => ConfigNode::derived_text(date.to_string()),
            DeValue::Array(items) => {
                ConfigNode::List(items.iter().map(|item| self.node(item)).collect())
            }
            DeValue::Table(table) => self.table(table),
        }
    }

    fn text(&self, value: &str, span: Range<usize>) -> ConfigText {
        let (quoting, quotes) = match self.text.as_bytes().get(span.clone()) {
            Some([b'"', b'"', b'"', ..]) => (Quoting::Double, 3),
            Some([b'\'', b'\'', b'\'', ..]) => (Quoting::Single, 3),
            Some([b'"', ..]) => (Quoting::Double, 1),
            Some([b'\'', ..]) => (Quoting::Single, 1),
            _ => (Quoting::Bare, 0),
        };
        let inside = self.start + span.start + quotes..self.start + span.end - quotes;
        ConfigText::written(value, inside, quoting)
    }
}
