//! A module's specifier to its address, as the HTML standard's "resolve a module specifier" has it.

use std::collections::BTreeMap;

use url::Url;

/// For each scope's URL, each specifier's address. The top level has the empty scope.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ImportMap(BTreeMap<String, BTreeMap<String, Url>>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Imported {
    /// No entry applies, and the specifier is an address.
    AsWritten,
    /// No entry applies, and the specifier is a bare name.
    Unmapped,
    /// An entry names this very specifier.
    Exact(Url),
    /// An entry that ends with `/` maps the first `length` bytes of the specifier.
    Prefixed { url: Url, length: usize },
}

/// Whether only an import map can give the specifier a meaning.
pub(crate) fn is_bare(specifier: &str) -> bool {
    !["/", "./", "../"].iter().any(|start| specifier.starts_with(start))
        && super::scheme(specifier).is_none()
}

fn address(specifier: &str, base: &Url) -> Option<Url> {
    (!is_bare(specifier)).then(|| base.join(specifier).ok())?
}

/// `text` itself, and then each beginning of it that ends with `/`, the longest first.
fn prefixes(text: &str) -> impl Iterator<Item = &str> {
    [text].into_iter().chain(text.rmatch_indices('/').map(|(slash, _)| &text[..=slash]))
}

impl ImportMap {
    /// `entries` are a scope, a specifier and a target, as written in the page at `base`.
    pub(crate) fn new<'a>(
        base: &Url,
        entries: impl Iterator<Item = (Option<&'a str>, &'a str, &'a str)>,
    ) -> Self {
        let mut map = Self::default();
        for (scope, specifier, target) in entries {
            let scope = scope.map_or(Ok(String::new()), |scope| base.join(scope).map(String::from));
            let key = address(specifier, base).map_or(specifier.to_owned(), String::from);
            let target = address(target, base)
                .filter(|url| !key.ends_with('/') || url.as_str().ends_with('/'));
            if let (Ok(scope), Some(target)) = (scope, target) {
                map.0.entry(scope).or_default().entry(key).or_insert(target);
            }
        }
        map
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `module` is the address of the script that has the import.
    pub(crate) fn resolve(&self, specifier: &str, module: &Url) -> Imported {
        let as_url = address(specifier, module);
        let key = as_url.as_ref().map_or(specifier, Url::as_str);
        for entries in prefixes(module.as_str()).chain([""]).filter_map(|scope| self.0.get(scope)) {
            let Some((prefix, target)) =
                prefixes(key).find_map(|prefix| entries.get_key_value(prefix))
            else {
                continue;
            };
            let rest = &key[prefix.len()..];
            return match target.join(rest) {
                _ if rest.is_empty() => Imported::Exact(target.clone()),
                Ok(url) => {
                    Imported::Prefixed { url, length: specifier.len().saturating_sub(rest.len()) }
                }
                Err(_) => Imported::Unmapped,
            };
        }
        if is_bare(specifier) { Imported::Unmapped } else { Imported::AsWritten }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_scope_and_the_longest_prefix_win() {
        let url = |path: &str| Url::parse("https://own.example/").unwrap().join(path).unwrap();
        let entries = [
            (None, "tree", "./lib/tree.js"),
            (None, "lib/", "/lib/"),
            (None, "lib/deep/", "/deep/"),
            (None, "/app/a.js", "/app/a.1f.js"),
            (None, "bare", "no-address"),
            (Some("/old/"), "tree", "/lib/tree-1.js"),
        ];
        let map = ImportMap::new(&url("/app/"), entries.into_iter());
        for (specifier, module, expected) in [
            ("tree", "/m.js", Imported::Exact(url("/app/lib/tree.js"))),
            ("tree", "/old/x/m.js", Imported::Exact(url("/lib/tree-1.js"))),
            (
                "lib/deep/x.js",
                "/old/m.js",
                Imported::Prefixed { url: url("/deep/x.js"), length: 9 },
            ),
            ("./a.js", "/app/m.js", Imported::Exact(url("/app/a.1f.js"))),
            ("./a.js", "/m.js", Imported::AsWritten),
            ("tree/x.js", "/m.js", Imported::Unmapped),
            ("bare", "/m.js", Imported::Unmapped),
        ] {
            assert_eq!(map.resolve(specifier, &url(module)), expected, "{specifier}");
        }
    }
}
