//! What a JavaScript or TypeScript config exports, as far as that shows without running it.

mod bindings;
mod evaluator;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_ast_visit::Visit;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use self::bindings::ConfigBindings;
use self::evaluator::Evaluator;
use super::Config;
use super::node::{ConfigNode, ConfigTable, ConfigText};
use crate::extract::script::with_guarded_script;
use crate::model::paths;

/// Imports further away lead into the project's own program, and not to settings.
const DEEPEST_IMPORT: usize = 4;
const MOST_MODULES: usize = 100;
const ENDINGS: [&str; 10] =
    ["", ".ts", ".js", ".mts", ".mjs", ".cjs", ".json", "/index.ts", "/index.js", "/index.mts"];

/// The exports of the files that a script imports, by their specifiers.
type ImportedModules = HashMap<String, Arc<ConfigNode>>;

/// The settings in one script. What it imports counts as computed.
pub(super) fn exported(path: &Path, text: &str) -> ConfigNode {
    evaluate(path, text, &ImportedModules::default(), |script, program| script.settings(program))
        .unwrap_or_else(ConfigNode::computed)
}

pub(super) fn default_export_with_imports(
    path: &Path,
    read: &dyn Fn(&Path) -> Option<String>,
) -> ConfigNode {
    let exports = ModuleLoader { read, loaded: HashMap::default() }.load(path, 0);
    let default = exports.and_then(|exports| exports.at("default").cloned());
    default.unwrap_or_else(ConfigNode::computed)
}

/// `None` for a script that does not parse.
fn evaluate<T: Send>(
    path: &Path,
    text: &str,
    modules: &ImportedModules,
    then: fn(&Evaluator<'_, '_>, &Program<'_>) -> T,
) -> Option<T> {
    with_guarded_script(text, |code, cuts| {
        let allocator = Allocator::default();
        let language = SourceType::from_path(path).unwrap_or_default();
        let options = ParseOptions { allow_return_outside_function: true, ..Default::default() };
        let parsed = Parser::new(&allocator, code, language).with_options(options).parse();
        if parsed.panicked {
            return None;
        }
        let mut names = ConfigBindings::default();
        names.visit_program(&parsed.program);
        let folder = paths::join(path, "..");
        let script =
            Evaluator { names: &names, modules, folder: &folder, cuts, steps: Cell::new(0) };
        Some(then(&script, &parsed.program))
    })?
}

struct ModuleLoader<'a> {
    read: &'a dyn Fn(&Path) -> Option<String>,
    loaded: HashMap<PathBuf, Arc<ConfigNode>>,
}

impl ModuleLoader<'_> {
    /// The exports of a file. `None` if there is no such file.
    fn load(&mut self, path: &Path, depth: usize) -> Option<Arc<ConfigNode>> {
        if let Some(known) = self.loaded.get(path) {
            return Some(Arc::clone(known));
        }
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        if !is_json && SourceType::from_path(path).is_err() {
            return None;
        }
        let text = (self.read)(path)?;
        // A file that imports this one in turn finds only computed values.
        self.loaded.insert(path.to_owned(), Arc::new(ConfigNode::computed()));
        let exports = if is_json {
            json_exports(path, &text)
        } else {
            self.script_exports(path, &text, depth)
        };
        let mut exports = exports.unwrap_or_else(ConfigNode::computed);
        let file: Arc<Path> = path.into();
        exports.change_texts(&mut |text| {
            if let Some(literal) = &mut text.literal {
                literal.file.get_or_insert_with(|| Arc::clone(&file));
            }
        });
        let exports = Arc::new(exports);
        self.loaded.insert(path.to_owned(), Arc::clone(&exports));
        Some(exports)
    }

    fn script_exports(&mut self, path: &Path, text: &str, depth: usize) -> Option<ConfigNode> {
        let mut modules = ImportedModules::default();
        let specifiers =
            evaluate(path, text, &modules, |script, _| script.names.specifiers.clone())?;
        for specifier in specifiers.into_iter().filter(|it| it.starts_with('.')) {
            if depth < DEEPEST_IMPORT
                && self.loaded.len() < MOST_MODULES
                && let Some(exports) = self.resolve(path, &specifier, depth + 1)
            {
                modules.insert(specifier, exports);
            }
        }
        evaluate(path, text, &modules, |script, program| script.exports(program))
    }

    fn resolve(
        &mut self,
        importer: &Path,
        specifier: &str,
        depth: usize,
    ) -> Option<Arc<ConfigNode>> {
        // TypeScript imports `a.ts` as `a.js`.
        let in_typescript = specifier.strip_suffix("js").map(|start| format!("{start}ts"));
        let mut names =
            ENDINGS.iter().map(|ending| [specifier, ending].concat()).chain(in_typescript);
        names.find_map(|name| self.load(&paths::join(importer, format!("../{name}")), depth))
    }
}

/// The whole value is the default export, and each of its keys an export too.
fn json_exports(path: &Path, text: &str) -> Option<ConfigNode> {
    let value = Config::parse(path, text).ok()?.root;
    let mut exports: ConfigTable = value.as_table().cloned().unwrap_or_default();
    exports.insert(ConfigText::derived("default"), value);
    Some(ConfigNode::Table(exports))
}
