//! The values in a config file or in a page's front matter, whatever the language.

mod front_matter;
mod json;
mod layers;
mod node;
mod outline;
mod script;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;

pub(crate) use self::front_matter::{body_start, has_front_matter};
use self::node::UNKNOWN_KEY;
pub(crate) use self::node::{ConfigNode, ConfigText};
pub(crate) use self::outline::{PropertyValue, ScriptOutline, ScriptVariable};
use crate::model::place::at_line;

#[derive(Clone, Default)]
pub(crate) struct Config {
    pub path: PathBuf,
    root: ConfigNode,
    /// The same as `root`, in the form that is handier where places do not matter.
    values: Value,
}

/// A language for plain data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Yaml,
    Toml,
    Json,
}

struct SyntaxError {
    offset: usize,
    cause: String,
}

impl Notation {
    /// Reads `part` of the file. An error names its line in the whole file.
    fn parse(self, file: &str, part: Range<usize>) -> Result<ConfigNode, String> {
        let parsed = match self {
            Self::Yaml => yaml::parse(file, part),
            Self::Toml => toml::parse(file, part),
            Self::Json => json::parse(file, part),
        };
        parsed.map_err(|error| at_line(file, error.offset, error.cause))
    }
}

impl Config {
    fn new(path: PathBuf, root: ConfigNode) -> Self {
        Self { path, values: root.to_value(), root }
    }

    /// The extension of `path` chooses the language. A script that does not parse is no error,
    /// since its generator may know more syntax than we do: all its values are computed.
    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self, String> {
        let whole = front_matter::after_byte_order_mark(text)..text.len();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let root = match extension.to_str() {
            Some("toml") => Notation::Toml.parse(text, whole)?,
            Some("yml" | "yaml") => Notation::Yaml.parse(text, whole)?,
            Some("json" | "jsonc" | "webmanifest") => Notation::Json.parse(text, whole)?,
            Some("py") => toml::parse_python(text),
            _ => script::exported(path, text),
        };
        Ok(Self::new(path.to_owned(), root))
    }

    /// The default export of a script, or a file of JSON, with the values of the neighbouring
    /// files that it imports. Each string value knows its file. `read` gives a file's text.
    pub(crate) fn with_imports(path: &Path, read: &dyn Fn(&Path) -> Option<String>) -> Self {
        Self::new(path.to_owned(), script::default_export_with_imports(path, read))
    }

    /// The front matter of a page, with no values if it has none. Spans count from the page's start.
    pub(crate) fn from_front_matter(page: &str) -> Result<Self, String> {
        let Some(block) = front_matter::find(page) else { return Ok(Self::default()) };
        Ok(Self::new(PathBuf::new(), block.notation.parse(page, block.data)?))
    }

    /// Stands in for a config that was not found: every value counts as computed.
    pub(crate) fn unknown() -> Self {
        Self::new(PathBuf::new(), ConfigNode::computed())
    }

    /// The values, with the place of each string and key.
    pub(crate) fn root(&self) -> &ConfigNode {
        &self.root
    }

    /// A config that sets nothing.
    pub(crate) fn empty(path: PathBuf) -> Self {
        Self::new(path, ConfigNode::Null)
    }

    pub(crate) fn values(&self) -> &Value {
        &self.values
    }

    /// The literal at a path of keys, such as `build.outDir`.
    pub(crate) fn get(&self, keys: &str) -> Option<&Value> {
        self.lookup(keys).filter(|value| !is_computed(value))
    }

    pub(crate) fn text(&self, keys: &str) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    /// YAML's `yes`, `no`, `on` and `off` count too, unless they are in quotes.
    pub(crate) fn flag(&self, keys: &str) -> Option<bool> {
        let text = self.root.at(keys).and_then(ConfigNode::as_text);
        if text.is_some_and(|text| !text.is_bare()) {
            return None;
        }
        as_flag(self.get(keys)?)
    }

    /// Whether the key may be set, to something that is no literal.
    pub(crate) fn is_computed(&self, keys: &str) -> bool {
        self.lookup(keys).is_some_and(is_computed)
    }

    fn lookup(&self, keys: &str) -> Option<&Value> {
        let value = keys.split('.').try_fold(&self.values, child);
        value.filter(|value| !value.is_null())
    }
}

/// A truth value. Jekyll and MkDocs read YAML 1.1, which has more words for one than `true`.
pub(crate) fn as_flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match value.as_str()?.to_ascii_lowercase().as_str() {
        "yes" | "on" | "true" => Some(true),
        "no" | "off" | "false" => Some(false),
        _ => None,
    })
}

fn child<'a>(parent: &'a Value, key: &str) -> Option<&'a Value> {
    static COMPUTED: LazyLock<Value> = LazyLock::new(|| ConfigNode::computed().to_value());
    let object = parent.as_object()?;
    object
        .get(key)
        // Hugo takes its keys in any letter case.
        .or_else(|| Some(object.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1))
        .or_else(|| object.contains_key(UNKNOWN_KEY).then(|| &*COMPUTED))
}

fn is_computed(value: &Value) -> bool {
    value.as_object().is_some_and(|object| object.len() == 1 && object.contains_key(UNKNOWN_KEY))
}
