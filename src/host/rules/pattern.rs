//! What a redirect rule matches. Each host's syntax is translated to one regular expression.

use std::sync::OnceLock;

use fancy_regex::{Regex, escape};

use super::clues::Clues;
use crate::model::readable;
use crate::resolve::decode_path;

/// The dialects of `_redirects` differ in these.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Leniency {
    pub trailing_slash: bool,
    pub letter_case: bool,
}

const STRICT: Leniency = Leniency { trailing_slash: false, letter_case: false };

pub(crate) struct Pattern {
    pub clues: Clues,
    /// The one path that it matches, if it has no wildcard.
    pub literal: Option<String>,
    /// For each capture, the names that a destination may use for it.
    captures: Vec<Vec<String>>,
    leniency: Leniency,
    source: String,
    /// Compiled when a path first gets this far, which most of 10,000 rules never see.
    regex: OnceLock<Option<Regex>>,
}

/// Builds a pattern from left to right.
#[derive(Default)]
pub(crate) struct PatternBuilder {
    source: String,
    captures: Vec<Vec<String>>,
    has_wildcard: bool,
}

impl PatternBuilder {
    pub(crate) fn text(&mut self, c: char) {
        self.source += &escape(c.encode_utf8(&mut [0; 4]));
    }

    pub(crate) fn regex(&mut self, source: &str) {
        self.has_wildcard = true;
        self.source += source;
    }

    /// A destination can name a capture by `name`, or by its number.
    pub(crate) fn capture(&mut self, name: &str, source: &str) {
        let number = self.captures.len() + 1;
        self.captures.push(vec![name.to_owned(), number.to_string()]);
        self.regex(&format!("(?<c{number}>{source})"));
    }

    /// `written` is the decoded pattern.
    pub(crate) fn finish(self, written: &str, leniency: Option<Leniency>) -> Pattern {
        let leniency = leniency.unwrap_or(STRICT);
        let is_literal = !self.has_wildcard && !written.contains('\\');
        let flags = if leniency.letter_case { "si" } else { "s" };
        let source = format!("(?{flags})^(?:{})$", self.source);
        Pattern {
            clues: if is_literal { Clues::of_text(written) } else { Clues::of_regex(&source) },
            literal: is_literal.then(|| written.to_owned()),
            captures: self.captures,
            leniency,
            source,
            regex: OnceLock::new(),
        }
    }
}

impl Pattern {
    /// A whole regular expression, as Firebase takes one.
    pub(crate) fn from_regex(source: &str) -> Result<Self, String> {
        let mut builder = PatternBuilder::default();
        builder.regex(source);
        let mut pattern = builder.finish("*", None).compiled()?;
        let names = pattern.regex().into_iter().flat_map(Regex::capture_names).enumerate().skip(1);
        let names = names.map(|(n, name)| vec![name.unwrap_or_default().to_owned(), n.to_string()]);
        pattern.captures = names.collect();
        Ok(pattern)
    }

    /// For a pattern that holds the author's own regular expression, which may not compile.
    pub(crate) fn compiled(self) -> Result<Self, String> {
        match self.regex() {
            Some(_) => Ok(self),
            None => Err("its regular expression is not understood".to_owned()),
        }
    }

    fn regex(&self) -> Option<&Regex> {
        self.regex.get_or_init(|| super::regex::compile(&self.source)).as_ref()
    }

    pub(crate) fn capture_named(&self, name: &str) -> Option<usize> {
        self.captures.iter().position(|names| names.iter().any(|known| known == name))
    }

    pub(crate) fn capture_names(&self) -> impl Iterator<Item = &str> {
        self.captures.iter().filter_map(|names| names.first()).map(String::as_str)
    }

    /// The text of each capture, if the path matches.
    pub(crate) fn matches(&self, path: &str) -> Option<Vec<String>> {
        self.matches_exactly(path).or_else(|| {
            self.leniency.trailing_slash.then(|| self.matches_exactly(&other_spelling(path)))?
        })
    }

    fn matches_exactly(&self, path: &str) -> Option<Vec<String>> {
        if let Some(literal) = &self.literal {
            let alike = self.leniency.letter_case && literal.to_lowercase() == path.to_lowercase();
            return (literal == path || alike).then(Vec::new);
        }
        let found = self.regex()?.captures(path).ok()??;
        Some(
            (1..=self.captures.len())
                .map(|number| {
                    let capture = found.name(&format!("c{number}")).or_else(|| found.get(number));
                    capture.map_or("", |capture| capture.as_str()).to_owned()
                })
                .collect(),
        )
    }

    /// Whether it matches paths that no site has, at any depth.
    pub(crate) fn is_site_wide(&self) -> bool {
        const PROBES: [&str; 2] = ["/zq7xk", "/wv3jy/pn8ru/hd5tm"];
        PROBES.into_iter().all(|probe| self.may_match(probe) && self.matches(probe).is_some())
    }

    /// A cheap test that spares most patterns from being compiled.
    pub(crate) fn may_match(&self, path: &str) -> bool {
        self.clues.are_in(path) || self.clues.are_in(&other_spelling(path))
    }
}

/// `/x/` for `/x`, and `/x` for `/x/`.
pub(crate) fn other_spelling(path: &str) -> String {
    path.strip_suffix('/').map_or_else(|| format!("{path}/"), str::to_owned)
}

/// The placeholder's name that `text` begins with.
pub(crate) fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// Rules and paths are compared decoded.
pub(crate) fn decoded(text: &str) -> String {
    readable(&decode_path(text)).into_owned()
}
