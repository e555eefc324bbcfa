//! Each folder of `src` imports only from the folders before it. Unit tests are exempt.

use std::fs;
use std::path::Path;

use crate::project::repository_file;

/// The order of the table in `docs/architecture.md`.
const LAYERS: &[&str] = &[
    "model",
    "site",
    "extract",
    "resolve",
    "host",
    "generator",
    "project",
    "links",
    "diagnose",
    "check",
    "external",
    "browser",
    "sources",
    "edit",
    "report",
    "session",
    "cli",
    "invariants",
];

/// The first name of each path that follows `prefix`. With `crate::`, the code
/// `use crate::{site::Site, Error};` gives `site` and `Error`.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        if !rest.starts_with('{') {
            names.push(first_name(rest));
            continue;
        }
        let mut depth = 0;
        for (offset, character) in rest.char_indices() {
            match character {
                '{' => depth += 1,
                '}' if depth == 1 => break,
                '}' => depth -= 1,
                _ => {}
            }
            if depth == 1 && matches!(character, '{' | ',') {
                names.push(first_name(&rest[offset + 1..]));
            }
        }
    }
    names
}

fn first_name(code: &str) -> &str {
    code.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The text of a file without its comment lines and its module of tests.
fn code_of(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| !line.ends_with("mod tests {"));
    Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//"))).join("\n")
}

/// The position in [`LAYERS`] of a module, or of the module that `lib.rs` exports a name from.
fn layer_of(name: &str) -> Option<usize> {
    if let Some(layer) = LAYERS.iter().position(|layer| *layer == name) {
        return Some(layer);
    }
    let library = code_of(&repository_file("src/lib.rs"));
    let mut exports = library.split(';').filter_map(|item| item.split_once("use self::"));
    let (_, path) = exports
        .find(|(_, path)| path.split([':', '{', ',']).any(|part| first_name(part) == name))?;
    layer_of(first_name(path))
}

/// `depth` is the number of `super::` that lead from the module at `path` to the crate's root.
fn find_upward_imports(path: &Path, layer: usize, depth: usize, found: &mut Vec<String>) {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return;
    }
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap().flatten() {
            let depth = if entry.file_name() == "mod.rs" { depth } else { depth + 1 };
            find_upward_imports(&entry.path(), layer, depth, found);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let code = code_of(path);
        let mut names = names_after("crate::", &code);
        names.extend(names_after(&"super::".repeat(depth), &code));
        names.retain(|name| !name.is_empty() && layer_of(name) > Some(layer));
        found.extend(names.iter().map(|name| format!("{} uses {name}", path.display())));
    }
}

#[test]
fn no_folder_imports_from_a_later_one() {
    let mut found = Vec::new();
    for entry in fs::read_dir(repository_file("src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name == "lib" || name == "main" || name.starts_with('.') {
            continue;
        }
        let layer = layer_of(name).unwrap_or_else(|| panic!("add `{name}` to LAYERS"));
        find_upward_imports(&path, layer, 1, &mut found);
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let code = "use crate::{Error, model::{cli, edit}, host::Host};\n// crate::sources\n\
                fn f() { crate::run_command_line(); super::super::edit::g(); super::cli::h() }";
    fs::write(folder.path().join("a.rs"), code).unwrap();
    let mut found = Vec::new();
    find_upward_imports(folder.path(), layer_of("site").unwrap(), 1, &mut found);
    let names: Vec<_> = found.iter().flat_map(|line| line.rsplit(' ').next()).collect();
    assert_eq!(names, ["host", "run_command_line", "edit"]);
}
