//! Configs that are made of others: one laid over the one that it inherits from, or a section.

use super::{Config, ConfigNode};

impl Config {
    /// This config over `parent`. Tables are merged key by key, and any other value is replaced.
    /// The result's strings come from two files, so take links from the configs themselves.
    pub(crate) fn laid_over(&self, parent: &Self) -> Self {
        Self::new(self.path.clone(), merged(&parent.root, &self.root))
    }

    /// The values below one key.
    pub(crate) fn section(&self, key: &str) -> Self {
        Self::new(self.path.clone(), self.root.at(key).cloned().unwrap_or_default())
    }

    /// Puts `evaluate(tag, value)` in place of each tagged YAML value for which that is `Some`.
    pub(crate) fn with_tags_evaluated(&self, evaluate: TagEvaluator) -> Self {
        Self::new(self.path.clone(), evaluated(&self.root, evaluate))
    }
}

type TagEvaluator = fn(&str, &ConfigNode) -> Option<ConfigNode>;

fn merged(parent: &ConfigNode, child: &ConfigNode) -> ConfigNode {
    let (Some(inherited), Some(own)) = (parent.as_table(), child.as_table()) else {
        return child.clone();
    };
    let mut table = inherited.clone();
    for (key, value) in own.entries() {
        let value = inherited.get(&key.value).map_or(value.clone(), |old| merged(old, value));
        table.insert(key.clone(), value);
    }
    ConfigNode::Table(table)
}

fn evaluated(node: &ConfigNode, evaluate: TagEvaluator) -> ConfigNode {
    match node {
        ConfigNode::Tagged(tag, value) => evaluate(tag, value).unwrap_or_else(|| node.clone()),
        ConfigNode::List(items) => {
            ConfigNode::List(items.iter().map(|item| evaluated(item, evaluate)).collect())
        }
        ConfigNode::Table(table) => ConfigNode::Table(
            table.entries().map(|(key, value)| (key.clone(), evaluated(value, evaluate))).collect(),
        ),
        _ => node.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tables_are_merged_and_lists_are_replaced() {
        let parent = Config::parse("a.yml".as_ref(), "t: {a: 1, b: 2}\nl: [1, 2]").unwrap();
        let child = Config::parse("b.yml".as_ref(), "t: {b: 3}\nl: [3]").unwrap();
        assert_eq!(child.laid_over(&parent).values(), &json!({"t": {"a": 1, "b": 3}, "l": [3]}));
    }
}
