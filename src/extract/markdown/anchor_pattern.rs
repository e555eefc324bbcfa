//! Anchors that a build makes from something on the page, and whose exact spelling only it knows.

use unicode_normalization::UnicodeNormalization;

/// The groups under which mkdocstrings lists an object's members.
const MEMBER_GROUPS: [&str; 5] = ["attributes", "classes", "functions", "modules", "type_aliases"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum AnchorPattern {
    /// The members of a Python package, and the headings of their docstrings.
    PythonPackage(String),
    /// A slug of these words, which may follow a prefix such as the anchor of the section.
    EndsWithWords(String),
    /// A slug of a heading in which a template fills in a part between these words.
    Around { before: String, after: String },
}

impl AnchorPattern {
    pub(crate) fn matches(&self, anchor: &str) -> bool {
        match self {
            Self::PythonPackage(package) => {
                let (path, rest) = anchor.split_once('-').unwrap_or((anchor, ""));
                path.split(['.', '(']).next() == Some(package)
                    && (rest.is_empty() || rest.starts_with('-') || MEMBER_GROUPS.contains(&rest))
            }
            Self::Around { before, after } => {
                // Some rules drop the digits at the start.
                let before = letters(before.trim_start_matches(|c: char| !c.is_alphabetic()));
                letters(anchor).contains(&before)
                    && Self::EndsWithWords(after.clone()).matches(anchor)
            }
            Self::EndsWithWords(words) => {
                let words = letters(words);
                let spellings = [Some(anchor), without_number(anchor)];
                spellings.into_iter().flatten().any(|anchor| letters(anchor).ends_with(&words))
            }
        }
    }
}

/// `setup` for `setup-1` and `setup_1`, which a repeated heading gets.
pub(crate) fn without_number(anchor: &str) -> Option<&str> {
    let (stem, number) = anchor.rsplit_once(['-', '_'])?;
    number.parse::<u8>().is_ok().then_some(stem)
}

/// What every slug function keeps of a text.
fn letters(text: &str) -> String {
    text.nfkd().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_gives_its_members_and_no_other_anchor() {
        let pattern = AnchorPattern::PythonPackage("reel".into());
        for anchor in ["reel", "reel.Spool.wind(turns)", "reel.Spool--see-also", "reel-classes"] {
            assert!(pattern.matches(anchor), "{anchor}");
        }
        for anchor in ["usage", "reels.Spool", "reel.Spool-old"] {
            assert!(!pattern.matches(anchor), "{anchor}");
        }
    }

    #[test]
    fn a_filled_in_heading_keeps_its_own_words() {
        let pattern = AnchorPattern::Around { before: "Install ".into(), after: " now".into() };
        assert!(pattern.matches("install-v21-now"));
        assert!(!pattern.matches("install-v21") && !pattern.matches("remove-v21-now"));
    }

    #[test]
    fn words_match_in_any_spelling() {
        let pattern = AnchorPattern::EndsWithWords("Café 2.0".into());
        assert!(pattern.matches("menu-cafe-20_1") && pattern.matches("Café_2_0"));
        assert!(!pattern.matches("cafe-20-old"));
    }
}
