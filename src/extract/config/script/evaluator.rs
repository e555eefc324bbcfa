//! Works out the value of an expression, as far as it is made of literals.

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;

use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, ArrowFunctionExpression, BinaryOperator,
    CallExpression, Declaration, ExportDefaultDeclarationKind, Expression, Function,
    ObjectExpression, ObjectPropertyKind, Program, PropertyKey, Statement, TemplateLiteral,
};
use oxc_span::{GetSpan, Span};

use super::ImportedModules;
use super::bindings::ConfigBindings;
use crate::extract::config::node::{ConfigNode, ConfigTable, ConfigText, Quoting, UNKNOWN_KEY};
use crate::extract::script::Cuts;
use crate::model::paths;

/// Names can refer to each other in a circle, or double a value at each step.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// A longer text is no key, path or address.
const MAX_TEXT_BYTES: usize = 1024;

fn is_short(value: &ConfigNode) -> bool {
    value.as_text().is_none_or(|text| text.value.len() <= MAX_TEXT_BYTES)
}

/// As in `export { settings as default }`.
fn exports_by_name(statement: &Statement<'_>) -> bool {
    matches!(statement, Statement::ExportNamedDeclaration(_) | Statement::ExportFromDeclaration(_))
}

pub(super) struct Evaluator<'r, 'a> {
    pub names: &'r ConfigBindings<'a>,
    pub modules: &'r ImportedModules,
    pub folder: &'r Path,
    pub cuts: &'r Cuts,
    pub steps: Cell<usize>,
}

impl Evaluator<'_, '_> {
    /// The default export, with the export named `config` laid over it. A method that is called
    /// with one string adds a key: `x.setOutputDirectory("www")` gives `setOutputDirectory()`.
    pub(super) fn settings(&self, program: &Program<'_>) -> ConfigNode {
        let mut values = self.names.calls.clone();
        for export in [self.default_export(program), self.named_config(program)] {
            if let ConfigNode::Table(entries) = export {
                values.overlay(entries);
            }
        }
        ConfigNode::Table(values)
    }

    /// Every export by its name, `default` among them.
    pub(super) fn exports(&self, program: &Program<'_>) -> ConfigNode {
        let default = self.default_export(program);
        let mut exports = match &default {
            ConfigNode::Table(table) if self.names.values.contains_key("module.exports") => {
                table.clone()
            }
            _ => ConfigTable::default(),
        };
        exports.insert(ConfigText::derived("default"), default);
        for statement in &program.body {
            for (name, value) in self.exported_by(statement) {
                exports.insert(ConfigText::derived(name), value);
            }
        }
        ConfigNode::Table(exports)
    }

