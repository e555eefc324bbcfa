//! Resolves plain paths without `url`. A property test holds it to `url`'s answers.

/// Bytes that a URL's path keeps as they are, and that mean nothing to the parser.
const PLAIN: [bool; 256] = {
    let mut plain = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        plain[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'-' | b'.' | b'_' | b'~' | b'/' | b'+' | b'@' | b'!' | b',' | b'=');
        byte += 1;
    }
    plain
};

/// `url` takes a folder such as `c:` for a drive, and does not climb out of it.
pub(crate) fn can_climb(folder: &[u8]) -> bool {
    memchr::memchr2(b':', b'|', folder).is_none()
}

/// The decoded URL path that `href` leads to from the decoded `folder`, if `href` is plain.
pub(super) fn join(folder: &[u8], href: &str) -> Option<Vec<u8>> {
    let href = href.as_bytes();
    let end = href.iter().position(|&byte| !PLAIN[byte as usize]).unwrap_or(href.len());
    let (start, rest) = match (&href[..end], href.get(end)) {
        (_, Some(byte)) if !matches!(byte, b'?' | b'#') => return None,
        ([] | [b'/', b'/', ..], _) => return None,
        ([b'/', rest @ ..], _) => (&b"/"[..], rest),
        _ if !can_climb(folder) => return None,
        (rest, _) => (folder, rest),
    };
    let mut path = Vec::with_capacity(start.len() + rest.len());
    path.extend_from_slice(start);
    for segment in rest.split_inclusive(|&byte| byte == b'/') {
        match segment {
            b"." | b"./" => {}
            b".." | b"../" => {
                let parent = path[..path.len() - 1].iter().rposition(|&byte| byte == b'/');
                path.truncate(parent.unwrap_or(0) + 1);
            }
            _ => path.extend_from_slice(segment),
        }
    }
    Some(path)
}
