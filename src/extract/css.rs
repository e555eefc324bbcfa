//! The URLs that a style sheet or a `style` attribute fetches.

use std::ops::Range;

use cssparser::{BasicParseErrorKind, ParseError, ParseErrorKind, Parser, Token};

use super::escapes::Syntax;
use super::link::{Excerpt, Link, Role};
use crate::model::limits;

/// What the statement at hand makes of a URL.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CssContext {
    StatementStart,
    Value,
    /// Directly in `@import`, `url(…)` or `image-set(…)`, where a string is a URL.
    UrlStrings,
    /// A relative URL here is resolved where the property is used, which may be another file.
    CustomProperty,
    /// `@namespace`, `@supports` and the like name URLs without fetching them.
    NotFetched,
}

/// A quick look that spares the parser most `style` attributes, and many style sheets.
pub(super) fn may_hold_url(css: &str) -> bool {
    let bytes = css.as_bytes();
    memchr::memchr3_iter(b'(', b'@', b'\\', bytes).any(|at| match bytes[at] {
        b'(' => {
            let before = &bytes[at.saturating_sub(3)..at];
            before.eq_ignore_ascii_case(b"url") || before.eq_ignore_ascii_case(b"set")
        }
        b'@' => bytes.get(at + 1..at + 7).is_some_and(|name| name.eq_ignore_ascii_case(b"import")),
        // An escape can spell any of those names.
        _ => true,
    })
}

pub(super) fn collect<'a>(css: &Excerpt<'a>, links: &mut Vec<Link<'a>>) -> Result<(), String> {
    if !may_hold_url(&css.text) {
        return Ok(());
    }
    let mut parser = Parser::new(&css.text);
    parser.set_nested_block_limit(limits::CSS_DEPTH);
    let mut found = |url: &str, range, role| {
        let mut link = css.link(range, role);
        if link.href != url {
            link.href = url.trim_matches(|c| c <= ' ').to_owned().into();
        }
        link.syntax = if link.syntax == Syntax::Markup { Syntax::CssInMarkup } else { Syntax::Css };
        // `url(#id)` refers to the page that uses the style.
        if !link.href.is_empty() && !link.href.starts_with('#') {
            links.push(link);
        }
    };
    walk(&mut parser, CssContext::StatementStart, Role::Asset, &mut found)
        .map_err(|_| format!("CSS is nested deeper than the limit of {}", limits::CSS_DEPTH))
}

fn walk(
    parser: &mut Parser<'_>,
    mut context: CssContext,
    outer_role: Role,
    found: &mut dyn FnMut(&str, Range<usize>, Role),
) -> Result<(), ParseError<()>> {
    let takes_statements = context == CssContext::StatementStart;
    let mut role = outer_role;
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        let Ok(token) = parser.next().cloned() else { return Ok(()) };
        let written = parser.slice_from(start);
        let inside = |skip: usize, close: &[char]| {
            let content = &written[skip..];
            let start = start.byte_index() + skip;
            start..start + content.strip_suffix(close).unwrap_or(content).len()
        };
        if context == CssContext::StatementStart {
            context = statement(&token);
            role = statement_role(&token).unwrap_or(outer_role);
        }
        match &token {
            Token::UnquotedUrl(url) if is_fetched(url, context) => {
                found(url, inside(written.find('(').map_or(0, |at| at + 1), &[')']), role);
            }
            Token::QuotedString(url) if context == CssContext::UrlStrings => {
                found(url, inside(1, &['"', '\'']), role);
            }
            Token::Function(name)
                if context == CssContext::CustomProperty && takes_strings(name) =>
            {
                let mut unambiguous = |url: &str, range, role| {
                    if is_fetched(url, context) {
                        found(url, range, role);
                    }
                };
                descend(parser, CssContext::UrlStrings, role, &mut unambiguous)?;
            }
            Token::Function(name) if context != CssContext::NotFetched && takes_strings(name) => {
                descend(parser, CssContext::UrlStrings, role, found)?;
            }
            Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock => {
                let inner = if context == CssContext::UrlStrings {
                    CssContext::NotFetched
                } else {
                    context
                };
                descend(parser, inner, role, found)?;
            }
            Token::CurlyBracketBlock => descend(parser, CssContext::StatementStart, role, found)?,
            _ => {}
        }
        if takes_statements && matches!(token, Token::Semicolon | Token::CurlyBracketBlock) {
            context = CssContext::StatementStart;
        }
    }
}

fn descend(
    parser: &mut Parser<'_>,
    context: CssContext,
    role: Role,
    found: &mut dyn FnMut(&str, Range<usize>, Role),
) -> Result<(), ParseError<()>> {
    let too_deep = ParseErrorKind::Basic(BasicParseErrorKind::TooManyNestedBlocks);
    match parser.parse_nested_block(|inner| walk(inner, context, role, found)) {
        Err(error) if error.kind == too_deep => Err(error),
        _ => Ok(()),
    }
}

fn statement(first: &Token<'_>) -> CssContext {
    match first {
        Token::CDO | Token::CDC => CssContext::StatementStart,
        Token::AtKeyword(name) if is_any(name, &["import"]) => CssContext::UrlStrings,
        Token::AtKeyword(_) => CssContext::NotFetched,
        Token::Ident(name) if name.starts_with("--") => CssContext::CustomProperty,
        // No browser of today reads these.
        Token::Ident(name) if is_any(name, &["behavior", "-ms-behavior", "-moz-binding"]) => {
            CssContext::NotFetched
        }
        _ => CssContext::Value,
    }
}

fn statement_role(first: &Token<'_>) -> Option<Role> {
    match first {
        Token::AtKeyword(name) if name.eq_ignore_ascii_case("import") => Some(Role::Style),
        Token::AtKeyword(name) if name.eq_ignore_ascii_case("font-face") => Some(Role::Font),
        _ => None,
    }
}

fn takes_strings(function: &str) -> bool {
    ["url", "image-set", "-webkit-image-set"].iter().any(|name| function.eq_ignore_ascii_case(name))
}

fn is_fetched(url: &str, context: CssContext) -> bool {
    match context {
        CssContext::NotFetched => false,
        CssContext::CustomProperty => url.starts_with('/') || url.contains("://"),
        _ => true,
    }
}

fn is_any(name: &str, names: &[&str]) -> bool {
    names.iter().any(|n| name.eq_ignore_ascii_case(n))
}
