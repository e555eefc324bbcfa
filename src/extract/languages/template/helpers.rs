//! The functions, filters and variables with which templates make addresses.

use crate::extract::languages::mention::{MentionForm, looks_like_path};
use crate::extract::template::tokens::Token::{self, Mark, Quoted, Word};
use crate::extract::template::tokens::tokens;

/// What a helper of this name makes of the path that it is given.
pub(in crate::extract::languages) fn form_of(helper: &str) -> Option<MentionForm> {
    match helper.rsplit('.').next()?.to_ascii_lowercase().replace('_', "").as_str() {
        // Jekyll, Hugo and Zola.
        "relativeurl" | "absoluteurl" | "relurl" | "absurl" | "rellangurl" | "abslangurl" | "geturl"
        // Hexo, Eleventy, Sphinx, Docusaurus, VitePress and Gatsby.
        | "urlfor" | "htmlbaseurl" | "pathto" | "usebaseurl" | "withbase" | "withprefix" => {
            Some(MentionForm::FromRoot)
        }
        "ref" | "relref" => Some(MentionForm::File),
        _ => None,
    }
}

/// Whether the expression is a variable for the site's origin or prefix, such as `site.baseurl`.
pub(in crate::extract::languages) fn is_site_address(expression: &str) -> bool {
    let mut tokens = tokens(expression);
    let (Some(Word(name)), None | Some(Mark('|'))) = (tokens.next(), tokens.next()) else {
        return false;
    };
    let name = name.to_ascii_lowercase().replace(['.', '_', '$'], "");
    ["baseurl", "basepath", "siteurl", "githuburl", "pathprefix", "pathtoroot", "configroot"]
        .iter()
        .any(|ending| name.ends_with(ending))
        || name == "base"
}

/// The helper's form, if the string at `at` is the whole path that a helper is given.
pub(super) fn form_of_argument(tokens: &[Token<'_>], at: usize) -> Option<MentionForm> {
    let before = &tokens[..at];
    let after = &tokens[at + 1..];
    let called = match before {
        [.., Word(helper), Mark('('), Word("path"), Mark('=')]
        | [.., Word(helper), Mark('(')]
        | [.., Word(helper)] => form_of(helper),
        _ => None,
    };
    // In a layout, Hugo's `ref` takes the page first.
    let takes_page = matches!(before, [.., Word("ref" | "relref"), Word(_)]);
    let called = called.or(takes_page.then_some(MentionForm::File));
    if let Some(form) = called.filter(|_| matches!(after, [] | [Mark(')' | ',' | '|'), ..])) {
        return Some(form);
    }
    let begins_pipe =
        matches!(before, [] | [.., Mark('(' | '=')] | [.., Word("default"), Mark(':')]);
    match after {
        _ if !begins_pipe => None,
        [Mark('|'), Word("prepend"), Mark(':'), Word(variable), ..] => {
            is_site_address(variable).then_some(MentionForm::FromRoot)
        }
        // As a function, `url` takes the name of a route.
        [Mark('|'), Word("url"), ..] => Some(MentionForm::FromRoot),
        [Mark('|'), Word(filter), ..] => form_of(filter),
        _ => None,
    }
}

/// The path that the expression makes an address of.
pub(in crate::extract::languages) fn whole_call(expression: &str) -> Option<(&str, MentionForm)> {
    if let Some(("link" | "post_url", path)) = expression.split_once(char::is_whitespace) {
        return Some((path.trim(), MentionForm::File)).filter(|_| !path.contains('{'));
    }
    let tokens = Vec::from_iter(tokens(expression));
    let mut arguments = tokens.iter().enumerate().filter_map(|(at, token)| match token {
        Quoted(path) => Some((*path, form_of_argument(&tokens, at)?)),
        _ => None,
    });
    arguments.next().filter(|(path, _)| arguments.next().is_none() && !is_route(expression, path))
}

/// `url_for('about')` may name a route, and not a path.
fn is_route(expression: &str, path: &str) -> bool {
    expression.contains("url_for") && !looks_like_path(path)
}
