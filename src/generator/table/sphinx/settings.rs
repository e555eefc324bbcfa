//! The settings of a Sphinx project, from `conf.py` or from Jupyter Book's `_config.yml`.

use serde_json::Value;

use crate::extract::config::Config;
use crate::extract::python::{PythonStatement, statements};

/// What Jupyter Book turns on, of the extensions that matter here.
const IN_JUPYTER_BOOK: [&str; 3] = ["myst_nb", "sphinx.ext.intersphinx", "sphinx_design"];
/// Names in `conf.py` that show that it writes or copies files as it runs.
const WRITES_FILES: [&str; 9] = [
    "subprocess",
    "system",
    "shutil",
    "apidoc",
    "write",
    "write_text",
    "urlretrieve",
    "symlink",
    "symlink_to",
];

pub(super) struct SphinxSettings {
    /// Each setting with the strings, names and numbers in its value. A name may come several times.
    values: Vec<(String, Vec<String>)>,
    /// The config is a program that may make documents.
    pub writes_files: bool,
    /// The config takes settings from another module.
    pub is_partly_unknown: bool,
}

impl SphinxSettings {
    pub(super) fn from_python(text: &str) -> Self {
        let all = statements(text);
        let writes_files =
            all.iter().flat_map(|it| &it.words).any(|word| WRITES_FILES.contains(word));
        let values = all.iter().map(|PythonStatement { words, strings }| {
            let parts = strings.iter().chain(&words[1..]).map(|&part| part.to_owned());
            (words[0].to_owned(), parts.collect())
        });
        let is_partly_unknown =
            text.contains("import *") || text.contains("exec(") || text.contains("globals()");
        Self { values: values.collect(), writes_files, is_partly_unknown }
    }

    pub(super) fn from_jupyter_book(config: &Config) -> Self {
        let all = config.values();
        let mut values = vec![
            ("extensions".to_owned(), IN_JUPYTER_BOOK.map(str::to_owned).to_vec()),
            ("extensions".to_owned(), parts_of(&all["sphinx"]["extra_extensions"])),
            ("html_static_path".to_owned(), vec!["_static".to_owned()]),
        ];
        if all["parse"]["myst_enable_extensions"].is_null() {
            let usual = ["colon_fence", "dollarmath", "linkify"].map(str::to_owned);
            values.push(("myst_enable_extensions".to_owned(), usual.to_vec()));
        }
        for table in [all, &all["parse"], &all["sphinx"]["config"]] {
            let entries = table.as_object().into_iter().flatten();
            values.extend(entries.map(|(name, value)| (name.clone(), parts_of(value))));
        }
        let writes_files = !all["sphinx"]["local_extensions"].is_null();
        Self { values, writes_files, is_partly_unknown: false }
    }

    pub(super) fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.values.iter().filter(move |(known, _)| known == name);
        named.flat_map(|(_, parts)| parts).map(String::as_str)
    }

    /// The parts of all values.
    pub(super) fn all_parts(&self) -> impl Iterator<Item = &str> {
        self.values.iter().flat_map(|(_, parts)| parts).map(String::as_str)
    }

    pub(super) fn first(&self, name: &str) -> Option<&str> {
        self.list(name).next()
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.list(name).any(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Whether an extension has `part` in its name.
    pub(super) fn has_extension(&self, part: &str) -> bool {
        self.list("extensions").any(|name| name.contains(part))
    }

    /// Suffixes of documents, besides the usual ones.
    pub(super) fn own_suffixes(&self) -> impl Iterator<Item = &str> {
        let names = ["source_suffix", "nb_custom_formats", "nbsphinx_custom_formats"];
        let named = names.into_iter().flat_map(|name| self.list(name));
        named.filter(|suffix| suffix.starts_with('.')).chain([".nblink"])
    }

    /// The beginnings of strings that the config fills in, if it adds directives of its own. If it
    /// writes `(label)=` into pages, a label may begin with anything.
    pub(super) fn computed_prefixes(&self) -> Vec<String> {
        if self.writes_files && self.all_parts().any(|part| part.contains(")=")) {
            return vec![String::new()];
        }
        if !self.all_parts().any(|part| part == "add_directive") {
            return Vec::new();
        }
        let prefixes = self.all_parts().filter_map(|part| Some(part.split_once('{')?.0));
        prefixes
            .filter(|prefix| prefix.len() > 2 && !prefix.contains("//"))
            .map(str::to_owned)
            .collect()
    }

    pub(super) fn names_myst(&self) -> bool {
        self.has_extension("myst") || self.values.iter().any(|(name, _)| name.starts_with("myst_"))
    }
}

fn parts_of(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(parts_of).collect(),
        Value::Object(entries) => entries
            .iter()
            .flat_map(|(key, value)| [vec![key.clone()], parts_of(value)].concat())
            .collect(),
        Value::Bool(_) | Value::Number(_) => vec![value.to_string()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gathers_what_is_added_to_it_later() {
        let text =
            "extensions = [\n  'a',\n  # 'no',\n]\nif x:\n  extensions += ['myst_nb']\ndepth = 3";
        let settings = SphinxSettings::from_python(text);
        assert_eq!(Vec::from_iter(settings.list("extensions")), ["a", "myst_nb"]);
        assert_eq!(settings.first("depth"), Some("3"));
        assert!(settings.names_myst() && !settings.writes_files);
    }
}
