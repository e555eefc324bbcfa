//! Walks a script's tree for the addresses in it.

use std::ops::Range;

use oxc_allocator::ArenaVec;
use oxc_ast::ast::{
    Argument, ArrowFunctionExpression, BindingIdentifier, CallExpression, ConditionalExpression,
    ExportAllDeclaration, ExportFromDeclaration, Expression, FormalParameters, FunctionBody,
    IfStatement, ImportDeclaration, ImportExpression, LogicalExpression, LogicalOperator,
    NewExpression, Program, Span, Statement, StringLiteral, TemplateLiteral, TryStatement,
    VariableDeclarator,
};
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::GetSpan;

use super::bindings::{Bindings, KnownValue};
use super::guard::Cuts;
use super::reach::{Branches, Reachability, branches};
use super::shapes::{self, last_name, text};
use super::{LONGEST_ADDRESS, ScriptReferences};
use crate::extract::escapes::Syntax;
use crate::extract::hint::names_a_file;
use crate::extract::link::{Excerpt, Link, Role};

pub(super) fn find(program: &Program<'_>, source: &str, cuts: &Cuts) -> ScriptReferences {
    let mut finder = ReferenceFinder {
        source,
        cuts,
        found: Vec::new(),
        reach: Reachability::Normal,
        bindings: Bindings::default(),
        before_parameters: 0,
    };
    finder.visit_statements(&program.body);
    finder.found.sort_by_key(|(link, _)| link.span.start);
    let mut references = ScriptReferences::default();
    for (link, reach) in finder.found {
        match reach {
            Reachability::Normal => references.links.push(link),
            Reachability::Doubtful => references.hints.push(link),
            Reachability::Never => {}
        }
    }
    references
}

/// The link for a string literal, unless it cannot be an address. `span` is inside its quotes, and
/// `text` is its value.
pub(super) fn string_link(
    source: &str,
    span: Range<usize>,
    text: &str,
    role: Role,
) -> Option<Link<'static>> {
    if span.len() > LONGEST_ADDRESS || !shapes::is_address(text) {
        return None;
    }
    let written = &source[span.clone()];
    let text = if written == text { written.into() } else { text.to_owned().into() };
    Some(Excerpt::new(source, span, text, Syntax::Js).whole_link(role).into_owned())
}

struct ReferenceFinder<'a, 's> {
    source: &'s str,
    cuts: &'s Cuts,
    found: Vec<(Link<'static>, Reachability)>,
    /// Of the code at hand.
    reach: Reachability,
    bindings: Bindings<'a>,
    /// The mark of the function whose body comes next.
    before_parameters: usize,
}

impl<'a> ReferenceFinder<'a, '_> {
    /// Notes the literal at `quoted`, as a link if it `is_certain` and in code that browsers run.
    fn add(&mut self, quoted: Span, text: &str, role: Role, is_certain: bool) {
        let in_source = |offset: u32| self.cuts.offset_in_source(offset as usize);
        let span = in_source(quoted.start) + 1..in_source(quoted.end - 1);
        let Some(link) = string_link(self.source, span, text, role) else { return };
        let reach = if is_certain { Reachability::Normal } else { Reachability::Doubtful };
        self.found.push((link, reach.max(self.reach)));
    }

    /// An argument that is an address. `is_certain` is asked about the text of a literal.
    fn address(&mut self, argument: &Expression<'a>, role: Role, is_certain: fn(&str) -> bool) {
        if let Some(text) = text(argument) {
            return self.add(argument.span(), text, role, is_certain(text));
        }
        match argument {
            // Either may be meant, so neither is certain.
            Expression::ConditionalExpression(choice) => {
                self.visit_expression(&choice.test);
                self.address(&choice.consequent, role, |_| false);
                self.address(&choice.alternate, role, |_| false);
            }
            _ => self.visit_expression(argument),
        }
    }

    /// An argument that names a script. As a string it has the first role, as a `URL` the second.
    fn script(
        &mut self,
        argument: &Expression<'a>,
        roles: [Role; 2],
        is_certain: fn(&str) -> bool,
    ) {
        let url = shapes::unwrapped(argument);
        if let Some(literal) = shapes::beside_module(url) {
            return self.address(literal, roles[1], |_| true);
        }
        if let Expression::Identifier(variable) = url
            && let Some(KnownValue::Url(index)) = self.bindings.get(&variable.name)
        {
            self.found[index].0.role = roles[1];
        }
        self.address(argument, roles[0], is_certain);
    }

    fn worker(&mut self, arguments: &[Argument<'a>], is_certain: fn(&str) -> bool) {
        for (index, argument) in arguments.iter().enumerate() {
            match argument.as_expression() {
                Some(first) if index == 0 => {
                    self.script(first, [Role::PageWorker, Role::Worker], is_certain);
                }
                _ => self.visit_argument(argument),
            }
        }
    }

    fn is_global(&self, callee: &Expression<'a>, name: &str) -> bool {
        match callee {
            Expression::Identifier(own) => own.name == name && self.bindings.get(name).is_none(),
            _ => ["self", "window", "globalThis"]
                .iter()
                .any(|global| callee.is_specific_member_access(global, name)),
        }
    }

    fn under(&mut self, reach: Reachability, visit: impl FnOnce(&mut Self)) {
        let outer = self.reach;
        self.reach = outer.max(reach);
        visit(self);
        self.reach = outer;
    }
}

impl<'a> VisitJs<'a> for ReferenceFinder<'a, '_> {
    fn visit_string_literal(&mut self, literal: &StringLiteral<'a>) {
        if names_a_file(&literal.value) {
            self.add(literal.span, &literal.value, Role::PageAsset, false);
        }
    }

