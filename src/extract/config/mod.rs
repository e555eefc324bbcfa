//! The values in a config file, whatever its language.

mod script;

use std::path::{Path, PathBuf};

use saphyr::{Scalar, Yaml};
use serde_json::{Map, Value};

use crate::extract::data;
use crate::model::place::at_line;

/// An object with this key may have more keys than are known. That is how a value is held that
/// only the generator can work out, such as `process.env.BASE` or YAML's `!ENV BASE`.
const UNKNOWN: &str = "...";

#[derive(Clone)]
pub(crate) struct Config {
    pub path: PathBuf,
    values: Value,
}

impl Config {
    /// The extension of `path` chooses the language. A script that does not parse is no error,
    /// since its generator may know more syntax than we do: all its values are computed.
    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self, String> {
        let values = match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => from_toml(data::toml(text)?),
            Some("yml" | "yaml") => data::yaml(text)?.as_ref().map_or(Value::Null, from_yaml),
            Some("json" | "jsonc") => json(text)?,
            Some("py") => python(text),
            _ => script::exported(path, text),
        };
        Ok(Self { path: path.to_owned(), values })
    }

    /// Stands in for a config that was not found: every value counts as computed.
    pub(crate) fn unknown() -> Self {
        Self { path: PathBuf::new(), values: computed() }
    }

    /// A config that sets nothing.
    pub(crate) fn empty(path: PathBuf) -> Self {
        Self { path, values: Value::Null }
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

    pub(crate) fn flag(&self, keys: &str) -> Option<bool> {
        self.get(keys)?.as_bool()
    }

    /// Whether the key may be set, to something that is no literal.
    pub(crate) fn is_computed(&self, keys: &str) -> bool {
        self.lookup(keys).is_some_and(is_computed)
    }

    fn lookup(&self, keys: &str) -> Option<&Value> {
        static COMPUTED: std::sync::LazyLock<Value> = std::sync::LazyLock::new(computed);
        let value = keys.split('.').try_fold(&self.values, |value, key| {
            let object = value.as_object()?;
            // Hugo takes its keys in any letter case.
            let any_case =
                || Some(object.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1);
            let unknown = || object.contains_key(UNKNOWN).then(|| &*COMPUTED);
            object.get(key).or_else(any_case).or_else(unknown)
        });
        value.filter(|value| !value.is_null())
    }
}

fn computed() -> Value {
    Value::from_iter([(UNKNOWN, Value::Null)])
}

fn is_computed(value: &Value) -> bool {
    value.as_object().is_some_and(|object| object.len() == 1 && object.contains_key(UNKNOWN))
}

fn from_toml(value: toml::Value) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn from_yaml(node: &Yaml<'_>) -> Value {
    match node {
        Yaml::Value(Scalar::String(text)) => text.as_ref().into(),
        Yaml::Value(Scalar::Boolean(flag)) => (*flag).into(),
        Yaml::Value(Scalar::Integer(number)) => (*number).into(),
        Yaml::Value(Scalar::FloatingPoint(number)) => number.into_inner().into(),
        Yaml::Value(Scalar::Null) => Value::Null,
        Yaml::Sequence(items) => items.iter().map(from_yaml).collect(),
        Yaml::Mapping(entries) => entries
            .iter()
            .filter_map(|(key, value)| Some((key.as_str()?, from_yaml(value))))
            .collect(),
        Yaml::Tagged(..) | Yaml::Representation(..) | Yaml::Alias(_) | Yaml::BadValue => computed(),
    }
}

/// With comments and trailing commas, which Wrangler and TypeDoc allow.
fn json(text: &str) -> Result<Value, String> {
    use jsonc_parser::JsonValue;
    fn convert(value: JsonValue<'_>) -> Value {
        match value {
            JsonValue::String(text) => text.into(),
            JsonValue::Number(digits) => digits.parse().map_or(Value::Null, Value::Number),
            JsonValue::Boolean(flag) => flag.into(),
            JsonValue::Null => Value::Null,
            JsonValue::Array(items) => items.into_iter().map(convert).collect(),
            JsonValue::Object(entries) => {
                entries.into_iter().map(|(key, value)| (key, convert(value))).collect()
            }
        }
    }
    jsonc_parser::parse_to_value(text, &Default::default())
        .map(|value| value.map_or(Value::Null, convert))
        .map_err(|error| at_line(text, error.range().start, error.kind()))
}

