//! The recipients of a `mailto:` link.

use url::Url;

use crate::resolve::decode_path;

/// The first recipient that no mail program accepts.
pub(super) fn bad_recipient(url: &Url) -> Option<String> {
    let recipients = String::from_utf8_lossy(&decode_path(url.path())).into_owned();
    // Quoted text may hold anything: `"Doe, Jane" <jane@example.org>`.
    let unquoted: String = recipients.split('"').step_by(2).collect::<Vec<_>>().join("name");
    // Outlook separates recipients with semicolons.
    unquoted
        .split([',', ';'])
        .map(str::trim)
        .find(|text| !text.is_empty() && !is_recipient(text))
        .map(str::to_owned)
}

fn is_recipient(text: &str) -> bool {
    let in_brackets = text.strip_suffix('>').and_then(|text| text.rsplit_once('<'));
    let Some((user, domain)) =
        in_brackets.map_or(text, |(_, address)| address.trim()).split_once('@')
    else {
        return false;
    };
    let is_user =
        !user.is_empty() && !user.contains(|c: char| c.is_whitespace() || "<>:[]\\".contains(c));
    let is_literal = domain.starts_with('[') && domain.ends_with(']');
    is_user && (is_literal || domain.strip_suffix('.').unwrap_or(domain).split('.').all(is_label))
}

fn is_label(label: &str) -> bool {
    !label.is_empty()
        && label.chars().all(|c| !c.is_ascii() || c.is_alphanumeric() || "-_".contains(c))
}

#[cfg(test)]
mod tests {
    fn bad(recipients: &str) -> Option<String> {
        super::bad_recipient(&format!("mailto:{recipients}").parse().unwrap())
    }

    #[test]
    fn what_people_type_is_told_from_what_no_program_accepts() {
        for good in [
            "",
            "?body=x",
            "o'neil+tag@b.cz",
            "%20a@b.cz;%20c@d.cz",
            "Jo%20Doe%20<j@b.cz>",
            "žofie@příklad.cz",
            "a@[192.0.2.1]",
            "root@localhost",
        ] {
            assert_eq!(bad(good), None, "{good}");
        }
        for wrong in [
            "a b@c.de",
            "a@b..cd",
            "a@b@c.de",
            "a@b.cd&subject=x",
            "mailto:a@b.cd",
            "a@",
            "@b.cd",
            "a@b.cd/",
        ] {
            assert_eq!(bad(wrong).as_deref(), Some(wrong));
        }
    }
}
