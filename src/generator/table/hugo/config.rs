//! Hugo's settings, gathered from all the files that hold them.

use serde_json::{Map, Value};

use crate::extract::config::Config;
use crate::generator::source_path::folder_and_stem;
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

/// Hugo takes its keys in any letter case, so all keys here are in lower case.
pub(super) struct HugoConfig {
    pub values: Value,
    /// The default language comes first. A site that names none has `en`.
    pub languages: Vec<Language>,
    pub files: Vec<HugoConfigFile>,
}

pub(super) struct HugoConfigFile {
    pub file: FileId,
    pub config: Config,
    /// Where its values belong in the whole config.
    pub keys: Vec<String>,
}

pub(super) struct Language {
    pub code: String,
    /// The folder of the built site that has its pages: `/` or such as `/fr/`.
    pub prefix: String,
}

impl HugoConfig {
    pub(super) fn read(tree: &SourceTree<'_>) -> Self {
        let mut files = Vec::new();
        if let Some(file) = tree.file_of(&tree.config) {
            files.push(HugoConfigFile { file, config: tree.config.clone(), keys: Vec::new() });
        }
        // A plain `hugo` builds for the environment `production`.
        for environment in ["_default", "production"] {
            for (path, file) in tree.files_in(&format!("{}config/{environment}/", tree.folder)) {
                let is_data =
                    [".toml", ".yaml", ".yml", ".json"].iter().any(|it| path.ends_with(it));
                if is_data && let Ok(config) = Config::parse(path.as_ref(), &tree.text(file)) {
                    let keys = keys_by_name(folder_and_stem(&path).1, config.values());
                    files.push(HugoConfigFile { file, config, keys });
                }
            }
        }
        let mut values = Value::Object(Map::new());
        for HugoConfigFile { config, keys, .. } in &files {
            let place = keys.iter().fold(&mut values, |parent, key| {
                merge(parent, &Value::Object(Map::new()));
                &mut parent[key]
            });
            merge(place, config.values());
        }
        Self { languages: languages(&values), values, files }
    }

    /// The setting as the language has it, or else as the site has it.
    pub(super) fn of_language(&self, language: usize, key: &str) -> &Value {
        let own = &self.values["languages"][&self.languages[language].code][key];
        if own.is_null() { &self.values[key] } else { own }
    }

    /// The value at a path of keys, such as `markup.goldmark`.
    pub(super) fn at(&self, keys: &str) -> &Value {
        keys.split('.').fold(&self.values, |value, key| &value[key])
    }

    pub(super) fn is_on(&self, keys: &str) -> bool {
        is_true(self.at(keys))
    }

    pub(super) fn language_named(&self, code: &str) -> Option<usize> {
        self.languages.iter().position(|language| language.code.eq_ignore_ascii_case(code))
    }

    /// Whether each language is served from a host of its own.
    pub(super) fn is_multihost(&self) -> bool {
        entries(&self.values["languages"]).any(|(_, language)| language["baseurl"].is_string())
    }

    pub(super) fn disables_kind(&self, kind: &str) -> bool {
        texts(&self.values["disablekinds"]).any(|disabled| disabled.eq_ignore_ascii_case(kind))
    }
}

pub(super) fn is_true(value: &Value) -> bool {
    *value == true || *value == "true"
}

/// The strings of a list, or the one string that stands for a list.
pub(super) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).filter_map(Value::as_str)
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    let list = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    list.iter().filter(|item| !item.is_null())
}

pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn with_lower_case_keys(value: &Value) -> Value {
    let mut lowered = Value::Null;
    merge(&mut lowered, value);
    lowered
}

fn merge(into: &mut Value, more: &Value) {
    match more {
        Value::Null => {}
        Value::Object(entries) => {
            if !into.is_object() {
                *into = Value::Object(Map::new());
            }
            for (key, value) in entries {
                merge(&mut into[key.to_lowercase()], value);
            }
        }
        Value::Array(list) => *into = list.iter().map(with_lower_case_keys).collect(),
        _ => *into = more.clone(),
    }
}

/// In the config folder, `markup.toml` holds the table `markup`, and `params.fr.toml` holds
/// `languages.fr.params`.
fn keys_by_name(stem: &str, values: &Value) -> Vec<String> {
    let keys = match stem.split_once('.') {
        None if matches!(stem, "hugo" | "config") => vec![],
        None if values.as_object().is_some_and(|it| it.len() == 1 && it.contains_key(stem)) => {
            vec![]
        }
        None => vec![stem],
        Some(("languages" | "hugo" | "config", language)) => vec!["languages", language],
        Some((key, language)) => vec!["languages", language, key],
    };
    keys.into_iter().map(str::to_lowercase).collect()
}

fn languages(values: &Value) -> Vec<Language> {
    let mut codes: Vec<_> = entries(&values["languages"]).map(|(code, _)| code.clone()).collect();
    codes.retain(|code| !code.starts_with('_'));
    let default = match values["defaultcontentlanguage"].as_str() {
        Some(code) => code.to_lowercase(),
        None if codes.iter().any(|code| code == "en") => "en".to_owned(),
        None => codes.first().map_or("en", String::as_str).to_owned(),
    };
    codes.retain(|code| *code != default);
    codes.insert(0, default);
    let all_in_folders = is_true(&values["defaultcontentlanguageinsubdir"]);
    let mut languages = Vec::new();
    for code in codes {
        let is_at_root = languages.is_empty() && !all_in_folders;
        let prefix = if is_at_root { "/".to_owned() } else { format!("/{code}/") };
        languages.push(Language { code, prefix });
    }
    languages
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_files_name_says_where_its_settings_belong() {
        assert!(keys_by_name("hugo", &json!({})).is_empty());
        assert!(keys_by_name("menus", &json!({ "menus": {} })).is_empty());
        assert_eq!(keys_by_name("permalinks", &json!({})), ["permalinks"]);
        assert_eq!(keys_by_name("menus.FR", &json!({})), ["languages", "fr", "menus"]);
    }
}
