//! How each renderer turns a heading's text into an anchor.

use foldhash::{HashMap, HashMapExt};
use icu_properties::props::{ExtendedPictographic, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};
use unicode_normalization::UnicodeNormalization;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slugs {
    Github,
    Docusaurus,
    /// Python-Markdown's `toc`.
    Python,
    /// `toc` with its `slugify_unicode`.
    PythonUnicode,
    /// `toc` with `pymdownx.slugs.slugify`.
    Pymdownx {
        lower_case: bool,
    },
    MdBook,
    /// mdBook before 0.5, which changed the case of ASCII letters only.
    OldMdBook,
    VitePress,
    /// kramdown's parser for GitHub Flavored Markdown.
    Kramdown,
    Mintlify,
    GitBook,
    Docsify,
    Hugo,
    /// Hugo's `github-ascii`.
    HugoAscii,
    /// Hugo's `blackfriday`.
    Blackfriday,
    /// The id that docutils gives. Down to this level, a heading also has GitHub's anchor.
    Myst {
        deepest_slug: u8,
    },
    Jupyter,
    Pandoc,
}

impl Slugs {
    pub(super) fn is_python(self) -> bool {
        matches!(self, Self::Python | Self::PythonUnicode | Self::Pymdownx { .. })
    }

    pub(super) fn is_hugos(self) -> bool {
        matches!(self, Self::Hugo | Self::HugoAscii | Self::Blackfriday)
    }

    /// Whether the description of an image in a heading counts as its text.
    pub(super) fn keeps_descriptions(self) -> bool {
        self == Self::Docusaurus || self.is_hugos()
    }

    pub(super) fn has_smart_dashes(self) -> bool {
        self.is_hugos() || matches!(self, Self::MdBook | Self::Kramdown | Self::Pandoc)
    }

    /// Whether the second `Step` and a `Step 1` both get `step-1`.
    fn allows_clashes(self) -> bool {
        matches!(self, Self::Kramdown | Self::OldMdBook)
    }

    /// The ids of a page's `number`th footnote, and of the mark that refers to it.
    pub(super) fn footnote_ids(self, label: &str, number: usize) -> Vec<String> {
        match self {
            Self::Github
            | Self::Docusaurus
            | Self::Mintlify
            | Self::GitBook
            | Self::Docsify
            | Self::Jupyter => {
                vec![format!("user-content-fn-{label}"), format!("user-content-fnref-{label}")]
            }
            Self::Python | Self::PythonUnicode | Self::Pymdownx { .. } | Self::Kramdown => {
                vec![format!("fn:{label}"), format!("fnref:{label}")]
            }
            Self::Hugo | Self::HugoAscii | Self::Blackfriday => {
                vec![format!("fn:{number}"), format!("fnref:{number}")]
            }
            Self::Myst { .. } => vec![docutils_id(label)],
            Self::MdBook | Self::OldMdBook => {
                vec![label.to_owned(), format!("footnote-{label}"), format!("fr-{label}-1")]
            }
            Self::VitePress | Self::Pandoc => vec![format!("fn{number}"), format!("fnref{number}")],
        }
    }

    pub(crate) fn slug(self, text: &str) -> String {
        match self {
            Self::Github | Self::Docusaurus => {
                hyphenated(&text.to_lowercase(), is_word, |c| c == ' ')
            }
            Self::Kramdown => {
                let lower: String = text.chars().flat_map(char::to_lowercase).collect();
                hyphenated(&lower, is_word, |c| c == ' ' || c == '\t')
            }
            Self::MdBook => mdbook(&text.to_lowercase()),
            Self::OldMdBook => mdbook(&text.to_ascii_lowercase()),
            Self::Python => python(text),
            Self::Mintlify => mintlify(text),
            Self::GitBook => gitbook(text),
            Self::Docsify => docsify(text),
            Self::PythonUnicode => python_unicode(text),
            Self::Pymdownx { lower_case } => {
                let text: String = text.trim().nfc().collect();
                let text = if lower_case { text.to_lowercase() } else { text };
                hyphenated(&text, is_python_word, |c| c == ' ')
            }
            Self::Jupyter => text.trim().replace(' ', "-"),
            Self::Pandoc => pandoc(text),
            Self::VitePress => vitepress(text),
            Self::Hugo => hugo(text),
            Self::HugoAscii => hugo(&String::from_iter(text.nfd().filter(char::is_ascii))),
            Self::Blackfriday => joined_words(&text.to_lowercase(), char::is_alphanumeric),
            Self::Myst { .. } => docutils_id(text),
        }
    }
}

