//! The names that a script declares, assigns and imports.

use foldhash::HashMap;
use oxc_ast::ast::{
    AssignmentExpression, AssignmentOperator, BindingPattern, CallExpression, Declaration,
    Expression, Function, ImportDeclaration, ImportDeclarationSpecifier, Statement,
    VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};

use crate::extract::config::node::{ConfigNode, ConfigTable, ConfigText, UNKNOWN_KEY};

/// What the script's names stand for, whatever their scope.
#[derive(Default)]
pub(super) struct ConfigBindings<'a> {
    /// `None` for a name that is given a value more than once.
    pub values: HashMap<String, Option<&'a Expression<'a>>>,
    /// Assignments such as `config.base = …`, by the object's name.
    pub changed_keys: HashMap<String, Vec<String>>,
    pub functions: HashMap<String, &'a Function<'a>>,
    pub calls: ConfigTable,
    /// What each name that is taken from another script stands for.
    pub imports: HashMap<String, ImportedName>,
    /// Every specifier that the script imports, requires or exports from.
    pub specifiers: Vec<String>,
}

pub(super) struct ImportedName {
    pub specifier: String,
    /// `None` for all exports together, as in `import * as menus`.
    pub export: Option<String>,
}

impl<'a> ConfigBindings<'a> {
    fn bind(&mut self, name: String, value: Option<&'a Expression<'a>>) {
        self.values.entry(name).and_modify(|known| *known = None).or_insert(value);
    }
}

impl<'a> Visit<'a> for ConfigBindings<'a> {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let specifier = import.source.value.to_string();
        for name in import.specifiers.iter().flatten() {
            let export = match name {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    Some(it.imported.name().to_string())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".to_owned()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let imported = ImportedName { specifier: specifier.clone(), export };
            self.imports.insert(name.local().name.to_string(), imported);
        }
        self.specifiers.push(specifier);
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        match self.alloc(statement) {
            Statement::ExportFromDeclaration(it) => {
                self.specifiers.push(it.source.value.to_string())
            }
            Statement::ExportAllDeclaration(it) => {
                self.specifiers.push(it.source.value.to_string())
            }
            Statement::ExportDeclaration(export) => {
                if let Declaration::FunctionDeclaration(function) = &export.declaration
                    && let Some(id) = &function.id
                {
                    self.functions.insert(id.name.to_string(), function);
                }
            }
            _ => {}
        }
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
        if let (BindingPattern::ObjectPattern(pattern), Some(Expression::CallExpression(call))) =
            (&declarator.id, &declarator.init)
            && let Some(specifier) = call.common_js_require()
        {
            for property in &pattern.properties {
                if let (Some(key), Some(name)) =
                    (property.key.static_name(), property.value.get_binding_identifier())
                {
                    let specifier = specifier.value.to_string();
                    let imported = ImportedName { specifier, export: Some(key.into_owned()) };
                    self.imports.insert(name.name.to_string(), imported);
                }
            }
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        let is_plain = assignment.operator == AssignmentOperator::Assign;
        let value = is_plain.then_some(&self.alloc(assignment).right);
        if let Some(member) = assignment.left.as_member_expression() {
            let object = member.object();
            let key = member.static_property_name().unwrap_or(UNKNOWN_KEY);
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
        self.specifiers.extend(call.common_js_require().map(|it| it.value.to_string()));
        walk::walk_call_expression(self, call);
    }
}
