//! Which text may be an address. A hint that leads nowhere is no finding, so this only has to
//! keep out the many strings that are clearly something else.

const LONGEST_PATH: usize = 512;

/// What starts a query or a fragment, and what no address has.
const ENDS_PATH: [bool; 256] = {
    let mut ends = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        ends[byte as usize] = matches!(
            byte,
            ..b' '
                | b'?'
                | b'#'
                | b'<'
                | b'>'
                | b'"'
                | b'{'
                | b'}'
                | b'|'
                | b'*'
                | b'^'
                | b'`'
                | b'\\'
        );
        byte += 1;
    }
    ends
};

/// The part of `text` before its query, if it could be the path of a web address.
fn path(text: &str) -> Option<&str> {
    let stop = text.bytes().position(|byte| ENDS_PATH[usize::from(byte)]);
    let (path, rest) = text.split_at(stop.unwrap_or(text.len()));
    if path.len() > LONGEST_PATH || !(rest.is_empty() || rest.starts_with(['?', '#'])) {
        return None;
    }
    let after_scheme = ["https://", "http://", "//"].iter().find_map(|to| path.strip_prefix(to));
    match after_scheme {
        Some(address) => Some(&address[address.find('/')?..]),
        // `data:`, `mailto:`, and sentences such as "Error: see log.txt".
        None => Some(path).filter(|path| !path.split('/').next().unwrap_or_default().contains(':')),
    }
}

/// Whether the text ends in a file's extension, before any query.
pub(super) fn names_a_file(text: &str) -> bool {
    let text = text.trim_ascii();
    // Most strings stop here, such as the words and the `a.b.long_name` of a search index.
    if !may_have_extension(text.as_bytes()) {
        return false;
    }
    let name = path(text).and_then(|path| path.rsplit('/').next());
    let Some((stem, extension)) = name.and_then(|name| name.rsplit_once('.')) else { return false };
    // `editor.fontSize` is a setting.
    let is_camel_case = extension.len() > 4
        && extension.bytes().any(|letter| letter.is_ascii_uppercase())
        && extension.bytes().any(|letter| letter.is_ascii_lowercase());
    !stem.is_empty()
        && (extension.len() <= 8 || extension == "webmanifest")
        && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
        && !is_camel_case
}

/// Whether the text has a dot with only letters and digits between it and the end or the query.
fn may_have_extension(text: &[u8]) -> bool {
    let path = &text[..memchr::memchr2(b'?', b'#', text).unwrap_or(text.len())];
    path.iter().rfind(|byte| !byte.is_ascii_alphanumeric()) == Some(&b'.')
}

/// For an attribute that is meant to hold an address, such as `data-src`: also `/embed/map`.
pub(super) fn names_a_resource(text: &str) -> bool {
    let has_folders =
        path(text).is_some_and(|path| path.contains('/') && !path.contains([' ', '(']));
    // Holder.js draws a placeholder for `holder.js/300x200`.
    (has_folders || names_a_file(text)) && !text.contains("holder.js/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_names_a_file_if_it_is_a_path_with_an_extension() {
        let files = "a.png|../My Photo.JPG|/m/ship.glb?v={1}|https://b.example/a.7z#x|čaj.woff2";
        files.split('|').for_each(|text| assert!(names_a_file(text), "{text}"));
        let others = "|.png|img/.png|text/html|1.5|a.b c|editor.fontSize|<a>a.html|*.js|{n}.png|\
            data:a.png|https://b.example|Error: see log.txt|a.png/|a\nb.png|page?file=a.png";
        others.split('|').for_each(|text| assert!(!names_a_file(text), "{text}"));
    }

    #[test]
    fn a_lazy_attribute_may_lack_the_extension() {
        assert!(names_a_resource("embed/map/") && names_a_resource("a.png"));
        for text in ["slide-2", "url(a/b.png)", "holder.js/300x200", "{{ a/b }}", "data:a/b,c"] {
            assert!(!names_a_resource(text), "{text}");
        }
    }
}
