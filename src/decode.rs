//! Settings files to text and to values.

use std::borrow::Cow;
use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::DeserializeOwned;

use crate::Error;
use crate::place::at_line;

/// UTF-8, or what a byte order mark says.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::in_file(path, error))?;
    Ok(text(&bytes).into_owned())
}

pub(crate) fn toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        at_line(text, error.span().map_or(0, |span| span.start), error.message().trim_end())
    })
}

/// JSON with the place of every value. An empty file has no value.
pub(crate) fn json(text: &str) -> Result<Option<Value<'_>>, String> {
    let grammar = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_trailing_commas: false,
        ..ParseOptions::default()
    };
    jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &grammar)
        .map(|parsed| parsed.value)
        .map_err(|error| at_line(text, error.range().start, error.kind()))
}

pub(crate) fn yaml(text: &str) -> Result<yaml_rust2::Yaml, String> {
    let documents = yaml_rust2::YamlLoader::load_from_str(text)
        .map_err(|error| format!("line {}: {}", error.marker().line(), error.info()))?;
    Ok(documents.into_iter().next().unwrap_or(yaml_rust2::Yaml::Null))
}
