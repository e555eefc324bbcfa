//! What a JavaScript or TypeScript config exports, as far as that shows without running it.

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;
use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, ArrowFunctionExpression, AssignmentExpression,
    AssignmentOperator, BinaryOperator, CallExpression, Declaration, ExportDefaultDeclarationKind,
    Expression, Function, ObjectExpression, ObjectPropertyKind, Program, PropertyKey, Statement,
    TemplateLiteral, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

use super::node::{ConfigNode, ConfigTable, ConfigText, Quoting, UNKNOWN_KEY};
use crate::extract::script::{Cuts, with_guarded_script};
use crate::model::paths;

/// ConfigBindings can refer to each other in a circle, or double a value at each step.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// A longer text is no key, path or address.
const MAX_TEXT_BYTES: usize = 1024;

/// The default export, with the export named `config` laid over it. A method that is called with
/// one string adds a key: `x.setOutputDirectory("www")` gives `setOutputDirectory()`.
pub(super) fn exported(path: &Path, text: &str) -> ConfigNode {
    with_guarded_script(text, |code, cuts| read(path, code, cuts))
        .unwrap_or_else(ConfigNode::computed)
}

fn read(path: &Path, text: &str, cuts: &Cuts) -> ConfigNode {
    let allocator = Allocator::default();
    let language = SourceType::from_path(path).unwrap_or_default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, text, language).with_options(options).parse();
    if parsed.panicked {
        return ConfigNode::computed();
    }
    let mut names = ConfigBindings::default();
    names.visit_program(&parsed.program);
    let folder = paths::join(path, "..");
    let evaluator = Evaluator { names: &names, folder: &folder, cuts, steps: Cell::new(0) };
    let mut values = names.calls.clone();
    for export in
        [evaluator.default_export(&parsed.program), evaluator.named_config(&parsed.program)]
    {
        if let ConfigNode::Table(entries) = export {
            values.overlay(entries);
        }
    }
    ConfigNode::Table(values)
}

fn is_short(value: &ConfigNode) -> bool {
    value.as_text().is_none_or(|text| text.value.len() <= MAX_TEXT_BYTES)
}

/// As in `export { settings as default }`.
fn exports_by_name(statement: &Statement<'_>) -> bool {
    matches!(statement, Statement::ExportNamedDeclaration(_) | Statement::ExportFromDeclaration(_))
}

/// What the script's names stand for, whatever their scope.
#[derive(Default)]
struct ConfigBindings<'a> {
    /// `None` for a name that is given a value more than once.
    values: HashMap<String, Option<&'a Expression<'a>>>,
    /// Assignments such as `config.base = …`, by the object's name.
    changed_keys: HashMap<String, Vec<String>>,
    functions: HashMap<String, &'a Function<'a>>,
    calls: ConfigTable,
}

impl<'a> ConfigBindings<'a> {
    fn bind(&mut self, name: String, value: Option<&'a Expression<'a>>) {
        self.values.entry(name).and_modify(|known| *known = None).or_insert(value);
    }
}

impl<'a> Visit<'a> for ConfigBindings<'a> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if let Statement::FunctionDeclaration(function) = self.alloc(statement)
            && let Some(id) = &function.id
        {
            self.functions.insert(id.name.to_string(), function);
        }
        walk::walk_statement(self, statement);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let Some(name) = declarator.id.get_binding_identifier() {
            self.bind(name.name.to_string(), self.alloc(declarator).init.as_ref());
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        let is_plain = assignment.operator == AssignmentOperator::Assign;
        let value = is_plain.then_some(&self.alloc(assignment).right);
        if let Some(member) = assignment.left.as_member_expression() {
            let (object, key) =
                (member.object(), member.static_property_name().unwrap_or(UNKNOWN_KEY));
            if object.is_specific_id("module") && key == "exports" {
                self.bind("module.exports".to_owned(), value);
            } else if object.is_specific_member_access("module", "exports") {
                self.bind(format!("module.exports.{key}"), value);
            } else if let Some(object) = object.get_identifier_reference() {
                self.changed_keys.entry(object.name.to_string()).or_default().push(key.to_owned());
            }
        } else if let Some(name) = assignment.left.get_identifier_name() {
            self.bind(name.to_owned(), None);
        }
        walk::walk_assignment_expression(self, assignment);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let (Some(method), [argument]) = (call.callee_name(), &call.arguments[..])
            && let Some(Expression::StringLiteral(text)) = argument.as_expression()
        {
            let key = ConfigText::derived(format!("{method}()"));
            self.calls.insert(key, ConfigNode::derived_text(text.value.as_str()));
        }
        walk::walk_call_expression(self, call);
    }
}

struct Evaluator<'r, 'a> {
    names: &'r ConfigBindings<'a>,
    folder: &'r Path,
    cuts: &'r Cuts,
    steps: Cell<usize>,
}

impl Evaluator<'_, '_> {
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
            "__dirname" => ConfigNode::derived_text(self.folder.to_string_lossy()),
            "undefined" => ConfigNode::Null,
            _ => self.value_of(self.names.values.get(name).copied().flatten(), depth),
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
        if let Some(first) = arguments.next() {
            return Some(self.value_of(first, depth)).filter(|value| value.as_table().is_some());
        }
        // VitePress's sidebars are often built by functions without arguments.
        let callee = call.callee.get_identifier_reference();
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
