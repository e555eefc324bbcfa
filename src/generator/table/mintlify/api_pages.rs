//! The pages that Mintlify makes of an OpenAPI description, one for each operation.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::extract::config::Config;
use crate::generator::source_tree::SourceTree;
use crate::generator::table::file_routes::Layout;
use crate::site::FileId;

const USUAL_FOLDER: &str = "api-reference";
const UNREAD: &str = "to pages that Mintlify makes from an API's description";
const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// A description that the config names, and the folder of its pages.
#[derive(PartialEq, Eq, Hash)]
struct ApiSource<'a> {
    /// `None` for a kind of description that is not read here.
    path: Option<&'a str>,
    folder: &'a str,
}

/// `config` is the content of `config_file`.
pub(super) fn add(tree: &SourceTree<'_>, layout: &mut Layout, config: &Value, config_file: FileId) {
    let mut sources = HashSet::default();
    collect(config, USUAL_FOLDER, &mut sources);
    let mut routes_by_path = HashMap::default();
    for ApiSource { path, folder } in sources {
        let folder = format!("/{}", folder.trim_matches(['.', '/']));
        let folder = folder.trim_end_matches('/');
        let routes = routes_by_path.entry(path).or_insert_with(|| read(tree, path?));
        let Some(routes) = routes else {
            layout.excuses.add_pattern(&format!("{}/**", globset::escape(folder)), UNREAD);
            continue;
        };
        for route in routes {
            let route =
                if route.starts_with('/') { route.clone() } else { format!("{folder}/{route}") };
            layout.other_pages.push((route, config_file));
        }
    }
}

/// A part of the navigation passes its `directory` on to the parts inside it.
fn collect<'a>(value: &'a Value, outer_folder: &'a str, sources: &mut HashSet<ApiSource<'a>>) {
    if let Some(items) = value.as_array() {
        return items.iter().for_each(|item| collect(item, outer_folder, sources));
    }
    let Some(entries) = value.as_object() else { return };
    let folder = value["openapi"]["directory"].as_str().unwrap_or(outer_folder);
    for (key, inner) in entries {
        match key.as_str() {
            "openapi" => {
                let named = inner.get("source").unwrap_or(inner);
                let is_changed = inner.get("overlays").is_some();
                for named in named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice) {
                    let path = if is_changed { None } else { named.as_str() };
                    sources.insert(ApiSource { path, folder });
                    sources.insert(ApiSource { path, folder: USUAL_FOLDER });
                }
            }
            "asyncapi" | "graphql" | "sdk" => {
                let folder = inner["directory"].as_str().unwrap_or(folder);
                sources.insert(ApiSource { path: None, folder });
            }
            _ => collect(inner, folder, sources),
        }
    }
}

/// `None` if the description is on another server, or is spread over several files.
fn read(tree: &SourceTree<'_>, path: &str) -> Option<Vec<String>> {
    let file = tree.file(&format!("{}{}", tree.folder, path.trim_start_matches(['.', '/'])))?;
    routes(Config::parse(path.as_ref(), &tree.text(file)).ok()?.values())
}

/// Each from the folder of the pages, or from the site's root if it begins with `/`.
fn routes(description: &Value) -> Option<Vec<String>> {
    let mut routes = Vec::new();
    let mut repeats: HashMap<String, usize> = HashMap::default();
    let groups = ["paths", "webhooks"].map(|key| description[key].as_object());
    for (path, item) in groups.into_iter().flatten().flatten() {
        if item.get("$ref").is_some() {
            return None;
        }
        for (method, operation) in METHODS.iter().filter_map(|it| Some((it, item.get(it)?))) {
            if operation.get("$ref").is_some() {
                return None;
            }
            if let Some(href) = operation["x-mint"]["href"].as_str() {
                routes.push(format!("/{}", href.trim_matches('/').to_lowercase()));
                continue;
            }
            let name = match operation["summary"].as_str().filter(|it| !it.is_empty()) {
                Some(summary) => file_name(summary),
                None if path.starts_with('/') => format!("{method}-{}", file_name(path)),
                None => file_name(path),
            };
            let route = match operation["tags"][0].as_str() {
                Some(tag) => format!("{}/{name}", file_name(tag)),
                None => name,
            };
            let count = repeats.entry(route.clone()).or_default();
            routes.push(if *count == 0 { route } else { format!("{route}-{count}") });
            *count += 1;
        }
    }
    Some(routes)
}

/// `Get a user's {id}` becomes `get-a-users-`, as in Mintlify.
fn file_name(text: &str) -> String {
    let mut name = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('{')
        && let Some((_, after)) = after.split_once('}')
    {
        name.extend([before, "-"]);
        rest = after;
    }
    let name = (name + rest).replace(' ', "-");
    let name = name.strip_prefix('-').unwrap_or(&name);
    let name = name.strip_suffix('-').unwrap_or(name);
    name.replace(['{', '}', '(', ')', ',', '.', '\'', '\n', '/'], "")
        .replace("--", "-")
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_operation_is_named_by_its_tag_and_summary_or_else_by_its_path() {
        let description = json!({"paths": {
            "/pets": {
                "get": {"summary": "List pets (all)", "tags": ["Pet Shop"]},
                "post": {"summary": "List pets (all)", "tags": ["Pet Shop"]},
                "put": {"x-mint": {"href": "/own/place"}},
            },
            "/pets/{id}/toys": {"get": {}},
        }});
        let mut found = routes(&description).unwrap();
        found.sort();
        let wanted =
            ["/own/place", "get-pets-toys", "pet-shop/list-pets-all", "pet-shop/list-pets-all-1"];
        assert_eq!(found, wanted);
    }

    #[test]
    fn a_description_in_several_files_is_not_read() {
        assert_eq!(routes(&json!({"paths": {"/a": {"$ref": "a.yml"}}})), None);
    }
}
