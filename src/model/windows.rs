//! What Windows and its shells make of names and arguments.

/// These name devices in every folder, and with any extension.
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
/// These do so if a digit follows, as in `COM1`.
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];
const FORBIDDEN: &str = r#"<>:"\|?*"#;

/// Why Windows cannot hold a file or folder of this name, if it cannot.
pub(crate) fn objection_to_name(name: &str) -> Option<String> {
    if let Some(forbidden) = name.chars().find(|&character| FORBIDDEN.contains(character)) {
        return Some(format!("Windows allows no `{forbidden}` in a name"));
    }
    if name.chars().any(|character| character < ' ') {
        return Some("Windows allows no control character in a name".to_owned());
    }
    if name.ends_with(['.', ' ']) {
        return Some("Windows drops a dot or a space from the end of a name".to_owned());
    }
    let stem = name.split('.').next()?.trim_end_matches(' ').to_ascii_uppercase();
    is_device(&stem).then(|| format!("Windows keeps the name {stem} for a device"))
}

fn is_device(stem: &str) -> bool {
    let unnumbered = stem.strip_suffix(|last: char| matches!(last, '1'..='9' | '¹' | '²' | '³'));
    DEVICES.contains(&stem) || unnumbered.is_some_and(|name| NUMBERED_DEVICES.contains(&name))
}

/// The usual form of a verbatim path: `C:\a` for `\\?\C:\a`, and `\\host\a` for `\\?\UNC\host\a`.
/// `None` if the path is not verbatim, or if its usual form would name something else.
///
/// A long path gets its usual form too, or it would not start with the path of its own project.
/// The standard library puts the prefix back when it opens such a path.
pub(crate) fn plain_path(verbatim: &str) -> Option<String> {
    let rest = verbatim.strip_prefix(r"\\?\")?;
    let (volume, names) = rest.split_once('\\')?;
    if names.split('\\').any(|name| objection_to_name(name).is_some()) {
        return None;
    }
    match volume.as_bytes() {
        b"UNC" => Some(format!(r"\\{names}")),
        [_, b':'] => Some(rest.to_owned()),
        _ => None,
    }
}

/// Advice to append to a message about an argument that should be a URL's path and is a drive's.
/// For any other argument it is empty.
pub(crate) fn git_bash_advice(argument: &str) -> &'static str {
    match argument.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            "; Git Bash turns an argument that starts with / into such a Windows path, \
             unless you put MSYS_NO_PATHCONV=1 before the command"
        }
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verbatim_path_is_made_plain_unless_that_changes_its_meaning() {
        let long = format!(r"C:\{}a.html", r"folder\".repeat(50));
        for plain in [r"C:\", r"C:\site\a.html", &long] {
            assert_eq!(plain_path(&format!(r"\\?\{plain}")).as_deref(), Some(plain));
        }
        assert_eq!(plain_path(r"\\?\UNC\host\share\a").as_deref(), Some(r"\\host\share\a"));
        for kept in [r"C:\a", r"\\?\C:\dir.\a", r"\\?\C:\aux.html", r"\\?\Volume{1}\a"] {
            assert_eq!(plain_path(kept), None, "{kept}");
        }
    }

    #[test]
    fn devices_and_reserved_characters_are_objected_to() {
        for name in
            ["a:b", "a?.html", "a\\b", "a\tb", "dir.", "dir ", "aux.html", "Com1.tar.gz", "nul"]
        {
            assert!(objection_to_name(name).is_some(), "{name}");
        }
        for name in ["auxiliary.html", "a.aux", "com.html", "com10", ".nojekyll", "a b", "é"] {
            assert_eq!(objection_to_name(name), None, "{name}");
        }
    }
}
