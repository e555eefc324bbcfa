//! What a JavaScript or TypeScript config exports, as far as that shows without running it.

use std::cell::Cell;
use std::path::Path;

use foldhash::HashMap;
use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrowFunctionExpression, AssignmentExpression, AssignmentOperator, BinaryOperator,
    CallExpression, Declaration, ExportDefaultDeclarationKind, Expression, Function,
    ObjectExpression, ObjectPropertyKind, Program, Statement, TemplateLiteral, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use serde_json::{Map, Value};

use super::{UNKNOWN, computed};
use crate::extract::with_guarded_script;
use crate::model::paths;

/// Names can refer to each other in a circle, or double a value at each step.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// A longer text is no key, path or address.
const MAX_TEXT_BYTES: usize = 1024;

/// The default export, with the export named `config` laid over it. A method that is called with
/// one string adds a key: `x.setOutputDirectory("www")` gives `setOutputDirectory()`.
pub(super) fn exported(path: &Path, text: &str) -> Value {
    with_guarded_script(text, |code| read(path, code)).unwrap_or_else(computed)
}

fn read(path: &Path, text: &str) -> Value {
    let allocator = Allocator::default();
    let language = SourceType::from_path(path).unwrap_or_default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, text, language).with_options(options).parse();
    if parsed.panicked {
        return computed();
    }
    let mut names = Names::default();
    names.visit_program(&parsed.program);
    let folder = paths::join(path, "..");
    let reader = Reader { names: &names, folder: &folder, steps: Cell::new(0) };
    let mut values = names.calls.clone();
    for export in [reader.default_export(&parsed.program), reader.named_config(&parsed.program)] {
        if let Value::Object(entries) = export {
            values.extend(entries);
        }
    }
    values.into()
}

/// As in `export { settings as default }`.
fn exports_by_name(statement: &Statement<'_>) -> bool {
    matches!(statement, Statement::ExportNamedDeclaration(_) | Statement::ExportFromDeclaration(_))
}

/// What the script's names stand for, whatever their scope.
#[derive(Default)]
struct Names<'a> {
    /// `None` for a name that is given a value more than once.
    values: HashMap<String, Option<&'a Expression<'a>>>,
    /// Assignments such as `config.base = …`, by the object's name.
    changed_keys: HashMap<String, Vec<String>>,
    calls: Map<String, Value>,
}

impl<'a> Names<'a> {
    fn bind(&mut self, name: String, value: Option<&'a Expression<'a>>) {
        self.values.entry(name).and_modify(|known| *known = None).or_insert(value);
    }
}

impl<'a> Visit<'a> for Names<'a> {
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
            let (object, key) = (member.object(), member.static_property_name().unwrap_or(UNKNOWN));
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
            self.calls.insert(format!("{method}()"), text.value.as_str().into());
        }
        walk::walk_call_expression(self, call);
    }
}

struct Reader<'r, 'a> {
    names: &'r Names<'a>,
    folder: &'r Path,
    steps: Cell<usize>,
}

