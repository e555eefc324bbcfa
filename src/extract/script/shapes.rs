//! Small questions about a piece of a script's tree, or about a string in it.

use oxc_ast::ast::{BinaryOperator, Expression, MemberExpression, NewExpression, Statement};

/// The text of a string, or of a template that has no substitutions.
pub(super) fn text<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(literal) => Some(literal.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}

/// `a.b` or `a?.b`.
pub(super) fn member<'e, 'a>(expression: &'e Expression<'a>) -> Option<&'e MemberExpression<'a>> {
    match expression {
        Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
        _ => expression.as_member_expression(),
    }
}

/// `b`, for `b` or `a.b`.
pub(super) fn last_name<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::Identifier(identifier) => Some(identifier.name.as_str()),
        _ => member(expression)?.static_property_name(),
    }
}

/// `x`, for `new URL(x, import.meta.url)`.
pub(super) fn url_argument<'e, 'a>(new: &'e NewExpression<'a>) -> Option<&'e Expression<'a>> {
    let [address, base] = &new.arguments[..] else { return None };
    let base = member(base.as_expression()?)?;
    let is_module_url = matches!(base.object(), Expression::ImportMeta(_))
        && base.static_property_name() == Some("url");
    address.as_expression().filter(|_| is_module_url && last_name(&new.callee) == Some("URL"))
}

/// The literal in `new URL("…", import.meta.url)`. Vite wraps one such expression in another.
pub(super) fn beside_module<'e, 'a>(url: &'e Expression<'a>) -> Option<&'e Expression<'a>> {
    let argument_of = |url: &'e Expression<'a>| match url {
        Expression::NewExpression(new) => url_argument(new),
        _ => None,
    };
    let argument = argument_of(url)?;
    Some(argument_of(unwrapped(argument)).unwrap_or(argument)).filter(|inner| text(inner).is_some())
}

/// `url`, for `url.href`, `url.toString()` or `"" + url.href`.
pub(super) fn unwrapped<'e, 'a>(expression: &'e Expression<'a>) -> &'e Expression<'a> {
    let value = match expression {
        Expression::BinaryExpression(sum)
            if sum.operator == BinaryOperator::Addition && text(&sum.left) == Some("") =>
        {
            &sum.right
        }
        _ => expression,
    };
    let (accessed, name) = match value {
        Expression::CallExpression(call) => (&call.callee, "toString"),
        _ => (value, "href"),
    };
    let access = member(accessed).filter(|access| access.static_property_name() == Some(name));
    access.map_or(value, MemberExpression::object)
}

/// Whether the statement ends with `return` or `throw`.
pub(super) fn leaves(statement: &Statement<'_>) -> bool {
    let last = match statement {
        Statement::BlockStatement(block) => block.body.last(),
        _ => Some(statement),
    };
    matches!(last, Some(Statement::ReturnStatement(_) | Statement::ThrowStatement(_)))
}

fn last_segment(address: &str) -> &str {
    let path = &address[..memchr::memchr2(b'?', b'#', address.as_bytes()).unwrap_or(address.len())];
    path.rsplit('/').next().unwrap_or_default().trim_ascii()
}

/// False for a folder, which is a base for other addresses, and for another runtime's module.
pub(super) fn is_address(text: &str) -> bool {
    // An import map can give a meaning to a name such as `#app`.
    let text = text.strip_prefix('#').unwrap_or(text);
    !matches!(last_segment(text), "" | "." | "..")
        && !["node:", "bun:"].iter().any(|scheme| text.starts_with(scheme))
}

pub(super) fn has_extension(address: &str) -> bool {
    last_segment(address).contains('.')
}

/// Whether this is one of Node's modules, as older code names them: without `node:`.
pub(super) fn is_built_in(specifier: &str) -> bool {
    const MODULES: &str = "assert async_hooks buffer child_process crypto dns events fs http http2 \
        https module net os path perf_hooks process readline stream tls tty url util v8 vm \
        worker_threads zlib";
    let package = specifier.split('/').next().unwrap_or_default();
    MODULES.split(' ').any(|module| module == package)
}