    fn exported_by(&self, statement: &Statement<'_>) -> Vec<(String, ConfigNode)> {
        match statement {
            Statement::ExportDeclaration(export) => {
                let names = match &export.declaration {
                    Declaration::VariableDeclaration(variables) => (variables.declarations.iter())
                        .filter_map(|it| it.id.get_binding_identifier())
                        .collect(),
                    other => Vec::from_iter(other.id()),
                };
                names.iter().map(|id| (id.name.to_string(), self.exported_name(&id.name))).collect()
            }
            Statement::ExportNamedDeclaration(export) => (export.specifiers.iter())
                .map(|it| (it.exported.name().to_string(), self.exported_name(&it.local.name())))
                .collect(),
            Statement::ExportFromDeclaration(export) => (export.specifiers.iter())
                .map(|it| {
                    let value = self.imported(&export.source.value, Some(&it.local.name()));
                    (it.exported.name().to_string(), value)
                })
                .collect(),
            Statement::ExportAllDeclaration(export) if export.exported.is_none() => {
                let all = self.imported(&export.source.value, None);
                let entries = all.as_table().into_iter().flat_map(ConfigTable::entries);
                let named = entries.filter(|(name, _)| name.value != "default");
                named.map(|(name, value)| (name.value.clone(), value.clone())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A function stands for what it returns.
    fn exported_name(&self, name: &str) -> ConfigNode {
        match self.names.functions.get(name) {
            Some(function) => self.function(function, 0),
            None => self.name(name, 0),
        }
    }

    /// One export of another script, or with `None` all of them.
    fn imported(&self, specifier: &str, export: Option<&str>) -> ConfigNode {
        let module = self.modules.get(specifier).filter(|_| self.steps.get() <= MAX_STEPS);
        let value = match export {
            Some(name) => module.and_then(|it| it.as_table()?.get(name)),
            None => module.map(|it| &**it),
        };
        let Some(value) = value else { return ConfigNode::computed() };
        self.steps.set(self.steps.get() + value.count_nodes());
        value.clone()
    }

    /// Whether the project itself defines the function, and not a package.
    fn is_own_function(&self, name: &str) -> bool {
        let value = self.names.values.get(name).copied().flatten();
        self.names.functions.contains_key(name)
            || value.is_some_and(Expression::is_function)
            || self.names.imports.get(name).is_some_and(|it| it.specifier.starts_with('.'))
    }

    fn default_export(&self, program: &Program<'_>) -> ConfigNode {
        let declared = program.body.iter().find_map(|statement| match statement {
            Statement::ExportDefaultDeclaration(export) => Some(match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(it) => self.function(it, 0),
                other => self.value_of(other.as_expression(), 0),
            }),
            _ => None,
        });
        declared.unwrap_or_else(|| match self.names.values.contains_key("module.exports") {
            true => self.name("module.exports", 0),
            false if program.body.iter().any(exports_by_name) => ConfigNode::computed(),
            false => self.returned(&program.body, 0),
        })
    }

    /// Eleventy reads this beside the default export.
    fn named_config(&self, program: &Program<'_>) -> ConfigNode {
        let exports_config = program.body.iter().any(|statement| {
            let Statement::ExportDeclaration(export) = statement else { return false };
            let Declaration::VariableDeclaration(it) = &export.declaration else { return false };
            it.declarations
                .iter()
                .any(|it| it.id.get_identifier_name().is_some_and(|id| id == "config"))
        });
        let name = if exports_config { "config" } else { "module.exports.config" };
        if self.names.values.contains_key(name) { self.name(name, 0) } else { ConfigNode::Null }
    }

    fn value_of(&self, expression: Option<&Expression<'_>>, depth: usize) -> ConfigNode {
        expression.map_or_else(ConfigNode::computed, |expression| self.value(expression, depth))
    }

    fn value(&self, expression: &Expression<'_>, depth: usize) -> ConfigNode {
        self.steps.set(self.steps.get() + 1);
        if depth > MAX_DEPTH || self.steps.get() > MAX_STEPS {
            return ConfigNode::computed();
        }
        let depth = depth + 1;
        let known = match expression.get_inner_expression() {
            Expression::StringLiteral(text) => {
                Some(ConfigNode::Text(self.quoted(&text.value, text.span)))
            }
            Expression::BooleanLiteral(flag) => Some(ConfigNode::Flag(flag.value)),
            Expression::NumericLiteral(number) => Some(ConfigNode::float(number.value)),
            Expression::NullLiteral(_) => Some(ConfigNode::Null),
            Expression::TemplateLiteral(template) => self.template(template, depth),
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                let left = self.text(&sum.left, depth);
                left.and_then(|left| {
                    Some(ConfigNode::derived_text(left + &self.text(&sum.right, depth)?))
                })
            }
            Expression::Identifier(name) => Some(self.name(&name.name, depth)),
            Expression::StaticMemberExpression(member) => {
                let object = self.value(&member.object, depth);
                object.as_table().and_then(|table| table.get(&member.property.name)).cloned()
            }
            Expression::ObjectExpression(object) => Some(self.object(object, depth)),
            Expression::ArrayExpression(list) => Some(self.list(list, depth)),
            Expression::CallExpression(call) => self.call(call, depth),
            Expression::AwaitExpression(awaited) => Some(self.value(&awaited.argument, depth)),
            Expression::FunctionExpression(function) => Some(self.function(function, depth)),
            Expression::ArrowFunctionExpression(arrow) => Some(self.arrow(arrow, depth)),
            _ => None,
        };
        known.filter(is_short).unwrap_or_else(ConfigNode::computed)
    }

    /// A string whose `span` includes its quotes.
    fn quoted(&self, value: &str, span: Span) -> ConfigText {
        let span = self.in_file(span);
        ConfigText::written(value, span.start + 1..span.end - 1, Quoting::Script)
    }

    fn in_file(&self, span: Span) -> Range<usize> {
        self.cuts.offset_in_source(span.start as usize)
            ..self.cuts.offset_in_source(span.end as usize)
    }

    fn key(&self, key: &PropertyKey<'_>) -> ConfigText {
        let Some(name) = key.static_name().filter(|name| name.len() <= MAX_TEXT_BYTES) else {
            return ConfigText::derived(UNKNOWN_KEY);
        };
        match key {
            PropertyKey::StringLiteral(_) | PropertyKey::TemplateLiteral(_) => {
                self.quoted(&name, key.span())
            }
            _ => ConfigText::written(name, self.in_file(key.span()), Quoting::Bare),
        }
    }

    fn list(&self, list: &ArrayExpression<'_>, depth: usize) -> ConfigNode {
        let mut items = Vec::new();
        for element in &list.elements {
            let ArrayExpressionElement::SpreadElement(spread) = element else {
                items.push(self.value_of(element.as_expression(), depth));
                continue;
            };
            match self.value(&spread.argument, depth) {
                ConfigNode::List(more) => items.extend(more),
                _ => items.push(ConfigNode::computed()),
            }
        }
        ConfigNode::List(items)
    }

    fn text(&self, expression: &Expression<'_>, depth: usize) -> Option<String> {
        self.value(expression, depth).as_text().map(|text| text.value.clone())
    }

    fn template(&self, template: &TemplateLiteral<'_>, depth: usize) -> Option<ConfigNode> {
        let mut text = String::new();
        for (index, piece) in template.quasis.iter().enumerate() {
            text.push_str(piece.value.cooked.as_ref()?);
            if let Some(expression) = template.expressions.get(index) {
                text.push_str(&self.text(expression, depth)?);
            }
        }
        if template.expressions.is_empty() {
            return Some(ConfigNode::Text(self.quoted(&text, template.span)));
        }
        Some(ConfigNode::derived_text(text))
    }

    fn name(&self, name: &str, depth: usize) -> ConfigNode {
        let mut value = match name {
            "__dirname" => ConfigNode::derived_text(paths::with_slashes(self.folder)),
            "undefined" => ConfigNode::Null,
            _ => match self.names.imports.get(name) {
                Some(import) => self.imported(&import.specifier, import.export.as_deref()),
                None => self.value_of(self.names.values.get(name).copied().flatten(), depth),
            },
        };
        if let ConfigNode::Table(table) = &mut value
            && let Some(keys) = self.names.changed_keys.get(name)
        {
            self.steps.set(self.steps.get() + keys.len());
            for key in keys {
                table.insert(ConfigText::derived(key), ConfigNode::computed());
            }
        }
        value
    }

    fn object(&self, object: &ObjectExpression<'_>, depth: usize) -> ConfigNode {
        self.steps.set(self.steps.get() + object.properties.len());
        let mut entries = ConfigTable::default();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => {
                    entries.insert(self.key(&property.key), self.value(&property.value, depth));
                }
                ObjectPropertyKind::SpreadProperty(spread) => {
                    if let ConfigNode::Table(more) = self.value(&spread.argument, depth) {
                        entries.overlay(more);
                    }
                }
            }
        }
        ConfigNode::Table(entries)
    }

