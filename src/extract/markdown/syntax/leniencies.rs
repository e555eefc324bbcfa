//! What the CommonMark standard allows and pulldown-cmark does not.

use super::Rewrite;

/// A tab may follow a closing fence, a heading or a table's rule. Each becomes a space.
pub(super) fn trailing_tabs(text: &str, out: &mut Rewrite) {
    let mut at = 0;
    while let Some(skipped) = memchr::memchr(b'\t', &text.as_bytes()[at..]) {
        let start = at + skipped;
        let rest = text[start..].trim_start_matches([' ', '\t']);
        at = text.len() - rest.len();
        let after_heading_marks = rest.trim_start_matches('#').trim_start_matches([' ', '\t']);
        let is_indentation = text[..start].ends_with('\n');
        let ends_line =
            after_heading_marks.is_empty() || after_heading_marks.starts_with(['\r', '\n']);
        if ends_line && !is_indentation {
            out.replace(start..at, " ");
        }
    }
}

/// `</PRE>` ends a block of HTML as `</pre>` does.
pub(super) fn capital_closers(text: &str, out: &mut Rewrite) {
    for start in memchr::memmem::find_iter(text.as_bytes(), "</") {
        for closer in ["</pre>", "</script>", "</style>", "</textarea>"] {
            let written = text.get(start..start + closer.len()).unwrap_or_default();
            if written.eq_ignore_ascii_case(closer) && written != closer {
                out.replace(start..start + closer.len(), closer);
            }
        }
    }
}