    fn visit_template_literal(&mut self, template: &TemplateLiteral<'a>) {
        match template.single_quasi() {
            Some(text) if names_a_file(&text) => {
                self.add(template.span, &text, Role::PageAsset, false);
            }
            _ => self.visit_expressions(&template.expressions),
        }
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        self.add(import.source.span, &import.source.value, Role::Import, true);
        for specifier in import.specifiers.iter().flatten() {
            self.visit_binding_identifier(specifier.local());
        }
    }

    fn visit_export_from_declaration(&mut self, export: &ExportFromDeclaration<'a>) {
        self.add(export.source.span, &export.source.value, Role::Import, true);
    }

    fn visit_export_all_declaration(&mut self, export: &ExportAllDeclaration<'a>) {
        self.add(export.source.span, &export.source.value, Role::Import, true);
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        self.script(&import.source, [Role::Import, Role::Script], |name| {
            !shapes::is_built_in(name)
        });
    }

    fn visit_new_expression(&mut self, new: &NewExpression<'a>) {
        if let Some(literal) = shapes::url_argument(new) {
            // Without an extension it may be a folder, to which the script adds a name.
            self.address(literal, Role::Asset, shapes::has_extension);
        } else if ["Worker", "SharedWorker"].iter().any(|name| self.is_global(&new.callee, name)) {
            // Another script of the page may have a `Worker` class of its own.
            self.worker(&new.arguments, |text| text.contains(['.', '/']));
        } else {
            walk_js::walk_new_expression(self, new);
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let object = shapes::member(&call.callee).map(|member| member.object());
        let addresses = || call.arguments.iter().filter_map(Argument::as_expression);
        match last_name(&call.callee) {
            Some("register") if object.and_then(last_name) == Some("serviceWorker") => {
                self.worker(&call.arguments, |_| true);
            }
            Some(name @ "importScripts") if self.is_global(&call.callee, name) => {
                addresses().for_each(|url| self.address(url, Role::PageScript, |_| true));
            }
            Some("resolve") if matches!(object, Some(Expression::ImportMeta(_))) => {
                addresses().for_each(|url| self.address(url, Role::Import, |_| false));
            }
            _ => walk_js::walk_call_expression(self, call),
        }
    }

    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        self.under(Reachability::Doubtful, |finder| {
            finder.visit_block_statement(&statement.block);
            statement.handler.iter().for_each(|handler| finder.visit_catch_clause(handler));
        });
        statement.finalizer.iter().for_each(|block| self.visit_block_statement(block));
    }

    fn visit_if_statement(&mut self, statement: &IfStatement<'a>) {
        let Branches { then, otherwise } = branches(&statement.test, &self.bindings);
        self.visit_expression(&statement.test);
        self.under(then, |finder| finder.visit_statement(&statement.consequent));
        if let Some(alternate) = &statement.alternate {
            self.under(otherwise, |finder| finder.visit_statement(alternate));
        }
    }

    fn visit_conditional_expression(&mut self, choice: &ConditionalExpression<'a>) {
        let Branches { then, otherwise } = branches(&choice.test, &self.bindings);
        self.visit_expression(&choice.test);
        self.under(then, |finder| finder.visit_expression(&choice.consequent));
        self.under(otherwise, |finder| finder.visit_expression(&choice.alternate));
    }

    fn visit_logical_expression(&mut self, logical: &LogicalExpression<'a>) {
        let left = branches(&logical.left, &self.bindings);
        let reach = left.swapped_if(logical.operator != LogicalOperator::And).then;
        self.visit_expression(&logical.left);
        self.under(reach, |finder| finder.visit_expression(&logical.right));
    }

    /// What follows `if (…) return` is under that test too.
    fn visit_statements(&mut self, statements: &ArenaVec<'a, Statement<'a>>) {
        let outer = self.reach;
        for statement in statements {
            self.visit_statement(statement);
            if let Statement::IfStatement(guard) = statement
                && shapes::leaves(&guard.consequent)
                && branches(&guard.test, &self.bindings).otherwise != Reachability::Normal
            {
                // Never more than doubtful: a function declared below can be called from above.
                self.reach = self.reach.max(Reachability::Doubtful);
            }
        }
        self.reach = outer;
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        let next = self.found.len();
        walk_js::walk_variable_declarator(self, declarator);
        let (Some(name), Some(value)) = (declarator.id.get_identifier_name(), &declarator.init)
        else {
            return;
        };
        let is_url = shapes::beside_module(shapes::unwrapped(value)).is_some();
        if is_url && self.found.len() == next + 1 {
            return self.bindings.set(name.as_str(), KnownValue::Url(next));
        }
        // A variable that starts as `false` may change, but the runtime does not.
        let test = branches(value, &self.bindings);
        if test.then.max(test.otherwise) == Reachability::Doubtful {
            self.bindings.set(name.as_str(), KnownValue::Test(test));
        }
    }

    fn visit_binding_identifier(&mut self, binding: &BindingIdentifier<'a>) {
        let name = binding.name.as_str();
        if matches!(name, "Worker" | "SharedWorker" | "importScripts")
            || self.bindings.get(name).is_some()
        {
            self.bindings.set(name, KnownValue::Own);
        }
    }

    fn visit_formal_parameters(&mut self, parameters: &FormalParameters<'a>) {
        let mark = self.bindings.enter();
        walk_js::walk_formal_parameters(self, parameters);
        self.before_parameters = mark;
    }

    fn visit_function_body(&mut self, body: &FunctionBody<'a>) {
        let mark = self.before_parameters;
        self.visit_statements(&body.statements);
        self.bindings.leave(mark);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        let mark = self.bindings.enter();
        walk_js::walk_arrow_function_expression(self, arrow);
        self.bindings.leave(mark);
    }
}
