//! The links of a wiki: `[[Page]]`, `[[text|Page]]` and `[[image.png|alt=text]]`.

use super::{Rewrite, prose_lines, span_of};
use crate::extract::Role;
use crate::extract::markdown::Form;

pub(super) fn links(text: &str, out: &mut Rewrite) {
    for line in prose_lines(text).filter(|line| line.contains("[[")) {
        for outside_code in line.split('`').step_by(2) {
            let brackets =
                outside_code.split("[[").skip(1).filter_map(|rest| rest.split_once("]]"));
            // `[[1]](#notes)` is a link of Markdown's.
            for (inside, _) in brackets.filter(|(_, after)| !after.starts_with(['(', '['])) {
                if let Some(target) = target(inside) {
                    out.notes.files.push((span_of(text, target), Role::Click));
                    out.notes.forms.push((span_of(text, target), Form::Html));
                }
            }
        }
    }
}

fn target(inside: &str) -> Option<&str> {
    let target = match inside.split_once('|') {
        Some((image, options)) if options.contains('=') && !options.contains("://") => image,
        Some((_, page)) => page,
        None => inside,
    };
    let target = target.trim();
    // `[[ -f x ]]` in indented code is the shell's, and `[[_TOC_]]` is a table of contents.
    let is_name = !inside.starts_with([' ', '_', '!']) && !inside.contains(['[', '"', '$', '?']);
    (is_name && target.contains(char::is_alphabetic)).then_some(target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_follows_the_bar_and_an_image_precedes_it() {
        assert_eq!(target("the guide|Pruning Guide"), Some("Pruning Guide"));
        assert_eq!(target("tree.png|alt=A tree"), Some("tree.png"));
        assert_eq!([" -f x ", "_TOC_", "1, 2"].map(target), [None; 3]);
    }
}
