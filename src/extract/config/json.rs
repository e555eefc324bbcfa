//! JSON with comments and trailing commas, which Wrangler and TypeDoc allow.

use std::ops::Range;

use jsonc_parser::ast::{ObjectPropName, StringLit, Value};
use jsonc_parser::{CollectOptions, ParseOptions};

use super::SyntaxError;
use super::node::{ConfigNode, ConfigText, Quoting};

/// Reads `part` of the file.
pub(super) fn parse(file: &str, part: Range<usize>) -> Result<ConfigNode, SyntaxError> {
    let start = part.start;
    let parsed = jsonc_parser::parse_to_ast(
        &file[part],
        &CollectOptions::default(),
        &ParseOptions::default(),
    )
    .map_err(|error| SyntaxError {
        offset: start + error.range().start,
        cause: error.kind().to_string(),
    })?;
    Ok(parsed.value.map_or(ConfigNode::Null, |value| node(&value, start)))
}

/// `start` is where the JSON begins in its file.
fn node(value: &Value<'_>, start: usize) -> ConfigNode {
    match value {
        Value::StringLit(string) => ConfigNode::Text(text(string, start)),
        Value::NumberLit(number) => {
            number.value.parse().map_or(ConfigNode::Null, ConfigNode::Number)
        }
        Value::BooleanLit(flag) => ConfigNode::Flag(flag.value),
        Value::NullKeyword(_) => ConfigNode::Null,
        Value::Array(array) => {
            ConfigNode::List(array.elements.iter().map(|item| node(item, start)).collect())
        }
        Value::Object(object) => {
            let entries = object.properties.iter();
            let entries = entries.map(|entry| (key(&entry.name, start), node(&entry.value, start)));
            ConfigNode::Table(entries.collect())
        }
    }
}

fn key(name: &ObjectPropName<'_>, start: usize) -> ConfigText {
    match name {
        ObjectPropName::String(string) => text(string, start),
        ObjectPropName::Word(word) => {
            let span = start + word.range.start..start + word.range.end;
            ConfigText::written(word.value, span, Quoting::Bare)
        }
    }
}

fn text(string: &StringLit<'_>, start: usize) -> ConfigText {
    let inside_quotes = start + string.range.start + 1..start + string.range.end - 1;
    ConfigText::written(&*string.value, inside_quotes, Quoting::Double)
}
