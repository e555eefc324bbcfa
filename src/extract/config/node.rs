//! The tree that every config language is read into. Its strings know where they are written.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Number, Value, json};

use crate::extract::{Link, Role, Syntax};

/// A table with this key may have more keys than are known. A table with no other key stands for a
/// value that only the generator can work out, such as `process.env.BASE`.
pub(super) const UNKNOWN_KEY: &str = "...";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum ConfigNode {
    #[default]
    Null,
    Flag(bool),
    Number(Number),
    Text(ConfigText),
    List(Vec<ConfigNode>),
    Table(ConfigTable),
    /// A YAML value with a tag that the generator evaluates, as in `!ENV [BASE, /]`.
    Tagged(String, Box<ConfigNode>),
}

/// A string or a key.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ConfigText {
    pub value: String,
    /// `None` for text that is put together from parts, as in `base + "/a"`.
    pub literal: Option<Literal>,
}

/// Where and how a string is written.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Literal {
    /// The bytes of the file between the quotes.
    pub span: Range<usize>,
    pub quoting: Quoting,
    /// The file that it is written in, for a config that is read with its imports.
    pub file: Option<Arc<Path>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// No quotes: a plain YAML value, or a bare key.
    Bare,
    /// Single quotes in YAML and TOML, in which a backslash is an ordinary character.
    Single,
    /// Double quotes in YAML and TOML, and any string in JSON.
    Double,
    /// Any string in JavaScript or TypeScript.
    Script,
    /// YAML's `|` and `>`.
    Block,
}

/// If a key is repeated, its last value counts, as in Jekyll, MkDocs and JavaScript.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ConfigTable(BTreeMap<String, (ConfigText, ConfigNode)>);

impl ConfigText {
    pub(super) fn written(value: impl Into<String>, span: Range<usize>, quoting: Quoting) -> Self {
        Self { value: value.into(), literal: Some(Literal { span, quoting, file: None }) }
    }

    pub(super) fn derived(value: impl Into<String>) -> Self {
        Self { value: value.into(), literal: None }
    }

    /// The text as a link of its file, if it is written in one piece.
    pub(crate) fn link(&self, role: Role) -> Option<Link<'_>> {
        let literal = self.literal.as_ref()?;
        let syntax = match literal.quoting {
            Quoting::Bare | Quoting::Single | Quoting::Block => Syntax::Plain,
            Quoting::Double => Syntax::Json,
            Quoting::Script => Syntax::Js,
        };
        Some(Link { href: self.value.as_str().into(), span: literal.span.clone(), syntax, role })
    }

    pub(super) fn is_bare(&self) -> bool {
        self.literal.as_ref().is_some_and(|literal| literal.quoting == Quoting::Bare)
    }
}

impl ConfigTable {
    pub(super) fn insert(&mut self, key: ConfigText, value: ConfigNode) {
        self.0.insert(key.value.clone(), (key, value));
    }

    /// Takes the other table's entries, in place of any with the same keys.
    pub(super) fn overlay(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(crate) fn get(&self, key: &str) -> Option<&ConfigNode> {
        self.0.get(key).map(|(_, value)| value)
    }

    /// The known keys with their values, in the order of the alphabet.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&ConfigText, &ConfigNode)> {
        let known = self.0.values().filter(|(key, _)| key.value != UNKNOWN_KEY);
        known.map(|(key, value)| (key, value))
    }
}

impl FromIterator<(ConfigText, ConfigNode)> for ConfigTable {
    fn from_iter<I: IntoIterator<Item = (ConfigText, ConfigNode)>>(entries: I) -> Self {
        let mut table = Self::default();
        for (key, value) in entries {
            table.insert(key, value);
        }
        table
    }
}

impl ConfigNode {
    /// A value that only a run of the generator would show.
    pub(super) fn computed() -> Self {
        Self::Table(ConfigTable::from_iter([(ConfigText::derived(UNKNOWN_KEY), Self::Null)]))
    }

    pub(super) fn derived_text(text: impl Into<String>) -> Self {
        Self::Text(ConfigText::derived(text))
    }

    pub(super) fn float(number: f64) -> Self {
        Number::from_f64(number).map_or(Self::Null, Self::Number)
    }

    pub(crate) fn as_text(&self) -> Option<&ConfigText> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_table(&self) -> Option<&ConfigTable> {
        match self {
            Self::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The node at a path of keys, such as `theme.logo`. Hugo takes keys in any letter case.
    pub(crate) fn at(&self, keys: &str) -> Option<&Self> {
        keys.split('.').try_fold(self, |node, key| {
            let table = node.as_table()?;
            table.get(key).or_else(|| {
                Some(table.entries().find(|(name, _)| name.value.eq_ignore_ascii_case(key))?.1)
            })
        })
    }

    /// Calls `visit` for each string value at or below this node, with the keys that lead to it.
    pub(crate) fn for_each_text<'a>(&'a self, mut visit: impl FnMut(&[&'a str], &'a ConfigText)) {
        self.visit_texts(&mut Vec::new(), &mut visit);
    }

    fn visit_texts<'a>(
        &'a self,
        keys: &mut Vec<&'a str>,
        visit: &mut dyn FnMut(&[&'a str], &'a ConfigText),
    ) {
        match self {
            Self::Text(text) => visit(keys, text),
            Self::List(items) => items.iter().for_each(|item| item.visit_texts(keys, visit)),
            Self::Table(table) => {
                for (key, value) in table.entries() {
                    keys.push(&key.value);
                    value.visit_texts(keys, visit);
                    keys.pop();
                }
            }
            Self::Null | Self::Flag(_) | Self::Number(_) | Self::Tagged(..) => {}
        }
    }

    /// Empty for anything but a list.
    pub(crate) fn list_items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The string at a path of keys.
    pub(crate) fn text_at(&self, keys: &str) -> Option<&ConfigText> {
        self.at(keys)?.as_text()
    }

    /// Whether a part of the value is known only once the config runs.
    pub(crate) fn has_computed_part(&self) -> bool {
        match self {
            Self::List(items) => items.iter().any(Self::has_computed_part),
            Self::Table(table) => {
                table.get(UNKNOWN_KEY).is_some()
                    || table.entries().any(|(_, value)| value.has_computed_part())
            }
            other => matches!(other, Self::Tagged(..)),
        }
    }

    pub(super) fn count_nodes(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::count_nodes).sum(),
            Self::Table(table) => table.entries().map(|(_, value)| value.count_nodes()).sum(),
            _ => 0,
        }
    }

    /// Calls `change` for each string value at or below this node.
    pub(super) fn change_texts(&mut self, change: &mut dyn FnMut(&mut ConfigText)) {
        match self {
            Self::Text(text) => change(text),
            Self::List(items) => items.iter_mut().for_each(|item| item.change_texts(change)),
            Self::Table(table) => {
                table.0.values_mut().for_each(|(_, value)| value.change_texts(change));
            }
            Self::Null | Self::Flag(_) | Self::Number(_) | Self::Tagged(..) => {}
        }
    }

    /// The same values without their places. A tagged value counts as computed.
    pub(super) fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Flag(flag) => (*flag).into(),
            Self::Number(number) => number.clone().into(),
            Self::Text(text) => text.value.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_value).collect(),
            Self::Table(table) => {
                table.0.iter().map(|(key, (_, value))| (key.as_str(), value.to_value())).collect()
            }
            Self::Tagged(tag, value) => {
                json!({ UNKNOWN_KEY: { "tag": tag, "value": value.to_value() } })
            }
        }
    }
}
