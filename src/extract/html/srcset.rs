//! The URLs of a `srcset`, split as the HTML standard's "parse a srcset attribute" does.

use std::ops::Range;

pub(crate) fn urls(srcset: &str) -> Vec<Range<usize>> {
    let bytes = srcset.as_bytes();
    let run = |from: usize, wanted: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| wanted(byte)).count()
    };
    let mut urls = Vec::new();
    let mut at = 0;
    loop {
        let start = run(at, |byte| byte.is_ascii_whitespace() || *byte == b',');
        if start == bytes.len() {
            return urls;
        }
        at = run(start, |byte| !byte.is_ascii_whitespace());
        let url = srcset[start..at].trim_end_matches(',');
        urls.push(start..start + url.len());
        if start + url.len() == at {
            at += descriptors_length(&bytes[at..]);
        }
    }
}

fn descriptors_length(bytes: &[u8]) -> usize {
    let mut in_parentheses = false;
    let end = bytes.iter().position(|&byte| {
        in_parentheses = byte == b'(' || (in_parentheses && byte != b')');
        byte == b',' && !in_parentheses
    });
    end.unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comma_ends_a_url_only_at_its_end() {
        let srcset = " a,b.png 1x,c.png,, d.png (1x, 2x), data:x,y";
        let urls = Vec::from_iter(super::urls(srcset).into_iter().map(|span| &srcset[span]));
        assert_eq!(urls, ["a,b.png", "c.png", "d.png", "data:x,y"]);
    }
}