/// `\w` as Unicode defines it, without the joiners.
fn is_word(c: char) -> bool {
    const KEPT: GeneralCategoryGroup = GeneralCategoryGroup::Mark
        .union(GeneralCategoryGroup::DecimalNumber)
        .union(GeneralCategoryGroup::ConnectorPunctuation);
    c.is_alphabetic() || KEPT.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// Keeps hyphens and the characters of words, and makes a hyphen of each space.
fn hyphenated(
    text: &str,
    is_word: impl Fn(char) -> bool,
    is_space: impl Fn(char) -> bool,
) -> String {
    let spell = |c| if c == '-' || is_space(c) { Some('-') } else { is_word(c).then_some(c) };
    let mut slug = String::with_capacity(text.len());
    slug.extend(text.chars().filter_map(spell));
    slug
}

/// Unlike GitHub, Hugo drops combining marks.
fn hugo(text: &str) -> String {
    const KEPT: GeneralCategoryGroup =
        GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::DecimalNumber);
    let slug = hyphenated(
        &text.trim().to_lowercase(),
        |c| c == '_' || KEPT.contains(CodePointMapData::<GeneralCategory>::new().get(c)),
        |c| c == ' ',
    );
    if slug.is_empty() { "heading".to_owned() } else { slug }
}

/// `1. Café & f_x` gives `cafe-f-x`.
pub(crate) fn docutils_id(text: &str) -> String {
    // These letters do not come apart into a plain letter and a mark.
    const SPELLED: [(char, &str); 7] =
        [('ß', "sz"), ('æ', "ae"), ('œ', "oe"), ('ø', "o"), ('đ', "d"), ('ı', "i"), ('ł', "l")];
    let lower =
        SPELLED.iter().fold(text.to_lowercase(), |text, (c, plain)| text.replace(*c, plain));
    let ascii = String::from_iter(lower.nfkd().filter(char::is_ascii));
    let id = joined_words(&ascii, |c| c.is_ascii_alphanumeric());
    id.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).to_owned()
}

/// The words of the text, with one hyphen between each two.
fn joined_words(text: &str, is_in_word: fn(char) -> bool) -> String {
    Vec::from_iter(text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())).join("-")
}

fn mdbook(text: &str) -> String {
    hyphenated(text.trim(), |c| c.is_alphanumeric() || c == '_', char::is_whitespace)
}

fn python(text: &str) -> String {
    let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    python_unicode(&String::from_iter(spaced.nfkd().filter(char::is_ascii)))
}

fn python_unicode(text: &str) -> String {
    let kept = text.replace(|c: char| !is_python_word(c) && !c.is_whitespace() && c != '-', "");
    let slug = kept.trim().to_lowercase().replace(char::is_whitespace, "-");
    let mut slug = Vec::from_iter(slug.chars());
    slug.dedup_by(|a, b| *a == '-' && *b == '-');
    slug.into_iter().collect()
}

/// `\w` as Python defines it, without combining marks.
fn is_python_word(c: char) -> bool {
    const KEPT: GeneralCategoryGroup =
        GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number);
    c == '_' || KEPT.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// `1. Set up & run v2.0` gives `set-up-run-v2.0`.
fn pandoc(text: &str) -> String {
    let lower = text.to_lowercase();
    let kept =
        lower.replace(|c: char| !is_python_word(c) && !c.is_whitespace() && !"-.".contains(c), "");
    let slug = Vec::from_iter(kept.split_whitespace()).join("-");
    match slug.trim_start_matches(|c: char| !c.is_alphabetic()) {
        "" => "section".to_owned(),
        slug => slug.to_owned(),
    }
}

