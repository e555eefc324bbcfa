//! The paths that a host's functions answer, where a function's route is its file's path.

use std::path::Path;

use crate::site::{ProjectFiles, segments};

/// No route has more names than this.
const DEPTH: usize = 12;
const SOURCE_EXTENSIONS: [&str; 9] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "py", "go", "rb"];

#[derive(Default)]
pub(super) struct FunctionRoutes {
    /// The names of each route. `[id]` stands for any name, `[[rest]]` and `[...rest]` for several.
    routes: Vec<Vec<String>>,
}

impl FunctionRoutes {
    /// The functions in `folder`, which answer below the names in `prefix`.
    pub(super) fn in_folder(files: ProjectFiles<'_>, folder: &Path, prefix: &[&str]) -> Self {
        let mut found = Self::default();
        found.add_folder(files, folder, prefix.iter().map(|&name| name.to_owned()).collect());
        found
    }

    fn add_folder(&mut self, files: ProjectFiles<'_>, folder: &Path, route: Vec<String>) {
        for listed in files.names_in(folder) {
            let name = listed.name.to_string_lossy();
            // Hosts take such names for helpers, as in `_middleware.js`.
            if name.starts_with(['_', '.']) || name == "node_modules" || route.len() >= DEPTH {
                continue;
            }
            let mut route = route.clone();
            if listed.is_folder {
                route.push(name.to_string());
                self.add_folder(files, &folder.join(&listed.name), route);
            } else if let Some((stem, extension)) = name.rsplit_once('.')
                && SOURCE_EXTENSIONS.contains(&extension)
            {
                if stem != "index" {
                    route.push(stem.to_owned());
                }
                self.routes.push(route);
            }
        }
    }

    pub(super) fn answer(&self, path: &[u8]) -> bool {
        self.routes.iter().any(|route| matches(route, path))
    }
}

fn matches(route: &[String], path: &[u8]) -> bool {
    let mut names = segments(path);
    for (depth, wanted) in route.iter().enumerate() {
        // A function for every path would hide every broken link, so it answers none here.
        if wanted.starts_with("[[") || wanted.starts_with("[...") {
            return depth > 0;
        }
        if !names.next().is_some_and(|name| wanted.starts_with('[') || wanted.as_bytes() == name) {
            return false;
        }
    }
    names.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_stand_for_one_name_or_for_the_rest() {
        for (route, path, wanted) in [
            ("api/feed", "/api/feed/", true),
            ("api/feed", "/api/Feed", false),
            ("api/[id]", "/api/7", true),
            ("api/[id]", "/api/7/8", false),
            ("go/[[rest]]", "/go/a/b", true),
            ("[[rest]]", "/a", false),
        ] {
            let names: Vec<_> = route.split('/').map(str::to_owned).collect();
            assert_eq!(matches(&names, path.as_bytes()), wanted, "{route} {path}");
        }
    }
}