impl Reader<'_, '_> {
    fn default_export(&self, program: &Program<'_>) -> Value {
        let declared = program.body.iter().find_map(|statement| match statement {
            Statement::ExportDefaultDeclaration(export) => Some(match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(it) => self.function(it, 0),
                other => self.value_of(other.as_expression(), 0),
            }),
            _ => None,
        });
        declared.unwrap_or_else(|| match self.names.values.contains_key("module.exports") {
            true => self.name("module.exports", 0),
            false if program.body.iter().any(exports_by_name) => computed(),
            false => self.returned(&program.body, 0),
        })
    }

    /// Eleventy reads this beside the default export.
    fn named_config(&self, program: &Program<'_>) -> Value {
        let exports_config = program.body.iter().any(|statement| {
            let Statement::ExportDeclaration(export) = statement else { return false };
            let Declaration::VariableDeclaration(it) = &export.declaration else { return false };
            it.declarations
                .iter()
                .any(|it| it.id.get_identifier_name().is_some_and(|id| id == "config"))
        });
        let name = if exports_config { "config" } else { "module.exports.config" };
        if self.names.values.contains_key(name) { self.name(name, 0) } else { Value::Null }
    }

    fn value_of(&self, expression: Option<&Expression<'_>>, depth: usize) -> Value {
        expression.map_or_else(computed, |expression| self.value(expression, depth))
    }

    fn value(&self, expression: &Expression<'_>, depth: usize) -> Value {
        self.steps.set(self.steps.get() + 1);
        if depth > MAX_DEPTH || self.steps.get() > MAX_STEPS {
            return computed();
        }
        let depth = depth + 1;
        let known = match expression.get_inner_expression() {
            Expression::StringLiteral(text) => Some(text.value.as_str().into()),
            Expression::BooleanLiteral(flag) => Some(flag.value.into()),
            Expression::NumericLiteral(number) => Some(number.value.into()),
            Expression::NullLiteral(_) => Some(Value::Null),
            Expression::TemplateLiteral(template) => self.template(template, depth),
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                let left = self.text(&sum.left, depth);
                left.and_then(|left| Some((left + &self.text(&sum.right, depth)?).into()))
            }
            Expression::Identifier(name) => Some(self.name(&name.name, depth)),
            Expression::StaticMemberExpression(member) => {
                self.value(&member.object, depth).get(member.property.name.as_str()).cloned()
            }
            Expression::ObjectExpression(object) => Some(self.object(object, depth)),
            Expression::ArrayExpression(list) => Some(
                list.elements
                    .iter()
                    .map(|item| self.value_of(item.as_expression(), depth))
                    .collect(),
            ),
            Expression::CallExpression(call) => self.call(call, depth),
            Expression::AwaitExpression(awaited) => Some(self.value(&awaited.argument, depth)),
            Expression::FunctionExpression(function) => Some(self.function(function, depth)),
            Expression::ArrowFunctionExpression(arrow) => Some(self.arrow(arrow, depth)),
            _ => None,
        };
        let is_short =
            |value: &Value| value.as_str().is_none_or(|text| text.len() <= MAX_TEXT_BYTES);
        known.filter(is_short).unwrap_or_else(computed)
    }

    fn text(&self, expression: &Expression<'_>, depth: usize) -> Option<String> {
        self.value(expression, depth).as_str().map(str::to_owned)
    }

    fn template(&self, template: &TemplateLiteral<'_>, depth: usize) -> Option<Value> {
        let mut text = String::new();
        for (index, piece) in template.quasis.iter().enumerate() {
            text.push_str(piece.value.cooked.as_ref()?);
            if let Some(expression) = template.expressions.get(index) {
                text.push_str(&self.text(expression, depth)?);
            }
        }
        Some(text.into())
    }

    fn name(&self, name: &str, depth: usize) -> Value {
        let mut value = match name {
            "__dirname" => self.folder.to_string_lossy().into(),
            "undefined" => Value::Null,
            _ => self.value_of(self.names.values.get(name).copied().flatten(), depth),
        };
        if let (Some(object), Some(keys)) =
            (value.as_object_mut(), self.names.changed_keys.get(name))
        {
            self.steps.set(self.steps.get() + keys.len());
            object.extend(keys.iter().map(|key| (key.clone(), computed())));
        }
        value
    }

    fn object(&self, object: &ObjectExpression<'_>, depth: usize) -> Value {
        self.steps.set(self.steps.get() + object.properties.len());
        let mut entries = Map::new();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => {
                    let key = property.key.static_name().filter(|key| key.len() <= MAX_TEXT_BYTES);
                    let key = key.unwrap_or(UNKNOWN.into());
                    entries.insert(key.into_owned(), self.value(&property.value, depth));
                }
                ObjectPropertyKind::SpreadProperty(spread) => {
                    if let Value::Object(more) = self.value(&spread.argument, depth) {
                        entries.extend(more);
                    }
                }
            }
        }
        entries.into()
    }

    /// A wrapper such as `defineConfig(…)` or `withPlugin(…)` is taken to return what it is given.
    fn call(&self, call: &CallExpression<'_>, depth: usize) -> Option<Value> {
        let mut arguments = call.arguments.iter().map(|argument| argument.as_expression());
        if matches!(call.callee_name(), Some("resolve" | "join")) {
            let parts = arguments.map(|argument| self.text(argument?, depth));
            let parts: Vec<_> = parts.collect::<Option<_>>()?;
            return (!parts.is_empty()).then(|| parts.join("/").into());
        }
        match arguments.next() {
            Some(first) => Some(self.value_of(first, depth)).filter(Value::is_object),
            None => Some(self.value(&call.callee, depth)).filter(Value::is_object),
        }
    }

    fn function(&self, function: &Function<'_>, depth: usize) -> Value {
        function.body.as_ref().map_or_else(computed, |body| self.returned(&body.statements, depth))
    }

    fn arrow(&self, arrow: &ArrowFunctionExpression<'_>, depth: usize) -> Value {
        match arrow.get_function_body() {
            Some(body) => self.returned(&body.statements, depth),
            None => self.value_of(arrow.get_expression(), depth),
        }
    }

    /// What the `return` outside any condition gives.
    fn returned(&self, statements: &[Statement<'_>], depth: usize) -> Value {
        let value = statements.iter().find_map(|statement| match statement {
            Statement::ReturnStatement(it) => Some(self.value_of(it.argument.as_ref(), depth)),
            _ => None,
        });
        value.unwrap_or_default()
    }
}