/// Only assignments such as `SITEURL = "/blog"` are needed, and such a line is also TOML.
fn python(text: &str) -> Value {
    let mut values = Map::new();
    for line in text.split(['\r', '\n']) {
        let Some((name, _)) = line.split_once('=') else { continue };
        let literal =
            line.parse::<toml::Table>().ok().and_then(|mut line| line.remove(name.trim()));
        // An indented assignment may depend on a condition.
        let literal = literal.filter(|_| !line.starts_with(char::is_whitespace));
        values.insert(name.trim().to_owned(), literal.map_or_else(computed, from_toml));
    }
    values.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, text: &str) -> Config {
        Config::parse(Path::new(name), text).unwrap()
    }

    #[test]
    fn every_data_language_gives_the_same_values() {
        for (name, text) in [
            ("a.toml", "[Build]\r\nout = 'www' # here\r\ntidy = true\r\n"),
            ("a.yml", "build:\n  out: \"www\"\n  tidy: true\n  x: !!python/name:a.b ''\n"),
            ("a.jsonc", "{ // here\n \"build\": { \"out\": \"www\", \"tidy\": true, }, }"),
        ] {
            let config = parse(name, text);
            assert_eq!(config.text("build.out"), Some("www"), "{name}");
            assert_eq!(config.flag("build.tidy"), Some(true), "{name}");
            assert!(config.get("build.other").is_none() && !config.is_computed("build.other"));
        }
    }

    #[test]
    fn a_yaml_tag_is_computed_and_an_empty_value_is_unset() {
        let config = parse("a.yml", "a: !ENV URL\nb: !ENV [URL, x]\nc:\n");
        assert!(config.is_computed("a") && config.is_computed("b"));
        assert!(config.get("c").is_none() && !config.is_computed("c"));
    }

    #[test]
    fn python_gives_its_plain_assignments() {
        let config =
            parse("a.py", "A = 'x'  # y\n# B = 'x'\nC = env('C')\nD = 'x'\nif A:\n  D = 'y'");
        assert_eq!((config.text("A"), config.text("B")), (Some("x"), None));
        assert!(config.is_computed("C") && config.is_computed("D"));
    }

    #[test]
    fn a_script_gives_the_literals_that_it_exports() {
        for (name, text) in [
            ("a.js", "module.exports = { build: { out: 'www' } }"),
            (
                "a.mjs",
                "const other = { build: { out: 'no' } }; export default { build: { out: `www` } }",
            ),
            ("a.ts", "const c: C = { 'build': { out: 'w' + 'ww' } } satisfies C; export default c"),
            (
                "a.mts",
                "const out = 'www'; export default define(({ mode }) => ({ build: { out } }))",
            ),
            (
                "a.ts",
                "const m: Map<string, A<B>> = f<C>(/[/'](/, x / 2); export default { build: { out: 'www' } } as C<D>",
            ),
            ("a.cjs", "const w = 'w'; module.exports = wrap({})({ build: { out: `${w}ww` } })"),
            (
                "a.js",
                "export default async function (c) { return { ...more, build: { out: 'www' } } }",
            ),
            ("a.js", "export default c => {}; export const config = { build: { out: 'www' } }"),
            ("a.js", "export default { /* out: 'no' */ build: adapter({ out: 'www' }) }"),
        ] {
            assert_eq!(parse(name, text).text("build.out"), Some("www"), "{text}");
        }
        let config = parse("/p/a.js", "export default { out: path.resolve(__dirname, 'www') }");
        assert_eq!(config.text("out"), Some("/p/www"));
    }

    #[test]
    fn what_only_a_run_would_show_is_computed() {
        for text in [
            "export default { base: process.env.BASE }",
            "export default { base: live ? '/a/' : '/' }",
            "export default { base: prefix('/a/') }",
            "export default { ...shared }",
            "let base = '/'; if (live) base = '/a/'; export default { base }",
            "const c = { base: '/' }; if (live) c.base = '/a/'; export default c",
            "const a = [b, b], b = [a, a], base = a.x; export default { base }",
            "const a = { base: '/a/' }; export { a as default }",
            "export default {{{",
        ] {
            assert!(parse("a.js", text).is_computed("base"), "{text}");
        }
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        for piece in ["[", "!", "() => ", "a + ", "a."] {
            let text = format!("export default {{ base: {}a }}", piece.repeat(100_000));
            assert_eq!(parse("a.ts", &text).text("base"), None, "{piece}");
        }
    }

    #[test]
    fn a_syntax_error_names_its_line() {
        for (name, text) in [("a.toml", "a = 1\nb"), ("a.json", "{\n]"), ("a.yml", "a: 1\nb: ]")] {
            let error = Config::parse(Path::new(name), text).err().unwrap();
            assert!(error.starts_with("line 2"), "{name}: {error}");
        }
    }
}
