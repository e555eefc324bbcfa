//! Turns a simple regular expression into a glob.

/// A glob that matches the texts in which the regular expression is found. `None` if it has more
/// than plain text, `.*` and anchors. A bare `.` is taken for the dot that it nearly always means.
pub(super) fn glob_for(regex: &str) -> Option<String> {
    let (mut glob, rest) = if let Some(rest) = regex.strip_prefix("(^|/)") {
        (String::from("*/"), rest)
    } else if let Some(rest) =
        ["^\\./", "^./", "\\./", "./", "^"].iter().find_map(|start| regex.strip_prefix(start))
    {
        (String::new(), rest)
    } else {
        (String::from("*"), regex)
    };
    let mut characters = rest.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '.' if characters.next_if_eq(&'*').is_some() => push_wildcard(&mut glob),
            '$' if characters.peek().is_none() => return Some(glob),
            '\\' => glob.push(characters.next().filter(|escaped| "./-_:+".contains(*escaped))?),
            '*' | '+' | '?' | '(' | ')' | '[' | ']' | '{' | '}' | '|' | '^' | '$' => return None,
            plain => glob.push(plain),
        }
    }
    push_wildcard(&mut glob);
    Some(glob)
}

fn push_wildcard(glob: &mut String) {
    if !glob.ends_with('*') {
        glob.push('*');
    }
}

#[cfg(test)]
mod tests {
    use super::glob_for;

    #[test]
    fn anchors_decide_where_the_glob_has_wildcards() {
        for (regex, glob) in [
            ("vendor", "*vendor*"),
            (r"\.txt$", "*.txt"),
            ("(^|/)test/", "*/test/*"),
            ("./docs/old", "docs/old*"),
            (r"^https://a\.example/.*", "https://a.example/*"),
        ] {
            assert_eq!(glob_for(regex).as_deref(), Some(glob));
        }
        for regex in [r"v\d", "a|b", "[aeiou]", "https?://"] {
            assert_eq!(glob_for(regex), None, "{regex}");
        }
    }
}
