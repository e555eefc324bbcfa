//! What a script imports, declares and spells out, for settings that it does not export.

use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    CallExpression, Expression, IdentifierReference, ImportDeclaration, ObjectProperty,
    StringLiteral, TemplateLiteral, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::SourceType;

use crate::extract::script::with_guarded_script;

/// Empty for a script that does not parse.
#[derive(Default)]
pub(crate) struct ScriptOutline {
    /// The specifiers of `import` and `require`.
    pub imports: Vec<String>,
    pub strings: Vec<String>,
    /// The variables that are not declared inside another's value.
    pub variables: Vec<ScriptVariable>,
    /// Each property whose value is a string, at any depth, with its key.
    properties: Vec<(String, String)>,
    is_in_variable: bool,
}

/// A variable, and what stands anywhere in its value.
#[derive(Default)]
pub(crate) struct ScriptVariable {
    /// Several for `const { a, b } = …`.
    pub names: Vec<String>,
    /// Its value, if that is a string.
    pub text: Option<String>,
    /// The names of the functions and variables that its value uses.
    pub uses: Vec<String>,
    pub properties: Vec<(String, PropertyValue)>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum PropertyValue {
    Text(String),
    Variable(String),
    Other,
}

impl ScriptOutline {
    /// The extension of `path` chooses the language, which may also be JSON.
    pub(crate) fn read(path: &Path, text: &str) -> Self {
        if path.extension().is_some_and(|extension| extension == "json") {
            return Self::read("data.js".as_ref(), &format!("({text})"));
        }
        let language = SourceType::from_path(path).unwrap_or_default();
        let may_have_tags = path.extension().is_some_and(|it| it == "tsx" || it == "jsx");
        let parts = if may_have_tags { statements(text) } else { vec![text] };
        let mut whole = Self::default();
        for part in parts.into_iter().filter_map(|part| Self::parse(part, language)) {
            whole.imports.extend(part.imports);
            whole.strings.extend(part.strings);
            whole.variables.extend(part.variables);
            whole.properties.extend(part.properties);
        }
        whole
    }

    fn parse(text: &str, language: SourceType) -> Option<Self> {
        with_guarded_script(text, |code, _| {
            let allocator = Allocator::default();
            let mut outline = Self::default();
            outline.visit_program(&Parser::new(&allocator, code, language).parse().program);
            outline
        })
    }

    /// The strings that any object gives to `key`.
    pub(crate) fn texts_of<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.properties.iter().filter(move |(name, _)| name == key).map(|(_, text)| &**text)
    }

    fn open_variable(&mut self) -> Option<&mut ScriptVariable> {
        if self.is_in_variable { self.variables.last_mut() } else { None }
    }
}

impl ScriptVariable {
    pub(crate) fn property(&self, key: &str) -> Option<&PropertyValue> {
        self.properties.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub(crate) fn uses(&self, name: &str) -> bool {
        self.uses.iter().any(|used| used == name)
    }
}

/// Cuts a script before each declaration that begins a line. The guard against deep nesting does not
/// know JSX, so a tag then costs only the statement that holds it.
fn statements(text: &str) -> Vec<&str> {
    let openers = ["const ", "export ", "function ", "async "];
    let starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts = starts.filter(|&at| openers.iter().any(|opener| text[at..].starts_with(opener)));
    let cuts: Vec<_> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

fn literal_text(expression: &Expression<'_>) -> Option<String> {
    match expression.get_inner_expression() {
        Expression::StringLiteral(text) => Some(text.value.to_string()),
        Expression::TemplateLiteral(template) => Some(template.single_quasi()?.to_string()),
        _ => None,
    }
}

impl<'a> Visit<'a> for ScriptOutline {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        self.imports.push(import.source.value.to_string());
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.imports.extend(call.common_js_require().map(|name| name.value.to_string()));
        walk::walk_call_expression(self, call);
    }

    fn visit_string_literal(&mut self, text: &StringLiteral<'a>) {
        self.strings.push(text.value.to_string());
    }

    fn visit_template_literal(&mut self, template: &TemplateLiteral<'a>) {
        self.strings.extend(template.single_quasi().map(|text| text.to_string()));
        walk::walk_template_literal(self, template);
    }

    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        if let Some(variable) = self.open_variable() {
            variable.uses.push(name.name.to_string());
        }
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let key = property.key.static_name().unwrap_or_default().into_owned();
        let value = match (literal_text(&property.value), property.value.get_identifier_reference())
        {
            (Some(text), _) => {
                self.properties.push((key.clone(), text.clone()));
                PropertyValue::Text(text)
            }
            (None, Some(name)) => PropertyValue::Variable(name.name.to_string()),
            (None, None) => PropertyValue::Other,
        };
        if let Some(variable) = self.open_variable() {
            variable.properties.push((key, value));
        }
        walk::walk_object_property(self, property);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if self.is_in_variable {
            return walk::walk_variable_declarator(self, declarator);
        }
        let names = declarator.id.get_binding_identifiers();
        self.variables.push(ScriptVariable {
            names: names.iter().map(|it| it.name.to_string()).collect(),
            text: declarator.init.as_ref().and_then(literal_text),
            ..ScriptVariable::default()
        });
        self.is_in_variable = true;
        walk::walk_variable_declarator(self, declarator);
        self.is_in_variable = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_has_what_its_value_uses_at_any_depth() {
        let text = "import a from './a'; const b = require('b'), root = `/docs`;\n\
            export const { pages }: T = load({ url: root, from: wrap(docs, { dir: 'x' }) })";
        let outline = ScriptOutline::read("a.ts".as_ref(), text);
        assert_eq!(outline.imports, ["./a", "b"]);
        assert_eq!(outline.variables[1].text.as_deref(), Some("/docs"));
        let pages = &outline.variables[2];
        assert!(pages.names == ["pages"] && pages.uses("load") && pages.uses("docs"));
        assert_eq!(pages.property("url"), Some(&PropertyValue::Variable("root".into())));
        assert_eq!(outline.texts_of("dir").collect::<Vec<_>>(), ["x"]);
    }

    #[test]
    fn a_tag_hides_no_other_statement() {
        let text = "function f() { return <b>it's</b> }\nexport const a = { dir: 'x' }";
        let outline = ScriptOutline::read("a.tsx".as_ref(), text);
        assert_eq!(outline.texts_of("dir").collect::<Vec<_>>(), ["x"]);
    }

    #[test]
    fn json_is_read_as_a_script() {
        let outline = ScriptOutline::read("a.json".as_ref(), r#"{"/old": "/new"}"#);
        assert_eq!(outline.strings, ["/old", "/new"]);
    }
}
