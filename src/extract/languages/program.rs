//! Programs. Only JSX has links by its grammar; any other string is named and never edited.

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    Argument, Expression, JSXAttribute, JSXAttributeValue, JSXElement, StringLiteral,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, SourceType};

use super::components::is_link_attribute;
use super::mention::{Mention, MentionForm, MentionKind, looks_like_path};
use super::template::helpers;
use crate::extract::spans::span_of;
use crate::extract::template::tokens::{Token, tokens};

/// A larger file is a bundle.
const LARGEST_JSX_BYTES: usize = 128 << 10;
/// The parser recurses with no limit of its own, and every byte can open a bracket.
const STACK_FOR_EACH_BYTE: usize = 4 << 10;

/// The strings of a program whose comments begin with `#` or `//`.
pub(super) fn strings(text: &str) -> Vec<Mention> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.flat_map(|line| tokens(line).take_while(|token| *token != Token::Mark('#')));
    code.filter_map(|token| match token {
        Token::Quoted(string) if looks_like_path(string) => {
            Some(Mention::plain(text, span_of(text, string), MentionKind::Text))
        }
        _ => None,
    })
    .collect()
}

pub(super) fn javascript_mentions(name: &str, text: &str) -> Vec<Mention> {
    let mut mentions = strings(text);
    let has_jsx = text.contains("</") || text.contains("/>");
    if !has_jsx || text.len() > LARGEST_JSX_BYTES {
        return mentions;
    }
    let stack = (1 << 20) + text.len() * STACK_FOR_EACH_BYTE;
    // Without memory for the thread, the file's links are named as strings.
    std::thread::scope(|scope| {
        drop(
            std::thread::Builder::new()
                .stack_size(stack)
                .spawn_scoped(scope, || add_jsx_attributes(name, text, &mut mentions)),
        )
    });
    mentions
}

fn add_jsx_attributes(name: &str, text: &str, mentions: &mut Vec<Mention>) {
    let syntax = if name.ends_with(".tsx") { SourceType::tsx() } else { SourceType::jsx() };
    let allocator = Allocator::default();
    let program = oxc_parser::Parser::new(&allocator, text, syntax).parse().program;
    JsxAttributeFinder { text, mentions }.visit_program(&program);
}

struct JsxAttributeFinder<'a> {
    text: &'a str,
    mentions: &'a mut Vec<Mention>,
}

impl<'a> Visit<'a> for JsxAttributeFinder<'_> {
    fn visit_jsx_element(&mut self, element: &JSXElement<'a>) {
        let name = element.opening_element.name.span().source_text(self.text);
        if !matches!(name, "pre" | "code" | "Code" | "CodeBlock") {
            walk::walk_jsx_element(self, element);
        }
    }

    fn visit_jsx_attribute(&mut self, attribute: &JSXAttribute<'a>) {
        if is_link_attribute(attribute.name.span().source_text(self.text))
            && let Some((string, form)) =
                attribute.value.as_ref().and_then(|value| self.path(value))
        {
            let inside_quotes = string.span.start as usize + 1..string.span.end as usize - 1;
            self.mentions.push(Mention {
                form,
                ..Mention::plain(self.text, inside_quotes, MentionKind::Link)
            });
        }
        walk::walk_jsx_attribute(self, attribute);
    }
}

impl JsxAttributeFinder<'_> {
    /// `"path"`, `{"path"}` or `{helper("path")}`.
    fn path<'v, 'a>(
        &self,
        value: &'v JSXAttributeValue<'a>,
    ) -> Option<(&'v StringLiteral<'a>, MentionForm)> {
        let expression = match value {
            JSXAttributeValue::StringLiteral(string) => {
                return Some((string, MentionForm::Literal));
            }
            JSXAttributeValue::ExpressionContainer(braces) => braces.expression.as_expression()?,
            _ => return None,
        };
        match expression {
            Expression::StringLiteral(string) => Some((string, MentionForm::Literal)),
            Expression::CallExpression(call) => {
                let Argument::StringLiteral(string) = call.arguments.first()? else { return None };
                Some((string, helpers::form_of(call.callee.span().source_text(self.text))?))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    #[test]
    fn jsx_attributes_are_links_and_other_strings_are_not() {
        let text = "// <a href=\"/1\">\nconst a: string = '/2', b = `<a href=/3>`;
            export default () => <Link to=\"/4\" title=\"/5\"><img src={useBaseUrl('/6')} />
            <pre><a href=\"/7\" /></pre></Link>;";
        assert_eq!(found("a.tsx", text), ["Text /2", "/4", "Text /5", "FromRoot /6", "Text /7"]);
    }

    #[test]
    fn deep_nesting_is_no_crash() {
        for opener in ["(", "[", "{", "<a>", "!", "`${"] {
            assert_eq!(
                found("a.jsx", &format!("'/1'; a = {}<b/>", opener.repeat(20_000))),
                ["Text /1"]
            );
        }
    }

    #[test]
    fn a_comment_has_no_strings() {
        assert_eq!(found("conf.py", "logo = '/1'  # or '/2'\nname = 'word'"), ["Text /1"]);
    }
}