    /// A wrapper such as `defineConfig(…)` or `withPlugin(…)` is taken to return what it is given.
    fn call(&self, call: &CallExpression<'_>, depth: usize) -> Option<ConfigNode> {
        let mut arguments = call.arguments.iter().map(|argument| argument.as_expression());
        if matches!(call.callee_name(), Some("resolve" | "join")) {
            let parts = arguments.map(|argument| self.text(argument?, depth));
            let parts: Vec<_> = parts.collect::<Option<_>>()?;
            return (!parts.is_empty()).then(|| ConfigNode::derived_text(parts.join("/")));
        }
        if let Some(specifier) = call.common_js_require() {
            return Some(self.imported(&specifier.value, Some("default")));
        }
        let callee = call.callee.get_identifier_reference();
        if let Some(first) = arguments.next() {
            if let Expression::StaticMemberExpression(method) = &call.callee
                && method.property.name == "filter"
                && first.is_some_and(|it| it.is_specific_id("Boolean"))
            {
                return Some(self.value(&method.object, depth));
            }
            let mut given = self.value_of(first, depth);
            // Such a function may put a prefix before the links that it is given.
            if callee.is_some_and(|callee| self.is_own_function(&callee.name)) {
                given.change_texts(&mut |text| text.literal = None);
            }
            return given.as_table().is_some().then_some(given);
        }
        // VitePress's sidebars are often built by functions without arguments.
        let returned =
            match callee.and_then(|callee| self.names.functions.get(callee.name.as_str())) {
                Some(function) => self.function(function, depth),
                None => self.value(&call.callee, depth),
            };
        matches!(returned, ConfigNode::Table(_) | ConfigNode::List(_)).then_some(returned)
    }

    fn function(&self, function: &Function<'_>, depth: usize) -> ConfigNode {
        function
            .body
            .as_ref()
            .map_or_else(ConfigNode::computed, |body| self.returned(&body.statements, depth))
    }

    fn arrow(&self, arrow: &ArrowFunctionExpression<'_>, depth: usize) -> ConfigNode {
        match arrow.get_function_body() {
            Some(body) => self.returned(&body.statements, depth),
            None => self.value_of(arrow.get_expression(), depth),
        }
    }

    /// What the `return` outside any condition gives.
    fn returned(&self, statements: &[Statement<'_>], depth: usize) -> ConfigNode {
        let value = statements.iter().find_map(|statement| match statement {
            Statement::ReturnStatement(it) => Some(self.value_of(it.argument.as_ref(), depth)),
            _ => None,
        });
        value.unwrap_or_default()
    }
}
