//! A Windows path in Markdown, of which the parser has taken some backslashes for escapes.

use super::guess::would_work;
use super::{Fault, Problem, Safety};
use crate::extract::{Link, Syntax};
use crate::links::{LinkRequest, ParsedDocument};
use crate::model::Clue;
use crate::resolve::split_fragment;

/// `..\..\a.md` reaches the browser as `....\a.md`, so only the file's text shows what was meant.
/// `None` unless the link is missing, and works from each of its bases with slashes.
pub(crate) fn windows_path(
    document: &ParsedDocument<'_>,
    link: &Link<'_>,
    problem: &Problem,
) -> Option<Fault> {
    let Problem::Missing { .. } = problem else { return None };
    let written = document.text.get(link.span.clone())?;
    if link.syntax != Syntax::Markdown || !written.contains('\\') || written == link.href {
        return None;
    }
    let (path, fragment) = split_fragment(written);
    let with_slashes = path.replace('\\', "/");
    let bases = document.bases.of(link);
    let works = bases.iter().all(|from| would_work(&LinkRequest::of(link, from), &with_slashes));
    if !works || with_slashes.contains("//") || fragment.contains('\\') {
        return None;
    }
    let mut problem = problem.clone();
    if let Problem::Missing { clues, .. } = &mut problem {
        *clues = vec![Clue::EscapingBackslash];
    }
    Some(Fault::new(problem, Some(with_slashes + fragment), Safety::Safe))
}