fn vitepress(text: &str) -> String {
    const SEPARATORS: &str = "\u{201c}\u{201d}\u{2018}\u{2019}\u{feff}";
    let bare: String =
        text.nfkd().filter(|c| !matches!(c, '\0'..='\x1f' | '\u{300}'..='\u{36f}')).collect();
    let is_separator =
        |c: char| c.is_whitespace() || c.is_ascii_punctuation() || SEPARATORS.contains(c);
    let words: Vec<_> = bare.split(is_separator).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-").to_lowercase();
    if slug.starts_with(|c: char| c.is_ascii_digit()) { format!("_{slug}") } else { slug }
}

/// Signs that a URL must encode are kept, as `&` and `/` are. An apostrophe is typeset first.
fn mintlify(text: &str) -> String {
    let lower = text.to_lowercase().replace('\'', "\u{2019}");
    let words = lower.split(|c: char| c.is_whitespace() || "-.!~*()".contains(c));
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    slug.chars().filter(|&c| !"?,;:\"[]{}".contains(c) && !is_picture(c)).collect()
}

/// GitBook does not publish its rule. This one fits the anchors of its sites.
fn gitbook(text: &str) -> String {
    let mut spelled = text.to_lowercase().replace(['\'', '\u{2019}'], "");
    for (sign, word) in
        [('&', " and "), ('|', " or "), ('<', " less than "), ('>', " greater than "), ('$', "usd")]
    {
        spelled = spelled.replace(sign, word);
    }
    let words = spelled.split(|c: char| !c.is_alphanumeric() && !"._+".contains(c));
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let slug = slug.trim_matches('.');
    let prefix = if slug.starts_with(|c: char| c.is_ascii_digit()) { "id-" } else { "" };
    [prefix, slug].concat()
}

fn docsify(text: &str) -> String {
    let is_kept = |c: char| {
        c == '_'
            || !(c.is_ascii_punctuation() || is_picture(c) || matches!(c, '\u{2000}'..='\u{206f}'))
    };
    let slug = hyphenated(&text.trim().to_ascii_lowercase(), is_kept, char::is_whitespace);
    if slug.starts_with(|c: char| c.is_ascii_digit()) { format!("_{slug}") } else { slug }
}

/// An emoji, or a sign that joins or styles one.
fn is_picture(c: char) -> bool {
    matches!(c, '\u{200d}' | '\u{fe0e}' | '\u{fe0f}')
        || CodePointSetData::new::<ExtendedPictographic>().contains(c)
}

/// Gives repeated headings different anchors.
pub(super) struct Slugger {
    slugs: Slugs,
    /// For each anchor given out, how many of the numbers after it are known to be taken.
    repeats: HashMap<String, u64>,
}

impl Slugger {
    pub(super) fn new(slugs: Slugs, headings: usize) -> Self {
        Self { slugs, repeats: HashMap::with_capacity(headings) }
    }

    pub(super) fn reserve(&mut self, id: &str) {
        self.repeats.entry(id.to_owned()).or_default();
    }

    pub(super) fn next(&mut self, text: &str) -> String {
        let first = self.slugs.slug(text);
        let slug =
            if self.slugs.is_python() { self.counted_on(&first) } else { self.numbered(&first) };
        self.reserve(if self.slugs.allows_clashes() { &first } else { &slug });
        slug
    }

    fn numbered(&mut self, first: &str) -> String {
        while let Some(count) = self.repeats.get_mut(first) {
            *count += 1;
            let slug = format!("{first}-{}", *count + u64::from(self.slugs == Slugs::Mintlify));
            if self.slugs.allows_clashes() || !self.repeats.contains_key(&slug) {
                return slug;
            }
        }
        first.to_owned()
    }

    /// A repeat of `step` is `step_1`, and one of `step_2` is `step_3`.
    fn counted_on(&mut self, first: &str) -> String {
        self.reserve("");
        let counted =
            first.rsplit_once('_').and_then(|(stem, end)| Some((stem, end.parse::<u32>().ok()?)));
        let (stem, mut number) = counted.map_or((first, 0), |(stem, end)| (stem, u64::from(end)));
        let mut slug = first.to_owned();
        let mut passed = Vec::new();
        while let Some(&taken) = self.repeats.get(&slug) {
            passed.push((slug, number));
            number += taken + 1;
            slug = format!("{stem}_{number}");
        }
        self.repeats.extend(passed.into_iter().map(|(slug, own)| (slug, number - own)));
        slug
    }
}
