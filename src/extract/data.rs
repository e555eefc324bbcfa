//! Files with a fixed shape, read strictly. Those of generators go through [`super::config`].

use std::borrow::Cow;
use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::DeserializeOwned;

use crate::Error;
use crate::model::place::at_line;
use crate::model::wording::unknown;

/// UTF-8, or what a byte order mark says.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::in_file(path, error))?;
    Ok(text(&bytes).into_owned())
}

/// An error names its line, and suggests a key in place of an unknown one.
pub(crate) fn toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let cause = match error.message().split('`').collect::<Vec<_>>()[..] {
            // serde lists the known keys after the unknown one, each in backticks.
            ["unknown field ", key, ref known @ ..] => {
                unknown("key", key, known.iter().copied().skip(1).step_by(2))
            }
            _ => error.message().trim_end().to_owned(),
        };
        at_line(text, error.span().map_or(0, |span| span.start), cause)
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

/// One of linkproof's own JSON files, which is a `kind` of file at version `newest` or older.
pub(crate) fn versioned<T: DeserializeOwned>(
    text: &str,
    kind: &str,
    newest: u64,
) -> Result<T, String> {
    #[derive(serde::Deserialize)]
    struct Header {
        version: u64,
    }
    match serde_json::from_str::<Header>(text).map_err(|error| malformed(kind, &error))?.version {
        version if version > newest => Err(format!(
            "this {kind} has version {version}, and this linkproof reads up to {newest}; upgrade linkproof"
        )),
        _ => serde_json::from_str(text).map_err(|error| malformed(kind, &error)),
    }
}

fn malformed(kind: &str, error: &serde_json::Error) -> String {
    format!("not a linkproof {kind}: {error}")
}
